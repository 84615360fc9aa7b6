// Matrices in std::vectors, on which tests build their inputs and compute their references with plain loops.
// Values are small whole numbers unless a test wants rounding, so that results can be compared exactly.
#pragma once

#include "support/effort.hpp"
#include "support/types.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/spmv_options.hpp>

#include <algorithm>
#include <complex>
#include <cstdint>
#include <ostream>
#include <random>
#include <set>
#include <vector>

namespace lacuna::test {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

struct PlainCsr {
  int rows = 0;
  int cols = 0;
  std::vector<std::int64_t> offsets = {0};
  std::vector<int> columns = {};
  Numbers values = {};

  bool operator==(const PlainCsr&) const = default;
};

inline std::ostream& operator<<(std::ostream& out, const PlainCsr& A) {
  return out << A.rows << " x " << A.cols << ", offsets " << testing::PrintToString(A.offsets) << ", columns "
             << testing::PrintToString(A.columns) << ", values " << testing::PrintToString(A.values);
}

template <class To, class From>
To converted(const From& value) {
  if constexpr (std::is_integral_v<To>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_same_v<To, Number>) {
    return {Kokkos::real(value), Kokkos::imag(value)};
  } else if constexpr (is_complex<To>) {
    return To(static_cast<RealOf<To>>(value.real()), static_cast<RealOf<To>>(value.imag()));
  } else {
    return static_cast<To>(value.real());
  }
}

template <class Value, class Space, class From = Number>
Vector<Value, Space> upload(const std::vector<From>& from) {
  std::vector<Value> host(from.size());
  for (std::size_t i = 0; i < from.size(); ++i) host[i] = converted<Value>(from[i]);
  return copy_to<Space>(ExecutionSpaceOf<Space>(), Vector<Value, HostSpace>(host.data(), host.size()));
}

template <class To = Number, class View>
std::vector<To> download(const View& view) {
  const auto host = copy_to<HostSpace>(typename View::execution_space(), view);
  std::vector<To> result(host.size());
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = converted<To>(host.data()[i]);
  return result;
}

template <class Matrix>
Matrix from_plain(const PlainCsr& A) {
  using Space = typename Matrix::memory_space;
  return {A.rows, A.cols, upload<typename Matrix::offset_type, Space>(A.offsets), upload<int, Space>(A.columns),
          upload<typename Matrix::scalar_type, Space>(A.values)};
}

template <class Matrix>
PlainCsr to_plain(const Matrix& A) {
  return {A.rows(), A.cols(), download<std::int64_t>(A.offsets()), download<int>(A.columns()), download(A.values())};
}

inline Numbers multiply(Number alpha, const PlainCsr& A, const Numbers& x, Number beta, Numbers y) {
  for (int i = 0; i < A.rows; ++i) {
    Number sum = 0;
    for (std::int64_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) sum += A.values[k] * x[A.columns[k]];
    y[i] = beta == 0.0 ? alpha * sum : alpha * sum + beta * y[i];
  }
  return y;
}

inline Numbers multiply(const PlainCsr& A, const Numbers& x) { return multiply(1, A, x, 0, Numbers(A.rows)); }

/// op(A).
inline PlainCsr operated(const PlainCsr& A, Operation operation) {
  if (operation == Operation::none) return A;
  std::vector<std::vector<std::pair<int, Number>>> rows(A.cols);
  for (int i = 0; i < A.rows; ++i) {
    for (std::int64_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) rows[A.columns[k]].emplace_back(i, A.values[k]);
  }
  PlainCsr result{A.cols, A.rows};
  for (const auto& row : rows) {
    for (const auto& [column, value] : row) {
      result.columns.push_back(column);
      result.values.push_back(operation == Operation::transpose ? value : std::conj(value));
    }
    result.offsets.push_back(std::ssize(result.columns));
  }
  return result;
}

class Random {
 public:
  Random(unsigned seed, bool complex) : engine_(seed), complex_(complex) {}

  int below(int limit) { return static_cast<int>(engine_() % static_cast<unsigned>(limit)); }

  /// Each part is one of -2, -1, 1 and 2: never zero, so that a lost or repeated term always shows.
  Number whole() {
    const auto part = [&] { return (below(2) + 1.0) * (2 * below(2) - 1); };
    const double real = part();
    return {real, complex_ ? part() : 0};
  }

  Numbers wholes(std::size_t count) {
    Numbers numbers(count);
    for (Number& number : numbers) number = whole();
    return numbers;
  }

  /// Of many magnitudes, so that the order of a sum changes its rounding.
  Numbers fractions(std::size_t count) {
    Numbers numbers(count);
    for (Number& number : numbers) number = whole() / (3.0 + below(100000));
    return numbers;
  }

  /// Sorted rows of the given lengths.
  PlainCsr matrix(const std::vector<int>& lengths, int cols) {
    PlainCsr A{static_cast<int>(lengths.size()), cols};
    for (const int length : lengths) {
      // One column from each of `length` equal ranges.
      for (std::int64_t k = 0; k < length; ++k) {
        const auto first = static_cast<int>(k * cols / length);
        A.columns.push_back(first + below(static_cast<int>((k + 1) * cols / length) - first));
      }
      A.offsets.push_back(static_cast<std::int64_t>(A.columns.size()));
    }
    A.values = wholes(A.columns.size());
    return A;
  }

  /// Stretches of empty, short, medium and long rows in any mixture.
  PlainCsr any_matrix() {
    const int cols = 1 + below(below(2) == 0 ? 40 : 20000);
    std::vector<int> lengths;
    for (int stretch = below(6); stretch >= 0; --stretch) {
      const int longest = std::min(cols, 1 << below(15));
      const bool empty = below(5) == 0;
      for (int row = below(1 + std::min(3000, 30000 / longest)); row >= 0; --row) {
        lengths.push_back(empty ? 0 : below(longest + 1));
      }
    }
    return matrix(lengths, cols);
  }

  /// Up to 40 diagonals, with holes in some of the rows. Every format can take it.
  PlainCsr banded(int rows, int cols) {
    std::set<int> diagonals = {0};
    for (int count = below(40); count > 0; --count)
      diagonals.insert(below(2) == 0 ? below(9) - 4 : below(rows + cols) - rows);
    PlainCsr A{rows, cols};
    for (int row = 0; row < rows; ++row) {
      const int holes = below(3) == 0 ? below(11) : 0;
      for (const int offset : diagonals) {
        if (row + offset >= 0 && row + offset < cols && below(10) >= holes) A.columns.push_back(row + offset);
      }
      A.offsets.push_back(std::ssize(A.columns));
    }
    A.values = wholes(A.columns.size());
    return A;
  }

  /// Dense blocks, of which a block row has anything from none to all.
  PlainCsr blocked(int block_rows, int size) {
    std::vector<int> lengths(block_rows);
    for (int& length : lengths) length = below(1 + below(block_rows + 1));
    const PlainCsr blocks = matrix(lengths, block_rows);
    PlainCsr A{block_rows * size, block_rows * size};
    for (int row = 0; row < A.rows; ++row) {
      for (std::int64_t k = blocks.offsets[row / size]; k < blocks.offsets[row / size + 1]; ++k) {
        for (int j = 0; j < size; ++j) A.columns.push_back(blocks.columns[k] * size + j);
      }
      A.offsets.push_back(std::ssize(A.columns));
    }
    A.values = wholes(A.columns.size());
    return A;
  }

  template <class Container>
  void shuffle(Container& items) {
    std::shuffle(items.begin(), items.end(), engine_);
  }

 private:
  std::mt19937 engine_;
  bool complex_;
};

/// The fixture of typed tests.
template <class MatrixType>
struct MatrixTest : testing::Test {
  using Matrix = MatrixType;
  using Scalar = typename Matrix::scalar_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;

  static Matrix matrix(const PlainCsr& A) { return from_plain<Matrix>(A); }
  static Vector<Scalar, Space> vector(const Numbers& numbers) { return upload<Scalar, Space>(numbers); }
  static Vector<int, Space> indices(const std::vector<int>& numbers) { return upload<int, Space>(numbers); }
  static Random random(unsigned seed) { return {seed, is_complex<Scalar>}; }

  const typename Matrix::execution_space exec = {};
};

}  // namespace lacuna::test
