#include "workload.hpp"

#include "matrix_files.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/generate.hpp>
#include <lacuna/read.hpp>

#include <algorithm>
#include <filesystem>
#include <map>

namespace lacuna::perf {
namespace {

using HostExec = Kokkos::DefaultHostExecutionSpace;

template <class Scalar>
Csr<Scalar, Kokkos::HostSpace> repeat_along_diagonal(const Csr<Scalar, Kokkos::HostSpace>& block,
                                                     std::int64_t entries) {
  const std::int64_t copies =
      std::max<std::int64_t>(1, entries / std::max({block.nnz(), block.rows(), block.cols(), 1}));
  const Vector<int, Kokkos::HostSpace> offsets("offsets", copies * block.rows() + 1);
  const Vector<int, Kokkos::HostSpace> columns("columns", copies * block.nnz());
  const Vector<Scalar, Kokkos::HostSpace> values("values", copies * block.nnz());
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

std::optional<Generator> generator_of(const std::string& source) {
  constexpr std::string_view prefix = "gen:";
  return source.starts_with(prefix) ? std::optional(parse_generator(source.substr(prefix.size()))) : std::nullopt;
}

static std::string short_name(const std::string& source) {
  if (const auto generator = generator_of(source)) return std::string(to_string(generator->family));
  std::filesystem::path name = std::filesystem::path(source).filename();
  if (name.extension() == ".gz") name = name.stem();
  return name.stem();
}

std::vector<Workload> name_workloads(const std::vector<std::string>& sources, std::int64_t repeat_to) {
  std::vector<Workload> workloads;
  std::map<std::string, int> uses;
  for (const std::string& source : sources) {
    const std::string name = short_name(source);
    const int use = ++uses[name];
    workloads.push_back({source, repeat_to, use == 1 ? name : name + '#' + std::to_string(use)});
  }
  return workloads;
}

std::vector<Workload> set_workloads(const Options& options) {
  std::vector<Workload> all;
  const auto add = [&](const char* set, const std::string& folder, std::int64_t repeat_to) {
    for (const Workload& workload : name_workloads(matrix_files(folder), repeat_to)) {
      if (FileReader(workload.source).header().field == FileField::complex) continue;
      all.push_back({workload.source, repeat_to, set + workload.name, true});
    }
  };
  constexpr std::int64_t repeated_entries = 10'000'000;
  add("public:", options.public_folder, 0);
  add("repeated:", options.public_folder, repeated_entries);
  add("engineering:", options.engineering_folder, 0);
  return all;
}

template <class Scalar, class Space>
Csr<Scalar, Space> load(const Workload& workload) {
  const ExecutionSpaceOf<Space> exec;
  const auto generator = generator_of(workload.source);
  const auto A = generator ? generate<Scalar>(exec, *generator) : read_csr<Scalar>(exec, workload.source);
  if (workload.repeat_to == 0) return A;
  return copy_to<Space>(exec, repeat_along_diagonal(copy_to<Kokkos::HostSpace>(exec, A), workload.repeat_to));
}

#define INSTANTIATE(Scalar, Space) template Csr<Scalar, Space> load<Scalar, Space>(const Workload&);
LACUNA_IN_EACH_SPACE(LACUNA_PERF_SCALARS, INSTANTIATE)

}  // namespace lacuna::perf
