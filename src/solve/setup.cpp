#include "solve/setup.hpp"

#include "base/message.hpp"
#include "base/options.hpp"
#include "device/passes.hpp"
#include "distributed/neighbors.hpp"
#include "matrix/formats/fingerprint.hpp"
#include "solve/multigrid/rules.hpp"
#include "solve/precondition/scaled_matrix.hpp"

#include <lacuna/error.hpp>
#include <lacuna/spmv_plan.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Space>
Setup<Scalar, Space>::Setup(const char* call, const ExecutionSpaceOf<Space>& instance,
                            const AnyMatrix<Scalar, Space>& A, bool values_are_fixed)
    : exec(instance), fixed_values(values_are_fixed) {
  if (A.spread()) require_square(call, A.row_partition(), A.spread()->column_partition());
  A.visit([&](const auto& block) { matrix = {checked_square(call, exec, block), A.spread()}; });
  if (A.row_partition().ranks().size() == 1) matrix = matrix.local();
}

template <class Scalar, class Space>
auto Setup<Scalar, Space>::derived(const AnyMatrix<Scalar, Space>& A) const -> Setup {
  Setup other("a derived matrix", exec, A, true);
  other.transfer = transfer;
  other.is_applied_roughly = false;
  return other;
}

template <class Scalar, class Space>
auto Setup<Scalar, Space>::local() const -> Setup {
  Setup other = apart();
  other.matrix = matrix.local();
  other.product_ = {};
  return other;
}

template <class Scalar, class Space>
Operator<Scalar, Space> plan_product(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A,
                                     const SpmvOptions& options, distributed::Transfer transfer, ProductFacts& facts) {
  if (A.spread()) return A.spread()->plan(exec, options, transfer, facts);
  return A.visit([&](const auto& block) -> Operator<Scalar, Space> {
    SpmvPlan plan(exec, block, options);
    facts = {plan.report().format};
    return plan;
  });
}

template <class Scalar, class Space>
void Setup<Scalar, Space>::set_near_null_space(const char* call, const AnyVectors<const Scalar, Space>& vectors) {
  const std::int64_t rows = matrix.rows();
  const auto from = vectors;
  if (from.length != rows || from.count < 1 || from.count > most_near_null_vectors) {
    throw ShapeError(message(call, ": the near-null space is ", from.length, " x ", from.count, " but must have ", rows,
                             " rows and 1 to ", most_near_null_vectors, " columns"));
  }
  const auto copy = allocate_view<Dense<Scalar, Space>>(exec, "lacuna::multigrid::near_null_space", rows, from.count);
  const auto first = tally_indices<FirstIndex>(
      "lacuna::multigrid::copy_near_null_space", exec, rows, KOKKOS_LAMBDA(std::int64_t row, FirstIndex & fault) {
        for (std::int64_t k = 0; k < from.count; ++k) {
          copy(row, k) = from(row, k);
          if (!is_finite(from(row, k))) fault.note(row);
        }
      });
  if (first.found()) {
    throw ArgumentError(
        message(call, ": row ", first.index, " of the near-null space is not finite (rows count from 0)"));
  }
  near_null_space = copy;
}

template <class Scalar, class Space>
const Operator<Scalar, Space>& Setup<Scalar, Space>::product(SpmvOptions options) {
  if (product_) return product_;
  options.fixed_values = options.fixed_values && fixed_values;
  return product_ = plan_product(exec, matrix, options, transfer, facts);
}

template <class Scalar, class Space>
auto Setup<Scalar, Space>::scaled(const char* call, bool fixed, const SpmvOptions& options)
    -> std::shared_ptr<ScaledMatrix<Scalar, Space>> {
  if (scaled_) return scaled_;
  InverseDiagonal<Scalar, Space> diagonal(call, exec, matrix);
  return scaled_ =
             std::make_shared<ScaledMatrix<Scalar, Space>>(exec, diagonal, product(options), fixed || fixed_values);
}

}  // namespace detail

template <class Scalar, class Space>
Operator<Scalar, Space> ApproximateInverse<Scalar, Space>::build_alone(
    const char* call, const ExecutionSpaceOf<Space>& exec, const detail::AnyMatrix<Scalar, Space>& A,
    const detail::Options& options, const Vectors* near_null_space,
    const std::function<detail::Built<Scalar, Space>(detail::Setup<Scalar, Space>&)>& build) {
  const Partition rows = A.row_partition();
  const Ranks& ranks = rows.ranks();
  ranks.together([&] { detail::check_options(call, options); });
  if (ranks.size() > 1) {
    ranks.agree(nullptr, detail::settings_of(detail::write_options(call, options),
                                             near_null_space != nullptr ? near_null_space->count : 0));
  }
  const auto all = [&] {
    const auto promise = std::ranges::find(options, std::string_view("fixed_values"), &detail::Option::name);
    detail::Setup<Scalar, Space> setup(call, exec, A, promise != options.end() && *std::get<bool*>(promise->member));
    if (near_null_space != nullptr) setup.set_near_null_space(call, *near_null_space);
    auto built = detail::OperatorAccess::from_model(build(setup), Operator<Scalar, Space>());
    if (A.spread()) built.set_partitions(rows, rows);
    exec.fence("lacuna::preconditioner");
    return built;
  };
  return ranks.together(all, {}, rows.first());
}

#define INSTANTIATE(Scalar, Space, ...)                    \
  template class detail::Setup<Scalar, Space>;             \
  LACUNA_INSTANTIATE(detail::plan_product<Scalar, Space>); \
  template class ApproximateInverse<Scalar, Space>;
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna
