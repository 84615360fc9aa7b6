// The check on a list of indices in which a negative one stands for none.
#pragma once

#include "base/message.hpp"
#include "device/parallel.hpp"

#include <lacuna/error.hpp>

namespace lacuna::detail {

/// Throws a StructureError that starts with `call` for the first that is `end` or more. Waits for `exec`.
template <class Exec, class Index>
static void require_indices_below(const char* call, const Exec& exec, const char* name, const Index* indices,
                                  std::int64_t count, std::int64_t end) {
  const auto beyond = tally_indices<FirstIndex>(
      "lacuna::assembly::check_indices", exec, count, KOKKOS_LAMBDA(std::int64_t k, FirstIndex & first) {
        if (indices[k] >= end) first.note(k);
      });
  if (!beyond.found()) return;
  throw StructureError(message(call, ": entry ", beyond.index, " has the ", name, ' ',
                               fetch(exec, indices + beyond.index), ", but the matrix has ", end, ' ', name,
                               "s (all count from 0)"));
}

}  // namespace lacuna::detail
