// Runs of entries are counted and then compacted, which is balanced whatever the row lengths.
#include "base/message.hpp"
#include "device/backend/free_memory.hpp"
#include "device/instantiate.hpp"
#include "device/scan.hpp"
#include "matrix/formats/check_pattern.hpp"

#include <lacuna/drop.hpp>
#include <lacuna/error.hpp>

namespace lacuna {
namespace detail {

template <class Scalar>
struct KeptEntries {
  static constexpr std::int64_t entries_per_run = 16;
  const Scalar* values;
  double threshold;

  KOKKOS_FUNCTION bool keeps(std::int64_t k) const {
    return values[k] != Scalar(0) && !(threshold > 0 && Kokkos::abs(values[k]) < threshold);
  }

  /// From the start of a run up to `end`.
  KOKKOS_FUNCTION int count(std::int64_t run, std::int64_t end) const {
    int kept = 0;
    for (std::int64_t k = run * entries_per_run; k < end; ++k) kept += keeps(k) ? 1 : 0;
    return kept;
  }
};

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> drop_small(const ExecutionSpaceOf<Space>& exec,
                                             const Csr<Scalar, Space, Index, Offset>& A, double threshold) {
  using namespace detail;
  constexpr const char* call = "drop_small";
  if (!(threshold >= 0)) throw ArgumentError(message(call, ": the threshold is ", threshold, " but must be 0 or more"));
  const auto pattern = pattern_of(A);
  check_pattern(call, exec, pattern);

  const KeptEntries<Scalar> kept{A.values().data(), threshold};
  constexpr std::int64_t entries_per_run = KeptEntries<Scalar>::entries_per_run;
  const std::int64_t runs = divide_up(pattern.nnz, entries_per_run);
  const auto kept_before = allocate<Offset>(exec, "lacuna::drop_small::kept_before", runs + 1);
  for_each_index(
      "lacuna::drop_small::count", exec, runs, KOKKOS_LAMBDA(std::int64_t run) {
        kept_before(run) = kept.count(run, Kokkos::min<std::int64_t>(pattern.nnz, (run + 1) * entries_per_run));
      });
  const std::int64_t entries = counts_to_offsets(exec, kept_before.data(), runs);

  require_memory(exec,
                 MemoryRequest{call, "the result", static_cast<double>(entries) * (sizeof(Index) + sizeof(Scalar))});
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", A.rows() + 1);
  const auto columns = allocate<Index>(exec, "lacuna::csr::columns", entries);
  const auto values = allocate<Scalar>(exec, "lacuna::csr::values", entries);
  for_each_index(
      "lacuna::drop_small::offsets", exec, A.rows() + 1, KOKKOS_LAMBDA(std::int64_t row) {
        const std::int64_t start = row == 0 ? 0 : pattern.offsets[row];
        offsets(row) = kept_before(start / entries_per_run) + kept.count(start / entries_per_run, start);
      });
  for_each_index(
      "lacuna::drop_small::compact", exec, runs, KOKKOS_LAMBDA(std::int64_t run) {
        Offset place = kept_before(run);
        const auto end = Kokkos::min<std::int64_t>(pattern.nnz, (run + 1) * entries_per_run);
        for (std::int64_t k = run * entries_per_run; k < end; ++k) {
          if (!kept.keeps(k)) continue;
          columns(place) = pattern.columns[k];
          values(place++) = kept.values[k];
        }
      });
  exec.fence("lacuna::drop_small");
  return {A.rows(), A.cols(), offsets, columns, values};
}

#define INSTANTIATE(Scalar, Space, Index, Offset) LACUNA_INSTANTIATE(drop_small<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
