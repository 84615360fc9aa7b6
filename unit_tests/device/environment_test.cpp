// What the library makes of the host's files and variables.
#include "device/backend/gpu_aware_mpi.hpp"
#include "device/backend/host_memory.hpp"
#include "device/backend/visible_devices.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace lacuna::test {
namespace {

/// Sets a variable, or removes it for a null value, while it lives.
class Variable {
 public:
  Variable(const char* name, const char* value) : name_(name) {
    if (const char* const before = std::getenv(name)) before_ = before;
    set(value);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { set(before_ ? before_->c_str() : nullptr); }

  void set(const char* value) const { value != nullptr ? setenv(name_, value, 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

TEST(Environment, OnlyCrayMpichIsTakenAtItsVariablesWord) {
  constexpr const char* cray = "MPI VERSION    : CRAY MPICH version 8.1.25.17 (ANL base 3.4a2)";
  const Variable enabled("MPICH_GPU_SUPPORT_ENABLED", "1");
  EXPECT_EQ(detail::mpi_reads_gpu_memory("Open MPI v4.1.4, package: Debian OpenMPI"), std::nullopt);
  EXPECT_EQ(detail::mpi_reads_gpu_memory("MPICH Version:\t3.4.2"), std::nullopt);
  EXPECT_EQ(detail::mpi_reads_gpu_memory(cray), true);
  for (const char* const off : {"0", static_cast<const char*>(nullptr)}) {
    enabled.set(off);
    EXPECT_EQ(detail::mpi_reads_gpu_memory(cray), false);
  }
}

TEST(Environment, GpusAreNumberedAsKokkosNumbersThem) {
  using Addresses = std::vector<std::string>;
  const Addresses all = {"0000:07:00.0", "0000:0f:00.0", "0000:47:00.0", "0000:4e:00.0"};
  const Variable visible("KOKKOS_VISIBLE_DEVICES", nullptr);
  EXPECT_EQ(detail::as_kokkos_numbers_them(all), all);
  visible.set("3,1");
  EXPECT_EQ(detail::as_kokkos_numbers_them(all), (Addresses{all[3], all[1]}));
  visible.set("2,4");
  EXPECT_EQ(detail::as_kokkos_numbers_them(all), Addresses{all[2]});
}

TEST(Environment, TheCacheOfZfsCountsAsFreeDownToItsFloor) {
  const auto root = std::filesystem::path(testing::TempDir()) / ("lacuna_root_" + std::to_string(getpid()));
  const auto write = [&](const char* name, const std::string& text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  const auto write_cache = [&](const std::string& size) {
    write("proc/spl/kstat/zfs/arcstats",
          "9 1 0x01 147 39984 1609989890 154836914265905\nname type data\nc 4 7\nc_min 4 2000\nc_max 4 99999\nsize 4 " +
              size + "\ncompressed_size 4 5\n");
  };
  write("proc/meminfo", "MemTotal: 900 kB\nMemFree: 1 kB\nMemAvailable: 10 kB\n");
  EXPECT_EQ(detail::free_host_bytes(root), 10240);
  write_cache("1500");
  EXPECT_EQ(detail::free_host_bytes(root), 10240);
  write_cache("52000");
  EXPECT_EQ(detail::free_host_bytes(root), 60240);

  write("proc/self/cgroup", "0::/job\n");
  write("sys/fs/cgroup/job/memory.max", "30000\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 5\n");
  EXPECT_EQ(detail::free_host_bytes(root), 29000);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace lacuna::test
