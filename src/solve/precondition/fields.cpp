#include "solve/precondition/fields.hpp"

#include "base/message.hpp"
#include "distributed/neighbors.hpp"
#include "matrix/formats/pattern.hpp"

#include <lacuna/error.hpp>

namespace lacuna::detail {

template <class Scalar, class Index, class Offset>
KOKKOS_FUNCTION DiagonalSigns sign_of_diagonal(const Pattern<Index, Offset>& pattern, const Scalar* values, Index row) {
  const Offset place = pattern.find(row, row);
  if (place < 0 || values[place] == Scalar(0)) return {1, 0, 0};
  for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
    if (k != place && values[k] != Scalar(0))
      return Kokkos::real(values[place]) < 0 ? DiagonalSigns{0, 0, 1} : DiagonalSigns{0, 1, 0};
  }
  return {};
}

/// Unless `fields` is null, it also marks the rows that are zero or do not have `sign`.
template <class Exec, class Matrix>
DiagonalSigns survey_diagonal(const Exec& exec, const Matrix& A, int sign, std::int32_t* fields) {
  const auto pattern = pattern_of(A);
  const auto* const values = A.values().data();
  return tally_indices<DiagonalSigns>(
      "lacuna::fields::signs", exec, A.rows(), KOKKOS_LAMBDA(std::int64_t row, DiagonalSigns & signs) {
        const DiagonalSigns own = sign_of_diagonal(pattern, values, static_cast<typename Matrix::index_type>(row));
        signs.merge(own);
        if (fields != nullptr) fields[row] = own.zeros + (sign > 0 ? own.negative : own.positive) > 0 ? 1 : 0;
      });
}

template <class Scalar, class Space>
DiagonalSigns count_diagonal_signs(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A) {
  const DiagonalSigns own = A.visit([&](const auto& block) { return survey_diagonal(exec, block, 1, nullptr); });
  const Partition rows = A.row_partition();
  const Ranks& ranks = in_step(rows);
  return {ranks.sum(own.zeros), ranks.sum(own.positive), ranks.sum(own.negative)};
}

template <class Scalar, class Space>
Vector<const std::int32_t, Space> find_fields(const Setup<Scalar, Space>& setup) {
  if (setup.fields) return *setup.fields;
  const int sign = count_diagonal_signs(setup.exec, setup.matrix).sign();
  const auto fields = allocate<std::int32_t>(setup.exec, "lacuna::fields", setup.matrix.rows());
  setup.matrix.visit([&](const auto& block) { survey_diagonal(setup.exec, block, sign, fields.data()); });
  return fields;
}

template <class Space>
Vector<const std::int32_t, Space> checked_fields(const ExecutionSpaceOf<Space>& exec,
                                                 const Vector<const std::int32_t, Space>& fields, std::int64_t rows) {
  require_extent("Solver", "fields", fields.size(), rows, "one for each row");
  const auto copy = allocate<std::int32_t>(exec, "lacuna::fields", rows);
  const auto bad = tally_indices<FirstIndex>(
      "lacuna::fields::check", exec, rows, KOKKOS_LAMBDA(std::int64_t row, FirstIndex & fault) {
        copy(row) = fields(row);
        if (fields(row) < 0) fault.note(row);
      });
  if (bad.found()) {
    throw ArgumentError(message("Solver: the field of row ", bad.index, " is ", fetch(exec, fields.data() + bad.index),
                                " but must be at least 0 (rows count from 0)"));
  }
  return copy;
}

#define INSTANTIATE_SPACE(Space) LACUNA_INSTANTIATE(checked_fields<Space>);
LACUNA_FOR_EACH_SPACE(INSTANTIATE_SPACE)

#define INSTANTIATE(Scalar, Space, ...)                    \
  LACUNA_INSTANTIATE(count_diagonal_signs<Scalar, Space>); \
  LACUNA_INSTANTIATE(find_fields<Scalar, Space>);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
