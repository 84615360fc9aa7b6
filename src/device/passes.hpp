// Passes over vectors, in which updates and dot products share one reading of the memory. A thread is given its whole
// stripe of the elements at once, so it reads the pass's coefficients from device memory once, and the order of every
// sum is fixed by the length and the device alone.
#pragma once

#include "device/backend/gpu.hpp"
#include "device/parallel.hpp"
#include "device/scalar.hpp"

#include <algorithm>
#include <string>

namespace lacuna::detail {

/// A GPU's cache still holds the end at which the pass before stopped.
enum class Heading { up, down };

template <class Value, int Count>
struct Several {
  Value values[Count];

  KOKKOS_FORCEINLINE_FUNCTION Value& operator[](int k) { return values[k]; }
  KOKKOS_FORCEINLINE_FUNCTION const Value& operator[](int k) const { return values[k]; }
};

/// An input that counts as all ones if it is null.
template <class Value>
struct OrOnes {
  const Value* data;

  KOKKOS_FORCEINLINE_FUNCTION Value operator[](std::int64_t i) const { return data == nullptr ? Value(1) : data[i]; }
};

/// The same with zeros.
template <class Value>
struct OrZeros {
  const Value* data;

  KOKKOS_FORCEINLINE_FUNCTION Value operator[](std::int64_t i) const { return data == nullptr ? Value(0) : data[i]; }
};

/// The elements of one thread: consecutive on a CPU, and interleaved with those of the others on a GPU.
template <bool Interleaved>
struct Stripe {
  std::int64_t first;
  std::int64_t step;
  std::int64_t count;
  bool leads;  ///< True for one thread of a pass, even if there are no elements.

  /// Calls `body(i, inputs[i]...)`. The body may write element i of any input.
  template <class Body, class... Inputs>
  KOKKOS_FORCEINLINE_FUNCTION void each(const Body& body, const Inputs&... inputs) const {
    std::int64_t i = first;
    std::int64_t left = count;
    if constexpr (Interleaved) {
      // The compiler may not move a load above a store, so a batch is loaded here to keep enough of them in flight.
      constexpr int bytes = (sizeof(inputs[0]) + ... + 0);
      constexpr int batch = bytes <= 32 ? 4 : (bytes <= 64 ? 2 : 1);
      LACUNA_NO_UNROLL
      for (; left >= batch; left -= batch, i += batch * step) visit<batch>(body, i, load<batch>(inputs, i)...);
    }
    LACUNA_NO_UNROLL
    for (; left > 0; --left, i += Interleaved ? step : 1) visit<1>(body, i, load<1>(inputs, i)...);
  }

 private:
  template <int Batch, class Input>
  KOKKOS_FORCEINLINE_FUNCTION auto load(const Input& input, std::int64_t i) const {
    Several<std::remove_cvref_t<decltype(input[0])>, Batch> loaded;
    LACUNA_UNROLL
    for (int k = 0; k < Batch; ++k) loaded[k] = input[i + k * step];
    return loaded;
  }

  template <int Batch, class Body, class... Loaded>
  KOKKOS_FORCEINLINE_FUNCTION void visit(const Body& body, std::int64_t i, const Loaded&... loaded) const {
    LACUNA_UNROLL
    for (int k = 0; k < Batch; ++k) body(i + k * step, loaded[k]...);
  }
};

template <class Exec>
using StripeOf = Stripe<is_gpu<Exec>>;

/// Runs passes over vectors of one length. Each enqueues on `exec`.
template <class Exec>
class Passes {
 public:
  Passes(const Exec& exec, std::int64_t length) : exec_(exec) {
    // Half of a GPU's threads leaves each the registers for a batch. Waking a CPU thread takes a few thousand elements.
    const std::int64_t most = is_gpu<Exec> ? exec.concurrency() / 2 : exec.concurrency();
    layout_ = {length, std::clamp<std::int64_t>(is_gpu<Exec> ? length : length / 2048, 1, most), Heading::up};
  }

  const Exec& exec() const { return exec_; }

  /// Calls `body(stripe)`.
  template <class Body>
  void update(const char* label, const Body& body, Heading heading = Heading::up) const {
    static const std::string name = label;
    Kokkos::parallel_for(name, policy(), Update<Body>{{layout_.length, layout_.threads, heading}, body});
  }

  /// Calls `body(stripe, sums)`, and leaves the `Count` totals at `totals`, in device memory.
  template <int Count, class Value, class Body>
  void sum(const char* label, Value* totals, const Body& body, Heading heading = Heading::up) const {
    static const std::string name = label;
    using Sums = Several<Value, Count>;
    const Kokkos::View<Sums, typename Exec::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>> result(
        reinterpret_cast<Sums*>(totals));
    Kokkos::parallel_reduce(name, policy(), Sum<Value, Count, Body>{{layout_.length, layout_.threads, heading}, body},
                            result);
  }

  struct Layout {
    std::int64_t length;
    std::int64_t threads;
    Heading heading;

    KOKKOS_FORCEINLINE_FUNCTION StripeOf<Exec> stripe(std::int64_t thread) const {
      if (!is_gpu<Exec>) {
        const std::int64_t first = length * thread / threads;
        return {first, 1, length * (thread + 1) / threads - first, thread == 0};
      }
      const std::int64_t count = divide_up(length - thread, threads);
      if (heading == Heading::up) return {thread, threads, count, thread == 0};
      return {thread + (count - 1) * threads, -threads, count, thread == 0};
    }
  };

  template <class Body>
  struct Update {
    Layout layout;
    Body body;

    KOKKOS_FUNCTION void operator()(std::int64_t thread) const { body(layout.stripe(thread)); }
  };

  template <class Value, int Count, class Body>
  struct Sum {
    using value_type = Several<Value, Count>;
    Layout layout;
    Body body;

    KOKKOS_FUNCTION void operator()(std::int64_t thread, value_type& totals) const {
      value_type own{};
      body(layout.stripe(thread), own);
      join(totals, own);
    }
    KOKKOS_FUNCTION void init(value_type& totals) const { totals = {}; }
    KOKKOS_FUNCTION void join(value_type& totals, const value_type& part) const {
      LACUNA_UNROLL
      for (int k = 0; k < Count; ++k) totals[k] += part[k];
    }
  };

 private:
  auto policy() const {
    using Policy = Range<Exec, Residency<256, 4>, Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
    return Policy(launchable(exec_), 0, layout_.threads, Kokkos::ChunkSize(1));
  }

  Exec exec_;
  Layout layout_;
};

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION RealOf<Scalar> squared(const Scalar& value) {
  return Kokkos::real(conjugate(value) * value);
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(const Scalar& value) {
  return !has_nan(value * RealOf<Scalar>(0));
}

/// x = 0.
template <class Exec, class Scalar>
static void clear_vector(const Passes<Exec>& passes, Scalar* x) {
  passes.update(
      "lacuna::vector::clear",
      KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) { stripe.each([&](std::int64_t i) { x[i] = Scalar(0); }); });
}

/// y = factor * weights .* x, in which `weights` may be null and y may be x.
template <class Exec, class Scalar>
static void scale_vector(const Passes<Exec>& passes, RealOf<Scalar> factor, const Scalar* weights, const Scalar* x,
                         Scalar* y) {
  passes.update(
      "lacuna::vector::scale", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        stripe.each([&](std::int64_t i, Scalar weight, Scalar value) { y[i] = weight * (factor * value); },
                    OrOnes<Scalar>{weights}, x);
      });
}

}  // namespace lacuna::detail
