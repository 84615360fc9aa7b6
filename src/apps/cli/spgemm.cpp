#include "commands.hpp"
#include "sequential_product.hpp"
#include "whole_system.hpp"

#include <lacuna/spgemm.hpp>

namespace lacuna::apps {
namespace {

template <class Matrix>
struct Operands {
  Matrix A;
  std::optional<Matrix> given_b;
  std::optional<Matrix> mask;

  const Matrix& right() const { return given_b ? *given_b : A; }

  /// The operands that `change` makes of these.
  template <class Change>
  auto each(const Change& change) const {
    using Changed = decltype(change(A));
    const auto if_given = [&](const std::optional<Matrix>& M) { return M ? change(*M) : std::optional<Changed>(); };
    return Operands<Changed>{change(A), if_given(given_b), if_given(mask)};
  }
};

template <class Exec, class Matrix>
void describe_plan(const Exec& exec, const Operands<Matrix>& operands, SpgemmOptions options, Report& report) {
  options.drop_zeros = false;
  options.drop_below = 0;
  const Matrix& A = operands.A;
  const Matrix& B = operands.right();
  const Kokkos::Timer timer;
  auto plan = operands.mask ? SpgemmPlan(exec, A, B, Mask(*operands.mask), options) : SpgemmPlan(exec, A, B, options);
  report.add("plan.setup_seconds", timer.seconds());
  const auto repeat = [&] { plan.update_values(exec, A.values(), B.values()); };
  report.add("plan.repeat_seconds", median_seconds(
                                        exec, [] {}, repeat));
  const SpgemmReport& facts = plan.report();
  report.add("plan.products", facts.products);
  report.add("plan.extra_bytes", facts.extra_bytes);
  report.add("plan.peak_extra_bytes", facts.peak_extra_bytes);
  report.add("plan.repeated_rows", facts.repeated_rows);
  report.add("plan.rows_by_variant.merge", facts.rows_by_variant.merge);
  report.add("plan.rows_by_variant.hash", facts.rows_by_variant.hash);
  report.add("plan.rows_by_variant.bitmap", facts.rows_by_variant.bitmap);
  report.add("plan.rows_by_variant.dense", facts.rows_by_variant.dense);
  report.add("plan.rows_by_variant.recorded", facts.rows_by_variant.recorded);
  report.add("plan.rows_by_variant.listed", facts.rows_by_variant.listed);
  report.add("plan.rows_by_variant.searched", facts.rows_by_variant.searched);
}

template <class Exec, class Matrix>
Report multiply(const Exec& exec, const Arguments& arguments, const Operands<Matrix>& operands, double load_seconds) {
  const SpgemmOptions& options = arguments.product;
  const Matrix& A = operands.A;
  const Matrix& B = operands.right();
  Matrix C;
  const double seconds = median_seconds(
      exec, [&] { C = {}; },
      [&] { C = operands.mask ? spgemm(exec, A, B, Mask(*operands.mask), options) : spgemm(exec, A, B, options); });

  Report report;
  describe_size("", C, report);
  describe_types(C, report);
  report.add("a.matrix", arguments.matrix);
  describe_size("a.", A, report);
  report.add("b.matrix", arguments.second_matrix.value_or(arguments.matrix));
  describe_size("b.", B, report);
  report.add("load_seconds", load_seconds);
  report.add("seconds", seconds);
  if (!all_finite(exec, C) && all_finite(exec, A) && all_finite(exec, B)) report.set_overflowed();
  if (arguments.check) {
    const auto host = operands.each([&](const Matrix& M) { return copy_to<HostSpace>(exec, M); });
    SequentialProduct(host.A, host.right(), host.mask, options).check(copy_to<HostSpace>(exec, C), seconds, report);
  }
  if (arguments.output && !report.check_failed() && !report.overflowed()) {
    write_matrix(exec, C, *arguments.output);
    report.add("output", *arguments.output);
  }
  C = {};
  if (arguments.with_plan) describe_plan(exec, operands, options, report);
  return report;
}

/// Moves to 64-bit offsets if the result needs them.
template <class T>
Report load_and_multiply(const Arguments& arguments, WholeInputs& inputs) {
  using Matrix = typename T::Matrix;
  const typename T::Exec exec;
  const Kokkos::Timer timer;
  const auto load = [&](Input<FileReader>& input) {
    return input.name ? inputs.load<T>(exec, input) : std::optional<Matrix>();
  };
  const Operands<Matrix> operands = {inputs.load<T>(exec, inputs.matrix), load(inputs.second_matrix),
                                     load(inputs.mask)};
  const double load_seconds = timer.seconds();
  try {
    return multiply(exec, arguments, operands, load_seconds);
  } catch (const OverflowError&) {
    if constexpr (sizeof(typename T::Offset) == 4 && is_compiled<typename T::Scalar, std::int32_t, std::int64_t>) {
      const auto wide = operands.each([&](const Matrix& M) { return to_csr<std::int64_t>(exec, to_coo(exec, M)); });
      try {
        return multiply(exec, arguments, wide, load_seconds);
      } catch (const MemoryError& error) {
        throw MemoryError(std::string("the product overflows 32-bit offsets, and with 64-bit offsets: ") +
                          error.what());
      }
    }
    throw;
  }
}

}  // namespace

Report run_spgemm(const Arguments& arguments) {
  WholeInputs inputs(arguments);
  return inputs.types.run([&](auto types) { return load_and_multiply<decltype(types)>(arguments, inputs); });
}

}  // namespace lacuna::apps
