// Recognising a pattern again. Unlike a comparison with the old arrays, a fingerprint also notices arrays that were
// overwritten in place, and it reads half as much.
#pragma once

#include "base/message.hpp"
#include "matrix/formats/check_pattern.hpp"

#include <lacuna/detail/any_matrix.hpp>
#include <lacuna/error.hpp>

namespace lacuna::detail {

/// Both wait for `exec`, and do not need the indices to be valid.
template <class Exec, class Index, class Offset>
Fingerprint fingerprint(const Exec& exec, const Pattern<Index, Offset>& pattern);
template <class Exec, class Index>
Fingerprint fingerprint(const Exec& exec, const Coordinates<Index>& coordinates);

/// It reads nothing of a matrix that carries its identity.
template <class Exec, class Scalar, class Space, class Index, class Offset>
Fingerprint fingerprint(const Exec& exec, const Csr<Scalar, Space, Index, Offset>& A) {
  const std::uint64_t identity = PatternIdentity::of(A);
  return identity == 0 ? fingerprint(exec, pattern_of(A)) : Fingerprint{A.rows(), A.cols(), A.nnz(), identity};
}

// Each of these gives a handle that carries an identity, so that the plans within a larger one do not read its pattern
// again.

/// For a pattern that is valid, or that will only be compared with a valid one. Waits for `exec`.
template <class Exec, class Matrix>
Matrix identified(const Exec& exec, const Matrix& A) {
  return PatternIdentity::given_to(A, fingerprint(exec, A).hash);
}

/// Throws an Error that starts with `call` unless A is square and valid. Waits for `exec`.
template <class Exec, class Matrix>
Matrix checked_square(const char* call, const Exec& exec, const Matrix& A) {
  if (A.rows() != A.cols())
    throw ShapeError(message(call, ": the matrix is ", A.rows(), " x ", A.cols(), " but must be square"));
  check_pattern(call, exec, A);
  return identified(exec, A);
}

/// For a pattern that the library has made and keeps to itself. Nothing writes to it again, so its address stands for
/// it.
template <class Matrix>
Matrix made_here(const Matrix& A) {
  return PatternIdentity::given_to(A, reinterpret_cast<std::uintptr_t>(A.offsets().data()));
}

template <class Matrix, class Values>
Matrix with_pattern_of(const Matrix& A, const Values& values) {
  return PatternIdentity::given_to(Matrix(A.rows(), A.cols(), A.offsets(), A.columns(), values),
                                   PatternIdentity::of(A));
}

/// Of the two operands A and B of a call.
struct Fingerprints {
  Fingerprint A;
  Fingerprint B;
};

template <class Exec, class Matrix>
Fingerprints fingerprints(const Exec& exec, const Matrix& A, const Matrix& B) {
  const Fingerprint first = fingerprint(exec, A);
  return {first, pattern_of(A) == pattern_of(B) ? first : fingerprint(exec, B)};
}

inline void require_same_patterns(const std::string& call, const Fingerprints& given, const Fingerprints& planned) {
  require_same_pattern((call + ": A").c_str(), given.A, planned.A);
  require_same_pattern((call + ": B").c_str(), given.B, planned.B);
}

}  // namespace lacuna::detail
