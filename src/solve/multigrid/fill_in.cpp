// Each sampled column has one bit of a word, so a product of a pattern with a vector of words, in which "or" stands for
// the sum, follows all of them at once.
#include "solve/multigrid/fill_in.hpp"

#include "device/backend/polling.hpp"
#include "device/hash.hpp"
#include "device/instantiate.hpp"
#include "solve/multigrid/rules.hpp"

namespace lacuna::detail {

struct SampleTally {
  std::int32_t of[sampled_columns] = {};

  KOKKOS_FUNCTION void merge(const SampleTally& other) {
    LACUNA_UNROLL
    for (int bit = 0; bit < sampled_columns; ++bit) of[bit] += other.of[bit];
  }
};

template <class Exec>
SampledLengths count_samples(const Exec& exec, const unsigned* words, std::int64_t rows) {
  const auto add_row = KOKKOS_LAMBDA(std::int64_t row, SampleTally & tally) {
    if (words[row] == 0) return;
    LACUNA_UNROLL
    for (int bit = 0; bit < sampled_columns; ++bit) tally.of[bit] += static_cast<int>(words[row] >> bit & 1U);
  };
  return std::to_array(tally_indices<SampleTally>("lacuna::multigrid::count_samples", exec, rows, add_row).of);
}

/// Few rows come near a sampled column unless the level fills in, and then most words soon have all their bits.
KOKKOS_FORCEINLINE_FUNCTION void add_samples(unsigned* word, unsigned bits) {
  if (bits != 0 && (bits & ~load_fresh(word)) != 0) Kokkos::atomic_or(word, bits);
}

template <class Exec, class Index, class Offset>
bool foresees_fill_in(const Exec& exec, const Pattern<Index, Offset>& A, const Pattern<Index, Offset>& P) {
  if (P.cols < sampled_columns || !fills_in(A.nnz, std::int64_t{P.rows} * P.cols)) return false;
  const std::int64_t count = 2 * (std::int64_t{P.cols} + P.rows);
  const auto words = allocate<unsigned>(exec, "lacuna::multigrid::samples", count);
  // Which of the sampled columns of I, P, A P and P^T A P each row has.
  unsigned* const in_identity = words.data();
  unsigned* const in_p = in_identity + P.cols;
  unsigned* const in_ap = in_p + P.rows;
  unsigned* const in_coarse = in_ap + P.rows;
  // One column from each of as many equal ranges.
  const std::int64_t range = P.cols / sampled_columns;
  for_each_index(
      "lacuna::multigrid::choose_samples", exec, count, KOKKOS_LAMBDA(std::int64_t i) {
        const bool chosen =
            i < range * sampled_columns && i % range == static_cast<std::int64_t>(scramble(i / range) >> 1U) % range;
        in_identity[i] = chosen ? 1U << (i / range) : 0U;
      });
  for_each_entry(
      "lacuna::multigrid::sample_p", exec, P,
      KOKKOS_LAMBDA(Index row, std::int64_t k) { add_samples(in_p + row, in_identity[P.columns[k]]); });
  for_each_entry(
      "lacuna::multigrid::sample_ap", exec, A,
      KOKKOS_LAMBDA(Index row, std::int64_t k) { add_samples(in_ap + row, in_p[A.columns[k]]); });
  for_each_entry(
      "lacuna::multigrid::sample_coarse", exec, P,
      KOKKOS_LAMBDA(Index row, std::int64_t k) { add_samples(in_coarse + P.columns[k], in_ap[row]); });
  return sample_fills_in(A.nnz, P.cols, count_samples(exec, in_ap, P.rows), count_samples(exec, in_coarse, P.cols));
}

#define INSTANTIATE_PATTERN(Space, Index, Offset)                                               \
  template bool foresees_fill_in(const ExecutionSpaceOf<Space>&, const Pattern<Index, Offset>&, \
                                 const Pattern<Index, Offset>&);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

}  // namespace lacuna::detail
