// PETSc's binary format, as the manual pages of MatLoad and VecLoad give it. A file is a sequence of objects:
//
//   a sparse matrix:  class, rows, columns, entries, the length of each row, each entry's column, each entry's value
//   a dense matrix:   class, rows, columns, -1, the values row after row
//   a vector:         class, length, the values
//
// All numbers are big-endian. Their widths are those of the PETSc that wrote them, and are stated nowhere.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace lacuna::detail {

inline constexpr std::int64_t petsc_vector_class = 1211214;
inline constexpr std::int64_t petsc_matrix_class = 1211216;

/// Of a signed integer of 4 or 8 bytes.
inline std::int64_t from_big_endian(const char* bytes, int width) {
  std::uint64_t bits = 0;
  for (int k = 0; k < width; ++k) bits = bits << 8U | static_cast<unsigned char>(bytes[k]);
  return width == 4 ? static_cast<std::int32_t>(bits) : static_cast<std::int64_t>(bits);
}

/// The bytes of an integer in a file that starts so, or 0 if it is not PETSc's.
inline int petsc_index_bytes_of_start(std::string_view start) {
  for (const int width : {4, 8}) {
    const std::int64_t first = std::ssize(start) >= width ? from_big_endian(start.data(), width) : 0;
    if (first == petsc_vector_class || first == petsc_matrix_class) return width;
  }
  return 0;
}

/// The same for the file that a name asks for.
inline int petsc_index_bytes_of_name(std::string_view path) {
  if (path.ends_with(".gz")) path.remove_suffix(3);
  return path.ends_with(".petsc") ? 4 : path.ends_with(".petsc64") ? 8 : 0;
}

/// Gathers the bytes of a file. Values are written in double precision, which is PETSc's default.
struct PetscBytes {
  int index_bytes;
  bool is_complex;
  std::string bytes = {};

  void add_index(std::int64_t index) { add(static_cast<std::uint64_t>(index), index_bytes); }
  void add_value(double real, double imaginary) {
    add(std::bit_cast<std::uint64_t>(real), 8);
    if (is_complex) add(std::bit_cast<std::uint64_t>(imaginary), 8);
  }
  void start_vector(std::int64_t length) {
    add_index(petsc_vector_class);
    add_index(length);
  }

 private:
  void add(std::uint64_t bits, int width) {
    for (int k = width - 1; k >= 0; --k) bytes += static_cast<char>(bits >> (8U * k));
  }
};

}  // namespace lacuna::detail
