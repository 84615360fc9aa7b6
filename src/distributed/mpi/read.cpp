#include "device/instantiate.hpp"
#include "distributed/mpi/entry_stream.hpp"
#include "distributed/mpi/messages.hpp"
#include "distributed/parts.hpp"
#include "io/own_rows.hpp"

#include <lacuna/distributed/files.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

namespace lacuna {
namespace detail {

/// Rank 0 parses a file and deals out each block's entries to the owners of their rows.
template <class Scalar>
class Dealer {
 public:
  using Entry = FileEntry<Scalar>;
  using Entries = std::vector<Entry>;

  explicit Dealer(distributed::Partition rows) : rows_(std::move(rows)) {}

  /// Rank 0 opens it.
  std::optional<EntryStream<Scalar>> stream;

  /// On rank 0, once all is dealt.
  TinyValues tiny_values() const {
    return rows_.ranks().together([&] { return stream ? stream->parser().tiny_values() : TinyValues(); });
  }

  /// Rank 0 calls `admit(entry)`, which may change an entry, and returns whether it is wanted. Each rank calls
  /// `keep(entries)` with its share of each block, in the file's order.
  template <class Admit, class Keep>
  void deal(const Admit& admit, const Keep& keep) {
    const auto& comm = rows_.communicator();
    Entries arrived;
    while (true) {
      comm.together([&] {
        if (!arrived.empty()) keep(std::move(arrived));
        if (comm.rank() == 0) sort_next_block(admit);
      });
      int bytes = 0;
      check_mpi(MPI_Scatter(bytes_.data(), 1, MPI_INT, &bytes, 1, MPI_INT, 0, comm.get()), "MPI_Scatter");
      if (bytes == at_end) return;
      comm.together([&] { arrived = Entries(bytes / sizeof(Entry)); });
      check_mpi(MPI_Scatterv(sorted_.data(), bytes_.data(), starts_.data(), MPI_BYTE, arrived.data(), bytes, MPI_BYTE,
                             0, comm.get()),
                "MPI_Scatterv");
    }
  }

 private:
  static constexpr int at_end = -1;

  template <class Admit>
  void sort_next_block(const Admit& admit) {
    listed_.clear();
    const bool more = stream.value().next_block([&](Entry entry) {
      if (admit(entry)) listed_.push_back(entry);
    });
    bytes_.assign(rows_.communicator().size(), more ? 0 : at_end);
    if (!more) return;
    if (listed_.size() > INT32_MAX / sizeof(Entry)) {
      throw OverflowError("FileReader: a block of the file is too large to send; read it with fewer threads");
    }
    for (const Entry& entry : listed_) bytes_[rows_.owner(entry.row)] += sizeof(Entry);
    starts_.resize(bytes_.size());
    std::exclusive_scan(bytes_.begin(), bytes_.end(), starts_.begin(), 0);
    std::vector<int> filled(bytes_.size());
    sorted_.resize(listed_.size());
    for (const Entry& entry : listed_) {
      const int owner = rows_.owner(entry.row);
      sorted_[starts_[owner] / sizeof(Entry) + filled[owner]++] = entry;
    }
  }

