#include "workload.hpp"

#include "core/instantiate.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/generate.hpp>
#include <lacuna/read.hpp>

#include <algorithm>
#include <filesystem>

namespace lacuna::perf {
namespace {

using HostMatrix = Csr<double, Kokkos::HostSpace>;
using HostExec = Kokkos::DefaultHostExecutionSpace;
constexpr std::string_view generator_prefix = "gen:";

HostMatrix repeat_along_diagonal(const HostMatrix& block, std::int64_t entries) {
  const std::int64_t copies =
      std::max<std::int64_t>(1, entries / std::max({block.nnz(), block.rows(), block.cols(), 1}));
  const Vector<int, Kokkos::HostSpace> offsets("offsets", copies * block.rows() + 1);
  const Vector<int, Kokkos::HostSpace> columns("columns", copies * block.nnz());
  const Vector<double, Kokkos::HostSpace> values("values", copies * block.nnz());
  Kokkos::parallel_for("repeat", Kokkos::RangePolicy<HostExec, Kokkos::IndexType<int>>(0, copies), [&](int copy) {
    for (int row = 1; row <= block.rows(); ++row) {
      offsets(copy * block.rows() + row) = copy * block.nnz() + block.offsets()(row);
    }
    for (int k = 0; k < block.nnz(); ++k) {
      columns(copy * block.nnz() + k) = copy * block.cols() + block.columns()(k);
      values(copy * block.nnz() + k) = block.values()(k);
    }
  });
  Kokkos::fence();
  return {copies * block.rows(), copies * block.cols(), offsets, columns, values};
}

}  // namespace

std::string short_name(const std::string& source) {
  if (source.starts_with(generator_prefix)) {
    return std::string(to_string(parse_generator(source.substr(generator_prefix.size())).family));
  }
  std::filesystem::path name = std::filesystem::path(source).filename();
  if (name.extension() == ".gz") name = name.stem();
  return name.stem();
}

template <class Space>
Csr<double, Space> load(const Workload& workload) {
  const ExecutionSpaceOf<Space> exec;
  const auto A = workload.source.starts_with(generator_prefix)
                     ? generate<double>(exec, parse_generator(workload.source.substr(generator_prefix.size())))
                     : read_csr<double>(exec, workload.source);
  if (workload.repeat_to == 0) return A;
  return copy_to<Space>(exec, repeat_along_diagonal(copy_to<Kokkos::HostSpace>(exec, A), workload.repeat_to));
}

#define INSTANTIATE(Space) template Csr<double, Space> load<Space>(const Workload&);
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::perf
