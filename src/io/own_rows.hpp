// The rows that a rank owns, straight from a file in PETSc's binary format. One process owns them all.
#pragma once

#include "io/open_file.hpp"

#include <lacuna/partition.hpp>

#include <numeric>

namespace lacuna::detail {

/// The global row and the column of a value that `read_own_rows` has listed.
template <class Scalar>
std::pair<std::int64_t, std::int64_t> position_of(const Listed<Scalar>& own, std::int64_t k, const Partition& rows) {
  if (own.rows.size() > 0) return {own.rows(k), own.columns(k)};
  return {rows.first() + k % rows.local_size(), k / rows.local_size()};
}

/// All ranks make this call. The suspects are those of this rank's values alone.
template <class Scalar>
Listed<Scalar> read_own_rows(PetscFile& file, const Partition& rows) {
  const Ranks& ranks = rows.ranks();
  const bool is_sparse = file.header().layout == FileLayout::coordinate;
  const auto lengths =
      ranks.together([&] { return file.read_row_lengths(rows.first(), is_sparse ? rows.local_size() : 0); });
  const std::int64_t entries = std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
  std::vector<std::int64_t> of_each(ranks.size());
  ranks.all_to_all(std::vector<std::int64_t>(ranks.size(), entries), of_each);
  const std::int64_t before = std::accumulate(of_each.begin(), of_each.begin() + ranks.rank(), std::int64_t{0});

  return ranks.together([&] {
    if (is_sparse) file.require_entries(std::accumulate(of_each.begin(), of_each.end(), std::int64_t{0}));
    const std::int64_t count = is_sparse ? entries : rows.local_size() * file.header().cols;
    Listed<Scalar> own{allocate_on_host<std::int32_t>("lacuna::read::entries", entries),
                       allocate_on_host<std::int32_t>("lacuna::read::entries", entries),
                       allocate_on_host<Scalar>("lacuna::read::entries", count)};
    std::int32_t* next = own.rows.data();
    for (auto row = static_cast<std::int32_t>(rows.first()); const std::int32_t length : lengths)
      next = std::fill_n(next, length, row++);
    file.read_columns(before, {own.columns.data(), own.columns.size()});
    constexpr int parts = is_complex<Scalar> ? 2 : 1;
    auto* const numbers = reinterpret_cast<RealOf<Scalar>*>(own.values.data());
    for (const std::int64_t k : is_sparse ? file.read_values(before, entries, parts, numbers)
                                          : file.read_elements(rows.first(), rows.local_size(), parts, numbers)) {
      const auto [row, column] = position_of(own, k, rows);
      for (const std::int64_t key : TinyValues::keys_of(file.header(), row, column))
        own.tiny.suspects.push_back({key, 1});
    }
    own.tiny.sort();
    return own;
  });
}

}  // namespace lacuna::detail
