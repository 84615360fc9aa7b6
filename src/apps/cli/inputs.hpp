// Opens the files and generators that the command line names, in one process or on several ranks.
#pragma once

#include "arguments.hpp"
#include "progress.hpp"
#include "type_choice.hpp"

#include <lacuna/error.hpp>
#include <lacuna/generator.hpp>
#include <lacuna/read.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace lacuna::apps {

/// A file whose header has been read, or a generator, or neither if it has no name. A file can be read once.
template <class Reader>
struct Input {
  std::optional<std::string> name;
  const char* label = "";  ///< What messages call a vector.
  std::optional<Reader> file = {};
  std::optional<Generator> generator = {};
};

template <class Reader>
struct Inputs {
  const Arguments& arguments;
  Kokkos::Timer since_opening;
  Progress progress;
  TypeChoice types{arguments};
  Input<Reader> matrix{arguments.matrix};
  Input<Reader> second_matrix{arguments.second_matrix};
  Input<Reader> mask{arguments.mask};
  Input<Reader> x{arguments.x, "x"};
  Input<Reader> b{arguments.b, "b"};
  Input<Reader> null_space{arguments.null_space, "the null space"};
  Input<Reader> near_null{arguments.near_null, "the near-null space"};
  Input<Reader> coordinates{arguments.coordinates, "the coordinates"};
  Input<Reader> fields{arguments.fields, "the fields"};

  /// Only distributed::FileReader takes a communicator.
  template <class... Communicator>
  explicit Inputs(const Arguments& given, const Communicator&... comm) : arguments(given) {
    constexpr std::string_view prefix = "gen:";
    const auto show = [this](std::int64_t done, std::int64_t declared) { progress.reading(done, declared); };
    const ReadOptions for_matrices{.progress = show, .symmetry = arguments.symmetry};
    for (Input<Reader>* const input : {&matrix, &second_matrix, &mask}) {
      if (!input->name) continue;
      if (input->name->starts_with(prefix)) {
        input->generator = parse_generator(input->name->substr(prefix.size()));
      } else {
        types.note_matrix(input->file.emplace(comm..., *input->name, for_matrices).header());
      }
    }
    if (arguments.command == Command::solve && !b.name && matrix.file && matrix.file->header().has_vector_after)
      b.name = matrix.name;
    for (Input<Reader>* const input : {&x, &b, &null_space, &near_null, &coordinates, &fields}) {
      if (!input->name) continue;
      const ReadOptions for_vectors{.label = input->label, .prefers_vectors = true};
      types.note_vector(input->file.emplace(comm..., *input->name, for_vectors).header());
    }
  }

  /// The rows of the matrix for each row of --coordinates, or 1 without those.
  int unknowns_per_point(std::int64_t rows) const {
    const std::int64_t points = coordinates.file ? coordinates.file->header().rows : rows;
    if (points == rows) return 1;
    if (points == 0 || rows % points != 0 || rows / points > 6) {
      throw ShapeError(coordinates.name.value() + ": there are " + std::to_string(points) + " nodes, but the " +
                       std::to_string(rows) +
                       " rows of the matrix are not 1 to 6 for each; leave out the nodes that were eliminated");
    }
    return static_cast<int>(rows / points);
  }
};

/// Loads a WholeSystem or a SpreadSystem, and returns the report after `command(system, report)` has added to it.
template <template <class> class System, class Opened, class Command>
Report run_on(Opened inputs, const Command& command) {
  return inputs.types.run([&](auto types) {
    Report report;
    const System<decltype(types)> system(inputs, report);
    command(system, report);
    return report;
  });
}

}  // namespace lacuna::apps
