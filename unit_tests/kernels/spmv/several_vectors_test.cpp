#include "kernels/spmv/products.hpp"

#include <cmath>

namespace lacuna::test {
namespace {

/// Vectors in one array, with a gap after each row or column, or only after the last, that no product may touch.
template <class Scalar, class Space>
struct Vectors {
  Vectors(const std::vector<Numbers>& vectors, std::size_t length, bool by_rows, int gaps)
      : layout(length, by_rows ? vectors.size() + gaps : 1, vectors.size(), by_rows ? 1 : length + gaps),
        memory(upload<Scalar, Space>(spread(vectors))) {}

  Numbers spread(const std::vector<Numbers>& vectors) const {
    Numbers all((layout.dimension[0] + 1) * (layout.dimension[1] + 1), gap);
    for (std::size_t j = 0; j < vectors.size(); ++j) {
      for (std::size_t i = 0; i < vectors[j].size(); ++i)
        all[i * layout.stride[0] + j * layout.stride[1]] = vectors[j][i];
    }
    return all;
  }

  auto view() const { return Kokkos::View<Scalar**, Kokkos::LayoutStride, Space>(memory.data(), layout); }

  static constexpr double gap = 0x1p100;
  Kokkos::LayoutStride layout;
  Vector<Scalar, Space> memory;
};

template <class Matrix>
struct SeveralVectors : MatrixTest<Matrix> {
  template <class Scalar>
  void expect_sequential(const PlanFor<Matrix>& plan, const PlainCsr& A, int count, Number alpha, Number beta) const {
    auto random = this->random(count);
    std::vector<Numbers> x;
    std::vector<Numbers> y;
    std::vector<Numbers> expected;
    for (int j = 0; j < count; ++j) {
      x.push_back(alpha == 0.0 ? Numbers(A.cols, NAN) : random.wholes(A.cols));
      y.push_back(beta == 0.0 ? Numbers(A.rows, NAN) : random.wholes(A.rows));
      expected.push_back(multiply(alpha, A, alpha == 0.0 ? Numbers(A.cols) : x[j], beta, y[j]));
    }
    for (const int layouts : {0, 1, 2, 3, 5, 7}) {
      const int gaps = layouts < 4 ? 1 : 0;
      const Vectors<Scalar, typename Matrix::memory_space> input(x, A.cols, layouts % 2 == 1, gaps);
      const Vectors<Scalar, typename Matrix::memory_space> output(y, A.rows, layouts / 2 % 2 == 1, gaps);
      plan.apply(this->exec, converted<Scalar>(alpha), input.view(), converted<Scalar>(beta), output.view());
      EXPECT_EQ(download(output.memory), output.spread(expected)) << count << " vectors, layouts " << layouts;
    }
  }
};
TYPED_TEST_SUITE(SeveralVectors, AllMatrices, MatrixName);

TYPED_TEST(SeveralVectors, AnyCountInAnyLayout) {
  using Scalar = typename TestFixture::Scalar;
  auto random = this->random(8);
  const std::vector<int> lengths = {0, 255, 256, 257, 3, 9000, 0, 512, 513, 7, 9000, 9000, 9000, 9000, 9000};
  for (const PlainCsr& A :
       {random.banded(200, 230), random.matrix(lengths, 9000), PlainCsr{3, 0, {0, 0, 0, 0}}, PlainCsr{0, 2}}) {
    const PlanFor<TypeParam> plan(this->exec, this->matrix(A));
    for (const int count : {0, 1, 3, 5, 8, 19}) this->template expect_sequential<Scalar>(plan, A, count, 1, 0);
    this->template expect_sequential<Scalar>(plan, A, 9, random.whole(), random.whole());
    this->template expect_sequential<Scalar>(plan, A, 4, 0, 2);
    this->template expect_sequential<Widened<Scalar>>(plan, A, 8, 2, 1);
  }
}

/// A GPU shares the rows of each of these out in another way.
TYPED_TEST(SeveralVectors, RowsOfEachMeanLength) {
  auto random = this->random(10);
  for (const auto& [rows, longest] :
       {std::pair(301, 9), std::pair(9001, 25), std::pair(301, 25), std::pair(301, 130)}) {
    std::vector<int> lengths(rows);
    for (int row = 0; row < rows; ++row) lengths[row] = row == 7 ? 600 : row * 7 % longest;
    const PlainCsr A = random.matrix(lengths, 600);
    const PlanFor<TypeParam> plan(this->exec, this->matrix(A));
    this->template expect_sequential<typename TestFixture::Scalar>(plan, A, 8, 2, 3);
  }
}

TYPED_TEST(SeveralVectors, EveryFormatAndOperationFollowsNewValues) {
  auto random = this->random(9);
  PlainCsr A = random.banded(70, 50);
  for (const Operation operation : {Operation::none, Operation::conjugate_transpose}) {
    for (const auto& plan : all_plans(this->matrix(A), operation)) {
      SCOPED_TRACE(name_of(plan->report()));
      for (const int count : {8, 2, 6}) {
        A.values = random.wholes(A.values.size());
        plan->update_values(this->exec, this->matrix(A));
        this->template expect_sequential<typename TestFixture::Scalar>(*plan, operated(A, operation), count, 1, 0);
      }
    }
  }
}

template <class Matrix>
using SeveralArguments = MatrixTest<Matrix>;
TYPED_TEST_SUITE(SeveralArguments, DoubleMatrices, MatrixName);

TYPED_TEST(SeveralArguments, ColumnsOfOneArrayMayInterleaveButNotOverlap) {
  const SpmvPlan plan(this->exec, this->matrix({2, 2, {0, 1, 2}, {1, 0}, {2, 3}}));
  const auto memory = this->vector({1, 2, 0, 0, 3, 4, 0, 0});
  const Kokkos::View<double**, Kokkos::LayoutRight, typename TestFixture::Space> all(memory.data(), 2, 4);
  const auto part = [&](int rows, int begin, int end) {
    return Kokkos::subview(all, Kokkos::pair(0, rows), Kokkos::pair(begin, end));
  };
  const auto call = [&](auto x, auto y) { return [&, x, y] { plan.apply(this->exec, x, y); }; };
  EXPECT_TRUE(throws<ShapeError>(call(part(2, 0, 2), part(2, 1, 3)), {"y overlaps x"}));
  EXPECT_TRUE(throws<ShapeError>(call(part(2, 1, 3), part(2, 0, 2)), {"y overlaps x"}));
  EXPECT_TRUE(throws<ShapeError>(call(part(1, 0, 2), part(2, 2, 4)), {"x is 1 x 2", "2 x 2"}));
  EXPECT_TRUE(throws<ShapeError>(call(part(2, 0, 2), part(2, 2, 3)), {"y is 2 x 1", "2 x 2"}));
  call(part(2, 0, 2), part(2, 2, 4))();
  EXPECT_EQ(download(memory), (Numbers{1, 2, 6, 8, 3, 4, 3, 6}));
}

}  // namespace
}  // namespace lacuna::test
