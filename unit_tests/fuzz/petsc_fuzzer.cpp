// A libFuzzer target for PETSc's binary files. Any input must be refused, or read within its declared size and alike
// however its rows are shared out.
#include "harness.hpp"
#include "io/binary/petsc_file.hpp"

#include <lacuna/error.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

namespace lacuna::detail {
namespace {

/// The row, the column, and the bits of the real and the imaginary part.
using Entry = std::array<std::int64_t, 4>;

/// As a rank does that owns these rows. The entries of the rows before them are in the list.
void append_rows(PetscFile& file, std::int64_t first, std::int64_t rows, std::vector<Entry>& list) {
  std::vector<std::int64_t> row_of;
  std::vector<std::int32_t> columns;
  std::vector<double> values;
  if (file.header().layout == FileLayout::coordinate) {
    const std::vector<std::int32_t> lengths = file.read_row_lengths(first, rows);
    const std::int64_t end = std::accumulate(lengths.begin(), lengths.end(), std::ssize(list));
    if (first + rows == file.header().rows) file.require_entries(end);
    for (std::int64_t k = 0; k < rows; ++k) row_of.insert(row_of.end(), lengths[k], first + k);
    columns.resize(row_of.size());
    values.resize(2 * row_of.size());
    file.read_columns(std::ssize(list), columns);
    file.read_values(std::ssize(list), std::ssize(columns), 2, values.data());
  } else {
    values.resize(2 * rows * file.header().cols);
    file.read_elements(first, rows, 2, values.data());
    for (std::int64_t k = 0; k < rows * file.header().cols; ++k) {
      row_of.push_back(first + k % rows);
      columns.push_back(static_cast<std::int32_t>(k / rows));
    }
  }
  for (std::size_t k = 0; k < columns.size(); ++k) {
    require(columns[k] >= 0 && columns[k] < file.header().cols, "columns are within the size");
    list.push_back({row_of[k], columns[k], std::bit_cast<std::int64_t>(values[2 * k]),
                    std::bit_cast<std::int64_t>(values[2 * k + 1])});
  }
}

void exercise(std::string_view bytes) {
  const std::size_t choice = std::hash<std::string_view>()(bytes);
  std::vector<Entry> whole;
  std::optional<PetscFile> file;
  try {
    file.emplace(file_with(bytes), choice % 2 == 0);
    append_rows(*file, 0, file->header().rows, whole);
  } catch (const FileError& error) {
    require(std::string_view(error.what()).find('\n') == std::string_view::npos, "a message is one line");
    return;
  }
  require(std::ssize(whole) == file->header().entries, "the count is the declared one");

  const auto cut = static_cast<std::int64_t>(choice / 2 % (file->header().rows + 1));
  std::vector<Entry> shared;
  append_rows(*file, 0, cut, shared);
  append_rows(*file, cut, file->header().rows - cut, shared);
  std::sort(whole.begin(), whole.end());
  std::sort(shared.begin(), shared.end());
  require(shared == whole, "two ranks read what one does");
}

}  // namespace
}  // namespace lacuna::detail

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer sets the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  lacuna::detail::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
