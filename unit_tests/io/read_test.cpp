#include "io/reading.hpp"

#include <clocale>
#include <cmath>
#include <locale>

namespace lacuna::test {
namespace {

using namespace std::string_literals;

template <class Matrix>
using ReadTypes = ReadTest<Matrix>;
TYPED_TEST_SUITE(ReadTypes, AllMatrices, MatrixName);

TYPED_TEST(ReadTypes, EveryRealFieldLayoutAndSymmetry) {
  EXPECT_EQ(this->elements(banner() + "2 3 2\n2 3 -1.5\n1 2 4\n"), (Numbers{0, 0, 4, 0, 0, -1.5}));
  EXPECT_EQ(this->elements(banner("coordinate integer general") + "1 2 1\n1 2 -7\n"), (Numbers{0, -7}));
  EXPECT_EQ(this->elements(banner("coordinate unsigned-integer general") + "1 2 1\n1 2 9223372036854775808\n"),
            (Numbers{0, 0x1p63}));
  EXPECT_EQ(this->elements(banner("array unsigned-integer symmetric") + "2 2\n1\n2\n3\n"), (Numbers{1, 2, 2, 3}));
  EXPECT_EQ(this->elements(banner("coordinate pattern symmetric") + "2 2 2\n2 1\n2 2\n"), (Numbers{0, 1, 1, 1}));
  EXPECT_EQ(this->elements(banner("coordinate real symmetric") + "2 2 2\n1 1 5\n2 1 3\n"), (Numbers{5, 3, 3, 0}));
  EXPECT_EQ(this->elements(banner("coordinate real skew-symmetric") + "2 2 1\n2 1 3\n"), (Numbers{0, 3, -3, 0}));
  EXPECT_EQ(this->elements(banner("array real general") + "2 3\n1\n2\n3\n0\n5\n6\n"), (Numbers{1, 2, 3, 0, 5, 6}));
  EXPECT_EQ(this->elements(banner("array integer symmetric") + "3 3\n1\n2\n3\n4\n5\n6\n"),
            (Numbers{1, 2, 3, 2, 4, 5, 3, 5, 6}));
  EXPECT_EQ(this->elements(banner("array real skew-symmetric") + "3 3\n1\n2\n3\n"),
            (Numbers{0, 1, 2, -1, 0, 3, -2, -3, 0}));
  EXPECT_EQ(this->elements(banner("array real general") + "0 3\n"), Numbers{});
}

TYPED_TEST(ReadTypes, ComplexFilesNeedAComplexScalar) {
  const auto file = [](const char* symmetry) { return banner("coordinate complex "s + symmetry) + "2 2 1\n2 1 3 4\n"; };
  if (!is_complex<typename TestFixture::Scalar>) {
    EXPECT_TRUE(this->refuses(file("general"), 1, "complex values"));
    return;
  }
  EXPECT_EQ(this->elements(file("general")), (Numbers{0, {3, 4}, 0, 0}));
  EXPECT_EQ(this->elements(file("symmetric")), (Numbers{0, {3, 4}, {3, 4}, 0}));
  EXPECT_EQ(this->elements(file("skew-symmetric")), (Numbers{0, {3, 4}, {-3, -4}, 0}));
  EXPECT_EQ(this->elements(file("hermitian")), (Numbers{0, {3, 4}, {3, -4}, 0}));
  const std::string array = banner("array complex hermitian") + "2 2\n1 0\n3 4\n";
  EXPECT_EQ(this->elements(array + "5 0\n"), (Numbers{1, {3, 4}, {3, -4}, 5}));
  EXPECT_TRUE(this->refuses(array + "\n5 1\n", 6, "must be real"));
  EXPECT_TRUE(this->refuses(banner("coordinate complex hermitian") + "1 1 1\n1 1 2 3\n", 3, "must be real"));
  EXPECT_TRUE(this->refuses(banner("coordinate complex general") + "1 1 1\n1 1 2\n", 3, "real imaginary"));
}

TYPED_TEST(ReadTypes, NumbersAreRoundedOnceToTheScalar) {
  const auto value = [&](const std::string& text) {
    return this->read("1 2 2\n1 2 1\n1 1 " + text).values.at(0).real();
  };
  if constexpr (sizeof(RealOf<typename TestFixture::Scalar>) == sizeof(float)) {
    // Rounded to double first, this would land on a tie and then round down.
    EXPECT_EQ(value("1.00000005960464477539062500001"), 1 + 0x1p-23);
    EXPECT_EQ(value("1e-45"), 0x1p-149);
    EXPECT_EQ(value("1e-60"), 0);
    EXPECT_TRUE(this->refuses("1 1 1\n1 1 1e39\n", 2, "too large for single precision"));
  } else {
    EXPECT_EQ(value("0.1"), 0.1);
    EXPECT_EQ(value("5e-324"), 0x1p-1074);
    EXPECT_TRUE(this->refuses("1 1 1\n1 1 -1e309\n", 2, "too large for double precision"));
  }
  EXPECT_TRUE(std::signbit(value("-1e-99999999999999999999")));
  EXPECT_EQ(value("0." + std::string(400, '0') + "1"), 0);
  EXPECT_TRUE(this->refuses("1 1 1\n1 1 1" + std::string(400, '0') + "e-5\n", 2, "too large"));
}

template <class Scalar>
constexpr bool is_single = sizeof(RealOf<Scalar>) == sizeof(float);

TYPED_TEST(ReadTypes, AVectorThatIsAllTooSmallIsRefused) {
  using Scalar = typename TestFixture::Scalar;
  const auto read = [&](const std::string& text) {
    return download(read_vector<Scalar>(this->exec, this->folder.write(text), {.label = "b"}));
  };
  const std::string tiny = is_single<Scalar> ? "1e-50" : "1e-400";
  for (const std::string& text :
       {("%\n0\n" + tiny + "\n-").append(tiny), "x\n0\n\"" + tiny + "\"\n",
        banner("array real general") + "1 2\n" + tiny + "\n0\n", banner() + "3 1 1\n2 1 " + tiny}) {
    EXPECT_TRUE(throws<ParseError>([&] { return read(text); }, {":3: all of b is out of range"})) << text;
  }
  EXPECT_EQ(read(tiny + "\n0.5\n" + tiny), (Numbers{0, 0.5, 0}));
  EXPECT_EQ(read("0\n-0.0e-999\n+0.0-100\n0D5\n"), Numbers(4, 0));
  if (is_single<Scalar>) {
    EXPECT_TRUE(throws<ParseError>([&] { return read("1e-44\n1e-50\n"); }, {"too small for single precision"}));
  } else {
    EXPECT_EQ(read("5e-324\n"), Numbers(1, 0x1p-1074));
  }

  const auto side_by_side = [&](const std::string& values) {
    return read_dense<Scalar>(this->exec, this->folder.write(banner("array real general") + "2 2\n" + values)).size();
  };
  EXPECT_EQ(side_by_side("1\n" + tiny + "\n2\n" + tiny), 4U);
  EXPECT_TRUE(throws<ParseError>([&] { return side_by_side("1\n2\n0\n" + tiny); }, {":6: column 2 of the matrix"}));
}

TYPED_TEST(ReadTypes, ARowOrColumnThatIsAllTooSmallIsRefused) {
  const std::string tiny = is_single<typename TestFixture::Scalar> ? "1e-50\n" : "1e-400\n";
  EXPECT_TRUE(this->refuses("2 2 4\n1 1 1\n1 2 1\n2 2 0\n2 1 " + tiny, 5, "row 2 of the matrix is out of range"));
  EXPECT_TRUE(this->refuses("2 2 3\n1 2 " + tiny + "1 1 1\n2 1 1\n", 2, "column 2 of the matrix is out of range"));
  EXPECT_TRUE(this->refuses(banner("coordinate real symmetric") + "2 2 2\n2 2 1\n2 1 " + tiny, 4, "row 1 "));
  EXPECT_TRUE(this->refuses(banner("array real general") + "3 2\n1\n0\n1\n1\n" + tiny + "1\n", 7, "row 2 "));
  EXPECT_TRUE(this->refuses(banner("array real skew-symmetric") + "3 3\n1\n0\n" + tiny, 5, "row 3 "));
  EXPECT_EQ(this->elements("2 2 4\n1 2 " + tiny + "1 1 1\n2 2 3\n2 1 " + tiny), (Numbers{1, 0, 0, 3}));
  EXPECT_EQ(this->elements(banner("array real symmetric") + "2 2\n" + tiny + "2\n" + tiny), (Numbers{0, 2, 2, 0}));
  if (is_complex<typename TestFixture::Scalar>) {
    const std::string start = banner("coordinate complex general") + "1 1 1\n1 1 ";
    EXPECT_TRUE(this->refuses(start + "0 " + tiny, 3, "out of range"));
    EXPECT_EQ(this->elements(start + "2 " + tiny), Numbers(1, 2));
  }

  std::string far_apart = banner("array real general") + "400000 3\n";
  for (int k = 0; k < 1199999; ++k) far_apart += k % 400000 == 399999 ? "0\n" : "1\n";
  EXPECT_TRUE(this->refuses(far_apart + tiny, 1200002, "row 400000 "));
}

TYPED_TEST(ReadTypes, RepeatsThatAddUpToAnOverflowAreRefused) {
  const std::string huge = is_single<typename TestFixture::Scalar> ? "2e38\n" : "1e308\n";
  const std::string start = "1 2 3\n1 1 " + huge + "1 2 " + huge;
  EXPECT_TRUE(this->refuses(start + "1 2 " + huge, 4, "the sum of the entries at (1, 2) is too large"));
  EXPECT_EQ(this->read(start + "1 2 -" + huge).values.at(1), Number(0));
  EXPECT_EQ(this->read(start + "1 2 inf\n").values.at(1), Number(INFINITY));
}

template <class Matrix>
using Read = ReadTest<Matrix>;
TYPED_TEST_SUITE(Read, DoubleMatrices, MatrixName);

TYPED_TEST(Read, UntidyFilesReadAsTheCleanOne) {
  const PlainCsr expected{2, 2, {0, 2, 3}, {0, 1, 0}, {5, 3, 3}};
  const std::string clean = banner("coordinate real symmetric") + "2 2 2\n1 1 5\n2 1 3\n";
  for (const std::string& text : {
           clean,
           "  \t" + clean,
           "\n\n% made by hand\n" + clean + "\n\n",
           "\xef\xbb\xbf" + clean,
           with_line_ends(clean, "\r\n"),
           with_line_ends(clean, "\r"),
           with_line_ends(clean, " \t\n\n% note\n "),
           clean.substr(0, clean.size() - 1),
           "%%MATRIXMARKET MATRIX COORDINATE REAL SYMMETRIC\n2\t2\t2\n01\t+1\t5 % why\n2 1 3 # not\n"s,
           "%MatrixMarket matrix coordinate double symmetric\n2 2 2\n1 2 3\n1 1 5\n"s,
       }) {
    EXPECT_EQ(this->read(text), expected) << text;
    EXPECT_EQ(this->read_file(this->folder.write_gzip(text)), expected) << text;
  }
}

TYPED_TEST(Read, SpellingsOfNumbers) {
  EXPECT_EQ(this->read("1 6 6\n1 1 .5\n1 2 -.25e1\n1 3 +3.\n1 4 2.5D+02\n1 5 1d0\n1 6 -Inf\n").values,
            (Numbers{0.5, -2.5, 3, 250, 1, -INFINITY}));
  EXPECT_TRUE(std::isnan(this->read("1 1 1\n1 1 NaN\n").values.at(0).real()));
  for (const char* bad :
       {"1.5x", "0x10", "1e", "--1", "+-1", "1.2.3", "1.0-10", "1-100", "+", "1_000", "1.#INF", "-1.#IND00", "50%"}) {
    EXPECT_TRUE(this->refuses("1 1 1\n1 1 "s + bad + "\n", 2, "'"s + bad + "' is not a number"));
  }
  EXPECT_EQ(this->read("1 2 2\n1 1 1.5-100\n1 2 -0.25+101\n").values, (Numbers{1.5e-100, -2.5e100}));
  EXPECT_TRUE(this->refuses("1 1 1\n1 1 1\0\x1b\n"s, 2, "'1\\x00\\x1b'"));
}

TYPED_TEST(Read, TheLocaleIsIgnored) {
  struct Continental : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Continental));
  EXPECT_EQ(this->read("1 1 1\n1 1 1.500\n").values, Numbers(1, 1.5));
  EXPECT_TRUE(this->refuses("1 1 1000\n", 1, "declares 1000 entries"));
  std::locale::global(before);
}

