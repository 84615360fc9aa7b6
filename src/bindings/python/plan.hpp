// A plan, preconditioner or solver of any type, as Python holds it.
#pragma once

#include "bindings/python/matrix.hpp"
#include "matrix/formats/fingerprint.hpp"

#include <complex>

namespace lacuna::python {

/// Its members are called without the GIL.
struct AnyPlan {
  virtual ~AnyPlan() = default;
  virtual void update_values(const Stream* stream, const Matrix& A) = 0;
  /// For people.
  virtual std::string explanation() const = 0;
};

struct LinearMap : AnyPlan {
  /// y = alpha * plan(x) + beta * y. Only a product takes other factors than 1 and 0, and sweeps start from y if beta
  /// is 1.
  virtual void apply(const Stream* stream, const Array& x, const Array& y, std::complex<double> alpha,
                     std::complex<double> beta) = 0;
};

/// `Plan` always has the indices of the first matrix, so that no other's need to be kept.
template <class Sparse, class Plan, class Base = LinearMap>
class TypedPlan : public Base {
 public:
  using Scalar = typename Sparse::scalar_type;
  using Space = typename Sparse::memory_space;
  using Exec = typename Sparse::execution_space;

  template <class... Arguments>
  TypedPlan(const Exec& exec, const Sparse& A, const Arguments&... arguments)
      : first_(detail::identified(exec, A)), plan_(exec, A, arguments...) {}

  void update_values(const Stream* stream, const Matrix& A) final {
    constexpr const char* call = "update_values";
    const Exec exec = Stream::instance<Exec>(stream);
    const Sparse& given = A.like(call, first_);
    detail::require_same_pattern(call, detail::fingerprint(exec, given), detail::fingerprint(exec, first_));
    plan_.update_values(exec, Sparse(first_.rows(), first_.cols(), first_.offsets(), first_.columns(), given.values()));
  }

 protected:
  /// Calls `work(exec, input, output)` with vectors or with rank-2 Views.
  template <class Work>
  static auto with_vectors(const Stream* stream, const Array& x, const Array& y, const Work& work) {
    const auto input = x.vectors<const Scalar, Space>("the vector");
    const auto output = y.vectors<Scalar, Space>("out");
    const Exec exec = Stream::instance<Exec>(stream);
    return x.count == 1 && y.count == 1 ? work(exec, input.column(0), output.column(0))
                                        : work(exec, input.view(), output.view());
  }

  /// Calls it with one column after another.
  template <class Work>
  static void for_each_column(const Stream* stream, const Array& x, const Array& y, const Work& work) {
    const auto input = x.vectors<const Scalar, Space>("the vector");
    const auto output = y.vectors<Scalar, Space>("out");
    detail::require_size("apply", "out", y.length, y.count, y.length, x.count);
    if (x.elements.data != y.elements.data) c::require_apart("the vector", x.elements, "out", y.elements);
    if (x.by_rows || y.by_rows) throw ArgumentError("an array of several vectors must be in Fortran's order here");
    for (std::int64_t k = 0; k < x.count; ++k) work(Stream::instance<Exec>(stream), input.column(k), output.column(k));
  }

  Sparse first_;
  Plan plan_;
};

/// Keeps the matrices alive that its plan may read.
class Held {
 public:
  /// `make(exec, csr)` returns a unique pointer to the plan, and runs without the GIL.
  template <class Make>
  static Held build(const Stream* stream, const Matrix& A, const Make& make) {
    Held held;
    held.matrices_ = {A};
    const Working working;
    held.plan_ = A.visit(stream, [&](const auto& exec, const auto& csr) -> std::shared_ptr<AnyPlan> {
      return within_kokkos(make(exec, csr));
    });
    return held;
  }

  /// Returns `work(plan)`, which runs without the GIL. Python's lock keeps other threads away, but not a callback.
  template <class Work>
  auto use(const Work& work) {
    if (is_in_use_) throw Error("a monitor or a signal handler has used the solver that is calling it");
    const std::unique_ptr<bool, void (*)(bool*)> in_use(&(is_in_use_ = true), [](bool* flag) { *flag = false; });
    const Working working;
    return work(*plan_);
  }

  void update_values(const Stream* stream, const Matrix& A) {
    // After a failure, some parts may have taken the new values and others not.
    matrices_.push_back(A);
    use([&](AnyPlan& plan) { plan.update_values(stream, A); });
    matrices_.erase(matrices_.begin() + 1, matrices_.end() - 1);
  }

 private:
  std::vector<Matrix> matrices_;
  std::shared_ptr<AnyPlan> plan_;
  bool is_in_use_ = false;
};

void bind_kernels(nb::module_& core);
void bind_solvers(nb::module_& core);

}  // namespace lacuna::python
