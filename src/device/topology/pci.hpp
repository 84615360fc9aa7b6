// How GPUs appear on the PCI bus.
#pragma once

#include <array>
#include <cstdio>
#include <string>

namespace lacuna::detail {

inline std::string pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  std::array<char, 40> text{};
  std::snprintf(text.data(), text.size(), "%04x:%02x:%02x.%x", domain, bus, device, function);
  return text.data();
}

/// Null unless the device is a GPU that computes, which a management controller's display and a switch are not.
inline const char* gpu_maker(unsigned vendor, unsigned device_class) {
  const bool display = device_class >> 8U == 0x03;
  const bool accelerator = device_class >> 8U == 0x12;
  if (vendor == 0x10de && display) return "NVIDIA";
  if (vendor == 0x1002 && (display || accelerator)) return "AMD";
  return vendor == 0x8086 && device_class == 0x0380 ? "Intel" : nullptr;
}

}  // namespace lacuna::detail
