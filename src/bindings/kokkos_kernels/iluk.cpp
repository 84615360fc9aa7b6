#include "bindings/kokkos_kernels/fill_pattern.hpp"
#include "device/instantiate.hpp"
#include "kernels/sweep/split_matrix.hpp"
#include "solve/multigrid/rules.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/iluk.hpp>

#include <algorithm>

namespace lacuna {
namespace detail {

/// Each row of the lower factor without its diagonal, and then that of the upper one.
template <class Space, class Index, class Offset>
FilledPattern<Space, Index, Offset> join_factors(const ExecutionSpaceOf<Space>& exec, const FactorPatterns& factors,
                                                 std::int64_t rows) {
  const HostPattern& lower = factors.lower;
  const HostPattern& upper = factors.upper;
  const auto nnz = static_cast<std::int64_t>(lower.offsets(rows) + upper.offsets(rows)) - rows;
  require_offsets_hold("Iluk", nnz, sizeof(Offset));
  const auto offsets = allocate_on_host<Offset>("lacuna::csr::offsets", rows + 1);
  const auto columns = allocate_on_host<Index>("lacuna::csr::columns", nnz);
  Index* end = columns.data();
  offsets(0) = 0;
  for (std::int64_t row = 0; row < rows; ++row) {
    end = std::copy(lower.columns.data() + lower.offsets(row), lower.columns.data() + lower.offsets(row + 1) - 1, end);
    end = std::copy(upper.columns.data() + upper.offsets(row), upper.columns.data() + upper.offsets(row + 1), end);
    offsets(row + 1) = static_cast<Offset>(end - columns.data());
  }
  return {copy_to<Space>(exec, offsets), copy_to<Space>(exec, columns)};
}

template <class Scalar, class Space, class Index, class Offset>
FilledPattern<Space, Index, Offset> pattern_with_fill(const ExecutionSpaceOf<Space>& exec,
                                                      const Csr<Scalar, Space, Index, Offset>& A,
                                                      const IlukOptions& options) {
  check_solver_options("Iluk", options);
  SplitMatrix<Scalar, Space, Index, Offset>::admit("Iluk", exec, A);
  if (A.rows() == 0) return {};
  const auto offsets = copy_to<Kokkos::HostSpace>(exec, A.offsets());
  const HostPattern host{allocate_on_host<std::size_t>("lacuna::iluk::offsets", A.rows() + std::int64_t{1}),
                         copy_to<Kokkos::HostSpace>(exec, A.columns())};
  std::copy_n(offsets.data(), offsets.size(), host.offsets.data());
  return join_factors<Space, Index, Offset>(exec, fill_pattern(host, options.fill_level), A.rows());
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
Iluk<Scalar, Space, Index, Offset>::Iluk(const ExecutionSpaceOf<Space>& exec,
                                         const Csr<Scalar, Space, Index, Offset>& A, const IlukOptions& options)
    : Iluk::IncompleteFactors(exec, A, detail::Factorization::lu,
                              IncompleteOptions{options.shift, options.relative_shift, options.variant},
                              detail::pattern_with_fill(exec, A, options)) {}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class Iluk<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
