#include "kernels/spmv/storage.hpp"

#include "device/instantiate.hpp"
#include "device/topology/caches.hpp"
#include "kernels/spmv/profile.hpp"

#include <algorithm>
#include <optional>

namespace lacuna::detail {

template <class Value, class Space, class Index, class Offset>
struct StorageMaker {
  using Result = Storage<Value, Space, Index, Offset>;
  using Exec = ExecutionSpaceOf<Space>;

  Exec exec;
  Csr<Value, Space, Index, Offset> A;
  SpmvOptions options;
  SpmvProblem problem{A.rows(),      A.cols(),           A.nnz(),
                      sizeof(Value), sizeof(Offset),     is_complex<Value>,
                      is_gpu<Exec>,  exec.concurrency(), is_gpu<Exec> ? 0 : core_l2_bytes()};

  Result partitioned(Format format, const Converter<Value, Space, Index, Offset>& convert) const {
    const SpmvVariant variant = format == Format::short_csr ? SpmvVariant::tiled : options.variant;
    CsrSchedule schedule = schedule_csr(problem, variant);
    schedule.shape.stretch = tiles_per_stretch(problem, options.expected_products);
    typename Result::Partitioned layout(exec, A, schedule);
    const auto tiles = static_cast<std::int64_t>(layout.partition.tiles.size());
    if (format == Format::short_csr) {
      convert.admit(format, layout.bytes() + ShortColumns<Space, Index>::bytes_for(A.rows(), A.nnz(), tiles));
      layout.short_columns = shorten_columns(exec, pattern_of(A), layout.partition.tiles);
    }
    return {layout,
            {.format = format,
             .in_place = format == Format::csr,
             .variant = layout.schedule.variant,
             .tiles = tiles,
             .split_rows = static_cast<std::int64_t>(layout.partition.split_rows.size()),
             .extra_bytes = layout.bytes()}};
  }

  Result patterned(const StorageRecipe& recipe, const Converter<Value, Space, Index, Offset>& convert) const {
    const auto refuse = [&](const auto&... what) {
      return PaddingError(message("SpmvPlan: the format row_patterns takes no matrix with ", what...), A.bytes());
    };
    if (recipe.longest_row > longest_padded_row) throw refuse("a row of over ", longest_padded_row, " entries");
    const auto patterns =
        find_row_patterns<Space>(exec, pattern_of(A), pattern_tiles(recipe.longest_row, problem.complex),
                                 recipe.most_patterns, [&](double bytes) { convert.admit(recipe.format, bytes); });
    if (!patterns) throw refuse("over ", RowPatterns<Space>::most_patterns, " patterns");
    return {typename Result::Patterned{A, *patterns},
            {.format = recipe.format,
             .variant = schedule_csr(problem, options.variant).variant,
             .extra_bytes = patterns->bytes()}};
  }

  Result build(const StorageRecipe& recipe) const {
    const Converter<Value, Space, Index, Offset> convert{"SpmvPlan", exec, A, recipe.conversion,
                                                         options.max_extra_bytes};
    const auto stored = [&](const auto& layout, SpmvVariant variant) -> Result {
      return {layout, {.format = recipe.format, .variant = variant, .extra_bytes = layout.bytes()}};
    };
    const SpmvVariant on_slots = slots_variant(options.variant, problem.gpu);
    switch (recipe.format) {
      case Format::ell: return stored(convert.ell(), on_slots);
      case Format::dia: {
        Result result = stored(convert.dia(), on_slots);
        result.look_for_mirror(exec);
        return result;
      }
      case Format::sell: return stored(convert.sell(), on_slots);
      case Format::sliced_dia: return stored(convert.sliced_dia(recipe.period), on_slots);
      case Format::bsr: {
        const auto blocks = convert.bsr();
        return stored(blocks, bsr_variant(options.variant, blocks.block_size(), problem.gpu));
      }
      case Format::row_patterns: return patterned(recipe, convert);
      default: return partitioned(recipe.format, convert);
    }
  }

  /// Nothing, with the `refusal` noted, if it passes a limit or the memory.
  std::optional<Result> try_build(const StorageRecipe& recipe, Refusal& refusal) const {
    try {
      return build(recipe);
    } catch (const PaddingError&) {
      refusal = recipe.format == Format::row_patterns ? Refusal::irregular : Refusal::padding;
    } catch (const MemoryError&) {
      if (recipe.format == Format::csr) throw;
      refusal = Refusal::memory;
    }
    return std::nullopt;
  }

