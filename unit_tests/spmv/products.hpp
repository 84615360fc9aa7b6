// Every way to compute a product, so that a test can force each in turn.
#pragma once

#include "support/plain.hpp"

#include <lacuna/spmv.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace lacuna::test {

template <class Matrix>
struct Product {
  using Scalar = typename Matrix::scalar_type;
  using Space = typename Matrix::memory_space;
  using Exec = typename Matrix::execution_space;

  std::string name;
  std::function<void(const Exec&, Scalar, const Vector<Scalar, Space>&, Scalar, const Vector<Scalar, Space>&)> apply;

  Numbers operator()(Number alpha, const Numbers& x, Number beta, const Numbers& y) const {
    const auto input = upload<Scalar, Space>(x);
    const auto output = upload<Scalar, Space>(y);
    apply(Exec(), converted<Scalar>(alpha), input, converted<Scalar>(beta), output);
    return download(output);
  }
};

template <class Matrix>
std::vector<Product<Matrix>> all_products(const Matrix& A) {
  std::vector<Product<Matrix>> products;
  products.push_back({"one-shot", [A](const auto& exec, auto alpha, const auto& x, auto beta, const auto& y) {
                        spmv(exec, alpha, A, x, beta, y);
                      }});
  for (const SpmvVariant variant : {SpmvVariant::tiled, SpmvVariant::row_blocks}) {
    using Plan =
        SpmvPlan<typename Matrix::scalar_type, typename Matrix::memory_space, int, typename Matrix::offset_type>;
    const auto plan = std::make_shared<Plan>(typename Matrix::execution_space(), A,
                                             SpmvOptions{.in_place = true, .variant = variant});
    EXPECT_EQ(plan->report().variant, variant);
    products.push_back({std::string(to_string(variant)), [plan](const auto&... given) { plan->apply(given...); }});
  }
  return products;
}

}  // namespace lacuna::test
