// Kernels in which a few lanes of a GPU share each row of a matrix, so that they read neighbouring entries and a long
// row does not hold up a small matrix. A CPU thread takes whole rows in plain loops.
#pragma once

#include "device/teams.hpp"

#include <algorithm>

namespace lacuna::detail {

/// The lanes of one row. All of them run the body of a kernel, and make each of these calls.
template <class Exec, bool = is_gpu<Exec>>
struct RowLanes {
  /// Calls `body(k)` once for each k in [begin, end). A k goes to the same lane whenever `begin` is the same.
  template <class Integer, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each(Integer begin, Integer end, const Body& body) const {
    for (Integer k = begin; k < end; ++k) body(k);
  }

  /// The same with `body(k, tally)`, and every lane gets the whole tally.
  template <class Tally, class Integer, class Body>
  KOKKOS_FORCEINLINE_FUNCTION Tally tally(Integer begin, Integer end, const Body& body) const {
    Tally found;
    for (Integer k = begin; k < end; ++k) body(k, found);
    return found;
  }

  /// For what the row writes, or adds to the tally of its kernel.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void once(const Body& body) const {
    body();
  }
};

template <class Exec>
struct RowLanes<Exec, true> {
  template <class Tally>
  struct Merge {
    using reducer = Merge;
    using value_type = Tally;
    using result_view_type = Kokkos::View<Tally, typename Exec::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    Tally& result;

    KOKKOS_FORCEINLINE_FUNCTION void init(Tally& part) const { part = Tally{}; }
    KOKKOS_FORCEINLINE_FUNCTION void join(Tally& part, const Tally& other) const { part.merge(other); }
    KOKKOS_FORCEINLINE_FUNCTION Tally& reference() const { return result; }
  };

  const typename Kokkos::TeamPolicy<Exec>::member_type& team;

  // Kokkos steps past the end of a range, so it counts from 0 and cannot overflow an offset.

  template <class Integer, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each(Integer begin, Integer end, const Body& body) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, static_cast<unsigned>(end - begin)),
                         [&](unsigned k) { body(begin + static_cast<Integer>(k)); });
  }

  template <class Tally, class Integer, class Body>
  KOKKOS_FORCEINLINE_FUNCTION Tally tally(Integer begin, Integer end, const Body& body) const {
    Tally found;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, static_cast<unsigned>(end - begin)),
        [&](unsigned k, Tally& part) { body(begin + static_cast<Integer>(k), part); }, Merge<Tally>{found});
    return found;
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void once(const Body& body) const {
    Kokkos::single(Kokkos::PerThread(team), body);
  }
};

template <class Exec, class Body>
struct RowKernel {
  static constexpr int lanes = 128;

  Body body;
  std::int64_t rows;
  int rows_per_team = 1;

  template <class... Tallies>
  KOKKOS_FORCEINLINE_FUNCTION void visit(const typename Kokkos::TeamPolicy<Exec>::member_type& team,
                                         Tallies&... tallies) const {
    const std::int64_t first = std::int64_t{team.league_rank()} * rows_per_team;
    const auto end = Kokkos::min(first + rows_per_team, rows);
    for (std::int64_t row = first + team.team_rank(); row < end; row += team.team_size())
      body(row, RowLanes<Exec>{team}, tallies...);
  }

  /// A lane gets up to eight items of an average row, and fewer while the device has lanes to spare.
  auto lay_out(const Exec& exec, std::int64_t items) {
    const int shared = 1 << sharing_shift(rows, items, 8, exec.concurrency() / 2, 1);
    rows_per_team =
        lanes / shared * static_cast<int>(std::clamp<std::int64_t>(rows * shared / exec.concurrency() / 4, 1, 8));
    return teams<lanes>(exec, divide_up(rows, rows_per_team), shared);
  }
};

template <class Exec, class Body>
struct EachRow : RowKernel<Exec, Body> {
  KOKKOS_FUNCTION void operator()(std::int64_t row) const { this->body(row, RowLanes<Exec>{}); }
};

template <class Exec, class Body>
struct EachSharedRow : RowKernel<Exec, Body> {
  KOKKOS_FUNCTION void operator()(const typename Kokkos::TeamPolicy<Exec>::member_type& team) const {
    this->visit(team);
  }
};

template <class Exec, class Body, class Tally>
struct TallyRows : RowKernel<Exec, Body> {
  KOKKOS_FUNCTION void operator()(std::int64_t row, Tally& tally) const { this->body(row, RowLanes<Exec>{}, tally); }
};

template <class Exec, class Body, class Tally>
struct TallySharedRows : RowKernel<Exec, Body> {
  using value_type = Tally;

  KOKKOS_FUNCTION void operator()(const typename Kokkos::TeamPolicy<Exec>::member_type& team, Tally& tally) const {
    this->visit(team, tally);
  }
  KOKKOS_FUNCTION void init(Tally& tally) const { tally = Tally{}; }
  KOKKOS_FUNCTION void join(Tally& tally, const Tally& other) const { tally.merge(other); }
};

/// Calls `body(row, lanes)` for each row. All rows together have about this many `items` for their lanes to share.
template <class Exec, class Body>
void for_each_row_shared(const std::string& label, const Exec& exec, std::int64_t rows, std::int64_t items,
                         const Body& body) {
  if constexpr (is_gpu<Exec>) {
    EachSharedRow<Exec, Body> kernel{{body, rows}};
    const auto policy = kernel.lay_out(exec, items);
    if (rows > 0) Kokkos::parallel_for(label, policy, kernel);
  } else {
    for_each_index(label, exec, rows, EachRow<Exec, Body>{{body, rows}});
  }
}

/// The same as a reduction, with `body(row, lanes, tally)`. Waits for `exec`.
template <class Tally, class Exec, class Body>
Tally tally_rows_shared(const std::string& label, const Exec& exec, std::int64_t rows, std::int64_t items,
                        const Body& body) {
  Tally result;
  if constexpr (is_gpu<Exec>) {
    TallySharedRows<Exec, Body, Tally> kernel{{body, rows}};
    const auto policy = kernel.lay_out(exec, items);
    if (rows > 0) Kokkos::parallel_reduce(label, policy, kernel, result);
  } else {
    result = tally_indices<Tally>(label, exec, rows, TallyRows<Exec, Body, Tally>{{body, rows}});
  }
  return result;
}

}  // namespace lacuna::detail
