#include "bindings/petsc/mirror.hpp"

#include "bindings/petsc/vectors.hpp"
#include "device/hash.hpp"
#include "distributed/route.hpp"
#include "matrix/formats/fingerprint.hpp"

#include <lacuna/distributed/matrix.hpp>

#include <petsc/private/petscimpl.h>

#include <vector>

namespace lacuna::petsc {
namespace {

bool has_base_type(Mat A, MatType type) {
  PetscBool matches = PETSC_FALSE;
  check(PetscObjectBaseTypeCompare(as_object(A), type, &matches));
  return matches == PETSC_TRUE;
}

template <class Value>
lacuna_array array_of(const std::vector<Value>& list) {
  return lacuna_host_array(c::type_of<Value>, list.data(), std::ssize(list));
}

/// This rank's rows on the host, with global columns.
struct HostRows {
  std::vector<std::int64_t> offsets = {0};
  std::vector<std::int64_t> columns;
  std::vector<Scalar> values;

  explicit HostRows(Mat A) {
    const auto is_of = [&](std::initializer_list<MatType> types) {
      return std::ranges::any_of(types, [&](MatType type) { return has_base_type(A, type); });
    };
    if (is_of({MATSEQAIJ, MATMPIAIJ, MATSEQBAIJ, MATMPIBAIJ})) {
      read(A);
    } else if (is_of({MATSEQSBAIJ, MATMPISBAIJ, MATSEQSELL, MATMPISELL, MATSEQDENSE, MATMPIDENSE, MATNEST, MATIS})) {
      Mat converted = nullptr;
      check(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &converted));
      const std::unique_ptr<Mat, PetscErrorCode (*)(Mat*)> owner(&converted, MatDestroy);
      read(converted);
    } else {
      MatType type = nullptr;
      check(MatGetType(A, &type));
      throw ArgumentError(
          detail::message("a matrix of the type ", type,
                          " has no entries to build from; give KSPSetOperators an assembled one as Pmat"));
    }
  }

  std::uint64_t hash() const {
    std::uint64_t sum = 0;
    for (const auto* const list : {&offsets, &columns}) {
      for (const std::int64_t number : *list) sum = detail::scramble(sum + 1) + number;
    }
    return sum;
  }

 private:
  void read(Mat A) {
    PetscInt first = 0;
    PetscInt end = 0;
    MatInfo info;
    check(MatGetOwnershipRange(A, &first, &end));
    check(MatGetInfo(A, MAT_LOCAL, &info));
    columns.reserve(static_cast<std::size_t>(info.nz_used));
    values.reserve(columns.capacity());
    for (PetscInt row = first; row < end; ++row) {
      PetscInt length = 0;
      const PetscInt* places = nullptr;
      const PetscScalar* numbers = nullptr;
      check(MatGetRow(A, row, &length, &places, &numbers));
      columns.insert(columns.end(), places, places + length);
      values.insert(values.end(), numbers, numbers + length);
      offsets.push_back(std::ssize(columns));
      check(MatRestoreRow(A, row, &length, &places, &numbers));
    }
  }
};

/// Those of a sequential AIJ matrix, if Lacuna can reach them.
std::optional<c::GivenMatrix> own_arrays(Mat A, PetscInt rows, PetscInt cols) {
  if (!has_base_type(A, MATSEQAIJ)) return std::nullopt;
  const PetscInt* offsets = nullptr;
  const PetscInt* columns = nullptr;
  PetscScalar* values = nullptr;
  PetscMemType memory = PETSC_MEMTYPE_HOST;
  MatInfo info;
  check(MatSeqAIJGetCSRAndMemType(A, &offsets, &columns, &values, &memory));
  check(MatGetInfo(A, MAT_LOCAL, &info));
  if (!PetscMemTypeHost(memory) && !detail::is_gpu<Exec>) return std::nullopt;
  const auto entries = static_cast<std::int64_t>(info.nz_used);
  constexpr lacuna_type index = sizeof(PetscInt) == 4 ? LACUNA_INT32 : LACUNA_INT64;
  return c::GivenMatrix{rows,
                        cols,
                        0,
                        array_in(memory, index, offsets, rows + 1),
                        array_in(memory, index, columns, entries),
                        array_in(memory, c::type_of<Scalar>, values, entries),
                        LACUNA_DEVICE};
}

}  // namespace

