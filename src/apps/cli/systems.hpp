// Runs a command in one process or over ranks, as the program was started.
#pragma once

#include "apps/common/session.hpp"
#include "whole_system.hpp"

#ifdef LACUNA_ENABLE_MPI
#include "spread_system.hpp"
#endif

namespace lacuna::apps {

/// Returns the report, after `command(system, report)` has added to it.
template <class Command>
Report with_system(const Arguments& arguments, const Session& session, const Command& command) {
  const auto run = [&](const auto& system, Report& report) {
    command(system, report);
    if (const auto warning = session.crowding()) report.add_list("warnings", {*warning});
  };
#ifdef LACUNA_ENABLE_MPI
  if (session.world) {
    return run_on<SpreadSystem>(SpreadInputs(arguments, *session.world), [&](const auto& system, Report& report) {
      system.with_rows_of_file([&] { run(system, report); });
    });
  }
#endif
  return run_on<WholeSystem>(WholeInputs(arguments), run);
}

}  // namespace lacuna::apps
