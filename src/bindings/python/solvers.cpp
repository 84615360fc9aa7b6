// Solver and Preconditioner.
#include "bindings/python/plan.hpp"

#include <lacuna/nodes.hpp>
#include <lacuna/solver.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace lacuna::python {
namespace {

using Monitor = std::function<void(const SolveProgress&)>;

struct Configured {
  virtual ~Configured() = default;
  virtual Config config() const = 0;
};

struct AnySolver : AnyPlan, Configured {
  virtual std::vector<SolveResult> solve(const Stream* stream, const Array& b, const Array& x, Monitor monitor) = 0;
  virtual const SolverReport& report() const = 0;
};

/// The arrays that have no place in a tree.
struct Extras {
  std::optional<Input> near_null_space;
  std::optional<Input> coordinates;
  std::optional<Input> fields;
};

template <class Value, class Space>
auto vectors_in(const char* name, const Input& array) {
  return Array::of(name, array).vectors<const Value, Space>(name);
}

/// Returns `make(inputs)`.
template <class Sparse, class Make>
auto with_inputs(const typename Sparse::execution_space& exec, const Sparse& A, const Extras& given, bool fixed_values,
                 const Make& make) {
  using Scalar = typename Sparse::scalar_type;
  using Space = typename Sparse::memory_space;
  SolverInputs<Scalar, Space> inputs{.fixed_values = fixed_values};
  if (given.near_null_space)
    inputs.near_null_space = vectors_in<Scalar, Space>("near_null_space", *given.near_null_space);
  Dense<Scalar, Space> motions;
  if (given.coordinates) {
    const auto points = vectors_in<RealOf<Scalar>, Space>("coordinates", *given.coordinates);
    if (given.near_null_space) throw ArgumentError("coordinates and near_null_space exclude each other");
    if (points.length == 0 || A.rows() % points.length != 0) {
      throw ShapeError(detail::message("coordinates has ", points.length, " rows, but needs one for each node of the ",
                                       A.rows(), " unknowns; leave out the nodes that were eliminated"));
    }
    // A scalar problem needs none.
    if (const auto unknowns = static_cast<int>(A.rows() / points.length); unknowns > 1)
      inputs.near_null_space = motions = rigid_motions<Scalar>(exec, points.view(), unknowns);
  }
  if (given.fields) {
    const auto fields = vectors_in<std::int32_t, Space>("fields", *given.fields);
    detail::require_size("Solver", "fields", fields.length, fields.count, A.rows(), 1);
    inputs.fields = fields.column(0);
  }
  return make(inputs);
}

std::string with_hierarchy(const std::string& text, const MultigridReport* hierarchy) {
  return hierarchy != nullptr ? text + to_string(*hierarchy) : text;
}

std::string explain(const SolverReport& report) {
  return with_hierarchy(to_string(report), report.multigrid ? &*report.multigrid : nullptr);
}

template <template <class, class> class Method, class Sparse, class Base>
using MethodFor = TypedPlan<Sparse, Method<typename Sparse::scalar_type, typename Sparse::memory_space>, Base>;

template <class Sparse>
struct TypedPreconditioner final : MethodFor<Preconditioner, Sparse, LinearMap>, Configured {
  using TypedPreconditioner::TypedPlan::TypedPlan;

  void apply(const Stream* stream, const Array& b, const Array& x, std::complex<double> /*alpha*/,
             std::complex<double> /*beta*/) override {
    this->for_each_column(stream, b, x, [&](const auto&... arguments) { this->plan_.apply(arguments...); });
  }
  Config config() const override { return this->plan_.config(); }
  std::string explanation() const override { return with_hierarchy(config().type() + '\n', this->plan_.multigrid()); }
};

template <class Sparse>
class TypedSolver final : public MethodFor<Solver, Sparse, AnySolver> {
  using Scalar = typename Sparse::scalar_type;
  using Space = typename Sparse::memory_space;
  using Inputs = SolverInputs<Scalar, Space>;

 public:
  TypedSolver(const typename Sparse::execution_space& exec, const Sparse& A, const Config& config, const Inputs& inputs,
              const std::optional<Input>& null_space,
              const std::shared_ptr<Monitor>& monitor = std::make_shared<Monitor>())
      : TypedSolver::TypedPlan(exec, A, config, monitored(inputs, monitor)), monitor_(monitor) {
    if (null_space) this->plan_.set_null_space(exec, vectors_in<Scalar, Space>("null_space", *null_space).view());
  }

