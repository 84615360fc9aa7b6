// Benchmarks that end their process as a peer's fault does. The one argument names the JSON file.
#include "supervisor.hpp"

#include <csignal>
#include <cstdlib>
#include <vector>

int main(int argc, char** argv) {
  using namespace lacuna::perf;
  if (argc != 2) return 2;
  std::string output = std::string("--benchmark_out=") + argv[1];
  std::vector<char*> flags = {argv[0], output.data()};
  benchmark::Initialize(&argc, flags.data());
  if (const auto status = supervise(argv[1])) return *status;

  bool spoilt = false;
  const auto add = [&](const char* name, void (*fault)(bool&)) {
    const auto run = [&spoilt, fault](benchmark::State& state) {
      if (spoilt) std::raise(SIGKILL);
      fault(spoilt);
      while (state.KeepRunning()) continue;
    };
    register_supervised(name, run)->Iterations(1);
  };
  add("killed_first", [](bool&) { std::raise(SIGKILL); });
  add("sound", [](bool&) {});
  add("killed", [](bool&) { std::raise(SIGKILL); });
  add("exits", [](bool&) { std::_Exit(0); });
  add("spoils_the_next", [](bool& flag) { flag = true; });
  add("victim", [](bool&) {});
  add("killed_last", [](bool&) { std::raise(SIGKILL); });
  run_supervised();
  return 0;
}
