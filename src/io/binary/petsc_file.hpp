// One matrix, or the vectors, of a plain or gzip file in PETSc's binary format. Any range of rows can be read alone.
#pragma once

#include <lacuna/matrix_market.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct gzFile_s;

namespace lacuna::detail {

/// Every member throws FileError. A gzip file is read fastest in the order of the members.
class PetscFile {
 public:
  /// Finds the width of the values, and with that proves that the file holds all that it declares. `prefers_vectors`
  /// is that of ReadOptions.
  PetscFile(const std::string& path, bool prefers_vectors);

  /// The layout is `coordinate` for a sparse matrix, and otherwise `array`.
  const FileHeader& header() const { return header_; }

  /// Of a sparse matrix.
  std::vector<std::int32_t> read_row_lengths(std::int64_t first_row, std::int64_t rows);
  void require_entries(std::int64_t sum_of_row_lengths) const;
  void read_columns(std::int64_t first_entry, std::span<std::int32_t> columns);

  /// These write `parts` numbers, 1 or 2, for each value, and return the places of those that are too small for `Real`.
  /// The first is for a sparse matrix. The second gives some rows of an array, column after column.
  template <class Real>
  std::vector<std::int64_t> read_values(std::int64_t first_entry, std::int64_t entries, int parts, Real* to);
  template <class Real>
  std::vector<std::int64_t> read_elements(std::int64_t first_row, std::int64_t rows, int parts, Real* to);

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  enum class Kind { sparse, dense, vector };
  struct Object {
    Kind kind;
    std::int64_t rows;
    std::int64_t cols;
    std::int64_t entries;
    std::int64_t lengths_at;
    std::int64_t values_at;
  };

  std::size_t read_some(std::int64_t position, char* to, std::size_t bytes);
  /// Calls `visit(k, bytes)` for each of `count` items.
  template <class Visit>
  void read_each(std::int64_t position, std::int64_t count, int width, const Visit& visit);
  std::optional<std::int64_t> index_at(std::int64_t position);
  /// `position` is that after its class.
  std::optional<Object> object_at(std::int64_t position, std::int64_t kind);
  /// Empty unless objects with values of this width fill the file.
  std::vector<Object> list_objects(int value_bytes);
  void refuse_other_scalars();
  /// Returns whether it is too small. `number` counts the values of the object.
  template <class Real>
  bool convert(const char* bytes, std::int64_t number, int parts, Real* to) const;

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  int index_bytes_ = 0;
  int value_bytes_ = 0;
  std::vector<Object> chosen_;  ///< A matrix, or vectors of one length.
  FileHeader header_;
};

}  // namespace lacuna::detail
