// What lies behind a lacuna_matrix, and what the plans that follow one have in common.
#pragma once

#include "base/message.hpp"
#include "bindings/c/arrays.hpp"
#include "bindings/c/runtime.hpp"
#include "device/instantiate.hpp"

#include <lacuna/detail/any_matrix.hpp>

#include <functional>
#include <memory>
#include <variant>

namespace lacuna::c {

/// The matrix and its plans own this together.
template <class Matrix>
struct Stored {
  using Scalar = typename Matrix::scalar_type;
  using Space = typename Matrix::memory_space;
  using Map = Vector<typename Matrix::offset_type, Space>;

  Matrix csr;  ///< Over MPI, the local block.
  std::int64_t given_values = csr.nnz();
  /// From the caller's order of values, as in Assembly.
  Map sources = {};
  Map repeats = {};
  std::int64_t revision = 0;  ///< Counts the changes of the values.
  /// Over MPI: the rest of the matrix, and what takes the caller's values in place of the maps.
  std::shared_ptr<const detail::SpreadMatrix<Scalar, Space>> spread = {};
  std::function<void(const Vector<Scalar, Space>&)> assemble = {};
  bool is_wrapped = false;  ///< Whether the values are the caller's, and so may change at any time.

  detail::AnyMatrix<Scalar, Space> whole() const { return {csr, spread}; }

  /// For the calls that have no form over MPI.
  const Matrix& alone() const {
    if (spread) throw ArgumentError("the matrix is distributed, and this call takes one of a single process only");
    return csr;
  }

  /// What `work` throws on one rank, it throws on all.
  template <class Work>
  auto together(const Work& work) const {
    return spread ? spread->row_partition().ranks().together(work) : work();
  }
};

template <class Ignored, class... Matrices>
using StoredAsOneOf = std::variant<std::shared_ptr<Stored<Matrices>>...>;
#define LACUNA_ALTERNATIVE(Scalar, Space, Index, Offset) , Csr<Scalar, Space, Index, Offset>
using AnyStored = StoredAsOneOf<void LACUNA_FOR_EACH_CSR(LACUNA_ALTERNATIVE)>;
#undef LACUNA_ALTERNATIVE

/// The arguments of a call that creates a matrix.
struct GivenMatrix {
  std::int64_t rows;
  std::int64_t cols;
  int base;
  lacuna_array rows_as;  ///< The offsets, or the row of each entry.
  lacuna_array columns;
  lacuna_array values;
  lacuna_space space;
};

/// Checks all but `rows_as`.
void check_entries(const GivenMatrix& A);

/// With `wrap` a matrix shares the arrays that it can, and is a copy if it cannot share the values.
enum class Storage { copy, wrap };

/// A matrix of one process, with offsets of this type if the build and the entries allow.
AnyStored check_and_store(const GivenMatrix& A, lacuna_type offsets, Storage storage);

/// `Store::function` for the type of A's values, with the offsets that are asked for unless only the others have been
/// compiled. Throws unless the build can hold that many entries.
template <class Store>
typename Store::Pointer choose_types(const GivenMatrix& A, lacuna_type offsets, std::int64_t entries) {
  for (const lacuna_type offset : {offsets, lacuna_type{LACUNA_INT64}, lacuna_type{LACUNA_INT32}}) {
    if (offset == LACUNA_INT32 && entries > INT32_MAX) continue;
#define LACUNA_TRY(Scalar, Space, Index, Offset)                                                \
  if (A.values.type == type_of<Scalar> && offset == type_of<Offset> && lies_in<Space>(A.space)) \
    return Store::template function<Scalar, Space, Index, Offset>;
    LACUNA_FOR_EACH_CSR(LACUNA_TRY)
#undef LACUNA_TRY
  }
  throw StatusError(
      LACUNA_ERROR_NOT_BUILT,
      detail::message("this build cannot hold ", entries, " values of the type ", name_of_type(A.values.type),
                      "; its CMake variable LACUNA_TYPES is " LACUNA_TYPES_STRING));
}

/// A plan that is brought up to date with its matrix before each use, and the way of its two vectors. Unless the
/// matrix is wrapped, nothing else can change the values, so the plan may be promised `fixed_values`.
template <class Matrix, class Plan>
class Follower {
 public:
  using Scalar = typename Matrix::scalar_type;
  using Exec = typename Matrix::execution_space;

  Follower(std::shared_ptr<Stored<Matrix>> matrix, Plan plan)
      : matrix_(std::move(matrix)), plan_(std::move(plan)), revision_(matrix_->revision) {}

  const Plan& plan() const { return plan_; }
  const Stored<Matrix>& matrix() const { return *matrix_; }

  void check(const char* name, const lacuna_array& vector, bool along_rows = true) const {
    check_array(name, vector, type_of<Scalar>, along_rows ? matrix_->csr.rows() : matrix_->csr.cols(),
                along_rows ? "the rows of A" : "the columns of A");
  }

  /// Calls `work(plan, exec, input, output)` on checked vectors, and waits.
  template <class Work>
  void run(const lacuna_array& input, const lacuna_array& output, bool output_is_read, const Work& work) {
    const Exec exec;
    if (revision_ != matrix_->revision) {
      if constexpr (requires { plan_.update_values(exec, matrix_->whole()); }) {
        plan_.update_values(exec, matrix_->whole());
      } else {
        plan_.update_values(exec, matrix_->csr);
      }
      revision_ = matrix_->revision;
    }
    const auto vectors =
        matrix_->together([&] { return std::pair(input_.open(input), output_.open(output, output_is_read)); });
    work(plan_, exec, vectors.first, vectors.second);
    output_.write_back(output);
  }

 private:
  std::shared_ptr<Stored<Matrix>> matrix_;
  Plan plan_;
  std::int64_t revision_;
  Staging<Scalar, typename Matrix::memory_space> input_;
  Staging<Scalar, typename Matrix::memory_space> output_;
};

using detail::PlanFor;

}  // namespace lacuna::c

struct lacuna_matrix : lacuna::c::Handle {
  lacuna_matrix(lacuna::c::AnyStored matrix, int first_index, lacuna_space asked)
      : stored(std::move(matrix)), space(asked) {
    base = first_index;
  }

  lacuna::c::AnyStored stored;
  lacuna_space space;
};

namespace lacuna::c {

/// Sets `result` to a new `Typed<Matrix>(stored matrix, arguments...)`, for whichever type A has. Over MPI, the
/// constructor must be the first to check an argument, so that all ranks learn of an error.
template <template <class> class Typed, class Object, class... Arguments>
void create_for(const lacuna_matrix* A, Object*& result, const Arguments&... arguments) {
  result = std::visit(
      [&]<class Matrix>(const std::shared_ptr<Stored<Matrix>>& stored) -> Object* {
        return stored->together([&] { return std::make_unique<Typed<Matrix>>(stored, arguments...); }).release();
      },
      required("A", A).stored);
  result->base = A->base;
}

}  // namespace lacuna::c
