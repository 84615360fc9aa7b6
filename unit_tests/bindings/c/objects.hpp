// The C API as a test uses it: arrays in either space, and objects that destroy themselves.
#pragma once

#include "solve/systems.hpp"

#include <lacuna/lacuna.h>

#include <memory>

namespace lacuna::test {

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

/// Calls `create(arguments..., &object)`, which must succeed.
template <class Object, class Create, class... Arguments>
Owned<Object> created(void (*destroy)(Object*), const Create& create, const Arguments&... arguments) {
  Object* object = nullptr;
  EXPECT_EQ(create(arguments..., &object), LACUNA_SUCCESS) << lacuna_error_message();
  return {object, destroy};
}

inline testing::AssertionResult succeeds(lacuna_status status) {
  return status == LACUNA_SUCCESS ? testing::AssertionSuccess() : testing::AssertionFailure() << lacuna_error_message();
}

inline testing::AssertionResult fails(lacuna_status status, lacuna_status expected, const std::string& words) {
  const std::string message = lacuna_error_message();
  if (status == expected && message.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ": " << message;
}

template <class Value>
constexpr lacuna_type c_type() {
  if constexpr (std::is_integral_v<Value>) {
    return sizeof(Value) == 4 ? LACUNA_INT32 : LACUNA_INT64;
  } else if constexpr (is_complex<Value>) {
    return sizeof(Value) == 8 ? LACUNA_COMPLEX_FLOAT : LACUNA_COMPLEX_DOUBLE;
  } else {
    return sizeof(Value) == 4 ? LACUNA_FLOAT : LACUNA_DOUBLE;
  }
}

template <class Value>
class CallersArray {
 public:
  template <class From>
  CallersArray(const std::vector<From>& elements, lacuna_space space) : on_host_(space == LACUNA_HOST) {
    if (on_host_) host_ = upload<Value, HostSpace>(elements);
    if (!on_host_) device_ = upload<Value, DefaultSpace>(elements);
  }

  operator lacuna_array() const {
    return on_host_ ? lacuna_host_array(c_type<Value>(), host_.data(), host_.size())
                    : lacuna_device_array(c_type<Value>(), device_.data(), device_.size());
  }

  template <class To = Number>
  std::vector<To> elements() const {
    return on_host_ ? download<To>(host_) : download<To>(device_);
  }

 private:
  bool on_host_;
  Vector<Value, HostSpace> host_;
  Vector<Value> device_;
};

template <class Integer>
std::vector<Integer> shifted(std::vector<Integer> indices, int by) {
  for (Integer& index : indices) index += by;
  return indices;
}

/// The matrix lies in the space of the test's type, and the caller's arrays in `arrays`.
template <class Matrix>
struct CTest : SolveTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;
  using Offset = typename Matrix::offset_type;
  static constexpr lacuna_space space =
      std::is_same_v<typename Matrix::memory_space, HostSpace> ? LACUNA_HOST : LACUNA_DEVICE;

  lacuna_space arrays = LACUNA_HOST;
  int base = 0;

  /// Four seeds in a row give every space of the arrays with every base.
  Random vary(unsigned seed) {
    arrays = seed % 2 == 0 ? LACUNA_HOST : LACUNA_DEVICE;
    base = static_cast<int>(seed / 2 % 2);
    return this->random(seed);
  }

  CallersArray<Scalar> array(const Numbers& numbers) const { return {numbers, arrays}; }

  template <class Column = std::int32_t>
  lacuna_status create(const PlainCsr& A, lacuna_matrix** matrix) const {
    return lacuna_matrix_create(A.rows, A.cols, base, CallersArray<Offset>(shifted(A.offsets, base), arrays),
                                CallersArray<Column>(shifted(A.columns, base), arrays), array(A.values), space, matrix);
  }

  template <class Column = std::int32_t>
  Owned<lacuna_matrix> c_matrix(const PlainCsr& A) const {
    return created(lacuna_matrix_destroy, [&](lacuna_matrix** matrix) { return create<Column>(A, matrix); });
  }

  PlainCsr read(const lacuna_matrix* matrix) const {
    lacuna_matrix_info info{};
    EXPECT_TRUE(succeeds(lacuna_matrix_get_info(matrix, &info)));
    EXPECT_EQ(std::tuple(info.base, info.type, info.space), std::tuple(base, c_type<Scalar>(), space));
    const CallersArray<std::int64_t> offsets(std::vector<int>(info.rows + 1), arrays);
    const CallersArray<std::int32_t> columns(std::vector<int>(info.nnz), arrays);
    const auto values = array(Numbers(info.nnz));
    EXPECT_TRUE(succeeds(lacuna_matrix_get_pattern(matrix, offsets, columns)));
    EXPECT_TRUE(succeeds(lacuna_matrix_get_values(matrix, values)));
    return {static_cast<int>(info.rows), static_cast<int>(info.cols), shifted(offsets.elements<std::int64_t>(), -base),
            shifted(columns.elements<int>(), -base), values.elements()};
  }
};

}  // namespace lacuna::test
