// For A = [K B; C E], the Schur complement is E - C K^-1 B. Let S(w) = E - C diag(w) B, and let D be the diagonal of K.
//
// S(1 / D) is right for rough vectors, and for all if K is a mass matrix. If K is a Laplacian, it is far too small for
// smooth ones, for which the pressure's mass matrix is right. As in the method of Cahouet and Chabard, the inverse is
// therefore a sum of two terms. One inverts S(w), where w = (K^-1 D 1) / D is what K^-1 does to the smoothest vectors.
// The other is the diagonal of what that leaves out of the inverse of S(1 / D), and stands for the mass matrix.
#include "distributed/product_rows.hpp"
#include "distributed/row_assembly.hpp"
#include "distributed/subset.hpp"
#include "solve/columns.hpp"
#include "solve/precondition/fields.hpp"
#include "solve/registry.hpp"

#include <lacuna/schur.hpp>

namespace lacuna::detail {

/// The rows of one field, and what inverts its block.
template <class Scalar, class Space>
struct Field {
  using Exec = ExecutionSpaceOf<Space>;

  Subset<Space> subset;
  Vector<std::int32_t, Space> rows = {};  ///< Where its own are among the rank's.
  AnyMatrix<Scalar, Space> matrix = {};
  Operator<Scalar, Space> inverse = {};  ///< Empty for none.
  RealOf<Scalar> sign = 1;               ///< What makes that positive.
  WorkVectors<Scalar, Space> b = {};
  WorkVectors<Scalar, Space> x = {};

  void list_rows(const Exec& exec, const IndexMap<Space>& map) {
    const std::int64_t* const numbers = subset.numbers.data() + map.below();
    const std::int64_t first = subset.members.first();
    const auto list = rows = allocate<std::int32_t>(exec, "lacuna::schur::rows", subset.members.local_size());
    for_each_index(
        "lacuna::schur::list_rows", exec, map.owners().local_size(), KOKKOS_LAMBDA(std::int64_t row) {
          if (numbers[row] >= 0) list(numbers[row] - first) = static_cast<std::int32_t>(row);
        });
    b = {exec, "lacuna::schur::b", subset.members};
    x = {exec, "lacuna::schur::x", subset.members};
  }

  void pick(const Exec& exec, const AnyVectors<const Scalar, Space>& whole,
            const AnyVectors<Scalar, Space>& part) const {
    const std::int32_t* const places = rows.data();
    for_each_index(
        "lacuna::schur::pick", exec, part.length, KOKKOS_LAMBDA(std::int64_t i) {
          for (std::int64_t k = 0; k < part.count; ++k) part(i, k) = whole(places[i], k);
        });
  }

  void put(const Exec& exec, RealOf<Scalar> factor, const AnyVectors<Scalar, Space>& part,
           const AnyVectors<Scalar, Space>& whole) const {
    const std::int32_t* const places = rows.data();
    for_each_index(
        "lacuna::schur::put", exec, part.length, KOKKOS_LAMBDA(std::int64_t i) {
          for (std::int64_t k = 0; k < part.count; ++k) whole(places[i], k) = factor * part(i, k);
        });
  }

  void invert(const Exec& exec, const AnyVectors<Scalar, Space>& from, const AnyVectors<Scalar, Space>& to) const {
    inverse ? OperatorAccess::model(inverse)->apply_several(exec, from, to) : copy_columns(exec, from, to);
  }

  /// The caller's fields but the first, counted from 0 again. None unless there are two of those.
  std::optional<Vector<const std::int32_t, Space>> later_fields(const Exec& exec, const std::int32_t* fields) const {
    const std::int32_t* const places = rows.data();
    const auto later = allocate<std::int32_t>(exec, "lacuna::fields", rows.size());
    const auto last = tally_indices<Greatest>(
        "lacuna::schur::later_fields", exec, rows.size(), KOKKOS_LAMBDA(std::int64_t i, Greatest & greatest) {
          later(i) = fields[places[i]] - 1;
          greatest.merge(Greatest{later(i)});
        });
    if (in_step(subset.members).sum(last.value) == 0) return std::nullopt;
    return later;
  }
};

template <class Scalar, class Space, class Index, class Offset>
struct SchurBlocks final : ColumnsPreconditioner<Scalar, Space> {
  using Exec = ExecutionSpaceOf<Space>;
  using Real = RealOf<Scalar>;
  using Block = RowAssembly<Scalar, Space, Index, Offset>;

