#include "solve/multigrid/dense_inverse.hpp"

#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "device/teams.hpp"
#include "distributed/extended_rows.hpp"
#include "solve/multigrid/coarsening.hpp"

namespace lacuna::detail {

template <class Exec, class Matrix, class Scalar>
void write_out(const Exec& exec, const Matrix& A, Scalar* dense) {
  const auto pattern = pattern_of(A);
  const Scalar* const values = A.values().data();
  for_each_index(
      "lacuna::multigrid::dense_load", exec, pattern.rows * pattern.rows, KOKKOS_LAMBDA(std::int64_t k) {
        const auto entry = pattern.find(static_cast<int>(k / pattern.rows), static_cast<int>(k % pattern.rows));
        dense[k] = entry < 0 ? Scalar(0) : values[entry];
      });
}

/// Gauss-Jordan in place. One team finds the pivot rows and the multipliers of a panel of steps, and a second launch
/// applies those steps to every element, in their order.
template <class Scalar>
struct GaussJordan {
  using Real = RealOf<Scalar>;
  static constexpr int lanes = 320;  ///< One for each row, up to the default of `coarse_rows`.
  static constexpr int panel = 16;

  int rows;
  int first_step;
  int steps;
  const Scalar* magnitudes;
  Scalar* matrix;
  Scalar* pivot_rows;   ///< One for each step of the panel, with a one in place of the pivot.
  Scalar* multipliers;  ///< The same for the pivots' columns.

