// How large a pattern becomes in each format, with the index arrays that finding out yields. None of those is as long
// as the entries, so a conversion can be refused before it allocates anything large.
#pragma once

#include "matrix/convert/row_groups.hpp"

#include <lacuna/conversion_options.hpp>

#include <cmath>
#include <cstdint>

namespace lacuna::detail {

/// Throws an ArgumentError that starts with `call` if an option is out of range.
void check_options(const char* call, const ConversionOptions& options);

/// The pattern and the options must be valid. Each call waits for `exec`. Bytes are counted in floating point, since
/// they can pass 64 bits.
template <class Space, class Index, class Offset>
struct Outlines {
  using Groups = RowGroups<Space, Index, Offset>;

  const char* call;
  ExecutionSpaceOf<Space> exec;
  Pattern<Index, Offset> pattern;
  std::size_t scalar_bytes;
  ConversionOptions options;
  bool with_entry_bits = false;  ///< For DIA and BSR.

  struct Ell {
    double bytes;
    Index width;
    std::int64_t pitch;
  };
  struct Dia {
    double bytes;
    Vector<Index, Space> offsets;
    std::int64_t pitch;
  };
  struct Sell {
    double bytes;
    Vector<std::int64_t, Space> slice_offsets;
    Vector<Index, Space> row_order;
    std::int64_t stored;
  };
  struct Hyb {
    double bytes;
    Ell ell;
    Vector<Offset, Space> remainder_offsets;
    std::int64_t remainder;
  };
  struct Grouped {
    double bytes;
    Groups groups;
    typename Groups::Counts counts;
  };

  Ell ell() const;
  Dia dia() const;
  Sell sell() const;
  Hyb hyb() const;
  Grouped bsr() const;
  Grouped sliced_dia(int period) const;

  /// For the formats that have a public type.
  double bytes(Format format) const;

 private:
  Ell ell_of_width(std::int64_t width) const;
  double entry_bits_bytes(double values) const { return with_entry_bits ? std::ceil(values / 8) : 0; }
};

}  // namespace lacuna::detail
