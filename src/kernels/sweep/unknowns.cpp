#include "kernels/sweep/unknowns.hpp"

#include "device/instantiate.hpp"

namespace lacuna::detail {

template <class Scalar, class Space>
void mark_pending(const ExecutionSpaceOf<Space>& exec, const AnyVectors<Scalar, Space>& unknowns,
                  std::int32_t* counter) {
  static const std::string label = "lacuna::sweep::mark_pending";
  for_each_index(
      label, exec, unknowns.length, KOKKOS_LAMBDA(std::int64_t i) {
        for (std::int64_t vector = 0; vector < unknowns.count; ++vector) unknowns(i, vector) = pending<Scalar>();
        if (i == 0) *counter = 0;
      });
}

template <class Scalar, class Space>
void copy_unknowns(const ExecutionSpaceOf<Space>& exec, const AnyVectors<const Scalar, Space>& from,
                   const AnyVectors<Scalar, Space>& to, const std::int32_t* sources) {
  static const std::string label = "lacuna::sweep::copy";
  for_each_index(
      label, exec, to.length, KOKKOS_LAMBDA(std::int64_t i) {
        const std::int64_t source = sources == nullptr ? i : sources[i];
        for (std::int64_t vector = 0; vector < to.count; ++vector) {
          to(i, vector) = from.data == nullptr ? Scalar(0) : from(source, vector);
        }
      });
}

#define INSTANTIATE(Scalar, Space)                 \
  LACUNA_INSTANTIATE(mark_pending<Scalar, Space>); \
  LACUNA_INSTANTIATE(copy_unknowns<Scalar, Space>);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
