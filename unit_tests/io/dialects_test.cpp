// Files as spreadsheets, other locales and people save them, and the limits on their text.
#include "io/reading.hpp"

namespace lacuna::test {
namespace {

template <class Matrix>
using Dialects = ReadTest<Matrix>;
TYPED_TEST_SUITE(Dialects, DoubleMatrices, MatrixName);

TYPED_TEST(Dialects, SeparatorsAndDecimalCommasReadAsTheCleanFile) {
  const PlainCsr expected{2, 2, {0, 2, 3}, {0, 1, 0}, {5, 1.25, 1.25}};
  const std::string start = banner("coordinate real symmetric");
  for (const std::string& text : std::vector<std::string>{
           start + "2,2,2\n1,1,5\n2,1,1.25\n",
           start + "2 2 2\n1, 1, 5 % why, then\n2 ,1,1.25,\n",
           start + "2;2;2\n1;1;5\n2;1;1.25",
           start + "2 2 2\n1;1;5\n2;1;1,25\n",
           start + "2\t2\t2\n1\t1\t5\n2\t1\t1,25\n",
           start + "2 2 2\n1 1 5,000\n2 1 12,5D-1\n",
           "%%MatrixMarket,matrix,coordinate,real,symmetric\n,,,,\n2,2,2,,\n1,1,5,,\n,,,,\n2,1,1.25,,\n",
           "\"%%MatrixMarket matrix coordinate real symmetric\";;\n%a;b\n2;2;2\n1;1;5\n2;1;1,25\n",
           start + "\"% saved, then edited\",,\n2,2,2\n1,1,5\n2,1,\"1,25\"\n",
           start + "\"2\",\"2\",\"2\"\n\"1\",\"1\",\"5\"\n\"2\",\"1\",\"1.25\"\n",
           start + "2 2 2\n\"1\";\"1\";\"5\"\n\"2\";\"1\";\"1,25\"\n",
           "Stiffness, run 7\n" + start + "2 2 2\n1 1 5\n2 1 1.25\n",
           "Matrice d'été, 2 x 2\n\nrow,col,value\n2,2,3\n1,1,5\n1,2,1.25\n2,1,1.25\n",
           "2D thermal problem (unsymmetric)\n2 2 3\n1 1 5\n1 2 1.25\n2 1 1.25\n",
           banner("array real general") + "2;2\n5\n1,25\n1,25;\n0\n",
       }) {
    for (const char* const line_end : {"\n", "\r\n", "\r"}) {
      EXPECT_EQ(this->read_file(this->folder.write(with_line_ends(text, line_end), "à b.csv")), expected) << text;
    }
  }
  EXPECT_EQ(this->read("2,3,1\n2,3\n"), (PlainCsr{2, 3, {0, 0, 1}, {2}, {1}}));
}

TYPED_TEST(Dialects, WhatCouldMeanTwoThingsIsRefused) {
  EXPECT_TRUE(this->refuses("1 2 2\n1 1 7\n1 2 -1,234\n", 3, "'-1,234' could group thousands"));
  EXPECT_TRUE(this->refuses("1;2;2\n1;1;1.234\n1;2;0,5\n", 3, "since line 2 has a point"));
  EXPECT_TRUE(this->refuses("1 1 1\n1 1 1,234.5\n", 2, "digits are grouped"));
  EXPECT_TRUE(this->refuses("1 1 1\n1 1 1,234,567\n", 2, "digits are grouped"));
  EXPECT_TRUE(this->refuses("1 1 1\n1 1 5,\n", 2, "'5,' is not a number"));
  EXPECT_TRUE(this->refuses("1,1,1\n1,1,1,5\n", 2, "4 fields"));
  EXPECT_TRUE(this->refuses("1,1,1\n1 1 1,5\n", 2, "'1,5' is not a number"));
  EXPECT_TRUE(this->refuses(banner() + "2,2,1\n1,,1,5\n", 3, "a field is empty"));
  EXPECT_TRUE(this->refuses(banner() + "2;2;1\n;1;1;5\n", 3, "semicolon"));
  EXPECT_TRUE(this->refuses(banner() + "2;2;1\n1;1;1 234\n", 3, "semicolon"));
  EXPECT_TRUE(this->refuses(banner() + "2,000 2,000 0\n", 2, "comma"));
  EXPECT_TRUE(this->refuses("2;2;2\n1;1;1.000\n2;2;2.500\n", 2, "the point in '1.000' could group thousands"));
  EXPECT_TRUE(this->refuses(banner("coordinate integer general") + "1 1 1\n1 1 2,5\n", 3, "comma"));
  EXPECT_TRUE(this->refuses("2 2 1\n1 1 #N/A\n", 2, "'#N/A' is not a number"));
  EXPECT_TRUE(this->refuses("2 2 1\n" + banner("coordinate real symmetric") + "2 1 5\n", 2, "before the size line"));
  EXPECT_TRUE(this->refuses("1,1,1\n1,1,\"1,234\"\n", 2, "'1,234' could group thousands"));
  EXPECT_TRUE(this->refuses("1,1,1\n1,1,\"1,234.5\"\n", 2, "digits are grouped"));
  EXPECT_TRUE(this->refuses("1,1,1\n1,1,\"1,5\n", 2, "are not closed"));
  EXPECT_TRUE(this->refuses("1,1,1\n1,1,\"\"\n", 2, "is not a number"));
  EXPECT_TRUE(this->refuses("2;2;1\n1;1;#NV\n", 2, "'#NV' is not a number"));
  EXPECT_TRUE(this->refuses("row,col,value\n1,1,4\n2,2,3\n", 3, "line 2 was taken for 'rows columns entries'"));
  EXPECT_TRUE(this->refuses("MatrixMarkt matrix coordinate real general\n2 2 0\n", 1, "looks like a banner"));
  EXPECT_TRUE(this->refuses("3 3 x\n2 2 1\n1 1 1\n", 1, "'x' is not a whole number"));
  EXPECT_TRUE(this->refuses("% a\nOnly words\nand more\n", 2, "after the title 'Only words'"));
  EXPECT_TRUE(this->refuses(banner() + "A title\n2 2 0\n", 2, "'A' is not a whole number"));
}

TYPED_TEST(Dialects, OneTriangleWithNoBannerNeedsItsSymmetry) {
  const std::string lower = "2 2 2\n2 1 5\n2 2 7\n";
  for (const std::string remark : {"%\n", "Stiffness\n", "% symmetric\n", "% not symmetric\n", "% 下三角\n"}) {
    EXPECT_TRUE(this->refuses(remark + lower, 2, "only the lower triangle")) << remark;
    EXPECT_TRUE(this->refuses(remark + "2 2 1\n1 2\n", 2, "only the upper triangle")) << remark;
    EXPECT_EQ(this->read(remark + "3 3 2\n2 1 5\n1 3 7\n"), (PlainCsr{3, 3, {0, 1, 2, 2}, {2, 0}, {7, 5}}));
    EXPECT_EQ(this->read(remark + "2 2 1\n2 2 5\n"), (PlainCsr{2, 2, {0, 0, 1}, {1}, {5}}));
    EXPECT_EQ(this->read(remark + "2 3 1\n2 1 5\n"), (PlainCsr{2, 3, {0, 0, 1}, {0}, {5}}));
  }
  EXPECT_TRUE(throws<ParseError>([&] { return read_dense<double>(this->exec, this->folder.write(lower)); },
                                 {"--symmetry", "ReadOptions::symmetry"}));

  const ReadOptions general{.symmetry = FileSymmetry::general};
  const ReadOptions symmetric{.symmetry = FileSymmetry::symmetric};
  const ReadOptions skew{.symmetry = FileSymmetry::skew_symmetric};
  const PlainCsr as_listed{2, 2, {0, 0, 2}, {0, 1}, {5, 7}};
  const PlainCsr mirrored{2, 2, {0, 1, 3}, {1, 0, 1}, {5, 5, 7}};
  EXPECT_EQ(this->read(lower, general), as_listed);
  EXPECT_EQ(this->read(lower, symmetric), mirrored);
  EXPECT_EQ(this->read("2 2 2\n1 2 5\n2 2 7\n", symmetric), mirrored);
  EXPECT_EQ(this->read("2 2 1\n2 1 5\n", skew).values, (Numbers{-5, 5}));
  EXPECT_TRUE(this->refuses("2 2 1\n2 1\n", 1, "pattern has no values", skew));
  EXPECT_TRUE(this->refuses("2 3 1\n2 1 5\n", 1, "must be square", symmetric));
  EXPECT_TRUE(this->refuses("2 2 2\n2 1 5\n1 2 5\n", 3, "lists (1, 2) as well as (2, 1)", symmetric));
  EXPECT_EQ(download(read_vector<double>(this->exec, this->folder.write("1\n2\n"), symmetric)), (Numbers{1, 2}));

  EXPECT_EQ(this->read(banner() + lower), as_listed);
  EXPECT_EQ(this->read(banner("coordinate real symmetric") + lower, general), mirrored);
  EXPECT_EQ(this->read(banner() + "2 2 3\n2 1 5\n1 2 5\n2 2 7\n", symmetric), mirrored);
  EXPECT_TRUE(this->refuses(banner() + lower, 2, "the banner says general", symmetric));
}

TYPED_TEST(Dialects, TheTrianglesAreJudgedOverTheWholeFile) {
  std::string text = "2 2 1000001\n";
  for (int k = 0; k < 1000000; ++k) text += "2 1 1\n";
  EXPECT_EQ(this->read(text + "1 2 3\n").values, (Numbers{3, 1e6}));
  EXPECT_TRUE(this->refuses(text + "1 1 3\n", 1, "only the lower triangle"));
}

TYPED_TEST(Dialects, ListsOfNumbers) {
  const auto read = [&](const std::string& text) {
    return download(read_vector<double>(this->exec, this->folder.write(text)));
  };
  for (const char* const text :
       {"Load, kN\n1.5\n2\n", "1,5;\n2,0;\n", "%%MatrixMarket matrix array real general\n2 1\n1,5\n2\n", "1.5,\n2,\n",
        "\"1,5\"\n2\n", "\"x\"\n\"1.5\"\n\"2\"\n"}) {
    EXPECT_EQ(read(text), (Numbers{1.5, 2})) << text;
  }
  for (const char* const text : {"\n1,5\n2,7\n", "month,sales\n1,05\n2,12\n", "12\n1,050\n", "\n1,10\n2,20\n3\n"}) {
    EXPECT_TRUE(throws<ParseError>([&] { return read(text); }, {":2: ", "could separate two numbers"})) << text;
  }
  for (const char* const text :
       {"1\n#DIV/0!\n2\n", "1\n#NV\n2\n", "1\n#¡DIV/0!\n2\n", "1\n#Н/Д\n2\n", "1;\n;\n2;\n", "x\n1 #N/A\n"}) {
    EXPECT_TRUE(throws<ParseError>([&] { return read(text); }, {"a.mtx:"})) << text;
  }
  for (const std::string first :
       {"\u22121.5", "\u00a01.5", "NA", "null", "Err:502", "∞", "#N/A", "#REF!", "\"\"", "\"#DIV/0!\"", "\"NA\""}) {
    EXPECT_TRUE(throws<ParseError>([&] { return read(first + "\n1\n2\n"); }, {":1: "})) << first;
  }
  EXPECT_TRUE(throws<ParseError>([&] { return read("\"2024\"\n1.5\n"); }, {":1: ", "could name the column"}));
  EXPECT_TRUE(throws<ParseError>([&] { return read("\"x\"\nNA\n1\n"); }, {"line 2 is 'NA'"}));
  EXPECT_TRUE(throws<ParseError>([&] { return read("\"1,234.50\"\n1\n"); }, {"first value", "digits are grouped"}));
  EXPECT_TRUE(throws<ParseError>([&] { return read("1,5.5\n2,7.5\n"); }, {":1: "}));
  EXPECT_TRUE(throws<ParseError>([&] { return read("1.5 kg\n2\n"); }, {":1: ", "'1.5'"}));
}

TYPED_TEST(Dialects, TheDecimalMarkIsJudgedOverTheWholeFile) {
  std::string text = "1 1 400001\n";
  for (int k = 0; k < 400000; ++k) text += "1 1 1,250\n";
  EXPECT_EQ(this->read(text + "1 1 0,5\n").values, Numbers(1, 500000.5));
  EXPECT_TRUE(this->refuses(text + "1 1 0.5\n", 2, "since line 400002 has a point"));
}

TYPED_TEST(Dialects, EndlessTextIsRefusedAtTheLimit) {
  const auto refuses = [&](const std::string& start, const std::string& repeated, const std::string& cause) {
    std::string part;
    while (part.size() < 1 << 20) part += repeated;
    // gzip members may follow one another. These make 20 GB.
    std::string bytes = contents(this->folder.write_gzip(start));
    const std::string member = contents(this->folder.write_gzip(part, "wb9"));
    for (int copy = 0; copy < 20000; ++copy) bytes += member;
    return throws<ParseError>([&] { return this->read(bytes); }, {cause});
  };
  const std::string comment = '%' + std::string(999, 'x') + '\n';
  EXPECT_TRUE(refuses(banner(), comment, "passes the limit of 67108864 bytes"));
  EXPECT_TRUE(refuses("1 1 2\n1 1 1\n", comment, "only 1 entries in"));
  EXPECT_TRUE(refuses("1 1 1\n", "1 1\n", "declares 1 entries, but the file has at least"));
}

}  // namespace
}  // namespace lacuna::test
