#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "device/scalar.hpp"
#include "io/host.hpp"
#include "io/petsc_writer.hpp"
#include "io/text/header_parser.hpp"
#include "io/text/line_writer.hpp"
#include "io/text/output_file.hpp"
#include "matrix/formats/check_pattern.hpp"

#include <lacuna/error.hpp>
#include <lacuna/write.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace lacuna {
namespace detail {
namespace {

constexpr std::int64_t lines_per_run = 4096;

// A source has `size()` elements. `visit_run` calls `visit(row, column, value)` for those of one run, with positions
// that count from 0, and `find` gives the element at a position if one is stored.

template <class Scalar, class Index, class Offset>
struct SparseSource {
  Pattern<Index, Offset> pattern;
  const Scalar* values;

  std::int64_t size() const { return pattern.nnz; }
  const Scalar* find(std::int64_t row, std::int64_t column) const {
    const Offset entry = pattern.find(static_cast<Index>(row), static_cast<Index>(column));
    return entry < 0 ? nullptr : values + entry;
  }
  template <class Visit>
  void visit_run(std::int64_t run, const Visit& visit) const {
    const auto end = std::min(size(), (run + 1) * lines_per_run);
    Index row = 0;
    for (std::int64_t k = run * lines_per_run; k < end; ++k) {
      row = pattern.row_of(k, row);
      visit(row, pattern.columns[k], values[k]);
    }
  }
};

/// Every element, column after column. `at` gives a pointer to one.
template <class Scalar, class At>
struct DenseSource {
  std::int64_t rows;
  std::int64_t cols;
  At at;

  std::int64_t size() const { return rows * cols; }
  const Scalar* find(std::int64_t row, std::int64_t column) const { return at(row, column); }
  template <class Visit>
  void visit_run(std::int64_t run, const Visit& visit) const {
    for (std::int64_t k = run * lines_per_run; k < std::min(size(), (run + 1) * lines_per_run); ++k) {
      visit(k % rows, k / rows, *at(k % rows, k / rows));
    }
  }
};

template <class Scalar>
FileHeader checked_header(std::int64_t rows, std::int64_t cols, FileLayout usual_layout, const WriteOptions& options) {
  const FileHeader header{.layout = options.layout.value_or(usual_layout),
                          .field = options.field.value_or(is_complex<Scalar> ? FileField::complex : FileField::real),
                          .symmetry = options.symmetry,
                          .rows = rows,
                          .cols = cols};
  const auto refuse = [](std::string_view cause) { throw ArgumentError(message("write: ", cause)); };
  if (header.layout == FileLayout::list) refuse("the layout must be coordinate or array");
  if (header.field == FileField::pattern &&
      (header.layout == FileLayout::array || header.symmetry == FileSymmetry::skew_symmetric)) {
    refuse("a pattern has no values, so it can be neither an array nor skew-symmetric");
  }
  if (header.symmetry == FileSymmetry::hermitian && header.field != FileField::complex) {
    refuse("only the field complex can be hermitian; ask for symmetric");
  }
  if (header.symmetry != FileSymmetry::general && rows != cols) {
    refuse(message("a ", to_string(header.symmetry), " matrix must be square, but the size is ", rows, " x ", cols));
  }
  return header;
}

/// Why the header's field or symmetry cannot express an element, or null if they can.
template <class Source, class Scalar>
const char* obstacle(const FileHeader& header, const Source& source, std::int64_t i, std::int64_t j,
                     const Scalar& value) {
  const double real = Kokkos::real(value);
  if (header.field != FileField::complex && header.field != FileField::pattern && Kokkos::imag(value) != 0) {
    return "has an imaginary part";
  }
  if (header.field == FileField::integer && !(real == std::trunc(real) && std::abs(real) < 0x1p63)) {
    return "is not a 64-bit whole number";
  }
  if (header.symmetry == FileSymmetry::general) return nullptr;
  if (header.symmetry == FileSymmetry::symmetric && i == j) return nullptr;
  const Scalar* const mirror = source.find(j, i);
  if (mirror == nullptr) return "has no mirror image";
  const bool matches = header.field == FileField::pattern || *mirror == mirror_value(header.symmetry, value);
  return matches ? nullptr : "does not match its mirror image";
}

/// Returns how many lines of entries there will be. Throws before any file is touched.
template <class Source>
std::int64_t count_lines(const HostExec& host, const FileHeader& header, const Source& source) {
  const std::int64_t runs = divide_up(source.size(), lines_per_run);
  std::vector<std::int64_t> lines(runs);
  for_each_index("lacuna::write::check", host, runs, [&](std::int64_t run) {
    std::int64_t count = 0;
    bool possible = true;
    source.visit_run(run, [&](std::int64_t i, std::int64_t j, const auto& value) {
      possible = possible && obstacle(header, source, i, j, value) == nullptr;
      count += i >= first_listed_row(header.symmetry, j) ? 1 : 0;
    });
    lines[run] = possible ? count : -1;
  });
  host.fence("lacuna::write");

  std::int64_t total = 0;
  for (std::int64_t run = 0; run < runs; total += lines[run++]) {
    if (lines[run] >= 0) continue;
    source.visit_run(run, [&](std::int64_t i, std::int64_t j, const auto& value) {
      if (const char* const cause = obstacle(header, source, i, j, value)) {
        throw ArgumentError(message("write: the matrix is not ", to_string(header.field), ' ',
                                    to_string(header.symmetry), ": the element at row ", i, ", column ", j, ' ',
                                    cause));
      }
    });
  }
  return total;
}

template <class Source>
void write_lines(const HostExec& host, FileHeader header, const Source& source, const std::string& path) {
  header.entries = count_lines(host, header, source);
  OutputFile file(path);
  file.write(header_lines(header));

  // The threads format a batch of runs, which are then written in order. Room for the longest lines is made first,
  // so that nothing can throw in the threads.
  constexpr std::int64_t longest_line = 96;
  const std::int64_t runs = divide_up(source.size(), lines_per_run);
  std::vector<std::string> texts(std::min<std::int64_t>(runs, std::int64_t{4} * host.concurrency()));
  for (std::string& text : texts) text.reserve(lines_per_run * longest_line);
  for (std::int64_t first = 0, batch = 0; first < runs; first += batch) {
    batch = std::min(runs - first, static_cast<std::int64_t>(texts.size()));
    for_each_index("lacuna::write::format", host, batch, [&](std::int64_t i) {
      std::string text = std::move(texts[i]);
      text.clear();
      source.visit_run(first + i, [&]<class Scalar>(std::int64_t row, std::int64_t column, const Scalar& value) {
        if (row < first_listed_row(header.symmetry, column)) return;
        append_line<RealOf<Scalar>>(text, header, row, column, Kokkos::real(value), Kokkos::imag(value));
      });
      texts[i] = std::move(text);
    });
    host.fence("lacuna::write");
    for (std::int64_t i = 0; i < batch; ++i) file.write(texts[i]);
  }
  file.commit();
}

template <class Source>
void write_source(const HostExec& host, const FileHeader& header, const Source& source, const std::string& path) {
  guard_buffers("writing a file", [&] { write_lines(host, header, source, path); });
}

}  // namespace

template <class Scalar, class Space>
void write_elements(const ExecutionSpaceOf<Space>& exec, const Scalar* data, std::int64_t rows, std::int64_t cols,
                    std::int64_t row_stride, std::int64_t column_stride, const std::string& path,
                    const WriteOptions& options) {
  const FileHeader header = checked_header<Scalar>(rows, cols, FileLayout::array, options);
  const std::int64_t span = rows * cols == 0 ? 0 : (rows - 1) * row_stride + (cols - 1) * column_stride + 1;
  const auto elements = in_space<Kokkos::HostSpace>(exec, Vector<const Scalar, Space>(data, span));
  const auto at = [&](std::int64_t i, std::int64_t j) { return elements.data() + i * row_stride + j * column_stride; };
  if (asks_for_petsc(path, options)) return write_petsc_vectors<Scalar>(rows, cols, at, path);
  write_source(host_instance(exec), header, DenseSource<Scalar, decltype(at)>{rows, cols, at}, path);
}

}  // namespace detail

