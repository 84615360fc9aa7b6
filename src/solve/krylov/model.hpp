// A Krylov method with its operators and its workspace.
#pragma once

#include "device/buffer.hpp"
#include "solve/krylov/null_space.hpp"

#include <lacuna/krylov.hpp>

namespace lacuna::detail {

/// The name of the method's class. Throws ArgumentError if there is none.
const char* solver_name(KrylovMethod method);

template <class Scalar, class Space>
struct KrylovModel final : SolverModel<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;

  KrylovMethod method;
  Operator<Scalar, Space> A;
  Operator<Scalar, Space> M;
  SolverOptions options;
  std::vector<Workspace<Scalar, Space>> workspaces = {};  ///< For as many columns as it has solved together.
  Buffer<Space> staged = {};                              ///< Copies of columns whose elements are not adjacent.
  std::int64_t budget = 0;  ///< Unless it is 0, a solve gives up once its rate shows that it needs more iterations.
  NullSpace<Scalar, Space> null_space = {};
  RowSizes<Scalar, Space> row_sizes = {};

  KrylovModel(KrylovMethod asked, const Operator<Scalar, Space>& matrix, const Operator<Scalar, Space>& preconditioner,
              const SolverOptions& given)
      : method(asked), A(matrix), M(preconditioner), options(given) {}
  /// Every process makes this call, as it does the others. It throws as the constructor of KrylovSolver does.
  static std::shared_ptr<KrylovModel> make(const Exec& exec, KrylovMethod method, const Operator<Scalar, Space>& A,
                                           const Operator<Scalar, Space>& M, const SolverOptions& options);

  SolveResult solve(const Exec& exec, const InputVector<Scalar, Space>& b, const OutputVector<Scalar, Space>& x,
                    bool as_operator) override;
  std::vector<SolveResult> solve_several(const Exec& exec, const AnyVectors<const Scalar, Space>& b,
                                         const AnyVectors<Scalar, Space>& x) override {
    return solve_groups(exec, b, x, false);
  }
  /// If it `stops_at_failure`, it leaves the columns after the first group that has one, and gives no results for them.
  std::vector<SolveResult> solve_groups(const Exec& exec, const AnyVectors<const Scalar, Space>& b,
                                        const AnyVectors<Scalar, Space>& x, bool stops_at_failure);
  void set_null_space(const Exec& exec, const AnyVectors<const Scalar, Space>& vectors) override;
  /// Both throw on this process alone.
  void check_operators() const;
  void check_vectors(const InputVector<Scalar, Space>& b, const OutputVector<Scalar, Space>& x) const;

  std::int64_t rows() const override { return workspaces.front().length; }
  bool takes(const AnyMatrix<Scalar, Space>& matrix) const override {
    return OperatorAccess::takes(M, matrix) && OperatorAccess::takes(A, matrix);
  }
  void update_values(Refresh<Scalar, Space>& refresh) override {
    for (const auto* const child : {&M, &A})
      together(A.agreement_hook(), [&] { refresh.visit(OperatorAccess::model(*child)); });
  }

  System<Scalar, Space> system(const Exec& exec) { return {Passes(exec, rows()), A, M, workspaces.front()}; }
};

}  // namespace lacuna::detail
