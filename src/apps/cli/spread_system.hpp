// The matrix and vectors of `spmv` and `solve` over the ranks of MPI, with the members of WholeSystem.
#pragma once

#include "matrix_input.hpp"
#include "type_choice.hpp"
#include "vectors.hpp"

#include <lacuna/distributed.hpp>

#include <limits>
#include <optional>

namespace lacuna::apps {

/// Their headers have been read.
struct SpreadInputs {
  const Arguments& arguments;
  distributed::Communicator comm;
  Kokkos::Timer since_opening;
  Progress progress;
  std::optional<Generator> generator = generator_named(arguments.matrix);
  std::optional<distributed::FileReader> matrix;
  std::optional<distributed::FileReader> x;
  std::optional<distributed::FileReader> b;
  std::optional<distributed::FileReader> null_space;
  std::optional<distributed::FileReader> near_null;
  TypeChoice types{arguments};

  SpreadInputs(const Arguments& given, const distributed::Communicator& world) : arguments(given), comm(world) {
    const auto show = [this](std::int64_t done, std::int64_t declared) { progress.reading(done, declared); };
    const ReadOptions options{.progress = show, .symmetry = arguments.symmetry};
    if (!generator) types.note_matrix(matrix.emplace(comm, arguments.matrix, options).header());
    const auto open = [&](auto& reader, const std::optional<std::string>& path, const char* label) {
      if (path) types.note_vector(reader.emplace(comm, *path, ReadOptions{.label = label}).header());
    };
    open(x, arguments.x, "x");
    open(b, arguments.b, "b");
    open(null_space, arguments.null_space, "the null space");
    open(near_null, arguments.near_null, "the near-null space");
  }
};

template <class T>
class SpreadSystem {
 public:
  using Types = T;
  using Scalar = typename T::Scalar;
  using HostVector = Vector<Scalar, HostSpace>;

  SpreadSystem(SpreadInputs& inputs, Report& report) : inputs_(inputs), A_(load()) {
    report.add("matrix", inputs.arguments.matrix);
    report.add("rows", A_.global_rows());
    report.add("cols", A_.global_cols());
    report.add("nnz", A_.global_nnz());
    describe_types(A_, report);
    report.add("ranks", std::int64_t{comm().size()});
    if (comm().size() > 1) report.add("note", std::string("what describes a plan or multigrid is of rank 0's block"));
    report.add("load_seconds", inputs.since_opening.seconds());
  }

  const typename T::Matrix& block() const { return A_.local_block(); }
  const auto& matrix() const { return A_; }
  std::int64_t size(Side side) const { return partition(side).global_size(); }
  std::int64_t bytes() const { return comm().sum(block().bytes() + A_.ghost_block().bytes()); }

  bool is_finite() const {
    return everywhere(together([&] { return all_finite(exec_, block()) && all_finite(exec_, A_.ghost_block()); }));
  }

  auto plan(const SpmvOptions& options) const {
    return distributed::SpmvPlan(exec_, A_, options, {.transfer = inputs_.arguments.transfer});
  }
  template <class Plan>
  void describe_exchange(const Plan& product, Report& report) const {
    const distributed::ExchangeReport& exchange = product.exchange_report();
    report.add("exchange.transfer", std::string(to_string(exchange.transfer)));
    report.add("exchange.most_neighbors", static_cast<std::int64_t>(max(exchange.neighbors)));
    report.add("exchange.bytes", comm().sum(exchange.sent_bytes));
  }

  HostVector read_x(Scalar each, Side side, const char*) { return read_or(inputs_.x, each, side); }
  HostVector read_b(Scalar each) { return read_or(inputs_.b, each, Side::rows); }
  Dense<Scalar, HostSpace> read_columns(Columns which) {
    auto& file = which == Columns::null_space ? inputs_.null_space : inputs_.near_null;
    return file ? file->template read_dense<Scalar>(host_, A_.row_partition()) : Dense<Scalar, HostSpace>();
  }
  void write(const HostVector& part, Side side, const std::optional<std::string>& path, Report& report) const {
    if (!path) return;
    distributed::write_vector(host_, partition(side), part, *path);
    report.add("output", *path);
  }

  template <class Work>
  auto together(const Work& work) const {
    return comm().together(work, {}, A_.row_partition().first());
  }
  double max(double value) const { return comm().max(value); }
  bool everywhere(bool holds) const { return comm().sum(std::int64_t{!holds}) == 0; }
  double norm(const HostVector& part) const {
    const double own = two_norm(part);
    // MPI does not say how a maximum treats a NaN.
    const double unit = max(std::isfinite(own) && own > 0 ? own : std::numeric_limits<double>::min());
    return unit * std::sqrt(comm().sum((own / unit) * (own / unit)));
  }

  HostVector whole(const HostVector& part, Side side) const {
    return distributed::gather(host_, partition(side), part);
  }
  template <class Check>
  void check_whole(const Check& check) const {
    const auto all = distributed::gather(exec_, A_);
    together([&] {
      if (comm().rank() == 0) check(all);
    });
  }

 private:
  using Matrix = distributed::Matrix<Scalar, typename T::Space, std::int32_t, typename T::Offset>;

  const distributed::Communicator& comm() const { return inputs_.comm; }
  const distributed::Partition& partition(Side side) const {
    return side == Side::rows ? A_.row_partition() : A_.column_partition();
  }

  Matrix load() const {
    const auto& generator = inputs_.generator;
    // No node of a mesh is divided among ranks.
    Config innermost = inputs_.arguments.config;
    while (const auto child = innermost.get("preconditioner")) innermost = *child;
    const auto unknowns = static_cast<int>(std::min(std::stod(innermost.get("unknowns_per_node").value_or("1")), 1e9));
    const int granule = unknowns == 1 && generator && generator->family == MatrixFamily::fem3 ? 3 : unknowns;
    const auto even = [&](std::int64_t count) { return distributed::Partition::even(comm(), count, granule); };
    if (generator) {
      const auto rows = even(distributed::generated_size(*generator));
      return distributed::generate<Scalar, std::int32_t, typename T::Offset>(exec_, rows, *generator);
    }
    auto& file = inputs_.matrix.value();
    const auto rows = even(file.header().rows);
    const auto A = file.read_matrix<Scalar, std::int32_t, typename T::Offset>(exec_, rows, even(file.header().cols));
    inputs_.progress.clear();
    return A;
  }

  HostVector read_or(std::optional<distributed::FileReader>& file, Scalar each, Side side) const {
    if (file) return file->read_vector<Scalar>(host_, partition(side));
    return together([&] { return filled(partition(side).local_size(), each); });
  }

  typename T::Exec exec_;
  Kokkos::DefaultHostExecutionSpace host_;
  SpreadInputs& inputs_;
  Matrix A_;
};

}  // namespace lacuna::apps
