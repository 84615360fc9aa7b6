#include "device/instantiate.hpp"
#include "device/parallel.hpp"
#include "device/scalar.hpp"
#include "device/scan.hpp"
#include "io/own_rows.hpp"

#include <lacuna/read.hpp>

#include <algorithm>
#include <utility>

namespace lacuna {
namespace detail {

using Kokkos::HostSpace;

namespace {

/// Keeps the first `used` elements. Room beyond them takes no physical memory until it is touched.
template <class Value>
void resize(const HostExec& host, Vector<Value, HostSpace>& array, std::int64_t used, std::int64_t size) {
  if (size <= static_cast<std::int64_t>(array.size())) {
    array = Kokkos::subview(array, Kokkos::pair<std::int64_t, std::int64_t>(0, size));
    return;
  }
  const auto larger = allocate_on_host<Value>("lacuna::read::entries", size);
  copy_bytes<HostSpace, HostSpace>(host, larger.data(), array.data(), used * sizeof(Value));
  array = larger;
}

/// Makes the operating system supply the pages of a range of elements, each thread asking for different ones.
template <class Value>
void touch_pages(const HostExec& host, const Vector<Value, HostSpace>& array, std::int64_t begin, std::int64_t end) {
  constexpr std::int64_t page = 4096 / sizeof(Value);
  end = std::min(end, static_cast<std::int64_t>(array.size()));
  if (begin >= end) return;
  for_each_index("lacuna::read::touch_pages", host, divide_up(end - begin, page),
                 [=](std::int64_t i) { array(begin + i * page) = Value(0); });
}

template <class Scalar>
Listed<Scalar> parse_body(const HostExec& host, OpenFile& file) {
  Listed<Scalar> listed;
  std::int64_t used = 0;
  std::int64_t touched = 0;
  const auto resize_all = [&](std::int64_t size) {
    resize(host, listed.values, used, size);
    if (file.header.layout != FileLayout::coordinate) return;
    resize(host, listed.rows, used, size);
    resize(host, listed.columns, used, size);
  };

  BodyParser<RealOf<Scalar>> parser(file.input, file.header, is_complex<Scalar>);
  while (const std::int64_t tasks = parser.start_block()) {
    for_each_uneven("lacuna::read::parse", host, tasks, 1, [&](std::int64_t task) { parser.parse(task); });
    host.fence("lacuna::read");
    const std::int64_t needed = parser.settle_block();
    if (needed > static_cast<std::int64_t>(listed.values.size())) {
      resize_all(parser.capacity_for(needed));
      touched = used;
    }
    // A block fills only a few large pages, and all threads would wait for the ones that clear them.
    if (needed > touched) {
      const std::int64_t end = needed + std::min<std::int64_t>(2 * needed, std::int64_t{1 << 18} * host.concurrency());
      touch_pages(host, listed.rows, touched, end);
      touch_pages(host, listed.columns, touched, end);
      touch_pages(host, listed.values, touched, end);
      touched = end;
    }
    for_each_index("lacuna::read::store", host, tasks, [&](std::int64_t task) {
      parser.store(task, listed.rows.data(), listed.columns.data(),
                   reinterpret_cast<RealOf<Scalar>*>(listed.values.data()));
    });
    host.fence("lacuna::read");
    used = needed;
    if (file.options.progress) file.options.progress(parser.entries(), file.header.entries);
  }
  parser.finish();
  parser.check_triangles(listed.rows.data(), listed.columns.data());
  resize_all(used);
  listed.tiny = parser.tiny_values();
  return listed;
}

template <class Scalar>
Listed<Scalar> read_listed(const HostExec& host, OpenFile& file) {
  file.require_field_fits(is_complex<Scalar>);
  return guard_buffers("reading a file", [&] {
    return file.petsc ? read_own_rows<Scalar>(*file.petsc, Partition(file.header.rows))
                      : parse_body<Scalar>(host, file);
  });
}

/// The elements of an array file, found in the values that it lists.
template <class Scalar>
struct ArrayElements {
  const FileHeader& header;
  const Scalar* listed;

  Scalar stored(std::int64_t i, std::int64_t j) const {
    return listed[listed_before(header.symmetry, header.rows, j) + i - first_listed_row(header.symmetry, j)];
  }

