#include "support/tools.hpp"

#include <lacuna/pool.hpp>

#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
  lacuna::set_pool_limit(lacuna::test::usual_pool_limit);
  return RUN_ALL_TESTS();
}
