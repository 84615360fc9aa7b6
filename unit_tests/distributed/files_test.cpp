#include "support/files.hpp"
#include "distributed/ranks.hpp"
#include "support/petsc_bytes.hpp"
#include "support/public_files.hpp"

#include <lacuna/jacobi.hpp>
#include <lacuna/write.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct SpreadFiles : RanksTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;
  using Offset = typename Matrix::offset_type;

  /// The value, or the message of the error.
  template <class Call>
  static auto outcome(const Call& call) -> std::variant<decltype(call()), std::string> {
    try {
      return call();
    } catch (const FileError& error) {
      return std::string(error.what());
    }
  }

  /// A NaN equals nothing.
  static PlainCsr comparable(const PlainCsr& A) {
    return changed(A, [](int, int, Number value) { return std::isnan(value.real() + value.imag()) ? 1e-77 : value; });
  }

  void expect_read_as_by_one_process(const std::string& path, Cut how, const ReadOptions& options = {}) const {
    const auto spread = outcome([&] {
      distributed::FileReader file(this->world, path, options);
      const auto rows = cut(this->world, file.header().rows, how);
      const auto cols = cut(this->world, file.header().cols, how);
      return comparable(
          to_plain(distributed::gather(this->exec, file.read_matrix<Scalar, int, Offset>(this->exec, rows, cols))));
    });
    if (this->world.rank() > 0) return;
    EXPECT_EQ(spread,
              outcome([&] { return comparable(to_plain(read_csr<Scalar, int, Offset>(this->exec, path, options))); }))
        << path;
  }

  const ScratchFolder folder;
};
TYPED_TEST_SUITE(SpreadFiles, AllMatrices, MatrixName);

template <class Matrix>
struct SpreadPublicFiles : SpreadFiles<Matrix> {
  void SetUp() override {
    const char* const given = std::getenv("LACUNA_TEST_DATA");
    if (given == nullptr || *given == '\0') GTEST_SKIP() << "LACUNA_TEST_DATA is not set";
    data = given;
  }

  auto read(const std::string& name, Cut how) const {
    distributed::FileReader file(this->world, data + "/matrices/" + name + ".mtx.gz");
    const auto rows = cut(this->world, file.header().rows, how);
    return file.read_matrix<double>(this->exec, rows, cut(this->world, file.header().cols, how));
  }
  PlainCsr read_whole(const std::string& name) const {
    return to_plain(read_csr<double>(HostExec(), data + "/matrices/" + name + ".mtx.gz"));
  }

  std::string data;
};
TYPED_TEST_SUITE(SpreadPublicFiles, DoubleMatrices, MatrixName);

TYPED_TEST(SpreadFiles, EachRankReadsItsOwnRowsOfPetscsFiles) {
  using Scalar = typename TypeParam::scalar_type;
  for (unsigned seed = 0; seed < 8; ++seed) {
    const PetscWidths widths{seed % 2 == 0 ? 4 : 8, 8, is_complex<Scalar>};
    Random random = this->random(seed);
    const PlainCsr A = random.any_matrix();
    const Numbers b = random.wholes(A.rows);
    const Numbers c = random.wholes(A.rows);
    const auto rows = cut(this->world, A.rows, cuts[seed % cuts.size()]);
    const auto write = [&](const std::string& bytes) {
      // The ranks are done with the earlier file, and then this one is complete.
      this->world.agree(nullptr);
      return seed < 4 ? this->folder.write(bytes) : this->folder.write_gzip(bytes);
    };
    const std::string path = write(widths.matrix(A) + widths.vector(b));
    const auto read = distributed::FileReader(this->world, path)
                          .read_matrix<Scalar, int, typename TypeParam::offset_type>(
                              this->exec, rows, cut(this->world, A.cols, Cut::even));
    EXPECT_EQ(this->own_rows(read), rows_of(A, rows));
    EXPECT_EQ(download(distributed::read_vector<Scalar>(this->exec, rows, path)), part_of(b, rows));
    EXPECT_TRUE(throws<ShapeError>(
        [&] { return distributed::read_vector<Scalar>(this->exec, cut(this->world, A.rows + 1, Cut::even), path); },
        {"but needs"}));
    const auto both = distributed::FileReader(this->world, write(widths.vector(b) + widths.vector(c)))
                          .read_dense<Scalar>(this->exec, rows);
    EXPECT_EQ(download(Kokkos::subview(both, Kokkos::ALL, 1)), part_of(c, rows));

    const std::string written = this->folder.path(widths.index == 4 ? "b.petsc" : "b.petsc64");
    distributed::write_vector(this->exec, rows, this->vector(part_of(b, rows)), written);
    EXPECT_TRUE(this->world.rank() > 0 || contents(written) == widths.vector(b));
    // A tiny last row, a column that another rank's row saves, a bad column, and a dense matrix.
    for (const std::string& bytes : {widths.matrix({4, 2, {0, 1, 2, 2, 3}, {0, 1, 1}, {1, 1, 1e-60}}),
                                     widths.matrix({4, 2, {0, 1, 1, 1, 3}, {1, 0, 1}, {1, 1, 1e-60}}),
                                     widths.matrix({4, 2, {0, 1, 1, 1, 1}, {2}, {1}}),
                                     widths.indices({1211216, 3, 2, -1}) + widths.values({1, 0, 2, 3, 0, 4})}) {
      this->expect_read_as_by_one_process(write(bytes), Cut::even);
    }
  }
}

