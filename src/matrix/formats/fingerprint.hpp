// Recognising a pattern again. Unlike a comparison with the old arrays, a fingerprint also notices arrays that were
// overwritten in place, and it reads half as much.
#pragma once

#include "matrix/formats/pattern.hpp"

#include <cstdint>

namespace lacuna::detail {

struct Fingerprint {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t nnz = 0;
  std::uint64_t hash = 0;
};

/// Both wait for `exec`, and do not need the indices to be valid.
template <class Exec, class Index, class Offset>
Fingerprint fingerprint(const Exec& exec, const Pattern<Index, Offset>& pattern);
template <class Exec, class Index>
Fingerprint fingerprint(const Exec& exec, const Coordinates<Index>& coordinates);

/// Throws a StructureError that starts with `call` unless the two are equal.
void require_same_pattern(const char* call, const Fingerprint& given, const Fingerprint& planned);

/// The same for the two operands A and B of a call.
struct Fingerprints {
  Fingerprint A;
  Fingerprint B;
};

template <class Exec, class Index, class Offset>
Fingerprints fingerprints(const Exec& exec, const Pattern<Index, Offset>& A, const Pattern<Index, Offset>& B) {
  const Fingerprint first = fingerprint(exec, A);
  return {first, A == B ? first : fingerprint(exec, B)};
}

inline void require_same_patterns(const std::string& call, const Fingerprints& given, const Fingerprints& planned) {
  require_same_pattern((call + ": A").c_str(), given.A, planned.A);
  require_same_pattern((call + ": B").c_str(), given.B, planned.B);
}

}  // namespace lacuna::detail
