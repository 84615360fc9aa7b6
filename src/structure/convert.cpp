#include "core/instantiate.hpp"
#include "formats/check_pattern.hpp"
#include "structure/assembly.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/copy.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> gather_values(const ExecutionSpaceOf<Space>& exec, Index cols,
                                                const Assembly<Space, Index, Offset>& assembly, const Scalar* input) {
  const auto nnz = static_cast<std::int64_t>(assembly.columns.size());
  const auto values = allocate<Scalar, Space>("lacuna::csr::values", nnz);
  const Offset* const sources = assembly.sources.data();
  const Offset* const repeats = assembly.repeats.data();
  for_each_index(
      "lacuna::assembly::gather_values", exec, nnz, KOKKOS_LAMBDA(std::int64_t k) {
        if (repeats == nullptr) {
          values(k) = input[sources == nullptr ? k : sources[k]];
          return;
        }
        Scalar sum = input[sources[repeats[k]]];
        for (Offset next = repeats[k] + 1; next < repeats[k + 1]; ++next) sum += input[sources[next]];
        values(k) = sum;
      });
  exec.fence("lacuna::assembly");
  return {assembly.rows, cols, assembly.offsets, assembly.columns, values};
}

template <class Exec, class Index, class Offset>
Vector<Index, typename Exec::memory_space> expand_rows(const Exec& exec, const Pattern<Index, Offset>& pattern) {
  const auto row_indices = allocate<Index, typename Exec::memory_space>("lacuna::coo::row_indices", pattern.nnz);
  for_each_entry(
      "lacuna::to_coo::expand_rows", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) { row_indices(k) = row; });
  exec.fence("lacuna::to_coo");
  return row_indices;
}

}  // namespace detail

template <class Offset, class Scalar, class Space, class Index>
Csr<Scalar, Space, Index, Offset> to_csr(const ExecutionSpaceOf<Space>& exec, Coo<Scalar, Space, Index> A) {
  using Assembly = detail::Assembly<Space, Index, Offset>;
  const auto input = detail::coordinates_of(A);
  const auto values = A.values();
  detail::require_offsets_hold("to_csr", input.nnz, sizeof(Offset));
  const bool sorted = detail::check_coordinates("to_csr", exec, input);

  auto assembly = sorted ? Assembly::from_sorted(exec, input) : Assembly::from_unsorted(exec, input);
  A = {};
  if (!sorted) assembly.sort_and_merge(exec);
  return detail::gather_values(exec, input.cols, assembly, values.data());
}

template <class Scalar, class Space, class Index, class Offset>
Coo<Scalar, Space, Index> to_coo(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A) {
  const auto pattern = detail::pattern_of(A);
  detail::check_pattern("to_coo", exec, pattern);
  return {A.rows(), A.cols(), detail::expand_rows(exec, pattern), copy_to<Space>(exec, A.columns()),
          copy_to<Space>(exec, A.values())};
}

template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> canonicalize(const ExecutionSpaceOf<Space>& exec,
                                               const Csr<Scalar, Space, Index, Offset>& A) {
  const auto pattern = detail::pattern_of(A);
  detail::check_pattern("canonicalize", exec, pattern, detail::RowOrder::any);
  auto assembly = detail::Assembly<Space, Index, Offset>::from_rows(exec, pattern);
  assembly.sort_and_merge(exec);
  return detail::gather_values(exec, A.cols(), assembly, A.values().data());
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                                                                      \
  template Csr<Scalar, Space, Index, Offset> to_csr<Offset>(const ExecutionSpaceOf<Space>&,                            \
                                                            Coo<Scalar, Space, Index>);                                \
  template Coo<Scalar, Space, Index> to_coo(const ExecutionSpaceOf<Space>&, const Csr<Scalar, Space, Index, Offset>&); \
  template Csr<Scalar, Space, Index, Offset> canonicalize(const ExecutionSpaceOf<Space>&,                              \
                                                          const Csr<Scalar, Space, Index, Offset>&);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
