#include "support/files.hpp"
#include "support/plain.hpp"

#include <lacuna/read.hpp>
#include <lacuna/write.hpp>

#include <sys/resource.h>

#include <bit>
#include <cmath>
#include <csignal>
#include <cstring>

namespace lacuna::test {
namespace {

template <class Matrix>
struct WriteTest : MatrixTest<Matrix> {
  /// The file without the start of its banner.
  std::string written(const PlainCsr& A, const WriteOptions& options) const {
    write_matrix(this->exec, this->matrix(A), path, options);
    const std::string text = contents(path);
    const std::string start = "%%MatrixMarket matrix ";
    EXPECT_TRUE(text.starts_with(start));
    return text.substr(start.size());
  }

  testing::AssertionResult refuses(const PlainCsr& A, const WriteOptions& options, const std::string& cause) const {
    folder.write("old");
    auto result = throws<ArgumentError>([&] { return written(A, options); }, {cause});
    EXPECT_EQ(contents(path), "old");
    return result;
  }

  ScratchFolder folder;
  std::string path = folder.path("a.mtx");
};

template <class Matrix>
using WriteTypes = WriteTest<Matrix>;
TYPED_TEST_SUITE(WriteTypes, AllMatrices, MatrixName);

TYPED_TEST(WriteTypes, AnyBitsReadBack) {
  using Scalar = typename TestFixture::Scalar;
  using Real = RealOf<Scalar>;
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  std::mt19937_64 engine(1);
  const auto any = [&] {
    const auto real = std::bit_cast<Real>(static_cast<Bits>(engine()));
    return std::isnan(real) ? Real(0) : real;
  };
  PlainCsr plain = this->random(1).matrix(std::vector<int>(700, 100), 999);
  for (Number& value : plain.values) value = {any(), is_complex<Scalar> ? any() : 0};
  plain.values[0] = -0.0;
  plain.values[1] = -INFINITY;
  plain.values[2] = std::numeric_limits<Real>::denorm_min();
  plain.values[3] = std::numeric_limits<Real>::max();
  const auto same_bits = [&](const Numbers& values) {
    return values.size() == plain.values.size() &&
           std::memcmp(values.data(), plain.values.data(), values.size() * sizeof(Number)) == 0;  // NOLINT
  };

  const auto A = this->matrix(plain);
  for (const char* extension : {"", ".gz"}) {
    const std::string file = this->path + extension;
    write_matrix(this->exec, A, file);
    EXPECT_EQ(contents(file).starts_with("\x1f\x8b"), file.ends_with(".gz"));
    const PlainCsr back = to_plain(read_csr<Scalar, int, typename TestFixture::Offset>(this->exec, file));
    EXPECT_EQ(back, plain);
    EXPECT_TRUE(same_bits(back.values));
    write_vector(this->exec, A.values(), file);
    EXPECT_TRUE(same_bits(download(read_vector<Scalar>(this->exec, file))));
  }
}

TYPED_TEST(WriteTypes, ComplexFieldsAndSymmetries) {
  if (!is_complex<typename TestFixture::Scalar>) {
    EXPECT_EQ(this->written({1, 1, {0, 1}, {0}, {2}}, {.field = FileField::complex}),
              "coordinate complex general\n1 1 1\n1 1 2 0\n");
    return;
  }
  const PlainCsr A{2, 2, {0, 2, 3}, {0, 1, 0}, {1, {2, -3}, {2, 3}}};
  EXPECT_EQ(this->written(A, {.symmetry = FileSymmetry::hermitian}),
            "coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 2 3\n");
  EXPECT_EQ(this->written(A, {.layout = FileLayout::array, .symmetry = FileSymmetry::hermitian}),
            "array complex hermitian\n2 2\n1 0\n2 3\n0 0\n");
  EXPECT_TRUE(this->refuses(A, {.symmetry = FileSymmetry::symmetric}, "row 0, column 1 does not match"));
  EXPECT_TRUE(this->refuses(A, {.field = FileField::real}, "row 0, column 1 has an imaginary part"));
  EXPECT_TRUE(this->refuses({1, 1, {0, 1}, {0}, {{1, 1}}}, {.symmetry = FileSymmetry::hermitian}, "does not match"));
}

template <class Matrix>
using Write = WriteTest<Matrix>;
TYPED_TEST_SUITE(Write, DoubleMatrices, MatrixName);

TYPED_TEST(Write, EveryRealFieldLayoutAndSymmetry) {
  const PlainCsr A{2, 2, {0, 2, 3}, {0, 1, 0}, {1e15, 2, 2}};
  const PlainCsr skew{2, 2, {0, 1, 2}, {1, 0}, {-0.1, 0.1}};
  EXPECT_EQ(this->written(A, {}), "coordinate real general\n2 2 3\n1 1 1e+15\n1 2 2\n2 1 2\n");
  EXPECT_EQ(this->written(A, {.field = FileField::integer, .symmetry = FileSymmetry::symmetric}),
            "coordinate integer symmetric\n2 2 2\n1 1 1000000000000000\n2 1 2\n");
  EXPECT_EQ(this->written(skew, {.field = FileField::pattern, .symmetry = FileSymmetry::symmetric}),
            "coordinate pattern symmetric\n2 2 1\n2 1\n");
  EXPECT_EQ(this->written(skew, {.symmetry = FileSymmetry::skew_symmetric}),
            "coordinate real skew-symmetric\n2 2 1\n2 1 0.1\n");
  EXPECT_EQ(this->written(skew, {.layout = FileLayout::array}), "array real general\n2 2\n0\n0.1\n-0.1\n0\n");
  EXPECT_EQ(this->written(skew, {.layout = FileLayout::array, .symmetry = FileSymmetry::skew_symmetric}),
            "array real skew-symmetric\n2 2\n0.1\n");
  EXPECT_EQ(this->written({0, 3}, {}), "coordinate real general\n0 3 0\n");
}

TYPED_TEST(Write, DenseViewsOfEitherLayout) {
  using Space = typename TestFixture::Space;
  const auto data = this->vector({1, 2, 3, 4, 5, 6});
  write_dense(this->exec, Dense<double, Space>(data.data(), 2, 3), this->path);
  EXPECT_TRUE(contents(this->path).ends_with("array real general\n2 3\n1\n2\n3\n4\n5\n6\n"));
  write_dense(this->exec, Kokkos::View<const double**, Kokkos::LayoutRight, Space>(data.data(), 2, 3), this->path);
  EXPECT_TRUE(contents(this->path).ends_with("array real general\n2 3\n1\n4\n2\n5\n3\n6\n"));
  write_vector(this->exec, this->vector({}), this->path);
  EXPECT_TRUE(contents(this->path).ends_with("array real general\n0 1\n"));
}

TYPED_TEST(Write, WhatWouldChangeAValueIsRefused) {
  const PlainCsr A{2, 2, {0, 2, 2}, {0, 1}, {1, 2.5}};
  EXPECT_TRUE(this->refuses(A, {.field = FileField::integer}, "row 0, column 1 is not a 64-bit whole number"));
  EXPECT_TRUE(this->refuses(A, {.symmetry = FileSymmetry::symmetric}, "row 0, column 1 has no mirror image"));
  EXPECT_TRUE(this->refuses(A, {.symmetry = FileSymmetry::skew_symmetric}, "row 0, column 0 does not match"));
  EXPECT_TRUE(this->refuses(A, {.symmetry = FileSymmetry::hermitian}, "ask for symmetric"));
  EXPECT_TRUE(this->refuses(A, {.layout = FileLayout::array, .field = FileField::pattern}, "pattern has no values"));
  EXPECT_TRUE(this->refuses({1, 2, {0, 0}}, {.symmetry = FileSymmetry::symmetric}, "must be square"));
}

TYPED_TEST(Write, AFailureLeavesTheOldFileAndNoOther) {
  const auto A = this->matrix(this->random(1).matrix(std::vector<int>(1000, 50), 999));
  this->folder.write("old");
  rlimit before{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &before), 0);
  const rlimit small{10000, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  const auto result = throws<FileError>([&] { write_matrix(this->exec, A, this->path); }, {"a.mtx: ", "too large"});
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(result);
  EXPECT_EQ(contents(this->path), "old");
  EXPECT_EQ(this->folder.file_count(), 1);
  EXPECT_TRUE(
      throws<FileError>([&] { write_matrix(this->exec, A, this->folder.path("no/b")); }, {"no/b: ", "No such"}));
}

TYPED_TEST(Write, AFullDiskIsAnError) {
  if (!std::filesystem::exists("/dev/full")) GTEST_SKIP() << "there is no /dev/full";
  EXPECT_TRUE(throws<FileError>([&] { write_vector(this->exec, this->vector({1}), "/dev/full"); }, {"No space"}));
}

TYPED_TEST(Write, ALinkAndThePermissionsSurvive) {
  namespace fs = std::filesystem;
  const std::string target = this->folder.write("old", "target");
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("target", this->path);
  EXPECT_EQ(this->written({0, 0}, {}), "coordinate real general\n0 0 0\n");
  EXPECT_TRUE(fs::is_symlink(this->path));
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace
}  // namespace lacuna::test
