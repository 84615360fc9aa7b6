"""The numbers behind the benchmark report's plots of scaling and bandwidth, which need no matplotlib."""

import sys
import unittest

from report_case import SCRIPT, runs

sys.path.insert(0, str(SCRIPT.parent))
from bandwidth import Share, bandwidth_shares
from results import parse_run
from scaling import points_of, series_of_any_size, speedups


def run_of(benchmarks, **context):
    return parse_run("run", {"context": context, "benchmarks": benchmarks})


def product(ranks, threads, time, nnz=1000, **context):
    kernel = "spmv" if ranks == 1 else "mpi_spmv"
    benchmarks = runs("a", "lacuna", time, kernel=kernel, nnz=nnz) + runs("a", "local", 1, kernel="mpi_spmv", nnz=nnz)
    return run_of(benchmarks, ranks=str(ranks), threads=str(threads), **context)


class Scaling(unittest.TestCase):
    def test_a_speed_up_is_against_the_best_of_the_fewest_workers_on_the_same_size(self):
        points = points_of([product(4, 2, 20), product(2, 1, 60), product(1, 2, 75), product(8, 2, 5, 2000)], "spmv")
        found = {name: [(p.workers, gain) for p, gain in gains.items()] for name, gains in speedups(points).items()}
        self.assertEqual(found, {"a, 1,000 entries": [(2, 0.8), (2, 1), (8, 3)]})

    def test_weak_scaling_shows_in_the_time_per_entry(self):
        points = points_of([product(1, 1, 10, 1000), product(4, 2, 12, 8000)], "spmv")
        self.assertEqual(speedups(points), {})
        self.assertEqual([each.nanoseconds_per_entry for each in series_of_any_size(points)["a"]], [10, 12])

    def test_backends_are_not_joined(self):
        points = points_of([product(1, 1, 1, backend="Cuda"), product(1, 8, 9, backend="OpenMP")], "spmv")
        self.assertEqual(series_of_any_size(points), {})

    def test_cg_goes_by_the_iteration_and_an_older_file_by_its_device(self):
        run = run_of(runs("a", "lacuna", 500, kernel="cg", nnz=1, solver_iterations=50), device="Chip, 16 threads")
        self.assertEqual([(each.workers, each.microseconds) for each in points_of([run], "cg")], [(16, 10)])


class Bandwidth(unittest.TestCase):
    def test_the_plan_s_own_traffic_is_preferred(self):
        benchmarks = [
            *runs("a", "lacuna", 100, traffic_bytes=5e4, csr_traffic_bytes=9e4),
            *runs("a", "kk-native", 100, csr_traffic_bytes=9e4),
            *runs("b", "lacuna", 100, csr_traffic_bytes=9e4),
            *runs("c", "lacuna", 200, kernel="mpi_spmv", traffic_bytes=5e4),
        ]
        self.assertEqual(
            bandwidth_shares(run_of(benchmarks, copy_bytes_per_second="1e9")),
            [Share("a", 0.5, "traffic_bytes"), Share("b", 0.9, "csr_traffic_bytes"), Share("c", 0.25, "traffic_bytes")],
        )
        self.assertEqual(bandwidth_shares(run_of(benchmarks)), [])


if __name__ == "__main__":
    unittest.main(verbosity=2)
