#include "device/backend/free_memory.hpp"
#include "device/instantiate.hpp"
#include "matrix/formats/check_pattern.hpp"
#include "matrix/formats/fingerprint.hpp"
#include "matrix/new_values.hpp"

#include <lacuna/scale.hpp>

namespace lacuna {
namespace detail {

/// Enqueues the values of C, which has the pattern of the matrix that `given` belongs to. Empty factors stand for ones.
template <class Scalar, class Space, class Index, class Offset>
void scale_values(const char* call, const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& given,
                  const Vector<const Scalar, Space>& for_rows, const Vector<const Scalar, Space>& for_columns,
                  const Csr<Scalar, Space, Index, Offset>& C) {
  const auto checked = [&](const char* name, const auto& factors, std::int64_t size, const char* reason) {
    if (factors.size() > 0) require_extent(call, name, factors.size(), size, reason);
    if (overlap(factors, C.values())) throw ShapeError(message(call, ": ", name, " overlaps the result's values"));
    return factors.data();
  };
  require_new_values(call, "A", given, C.nnz(), C.values());
  const Scalar* const row_factors = checked("row_factors", for_rows, C.rows(), "one for each row");
  const Scalar* const column_factors = checked("column_factors", for_columns, C.cols(), "one for each column");
  const Pattern<Index, Offset> A = pattern_of(C);
  const Scalar* const values = given.data();
  Scalar* const scaled = C.values().data();
  static const std::string label = "lacuna::scale";
  for_each_entry(
      label, exec, A, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        const Scalar value = row_factors != nullptr ? row_factors[row] * values[k] : values[k];
        scaled[k] = column_factors != nullptr ? value * column_factors[A.columns[k]] : value;
      });
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
struct ScalePlan<Scalar, Space, Index, Offset>::State {
  static constexpr const char* update_call = "ScalePlan::update_values";

  detail::Fingerprint original;
};

template <class Scalar, class Space, class Index, class Offset>
ScalePlan<Scalar, Space, Index, Offset>::ScalePlan(const execution_space& exec, const matrix_type& A,
                                                   const InputVector<Scalar, Space>& row_factors,
                                                   const InputVector<Scalar, Space>& column_factors)
    : state_(std::make_shared<State>()) {
  using namespace detail;
  check_pattern("scale", exec, A);
  require_memory(exec, MemoryRequest{"scale", "the result", static_cast<double>(bytes_of(A.values()))});
  state_->original = fingerprint(exec, A);
  const auto values = allocate<Scalar>(exec, "lacuna::csr::values", A.nnz());
  this->set_matrix({A.rows(), A.cols(), A.offsets(), A.columns(), values});
  scale_values<Scalar, Space>("scale", exec, A.values(), row_factors.view(), column_factors.view(), this->matrix());
  exec.fence("lacuna::scale");
}

template <class Scalar, class Space, class Index, class Offset>
void ScalePlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec,
                                                            const InputVector<Scalar, Space>& values,
                                                            const InputVector<Scalar, Space>& row_factors,
                                                            const InputVector<Scalar, Space>& column_factors) {
  detail::scale_values(State::update_call, exec, values.view(), row_factors.view(), column_factors.view(),
                       this->matrix());
}

template <class Scalar, class Space, class Index, class Offset>
void ScalePlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec, const matrix_type& A,
                                                            const InputVector<Scalar, Space>& row_factors,
                                                            const InputVector<Scalar, Space>& column_factors) {
  detail::require_same_pattern(State::update_call, detail::fingerprint(exec, A), state_->original);
  update_values(exec, A.values(), row_factors, column_factors);
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class ScalePlan<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
