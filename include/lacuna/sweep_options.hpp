// What a caller can ask of a TriangularSolve or a GaussSeidel, and what they say of themselves.
#pragma once

#include <lacuna/detail/option.hpp>
#include <lacuna/operation.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace lacuna {

/// The schedules of a solve or a sweep. Every variant runs on every backend and gives the same result to rounding.
enum class SweepVariant {
  automatic,
  polled,      ///< One launch on a copy sorted by level, in which a row waits for the values it needs. Suits GPUs.
  pipelined,   ///< The same, but a team keeps to a strip of consecutive rows. Suits many levels on GPUs.
  tiled,       ///< One launch with no copy: a team takes consecutive rows, one to a lane. Suits chains of rows on GPUs.
  row_blocks,  ///< One launch with no copy: a thread walks consecutive rows. Suits CPUs.
  by_level,    ///< A launch for each level or colour, on a sorted copy. Nothing spins.
};

enum class Triangle { lower, upper };

/// With `unit` the diagonal counts as ones, whether it is stored or not.
enum class Diagonal { stored, unit };

struct TriangularOptions {
  /// The part of A that is used, named as it lies in A, before `operation`.
  Triangle triangle = Triangle::lower;
  Diagonal diagonal = Diagonal::stored;
  /// A transposed plan stores the transpose of A.
  Operation operation = Operation::none;
  SweepVariant variant = SweepVariant::automatic;
  /// A promise that the values change only through `update_values`. Without it, a plan that keeps a copy reads the
  /// values in each call to look for a change.
  bool fixed_values = false;
};

/// `natural` takes the rows by their index. `multicolor` takes them by colour, which is faster but changes the
/// iterates.
enum class Order { natural, multicolor };

/// A symmetric sweep is a forward one and then a backward one.
enum class Direction { forward, backward, symmetric };

std::string_view to_string(Direction direction);
std::string_view to_string(Order order);
std::string_view to_string(SweepVariant variant);
/// Throws ArgumentError.
SweepVariant parse_sweep_variant(std::string_view name);

struct GaussSeidelOptions {
  Order order = Order::natural;
  Direction direction = Direction::symmetric;
  int sweeps = 1;
  double relaxation = 1;
  SweepVariant variant = SweepVariant::automatic;
  bool fixed_values = false;

  detail::Options declared() {
    return {
        {"order", &order, "In which a forward sweep takes the rows"},
        {"direction", &direction, "Of each sweep. CG needs symmetric ones."},
        {"sweeps", &sweeps, "How many an application makes", {0}},
        {"relaxation", &relaxation, "Any other than 1 gives SOR, or SSOR if the sweeps are symmetric", {0, 2, true}},
        {"variant", &variant, "The schedule. Multicolour order runs by_level."},
        {"fixed_values", &fixed_values, "A promise that the values change only through update_values"}};
  }
};

/// A row's level is one more than the highest among the rows that it needs, so the rows of a level are independent.
struct LevelReport {
  std::int64_t levels = 0;
  double parallelism = 0;  ///< The mean number of rows in a level.
};

struct TriangularReport {
  SweepVariant variant = SweepVariant::automatic;
  std::string reason = {};  ///< Why, in words for people.
  std::int64_t levels = 0;  ///< As in LevelReport.
  double parallelism = 0;
  std::int64_t extra_bytes = 0;  ///< The memory that the plan holds beside the matrix once it is built.
};

struct GaussSeidelReport {
  SweepVariant variant = SweepVariant::automatic;
  std::string reason = {};
  LevelReport forward = {};  ///< In multicolour order, a level is a colour.
  LevelReport backward = {};
  std::int64_t colors = 0;  ///< 0 in natural order.
  std::int64_t extra_bytes = 0;
};

}  // namespace lacuna
