// The commands. Each throws lacuna::Error for bad input.
#pragma once

#include "apps/common/report.hpp"
#include "apps/common/session.hpp"
#include "arguments.hpp"

namespace lacuna::apps {

Report run_info(const Arguments& arguments);
Report run_convert(const Arguments& arguments);
Report run_spmv(const Arguments& arguments, const Session& session);
Report run_spgemm(const Arguments& arguments);
Report run_symgs(const Arguments& arguments);
Report run_trsv(const Arguments& arguments);
Report run_solve(const Arguments& arguments, const Session& session);
Report run_options();
Report run_topology(const Arguments& arguments, const Session& session);

}  // namespace lacuna::apps
