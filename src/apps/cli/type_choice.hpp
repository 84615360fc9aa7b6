// The types that a command runs with, from the headers of its inputs and the options.
#pragma once

#include "apps/common/report.hpp"
#include "arguments.hpp"

#include <lacuna/csr.hpp>
#include <lacuna/error.hpp>
#include <lacuna/matrix_market.hpp>

#include <cstdint>
#include <string>

namespace lacuna::apps {

template <class ScalarType, class SpaceType, class OffsetType>
struct Types {
  using Scalar = ScalarType;
  using Space = SpaceType;
  using Offset = OffsetType;
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, std::int32_t, Offset>;
};

template <class Scalar>
std::string scalar_name() {
  return std::string(is_complex<Scalar> ? "complex_" : "") + (sizeof(RealOf<Scalar>) == 4 ? "float" : "double");
}

template <class Matrix>
void describe_types(const Matrix& /*A*/, Report& report) {
  report.add("scalar", scalar_name<typename Matrix::scalar_type>());
  report.add("offset_bits", std::int64_t{8 * sizeof(typename Matrix::offset_type)});
  report.add("backend", std::string(Matrix::execution_space::name()));
}

class TypeChoice {
 public:
  explicit TypeChoice(const Arguments& arguments) : arguments_(arguments) {}

  void note_vector(const FileHeader& header) { complex_ = complex_ || header.field == FileField::complex; }
  void note_matrix(const FileHeader& header) {
    note_vector(header);
    has_file_ = true;
    wide_ = wide_ || header.entries > INT32_MAX / (header.symmetry == FileSymmetry::general ? 1 : 2);
  }

  /// Returns `command(Types<...>{})`.
  template <class Command>
  Report run(const Command& command) const {
    if (complex_) {
      return arguments_.single_precision ? with_scalar<Kokkos::complex<float>>(command)
                                         : with_scalar<Kokkos::complex<double>>(command);
    }
    return arguments_.single_precision ? with_scalar<float>(command) : with_scalar<double>(command);
  }

 private:
  template <class Scalar, class Command>
  Report with_scalar(const Command& command) const {
    constexpr bool has_narrow = is_compiled<Scalar, std::int32_t, std::int32_t>;
    constexpr bool has_wide = is_compiled<Scalar, std::int32_t, std::int64_t>;
    if constexpr (has_narrow) {
      try {
        if (!has_wide || !wide_) return with_offset<Scalar, std::int32_t>(command);
      } catch (const OverflowError&) {
        // A generator learns its count before it allocates the entries, and unlike a file it can start again.
        if (!has_wide || has_file_) throw;
      }
    }
    if constexpr (has_wide) {
      return with_offset<Scalar, std::int64_t>(command);
    } else {
      throw ArgumentError("this input needs the scalar type " + scalar_name<Scalar>() +
                          ", but the program was built with LACUNA_TYPES=" LACUNA_TYPES_STRING);
    }
  }

  template <class Scalar, class Offset, class Command>
  Report with_offset(const Command& command) const {
    if (arguments_.on_host) return command(Types<Scalar, Kokkos::HostSpace, Offset>{});
    return command(Types<Scalar, DefaultSpace, Offset>{});
  }

  const Arguments& arguments_;
  bool complex_ = false;
  bool wide_ = false;
  bool has_file_ = false;
};

}  // namespace lacuna::apps
