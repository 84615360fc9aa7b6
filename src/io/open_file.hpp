// A file between the reading of its header and that of its entries.
#pragma once

#include "base/message.hpp"
#include "io/binary/petsc_file.hpp"
#include "io/binary/petsc_format.hpp"
#include "io/host.hpp"
#include "io/text/body_parser.hpp"
#include "io/text/numbers.hpp"

#include <lacuna/read.hpp>

#include <memory>
#include <utility>

namespace lacuna::detail {

/// The checks throw ParseError.
struct OpenFile {
  InputFile input;
  std::unique_ptr<PetscFile> petsc;  ///< If it is in that format, and then `input` serves only for errors.
  ParsedHeader header;
  ReadOptions options;

  OpenFile(const std::string& path, ReadOptions read_options)
      : input(path, 4 * BodyParser<double>::piece_bytes * HostExec().concurrency()),
        petsc(petsc_index_bytes_of_start(input.start()) > 0
                  ? std::make_unique<PetscFile>(path, read_options.prefers_vectors)
                  : nullptr),
        header(petsc ? ParsedHeader{petsc->header()} : parse_header(input, read_options.symmetry)),
        options(std::move(read_options)) {}

  void require_field_fits(bool complex_scalar) const {
    if (header.field == FileField::complex && !complex_scalar) {
      input.fail(1, "the file holds complex values, which a real scalar type cannot take");
    }
  }

  void require_matrix() const {
    if (header.layout != FileLayout::list) return;
    input.fail(header.size_line,
               "expected a '%%MatrixMarket' banner or the size line 'rows columns entries', but the line has 1 field");
  }

  void require_vector() const {
    if (!header.has_banner && header.layout != FileLayout::list) {
      input.fail(header.size_line, "a vector with no banner has one number a line, but this line has 3");
    }
    if (header.rows != 1 && header.cols != 1) {
      input.fail(header.size_line, message("expected a vector, of one column or one row, but the size is ", header.rows,
                                           " x ", header.cols));
    }
  }

  template <class Scalar>
  void require_cleared(const TinyValues& tiny) const {
    tiny.require_cleared(input, header, options.label, precision_name<RealOf<Scalar>>);
  }
};

/// What a file lists, in its order. Only a coordinate file has rows and columns.
template <class Scalar>
struct Listed {
  Vector<std::int32_t, Kokkos::HostSpace> rows;
  Vector<std::int32_t, Kokkos::HostSpace> columns;
  Vector<Scalar, Kokkos::HostSpace> values;
  TinyValues tiny = {};
};

template <class Scalar>
void note_value(TinyValues& tiny, std::int64_t row, std::int64_t column, const Scalar& value) {
  tiny.note<RealOf<Scalar>>(row, column, Kokkos::real(value), Kokkos::imag(value));
}

inline std::unique_ptr<OpenFile> take_file(std::unique_ptr<OpenFile>& file) {
  if (!file) throw ArgumentError("FileReader: the entries can be read only once");
  return std::move(file);
}

}  // namespace lacuna::detail
