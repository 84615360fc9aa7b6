// From all ranks to rank 0: into its memory, or into a file.
#include "device/instantiate.hpp"
#include "distributed/mpi/messages.hpp"
#include "io/binary/petsc_format.hpp"
#include "io/host.hpp"
#include "io/text/line_writer.hpp"
#include "io/text/output_file.hpp"

#include <lacuna/distributed/files.hpp>
#include <lacuna/distributed/gather.hpp>

#include <algorithm>
#include <numeric>
#include <optional>

namespace lacuna {
namespace detail {

/// On rank 0, the arrays of all ranks one after another, from element `skipped` on.
template <class Value>
Vector<Value, Kokkos::HostSpace> concatenate(const distributed::Communicator& comm, const Value* part,
                                             std::size_t count, std::int64_t skipped = 0) {
  const std::int64_t total = skipped + comm.sum(static_cast<std::int64_t>(count));
  const auto whole =
      comm.together([&] { return allocate_on_host<Value>("lacuna::gather", comm.rank() == 0 ? total : 0); });
  char* next = comm.rank() == 0 ? reinterpret_cast<char*>(whole.data() + skipped) : nullptr;
  collect_bytes(comm, as_bytes(part, count),
                [&](std::string_view bytes) { next = std::copy(bytes.begin(), bytes.end(), next); });
  return whole;
}

template <class Scalar, class Space>
auto part_on_host(const char* call, const ExecutionSpaceOf<Space>& exec, const distributed::Partition& elements,
                  const InputVector<Scalar, Space>& x) {
  return elements.communicator().together([&] {
    require_extent(call, "x", x.view().size(), elements.local_size(), "this rank's part");
    return in_space<Kokkos::HostSpace>(exec, x.view());
  });
}

template <class Scalar, class Space>
Vector<Scalar, Kokkos::HostSpace> gather_parts(const ExecutionSpaceOf<Space>& exec,
                                               const distributed::Partition& elements,
                                               const InputVector<Scalar, Space>& x) {
  const auto part = part_on_host<Scalar, Space>("gather", exec, elements, x);
  return concatenate<Scalar>(elements.communicator(), part.data(), part.size());
}

template <class Scalar, class Space>
void write_parts(const ExecutionSpaceOf<Space>& exec, const distributed::Partition& elements,
                 const InputVector<Scalar, Space>& x, const std::string& path) {
  const auto& comm = elements.communicator();
  const auto part = part_on_host<Scalar, Space>("write_vector", exec, elements, x);
  const FileHeader header{.layout = FileLayout::array,
                          .field = is_complex<Scalar> ? FileField::complex : FileField::real,
                          .rows = elements.global_size(),
                          .cols = 1};
  PetscBytes petsc{petsc_index_bytes_of_name(broadcast_text(comm.get(), 0, path)), is_complex<Scalar>};
  const bool is_binary = petsc.index_bytes > 0;
  std::string text;
  std::optional<OutputFile> file;
  comm.together([&] {
    if (comm.rank() == 0) {
      if (petsc.index_bytes == 4) require_offsets_hold("write_vector to .petsc", header.rows, 4);
      file.emplace(path);
      is_binary ? petsc.start_vector(header.rows) : void(text = header_lines(header));
    }
    for (std::int64_t i = 0; i < elements.local_size(); ++i) {
      const RealOf<Scalar> real = Kokkos::real(part(i));
      const RealOf<Scalar> imaginary = Kokkos::imag(part(i));
      is_binary ? petsc.add_value(real, imaginary)
                : append_line(text, header, elements.first() + i, 0, real, imaginary);
    }
  });
  collect_bytes(comm, is_binary ? petsc.bytes : text, [&](std::string_view bytes) { file.value().write(bytes); });
  comm.together([&] {
    if (file) file->commit();
  });
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Kokkos::HostSpace, Index, Offset> distributed::gather(const ExecutionSpaceOf<Space>& exec,
                                                                  const Matrix<Scalar, Space, Index, Offset>& A) {
  using namespace detail;
  using Kokkos::HostSpace;
  const Communicator& comm = A.communicator();
  std::vector<Offset> lengths;
  std::vector<Index> columns;
  std::vector<Scalar> values;
  comm.together([&] {
    require_dimensions("gather", A.global_rows(), A.global_cols());
    require_offsets_hold("gather", A.global_nnz(), sizeof(Offset));
    const auto local = in_space<HostSpace>(exec, A.local_block());
    const auto ghost = in_space<HostSpace>(exec, A.ghost_block());
    const auto boundary = in_space<HostSpace>(exec, A.boundary_rows());
    const std::int64_t first = A.column_partition().first();
    const auto ghost_column = [&](Offset k) { return A.ghost_columns()[ghost.columns()(k)]; };
    const auto add = [&](std::int64_t column, const Scalar& value) {
      ++lengths.back();
      columns.push_back(static_cast<Index>(column));
      values.push_back(value);
    };
    Offset next = 0;
    for (Index row = 0, place = 0; row < local.rows(); ++row) {
      lengths.push_back(0);
      if (place < ghost.rows() && boundary(place) == row) ++place;
      const Offset end = ghost.offsets()(place);
      for (; next < end && ghost_column(next) < first; ++next) add(ghost_column(next), ghost.values()(next));
      for (Offset k = local.offsets()(row); k < local.offsets()(row + 1); ++k) {
        add(first + local.columns()(k), local.values()(k));
      }
      for (; next < end; ++next) add(ghost_column(next), ghost.values()(next));
    }
  });
  const auto offsets = concatenate(comm, lengths.data(), lengths.size(), 1);
  const auto all_columns = concatenate(comm, columns.data(), columns.size());
  const auto all_values = concatenate(comm, values.data(), values.size());
  if (comm.rank() != 0) return {};
  offsets(0) = 0;
  std::partial_sum(offsets.data(), offsets.data() + offsets.size(), offsets.data());
  return {A.global_rows(), A.global_cols(), offsets, all_columns, all_values};
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                             \
  template Csr<Scalar, Kokkos::HostSpace, Index, Offset> distributed::gather( \
      const ExecutionSpaceOf<Space>&, const Matrix<Scalar, Space, Index, Offset>&);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

#define INSTANTIATE_VECTOR(Scalar, Space)                                                                         \
  template Vector<Scalar, Kokkos::HostSpace> detail::gather_parts<Scalar, Space>(                                 \
      const ExecutionSpaceOf<Space>&, const distributed::Partition&, const InputVector<Scalar, Space>&);          \
  template void detail::write_parts<Scalar, Space>(const ExecutionSpaceOf<Space>&, const distributed::Partition&, \
                                                   const InputVector<Scalar, Space>&, const std::string&);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE_VECTOR)

}  // namespace lacuna
