#include "solve/multigrid/dense_inverse.hpp"

#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "matrix/formats/fingerprint.hpp"
#include "solve/multigrid/coarsening.hpp"

namespace lacuna::detail {

template <class Scalar, class Space>
auto DenseInverse<Scalar, Space>::sized(const Exec& exec, Index rows) -> DenseInverse {
  const Index count = rows * rows;
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", rows + 1);
  const auto columns = allocate<Index>(exec, "lacuna::csr::columns", count);
  for_each_index(
      "lacuna::multigrid::dense_pattern", exec, rows + 1, KOKKOS_LAMBDA(std::int64_t row) {
        offsets(row) = static_cast<Offset>(row * rows);
        for (Index column = 0; row < rows && column < rows; ++column) columns(row * rows + column) = column;
      });
  DenseInverse result{{rows, rows, offsets, columns, allocate<Scalar>(exec, "lacuna::csr::values", count)},
                      allocate<Scalar>(exec, "lacuna::multigrid::dense_inverse", count + 1),
                      std::nullopt};
  result.plan.emplace(exec, made_here(result.inverse), SpmvOptions{.in_place = true});
  return result;
}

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

/// Gauss-Jordan, each step of which goes from one array to the other.
template <class Scalar, class Space>
void DenseInverse<Scalar, Space>::update_values(const Exec& exec, const InverseDiagonal<Scalar, Space>& diagonal,
                                                const Scalar* magnitudes) {
  using Real = RealOf<Scalar>;
  const Index rows = inverse.rows();
  const Scalar* const inverse_diagonal = diagonal.values.data();
  Scalar* from = inverse.values().data();
  Scalar* to = spare.data();
  if (rows % 2 == 1) std::swap(from, to);
  diagonal.matrix.visit([&](const auto& A) { write_out(exec, A, from); });

  Scalar* const earlier_terms = spare.data() + inverse.nnz();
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
                sums[0] += Kokkos::abs(from[step * rows + j] * magnitude_of(j, magnitudes, inverse_diagonal) *
                                       from[j * rows + step]);
              });
            });
    for_each_index(
        "lacuna::multigrid::dense_eliminate", exec, std::int64_t{rows} * pieces, KOKKOS_LAMBDA(std::int64_t piece) {
          const Index row = static_cast<Index>(piece) / pieces;
          const Index first = static_cast<Index>(piece) % pieces;
          const Scalar* const pivot_row = from + step * rows;
          const Scalar own = magnitude_of(step, magnitudes, inverse_diagonal);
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

#define INSTANTIATE(Scalar, Space, ...) template struct DenseInverse<Scalar, Space>;
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
