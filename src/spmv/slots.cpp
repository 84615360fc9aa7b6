// The product in the formats whose slots lie at equal distances: ELL, DIA, SELL and sliced DIA.
#include "core/instantiate.hpp"
#include "spmv/multiply.hpp"
#include "spmv/row_per_thread.hpp"
#include "spmv/slot_blocks.hpp"
#include "spmv/sum_products.hpp"

namespace lacuna::detail {

template <class Slots, class Value, class Scalar>
struct SlotSum {
  static constexpr int batch = slot_batch<Scalar>;

  Slots slots;
  const Value* values;
  const Scalar* x;

  /// The products of `count` slots from `first` on. All loads of the matrix are issued before any of x.
  template <class Row>
  KOKKOS_FORCEINLINE_FUNCTION Scalar sum_batch(const Row& row, int first, int count) const {
    decltype(row.column(0)) columns[batch];
    Value stored[batch];
    const std::int64_t position = row.position(first);
    LACUNA_UNROLL
    for (int step = 0; step < batch; ++step)
      stored[step] = load_once_if(step < count, values + position, step * row.stride);
    LACUNA_UNROLL
    for (int step = 0; step < batch; ++step) {
      columns[step] = row.column_if(step < count, std::int64_t{first} + step, position + step * row.stride);
    }
    return sum_products(stored, columns, x);
  }

  KOKKOS_FORCEINLINE_FUNCTION RowSum<Scalar> operator()(std::int64_t place) const {
    const auto row = slots.at(place);
    Scalar sum(0);
    LACUNA_NO_UNROLL
    for (int first = 0; first < row.count; first += batch) sum += sum_batch(row, first, row.count - first);
    return {row.row, has_nan(sum) ? sum_without_padding(row, values, x) : sum};
  }
};

template <class Matrix, class Scalar, class Space>
void multiply(const ExecutionSpaceOf<Space>& exec, const Matrix& A, const Product<Scalar, Space>& product) {
  if (slots_variant(product.variant, is_gpu<ExecutionSpaceOf<Space>>) == SpmvVariant::row_blocks) {
    return launch_slot_blocks(exec, slots_of(A), A.values().data(), product);
  }
  static const std::string label = "lacuna::spmv::row_per_thread";
  using Sum = SlotSum<decltype(slots_of(A)), typename Matrix::scalar_type, Scalar>;
  launch_row_per_thread(label, exec, A.rows(), Sum{slots_of(A), A.values().data(), product.x}, product);
}

#define INSTANTIATE_FORMAT(Matrix, Value, Scalar, Space, Index)                              \
  template void multiply(const ExecutionSpaceOf<Space>&, const Matrix<Value, Space, Index>&, \
                         const Product<Scalar, Space>&);
#define INSTANTIATE(...)                \
  INSTANTIATE_FORMAT(Ell, __VA_ARGS__)  \
  INSTANTIATE_FORMAT(Dia, __VA_ARGS__)  \
  INSTANTIATE_FORMAT(Sell, __VA_ARGS__) \
  INSTANTIATE_FORMAT(SlicedDia, __VA_ARGS__)
LACUNA_FOR_EACH_COO_PRODUCT(INSTANTIATE)

}  // namespace lacuna::detail
