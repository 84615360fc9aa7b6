// Solves of the public matrices.
#include "solve/systems.hpp"
#include "support/public_files.hpp"

#include <lacuna/incomplete.hpp>
#include <lacuna/jacobi.hpp>
#include <lacuna/multigrid.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct PublicFilesSolved : PublicFiles<Matrix> {
  Matrix named(const std::string& name) const {
    return this->read(FileReader(this->data + "/matrices/" + name + ".mtx.gz"));
  }

  /// For b = A * v, from zero, until the plain residual is met, as the index counts them.
  template <class Preconditioner>
  double iterations(KrylovMethod method, const Matrix& A, const Preconditioner& M) const {
    const PlainCsr plain = to_plain(A);
    const Numbers b = multiply(plain, index_vector(A.rows()));
    const auto x = this->vector(Numbers(b.size()));
    std::int64_t needed = INT64_MAX;
    const auto monitor = [&](const SolveProgress& now) {
      if (now.relative_residual <= 1e-8) needed = std::min(needed, now.iteration);
    };
    const KrylovSolver solver(this->exec, method, SpmvPlan(this->exec, A), M, {.monitor = monitor});
    const auto result = solver.solve(this->exec, this->vector(b), x);
    EXPECT_TRUE(result.converged());
    EXPECT_LE(relative_residual(plain, b, download(x)), 1.001e-8);
    return static_cast<double>(std::min(needed, result.iterations));
  }
};
TYPED_TEST_SUITE(PublicFilesSolved, DoubleMatrices, MatrixName);

TYPED_TEST(PublicFilesSolved, ByCgInTheIterationsOfTheIndex) {
  int solved = 0;
  for (const Record& record : read_index(this->data + "/matrices/INDEX.tsv")) {
    const double expected = std::atof(record.at("cg_jacobi_iterations").c_str());
    if (expected == 0 || (runs_briefly() && expected > 200)) continue;
    SCOPED_TRACE(record.at("name"));
    const auto A = this->named(record.at("name"));
    EXPECT_NEAR(this->iterations(KrylovMethod::cg, A, Jacobi(this->exec, A)), expected, 0.1 * expected);
    EXPECT_LT(this->iterations(KrylovMethod::cg, A, Multigrid(this->exec, A)), 0.5 * expected);
    ++solved;
  }
  EXPECT_GE(solved, or_briefly(4, 1));
}

TYPED_TEST(PublicFilesSolved, Sherman3WithIlu) {
  const auto A = this->named("sherman3");
  const Ilu0 M(this->exec, A);
  EXPECT_LT(this->iterations(KrylovMethod::gmres, A, M), 400);
  EXPECT_LT(this->iterations(KrylovMethod::bicgstab, A, M), 150);
}

}  // namespace
}  // namespace lacuna::test