  Scalar operator()(std::int64_t i, std::int64_t j) const {
    if (i >= first_listed_row(header.symmetry, j)) return stored(i, j);
    return i == j ? Scalar(0) : mirror_value(header.symmetry, stored(j, i));
  }
};

template <class Scalar>
Listed<Scalar> nonzeros_of(const HostExec& host, const ArrayElements<Scalar>& elements) {
  constexpr std::int64_t run_length = 4096;
  const std::int64_t rows = elements.header.rows;
  const std::int64_t total = rows * elements.header.cols;
  const std::int64_t runs = divide_up(total, run_length);
  const auto visit_run = [&](std::int64_t run, const auto& visit) {
    for (std::int64_t k = run * run_length; k < std::min(total, (run + 1) * run_length); ++k) {
      if (const Scalar value = elements(k % rows, k / rows); value != Scalar(0)) visit(k % rows, k / rows, value);
    }
  };

  const auto before = allocate_zeros<std::int64_t, HostSpace>(host, "lacuna::read::nonzeros_before", runs + 1);
  for_each_index("lacuna::read::count_nonzeros", host, runs,
                 [&](std::int64_t run) { visit_run(run, [&](auto...) { ++before(run); }); });
  const std::int64_t count = counts_to_offsets(host, before.data(), runs);
  Listed<Scalar> nonzeros{allocate_on_host<std::int32_t>("lacuna::coo::row_indices", count),
                          allocate_on_host<std::int32_t>("lacuna::coo::columns", count),
                          allocate_on_host<Scalar>("lacuna::coo::values", count)};
  for_each_index("lacuna::read::list_nonzeros", host, runs, [&](std::int64_t run) {
    std::int64_t k = before(run);
    visit_run(run, [&](std::int64_t row, std::int64_t column, const Scalar& value) {
      nonzeros.rows(k) = static_cast<std::int32_t>(row);
      nonzeros.columns(k) = static_cast<std::int32_t>(column);
      nonzeros.values(k++) = value;
    });
  });
  host.fence("lacuna::read");
  return nonzeros;
}

template <class Scalar>
Listed<Scalar> read_entries(const HostExec& host, OpenFile& file) {
  auto listed = read_listed<Scalar>(host, file);
  TinyValues tiny = std::move(listed.tiny);
  if (file.header.layout == FileLayout::array) listed = nonzeros_of<Scalar>(host, {file.header, listed.values.data()});
  for (std::size_t k = 0; !tiny.suspects.empty() && k < listed.values.size(); ++k) {
    note_value(tiny, listed.rows(k), listed.columns(k), listed.values(k));
  }
  file.require_cleared<Scalar>(tiny);
  return listed;
}

/// Every element, column after column.
template <class Scalar>
Vector<Scalar, HostSpace> expand(const HostExec& host, const FileHeader& header, const Listed<Scalar>& listed) {
  const bool coordinate = header.layout == FileLayout::coordinate;
  if (!coordinate && header.symmetry == FileSymmetry::general) return listed.values;

  auto all = allocate_on_host<Scalar>("lacuna::read::elements", header.rows * header.cols);
  const ArrayElements<Scalar> elements{header, listed.values.data()};
  for_each_index("lacuna::read::expand", host, header.rows * header.cols,
                 [&](std::int64_t k) { all(k) = coordinate ? Scalar(0) : elements(k % header.rows, k / header.rows); });
  host.fence("lacuna::read");
  for (std::size_t k = 0; coordinate && k < listed.values.size(); ++k) {
    all(listed.rows(k) + listed.columns(k) * header.rows) += listed.values(k);
  }
  return all;
}

/// Also fills in the length of a list.
template <class Scalar>
Vector<Scalar, HostSpace> read_elements(const HostExec& host, OpenFile& file) {
  auto listed = read_listed<Scalar>(host, file);
  FileHeader& header = file.header;
  if (header.layout == FileLayout::list) header.rows = static_cast<std::int64_t>(listed.values.size());
  const auto all = expand(host, header, listed);
  TinyValues& tiny = listed.tiny;
  for (std::int64_t k = 0; !tiny.suspects.empty() && k < header.rows * header.cols; ++k) {
    // Vectors side by side may all decay to nothing in the same row.
    if (header.rows > 1 && k < header.rows) tiny.clear(TinyValues::row_key(k));
    note_value(tiny, k % header.rows, k / header.rows, all(k));
  }
  file.require_cleared<Scalar>(tiny);
  return all;
}

}  // namespace
}  // namespace detail

FileReader::FileReader(const std::string& path, ReadOptions options)
    : file_(detail::guard_buffers("opening a file",
                                  [&] { return std::make_unique<detail::OpenFile>(path, std::move(options)); })),
      header_(static_cast<const FileHeader&>(file_->header)) {}

FileReader::FileReader(FileReader&&) noexcept = default;
FileReader& FileReader::operator=(FileReader&&) noexcept = default;
FileReader::~FileReader() = default;

template <class Scalar, class Index, class Exec>
Coo<Scalar, MemorySpaceOf<Exec>, Index> FileReader::read_coo(const Exec& exec) {
  const auto file = detail::take_file(file_);
  file->require_matrix();
  const auto listed = detail::read_entries<Scalar>(detail::host_instance(exec), *file);
  return detail::in_space<MemorySpaceOf<Exec>>(
      exec,
      Coo<Scalar, Kokkos::HostSpace, Index>(header_.rows, header_.cols, listed.rows, listed.columns, listed.values));
}

template <class Scalar, class Exec>
Dense<Scalar, MemorySpaceOf<Exec>> FileReader::read_dense(const Exec& exec) {
  using Space = MemorySpaceOf<Exec>;
  const auto file = detail::take_file(file_);
  const auto all = detail::read_elements<Scalar>(detail::host_instance(exec), *file);
  auto dense =
      detail::allocate_view<Dense<Scalar, Space>>(exec, "lacuna::read::dense", file->header.rows, file->header.cols);
  detail::copy_bytes<Space, Kokkos::HostSpace>(exec, dense.data(), all.data(), all.size() * sizeof(Scalar));
  return dense;
}

template <class Scalar, class Exec>
Vector<Scalar, MemorySpaceOf<Exec>> FileReader::read_vector(const Exec& exec) {
  const auto file = detail::take_file(file_);
  file->require_vector();
  return detail::in_space<MemorySpaceOf<Exec>>(exec, detail::read_elements<Scalar>(detail::host_instance(exec), *file));
}

#define INSTANTIATE(Scalar, Space, Index)                                                                 \
  template Coo<Scalar, Space, Index> FileReader::read_coo<Scalar, Index>(const ExecutionSpaceOf<Space>&); \
  template Dense<Scalar, Space> FileReader::read_dense<Scalar>(const ExecutionSpaceOf<Space>&);           \
  template Vector<Scalar, Space> FileReader::read_vector<Scalar>(const ExecutionSpaceOf<Space>&);
LACUNA_FOR_EACH_COO(INSTANTIATE)

}  // namespace lacuna
