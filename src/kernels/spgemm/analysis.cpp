// Rows are surveyed and binned; each bin's kernel runs once to count its rows and, when C has been allocated, again to
// write their columns; then the rows are binned afresh for their values.
#include "kernels/spgemm/analysis.hpp"

#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "device/topology/caches.hpp"
#include "device/warp_exchange.hpp"
#include "kernels/spgemm/bins.hpp"
#include "matrix/row_summary.hpp"

#include <lacuna/error.hpp>

namespace lacuna::detail {

template <class Space, class Index, class Offset>
struct ProductAnalysis<Space, Index, Offset>::Builder {
  ProductAnalysis& result;
  const Exec& exec;
  const Factors<Index, Offset>& factors;
  const ProductRequest& request;
  Allowance<Space>& allowance;

  ProductSize size = {factors.A.rows, factors.A.cols, factors.A.nnz, factors.B.nnz, factors.B.cols};
  BinLimits limits = {};
  Survey survey = {};
  bool follows = false;
  bool merges = true;
  bool may_list = request.variant == SpgemmVariant::listed;
  /// For the pattern, and for the values unless they are listed.
  SpgemmVariant variant = may_list ? SpgemmVariant::automatic : request.variant;
  List large_rows = {};
  List bitmap_rows = {};
  Vector<unsigned, Space> wide_bitmaps = {};
  Vector<Index, Space> stash_memory = {};
  Stash<Index> stash = {};

  std::int64_t bytes_with(std::int64_t entries) const {
    return (size.rows + 1) * std::int64_t{sizeof(Offset)} +
           entries * static_cast<std::int64_t>(sizeof(Index) + request.scalar_bytes);
  }

  bool chooses_list() const {
    using Products = ProductList<Space, Index, Offset>;
    return is_gpu<Exec> && request.for_plan && request.variant == SpgemmVariant::automatic &&
           list_pays(request.expected_updates, survey.products, survey.repeated_products,
                     survey.census[Bin::merge] == size.rows) &&
           Products::held_bytes(0, survey.products) <= most_unasked_list_bytes;
  }

  void tag_rows() {
    result.tags_ = allowance.template require<RowTag>(exec, "lacuna::spgemm::tags", size.rows);
    limits = bin_limits({variant, is_gpu<Exec>, result.masked_, request.for_plan, request.scalar_bytes,
                         exec.concurrency(), allowance.room(), is_gpu<Exec> ? 0 : core_l2_bytes()},
                        size);
    auto shifts =
        allowance.template offer<Index>(exec, "lacuna::spgemm::shifts", limits.finds_repeats ? size.inner : 0);
    survey = survey_rows(exec, factors, limits, shifts.data(), result.tags_.data());
    allowance.release(shifts);
    follows = follows_repeats(variant, survey.products, survey.repeated_products);
    merges = merges_values(variant, lanes_in_step<Exec>, size.rows, survey.census[Bin::merge]);
    result.report_.products = survey.products;
    result.report_.repeated_rows = follows ? survey.repeated_rows : 0;
    result.census_ = survey.census;
    may_list = may_list || chooses_list();
    if (survey.census[Bin::dense] == 0) return;
    const std::int64_t columns = window_columns(limits.dense_columns, survey.widest_dense_row.value, factors.B.cols,
                                                survey.products, exec.concurrency());
    result.windows_ = dense_windows(columns, size.rows, survey.products, request.scalar_bytes, exec.concurrency());
    result.window_memory_ = allowance.template require<char>(exec, "lacuna::spgemm::windows", result.windows_.bytes());
  }

  RowCuts<Offset> cuts(int capacity) const { return {factors.A.offsets, result.offsets_.data(), capacity}; }

  /// Empty if there is no room, and then a kernel picks its rows out from among all.
  List list(Bin bin, std::int64_t count, bool leaders_only, int piece_entries = 0) {
    if (count == 0 || count > INT32_MAX) return {};
    const List spare = allowance.template offer<RowPiece<Index>>(exec, "lacuna::spgemm::list", count + 1);
    if (spare.size() == 0) return {};
    list_rows(exec, result.rows_in(bin, {}, leaders_only), cuts(piece_entries), spare.data(), count);
    return spare;
  }

