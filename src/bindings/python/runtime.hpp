// Running Kokkos within the interpreter: its start and end, the GIL, signals and errors.
#pragma once

#include <nanobind/nanobind.h>

#include <Kokkos_Core.hpp>

#include <chrono>
#include <cstdint>
#include <memory>

namespace lacuna::python {

namespace nb = nanobind;

/// Starts Kokkos unless it runs, on this GPU if that is not negative. Throws if it runs on another.
void start_kokkos(int device);

/// Releases the GIL for the library's work, which the interpreter's exit then waits for.
class Working {
 public:
  Working() = default;

 private:
  struct Counted {
    Counted();
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;
    ~Counted();
  };

  Counted counted_;  ///< It ends last, since a thread that asks an ending interpreter for the GIL is killed.
  nb::gil_scoped_release released_;
};

/// Lets Ctrl-C and the interpreter's exit end work that runs without the GIL.
class Interruptions {
 public:
  /// Throws the Python exception that is due, if any. It takes the GIL only now and then, as that may mean a wait.
  void poll();

 private:
  std::chrono::steady_clock::time_point latest_ = std::chrono::steady_clock::now();
};

/// An instance on a caller's CUDA stream.
class Stream {
 public:
  /// `owner` keeps the stream alive.
  Stream(std::uintptr_t handle, nb::object owner);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// Null stands for the default instance, which is all that the host has.
  template <class Exec>
  static Exec instance(const Stream* stream) {
    if constexpr (std::is_same_v<Exec, Kokkos::DefaultExecutionSpace>) {
      if (stream != nullptr) return *stream->instance_;
    }
    return {};
  }

 private:
  nb::object owner_;
  std::unique_ptr<Kokkos::DefaultExecutionSpace> instance_;
};

/// For what holds Views. Once Kokkos has ended, freeing one would abort, so then it is left.
template <class Value>
std::shared_ptr<Value> within_kokkos(std::unique_ptr<Value> value) {
  return {value.release(), [](Value* held) {
            if (!Kokkos::is_finalized()) delete held;
          }};
}

void bind_runtime(nb::module_& core);

}  // namespace lacuna::python
