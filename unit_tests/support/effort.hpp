// How much work the environment asks of the tests.
#pragma once

#include <cstdlib>

namespace lacuna::test {

/// Whether the tests that take minutes or tens of gigabytes are wanted.
inline bool runs_large_tests() { return std::getenv("LACUNA_TEST_LARGE") != nullptr; }

/// For a GPU's sanitizers, under which a kernel of few threads is a hundred times slower. Every test still runs, with
/// fewer seeds and repeats, and the variants that suit CPUs get small matrices only.
inline bool runs_briefly() { return std::getenv("LACUNA_TEST_BRIEF") != nullptr; }

template <class Count>
Count or_briefly(Count full, Count brief) {
  return runs_briefly() ? brief : full;
}

}  // namespace lacuna::test
