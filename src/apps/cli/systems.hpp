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
  const auto run = [&]<class System>(std::type_identity<System>, auto& inputs) {
    Report report;
    System system(inputs, report);
    command(system, report);
    if (const auto warning = session.crowding()) report.add_list("warnings", {*warning});
    return report;
  };
#ifdef LACUNA_ENABLE_MPI
  if (session.world) {
    SpreadInputs inputs(arguments, *session.world);
    return inputs.types.run(
        [&](auto types) { return run(std::type_identity<SpreadSystem<decltype(types)>>(), inputs); });
  }
#endif
  Inputs inputs(arguments);
  return inputs.with_types([&](auto types) { return run(std::type_identity<WholeSystem<decltype(types)>>(), inputs); });
}

}  // namespace lacuna::apps
