// The one-shot product on arrays that break the rules of their format. x and y lie between margins that show a stray
// access, and the wildest indices would end the process.
#include "kernels/spgemm/plain_algebra.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/spmv.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct BadArrays : MatrixTest<Matrix> {
  using Space = typename Matrix::memory_space;
  static constexpr int margin = 64;
  static constexpr double marker = 1e30;

  Random numbers = this->random(1);
  const PlainCsr plain = family("stencil27:6", numbers);
  const Matrix A = this->matrix(plain);
  const int size = plain.rows;

  /// Returns whether the fault showed, as an error or a NaN.
  template <class Other>
  bool multiply_safely(const Other& B) const {
    Numbers padded(size + 2 * margin, marker);
    std::fill_n(padded.begin() + margin, size, 1);
    const auto x = this->vector(padded);
    const auto y = this->vector(padded);
    const std::pair inside(margin, margin + size);
    try {
      spmv(this->exec, B, Kokkos::subview(x, inside), Kokkos::subview(y, inside));
    } catch (const StructureError&) {
      EXPECT_EQ(download(y), padded);
      return true;
    }
    const Numbers result = download(y);
    EXPECT_EQ(std::ranges::count(result, Number(marker)), 2 * margin);
    EXPECT_EQ(std::ranges::count_if(result, [](Number value) { return std::abs(value) > 1e20; }), 2 * margin);
    return std::ranges::any_of(result, [](Number value) { return std::isnan(value.real()); });
  }

  /// A copy with 1 added to all but the padding.
  template <class View>
  static auto one_based(const View& view) {
    auto all = download<std::int64_t>(view);
    for (std::int64_t& index : all) index += index >= 0 ? 1 : 0;
    return upload<typename View::non_const_value_type, Space>(all);
  }

  /// A copy with one element replaced.
  template <class View>
  static auto with(const View& view, int index) {
    auto all = download<std::int64_t>(view);
    all[all.size() / 2] = index;
    return upload<typename View::non_const_value_type, Space>(all);
  }
};
TYPED_TEST_SUITE(BadArrays, DoubleMatrices, MatrixName);

TYPED_TEST(BadArrays, OneBasedArraysShowInEveryFormat) {
  using Space = typename TestFixture::Space;
  const auto& A = this->A;
  const int n = this->size;
  const auto up = [](const auto& view) { return TestFixture::one_based(view); };
  const TypeParam csr(n, n, up(A.offsets()), up(A.columns()), A.values());
  EXPECT_TRUE(this->multiply_safely(csr));
  if constexpr (std::is_same_v<Space, HostSpace>) {
    const auto y = this->vector(Numbers(n));
    EXPECT_TRUE(throws<StructureError>([&] { spmv(this->exec, csr, this->vector(Numbers(n)), y); }, {"one-based"}));
  }

  const auto coo = to_coo(this->exec, A);
  const auto ell = to_ell(this->exec, A);
  const Ell<double, Space> bad_ell(n, n, ell.width(), up(ell.columns()), ell.values());
  EXPECT_TRUE(this->multiply_safely(bad_ell));
  for (const CooOrder order : {CooOrder::any, CooOrder::sorted}) {
    const Coo<double, Space> bad_coo(n, n, up(coo.row_indices()), up(coo.columns()), coo.values(), order);
    EXPECT_TRUE(this->multiply_safely(bad_coo));
    EXPECT_TRUE(this->multiply_safely(Hyb<double, Space>(ell, bad_coo)));
  }
  const auto sell = to_sell(this->exec, A);
  EXPECT_TRUE(this->multiply_safely(Sell<double, Space>(n, n, sell.slice_height(), up(sell.slice_offsets()),
                                                        up(sell.row_order()), up(sell.columns()), sell.values())));
  const auto bsr = to_bsr(this->exec, A, {.block_size = 3});
  EXPECT_TRUE(this->multiply_safely(Bsr<double, Space>(n, n, 3, up(bsr.offsets()), up(bsr.columns()), bsr.values())));
}

TYPED_TEST(BadArrays, OneBadIndexReachesNothingOutside) {
  using Space = typename TestFixture::Space;
  const auto& A = this->A;
  const int n = this->size;
  const auto coo = to_coo(this->exec, A);
  const auto ell = to_ell(this->exec, A);
  const auto dia = to_dia(this->exec, A);
  for (const int index : {-2, -40, 20000, INT32_MAX, INT32_MIN, 1431655766}) {
    SCOPED_TRACE(index);
    const auto bad = [&](const auto& view) { return TestFixture::with(view, index); };
    const auto shows = [&](const auto& B) { return this->multiply_safely(B); };
    EXPECT_TRUE(shows(TypeParam(n, n, bad(A.offsets()), A.columns(), A.values())));
    EXPECT_TRUE(shows(TypeParam(n, n, A.offsets(), bad(A.columns()), A.values())));
    EXPECT_TRUE(shows(Coo<double, Space>(n, n, coo.row_indices(), bad(coo.columns()), A.values(), CooOrder::sorted)));
    shows(Coo<double, Space>(n, n, bad(coo.row_indices()), coo.columns(), A.values(), CooOrder::sorted));
    EXPECT_TRUE(shows(Ell<double, Space>(n, n, ell.width(), bad(ell.columns()), ell.values())));
    shows(Dia<double, Space>(n, n, bad(dia.offsets()), dia.values()));
    for (const int height : {5, 32}) {
      const auto sell = to_sell(this->exec, A, {.slice_height = height});
      const auto sliced = [&](const auto& offsets, const auto& order, const auto& columns) {
        return shows(Sell<double, Space>(n, n, height, offsets, order, columns, sell.values()));
      };
      EXPECT_TRUE(sliced(bad(sell.slice_offsets()), sell.row_order(), sell.columns()));
      sliced(sell.slice_offsets(), bad(sell.row_order()), sell.columns());
      EXPECT_TRUE(sliced(sell.slice_offsets(), sell.row_order(), bad(sell.columns())));
    }
    for (const int block : {3, 20}) {
      const auto bsr = to_bsr(this->exec, A, {.block_size = block});
      EXPECT_TRUE(shows(Bsr<double, Space>(n, n, block, bad(bsr.offsets()), bsr.columns(), bsr.values())));
      EXPECT_TRUE(shows(Bsr<double, Space>(n, n, block, bsr.offsets(), bad(bsr.columns()), bsr.values())));
    }
  }
}

}  // namespace
}  // namespace lacuna::test
