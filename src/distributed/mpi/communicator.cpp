#include "base/message.hpp"
#include "distributed/mpi/messages.hpp"

#include <lacuna/distributed/communicator.hpp>
#include <lacuna/error.hpp>

#include <array>
#include <new>

namespace lacuna::distributed {
namespace {

using detail::check_mpi;
using detail::message;
using detail::mpi_is_running;
using detail::reduce_in_place;
using detail::reduced;

/// Positive, and 0 for no text.
std::int64_t hash_of(const std::string& text) {
  std::uint64_t hash = 0;
  for (const char character : text) hash = (hash + static_cast<unsigned char>(character) + 1) * 0x9e3779b97f4a7c15U;
  return text.empty() ? 0 : static_cast<std::int64_t>(hash >> 2U) + 1;
}

enum class Kind { foreign, error, argument, shape, structure, pivot, overflow, memory, padding, mpi, file, parse };

/// An exception in a form that can be sent.
struct Failure {
  Kind kind = Kind::foreign;
  std::int64_t number = -1;  ///< Its row, line or bytes.
  std::string text = {};

  static Failure of(const std::exception_ptr& thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const ArgumentError& error) {
      return {Kind::argument, -1, error.what()};
    } catch (const ShapeError& error) {
      return {Kind::shape, -1, error.what()};
    } catch (const StructureError& error) {
      return {Kind::structure, error.row(), error.what()};
    } catch (const PivotError& error) {
      return {Kind::pivot, error.row(), error.what()};
    } catch (const OverflowError& error) {
      return {Kind::overflow, -1, error.what()};
    } catch (const MemoryError& error) {
      return {Kind::memory, -1, error.what()};
    } catch (const PaddingError& error) {
      return {Kind::padding, error.bytes(), error.what()};
    } catch (const CommunicationError& error) {
      return {Kind::mpi, -1, error.what()};
    } catch (const ParseError& error) {
      return {Kind::parse, error.line(), error.what()};
    } catch (const FileError& error) {
      return {Kind::file, -1, error.what()};
    } catch (const Error& error) {
      return {Kind::error, -1, error.what()};
    } catch (const std::bad_alloc&) {
      return {Kind::memory, -1, "out of host memory"};
    } catch (const std::exception& error) {
      return {Kind::foreign, -1, detail::one_line(error.what())};
    } catch (...) {
      return {Kind::foreign, -1, "an exception of an unknown type"};
    }
  }

  void name_rank(int rank, std::optional<std::int64_t> first_row) {
    constexpr std::string_view start = " (on rank ";
    // Only one rank opens a file, and an earlier agreement has named the right one.
    if (kind == Kind::file || kind == Kind::parse || text.find(start) != std::string::npos) return;
    text += message(start, rank);
    if ((kind == Kind::structure || kind == Kind::pivot) && number >= 0 && first_row.value_or(0) > 0) {
      text += message(", whose row ", number, " is row ", number + *first_row, " of the whole matrix");
      number += *first_row;
    }
    text += ')';
  }

  [[noreturn]] void raise() const {
    switch (kind) {
      case Kind::argument: throw ArgumentError(text);
      case Kind::shape: throw ShapeError(text);
      case Kind::structure: throw StructureError(text, number);
      case Kind::pivot: throw PivotError(text, number);
      case Kind::overflow: throw OverflowError(text);
      case Kind::memory: throw MemoryError(text);
      case Kind::padding: throw PaddingError(text, number);
      case Kind::mpi: throw CommunicationError(text);
      case Kind::file: throw FileError(text);
      case Kind::parse: throw ParseError(text, number);
      default: throw Error(text);
    }
  }
};

}  // namespace

Communicator::Communicator(MPI_Comm comm) {
  if (!mpi_is_running()) throw ArgumentError("Communicator: MPI is not running; the caller must call MPI_Init first");
  if (comm == MPI_COMM_NULL) throw ArgumentError("Communicator: the communicator is MPI_COMM_NULL");
  int is_inter = 0;
  check_mpi(MPI_Comm_test_inter(comm, &is_inter), "MPI_Comm_test_inter");
  if (is_inter != 0) throw ArgumentError("Communicator: an intercommunicator cannot hold a matrix");
  shared_ = std::shared_ptr<Shared>(new Shared, [](Shared* last) {
    if (last->comm != MPI_COMM_NULL && mpi_is_running()) MPI_Comm_free(&last->comm);
    delete last;
  });
  check_mpi(MPI_Comm_dup(comm, &shared_->comm), "MPI_Comm_dup");
  MPI_Comm_set_errhandler(get(), MPI_ERRORS_RETURN);
  MPI_Comm_rank(get(), &rank_);
  MPI_Comm_size(get(), &size_);
}

