// An entry's place in the sum is the number of A's entries before it, plus that of B's entries before it which A lacks.
// Each entry finds that by bisection, so the work is balanced whatever the row lengths.
#include "device/backend/free_memory.hpp"
#include "device/instantiate.hpp"
#include "device/scan.hpp"
#include "matrix/formats/check_pattern.hpp"
#include "matrix/formats/fingerprint.hpp"
#include "matrix/new_values.hpp"

#include <lacuna/add.hpp>

namespace lacuna {
namespace detail {

/// The entries of A and of B that make an entry of the sum; -1 for none.
template <class Offset>
struct Summands {
  Offset a;
  Offset b;
};

/// For each entry of B, and for its end, the entries before it that A lacks. Returns their number.
template <class Exec, class Index, class Offset>
std::int64_t count_unmatched(const Exec& exec, const Pattern<Index, Offset>& A, const Pattern<Index, Offset>& B,
                             Offset* unmatched) {
  for_each_entry(
      "lacuna::add::match", exec, B,
      KOKKOS_LAMBDA(Index row, std::int64_t k) { unmatched[k] = A.find(row, B.columns[k]) < 0 ? 1 : 0; });
  return counts_to_offsets(exec, unmatched, B.nnz);
}

template <class Exec, class Index, class Offset>
void unite_patterns(const Exec& exec, const Pattern<Index, Offset>& A, const Pattern<Index, Offset>& B,
                    const Offset* unmatched, Offset* offsets, Index* columns, Summands<Offset>* summands) {
  for_each_index(
      "lacuna::add::offsets", exec, A.rows + 1,
      KOKKOS_LAMBDA(std::int64_t row) { offsets[row] = row == 0 ? 0 : A.offsets[row] + unmatched[B.offsets[row]]; });
  for_each_entry(
      "lacuna::add::place_a", exec, A, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        const Offset in_b = B.first_from(row, A.columns[k]);
        const bool matched = in_b < B.offsets[row + 1] && B.columns[in_b] == A.columns[k];
        columns[k + unmatched[in_b]] = A.columns[k];
        summands[k + unmatched[in_b]] = Summands<Offset>{static_cast<Offset>(k), matched ? in_b : -1};
      });
  for_each_entry(
      "lacuna::add::place_b", exec, B, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        if (unmatched[k + 1] == unmatched[k]) return;
        const Offset place = A.first_from(row, B.columns[k]) + unmatched[k];
        columns[place] = B.columns[k];
        summands[place] = Summands<Offset>{-1, static_cast<Offset>(k)};
      });
}

template <class Exec, class Scalar, class Offset>
void add_values(const Exec& exec, std::int64_t entries, const Summands<Offset>* summands, Scalar alpha, const Scalar* a,
                Scalar beta, const Scalar* b, Scalar* c) {
  static const std::string label = "lacuna::add::values";
  for_each_index(
      label, exec, entries, KOKKOS_LAMBDA(std::int64_t k) {
        const Summands<Offset> from = summands[k];
        const Scalar first = from.a >= 0 && alpha != Scalar(0) ? alpha * a[from.a] : Scalar(0);
        c[k] = from.b >= 0 && beta != Scalar(0) ? first + beta * b[from.b] : first;
      });
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
struct AddPlan<Scalar, Space, Index, Offset>::State {
  static constexpr const char* update_call = "AddPlan::update_values";

  detail::Fingerprints originals;
  Vector<detail::Summands<Offset>, Space> summands;
};

template <class Scalar, class Space, class Index, class Offset>
AddPlan<Scalar, Space, Index, Offset>::AddPlan(const execution_space& exec, std::type_identity_t<Scalar> alpha,
                                               const matrix_type& A, std::type_identity_t<Scalar> beta,
                                               const matrix_type& B)
    : state_(std::make_shared<State>()) {
  using namespace detail;
  if (A.rows() != B.rows() || A.cols() != B.cols()) {
    throw ShapeError(message("add: A is ", A.rows(), " x ", A.cols(), " but B is ", B.rows(), " x ", B.cols()));
  }
  check_pattern("add: A", exec, A);
  check_pattern("add: B", exec, B);
  const auto unmatched = allocate<Offset>(exec, "lacuna::add::unmatched", std::int64_t{B.nnz()} + 1);
  const std::int64_t entries = A.nnz() + count_unmatched(exec, pattern_of(A), pattern_of(B), unmatched.data());
  require_offsets_hold("add", entries, sizeof(Offset));
  constexpr std::size_t entry_bytes = sizeof(Index) + sizeof(Scalar) + sizeof(Summands<Offset>);
  require_memory(exec, MemoryRequest{"add", "the result", static_cast<double>(entries) * entry_bytes});

  State& state = *state_;
  state.originals = fingerprints(exec, A, B);
  state.summands = allocate<Summands<Offset>>(exec, "lacuna::add::summands", entries);
  const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", A.rows() + 1);
  const auto columns = allocate<Index>(exec, "lacuna::csr::columns", entries);
  this->set_matrix({A.rows(), A.cols(), offsets, columns, allocate<Scalar>(exec, "lacuna::csr::values", entries)});
  unite_patterns(exec, pattern_of(A), pattern_of(B), unmatched.data(), offsets.data(), columns.data(),
                 state.summands.data());
  update_values(exec, alpha, A.values(), beta, B.values());
  exec.fence("lacuna::add");
}

template <class Scalar, class Space, class Index, class Offset>
void AddPlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec, Scalar alpha,
                                                          const InputVector<Scalar, Space>& a_values, Scalar beta,
                                                          const InputVector<Scalar, Space>& b_values) {
  const auto& [originals, summands] = *state_;
  const matrix_type& C = this->matrix();
  detail::require_new_values(State::update_call, "A", a_values.view(), originals.A.nnz, C.values());
  detail::require_new_values(State::update_call, "B", b_values.view(), originals.B.nnz, C.values());
  detail::add_values(exec, C.nnz(), summands.data(), alpha, a_values.view().data(), beta, b_values.view().data(),
                     C.values().data());
}

template <class Scalar, class Space, class Index, class Offset>
void AddPlan<Scalar, Space, Index, Offset>::update_values(const execution_space& exec, Scalar alpha,
                                                          const matrix_type& A, Scalar beta, const matrix_type& B) {
  detail::require_same_patterns(State::update_call, detail::fingerprints(exec, A, B), state_->originals);
  update_values(exec, alpha, A.values(), beta, B.values());
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class AddPlan<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
