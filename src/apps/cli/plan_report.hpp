// What `info` and `spmv` say of a plan.
#pragma once

#include "apps/common/report.hpp"

#include <lacuna/spmv_options.hpp>

#include <string>

namespace lacuna::apps {

/// Each field's name starts with `prefix`.
inline void describe_plan(const SpmvReport& plan, const std::string& prefix, Report& report) {
  report.add(prefix + "format", std::string(to_string(plan.format)));
  report.add(prefix + "variant", std::string(to_string(plan.variant)));
  if (plan.format == Format::dia) report.add(prefix + "mirrored", plan.mirrored);
  report.add(prefix + "reason", plan.reason);
  report.add(prefix + "split_rows", plan.split_rows);
  report.add(prefix + "extra_bytes", plan.extra_bytes);
  for (const SpmvCandidate& candidate : plan.candidates) {
    const std::string name(to_string(candidate.format));
    if (candidate.seconds > 0) {
      report.add(prefix + "timed_seconds." += name, candidate.seconds);
    } else {
      report.add(prefix + "traffic_bytes." += name, candidate.traffic_bytes);
    }
  }
}

}  // namespace lacuna::apps
