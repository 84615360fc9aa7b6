#include "device/backend/side_copies.hpp"
#include "device/instantiate.hpp"
#include "distributed/messages.hpp"

#include <lacuna/distributed/operator.hpp>

#include <algorithm>

namespace lacuna {
namespace detail {

/// A few numbers are summed fastest from host memory, even by an MPI that can read a GPU's.
template <class Scalar, class Space>
class SumOverRanks {
 public:
  using Exec = ExecutionSpaceOf<Space>;

  explicit SumOverRanks(distributed::Communicator comm) : comm_(std::move(comm)) {}

  void operator()(const Exec& exec, const Vector<Scalar, Space>& sums) {
    if constexpr (!is_gpu<Exec>) {
      sum_in_place(exec, sums.data(), sums.size());
    } else {
      for (std::size_t first = 0; first < sums.size(); first += staged_.size()) {
        const std::size_t count = std::min(staged_.size(), sums.size() - first);
        const Vector<Scalar, Space> on_device(sums.data() + first, count);
        const Vector<Scalar, StagingSpace<Exec>> on_host(staged_.data(), count);
        Kokkos::deep_copy(exec, on_host, on_device);
        sum_in_place(exec, on_host.data(), count);
        Kokkos::deep_copy(exec, on_device, on_host);
      }
    }
  }

 private:
  void sum_in_place(const Exec& exec, Scalar* sums, std::size_t count) const {
    exec.fence("lacuna::distributed::sum");
    const auto reals = static_cast<int>(is_complex<Scalar> ? 2 * count : count);
    MPI_Datatype type = scalar_datatype(sizeof(RealOf<Scalar>), false);
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, sums, reals, type, MPI_SUM, comm_.get()), "MPI_Allreduce");
  }

  distributed::Communicator comm_;
  Vector<Scalar, StagingSpace<Exec>> staged_ = allocate_view<Vector<Scalar, StagingSpace<Exec>>>(
      Exec(), "lacuna::distributed::staged_sums", is_gpu<Exec> ? 1024 : 0);
};

}  // namespace detail

template <class Scalar, class Space>
Operator<Scalar, Space> distributed::make_operator(const Partition& rows, Operator<Scalar, Space> A) {
  const Communicator& comm = rows.communicator();
  if (comm.size() == 1) return A;
  A.set_dot_hook([sum = std::make_shared<detail::SumOverRanks<Scalar, Space>>(comm)](
                     const ExecutionSpaceOf<Space>& exec, const Vector<Scalar, Space>& sums) { (*sum)(exec, sums); });
  A.set_agreement_hook([comm, first = rows.first()](const std::exception_ptr& failure, const std::string& settings) {
    comm.agree(failure, settings, first);
  });
  return A;
}

#define INSTANTIATE(Scalar, Space) \
  template Operator<Scalar, Space> distributed::make_operator(const Partition&, Operator<Scalar, Space>);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna
