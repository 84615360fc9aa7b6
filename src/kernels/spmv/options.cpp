#include "kernels/spmv/options.hpp"

#include "base/enumerations.hpp"

namespace lacuna::detail {

static bool has_variant(Format format, SpmvVariant variant) {
  using enum SpmvVariant;
  switch (format) {
    case Format::csr:
    case Format::row_patterns: return variant == tiled || variant == row_blocks;
    case Format::short_csr: return variant == tiled;
    case Format::coo: return variant == segmented;
    case Format::bsr: return variant == row_per_thread || variant == lane_per_element;
    default: return variant == row_per_thread || variant == row_blocks;
  }
}

bool copies_values(Format format) {
  using enum Format;
  return format != automatic && format != csr && format != short_csr && format != row_patterns;
}

SpmvOptions resolve_options(SpmvOptions options) {
  const auto refuse = [](const auto&... parts) { throw ArgumentError(message("SpmvPlan: ", parts...)); };
  const bool transposed =
      options.operation == Operation::transpose || options.operation == Operation::conjugate_transpose;
  if (to_string(options.variant) == "unknown") refuse("there is no variant ", static_cast<int>(options.variant));
  if (to_string(options.format) == "unknown") refuse("there is no format ", static_cast<int>(options.format));
  if (!transposed && options.operation != Operation::none)
    refuse("there is no operation ", static_cast<int>(options.operation));
  if (options.expected_products < 0) refuse("expected_products is ", options.expected_products, ", which is negative");
  if (options.max_extra_bytes < 0) refuse("max_extra_bytes is ", options.max_extra_bytes, ", which is negative");

  const bool forces_variant = options.variant != SpmvVariant::automatic;
  if (options.format == Format::automatic && (options.in_place || forces_variant)) options.format = Format::csr;
  if (options.in_place && options.format != Format::csr)
    refuse("in_place excludes the format ", to_string(options.format));
  if (options.in_place && transposed) refuse("in_place excludes a transposed operation, which keeps a copy");
  if (options.tune && options.format != Format::automatic)
    refuse("tune excludes in_place and a pinned format or variant");
  if (forces_variant && !has_variant(options.format, options.variant)) {
    refuse("the format ", to_string(options.format), " has no variant ", to_string(options.variant));
  }
  if (options.format == Format::coo || options.format == Format::hyb) {
    options.format = Format::csr;
    options.variant = SpmvVariant::automatic;
  }
  options.fixed_values = options.fixed_values || copies_values(options.format);
  return options;
}

}  // namespace lacuna::detail