TYPED_TEST(Read, BannerlessFiles) {
  EXPECT_EQ(this->read("2 3 2\n2 3\n1 1\n"), (PlainCsr{2, 3, {0, 1, 2}, {0, 2}, {1, 1}}));
  EXPECT_EQ(this->read("# the coordinate list of a general graph\n2 3 2\n\n2 3 0.5\n1 1 0\n"),
            (PlainCsr{2, 3, {0, 1, 2}, {0, 2}, {0, 0.5}}));
  EXPECT_EQ(this->read("2 3 0\n"), (PlainCsr{2, 3, {0, 0, 0}}));
  EXPECT_TRUE(this->refuses("2 3 2\n2 3\n1 1 4\n", 3, "expected 'row column', but the line has 3 fields"));
  EXPECT_TRUE(this->refuses("2 3 2\n2 3 4\n1 1\n", 3, "expected 'row column value', but the line has 2 fields"));
  EXPECT_TRUE(this->refuses("1\n2\n3\n", 1, "size line"));
}

TYPED_TEST(Read, ZerosAndRepeats) {
  const std::string path = this->folder.write(banner() + "1 2 3\n1 2 1\n1 1 0\n1 2 2\n");
  EXPECT_EQ(download<int>(read_coo<double>(this->exec, path).columns()), (std::vector{1, 0, 1}));
  EXPECT_EQ(this->read_file(path), (PlainCsr{1, 2, {0, 2}, {0, 1}, {0, 3}}));
  EXPECT_EQ(this->read(banner("array real general") + "1 2\n0\n3\n"), (PlainCsr{1, 2, {0, 1}, {1}, {3}}));
}

