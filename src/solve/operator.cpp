#include "base/message.hpp"
#include "device/backend/side_copies.hpp"
#include "device/instantiate.hpp"
#include "device/overlap.hpp"
#include "matrix/formats/fingerprint.hpp"

#include <lacuna/error.hpp>
#include <lacuna/operator.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Space>
class FunctionModel final : public OperatorModel<Scalar, Space> {
 public:
  using Function = typename Operator<Scalar, Space>::Function;

  FunctionModel(std::int64_t rows, std::int64_t cols, Function function)
      : rows_(rows), cols_(cols), function_(std::move(function)) {}

  std::int64_t rows() const override { return rows_; }
  std::int64_t cols() const override { return cols_; }
  void apply(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& x,
             const Vector<Scalar, Space>& y) override {
    function_(exec, x, y);
  }

 private:
  std::int64_t rows_;
  std::int64_t cols_;
  Function function_;
};

/// A few numbers are summed fastest from host memory, even by an MPI that can read a GPU's.
template <class Scalar, class Space>
struct SumOverRanks {
  using Exec = ExecutionSpaceOf<Space>;
  using Staged = Vector<Scalar, StagingSpace<Exec>>;

  Partition rows;
  Staged staged = allocate_view<Staged>(Exec(), "lacuna::distributed::staged_sums", is_gpu<Exec> ? 1024 : 0);

  void operator()(const Exec& exec, const Vector<Scalar, Space>& sums) const {
    if constexpr (!is_gpu<Exec>) {
      sum_in_place(exec, sums.data(), sums.size());
    } else {
      for (std::size_t first = 0; first < sums.size(); first += staged.size()) {
        const std::size_t count = std::min(staged.size(), sums.size() - first);
        const Vector<Scalar, Space> on_device(sums.data() + first, count);
        const Staged on_host(staged.data(), count);
        Kokkos::deep_copy(exec, on_host, on_device);
        sum_in_place(exec, on_host.data(), count);
        Kokkos::deep_copy(exec, on_device, on_host);
      }
    }
  }

  void sum_in_place(const Exec& exec, Scalar* sums, std::size_t count) const {
    exec.fence("lacuna::distributed::sum");
    rows.ranks().sum_each(std::span(reinterpret_cast<RealOf<Scalar>*>(sums), is_complex<Scalar> ? 2 * count : count));
  }
};

}  // namespace detail

template <class Scalar, class Space>
Operator<Scalar, Space>::Operator(std::int64_t rows, std::int64_t cols, Function function) {
  if (rows < 0 || cols < 0)
    throw ArgumentError(detail::message("Operator: the size ", rows, " x ", cols, " is negative"));
  if (!function) throw ArgumentError("Operator: the function is empty");
  model_ = std::make_shared<detail::FunctionModel<Scalar, Space>>(rows, cols, std::move(function));
}

template <class Scalar, class Space>
void Operator<Scalar, Space>::apply(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& x,
                                    const OutputVector<Scalar, Space>& y) const {
  constexpr const char* call = "Operator::apply";
  detail::together(agreement_hook_, [&] {
    detail::require_extent(call, "x", x.view().size(), cols(), "one for each column");
    detail::require_extent(call, "y", y.view().size(), rows(), "one for each row");
    if (detail::overlap(x.view(), y.view())) throw ShapeError(detail::message(call, ": y overlaps x"));
  });
  if (model_) model_->apply(exec, x.view(), y.view());
}

template <class Scalar, class Space>
void Operator<Scalar, Space>::refresh(const char* call, const ExecutionSpaceOf<Space>& exec,
                                      const detail::AnyMatrix<Scalar, Space>& A) {
  detail::Refresh<Scalar, Space> round{call, exec, A};
  detail::together(agreement_hook_, [&] {
    if (!detail::OperatorAccess::takes(*this, A)) {
      throw ArgumentError(
          detail::message(call, ": a plan was given as const, or has no update_values for this type of matrix"));
    }
    if constexpr (is_compiled<Scalar, std::int32_t, detail::WidestOffset<Scalar, std::int32_t>>) {
      A.visit([&](const auto& block) { round.matrix = {detail::identified(exec, block), A.spread()}; });
    }
  });
  detail::together(agreement_hook_, [&] {
    round.visit(model_.get());
    exec.fence("lacuna::update_values");
  });
}

template <class Scalar, class Space>
void Operator<Scalar, Space>::set_partitions(const Partition& of_rows, const Partition& of_columns) {
  partitions_ = std::make_shared<std::pair<Partition, Partition>>(of_rows, of_columns);
  if (of_rows.ranks().size() == 1) return;
  dot_hook_ = detail::SumOverRanks<Scalar, Space>{of_rows};
  agreement_hook_ = [of_rows](const std::exception_ptr& failure, const std::string& settings) {
    of_rows.ranks().agree(failure, settings, of_rows.first());
  };
}

#define INSTANTIATE(Scalar, Space) template class Operator<Scalar, Space>;
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna
