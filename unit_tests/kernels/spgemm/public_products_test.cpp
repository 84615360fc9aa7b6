// Products of the public matrices.
#include "kernels/spgemm/plain_algebra.hpp"
#include "support/public_files.hpp"

#include <lacuna/spmv.hpp>
#include <lacuna/validate.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
using PublicFilesMultiplied = PublicFiles<Matrix>;
TYPED_TEST_SUITE(PublicFilesMultiplied, AllMatrices, MatrixName);

/// A product of magnitudes rides along, and bounds the rounding of each entry.
struct Reference {
  PlainCsr C;
  std::vector<double> magnitudes;

  Reference(const PlainCsr& A, const PlainCsr& B) : C{A.rows, B.cols} {
    Numbers sums(B.cols);
    std::vector<double> sizes(B.cols, -1);
    const auto size_of = [](Number number) { return std::abs(number.real()) + std::abs(number.imag()); };
    for (int row = 0; row < A.rows; ++row) {
      for (std::int64_t k = A.offsets[row]; k < A.offsets[row + 1]; ++k) {
        for (std::int64_t e = B.offsets[A.columns[k]]; e < B.offsets[A.columns[k] + 1]; ++e) {
          const int column = B.columns[e];
          if (sizes[column] < 0) C.columns.push_back(column);
          sums[column] += A.values[k] * B.values[e];
          sizes[column] = std::max(sizes[column], 0.0) + size_of(A.values[k] * B.values[e]);
        }
      }
      std::sort(C.columns.begin() + C.offsets.back(), C.columns.end());
      for (std::int64_t k = C.offsets.back(); k < std::ssize(C.columns); ++k) {
        C.values.push_back(std::exchange(sums[C.columns[k]], 0));
        magnitudes.push_back(std::exchange(sizes[C.columns[k]], -1));
      }
      C.offsets.push_back(std::ssize(C.columns));
    }
  }

  testing::AssertionResult matches(const PlainCsr& actual) const {
    if (actual.offsets != C.offsets || actual.columns != C.columns)
      return testing::AssertionFailure() << "another pattern";
    for (std::size_t k = 0; k < magnitudes.size(); ++k) {
      if (actual.values[k] == C.values[k] || std::abs(actual.values[k] - C.values[k]) <= 1e-13 * magnitudes[k])
        continue;
      return testing::AssertionFailure() << "entry " << k << " is " << actual.values[k] << ", not " << C.values[k];
    }
    return testing::AssertionSuccess();
  }
};

TYPED_TEST(PublicFilesMultiplied, AMatrixTimesItsTransposeHasSciPysCountAndTheTextbooksValues) {
  using Scalar = typename TestFixture::Scalar;
  constexpr bool narrow = sizeof(typename TestFixture::Offset) == 4;
  for (const Record& record : read_index(this->data + "/matrices/INDEX.tsv")) {
    SCOPED_TRACE(record.at("name"));
    if (runs_briefly() && std::stoll(record.at("aat_nnz")) > 100000) continue;
    FileReader reader(this->data + "/matrices/" + record.at("name") + ".mtx.gz");
    if ((reader.header().field == FileField::complex) != is_complex<Scalar>) continue;
    const auto A = this->read(std::move(reader));
    const auto product = [&](SpgemmVariant variant) {
      return spgemm(this->exec, A, A, {.operation_b = Operation::transpose, .variant = variant});
    };
    const std::int64_t entries = std::stoll(record.at("aat_nnz"));
    if (entries > INT32_MAX) {
      EXPECT_TRUE(!narrow || throws<OverflowError>([&] { return product({}); }, {"64-bit offsets"}));
      continue;
    }
    EXPECT_EQ(product({}).nnz(), entries);
    if (!narrow || sizeof(RealOf<Scalar>) != sizeof(double)) continue;
    const Reference reference(to_plain(A), operated(to_plain(A), Operation::transpose));
    for (const SpgemmVariant variant : spgemm_variants) {
      EXPECT_TRUE(reference.matches(to_plain(product(variant)))) << to_string(variant);
    }
  }
}

TYPED_TEST(PublicFilesMultiplied, TheArrowSquaredNeedsWideOffsets) {
  using Scalar = typename TestFixture::Scalar;
  const auto& exec = this->exec;
  const auto A = this->read(FileReader(this->data + "/matrices/arrow.mtx.gz"));
  if (sizeof(typename TestFixture::Offset) == 4) {
    EXPECT_TRUE(throws<OverflowError>([&] { return spgemm(exec, A, A); }, {"64-bit offsets"}));
    return;
  }
  if (!std::is_same_v<Scalar, double> || !runs_large_tests()) GTEST_SKIP() << "it takes 26 GB in double precision";
  const auto C = spgemm(exec, A, A);
  EXPECT_EQ(C.nnz(), 2162250000);
  validate(exec, C);
  const Numbers x = index_vector(A.cols());
  const auto y = this->vector(Numbers(A.rows(), NAN));
  spmv(exec, C, this->vector(x), y);
  // All these sums are exact.
  EXPECT_TRUE(download(y) == multiply(to_plain(A), multiply(to_plain(A), x)));
}

}  // namespace
}  // namespace lacuna::test