TYPED_TEST(Read, BadHeadersNameTheirLineAndCause) {
  EXPECT_TRUE(this->refuses("", 1, "empty"));
  EXPECT_TRUE(this->refuses(banner() + "% nothing more\n", 2, "before its size line"));
  EXPECT_TRUE(this->refuses(banner("coordinate real") + "1 1 0\n", 1, "3 words"));
  EXPECT_TRUE(this->refuses(banner("sparse real general") + "1 1 0\n", 1, "format is 'sparse'"));
  EXPECT_TRUE(this->refuses(banner("array pattern general") + "1 1\n", 1, "pattern has no values"));
  for (const char* start : {"%%Matrix Market", "%%MatixMarket", "%"}) {
    EXPECT_TRUE(this->refuses(start + " matrix coordinate real symetric\n1 1 0\n"s, 1, "looks like a banner"));
  }
  EXPECT_TRUE(this->refuses("%MatrixMarket matrix coordinate real skew\n1 1 0\n", 1, "symmetry is 'skew'"));
  EXPECT_TRUE(this->refuses(banner() + banner("coordinate real symmetric") + "1 1 0\n", 2, "second banner"));
  EXPECT_TRUE(this->refuses(banner() + "2 2\n", 2, "'rows columns entries', but the line has 2 fields"));
  EXPECT_TRUE(this->refuses(banner() + "2 -2 0\n", 2, "negative"));
  EXPECT_TRUE(this->refuses(banner() + "2 2.5 0\n", 2, "'2.5' is not a whole number"));
  EXPECT_TRUE(this->refuses(banner() + "2147483647 1 0\n", 2, "limit of 2147483646"));
  EXPECT_TRUE(this->refuses(banner("coordinate real symmetric") + "2 3 0\n", 2, "must be square"));
  EXPECT_TRUE(this->refuses("BZh91AY&SY", 1, "bzip2"));
  EXPECT_TRUE(this->refuses("\xff\xfe%\0%\0"s, 1, "UTF-16"));
  EXPECT_TRUE(
      throws<FileError>([&] { return this->read_file(this->folder.path("none")); }, {"none: ", "No such file"}));
  EXPECT_TRUE(throws<FileError>([&] { return this->read_file(this->folder.path("")); }, {"directory"}));
}

