// Values with no search: each product's place in its row of C has been noted. A group of lanes takes a row, one row of
// B at a time, so the places of a step are distinct and no column is read at all.
#include "device/instantiate.hpp"
#include "device/scalar.hpp"
#include "kernels/spgemm/batch.hpp"
#include "kernels/spgemm/kernels.hpp"
#include "kernels/spgemm/locators.hpp"

namespace lacuna::detail {

template <int Lanes, class Place, class Index, class Offset>
struct RecordPlaces {
  Factors<Index, Offset> factors;
  Pattern<Index, Offset> C;
  BinRows<Index> rows;
  Places places;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Share& share, ScratchArrays scratch) const {
    Batch<Lanes, Offset> batch(scratch);
    Index* const table = scratch.take<Index>(places.shape.longest_row);
    for_each_row<Lanes>(share, rows, factors.A, [&](Index row, const Stretch<Offset>& entries) {
      if (C.length(row) == 0) return;
      const auto length = static_cast<int>(C.length(row));
      copy_columns<Lanes>(C.columns + C.offsets[row], length, table);
      sync_lanes();
      const SearchLocator<Lanes, Index> locator(table, length);
      Place* next = reinterpret_cast<Place*>(places.memory) + places.starts[row];
      const std::int64_t end = entries.end;
      for (std::int64_t k = std::int64_t{entries.begin} + lane_in_step(); k - lane_in_step() < end; k += Lanes) {
        batch.load(k < end ? factors.row_for(k) : Stretch<Offset>{});
        int number = lane_in_step();
        batch.visit_columns(factors.B.columns, [&](bool exists, Index column) {
          const Index columns[] = {column};
          int found[1];
          locator.locate(columns, found);
          if (exists) next[number] = static_cast<Place>(found[0]);
          number += Lanes;
          return true;
        });
        next += batch.size();
      }
      sync_lanes();
    });
  }
};

/// An entry of A with its row of B.
template <class Scalar, class Offset>
struct alignas(16) Term {
  Scalar weight;
  Offset begin;
  int length;
};

/// A group's progress through the products of its row.
template <class Place, class Scalar>
struct RecordedRow {
  const Scalar* b;  ///< This and `places` are offset by `member`.
  const Place* places;
  Scalar* sums;
  int member;
  int group;
  int done = 0;

  /// Adds a term of any length.
  template <class Offset>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Term<Scalar, Offset> term) {
    LACUNA_NO_UNROLL
    for (int k = 0; k + member < term.length; k += group) {
      Scalar& sum = sums[places[done + k]];
      sum = multiply_add(term.weight, b[term.begin + k], sum);
    }
    done += term.length;
  }
};

/// For rows of B that a group takes in one step. The loads of `Depth` of them are in flight together.
template <int Depth>
struct ShortTerms {
  static constexpr int steps = 1;

  template <class Place, class Scalar, class Offset>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Term<Scalar, Offset>* terms, int count,
                                              RecordedRow<Place, Scalar>& row) {
    for (const auto* const end = terms + count; terms < end; terms += Depth) {
      int places[Depth];
      Scalar values[Depth];
      Scalar weights[Depth];
      LACUNA_UNROLL
      for (int i = 0; i < Depth; ++i) {
        const Term<Scalar, Offset> term = terms[i];
        weights[i] = term.weight;
        places[i] = -1;
        const Scalar* const value = computed(row.b + term.begin);
        const Place* const place = computed(row.places + row.done);
        if (row.member < term.length) {
          values[i] = *value;
          places[i] = *place;
        }
        row.done += term.length;
      }
      LACUNA_UNROLL
      for (int i = 0; i < Depth; ++i) {
        if (places[i] >= 0) row.sums[places[i]] = multiply_add(weights[i], values[i], row.sums[places[i]]);
        sync_lanes();
      }
    }
  }
};

