// Chebyshev's iteration for the eigenvalues of D^-1 * A between two bounds. If those are equal it is damped Jacobi.
#include "device/passes.hpp"
#include "matrix/formats/pattern.hpp"
#include "solve/precondition/scaled_matrix.hpp"
#include "solve/precondition/smoothing.hpp"

#include <lacuna/chebyshev.hpp>

namespace lacuna::detail {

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

  void smooth(const ExecutionSpaceOf<Space>& exec, const AnyVectors<const Scalar, Space>& b,
              AnyVectors<Scalar, Space>& x, AnyVectors<Scalar, Space>& other, bool from_zero) override {
    PolynomialSteps<Scalar> steps = present_steps();
    const Scalar* const inverse = steps.inverse_diagonal;
    const auto real = [](double value) { return static_cast<RealOf<Scalar>>(value); };
    for (int step = 0; step < steps.degree; ++step, std::swap(x, other)) {
      const auto now = steps.next();
      const double gain = now.gain;
      const auto length = real(now.length);
      if (from_zero && step == 0) {
        scale_columns(exec, length, inverse, b, other);
      } else if (from_zero && step == 1) {
        // The term in b is a multiple of x, so b need not be read.
        multiply_columns(exec, scaled_->product, -length, x, 0, other,
                         {.weights = inverse, .z = x, .delta = real(2 * gain)});
      } else {
        multiply_columns(exec, scaled_->product, -length, x, real(1 - gain), other,
                         {.b = b, .gamma = length, .weights = inverse, .z = x, .delta = real(gain)});
      }
    }
  }

  std::optional<PolynomialSteps<Scalar>> polynomial() const override { return present_steps(); }

  void apply(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b,
             const Vector<Scalar, Space>& x) override {
    scaled_->prepare("Chebyshev::apply", exec, b, x, this->held());
    apply_several(exec, as_vectors(b), as_vectors(x));
  }

  void apply_several(const ExecutionSpaceOf<Space>& exec, const AnyVectors<const Scalar, Space>& b,
                     const AnyVectors<Scalar, Space>& x) override {
    auto newest = x;
    auto other = scaled_->work[0].interleaved(exec, x.count);
    if (options_.degree % 2 == 1) std::swap(newest, other);
    smooth(exec, b, newest, other, true);
  }

  void take_values(Refresh<Scalar, Space>& refresh) override { find_bound(refresh.exec); }

 protected:
  ScaledMatrix<Scalar, Space>& scaled() const { return *scaled_; }
  virtual const Scalar* inverse_diagonal() const { return scaled_->diagonal.values.data(); }

 private:
  PolynomialSteps<Scalar> present_steps() const {
    const double upper = this->upper_bound;
    const double middle = (upper + upper / options_.eigenvalue_ratio) / 2;
    return {inverse_diagonal(), options_.degree, middle, (upper - middle) / middle};
  }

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

/// The reciprocals of a diagonal that has the signs of A's, and the sums of its rows' magnitudes. They come in with
/// what other ranks' columns add to those.
template <class Exec, class Matrix, class Scalar>
void invert_l1_diagonal(const Exec& exec, const Matrix& A, const Scalar* inverse, Scalar* weights) {
  const auto pattern = pattern_of(A);
  const Scalar* const values = A.values().data();
  for_each_index(
      "lacuna::smoother::l1_diagonal", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
        auto sum = Kokkos::real(weights[row]);
        for (auto k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) sum += Kokkos::abs(values[k]);
        weights[row] = inverse[row] / (Kokkos::abs(inverse[row]) * sum);
      });
}

/// No eigenvalue of A over that diagonal exceeds 1, so it needs no estimate, which an unsymmetric A would spoil.
template <class Scalar, class Space>
class L1Jacobi final : public Polynomial<Scalar, Space> {
 public:
  explicit L1Jacobi(Setup<Scalar, Space>& setup)
      : Polynomial<Scalar, Space>(setup, {setup.sweeps.value_or(2), 1, 1}, 2.0 / 3),
        weights_(allocate<Scalar>(setup.exec, "lacuna::smoother::l1_diagonal", this->rows())) {
    refill(setup.exec);
  }

  void take_values(Refresh<Scalar, Space>& refresh) override { refill(refresh.exec); }

 private:
  const Scalar* inverse_diagonal() const override { return weights_.data(); }

  void refill(const ExecutionSpaceOf<Space>& exec) const {
    const auto& diagonal = this->scaled().diagonal;
    clear_vector(Passes(exec, this->rows()), weights_.data());
    if (const auto& spread = diagonal.matrix.spread()) spread->sum_ghost_magnitudes(exec, weights_.data());
    diagonal.matrix.visit([&](const auto& A) { invert_l1_diagonal(exec, A, diagonal.values.data(), weights_.data()); });
  }

  Vector<Scalar, Space> weights_;
};

template <class Scalar, class Space>
Built<Scalar, Space> L1JacobiSmoother::build(Setup<Scalar, Space>& setup, const Options&) {
  return std::make_shared<L1Jacobi<Scalar, Space>>(setup);
}

template <class Scalar, class Space>
Built<Scalar, Space> ChebyshevMethod::build(Setup<Scalar, Space>& setup, const Options& options) {
  return std::make_shared<PolynomialPreconditioner<Scalar, Space>>(setup, options, 1);
}

template <class Scalar, class Space>
Built<Scalar, Space> ChebyshevSmoother::build(Setup<Scalar, Space>& setup, const Options& options) {
  const ChebyshevOptions steps{options.degree.value_or(setup.sweeps.value_or(2)), options.eigenvalue_ratio};
  return std::make_shared<Polynomial<Scalar, Space>>(setup, steps, 1);
}

/// No eigenvalue passes 2 if all couplings are negative. Slivers, stretched elements and elasticity bring larger ones,
/// and with them rough vectors of little energy. On those a third step saves more time than it takes.
template <class Scalar, class Space>
Built<Scalar, Space> AutomaticSmoother::build(Setup<Scalar, Space>& setup, const Options& options) {
  const int asked = options.degree.value_or(setup.sweeps.value_or(3));
  const bool is_wide = asked > 2 && setup.scaled("Multigrid", true)->largest_eigenvalue(setup.exec) > 2.4;
  return ChebyshevSmoother::build(
      setup, {is_wide ? asked : options.degree, options.eigenvalue_ratio.value_or(is_wide ? 20 : 8)});
}

template <class Scalar, class Space>
Built<Scalar, Space> JacobiSmoother::build(Setup<Scalar, Space>& setup, const Options&) {
  return std::make_shared<Polynomial<Scalar, Space>>(setup, ChebyshevOptions{setup.sweeps.value_or(2), 1}, 0.6);
}

#define INSTANTIATE(Scalar, Space, ...)                      \
  LACUNA_INSTANTIATE_BUILD(ChebyshevMethod, Scalar, Space)   \
  LACUNA_INSTANTIATE_BUILD(AutomaticSmoother, Scalar, Space) \
  LACUNA_INSTANTIATE_BUILD(L1JacobiSmoother, Scalar, Space)  \
  LACUNA_INSTANTIATE_BUILD(ChebyshevSmoother, Scalar, Space) LACUNA_INSTANTIATE_BUILD(JacobiSmoother, Scalar, Space)
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
