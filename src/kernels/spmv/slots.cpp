// The product in the formats whose slots lie at equal distances: ELL, DIA, SELL and sliced DIA.
#include "device/instantiate.hpp"
#include "device/sum_products.hpp"
#include "kernels/spmv/multiply.hpp"
#include "kernels/spmv/row_per_thread.hpp"
#include "kernels/spmv/slot_blocks.hpp"

namespace lacuna::detail {

template <class Slots, class Value, class Scalar, bool Mirrored>
struct SlotSum {
  static constexpr int batch = slot_batch<Scalar>;

  Slots slots;
  const Value* values;
  const Scalar* x;
  Mirror mirror;

  /// The products of `count` slots from `first` on. All loads of the matrix are issued before any of x.
  template <class Row>
  KOKKOS_FORCEINLINE_FUNCTION Scalar sum_batch(const Row& row, int first, int count) const {
    decltype(row.column(0)) columns[batch];
    Value stored[batch];
    if constexpr (Mirrored) {
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) columns[step] = row.column_if(step < count, first + step, 0);
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        const int slot = first + step;
        const int image = row.count - 1 - slot;
        // The upper element of a pair lies in the lesser of the two rows.
        const std::int64_t position =
            Kokkos::max(slot, image) * row.stride + (slot < image ? columns[step] : row.anchor);
        stored[step] = mirrored(slot < image ? mirror : Mirror::none, load_if(columns[step] >= 0, values, position));
      }
    } else {
      const std::int64_t position = row.position(first);
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step)
        stored[step] = load_once_if(step < count, values + position, step * row.stride);
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        columns[step] = row.column_if(step < count, std::int64_t{first} + step, position + step * row.stride);
      }
    }
    bool valid = true;
    if constexpr (!Row::marks_padding) {
      LACUNA_UNROLL
      for (auto& column : columns) {
        valid &= column >= -1 && column < row.cols;
        column = column < row.cols ? column : -1;
      }
    }
    const Scalar sum = sum_products(stored, columns, x);
    return valid ? sum : not_a_number<Scalar>();
  }

  KOKKOS_FORCEINLINE_FUNCTION RowSum<Scalar> operator()(std::int64_t place) const {
    const auto row = slots.at(place);
    Scalar sum(0);
    LACUNA_NO_UNROLL
    for (int first = 0; first < row.count; first += batch) sum += sum_batch(row, first, row.count - first);
    return {row.row, has_nan(sum) || row.count < 0 ? sum_without_padding(row, values, x) : sum};
  }
};

template <bool Mirrored, class Matrix, class Scalar, class Space>
void multiply_slots(const ExecutionSpaceOf<Space>& exec, const Matrix& A, Mirror mirror,
                    const Product<Scalar, Space>& product) {
  if (slots_variant(product.variant, is_gpu<ExecutionSpaceOf<Space>>) == SpmvVariant::row_blocks) {
    return launch_slot_blocks(exec, slots_of(A), A.values().data(), product, mirror);
  }
  static const std::string label = Mirrored ? "lacuna::spmv::mirrored" : "lacuna::spmv::row_per_thread";
  using Sum = SlotSum<decltype(slots_of(A)), typename Matrix::scalar_type, Scalar, Mirrored>;
  launch_row_per_thread(label, exec, A.rows(), Sum{slots_of(A), A.values().data(), product.x, mirror}, product);
}

template <class Matrix, class Scalar, class Space>
void multiply(const ExecutionSpaceOf<Space>& exec, const Matrix& A, const Product<Scalar, Space>& product) {
  multiply_slots<false>(exec, A, Mirror::none, product);
}

template <class Value, class Scalar, class Space, class Index>
void multiply_mirrored(const ExecutionSpaceOf<Space>& exec, const Dia<Value, Space, Index>& A, Mirror mirror,
                       const Product<Scalar, Space>& product) {
  multiply_slots<true>(exec, A, mirror, product);
}

#define INSTANTIATE_FORMAT(Matrix, Value, Scalar, Space, Index)                              \
  template void multiply(const ExecutionSpaceOf<Space>&, const Matrix<Value, Space, Index>&, \
                         const Product<Scalar, Space>&);
#define INSTANTIATE(Value, Scalar, Space, Index)             \
  INSTANTIATE_FORMAT(Ell, Value, Scalar, Space, Index)       \
  INSTANTIATE_FORMAT(Dia, Value, Scalar, Space, Index)       \
  INSTANTIATE_FORMAT(Sell, Value, Scalar, Space, Index)      \
  INSTANTIATE_FORMAT(SlicedDia, Value, Scalar, Space, Index) \
  LACUNA_INSTANTIATE(multiply_mirrored<Value, Scalar, Space, Index>);
LACUNA_FOR_EACH_COO_PRODUCT(INSTANTIATE)

}  // namespace lacuna::detail