  JoinedRows<Scalar, Space, Index, Offset> A;
  Field<Scalar, Space> first;
  Field<Scalar, Space> second;
  bool triangular;
  /// S(w) is the product of `left`, which is [-C diag(w), I], and `right`, which is [B; E].
  std::optional<Block> K, B, left, right;
  std::optional<ProductRows<Scalar, Space, Index, Offset>> complement;
  AnyMatrix<Scalar, Space> coupling;  ///< B, with its plan.
  Operator<Scalar, Space> coupling_plan;
  Vector<Scalar, Space> weights;    ///< -w for each column of `left`.
  Vector<Scalar, Space> mass_term;  ///< For each row of the second field.

  SchurBlocks(Setup<Scalar, Space>& setup, const SchurOptions& options)
      : ColumnsPreconditioner<Scalar, Space>("Schur::apply", setup.matrix),
        A(setup.exec, setup.matrix),
        triangular(options.triangular.value_or(!setup.keeps_symmetry)) {
    const Exec& exec = setup.exec;
    const auto fields = find_fields(setup);
    outline_blocks(exec, fields.data());
    fill_blocks(exec);
    const auto block_setup = [&](Field<Scalar, Space>& field, const auto& rows) {
      Setup<Scalar, Space> block = setup.derived(field.matrix = A.split(exec, setup.matrix, rows));
      block.keeps_symmetry = setup.keeps_symmetry;
      return block;
    };

    Setup<Scalar, Space> of_first = block_setup(first, K->result);
    if (const auto count = setup.near_null_space.extent(1); count > 0) {
      of_first.near_null_space =
          allocate_view<Dense<Scalar, Space>>(exec, "lacuna::multigrid::near_null_space", first.rows.size(), count);
      first.pick(exec, setup.near_null_space, of_first.near_null_space);
    }
    in_block("first", first, [&] { first.inverse = build_block(of_first, options.first); });

    fill_complement(exec);
    Setup<Scalar, Space> of_second = block_setup(second, complement->result);
    if (setup.fields) of_second.fields = second.later_fields(exec, fields.data());
    in_block("second", second, [&] { second.inverse = build_block(of_second, options.second); });
    find_signs(exec);
    if (!triangular) return;
    ProductFacts facts;
    coupling = A.split(exec, setup.matrix, B->result);
    coupling_plan = plan_product(exec, coupling, {.fixed_values = true}, setup.transfer, facts);
  }

  void apply_several(const Exec& exec, const AnyVectors<const Scalar, Space>& b,
                     const AnyVectors<Scalar, Space>& x) override {
    const auto f = first.b.contiguous(exec, x.count);
    const auto u = first.x.contiguous(exec, x.count);
    const auto g = second.b.contiguous(exec, x.count);
    const auto p = second.x.contiguous(exec, x.count);
    first.pick(exec, b, f);
    second.pick(exec, b, g);
    second.invert(exec, g, p);
    if (second.inverse) scale_columns(exec, 1, mass_term.data(), g, p, 1);
    if (triangular) multiply_columns(exec, coupling_plan, -1, p, 1, f);
    first.invert(exec, f, u);
    first.put(exec, first.sign, u, x);
    second.put(exec, second.sign, p, x);
  }

  void take_values(Refresh<Scalar, Space>& refresh) override {
    const Exec& exec = refresh.exec;
    const auto renew = [&](const AnyMatrix<Scalar, Space>& matrix, const Operator<Scalar, Space>& plan) {
      split_values(exec, matrix);
      Refresh<Scalar, Space>{refresh.call, exec, matrix}.visit(OperatorAccess::model(plan));
    };
    A.update_values(exec, refresh.matrix);
    fill_blocks(exec);
    in_block("first", first, [&] { renew(first.matrix, first.inverse); });
    fill_complement(exec);
    in_block("second", second, [&] { renew(second.matrix, second.inverse); });
    find_signs(exec);
    if (triangular) renew(coupling, coupling_plan);
  }

