// A libFuzzer target for all that parses text: files, plain or gzip, and the names of generators. Any input must be
// read within its declared size or refused with a line, and must read alike wherever the blocks of the file end.
#include "harness.hpp"
#include "io/text/body_parser.hpp"

#include <lacuna/error.hpp>
#include <lacuna/generator.hpp>

#include <algorithm>
#include <cstring>

namespace lacuna::detail {
namespace {

constexpr std::size_t block_bytes = std::size_t{2} << 20U;

struct Outcome {
  bool accepted = false;
  std::vector<std::int32_t> rows = {};
  std::vector<std::int32_t> columns = {};
  std::string value_bytes = {};

  bool operator==(const Outcome&) const = default;
};

template <class Real>
Outcome read_entries(InputFile& file, std::optional<FileSymmetry> symmetry) {
  const ParsedHeader header = parse_header(file, symmetry);
  const int width = header.field == FileField::complex ? 2 : 1;
  const bool coordinate = header.layout == FileLayout::coordinate;
  BodyParser<Real> parser(file, header, width == 2);
  Outcome outcome{true};
  std::vector<Real> values;
  while (const std::int64_t tasks = parser.start_block()) {
    for (std::int64_t task = 0; task < tasks; ++task) parser.parse(task);
    const std::int64_t needed = parser.settle_block();
    require(parser.capacity_for(needed) >= needed, "the capacity holds what was read");
    outcome.rows.resize(coordinate ? needed : 0);
    outcome.columns.resize(outcome.rows.size());
    values.resize(needed * width);
    for (std::int64_t task = 0; task < tasks; ++task) {
      parser.store(task, outcome.rows.data(), outcome.columns.data(), values.data());
    }
  }
  parser.finish();
  parser.check_triangles(outcome.rows.data(), outcome.columns.data());
  const auto within = [](const std::vector<std::int32_t>& indices, std::int64_t size) {
    return std::all_of(indices.begin(), indices.end(), [=](std::int32_t index) { return index >= 0 && index < size; });
  };
  require(within(outcome.rows, header.rows) && within(outcome.columns, header.cols), "indices are within the size");
  require(header.layout == FileLayout::list || parser.entries() == header.entries, "the count is the declared one");
  const auto* const bytes = reinterpret_cast<const char*>(values.data());
  outcome.value_bytes.assign(bytes, bytes + values.size() * sizeof(Real));
  return outcome;
}

template <class Real>
Outcome read_text(std::string_view text, std::optional<FileSymmetry> symmetry = {}) {
  try {
    InputFile file(file_with(text), block_bytes);
    return read_entries<Real>(file, symmetry);
  } catch (const ParseError& error) {
    const std::string_view what = error.what();
    require(error.line() >= 1, "an error has a line");
    require(std::all_of(what.begin(), what.end(), [](char each) { return each >= ' ' && each <= '~'; }),
            "a message is one printable line");
    return {};
  }
}

/// Comments that make the first block end `into` bytes after them.
std::string padding(std::size_t into) {
  std::string text(block_bytes - into, 'x');
  for (std::size_t start = 0; start + 2 < text.size(); start += block_bytes / 4) {
    text[start] = '%';
    if (start > 0) text[start - 1] = '\n';
  }
  text.back() = '\n';
  return text;
}

void exercise(std::string_view text) {
  const Outcome outcome = read_text<double>(text);
  const std::size_t choice = std::hash<std::string_view>()(text);
  if (choice % 4 == 0) require(!read_text<float>(text).accepted || outcome.accepted, "double holds what float does");
  if (choice % 4 == 2) {
    const auto symmetry = static_cast<FileSymmetry>(choice / 4 % 4);
    const Outcome told = read_text<double>(text, symmetry);
    require(symmetry != FileSymmetry::general || !outcome.accepted || told == outcome, "general changes no value");
  }
  // Signatures count at the start only.
  if (choice % 64 == 1 && text.starts_with('%') && text.find('\0') == std::string_view::npos) {
    require(read_text<double>(padding(choice / 64 % text.size()).append(text)) == outcome, "blocks do not matter");
  }
  try {
    const Generator generator = parse_generator(text);
    require(generator.size >= 1 && std::ranges::min(generator.cubes) >= 1, "a generator has a size");
  } catch (const ArgumentError& error) {
    require(std::strchr(error.what(), '\n') == nullptr, "a message is one line");
  }
}

}  // namespace
}  // namespace lacuna::detail

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer sets the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  lacuna::detail::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
