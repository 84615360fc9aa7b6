#include "base/enumerations.hpp"
#include "device/instantiate.hpp"
#include "device/pool.hpp"
#include "kernels/spmv/format_rules.hpp"
#include "kernels/spmv/fusion.hpp"
#include "kernels/spmv/several_vectors.hpp"
#include "kernels/spmv/single_product.hpp"
#include "kernels/spmv/storage.hpp"
#include "matrix/algebra/transposed.hpp"
#include "matrix/formats/check_pattern.hpp"
#include "matrix/formats/fingerprint.hpp"

#include <lacuna/spmv_plan.hpp>

#include <optional>

namespace lacuna {
namespace detail {

static bool has_variant(Format format, SpmvVariant variant) {
  using enum SpmvVariant;
  switch (format) {
    case Format::csr:
    case Format::row_patterns: return variant == tiled || variant == row_blocks;
    case Format::short_csr: return variant == tiled;
    case Format::coo: return variant == segmented;
    case Format::bsr: return variant == row_per_thread || variant == lane_per_element;
    default: return variant == row_per_thread || variant == row_blocks;
  }
}

/// Spells out the format and the promise that other options imply, with csr for coo and hyb. Throws ArgumentError if
/// they conflict or are out of range.
static SpmvOptions resolve_options(SpmvOptions options) {
  const auto refuse = [](const auto&... parts) { throw ArgumentError(message("SpmvPlan: ", parts...)); };
  const bool transposed =
      options.operation == Operation::transpose || options.operation == Operation::conjugate_transpose;
  if (to_string(options.variant) == "unknown") refuse("there is no variant ", static_cast<int>(options.variant));
  if (to_string(options.format) == "unknown") refuse("there is no format ", static_cast<int>(options.format));
  if (!transposed && options.operation != Operation::none)
    refuse("there is no operation ", static_cast<int>(options.operation));
  if (options.expected_products < 0) refuse("expected_products is ", options.expected_products, ", which is negative");
  if (options.max_extra_bytes < 0) refuse("max_extra_bytes is ", options.max_extra_bytes, ", which is negative");

  const bool forces_variant = options.variant != SpmvVariant::automatic;
  if (options.format == Format::automatic && (options.in_place || forces_variant)) options.format = Format::csr;
  if (options.in_place && options.format != Format::csr)
    refuse("in_place excludes the format ", to_string(options.format));
  if (options.in_place && transposed) refuse("in_place excludes a transposed operation, which keeps a copy");
  if (options.tune && options.format != Format::automatic)
    refuse("tune excludes in_place and a pinned format or variant");
  if (forces_variant && !has_variant(options.format, options.variant)) {
    refuse("the format ", to_string(options.format), " has no variant ", to_string(options.variant));
  }
  if (options.format == Format::coo || options.format == Format::hyb) {
    options.format = Format::csr;
    options.variant = SpmvVariant::automatic;
  }
  options.fixed_values = options.fixed_values || copies_values(options.format);
  return options;
}

template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply_stored(const ExecutionSpaceOf<Space>& exec, const Storage<Value, Space, Index, Offset>& storage,
                     Product<Scalar, Space> product) {
  product.variant = storage.report.variant;
  if (storage.report.mirrored) {
    return multiply_mirrored(exec, std::get<Dia<Value, Space, Index>>(storage.layout), storage.mirror, product);
  }
  std::visit([&](const auto& A) { multiply(exec, A, product); }, storage.layout);
}

/// The storage must leave the values in place. `A` may move to other arrays.
template <class Scalar, class Space, class Index, class Offset>
SingleProduct<Scalar, Space> in_single_precision(const Storage<Scalar, Space, Index, Offset>& storage,
                                                 const Csr<Scalar, Space, Index, Offset>& A) {
  const auto with = [&](const auto& analysis) -> SingleProduct<Scalar, Space> {
    return [analysis, &A, variant = storage.report.variant, order = TileOrder()](
               const ExecutionSpaceOf<Space>& exec, const SingleOf<Scalar>* values,
               Product<SingleOf<Scalar>, Space> product) mutable {
      product.variant = variant;
      product.order = order.turn(is_gpu<ExecutionSpaceOf<Space>>);
      multiply_values(exec, analysis, pattern_of(A), values, product);
    };
  };
  if (const auto* const patterned = std::get_if<PatternedCsr<Scalar, Space, Index, Offset>>(&storage.layout))
    return with(patterned->patterns);
  const CsrWork<Space, Index, Offset>& work = std::get<PartitionedCsr<Scalar, Space, Index, Offset>>(storage.layout);
  return with(work);
}

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
struct SpmvPlan<Scalar, Space, Index, Offset>::State : detail::PlanState<Space>,
                                                       detail::AnalysedPattern<Scalar, Space> {
  Csr<Scalar, Space, Index, Offset> given;
  detail::Fingerprint fingerprint;
  std::optional<detail::Transpose<Scalar, Space, Index, Offset>> transpose;
  detail::Storage<Scalar, Space, Index, Offset> storage;
  std::int64_t spare_bytes = 0;
  detail::TileOrder order;                                 ///< Of the next product.
  std::optional<detail::ValueWatch<Scalar, Space>> watch;  ///< If the transpose must follow the values.

  detail::Buffer<Space> dot_slots;
  detail::SeveralVectorsWorkspace<Space, Index, Offset> several;

  /// op(A).
  const Csr<Scalar, Space, Index, Offset>& matrix() const { return transpose ? transpose->matrix() : given; }

  void follow_values(const ExecutionSpaceOf<Space>& exec) override {
    if (watch && !this->held()) transpose->refill(exec, given.values().data(), watch->look(exec, given.values()));
  }

  detail::SingleProduct<Scalar, Space> single_product() const override {
    return detail::in_single_precision(storage, matrix());
  }
  bool has_short_rows() const override { return storage.report.split_rows == 0; }

  template <class Element>
  void multiply(const ExecutionSpaceOf<Space>& exec, detail::Product<Element, Space> product) {
    if (detail::finish_if_trivial(exec, matrix().rows(), given.nnz() > 0, product)) return;
    product.order = order.turn(detail::is_gpu<ExecutionSpaceOf<Space>>);
    detail::multiply_stored(exec, storage, product);
  }
};

template <class Scalar, class Space, class Index, class Offset>
SpmvPlan<Scalar, Space, Index, Offset>::SpmvPlan(const ExecutionSpaceOf<Space>& exec,
                                                 const Csr<Scalar, Space, Index, Offset>& A, const SpmvOptions& options)
    : state_(std::make_shared<State>()) {
  State& state = *state_;
  SpmvOptions resolved = detail::resolve_options(options);
  detail::check_options("SpmvPlan", options.conversion);
  const detail::WorkspaceScope scope(exec);
  detail::check_pattern("SpmvPlan", exec, A);
  state.given = A;
  state.fingerprint = detail::fingerprint(exec, A);
  if (options.operation != Operation::none) {
    state.transpose.emplace("SpmvPlan", exec, A, options.operation == Operation::conjugate_transpose,
                            options.max_extra_bytes);
    if (!resolved.fixed_values) state.watch.emplace(exec, A.values());
    resolved.max_extra_bytes -= state.transpose->bytes();
  }
  state.storage = detail::make_storage(exec, state.matrix(), resolved);
  SpmvReport& report = state.storage.report;
  if (options.format == Format::coo || options.format == Format::hyb) {
    report.reason = detail::message("it stands in for ", to_string(options.format), ", which is never faster");
  }
  state.spare_bytes = resolved.max_extra_bytes - report.extra_bytes;
  if (state.transpose) {
    report.in_place = false;
    report.extra_bytes += state.transpose->bytes();
  }
}

template <class Scalar, class Space, class Index, class Offset>
template <class Element>
void SpmvPlan<Scalar, Space, Index, Offset>::apply_to_one(
    const ExecutionSpaceOf<Space>& exec, Element alpha, const InputVector<Element, Space>& x, Element beta,
    const OutputVector<Element, Space>& y,
    const std::type_identity_t<experimental::SpmvFusion<Element, Space>>& fusion) const {
  constexpr const char* call = "SpmvPlan::apply";
  detail::check_vectors(call, rows(), cols(), x.view(), y.view(), state_->given.values());
  detail::Product<Element, Space> product{x.view().data(), {alpha, beta, y.view().data()}};
  product.dot_buffer = &state_->dot_slots;
  detail::fuse(call, fusion, x.view(), y.view(), state_->given.values(), product);
  state_->follow_values(exec);
  state_->multiply(exec, product);
}

template <class Scalar, class Space, class Index, class Offset>
template <class Element>
void SpmvPlan<Scalar, Space, Index, Offset>::apply_to_several(
    const ExecutionSpaceOf<Space>& exec, Element alpha,
    const std::type_identity_t<detail::AnyVectors<const Element, Space>>& x, Element beta,
    const std::type_identity_t<detail::AnyVectors<Element, Space>>& y,
    const std::type_identity_t<detail::SeveralFusion<Element, Space>>& fusion) const {
  constexpr const char* call = "SpmvPlan::apply";
  State& state = *state_;
  const auto& values = state.given.values();
  detail::require_size(call, "x", x.length, x.count, cols(), x.count);
  detail::require_size(call, "y", y.length, y.count, rows(), x.count);
  if (detail::overlap(x, y)) throw ShapeError(detail::message(call, ": y overlaps x"));
  if (detail::overlap(values.data(), values.size(), y.data, detail::span_of(y))) {
    throw ShapeError(detail::message(call, ": y overlaps the values of the matrix"));
  }
  if (y.length == 0) return;
  state.follow_values(exec);

  const auto method = detail::choose_several(
      detail::SeveralProblem{.vectors = x.count,
                             .contiguous = x.element_stride == 1 && y.element_stride == 1 && fusion.is_empty(),
                             .x_by_rows = x.vector_stride == 1,
                             .format = report().format,
                             .cols = cols(),
                             .nnz = state.given.nnz(),
                             .scalar_bytes = sizeof(Element),
                             .spare_bytes = state.spare_bytes});
  if (method == detail::SeveralMethod::one_by_one) {
    for (std::int64_t vector = 0; vector < x.count; ++vector) {
      state.template multiply<Element>(exec, {x.data + vector * x.vector_stride, {alpha, beta, &y(0, vector)}});
    }
    return;
  }
  const detail::SeveralProducts<Element, Space> products{state.given.nnz() > 0 ? alpha : Element(0), x,     beta, y,
                                                         method == detail::SeveralMethod::packed,    fusion};
  detail::multiply_several(exec, state.matrix(), products, state.several);
}

template <class Scalar, class Space, class Index, class Offset>
void SpmvPlan<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                           const Csr<Scalar, Space, Index, Offset>& A) {
  State& state = *state_;
  detail::require_same_pattern("SpmvPlan::update_values", detail::fingerprint(exec, A), state.fingerprint);
  state.given = A;
  if (state.transpose) state.transpose->update_values(exec, A);
  if (state.watch) state.watch->look(exec, A.values());
  state.storage.update_values(exec, state.matrix());
  exec.fence("lacuna::spmv::update_values");
}

template <class Scalar, class Space, class Index, class Offset>
Index SpmvPlan<Scalar, Space, Index, Offset>::rows() const {
  return state_->matrix().rows();
}

template <class Scalar, class Space, class Index, class Offset>
Index SpmvPlan<Scalar, Space, Index, Offset>::cols() const {
  return state_->matrix().cols();
}

template <class Scalar, class Space, class Index, class Offset>
const SpmvReport& SpmvPlan<Scalar, Space, Index, Offset>::report() const {
  return state_->storage.report;
}

template <class Scalar, class Space, class Index, class Offset>
const Csr<Scalar, Space, Index, Offset>& SpmvPlan<Scalar, Space, Index, Offset>::operated_matrix() const {
  return state_->matrix();
}

template <class Scalar, class Space, class Index, class Offset>
detail::PlanState<Space>& SpmvPlan<Scalar, Space, Index, Offset>::plan_state() const {
  return *state_;
}

#define INSTANTIATE(Scalar, Space, Index, Offset)        \
  template class SpmvPlan<Scalar, Space, Index, Offset>; \
  LACUNA_INSTANTIATE(detail::multiply_stored<Scalar, Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

#define INSTANTIATE_PRODUCTS(Scalar, Element, Space, Index, Offset)                                      \
  template void SpmvPlan<Scalar, Space, Index, Offset>::apply_to_one(                                    \
      const ExecutionSpaceOf<Space>&, Element, const InputVector<Element, Space>&, Element,              \
      const OutputVector<Element, Space>&, const experimental::SpmvFusion<Element, Space>&) const;       \
  template void SpmvPlan<Scalar, Space, Index, Offset>::apply_to_several(                                \
      const ExecutionSpaceOf<Space>&, Element, const detail::AnyVectors<const Element, Space>&, Element, \
      const detail::AnyVectors<Element, Space>&, const detail::SeveralFusion<Element, Space>&) const;
LACUNA_FOR_EACH_CSR_PRODUCT(INSTANTIATE_PRODUCTS)

}  // namespace lacuna
