#include "io/binary/petsc_file.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "io/binary/petsc_format.hpp"
#include "io/text/numbers.hpp"
#include "io/text/range.hpp"

#include <lacuna/error.hpp>

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <filesystem>
#include <set>
#include <system_error>
#include <utility>

namespace lacuna::detail {
namespace {

float float_at(const char* bytes) { return std::bit_cast<float>(static_cast<std::int32_t>(from_big_endian(bytes, 4))); }
double double_at(const char* bytes) { return std::bit_cast<double>(from_big_endian(bytes, 8)); }

/// PETSc numbers those of index sets, bags, meshes and the like next to the two that are read.
bool is_petsc_class(std::int64_t number) { return number > petsc_vector_class - 8 && number < petsc_matrix_class + 16; }

constexpr std::size_t most_objects = 1'000'000;

}  // namespace

PetscFile::PetscFile(const std::string& path, bool prefers_vectors)
    : name_(path == "-" ? "standard input" : one_line(path)), file_(nullptr, gzclose) {
  std::error_code ignored;
  if (path == "-" || std::filesystem::is_other(path, ignored))
    fail("PETSc's binary format cannot be read from a stream; give the name of a file");
  file_.reset(gzopen(path.c_str(), "rbe"));
  if (!file_) fail("cannot open: " + std::generic_category().message(errno));
  std::array<char, 8> start{};
  index_bytes_ = petsc_index_bytes_of_start({start.data(), read_some(0, start.data(), start.size())});
  if (index_bytes_ == 0) fail("the file does not start as PETSc's binary format does");

  // Values that are taken for too narrow would need the number of a class amid their bytes. Too wide ones could swallow
  // the next object and still fill the file.
  for (value_bytes_ = 4; (chosen_ = list_objects(value_bytes_)).empty(); value_bytes_ *= 2) {
    if (value_bytes_ == 32) fail("this PETSc binary file is cut off or damaged: its length does not suit its sizes");
  }
  const auto is_vector = [](const Object& each) { return each.kind == Kind::vector; };
  const auto vector = std::ranges::find_if(chosen_, is_vector);
  const bool has_vector = vector != chosen_.end();
  const auto first = prefers_vectors && has_vector ? *vector : chosen_.front();
  if (!std::ranges::all_of(chosen_, [&](const Object& each) { return is_vector(each) && each.rows == first.rows; }))
    chosen_ = {first};
  header_ = {.layout = first.kind == Kind::sparse ? FileLayout::coordinate : FileLayout::array,
             .field = value_bytes_ == 16 ? FileField::complex : FileField::real,
             .rows = first.rows,
             .cols = first.cols * std::ssize(chosen_),
             .entries = first.entries * std::ssize(chosen_),
             .is_petsc_binary = true,
             .has_vector_after = has_vector && !is_vector(first)};
  refuse_other_scalars();
}

void PetscFile::fail(const std::string& cause) const { throw FileError(message(name_, ": ", cause)); }

std::size_t PetscFile::read_some(std::int64_t position, char* to, std::size_t bytes) {
  // A file system refuses to seek beyond the longest file that it can hold.
  if (gzseek(file_.get(), position, SEEK_SET) < 0) return 0;
  const std::size_t got = gzfread(to, 1, bytes, file_.get());
  const int system_error = errno;
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) fail("cannot read: " + std::generic_category().message(system_error));
  if (status != Z_OK) fail(status == Z_BUF_ERROR ? "the gzip data is cut off" : "the gzip data is damaged");
  return got;
}

template <class Visit>
void PetscFile::read_each(std::int64_t position, std::int64_t count, int width, const Visit& visit) {
  constexpr std::int64_t at_once = 1 << 16;
  std::vector<char> bytes;
  for (std::int64_t done = 0; done < count; done += at_once) {
    const std::int64_t now = std::min(at_once, count - done);
    bytes.resize(now * width);
    if (read_some(position + done * width, bytes.data(), bytes.size()) < bytes.size()) fail("the file is cut off");
    for (std::int64_t k = 0; k < now; ++k) visit(done + k, bytes.data() + k * width);
  }
}

std::optional<std::int64_t> PetscFile::index_at(std::int64_t position) {
  std::array<char, 8> bytes{};
  if (std::cmp_less(read_some(position, bytes.data(), index_bytes_), index_bytes_)) return std::nullopt;
  return from_big_endian(bytes.data(), index_bytes_);
}