Mirror::Change Mirror::follow(const distributed::Communicator& comm, Mat A, c::Storage storage) {
  PetscObjectId id = 0;
  PetscObjectState state = 0;
  PetscBool is_assembled = PETSC_FALSE;
  check(PetscObjectGetId(as_object(A), &id));
  check(PetscObjectStateGet(as_object(A), &state));
  check(MatAssembled(A, &is_assembled));
  const bool is_known = pattern_ && id == id_ && state == state_ && (storage == c::Storage::wrap || !shares_values());
  comm.together([&] {
    if (is_assembled == PETSC_FALSE) throw ArgumentError("the matrix is not assembled; call MatAssemblyEnd first");
  });
  if (comm.sum(std::int64_t{!is_known}) == 0) return Change::none;
  const Change change = comm.size() == 1 ? follow_alone(A, storage) : follow_spread(comm, A);
  id_ = id;
  state_ = state;
  return change;
}

Mirror::Change Mirror::follow_alone(Mat A, c::Storage storage) {
  PetscInt rows = 0;
  PetscInt cols = 0;
  check(MatGetSize(A, &rows, &cols));
  std::optional<c::GivenMatrix> given = own_arrays(A, rows, cols);
  std::optional<HostRows> read;
  if (!given) {
    read.emplace(A);
    given = {rows, cols, 0, array_of(read->offsets), array_of(read->columns), array_of(read->values), LACUNA_DEVICE};
  }
  const auto earlier = std::pair(pattern_, shared_);
  std::visit(
      [&]<class Sparse>(const std::shared_ptr<c::Stored<Sparse>>& stored) {
        if constexpr (std::is_same_v<typename Sparse::scalar_type, Scalar> &&
                      std::is_same_v<typename Sparse::memory_space, Space>) {
          matrix_ = stored->whole();
          pattern_ = detail::fingerprint(Exec(), stored->csr).hash + detail::scramble(rows) + cols;
          shared_ = {};
          if (stored->is_wrapped) shared_ = {given->rows_as.data, given->columns.data, given->values.data};
        }
      },
      c::check_and_store(*given, LACUNA_INT32, read ? c::Storage::copy : storage));
  // Arrays that were shared and have moved may be gone.
  return earlier == std::pair(pattern_, shared_) ? Change::values : Change::pattern;
}

Mirror::Change Mirror::follow_spread(const distributed::Communicator& comm, Mat A) {
  const HostRows own = comm.together([&] { return HostRows(A); });
  c::Staging<Scalar, Space> staging;
  const auto values = comm.together([&] { return staging.open(array_of(own.values)); });
  const std::uint64_t pattern = own.hash();
  if (comm.sum(std::int64_t{pattern_ != pattern}) == 0) {
    take_values_(values);
    return Change::values;
  }

  PetscInt rows = 0;
  PetscInt cols = 0;
  check(MatGetLocalSize(A, &rows, &cols));
  const auto spread = [&]<class Offset>(Offset) {
    const auto indices = comm.together([&] {
      detail::require_offsets_hold("the matrix", own.offsets.back(), sizeof(Offset));
      const std::vector<Offset> offsets(own.offsets.begin(), own.offsets.end());
      return std::pair(detail::list_on_device<Space>(Exec(), offsets),
                       c::Staging<std::int64_t, Space>().open(array_of(own.columns)));
    });
    distributed::Matrix<Scalar, Space, std::int32_t, Offset> whole(Exec(), Partition(comm, rows), Partition(comm, cols),
                                                                   indices.first, indices.second, values);
    matrix_ = whole;
    take_values_ = [whole](const Vector<Scalar, Space>& given) mutable { whole.update_values(Exec(), given); };
  };
  using Wide = detail::WidestOffset<Scalar, std::int32_t>;
  if constexpr (is_compiled<Scalar> && sizeof(Wide) > sizeof(std::int32_t)) {
    comm.max(static_cast<double>(own.offsets.back())) > INT32_MAX / 2 ? spread(Wide()) : spread(std::int32_t{});
  } else {
    spread(Wide());
  }
  pattern_ = pattern;
  return Change::pattern;
}

}  // namespace lacuna::petsc
