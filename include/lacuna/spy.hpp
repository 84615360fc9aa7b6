// A picture of where a matrix's entries lie.
#pragma once

#include <lacuna/csr.hpp>

#include <string>

namespace lacuna {

/// Writes an SVG image of at most 400 cells a side, in which a darker cell holds more entries. The path is treated as
/// `write_matrix` treats it. Counts on `exec` and waits for it. Throws as `validate` does, and FileError.
template <class Scalar, class Space, class Index, class Offset>
void write_spy(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
               const std::string& path);

}  // namespace lacuna
