#include "solve/columns.hpp"

#include "device/instantiate.hpp"

namespace lacuna::detail {

/// Four lanes of a GPU share a row, so that a warp moves whole sectors in either layout.
template <class Scalar, class Space>
struct ScaleColumns {
  static constexpr int lanes = is_gpu<ExecutionSpaceOf<Space>> ? 4 : 1;

  RealOf<Scalar> factor;
  OrOnes<Scalar> weights;
  AnyVectors<const Scalar, Space> x;
  AnyVectors<Scalar, Space> y;
  RealOf<Scalar> keep;

  KOKKOS_FORCEINLINE_FUNCTION Scalar scaled(Scalar weight, std::int64_t row, std::int64_t k) const {
    const Scalar term = weight * (factor * x(row, k));
    return keep == 0 ? term : term + keep * y(row, k);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t lane) const {
    const std::int64_t row = lane / lanes;
    const Scalar weight = weights[row];
    for (std::int64_t k = lane % lanes; k < x.count; k += 2 * lanes) {
      // Both loads are in flight before the first store, which may overwrite x.
      const bool has_second = k + lanes < x.count;
      const Scalar first = scaled(weight, row, k);
      const Scalar second = has_second ? scaled(weight, row, k + lanes) : first;
      y(row, k) = first;
      if (has_second) y(row, k + lanes) = second;
    }
  }
};

template <class Scalar, class Space>
void scale_columns(const ExecutionSpaceOf<Space>& exec, RealOf<Scalar> factor,
                   const std::type_identity_t<Scalar>* weights,
                   const std::type_identity_t<AnyVectors<const Scalar, Space>>& x, const AnyVectors<Scalar, Space>& y,
                   RealOf<Scalar> keep) {
  if (x.count == 1 && x.element_stride == 1 && y.element_stride == 1 && keep == 0)
    return scale_vector(Passes(exec, x.length), factor, weights, x.data, y.data);
  using Kernel = ScaleColumns<Scalar, Space>;
  static const std::string label = "lacuna::vector::scale_columns";
  for_each_index(label, exec, x.length * Kernel::lanes, Kernel{factor, {weights}, x, y, keep});
}

#define INSTANTIATE(Scalar, Space) LACUNA_INSTANTIATE(scale_columns<Scalar, Space>);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
