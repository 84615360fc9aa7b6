// The matrix and vectors of `spmv` and `solve` over the ranks of MPI, with the members of WholeSystem.
#pragma once

#include "inputs.hpp"
#include "vectors.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/distributed.hpp>

#include <numeric>

namespace lacuna::apps {

struct SpreadInputs : Inputs<distributed::FileReader> {
  distributed::Communicator comm;

  SpreadInputs(const Arguments& given, const distributed::Communicator& world) : Inputs(given, world), comm(world) {}
};

/// A file whose numbering is poor gets a new one. What is read is taken there, and what is written or gathered comes
/// back.
template <class T>
struct SpreadSystem : T {
  using Scalar = typename T::Scalar;
  using HostVector = Vector<Scalar, HostSpace>;
  using Spread = distributed::Matrix<Scalar, typename T::Space, std::int32_t, typename T::Offset>;

  SpreadInputs& inputs;
  const distributed::Communicator& comm = inputs.comm;
  typename T::Exec exec;
  std::optional<Spread> permutation;  ///< From the new numbering to the file's.
  bool is_renumbered = false;         ///< Otherwise that only moves the rows to where no node is divided.
  std::optional<Spread> original;     ///< Beside it, for --check.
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
    const std::string numbering = is_renumbered ? ", and other choices' errors count the renumbered rows" : "";
    if (comm.size() > 1) report.add("note", "what describes a plan is of rank 0's block" + numbering);
    if (is_renumbered) report.add("partitioned_by", std::string("METIS"));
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
    if (input.file)
      return renumbered(input.file->read_vector<Scalar>(HostExec(), in_file(elements)), Operation::transpose);
    return comm.together([&] { return filled(elements.local_size(), each); });
  }

  Dense<Scalar, HostSpace> read_columns(Input<distributed::FileReader>& input) const {
    if (!input.file) return {};
    return renumbered(input.file->read_dense<Scalar>(HostExec(), in_file(rows)), Operation::transpose);
  }

  Dense<Scalar, HostSpace> read_motions(int unknowns) const {
    const Partition nodes = rows.resized(in_file(rows).local_size() / unknowns);
    const auto points = inputs.coordinates.file.value().template read_dense<Scalar>(HostExec(), nodes);
    return renumbered(comm.together([&] { return motions_of(points, unknowns); }), Operation::transpose);
  }

  void write(const HostVector& part, const Partition& elements, const std::string& path) const {
    distributed::write_vector(HostExec(), in_file(elements), renumbered(part, Operation::none), path);
  }

  HostVector gather(const HostVector& part, const Partition& elements) const {
    return distributed::gather(HostExec(), in_file(elements), renumbered(part, Operation::none));
  }
  auto gather_matrix() const { return distributed::gather(exec, original.value_or(A)); }

  /// Runs `work`, and names the file's row in an error about a row of the new numbering.
  template <class Work>
  void with_rows_of_file(const Work& work) const {
    try {
      work();
    } catch (const PivotError& error) {
      if (!is_renumbered || error.row() < 0) throw;
      const HostVector marked = filled(rows.local_size(), Scalar(0));
      if (rows.owner(error.row()) == comm.rank()) marked(error.row() - rows.first()) = 1;
      const HostVector found = renumbered(marked, Operation::none);
      std::int64_t row = 0;
      for (std::size_t i = 0; i < found.size(); ++i) row += found(i) == Scalar(0) ? 0 : in_file(rows).first() + i;
      row = comm.sum(row);
      throw PivotError(std::string(error.what()) + "; METIS renumbered the rows, and that is row " +
                           std::to_string(row + 1) + " of the file, counted from 1",
                       row);
    }
  }

 private:
  const Partition& in_file(const Partition& elements) const {
    return permutation ? permutation->row_partition() : elements;
  }

  /// One vector or several, times the permutation or its transpose.
  template <class Vectors>
  Vectors renumbered(const Vectors& given, Operation operation) const {
    if (!permutation) return given;
    using OnDevice = Dense<Scalar, typename T::Space>;
    const distributed::SpmvPlan plan(exec, *permutation, {.operation = operation},
                                     {.transfer = inputs.arguments.transfer});
    return comm.together([&] {
      const std::size_t count = given.extent(1);
      const auto from = copy_to<typename T::Space>(exec, HostVector(given.data(), given.size()));
      const Vector<Scalar, typename T::Space> to("renumbered", plan.rows() * count);
      plan.apply(exec, OnDevice(from.data(), plan.cols(), count), OnDevice(to.data(), plan.rows(), count));
      exec.fence();
      Vectors result;
      if constexpr (Vectors::rank() == 2) {
        result = Vectors("renumbered", plan.rows(), count);
      } else {
        result = Vectors("renumbered", plan.rows());
      }
      Kokkos::deep_copy(HostVector(result.data(), result.size()), to);
      return result;
    });
  }

  Spread load() {
    const auto& generator = inputs.matrix.generator;
    // No node of a mesh is divided among ranks.
    Config innermost = inputs.arguments.config;
    while (const auto child = innermost.get("preconditioner")) innermost = *child;
    const auto asked = innermost.get("unknowns_per_node");
    const std::int64_t size =
        generator ? distributed::generated_size(*generator) : inputs.matrix.file.value().header().rows;
    int granule = asked ? static_cast<int>(std::min(std::stod(*asked), 1e9)) : 1;
    if (granule == 1 && generator && generator->family == MatrixFamily::fem3) granule = 3;
    granule = static_cast<int>(
        std::min<std::int64_t>(std::lcm<std::int64_t>(granule, inputs.unknowns_per_point(size)), INT32_MAX));
    const auto even = [&](std::int64_t count) { return Partition::even(comm, count, granule); };
    if (generator) return distributed::generate<Scalar, std::int32_t, typename T::Offset>(exec, even(size), *generator);
    distributed::FileReader& file = inputs.matrix.file.value();
    const auto by_rows = even(size);
    auto read = file.read_matrix<Scalar, std::int32_t, typename T::Offset>(exec, by_rows, even(file.header().cols));
    inputs.progress.clear();
    if (inputs.arguments.check) original = read;
    if (granule == 1 && !asked && inputs.arguments.command == Command::solve && size == file.header().cols)
      granule = unknowns_per_node(exec, read);
    if (const Partition by_nodes = even(size); by_nodes != by_rows)
      read = distributed::galerkin(exec, read, permutation.emplace(identity(by_rows, by_nodes)));
    // A pinned format may suit the file's numbering alone.
    const auto by_metis = inputs.arguments.plan.format == Format::automatic
                              ? distributed::partition_graph(exec, read, granule)
                              : std::nullopt;
    if (!by_metis) return read;
    is_renumbered = true;
    permutation = permutation ? distributed::spgemm(exec, *permutation, *by_metis) : *by_metis;
    return distributed::galerkin(exec, read, *by_metis);
  }

  Spread identity(const Partition& of_rows, const Partition& of_columns) const {
    const auto [offsets, columns, ones] = comm.together([&] {
      const auto counting = [&]<class Integer>(Integer first, std::int64_t count) {
        const Vector<Integer, HostSpace> numbers("identity", count);
        std::iota(numbers.data(), numbers.data() + count, first);
        return copy_to<typename T::Space>(exec, numbers);
      };
      return std::tuple(counting(typename T::Offset{0}, of_rows.local_size() + 1),
                        counting(of_rows.first(), of_rows.local_size()),
                        filled_vector(exec, of_rows.local_size(), Scalar(1)));
    });
    return {exec, of_rows, of_columns, offsets, columns, ones};
  }
};

}  // namespace lacuna::apps
