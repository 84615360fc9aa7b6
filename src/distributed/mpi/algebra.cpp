// Each plan joins the blocks of its operands, works on those rows, and splits the result into blocks again.
#include "base/enumerations.hpp"
#include "device/instantiate.hpp"
#include "distributed/galerkin_rows.hpp"
#include "distributed/mpi/messages.hpp"
#include "distributed/mpi/spread_matrix.hpp"
#include "distributed/product_rows.hpp"
#include "distributed/row_assembly.hpp"

#include <lacuna/add.hpp>
#include <lacuna/distributed/algebra.hpp>
#include <lacuna/spgemm.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Space, class Index, class Offset>
struct SpreadPlan<Scalar, Space, Index, Offset>::State {
  using Blocks = SpreadBlocks<Scalar, Space, Index, Offset>;
  using Rows = LocalRows<Scalar, Space, Index, Offset>;
  using Operands = std::initializer_list<matrix_type>;

  std::string call;
  std::vector<Blocks> planned;
  std::vector<Rows> operands;
  std::optional<Blocks> result;
  /// Computes the rows of the result from those of the operands. Only a sum has factors.
  std::function<void(const execution_space&, Scalar, Scalar)> compute;

  /// `analyse(state)` sets `compute`, and returns the rows of the result with their values.
  template <class Analyse>
  static std::shared_ptr<State> make(const char* call, const execution_space& exec, Operands given,
                                     const Analyse& analyse) {
    const auto& ranks = given.begin()->communicator();
    ranks.together(
        [&] {
          for (const matrix_type& each : given) require_same_ranks(call, ranks, each.communicator());
        },
        call);
    return ranks.together([&] {
      auto state = std::make_shared<State>();
      state->call = message(call, "::update_values");
      for (const matrix_type& each : given) {
        state->operands.push_back(state->planned.emplace_back(each).join_on(exec, given.begin()->row_partition()));
      }
      state->result.emplace(exec, analyse(*state));
      return state;
    });
  }

  void update_values(const execution_space& exec, Operands given, Scalar alpha = 1, Scalar beta = 1) {
    const Ranks& ranks = operands[0].rows.ranks();
    ranks.together([&] {
      for (std::size_t k = 0; k < planned.size(); ++k)
        Blocks(given.begin()[k]).require_pattern_of(call.c_str(), planned[k]);
    });
    ranks.together([&] {
      for (std::size_t k = 0; k < planned.size(); ++k)
        (planned[k] = Blocks(given.begin()[k])).join_values(exec, operands[k]);
      compute(exec, alpha, beta);
      result->split_values(exec);
    });
  }
};

template <class Scalar, class Space, class Index, class Offset>
auto SpreadPlan<Scalar, Space, Index, Offset>::matrix() const -> const matrix_type& {
  return state_->result->whole;
}

static void require_spread_alike(const char* call, const char* first, const Partition& one, const char* second,
                                 const Partition& other) {
  if (one.global_size() != other.global_size()) {
    throw ShapeError(
        message(call, ": there are ", one.global_size(), ' ', first, " but ", other.global_size(), ' ', second));
  }
  if (one != other)
    throw ShapeError(message(call, ": the ", first, " and the ", second, " must have the same partition"));
}

/// The same rows, with their columns numbered by a map that has them all.
template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> on_columns(const ExecutionSpaceOf<Space>& exec,
                                             const LocalRows<Scalar, Space, Index, Offset>& A,
                                             const IndexMap<Space>& map) {
  const auto columns = allocate<Index>(exec, "lacuna::csr::columns", A.matrix.nnz());
  renumber(exec, A.columns.numbering(), A.matrix.columns().data(), A.matrix.nnz(), map.numbering(), columns.data());
  return {A.matrix.rows(), map.size(), A.matrix.offsets(), columns, A.matrix.values()};
}

}  // namespace detail

namespace distributed {

template <class Scalar, class Space, class Index, class Offset>
TransposePlan<Scalar, Space, Index, Offset>::TransposePlan(const ExecutionSpaceOf<Space>& exec,
                                                           const Matrix<Scalar, Space, Index, Offset>& A,
                                                           Operation operation) {
  constexpr const char* call = "distributed::TransposePlan";
  const auto check = [&] {
    detail::require_known(call, "operation", operation, Operation::conjugate_transpose);
    if (operation == Operation::none) throw ArgumentError(detail::message(call, ": the operation must not be none"));
  };
  A.communicator().together(check, operation == Operation::transpose ? "a transpose" : "a conjugate transpose");
  this->state_ = TransposePlan::State::make(call, exec, {A}, [&](auto& state) {
    const auto& rows = state.operands[0];
    const auto plan = std::make_shared<detail::TransposedRows<Scalar, Space, Index, Offset>>(exec, rows, operation);
    state.compute = [plan, &rows](const auto& on, Scalar, Scalar) { plan->update_values(on, rows); };
    return plan->result;
  });
}

template <class Scalar, class Space, class Index, class Offset>
void TransposePlan<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                                const Matrix<Scalar, Space, Index, Offset>& A) {
  this->state_->update_values(exec, {A});
}