  /// While counting, it follows the rows that the hash tables pass on.
  void run_pattern_kernels(const GrowingPattern<Index, Offset>& C) {
    const bool counting = C.columns == nullptr;
    const auto has = [&](Bin bin) { return result.census_[bin] > 0; };
    const auto leaders = [&](Bin bin, const List& listed = {}) { return result.rows_in(bin, listed, follows); };
    const Stash<Index> kept = counting ? stash : Stash<Index>{};
    const auto hash = [&](Bin bin, const List& listed) {
      if (!has(bin)) return;
      hash_pattern(exec, factors, leaders(bin, listed), C, kept, limits.narrow_columns);
      if (counting) result.census_ = take_census(exec, result.tags_.data(), size.rows, follows);
    };
    if (has(Bin::merge) && result.unwritten_columns_ == nullptr) merge_pattern(exec, factors, leaders(Bin::merge), C);
    if (has(Bin::dense))
      dense_pattern(exec, factors, leaders(Bin::dense), C, result.windows_, result.window_memory_.data());
    if (counting && follows && !has(Bin::small_hash) && has(Bin::bitmap)) {
      result.census_ = take_census(exec, result.tags_.data(), size.rows, follows);
    }
    hash(Bin::small_hash, {});
    if (counting) large_rows = list(Bin::large_hash, result.census_[Bin::large_hash], follows);
    hash(Bin::large_hash, large_rows);
    if (counting) bitmap_rows = list(Bin::bitmap, result.census_[Bin::bitmap], follows);
    if (has(Bin::bitmap))
      bitmap_pattern(exec, factors, leaders(Bin::bitmap, bitmap_rows), C, kept, wide_bitmaps.data(),
                     survey.longest_a_row.value);
    if (!counting && stash.used != nullptr) unstash_rows(exec, factors.A.rows, result.tags_.data(), stash, C, follows);
    if (follows) copy_pattern(exec, factors, result.tags_.data(), C);
  }

  void require_room(const char* what, std::int64_t entries) const {
    if (sizeof(Offset) < sizeof(std::int64_t) && entries > INT32_MAX) {
      throw OverflowError(message(request.call, ": the product has ", what, entries,
                                  " entries, which do not fit 32-bit offsets; use 64-bit offsets"));
    }
    const double bytes = static_cast<double>(entries) * static_cast<double>(sizeof(Index) + request.scalar_bytes);
    require_memory(exec, MemoryRequest{request.call, message("a product of ", what, entries, " entries"), bytes},
                   std::min<std::int64_t>(bytes_of(stash_memory), entries * request.scalar_bytes));
  }

  /// It is gone before C's values come, so only what it takes beyond those counts as workspace. Returns those bytes.
  std::int64_t make_stash() {
    if (survey.census[Bin::small_hash] + survey.census[Bin::bitmap] == 0 || !stashes(variant, is_gpu<Exec>)) return 0;
    constexpr std::int64_t index_bytes = sizeof(Index);
    constexpr std::int64_t counter = sizeof(std::int64_t) / index_bytes;
    const auto value_bytes = static_cast<std::int64_t>(survey.least_entries * request.scalar_bytes);
    const std::int64_t least_bytes = bytes_with(survey.least_entries);
    const std::int64_t budget = stash_budget(bytes_with(size.a_entries) + least_bytes, allowance.held());
    const std::int64_t spare = spare_bytes(std::min(budget, allowance.room()), least_bytes);
    const std::int64_t entries =
        std::min({(value_bytes + spare) / index_bytes - counter - size.rows,
                  survey.products - (follows ? survey.repeated_products : 0), std::int64_t{INT32_MAX}});
    if (entries <= 0) return 0;
    stash_memory = allocate<Index>(exec, "lacuna::spgemm::stash", counter + size.rows + entries);
    Index* const starts = stash_memory.data() + counter;
    stash = {reinterpret_cast<std::int64_t*>(stash_memory.data()), starts, starts + size.rows,
             static_cast<Index>(entries)};
    clear_counter(exec, stash.used);
    return std::max<std::int64_t>(bytes_of(stash_memory) - value_bytes, 0);
  }

