// What a run's description says of MKL, in a build that has found it.
#pragma once

#include <string>

namespace lacuna::perf {

std::string mkl_version();

}  // namespace lacuna::perf
