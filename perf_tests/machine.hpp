// What a run's figures were measured on.
#pragma once

#include "cli/session.hpp"

namespace lacuna::perf {

/// Adds the machine, the binding, the build and the measured copy bandwidth of `Space` to Google Benchmark's context.
template <class Space>
void describe_machine(const cli::Session& session);

}  // namespace lacuna::perf
