#include "commands.hpp"

#include <lacuna/error.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <iostream>
#include <new>

namespace lacuna::cli {
namespace {

enum ExitStatus { done = 0, check_failed = 1, bad_input = 2, not_converged = 3 };

Report run_command(const Arguments& arguments) {
  // Kokkos's advice on thread binding would drown the one line that names a fault.
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
  switch (arguments.command) {
    case Command::info: return run_info(arguments);
    case Command::convert: return run_convert(arguments);
    case Command::spmv: return run_spmv(arguments);
    case Command::spgemm: return run_spgemm(arguments);
    case Command::symgs: return run_symgs(arguments);
    case Command::trsv: return run_trsv(arguments);
    case Command::solve: return run_solve(arguments);
  }
  return {};
}

ExitStatus run(int argc, char** argv) {
  const auto arguments = parse_arguments(argc, argv);
  if (!arguments) return done;
  const Report report = run_command(*arguments);
  std::ostream& out = arguments->writes_to_standard_output() ? std::cerr : std::cout;
  out << (arguments->json ? report.to_json() : report.to_text()) << std::flush;
  if (!out) throw FileError("standard output: cannot write");
  if (!report.unconverged().empty()) std::cerr << "lacuna: " << report.unconverged() << '\n';
  if (report.check_failed()) return check_failed;
  return report.unconverged().empty() ? done : not_converged;
}

ExitStatus refuse(std::string cause) {
  std::replace(cause.begin(), cause.end(), '\n', ' ');
  std::cerr << "lacuna: " << cause << '\n';
  return bad_input;
}

}  // namespace
}  // namespace lacuna::cli

int main(int argc, char** argv) {
  try {
    return lacuna::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    return lacuna::cli::refuse("out of host memory");
  } catch (const std::exception& error) {
    return lacuna::cli::refuse(error.what());
  }
}