TYPED_TEST(Read, BadEntriesNameTheirLineAndCause) {
  const std::string start = banner() + "3 3 3\n1 1 1\n2 2 2\n";
  EXPECT_TRUE(this->refuses(start, 4, "declares 3 entries, but the file has 2"));
  EXPECT_TRUE(this->refuses(start + "3 3 3\n\n3 1 4\n", 7, "declares 3 entries, but the file has 4"));
  EXPECT_TRUE(this->refuses(start + "3 0 3\n", 5, "zero-based"));
  EXPECT_TRUE(this->refuses(start + "4 3 3\n", 5, "row index '4' is outside the declared 1 to 3"));
  EXPECT_TRUE(this->refuses(start + "3 -1 3\n", 5, "column index '-1'"));
  EXPECT_TRUE(this->refuses(start + "18446744073709551617 3 3\n", 5, "outside"));
  EXPECT_TRUE(this->refuses(start + "3 2.5 3\n", 5, "'2.5' is not a column index"));
  EXPECT_TRUE(this->refuses(start + "3 3 3 3\n", 5, "4 fields"));
  EXPECT_TRUE(this->refuses(banner("coordinate real skew-symmetric") + "1 1 1\n1 1 2\n", 3, "must be zero"));
}

TYPED_TEST(Read, ASymmetricFileMayMixTrianglesButNotListBothImages) {
  const std::string start = banner("coordinate real symmetric") + "3 3 2\n2 1 5\n";
  EXPECT_EQ(this->elements(start + "2 3 7\n"), (Numbers{0, 5, 0, 5, 0, 7, 0, 7, 0}));
  EXPECT_TRUE(this->refuses(start + "1 2 5\n", 4, "lists (1, 2) as well as (2, 1)"));
  EXPECT_TRUE(this->refuses(banner("coordinate pattern symmetric") + "3 3 3\n1 2\n2 3\n3 2\n", 5, "(2, 3) as well as"));
}

