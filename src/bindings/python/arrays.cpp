#include "bindings/python/arrays.hpp"

#include "base/message.hpp"
#include "device/backend/streams.hpp"

#include <algorithm>
#include <array>

namespace lacuna::python {
namespace {

struct ElementType {
  lacuna_type type;
  const char* name;
  nb::dlpack::dtype dtype;
};

template <class Value>
constexpr ElementType element_type(const char* name, nb::dlpack::dtype_code code) {
  return {c::type_of<Value>, name, {static_cast<std::uint8_t>(code), 8 * sizeof(Value), 1}};
}

constexpr std::array element_types = {
    element_type<std::int32_t>("int32", nb::dlpack::dtype_code::Int),
    element_type<std::int64_t>("int64", nb::dlpack::dtype_code::Int),
    element_type<float>("float32", nb::dlpack::dtype_code::Float),
    element_type<double>("float64", nb::dlpack::dtype_code::Float),
    element_type<Kokkos::complex<float>>("complex64", nb::dlpack::dtype_code::Complex),
    element_type<Kokkos::complex<double>>("complex128", nb::dlpack::dtype_code::Complex)};

bool lies_on_gpu(const char* name, const Input& array) {
  const int kind = array.device_type();
  if (kind == nb::device::cpu::value || kind == nb::device::cuda_host::value) return false;
  if (detail::takes_cuda_streams && (kind == nb::device::cuda::value || kind == nb::device::cuda_managed::value))
    return true;
  throw ArgumentError(detail::message(
      name, " lies on a device that this build cannot use; ",
      detail::takes_cuda_streams ? "it has CUDA only" : "for a GPU, install Lacuna with a Kokkos for CUDA"));
}

}  // namespace

const char* dtype_name(lacuna_type type) { return std::ranges::find(element_types, type, &ElementType::type)->name; }

Array Array::of(const char* name, const Input& array) {
  const auto* const element = std::ranges::find(element_types, array.dtype(), &ElementType::dtype);
  if (element == element_types.end()) throw ArgumentError(detail::message(name, " has a dtype that Lacuna lacks"));
  if (array.ndim() != 1 && array.ndim() != 2)
    throw ShapeError(detail::message(name, " has ", array.ndim(), " dimensions but needs 1 or 2"));
  const auto length = static_cast<std::int64_t>(array.shape(0));
  const auto count = static_cast<std::int64_t>(array.ndim() == 2 ? array.shape(1) : 1);
  const auto has_strides = [&](std::int64_t down, std::int64_t across) {
    return length * count == 0 ||
           ((length == 1 || array.stride(0) == down) && (count == 1 || array.stride(1) == across));
  };
  const bool by_columns = has_strides(1, length);
  if (!by_columns && !has_strides(count, 1)) throw ArgumentError(detail::message(name, " must be contiguous"));
  const bool on_gpu = lies_on_gpu(name, array);
  return {(on_gpu ? lacuna_device_array : lacuna_host_array)(element->type, array.data(), length * count), length,
          count, !by_columns, on_gpu ? array.device_id() : -1};
}

void Array::require(const char* name, lacuna_type type, bool on_gpu, std::size_t alignment) const {
  if (elements.type != type) {
    throw ArgumentError(
        detail::message(name, " has the dtype ", dtype_name(elements.type), " but needs ", dtype_name(type)));
  }
  if (device != (on_gpu ? Kokkos::device_id() : -1)) {
    const auto place = [](int gpu) { return gpu < 0 ? "the host" : detail::message("GPU ", gpu); };
    throw ArgumentError(detail::message(name, " is on ", place(device), ", but the matrix is on ",
                                        place(on_gpu ? Kokkos::device_id() : -1)));
  }
  if (elements.size > 0 && reinterpret_cast<std::uintptr_t>(elements.data) % alignment != 0)
    throw ArgumentError(detail::message(name, " is not aligned to the size of an element; pass a copy"));
}

nb::object export_array(const std::string& library, const lacuna_array& array,
                        const std::shared_ptr<const void>& owner) {
  using Owner = std::shared_ptr<const void>;
  const nb::capsule keeper(new Owner(owner), [](void* held) noexcept { delete static_cast<Owner*>(held); });
  const bool on_gpu = array.space == LACUNA_DEVICE;
  const auto as = [&](auto framework) -> nb::object {
    return nb::ndarray<decltype(framework)>(array.data, {static_cast<std::size_t>(array.size)}, keeper, {},
                                            std::ranges::find(element_types, array.type, &ElementType::type)->dtype,
                                            on_gpu ? nb::device::cuda::value : nb::device::cpu::value,
                                            on_gpu ? Kokkos::device_id() : 0)
        .cast();
  };
  return library == "torch" ? as(nb::pytorch()) : library == "cupy" ? as(nb::cupy()) : as(nb::numpy());
}

}  // namespace lacuna::python
