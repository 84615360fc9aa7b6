// The matrix and vectors of `spmv` and `solve` over the ranks of MPI, with the members of WholeSystem.
#pragma once

#include "inputs.hpp"
#include "vectors.hpp"

#include <lacuna/distributed.hpp>

namespace lacuna::apps {

struct SpreadInputs : Inputs<distributed::FileReader> {
  distributed::Communicator comm;

  SpreadInputs(const Arguments& given, const distributed::Communicator& world) : Inputs(given, world), comm(world) {}
};

template <class T>
struct SpreadSystem : T {
  using Scalar = typename T::Scalar;
  using HostVector = Vector<Scalar, HostSpace>;
  using Spread = distributed::Matrix<Scalar, typename T::Space, std::int32_t, typename T::Offset>;

  SpreadInputs& inputs;
  const distributed::Communicator& comm = inputs.comm;
  typename T::Exec exec;
  Spread A = load();
  Partition rows = A.row_partition();
  Partition cols = A.column_partition();

  SpreadSystem(SpreadInputs& opened, Report& report) : inputs(opened) {
    report.add("matrix", inputs.arguments.matrix);
    report.add("rows", A.global_rows());
    report.add("cols", A.global_cols());
    report.add("nnz", A.global_nnz());
    describe_types(A, report);
    report.add("ranks", std::int64_t{comm.size()});
    if (comm.size() > 1) report.add("note", std::string("what describes a plan or multigrid is of rank 0's block"));
    report.add("load_seconds", inputs.since_opening.seconds());
  }

  std::int64_t bytes() const { return comm.sum(A.local_block().bytes() + A.ghost_block().bytes()); }
  bool is_finite() const {
    const auto own_are_finite = [&] { return all_finite(exec, A.local_block()) && all_finite(exec, A.ghost_block()); };
    return everywhere(comm, comm.together(own_are_finite));
  }

  auto plan(const SpmvOptions& options) const {
    return distributed::SpmvPlan(exec, A, options, {.transfer = inputs.arguments.transfer});
  }
  template <class Plan>
  void describe_exchange(const Plan& product, Report& report) const {
    const distributed::ExchangeReport& exchange = product.exchange_report();
    report.add("exchange.transfer", std::string(to_string(exchange.transfer)));
    report.add("exchange.most_neighbors", static_cast<std::int64_t>(comm.max(exchange.neighbors)));
    report.add("exchange.bytes", comm.sum(exchange.sent_bytes));
  }

  HostVector read_or(Input<distributed::FileReader>& input, Scalar each, const Partition& elements,
                     const char* /*unit*/ = "") const {
    if (input.file) return input.file->read_vector<Scalar>(HostExec(), elements);
    return comm.together([&] { return filled(elements.local_size(), each); });
  }

  Dense<Scalar, HostSpace> read_columns(Input<distributed::FileReader>& input) const {
    return input.file ? input.file->read_dense<Scalar>(HostExec(), rows) : Dense<Scalar, HostSpace>();
  }

  void write(const HostVector& part, const Partition& elements, const std::string& path) const {
    distributed::write_vector(HostExec(), elements, part, path);
  }

  HostVector gather(const HostVector& part, const Partition& elements) const {
    return distributed::gather(HostExec(), elements, part);
  }
  auto gather_matrix() const { return distributed::gather(exec, A); }

 private:
  Spread load() const {
    const auto& generator = inputs.matrix.generator;
    // No node of a mesh is divided among ranks.
    Config innermost = inputs.arguments.config;
    while (const auto child = innermost.get("preconditioner")) innermost = *child;
    const auto unknowns = static_cast<int>(std::min(std::stod(innermost.get("unknowns_per_node").value_or("1")), 1e9));
    const int granule = unknowns == 1 && generator && generator->family == MatrixFamily::fem3 ? 3 : unknowns;
    const auto even = [&](std::int64_t count) { return Partition::even(comm, count, granule); };
    if (generator) {
      const auto by_rows = even(distributed::generated_size(*generator));
      return distributed::generate<Scalar, std::int32_t, typename T::Offset>(exec, by_rows, *generator);
    }
    distributed::FileReader& file = inputs.matrix.file.value();
    const auto by_rows = even(file.header().rows);
    auto read = file.read_matrix<Scalar, std::int32_t, typename T::Offset>(exec, by_rows, even(file.header().cols));
    inputs.progress.clear();
    return read;
  }
};

}  // namespace lacuna::apps
