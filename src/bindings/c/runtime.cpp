#include "bindings/c/runtime.hpp"

#include "base/message.hpp"
#include "bindings/c/errors.hpp"

#include <lacuna/pool.hpp>
#include <lacuna/threads.hpp>
#include <lacuna/version.hpp>

#include <Kokkos_Core.hpp>

#include <atomic>
#include <mutex>

namespace lacuna::c {
namespace {

std::atomic<std::int64_t> live_objects = 0;

struct Starts {
  std::mutex mutex;
  int count = 0;
  bool own_kokkos = false;
} starts;

void require_not_finalized() {
  if (Kokkos::is_finalized())
    throw StatusError(LACUNA_ERROR_STATE, "Kokkos has been finalised, and cannot start again");
}

void start_kokkos(const lacuna_settings& settings) {
  if (settings.threads < 0)
    throw ArgumentError(detail::message("threads is ", settings.threads, " but must be at least 0"));
  // Kokkos's advice on binding threads is not for a library to print.
  Kokkos::InitializationSettings arguments;
  arguments.set_disable_warnings(true);
  if (settings.threads > 0) arguments.set_num_threads(settings.threads);
  if (settings.choose_device != 0) {
    // Kokkos would abort. A build without a GPU has -1 of them, and ignores the choice.
    const int devices = Kokkos::num_devices();
    if (settings.device < 0 || (devices >= 0 && settings.device >= devices)) {
      throw ArgumentError(detail::message("device is ", settings.device, ", but there are ", std::max(devices, 0),
                                          " GPUs, counted from 0"));
    }
    arguments.set_device_id(settings.device);
  }
  detail::require_outside_parallel_region();
  experimental::fit_threads(arguments);
  Kokkos::initialize(arguments);
}

void initialize(const lacuna_settings& settings) {
  require_not_finalized();
  if (!Kokkos::is_initialized()) {
    start_kokkos(settings);
    starts.own_kokkos = true;
  }
  ++starts.count;
}

void finalize() {
  if (starts.count == 0) throw StatusError(LACUNA_ERROR_STATE, "there is no lacuna_initialize left to end");
  if (starts.count == 1 && starts.own_kokkos && !Kokkos::is_finalized()) {
    if (live_objects > 0) {
      throw StatusError(LACUNA_ERROR_STATE, detail::message("destroy all matrices, plans and solvers first; ",
                                                            live_objects.load(), " left"));
    }
    detail::require_outside_parallel_region();
    Kokkos::finalize();
  }
  --starts.count;
}

template <class Change>
lacuna_status change_state(const char* call, const Change& change) noexcept {
  try {
    const std::lock_guard lock(starts.mutex);
    const detail::KeepThreadSettings callers_settings;
    change();
    return LACUNA_SUCCESS;
  } catch (...) {
    return report_exception(call, 0);
  }
}

}  // namespace

Handle::Handle() { ++live_objects; }

Handle::~Handle() { --live_objects; }

void destroy(const Handle* object) noexcept {
  // If the application has finalised Kokkos, freeing a View would abort.
  if (!Kokkos::is_finalized()) delete object;
}

void require_running() {
  require_not_finalized();
  if (!Kokkos::is_initialized()) throw StatusError(LACUNA_ERROR_STATE, "call lacuna_initialize first");
}

}  // namespace lacuna::c

lacuna_status lacuna_initialize(const lacuna_settings* settings) {
  return lacuna::c::change_state(__func__, [&] { lacuna::c::initialize(lacuna::c::or_defaults(settings)); });
}

lacuna_status lacuna_finalize() { return lacuna::c::change_state(__func__, lacuna::c::finalize); }

lacuna_status lacuna_release_pool() { return lacuna::c::change_state(__func__, lacuna::release_pool); }

lacuna_status lacuna_set_pool_limit(int64_t bytes) {
  return lacuna::c::change_state(__func__, [&] { lacuna::set_pool_limit(bytes); });
}

int lacuna_version_number() { return lacuna::version().number; }

const char* lacuna_version_string() { return lacuna::version().string.data(); }
