// What a run's figures were measured on.
#pragma once

namespace lacuna::perf {

/// Adds the processors, the build and the measured copy bandwidth of `Space` to Google Benchmark's context.
template <class Space>
void describe_machine();

}  // namespace lacuna::perf
