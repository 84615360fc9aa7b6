#include "bindings/kokkos_kernels/fill_pattern.hpp"
#include "solve/precondition/incomplete.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/iluk.hpp>

#include <algorithm>

namespace lacuna::detail {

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
  if (A.rows() == 0) return {};
  const auto offsets = copy_to<Kokkos::HostSpace>(exec, A.offsets());
  const HostPattern host{allocate_on_host<std::size_t>("lacuna::iluk::offsets", A.rows() + std::int64_t{1}),
                         copy_to<Kokkos::HostSpace>(exec, A.columns())};
  std::copy_n(offsets.data(), offsets.size(), host.offsets.data());
  return join_factors<Space, Index, Offset>(exec, fill_pattern(host, options.fill_level), A.rows());
}

template <class Scalar, class Space>
Built<Scalar, Space> IlukMethod::build(Setup<Scalar, Space>& setup, const Options& options) {
  return setup.matrix.visit([&](const auto& A) {
    const auto filled = pattern_with_fill(setup.exec, A, options);
    return factorize(names.call, setup.exec, A, Factorization::lu,
                     {options.shift, options.relative_shift, options.variant}, &filled);
  });
}

#define INSTANTIATE(Scalar, Space, ...) LACUNA_INSTANTIATE_BUILD(IlukMethod, Scalar, Space)
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
