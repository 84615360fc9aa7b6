// The names of formats and kernel variants.
#include "text/message.hpp"

#include <lacuna/error.hpp>
#include <lacuna/spmv_options.hpp>

#include <array>

namespace lacuna {
namespace {

// Both in the order of the enumerators.
constexpr std::array<std::string_view, 10> format_names = {"auto", "csr", "coo", "ell",       "dia",
                                                           "sell", "hyb", "bsr", "short_csr", "sliced_dia"};
constexpr std::array<std::string_view, 6> variant_names = {
    "automatic", "tiled", "row_blocks", "row_per_thread", "lane_per_element", "segmented"};

template <class Names, class Enumeration>
std::string_view name_in(const Names& names, Enumeration value) {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names[index] : "unknown";
}

}  // namespace

std::string_view to_string(Format format) { return name_in(format_names, format); }
std::string_view to_string(SpmvVariant variant) { return name_in(variant_names, variant); }

Format parse_format(std::string_view name) {
  std::string known;
  for (std::size_t i = 0; i < format_names.size(); ++i) {
    if (format_names[i] == name) return static_cast<Format>(i);
    known += detail::message(i == 0 ? "" : ", ", format_names[i]);
  }
  throw ArgumentError(detail::message("there is no format ", detail::quote(name), "; the formats are ", known));
}

}  // namespace lacuna
