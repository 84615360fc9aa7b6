#include "solve/multigrid/dense_inverse.hpp"

#include "device/instantiate.hpp"
#include "device/passes.hpp"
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

/// Gauss-Jordan, each step of which goes from one array to the other. `earlier_terms` is room for one number.
template <class Exec, class Scalar>
void invert_dense(const Exec& exec, int rows, const Scalar* magnitudes, Scalar* from, Scalar* to,
                  Scalar* earlier_terms) {
  using Real = RealOf<Scalar>;
  using Index = std::int32_t;
  // A GPU thread takes one element, and a CPU thread whole rows.
  const Index pieces = is_gpu<Exec> ? rows : 1;
  const Index piece_length = is_gpu<Exec> ? 1 : rows;
  for (Index step = 0; step < rows; ++step, std::swap(from, to)) {
    // The pivot is u * A * v for the row u and the column v that elimination has left, so it has the rounding of them
    // all.
    Passes(exec, step)
        .template sum<1>(
            "lacuna::multigrid::dense_terms", earlier_terms,
            KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 1>& sums) {
              stripe.each([&](std::int64_t j) {
                sums[0] += Kokkos::abs(from[step * rows + j] * magnitudes[j] * from[j * rows + step]);
              });
            });
    for_each_index(
        "lacuna::multigrid::dense_eliminate", exec, std::int64_t{rows} * pieces, KOKKOS_LAMBDA(std::int64_t piece) {
          const Index row = static_cast<Index>(piece) / pieces;
          const Index first = static_cast<Index>(piece) % pieces;
          const Scalar* const pivot_row = from + step * rows;
          const Scalar own = magnitudes[step];
          const Scalar magnitude = own + own / Kokkos::abs(own) * *earlier_terms;
          const Real noise = 4 * Kokkos::Experimental::epsilon_v<Real> * Kokkos::abs(magnitude);
          const bool lost = Kokkos::abs(pivot_row[step]) <= noise;
          const Scalar factor =
              (row == step ? Scalar(1) : -from[row * rows + step]) / (lost ? magnitude : pivot_row[step]);
          const Real kept = row == step ? 0 : 1;
          for (Index column = first; column < first + piece_length; ++column) {
            to[row * rows + column] = kept * from[row * rows + column] + factor * pivot_row[column];
          }
          if (first <= step && step < first + piece_length) to[row * rows + step] = factor;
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
  Vector<Scalar, Space> spare;  ///< As long as the inverse, then the magnitudes, and one more.
  AnyMatrix<Scalar, Space> own_rows;

  DenseInverse(const Exec& exec, const AnyMatrix<Scalar, Space>& level)
      : A(exec, level),
        all(map_whole<Space>(exec, A.rows, A.rows.local_size() > 0)),
        whole(exec, A, all),
        inverse(allocate<Scalar>(exec, "lacuna::csr::values", all.size() * all.size())),
        spare(allocate<Scalar>(exec, "lacuna::multigrid::dense_inverse", inverse.size() + all.size() + 1)) {}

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
    own_rows =
        A.split(exec, level.matrix,
                {A.rows, all, made_here(Csr<Scalar, Space, Index, Offset>(rows, cols, offsets, columns, values))});
    ProductFacts facts;
    this->plan = plan_product(exec, own_rows, {.in_place = true}, level.transfer, facts);
  }

  void update_values(const Exec& exec, const InverseDiagonal<Scalar, Space>& diagonal,
                     const Scalar* magnitudes) override {
    A.update_values(exec, diagonal.matrix);
    whole.update_values(exec, A);
    Scalar* const sizes = spare.data() + inverse.size();
    Scalar* const own_sizes = sizes + all.below();
    const Scalar* const inverse_diagonal = diagonal.values.data();
    for_each_index(
        "lacuna::multigrid::dense_magnitudes", exec, A.matrix.rows(),
        KOKKOS_LAMBDA(std::int64_t row) { own_sizes[row] = magnitude_of(row, magnitudes, inverse_diagonal); });
    all.fill_ghosts(exec, sizes);
    Scalar* from = inverse.data();
    Scalar* to = spare.data();
    if (all.size() % 2 == 1) std::swap(from, to);
    write_out(exec, whole.matrix, from);
    invert_dense<Exec, Scalar>(exec, all.size(), sizes, from, to, sizes + all.size());
    split_values(exec, own_rows);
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
