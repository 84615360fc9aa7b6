// What a run's figures were measured on.
#pragma once

#include "apps/common/session.hpp"

namespace lacuna::perf {

/// Adds the machine, the binding, the build and the measured copy bandwidth of `Space` to Google Benchmark's context.
template <class Space>
void describe_machine(const apps::Session& session);

}  // namespace lacuna::perf
