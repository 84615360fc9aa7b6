#include "commands.hpp"
#include "compare.hpp"
#include "inputs.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/write.hpp>

#include <numeric>
#include <vector>

namespace lacuna::apps {
namespace {

using Kokkos::HostSpace;

/// The entries' numbers, sorted by position and then by number.
std::vector<std::int64_t> sorted_order(const std::int32_t* rows, const std::int32_t* columns, std::int64_t count) {
  std::vector<std::int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
    return std::pair(rows[a], columns[a]) < std::pair(rows[b], columns[b]);
  });
  return order;
}

/// Assembles the entries again on one thread. The sums are in the same order, so they must agree exactly.
template <class Scalar, class Offset>
void check(const Coo<Scalar, HostSpace>& entries, const Csr<Scalar, HostSpace, std::int32_t, Offset>& A, double seconds,
           Report& report) {
  const Kokkos::Timer timer;
  const auto order = sorted_order(entries.row_indices().data(), entries.columns().data(), entries.nnz());
  const auto position = [&](std::size_t k) {
    return std::pair(entries.row_indices()(order[k]), entries.columns()(order[k]));
  };
  Comparison comparison;
  Offset stored = 0;
  for (std::size_t k = 0; k < order.size(); ++stored) {
    const auto [row, column] = position(k);
    Scalar sum = entries.values()(order[k]);
    for (++k; k < order.size() && position(k) == position(k - 1); ++k) sum += entries.values()(order[k]);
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
Report convert(const Arguments& arguments, Inputs& inputs) {
  const typename T::Exec exec;
  Report report;
  typename T::Matrix A;
  const auto detour = [&] {
    if (arguments.via) A = by_way_of(exec, A, *arguments.via, arguments.plan.conversion, report);
  };
  Kokkos::Timer timer;
  if (arguments.check) {
    const auto entries = inputs.matrix().load_entries<T>(exec);
    timer.reset();
    A = to_csr<typename T::Offset>(exec, entries);
    const double seconds = timer.seconds();
    inputs.describe(A, report);
    detour();
    check(copy_to<HostSpace>(exec, entries), copy_to<HostSpace>(exec, A), seconds, report);
    if (report.check_failed()) return report;
  } else {
    A = inputs.load_matrix<T>(exec, report);
    detour();
  }
  timer.reset();
  write_matrix(exec, A, *arguments.output);
  report.add("output", *arguments.output);
  report.add("write_seconds", timer.seconds());
  return report;
}

}  // namespace

Report run_convert(const Arguments& arguments) {
  Inputs inputs(arguments);
  return inputs.with_types([&](auto types) { return convert<decltype(types)>(arguments, inputs); });
}

}  // namespace lacuna::apps
