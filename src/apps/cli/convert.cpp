#include "commands.hpp"
#include "compare.hpp"
#include "whole_system.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/write.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

namespace lacuna::apps {
namespace {

/// Assembles the entries again on one thread. The sums are in the same order, so they must agree exactly.
template <class Scalar, class Offset>
void check(const Coo<Scalar, HostSpace>& entries, const Csr<Scalar, HostSpace, std::int32_t, Offset>& A, double seconds,
           Report& report) {
  const Kokkos::Timer timer;
  const auto position = [&](std::int64_t entry) {
    return std::pair(entries.row_indices()(entry), entries.columns()(entry));
  };
  std::vector<std::int64_t> order(entries.nnz());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::int64_t a, std::int64_t b) { return position(a) < position(b); });
  Comparison comparison;
  Offset stored = 0;
  for (std::size_t k = 0; k < order.size(); ++stored) {
    const auto [row, column] = position(order[k]);
    Scalar sum = entries.values()(order[k]);
    for (++k; k < order.size() && position(order[k]) == std::pair(row, column); ++k) sum += entries.values()(order[k]);
    if (stored >= A.offsets()(row) && stored < A.offsets()(row + 1) && A.columns()(stored) == column) {
      comparison.add(widen(A.values()(stored)), widen(sum), 0);
    } else {
      comparison.add_mismatch();
    }
  }
  report.add_check(comparison.passed() && stored == A.nnz(), comparison.max_error, seconds, timer.seconds());
}

/// The same matrix, after a trip to another format and back.
template <class Exec, class Matrix>
Matrix by_way_of(const Exec& exec, const Matrix& A, Format format, const ConversionOptions& options, Report& report) {
  const Kokkos::Timer timer;
  const auto back = [&](const auto& B) {
    report.add("via.format", std::string(to_string(format)));
    report.add("via.bytes", B.bytes());
    report.add("via.seconds", timer.seconds());
    if constexpr (std::is_same_v<decltype(B), const Matrix&>) {
      return B;
    } else {
      return to_csr<typename Matrix::offset_type>(exec, B);
    }
  };
  switch (format) {
    case Format::coo: return back(to_coo(exec, A, options));
    case Format::ell: return back(to_ell(exec, A, options));
    case Format::dia: return back(to_dia(exec, A, options));
    case Format::sell: return back(to_sell(exec, A, options));
    case Format::hyb: return back(to_hyb(exec, A, options));
    case Format::bsr: return back(to_bsr(exec, A, options));
    default: return back(A);
  }
}

template <class T>
Report convert(const Arguments& arguments, WholeInputs& inputs) {
  const typename T::Exec exec;
  Report report;
  // Only --check needs the entries once they are assembled, so they are kept for it alone.
  Coo<typename T::Scalar, typename T::Space> entries;
  if (arguments.check) entries = inputs.load_entries<T>(exec, inputs.matrix);
  Kokkos::Timer timer;
  auto A = arguments.check ? to_csr<typename T::Offset>(exec, entries) : inputs.load<T>(exec, inputs.matrix);
  const double seconds = timer.seconds();
  inputs.describe(A, report);
  if (arguments.via) A = by_way_of(exec, A, *arguments.via, arguments.plan.conversion, report);
  if (arguments.check) check(copy_to<HostSpace>(exec, entries), copy_to<HostSpace>(exec, A), seconds, report);
  if (report.check_failed()) return report;
  timer.reset();
  write_matrix(exec, A, *arguments.output);
  report.add("output", *arguments.output);
  report.add("write_seconds", timer.seconds());
  return report;
}

}  // namespace

Report run_convert(const Arguments& arguments) {
  WholeInputs inputs(arguments);
  return inputs.types.run([&](auto types) { return convert<decltype(types)>(arguments, inputs); });
}

}  // namespace lacuna::apps