  /// A bad pivot of a block is in no row of the caller's matrix.
  template <class Work>
  static void in_block(const char* name, const Field<Scalar, Space>& field, const Work& work) {
    try {
      field.subset.members.ranks().together(work, {}, field.subset.members.first());
    } catch (const PivotError& error) {
      throw PivotError(message(error.what(), "; that is the ", name, " block of schur"), -1);
    }
  }

  void outline_blocks(const Exec& exec, const std::int32_t* fields) {
    first.subset = number_subset(
        exec, A.columns, KOKKOS_LAMBDA(std::int64_t row) { return fields[row] == 0; });
    second.subset = number_subset(
        exec, A.columns, KOKKOS_LAMBDA(std::int64_t row) { return fields[row] != 0; });
    if (const std::int64_t count = second.subset.members.global_size(); count == 0 || count == A.rows.global_size()) {
      throw PivotError(
          message("Schur: the ", count == 0 ? "second" : "first",
                  " field is empty. Unless fields are given, the second has the rows with a zero diagonal."),
          -1);
    }
    first.list_rows(exec, A.columns);
    second.list_rows(exec, A.columns);
    const Partition& ones = first.subset.members;
    const Partition& twos = second.subset.members;
    const std::int64_t* const in_first = first.subset.numbers.data();
    const std::int64_t* const in_second = second.subset.numbers.data();
    const Index* const columns = A.matrix.columns().data();
    const Numbering all = A.columns.numbering();
    const auto among_first = KOKKOS_LAMBDA(Index, std::int64_t k) { return in_first[columns[k]]; };
    const auto among_second = KOKKOS_LAMBDA(Index, std::int64_t k) { return in_second[columns[k]]; };
    K = select_entries(exec, A, ones, ones, in_first + all.below, among_first);
    if (triangular) B = select_entries(exec, A, ones, twos, in_first + all.below, among_second);
    right = select_entries(exec, A, A.rows, twos, nullptr, among_second);
    // The entries of E all fall on the diagonal, where `weigh` puts the ones. A row without any needs none.
    left = place_entries(
        exec, A, twos, A.rows, KOKKOS_LAMBDA(Index row, std::int64_t k) {
          return Position{in_second[row + all.below],
                          in_first[columns[k]] < 0 ? all.first + row : all.global(columns[k])};
        });
    weights = allocate<Scalar>(exec, "lacuna::schur::weights", left->result.columns.size());
    mass_term = allocate<Scalar>(exec, "lacuna::schur::mass_term", twos.local_size());
  }

  void fill_blocks(const Exec& exec) {
    for (auto* const block : {&K, &B, &right}) {
      if (*block) (*block)->update_values(exec, A.matrix.values().data());
    }
  }

  template <class Rows>
  static void take_diagonal(const Exec& exec, const Rows& rows, Scalar* diagonal) {
    const auto pattern = pattern_of(rows.matrix);
    const Scalar* const values = rows.matrix.values().data();
    const Index below = rows.columns.below();
    for_each_index(
        "lacuna::schur::diagonal", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
          const Offset place = pattern.find(static_cast<Index>(row), static_cast<Index>(row) + below);
          diagonal[row] = place < 0 ? Scalar(0) : values[place];
        });
  }

