// What lies behind a lacuna_matrix, and what the plans that follow one have in common.
#pragma once

#include "bindings/c/arrays.hpp"
#include "bindings/c/runtime.hpp"
#include "device/instantiate.hpp"

#include <lacuna/csr.hpp>

#include <memory>
#include <variant>

namespace lacuna::c {

/// The matrix and its plans own this together.
template <class Matrix>
struct Stored {
  using Map = Vector<typename Matrix::offset_type, typename Matrix::memory_space>;

  Matrix csr;
  std::int64_t given_values = csr.nnz();
  /// From the caller's order of values, as in Assembly.
  Map sources = {};
  Map repeats = {};
  std::int64_t revision = 0;  ///< Counts the changes of the values.
};

template <class Ignored, class... Matrices>
using StoredAsOneOf = std::variant<std::shared_ptr<Stored<Matrices>>...>;
#define LACUNA_ALTERNATIVE(Scalar, Space, Index, Offset) , Csr<Scalar, Space, Index, Offset>
using AnyStored = StoredAsOneOf<void LACUNA_FOR_EACH_CSR(LACUNA_ALTERNATIVE)>;
#undef LACUNA_ALTERNATIVE

/// A plan that is brought up to date with its matrix before each use, and the way of its two vectors. Nothing else can
/// change the values, so it may be promised `fixed_values`.
template <class Matrix, class Plan>
class Follower {
 public:
  using Scalar = typename Matrix::scalar_type;
  using Exec = typename Matrix::execution_space;

  Follower(std::shared_ptr<Stored<Matrix>> matrix, Plan plan)
      : matrix_(std::move(matrix)), plan_(std::move(plan)), revision_(matrix_->revision) {}

  const Plan& plan() const { return plan_; }

  void check(const char* name, const lacuna_array& vector, bool along_rows = true) const {
    check_array(name, vector, type_of<Scalar>, along_rows ? matrix_->csr.rows() : matrix_->csr.cols(),
                along_rows ? "the rows of A" : "the columns of A");
  }

  /// Calls `work(plan, exec, input, output)` on checked vectors, and waits.
  template <class Work>
  void run(const lacuna_array& input, const lacuna_array& output, bool output_is_read, const Work& work) {
    const Exec exec;
    if (revision_ != matrix_->revision) {
      plan_.update_values(exec, matrix_->csr);
      revision_ = matrix_->revision;
    }
    work(plan_, exec, input_.open(input), output_.open(output, output_is_read));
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

/// Sets `result` to a new `Typed<Matrix>(stored matrix, arguments...)`, for whichever type A has.
template <template <class> class Typed, class Object, class... Arguments>
void create_for(const lacuna_matrix* A, Object*& result, const Arguments&... arguments) {
  result = std::visit(
      [&]<class Matrix>(const std::shared_ptr<Stored<Matrix>>& stored) -> Object* {
        return new Typed<Matrix>(stored, arguments...);
      },
      required("A", A).stored);
  result->base = A->base;
}

}  // namespace lacuna::c
