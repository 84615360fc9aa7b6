#include "device/instantiate.hpp"
#include "distributed/mpi/coupling.hpp"
#include "distributed/mpi/spread_matrix.hpp"
#include "kernels/spmv/multiply.hpp"

namespace lacuna::distributed {

/// For the work between `begin` and `end`. The neighbours wait for this rank's messages whatever happens to it.
template <class Work>
static std::exception_ptr failure_of(const Work& work) {
  try {
    work();
  } catch (...) {
    return std::current_exception();
  }
  return nullptr;
}

template <class Scalar, class Space, class Index, class Offset>
class SpmvPlan<Scalar, Space, Index, Offset>::State final : public detail::OperatorModel<Scalar, Space>,
                                                            public detail::PlanState<Space> {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Input = Vector<const Scalar, Space>;
  using Output = Vector<Scalar, Space>;
  using Whole = Matrix<Scalar, Space, Index, Offset>;

  using Spread = detail::SpreadBlocks<Scalar, Space, Index, Offset>;
  using Coupling = detail::Coupling<Scalar, Space, Index, Offset>;

  Whole matrix;
  Communicator ranks;  ///< Of the first matrix, on which the halo travels. A later one may have another duplicate.
  bool agrees;
  bool transposed;
  ExchangeReport report;
  std::optional<Coupling> coupling;  ///< Unless the rank has no neighbours.
  lacuna::SpmvPlan<Scalar, Space, Index, Offset> local;

  /// It does not communicate.
  State(const Exec& exec, const Whole& A, const detail::Neighbors& neighbors, const SpmvOptions& options,
        const ExchangeOptions& exchange)
      : matrix(A),
        ranks(A.communicator()),
        agrees(exchange.agree_on_arguments),
        transposed(options.operation != Operation::none),
        report{detail::choose_transfer(exchange.transfer, detail::is_gpu<Exec>), neighbors.count()},
        coupling(couple(exec, neighbors, options)),
        local(exec, A.local_block(), left_for_local_block(options)) {
    this->parts.push_back(&detail::PlanAccess::state(local));
    if (!coupling) return;
    this->parts.push_back(&coupling->plan_state());
    report.sent_bytes = coupling->sent() * sizeof(Scalar);
    report.received_bytes = coupling->received() * sizeof(Scalar);
    report.extra_bytes = coupling->bytes();
    local_dots_ = detail::allocate<Scalar>(exec, "lacuna::distributed::dots", 2);
  }

  void multiply(const Exec& exec, Scalar alpha, const Input& x, Scalar beta, const Output& y,
                experimental::SpmvFusion<Scalar, Space> fusion = {}) {
    if (!coupling) return local.apply(exec, alpha, x, beta, y, fusion);
    const detail::PendingDots<Scalar> dots{fusion.u.view().data(), local_dots_.data(), fusion.dots.view().data()};
    if (dots.totals != nullptr && coupling->changes_y()) fusion.dots = local_dots_;
    coupling->begin(exec, x.data());
    const auto failure = failure_of([&] { local.apply(exec, alpha, x, beta, y, fusion); });
    coupling->end(exec, alpha, fusion.weights.view().data(), y.data(), dots);
    if (failure) std::rethrow_exception(failure);
  }

  /// It does not communicate.
  void hold_vectors(const Exec& exec, std::int64_t count) {
    held_vectors_ = 0;
    if (coupling && count > 0) coupling->hold_vectors(exec, count);
  }

  /// With room for that many. Returns what the local product has thrown.
  std::exception_ptr multiply_held(const Exec& exec, Scalar alpha, const detail::AnyVectors<const Scalar, Space>& x,
                                   Scalar beta, const detail::AnyVectors<Scalar, Space>& y,
                                   const detail::SeveralFusion<Scalar, Space>& fusion) {
    if (coupling) coupling->begin(exec, x);
    const auto failure =
        failure_of([&] { detail::PlanAccess::multiply_several(local, exec, alpha, x, beta, y, fusion); });
    if (coupling) coupling->end(exec, alpha, fusion.weights, y);
    return failure;
  }

  /// The first product with so many vectors allocates, so the ranks agree on how that went.
  bool multiply_several(const Exec& exec, Scalar alpha, const detail::AnyVectors<const Scalar, Space>& x, Scalar beta,
                        const detail::AnyVectors<Scalar, Space>& y,
                        const detail::SeveralFusion<Scalar, Space>& fusion) override {
    const bool is_new = x.count != held_vectors_;
    if (is_new) ranks.together([&] { hold_vectors(exec, x.count); });
    const auto failure = multiply_held(exec, alpha, x, beta, y, fusion);
    is_new ? ranks.agree(failure) : Ranks().agree(failure);
    held_vectors_ = x.count;
    return true;
  }

  void replace_matrix(const Exec& exec, const Whole& A) {
    ranks.together([&] { Spread(A).require_pattern_of("distributed::SpmvPlan::update_values", Spread(matrix)); });
    matrix = A;
    ranks.together([&] {
      local.update_values(exec, A.local_block());
      if (coupling) coupling->update_values(exec, A);
    });
  }

  std::int64_t rows() const override { return local.rows(); }
  std::int64_t cols() const override { return local.cols(); }
  void apply(const Exec& exec, const Input& x, const Output& y) override { multiply(exec, Scalar(1), x, Scalar(0), y); }

  /// The ghosts' part is added after the local product, so the weights must not be y.
  bool apply_fused(const Exec& exec, Scalar alpha, const Input& x, Scalar beta, const Output& y,
                   const experimental::SpmvFusion<Scalar, Space>& fusion) override {
    multiply(exec, alpha, x, beta, y, fusion);
    return true;
  }

  /// The rows of the transpose lie on many ranks.
  bool survey_rows(const Exec& exec, Scalar* largest, Scalar* sums) override {
    if (transposed) return false;
    detail::survey_rows(exec, matrix.local_block(), largest, sums);
    if (coupling) coupling->survey_rows(exec, largest, sums);
    return true;
  }
  detail::PlanState<Space>* plan_state() override { return this; }

  bool takes(const detail::AnyMatrix<Scalar, Space>& A) const override {
    return dynamic_cast<const Spread*>(A.spread().get()) != nullptr;
  }
  void update_values(detail::Refresh<Scalar, Space>& refresh) override {
    replace_matrix(refresh.exec, dynamic_cast<const Spread&>(*refresh.matrix.spread()).whole);
  }

 private:
  std::optional<Coupling> couple(const Exec& exec, const detail::Neighbors& neighbors,
                                 const SpmvOptions& options) const {
    if (report.neighbors == 0) return std::nullopt;
    // Under a limit the ghost block takes only what it must, so that it cannot crowd out what the local block must.
    const bool limited = options.max_extra_bytes != SpmvOptions().max_extra_bytes;
    const SpmvOptions for_ghosts{.in_place = options.in_place,
                                 .format = limited ? Format::csr : Format::automatic,
                                 .operation = options.operation,
                                 .expected_products = options.expected_products,
                                 .max_extra_bytes = options.max_extra_bytes,
                                 .fixed_values = options.fixed_values};
    return std::optional<Coupling>(std::in_place, exec, matrix, neighbors, for_ghosts, report.transfer);
  }

  SpmvOptions left_for_local_block(SpmvOptions options) const {
    if (coupling) options.max_extra_bytes -= std::min(options.max_extra_bytes, coupling->bytes());
    return options;
  }

  Output local_dots_;
  std::int64_t held_vectors_ = 0;  ///< For a solver, and the same on all ranks.
};

template <class Scalar, class Space, class Index, class Offset>
SpmvPlan<Scalar, Space, Index, Offset>::SpmvPlan(const ExecutionSpaceOf<Space>& exec,
                                                 const Matrix<Scalar, Space, Index, Offset>& A,
                                                 const SpmvOptions& options, const ExchangeOptions& exchange) {
  const detail::Neighbors neighbors = detail::find_neighbors(A.column_partition(), A.ghost_columns());
  const char* const product = options.operation == Operation::none        ? "A"
                              : options.operation == Operation::transpose ? "the transpose"
                                                                          : "the conjugate transpose";
  state_ = A.communicator().together(
      [&] { return std::make_shared<State>(exec, A, neighbors, options, exchange); },
      detail::message("a plan for ", product, exchange.agree_on_arguments ? "" : " without agree_on_arguments"),
      A.row_partition().first());
}

template <class Scalar, class Space, class Index, class Offset>
void SpmvPlan<Scalar, Space, Index, Offset>::apply(const ExecutionSpaceOf<Space>& exec, Scalar alpha,
                                                   const InputVector<Scalar, Space>& x, Scalar beta,
                                                   const OutputVector<Scalar, Space>& y) const {
  const auto& A = state_->matrix;
  const auto check = [&] {
    detail::check_vectors("distributed::SpmvPlan::apply", rows(), cols(), x.view(), y.view(), A.local_block().values(),
                          A.ghost_block().values());
  };
  if (state_->agrees) {
    state_->ranks.together(check);
  } else {
    check();
  }
  state_->multiply(exec, alpha, x.view(), beta, y.view());
}

template <class Scalar, class Space, class Index, class Offset>
void SpmvPlan<Scalar, Space, Index, Offset>::apply_to_several(const ExecutionSpaceOf<Space>& exec, Scalar alpha,
                                                              const detail::AnyVectors<const Scalar, Space>& x,
                                                              Scalar beta,
                                                              const detail::AnyVectors<Scalar, Space>& y) const {
  using namespace detail;
  constexpr const char* call = "distributed::SpmvPlan::apply";
  const auto prepare = [&] {
    require_size(call, "x", x.length, x.count, cols(), x.count);
    require_size(call, "y", y.length, y.count, rows(), x.count);
    if (overlap(x, y)) throw ShapeError(message(call, ": y overlaps x"));
    for (const auto& block : {state_->matrix.local_block(), state_->matrix.ghost_block()}) {
      if (overlap(block.values().data(), block.values().size(), y.data, span_of(y)))
        throw ShapeError(message(call, ": y overlaps the values of the matrix"));
    }
    state_->hold_vectors(exec, x.count);
  };
  state_->agrees ? state_->ranks.together(prepare, message("a product with ", x.count, " vectors")) : prepare();
  if (x.count == 0) return;
  const auto failure = state_->multiply_held(exec, alpha, x, beta, y, {});
  state_->agrees ? state_->ranks.agree(failure) : Ranks().agree(failure);
}

template <class Scalar, class Space, class Index, class Offset>
void SpmvPlan<Scalar, Space, Index, Offset>::update_values(const ExecutionSpaceOf<Space>& exec,
                                                           const Matrix<Scalar, Space, Index, Offset>& A) {
  state_->replace_matrix(exec, A);
}

template <class Scalar, class Space, class Index, class Offset>
Index SpmvPlan<Scalar, Space, Index, Offset>::rows() const {
  return state_->local.rows();
}

template <class Scalar, class Space, class Index, class Offset>
Index SpmvPlan<Scalar, Space, Index, Offset>::cols() const {
  return state_->local.cols();
}

template <class Scalar, class Space, class Index, class Offset>
const SpmvReport& SpmvPlan<Scalar, Space, Index, Offset>::report() const {
  return state_->local.report();
}

template <class Scalar, class Space, class Index, class Offset>
const ExchangeReport& SpmvPlan<Scalar, Space, Index, Offset>::exchange_report() const {
  return state_->report;
}

template <class Scalar, class Space, class Index, class Offset>
Operator<Scalar, Space> SpmvPlan<Scalar, Space, Index, Offset>::to_operator() const {
  auto product = detail::OperatorAccess::from_model(state_, Operator<Scalar, Space>());
  const Partition* sides[] = {&state_->matrix.row_partition(), &state_->matrix.column_partition()};
  product.set_partitions(*sides[state_->transposed], *sides[!state_->transposed]);
  return product;
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template class SpmvPlan<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::distributed
