// Files in PETSc's binary format, put together from its manual and apart from the library's writer.
#pragma once

#include "support/plain.hpp"

#include <algorithm>
#include <bit>
#include <string>

namespace lacuna::test {

struct PetscWidths {
  int index = 4;
  int real = 8;
  bool complex = false;

  template <class Number>
  static std::string big_endian(Number number) {
    std::string bytes(reinterpret_cast<const char*>(&number), sizeof(number));
    if (std::endian::native == std::endian::little) std::ranges::reverse(bytes);
    return bytes;
  }

  template <class Integer = std::int64_t>
  std::string indices(const std::vector<Integer>& all) const {
    std::string bytes;
    for (const std::int64_t each : all) bytes += index == 4 ? big_endian(static_cast<int>(each)) : big_endian(each);
    return bytes;
  }

  std::string values(const Numbers& all) const {
    const auto part = [&](double each) { return real == 4 ? big_endian(static_cast<float>(each)) : big_endian(each); };
    std::string bytes;
    for (const Number& each : all) bytes += part(each.real()) + (complex ? part(each.imag()) : "");
    return bytes;
  }

  std::string matrix(const PlainCsr& A) const {
    std::string bytes = indices({1211216, A.rows, A.cols, std::ssize(A.columns)});
    for (int row = 0; row < A.rows; ++row) bytes += indices({A.offsets[row + 1] - A.offsets[row]});
    return bytes + indices(A.columns) + values(A.values);
  }

  std::string vector(const Numbers& x) const { return indices({1211214, std::ssize(x)}) + values(x); }
};

}  // namespace lacuna::test
