// A Solver or a Preconditioner behind an object of PETSc's, built again or refreshed as its matrix changes.
#pragma once

#include "bindings/petsc/mirror.hpp"
#include "bindings/petsc/settings.hpp"
#include "bindings/petsc/vectors.hpp"

#include <sstream>

namespace lacuna::petsc {

inline PetscObjectId id_of(MatNullSpace space) {
  PetscObjectId id = 0;
  if (space != nullptr) check(PetscObjectGetId(as_object(space), &id));
  return id;
}

template <class Built>
class Method {
 public:
  explicit Method(MPI_Comm of_object) : comm(of_object) {}

  distributed::Communicator comm;
  Settings settings;
  std::optional<Built> built;
  VecPair vectors;
  std::function<void(const SolveProgress&)> monitor;

  /// `tree` is that of a solver, and `more` goes to the constructor. Returns whether it has built anew.
  template <class... More>
  bool follow(Mat A, const Config& tree, c::Storage storage, const Operator<Scalar, Space>& product,
              const More&... more) {
    start_kokkos();
    MatNullSpace near_null_space = nullptr;
    check(MatGetNearNullSpace(A, &near_null_space));
    const auto wanted = std::tuple(Settings{tree, settings.dimensions, settings.coordinates}, id_of(near_null_space),
                                   static_cast<bool>(product));
    try {
      const Mirror::Change change = mirror_.follow(comm, A, storage);
      const bool is_kept = built && change != Mirror::Change::pattern && wanted == built_from_;
      if (comm.sum(std::int64_t{!is_kept}) == 0 && (change == Mirror::Change::none || refresh())) return false;
      built.reset();
      const Dense<Scalar, Space> modes = settings.near_null_space(comm, A);
      built.emplace(Exec(), mirror_.matrix(), Settings::with_block_size(tree, A),
                    SolverInputs<Scalar, Space>{
                        .near_null_space = modes, .fixed_values = true, .monitor = monitor, .product = product},
                    more...);
    } catch (...) {
      reset();
      throw;
    }
    built_from_ = wanted;
    ++set_ups_;
    return true;
  }

  void distrust_matrix() { mirror_.distrust(); }
  bool has_product() const { return std::get<bool>(built_from_); }

  void reset() {
    built.reset();
    mirror_ = {};
    vectors = {};
  }

  /// `details` has whole lines.
  void view(PetscViewer viewer, const std::string& details) const {
    PetscBool is_text = PETSC_FALSE;
    check(PetscObjectTypeCompare(as_object(viewer), PETSCVIEWERASCII, &is_text));
    if (is_text == PETSC_FALSE) return;
    std::istringstream lines(detail::message("Lacuna ", lacuna_version_string(), " on ", Exec::name(), ", with ",
                                             mirror_.shares_values() ? "PETSc's own values" : "a copy of the matrix",
                                             "\nset-ups: ", set_ups_, ", refreshes of the values: ", refreshes_, '\n',
                                             details));
    for (std::string line; std::getline(lines, line);) check(PetscViewerASCIIPrintf(viewer, "  %s\n", line.c_str()));
  }

 private:
  /// Returns false after a bad pivot, which another choice may not meet.
  bool refresh() {
    try {
      built->update_values(Exec(), mirror_.matrix());
    } catch (const PivotError&) {
      return false;
    }
    ++refreshes_;
    return true;
  }

  Mirror mirror_;
  std::tuple<Settings, PetscObjectId, bool> built_from_;
  std::int64_t set_ups_ = 0;
  std::int64_t refreshes_ = 0;
};

}  // namespace lacuna::petsc
