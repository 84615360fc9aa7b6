#include "base/message.hpp"
#include "device/fill.hpp"
#include "device/instantiate.hpp"

#include <lacuna/detail/memory.hpp>
#include <lacuna/error.hpp>
#include <lacuna/filled_vector.hpp>

#include <iomanip>

namespace lacuna::detail {

void throw_out_of_memory(const char* label, const char* space, double bytes) {
  throw MemoryError(message("out of memory: ", label, " needs ", std::fixed, std::setprecision(0), bytes,
                            " bytes in the memory space ", space));
}

template <class To, class From, class Exec>
void copy_bytes(const Exec& exec, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  // Kokkos copies between host arrays on host threads, which would not wait for a device instance.
  exec.fence("lacuna::copy");
  if constexpr (std::is_same_v<To, Kokkos::HostSpace> && std::is_same_v<From, Kokkos::HostSpace>) {
    if constexpr (is_gpu<Exec>) {
      prepare_host_launch(Kokkos::DefaultHostExecutionSpace());
    } else {
      prepare_host_launch(exec);
    }
  }
  Kokkos::deep_copy(exec, Vector<char, To>(static_cast<char*>(to), bytes),
                    Vector<const char, From>(static_cast<const char*>(from), bytes));
  exec.fence("lacuna::copy");
}

template <class Value, class Space>
Vector<Value, Space> allocate_zeros(const ExecutionSpaceOf<Space>& exec, const char* label, std::int64_t count) {
  return allocate_filled<Value, Space>(exec, label, count, 0);
}

template <class Scalar, class Space>
Vector<Scalar, Space> fill_new(const ExecutionSpaceOf<Space>& exec, std::int64_t size, Scalar value) {
  if (size < 0) throw ArgumentError(message("filled_vector: size is ", size, " but must not be negative"));
  return allocate_filled<Scalar, Space>(exec, "lacuna::filled_vector", size, value);
}

#define INSTANTIATE(Space)                                               \
  LACUNA_INSTANTIATE(copy_bytes<Space, Space, ExecutionSpaceOf<Space>>); \
  LACUNA_INSTANTIATE(allocate_zeros<std::int32_t, Space>);               \
  LACUNA_INSTANTIATE(allocate_zeros<std::int64_t, Space>);
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

#define INSTANTIATE_VECTOR(Scalar, Space) LACUNA_INSTANTIATE(fill_new<Scalar, Space>);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE_VECTOR)

#ifdef LACUNA_SEPARATE_DEVICE
LACUNA_INSTANTIATE(copy_bytes<Kokkos::HostSpace, DefaultSpace, Kokkos::DefaultExecutionSpace>);
LACUNA_INSTANTIATE(copy_bytes<DefaultSpace, Kokkos::HostSpace, Kokkos::DefaultExecutionSpace>);
LACUNA_INSTANTIATE(copy_bytes<Kokkos::HostSpace, Kokkos::HostSpace, Kokkos::DefaultExecutionSpace>);
#endif

}  // namespace lacuna::detail
