// What the options and the calls of an application ask of a PC or a KSP of the type lacuna.
#pragma once

#include "bindings/petsc/runtime.hpp"

#include <lacuna/distributed/communicator.hpp>
#include <lacuna/solver.hpp>

#include <array>
#include <vector>

namespace lacuna::petsc {

struct Settings {
  Config tree = {};
  int dimensions = 0;
  std::vector<PetscReal> coordinates = {};  ///< As PCSetCoordinates gives them.

  bool operator==(const Settings&) const = default;

  /// Takes the options KIND_config and KIND_set. The type of the last argument, whose name PETSc's macros need, differs
  /// between its releases.
  template <class Items>
  void read_options(const distributed::Communicator& comm, const std::string& kind,
                    Items PetscOptionsObject) {  // NOLINT(readability-identifier-naming)
    std::array<char, PETSC_MAX_PATH_LEN> path{};
    PetscBool is_given = PETSC_FALSE;
    check(PetscOptionsString((kind + "_config").c_str(), "The JSON file of Lacuna's configuration", "", "", path.data(),
                             path.size(), &is_given));
    std::array<char*, 64> words{};
    auto count = static_cast<PetscInt>(words.size());
    check(PetscOptionsStringArray((kind + "_set").c_str(), "KEY=VALUE,... over that file; `lacuna options` lists them",
                                  "", words.data(), &count, nullptr));
    const std::vector<std::string> assignments(words.begin(), words.begin() + count);
    for (PetscInt k = 0; k < count; ++k) check(PetscFree(words[k]));
    if (is_given == PETSC_TRUE) read_tree(comm, path.data());
    for (const std::string& assignment : assignments) tree.set(assignment);
  }

  /// `solver` with the block size of the matrix, unless it says otherwise or its preconditioner has no use for it.
  static Config with_block_size(Config solver, Mat A);

  /// That of the matrix, or else the rigid motions of the coordinates, or else none.
  Dense<Scalar, Space> near_null_space(const distributed::Communicator& comm, Mat A) const;

 private:
  void read_tree(const distributed::Communicator& comm, const std::string& path);
};

/// Makes a PC one of the type lacuna that builds nothing until it is applied, and returns its settings.
const Settings& make_idle(PC pc);

}  // namespace lacuna::petsc
