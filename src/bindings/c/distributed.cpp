// Matrices over MPI. Both forms become a list of entries, for which the library sorts, sums and sends.
#include "base/message.hpp"
#include "bindings/c/matrix.hpp"
#include "distributed/mpi/messages.hpp"
#include "distributed/route.hpp"

#include <lacuna/lacuna_mpi.h>
#include <lacuna/distributed/assembly_plan.hpp>

#include <algorithm>

namespace lacuna::c {
namespace {

enum class RowsAs { offsets, indices };

/// Counted from 0, in host memory.
struct Positions {
  std::vector<std::int64_t> rows;
  std::vector<std::int64_t> columns;
};

std::vector<std::int64_t> integers_in(const lacuna_array& array) {
  const auto copy = [&]<class Integer>(Integer) {
    std::vector<Integer> list(array.size);
    copy_array(lacuna_host_array(array.type, list.data(), array.size), array);
    return std::vector<std::int64_t>(list.begin(), list.end());
  };
  return array.type == LACUNA_INT32 ? copy(std::int32_t{}) : copy(std::int64_t{});
}

/// A zero among indices that count from 1 is more likely a wrong base than an entry to skip.
std::vector<std::int64_t> indices_in(const char* name, const lacuna_array& array, int base, std::int64_t count,
                                     bool skips) {
  std::vector<std::int64_t> indices = integers_in(array);
  for (std::size_t k = 0; k < indices.size(); ++k) {
    if (skips && indices[k] < 0) continue;
    if (indices[k] < base || indices[k] - base >= count) {
      throw StructureError(detail::message("element ", k + base, " of ", name, " is ", indices[k], " but must be from ",
                                           base, " to ", count + base - 1));
    }
    indices[k] -= base;
  }
  return indices;
}

std::vector<std::int64_t> rows_from_offsets(const GivenMatrix& A, std::int64_t first_row) {
  const std::vector<std::int64_t> offsets = integers_in(A.rows_as);
  if (offsets.front() != A.base || offsets.back() != A.columns.size + A.base || !std::ranges::is_sorted(offsets)) {
    throw StructureError(detail::message("the offsets run from ", offsets.front(), " to ", offsets.back(),
                                         " but must run from ", A.base, " to ", A.columns.size + A.base,
                                         " and never decrease"));
  }
  std::vector<std::int64_t> rows;
  rows.reserve(A.columns.size);
  for (std::int64_t row = 0; row < A.rows; ++row) rows.resize(offsets[row + 1] - A.base, first_row + row);
  return rows;
}

template <class Scalar, class Space, class Index, class Offset>
AnyStored store_spread(const GivenMatrix& A, const Partition& rows, const Partition& cols, const Positions& positions) {
  using Plan = distributed::AssemblyPlan<Scalar, Space, Index, Offset>;
  const ExecutionSpaceOf<Space> exec;
  Staging<Scalar, Space> staging;
  const auto plan =
      std::make_shared<Plan>(exec, rows, cols, detail::list_on_device<Space>(exec, positions.rows),
                             detail::list_on_device<Space>(exec, positions.columns), staging.open(A.values));
  const auto& whole = plan->matrix();
  auto stored = std::make_shared<Stored<Csr<Scalar, Space, Index, Offset>>>();
  stored->csr = whole.local_block();
  stored->given_values = A.values.size;
  stored->spread = detail::spread_of(whole);
  stored->assemble = [plan](const Vector<Scalar, Space>& values) { plan->update_values({}, values); };
  return stored;
}

struct StoreSpread {
  template <class Scalar, class Space, class Index, class Offset>
  static constexpr auto function = store_spread<Scalar, Space, Index, Offset>;
  using Pointer = AnyStored (*)(const GivenMatrix&, const Partition&, const Partition&, const Positions&);
};

lacuna_matrix* create_spread(MPI_Comm given, RowsAs form, const GivenMatrix& A, lacuna_matrix* const* result) {
  const distributed::Communicator comm(given);
  const auto check = [&] {
    required("matrix", result);
    check_entries(A);
    if (form == RowsAs::offsets) check_integers("offsets", A.rows_as, A.rows + 1, "one more than the rows");
    if (form == RowsAs::indices) check_integers("row_indices", A.rows_as, A.columns.size, "the length of columns");
  };
  comm.together(check, detail::message("values of the type ", name_of_type(A.values.type), " from the base ", A.base,
                                       " on the ", A.space == LACUNA_HOST ? "host" : "device"));
  // A rank also holds the entries that it receives, so narrow offsets need room to spare. All must have the same type.
  const auto most = static_cast<std::int64_t>(comm.max(static_cast<double>(A.columns.size)));
  auto* const store = choose_types<StoreSpread>(A, most > INT32_MAX / 2 ? LACUNA_INT64 : LACUNA_INT32, most);
  return comm
      .together([&] {
        const Partition rows(comm, A.rows);
        const Partition cols(comm, A.cols);
        const bool skips = form == RowsAs::indices;
        const Positions positions{skips ? indices_in("row_indices", A.rows_as, A.base, rows.global_size(), true)
                                        : rows_from_offsets(A, rows.first()),
                                  indices_in("columns", A.columns, A.base, cols.global_size(), skips)};
        return std::make_unique<lacuna_matrix>(store(A, rows, cols, positions), A.base, A.space);
      })
      .release();
}

/// MPI_Comm_f2c would abort outside MPI, for which the Communicator has an error.
MPI_Comm from_fortran(MPI_Fint handle) { return detail::mpi_is_running() ? MPI_Comm_f2c(handle) : MPI_COMM_NULL; }

}  // namespace
}  // namespace lacuna::c

using namespace lacuna::c;

lacuna_status lacuna_matrix_create_distributed(MPI_Comm comm, int64_t rows, int64_t cols, int base,
                                               lacuna_array offsets, lacuna_array columns, lacuna_array values,
                                               lacuna_space space, lacuna_matrix** matrix) {
  return guarded(__func__, base, [&] {
    *matrix = create_spread(comm, RowsAs::offsets, {rows, cols, base, offsets, columns, values, space}, matrix);
  });
}

lacuna_status lacuna_matrix_assemble_distributed(MPI_Comm comm, int64_t rows, int64_t cols, int base,
                                                 lacuna_array row_indices, lacuna_array columns, lacuna_array values,
                                                 lacuna_space space, lacuna_matrix** matrix) {
  return guarded(__func__, base, [&] {
    *matrix = create_spread(comm, RowsAs::indices, {rows, cols, base, row_indices, columns, values, space}, matrix);
  });
}

lacuna_status lacuna_matrix_create_distributed_f(MPI_Fint comm, int64_t rows, int64_t cols, int base,
                                                 lacuna_array offsets, lacuna_array columns, lacuna_array values,
                                                 lacuna_space space, lacuna_matrix** matrix) {
  return lacuna_matrix_create_distributed(from_fortran(comm), rows, cols, base, offsets, columns, values, space,
                                          matrix);
}

lacuna_status lacuna_matrix_assemble_distributed_f(MPI_Fint comm, int64_t rows, int64_t cols, int base,
                                                   lacuna_array row_indices, lacuna_array columns, lacuna_array values,
                                                   lacuna_space space, lacuna_matrix** matrix) {
  return lacuna_matrix_assemble_distributed(from_fortran(comm), rows, cols, base, row_indices, columns, values, space,
                                            matrix);
}
