// Taking a matrix to the host to be factored, and applying the factors.
#include "device/backend/free_memory.hpp"
#include "distributed/row_assembly.hpp"
#include "solve/columns.hpp"
#include "solve/direct/host_factors.hpp"
#include "solve/setup.hpp"

#include <lacuna/lu.hpp>
#include <lacuna/triangular_solve.hpp>

namespace lacuna::detail {

/// One process's factors, between the products that scale and permute.
template <class Scalar, class Space, class Index, class Offset>
class PivotedFactors {
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, Index, Offset>;
  using Number = std::conditional_t<is_complex<Scalar>, std::complex<double>, double>;

 public:
  PivotedFactors(const Exec& exec, FactorRequest request, const Matrix& A) {
    const HostFactors<Number> factors = factor(exec, request, A);
    const Matrix both = upload(exec, factors.pattern, factors.values);
    solves_.emplace_back(exec, both, TriangularOptions{.fixed_values = true});
    solves_.emplace_back(
        exec, both, TriangularOptions{.triangle = Triangle::upper, .diagonal = Diagonal::unit, .fixed_values = true});
    const auto permutation = [&](const std::vector<int>& places, const std::vector<double>& scales,
                                 Operation operation) {
      HostRows pattern{std::vector<int>(places.size() + 1), places};
      std::iota(pattern.offsets.begin(), pattern.offsets.end(), 0);
      ProductFacts facts;
      return plan_product<Scalar, Space>(exec, upload(exec, pattern, scales),
                                         {.format = Format::csr, .operation = operation, .fixed_values = true}, {},
                                         facts);
    };
    in_ = permutation(factors.row_places, factors.row_scales, Operation::transpose);
    out_ = permutation(factors.column_places, factors.column_scales, Operation::none);
  }

  /// x may be b. The work vectors are contiguous.
  void apply(const Exec& exec, const AnyVectors<const Scalar, Space>& b, const AnyVectors<Scalar, Space>& x,
             const AnyVectors<Scalar, Space>& work) const {
    multiply_columns(exec, in_, 1, b, 0, work);
    for (const auto& solve : solves_) solve.apply(exec, work.view(), work.view());
    multiply_columns(exec, out_, 1, work, 0, x);
  }

 private:
  static HostFactors<Number> factor(const Exec& exec, FactorRequest request, const Matrix& A) {
    // SuperLU's arrays as they grow, their rows on the host and on the device, and the copies of the two solves.
    constexpr double bytes_for_entry = 5 * (sizeof(Number) + sizeof(int));
    const bool is_large = static_cast<double>(A.rows()) * A.rows() * bytes_for_entry > small_bytes;
    if (is_large) release_pool();
    request.max_entries = is_large ? std::min(free_host_bytes(), unused_bytes(exec)) / bytes_for_entry : HUGE_VAL;
    request.single_precision = sizeof(RealOf<Scalar>) < sizeof(double);
    const auto offsets = list_on_host(exec, A.offsets().data(), A.offsets().size());
    const auto values = list_on_host(exec, A.values().data(), A.nnz());
    HostRows rows{{offsets.begin(), offsets.end()}, list_on_host(exec, A.columns().data(), A.nnz())};
    rows.offsets.resize(A.rows() + 1);
    std::vector<Number> widened;
    for (const Scalar& value : values) {
      if constexpr (is_complex<Scalar>) {
        widened.emplace_back(value.real(), value.imag());
      } else {
        widened.push_back(value);
      }
    }
    return factor_on_host(request, rows, widened);
  }

  template <class Value>
  static Matrix upload(const Exec& exec, const HostRows& pattern, const std::vector<Value>& values) {
    std::vector<Scalar> narrowed(values.size());
    std::ranges::transform(values, narrowed.begin(), [](const Value& value) {
      if constexpr (std::is_same_v<Value, double>) {
        return Scalar(static_cast<RealOf<Scalar>>(value));
      } else {
        return Scalar(static_cast<RealOf<Scalar>>(value.real()), static_cast<RealOf<Scalar>>(value.imag()));
      }
    });
    return made_here(
        Matrix(pattern.rows(), pattern.rows(),
               list_on_device<Space>(exec, std::vector<Offset>(pattern.offsets.begin(), pattern.offsets.end())),
               list_on_device<Space>(exec, pattern.columns), list_on_device<Space>(exec, narrowed)));
  }

  std::vector<TriangularSolve<Scalar, Space, Index, Offset>> solves_;
  Operator<Scalar, Space> in_;
  Operator<Scalar, Space> out_;
};

/// Over ranks, the first gathers the matrix and each right-hand side.
template <class Scalar, class Space, class Index, class Offset>
struct PivotedLu final : ColumnsPreconditioner<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;
  using Factors = PivotedFactors<Scalar, Space, Index, Offset>;

