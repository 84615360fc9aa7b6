#include "device/backend/free_memory.hpp"
#include "device/instantiate.hpp"
#include "device/scan.hpp"
#include "matrix/algebra/rearranged.hpp"
#include "matrix/assemble/sort_rows.hpp"
#include "matrix/formats/check_pattern.hpp"

#include <lacuna/permute.hpp>

namespace lacuna {
namespace detail {

/// Where each index stands in an order. Empty if the order is.
template <class Exec, class Index, class Space>
Vector<Index, Space> invert_order(const Exec& exec, const char* name, const Vector<const Index, Space>& order,
                                  Index size, const char* reason) {
  if (order.size() == 0) return {};
  require_extent("permute", name, order.size(), size, reason);
  const auto places = allocate<Index>(exec, "lacuna::permute::places", size);
  for_each_index(
      "lacuna::permute::clear", exec, size, KOKKOS_LAMBDA(std::int64_t i) { places(i) = size; });
  for_each_index(
      "lacuna::permute::invert", exec, size, KOKKOS_LAMBDA(std::int64_t i) {
        if (order(i) >= 0 && order(i) < size) Kokkos::atomic_min(&places(order(i)), static_cast<Index>(i));
      });
  const auto fault = tally_indices<FirstIndex>(
      "lacuna::permute::check", exec, size, KOKKOS_LAMBDA(std::int64_t i, FirstIndex & first) {
        if (order(i) < 0 || order(i) >= size || places(order(i)) != i) first.note(i);
      });
  if (!fault.found()) return places;

  const Index index = fetch(exec, order.data() + fault.index);
  const std::string start = message("permute: element ", fault.index, " of ", name, " is ", index);
  if (index < 0 || index >= size) throw ArgumentError(message(start, " but must be from 0 to ", size - 1));
  throw ArgumentError(message(start, ", and so is element ", fetch(exec, places.data() + index)));
}

/// Fills in C's pattern and the entry of A that each of its entries is. A null array stands for the identity.
template <class Exec, class Index, class Offset>
void permute_pattern(const Exec& exec, const Pattern<Index, Offset>& A, const Index* row_order,
                     const Index* column_places, Offset* offsets, Index* columns, Offset* sources) {
  for_each_index(
      "lacuna::permute::count", exec, A.rows,
      KOKKOS_LAMBDA(std::int64_t row) { offsets[row] = A.length(row_order != nullptr ? row_order[row] : row); });
  counts_to_offsets(exec, offsets, A.rows);
  const Pattern<Index, Offset> C = {A.rows, A.cols, A.nnz, offsets, columns};
  for_each_entry(
      "lacuna::permute::move", exec, C, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        sources[k] = static_cast<Offset>(A.offsets[row_order != nullptr ? row_order[row] : row] + (k - offsets[row]));
        const Index column = A.columns[sources[k]];
        columns[k] = column_places != nullptr ? column_places[column] : column;
      });
  if (column_places != nullptr) sort_rows(exec, A.rows, A.nnz, offsets, columns, sources);
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
struct PermutePlan<Scalar, Space, Index, Offset>::State : detail::Rearranged<Scalar, Space, Offset> {};

template <class Scalar, class Space, class Index, class Offset>
PermutePlan<Scalar, Space, Index, Offset>::PermutePlan(const execution_space& exec, const matrix_type& A,
                                                       const InputVector<Index, Space>& row_order,
                                                       const InputVector<Index, Space>& column_order)
    : state_(std::make_shared<State>()) {
  using namespace detail;
  check_pattern("permute", exec, A);
  invert_order(exec, "row_order", row_order.view(), A.rows(), "one for each row");
  const auto column_places = invert_order(exec, "column_order", column_order.view(), A.cols(), "one for each column");
  require_memory(exec,
                 MemoryRequest{"permute", "the result", static_cast<double>(A.bytes() + A.nnz() * sizeof(Offset))});

  State& state = *state_;
  state.original = fingerprint(exec, A);
  state.sources = allocate<Offset>(exec, "lacuna::permute::sources", A.nnz());
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", A.rows() + 1);
  const auto columns = allocate<Index>(exec, "lacuna::csr::columns", A.nnz());
  permute_pattern(exec, pattern_of(A), row_order.view().data(), column_places.data(), offsets.data(), columns.data(),
                  state.sources.data());
  this->set_matrix({A.rows(), A.cols(), offsets, columns, allocate<Scalar>(exec, "lacuna::csr::values", A.nnz())});
  update_values(exec, A.values());
  exec.fence("lacuna::permute");
}

template <class Scalar, class Space, class Index, class Offset>
void PermutePlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec,
                                                              const InputVector<Scalar, Space>& values) {
  state_->gather("PermutePlan::update_values", exec, values.view(), this->matrix().values());
}

template <class Scalar, class Space, class Index, class Offset>
void PermutePlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec, const matrix_type& A) {
  detail::require_same_pattern("PermutePlan::update_values", detail::fingerprint(exec, A), state_->original);
  update_values(exec, A.values());
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class PermutePlan<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
