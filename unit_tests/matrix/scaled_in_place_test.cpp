// The formats whose padding is zero, after a caller has scaled their values.
#include "kernels/spgemm/plain_algebra.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/spmv.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct ScaledInPlace : MatrixTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;

  static Numbers factors() {
    Numbers all = {-1, 2, -0.5, 0, -0.0};
    if (is_complex<Scalar>) all.insert(all.end(), {{0, 1}, {0, -1}, {-1, 1}, {-2, -2}});
    return all;
  }

  static Numbers scaled(Numbers values, Number factor) {
    for (Number& value : values) value = is_complex<Scalar> ? value * factor : value * factor.real();
    return values;
  }

  template <class Padded>
  void scale(const Padded& B, Number factor) const {
    Kokkos::deep_copy(B.values(), this->vector(scaled(download(B.values()), factor)));
  }

  template <class Padded>
  PlainCsr back(const Padded& B) const {
    return to_plain(to_csr<typename Matrix::offset_type>(this->exec, B));
  }

  template <class Check>
  void for_dia_and_bsr(const PlainCsr& plain, const Check& check) const {
    check(to_dia(this->exec, this->matrix(plain)));
    check(to_bsr(this->exec, this->matrix(plain), {.block_size = 3}));
  }
};
TYPED_TEST_SUITE(ScaledInPlace, AllMatrices, MatrixName);

TYPED_TEST(ScaledInPlace, EntriesStayEntriesAndPaddingStaysPadding) {
  auto random = this->random(1);
  PlainCsr plain = family("stencil7:4", random);
  ASSERT_EQ(plain.values.size(), 352);
  plain.values[5] = 0;
  plain.values[100] = -0.0;
  for (const Number factor : this->factors()) {
    this->for_dia_and_bsr(plain, [&](const auto& B) {
      this->scale(B, factor);
      const PlainCsr expected = with_values(plain, this->scaled(plain.values, factor));
      EXPECT_TRUE(same(this->back(B), expected)) << factor;
      EXPECT_TRUE(same(this->back(copy_to<typename TestFixture::Space>(this->exec, B)), expected)) << factor;
    });
  }
}

TYPED_TEST(ScaledInPlace, PaddingStillMakesNoNan) {
  for (const Number factor : this->factors()) {
    this->for_dia_and_bsr({3, 3, {0, 1, 2, 4}, {0, 1, 0, 1}, {1, 2, 0, 4}}, [&](const auto& B) {
      this->scale(B, factor);
      const auto y = this->vector(Numbers(3));
      spmv(this->exec, B, this->vector({NAN, 1, 1}), y);
      EXPECT_EQ(download(y)[1], 2.0 * factor);
      EXPECT_TRUE(std::isnan(download(y)[2].real()));
    });
  }
}

TYPED_TEST(ScaledInPlace, NewValuesBringTheirOwnPattern) {
  const PlainCsr other = {2, 2, {0, 1, 2}, {0, 1}, {0, 0}};
  this->for_dia_and_bsr({2, 2, {0, 2, 2}, {0, 1}, {1, 2}}, [&](const auto& B) {
    update_values(this->exec, this->matrix(other), B);
    this->scale(B, -1);
    EXPECT_EQ(this->back(B), other);
  });
}

TYPED_TEST(ScaledInPlace, WrappedArraysListNoZeroOfEitherSign) {
  using Wrapped = Dia<typename TestFixture::Scalar, typename TestFixture::Space>;
  const Wrapped B(3, 3, this->indices({0}), this->vector({0.0, 5, -0.0}));
  EXPECT_EQ(this->back(B), (PlainCsr{3, 3, {0, 0, 1, 1}, {1}, {5}}));
  this->scale(B, -1);
  EXPECT_EQ(this->back(B), (PlainCsr{3, 3, {0, 0, 1, 1}, {1}, {-5}}));

  const auto bits = upload<std::uint8_t, typename TestFixture::Space>(std::vector{4, 0});
  const auto with_bits = [&](int bytes) {
    return Wrapped(3, 3, B.offsets(), B.values(), Kokkos::subview(bits, std::pair(0, bytes)));
  };
  EXPECT_EQ(this->back(with_bits(1)), (PlainCsr{3, 3, {0, 0, 1, 2}, {1, 2}, {-5, 0}}));
  EXPECT_TRUE(throws<ShapeError>([&] { return with_bits(2); }, {"entry_bits has 2", "needs 1"}));
}

}  // namespace
}  // namespace lacuna::test
