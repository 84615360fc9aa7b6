#include "apps/common/session.hpp"

#include <lacuna/error.hpp>
#include <lacuna/placement.hpp>
#include <lacuna/threads.hpp>

#ifdef LACUNA_ENABLE_MPI
#include <lacuna/distributed/placement.hpp>
#endif

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <new>
#include <string_view>
#include <thread>

namespace lacuna::apps {
namespace {

constexpr int bad_input = 2;

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Returns the status, or keeps what was thrown.
template <class Work>
int attempt(const Work& work, std::exception_ptr& failure) {
  try {
    return work();
  } catch (...) {
    failure = std::current_exception();
    return bad_input;
  }
}

void print_cause(const std::string& name, const std::exception_ptr& failure) {
  std::string cause;
  try {
    std::rethrow_exception(failure);
  } catch (const std::bad_alloc&) {
    cause = "out of host memory";
  } catch (const std::exception& error) {
    cause = error.what();
  }
  std::replace(cause.begin(), cause.end(), '\n', ' ');
  std::cerr << name + ": " + cause + '\n';
}

void stop_kokkos() {
  if (Kokkos::is_initialized()) Kokkos::finalize();
}

/// How many processes the launcher says that it started. Of a Slurm step with a terminal, only one is at work.
long launched_ranks() {
  for (const char* const name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (environment(name).empty() || (name[0] == 'S' && !environment("SLURM_PTY_PORT").empty())) continue;
    return std::strtol(environment(name).data(), nullptr, 10);
  }
  return 0;
}

/// Each of several processes that cannot reach one another would do, print and write everything.
void refuse_copies(const char* cause) {
  if (launched_ranks() <= 1 || environment("LACUNA_MPI") == "0") return;
  throw ArgumentError("started on " + std::to_string(launched_ranks()) + " ranks, but " + cause +
                      "; LACUNA_MPI=0 runs that many separate copies");
}

#ifdef LACUNA_ENABLE_MPI

/// Starting MPI for one process takes a while, and fails on many login nodes.
bool wants_mpi(bool distributed) {
  if (!environment("LACUNA_MPI").empty()) return environment("LACUNA_MPI") != "0";
  // An MPI may join the tasks of srun through Slurm's own variables. Only starting it tells.
  if (launched_ranks() > 1) return true;
  if (!distributed) return false;
  const auto launchers = {"OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK", "PALS_RANKID"};
  return std::any_of(launchers.begin(), launchers.end(), [](const char* name) { return !environment(name).empty(); });
}

/// While it lives, std::cout and std::cerr take everything and keep nothing.
class Silence : std::streambuf {
 public:
  Silence() = default;
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence() override {
    std::cout.rdbuf(out_);
    std::cerr.rdbuf(error_);
  }

 private:
  int overflow(int character) override { return traits_type::not_eof(character); }

  std::streambuf* out_ = std::cout.rdbuf(this);
  std::streambuf* error_ = std::cerr.rdbuf(this);
};

/// A rank that has failed gives up after a while, since the others may be waiting for it elsewhere.
bool all_arrive(MPI_Comm comm, bool has_failed) {
  using namespace std::chrono;
  const auto deadline = steady_clock::now() + seconds(30);
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(comm, &barrier);
  for (int done = 0; !has_failed || steady_clock::now() < deadline; std::this_thread::sleep_for(milliseconds(1))) {
    if (MPI_Test(&barrier, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS) break;
    if (done != 0) return true;
  }
  return false;
}

int run_on_ranks(const std::string& name, const std::function<int(const Session&)>& body) {
  const distributed::Communicator ending(MPI_COMM_WORLD);
  const Session session{MPI_COMM_WORLD, ending.rank(), ending.size()};
  std::optional<Silence> silence;
  if (session.rank > 0) silence.emplace();
  std::exception_ptr failure;
  const auto run = [&] {
    if (session.ranks == 1)
      refuse_copies("MPI does not join them: use its own launcher, or srun with --mpi=pmix or pmi2");
    return body(session);
  };
  int status = attempt(run, failure);
  if (!all_arrive(ending.get(), failure != nullptr)) {
    silence.reset();
    if (failure) print_cause(name + ", rank " + std::to_string(session.rank), failure);
    MPI_Abort(MPI_COMM_WORLD, bad_input);
  }
  const auto share_failure = [&] {
    ending.agree(failure);
    return status;
  };
  status = attempt(share_failure, failure);
  if (failure) print_cause(name, failure);
  // A launcher may end the job at the first rank that fails, so none leaves before rank 0 has printed.
  std::cout.flush();
  return static_cast<int>(ending.max(status));
}

#endif

}  // namespace

void Session::start_kokkos() const {
  Kokkos::InitializationSettings settings;
  // Kokkos's advice on thread binding would drown the one line that names a fault.
  settings.set_disable_warnings(true);
#ifdef LACUNA_ENABLE_MPI
  if (world) distributed::place_rank(*world, settings);
#endif
  experimental::fit_threads(settings);
  Kokkos::initialize(settings);
}

Binding Session::binding(bool uses_gpu) const {
#ifdef LACUNA_ENABLE_MPI
  if (world) {
    const auto report = experimental::binding_report(*world, uses_gpu);
    return {report.nodes, report.ranks, report.warnings};
  }
#endif
  auto own = experimental::current_binding();
  if (!uses_gpu) own.gpu.clear();
  return {1, {to_string(own)}, binding_warnings(experimental::host_topology(), {own})};
}

std::optional<std::string> Session::crowding() const {
  if (ranks == 1) return std::nullopt;
  for (const std::string& warning : binding(false).warnings) {
    if (warning.find(": oversubscribed: ") != std::string::npos) return warning;
  }
  return std::nullopt;
}

int run_program(const char* name, const std::function<int(const Session&)>& body, [[maybe_unused]] bool distributed) {
  // A write beyond a quota is then an error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  const auto run = [&] {
#ifdef LACUNA_ENABLE_MPI
    if (wants_mpi(distributed)) {
      int provided = 0;
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
      const int status = run_on_ranks(name, body);
      stop_kokkos();
      MPI_Finalize();
      return status;
    }
#else
    refuse_copies("built without MPI");
#endif
    return body(Session());
  };
  std::exception_ptr failure;
  const int status = attempt(run, failure);
  if (failure) print_cause(name, failure);
  stop_kokkos();
  return status;
}

}  // namespace lacuna::apps
