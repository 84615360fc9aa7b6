#include "supervisor.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <new>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace lacuna::perf {
namespace {

constexpr int none = -1;

/// Benchmarks are numbered in the order in which they are registered, which is that in which they run.
struct Progress {
  int resumed = none;  ///< The one that ended the process before. Those below it are done.
  bool gives_up = false;
  int running = none;
};

Progress unsupervised;
Progress* progress = &unsupervised;

/// Google Benchmark's JSON from several processes, of which any may have stopped short.
class Results {
 public:
  void take(const std::string& path) {
    std::ostringstream file;
    file << std::ifstream(path).rdbuf();
    const std::string text = file.str();
    std::filesystem::remove(path);
    const std::string opening = "\"benchmarks\": [";
    const std::string closing = "\n    }";
    if (text.find(opening) == std::string::npos) return;
    const std::size_t begin = text.find(opening) + opening.size();
    if (head_.empty()) head_ = text.substr(0, begin);
    const std::size_t last = text.rfind(closing);
    if (last == std::string::npos || last < begin) return;
    if (!runs_.empty()) runs_ += ',';
    runs_.append(text, begin, last + closing.size() - begin);
  }

  void write(const std::string& path) const {
    if (head_.empty()) return;
    std::ofstream file(path);
    if (!(file << head_ << runs_ << "\n  ]\n}\n" << std::flush)) throw std::runtime_error(path + ": cannot write");
  }

 private:
  std::string head_;
  std::string runs_;
};

/// Returns the status that `waitpid` gives.
int wait_for(pid_t process) {
  int status = 0;
  while (waitpid(process, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "waitpid");
  }
  for (const int request : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    if (WIFSIGNALED(status) && WTERMSIG(status) == request) throw std::runtime_error("the benchmarks were interrupted");
  }
  return status;
}

}  // namespace

std::optional<int> supervise(const std::string& path) {
  void* const shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  progress = new (shared) Progress;
  Results results;
  while (true) {
    std::fflush(nullptr);
    const pid_t process = fork();
    if (process < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (process == 0) {
#ifdef __linux__
      prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
      return std::nullopt;
    }
    const int status = wait_for(process);
    results.take(path);
    if (progress->running == none) {
      results.write(path);
      return std::max(WIFEXITED(status) ? WEXITSTATUS(status) : 1, progress->resumed == none ? 0 : 1);
    }
    // The benchmark before may have done the damage, so this one gets a second try in a fresh process.
    *progress = {progress->running, progress->running == progress->resumed};
  }
}

benchmark::internal::Benchmark* register_supervised(const std::string& name,
                                                    const std::function<void(benchmark::State&)>& run) {
  static int registered = 0;
  const int number = registered++;
  const std::string prefix = number < progress->resumed ? "DISABLED_" : "";
  return benchmark::RegisterBenchmark((prefix + name).c_str(), [number, run](benchmark::State& state) {
    if (number == progress->resumed && progress->gives_up) return state.SkipWithError("it ended the process twice");
    progress->running = number;
    run(state);
  });
}

std::size_t run_supervised() {
  const std::size_t matched = benchmark::RunSpecifiedBenchmarks();
  progress->running = none;
  return matched;
}

}  // namespace lacuna::perf
