// Assembly: from entries in any order to CSR.
#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "device/overlap.hpp"
#include "device/scalar.hpp"
#include "matrix/assemble/assembly.hpp"
#include "matrix/assemble/gather.hpp"
#include "matrix/assemble/indices.hpp"
#include "matrix/formats/check_pattern.hpp"
#include "matrix/formats/fingerprint.hpp"

#include <lacuna/assembly_plan.hpp>
#include <lacuna/convert.hpp>
#include <lacuna/error.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Space, class Offset>
void gather_values(const ExecutionSpaceOf<Space>& exec, const Offset* sources, const Offset* repeats,
                   const Scalar* input, const Vector<Scalar, Space>& output, bool conjugated) {
  static const std::string label = "lacuna::gather_values";
  for_each_index(
      label, exec, output.size(), KOKKOS_LAMBDA(std::int64_t k) {
        const std::int64_t first = repeats == nullptr ? k : repeats[k];
        const std::int64_t end = repeats == nullptr ? k + 1 : repeats[k + 1];
        Scalar sum = input[sources == nullptr ? first : sources[first]];
        for (std::int64_t next = first + 1; next < end; ++next) sum += input[sources[next]];
        output(k) = conjugated ? conjugate(sum) : sum;
      });
}

template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> assembled(const ExecutionSpaceOf<Space>& exec, Index cols,
                                            const Assembly<Space, Index, Offset>& assembly, const Scalar* input) {
  const auto values = allocate<Scalar>(exec, "lacuna::csr::values", assembly.columns.size());
  gather_values(exec, assembly.sources.data(), assembly.repeats.data(), input, values);
  exec.fence("lacuna::assembly");
  return {assembly.rows, cols, assembly.offsets, assembly.columns, values};
}

/// Lets go of `A` as soon as its indices are no longer needed.
template <class Offset, class Scalar, class Space, class Index>
Assembly<Space, Index, Offset> analyse(const char* call, const ExecutionSpaceOf<Space>& exec,
                                       Coo<Scalar, Space, Index>& A) {
  using Result = Assembly<Space, Index, Offset>;
  const auto input = coordinates_of(A);
  require_offsets_hold(call, input.nnz, sizeof(Offset));
  const bool sorted = check_coordinates(call, exec, input);
  auto assembly = sorted ? Result::from_sorted(exec, input) : Result::from_unsorted(exec, input);
  A = {};
  if (!sorted) assembly.sort_and_merge(exec);
  return assembly;
}

template <class Offset, class Space, class Index>
Assembly<Space, Index, Offset> analyse_skipping(const char* call, const ExecutionSpaceOf<Space>& exec,
                                                const Coordinates<Index>& input) {
  require_dimensions(call, input.rows + std::int64_t{1}, input.cols);
  require_offsets_hold(call, input.nnz, sizeof(Offset));
  require_indices_below(call, exec, "row", input.row_indices, input.nnz, input.rows);
  require_indices_below(call, exec, "column", input.columns, input.nnz, input.cols);
  const auto rows = allocate<Index>(exec, "lacuna::assembly::rows", input.nnz);
  for_each_index(
      "lacuna::assembly::skip_entries", exec, input.nnz, KOKKOS_LAMBDA(std::int64_t k) {
        rows(k) = input.row_indices[k] < 0 || input.columns[k] < 0 ? input.rows : input.row_indices[k];
      });
  auto assembly = Assembly<Space, Index, Offset>::from_unsorted(
      exec, {input.rows + 1, input.cols, input.nnz, rows.data(), input.columns});
  assembly.sort_and_merge(exec);
  assembly.drop_last_row(exec);
  return assembly;
}

}  // namespace detail

template <class Offset, class Scalar, class Space, class Index>
Csr<Scalar, Space, Index, Offset> to_csr(const ExecutionSpaceOf<Space>& exec, Coo<Scalar, Space, Index> A) {
  const Index cols = A.cols();
  const auto values = A.values();
  return detail::assembled(exec, cols, detail::analyse<Offset>("to_csr", exec, A), values.data());
}

