// A caller's CSR arrays as a matrix of the library.
#pragma once

#include "bindings/c/matrix.hpp"
#include "bindings/python/arrays.hpp"

namespace lacuna::python {

/// It keeps the arrays alive.
struct Matrix {
  std::array<Input, 3> arrays;
  std::shared_ptr<c::AnyStored> stored;

  /// `wide` asks for 64-bit offsets even if the entries do not need them.
  Matrix(const Stream* stream, std::int64_t rows, std::int64_t cols, const Input& offsets, const Input& columns,
         const Input& values, bool wide);

  /// Returns `work(exec, csr)`.
  template <class Work>
  auto visit(const Stream* stream, const Work& work) const {
    return std::visit(
        [&]<class Sparse>(const std::shared_ptr<c::Stored<Sparse>>& A) {
          return work(Stream::instance<typename Sparse::execution_space>(stream), A->csr);
        },
        *stored);
  }

  /// Throws an ArgumentError that starts with `call` unless it has the dtype and the device of `other`.
  template <class Sparse>
  const Sparse& like(const char* call, const Sparse& other) const {
    if (const auto* const same = std::get_if<std::shared_ptr<c::Stored<Sparse>>>(stored.get())) return (*same)->csr;
    refuse_unlike(call, c::array_of(other.values()));
  }

 private:
  [[noreturn]] void refuse_unlike(const char* call, const lacuna_array& values) const;
};

void bind_matrix(nb::module_& core);

}  // namespace lacuna::python