auto PetscFile::object_at(std::int64_t position, std::int64_t kind) -> std::optional<Object> {
  const auto next = [&] { return index_at(std::exchange(position, position + index_bytes_)).value_or(INT64_MIN); };
  const std::int64_t rows = next();
  const std::int64_t cols = kind == petsc_vector_class ? 1 : next();
  std::int64_t entries = kind == petsc_vector_class ? -1 : next();
  if (rows < 0 || cols < 0 || entries < -1) return std::nullopt;
  if (std::max(rows, cols) > max_dimension)
    fail(message("the size ", rows, " x ", cols, " passes the limit of ", max_dimension, " rows or columns"));
  const bool is_sparse = entries >= 0;
  if (!is_sparse) entries = rows * cols;
  if (is_sparse && index_bytes_ == 4 && entries == INT32_MAX) {
    // That stands for any count that 32 bits cannot hold.
    entries = 0;
    read_each(position, rows, 4, [&](std::int64_t, const char* bytes) { entries += from_big_endian(bytes, 4); });
  }
  if (entries < 0 || entries > INT64_MAX / 128) return std::nullopt;
  if (is_sparse) return Object{Kind::sparse, rows, cols, entries, position, position + (rows + entries) * index_bytes_};
  return Object{kind == petsc_vector_class ? Kind::vector : Kind::dense, rows, cols, entries, position, position};
}

/// It never goes back, since that would start a gzip file again.
auto PetscFile::list_objects(int value_bytes) -> std::vector<Object> {
  std::vector<Object> objects;
  std::array<char, 8> bytes{};
  for (std::int64_t position = 0;;) {
    const std::size_t got = read_some(position, bytes.data(), index_bytes_);
    const std::int64_t kind = std::cmp_equal(got, index_bytes_) ? from_big_endian(bytes.data(), index_bytes_) : 0;
    const bool is_known = kind == petsc_vector_class || kind == petsc_matrix_class;
    // What follows a system is never read, and may have values of another width.
    const bool has_system =
        !objects.empty() && objects.front().kind != Kind::vector && objects.back().kind == Kind::vector;
    if (got == 0 || (is_petsc_class(kind) && (has_system || !is_known))) return objects;
    const auto object = is_known ? object_at(position + index_bytes_, kind) : std::nullopt;
    if (!object) return {};
    if (objects.size() == most_objects) fail(message("the file passes the limit of ", most_objects, " objects"));
    objects.push_back(*object);
    position = object->values_at + object->entries * value_bytes;
    if (position > gztell(file_.get()) && read_some(position - 1, bytes.data(), 1) == 0) return {};
  }
}

/// Eight bytes could also be two numbers of single precision, and sixteen one of quadruple precision. Read as double
/// precision, both leave marks that real data is very unlikely to have.
void PetscFile::refuse_other_scalars() {
  const auto refuse = [&](const char* scalar) {
    fail(message("the values seem to be ", scalar,
                 ", which cannot be read; write them from a PETSc in double precision"));
  };
  if (value_bytes_ == 32) refuse("complex numbers of quadruple precision");
  const Object& object = chosen_.front();
  const std::int64_t sample = std::min<std::int64_t>(object.entries, 4096);
  if (value_bytes_ == 8) {
    // The low half of a double is as good as random, and an imaginary part is not far from its real part.
    std::set<std::int64_t> near;
    std::set<std::int64_t> far;
    read_each(object.values_at, sample, 8, [&](std::int64_t, const char* bytes) {
      const float ratio = std::abs(float_at(bytes + 4) / float_at(bytes));
      if (const std::int64_t low = from_big_endian(bytes + 4, 4) & INT32_MAX; low != 0)
        (ratio > 0x1p-12F && ratio < 0x1p12F ? near : far).insert(low);
    });
    // A double that was a float ends in 29 zeros, and a round imaginary part in fewer.
    const bool has_round = std::ranges::any_of(
        near, [](std::uint64_t low) { return std::countr_zero(low) >= 16 && std::countr_zero(low) < 29; });
    if ((near.size() >= 6 && near.size() > 4 * far.size()) || (has_round && far.empty()))
      refuse("complex numbers of single precision");
  } else if (value_bytes_ == 16) {
    // The wider exponent maps all from 2^-240 to 2^256 into this narrow range, and the low half is zero or random.
    std::set<double> high;
    bool has_random_bits = false;
    bool fits = true;
    read_each(object.values_at, sample, 16, [&](std::int64_t, const char* bytes) {
      const double first = std::abs(double_at(bytes));
      const double second = std::abs(double_at(bytes + 8));
      if (first != 0) high.insert(first);
      has_random_bits = has_random_bits || second > 1e100;
      fits = fits && (first == 0 || (first > 0x1p-15 && first < 0x1p17));
    });
    const bool is_narrow = high.size() >= 2 && *high.begin() > 1.5 && *high.rbegin() < 3;
    if (fits && (has_random_bits || (is_narrow && object.kind == Kind::sparse)))
      refuse("real numbers of quadruple precision");
  }
}