template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> canonicalize(const ExecutionSpaceOf<Space>& exec,
                                               const Csr<Scalar, Space, Index, Offset>& A) {
  const auto pattern = detail::pattern_of(A);
  detail::check_pattern("canonicalize", exec, pattern, detail::RowOrder::any);
  auto assembly = detail::Assembly<Space, Index, Offset>::from_rows(exec, pattern);
  assembly.sort_and_merge(exec);
  return detail::assembled(exec, A.cols(), assembly, A.values().data());
}

template <class Scalar, class Space, class Index, class Offset>
struct AssemblyPlan<Scalar, Space, Index, Offset>::State {
  detail::Fingerprint fingerprint;
  detail::Assembly<Space, Index, Offset> assembly;
};

template <class Scalar, class Space, class Index, class Offset>
AssemblyPlan<Scalar, Space, Index, Offset>::AssemblyPlan(const execution_space& exec,
                                                         const Coo<Scalar, Space, Index>& entries)
    : state_(std::make_shared<State>()) {
  auto handle = entries;
  state_->assembly = detail::analyse<Offset>("AssemblyPlan", exec, handle);
  state_->fingerprint = detail::fingerprint(exec, detail::coordinates_of(entries));
  this->set_matrix(detail::assembled(exec, entries.cols(), state_->assembly, entries.values().data()));
}

template <class Scalar, class Space, class Index, class Offset>
AssemblyPlan<Scalar, Space, Index, Offset>::AssemblyPlan(const execution_space& exec, std::int64_t rows,
                                                         std::int64_t cols,
                                                         const InputVector<Index, Space>& row_indices,
                                                         const InputVector<Index, Space>& columns,
                                                         const InputVector<Scalar, Space>& values)
    : state_(std::make_shared<State>()) {
  constexpr const char* call = "AssemblyPlan";
  const auto count = static_cast<std::int64_t>(row_indices.view().size());
  detail::require_dimensions(call, rows, cols);
  detail::require_extent(call, "columns", columns.view().size(), count, "the length of row_indices");
  detail::require_extent(call, "values", values.view().size(), count, "the length of row_indices");
  const detail::Coordinates<Index> input{static_cast<Index>(rows), static_cast<Index>(cols), count,
                                         row_indices.view().data(), columns.view().data()};
  state_->assembly = detail::analyse_skipping<Offset, Space>(call, exec, input);
  state_->fingerprint = detail::fingerprint(exec, input);
  this->set_matrix(detail::assembled(exec, input.cols, state_->assembly, values.view().data()));
}

template <class Scalar, class Space, class Index, class Offset>
void AssemblyPlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec,
                                                               const InputVector<Scalar, Space>& values) {
  constexpr const char* call = "AssemblyPlan::update_values";
  const auto& [fingerprint, assembly] = *state_;
  const auto& result = this->matrix().values();
  detail::require_extent(call, "values", values.view().size(), fingerprint.nnz, "one for each original entry");
  if (detail::overlap(values.view(), result)) {
    throw ShapeError(detail::message(call, ": the values overlap those of the matrix"));
  }
  detail::gather_values(exec, assembly.sources.data(), assembly.repeats.data(), values.view().data(), result);
}

template <class Scalar, class Space, class Index, class Offset>
void AssemblyPlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec,
                                                               const Coo<Scalar, Space, Index>& entries) {
  detail::require_same_pattern("AssemblyPlan::update_values",
                               detail::fingerprint(exec, detail::coordinates_of(entries)), state_->fingerprint);
  update_values(exec, entries.values());
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                                                    \
  LACUNA_INSTANTIATE(detail::gather_values<Scalar, Space, Offset>);                                  \
  template Csr<Scalar, Space, Index, Offset> to_csr<Offset>(const ExecutionSpaceOf<Space>&,          \
                                                            Coo<Scalar, Space, Index>);              \
  template Csr<Scalar, Space, Index, Offset> canonicalize(const ExecutionSpaceOf<Space>&,            \
                                                          const Csr<Scalar, Space, Index, Offset>&); \
  template class AssemblyPlan<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
