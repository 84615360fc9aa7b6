// A command's matrix and vectors in one process.
#pragma once

#include "inputs.hpp"
#include "vectors.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/copy.hpp>
#include <lacuna/error.hpp>
#include <lacuna/generate.hpp>
#include <lacuna/spmv_plan.hpp>
#include <lacuna/write.hpp>

namespace lacuna::apps {

template <class Matrix>
void describe_size(const std::string& prefix, const Matrix& A, Report& report) {
  report.add(prefix + "rows", std::int64_t{A.rows()});
  report.add(prefix + "cols", std::int64_t{A.cols()});
  report.add(prefix + "nnz", std::int64_t{A.nnz()});
}

/// The inputs of one process, which can load them whole. `T` is a `Types`.
struct WholeInputs : Inputs<FileReader> {
  using Inputs::Inputs;

  double read_seconds = 0;

  /// The entries as the file lists them.
  template <class T>
  Coo<typename T::Scalar, typename T::Space> load_entries(const typename T::Exec& exec, Input<FileReader>& input) {
    if (!input.file) return to_coo(exec, load<T>(exec, input));
    auto entries = input.file->read_coo<typename T::Scalar>(exec);
    read_seconds = since_opening.seconds();
    progress.clear();
    return entries;
  }

  template <class T>
  typename T::Matrix load(const typename T::Exec& exec, Input<FileReader>& input) {
    if (input.file) return to_csr<typename T::Offset>(exec, load_entries<T>(exec, input));
    return generate<typename T::Scalar, std::int32_t, typename T::Offset>(exec, input.generator.value());
  }

  /// Starts the report.
  template <class Matrix>
  void describe(const Matrix& A, Report& report) const {
    report.add("matrix", arguments.matrix);
    describe_size("", A, report);
    describe_types(A, report);
    if (matrix.file) report.add("read_seconds", read_seconds);
    report.add("load_seconds", since_opening.seconds());
  }
};

/// SpreadSystem has the same members for several ranks. Here a rank's part of a vector is all of it.
template <class T>
struct WholeSystem : T {
  using Scalar = typename T::Scalar;
  using HostVector = Vector<Scalar, HostSpace>;

  WholeInputs& inputs;
  typename T::Exec exec;
  typename T::Matrix A = inputs.load<T>(exec, inputs.matrix);
  Partition rows{A.rows()};
  Partition cols{A.cols()};

  WholeSystem(WholeInputs& opened, Report& report) : inputs(opened) { inputs.describe(A, report); }

  std::int64_t bytes() const { return A.bytes(); }
  bool is_finite() const { return all_finite(exec, A); }

  auto plan(const SpmvOptions& options) const { return SpmvPlan(exec, A, options); }
  template <class Plan>
  void describe_exchange(const Plan&, Report&) const {}

  /// `unit` says what the matrix has as many of as the vector has elements.
  HostVector read_or(Input<FileReader>& input, Scalar each, const Partition& elements,
                     const char* unit = "rows") const {
    if (!input.file) return filled(elements.global_size(), each);
    const auto vector = input.file->read_vector<Scalar>(HostExec());
    require_length(input, vector, elements.global_size(), unit);
    return vector;
  }

  /// A vector in each column, or none if there is no file.
  Dense<Scalar, HostSpace> read_columns(Input<FileReader>& input) const {
    if (!input.file) return {};
    const auto columns = input.file->read_dense<Scalar>(HostExec());
    require_length(input, HostVector(columns.data(), columns.size() == 0 ? 0 : columns.extent(0)), A.rows(), "rows");
    return columns;
  }

  Dense<Scalar, HostSpace> read_motions(int unknowns) const {
    return motions_of(inputs.coordinates.file.value().template read_dense<Scalar>(HostExec()), unknowns);
  }

  void write(const HostVector& part, const Partition&, const std::string& path) const {
    write_vector(HostExec(), part, path);
  }

  /// On rank 0, all of a vector or of the matrix.
  HostVector gather(const HostVector& part, const Partition&) const { return part; }
  auto gather_matrix() const { return copy_to<HostSpace>(exec, A); }

 private:
  static void require_length(const Input<FileReader>& input, const HostVector& vector, std::int64_t size,
                             const char* unit) {
    if (std::cmp_equal(vector.size(), size)) return;
    const bool could_have_header = input.file->header().layout == FileLayout::list &&
                                   std::cmp_equal(vector.size(), size + 1) &&
                                   Kokkos::real(vector(0)) == std::trunc(Kokkos::real(vector(0)));
    throw ShapeError(*input.name + ": " + input.label + " has " + std::to_string(vector.size()) +
                     " elements, but the matrix has " + std::to_string(size) + ' ' + unit +
                     (could_have_header ? "; if its first line is a header, like the 0 from pandas, remove it" : ""));
  }
};

}  // namespace lacuna::apps
