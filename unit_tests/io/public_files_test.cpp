// Tests on the public files in the folder that LACUNA_TEST_DATA names.
#include "support/public_files.hpp"
#include "kernels/spmv/products.hpp"
#include "kernels/sweep/sweeps.hpp"

namespace lacuna::test {
namespace {

double two_norm(const Numbers& numbers) {
  long double squares = 0;
  for (const Number element : numbers) squares += std::norm(element);
  return std::sqrt(static_cast<double>(squares));
}

TYPED_TEST_SUITE(PublicFiles, AllMatrices, MatrixName);

TYPED_TEST(PublicFiles, RealMatricesGiveSciPysNorm) {
  // The index has 13 digits, so its own rounding takes up to half of the tolerance.
  const double tolerance = sizeof(RealOf<typename TestFixture::Scalar>) == sizeof(double) ? 1e-12 : 1e-4;
  for (const Record& record : read_index(this->data + "/matrices/INDEX.tsv")) {
    SCOPED_TRACE(record.at("name"));
    FileReader reader(this->data + "/matrices/" + record.at("name") + ".mtx.gz");
    if (!this->can_hold(reader)) continue;
    const auto A = this->read(std::move(reader));
    EXPECT_EQ(A.rows(), std::stoi(record.at("rows")));
    EXPECT_EQ(A.cols(), std::stoi(record.at("cols")));
    EXPECT_EQ(A.nnz(), std::stoi(record.at("nnz")));

    const Numbers v = index_vector(A.cols());
    // The other tests cover every format with wide offsets.
    const bool thorough = sizeof(typename TestFixture::Offset) == sizeof(int) && !(runs_briefly() && A.nnz() > 25000);
    for (const auto& product : thorough ? all_products(A) : plan_products(A, Operation::none, {SpmvOptions{}})) {
      EXPECT_NEAR(two_norm(product(1, v, 0, Numbers(A.rows(), NAN))) / std::stod(record.at("spmv_norm")), 1, tolerance)
          << product.name;
    }
  }
}

TYPED_TEST(PublicFiles, ASymmetricSweepGivesSciPysNorm) {
  if (sizeof(RealOf<typename TestFixture::Scalar>) != sizeof(double)) GTEST_SKIP() << "the norms need double precision";
  int compared = 0;
  for (const Record& record : read_index(this->data + "/matrices/INDEX.tsv")) {
    SCOPED_TRACE(record.at("name"));
    FileReader reader(this->data + "/matrices/" + record.at("name") + ".mtx.gz");
    if (!this->can_hold(reader)) continue;
    const auto A = this->read(std::move(reader));
    const std::string& norm = record.at("symgs_norm");
    if (norm == "-") {
      const auto plan = [&] { return GaussSeidel(this->exec, A); };
      EXPECT_TRUE(A.rows() == A.cols() ? throws<PivotError>(plan, {"row "}) : throws<ShapeError>(plan, {"square"}));
      continue;
    }
    for (const SweepVariant variant : sweep_variants(this->exec)) {
      if (runs_briefly() && variant == SweepVariant::row_blocks) continue;
      const auto x = this->vector(Numbers(A.rows(), NAN));
      GaussSeidel(this->exec, A, {.variant = variant}).apply(this->exec, this->vector(index_vector(A.rows())), x);
      if (norm == "diverges") {
        EXPECT_GT(two_norm(download(x)), 1e50) << to_string(variant);
      } else {
        EXPECT_NEAR(two_norm(download(x)) / std::stod(norm), 1, 1e-9) << to_string(variant);
      }
    }
    ++compared;
  }
  EXPECT_GE(compared, 7);
}

TYPED_TEST(PublicFiles, GraphsAreRefusedAsEllAndDia) {
  for (const char* name : {"arrow", "dblp-2010"}) {
    const auto A = this->read(FileReader(this->data + "/matrices/" + name + ".mtx.gz"));
    const auto bytes = [&](Format format) { return std::to_string(conversion_bytes(this->exec, A, format)); };
    EXPECT_TRUE(throws<PaddingError>([&] { return to_ell(this->exec, A); }, {bytes(Format::ell)}));
    EXPECT_TRUE(throws<PaddingError>([&] { return to_dia(this->exec, A); }, {bytes(Format::dia)}));
  }
}

TYPED_TEST(PublicFiles, ValidSamplesReadAndInvalidOnesAreRefused) {
  const std::string folder = this->data + "/matrix-market/";
  for (const Record& record : read_index(folder + "INDEX.tsv")) {
    const std::string& name = record.at("file");
    SCOPED_TRACE(name);
    const auto read = [&] { return this->read(FileReader(folder + name)); };
    if (name.ends_with(".bz2")) {
      EXPECT_TRUE(throws<ParseError>(read, {"bzip2"}));
    } else if (record.at("validity") == "invalid" || record.at("validity") == "not Matrix Market") {
      EXPECT_TRUE(throws<ParseError>(read, {name + ':'}));
    } else if (record.at("validity") == "valid" && this->can_hold(FileReader(folder + name))) {
      const PlainCsr A = to_plain(read());
      EXPECT_TRUE(
          (record.at("size_line") + ' ').starts_with(std::to_string(A.rows) + ' ' + std::to_string(A.cols) + ' '));
      if (const std::string prefix = "expanded form of "; record.at("special").starts_with(prefix)) {
        EXPECT_EQ(to_plain(this->read(FileReader(folder + record.at("special").substr(prefix.size())))), A);
      }
    }
  }
}

}  // namespace
}  // namespace lacuna::test
