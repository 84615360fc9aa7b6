#include "commands.hpp"
#include "compare.hpp"
#include "plan_report.hpp"
#include "whole_system.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/spy.hpp>
#include <lacuna/statistics.hpp>

#include <vector>

namespace lacuna::apps {
namespace {

/// The statistics again, from their definitions, on one thread.
template <class Scalar, class Offset>
MatrixStatistics sequential_statistics(const Csr<Scalar, HostSpace, std::int32_t, Offset>& A) {
  const Offset* const offsets = A.offsets().data();
  const std::int32_t* const columns = A.columns().data();
  const bool square = A.rows() == A.cols();
  MatrixStatistics s{.rows = A.rows(), .cols = A.cols(), .nnz = A.nnz()};
  s.min_row_length = s.nnz;
  s.mean_row_length = static_cast<double>(s.nnz) / std::max(A.rows(), 1);
  s.zeros_on_diagonal = std::min(s.rows, s.cols);
  s.pattern_symmetric = s.symmetric = s.skew_symmetric = s.hermitian = square;

  s.asymmetry = square ? 0 : HUGE_VAL;
  const auto entry = [&](std::int64_t i, std::int64_t j) -> std::optional<std::complex<double>> {
    const auto [found, after] = std::equal_range(columns + offsets[i], columns + offsets[i + 1], j);
    if (found == after) return std::nullopt;
    return widen(A.values()(found - columns));
  };
  const auto root_of_diagonal = [&](std::int64_t i) { return std::sqrt(std::abs(entry(i, i).value_or(0))); };

  std::vector<bool> occupied(s.rows + s.cols);
  long double squares = 0;
  for (std::int64_t i = 0; i < s.rows; ++i) {
    const std::int64_t length = offsets[i + 1] - offsets[i];
    s.empty_rows += length == 0 ? 1 : 0;
    s.min_row_length = std::min(s.min_row_length, length);
    s.max_row_length = std::max(s.max_row_length, length);
    squares += std::pow(static_cast<double>(length) - s.mean_row_length, 2);
    for (Offset k = offsets[i]; k < offsets[i + 1]; ++k) {
      const std::int64_t j = columns[k];
      const std::complex<double> value = widen(A.values()(k));
      s.stored_zeros += value == 0.0 ? 1 : 0;
      s.zeros_on_diagonal -= i == j && value != 0.0 ? 1 : 0;
      s.lower_bandwidth = std::max(s.lower_bandwidth, i - j);
      s.upper_bandwidth = std::max(s.upper_bandwidth, j - i);
      occupied[s.rows + j - i] = true;
      if (!square) continue;
      const auto stored = entry(j, i);
      const std::complex<double> mirror = stored.value_or(0);
      s.pattern_symmetric &= stored.has_value();
      s.symmetric &= value == mirror;
      s.skew_symmetric &= value == -mirror;
      s.hermitian &= value == std::conj(mirror);
      if (value == std::conj(mirror)) continue;
      const double size = std::max({std::abs(value), std::abs(mirror), root_of_diagonal(i) * root_of_diagonal(j)});
      s.asymmetry = std::fmax(s.asymmetry, std::abs(value - std::conj(mirror)) / size);
    }
  }
  s.diagonals = std::count(occupied.begin(), occupied.end(), true);
  s.row_length_deviation = static_cast<double>(std::sqrt(squares / std::max(A.rows(), 1)));
  return s;
}

template <class Matrix>
void check(const Matrix& A, const MatrixStatistics& found, double seconds, Report& report) {
  const Kokkos::Timer timer;
  MatrixStatistics reference = sequential_statistics(A);
  Comparison comparison;
  // Two figures are rounded, and the deviation's square root magnifies that near zero.
  comparison.add(found.row_length_deviation, reference.row_length_deviation,
                 1e-7 * static_cast<double>(found.max_row_length));
  reference.row_length_deviation = found.row_length_deviation;
  comparison.add(found.asymmetry, reference.asymmetry, 1e-5 * reference.asymmetry);
  reference.asymmetry = found.asymmetry;
  if (reference != found) comparison.add_mismatch();
  report.add_check(comparison.passed(), comparison.max_error, seconds, timer.seconds());
}

void describe(const FileHeader& header, Report& report) {
  report.add("file.layout", std::string(to_string(header.layout)));
  report.add("file.field", std::string(to_string(header.field)));
  report.add("file.symmetry", std::string(to_string(header.symmetry)));
  report.add("file.entries", header.entries);
  report.add("file.has_banner", header.has_banner);
}

void describe(const MatrixStatistics& s, Report& report) {
  report.add("stored_zeros", s.stored_zeros);
  report.add("empty_rows", s.empty_rows);
  report.add("row_length.min", s.min_row_length);
  report.add("row_length.mean", s.mean_row_length);
  report.add("row_length.max", s.max_row_length);
  report.add("row_length.deviation", s.row_length_deviation);
  report.add("diagonals", s.diagonals);
  report.add("lower_bandwidth", s.lower_bandwidth);
  report.add("upper_bandwidth", s.upper_bandwidth);
  report.add("zeros_on_diagonal", s.zeros_on_diagonal);
  report.add("pattern_symmetric", s.pattern_symmetric);
  report.add("symmetric", s.symmetric);
  report.add("skew_symmetric", s.skew_symmetric);
  report.add("hermitian", s.hermitian);
  if (s.rows == s.cols) report.add("asymmetry", s.asymmetry);
}

template <class T>
void inspect(const Arguments& arguments, const WholeSystem<T>& system, Report& report) {
  const auto& exec = system.exec;
  const auto& A = system.A;
  if (const auto& file = system.inputs.matrix.file) describe(file->header(), report);

  const Kokkos::Timer timer;
  const MatrixStatistics found = statistics(exec, A);
  const double seconds = timer.seconds();
  describe(found, report);
  for (const Format format :
       {Format::csr, Format::coo, Format::ell, Format::dia, Format::sell, Format::hyb, Format::bsr}) {
    report.add("bytes." + std::string(to_string(format)), conversion_bytes(exec, A, format, arguments.plan.conversion));
  }
  describe_plan(system.plan(arguments.plan).report(), "plan.", report);
  if (arguments.spy) {
    write_spy(exec, A, *arguments.spy);
    report.add("spy", *arguments.spy);
  }
  if (arguments.check) check(system.gather_matrix(), found, seconds, report);
}

}  // namespace

Report run_info(const Arguments& arguments) {
  return run_on<WholeSystem>(WholeInputs(arguments),
                             [&](const auto& system, Report& report) { inspect(arguments, system, report); });
}

}  // namespace lacuna::apps
