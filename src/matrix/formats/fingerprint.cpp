#include "matrix/formats/fingerprint.hpp"

#include "base/message.hpp"
#include "device/backend/cache_hints.hpp"
#include "device/hash.hpp"
#include "device/instantiate.hpp"

#include <lacuna/error.hpp>

namespace lacuna::detail {

/// Several integers an item, so that a GPU thread has several loads in flight.
constexpr int hash_group = 8;

template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t fold_group(std::uint64_t item, const Integer* array, std::int64_t size,
                                                     std::int64_t group) {
  const Integer* const first = array + group * hash_group;
  const auto count = static_cast<int>(Kokkos::min<std::int64_t>(+hash_group, size - group * hash_group));
  prefetch(first, 512);
  std::uint64_t sum = item * 0xd1342543de82ef95U;
  // Each place has its own odd multiplier, so that the multiplications do not wait for each other.
  LACUNA_UNROLL
  for (int k = 0; k < hash_group; ++k) sum += (scramble(k) | 1U) * load_if(k < count, first, k);
  return scramble(sum);
}

template <class Exec, class First, class Second>
std::uint64_t hash_arrays(const Exec& exec, const First* first, std::int64_t first_size, const Second* second,
                          std::int64_t second_size) {
  const std::int64_t first_groups = divide_up(first_size, hash_group);
  return tally_indices<Total<std::uint64_t>>(
             "lacuna::fingerprint", exec, first_groups + divide_up(second_size, hash_group),
             KOKKOS_LAMBDA(std::int64_t item, Total<std::uint64_t> & sum) {
               sum.value += item < first_groups ? fold_group(item, first, first_size, item)
                                                : fold_group(item, second, second_size, item - first_groups);
             })
      .value;
}

template <class Exec, class Index, class Offset>
Fingerprint fingerprint(const Exec& exec, const Pattern<Index, Offset>& pattern) {
  const std::int64_t offsets = pattern.rows > 0 ? pattern.rows + 1 : 0;
  // An identity of 0 stands for none.
  return {pattern.rows, pattern.cols, pattern.nnz,
          hash_arrays(exec, pattern.offsets, offsets, pattern.columns, pattern.nnz) | 1U};
}

template <class Exec, class Index>
Fingerprint fingerprint(const Exec& exec, const Coordinates<Index>& coordinates) {
  const auto [rows, cols, nnz, row_indices, columns] = coordinates;
  return {rows, cols, nnz, hash_arrays(exec, row_indices, nnz, columns, nnz)};
}

void require_same_pattern(const char* call, const Fingerprint& given, const Fingerprint& planned) {
  if (given.rows != planned.rows || given.cols != planned.cols || given.nnz != planned.nnz) {
    throw StructureError(message(call, ": the matrix is ", given.rows, " x ", given.cols, " with ", given.nnz,
                                 " entries, but the plan is for ", planned.rows, " x ", planned.cols, " with ",
                                 planned.nnz, "; build a new plan"));
  }
  if (given.hash != planned.hash) {
    throw StructureError(message(call, ": the matrix has another pattern than the plan; build a new plan"));
  }
}

#define INSTANTIATE_PATTERN(Space, Index, Offset) \
  template Fingerprint fingerprint(const ExecutionSpaceOf<Space>&, const Pattern<Index, Offset>&);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

#define INSTANTIATE_SPACE(Space) \
  template Fingerprint fingerprint(const ExecutionSpaceOf<Space>&, const Coordinates<std::int32_t>&);
LACUNA_FOR_EACH_SPACE(INSTANTIATE_SPACE)

}  // namespace lacuna::detail