  distributed::Partition rows_;
  Entries listed_;
  Entries sorted_;
  std::vector<int> bytes_;
  std::vector<int> starts_;
};

/// What BodyParser::check_triangles does for one process: no position may be both listed and a mirror image.
template <class Scalar>
void check_triangles(const distributed::Communicator& comm, const Dealer<Scalar>& dealer,
                     const std::vector<std::vector<FileEntry<Scalar>>>& blocks) {
  if (comm.sum(std::int64_t{comm.rank() == 0 && dealer.stream->parser().uses_both_triangles()}) == 0) return;
  constexpr std::int64_t none = INT64_MAX;
  const std::int64_t own_doubled = comm.together([&] {
    const auto visit_upper = [&](bool images, const auto& visit) {
      for (const auto& block : blocks) {
        for (const auto& entry : block) {
          if (entry.row < entry.column && entry.is_mirror_image == images) visit((entry.row << 32U) + entry.column);
        }
      }
    };
    std::vector<std::int64_t> listed;
    visit_upper(false, [&](std::int64_t position) { listed.push_back(position); });
    std::sort(listed.begin(), listed.end());
    std::int64_t first = none;
    visit_upper(true, [&](std::int64_t position) {
      if (std::binary_search(listed.begin(), listed.end(), position)) first = std::min(first, position);
    });
    return first;
  });
  const std::int64_t doubled = reduced(comm.get(), own_doubled, MPI_MIN);
  comm.together([&] {
    if (comm.rank() == 0 && doubled != none)
      dealer.stream->parser().refuse_mirror_image(doubled >> 32U, doubled & INT32_MAX);
  });
}

/// Refuses a row, column or vector whose values are all too small. Rank 0 has the file and the suspects, and
/// `note_own(tiny)` shows them this rank's values.
template <class Scalar, class NoteOwn>
void check_range(const distributed::Communicator& comm, const OpenFile* file, TinyValues tiny,
                 const NoteOwn& note_own) {
  const std::int64_t count = comm.sum(std::int64_t{std::ssize(tiny.suspects)});
  if (count == 0) return;
  comm.together([&] { tiny.suspects.resize(count); });
  const auto numbers = static_cast<int>(2 * count);
  check_mpi(MPI_Bcast(tiny.suspects.data(), numbers, MPI_INT64_T, 0, comm.get()), "MPI_Bcast");
  note_own(tiny);
  // The keys are the same on all ranks, and the line of a suspect that any rank has cleared is 0.
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, tiny.suspects.data(), numbers, MPI_INT64_T, MPI_MIN, comm.get()),
            "MPI_Allreduce");
  comm.together([&] {
    if (comm.rank() == 0) file->require_cleared<Scalar>(tiny);
  });
}

/// Calls `take(entry)` for this rank's rows of a binary file, and returns on rank 0 the suspects of all ranks.
template <class Scalar, class Take>
TinyValues take_own_rows(PetscFile& file, const distributed::Partition& rows, const Take& take) {
  const auto& comm = rows.communicator();
  const Listed<Scalar> own = read_own_rows<Scalar>(file, rows);
  comm.together([&] {
    for (std::int64_t k = 0; k < std::ssize(own.values); ++k) {
      const auto [row, column] = position_of(own, k, rows);
      take(FileEntry<Scalar>{row, static_cast<std::int32_t>(column), false, own.values(k)});
    }
  });
  std::string bytes;
  collect_bytes(comm, as_bytes(own.tiny.suspects.data(), own.tiny.suspects.size()),
                [&](std::string_view piece) { bytes += piece; });
  return comm.together([&] {
    TinyValues all{std::vector<TinyValues::Suspect>(bytes.size() / sizeof(TinyValues::Suspect))};
    bytes.copy(reinterpret_cast<char*>(all.suspects.data()), bytes.size());
    all.sort();
    return all;
  });
}

/// On rank 0. A list has `listed` elements, and `first` is the vector's first.
inline void require_length(const OpenFile& file, std::int64_t listed, bool single, double first, std::int64_t wanted) {
  const bool is_list = file.header.layout == FileLayout::list;
  const std::int64_t length = is_list ? listed : file.header.rows * (single ? file.header.cols : 1);
  if (length == wanted) return;
  const bool could_have_header = is_list && length == wanted + 1 && first == std::trunc(first);
  throw ShapeError(
      message(file.input.name(), ": ", file.options.label.empty() ? "the vector" : file.options.label, " has ", length,
              " elements but needs ", wanted, ", the size over all ranks",
              could_have_header ? "; if its first line is a header, like the 0 from pandas, remove it" : ""));
}