  void find_pattern() {
    require_room("at least ", survey.least_entries);
    const auto offsets = allocate<Offset>(exec, "lacuna::csr::offsets", size.rows + 1);
    if (survey.census[Bin::bitmap] > 0 && wants_wide_bitmaps(survey.longest_a_row.value, factors.B.cols)) {
      wide_bitmaps =
          allowance.template offer<unsigned>(exec, "lacuna::spgemm::bitmaps", size.a_entries / entries_per_word);
    }
    const std::int64_t stash_bytes = make_stash();
    allowance.charge(stash_bytes, stash_bytes);
    run_pattern_kernels({offsets.data(), nullptr});
    const std::int64_t entries = counts_to_offsets(exec, offsets.data(), size.rows);
    require_room("", entries);
    const auto columns = allocate<Index>(exec, "lacuna::csr::columns", entries);
    result.offsets_ = offsets;
    result.columns_ = columns;

    const bool is_wasted = has_hubs(size, survey.longest_a_row.value) ||
                           merging_suffices(request.expected_updates, size.rows, survey.census[Bin::merge],
                                            survey.products, survey.repeated_products);
    const bool may_record =
        records(variant, request.for_plan, lanes_in_step<Exec>, size.rows, survey.products, survey.repeated_products) &&
        (variant == SpgemmVariant::recorded || !is_wasted);
    if (may_record) {
      const std::int64_t longest = longest_row(exec, result.pattern(factors));
      result.recording_ = shape_recording(size, survey.products, longest, lanes_in_step<Exec>, request.scalar_bytes);
    }
    if (!follows && !may_record && !may_list && merges) result.unwritten_columns_ = columns.data();
    if (entries > 0) run_pattern_kernels({offsets.data(), columns.data()});
    allowance.release(large_rows);
    allowance.release(bitmap_rows);
    allowance.release(wide_bitmaps);
    stash_memory = {};
    allowance.charge(-stash_bytes, 0);
  }

  /// As many of the bytes `wanted` as leave the free memory room for C's values, and then as much again.
  std::int64_t spare_bytes(std::int64_t wanted, std::int64_t value_bytes) const {
    if (wanted <= small_bytes) return wanted;
    return std::clamp<std::int64_t>((free_bytes(exec, 2.0 * wanted + value_bytes) - value_bytes) / 2, 0, wanted);
  }

  /// Lays out as many rows' places as there is room for.
  RecordedRows<Index, Offset> reserve_places() {
    RecordedRows<Index, Offset> recorded = {factors.A, result.offsets_.data(), result.recording_.longest_row};
    const auto entries = static_cast<std::int64_t>(result.columns_.size());
    const std::int64_t starts_bytes = (size.rows + 1) * std::int64_t{sizeof(std::int64_t)};
    const std::int64_t budget =
        recording_budget(variant, bytes_with(size.a_entries) + bytes_with(entries),
                         allowance.held() + starts_bytes + entries * 32 / result.piece_entries_);
    const int width = result.places().width();
    std::int64_t room = std::min(budget, allowance.room() - starts_bytes) / width;
    if (recorded.longest == 0 || room <= 0) return recorded;
    result.place_starts_ = allowance.template offer<std::int64_t>(exec, "lacuna::spgemm::place_starts", size.rows + 1);
    recorded.starts = result.place_starts_.data();
    const std::int64_t places = lay_out_places(exec, factors, follows ? result.tags_.data() : nullptr, recorded);
    room = std::min(room, spare_bytes(std::min(places, room) * width, entries * request.scalar_bytes) / width);
    recorded.room = places <= room ? INT64_MAX : room;
    result.place_memory_ =
        allowance.template offer<char>(exec, "lacuna::spgemm::places", std::min(places, room) * width);
    return recorded;
  }

