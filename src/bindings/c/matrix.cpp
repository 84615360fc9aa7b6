#include "bindings/c/matrix.hpp"

#include "base/message.hpp"
#include "bindings/c/pattern.hpp"
#include "matrix/assemble/gather.hpp"

#include <limits>

namespace lacuna::c {
namespace {

constexpr std::int64_t greatest_int32 = std::numeric_limits<std::int32_t>::max();

struct GivenMatrix {
  std::int64_t rows;
  std::int64_t cols;
  int base;
  lacuna_array offsets;
  lacuna_array columns;
  lacuna_array values;
  lacuna_space space;
};

template <class Scalar, class Space, class Index, class Offset>
void set_values(Stored<Csr<Scalar, Space, Index, Offset>>& stored, const lacuna_array& values) {
  check_array("values", values, type_of<Scalar>, stored.given_values, "as many as the matrix was created with");
  if (stored.sources.size() == 0) {
    copy_array(array_of(stored.csr.values()), values);
  } else {
    const ExecutionSpaceOf<Space> exec;
    Staging<Scalar, Space> staging;
    detail::gather_values<Scalar, Space, Offset>(exec, stored.sources.data(), stored.repeats.data(),
                                                 staging.open(values).data(), stored.csr.values());
    exec.fence("lacuna::c::set_values");
  }
  ++stored.revision;
}

template <class Scalar, class Space, class Index, class Offset>
AnyStored store(const GivenMatrix& A) {
  using Matrix = Csr<Scalar, Space, Index, Offset>;
  const auto pattern = import_pattern<Space, Offset>(static_cast<Index>(A.rows), static_cast<Index>(A.cols), A.base,
                                                     A.offsets, A.columns);
  const Matrix csr(A.rows, A.cols, pattern.offsets, pattern.columns,
                   detail::allocate<Scalar>(ExecutionSpaceOf<Space>(), "lacuna::csr::values", pattern.columns.size()));
  auto stored = std::make_shared<Stored<Matrix>>(Stored<Matrix>{csr, A.values.size, pattern.sources, pattern.repeats});
  set_values(*stored, A.values);
  return stored;
}

/// Null unless the build has that type.
auto* find_store(lacuna_type scalar, lacuna_type offset, lacuna_space space) {
  AnyStored (*found)(const GivenMatrix&) = nullptr;
#define LACUNA_TRY(Scalar, Space, Index, Offset)                                         \
  if (scalar == type_of<Scalar> && offset == type_of<Offset> && lies_in<Space>(space)) { \
    found = store<Scalar, Space, Index, Offset>;                                         \
  }
  LACUNA_FOR_EACH_CSR(LACUNA_TRY)
#undef LACUNA_TRY
  return found;
}

void check_matrix(const GivenMatrix& A) {
  detail::require_dimensions("the matrix", A.rows, A.cols);
  if (A.base != 0 && A.base != 1) throw ArgumentError(detail::message("base is ", A.base, " but must be 0 or 1"));
  require_space("space", A.space);
  check_integers("offsets", A.offsets, A.rows + 1, "one more than the rows");
  check_integers("columns", A.columns, A.columns.size, "");
  if (A.offsets.type == LACUNA_INT32) detail::require_offsets_hold("columns", A.columns.size, sizeof(std::int32_t));
  require_one_of("the type of values", A.values.type,
                 {LACUNA_CONSTANT(LACUNA_FLOAT), LACUNA_CONSTANT(LACUNA_DOUBLE), LACUNA_CONSTANT(LACUNA_COMPLEX_FLOAT),
                  LACUNA_CONSTANT(LACUNA_COMPLEX_DOUBLE)});
  check_array("values", A.values, A.values.type, A.columns.size, "the length of columns");
}

lacuna_matrix* create_matrix(const GivenMatrix& A) {
  check_matrix(A);
  // The offsets keep their width, unless only the other has been compiled.
  auto* make = find_store(A.values.type, A.offsets.type, A.space);
  if (make == nullptr) make = find_store(A.values.type, LACUNA_INT64, A.space);
  if (make == nullptr && A.columns.size <= greatest_int32) make = find_store(A.values.type, LACUNA_INT32, A.space);
  if (make == nullptr) {
    throw StatusError(
        LACUNA_ERROR_NOT_BUILT,
        detail::message("this build cannot hold ", A.columns.size, " values of the type ", name_of_type(A.values.type),
                        "; its CMake variable LACUNA_TYPES is " LACUNA_TYPES_STRING));
  }
  return new lacuna_matrix(make(A), A.base, A.space);
}

template <class Scalar, class Space, class Index, class Offset>
void get_pattern(const Csr<Scalar, Space, Index, Offset>& A, int base, const lacuna_array& offsets,
                 const lacuna_array& columns) {
  check_integers("offsets", offsets, A.rows() + std::int64_t{1}, "one more than the rows");
  check_integers("columns", columns, A.nnz(), "the entries of the matrix");
  require_apart("offsets", offsets, "columns", columns);
  if (offsets.type == LACUNA_INT32) {
    detail::require_offsets_hold("offsets", std::int64_t{A.nnz()} + base, sizeof(std::int32_t));
  }
  export_indices<Space>(A.offsets().data(), base, offsets);
  export_indices<Space>(A.columns().data(), base, columns);
}

template <class Work>
lacuna_status with_stored(const char* call, const lacuna_matrix* matrix, const Work& work) {
  return guarded(call, base_of(matrix),
                 [&] { std::visit([&](const auto& stored) { work(*stored); }, required("matrix", matrix).stored); });
}

}  // namespace
}  // namespace lacuna::c

using namespace lacuna::c;

lacuna_status lacuna_matrix_create(int64_t rows, int64_t cols, int base, lacuna_array offsets, lacuna_array columns,
                                   lacuna_array values, lacuna_space space, lacuna_matrix** matrix) {
  return guarded(__func__, base, [&] {
    lacuna_matrix*& result = required("matrix", matrix);
    result = create_matrix({rows, cols, base, offsets, columns, values, space});
  });
}

lacuna_status lacuna_matrix_update_values(lacuna_matrix* matrix, lacuna_array values) {
  return with_stored(__func__, matrix, [&](auto& stored) { set_values(stored, values); });
}

void lacuna_matrix_destroy(lacuna_matrix* matrix) { destroy(matrix); }

lacuna_status lacuna_matrix_get_info(const lacuna_matrix* matrix, lacuna_matrix_info* info) {
  return with_stored(__func__, matrix, [&](const auto& stored) {
    const auto& A = stored.csr;
    required("info", info) = {A.rows(), A.cols(), A.nnz(), matrix->base, array_of(A.values()).type, matrix->space};
  });
}

lacuna_status lacuna_matrix_get_pattern(const lacuna_matrix* matrix, lacuna_array offsets, lacuna_array columns) {
  return with_stored(__func__, matrix,
                     [&](const auto& stored) { get_pattern(stored.csr, matrix->base, offsets, columns); });
}

lacuna_status lacuna_matrix_get_values(const lacuna_matrix* matrix, lacuna_array values) {
  return with_stored(__func__, matrix, [&](const auto& stored) {
    const lacuna_array own = array_of(stored.csr.values());
    check_array("values", values, own.type, own.size, "the entries of the matrix");
    copy_array(values, own);
  });
}
