// cuSPARSE at its best: each CSR algorithm after preprocessing, and sliced ELL and BSR where the padding is moderate.
#include "peers/cusparse.hpp"
#include "spmv.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/error.hpp>

namespace lacuna::perf {
namespace {

using namespace cusparse;

/// `call(function, last_argument)` passes a product's arguments to one of the three functions that take them.
template <class Call, class Size, class Preprocess, class Multiply>
Prepared prepare(const Call& call, Size buffer_size, Preprocess preprocess, bool preprocesses, Multiply multiply) {
  std::size_t bytes = 0;
  call(buffer_size, &bytes);
  const auto workspace = allocate_workspace(bytes);
  if (preprocesses) call(preprocess, workspace.data());
  return {[=] { call(multiply, workspace.data()); }, static_cast<std::int64_t>(bytes)};
}

template <class Scalar>
struct Cusparse {
  using Problem = SpmvProblem<Scalar, DefaultSpace>;
  static constexpr cudaDataType type = type_of<Scalar>;
  static constexpr Scalar one = 1;
  static constexpr Scalar zero = 0;

  Handle handle;

  static std::shared_ptr<cusparseDnMatDescr> describe_all(const Vector<Scalar>& vectors, const Problem& problem) {
    const auto length = static_cast<std::int64_t>(vectors.size()) / problem.vectors;
    cusparseDnMatDescr_t descriptor = nullptr;
    require(cusparseCreateDnMat(&descriptor, length, problem.vectors, problem.by_rows ? problem.vectors : length,
                                vectors.data(), type, problem.by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
    return {descriptor, cusparseDestroyDnMat};
  }

  Prepared one_vector(const Matrix& matrix, const Problem& problem, cusparseSpMVAlg_t algorithm) const {
    const auto call = [context = handle, matrix, algorithm, x = describe(problem.x), y = describe(problem.y)](
                          auto function, auto last) {
      require(function(context.get(), plain, &one, matrix.get(), x.get(), &zero, y.get(), type, algorithm, last));
    };
    return prepare(call, cusparseSpMV_bufferSize, cusparseSpMV_preprocess, algorithm != CUSPARSE_SPMV_SELL_ALG1,
                   cusparseSpMV);
  }

  Prepared several_vectors(const Problem& problem, cusparseSpMMAlg_t algorithm) const {
    const auto call = [context = handle, matrix = describe(problem.A), algorithm, x = describe_all(problem.x, problem),
                       y = describe_all(problem.y, problem)](auto function, auto last) {
      require(
          function(context.get(), plain, plain, &one, matrix.get(), x.get(), &zero, y.get(), type, algorithm, last));
    };
    return prepare(call, cusparseSpMM_bufferSize, cusparseSpMM_preprocess, true, cusparseSpMM);
  }

  Prepared sell(const Problem& problem) const {
    const Stored A = store(problem.A, true);
    if (!A.matrix) return {};
    auto prepared = one_vector(A.matrix, problem, CUSPARSE_SPMV_SELL_ALG1);
    prepared.extra_bytes += A.bytes;
    return prepared;
  }

  Prepared bsr(const Problem& problem) const {
    const auto A = to_bsr(Kokkos::Cuda(), problem.A, {.padding_limit = 1.25});
    if (A.rows() % A.block_size() != 0 || A.cols() % A.block_size() != 0) return {};
    // This is 6% faster on fem3 than the generic interface.
    cusparseMatDescr_t raw = nullptr;
    require(cusparseCreateMatDescr(&raw));
    const std::shared_ptr<cusparseMatDescr> general(raw, cusparseDestroyMatDescr);
    const auto multiply =
        std::get < std::is_same_v<Scalar, float> ? 0 : 1 > (std::pair(&cusparseSbsrmv, &cusparseDbsrmv));
    return {[context = handle, A, general, multiply, problem] {
              require(multiply(context.get(), CUSPARSE_DIRECTION_ROW, plain, A.block_rows(), A.block_cols(), A.blocks(),
                               &one, general.get(), A.values().data(), A.offsets().data(), A.columns().data(),
                               A.block_size(), problem.x.data(), &zero, problem.y.data()));
            },
            A.bytes()};
  }
};

}  // namespace

template <class Scalar>
std::vector<SpmvImplementation<Scalar, DefaultSpace>> cusparse_spmv(bool several) {
  using Peer = Cusparse<Scalar>;
  using Problem = typename Peer::Problem;
  const Peer peer{make_handle()};

  const auto spmm = [&](cusparseSpMMAlg_t algorithm) {
    return [=](const Problem& problem) { return peer.several_vectors(problem, algorithm); };
  };
  const auto csr = [&](cusparseSpMVAlg_t algorithm) {
    return [=](const Problem& problem) { return peer.one_vector(describe(problem.A), problem, algorithm); };
  };
  const auto unless_padded = [&](Prepared (Peer::*converting)(const Problem&) const) {
    return [=](const Problem& problem) {
      try {
        return (peer.*converting)(problem);
      } catch (const PaddingError&) {
        return Prepared{};
      }
    };
  };
  if (several) {
    return {{"cusparse-spmm-alg1", spmm(CUSPARSE_SPMM_CSR_ALG1)},
            {"cusparse-spmm-alg2", spmm(CUSPARSE_SPMM_CSR_ALG2)},
            {"cusparse-spmm-alg3", spmm(CUSPARSE_SPMM_CSR_ALG3)}};
  }
  return {{"cusparse-csr-alg1", csr(CUSPARSE_SPMV_CSR_ALG1)},
          {"cusparse-csr-alg2", csr(CUSPARSE_SPMV_CSR_ALG2)},
          {"cusparse-sell", unless_padded(&Peer::sell)},
          {"cusparse-bsr", unless_padded(&Peer::bsr)}};
}

#define INSTANTIATE(Scalar, Space) template std::vector<SpmvImplementation<Scalar, Space>> cusparse_spmv<Scalar>(bool);
LACUNA_PERF_SCALARS(INSTANTIATE, DefaultSpace)

}  // namespace lacuna::perf