  std::vector<SolveResult> solve(const Stream* stream, const Array& b, const Array& x, Monitor monitor) override {
    *monitor_ = std::move(monitor);
    return this->with_vectors(stream, b, x, [&](const auto&... arguments) {
      return std::vector<SolveResult>{this->plan_.solve(arguments...)};
    });
  }
  const SolverReport& report() const override { return this->plan_.report(); }
  Config config() const override { return report().config; }
  std::string explanation() const override { return explain(report()); }

 private:
  static Inputs monitored(Inputs inputs, const std::shared_ptr<Monitor>& monitor) {
    inputs.monitor = [monitor](const SolveProgress& now) { (*monitor)(now); };
    return inputs;
  }

  std::shared_ptr<Monitor> monitor_;  ///< That of the solve that is running.
};

Held plan_solver(const Stream* stream, const Matrix& A, bool fixed_values, const std::string& config,
                 const Extras& extras, const std::optional<Input>& null_space) {
  return Held::build(stream, A, [&]<class Sparse>(const auto& exec, const Sparse& csr) {
    return with_inputs(exec, csr, extras, fixed_values, [&](const auto& inputs) {
      return std::make_unique<TypedSolver<Sparse>>(exec, csr, config, inputs, null_space);
    });
  });
}

Held plan_preconditioner(const Stream* stream, const Matrix& A, bool fixed_values, const std::string& config,
                         const Extras& extras) {
  return Held::build(stream, A, [&]<class Sparse>(const auto& exec, const Sparse& csr) {
    return with_inputs(exec, csr, extras, fixed_values, [&](const auto& inputs) {
      return std::make_unique<TypedPreconditioner<Sparse>>(exec, csr, Config(config), inputs);
    });
  });
}

/// For each right-hand side its result and its residuals, and then the report.
auto solve(Held& held, const Stream* stream, const Input& b, const Output& x, const nb::object& callback) {
  const Array input = Array::of("b", b);
  const Array output = Array::of("x", Input(x));
  std::vector<std::vector<double>> histories(input.count);
  Interruptions interruptions;
  const bool has_callback = !callback.is_none();
  const auto monitor = [&](const SolveProgress& now) {
    // Another method starts from the guess again.
    if (now.iteration == 0) histories[now.column].clear();
    histories[now.column].push_back(now.relative_residual);
    interruptions.poll();
    if (!has_callback) return;
    const nb::gil_scoped_acquire with_gil;
    callback(now.iteration, now.relative_residual);
  };
  return held.use([&](AnyPlan& plan) {
    auto& solver = dynamic_cast<AnySolver&>(plan);
    auto results = solver.solve(stream, input, output, monitor);
    return std::tuple(std::move(results), std::move(histories), solver.report());
  });
}

}  // namespace

void bind_solvers(nb::module_& core) {
  using Optional = const std::optional<Input>&;
  const auto stream = nb::arg("stream").none();
  nb::class_<Extras>(core, "Extras")
      .def(nb::init<Optional, Optional, Optional>(), nb::arg("near_null_space").none(), nb::arg("coordinates").none(),
           nb::arg("fields").none());
  nb::class_<SolveResult>(core, "Outcome")
      .def_prop_ro("status", [](const SolveResult& result) { return to_string(result.status); })
      .def_ro("iterations", &SolveResult::iterations)
      .def_ro("residual_norm", &SolveResult::residual_norm)
      .def_ro("relative_residual", &SolveResult::relative_residual)
      .def_ro("scaled_residual", &SolveResult::scaled_residual);
  nb::class_<SolverReport>(core, "Report")
      .def("config", [](const SolverReport& report) { return report.config.to_json(); })
      .def("explanation", explain);
  core.def("plan_solver", plan_solver, stream, nb::arg("A"), nb::arg("fixed_values"), nb::arg("config"),
           nb::arg("extras"), nb::arg("null_space").none());
  core.def("plan_preconditioner", plan_preconditioner, stream, nb::arg("A"), nb::arg("fixed_values"), nb::arg("config"),
           nb::arg("extras"));
  core.def("solve", solve, nb::arg("plan"), stream, nb::arg("b").noconvert(), nb::arg("x").noconvert(),
           nb::arg("monitor").none());
  core.def("config_of", [](Held& held) {
    return held.use([](AnyPlan& plan) { return dynamic_cast<Configured&>(plan).config().to_json(); });
  });
  core.def("read_config", [](const nb::bytes& path) { return Config::read(path.c_str()).to_json(); });
}

}  // namespace lacuna::python