TYPED_TEST(SpreadFiles, AreReadOrRefusedAsByOneProcess) {
  const std::string start = "%%MatrixMarket matrix ";
  int turn = 0;
  for (const std::string& text :
       {start + "coordinate real general\n3 5 4\n3 5 1.5\n1 1 0\n3 5 0.25\n2 4 -1\n",
        start + "coordinate real symmetric\n5 5 3\n5 1 2\n3 3 1\n2 4 7\n",
        start + "coordinate real symmetric\n5 5 3\n5 1 2\n3 3 1\n1 5 2\n",
        start + "coordinate complex hermitian\n4 4 2\n4 1 2 3\n2 2 1 0\n",
        start + "coordinate pattern general\n4 4 3\n4 1\n2 2\n",
        start + "coordinate real general\n4 4 2\n4 1 1\n2 x 1\n", start + "coordinate real general\n0 0 0\n",
        start + "array real general\n2 3\n1\n0\n3\n4\n5\n6\n", start + "array real symmetric\n3 3\n1\n2\n0\n4\n5\n6\n",
        start + "array real skew-symmetric\n3 3\n1\n2\n3\n", start + "array complex hermitian\n2 2\n1 0\n2 3\n4 0\n",
        start + "array real general\n2 2\n1\n2\n3\n4\n5\n", std::string("1\n2\n"), std::string()}) {
    this->expect_read_as_by_one_process(this->folder.write(text), cuts[turn++ % 3]);
  }
  this->expect_read_as_by_one_process(this->folder.path("missing.mtx"), Cut::even);
}

TYPED_TEST(SpreadFiles, SettleATriangleAndTheRangeAsOneProcessDoes) {
  int turn = 0;
  for (const char* const text : {"4 4 3\n4 1 2\n2 2 1\n3 2 5\n", "4 4 2\n4 1 2\n1 4 2\n",
                                 "4 4 3\n1 1 1\n1 4 1\n4 1 1e-400\n", "4 4 3\n1 1 1\n1 4 1e-400\n4 1 1\n",
                                 "4 4 4\n1 1 1\n1 4 1e-400\n4 4 1\n4 2 3\n", "1 1 2\n1 1 1e308\n1 1 1e308\n"}) {
    const std::string path = this->folder.write(text);
    this->expect_read_as_by_one_process(path, cuts[turn++ % 3]);
    this->expect_read_as_by_one_process(path, Cut::even, {.symmetry = FileSymmetry::general});
    this->expect_read_as_by_one_process(path, Cut::even, {.symmetry = FileSymmetry::symmetric});
  }
}

TYPED_TEST(SpreadFiles, HoldVectorsAsOneProcessWritesAndReadsThem) {
  using Scalar = typename TestFixture::Scalar;
  // The longest takes several messages from each rank.
  for (const int size : {0, 3, std::is_same_v<TypeParam, Csr<double>> ? 700000 : 100}) {
    const Numbers whole = download(this->vector(this->random(size).fractions(size)));
    const auto elements = cut(this->world, size, size == 3 ? Cut::first_empty : Cut::uneven);
    distributed::write_vector(this->exec, elements, this->vector(part_of(whole, elements)), this->folder.path("x.mtx"));
    if (this->world.rank() == 0) {
      write_vector(this->exec, this->vector(whole), this->folder.path("alone.mtx"));
      EXPECT_TRUE(contents(this->folder.path("x.mtx")) == contents(this->folder.path("alone.mtx")));
    }
    const auto x = distributed::read_vector<Scalar>(this->exec, elements, this->folder.path("x.mtx"));
    EXPECT_TRUE(download(x) == part_of(whole, elements));
  }
  EXPECT_EQ(this->folder.file_count(), this->world.rank() == 0 ? 2 : 0);

  const auto three = cut(this->world, 3, Cut::even);
  const auto read = [&](const std::string& text) {
    return download(distributed::read_vector<Scalar>(this->exec, three, this->folder.write(text)));
  };
  EXPECT_EQ(read("1\n2\n3\n"), part_of({1, 2, 3}, three));
  EXPECT_EQ(read("%%MatrixMarket matrix array real general\n1 3\n1\n2\n3\n"), part_of({1, 2, 3}, three));
  EXPECT_EQ(read("%%MatrixMarket matrix coordinate real general\n1 3 2\n1 3 2\n1 3 4\n"), part_of({0, 0, 6}, three));
  EXPECT_TRUE(throws<ShapeError>([&] { return read("1\n2\n"); }, {"a.mtx", "has 2", "needs 3"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return read("1\n2\n3\n4\n"); }, {"has 4"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return read("0\n1.5\n2\n3\n"); }, {"has 4", "header"}));
  EXPECT_EQ(read("1e-400\n0\n3\n"), part_of({0, 0, 3}, three));
  EXPECT_TRUE(throws<ParseError>([&] { return read("0\n0\n1e-400\n"); }, {"a.mtx:3:", "out of range"}));
  EXPECT_TRUE(throws<ParseError>([&] { return read("1\n2\nthree\n"); }, {"a.mtx:3:"}));
}