void Communicator::agree(const std::exception_ptr& failure, const std::string& settings,
                         std::optional<std::int64_t> first_row) const {
  if (size_ == 1 && !failure) return;
  if (failure && failure == shared_->agreed) std::rethrow_exception(failure);
  try {
    compare(failure, settings, first_row);
  } catch (...) {
    shared_->agreed = std::current_exception();
    throw;
  }
}

MPI_Comm Communicator::resume() const {
  shared_->agreed = nullptr;
  return get();
}

void Communicator::compare(const std::exception_ptr& failure, const std::string& settings,
                           std::optional<std::int64_t> first_row) const {
  if (!mpi_is_running()) throw ArgumentError("MPI has been finalised, so a distributed object can only be destroyed");
  Failure own = failure ? Failure::of(failure) : Failure();
  const std::int64_t cause = hash_of(own.text);
  const std::int64_t given = hash_of(settings);
  std::array<std::int64_t, 5> least = {failure ? rank_ : size_, cause, -cause, given, -given};
  reduce_in_place<std::int64_t>(resume(), least, MPI_MIN);
  const auto [culprit, least_cause, most_cause, least_given, most_given] = least;

  if (culprit < size_) {
    const bool is_foreign = failure && own.kind == Kind::foreign;
    // A failure that all have needs no rank, and has often been agreed on before.
    if (least_cause != -most_cause || least_cause == 0) {
      own.name_rank(rank_, first_row);
      std::array<std::int64_t, 2> numbers = {static_cast<std::int64_t>(own.kind), own.number};
      check_mpi(MPI_Bcast(numbers.data(), 2, MPI_INT64_T, static_cast<int>(culprit), get()), "MPI_Bcast");
      own = {static_cast<Kind>(numbers[0]), numbers[1],
             detail::broadcast_text(get(), static_cast<int>(culprit), own.text)};
    }
    if (is_foreign) std::rethrow_exception(failure);
    own.raise();
  }
  if (least_given == -most_given) return;
  const std::string first = detail::broadcast_text(get(), 0, settings);
  const auto other = reduced<std::int64_t>(get(), settings == first ? size_ : rank_, MPI_MIN);
  const std::string second = detail::broadcast_text(get(), static_cast<int>(other), settings);
  const auto shown = [](const std::string& text) { return text.empty() ? "another call" : detail::one_line(text); };
  throw ArgumentError(
      message("the ranks must agree, but rank 0 has ", shown(first), " and rank ", other, " has ", shown(second)));
}

std::int64_t Communicator::sum(std::int64_t share) const { return reduced(resume(), share, MPI_SUM); }
double Communicator::sum(double share) const { return reduced(resume(), share, MPI_SUM); }
void Communicator::sum_each(std::span<float> shares) const { reduce_in_place(resume(), shares, MPI_SUM); }
void Communicator::sum_each(std::span<double> shares) const { reduce_in_place(resume(), shares, MPI_SUM); }
double Communicator::max(double value) const { return reduced(resume(), value, MPI_MAX); }

void Communicator::all_to_all(std::span<const std::int64_t> to_each, std::span<std::int64_t> from_each) const {
  agree(nullptr);
  check_mpi(MPI_Alltoall(to_each.data(), 1, MPI_INT64_T, from_each.data(), 1, MPI_INT64_T, get()), "MPI_Alltoall");
}

void Communicator::exchange(const std::vector<detail::Channel>& outgoing, const void* from,
                            const std::vector<detail::Channel>& incoming, void* to, std::size_t element_bytes) const {
  MPI_Datatype element = MPI_DATATYPE_NULL;
  check_mpi(MPI_Type_contiguous(static_cast<int>(element_bytes), MPI_BYTE, &element), "MPI_Type_contiguous");
  const std::unique_ptr<MPI_Datatype, int (*)(MPI_Datatype*)> freed(&element, MPI_Type_free);
  check_mpi(MPI_Type_commit(&element), "MPI_Type_commit");
  detail::Messages messages(*this, outgoing, incoming, element, detail::set_up_tag);
  agree(nullptr);
  messages.start(from, to);
  messages.wait();
}

}  // namespace lacuna::distributed