TYPED_TEST(Read, AHugeDeclaredSizeAllocatesNothingOfTheKind) {
  // Trusting these would take terabytes, and so end in a MemoryError.
  EXPECT_TRUE(
      this->refuses(banner() + "9 9 1000000000000\n1 1 1\n", 3, "declares 1000000000000 entries, but the file has 1"));
  EXPECT_TRUE(this->refuses(banner("array real general") + "2000000000 2000000000\n1\n", 3, "but the file has 1"));
  EXPECT_TRUE(this->refuses(banner() + "1 1 1\n1 1 " + std::string(70 << 20, '1'), 3, "longer than the limit"));
}

/// More text than any block holds, with lines of many lengths so that blocks and pieces end everywhere in a line.
struct LargeFile {
  PlainCsr A = Random(1, false).matrix(std::vector<int>(2000, 100), 5000);
  std::string text = banner() + "2000 5000 200000\n";
  int lines = 2;

  LargeFile() {
    for (std::size_t k = A.columns.size(); k-- > 0; ++lines) {
      text += std::to_string(k / 100 + 1) + ' ' + std::to_string(A.columns[k] + 1) + std::string(1 + k % 83, ' ') +
              std::to_string(A.values[k].real()) + '\n';
      if (k % 1000 != 999) continue;
      text += "% a comment\n\n";
      lines += 2;
    }
  }
};

