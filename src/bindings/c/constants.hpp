// The constants of the C API as the enumerations and types of the C++ one.
#pragma once

#include "bindings/c/errors.hpp"

#include <lacuna/operation.hpp>
#include <lacuna/sweep_options.hpp>
#include <lacuna/types.hpp>

#include <initializer_list>

namespace lacuna::c {

struct Constant {
  int value;
  const char* name;
};
#define LACUNA_CONSTANT(name) \
  Constant { name, #name }

/// Throws ArgumentError, which lists them, unless `given` is one of the constants.
void require_one_of(const char* argument, int given, std::initializer_list<Constant> constants);

/// For a member of an options struct, where 0 means the default.
template <class Value>
Value or_default(Value given, std::type_identity_t<Value> otherwise) {
  return given == Value(0) ? otherwise : given;
}

/// Both take 0 for the default.
Operation operation_of(const char* argument, lacuna_operation operation);
Order order_of(lacuna_order order);

void require_space(const char* argument, lacuna_space space);
/// As the header spells it, or the number if it is no type.
std::string name_of_type(lacuna_type type);

template <class Value>
inline constexpr lacuna_type type_of = std::is_same_v<Value, std::int32_t>             ? LACUNA_INT32
                                       : std::is_same_v<Value, std::int64_t>           ? LACUNA_INT64
                                       : std::is_same_v<Value, float>                  ? LACUNA_FLOAT
                                       : std::is_same_v<Value, double>                 ? LACUNA_DOUBLE
                                       : std::is_same_v<Value, Kokkos::complex<float>> ? LACUNA_COMPLEX_FLOAT
                                                                                       : LACUNA_COMPLEX_DOUBLE;

/// Whether what the caller has in `space` is in the memory space `Space`.
template <class Space>
bool lies_in(lacuna_space space) {
  return space == LACUNA_DEVICE ? std::is_same_v<Space, DefaultSpace> : std::is_same_v<Space, Kokkos::HostSpace>;
}

}  // namespace lacuna::c
