// The parts of a product that do not read the matrix.
#include "device/instantiate.hpp"
#include "kernels/spmv/multiply.hpp"
#include "kernels/spmv/row_per_thread.hpp"

namespace lacuna::detail {

template <class Scalar>
struct EmptyRow {
  KOKKOS_FUNCTION RowSum<Scalar> operator()(std::int64_t row) const { return {row, Scalar(0)}; }
};

template <class Scalar, class Space>
void finish_rows(const ExecutionSpaceOf<Space>& exec, std::int64_t rows, const Product<Scalar, Space>& product) {
  static const std::string label = "lacuna::spmv::finish_rows";
  launch_row_per_thread(label, exec, rows, EmptyRow<Scalar>{}, product);
}

template <class Scalar>
struct DotSum {
  using value_type = Dots<Scalar>;
  const Dots<Scalar>* slots;

  KOKKOS_FUNCTION void operator()(std::int64_t slot, value_type& total) const { join(total, slots[slot]); }
  KOKKOS_FUNCTION void init(value_type& total) const { total = {}; }
  KOKKOS_FUNCTION void join(value_type& total, const value_type& part) const {
    total.with_u += part.with_u;
    total.with_self += part.with_self;
  }
};

template <class Exec, class Scalar>
void sum_dots(const Exec& exec, const Dots<Scalar>* slots, std::int64_t count, Scalar* dots) {
  static const std::string label = "lacuna::spmv::sum_dots";
  // A reduction into a View does not wait.
  const Kokkos::View<Dots<Scalar>, typename Exec::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>> result(
      reinterpret_cast<Dots<Scalar>*>(dots));
  Kokkos::parallel_reduce(label, Range<Exec>(exec, 0, count), DotSum<Scalar>{slots}, result);
}

#define INSTANTIATE(Scalar, Space)                \
  LACUNA_INSTANTIATE(finish_rows<Scalar, Space>); \
  LACUNA_INSTANTIATE(sum_dots<ExecutionSpaceOf<Space>, Scalar>);
LACUNA_FOR_EACH_KERNEL_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
