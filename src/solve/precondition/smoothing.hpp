// The preconditioners that can also start from a guess, as multigrid's smoothers must.
#pragma once

#include "solve/setup.hpp"

#include <lacuna/preconditioner_options.hpp>

namespace lacuna::detail {

/// Chebyshev's iteration on the eigenvalues of D^-1 * A from middle * (1 - spread) to middle * (1 + spread).
template <class Scalar>
struct PolynomialSteps {
  /// next = gain * x + (1 - gain) * previous + length * D^-1 * (b - A * x).
  struct Step {
    double gain;
    double length;
  };

  const Scalar* inverse_diagonal;
  int degree = 0;
  double middle = 1;
  double spread = 0;
  double latest_gain = 0;

  Step next() {
    const bool is_first = latest_gain == 0;
    latest_gain = is_first ? 2 : 2 / (2 - spread * (spread * latest_gain / 2));
    const double gain = is_first ? 1 : latest_gain;
    return {gain, gain / middle};
  }
};

template <class Scalar, class Space>
struct Smoothing {
  virtual ~Smoothing() = default;
  /// Nothing unless those are what `smooth` does.
  virtual std::optional<PolynomialSteps<Scalar>> polynomial() const { return std::nullopt; }
  /// Enqueues steps on A * x = b, from x or from zero. It may leave the result in `other` and swap the two handles, and
  /// then does so in every call. b may have any layout, and x and `other` are interleaved.
  virtual void smooth(const ExecutionSpaceOf<Space>& exec, const AnyVectors<const Scalar, Space>& b,
                      AnyVectors<Scalar, Space>& x, AnyVectors<Scalar, Space>& other, bool from_zero) = 0;
};

// The registry of smoothers. Each builds a model that is also a Smoothing.

struct AutomaticSmoother {
  struct Options {
    std::optional<int> degree = {};
    std::optional<double> eigenvalue_ratio = {};

    detail::Options declared() {
      return {{"degree", &degree, "Unless it or the sweeps are set, 2, or 3 on a level with a wide spectrum", {1}},
              {"eigenvalue_ratio", &eigenvalue_ratio, "Unless it is set, 8, or 20 on such a level", {1}}};
    }
  };
  static constexpr MethodNames names{"automatic", "Multigrid",
                                     "chebyshev for aggregation, and l1_jacobi for classical coarsening", "auto", true};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

struct ChebyshevSmoother {
  struct Options {
    std::optional<int> degree = {};
    double eigenvalue_ratio = 8;

    detail::Options declared() {
      return {{"degree", &degree, "The number of steps. Unless it is set, the sweeps of multigrid.", {1}},
              {"eigenvalue_ratio",
               &eigenvalue_ratio,
               "The greatest over the least of the eigenvalues that are damped",
               {1}}};
    }
  };
  static constexpr MethodNames names{"chebyshev", "Multigrid", "A polynomial that damps the upper part of the spectrum",
                                     "", true};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

struct JacobiSmoother {
  using Options = NoOptions;
  static constexpr MethodNames names{"jacobi", "Multigrid", "Jacobi, damped by the largest eigenvalue", "", true};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

struct L1JacobiSmoother {
  using Options = NoOptions;
  static constexpr MethodNames names{"l1_jacobi", "Multigrid",
                                     "Jacobi, damped by the magnitudes of each row. It suits convection.", "", true};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

struct MulticolorSmoother {
  using Options = NoOptions;
  static constexpr MethodNames names{"multicolor_gauss_seidel", "Multigrid",
                                     "Short for gauss_seidel in multicolour order"};
  template <class Scalar, class Space>
  static Built<Scalar, Space> build(Setup<Scalar, Space>& setup, const Options& options);
};

using Smoothers =
    std::tuple<AutomaticSmoother, ChebyshevSmoother, JacobiSmoother, L1JacobiSmoother, MulticolorSmoother>;

/// Makes a smoother of any other preconditioner M, with the steps x += M * (b - A * x).
template <class Scalar, class Space>
Built<Scalar, Space> richardson(Setup<Scalar, Space>& setup, const Built<Scalar, Space>& M);

}  // namespace lacuna::detail
