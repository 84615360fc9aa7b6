// PETSc's binary format, and the formats that are refused by name.
#include "io/reading.hpp"
#include "support/petsc_bytes.hpp"

#include <lacuna/write.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
using PetscTypes = ReadTest<Matrix>;
TYPED_TEST_SUITE(PetscTypes, AllMatrices, MatrixName);

TYPED_TEST(PetscTypes, ASystemIsReadInEveryWidthPlainOrCompressed) {
  using Scalar = typename TypeParam::scalar_type;
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const int real = seed % 3 == 0 ? 4 : 8;
    const PetscWidths widths{seed % 2 == 0 ? 4 : 8, real, is_complex<Scalar> && real == 8};
    Random random(seed, widths.complex);
    const PlainCsr A = random.any_matrix();
    const Numbers b = random.wholes(A.rows);
    const std::string bytes = widths.matrix(A) + widths.vector(b) + widths.vector(random.wholes(A.cols));
    const std::string path = seed % 4 < 2 ? this->folder.write(bytes) : this->folder.write_gzip(bytes);
    EXPECT_EQ(this->read_file(path), A);
    EXPECT_EQ(download(read_vector<Scalar>(this->exec, path)), b);
    EXPECT_TRUE(FileReader(path).header().has_vector_after);
  }
}

TYPED_TEST(PetscTypes, WhatIsWrittenHasPetscsBytes) {
  using Columns = Dense<typename TypeParam::scalar_type, typename TypeParam::memory_space>;
  for (const int index : {4, 8}) {
    const PetscWidths widths{index, 8, is_complex<typename TypeParam::scalar_type>};
    const std::string path = this->folder.path(index == 4 ? "a.petsc" : "a.petsc64");
    Random random = this->random(index);
    const PlainCsr A = random.matrix(std::vector<int>(3000, 40), 100);
    write_matrix(this->exec, this->matrix(A), path);
    EXPECT_TRUE(contents(path) == widths.matrix(A));
    write_matrix(this->exec, this->matrix(A), path + ".gz");
    EXPECT_TRUE(this->read_file(path + ".gz") == A);

    const Numbers x = random.wholes(6);
    const auto elements = this->vector(x);
    write_dense(this->exec, Columns(elements.data(), 3, 2), path);
    EXPECT_EQ(contents(path), widths.vector({x.begin(), x.begin() + 3}) + widths.vector({x.begin() + 3, x.end()}));
    EXPECT_EQ(this->elements(contents(path)), x);
    EXPECT_TRUE(throws<ArgumentError>(
        [&] { write_matrix(this->exec, this->matrix(A), path, {.field = FileField::pattern}); }, {"no choice"}));
  }
}

TYPED_TEST(PetscTypes, ValuesBeyondTheScalarAreRefusedAsInText) {
  const auto diagonal = [&](double first, double beside) {
    return PetscWidths().matrix({2, 2, {0, 2, 4}, {0, 1, 0, 1}, {first, beside, beside, 1}});
  };
  EXPECT_EQ(this->read(diagonal(1e-60, 1)).values[1], Number(1));
  if (sizeof(RealOf<typename TypeParam::scalar_type>) == sizeof(double)) return;
  EXPECT_TRUE(this->refuses(diagonal(1e-60, 0), 1, "row 1 of the matrix is out of range"));
  EXPECT_TRUE(throws<FileError>([&] { return this->read(diagonal(1e60, 0)); }, {"too large for single precision"}));
}

template <class Matrix>
struct PetscFiles : ReadTest<Matrix> {
  testing::AssertionResult fails(const std::string& bytes, const std::string& cause) const {
    return throws<FileError>([&] { return this->read(bytes); }, {"a.mtx:", cause});
  }

  const PetscWidths usual = {};
  const PlainCsr small = {2, 3, {0, 1, 3}, {2, 0, 1}, {1, 2, 3}};
};
TYPED_TEST_SUITE(PetscFiles, DoubleMatrices, MatrixName);