std::vector<std::int32_t> PetscFile::read_row_lengths(std::int64_t first_row, std::int64_t rows) {
  std::vector<std::int32_t> lengths(rows);
  const std::int64_t start = chosen_.front().lengths_at + first_row * index_bytes_;
  read_each(start, rows, index_bytes_, [&](std::int64_t k, const char* bytes) {
    const std::int64_t length = from_big_endian(bytes, index_bytes_);
    if (length < 0 || length > header_.cols) {
      fail(message("row ", first_row + k, " has ", length, " entries, but the matrix has ", header_.cols,
                   " columns (rows count from 0)"));
    }
    lengths[k] = static_cast<std::int32_t>(length);
  });
  return lengths;
}

void PetscFile::require_entries(std::int64_t sum_of_row_lengths) const {
  if (sum_of_row_lengths == header_.entries) return;
  fail(message("the rows have ", sum_of_row_lengths, " entries, but the file declares ", header_.entries));
}

void PetscFile::read_columns(std::int64_t first_entry, std::span<std::int32_t> columns) {
  const std::int64_t start = chosen_.front().lengths_at + (header_.rows + first_entry) * index_bytes_;
  read_each(start, std::ssize(columns), index_bytes_, [&](std::int64_t k, const char* bytes) {
    const std::int64_t column = from_big_endian(bytes, index_bytes_);
    if (column < 0 || column >= header_.cols) {
      fail(message("entry ", first_entry + k, " has column ", column, ", but the matrix has ", header_.cols,
                   " columns (both count from 0)"));
    }
    columns[k] = static_cast<std::int32_t>(column);
  });
}

template <class Real>
bool PetscFile::convert(const char* bytes, std::int64_t number, int parts, Real* to) const {
  const std::array<double, 2> value = {value_bytes_ == 4 ? float_at(bytes) : double_at(bytes),
                                       value_bytes_ == 16 ? double_at(bytes + 8) : 0};
  for (int part = 0; part < parts; ++part) {
    to[part] = static_cast<Real>(value[part]);
    if (std::isinf(to[part]) && std::isfinite(value[part]))
      fail(message("value ", number, " is ", value[part], ", which is too large for ", precision_name<Real>));
  }
  const double size = std::max(std::abs(value[0]), std::abs(value[1]));
  return size != 0 && size < least_intact<Real> && value_bytes_ > 4;
}

template <class Real>
std::vector<std::int64_t> PetscFile::read_values(std::int64_t first_entry, std::int64_t entries, int parts, Real* to) {
  std::vector<std::int64_t> tiny;
  read_each(chosen_.front().values_at + first_entry * value_bytes_, entries, value_bytes_,
            [&](std::int64_t k, const char* bytes) {
              if (convert(bytes, first_entry + k, parts, to + k * parts)) tiny.push_back(k);
            });
  return tiny;
}

template <class Real>
std::vector<std::int64_t> PetscFile::read_elements(std::int64_t first_row, std::int64_t rows, int parts, Real* to) {
  std::vector<std::int64_t> tiny;
  for (std::int64_t first_column = 0; const Object& object : chosen_) {
    const std::int64_t first = first_row * object.cols;
    read_each(object.values_at + first * value_bytes_, rows * object.cols, value_bytes_,
              [&](std::int64_t k, const char* bytes) {
                const std::int64_t place = k / object.cols + (first_column + k % object.cols) * rows;
                if (convert(bytes, first + k, parts, to + place * parts)) tiny.push_back(place);
              });
    first_column += object.cols;
  }
  return tiny;
}

template std::vector<std::int64_t> PetscFile::read_values(std::int64_t, std::int64_t, int, float*);
template std::vector<std::int64_t> PetscFile::read_values(std::int64_t, std::int64_t, int, double*);
template std::vector<std::int64_t> PetscFile::read_elements(std::int64_t, std::int64_t, int, float*);
template std::vector<std::int64_t> PetscFile::read_elements(std::int64_t, std::int64_t, int, double*);

}  // namespace lacuna::detail
