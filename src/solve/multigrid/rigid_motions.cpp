#include "base/message.hpp"
#include "device/instantiate.hpp"
#include "device/parallel.hpp"

#include <lacuna/error.hpp>
#include <lacuna/nodes.hpp>

namespace lacuna::detail {

template <class Scalar, class Space>
Dense<Scalar, Space> make_rigid_motions(const ExecutionSpaceOf<Space>& exec,
                                        const AnyVectors<const RealOf<Scalar>, Space>& coordinates, int unknowns) {
  if (coordinates.count != 2 && coordinates.count != 3)
    throw ShapeError(
        message("rigid_motions: the coordinates have ", coordinates.count, " columns but must have 2 or 3"));
  const auto axes = static_cast<int>(coordinates.count);
  const int count = axes == 2 ? 3 : 6;
  const int size = unknowns == 0 ? axes : unknowns;
  if (size != axes && size != count) {
    throw ShapeError(message("rigid_motions: a node with ", axes, " coordinates has ", axes, " or ", count,
                             " unknowns, not ", unknowns));
  }
  const auto points = coordinates;
  const auto motions = allocate_view<Dense<Scalar, Space>>(exec, "lacuna::rigid_motions", points.length * size, count);
  for_each_index(
      "lacuna::rigid_motions", exec, points.length * size, KOKKOS_LAMBDA(std::int64_t row) {
        const std::int64_t node = row / size;
        const auto unknown = static_cast<int>(row % size);
        for (int motion = 0; motion < count; ++motion) motions(row, motion) = motion == unknown ? 1 : 0;
        for (int motion = axes; motion < count; ++motion) {
          // A rotation turns the axis after its own towards the one after that. In the plane its own is z.
          const int from = axes == 2 ? 0 : (motion + 1) % 3;
          const int to = (from + 1) % 3;
          if (unknown == from) motions(row, motion) = -points(node, to);
          if (unknown == to) motions(row, motion) = points(node, from);
        }
      });
  exec.fence("lacuna::rigid_motions");
  return motions;
}

#define INSTANTIATE(Scalar, Space, ...) LACUNA_INSTANTIATE(make_rigid_motions<Scalar, Space>);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