  /// Returns false, and leaves the plan as it was, if the list does not fit its integers or the cap.
  bool list_all_products() {
    const auto C = result.pattern(factors);
    using Products = ProductList<Space, Index, Offset>;
    if (C.nnz == 0 || !Products::can_count(size.a_entries, C.nnz, survey.products)) return false;
    const auto fits = [&, room = allowance.room()](std::int64_t products) {
      const std::int64_t bytes = Products::peak_bytes(size.a_entries, C.nnz, products);
      if (bytes >= room) return false;
      if (request.variant != SpgemmVariant::listed) {
        const std::int64_t matrix_bytes = bytes_with(size.a_entries) + bytes_with(C.nnz);
        return 2 * matrix_bytes <= most_unasked_list_bytes &&
               Products::held_bytes(C.nnz, products) <= most_unasked_list_bytes &&
               spare_bytes(bytes, C.nnz * request.scalar_bytes) == bytes;
      }
      const std::string what = products == 0 ? "a list of products" : message("a list of ", products, " products");
      require_memory(exec, MemoryRequest{request.call, what, static_cast<double>(bytes)});
      return true;
    };
    // How many products a mask keeps is known only once they have been counted.
    if (!fits(result.masked_ ? 0 : survey.products)) return false;
    const auto products =
        list_products(exec, factors, C, allowance, [&](std::int64_t kept) { return !result.masked_ || fits(kept); });
    if (!products) return false;
    result.list_ = *products;
    allowance.release(result.tags_);
    allowance.release(result.window_memory_);
    result.report_.rows_by_variant.listed = size.rows;
    return true;
  }

  void schedule_values() {
    if (may_list && list_all_products()) return;
    if (const std::int64_t longest_b_row = result.masked_ ? longest_row(exec, factors.B) : 0;
        saved_by_search(longest_b_row, 1) > 0) {
      find_searched_rows(exec, factors, result.pattern(factors), longest_b_row, result.tags_.data());
    }
    result.piece_entries_ =
        piece_entries(request.scalar_bytes, is_gpu<Exec>, size, survey.products, survey.longest_a_row.value);
    const RecordedRows<Index, Offset> recorded = reserve_places();
    ValueBins bins = {survey.census};
    if (result.masked_ || recorded.longest > 0 || survey.census[Bin::merge] < size.rows) {
      bins = bin_for_values(exec, result.tags_.data(), recorded, merges, longest_unshared_row(survey.products),
                            cuts(result.piece_entries_));
    }
    result.census_ = bins.census;
    result.pieces_ = list(Bin::long_row, bins.pieces, false, result.piece_entries_);
    result.shared_pieces_ = list(Bin::shared_row, bins.shared_pieces, false, result.piece_entries_);
    if (bins.census[Bin::recorded] > 0) {
      record_places(exec, factors, result.pattern(factors), result.rows_in(Bin::recorded, {}, follows),
                    result.places());
    }
    result.report_.rows_by_variant = {.merge = bins.census[Bin::merge] + bins.from_merge,
                                      .hash = bins.census[Bin::short_row] + bins.census[Bin::long_row] +
                                              bins.census[Bin::shared_row] - bins.from_merge - bins.from_bitmap,
                                      .bitmap = bins.from_bitmap,
                                      .dense = bins.census[Bin::dense],
                                      .recorded = bins.census[Bin::recorded],
                                      .searched = bins.census[Bin::searched]};
  }
};

template <class Space, class Index, class Offset>
ProductAnalysis<Space, Index, Offset>::ProductAnalysis(const Exec& exec, const Factors<Index, Offset>& factors,
                                                       const Mask<Space, Index, Offset>* mask,
                                                       const ProductRequest& request, Allowance<Space>& allowance)
    : masked_(mask != nullptr) {
  Builder builder{*this, exec, factors, request, allowance};
  builder.tag_rows();
  if (masked_) {
    offsets_ = mask->offsets;
    columns_ = mask->columns;
  } else {
    builder.find_pattern();
  }
  builder.schedule_values();
}

#define INSTANTIATE_PATTERN(Space, Index, Offset) template class ProductAnalysis<Space, Index, Offset>;
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

}  // namespace lacuna::detail
