#include "device/backend/free_memory.hpp"
#include "device/instantiate.hpp"
#include "matrix/formats/check_pattern.hpp"
#include "matrix/formats/fingerprint.hpp"
#include "matrix/new_values.hpp"
#include "matrix/plan_members.hpp"

#include <lacuna/scale.hpp>

namespace lacuna {
namespace detail {

/// Null factors stand for ones.
template <class Exec, class Scalar, class Index, class Offset>
void scale_values(const Exec& exec, const Pattern<Index, Offset>& A, const Scalar* values, const Scalar* row_factors,
                  const Scalar* column_factors, Scalar* scaled) {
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
  Csr<Scalar, Space, Index, Offset> matrix;

  void compute(const char* call, const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& values,
               const Vector<const Scalar, Space>& row_factors,
               const Vector<const Scalar, Space>& column_factors) const {
    using namespace detail;
    const auto check = [&](const char* name, const auto& factors, std::int64_t size, const char* reason) {
      if (factors.size() > 0) require_extent(call, name, factors.size(), size, reason);
      if (overlap(factors, matrix.values()))
        throw ShapeError(message(call, ": ", name, " overlaps the result's values"));
    };
    require_new_values(call, "A", values, matrix.nnz(), matrix.values());
    check("row_factors", row_factors, matrix.rows(), "one for each row");
    check("column_factors", column_factors, matrix.cols(), "one for each column");
    scale_values(exec, pattern_of(matrix), values.data(), row_factors.data(), column_factors.data(),
                 matrix.values().data());
  }
};

template <class Scalar, class Space, class Index, class Offset>
ScalePlan<Scalar, Space, Index, Offset>::ScalePlan(const ExecutionSpaceOf<Space>& exec,
                                                   const Csr<Scalar, Space, Index, Offset>& A,
                                                   const InputVector<Scalar, Space>& row_factors,
                                                   const InputVector<Scalar, Space>& column_factors)
    : state_(std::make_unique<State>()) {
  using namespace detail;
  check_pattern("scale", exec, A);
  require_memory(exec, MemoryRequest{"scale", "the result", static_cast<double>(bytes_of(A.values()))});
  state_->original = fingerprint(exec, A);
  state_->matrix = {A.rows(), A.cols(), A.offsets(), A.columns(),
                    allocate<Scalar>(exec, "lacuna::csr::values", A.nnz())};
  state_->compute("scale", exec, A.values(), row_factors.view(), column_factors.view());
  exec.fence("lacuna::scale");
}

template <class Scalar, class Space, class Index, class Offset>
const Csr<Scalar, Space, Index, Offset>& ScalePlan<Scalar, Space, Index, Offset>::matrix() const {
  return state_->matrix;
}

template <class Scalar, class Space, class Index, class Offset>
void ScalePlan<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                            const InputVector<Scalar, Space>& values,
                                                            const InputVector<Scalar, Space>& row_factors,
                                                            const InputVector<Scalar, Space>& column_factors) {
  state_->compute(State::update_call, exec, values.view(), row_factors.view(), column_factors.view());
}

template <class Scalar, class Space, class Index, class Offset>
void ScalePlan<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                            const Csr<Scalar, Space, Index, Offset>& A,
                                                            const InputVector<Scalar, Space>& row_factors,
                                                            const InputVector<Scalar, Space>& column_factors) {
  detail::require_same_pattern(State::update_call, detail::fingerprint(exec, A), state_->original);
  update_values(exec, A.values(), row_factors, column_factors);
}

LACUNA_DEFINE_PLAN_MOVES(ScalePlan)

#define INSTANTIATE(Scalar, Space, Index, Offset) template class ScalePlan<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
