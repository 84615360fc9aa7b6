// One allocation under two element types.
#pragma once

#include <lacuna/types.hpp>

namespace lacuna::detail {

/// The elements of a contiguous rank-1 View as a `To`, whose elements differ at most in being signed or const. Both
/// share the reference count. Kokkos has no public way to do that, and an unmanaged View could be left dangling.
template <class To, class From>
To reinterpret_view(const From& from) {
  using Element = typename To::value_type;
  static_assert(sizeof(Element) == sizeof(typename From::value_type));
  static_assert(Kokkos::SpaceAccessibility<typename To::memory_space, typename From::memory_space>::assignable,
                "the two matrix types are in different memory spaces");
  if (from.extent(0) == 0) return {};
  auto* const data = const_cast<Element*>(reinterpret_cast<const Element*>(from.data()));
  const To unmanaged(data, from.extent(0));
  if constexpr (To::traits::memory_traits::is_unmanaged) {
    return unmanaged;
  } else {
#ifdef KOKKOS_ENABLE_IMPL_VIEW_LEGACY
    Kokkos::Impl::ViewTracker<To> tracker;
    tracker.m_tracker.assign_direct(from.impl_track());
    return To(tracker, unmanaged.impl_map());
#else
    return To(typename To::data_handle_type(from.impl_track(), data), unmanaged.mapping());
#endif
  }
}

}  // namespace lacuna::detail
