// From CSR to the other formats, for the public conversions and for plans.
#pragma once

#include "matrix/convert/outlines.hpp"
#include "matrix/formats/sliced_dia.hpp"

#include <lacuna/formats.hpp>

#include <limits>

namespace lacuna::detail {

/// The matrix and the options must be valid. Errors start with `call`. Each conversion waits for `exec`.
template <class Scalar, class Space, class Index, class Offset>
struct Converter {
  const char* call;
  ExecutionSpaceOf<Space> exec;
  Csr<Scalar, Space, Index, Offset> A;
  ConversionOptions options = {};
  std::int64_t max_bytes = std::numeric_limits<std::int64_t>::max();  ///< More is a MemoryError.
  /// For a Dia or Bsr whose values a caller may change. In others the sign of a zero tells padding from an entry.
  bool with_entry_bits = false;

  /// Shares the matrix's columns and values.
  Coo<Scalar, Space, Index> coo() const;
  Ell<Scalar, Space, Index> ell() const;
  Dia<Scalar, Space, Index> dia() const;
  Sell<Scalar, Space, Index> sell() const;
  Hyb<Scalar, Space, Index> hyb() const;
  Bsr<Scalar, Space, Index, Offset> bsr() const;
  SlicedDia<Scalar, Space, Index> sliced_dia(int period) const;

  /// Each enqueues the copy of the matrix's values into B, whose pattern must fit.
  void refill(const Coo<Scalar, Space, Index>& B) const;
  void refill(const Ell<Scalar, Space, Index>& B) const;
  void refill(const Dia<Scalar, Space, Index>& B) const;
  void refill(const Sell<Scalar, Space, Index>& B) const;
  void refill(const Hyb<Scalar, Space, Index>& B) const;
  void refill(const Bsr<Scalar, Space, Index, Offset>& B) const;
  void refill(const SlicedDia<Scalar, Space, Index>& B) const;

  Outlines<Space, Index, Offset> outlines() const {
    return {call, exec, pattern_of(A), sizeof(Scalar), options, with_entry_bits};
  }

  /// Throws PaddingError or MemoryError unless this much may be allocated.
  void admit(Format format, double bytes) const;

 private:
  Ell<Scalar, Space, Index> ell_indices(const typename Outlines<Space, Index, Offset>::Ell& outline) const;

  Vector<std::uint8_t, Space> allocate_entry_bits(std::int64_t values) const;

  template <class Matrix>
  Matrix filled(const Matrix& B) const {
    refill(B);
    exec.fence("lacuna::convert");
    return B;
  }
};

}  // namespace lacuna::detail