/// For rows of B that take a whole warp up to `Steps` steps. With several unknowns at a node, neighbouring rows of B
/// fall on the same places, so the sums stay in registers until the places change.
template <int Lanes, int Steps>
struct LongTerms {
  static constexpr int steps = Steps;

  template <class Scalar>
  struct Loaded {
    Scalar weight;
    int places[Steps];
    Scalar values[Steps];
  };

  template <class Place, class Scalar, class Offset>
  KOKKOS_FORCEINLINE_FUNCTION static Loaded<Scalar> load(const Term<Scalar, Offset> term,
                                                         RecordedRow<Place, Scalar>& row) {
    Loaded<Scalar> loaded;
    loaded.weight = term.weight;
    const Scalar* const values = computed(row.b + term.begin);
    const Place* const places = computed(row.places + row.done);
    LACUNA_UNROLL
    for (int i = 0; i < Steps; ++i) {
      const bool exists = row.member + i * Lanes < term.length;
      loaded.values[i] = exists ? values[i * Lanes] : Scalar(0);
      loaded.places[i] = exists ? places[i * Lanes] : -1;
    }
    row.done += term.length;
    return loaded;
  }

  template <class Place, class Scalar, class Offset>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Term<Scalar, Offset>* terms, int count,
                                              RecordedRow<Place, Scalar>& row) {
    int held[Steps];
    Scalar sums[Steps];
    const auto put_back = [&] {
      LACUNA_UNROLL
      for (int i = 0; i < Steps; ++i) {
        if (held[i] >= 0) row.sums[held[i]] = sums[i];
      }
      sync_lanes();
    };
    const auto take = [&](const Loaded<Scalar>& term) {
      bool moves = false;
      LACUNA_UNROLL
      for (int i = 0; i < Steps; ++i) moves |= term.places[i] != held[i];
      if (any_lane(moves)) {
        put_back();
        LACUNA_UNROLL
        for (int i = 0; i < Steps; ++i) {
          held[i] = term.places[i];
          if (held[i] >= 0) sums[i] = row.sums[held[i]];
        }
      }
      LACUNA_UNROLL
      for (int i = 0; i < Steps; ++i) sums[i] = multiply_add(term.weight, term.values[i], sums[i]);
    };
    LACUNA_UNROLL
    for (int i = 0; i < Steps; ++i) {
      held[i] = -1;
      sums[i] = Scalar(0);
    }
    constexpr int depth = Lanes == 1 ? 1 : 2;
    for (const auto* const end = terms + count; terms < end; terms += depth) {
      Loaded<Scalar> loaded[depth];
      LACUNA_UNROLL
      for (int i = 0; i < depth; ++i) loaded[i] = load(terms[i], row);
      LACUNA_UNROLL
      for (int i = 0; i < depth; ++i) take(loaded[i]);
    }
    put_back();
  }
};

