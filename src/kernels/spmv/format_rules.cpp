#include "kernels/spmv/format_rules.hpp"

#include "base/message.hpp"
#include "device/warp.hpp"

#include <algorithm>
#include <cmath>

namespace lacuna::detail {
namespace {

/// Times are in the bytes that the memory could move meanwhile, so the model holds for a faster device of the same
/// kind.
class CostModel {
 public:
  CostModel(const SpmvProblem& problem, const SpmvOptions& options)
      : problem_(problem),
        options_(options),
        rows_(static_cast<double>(problem.rows)),
        nnz_(static_cast<double>(problem.nnz)),
        scalar_(static_cast<double>(problem.scalar_bytes)),
        vectors_((rows_ + static_cast<double>(problem.cols)) * scalar_),
        csr_(nnz_ * (scalar_ + index) + rows_ * static_cast<double>(problem.offset_bytes)) {}

  /// The expected products, if each takes `time`. On a GPU none is quicker than its launch, of about 5 microseconds.
  double products(double time) const {
    return static_cast<double>(options_.expected_products) * std::max(time, problem_.gpu ? 1.5e7 : 0);
  }

  RankedFormat csr() const { return {{Format::csr, {}}, csr_ + vectors_, products(csr_ + vectors_)}; }

  /// Analysis and allocation take about a millisecond on a GPU whatever the size.
  double least_setup() const { return (problem_.gpu ? 3e9 : 1e7) + 4 * csr_; }

  RankedFormat short_csr() const {
    // Decoding makes it 3 to 10% slower than its bytes would be on spmv/*/lacuna-short_csr.
    const double bytes = nnz_ * (scalar_ + 2) + rows_ * 2;
    const StorageRecipe recipe{Format::short_csr, {.padding_limit = options_.conversion.padding_limit}};
    return {recipe, bytes + vectors_, least_setup() + products(1.06 * (bytes + vectors_))};
  }

  RankedFormat row_patterns(std::int64_t longest_row) const {
    const PatternTiles tiles = pattern_tiles(longest_row, problem_.complex);
    // The table must stay in the cache, and be small beside the columns that it replaces.
    const double table_bytes = std::min(1e6, nnz_ * index / 8);
    const StorageRecipe recipe{.format = Format::row_patterns,
                               .conversion = {.padding_limit = options_.conversion.padding_limit},
                               .longest_row = longest_row,
                               .most_patterns = static_cast<std::int64_t>(table_bytes / (tiles.width * index))};
    const double traffic = nnz_ * scalar_ + rows_ * (problem_.gpu ? index : 2 * index) + vectors_;
    // Tiles are sized for the longest row. However empty one is, it takes a GPU about as long as these bytes do, by
    // spmv/fem3 in both precisions and by matrices whose rows are half as long as their longest.
    const double least_traffic = rows_ / tiles.rows * PatternTiles::entries * (2.6 + scalar_ / 2);
    const double time = problem_.gpu ? std::max(traffic, least_traffic) : 1.1 * traffic;
    return {recipe, traffic, least_setup() + products(time)};
  }

  /// A copy of `bytes`, whose kernel takes `slowness` times what moving them does.
  RankedFormat padded(Format format, double bytes, double slowness, const SpmvProfile& profile) const {
    // On a GPU each batch of a row's slots waits about a microsecond, however few rows there are.
    const double latency = problem_.gpu ? 4e5 * static_cast<double>(profile.longest_row) : 0;
    // An estimate that a sample got badly wrong must not be built.
    const double allowed = (1.25 * bytes + 1e5) / csr_;
    const ConversionOptions conversion{
        .padding_limit = std::min(allowed, options_.conversion.padding_limit.value_or(allowed)),
        .sort_window = 1,
        .block_size = std::max(profile.block_size, 1)};
    const StorageRecipe recipe{format, conversion, profile.period};
    // With the 99 diagonals of spmv/fem3 the mirror gains nothing: a CPU's prefetcher follows about 32 streams, and a
    // GPU's cache serves the other half little faster than its memory would. Such a matrix is still read by halves, but
    // is not chosen for it.
    const bool mirrors = format == Format::dia && profile.mirrored && profile.diagonals <= 32;
    const double cached = mirrors ? (bytes - rows_ * scalar_) / 2 : 0;
    const double traffic = bytes - cached + vectors_;
    // What comes from the cache costs about a third as much on spmv/stencil27.
    const double time = slowness * (traffic + cached / 3);
    return {recipe, traffic, least_setup() + 6 * bytes + 2 * cached + products(std::max(time, latency))};
  }

