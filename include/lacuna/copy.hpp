// Copies between memory spaces. Nothing else in the API moves a caller's data.
#pragma once

#include <lacuna/detail/arguments.hpp>
#include <lacuna/detail/memory.hpp>
#include <lacuna/formats.hpp>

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
  auto copy = detail::allocate_view<Vector<Value, To>>(exec, "lacuna::copy_to", static_cast<std::int64_t>(from.size()));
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
  return {A.rows(),
          A.cols(),
          copy_to<To>(exec, A.row_indices()),
          copy_to<To>(exec, A.columns()),
          copy_to<To>(exec, A.values()),
          A.order()};
}

template <class To, class Exec, class Scalar, class From, class Index>
[[nodiscard]] Ell<Scalar, To, Index> copy_to(const Exec& exec, const Ell<Scalar, From, Index>& A) {
  return {A.rows(), A.cols(), A.width(), copy_to<To>(exec, A.columns()), copy_to<To>(exec, A.values())};
}

template <class To, class Exec, class Scalar, class From, class Index>
[[nodiscard]] Dia<Scalar, To, Index> copy_to(const Exec& exec, const Dia<Scalar, From, Index>& A) {
  return {A.rows(), A.cols(), copy_to<To>(exec, A.offsets()), copy_to<To>(exec, A.values()),
          copy_to<To>(exec, A.entry_bits())};
}

template <class To, class Exec, class Scalar, class From, class Index>
[[nodiscard]] Sell<Scalar, To, Index> copy_to(const Exec& exec, const Sell<Scalar, From, Index>& A) {
  return {A.rows(),
          A.cols(),
          A.slice_height(),
          copy_to<To>(exec, A.slice_offsets()),
          copy_to<To>(exec, A.row_order()),
          copy_to<To>(exec, A.columns()),
          copy_to<To>(exec, A.values())};
}

template <class To, class Exec, class Scalar, class From, class Index>
[[nodiscard]] Hyb<Scalar, To, Index> copy_to(const Exec& exec, const Hyb<Scalar, From, Index>& A) {
  return {copy_to<To>(exec, A.ell()), copy_to<To>(exec, A.remainder())};
}

template <class To, class Exec, class Scalar, class From, class Index, class Offset>
[[nodiscard]] Bsr<Scalar, To, Index, Offset> copy_to(const Exec& exec, const Bsr<Scalar, From, Index, Offset>& A) {
  return {A.rows(),
          A.cols(),
          A.block_size(),
          copy_to<To>(exec, A.offsets()),
          copy_to<To>(exec, A.columns()),
          copy_to<To>(exec, A.values()),
          copy_to<To>(exec, A.entry_bits())};
}

}  // namespace lacuna
