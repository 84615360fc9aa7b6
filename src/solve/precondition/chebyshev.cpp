// Chebyshev's iteration for the eigenvalues of D^-1 * A between two bounds. If those are equal it is damped Jacobi.
#include "device/passes.hpp"
#include "solve/precondition/scaled_matrix.hpp"
#include "solve/precondition/smoothing.hpp"

#include <lacuna/chebyshev.hpp>

namespace lacuna::detail {

/// Lanczos approaches the largest eigenvalue from below. An eigenvalue that passes the bound would be amplified.
constexpr double eigenvalue_margin = 1.1;

/// As a smoother, it leaves the upkeep of the scaled matrix to its level.
template <class Scalar, class Space>
class Polynomial : public ChebyshevModel<Scalar, Space>, public Smoothing<Scalar, Space> {
 public:
  /// Its upper bound is this `share` of that on the eigenvalues.
  Polynomial(Setup<Scalar, Space>& setup, const ChebyshevOptions& options, double share)
      : ChebyshevModel<Scalar, Space>(setup.matrix),
        scaled_(setup.scaled("Chebyshev", options.fixed_values)),
        options_(options),
        share_(share) {
    find_bound(setup.exec);
  }

  void smooth(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b, Vector<Scalar, Space>& x,
              Vector<Scalar, Space>& other, bool from_zero) override {
    const double upper = this->upper_bound;
    const auto& inverse = scaled_->diagonal.values;
    const auto real = [](double value) { return static_cast<RealOf<Scalar>>(value); };
    const double middle = (upper + upper / options_.eigenvalue_ratio) / 2;
    const double spread = (upper - middle) / middle;
    double rho = spread;
    for (int step = 0; step < options_.degree; ++step, std::swap(x, other)) {
      // The three-term form, next = x + momentum * (x - previous) + length * D^-1 * (b - A * x), is one fused product.
      const double gain = step == 0 ? 1 : 2 / (2 - spread * rho);
      const double momentum = gain - 1;
      const auto length = real(gain / middle);
      if (step > 0) rho = spread * gain / 2;
      if (from_zero && step == 0) {
        scale_vector<ExecutionSpaceOf<Space>, Scalar>(Passes(exec, this->rows()), length, inverse.data(), b.data(),
                                                      other.data());
        continue;
      }
      scaled_->multiply(exec, Scalar(-length), x, Scalar(real(from_zero && step == 1 ? 0 : -momentum)), other,
                        {.b = b, .gamma = length, .weights = inverse, .z = x, .delta = real(gain)});
    }
  }

  void apply(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b,
             const Vector<Scalar, Space>& x) override {
    scaled_->prepare("Chebyshev::apply", exec, b, x, this->held());
    Vector<Scalar, Space> newest = x;
    Vector<Scalar, Space> other = scaled_->work[0];
    if (options_.degree % 2 == 1) std::swap(newest, other);
    smooth(exec, b, newest, other, true);
  }

  void take_values(Refresh<Scalar, Space>& refresh) override { find_bound(refresh.exec); }

 protected:
  ScaledMatrix<Scalar, Space>& scaled() const { return *scaled_; }

 private:
  void find_bound(const ExecutionSpaceOf<Space>& exec) {
    const auto& given = options_.largest_eigenvalue;
    this->upper_bound = share_ * (given ? *given : eigenvalue_margin * scaled_->largest_eigenvalue(exec));
  }

  std::shared_ptr<ScaledMatrix<Scalar, Space>> scaled_;
  ChebyshevOptions options_;
  double share_;
};

template <class Scalar, class Space>
struct PolynomialPreconditioner final : Polynomial<Scalar, Space> {
  using Polynomial<Scalar, Space>::Polynomial;

  void take_values(Refresh<Scalar, Space>& refresh) override {
    this->scaled().update_values(refresh);
    Polynomial<Scalar, Space>::take_values(refresh);
  }
  void follow_values(const ExecutionSpaceOf<Space>& exec) override {
    this->scaled().follow_values("Chebyshev", exec, *this);
  }
};

template <class Scalar, class Space>
Built<Scalar, Space> ChebyshevMethod::build(Setup<Scalar, Space>& setup, const Options& options) {
  return std::make_shared<PolynomialPreconditioner<Scalar, Space>>(setup, options, 1);
}

template <class Scalar, class Space>
Built<Scalar, Space> ChebyshevSmoother::build(Setup<Scalar, Space>& setup, const Options& options) {
  const ChebyshevOptions steps{options.degree.value_or(setup.sweeps.value_or(2)), options.eigenvalue_ratio};
  return std::make_shared<Polynomial<Scalar, Space>>(setup, steps, 1);
}

template <class Scalar, class Space>
Built<Scalar, Space> JacobiSmoother::build(Setup<Scalar, Space>& setup, const Options&) {
  return std::make_shared<Polynomial<Scalar, Space>>(setup, ChebyshevOptions{setup.sweeps.value_or(2), 1}, 0.6);
}

#define INSTANTIATE(Scalar, Space, ...)                    \
  LACUNA_INSTANTIATE_BUILD(ChebyshevMethod, Scalar, Space) \
  LACUNA_INSTANTIATE_BUILD(ChebyshevSmoother, Scalar, Space) LACUNA_INSTANTIATE_BUILD(JacobiSmoother, Scalar, Space)
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
