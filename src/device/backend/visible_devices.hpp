// How Kokkos numbers the GPUs.
#pragma once

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace lacuna::detail {

/// Those of the driver's devices that KOKKOS_VISIBLE_DEVICES lists, in its order. Kokkos's device numbers count these.
inline std::vector<std::string> as_kokkos_numbers_them(const std::vector<std::string>& devices) {
  const char* const variable = std::getenv("KOKKOS_VISIBLE_DEVICES");
  if (variable == nullptr) return devices;
  std::vector<std::string> listed;
  std::istringstream numbers(variable);
  for (int number = 0; numbers >> number && number >= 0 && number < std::ssize(devices);) {
    listed.push_back(devices[number]);
    if (numbers.peek() == ',') numbers.ignore();
  }
  return listed;
}

}  // namespace lacuna::detail