TYPED_TEST(Read, LargeFilesKeepTheirEntriesAndLineNumbers) {
  const LargeFile file;
  for (const char* line_end : {"\n", "\r\n", "\r"}) {
    const std::string text = with_line_ends(file.text, line_end);
    EXPECT_EQ(this->read(text), file.A);
    EXPECT_TRUE(this->refuses(text + "1 1 x" + line_end + "y", file.lines + 1, "'x'"));
  }
  EXPECT_TRUE(this->refuses(file.text + "1 1 1\n", file.lines + 1, "but the file has 200001"));

  std::vector<std::int64_t> steps;
  const auto note = [&](std::int64_t done, std::int64_t declared) { steps.push_back(declared - done); };
  EXPECT_EQ(to_plain(read_csr<double>(this->exec, this->folder.write_gzip(file.text), {.progress = note})), file.A);
  ASSERT_FALSE(steps.empty());
  EXPECT_EQ(steps.back(), 0);
}

TYPED_TEST(Read, ACrLfAcrossTwoBlocksIsOneLineEnd) {
  // Every odd byte is a CR in one of the two files and every even byte in the other.
  const std::string blank_lines = with_line_ends(std::string(5 << 20, '\n'), "\r\n");
  for (const char* start : {"1 1 1\r\n1 1 1\r\n", "1 1 1\r\n1 1 1 \r\n"}) {
    EXPECT_TRUE(this->refuses(start + blank_lines + "x\r\n", 3 + (5 << 20), "'x'"));
  }
}

TYPED_TEST(Read, ArraysGrowWhenGzipHidesTheSize) {
  std::string text = "1 1 3000000\n";
  for (int k = 0; k < 3000000; ++k) text += "1 1 2\n";
  const auto list = read_coo<double>(this->exec, this->folder.write_gzip(text, "wb9"));
  EXPECT_EQ(download(list.values()), Numbers(3000000, 2));
}

TYPED_TEST(Read, DamagedGzipIsRefused) {
  const std::string whole = contents(this->folder.write_gzip(LargeFile().text));
  const auto read = [&](const std::string& bytes) { return [this, bytes] { return this->read(bytes); }; };
  for (const std::size_t kept : {std::size_t{12}, whole.size() / 2, whole.size() - 1}) {
    EXPECT_TRUE(throws<ParseError>(read(whole.substr(0, kept)), {"a.mtx:", "gzip data is cut off"})) << kept;
  }
  std::string bad_checksum = whole;
  bad_checksum[whole.size() - 6] ^= 1;
  EXPECT_TRUE(throws<ParseError>(read(bad_checksum), {"gzip data is damaged"}));
}

TYPED_TEST(Read, Vectors) {
  const auto read = [&](const std::string& text) {
    return download(read_vector<double>(this->exec, this->folder.write(text)));
  };
  for (const std::string& text :
       {"% x\n1.5\n0\n\n-2"s, banner("array real general") + "3 1\n1.5\n0\n-2\n",
        banner("array real general") + "1 3\n1.5\n0\n-2\n", banner() + "3 1 2\n3 1 -2\n1 1 1.5\n",
        "%%MatrixMarket vector coordinate real general\n3 2\n3 -2\n1 1.5\n"s}) {
    EXPECT_EQ(read(text), (Numbers{1.5, 0, -2})) << text;
  }
  EXPECT_TRUE(throws<ParseError>([&] { return read(banner() + "2 2 0\n"); }, {":2: expected a vector", "2 x 2"}));
  EXPECT_TRUE(throws<ParseError>([&] { return read("1\n2 3\n"); }, {":2: expected 'value'"}));
  EXPECT_TRUE(throws<ParseError>([&] { return read("1 3 0\n"); }, {":1: ", "one number a line"}));
  EXPECT_TRUE(throws<ParseError>([&] { return read("1,5\n"); }, {":1: ", "comma"}));
}

TYPED_TEST(Read, AReaderTellsItsHeaderAndReadsOnce) {
  FileReader reader(this->folder.write(banner("coordinate pattern symmetric") + "4 4 1\n3 1\n"));
  EXPECT_EQ(reader.header().field, FileField::pattern);
  EXPECT_EQ(reader.header().symmetry, FileSymmetry::symmetric);
  EXPECT_EQ(reader.header().entries, 1);
  EXPECT_EQ(reader.read_csr<double>(this->exec).nnz(), 2);
  EXPECT_TRUE(throws<ArgumentError>([&] { return reader.read_coo<double>(this->exec); }, {"only once"}));
}

}  // namespace
}  // namespace lacuna::test
