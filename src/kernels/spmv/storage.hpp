// What a plan's products read, in whichever format.
#pragma once

#include "kernels/spmv/mirror.hpp"
#include "kernels/spmv/multiply.hpp"
#include "kernels/spmv/partitioned_csr.hpp"
#include "kernels/spmv/row_patterns.hpp"
#include "matrix/convert/converter.hpp"

#include <variant>

namespace lacuna::detail {

template <class Value, class Space, class Index, class Offset>
struct Storage {
  using Matrix = Csr<Value, Space, Index, Offset>;
  using Partitioned = PartitionedCsr<Value, Space, Index, Offset>;
  using Patterned = PatternedCsr<Value, Space, Index, Offset>;

  std::variant<Partitioned, Patterned, Ell<Value, Space, Index>, Dia<Value, Space, Index>, Sell<Value, Space, Index>,
               Bsr<Value, Space, Index, Offset>, SlicedDia<Value, Space, Index>>
      layout;
  SpmvReport report;
  Mirror mirror = Mirror::none;

  /// For the values that are stored now. May wait for `exec`.
  void look_for_mirror(const ExecutionSpaceOf<Space>& exec) {
    if (const auto* const diagonals = std::get_if<Dia<Value, Space, Index>>(&layout)) {
      mirror = find_mirror(exec, *diagonals);
      report.mirrored = mirror != Mirror::none;
    }
  }

  /// A must have the original pattern. Work may still be running on `exec` afterwards.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Matrix& A) {
    const auto update = [&]<class Layout>(Layout& stored) {
      if constexpr (std::is_same_v<Layout, Partitioned> || std::is_same_v<Layout, Patterned>) {
        stored.matrix = A;
      } else {
        copy_values(exec, A, stored);
      }
    };
    std::visit(update, layout);
    look_for_mirror(exec);
  }
};

/// The product in whichever format is stored. It is defined beside the plan's `apply`, and enqueues on `exec`.
template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply_stored(const ExecutionSpaceOf<Space>& exec, const Storage<Value, Space, Index, Offset>& storage,
                     Product<Scalar, Space> product);

/// Picks a storage for a valid matrix and builds it. The options must have passed `resolve_options`. Waits for `exec`.
template <class Value, class Space, class Index, class Offset>
Storage<Value, Space, Index, Offset> make_storage(const ExecutionSpaceOf<Space>& exec,
                                                  const Csr<Value, Space, Index, Offset>& A,
                                                  const SpmvOptions& options);

}  // namespace lacuna::detail
