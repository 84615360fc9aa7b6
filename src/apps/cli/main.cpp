#include "commands.hpp"
#include "output_check.hpp"

#include <lacuna/error.hpp>

#include <iostream>

namespace lacuna::apps {
namespace {

enum ExitStatus { done = 0, check_failed = 1, no_result = 3 };

Report run_command(Arguments& arguments, const Session& session) {
  session.ranks_of_job().together([&] {
    // Rank 0 alone opens matrices and vectors.
    if (session.rank == 0) check_output(arguments);
    arguments.config = arguments.solve.load();
  });
  if (arguments.command == Command::options) return run_options();
  session.start_kokkos();
  switch (arguments.command) {
    case Command::info: return run_info(arguments);
    case Command::convert: return run_convert(arguments);
    case Command::spmv: return run_spmv(arguments, session);
    case Command::spgemm: return run_spgemm(arguments);
    case Command::symgs: return run_symgs(arguments);
    case Command::trsv: return run_trsv(arguments);
    case Command::solve: return run_solve(arguments, session);
    default: return run_topology(arguments, session);
  }
}

/// It looks at the first word alone, since MPI must start before the arguments are parsed.
bool runs_on_ranks(int argc, char** argv) {
  const std::string_view command = argc > 1 ? argv[1] : "";
  return command == "spmv" || command == "solve" || command == "topology";
}

ExitStatus run(int argc, char** argv, const Session& session) {
  auto arguments = parse_arguments(argc, argv);
  if (!arguments) return done;
  if (session.ranks > 1 && !runs_on_ranks(argc, argv)) {
    throw ArgumentError("only spmv, solve and topology run on several ranks, and this was started on " +
                        std::to_string(session.ranks));
  }
  const Report report = run_command(*arguments, session);
  if (session.rank > 0) return done;
  std::ostream& out = arguments->writes_to_standard_output() ? std::cerr : std::cout;
  out << (arguments->json ? report.to_json() : report.to_text()) << std::flush;
  if (!out) throw FileError("standard output: cannot write");
  if (!report.unconverged().empty()) std::cerr << "lacuna: " << report.unconverged() << '\n';
  if (report.check_failed()) return check_failed;
  if (report.overflowed()) std::cerr << "lacuna: " << Report::overflow_cause << '\n';
  return report.unconverged().empty() && !report.overflowed() ? done : no_result;
}

}  // namespace
}  // namespace lacuna::apps

int main(int argc, char** argv) {
  using namespace lacuna::apps;
  return run_program(
      "lacuna", [&](const Session& session) { return run(argc, argv, session); }, runs_on_ranks(argc, argv));
}
