#include "io/text/other_formats.hpp"

#include "base/message.hpp"

#include <algorithm>
#include <cstdint>
#include <sstream>

namespace lacuna::detail {
namespace {

using namespace std::string_view_literals;

std::string converted_from(std::string_view kind, std::string_view loading) {
  return message(kind, "; convert it in Python with scipy.io.mmwrite('A.mtx', ", loading, ")");
}

/// A title, a line of counts, and then the type of the matrix, such as RSA, with its sizes.
bool is_harwell_boeing(std::string_view start) {
  std::istringstream lines{std::string(start)};
  std::string title;
  std::string counts;
  std::string type;
  std::int64_t size = 0;
  std::getline(std::getline(lines, title), counts) >> type >> size >> size >> size;
  const auto is_among = [&](int place, std::string_view letters) { return letters.find(type[place]) != letters.npos; };
  return lines && counts.find_first_not_of(" \r0123456789") == std::string::npos && type.size() == 3 &&
         is_among(0, "RCPIQrcpiq") && is_among(1, "SUHZRsuhzr") && is_among(2, "AEae");
}

}  // namespace

std::string describe_other_format(std::string_view start) {
  const auto has = [&](std::size_t place, std::string_view bytes) {
    return start.substr(std::min(place, start.size())).starts_with(bytes);
  };
  const auto contains = [&](std::string_view bytes) { return start.find(bytes) != std::string_view::npos; };
  const auto compressed = [](const char* with) {
    return message("compressed with ", with, "; unpack it, or compress it with gzip");
  };
  if (has(0, "BZh")) return compressed("bzip2");
  if (has(0, "\xfd\x37zXZ")) return compressed("xz");
  if (has(0, "\x28\xb5\x2f\xfd")) return compressed("zstd");
  if (has(0, "\xff\xfe") || has(0, "\xfe\xff")) return "UTF-16 text; save it as UTF-8";
  if (has(256, "\0ustar"sv)) return "a tar archive; unpack it and give the .mtx file inside";
  if (has(0, "PK\x03\x04")) {
    return contains(".npy") ? converted_from("an .npz archive of SciPy or NumPy", "scipy.sparse.load_npz(FILE)")
                            : "a zip archive; unpack it";
  }
  if (has(0, "\x93NUMPY")) return converted_from("an .npy array of NumPy", "numpy.atleast_2d(numpy.load(FILE).T).T");
  if (has(0, "MATLAB 7.3 MAT-file"))
    return converted_from("a MATLAB .mat file of version 7.3, to be saved again with -v7",
                          "scipy.io.loadmat(FILE)[NAME]");
  if (has(0, "MATLAB ") && has(10, " MAT-file"))
    return converted_from("a MATLAB .mat file", "scipy.io.loadmat(FILE)[NAME]");
  if (has(0, "\x89HDF\r\n")) return converted_from("in HDF5", "the array that h5py reads");
  if (has(0, "# Created by Octave") && contains("# type: sparse"))
    return converted_from("a sparse matrix in Octave's text format, to be saved again with -v7",
                          "scipy.io.loadmat(FILE)[NAME]");
  if (has(0, "Mat Object:") || has(0, "%Mat Object:"))
    return "a matrix as PETSc prints it; write it with a binary viewer, as by -ksp_view_mat binary:FILE";
  if (is_harwell_boeing(start)) {
    return converted_from("in the Harwell-Boeing or Rutherford-Boeing format", "scipy.io.hb_read(FILE)") +
           ", which takes real unsymmetric matrices, or get the Matrix Market file from its collection";
  }
  return {};
}

}  // namespace lacuna::detail
