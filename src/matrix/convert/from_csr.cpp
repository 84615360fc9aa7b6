// The public conversions that start from CSR.
#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "device/memory_limits.hpp"
#include "matrix/assemble/assembly.hpp"
#include "matrix/convert/converter.hpp"
#include "matrix/convert/fill_slots.hpp"
#include "matrix/formats/check_pattern.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/copy.hpp>
#include <lacuna/error.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Space, class Index, class Offset>
Converter<Scalar, Space, Index, Offset> checked_converter(const char* call, const ExecutionSpaceOf<Space>& exec,
                                                          const Csr<Scalar, Space, Index, Offset>& A,
                                                          const ConversionOptions& options) {
  check_options(call, options);
  check_pattern(call, exec, A);
  return {.call = call, .exec = exec, .A = A, .options = options, .with_entry_bits = true};
}

/// The coordinates must ascend, and lie beyond the first `skipped` entries of their rows.
template <class Exec, class Index, class Offset>
SlotMatches match_coordinates(const Exec& exec, const Coordinates<Index>& coordinates,
                              const Pattern<Index, Offset>& pattern, Index skipped) {
  return tally_indices<SlotMatches>(
      "lacuna::match_coordinates", exec, coordinates.nnz, KOKKOS_LAMBDA(std::int64_t k, SlotMatches & matches) {
        const Index row = coordinates.row_indices[k];
        const Offset entry = pattern.find(row, coordinates.columns[k]);
        if (entry - pattern.offsets[row] < skipped) matches.misfit.note(row);
        ++matches.entries;
      });
}

template <class Exec, class Matrix, class Index, class Offset>
SlotMatches match(const char* call, const Exec& exec, const Matrix& B, const Pattern<Index, Offset>& pattern,
                  Index skipped = 0) {
  if constexpr (requires { B.remainder(); }) {
    SlotMatches matches = match(call, exec, B.ell(), pattern);
    matches.merge(match(call, exec, B.remainder(), pattern, B.ell().width()));
    return matches;
  } else if constexpr (requires { B.row_indices(); }) {
    check_coordinates(call, exec, coordinates_of(B), CooOrder::sorted);
    return match_coordinates(exec, coordinates_of(B), pattern, skipped);
  } else {
    return match_slots(exec, slots_of(B), B.values().size(), pattern);
  }
}

template <class Scalar, class Space, class Index, class Offset, class Matrix>
void refill(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A, const Matrix& B) {
  constexpr const char* call = "update_values";
  if (A.rows() != B.rows() || A.cols() != B.cols()) {
    throw StructureError(message(call, ": the matrix is ", A.rows(), " x ", A.cols(), ", but its target is ", B.rows(),
                                 " x ", B.cols()));
  }
  check_pattern(call, exec, A);
  const auto matches = match(call, exec, B, pattern_of(A));
  if (matches.misfit.found()) {
    throw StructureError(
        message(call, ": row ", matches.misfit.index, " has another pattern than in the target; convert again"),
        matches.misfit.index);
  }
  if (matches.entries != A.nnz()) {
    throw StructureError(message(call, ": the matrix has another pattern, and the target has room for ",
                                 matches.entries, " of its ", A.nnz(), " entries; convert again"));
  }
  copy_values(exec, A, B);
  exec.fence("lacuna::update_values");
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
std::int64_t conversion_bytes(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                              Format format, const ConversionOptions& options) {
  return detail::whole_bytes(detail::checked_converter("conversion_bytes", exec, A, options).outlines().bytes(format));
}

template <class Scalar, class Space, class Index, class Offset>
Coo<Scalar, Space, Index> to_coo(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                                 const ConversionOptions& options) {
  const auto converter = detail::checked_converter("to_coo", exec, A, options);
  converter.admit(Format::coo, converter.outlines().bytes(Format::coo));
  return {A.rows(),
          A.cols(),
          detail::expand_rows(exec, detail::pattern_of(A)),
          copy_to<Space>(exec, A.columns()),
          copy_to<Space>(exec, A.values()),
          CooOrder::sorted};
}

template <class Scalar, class Space, class Index, class Offset>
Ell<Scalar, Space, Index> to_ell(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                                 const ConversionOptions& options) {
  return detail::checked_converter("to_ell", exec, A, options).ell();
}

template <class Scalar, class Space, class Index, class Offset>
Dia<Scalar, Space, Index> to_dia(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                                 const ConversionOptions& options) {
  return detail::checked_converter("to_dia", exec, A, options).dia();
}

template <class Scalar, class Space, class Index, class Offset>
Sell<Scalar, Space, Index> to_sell(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                                   const ConversionOptions& options) {
  return detail::checked_converter("to_sell", exec, A, options).sell();
}

template <class Scalar, class Space, class Index, class Offset>
Hyb<Scalar, Space, Index> to_hyb(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                                 const ConversionOptions& options) {
  return detail::checked_converter("to_hyb", exec, A, options).hyb();
}

template <class Scalar, class Space, class Index, class Offset>
Bsr<Scalar, Space, Index, Offset> to_bsr(const ExecutionSpaceOf<Space>& exec,
                                         const Csr<Scalar, Space, Index, Offset>& A, const ConversionOptions& options) {
  return detail::checked_converter("to_bsr", exec, A, options).bsr();
}

#define INSTANTIATE_FORMAT(convert, Scalar, Space, Index, Offset, ...) \
  LACUNA_INSTANTIATE(convert<Scalar, Space, Index, Offset>);           \
  LACUNA_INSTANTIATE(detail::refill<Scalar, Space, Index, Offset, __VA_ARGS__>);
#define INSTANTIATE(Scalar, Space, Index, Offset)                                       \
  LACUNA_INSTANTIATE(conversion_bytes<Scalar, Space, Index, Offset>);                   \
  INSTANTIATE_FORMAT(to_coo, Scalar, Space, Index, Offset, Coo<Scalar, Space, Index>)   \
  INSTANTIATE_FORMAT(to_ell, Scalar, Space, Index, Offset, Ell<Scalar, Space, Index>)   \
  INSTANTIATE_FORMAT(to_dia, Scalar, Space, Index, Offset, Dia<Scalar, Space, Index>)   \
  INSTANTIATE_FORMAT(to_sell, Scalar, Space, Index, Offset, Sell<Scalar, Space, Index>) \
  INSTANTIATE_FORMAT(to_hyb, Scalar, Space, Index, Offset, Hyb<Scalar, Space, Index>)   \
  INSTANTIATE_FORMAT(to_bsr, Scalar, Space, Index, Offset, Bsr<Scalar, Space, Index, Offset>)
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna
