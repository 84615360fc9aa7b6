// Small products in single precision, each of which reads the result of the one before, in one launch.
#pragma once

#include "device/buffer.hpp"
#include "device/scalar.hpp"
#include "matrix/formats/pattern.hpp"

#include <vector>

namespace lacuna::detail {

/// y = alpha * A * x + beta * y + gamma * b + delta * z, in which b and z may be null, and y is not read if beta is 0.
template <class Single>
struct SingleUpdate {
  const Single* x;
  Single* y;
  float alpha = 1;
  float beta = 0;
  const Single* b = nullptr;
  float gamma = 0;
  const Single* z = nullptr;
  float delta = 0;
};

template <class Scalar, class Index, class Offset>
struct ChainLink {
  Pattern<Index, Offset> pattern;
  const SingleOf<Scalar>* values;
  const Scalar* wide_values;  ///< Unless it is null, it stands for `values`.
  SingleUpdate<SingleOf<Scalar>> update;
  int shift = 0;  ///< A row has 2^shift lanes.
  int first_share = 0;
};

template <class Scalar, class Space, class Index, class Offset>
class ProductChain {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Link = ChainLink<Scalar, Index, Offset>;

  explicit ProductChain(const Exec& exec);

  int size() const { return static_cast<int>(links_.size()); }
  void clear();
  void append(Link link);
  /// Needed before a run whenever the links have changed. Waits for `exec`.
  void upload(const Exec& exec);
  /// Enqueues the links from `first` up to `end`.
  void run(const Exec& exec, int first, int end) const;

 private:
  std::vector<Link> links_;
  int shares_ = 0;
  Buffer<Space> memory_;
  const Link* uploaded_ = nullptr;
  Vector<std::int32_t, Space> counters_;
};

}  // namespace lacuna::detail