  /// Forms S(w) for w = max(1, |growth|) / D, in which a null growth stands for ones.
  void weigh(const Exec& exec, const Scalar* diagonal, const OrOnes<Scalar>& growth) {
    const auto& rows = left->result;
    Scalar* const all = weights.data();
    Scalar* const own = all + rows.columns.below();
    const std::int32_t* const places = first.rows.data();
    clear_vector(Passes(exec, weights.size()), all);
    for_each_index(
        "lacuna::schur::weights", exec, first.rows.size(), KOKKOS_LAMBDA(std::int64_t i) {
          if (diagonal[i] != Scalar(0)) own[places[i]] = -Kokkos::fmax(Real(1), Kokkos::abs(growth[i])) / diagonal[i];
        });
    rows.columns.fill_ghosts(exec, all);
    left->update_values(exec, A.matrix.values().data());
    const auto pattern = pattern_of(rows.matrix);
    Scalar* const values = rows.matrix.values().data();
    const std::int32_t* const selves = second.rows.data();
    const Index below = rows.columns.below();
    for_each_entry(
        "lacuna::schur::weigh", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) {
          values[k] = pattern.columns[k] == selves[row] + below ? Scalar(1) : values[k] * all[pattern.columns[k]];
        });
    if (complement) return complement->update_values(exec, rows, right->result);
    complement.emplace(exec, rows, right->result);
  }

  void fill_complement(const Exec& exec) {
    const auto diagonal = first.b.one();
    const auto growth = first.x.one();
    Scalar* const rough = mass_term.data();
    Scalar* const smooth = second.b.one().data();
    take_diagonal(exec, K->result, diagonal.data());
    weigh(exec, diagonal.data(), {nullptr});
    take_diagonal(exec, complement->result, rough);
    if (first.inverse && is_saddle_point(exec)) {
      this->together([&] { first.invert(exec, as_vectors(diagonal), as_vectors(growth)); });
      weigh(exec, diagonal.data(), {growth.data()});
    }
    take_diagonal(exec, complement->result, smooth);
    // The diagonal of S(1 / D) is about a third of the mass matrix that it stands for.
    for_each_index(
        "lacuna::schur::mass_term", exec, mass_term.size(), KOKKOS_LAMBDA(std::int64_t i) {
          const bool grows = rough[i] != Scalar(0) && Kokkos::abs(smooth[i]) > Kokkos::abs(rough[i]);
          rough[i] = grows ? (Real(1) / rough[i] - Real(1) / smooth[i]) / Real(3) : Scalar(0);
        });
  }

  /// Whether both terms of S have one sign. Otherwise, as for two coupled diffusions, a greater w could make it
  /// singular.
  bool is_saddle_point(const Exec& exec) const {
    const auto pattern = pattern_of(A.matrix);
    const Scalar* const values = A.matrix.values().data();
    const Scalar* const rough = mass_term.data();
    const std::int32_t* const places = second.rows.data();
    const Index below = A.columns.below();
    const auto cancelling = tally_indices<Count>(
        "lacuna::schur::find_cancelling", exec, mass_term.size(), KOKKOS_LAMBDA(std::int64_t i, Count & count) {
          const Offset place = pattern.find(places[i], places[i] + below);
          if (place >= 0 && Kokkos::abs(rough[i]) < Kokkos::abs(values[place])) ++count.value;
        });
    return in_step(A.rows).sum(cancelling.value) == 0;
  }

  /// That of most of the diagonal.
  void find_sign(const Exec& exec, Field<Scalar, Space>& field, const Scalar* diagonal) const {
    if (triangular || !field.inverse) return;
    const auto balance = tally_indices<Count>(
        "lacuna::schur::sign", exec, field.rows.size(),
        KOKKOS_LAMBDA(std::int64_t i, Count & count) { count.value += Kokkos::real(diagonal[i]) < 0 ? -1 : 1; });
    field.sign = in_step(A.rows).sum(balance.value) < 0 ? -1 : 1;
  }

  /// Once `fill_complement` has left the two diagonals in the work vectors.
  void find_signs(const Exec& exec) {
    find_sign(exec, first, first.b.one().data());
    find_sign(exec, second, second.b.one().data());
  }
};

template <class Scalar, class Space>
Built<Scalar, Space> SchurMethod::build(Setup<Scalar, Space>& setup, const Options& options) {
  complete(options.first, MethodRole::preconditioner, "first.");
  complete(options.second, MethodRole::preconditioner, "second.");
  return setup.matrix.visit([&]<class Matrix>(const Matrix&) -> Built<Scalar, Space> {
    return std::make_shared<PlanFor<SchurBlocks, Matrix>>(setup, options);
  });
}

#define INSTANTIATE(Scalar, Space, ...) LACUNA_INSTANTIATE_BUILD(SchurMethod, Scalar, Space)
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
