// Whether two arguments share memory.
#pragma once

#include <lacuna/detail/arguments.hpp>

#include <functional>

namespace lacuna::detail {

template <class First, class Second>
bool overlap(const First* first, std::int64_t first_size, const Second* second, std::int64_t second_size) {
  const std::less<const void*> before;
  return first_size > 0 && second_size > 0 && before(first, second + second_size) && before(second, first + first_size);
}

template <class First, class Second>
bool overlap(const First& first, const Second& second) {
  return overlap(first.data(), first.size(), second.data(), second.size());
}

/// The elements from the first to the last.
template <class Value, class Space>
std::int64_t span_of(const AnyVectors<Value, Space>& vectors) {
  if (vectors.length == 0 || vectors.count == 0) return 0;
  return &vectors(vectors.length - 1, vectors.count - 1) - vectors.data + 1;
}

/// Two ranges of the columns, or of the rows, of one array are apart even though they interleave.
template <class Scalar, class Space>
bool overlap(const AnyVectors<const Scalar, Space>& x, const AnyVectors<Scalar, Space>& y) {
  if (!overlap(x.data, span_of(x), y.data, span_of(y))) return false;
  if (x.element_stride != y.element_stride || x.vector_stride != y.vector_stride) return true;
  const bool by_rows = x.element_stride > x.vector_stride;
  const std::int64_t pitch = by_rows ? x.element_stride : x.vector_stride;
  if (pitch == 0) return true;
  const auto run = [&](const auto& vectors) {
    return (by_rows ? (vectors.count - 1) * x.vector_stride : (vectors.length - 1) * x.element_stride) + 1;
  };
  const std::int64_t gap = ((y.data - x.data) % pitch + pitch) % pitch;
  return gap < run(x) || gap + run(y) > pitch;
}

}  // namespace lacuna::detail
