// The checks behind `validate` for the padded formats. Each throws a StructureError that starts with `call`, and waits
// for `exec`.
#pragma once

#include "matrix/formats/check_pattern.hpp"
#include "matrix/formats/slots.hpp"

#include <cstdint>
#include <string>

namespace lacuna::detail {

template <class Exec, class Index>
struct SlotChecks {
  const char* call;
  Exec exec;
  Index cols;
  std::int64_t stored;

  void operator()(const EllSlots<Index>& slots) const;
  void operator()(const DiaSlots<Index>& slots) const;
  void operator()(const SellSlots<Index>& slots) const;

  template <class Offset>
  void operator()(const BsrSlots<Index, Offset>& slots) const {
    check_pattern((std::string(call) + ", counting in blocks").c_str(), exec, slots.blocks);
  }
};

template <class Matrix>
void check_matrix(const char* call, const typename Matrix::execution_space& exec, const Matrix& A) {
  if constexpr (requires { A.remainder(); }) {
    check_matrix(call, exec, A.ell());
    check_matrix((std::string(call) + ", in the remainder").c_str(), exec, A.remainder());
  } else if constexpr (requires { A.row_indices(); }) {
    check_coordinates(call, exec, coordinates_of(A), A.order());
  } else if constexpr (requires { A.nnz(); }) {
    check_pattern(call, exec, pattern_of(A));
  } else {
    const auto stored = static_cast<std::int64_t>(A.values().size());
    SlotChecks<typename Matrix::execution_space, typename Matrix::index_type>{call, exec, A.cols(),
                                                                              stored}(slots_of(A));
  }
}

}  // namespace lacuna::detail