void require_writable(const std::string& path) { detail::OutputFile::probe(path); }

template <class Scalar, class Space, class Index, class Offset>
void write_matrix(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                  const std::string& path, const WriteOptions& options) {
  const FileHeader header = detail::checked_header<Scalar>(A.rows(), A.cols(), FileLayout::coordinate, options);
  detail::check_pattern("write", exec, A);
  const auto on_host = detail::in_space<Kokkos::HostSpace>(exec, A);
  if (detail::asks_for_petsc(path, options)) return detail::write_petsc_matrix(on_host, path);
  const detail::SparseSource<Scalar, Index, Offset> sparse{detail::pattern_of(on_host), on_host.values().data()};
  if (header.layout == FileLayout::coordinate) {
    detail::write_source(detail::host_instance(exec), header, sparse, path);
    return;
  }
  const Scalar zero(0);
  const auto at = [&](std::int64_t i, std::int64_t j) {
    const Scalar* const stored = sparse.find(i, j);
    return stored != nullptr ? stored : &zero;
  };
  detail::write_source(detail::host_instance(exec), header,
                       detail::DenseSource<Scalar, decltype(at)>{A.rows(), A.cols(), at}, path);
}

#define INSTANTIATE_CSR(Scalar, Space, Index, Offset)                                                  \
  template void write_matrix(const ExecutionSpaceOf<Space>&, const Csr<Scalar, Space, Index, Offset>&, \
                             const std::string&, const WriteOptions&);
LACUNA_FOR_EACH_CSR(INSTANTIATE_CSR)

#define INSTANTIATE_DENSE(Scalar, Space, Index)                                                                     \
  template void detail::write_elements<Scalar, Space>(const ExecutionSpaceOf<Space>&, const Scalar*, std::int64_t,  \
                                                      std::int64_t, std::int64_t, std::int64_t, const std::string&, \
                                                      const WriteOptions&);
LACUNA_FOR_EACH_COO(INSTANTIATE_DENSE)

}  // namespace lacuna
