// Reading a text as a file.
#pragma once

#include "support/files.hpp"
#include "support/plain.hpp"

#include <lacuna/read.hpp>

namespace lacuna::test {

inline std::string banner(const std::string& type = "coordinate real general") {
  return "%%MatrixMarket matrix " + type + "\n";
}

inline std::string with_line_ends(const std::string& text, const std::string& line_end) {
  std::string result;
  for (const char character : text) result += character == '\n' ? line_end : std::string(1, character);
  return result;
}

template <class Matrix>
struct ReadTest : MatrixTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;

  PlainCsr read_file(const std::string& path, const ReadOptions& options = {}) const {
    return to_plain(read_csr<Scalar, int, typename Matrix::offset_type>(this->exec, path, options));
  }
  PlainCsr read(const std::string& text, const ReadOptions& options = {}) const {
    return read_file(folder.write(text), options);
  }

  /// Column after column. Reading as a sparse matrix must give the same elements.
  Numbers elements(const std::string& text) const {
    const auto dense = read_dense<Scalar>(this->exec, folder.write(text));
    Numbers all = download(Vector<Scalar, typename Matrix::memory_space>(dense.data(), dense.size()));
    const PlainCsr A = read(text);
    EXPECT_EQ(dense.extent_int(0), A.rows);
    Numbers scattered(static_cast<std::size_t>(A.rows) * A.cols);
    for (int i = 0; i < A.rows; ++i) {
      for (auto k = A.offsets[i]; k < A.offsets[i + 1]; ++k) scattered[i + A.columns[k] * A.rows] = A.values[k];
    }
    EXPECT_EQ(scattered, all);
    return all;
  }

  testing::AssertionResult refuses(const std::string& text, int line, const std::string& cause,
                                   const ReadOptions& options = {}) const {
    return throws<ParseError>([&] { return read(text, options); },
                              {folder.path("a.mtx:" + std::to_string(line) + ": "), cause});
  }

  ScratchFolder folder;
};

}  // namespace lacuna::test
