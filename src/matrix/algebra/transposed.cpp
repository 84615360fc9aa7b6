#include "matrix/algebra/transposed.hpp"

#include "base/enumerations.hpp"
#include "device/backend/free_memory.hpp"
#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "matrix/algebra/rearranged.hpp"
#include "matrix/assemble/assembly.hpp"
#include "matrix/assemble/sort_rows.hpp"
#include "matrix/formats/check_pattern.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/transpose.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Offset>
struct Gathered {
  const Scalar* values;
  const Offset* sources;

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator[](std::int64_t k) const { return values[sources[k]]; }
};

/// Notes where each entry's mirror image is stored, and returns whether all of them are.
template <class Exec, class Index, class Offset>
bool find_mirrors(const Exec& exec, const Pattern<Index, Offset>& pattern, Offset* mirrors) {
  const auto missing = tally_entries<Count>(
      "lacuna::transpose::find_mirrors", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k, Count & count) {
        if (count.value > 0) return;
        mirrors[k] = pattern.find(pattern.columns[k], row);
        if (mirrors[k] < 0) ++count.value;
      });
  return missing.value == 0;
}

template <class Scalar, class Space, class Index, class Offset>
Transpose<Scalar, Space, Index, Offset>::Transpose(const char* call, const ExecutionSpaceOf<Space>& exec,
                                                   const Matrix& A, bool conjugated, std::int64_t max_bytes,
                                                   std::int64_t max_peak_bytes)
    : conjugated_(conjugated) {
  const auto require_room = [&](std::int64_t pattern_bytes) {
    const std::int64_t bytes = pattern_bytes + A.nnz() * static_cast<std::int64_t>(sizeof(Scalar) + sizeof(Offset));
    require_memory(exec, MemoryRequest{call, "the transpose", static_cast<double>(bytes), max_bytes});
  };
  const auto allocate_values = [&] { return allocate<Scalar>(exec, "lacuna::transpose::values", A.nnz()); };
  const auto pattern = pattern_of(A);
  require_room(0);
  // A symmetric pattern, which most square matrices have, needs neither a sort nor a second copy.
  if (A.rows() == A.cols()) {
    sources_ = allocate<Offset>(exec, "lacuna::transpose::sources", A.nnz());
    shares_pattern_ = find_mirrors(exec, pattern, sources_.data());
  }
  if (shares_pattern_) {
    matrix_ = {A.rows(), A.cols(), A.offsets(), A.columns(), allocate_values()};
  } else {
    sources_ = {};
    const std::int64_t pattern_bytes = bytes_of(A.columns()) + (A.cols() + std::int64_t{1}) * sizeof(Offset);
    require_room(pattern_bytes);
    sorting_bytes_ = pattern_bytes + (A.nnz() + std::int64_t{1}) * sizeof(Offset) +
                     sort_rows_bytes<Index, Offset>(A.cols(), A.nnz());
    require_memory(exec,
                   MemoryRequest{call, "sorting the transpose", static_cast<double>(sorting_bytes_), max_peak_bytes});
    auto assembly = Assembly<Space, Index, Offset>::from_unsorted(
        exec, {A.cols(), A.rows(), A.nnz(), pattern.columns, expand_rows(exec, pattern).data()});
    sort_rows(exec, A.cols(), A.nnz(), assembly.offsets.data(), assembly.columns.data(), assembly.sources.data());
    sources_ = assembly.sources;
    matrix_ = {A.cols(), A.rows(), assembly.offsets, assembly.columns, allocate_values()};
  }
  update_values(exec, A);
  exec.fence("lacuna::transpose");
}

template <class Scalar, class Space, class Index, class Offset>
void Transpose<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec, const Matrix& A,
                                                            const Scalar* values) {
  if (shares_pattern_) matrix_ = {A.rows(), A.cols(), A.offsets(), A.columns(), matrix_.values()};
  refill(exec, values, {});
}

template <class Scalar, class Space, class Index, class Offset>
void Transpose<Scalar, Space, Index, Offset>::refill(const ExecutionSpaceOf<Space>& exec, const Scalar* values,
                                                     Change change) const {
  const Gathered<Scalar, Offset> gathered{values, sources_.data()};
  Scalar* const copy = matrix_.values().data();
  const bool conjugated = conjugated_;
  Passes(exec, matrix_.nnz())
      .update(
          "lacuna::transpose::refill", KOKKOS_LAMBDA(const StripeOf<ExecutionSpaceOf<Space>>& stripe) {
            if (!change.happened()) return;
            stripe.each([&](std::int64_t k, Scalar value) { copy[k] = conjugated ? conjugate(value) : value; },
                        gathered);
          });
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
struct TransposePlan<Scalar, Space, Index, Offset>::State : detail::Rearranged<Scalar, Space, Offset> {};

template <class Scalar, class Space, class Index, class Offset>
TransposePlan<Scalar, Space, Index, Offset>::TransposePlan(const execution_space& exec, const matrix_type& A,
                                                           Operation operation)
    : state_(std::make_shared<State>()) {
  using namespace detail;
  constexpr const char* call = "transpose";
  require_known(call, "operation", operation, Operation::conjugate_transpose);
  if (operation == Operation::none) throw ArgumentError("transpose: the operation must be one of the two transposes");
  check_pattern(call, exec, A);
  State& state = *state_;
  state.original = fingerprint(exec, A);
  state.conjugated = operation == Operation::conjugate_transpose;
  const Transpose<Scalar, Space, Index, Offset> made(call, exec, A, state.conjugated);
  state.sources = made.sources();
  if (made.shares_pattern()) {
    this->set_matrix({A.rows(), A.cols(), copy_to<Space>(exec, A.offsets()), copy_to<Space>(exec, A.columns()),
                      made.matrix().values()});
  } else {
    this->set_matrix(made.matrix());
  }
}

template <class Scalar, class Space, class Index, class Offset>
void TransposePlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec,
                                                                const InputVector<Scalar, Space>& values) {
  state_->gather("TransposePlan::update_values", exec, values.view(), this->matrix().values());
}

template <class Scalar, class Space, class Index, class Offset>
void TransposePlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec, const matrix_type& A) {
  detail::require_same_pattern("TransposePlan::update_values", detail::fingerprint(exec, A), state_->original);
  update_values(exec, A.values());
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                 \
  template class detail::Transpose<Scalar, Space, Index, Offset>; \
  template class TransposePlan<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
