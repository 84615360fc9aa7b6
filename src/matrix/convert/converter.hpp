// From CSR to the other formats, for the public conversions and for plans.
#pragma once

#include "matrix/convert/outlines.hpp"
#include "matrix/formats/sliced_dia.hpp"

#include <lacuna/formats.hpp>

#include <limits>

namespace lacuna::detail {

/// Enqueues the copy of the values of a Csr into a matrix of another format, whose pattern must fit.
template <class Source, class Target>
void copy_values(const typename Source::execution_space& exec, const Source& A, const Target& B);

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

  Ell<Scalar, Space, Index> ell() const;
  Dia<Scalar, Space, Index> dia() const;
  Sell<Scalar, Space, Index> sell() const;
  Hyb<Scalar, Space, Index> hyb() const;
  Bsr<Scalar, Space, Index, Offset> bsr() const;
  SlicedDia<Scalar, Space, Index> sliced_dia(int period) const;

  Outlines<Space, Index, Offset> outlines() const {
    return {call, exec, pattern_of(A), sizeof(Scalar), options, with_entry_bits};
  }

  /// Throws PaddingError or MemoryError unless this much may be allocated.
  void admit(Format format, double bytes) const;

 private:
  Ell<Scalar, Space, Index> ell_indices(const typename Outlines<Space, Index, Offset>::Ell& outline) const;

  Vector<std::uint8_t, Space> allocate_entry_bits(std::int64_t values) const {
    if (!with_entry_bits) return {};
    return allocate<std::uint8_t>(exec, "lacuna::entry_bits", divide_up(values, 8));
  }

  template <class Matrix>
  Matrix filled(const Matrix& B) const {
    copy_values(exec, A, B);
    exec.fence("lacuna::convert");
    return B;
  }
};

}  // namespace lacuna::detail
