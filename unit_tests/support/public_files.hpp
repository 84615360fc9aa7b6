// The public files in the folder that LACUNA_TEST_DATA names, and their index.
#pragma once

#include "support/plain.hpp"

#include <lacuna/read.hpp>

#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

namespace lacuna::test {

using Record = std::map<std::string, std::string>;

inline std::vector<Record> read_index(const std::string& path) {
  const auto split = [](const std::string& line) {
    std::vector<std::string> fields;
    std::istringstream stream(line);
    for (std::string field; std::getline(stream, field, '\t');) fields.push_back(field);
    return fields;
  };
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  const auto names = split(line);
  std::vector<Record> records;
  while (std::getline(file, line)) {
    const auto fields = split(line);
    Record& record = records.emplace_back();
    for (std::size_t i = 0; i < std::min(names.size(), fields.size()); ++i) record[names[i]] = fields[i];
  }
  EXPECT_FALSE(records.empty()) << "cannot read " << path;
  return records;
}

/// The vector that the index's values were computed with.
inline Numbers index_vector(int size) {
  Numbers v(size);
  for (int j = 0; j < size; ++j) v[j] = 1 + j % 7 / 8.0;
  return v;
}

template <class Matrix>
struct PublicFiles : MatrixTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;

  void SetUp() override {
    const char* const folder = std::getenv("LACUNA_TEST_DATA");
    if (folder == nullptr || *folder == '\0') GTEST_SKIP() << "LACUNA_TEST_DATA is not set";
    data = folder;
  }

  Matrix read(FileReader reader) const {
    return reader.read_csr<Scalar, int, typename Matrix::offset_type>(this->exec);
  }
  static bool can_hold(const FileReader& reader) {
    return is_complex<Scalar> || reader.header().field != FileField::complex;
  }

  std::string data;
};

}  // namespace lacuna::test
