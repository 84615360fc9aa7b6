// Between the caller's offsets and columns, of either width and base, and a pattern of the library's.
#pragma once

#include "bindings/c/arrays.hpp"
#include "matrix/assemble/assembly.hpp"

namespace lacuna::c {

/// From checked arrays. Throws a StructureError whose message, unlike its row, counts from `base`. Waits.
template <class Space, class Offset>
detail::Assembly<Space, std::int32_t, Offset> import_pattern(std::int32_t rows, std::int32_t cols, int base,
                                                             const lacuna_array& offsets, const lacuna_array& columns);

/// Writes each index plus `base` to a checked array that can hold them. Waits.
template <class Space, class Integer>
void export_indices(const Integer* indices, int base, const lacuna_array& to);

}  // namespace lacuna::c
