// The state of a plan each of whose entries is one entry of the matrix that it was given.
#pragma once

#include "matrix/assemble/gather.hpp"
#include "matrix/formats/fingerprint.hpp"
#include "matrix/new_values.hpp"

namespace lacuna::detail {

template <class Scalar, class Space, class Offset>
struct Rearranged {
  Fingerprint original;
  Vector<Offset, Space> sources;
  bool conjugated = false;

  void gather(const char* call, const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& values,
              const Vector<Scalar, Space>& result) const {
    require_new_values(call, "A", values, original.nnz, result);
    gather_values<Scalar, Space, Offset>(exec, sources.data(), nullptr, values.data(), result, conjugated);
  }
};

}  // namespace lacuna::detail
