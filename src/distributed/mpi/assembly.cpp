#include "device/instantiate.hpp"
#include "distributed/mpi/messages.hpp"
#include "distributed/mpi/spread_matrix.hpp"
#include "distributed/row_assembly.hpp"
#include "matrix/assemble/indices.hpp"

#include <lacuna/distributed/assembly_plan.hpp>

namespace lacuna::distributed {

template <class Scalar, class Space, class Index, class Offset>
struct AssemblyPlan<Scalar, Space, Index, Offset>::State {
  std::int64_t count;
  detail::RowAssembly<Scalar, Space, Index, Offset> assembly;
  std::optional<detail::SpreadBlocks<Scalar, Space, Index, Offset>> result = {};
};

template <class Scalar, class Space, class Index, class Offset>
AssemblyPlan<Scalar, Space, Index, Offset>::AssemblyPlan(const ExecutionSpaceOf<Space>& exec, const Partition& rows,
                                                         const Partition& cols,
                                                         const InputVector<std::int64_t, Space>& row_indices,
                                                         const InputVector<std::int64_t, Space>& columns,
                                                         const InputVector<Scalar, Space>& values) {
  using namespace detail;
  constexpr const char* call = "distributed::AssemblyPlan";
  const auto check = [&] {
    require_same_ranks(call, rows.communicator(), cols.communicator());
    const auto count = static_cast<std::int64_t>(row_indices.view().size());
    require_extent(call, "columns", columns.view().size(), count, "the length of row_indices");
    require_extent(call, "values", values.view().size(), count, "the length of row_indices");
    require_indices_below(call, exec, "row", row_indices.view().data(), count, rows.global_size());
    require_indices_below(call, exec, "column", columns.view().data(), count, cols.global_size());
    return count;
  };
  const Ranks& ranks = rows.communicator();
  const std::int64_t count =
      ranks.together(check, message("a matrix of ", rows.global_size(), " x ", cols.global_size()));
  ranks.together([&] {
    const GlobalEntries<Space> entries{row_indices.view(), columns.view()};
    state_ = std::make_shared<State>(State{count, {exec, rows, rows.resized(cols.local_size()), entries}});
    state_->assembly.update_values(exec, values.view().data());
    state_->result.emplace(exec, state_->assembly.result);
  });
}

template <class Scalar, class Space, class Index, class Offset>
const Matrix<Scalar, Space, Index, Offset>& AssemblyPlan<Scalar, Space, Index, Offset>::matrix() const {
  return state_->result->whole;
}

template <class Scalar, class Space, class Index, class Offset>
void AssemblyPlan<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                               const InputVector<Scalar, Space>& values) {
  matrix().communicator().together([&] {
    detail::require_extent("distributed::AssemblyPlan::update_values", "values", values.view().size(), state_->count,
                           "one for each original entry");
    state_->assembly.update_values(exec, values.view().data());
    state_->result->split_values(exec);
  });
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class AssemblyPlan<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::distributed
