// Copies between memory spaces. Nothing else in the API moves a caller's data.
#pragma once

#include <lacuna/coo.hpp>
#include <lacuna/csr.hpp>
#include <lacuna/detail/arguments.hpp>
#include <lacuna/detail/memory.hpp>

namespace lacuna {

/// A copy in the memory space `To` that shares nothing with the original, even if that is in `To` already.
/// Runs on `exec`, which is a device instance if either side is on the device, and waits for it.
template <class To, class Exec, class Data, class... Properties>
[[nodiscard]] auto copy_to(const Exec& exec, const Kokkos::View<Data, Properties...>& vector) {
  using From = typename Kokkos::View<Data, Properties...>::memory_space;
  using Value = typename Kokkos::View<Data, Properties...>::non_const_value_type;
  static_assert(detail::can_copy<Exec, To> && detail::can_copy<Exec, From>,
                "copy_to copies within and between Kokkos::HostSpace and the memory space of exec");
  const auto from = InputVector<Value, From>(vector).view();
  auto copy = detail::allocate<Value, To>("lacuna::copy_to", static_cast<std::int64_t>(from.size()));
  detail::copy_bytes<To, From>(exec, copy.data(), from.data(), from.size() * sizeof(Value));
  return copy;
}

template <class To, class Exec, class Scalar, class From, class Index, class Offset>
[[nodiscard]] Csr<Scalar, To, Index, Offset> copy_to(const Exec& exec, const Csr<Scalar, From, Index, Offset>& A) {
  return {A.rows(), A.cols(), copy_to<To>(exec, A.offsets()), copy_to<To>(exec, A.columns()),
          copy_to<To>(exec, A.values())};
}

template <class To, class Exec, class Scalar, class From, class Index>
[[nodiscard]] Coo<Scalar, To, Index> copy_to(const Exec& exec, const Coo<Scalar, From, Index>& A) {
  return {A.rows(), A.cols(), copy_to<To>(exec, A.row_indices()), copy_to<To>(exec, A.columns()),
          copy_to<To>(exec, A.values())};
}

}  // namespace lacuna