  void add_padded(const SpmvProfile& profile, std::vector<RankedFormat>& ranking) const {
    const auto add = [&](Format format, std::int64_t count, double bytes_each, double on_gpu, double on_cpu) {
      if (count == 0) return;
      ranking.push_back(
          padded(format, static_cast<double>(count) * bytes_each, problem_.gpu ? on_gpu : on_cpu, profile));
    };
    // The slowness on a GPU and on a CPU is from spmv/stencil*/lacuna-FORMAT and spmv/fem3/lacuna-FORMAT.
    add(Format::dia, profile.diagonals * problem_.rows, scalar_, 1, 1.15);
    add(Format::sliced_dia, profile.sliced_dia_slots, scalar_ + index / Warp::lanes, 1.03,
        profile.period == 1 ? 1 : 1.3);
    add(Format::bsr, profile.blocks, profile.block_size * profile.block_size * scalar_ + index, 1.1, 1.05);
    add(Format::sell, profile.sell_slots, scalar_ + index, 1.04, 1.1);
    add(Format::ell, profile.sell_slots > 0 ? profile.longest_row * problem_.rows : 0, scalar_ + index, 1.02, 1.2);
  }

 private:
  static constexpr double index = sizeof(std::int32_t);

  SpmvProblem problem_;
  SpmvOptions options_;
  double rows_;
  double nnz_;
  double scalar_;
  double vectors_;
  double csr_;
};

const char* merit(Format format) {
  switch (format) {
    case Format::dia: return "the entries lie on few diagonals, which need no columns";
    case Format::sliced_dia: return "each slice of rows has few diagonals, which need no columns";
    case Format::bsr: return "the entries form dense blocks, each of which needs one column";
    case Format::row_patterns: return "the rows have few patterns, which need no columns";
    case Format::short_csr: return "neighbouring rows use few pages of x, so 16 bits hold a column";
    default: return "the rows are of nearly equal length, so a thread can sum each with no staging";
  }
}

}  // namespace

bool may_repay_conversion(const SpmvProblem& problem, const SpmvOptions& options) {
  // Formats save up to about half of a product; the best, on spmv/stencil27, saves 56%. Within a CPU's caches, fewer
  // bytes save nothing.
  const CostModel model(problem, options);
  const double greatest_gain = model.csr().cost - model.products(model.csr().traffic / 2);
  return problem.nnz > 0 && greatest_gain > model.least_setup() && (problem.gpu || streams_from_memory(problem));
}

std::vector<RankedFormat> rank_formats(const SpmvProblem& problem, const std::optional<SpmvProfile>& profile,
                                       const SpmvOptions& options) {
  const CostModel model(problem, options);
  std::vector<RankedFormat> ranking = {model.csr()};
  if (!profile) return ranking;
  // Decoding columns costs a CPU core more than it saves.
  if (problem.gpu) ranking.push_back(model.short_csr());
  if (profile->longest_row <= longest_padded_row) ranking.push_back(model.row_patterns(profile->longest_row));
  if (options.fixed_values) model.add_padded(*profile, ranking);
  std::ranges::stable_sort(ranking, {}, &RankedFormat::cost);
  return ranking;
}

bool short_columns_pay(std::int64_t coded_entries, std::int64_t nnz) {
  // With fewer, the gain is under 8%, and such a matrix is bound by its reads of x anyway: none on spmv/rmat.
  return 2 * coded_entries >= nnz;
}

std::string explain_choice(const SpmvProblem& problem, const SpmvOptions& options,
                           const std::vector<RankedFormat>& ranking, const std::vector<Refusal>& refusals) {
  constexpr std::array why = {
      " pads more than a sample suggested or the limit allows; ", " does not fit the memory allowed; ",
      " finds the columns too scattered or the rows too long; ", " finds too many different rows; "};
  const std::size_t rank = refusals.size();
  const Format format = ranking[rank].recipe.format;
  std::string reason;
  for (std::size_t i = 0; i < rank; ++i)
    reason += message(to_string(ranking[i].recipe.format), why.at(static_cast<int>(refusals[i])));
  if (format != Format::csr) {
    const double share = ranking[rank].traffic / CostModel(problem, options).csr().traffic;
    return reason +
           message(merit(format), "; a product moves about ", std::lround(100 * share), "% of the bytes of csr");
  }
  const auto leaner = [&](const RankedFormat& other) { return other.traffic < ranking[rank].traffic; };
  if (may_repay_conversion(problem, options) && std::none_of(ranking.begin() + rank, ranking.end(), leaner)) {
    return reason + message("no other format that suits the matrix and the device",
                            options.fixed_values ? "" : ", and leaves the values in place,", " would move fewer bytes");
  }
  return reason + message("no ", rank > 0 ? "other " : "", "conversion would be repaid within ",
                          options.expected_products, options.expected_products == 1 ? " product" : " products");
}

}  // namespace lacuna::detail
