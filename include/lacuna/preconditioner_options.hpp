// What a caller can ask of the preconditioners that work on one level.
#pragma once

#include <lacuna/sweep_options.hpp>

#include <optional>

namespace lacuna {

struct ChebyshevOptions {
  int degree = 3;
  double eigenvalue_ratio = 30;
  std::optional<double> largest_eigenvalue = {};
  bool fixed_values = false;

  detail::Options declared() {
    return {
        {"degree", &degree, "The number of steps. An application takes one product fewer.", {1}},
        {"eigenvalue_ratio", &eigenvalue_ratio, "The greatest over the least of the eigenvalues that are damped", {1}},
        {"largest_eigenvalue",
         &largest_eigenvalue,
         "A bound on the eigenvalues. Unless it is set, 1.1 times an estimate from up to 10 Lanczos steps.",
         {.least = 0, .open = true}},
        {"fixed_values", &fixed_values, "A promise that the values change only through update_values"}};
  }
};

struct IncompleteOptions {
  double shift = 0;
  double relative_shift = 0;
  SweepVariant variant = SweepVariant::automatic;
  int overlap = 1;

  detail::Options declared() { return declared_in(*this); }

  template <class Options>
  static detail::Options declared_in(Options& options) {
    return {{"shift", &options.shift, "Added to the diagonal that is factored, also where A has no entry"},
            {"relative_shift", &options.relative_shift, "The share of itself that is added to that diagonal"},
            {"variant", &options.variant, "The schedule of the two triangular solves"},
            {"overlap",
             &options.overlap,
             "The layers of other ranks' rows that each rank of a Solver factors with its own",
             {0, 8}}};
  }
};

struct IlukOptions {
  int fill_level = 1;
  double shift = 0;
  double relative_shift = 0;
  SweepVariant variant = SweepVariant::automatic;
  int overlap = 1;

  detail::Options declared() {
    detail::Options all = IncompleteOptions::declared_in(*this);
    all.insert(all.begin(),
               {"fill_level",
                &fill_level,
                "The highest level of fill that is kept. Entries of A have 0, and levels p and q make p + q + 1.",
                {0}});
    return all;
  }
};

struct LuOptions {
  std::optional<double> max_operations = {};

  detail::Options declared() {
    return {{"max_operations",
             &max_operations,
             "Factors that would take more multiplications and additions are refused, like those that would not fit",
             {0}}};
  }
};

struct IlutOptions {
  double drop_tolerance = 1e-4;
  double fill_factor = 10;
  int overlap = 1;

  detail::Options declared() {
    return {{"drop_tolerance", &drop_tolerance, "Smaller entries go, relative to their row or column", {0, 1}},
            {"fill_factor", &fill_factor, "The most entries of the factors, over those of A", {1, 1000}},
            {"overlap",
             &overlap,
             "The layers of other ranks' rows that each rank of a Solver factors with its own",
             {0, 8}}};
  }
};

struct SchurOptions {
  Config first = "multigrid";
  Config second = "multigrid";
  std::optional<bool> triangular = {};

  detail::Options declared() {
    return {{"first", detail::Subtree{&first, MethodRole::preconditioner}, "What inverts the block of the first field"},
            {"second", detail::Subtree{&second, MethodRole::preconditioner},
             "What inverts the approximate Schur complement, on the other fields"},
            {"triangular", &triangular,
             "Whether it is block triangular, not block diagonal and positive. Unless it is set, it is, except under "
             "cg and minres."}};
  }
};

}  // namespace lacuna