TYPED_TEST(PetscFiles, DenseMatricesOtherObjectsAndCountsBeyond32BitsAreUnderstood) {
  const PetscWidths& usual = this->usual;
  EXPECT_EQ(this->elements(usual.indices({1211216, 2, 3, -1}) + usual.values({1, 2, 3, 4, 5, 6})),
            (Numbers{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(this->read(usual.matrix(this->small) + usual.indices({1211218, 1, 7})), this->small);
  EXPECT_EQ(this->read(usual.matrix(this->small).replace(12, 4, usual.indices({INT32_MAX}))), this->small);
  const PetscWidths single{4, 4};
  EXPECT_EQ(this->read(usual.matrix(this->small) + usual.vector({1, 2}) + single.vector({1, 2, 3})), this->small);
  // In double precision the matrix alone would fill this file.
  EXPECT_EQ(this->read(single.matrix(this->small) + single.vector({1})), this->small);
}

TYPED_TEST(PetscFiles, FaultsAreNamed) {
  const PetscWidths& usual = this->usual;
  const std::string good = usual.matrix(this->small);
  const auto with = [&](std::size_t place, int number) {
    return std::string(good).replace(4 * place, 4, usual.indices({number}));
  };
  for (std::size_t length = 4; length < good.size(); ++length) {
    if (length != good.size() - 12) {
      EXPECT_TRUE(this->fails(good.substr(0, length), "cut off")) << length;
    }
  }
  EXPECT_TRUE(this->fails(good + "x", "damaged"));
  EXPECT_TRUE(this->fails(with(1, INT32_MAX - 1), "cut off"));
  EXPECT_TRUE(this->fails(with(2, INT32_MAX), "passes the limit"));
  EXPECT_TRUE(this->fails(with(4, -1), "row 0 has -1 entries"));
  EXPECT_TRUE(this->fails(with(4, 2), "the rows have 4 entries, but the file declares 3"));
  EXPECT_TRUE(this->fails(with(8, 3), "entry 2 has column 3"));
  EXPECT_TRUE(this->fails(PetscWidths{4, 8, true}.matrix(this->small), "complex values"));
}

TYPED_TEST(PetscFiles, ScalarsOfTheSameWidthAreToldFromDoublePrecision) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    Random random(seed, true);
    PlainCsr A = random.matrix(std::vector<int>(3 + seed, 4), 9);
    A.values = random.fractions(A.values.size());
    EXPECT_TRUE(this->fails(PetscWidths{4, 4, true}.matrix(A), "complex numbers of single precision"));
    EXPECT_EQ(FileReader(this->folder.write(PetscWidths{4, 8, true}.matrix(A))).header().field, FileField::complex);
    EXPECT_EQ(FileReader(this->folder.write(this->usual.matrix(A))).header().field, FileField::real);
  }
  PlainCsr round = this->small;
  round.values = {4, {-1, 1}, -1};
  EXPECT_TRUE(this->fails(PetscWidths{4, 4, true}.matrix(round), "complex numbers of single precision"));
  std::string quadruple = this->usual.matrix(this->small).substr(0, 36);
  for (const std::uint64_t high : {0x4001ULL, 0xbfffULL, 0xbfffULL})
    quadruple += PetscWidths::big_endian(high << 48U) + std::string(8, '\0');
  EXPECT_TRUE(this->fails(quadruple, "quadruple precision"));
}

TYPED_TEST(PetscFiles, ChangedBytesAreReadWithinTheSizesOrRefused) {
  Random random(1, false);
  const std::string good = this->usual.matrix(random.banded(7, 7)) + this->usual.vector(random.wholes(7));
  int refused = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::string bytes = good;
    bytes[4 + random.below(static_cast<int>(good.size()) - 4)] = static_cast<char>(random.below(256));
    try {
      const PlainCsr A = this->read(bytes);
      EXPECT_TRUE(std::ranges::all_of(A.columns, [&](int column) { return column >= 0 && column < A.cols; }));
    } catch (const FileError&) {
      ++refused;
    }
  }
  EXPECT_TRUE(refused > 50 && refused < 400) << refused;
}

TYPED_TEST(PetscFiles, OtherFormatsAreRefusedByNameWithAWayToConvertThem) {
  using namespace std::string_literals;
  const std::string counts = "             4             1             1             2\n";
  for (const auto& [start, name, way] : std::vector<std::array<std::string, 3>>{
           {"A title      KEY\n" + counts + "RSA       3       3       4       0\n(4I2)\n", "Harwell-Boeing",
            "hb_read"},
           {"1\r\n 4 1 1 2 0\r\nrua 3 3 4 0\r\n", "Harwell-Boeing", "hb_read"},
           {"PK\x03\x04"s + std::string(26, '\0') + "indices.npy", ".npz", "load_npz"},
           {"\x93NUMPY\x01\0"s, ".npy", "numpy.load"},
           {"MATLAB 5.0 MAT-file, Platform: GLNXA64", "MATLAB .mat", "loadmat"},
           {"MATLAB 7.3 MAT-file", "MATLAB .mat", "-v7"},
           {"\x89HDF\r\n\x1a\n", "HDF5", "h5py"},
           {"# Created by Octave 9\n# name: A\n# type: sparse matrix\n1 1 1\n2 2 3\n", "Octave", "-v7"},
           {"Mat Object: 1 MPI process\n  type: seqaij\nrow 0: (0, 2.)\n", "PETSc prints", "binary:"}}) {
    EXPECT_TRUE(throws<ParseError>([&, &text = start] { return this->read(text); }, {name, way}));
  }
}

}  // namespace
}  // namespace lacuna::test
