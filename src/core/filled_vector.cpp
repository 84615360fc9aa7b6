#include "core/instantiate.hpp"
#include "core/parallel.hpp"
#include "text/message.hpp"

#include <lacuna/error.hpp>
#include <lacuna/filled_vector.hpp>

namespace lacuna::detail {

template <class Scalar, class Space>
Vector<Scalar, Space> fill_new(const ExecutionSpaceOf<Space>& exec, std::int64_t size, Scalar value) {
  if (size < 0) throw ArgumentError(message("filled_vector: size is ", size, " but must not be negative"));
  const auto vector = allocate<Scalar, Space>("lacuna::filled_vector", size);
  Scalar* const elements = vector.data();
  for_each_index(
      "lacuna::filled_vector", exec, size, KOKKOS_LAMBDA(std::int64_t i) { elements[i] = value; });
  exec.fence("lacuna::filled_vector");
  return vector;
}

#define INSTANTIATE(Scalar, Space) \
  template Vector<Scalar, Space> fill_new<Scalar, Space>(const ExecutionSpaceOf<Space>&, std::int64_t, Scalar);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
