#include "base/message.hpp"
#include "device/fill.hpp"
#include "device/instantiate.hpp"

#include <lacuna/error.hpp>
#include <lacuna/filled_vector.hpp>

namespace lacuna::detail {

template <class Scalar, class Space>
Vector<Scalar, Space> fill_new(const ExecutionSpaceOf<Space>& exec, std::int64_t size, Scalar value) {
  if (size < 0) throw ArgumentError(message("filled_vector: size is ", size, " but must not be negative"));
  return allocate_filled<Scalar, Space>(exec, "lacuna::filled_vector", size, value);
}

#define INSTANTIATE(Scalar, Space) \
  template Vector<Scalar, Space> fill_new<Scalar, Space>(const ExecutionSpaceOf<Space>&, std::int64_t, Scalar);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
