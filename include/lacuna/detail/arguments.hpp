// Argument checks that public templates need.
#pragma once

#include <lacuna/types.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lacuna::detail {

/// Each throws an Error that starts with `call` unless the condition in its name holds.
void require_dimensions(const char* call, std::int64_t rows, std::int64_t cols);
void require_extent(const char* call, const char* name, std::size_t extent, std::int64_t wanted, const char* reason);
void require_entry_bits(const char* call, std::size_t bytes, std::size_t values);
void require_offsets_hold(const char* call, std::int64_t entries, std::size_t offset_bytes);
void require_size(const char* call, const char* name, std::int64_t rows, std::int64_t cols, std::int64_t wanted_rows,
                  std::int64_t wanted_cols);
[[noreturn]] void refuse_stride(std::size_t extent, std::size_t stride);

/// The length of each of `count` equal parts of an array, which must be at least `rows`.
std::int64_t checked_pitch(const char* call, const char* name, std::size_t extent, std::int64_t count,
                           std::int64_t rows);
/// The rows of a slice or a block.
int checked_group_size(const char* call, const char* name, int size);

template <class Given, class Value, class Space>
constexpr bool require_elements() {
  static_assert(std::is_same_v<typename Given::memory_space, Space>,
                "this View is in another memory space than the matrix; lacuna::copy_to moves data");
  static_assert(std::is_same_v<ElementOf<Given>, std::remove_const_t<Value>>,
                "this View's element type differs from that of the call's other arguments");
  static_assert(std::is_const_v<Value> || !std::is_const_v<typename Given::value_type>, "this View must be writable");
  return true;
}

/// A parameter that takes any rank-1 View of `Value` in `Space`, whatever its layout and traits, and copies nothing.
/// Unlike Kokkos's own conversion, it throws rather than aborts if the elements are not adjacent. It does so in `view`,
/// and thus inside the call, where a distributed one can tell the other processes.
template <class Value, class Space>
class AnyVector {
 public:
  AnyVector() = default;

  template <class Data, class... Properties>
  AnyVector(const Kokkos::View<Data, Properties...>& view) {
    using Given = Kokkos::View<Data, Properties...>;
    static_assert(Given::rank() == 1, "this argument must be a View of rank 1");
    static_assert(require_elements<Given, Value, Space>());
    if (view.extent(0) > 1 && view.stride(0) != 1) {
      strided_extent_ = view.extent(0);
      stride_ = view.stride(0);
    } else if (view.data() != nullptr && view.extent(0) > 0) {
      view_ = view.stride(0) == 1 ? Vector<Value, Space>(view) : Vector<Value, Space>(view.data(), 1);
    }
  }

  const Vector<Value, Space>& view() const {
    if (strided_extent_ > 0) refuse_stride(strided_extent_, stride_);
    return view_;
  }

 private:
  Vector<Value, Space> view_;
  std::size_t strided_extent_ = 0;
  std::size_t stride_ = 1;
};

/// The same for a rank-2 View with any strides, each column of which is a vector. It keeps nothing alive.
template <class Value, class Space>
struct AnyVectors {
  Value* data = nullptr;
  std::int64_t length = 0;
  std::int64_t count = 0;
  std::int64_t element_stride = 0;
  std::int64_t vector_stride = 0;

  AnyVectors() = default;
  AnyVectors(Value* first, std::int64_t elements, std::int64_t vectors, std::int64_t between_elements,
             std::int64_t between_vectors)
      : data(first),
        length(elements),
        count(vectors),
        element_stride(between_elements),
        vector_stride(between_vectors) {}
  template <class Writable, class = std::enable_if_t<std::is_same_v<const Writable, Value>>>
  AnyVectors(const AnyVectors<Writable, Space>& other)
      : AnyVectors(other.data, other.length, other.count, other.element_stride, other.vector_stride) {}

  template <class Data, class... Properties>
  AnyVectors(const Kokkos::View<Data, Properties...>& view)
      : data(view.data()),
        length(view.extent(0)),
        count(view.extent(1)),
        element_stride(view.stride(0)),
        vector_stride(view.stride(1)) {
    using Given = Kokkos::View<Data, Properties...>;
    static_assert(Given::rank() == 2, "x and y must have the same rank");
    static_assert(require_elements<Given, Value, Space>());
  }

  KOKKOS_FORCEINLINE_FUNCTION Value& operator()(std::int64_t element, std::int64_t vector) const {
    return data[element * element_stride + vector * vector_stride];
  }

  AnyVectors columns(std::int64_t first, std::int64_t number) const {
    return {data + first * vector_stride, length, number, element_stride, vector_stride};
  }
  /// Its elements must be adjacent.
  Vector<Value, Space> column(std::int64_t vector) const {
    return Vector<Value, Space>(data + vector * vector_stride, length);
  }
  auto view() const {
    return Kokkos::View<Value**, Kokkos::LayoutStride, Space>(
        data, Kokkos::LayoutStride(length, element_stride, count, vector_stride));
  }
};

/// `count` contiguous vectors, one after another.
template <class Space, class Value>
AnyVectors<Value, Space> vectors_at(Value* data, std::int64_t length, std::int64_t count = 1) {
  return {data, length, count, 1, length};
}

template <class Value, class Space>
AnyVectors<Value, Space> as_vectors(const Vector<Value, Space>& vector) {
  return vectors_at<Space>(vector.data(), static_cast<std::int64_t>(vector.size()));
}

}  // namespace lacuna::detail
