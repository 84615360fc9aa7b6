// What all formats have in common.
#pragma once

#include <lacuna/detail/arguments.hpp>
#include <lacuna/types.hpp>

#include <cstdint>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset = WidestOffset<Scalar, Index>>
class MatrixBase {
  static_assert(require_compiled<Scalar, Space, Index, Offset>());

 public:
  using scalar_type = Scalar;
  using index_type = Index;
  using memory_space = Space;
  using execution_space = ExecutionSpaceOf<Space>;

  KOKKOS_FUNCTION Index rows() const { return rows_; }
  KOKKOS_FUNCTION Index cols() const { return cols_; }

 protected:
  MatrixBase() = default;
  MatrixBase(const char* call, std::int64_t rows, std::int64_t cols)
      : rows_(static_cast<Index>(rows)), cols_(static_cast<Index>(cols)) {
    require_dimensions(call, rows, cols);
  }

 private:
  Index rows_ = 0;
  Index cols_ = 0;
};

template <class... Views>
std::int64_t bytes_of(const Views&... views) {
  return static_cast<std::int64_t>(((views.size() * sizeof(typename Views::value_type)) + ...));
}

}  // namespace lacuna::detail
