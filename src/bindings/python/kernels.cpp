// The plans of products with vectors, of triangular solves and of sweeps.
#include "base/options.hpp"
#include "bindings/python/plan.hpp"

#include <lacuna/gauss_seidel.hpp>
#include <lacuna/spmv_plan.hpp>
#include <lacuna/triangular_solve.hpp>

#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>

namespace lacuna::python {
namespace {

using Factor = std::complex<double>;

template <class Scalar>
Scalar scalar_of(const char* name, Factor factor) {
  if constexpr (is_complex<Scalar>) {
    return {static_cast<RealOf<Scalar>>(factor.real()), static_cast<RealOf<Scalar>>(factor.imag())};
  } else {
    if (factor.imag() != 0)
      throw ArgumentError(detail::message(name, " has an imaginary part, but the matrix is real"));
    return static_cast<Scalar>(factor.real());
  }
}

Operation operation_named(const std::string& name) {
  if (name == "none") return Operation::none;
  if (name == "transpose") return Operation::transpose;
  if (name == "conjugate_transpose") return Operation::conjugate_transpose;
  throw ArgumentError("operation is " + detail::quote(name) + " but must be none, transpose or conjugate_transpose");
}

template <class Sparse>
struct Product final : TypedPlan<Sparse, detail::PlanFor<SpmvPlan, Sparse>> {
  using Product::TypedPlan::TypedPlan;
  using Scalar = typename Sparse::scalar_type;

  void apply(const Stream* stream, const Array& x, const Array& y, Factor alpha, Factor beta) override {
    this->with_vectors(stream, x, y, [&](const auto& exec, const auto& input, const auto& output) {
      this->plan_.apply(exec, scalar_of<Scalar>("alpha", alpha), input, scalar_of<Scalar>("beta", beta), output);
    });
  }
  std::string explanation() const override {
    return detail::message(to_string(this->plan_.report().format), ": ", this->plan_.report().reason);
  }
};

template <class Sparse>
struct Triangular final : TypedPlan<Sparse, detail::PlanFor<TriangularSolve, Sparse>> {
  using Triangular::TypedPlan::TypedPlan;

  void apply(const Stream* stream, const Array& b, const Array& x, Factor /*alpha*/, Factor /*beta*/) override {
    this->with_vectors(stream, b, x, [&](const auto& exec, const auto& input, const auto& output) {
      this->plan_.apply(exec, input, output);
    });
  }
  std::string explanation() const override {
    return detail::message(to_string(this->plan_.report().variant), ": ", this->plan_.report().reason);
  }
};

template <class Sparse>
struct Sweeps final : TypedPlan<Sparse, detail::PlanFor<GaussSeidel, Sparse>> {
  using Sweeps::TypedPlan::TypedPlan;

  void apply(const Stream* stream, const Array& b, const Array& x, Factor /*alpha*/, Factor beta) override {
    this->for_each_column(stream, b, x, [&](const auto& exec, const auto& input, const auto& output) {
      beta == 0.0 ? this->plan_.apply(exec, input, output) : this->plan_.sweep(exec, input, output);
    });
  }
  std::string explanation() const override {
    return detail::message(to_string(this->plan_.report().variant), ": ", this->plan_.report().reason);
  }
};

template <template <class> class Typed, class Options>
Held plan_of(const Stream* stream, const Matrix& A, const Options& options) {
  return Held::build(stream, A, [&]<class Sparse>(const auto& exec, const Sparse& csr) {
    return std::make_unique<Typed<Sparse>>(exec, csr, options);
  });
}

Held plan_product(const Stream* stream, const Matrix& A, bool fixed_values, const std::string& operation,
                  std::int64_t expected_products) {
  return plan_of<Product>(stream, A,
                          SpmvOptions{.operation = operation_named(operation),
                                      .expected_products = expected_products,
                                      .fixed_values = fixed_values});
}

Held plan_triangular(const Stream* stream, const Matrix& A, bool fixed_values, const std::string& operation, bool lower,
                     bool unit_diagonal) {
  return plan_of<Triangular>(stream, A,
                             TriangularOptions{.triangle = lower ? Triangle::lower : Triangle::upper,
                                               .diagonal = unit_diagonal ? Diagonal::unit : Diagonal::stored,
                                               .operation = operation_named(operation),
                                               .fixed_values = fixed_values});
}

Held plan_sweeps(const Stream* stream, const Matrix& A, bool fixed_values, const std::string& tree) {
  GaussSeidelOptions options{.fixed_values = fixed_values};
  detail::read_options(tree, options.declared());
  return plan_of<Sweeps>(stream, A, options);
}

void apply(Held& held, const Stream* stream, const Input& x, const Output& y, Factor alpha, Factor beta) {
  const Array input = Array::of("the vector", x);
  const Array output = Array::of("out", Input(y));
  held.use([&](AnyPlan& plan) { dynamic_cast<LinearMap&>(plan).apply(stream, input, output, alpha, beta); });
}

}  // namespace

void bind_kernels(nb::module_& core) {
  const auto stream = nb::arg("stream").none();
  nb::class_<Held>(core, "Plan")
      .def("apply", apply, stream, nb::arg("x").noconvert(), nb::arg("y").noconvert(), nb::arg("alpha"),
           nb::arg("beta"))
      .def("update_values", &Held::update_values, stream, nb::arg("A"))
      .def("explanation", [](Held& held) { return held.use(std::mem_fn(&AnyPlan::explanation)); });
  core.def("plan_product", plan_product, stream, nb::arg("A"), nb::arg("fixed_values"), nb::arg("operation"),
           nb::arg("expected_products"));
  core.def("plan_triangular", plan_triangular, stream, nb::arg("A"), nb::arg("fixed_values"), nb::arg("operation"),
           nb::arg("lower"), nb::arg("unit_diagonal"));
  core.def("plan_sweeps", plan_sweeps, stream, nb::arg("A"), nb::arg("fixed_values"), nb::arg("options"));
}

}  // namespace lacuna::python
