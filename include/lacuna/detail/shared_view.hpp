// Views that share an allocation's reference count. Kokkos has no public way to make one, and an unmanaged View could
// be left dangling.
#pragma once

#include <lacuna/types.hpp>

namespace lacuna::detail {

/// The same elements as `untracked`, kept alive by the tracker's allocation.
template <class View>
View tracked_view(const Kokkos::Impl::SharedAllocationTracker& allocation, const View& untracked) {
#ifdef KOKKOS_ENABLE_IMPL_VIEW_LEGACY
  Kokkos::Impl::ViewTracker<View> tracker;
  tracker.m_tracker.assign_direct(allocation);
  return View(tracker, untracked.impl_map());
#else
  return View(typename View::data_handle_type(allocation, untracked.data()), untracked.mapping());
#endif
}

/// The elements of a contiguous rank-1 View as a `To`, whose elements differ at most in being signed or const.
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
    return tracked_view(from.impl_track(), unmanaged);
  }
}

}  // namespace lacuna::detail
