// The lists of types that typed tests run over, and an assertion on errors.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/error.hpp>

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <tuple>
#include <type_traits>

namespace lacuna::test {

using Kokkos::HostSpace;
using HostExec = Kokkos::DefaultHostExecutionSpace;

template <class Tuple>
struct AsTestTypes;
template <class... Matrices>
struct AsTestTypes<std::tuple<Matrices...>> {
  using type = testing::Types<Matrices...>;
};

#define LACUNA_TEST_TUPLE(Scalar, Space, Index, Offset) std::tuple<Csr<Scalar, Space, Index, Offset>>(),
template <class Space>
using CompiledIn = decltype(std::tuple_cat(LACUNA_DETAIL_CSR_TYPES(LACUNA_TEST_TUPLE, Space) std::tuple<>()));
#undef LACUNA_TEST_TUPLE

template <template <class> class ListIn>
using InEachSpace = typename AsTestTypes<
    std::conditional_t<std::is_same_v<DefaultSpace, HostSpace>, ListIn<HostSpace>,
                       decltype(std::tuple_cat(ListIn<HostSpace>(), ListIn<DefaultSpace>()))>>::type;

template <class Space>
using DoubleIn = std::tuple<Csr<double, Space>>;

/// Every compiled matrix type, on the host and on the device.
using AllMatrices = InEachSpace<CompiledIn>;
/// For behaviour that does not depend on the scalar or the offset type.
using DoubleMatrices = InEachSpace<DoubleIn>;

template <class Scalar>
using Widened = std::conditional_t<is_complex<Scalar>, Kokkos::complex<double>, double>;

/// Names a typed test after its type, as in `Cuda_complex_float_64`.
struct MatrixName {
  template <class Matrix>
  static std::string GetName(int /*index*/) {
    using Scalar = typename Matrix::scalar_type;
    return std::string(Matrix::execution_space::name()) + (is_complex<Scalar> ? "_complex" : "") +
           (sizeof(RealOf<Scalar>) == sizeof(float) ? "_float_" : "_double_") +
           std::to_string(8 * sizeof(typename Matrix::offset_type));
  }
};

/// Succeeds if `call` throws `Expected` with a message of one line that holds every one of `parts`.
template <class Expected, class Call>
testing::AssertionResult throws(const Call& call, std::initializer_list<std::string> parts) {
  try {
    static_cast<void>(call());
  } catch (const Expected& error) {
    const std::string what = error.what();
    if (what.find('\n') != std::string::npos) return testing::AssertionFailure() << "several lines: " << what;
    for (const std::string& part : parts) {
      if (what.find(part) == std::string::npos)
        return testing::AssertionFailure() << '"' << what << "\" lacks " << part;
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace lacuna::test