  KOKKOS_FORCEINLINE_FUNCTION Scalar after_step(int k, int row, int column, const Scalar& before) const {
    const Scalar kept = row == first_step + k || column == first_step + k ? Scalar(0) : before;
    return kept + multipliers[k * rows + row] * pivot_rows[k * rows + column];
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar element_after(int count, int row, int column) const {
    Scalar element = matrix[row * rows + column];
    LACUNA_UNROLL
    for (int k = 0; k < panel; ++k) element = k < count ? after_step(k, row, column, element) : element;
    return element;
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Scalar& pivot = scratch_of<Scalar>(team);
    for (int k = 0; k < steps; ++k) {
      const int step = first_step + k;
      Scalar* const across = pivot_rows + k * rows;
      Scalar* const down = multipliers + k * rows;
      // The pivot is u * A * v for the row u and the column v that elimination has left, so it has the rounding of
      // them all.
      Real terms = 0;
      for_each_lane<lanes>(team, [&](int lane) {
        for (int j = lane; j < rows; j += lanes) {
          const Scalar in_row = element_after(k, step, j);
          const Scalar in_column = element_after(k, j, step);
          across[j] = j == step ? Scalar(1) : in_row;
          down[j] = j == step ? Scalar(1) : -in_column;
          if (j == step) pivot = in_row;
          if (j < step) terms += Kokkos::abs(in_row * magnitudes[j] * in_column);
        }
      });
      terms = sum_over_lanes<lanes>(team, terms);
      team.team_barrier();
      const Scalar own = magnitudes[step];
      const Scalar magnitude = own + own / Kokkos::abs(own) * terms;
      const bool lost = Kokkos::abs(pivot) <= 4 * Kokkos::Experimental::epsilon_v<Real> * Kokkos::abs(magnitude);
      const Scalar divisor = lost ? magnitude : pivot;
      for_each_lane<lanes>(team, [&](int lane) {
        for (int j = lane; j < rows; j += lanes) down[j] /= divisor;
      });
      team.team_barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void update_row(int row) const {
    Scalar* const elements = matrix + row * rows;
    for (int k = 0; k < steps; ++k) {
      const Scalar multiplier = multipliers[k * rows + row];
      const Scalar* const across = pivot_rows + k * rows;
      if (row == first_step + k) {
        for (int column = 0; column < rows; ++column) elements[column] = Scalar(0);
      }
      elements[first_step + k] = Scalar(0);
      for (int column = 0; column < rows; ++column) elements[column] += multiplier * across[column];
    }
  }
};

/// `room` holds two panels.
template <class Exec, class Scalar>
void invert_dense(const Exec& exec, int rows, const Scalar* magnitudes, Scalar* matrix, Scalar* room) {
  using Kernel = GaussJordan<Scalar>;
  for (int first = 0; first < rows; first += Kernel::panel) {
    const Kernel kernel{
        rows, first, std::min(+Kernel::panel, rows - first), magnitudes, matrix, room, room + Kernel::panel * rows};
    Kokkos::parallel_for("lacuna::multigrid::dense_panel", teams<Kernel::lanes, 0, Scalar>(exec, 1), kernel);
    // A GPU thread takes one element, and a CPU thread whole rows.
    for_each_index(
        "lacuna::multigrid::dense_eliminate", exec, is_gpu<Exec> ? rows * rows : rows,
        KOKKOS_LAMBDA(std::int64_t item) {
          const auto k = static_cast<int>(item);
          if (is_gpu<Exec>) {
            matrix[k] = kernel.element_after(kernel.steps, k / rows, k % rows);
          } else {
            kernel.update_row(k);
          }
        });
  }
}

template <class Scalar, class Space, class Index, class Offset>
struct DenseInverse final : ExactSolve<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;

  JoinedRows<Scalar, Space, Index, Offset> A;
  IndexMap<Space> all;  ///< Empty on a rank with no rows.
  ExtendedRows<Scalar, Space, Index, Offset> whole;
  Vector<Scalar, Space> inverse;
  Vector<Scalar, Space> spare;  ///< The magnitudes, and two panels.

  DenseInverse(const Exec& exec, const AnyMatrix<Scalar, Space>& level)
      : A(exec, level),
        all(map_whole<Space>(exec, A.rows, A.rows.local_size() > 0)),
        whole(exec, A, all),
        inverse(allocate<Scalar>(exec, "lacuna::csr::values", all.size() * all.size())),
        spare(allocate<Scalar>(exec, "lacuna::multigrid::dense_inverse",
                               (2 * GaussJordan<Scalar>::panel + 1) * all.size())) {}

  void make_plan(const Setup<Scalar, Space>& level) {
    const Exec& exec = level.exec;
    const Index rows = A.matrix.rows();
    const Index cols = all.size();
    const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", rows + 1);
    const auto columns = allocate<Index>(exec, "lacuna::csr::columns", rows * cols);
    for_each_index(
        "lacuna::multigrid::dense_pattern", exec, rows + 1, KOKKOS_LAMBDA(std::int64_t row) {
          offsets(row) = static_cast<Offset>(row * cols);
          for (Index column = 0; row < rows && column < cols; ++column) columns(row * cols + column) = column;
        });
    const auto values = Kokkos::subview(inverse, std::pair(all.below() * cols, (all.below() + rows) * cols));
    this->own_rows =
        A.split(exec, level.matrix,
                {A.rows, all, made_here(Csr<Scalar, Space, Index, Offset>(rows, cols, offsets, columns, values))});
    ProductFacts facts;
    this->plan = plan_product(exec, this->own_rows, {.in_place = true}, level.transfer, facts);
  }

  void update_values(const Exec& exec, const InverseDiagonal<Scalar, Space>& diagonal,
                     const Scalar* magnitudes) override {
    A.update_values(exec, diagonal.matrix);
    whole.update_values(exec, A);
    Scalar* const sizes = spare.data();
    Scalar* const own_sizes = sizes + all.below();
    const Scalar* const inverse_diagonal = diagonal.values.data();
    for_each_index(
        "lacuna::multigrid::dense_magnitudes", exec, A.matrix.rows(),
        KOKKOS_LAMBDA(std::int64_t row) { own_sizes[row] = magnitude_of(row, magnitudes, inverse_diagonal); });
    all.fill_ghosts(exec, sizes);
    write_out(exec, whole.matrix, inverse.data());
    invert_dense<Exec, Scalar>(exec, all.size(), sizes, inverse.data(), sizes + all.size());
    split_values(exec, this->own_rows);
  }
};

template <class Scalar, class Space>
std::unique_ptr<ExactSolve<Scalar, Space>> invert_level(const Setup<Scalar, Space>& level,
                                                        const InverseDiagonal<Scalar, Space>& diagonal,
                                                        const Scalar* magnitudes) {
  return level.matrix.visit([&]<class Matrix>(const Matrix&) -> std::unique_ptr<ExactSolve<Scalar, Space>> {
    auto made = std::make_unique<PlanFor<DenseInverse, Matrix>>(level.exec, level.matrix);
    made->update_values(level.exec, diagonal, magnitudes);
    made->make_plan(level);
    return made;
  });
}

#define INSTANTIATE(Scalar, Space, ...) LACUNA_INSTANTIATE(invert_level<Scalar, Space>);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
