// Lists for explicit instantiation: each calls APPLY once for every compiled set of template arguments.
#pragma once

#include "device/backend/backend.hpp"

#include <lacuna/config.hpp>

namespace lacuna::detail {

/// `Plan` with the template arguments of a Csr.
template <template <class, class, class, class> class Plan, class Matrix>
using PlanFor = Plan<typename Matrix::scalar_type, typename Matrix::memory_space, typename Matrix::index_type,
                     typename Matrix::offset_type>;

}  // namespace lacuna::detail

/// Instantiates a function template that has no overloads, as in `LACUNA_INSTANTIATE(f<int>);`, without restating its
/// signature.
#define LACUNA_INSTANTIATE(...) template decltype(__VA_ARGS__) __VA_ARGS__

#ifdef LACUNA_SEPARATE_DEVICE
#define LACUNA_IN_EACH_SPACE(LIST, APPLY) LIST(APPLY, Kokkos::HostSpace) LIST(APPLY, lacuna::DefaultSpace)
#else
#define LACUNA_IN_EACH_SPACE(LIST, APPLY) LIST(APPLY, Kokkos::HostSpace)
#endif
#define LACUNA_DETAIL_SPACE_ALONE(APPLY, Space) APPLY(Space)

/// APPLY(Space)
#define LACUNA_FOR_EACH_SPACE(APPLY) LACUNA_IN_EACH_SPACE(LACUNA_DETAIL_SPACE_ALONE, APPLY)
/// APPLY(Scalar, Space, Index, Offset)
#define LACUNA_FOR_EACH_CSR(APPLY) LACUNA_IN_EACH_SPACE(LACUNA_DETAIL_CSR_TYPES, APPLY)
/// APPLY(Scalar, Space, Index)
#define LACUNA_FOR_EACH_COO(APPLY) LACUNA_IN_EACH_SPACE(LACUNA_DETAIL_COO_TYPES, APPLY)
/// APPLY(Scalar, Space, ...), for the solver layer, which is compiled once for both types of offsets.
#define LACUNA_FOR_EACH_SCALAR(APPLY) LACUNA_FOR_EACH_COO(APPLY)
/// APPLY(Space, Index, Offset), for work that never looks at values.
#define LACUNA_FOR_EACH_PATTERN(APPLY) LACUNA_IN_EACH_SPACE(LACUNA_DETAIL_PATTERN_TYPES, APPLY)
/// APPLY(Value, Scalar, Space, Index, Offset), for a matrix of `Value` times vectors of `Scalar`.
#define LACUNA_FOR_EACH_CSR_PRODUCT(APPLY) LACUNA_IN_EACH_SPACE(LACUNA_DETAIL_CSR_PRODUCTS, APPLY)
/// APPLY(Value, Scalar, Space, Index)
#define LACUNA_FOR_EACH_COO_PRODUCT(APPLY) LACUNA_IN_EACH_SPACE(LACUNA_DETAIL_COO_PRODUCTS, APPLY)
/// APPLY(Scalar, Space), for the vectors of those products.
#define LACUNA_FOR_EACH_VECTOR(APPLY) LACUNA_IN_EACH_SPACE(LACUNA_DETAIL_VECTOR_TYPES, APPLY)
/// Those two lists with the products of multigrid's cycle in single precision.
#define LACUNA_FOR_EACH_CSR_KERNEL(APPLY) LACUNA_IN_EACH_SPACE(LACUNA_DETAIL_CSR_KERNELS, APPLY)
#define LACUNA_FOR_EACH_KERNEL_VECTOR(APPLY) LACUNA_IN_EACH_SPACE(LACUNA_DETAIL_KERNEL_VECTORS, APPLY)
