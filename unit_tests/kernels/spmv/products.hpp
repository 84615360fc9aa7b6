// Every way to compute a product, so that a test can force each in turn.
#pragma once

#include "support/plain.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/spmv.hpp>
#include <lacuna/spmv_plan.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lacuna::test {

template <class Matrix>
using PlanFor =
    SpmvPlan<typename Matrix::scalar_type, typename Matrix::memory_space, int, typename Matrix::offset_type>;

/// Every format, with each of its variants and a spread of its sizes. The last two are the automatic choice at its most
/// eager, without and with the promise.
inline std::vector<SpmvOptions> all_plan_options() {
  using Variant = SpmvVariant;
  std::vector<SpmvOptions> all = {
      {.in_place = true, .variant = Variant::tiled},
      {.in_place = true, .variant = Variant::row_blocks},
      {.format = Format::short_csr},
      {.variant = Variant::tiled, .format = Format::row_patterns},
      {.variant = Variant::row_blocks, .format = Format::row_patterns},
      {.variant = Variant::lane_per_element, .format = Format::bsr, .conversion = {.block_size = 3}},
      {.variant = Variant::row_per_thread, .format = Format::bsr, .conversion = {.block_size = 2}}};
  for (const Variant variant : {Variant::row_per_thread, Variant::row_blocks}) {
    for (const Format format : {Format::ell, Format::dia, Format::sell, Format::sliced_dia}) {
      all.push_back({.variant = variant, .format = format});
    }
    all.push_back({.variant = variant, .format = Format::sell, .conversion = {.slice_height = 5, .sort_window = 1}});
  }
  all.push_back({.expected_products = INT64_MAX});
  all.push_back({.expected_products = INT64_MAX, .fixed_values = true});
  return all;
}

inline std::string name_of(const SpmvReport& report) {
  return std::string(to_string(report.format)) + '/' + std::string(to_string(report.variant));
}

/// Lets small matrices into every format, and keeps large ones quick.
template <class Matrix>
double test_padding_limit(const Matrix& A) {
  return 4 + 125e3 * std::max(32, LACUNA_WARP_LANES) / static_cast<double>(A.bytes() + 1);
}

/// Leaves out the formats that would pad A too much.
template <class Matrix>
std::vector<std::shared_ptr<PlanFor<Matrix>>> all_plans(const Matrix& A, Operation operation = Operation::none,
                                                        const std::vector<SpmvOptions>& list = all_plan_options()) {
  std::vector<std::shared_ptr<PlanFor<Matrix>>> plans;
  for (SpmvOptions options : list) {
    options.operation = operation;
    if (runs_briefly() && options.variant == SpmvVariant::row_blocks && A.nnz() + A.rows() > 2000) options.variant = {};
    options.in_place = options.in_place && operation == Operation::none;
    options.conversion.padding_limit = test_padding_limit(A);
    try {
      plans.push_back(std::make_shared<PlanFor<Matrix>>(typename Matrix::execution_space(), A, options));
    } catch (const PaddingError&) {
      continue;
    }
    const SpmvReport& report = plans.back()->report();
    EXPECT_TRUE(options.format == Format::automatic || report.format == options.format) << name_of(report);
    EXPECT_TRUE(options.variant == SpmvVariant::automatic || report.variant == options.variant) << name_of(report);
  }
  return plans;
}

/// Calls `use(name, B)` with A in each padded format that can take it.
template <class Matrix, class Use>
void for_each_padded_format(const Matrix& A, const Use& use, ConversionOptions options = {}) {
  const typename Matrix::execution_space exec;
  options.padding_limit = test_padding_limit(A);
  const auto attempt = [&](const char* name, const auto& convert) {
    std::optional<decltype(convert())> B;
    try {
      B = convert();
    } catch (const PaddingError&) {
      return;
    }
    SCOPED_TRACE(name);
    use(name, *B);
  };
  attempt("ell", [&] { return to_ell(exec, A, options); });
  attempt("dia", [&] { return to_dia(exec, A, options); });
  attempt("sell", [&] { return to_sell(exec, A, options); });
  attempt("hyb", [&] { return to_hyb(exec, A, options); });
  attempt("bsr", [&] { return to_bsr(exec, A, options); });
}

template <class Scalar, class Space>
struct Product {
  using Exec = ExecutionSpaceOf<Space>;

  std::string name;
  std::function<void(const Exec&, Scalar, const Vector<Scalar, Space>&, Scalar, const Vector<Scalar, Space>&)> apply;

  Numbers operator()(Number alpha, const Numbers& x, Number beta, const Numbers& y) const {
    const auto input = upload<Scalar, Space>(x);
    const auto output = upload<Scalar, Space>(y);
    apply(Exec(), converted<Scalar>(alpha), input, converted<Scalar>(beta), output);
    return download(output);
  }
};

template <class Matrix, class Scalar = typename Matrix::scalar_type>
using ProductFor = Product<Scalar, typename Matrix::memory_space>;

template <class Scalar, class Matrix>
ProductFor<Matrix, Scalar> one_shot(const std::string& name, const Matrix& A) {
  return {"one-shot " + name, [A](const auto& exec, auto alpha, const auto& x, auto beta, const auto& y) {
            spmv(exec, alpha, A, x, beta, y);
          }};
}

template <class Matrix, class Scalar = typename Matrix::scalar_type>
std::vector<ProductFor<Matrix, Scalar>> plan_products(const Matrix& A, Operation operation = Operation::none,
                                                      const std::vector<SpmvOptions>& list = all_plan_options()) {
  std::vector<ProductFor<Matrix, Scalar>> products;
  for (const auto& plan : all_plans(A, operation, list)) {
    products.push_back({name_of(plan->report()), [plan](const auto&... given) { plan->apply(given...); }});
  }
  return products;
}

/// `Scalar` is that of the vectors.
template <class Matrix, class Scalar = typename Matrix::scalar_type>
std::vector<ProductFor<Matrix, Scalar>> all_products(const Matrix& A) {
  auto products = plan_products<Matrix, Scalar>(A);
  products.push_back(one_shot<Scalar>("csr", A));
  products.push_back(one_shot<Scalar>("coo", to_coo(typename Matrix::execution_space(), A)));
  for_each_padded_format(A, [&](const char* name, const auto& B) { products.push_back(one_shot<Scalar>(name, B)); });
  return products;
}

/// If no format refuses the matrix.
inline constexpr std::size_t all_product_count = 26;

}  // namespace lacuna::test
