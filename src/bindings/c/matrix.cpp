#include "bindings/c/matrix.hpp"

#include "bindings/c/pattern.hpp"
#include "matrix/assemble/gather.hpp"

#include <lacuna/validate.hpp>

namespace lacuna::c {
namespace {

template <class Scalar, class Space, class Index, class Offset>
void set_values(Stored<Csr<Scalar, Space, Index, Offset>>& stored, const lacuna_array& values) {
  check_array("values", values, type_of<Scalar>, stored.given_values, "as many as the matrix was created with");
  if (stored.assemble) {
    Staging<Scalar, Space> staging;
    stored.assemble(staging.open(values));
  } else if (stored.sources.size() == 0) {
    if (const lacuna_array own = array_of(stored.csr.values()); own.data != values.data) {
      require_apart("values", values, "the array that the matrix wraps", own);
      copy_array(own, values);
    }
  } else {
    const ExecutionSpaceOf<Space> exec;
    Staging<Scalar, Space> staging;
    detail::gather_values<Scalar, Space, Offset>(exec, stored.sources.data(), stored.repeats.data(),
                                                 staging.open(values).data(), stored.csr.values());
    exec.fence("lacuna::c::set_values");
  }
  ++stored.revision;
}

/// Empty unless the caller's indices are valid as they stand.
template <class Scalar, class Space, class Index, class Offset>
std::optional<Csr<Scalar, Space, Index, Offset>> share_indices(const GivenMatrix& A,
                                                               const Vector<Scalar, Space>& values) {
  if (A.base != 0 || A.rows_as.type != type_of<Offset> || A.columns.type != type_of<Index>) return std::nullopt;
  if (!lies_in<Space>(A.rows_as.space) || !lies_in<Space>(A.columns.space)) return std::nullopt;
  const Csr<Scalar, Space, Index, Offset> csr(A.rows, A.cols, Staging<Offset, Space>().open(A.rows_as),
                                              Staging<Index, Space>().open(A.columns), values);
  try {
    validate(ExecutionSpaceOf<Space>(), csr);
  } catch (const StructureError&) {
    // The import sorts the rows, or finds the fault again.
    return std::nullopt;
  }
  return csr;
}

template <class Scalar, class Space, class Index, class Offset>
AnyStored store(const GivenMatrix& A, bool wraps) {
  using Matrix = Csr<Scalar, Space, Index, Offset>;
  wraps = wraps && Staging<Scalar, Space>::serves_itself(A.values);
  const auto given = wraps ? Staging<Scalar, Space>().open(A.values) : Vector<Scalar, Space>();
  const auto wrapped = [](const Matrix& csr) {
    return std::make_shared<Stored<Matrix>>(Stored<Matrix>{.csr = csr, .is_wrapped = true});
  };
  if (const auto shared = wraps ? share_indices<Scalar, Space, Index, Offset>(A, given) : std::nullopt)
    return wrapped(*shared);
  const auto pattern = import_pattern<Space, Offset>(static_cast<Index>(A.rows), static_cast<Index>(A.cols), A.base,
                                                     A.rows_as, A.columns);
  if (wraps && pattern.sources.size() == 0) return wrapped({A.rows, A.cols, pattern.offsets, pattern.columns, given});
  const Matrix csr(A.rows, A.cols, pattern.offsets, pattern.columns,
                   detail::allocate<Scalar>(ExecutionSpaceOf<Space>(), "lacuna::csr::values", pattern.columns.size()));
  auto stored = std::make_shared<Stored<Matrix>>(Stored<Matrix>{csr, A.values.size, pattern.sources, pattern.repeats});
  set_values(*stored, A.values);
  return stored;
}

struct StoreAlone {
  template <class Scalar, class Space, class Index, class Offset>
  static constexpr auto function = store<Scalar, Space, Index, Offset>;
  using Pointer = AnyStored (*)(const GivenMatrix&, bool);
};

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

AnyStored check_and_store(const GivenMatrix& A, lacuna_type offsets, Storage storage) {
  if (A.rows_as.type == LACUNA_INT32) detail::require_offsets_hold("columns", A.columns.size, sizeof(std::int32_t));
  check_entries(A);
  check_integers("offsets", A.rows_as, A.rows + 1, "one more than the rows");
  return choose_types<StoreAlone>(A, offsets, A.columns.size)(A, storage == Storage::wrap);
}

void check_entries(const GivenMatrix& A) {
  detail::require_dimensions("the matrix", A.rows, A.cols);
  if (A.base != 0 && A.base != 1) throw ArgumentError(detail::message("base is ", A.base, " but must be 0 or 1"));
  require_space("space", A.space);
  check_integers("columns", A.columns, A.columns.size, "");
  require_one_of("the type of values", A.values.type,
                 {LACUNA_CONSTANT(LACUNA_FLOAT), LACUNA_CONSTANT(LACUNA_DOUBLE), LACUNA_CONSTANT(LACUNA_COMPLEX_FLOAT),
                  LACUNA_CONSTANT(LACUNA_COMPLEX_DOUBLE)});
  check_array("values", A.values, A.values.type, A.columns.size, "the length of columns");
}

}  // namespace lacuna::c

using namespace lacuna::c;

lacuna_status lacuna_matrix_create(int64_t rows, int64_t cols, int base, lacuna_array offsets, lacuna_array columns,
                                   lacuna_array values, lacuna_space space, lacuna_matrix** matrix) {
  return guarded(__func__, base, [&] {
    lacuna_matrix*& result = required("matrix", matrix);
    const GivenMatrix given{rows, cols, base, offsets, columns, values, space};
    result = new lacuna_matrix(check_and_store(given, offsets.type, Storage::copy), base, space);
  });
}

lacuna_status lacuna_matrix_wrap(int64_t rows, int64_t cols, int base, lacuna_array offsets, lacuna_array columns,
                                 lacuna_array values, lacuna_matrix** matrix) {
  return guarded(__func__, base, [&] {
    lacuna_matrix*& result = required("matrix", matrix);
    const AnyStored any =
        check_and_store({rows, cols, base, offsets, columns, values, values.space}, offsets.type, Storage::wrap);
    std::visit(
        [](const auto& stored) {
          if (stored->sources.size() > 0)
            throw lacuna::StructureError("the columns of a row descend or repeat; lacuna_matrix_create sorts a copy");
          if (!stored->is_wrapped)
            throw lacuna::ArgumentError(
                "values is not aligned to the size of an element; lacuna_matrix_create copies it");
        },
        any);
    result = new lacuna_matrix(any, base, values.space);
  });
}

lacuna_status lacuna_matrix_update_values(lacuna_matrix* matrix, lacuna_array values) {
  return with_stored(__func__, matrix, [&](auto& stored) { stored.together([&] { set_values(stored, values); }); });
}

void lacuna_matrix_destroy(lacuna_matrix* matrix) { destroy(matrix); }

lacuna_status lacuna_matrix_get_info(const lacuna_matrix* matrix, lacuna_matrix_info* info) {
  return with_stored(__func__, matrix, [&](const auto& stored) {
    const auto& A = stored.csr;
    const std::int64_t ghosts = stored.spread ? stored.spread->ghost_values().size() : 0;
    required("info", info) = {A.rows(),     A.cols(), A.nnz() + ghosts, matrix->base, array_of(A.values()).type,
                              matrix->space};
  });
}

lacuna_status lacuna_matrix_get_pattern(const lacuna_matrix* matrix, lacuna_array offsets, lacuna_array columns) {
  return with_stored(__func__, matrix,
                     [&](const auto& stored) { get_pattern(stored.alone(), matrix->base, offsets, columns); });
}

lacuna_status lacuna_matrix_get_values(const lacuna_matrix* matrix, lacuna_array values) {
  return with_stored(__func__, matrix, [&](const auto& stored) {
    const lacuna_array own = array_of(stored.alone().values());
    check_array("values", values, own.type, own.size, "the entries of the matrix");
    copy_array(values, own);
  });
}
