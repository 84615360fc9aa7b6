#include "bindings/petsc/vectors.hpp"

#include "device/backend/backend.hpp"

namespace lacuna::petsc {

lacuna_array array_in(PetscMemType memory, lacuna_type type, const void* data, std::int64_t size) {
  if (PetscMemTypeHost(memory)) return lacuna_host_array(type, data, size);
  Kokkos::fence("lacuna::petsc");
  return lacuna_device_array(type, data, size);
}

OpenVec::OpenVec(Vec vector, Access access) : vector_(vector), access_(access) {
  PetscInt size = 0;
  check(VecGetLocalSize(vector, &size));
  PetscMemType memory = PETSC_MEMTYPE_HOST;
  const auto** const readable = const_cast<const PetscScalar**>(&data_);
  if (access == Access::read) {
    check(detail::is_gpu<Exec> ? VecGetArrayReadAndMemType(vector, readable, &memory)
                               : VecGetArrayRead(vector, readable));
  } else if (access == Access::write) {
    check(detail::is_gpu<Exec> ? VecGetArrayWriteAndMemType(vector, &data_, &memory)
                               : VecGetArrayWrite(vector, &data_));
  } else {
    check(detail::is_gpu<Exec> ? VecGetArrayAndMemType(vector, &data_, &memory) : VecGetArray(vector, &data_));
  }
  array_ = array_in(memory, c::type_of<Scalar>, data_, size);
}

OpenVec::~OpenVec() {
  const auto** const readable = const_cast<const PetscScalar**>(&data_);
  if (access_ == Access::read) {
    std::ignore = (detail::is_gpu<Exec> ? VecRestoreArrayReadAndMemType : VecRestoreArrayRead)(vector_, readable);
  } else if (access_ == Access::write) {
    std::ignore = (detail::is_gpu<Exec> ? VecRestoreArrayWriteAndMemType : VecRestoreArrayWrite)(vector_, &data_);
  } else {
    std::ignore = (detail::is_gpu<Exec> ? VecRestoreArrayAndMemType : VecRestoreArray)(vector_, &data_);
  }
}

Dense<Scalar, Space> vectors_of(MatNullSpace space, std::int64_t rows) {
  PetscBool has_constant = PETSC_FALSE;
  PetscInt count = 0;
  const Vec* vectors = nullptr;
  check(MatNullSpaceGetVecs(space, &has_constant, &count, &vectors));
  auto all = detail::allocate_view<Dense<Scalar, Space>>(Exec(), "lacuna::petsc::null_space", rows,
                                                         count + (has_constant ? 1 : 0));
  const auto column = [&](std::int64_t k) { return Vector<Scalar, Space>(all.data() + k * rows, rows); };
  if (has_constant) Kokkos::deep_copy(column(count), Scalar(1));
  for (PetscInt k = 0; k < count; ++k) {
    const OpenVec given(vectors[k], OpenVec::Access::read);
    c::check_array("a vector of the null space", given.array(), c::type_of<Scalar>, rows, "the rows of this rank");
    c::copy_array(c::array_of(column(k)), given.array());
  }
  return all;
}

}  // namespace lacuna::petsc
