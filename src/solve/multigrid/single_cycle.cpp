#include "solve/multigrid/single_cycle.hpp"

#include "device/backend/polling.hpp"
#include "device/passes.hpp"
#include "kernels/spmv/chain.hpp"
#include "kernels/spmv/rules.hpp"
#include "solve/multigrid/rules.hpp"

#include <cmath>

namespace lacuna::detail {

/// diag(left) * A / diag(right), which goes to `wide` or else to `single`.
template <class Scalar, class Index, class Offset>
struct RoundValues {
  Pattern<Index, Offset> pattern;
  const Scalar* values;
  OrOnes<Scalar> left;
  const Scalar* right;
  const Scalar* magnitudes;
  double most_cancellation;
  SingleOf<Scalar>* single;
  Scalar* wide;
  int shift;  ///< A row has 2^shift lanes.
  std::int32_t* is_unsafe;

  KOKKOS_FUNCTION void operator()(std::int64_t lane) const {
    const auto row = static_cast<Index>(lane >> shift);
    const Scalar weight = left[row];
    bool fits = true;
    for (std::int64_t k = pattern.offsets[row] + lane % (1 << shift); k < pattern.offsets[row + 1]; k += 1 << shift) {
      Scalar value = weight * load_once(values + k);
      if (right != nullptr) value /= right[pattern.columns[k]];
      if (wide != nullptr) {
        wide[k] = value;
      } else {
        single[k] = SingleOf<Scalar>(value);
        fits = fits && Kokkos::abs(value) <= SingleLimits::value;
      }
    }
    if (magnitudes != nullptr) {
      const Scalar inverse = wide != nullptr ? values[pattern.offsets[row] + row] : weight;
      fits = fits && Kokkos::abs(inverse * magnitudes[row]) <= most_cancellation;
    }
    if (!fits) store_fresh(is_unsafe, 1);
  }
};

struct WeightRange {
  double least = Kokkos::Experimental::infinity_v<double>;
  double most = 0;

  KOKKOS_FUNCTION void merge(const WeightRange& other) {
    least = Kokkos::min(least, other.least);
    most = Kokkos::max(most, other.most);
  }
};

/// The way in and out. A power of two brings the largest element of weights .* b to a fixed size.
template <class Scalar, class Space>
struct RoundVectors {
  using Exec = ExecutionSpaceOf<Space>;
  using Single = SingleOf<Scalar>;

  struct Largest {
    double size;

    KOKKOS_FORCEINLINE_FUNCTION void operator+=(const Largest& other) { size = Kokkos::fmax(size, other.size); }
    KOKKOS_FORCEINLINE_FUNCTION double scale(int sign) const {
      const int exponent = static_cast<int>(bits_of(size) >> 52U) - 1023;
      const int power = Kokkos::clamp(SingleLimits::exponent_of_b - exponent, -1022, 1022);
      return Kokkos::Experimental::bit_cast_builtin<double>(static_cast<std::uint64_t>(sign * power + 1023) << 52U);
    }
  };

  static void narrow(const Passes<Exec>& passes, const Scalar* weights, const Scalar* b, Largest* largest, Single* to) {
    passes.template sum<1>(
        "lacuna::multigrid::largest", largest, KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Largest, 1>& found) {
          stripe.each([&](std::int64_t, Scalar weight, Scalar value) { found[0] += {Kokkos::abs(weight * value)}; },
                      weights, b);
        });
    passes.update(
        "lacuna::multigrid::narrow",
        KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
          const double scale = largest->scale(1);
          stripe.each([&](std::int64_t i, Scalar weight, Scalar value) { to[i] = Single(scale * (weight * value)); },
                      weights, b);
        },
        Heading::down);
  }

  static void widen(const Passes<Exec>& passes, const Single* from, const Largest* largest, Scalar* x) {
    passes.update(
        "lacuna::multigrid::widen", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
          const double scale = largest->scale(-1);
          stripe.each([&](std::int64_t i, Single value) { x[i] = scale * Scalar(value); }, from);
        });
  }

  /// Waits for `exec`. A value that has been found unsafe counts as an endless range.
  static WeightRange range(const Exec& exec, std::int64_t rows, const Scalar* weights, const std::int32_t* is_unsafe) {
    return tally_indices<WeightRange>(
        "lacuna::multigrid::weight_range", exec, rows, KOKKOS_LAMBDA(std::int64_t row, WeightRange & found) {
          const double size = Kokkos::abs(weights[row]);
          found.merge({row == 0 && *is_unsafe != 0 ? 0 : size, size});
        });
  }
};

