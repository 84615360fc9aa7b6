// A matrix each of whose entries is one entry of another.
#pragma once

#include "matrix/assemble/gather.hpp"
#include "matrix/formats/fingerprint.hpp"
#include "matrix/new_values.hpp"

#include <lacuna/csr.hpp>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
struct Rearranged {
  using Matrix = Csr<Scalar, Space, Index, Offset>;

  const char* update_call;
  Fingerprint original;
  Matrix matrix;
  Vector<Offset, Space> sources;
  bool conjugated = false;

  void update_values(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& values) const {
    require_new_values(update_call, "A", values, original.nnz, matrix.values());
    gather_values<Scalar, Space, Offset>(exec, sources.data(), nullptr, values.data(), matrix.values(), conjugated);
  }

  void update_values(const ExecutionSpaceOf<Space>& exec, const Matrix& A) const {
    require_same_pattern(update_call, fingerprint(exec, A), original);
    update_values(exec, Vector<const Scalar, Space>(A.values()));
  }
};

}  // namespace lacuna::detail