TYPED_TEST(SpreadFiles, AWriteThatFailsDoesSoOnAllRanks) {
  const auto elements = Partition::even(this->world, 100000);
  const auto x = this->vector(Numbers(elements.local_size(), 0.1));
  const auto write = [&](const std::string& path) {
    return [&, path] { distributed::write_vector(this->exec, elements, x, path); };
  };
  EXPECT_TRUE(throws<FileError>(write(this->folder.path("no/x.mtx")), {"no/x.mtx"}));
  EXPECT_TRUE(throws<FileError>(write("/dev/full"), {"No space"}));
}

TYPED_TEST(SpreadPublicFiles, OfEveryKindAreReadOrRefusedAsByOneProcess) {
  int turn = 0;
  for (const Record& record : read_index(this->data + "/matrix-market/INDEX.tsv")) {
    const std::string path = this->data + "/matrix-market/" + record.at("file");
    const auto is_huge = [&] {
      return std::max(FileReader(path).header().rows, FileReader(path).header().cols) > 1000000;
    };
    if (this->outcome(is_huge) != decltype(this->outcome(is_huge))(true)) {
      this->expect_read_as_by_one_process(path, cuts[turn++ % 3]);
    }
  }
  EXPECT_GT(turn, 50);
}

TYPED_TEST(SpreadPublicFiles, TimesAVectorEqualPlainLoopsToRounding) {
  int turn = 0;
  for (const char* const name :
       {"bcsstk18", "cavity14", "adder_dcop_05", "ca-CondMat", "lp_osa_07", "arrow", "plsk1919"}) {
    const PlainCsr whole = this->read_whole(name);
    const auto A = this->read(name, cuts[1 + turn++ % 2]);
    const Numbers x = index_vector(whole.cols);
    const auto y = this->vector(Numbers(A.local_rows(), NAN));
    distributed::SpmvPlan(this->exec, A).apply(this->exec, this->vector(part_of(x, A.column_partition())), y);
    const Numbers errors = plus(download(y), -1, part_of(multiply(whole, x), A.row_partition()));
    const auto magnitudes = changed(whole, [](int, int, Number value) { return std::abs(value); });
    const Numbers bounds = part_of(multiply(magnitudes, x), A.row_partition());
    int wrong = 0;
    for (std::size_t i = 0; i < errors.size(); ++i) wrong += std::abs(errors[i]) <= 1e-13 * bounds[i].real() ? 0 : 1;
    EXPECT_EQ(wrong, 0) << name;
  }
}

TYPED_TEST(SpreadPublicFiles, TakeJacobiCgAsManyIterationsAsOnOneProcess) {
  const PlainCsr whole = this->read_whole("jnlbrng1");
  const Numbers b = multiply(whole, index_vector(whole.rows));
  const auto alone = this->solver(KrylovMethod::cg, whole, Jacobi(this->exec, this->matrix(whole)));
  const auto expected = static_cast<double>(this->expect_solves(alone, whole, b));
  for (const Cut how : {Cut::uneven, Cut::first_empty}) {
    const auto A = this->read("jnlbrng1", how);
    const Cg cg(this->exec, distributed::SpmvPlan(this->exec, A), distributed::block_jacobi<Jacobi>(this->exec, A));
    const auto [result, x] = this->solved(cg, part_of(b, A.row_partition()));
    EXPECT_TRUE(result.converged());
    EXPECT_NEAR(static_cast<double>(result.iterations), expected, 0.02 * expected);
    EXPECT_LT(norm_of(plus(x, -1, part_of(index_vector(whole.rows), A.row_partition()))), 1e-3);
  }
}

}  // namespace
}  // namespace lacuna::test