/// Releases the blocks one by one.
template <class Scalar>
Coo<Scalar, Kokkos::HostSpace> join_blocks(std::vector<std::vector<FileEntry<Scalar>>>& blocks,
                                           const distributed::Partition& rows, std::int64_t cols) {
  std::int64_t count = 0;
  for (const auto& block : blocks) count += std::ssize(block);
  const auto row_indices = allocate_on_host<std::int32_t>("lacuna::coo::row_indices", count);
  const auto columns = allocate_on_host<std::int32_t>("lacuna::coo::columns", count);
  const auto values = allocate_on_host<Scalar>("lacuna::coo::values", count);
  const std::int64_t first = rows.first();
  std::int64_t k = 0;
  for (auto& block : blocks) {
    for (const auto& entry : std::exchange(block, {})) {
      row_indices(k) = static_cast<std::int32_t>(entry.row - first);
      columns(k) = entry.column;
      values(k++) = entry.value;
    }
  }
  return {rows.local_size(), cols, row_indices, columns, values};
}

}  // namespace detail

namespace distributed {

FileReader::FileReader(const Communicator& comm, const std::string& path, ReadOptions options) : comm_(comm) {
  comm.together([&] {
    if (comm.rank() != 0) return;
    file_ = std::make_unique<detail::OpenFile>(path, options);
    header_ = static_cast<const FileHeader&>(file_->header);
  });
  detail::check_mpi(MPI_Bcast(&header_, sizeof(header_), MPI_BYTE, 0, comm.get()), "MPI_Bcast");
  if (!header_.is_petsc_binary) return;
  const std::string first_path = detail::broadcast_text(comm.get(), 0, path);
  const bool prefers_vectors = comm.sum(std::int64_t{comm.rank() == 0 && options.prefers_vectors}) > 0;
  comm.together([&] {
    petsc_ = file_ ? std::move(file_->petsc) : std::make_unique<detail::PetscFile>(first_path, prefers_vectors);
    const FileHeader& own = petsc_->header();
    if (own.rows != header_.rows || own.cols != header_.cols || own.entries != header_.entries)
      petsc_->fail("this rank sees another file of that name than rank 0 does");
  });
}

FileReader::FileReader(FileReader&&) noexcept = default;
FileReader& FileReader::operator=(FileReader&&) noexcept = default;
FileReader::~FileReader() = default;

template <class Scalar, class Index, class Offset, class Exec>
Matrix<Scalar, MemorySpaceOf<Exec>, Index, Offset> FileReader::read_matrix(const Exec& exec, const Partition& rows,
                                                                           const Partition& cols) {
  using namespace detail;
  std::unique_ptr<OpenFile> file;
  Dealer<Scalar> dealer(rows);
  comm_.together([&] {
    require_same_ranks("FileReader", comm_, rows.communicator());
    if (comm_.rank() != 0) return;
    if (file_) file_->require_matrix();
    require_size("FileReader", "the partition", rows.global_size(), cols.global_size(), header_.rows, header_.cols);
    file = take_file(file_);
    file->require_field_fits(is_complex<Scalar>);
    if (!petsc_) dealer.stream.emplace(host_instance(exec), *file);
  });
  std::vector<std::vector<FileEntry<Scalar>>> blocks(1);
  const bool keeps_zeros = header_.layout == FileLayout::coordinate;
  const auto admit = [&](const FileEntry<Scalar>& entry) { return keeps_zeros || entry.value != Scalar(0); };
  TinyValues suspects;
  if (petsc_) {
    suspects = take_own_rows<Scalar>(*petsc_, rows, [&](const FileEntry<Scalar>& entry) {
      if (admit(entry)) blocks[0].push_back(entry);
    });
  } else {
    dealer.deal(admit, [&](std::vector<FileEntry<Scalar>>&& block) { blocks.push_back(std::move(block)); });
    check_triangles(comm_, dealer, blocks);
    suspects = dealer.tiny_values();
  }
  check_range<Scalar>(comm_, file.get(), suspects, [&](TinyValues& tiny) {
    for (const auto& block : blocks) {
      for (const auto& entry : block) note_value(tiny, entry.row, entry.column, entry.value);
    }
  });

  const auto [own, columns] = comm_.together([&] {
    auto entries = in_space<MemorySpaceOf<Exec>>(exec, join_blocks(blocks, rows, header_.cols));
    const auto sorted = to_csr<Offset>(exec, std::move(entries));
    return std::pair(sorted, as_global(exec, sorted.columns()));
  });
  return {exec, rows, cols, own.offsets(), columns, own.values()};
}

template <class Scalar, class Exec>
Vector<Scalar, MemorySpaceOf<Exec>> FileReader::read_columns(const Exec& exec, const Partition& rows, bool single) {
  using namespace detail;
  const std::int64_t length = rows.local_size();
  const std::int64_t count = single ? 1 : header_.cols;
  std::unique_ptr<OpenFile> file;
  Dealer<Scalar> dealer(rows);
  Vector<Scalar, Kokkos::HostSpace> part;
  comm_.together([&] {
    require_same_ranks("FileReader", comm_, rows.communicator());
    if (comm_.rank() == 0) {
      if (file_ && single) file_->require_vector();
      file = take_file(file_);
      file->require_field_fits(is_complex<Scalar>);
      if (petsc_) {
        // The ranks read by the file's rows, so a single vector cannot lie along one.
        for (const bool as_one : {false, single}) require_length(*file, 0, as_one, 0, rows.global_size());
      } else {
        dealer.stream.emplace(host_instance(exec), *file);
      }
    }
    part = allocate_on_host<Scalar>("lacuna::read::elements", length * count);
    std::fill_n(part.data(), part.size(), Scalar(0));
  });
  const bool sums = header_.layout == FileLayout::coordinate;
  const auto store = [&](const FileEntry<Scalar>& entry) {
    Scalar& element = part(entry.row - rows.first() + entry.column * length);
    element = sums ? element + entry.value : entry.value;
  };
  double first = 0;
  const auto admit = [&](FileEntry<Scalar>& entry) {
    if (entry.row == 0) first = Kokkos::real(entry.value);
    if (single) entry.row += std::exchange(entry.column, 0);
    return entry.row < rows.global_size();
  };
  if (!petsc_) dealer.deal(admit, [&](const auto& block) { std::ranges::for_each(block, store); });
  const TinyValues suspects = petsc_ ? take_own_rows<Scalar>(*petsc_, rows, store) : dealer.tiny_values();
  check_range<Scalar>(comm_, file.get(), suspects, [&](TinyValues& tiny) {
    // Vectors side by side may all decay to nothing in the same row.
    for (std::int64_t i = 0; count > 1 && i < length; ++i) tiny.clear(TinyValues::row_key(rows.first() + i));
    // The first element lies in a single vector's one row or column, and so stands for all.
    for (std::int64_t k = 0; k < length * count; ++k) note_value(tiny, 0, k / length, part(k));
  });
  return comm_.together([&] {
    if (dealer.stream) require_length(*file, dealer.stream->parser().entries(), single, first, rows.global_size());
    return in_space<MemorySpaceOf<Exec>>(exec, part);
  });
}

template <class Scalar, class Exec>
Vector<Scalar, MemorySpaceOf<Exec>> FileReader::read_vector(const Exec& exec, const Partition& elements) {
  return read_columns<Scalar>(exec, elements, true);
}

template <class Scalar, class Exec>
Dense<Scalar, MemorySpaceOf<Exec>> FileReader::read_dense(const Exec& exec, const Partition& rows) {
  using Space = MemorySpaceOf<Exec>;
  const auto elements = read_columns<Scalar>(exec, rows, false);
  return comm_.together([&] {
    auto columns =
        detail::allocate_view<Dense<Scalar, Space>>(exec, "lacuna::read::columns", rows.local_size(), header_.cols);
    detail::copy_bytes<Space, Space>(exec, columns.data(), elements.data(), elements.size() * sizeof(Scalar));
    return columns;
  });
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                                               \
  template Matrix<Scalar, Space, Index, Offset> FileReader::read_matrix<Scalar, Index, Offset>( \
      const ExecutionSpaceOf<Space>&, const Partition&, const Partition&);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

#define INSTANTIATE_VECTOR(Scalar, Space, Index)                                                                    \
  template Vector<Scalar, Space> FileReader::read_vector<Scalar>(const ExecutionSpaceOf<Space>&, const Partition&); \
  template Dense<Scalar, Space> FileReader::read_dense<Scalar>(const ExecutionSpaceOf<Space>&, const Partition&);
LACUNA_FOR_EACH_COO(INSTANTIATE_VECTOR)

}  // namespace distributed
}  // namespace lacuna