template <class Scalar, class Space, class Index, class Offset>
class ListedCycle final : public SingleCycle<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;
  using Single = SingleOf<Scalar>;
  using Update = SingleUpdate<Single>;
  using Given = std::span<const CycleLevel<Scalar, Space>>;
  using Vectors = RoundVectors<Scalar, Space>;

  struct Rounded {
    Pattern<Index, Offset> pattern = {};
    Vector<Single, Space> values = {};
    /// An inverse keeps its digits, since what it makes of a rough vector is the small difference of large terms.
    Vector<Scalar, Space> wide_values = {};
    SingleProduct<Scalar, Space> product = {};  ///< Unless it is a link of the chain.
  };

  struct Level {
    Rounded A;
    Rounded P;
    Rounded R;
    Vector<Single, Space> vectors;
    Single* b;
    Single* x;
    Single* other;
  };

  /// One large product, or else some links.
  struct Launch {
    const Rounded* matrix;
    Update update;
    int first_link = 0;
    int end_link = 0;
  };

 public:
  ListedCycle(const Exec& exec, Given given, bool visits_twice)
      : rows_(given.front().A.matrix.rows()),
        visits_twice_(visits_twice),
        chain_(exec),
        largest_(allocate<typename Vectors::Largest>(exec, "lacuna::multigrid::largest", 1)),
        is_unsafe_(allocate<std::int32_t>(exec, "lacuna::multigrid::is_unsafe", 1)) {
    for (const auto& level : given) {
      const std::int64_t pitch = divide_up(level.A.matrix.rows(), 64) * 64;
      const auto vectors = allocate<Single>(exec, "lacuna::multigrid::single_vectors", 3 * pitch);
      Single* const first = vectors.data();
      levels_.push_back({room_for(exec, level.A, level.smoother.degree == 0), room_for(exec, level.P, false),
                         room_for(exec, level.R, false), vectors, first, first + pitch, first + 2 * pitch});
    }
  }

  bool take_values(const Exec& exec, Given given) override {
    Kokkos::deep_copy(exec, is_unsafe_, 0);
    for (std::size_t k = 0; k < given.size(); ++k) {
      const Scalar* const weights = given[k].smoother.inverse_diagonal;
      const bool is_exact = given[k].smoother.degree == 0;
      round(exec, given[k].A, is_exact ? nullptr : weights, is_exact ? weights : nullptr, given[k].magnitudes,
            levels_[k].A);
      if (k + 1 == given.size()) break;
      round(exec, given[k].P, nullptr, nullptr, nullptr, levels_[k].P);
      round(exec, given[k].R, given[k + 1].smoother.inverse_diagonal, weights, nullptr, levels_[k].R);
    }
    weights_ = given.front().smoother.inverse_diagonal;
    launches_.clear();
    chain_.clear();
    list_cycle(given, 0, true);
    const WeightRange range = Vectors::range(exec, rows_, weights_, is_unsafe_.data());
    chain_.upload(exec);
    return range.most <= SingleLimits::spread_of_diagonal * range.least;
  }

  void apply(const Exec& exec, const Scalar* b, Scalar* x) override {
    const Passes passes(exec, rows_);
    Vectors::narrow(passes, weights_, b, largest_.data(), levels_.front().b);
    for (const auto& [matrix, update, first_link, end_link] : launches_) {
      if (matrix == nullptr) {
        chain_.run(exec, first_link, end_link);
        continue;
      }
      const Finish<Single> finish{.alpha = update.alpha,
                                  .beta = update.beta,
                                  .y = update.y,
                                  .fused = update.b != nullptr,
                                  .gamma = update.gamma,
                                  .delta = update.delta,
                                  .b = update.b,
                                  .z = update.z};
      matrix->product(exec, matrix->values.data(), {update.x, finish});
    }
    Vectors::widen(passes, levels_.front().x, largest_.data(), x);
  }

 private:
  static Rounded room_for(const Exec& exec, const PlannedMatrix<Scalar, Space>& given, bool is_inverse) {
    if (given.plan == nullptr) return {};
    const auto A = pattern_of(given.matrix.template block<Offset>());
    if (is_inverse) return {.wide_values = allocate<Scalar>(exec, "lacuna::multigrid::scaled_inverse", A.nnz)};
    const bool is_link = joins_chain(A.rows, A.cols, A.nnz, given.plan->has_short_rows());
    return {.values = allocate<Single>(exec, "lacuna::multigrid::single_values", A.nnz),
            .product = is_link ? nullptr : given.plan->single_product()};
  }

  void round(const Exec& exec, const PlannedMatrix<Scalar, Space>& given, const Scalar* left, const Scalar* right,
             const Scalar* magnitudes, Rounded& to) const {
    const auto& A = given.matrix.template block<Offset>();
    to.pattern = pattern_of(A);
    const double most_cancellation = SingleLimits::cancellation * std::sqrt(static_cast<double>(rows_) / A.rows());
    const int shift = is_gpu<Exec> ? sharing_shift(A.rows(), A.nnz(), 3) : 0;
    for_each_index("lacuna::multigrid::round_values", exec, std::int64_t{A.rows()} << shift,
                   RoundValues<Scalar, Index, Offset>{to.pattern,
                                                      A.values().data(),
                                                      {left},
                                                      right,
                                                      magnitudes,
                                                      most_cancellation,
                                                      to.values.data(),
                                                      to.wide_values.data(),
                                                      shift,
                                                      is_unsafe_.data()});
  }

  void list(const Rounded& matrix, const Update& update) {
    if (matrix.product) return launches_.push_back({&matrix, update});
    if (launches_.empty() || launches_.back().matrix != nullptr) launches_.push_back({nullptr, {}, chain_.size()});
    chain_.append({matrix.pattern, matrix.values.data(), matrix.wide_values.data(), update});
    launches_.back().end_link = chain_.size();
  }

  /// From zero the first iterate is a multiple of b, and is not stored unless it is the last.
  void list_smoothing(Level& level, PolynomialSteps<Scalar> steps, bool from_zero) {
    float first = 0;
    for (int k = 0; k < steps.degree; ++k) {
      const auto step = steps.next();
      const auto gain = static_cast<float>(step.gain);
      const auto length = static_cast<float>(step.length);
      Update update{level.x, level.other, -length, 1 - gain, level.b, length, level.x, gain};
      if (from_zero && k == 0) first = length;
      if (from_zero && k == 0 && steps.degree > 1) continue;
      if (from_zero && k == 0) update = {level.b, level.other, 0, 0, level.b, length};
      if (from_zero && k == 1) update = {level.b, level.other, -length * first, 0, level.b, gain * first + length};
      if (from_zero && k == 2) update.gamma += std::exchange(update.beta, 0.0F) * first;
      list(level.A, update);
      std::swap(level.x, level.other);
    }
  }

  void list_cycle(Given given, std::size_t depth, bool from_zero) {
    Level& level = levels_[depth];
    if (given[depth].smoother.degree == 0) return list(level.A, {level.b, level.x});
    list_smoothing(level, given[depth].smoother, from_zero);
    if (depth + 1 < levels_.size()) {
      const Level& coarse = levels_[depth + 1];
      list(level.A, {level.x, level.other, -1, 0, level.b, 1});
      list(level.R, {level.other, coarse.b});
      list_cycle(given, depth + 1, true);
      if (visits_twice_ && given[depth + 1].smoother.degree > 0) list_cycle(given, depth + 1, false);
      list(level.P, {coarse.x, level.x, 1, 1});
    }
    list_smoothing(level, given[depth].smoother, false);
  }

  std::int64_t rows_;
  bool visits_twice_;
  std::vector<Level> levels_;
  std::vector<Launch> launches_;
  ProductChain<Scalar, Space, Index, Offset> chain_;
  const Scalar* weights_ = nullptr;
  Vector<typename Vectors::Largest, Space> largest_;
  Vector<std::int32_t, Space> is_unsafe_;
};

template <class Scalar, class Space>
std::unique_ptr<SingleCycle<Scalar, Space>> make_single_cycle(
    [[maybe_unused]] const ExecutionSpaceOf<Space>& exec,
    [[maybe_unused]] std::span<const CycleLevel<Scalar, Space>> levels, [[maybe_unused]] bool visits_twice) {
  std::unique_ptr<SingleCycle<Scalar, Space>> made;
  if constexpr (!std::is_same_v<Scalar, SingleOf<Scalar>>) {
    double products = 0;
    for (auto level = levels.rbegin(); level != levels.rend(); ++level)
      products = (visits_twice ? 2 : 1) * products + 2.0 * level->smoother.degree + 3;
    if (levels.empty() || levels.front().smoother.degree == 0 || products > SingleLimits::products) return made;
    levels.front().A.matrix.visit([&]<class Matrix>(const Matrix&) {
      made = std::make_unique<PlanFor<ListedCycle, Matrix>>(exec, levels, visits_twice);
    });
  }
  return made;
}

#define INSTANTIATE(Scalar, Space, ...) LACUNA_INSTANTIATE(make_single_cycle<Scalar, Space>);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
