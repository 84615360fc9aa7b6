// Counts the triangles of a graph: example_triangles FILE, or with no file those of a small built-in graph.
//
// L holds each edge once, below the diagonal. Element (i, j) of L * L counts the paths i > k > j, and each of them is a
// triangle if (i, j) is an edge too. So only the positions of L are computed, and the far larger L * L is never formed.
#include <lacuna/lacuna.hpp>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <numeric>
#include <vector>

using Kokkos::HostSpace;
using HostEdges = lacuna::Coo<double, HostSpace>;

/// An edge may be listed in either direction or in both. Loops and weights are ignored.
lacuna::Csr<double> lower_triangle(const Kokkos::DefaultExecutionSpace& exec, const HostEdges& edges) {
  std::vector<int> rows;
  std::vector<int> columns;
  for (std::int64_t k = 0; k < edges.nnz(); ++k) {
    const auto [low, high] = std::minmax(edges.row_indices()(k), edges.columns()(k));
    if (low == high) continue;
    rows.push_back(high);
    columns.push_back(low);
  }
  const int vertices = std::max(edges.rows(), edges.cols());
  const HostEdges lower(vertices, vertices, lacuna::Vector<int, HostSpace>(rows.data(), rows.size()),
                        lacuna::Vector<int, HostSpace>(columns.data(), columns.size()),
                        lacuna::Vector<double, HostSpace>("weights", rows.size()));
  auto L = lacuna::to_csr(exec, lacuna::copy_to<lacuna::DefaultSpace>(exec, lower));
  Kokkos::deep_copy(L.values(), 1);
  return L;
}

std::int64_t count_triangles(const HostEdges& edges) {
  const Kokkos::DefaultExecutionSpace exec;
  const lacuna::Csr<double> L = lower_triangle(exec, edges);
  const lacuna::Csr<double> closed = lacuna::spgemm(exec, L, L, lacuna::Mask(L));
  const auto counts = lacuna::copy_to<HostSpace>(exec, closed.values());
  return static_cast<std::int64_t>(std::accumulate(counts.data(), counts.data() + counts.size(), 0.0));
}

/// Five vertices, each joined to every other.
HostEdges complete_graph() {
  const lacuna::Vector<int, HostSpace> from("from", 25);
  const lacuna::Vector<int, HostSpace> to("to", 25);
  for (int k = 0; k < 25; ++k) {
    from(k) = k / 5;
    to(k) = k % 5;
  }
  return {5, 5, from, to, lacuna::Vector<double, HostSpace>("weights", 25)};
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    const Kokkos::DefaultHostExecutionSpace host;
    const HostEdges edges = argc > 1 ? lacuna::FileReader(argv[1]).read_coo<double>(host) : complete_graph();
    std::cout << "triangles: " << count_triangles(edges) << '\n';
  } catch (const lacuna::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
