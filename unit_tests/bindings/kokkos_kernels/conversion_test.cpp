// Sharing matrices with Kokkos Kernels.
#include "support/plain.hpp"
#include "support/tools.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/kokkos_kernels.hpp>
#include <lacuna/spmv_plan.hpp>

namespace lacuna::test {
namespace {

template <class Native, class Foreign>
bool share_arrays(const Native& A, const Foreign& B) {
  return static_cast<const void*>(A.offsets().data()) == B.graph.row_map.data() &&
         A.columns().data() == B.graph.entries.data() && A.values().data() == B.values.data() &&
         A.offsets().size() == B.graph.row_map.size() && A.columns().size() == B.graph.entries.size() &&
         A.values().size() == B.values.size();
}

template <class Matrix>
struct Sharing : MatrixTest<Matrix> {
  using Unsigned = std::make_unsigned_t<typename Matrix::offset_type>;
};
TYPED_TEST_SUITE(Sharing, AllMatrices, MatrixName);

TYPED_TEST(Sharing, BothWaysCopyAndLaunchNothing) {
  const auto A = this->matrix(this->random(1).banded(30, 50));
  const Events events = record([&] {
    const auto own_offsets = as_kokkos_kernels(A);
    const auto unsigned_offsets = as_kokkos_kernels<typename TestFixture::Unsigned>(A);
    static_assert(std::is_same_v<typename decltype(unsigned_offsets)::size_type, typename TestFixture::Unsigned>);
    static_assert(std::is_same_v<decltype(as_csr(unsigned_offsets)), TypeParam>);
    EXPECT_TRUE(share_arrays(A, own_offsets) && share_arrays(A, unsigned_offsets));
    EXPECT_TRUE(share_arrays(as_csr(own_offsets), own_offsets) && share_arrays(as_csr(unsigned_offsets), own_offsets));
    EXPECT_EQ(std::pair(own_offsets.numRows(), own_offsets.numCols()), std::pair(30, 50));
  });
  EXPECT_TRUE(events.allocations.empty() && events.kernels.empty() && events.copies.empty());
}

TYPED_TEST(Sharing, TheArraysLiveAsLongAsEitherMatrix) {
  const PlainCsr plain = this->random(2).banded(40, 30);
  const Events events = record([&] {
    auto foreign = as_kokkos_kernels<typename TestFixture::Unsigned>(this->matrix(plain));
    EXPECT_EQ(foreign.graph.row_map.use_count(), 1);
    const auto back = as_csr(foreign);
    foreign = {};
    EXPECT_EQ(std::tuple(back.offsets().use_count(), back.columns().use_count(), back.values().use_count()),
              std::tuple(1, 1, 1));
    EXPECT_EQ(to_plain(back), plain);
  });
  EXPECT_EQ(events.held_bytes, 0);
}

TYPED_TEST(Sharing, AWholeTypeMayBeAskedForEvenAnUnmanagedOne) {
  using Unmanaged = KokkosSparse::CrsMatrix<typename TestFixture::Scalar, int, typename TestFixture::Space::device_type,
                                            Kokkos::MemoryTraits<Kokkos::Unmanaged>, typename TestFixture::Unsigned>;
  const PlainCsr plain = this->random(3).banded(9, 9);
  const auto A = this->matrix(plain);
  const Unmanaged foreign = as_kokkos_kernels<Unmanaged>(A);
  EXPECT_EQ(to_plain(as_csr(foreign)), plain);
}

TYPED_TEST(Sharing, EmptyMatricesKeepTheirSize) {
  EXPECT_EQ(to_plain(as_csr(decltype(as_kokkos_kernels(TypeParam()))())), PlainCsr());
  const PlainCsr plain{2, 3, {0, 0, 0}};
  EXPECT_EQ(to_plain(as_csr(as_kokkos_kernels(this->matrix(plain)))), plain);
}

TYPED_TEST(Sharing, BlocksHaveTheSameLayoutInBoth) {
  const PlainCsr plain = this->random(4).blocked(12, 3);
  const auto A = to_bsr(this->exec, this->matrix(plain), {.block_size = 3});
  const auto foreign = as_kokkos_kernels<typename TestFixture::Unsigned>(A);
  EXPECT_TRUE(share_arrays(A, foreign) && share_arrays(as_bsr(foreign), foreign));
  EXPECT_EQ(std::tuple(foreign.numRows(), foreign.numCols(), foreign.blockDim()), std::tuple(12, 12, 3));
  EXPECT_EQ(to_plain(to_csr(this->exec, as_bsr(foreign))), plain);

  const auto ragged = to_bsr(this->exec, this->matrix(plain), {.block_size = 5});
  EXPECT_TRUE(
      throws<ShapeError>([&] { return as_kokkos_kernels(ragged); }, {"as_kokkos_kernels", "36 x 36", "40 x 40"}));
}

TYPED_TEST(Sharing, APlanRefusesTheUnsortedRowsThatKokkosKernelsAllows) {
  const auto foreign = as_kokkos_kernels(this->matrix({2, 2, {0, 1, 3}, {0, 1, 0}, {1, 2, 3}}));
  EXPECT_TRUE(throws<StructureError>([&] { return SpmvPlan(this->exec, as_csr(foreign)); }, {"row 1"}));
}

#ifdef LACUNA_ENABLE_CUDA
TEST(SharingUnifiedMemory, CountsAsTheDevices) {
  using Unified = KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Kokkos::Cuda, Kokkos::SharedSpace>, void, int>;
  const Unified::row_map_type::non_const_type offsets("offsets", 2);
  const Unified::index_type columns("columns", 1);
  const Unified::values_type values("values", 1);
  offsets(1) = 1;
  values(0) = 3;
  const Csr<double> A = as_csr(Unified("A", 1, 1, 1, values, offsets, columns));
  const auto y = upload<double, DefaultSpace>(Numbers{0});
  SpmvPlan(Kokkos::Cuda(), A).apply(Kokkos::Cuda(), upload<double, DefaultSpace>(Numbers{2}), y);
  EXPECT_EQ(download(y), Numbers{6});
}
#endif

}  // namespace
}  // namespace lacuna::test
