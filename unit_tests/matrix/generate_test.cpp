#include "support/plain.hpp"

#include <lacuna/generate.hpp>
#include <lacuna/statistics.hpp>

#include <limits>

namespace lacuna::test {
namespace {

struct Expected {
  const char* name;
  int rows;
  int nnz;
  double norm;  ///< Of A v, with v[j] = 1 + (j mod 7) / 8.
};

// From a separate implementation of the definitions, which tests every pair of points and sums exactly.
constexpr Expected families[] = {
    {"stencil7:6", 216, 1296, 86.442241396204},    {"stencil27:5", 125, 2197, 179.445767005005},
    {"fem3:4", 192, 9000, 563.991070693298},       {"mesh:7", 343, 4139, 191.626026849056},
    {"rmat:9", 512, 10152, 622.812711816362},      {"rmat:9:4", 512, 3692, 248.745931820688},
    {"chains:3000", 3000, 9000, 200.189380215355}, {"circuit:3000", 3000, 23882, 577.025214811548},
    {"poisson7:6", 216, 1296, 32.891155726122},    {"poisson27:5", 125, 2197, 184.943741445879},
};

template <class Matrix>
struct Generate : MatrixTest<Matrix> {
  Matrix make(const std::string& name) const {
    return generate<typename Matrix::scalar_type, int, typename Matrix::offset_type>(this->exec, parse_generator(name));
  }
};
TYPED_TEST_SUITE(Generate, AllMatrices, MatrixName);

TYPED_TEST(Generate, FamiliesMatchTheirDefinitions) {
  for (const Expected& expected : families) {
    SCOPED_TRACE(expected.name);
    const auto A = this->make(expected.name);
    ASSERT_EQ(A.rows(), expected.rows);
    EXPECT_EQ(A.nnz(), expected.nnz);
    EXPECT_TRUE(statistics(this->exec, A).symmetric);
    Numbers v(A.cols());
    for (int j = 0; j < A.cols(); ++j) v[j] = 1 + j % 7 / 8.0;
    double squares = 0;
    for (const Number element : multiply(1, to_plain(A), v, 0, v)) squares += std::norm(element);
    EXPECT_NEAR(std::sqrt(squares) / expected.norm, 1,
                1e-13 + std::numeric_limits<RealOf<typename TestFixture::Scalar>>::epsilon());
  }
}

TYPED_TEST(Generate, UnsymmetricValuesKeepThePattern) {
  for (const Expected& expected : families) {
    const auto make = [&] { return this->make(expected.name + std::string(":unsymmetric")); };
    if (std::string_view(expected.name).starts_with("poisson")) {
      EXPECT_TRUE(throws<ArgumentError>(make, {"no unsymmetric form"}));
      continue;
    }
    const auto A = make();
    EXPECT_FALSE(statistics(this->exec, A).symmetric) << expected.name;
    EXPECT_EQ(to_plain(A).columns, to_plain(this->make(expected.name)).columns) << expected.name;
  }
}

TYPED_TEST(Generate, CubesRenumberTheGrid) {
  for (const auto& [side, nx, ny, nz] : {std::tuple(3, 2, 1, 1), std::tuple(2, 2, 3, 2), std::tuple(1, 3, 4, 2)}) {
    std::vector<std::array<int, 3>> points;
    for (int cube = 0; cube < nx * ny * nz; ++cube) {
      for (int k = 0; k < side * side * side; ++k) {
        points.push_back({cube % nx * side + k % side, cube / nx % ny * side + k / side % side,
                          cube / nx / ny * side + k / side / side});
      }
    }
    const auto count = static_cast<int>(points.size());
    PlainCsr expected{count, count};
    for (const auto& point : points) {
      for (int j = 0; j < count; ++j) {
        const auto gap = [&](int axis) { return std::abs(point[axis] - points[j][axis]); };
        if (std::max({gap(0), gap(1), gap(2)}) > 1) continue;
        expected.columns.push_back(j);
        expected.values.emplace_back(point == points[j] ? 26 : -1);
      }
      expected.offsets.push_back(std::ssize(expected.columns));
    }
    const std::string rest =
        std::to_string(side) + ':' + std::to_string(nx) + 'x' + std::to_string(ny) + 'x' + std::to_string(nz);
    EXPECT_EQ(to_plain(this->make("poisson27:" + rest)), expected) << rest;
    for (const char* family : {"mesh:", "fem3:", "stencil7:"}) {
      EXPECT_TRUE(statistics(this->exec, this->make(family + rest)).symmetric) << family << rest;
    }
  }
}

TYPED_TEST(Generate, TheSmallestSizesWork) {
  for (const char* name : {"stencil7:1", "stencil27:1", "mesh:1", "chains:1", "circuit:1"}) {
    EXPECT_EQ(to_plain(this->make(name)), (PlainCsr{1, 1, {0, 1}, {0}, {1.5}})) << name;
  }
  EXPECT_EQ(this->make("fem3:1").nnz(), 9);
  EXPECT_EQ(this->make("rmat:1").nnz(), 4);
}

TEST(Generator, BadNamesAndSizesAreRefused) {
  const auto make = [](const char* name) {
    return [name] { return generate<double>(HostExec(), parse_generator(name)); };
  };
  EXPECT_TRUE(throws<ArgumentError>(make("stencil9:4"), {"'stencil9:4'", "stencil7, stencil27"}));
  for (const char* name : {"mesh", "mesh:", "mesh:0", "mesh:-3", "mesh:1e3", "mesh:4x"}) {
    EXPECT_TRUE(throws<ArgumentError>(make(name), {"whole size"})) << name;
  }
  for (const char* name : {"mesh:4:8", "mesh:4:2x2", "mesh:4:2x0x2", "mesh:4:2x2x2x2", "rmat:4:2x2x2", "rmat:4:0",
                           "rmat:4:unsymmetric:8"}) {
    EXPECT_TRUE(throws<ArgumentError>(make(name), {"ends in"})) << name;
  }
  for (const char* name :
       {"stencil7:1291", "stencil7:1000:3x1x1", "fem3:895", "rmat:31", "rmat:100000", "chains:99999999999999999999"}) {
    EXPECT_TRUE(throws<OverflowError>(make(name), {"32-bit indices"})) << name;
  }
  EXPECT_TRUE(throws<ArgumentError>(make("chains:9:2x1x1"), {"a graph has no cubes"}));
  EXPECT_TRUE(throws<OverflowError>(make("rmat:27"), {"64-bit offsets"}));
  EXPECT_TRUE(throws<ArgumentError>([] { return generate<double>(HostExec(), {.size = 0}); }, {"at least 1"}));
}

}  // namespace
}  // namespace lacuna::test