template <class Scalar, class Space, class Index, class Offset>
AddPlan<Scalar, Space, Index, Offset>::AddPlan(const ExecutionSpaceOf<Space>& exec, std::type_identity_t<Scalar> alpha,
                                               const Matrix<Scalar, Space, Index, Offset>& A,
                                               std::type_identity_t<Scalar> beta,
                                               const Matrix<Scalar, Space, Index, Offset>& B) {
  using namespace detail;
  constexpr const char* call = "distributed::AddPlan";
  this->state_ = AddPlan::State::make(call, exec, {A, B}, [&](auto& state) {
    require_spread_alike(call, "rows of A", A.row_partition(), "rows of B", B.row_partition());
    require_spread_alike(call, "columns of A", A.column_partition(), "columns of B", B.column_partition());
    const auto& left = state.operands[0];
    const auto& right = state.operands[1];
    std::vector<std::int64_t> ghosts = left.columns.ghosts();
    ghosts.insert(ghosts.end(), right.columns.ghosts().begin(), right.columns.ghosts().end());
    const IndexMap<Space> map(exec, left.columns.owners(), std::move(ghosts));
    const auto plan = std::make_shared<lacuna::AddPlan<Scalar, Space, Index, Offset>>(
        exec, alpha, on_columns(exec, left, map), beta, on_columns(exec, right, map));
    state.compute = [plan, &left, &right](const auto& on, Scalar a, Scalar b) {
      plan->update_values(on, a, left.matrix.values(), b, right.matrix.values());
    };
    return LocalRows<Scalar, Space, Index, Offset>{left.rows, map, plan->matrix()};
  });
}

template <class Scalar, class Space, class Index, class Offset>
void AddPlan<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec, Scalar alpha,
                                                          const Matrix<Scalar, Space, Index, Offset>& A, Scalar beta,
                                                          const Matrix<Scalar, Space, Index, Offset>& B) {
  this->state_->update_values(exec, {A, B}, alpha, beta);
}

template <class Scalar, class Space, class Index, class Offset>
SpgemmPlan<Scalar, Space, Index, Offset>::SpgemmPlan(const ExecutionSpaceOf<Space>& exec,
                                                     const Matrix<Scalar, Space, Index, Offset>& A,
                                                     const Matrix<Scalar, Space, Index, Offset>& B) {
  using namespace detail;
  constexpr const char* call = "distributed::SpgemmPlan";
  this->state_ = SpgemmPlan::State::make(call, exec, {A, B}, [&](auto& state) {
    require_spread_alike(call, "columns of A", A.column_partition(), "rows of B", B.row_partition());
    const auto& left = state.operands[0];
    const auto& right = state.operands[1];
    const auto plan = std::make_shared<ProductRows<Scalar, Space, Index, Offset>>(exec, left, right);
    state.compute = [plan, &left, &right](const auto& on, Scalar, Scalar) { plan->update_values(on, left, right); };
    return plan->result;
  });
}

template <class Scalar, class Space, class Index, class Offset>
void SpgemmPlan<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                             const Matrix<Scalar, Space, Index, Offset>& A,
                                                             const Matrix<Scalar, Space, Index, Offset>& B) {
  this->state_->update_values(exec, {A, B});
}

template <class Scalar, class Space, class Index, class Offset>
GalerkinPlan<Scalar, Space, Index, Offset>::GalerkinPlan(const ExecutionSpaceOf<Space>& exec,
                                                         const Matrix<Scalar, Space, Index, Offset>& A,
                                                         const Matrix<Scalar, Space, Index, Offset>& P) {
  using namespace detail;
  constexpr const char* call = "distributed::GalerkinPlan";
  this->state_ = GalerkinPlan::State::make(call, exec, {A, P}, [&](auto& state) {
    require_spread_alike(call, "rows of A", A.row_partition(), "rows of P", P.row_partition());
    require_spread_alike(call, "columns of A", A.column_partition(), "rows of P", P.row_partition());
    const auto& middle = state.operands[0];
    const auto& right = state.operands[1];
    const auto needed = std::make_shared<ExtendedRows<Scalar, Space, Index, Offset>>(exec, right, middle.columns);
    const auto plan = std::make_shared<GalerkinRows<Scalar, Space, Index, Offset>>(exec, middle, right, *needed);
    state.compute = [needed, plan, &middle, &right](const auto& on, Scalar, Scalar) {
      needed->update_values(on, right);
      plan->update_values(on, middle, right, *needed);
    };
    return plan->result;
  });
}

template <class Scalar, class Space, class Index, class Offset>
void GalerkinPlan<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                               const Matrix<Scalar, Space, Index, Offset>& A,
                                                               const Matrix<Scalar, Space, Index, Offset>& P) {
  this->state_->update_values(exec, {A, P});
}

}  // namespace distributed

#define INSTANTIATE(Scalar, Space, Index, Offset)                          \
  template class detail::SpreadPlan<Scalar, Space, Index, Offset>;         \
  template class distributed::TransposePlan<Scalar, Space, Index, Offset>; \
  template class distributed::AddPlan<Scalar, Space, Index, Offset>;       \
  template class distributed::SpgemmPlan<Scalar, Space, Index, Offset>;    \
  template class distributed::GalerkinPlan<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