template <int Lanes, class Terms, class Place, class Scalar, class Index, class Offset>
struct RecordedValues {
  ProductValues<Scalar, Index, Offset> product;
  BinRows<Index> rows;
  Places places;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Share& share, ScratchArrays scratch) const {
    const Factors<Index, Offset>& factors = product.factors;
    const int shift = places.shape.shift;
    const int group = 1 << shift;
    const int member = lane_in_step() & (group - 1);
    const int pitch = places.shape.longest_row;
    // A gap after each group's terms puts those that are read together in different banks.
    auto* const terms =
        scratch.take<Term<Scalar, Offset>>(Lanes + (Lanes >> shift)) + (lane_in_step() >> shift) * (group + 1);
    Scalar* const sums = scratch.take<Scalar>((Lanes >> shift) * pitch) + (lane_in_step() >> shift) * pitch;
    const Scalar* const lanes_b = computed(product.b + member);
    for (unsigned item = share.first; item < share.end; item += share.step) {
      const unsigned wanted = item * (Lanes >> shift) + (lane_in_step() >> shift);
      const unsigned row = Kokkos::min<unsigned>(wanted, factors.A.rows - 1);
      const Offset a_begin = factors.A.offsets[row];
      const Offset a_end = factors.A.offsets[row + 1];
      const Offset c_begin = product.C.offsets[row];
      const Offset c_end = product.C.offsets[row + 1];
      const Place* const own = reinterpret_cast<const Place*>(places.memory) + places.starts[row];
      const bool held = rows.holds(row) && wanted == row;
      const int a_length = held ? static_cast<int>(a_end - a_begin) : 0;
      const int c_length = held ? static_cast<int>(c_end - c_begin) : 0;

      RecordedRow<Place, Scalar> progress = {lanes_b, computed(own + member), sums, member, group};
      LACUNA_NO_UNROLL
      for (int i = member; i < c_length; i += group) sums[i] = Scalar(0);
      for (int first = 0; any_lane(first < a_length); first += group) {
        const bool exists = first + member < a_length;
        const Scalar weight = load_if(exists, product.a, a_begin + (exists ? first + member : 0));
        const Stretch<Offset> stretch = exists ? factors.row_for(a_begin + first + member) : Stretch<Offset>{};
        const auto length = static_cast<int>(stretch.end - stretch.begin);
        terms[member] = {weight, stretch.begin, length};
        sync_lanes();
        const int count = greatest_of_lanes(exists ? member + 1 : 0);
        if (!any_lane(length > Terms::steps * group)) {
          Terms::add(terms, count, progress);
          continue;
        }
        for (int k = 0; k < count; ++k) {
          progress.add(terms[k]);
          sync_lanes();
        }
      }
      Scalar* const c = product.c + c_begin;
      LACUNA_NO_UNROLL
      for (int i = member; i < c_length; i += group) c[i] = sums[i];
    }
  }
};

template <class Body>
void with_place_type(const Places& places, const Body& body) {
  if (places.width() == 1) return body(std::uint8_t{});
  body(std::uint16_t{});
}

template <class Exec, class Index, class Offset>
void record_places(const Exec& exec, const Factors<Index, Offset>& factors, const Pattern<Index, Offset>& C,
                   const BinRows<Index>& rows, const Places& places) {
  constexpr int lanes = lanes_in_step<Exec>;
  const int bytes = Batch<lanes, Offset>::scratch_bytes + ScratchArrays::bytes<Index>(places.shape.longest_row);
  with_place_type(places, [&](auto place) {
    for_each_share<48>("lacuna::spgemm::record", exec, rows.items, is_gpu<Exec> ? 8 : 1024, bytes,
                       RecordPlaces<lanes, decltype(place), Index, Offset>{factors, C, rows, places});
  });
}

template <class Exec, class Scalar, class Index, class Offset>
void recorded_values(const Exec& exec, const ProductValues<Scalar, Index, Offset>& product, const BinRows<Index>& rows,
                     const Places& places) {
  constexpr int lanes = lanes_in_step<Exec>;
  const int groups = lanes >> places.shape.shift;
  const int bytes = ScratchArrays::bytes<Term<Scalar, Offset>>(lanes + groups) +
                    ScratchArrays::bytes<Scalar>(groups * places.shape.longest_row);
  with_place_type(places, [&](auto place) {
    const auto launch = [&](auto terms) {
      using Terms = decltype(terms);
      for_each_share<64>("lacuna::spgemm::recorded", exec, divide_up(rows.items, groups), is_gpu<Exec> ? 8 : 1024,
                         bytes,
                         RecordedValues<lanes, Terms, decltype(place), Scalar, Index, Offset>{product, rows, places});
    };
    if (places.shape.long_terms) return launch(LongTerms<lanes, 3>());
    launch(ShortTerms<std::min(lanes, least_group)>());
  });
}

#define INSTANTIATE_PATTERN(Space, Index, Offset) \
  LACUNA_INSTANTIATE(record_places<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

#define INSTANTIATE(Scalar, Space, Index, Offset) \
  LACUNA_INSTANTIATE(recorded_values<ExecutionSpaceOf<Space>, Scalar, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
