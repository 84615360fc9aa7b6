// A team draws its share from a counter, loads its entries of the matrix, and only then waits for the shares of the
// products before. So a product takes little more than the time from a store to the next load.
#include "kernels/spmv/chain.hpp"

#include "device/backend/cache_hints.hpp"
#include "device/backend/polling.hpp"
#include "device/instantiate.hpp"
#include "device/teams.hpp"
#include "device/warp_exchange.hpp"
#include "kernels/spmv/rules.hpp"

#include <string>

namespace lacuna::detail {

template <class Scalar, class Index, class Offset>
struct ChainedProducts {
  using Single = SingleOf<Scalar>;
  using Link = ChainLink<Scalar, Index, Offset>;
  static constexpr int lanes = ChainSizes::lanes;
  static constexpr int batch = ChainSizes::batch;
  /// The two counters lie on cache lines of their own.
  static constexpr int drawn = 0;
  static constexpr int done = 32;

  struct Entries {
    Index columns[batch];  ///< Negative beyond the row.
    Scalar values[batch];
    std::int64_t next;
    std::int64_t end;
  };

  const Link* links;
  int count;
  int first_share;
  std::int32_t* counters;

  KOKKOS_FORCEINLINE_FUNCTION static void load(const Link& link, Entries& entries) {
    LACUNA_UNROLL
    for (int step = 0; step < batch; ++step, entries.next += 1 << link.shift) {
      const bool stored = entries.next < entries.end;
      entries.columns[step] = load_if(stored, link.pattern.columns, entries.next, Index{-1});
      entries.values[step] = link.wide_values != nullptr ? load_if(stored, link.wide_values, entries.next)
                                                         : Scalar(load_if(stored, link.values, entries.next));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Scalar sum_row(const Link& link, Entries& entries) {
    Scalar sum(0);
    for (;; load(link, entries)) {
      Single factors[batch];
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step)
        factors[step] = entries.columns[step] < 0 ? Single(0) : link.update.x[entries.columns[step]];
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) sum += entries.values[step] * Scalar(factors[step]);
      if (entries.next >= entries.end) return sum;
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    int share = 0;
    Kokkos::single(
        Kokkos::PerTeam(team), [&](int& own) { own = first_share + Kokkos::atomic_fetch_add(counters + drawn, 1); },
        share);
    const Link link = links[partition_point(1, count, [&](int k) { return links[k].first_share <= share; }) - 1];
    const std::int64_t first_row = std::int64_t{share - link.first_share} * (lanes >> link.shift);
    const int last_member = (1 << link.shift) - 1;

    PerLane<Entries, lanes, Team> entries;
    for_each_lane<lanes>(team, [&](int lane) {
      const std::int64_t row = first_row + (lane >> link.shift);
      const bool exists = row < link.pattern.rows;
      entries[lane].next = exists ? std::int64_t{link.pattern.offsets[row]} + (lane & last_member) : 0;
      entries[lane].end = exists ? link.pattern.offsets[row + 1] : 0;
      load(link, entries[lane]);
    });
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      for (Patience patience; load_fresh(counters + done) < link.first_share - first_share;) patience.pause();
      Kokkos::memory_fence();
    });
    team.team_barrier();

    GroupSum<Scalar> group;
    for_each_lane<lanes>(team, [&](int lane) {
      const auto& update = link.update;
      const std::int64_t row = first_row + (lane >> link.shift);
      const bool finishes = row < link.pattern.rows && (lane & last_member) == last_member;
      const Single y = finishes && update.beta != 0 ? update.y[row] : Single(0);
      const Single b = finishes && update.b != nullptr ? update.b[row] : Single(0);
      const Single z = finishes && update.z != nullptr ? update.z[row] : Single(0);
      const Single sum(group.add(sum_row(link, entries[lane]), lane, link.shift));
      if (finishes) update.y[row] = update.alpha * sum + update.beta * y + update.gamma * b + update.delta * z;
    });
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      Kokkos::memory_fence();
      if (Kokkos::atomic_fetch_add(counters + done, 1) + 1 < team.league_size()) return;
      store_fresh(counters + drawn, 0);
      store_fresh(counters + done, 0);
    });
  }
};

template <class Scalar, class Space, class Index, class Offset>
ProductChain<Scalar, Space, Index, Offset>::ProductChain(const Exec& exec)
    : counters_(allocate_zeros<std::int32_t, Space>(exec, "lacuna::spmv::chain",
                                                    ChainedProducts<Scalar, Index, Offset>::done + 1)) {}

template <class Scalar, class Space, class Index, class Offset>
void ProductChain<Scalar, Space, Index, Offset>::clear() {
  links_.clear();
  shares_ = 0;
}

template <class Scalar, class Space, class Index, class Offset>
void ProductChain<Scalar, Space, Index, Offset>::append(Link link) {
  link.shift = chain_shift(link.pattern.rows, link.pattern.nnz);
  link.first_share = shares_;
  shares_ += static_cast<int>(divide_up(link.pattern.rows, ChainSizes::lanes >> link.shift));
  links_.push_back(link);
}

template <class Scalar, class Space, class Index, class Offset>
void ProductChain<Scalar, Space, Index, Offset>::upload(const Exec& exec) {
  Link* const room = memory_.template hold<Link>(exec, "lacuna::spmv::chain", size());
  copy_bytes<Space, Kokkos::HostSpace>(exec, room, links_.data(), links_.size() * sizeof(Link));
  uploaded_ = room;
}

template <class Scalar, class Space, class Index, class Offset>
void ProductChain<Scalar, Space, Index, Offset>::run(const Exec& exec, int first, int end) const {
  static const std::string label = "lacuna::spmv::chain";
  for (const int together = progress_of<Exec> == ForwardProgress::promised ? end - first : 1; first < end;
       first += together) {
    const int first_share = links_[first].first_share;
    const int end_share = first + together < size() ? links_[first + together].first_share : shares_;
    Kokkos::parallel_for(
        label, teams < ChainSizes::lanes, is_complex<Scalar> ? 2 : 3 > (exec, end_share - first_share),
        ChainedProducts<Scalar, Index, Offset>{uploaded_ + first, together, first_share, counters_.data()});
  }
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class ProductChain<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