  /// As the options describe it.
  StorageRecipe recipe_for(Format format) const {
    if (format != Format::sliced_dia && format != Format::row_patterns) return {format, options.conversion};
    const SpmvProfile profile = profile_pattern<Space>(exec, pattern_of(A), sizeof(Value), copies_values(format));
    return {format, options.conversion, profile.period, profile.longest_row};
  }

  Result pinned() const {
    Result result = build(recipe_for(options.format));
    result.report.reason = options.in_place ? "the caller asked to work in place" : "the caller chose it";
    return result;
  }

  Result by_rules() const {
    std::optional<SpmvProfile> profile;
    if (may_repay_conversion(problem, options)) {
      profile = profile_pattern<Space>(exec, pattern_of(A), sizeof(Value), options.fixed_values);
    }
    if (profile && profile->diagonals > 0) profile->mirrored = seems_mirrored(exec, A);
    const std::vector<RankedFormat> ranking = rank_formats(problem, profile, options);
    // The ranking always holds csr, which is never refused.
    std::vector<Refusal> refusals;
    for (Refusal refusal{};; refusals.push_back(refusal)) {
      auto result = try_build(ranking[refusals.size()].recipe, refusal);
      if (!result) continue;
      if (result->report.format == Format::short_csr &&
          !short_columns_pay(std::get<typename Result::Partitioned>(result->layout).short_columns.coded_entries,
                             A.nnz())) {
        refusal = Refusal::scattered;
        continue;
      }
      result->report.reason = explain_choice(problem, options, ranking, refusals);
      for (const RankedFormat& ranked : ranking) {
        result->report.candidates.push_back(
            SpmvCandidate{ranked.recipe.format, static_cast<std::int64_t>(ranked.traffic)});
      }
      return *result;
    }
  }

  /// The least time of a few batches of products.
  double seconds_per_product(const Result& storage, const Product<Value, Space>& product) const {
    constexpr int batches = 3;
    constexpr int products = 4;
    double least = std::numeric_limits<double>::infinity();
    for (int batch = 0; batch < batches; ++batch) {
      const Kokkos::Timer timer;
      for (int i = 0; i < products; ++i) multiply_stored(exec, storage, product);
      exec.fence("lacuna::spmv::tune");
      least = std::min(least, timer.seconds() / products);
    }
    return least;
  }

  Result by_timing() const {
    const auto x = allocate<Value>(exec, "lacuna::spmv::tune_x", A.cols());
    const auto y = allocate<Value>(exec, "lacuna::spmv::tune_y", A.rows());
    finish_rows<Value, Space>(exec, A.cols(), {nullptr, {Value(0), Value(0), x.data()}});
    const Product<Value, Space> product{x.data(), {Value(1), Value(0), y.data()}};

    std::optional<Result> best;
    std::vector<SpmvCandidate> timed;
    for (const Format format : stored_formats) {
      if (copies_values(format) && !options.fixed_values) continue;
      Refusal ignored{};
      auto result = try_build(recipe_for(format), ignored);
      if (!result) continue;
      const SpmvCandidate candidate{.format = format, .seconds = seconds_per_product(*result, product)};
      const auto place = std::ranges::upper_bound(timed, candidate.seconds, {}, &SpmvCandidate::seconds);
      if (place == timed.begin()) best = std::move(result);
      timed.insert(place, candidate);
    }
    Result result = best.value();
    result.report.reason = message("it was the fastest of the ", timed.size(), " formats that fit and were timed");
    result.report.candidates = timed;
    return result;
  }
};

template <class Value, class Space, class Index, class Offset>
Storage<Value, Space, Index, Offset> make_storage(const ExecutionSpaceOf<Space>& exec,
                                                  const Csr<Value, Space, Index, Offset>& A,
                                                  const SpmvOptions& options) {
  const StorageMaker<Value, Space, Index, Offset> maker{exec, A, options};
  if (options.format != Format::automatic) return maker.pinned();
  return options.tune && A.nnz() > 0 ? maker.by_timing() : maker.by_rules();
}

#define INSTANTIATE(Value, Space, Index, Offset) LACUNA_INSTANTIATE(make_storage<Value, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
