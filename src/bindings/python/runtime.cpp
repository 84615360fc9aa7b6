#include "bindings/python/runtime.hpp"

#include "base/message.hpp"
#include "bindings/c/errors.hpp"
#include "device/backend/streams.hpp"

#include <lacuna/pool.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <pthread.h>

#include <atomic>
#include <thread>

namespace lacuna::python {
namespace {

std::atomic<int> working = 0;
/// Of the thread that ends the interpreter. Exit handlers on that one may still use Lacuna.
std::atomic<std::thread::id> exiting;
bool is_started = false;
bool was_forked = false;

bool must_leave() { return exiting != std::thread::id() && exiting != std::this_thread::get_id(); }

/// A thread ends silently on this. It needs the GIL.
[[noreturn]] void leave() {
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

void wait_for_other_threads() {
  exiting = std::this_thread::get_id();
  const nb::gil_scoped_release released;
  while (working > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

template <class... Details>
void set_error(const char* name, const Error& error, const Details&... details) {
  const nb::object type = nb::module_::import_("lacuna.errors").attr(name);
  // A message may quote a file's name, which need not be UTF-8.
  const nb::object text = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
  PyErr_SetObject(type.ptr(), type(text, details...).ptr());
}

void translate(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const ArgumentError& error) {
    set_error("ArgumentError", error);
  } catch (const ShapeError& error) {
    set_error("ShapeError", error);
  } catch (const StructureError& error) {
    set_error("StructureError", error, error.row());
  } catch (const PivotError& error) {
    set_error("PivotError", error, error.row());
  } catch (const OverflowError& error) {
    set_error("IndexOverflowError", error);
  } catch (const MemoryError& error) {
    set_error("OutOfMemoryError", error);
  } catch (const FileError& error) {
    set_error("FileError", error);
  } catch (const Error& error) {
    set_error("Error", error);
  }
}

}  // namespace

void start_kokkos(int device) {
  if (!is_started) {
    const lacuna_settings settings{.threads = 0, .choose_device = device >= 0 ? 1 : 0, .device = device};
    if (lacuna_initialize(&settings) != LACUNA_SUCCESS) throw Error(lacuna_error_message());
    is_started = true;
    // These run after the interpreter has freed its objects.
    Py_AtExit([] {
      if (!was_forked) lacuna_finalize();
    });
    pthread_atfork(nullptr, nullptr, [] {
      was_forked = true;
      working = 0;
    });
  }
  if (device >= 0 && device != Kokkos::device_id()) {
    throw ArgumentError(detail::message("an array is on GPU ", device, ", but Lacuna runs on GPU ", Kokkos::device_id(),
                                        ", and a process can use only one; set KOKKOS_DEVICE_ID to choose it"));
  }
}

Working::Counted::Counted() {
  if (must_leave()) leave();
  c::require_running();
  // The threads of OpenMP and the context of a GPU do not survive a fork, and a launch would wait for them for ever.
  if (was_forked && Kokkos::DefaultExecutionSpace().concurrency() > 1) {
    throw Error(
        "this process was forked from one that had used Lacuna, whose threads it lacks; start processes with "
        "multiprocessing's method 'spawn' or 'forkserver'");
  }
  ++working;
}

Working::Counted::~Counted() { --working; }

void Interruptions::poll() {
  const auto now = std::chrono::steady_clock::now();
  if (now - latest_ < std::chrono::milliseconds(100)) return;
  const nb::gil_scoped_acquire held;
  if (must_leave()) leave();
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  latest_ = std::chrono::steady_clock::now();
}

Stream::Stream(std::uintptr_t handle, nb::object owner)
    : owner_(std::move(owner)),
      instance_(std::make_unique<Kokkos::DefaultExecutionSpace>(detail::instance_on_stream(handle))) {}

Stream::~Stream() {
  // A forked process frees what its parent's other threads held, and has no GPU to give that back to.
  if (Kokkos::is_finalized() || was_forked) std::ignore = instance_.release();
}

void bind_runtime(nb::module_& core) {
  nb::register_exception_translator(translate);
  // Daemon threads and cycles rightly keep objects to the end.
  nb::set_leak_warnings(false);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(wait_for_other_threads));

  core.attr("version") = lacuna_version_string();
  core.attr("has_cuda") = detail::takes_cuda_streams;
  core.def("start", start_kokkos);
  nb::class_<Stream>(core, "Stream").def(nb::init<std::uintptr_t, nb::object>());
  core.def("release_pool", release_pool);
  core.def("set_pool_limit", set_pool_limit, nb::arg("limit").none());
}

}  // namespace lacuna::python
