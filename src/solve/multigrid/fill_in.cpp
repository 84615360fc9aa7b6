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
SampledLengths count_samples(const Exec& exec, const unsigned* words, const Partition& rows) {
  const auto add_row = KOKKOS_LAMBDA(std::int64_t row, SampleTally & tally) {
    if (words[row] == 0) return;
    LACUNA_UNROLL
    for (int bit = 0; bit < sampled_columns; ++bit) tally.of[bit] += static_cast<int>(words[row] >> bit & 1U);
  };
  const auto own = tally_indices<SampleTally>("lacuna::multigrid::count_samples", exec, rows.local_size(), add_row);
  std::array<double, sampled_columns> sums;
  std::ranges::copy(own.of, sums.begin());
  in_step(rows).sum_each(sums);
  SampledLengths lengths;
  std::ranges::transform(sums, lengths.begin(),
                         [](double sum) { return static_cast<std::int32_t>(std::min<double>(sum, INT32_MAX)); });
  return lengths;
}

/// Few rows come near a sampled column unless the level fills in, and then most words soon have all their bits.
KOKKOS_FORCEINLINE_FUNCTION void add_samples(unsigned* word, unsigned bits) {
  if (bits != 0 && (bits & ~load_fresh(word)) != 0) Kokkos::atomic_or(word, bits);
}

struct JoinSamples {
  KOKKOS_FUNCTION void operator()(unsigned& word, unsigned bits) const { word |= bits; }
};

template <class Space, class Index, class Offset>
bool foresees_fill_in(const ExecutionSpaceOf<Space>& exec, const MappedPattern<Space, Index, Offset>& A,
                      const MappedPattern<Space, Index, Offset>& P,
                      const MappedPattern<Space, Index, Offset>& extended) {
  const Partition& fine = A.columns.owners();
  const Partition& coarse = P.columns.owners();
  const std::int64_t nnz = in_step(fine).sum(std::int64_t{A.pattern.nnz});
  const double densest = static_cast<double>(fine.global_size()) * static_cast<double>(coarse.global_size());
  if (coarse.global_size() < sampled_columns || !fills_in(nnz, static_cast<std::int64_t>(std::min(densest, 0x1p62))))
    return false;
  const auto of_a = A.pattern;
  const auto of_p = P.pattern;
  const auto needed = extended.pattern;
  const std::int64_t count = std::int64_t{needed.cols} + needed.rows + of_a.rows + of_p.cols;
  const auto words = allocate<unsigned>(exec, "lacuna::multigrid::samples", count);
  // Which of the sampled columns of I, P, A P and P^T A P each row has.
  unsigned* const in_identity = words.data();
  unsigned* const in_p = in_identity + needed.cols;
  unsigned* const in_ap = in_p + needed.rows;
  unsigned* const in_coarse = in_ap + of_a.rows;
  // One column from each of as many equal ranges.
  const std::int64_t range = coarse.global_size() / sampled_columns;
  const Numbering numbering = extended.columns.numbering();
  for_each_index(
      "lacuna::multigrid::choose_samples", exec, count, KOKKOS_LAMBDA(std::int64_t place) {
        const std::int64_t i = place < needed.cols ? numbering.global(place) : INT64_MAX;
        const bool chosen =
            i < range * sampled_columns && i % range == static_cast<std::int64_t>(scramble(i / range) >> 1U) % range;
        in_identity[place] = chosen ? 1U << (i / range) : 0U;
      });
  for_each_entry(
      "lacuna::multigrid::sample_p", exec, needed,
      KOKKOS_LAMBDA(Index row, std::int64_t k) { add_samples(in_p + row, in_identity[needed.columns[k]]); });
  for_each_entry(
      "lacuna::multigrid::sample_ap", exec, of_a,
      KOKKOS_LAMBDA(Index row, std::int64_t k) { add_samples(in_ap + row, in_p[of_a.columns[k]]); });
  for_each_entry(
      "lacuna::multigrid::sample_coarse", exec, of_p,
      KOKKOS_LAMBDA(Index row, std::int64_t k) { add_samples(in_coarse + of_p.columns[k], in_ap[row]); });
  P.columns.fold_ghosts(exec, in_coarse, JoinSamples());
  const SampledLengths of_ap = count_samples(exec, in_ap, fine);
  return sample_fills_in(nnz, coarse.global_size(), of_ap, count_samples(exec, in_coarse + P.columns.below(), coarse));
}

#define INSTANTIATE_PATTERN(Space, Index, Offset) LACUNA_INSTANTIATE(foresees_fill_in<Space, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

}  // namespace lacuna::detail