  FactorRequest request;
  JoinedRows<Scalar, Space, Index, Offset> A;
  std::optional<RowAssembly<Scalar, Space, Index, Offset>> gathered;
  std::optional<Factors> factors;
  Operator<Scalar, Space> gather;
  Operator<Scalar, Space> scatter;
  WorkVectors<Scalar, Space> whole;
  WorkVectors<Scalar, Space> work;

  PivotedLu(Setup<Scalar, Space>& setup, const FactorRequest& asked)
      : ColumnsPreconditioner<Scalar, Space>(asked.call, setup.matrix), request(asked), A(setup.exec, setup.matrix) {
    if (const std::int64_t nnz = A.global_nnz(); nnz > most_entries_to_factor) {
      throw MemoryError(message(request.call, ": the matrix has ", nnz, " entries, but SuperLU takes at most ",
                                most_entries_to_factor));
    }
    if (A.is_spread()) plan_gathering(setup);
    work = {setup.exec, "lacuna::lu::work", gathered ? gathered->result.rows : A.rows};
    factor(setup.exec);
  }

  void plan_gathering(const Setup<Scalar, Space>& setup) {
    const Exec& exec = setup.exec;
    const Partition on_first = A.rows.resized(A.rows.ranks().rank() == 0 ? A.rows.global_size() : 0);
    const Numbering numbering = A.columns.numbering();
    const Index* const columns = A.matrix.columns().data();
    gathered = place_entries(
        exec, A, on_first, on_first, KOKKOS_LAMBDA(Index row, std::int64_t k) {
          return Position{numbering.first + row, numbering.global(columns[k])};
        });
    const IndexMap<Space> all = map_whole<Space>(exec, A.rows, on_first.local_size() > 0);
    const auto picked = count_up(exec, on_first.local_size());
    const auto identity =
        A.split(exec, setup.matrix, {on_first, all, selection<Scalar, Space, Index, Offset>(exec, picked, all.size())});
    ProductFacts facts;
    gather = plan_product(exec, identity, {.fixed_values = true}, setup.transfer, facts);
    scatter =
        plan_product(exec, identity, {.operation = Operation::transpose, .fixed_values = true}, setup.transfer, facts);
    whole = {exec, "lacuna::lu::gathered", on_first};
  }

  void factor(const Exec& exec) {
    if (gathered) gathered->update_values(exec, A.matrix.values().data());
    factors = A.rows.ranks().together([&] {
      try {
        return Factors(exec, request, gathered ? gathered->result.matrix : A.matrix);
      } catch (const std::bad_alloc&) {
        throw MemoryError(message(request.call, ": the host has no memory left for the factors"));
      }
    });
  }

  void apply_several(const Exec& exec, const AnyVectors<const Scalar, Space>& b,
                     const AnyVectors<Scalar, Space>& x) override {
    const auto room = work.contiguous(exec, x.count);
    if (!gathered) return factors->apply(exec, b, x, room);
    const auto vectors = whole.contiguous(exec, x.count);
    multiply_columns(exec, gather, 1, b, 0, vectors);
    factors->apply(exec, vectors, vectors, room);
    multiply_columns(exec, scatter, 1, vectors, 0, x);
  }

  void take_values(Refresh<Scalar, Space>& refresh) override {
    A.update_values(refresh.exec, refresh.matrix);
    factor(refresh.exec);
  }
};

template <class Scalar, class Space>
Built<Scalar, Space> factor_with_pivots(Setup<Scalar, Space>& setup, const FactorRequest& request) {
  return setup.matrix.visit([&]<class Matrix>(const Matrix&) -> Built<Scalar, Space> {
    return std::make_shared<PlanFor<PivotedLu, Matrix>>(setup, request);
  });
}

template <class Scalar, class Space>
Built<Scalar, Space> LuMethod::build(Setup<Scalar, Space>& setup, const Options& options) {
  return factor_with_pivots(setup, {.call = names.call, .is_complete = true, .max_operations = options.max_operations});
}

template <class Scalar, class Space>
Built<Scalar, Space> IlutMethod::build(Setup<Scalar, Space>& setup, const Options& options) {
  return factor_with_pivots(setup, {names.call, false, options.drop_tolerance, options.fill_factor});
}

#define INSTANTIATE(Scalar, Space, ...) \
  LACUNA_INSTANTIATE_BUILD(LuMethod, Scalar, Space) LACUNA_INSTANTIATE_BUILD(IlutMethod, Scalar, Space)
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
