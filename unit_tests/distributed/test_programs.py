"""lacuna and lacuna_hpcg under a launcher."""

import itertools
import json
import math
import os
import random
import re
import sys
import unittest
from unittest import mock

from launcher import BIN, RanksTest

GENERAL = "%%MatrixMarket matrix coordinate real general\n"
PEAK = """import os, resource, subprocess, sys, pathlib
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
pathlib.Path(f"peak-{os.getpid()}").write_text(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))"""


def tridiagonal(size, last_upper=-1):
    entries = [(i, j, 4 if i == j else -1) for i in range(1, size + 1) for j in (i - 1, i, i + 1) if 1 <= j <= size]
    entries = [(i, j, last_upper if (i, j) == (size // 2, size // 2 + 1) else value) for i, j, value in entries]
    return GENERAL + f"{size} {size} {len(entries)}\n" + "".join(f"{i} {j} {value}\n" for i, j, value in entries)


class Lacuna(RanksTest):
    def assert_refused(self, ranks, arguments, cause):
        result = self.launch(ranks, BIN / "lacuna", *arguments, status=2)
        self.assertEqual(result.stdout, "")
        lines = re.findall(r"^lacuna.*", result.stderr, re.MULTILINE)
        self.assertEqual(len(lines), 1, result.stderr)
        self.assertIn(cause, lines[0])

    def test_a_product_is_written_once_as_one_process_writes_it(self):
        (self.folder / "a.mtx").write_text(GENERAL + "2 5 4\n1 5 2\n2 1 -3\n2 4 0.5\n1 1 1\n")
        (self.folder / "x.txt").write_text("1\n2\n3\n4\n5\n")
        report = self.report(3, "spmv", "a.mtx", "--x", "x.txt", "--check", "-o", "y.mtx")
        self.assertEqual([report[name] for name in ("rows", "cols", "nnz", "ranks")], [2, 5, 4, 3])
        self.assertTrue(report["check"]["passed"])
        self.assertAlmostEqual(report["y_norm"], math.hypot(11, 1))
        self.assertEqual((self.folder / "y.mtx").read_text(), "%%MatrixMarket matrix array real general\n2 1\n11\n-1\n")
        piped = self.launch(
            2, BIN / "lacuna", "spmv", "-", "--transpose", "-o", "-", stdin=(self.folder / "a.mtx").read_text()
        )
        self.assertEqual(piped.stdout.split()[5:], ["5", "1", "-2", "0", "0", "0.5", "2"])
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["a.mtx", "x.txt", "y.mtx"])

    def test_a_solve_agrees_with_one_process(self):
        arguments = ("solve", "gen:poisson7:20", "--precond", "jacobi", "--check")
        alone = self.report(0, *arguments)
        self.assertNotIn("ranks", alone)
        for ranks in (1, 4):
            report = self.report(ranks, *arguments, "--transfer", "staged")
            self.assertEqual((report["solver"], report["iterations"]), ("cg", alone["iterations"]))
            self.assertAlmostEqual(report["x_norm"] / alone["x_norm"], 1, delta=1e-10)
            self.assertTrue(report["check"]["passed"])

    def test_nodes_stay_whole_and_several_columns_come_back_in_order(self):
        self.launch(1, BIN / "lacuna", "convert", "gen:fem3:7", "-o", "a.mtx")
        draws = random.Random(1)
        elements = "".join(f"{draws.random()}\n" for _ in range(4 * 1029))
        (self.folder / "b.mtx").write_text("%%MatrixMarket matrix array real general\n1029 4\n" + elements)
        solutions = []
        for ranks in (1, 2):
            report = self.report(ranks, "solve", "a.mtx", "--b", "b.mtx", "--check", "-o", "x.mtx")
            self.assertEqual(report["multigrid"]["unknowns_per_node"], 3)
            self.assertTrue(report["check"]["passed"])
            solutions.append([float(number) for number in (self.folder / "x.mtx").read_text().split()[5:]])
        self.assertEqual(solutions[1][:2], [1029, 4])
        self.assertLess(max(abs(u - v) for u, v in zip(*solutions)), 1e-7)

    def test_the_defaults_see_an_asymmetry_between_two_ranks(self):
        for upper, expected in ((-1, ("cg", "amg")), (-1 + 2**-53, ("cg", "amg")), (-1.5, ("gmres", "amg"))):
            report = self.report(2, "solve", "-", "--check", stdin=tridiagonal(40, upper))
            self.assertEqual((report["solver"], report["preconditioner"]), expected)
            self.assertTrue(report["converged"] and report["check"]["passed"])

    def test_multigrid_takes_the_same_iterations_on_any_ranks(self):
        reports = [self.report(ranks, "solve", "gen:poisson7:24", "--check") for ranks in (0, 4)]
        self.assertEqual(reports[1]["iterations"], reports[0]["iterations"])
        self.assertEqual(reports[1]["multigrid"]["levels"][1]["rows"], reports[0]["multigrid"]["levels"][1]["rows"])
        self.assertTrue(reports[1]["check"]["passed"])

    @unittest.skipUnless("metis" in os.environ["LACUNA_FEATURES"].split(","), "built without METIS")
    def test_a_shuffled_file_is_partitioned_and_answered_in_its_own_order(self):
        size = 4000
        number = random.Random(1).sample(range(1, size + 1), size)
        entries = {(number[i], number[j]): -1 for i in range(size) for j in (i - 1, i + 1) if 0 <= j < size}
        entries.update({(i, i): 4 for i in number})
        # Unknown i has the value i.
        b = [0] * (size + 1)
        for (i, j), value in entries.items():
            b[i] += value * j

        def write_matrix():
            lines = "".join(f"{i} {j} {value}\n" for (i, j), value in entries.items())
            (self.folder / "a.mtx").write_text(GENERAL + f"{size} {size} {len(entries)}\n" + lines)

        def written(name):
            return [round(float(word), 2) for word in (self.folder / name).read_text().split()[7:]]

        write_matrix()
        (self.folder / "b.txt").write_text("".join(f"{value}\n" for value in b[1:]))
        (self.folder / "modes.txt").write_text("1\n" * size)
        solve = ("solve", "a.mtx", "--b", "b.txt", "--near-null", "modes.txt", "--check", "-o", "x.mtx")
        report = self.report(3, *solve)
        self.assertEqual((report["partitioned_by"], report["check"]["passed"]), ("METIS", True))
        self.assertEqual(written("x.mtx"), list(range(1, size + 1)))
        report = self.report(3, "spmv", "a.mtx", "--x", "x.mtx", "--transpose", "--check", "-o", "y.mtx")
        self.assertLess(report["exchange"]["bytes"], 400)
        self.assertEqual(written("y.mtx"), b[1:])

        entries[1234, 1234] = 0
        write_matrix()
        self.assert_refused(3, ["solve", "a.mtx", "--precond", "jacobi"], "row 1234 of the file")
        (self.folder / "banded.mtx").write_text(tridiagonal(size))
        self.assertNotIn("partitioned_by", self.report(3, "spmv", "banded.mtx"))

    def test_a_null_space_is_spread_with_the_rows(self):
        pairs = [f"{i + k} {j + k} {1 if i == j else -1}\n" for k in (0, 2) for i in (1, 2) for j in (1, 2)]
        (self.folder / "a.mtx").write_text(GENERAL + "4 4 8\n" + "".join(pairs))
        (self.folder / "b.txt").write_text("3\n-1\n-1\n-1\n")
        (self.folder / "null.mtx").write_text(GENERAL + "4 2 4\n1 1 1\n2 1 1\n3 2 1\n4 2 1\n")
        arguments = ("solve", "a.mtx", "--b", "b.txt", "--null-space", "null.mtx", "--json")
        report = json.loads(self.launch(3, BIN / "lacuna", *arguments, status=3).stdout)
        self.assertEqual(report["status"], "inconsistent")
        self.assertAlmostEqual(report["x_norm"], math.sqrt(2))
        self.assert_refused(2, ["solve", "gen:poisson7:2", "--null-space", "null.mtx"], "the null space has 4")

    @unittest.skipUnless("complex_double" in os.environ["LACUNA_TYPES"], "built without complex_double")
    def test_a_hermitian_file_on_more_ranks_than_rows(self):
        text = "%%MatrixMarket matrix coordinate complex hermitian\n2 2 3\n1 1 2 0\n2 1 0 1\n2 2 2 0\n"
        report = self.report(3, "solve", "-", "--check", stdin=text)
        self.assertEqual((report["solver"], report["scalar"]), ("cg", "complex_double"))
        self.assertAlmostEqual(report["x_norm"], math.sqrt(10) / 3)

    def test_a_fault_is_named_once_and_ends_all_ranks(self):
        (self.folder / "a.mtx").write_text(GENERAL + "4 4 4\n1 1 1\n2 2 1\n3 3 1\n4 3 1\n")
        self.assert_refused(2, ["solve", "a.mtx", "--precond", "jacobi"], "row 3 of the whole matrix")
        self.assert_refused(2, ["spmv", "missing.mtx"], "missing.mtx")
        self.assert_refused(2, ["spmv", "a.mtx", "--frobnicate"], "--frobnicate")
        self.assert_refused(2, ["convert", "a.mtx", "-o", "b.mtx"], "only spmv, solve and topology")
        report = self.report(2, "solve", "gen:poisson7:12", "--max-iterations", 2, status=3)
        self.assertEqual(report["status"], "iteration_limit")

    def test_the_output_is_checked_first_and_spares_the_inputs(self):
        files = {"a.mtx": tridiagonal(4), "b.txt": "1\n2\n3\n4\n"}
        for name, text in files.items():
            (self.folder / name).write_text(text)
        self.assert_refused(2, ["solve", "a.mtx", "-o", "./a.mtx"], "same file as the matrix")
        self.assert_refused(2, ["spmv", "a.mtx", "--x", "b.txt", "-o", "b.txt"], "same file as --x")
        self.assert_refused(2, ["solve", "missing.mtx", "-o", "no/x.mtx"], "no/x.mtx: cannot write")
        self.assertEqual({path.name: path.read_text() for path in self.folder.iterdir()}, files)

    def test_one_triangle_with_no_banner_needs_its_symmetry(self):
        (self.folder / "a.txt").write_text("2 2 2\n2 1 3\n2 2 1\n")
        self.assert_refused(2, ["spmv", "a.txt"], "--symmetry")
        self.assertAlmostEqual(self.report(2, "spmv", "a.txt", "--symmetry", "symmetric")["y_norm"], 5)

    def test_an_overflow_on_one_rank_is_no_success(self):
        (self.folder / "a.mtx").write_text(GENERAL + "2 2 3\n1 1 1\n2 1 1e308\n2 2 1e308\n")
        self.assertIn("overflow", self.report(2, "spmv", "a.mtx", "-o", "y.mtx", status=3))
        self.assertFalse((self.folder / "y.mtx").exists())

    def test_a_script_on_one_rank_may_call_a_local_command_twice(self):
        printed = self.launch(1, "sh", "-c", '"$0" info gen:mesh:3 && "$0" info gen:mesh:3', BIN / "lacuna").stdout
        self.assertEqual(len(re.findall("^rows", printed, re.MULTILINE)), 2)

    def test_tasks_that_mpi_does_not_join_are_refused(self):
        spmv = ("spmv", "gen:mesh:3")
        for variables in ({"SLURM_STEP_NUM_TASKS": "4"}, {"PMI_RANK": "1", "PMI_SIZE": "4"}):
            with mock.patch.dict(os.environ, variables):
                self.assert_refused(0, spmv, "started on 4 ranks, but MPI does not join them")
                with mock.patch.dict(os.environ, LACUNA_MPI="0"):
                    self.assertEqual(self.report(0, *spmv)["rows"], 27)

    def test_ranks_on_the_same_cpu_are_warned_of(self):
        cpu = min(os.sched_getaffinity(0))
        printed = self.launch(2, "taskset", "-c", cpu, BIN / "lacuna", "spmv", "gen:mesh:3", "--json").stdout
        self.assertRegex(json.loads(printed)["warnings"][0], "oversubscribed.*--map-by")

    def test_topology_lists_each_rank(self):
        self.assertEqual(len(self.report(3, "topology")["binding"]), 3)

    def test_a_rank_needs_no_more_memory_for_a_larger_file_on_more_ranks(self):
        def peak(ranks, rows_each):
            (self.folder / "a.mtx").write_text(tridiagonal(ranks * rows_each))
            self.launch(
                ranks, sys.executable, "-c", PEAK, BIN / "lacuna", "spmv", "a.mtx", "-o", "y", "--space", "host"
            )
            peaks = list(self.folder.glob("peak-*"))
            most = max(int(path.read_text()) for path in peaks)
            for path in peaks:
                path.unlink()
            return most

        floor, two, four = peak(2, 10), peak(2, 200000), peak(4, 200000)
        self.assertLess(four - floor, 1.2 * (two - floor))


def hpcg_levels(box, ranks):
    """For each level: the neighbours of each point, and the points of each rank in its own order."""
    for edge in (box, box // 2, box // 4, box // 8):
        points = [(x, y, z) for z, y, x in itertools.product(*(range(edge * count) for count in reversed(ranks)))]
        inside = set(points)
        steps = [step for step in itertools.product((-1, 0, 1), repeat=3) if any(step)]
        near = {p: [q for s in steps if (q := (p[0] + s[0], p[1] + s[1], p[2] + s[2])) in inside] for p in points}
        yield near, {p: tuple(coordinate // edge for coordinate in p) for p in points}


def hpcg_residual(box, ranks, iterations):
    """The benchmark's algorithm in plain loops over the whole grid."""
    levels = list(hpcg_levels(box, ranks))

    def times(depth, x):
        return {p: 26 * x[p] - sum(x[q] for q in near) for p, near in levels[depth][0].items()}

    def sweep(depth, b, x):
        near, owner = levels[depth]
        old = dict(x)
        for p in [*near, *reversed(near)]:
            x[p] = (b[p] + sum((x if owner[q] == owner[p] else old)[q] for q in near[p])) / 26
        return x

    def cycle(depth, b):
        x = sweep(depth, b, dict.fromkeys(b, 0.0))
        if depth == 3:
            return x
        product = times(depth, x)
        fine = {p: (2 * p[0], 2 * p[1], 2 * p[2]) for p in levels[depth + 1][0]}
        for p, correction in cycle(depth + 1, {p: b[q] - product[q] for p, q in fine.items()}).items():
            x[fine[p]] += correction
        return sweep(depth, b, x)

    def dot(u, v):
        return sum(u[p] * v[p] for p in u)

    b = r = times(0, dict.fromkeys(levels[0][0], 1.0))
    direction, rho = dict.fromkeys(b, 0.0), 1.0
    for _ in range(iterations):
        z = cycle(0, r)
        rho, last = dot(r, z), rho
        direction = {p: z[p] + rho / last * direction[p] for p in z}
        q = times(0, direction)
        alpha = rho / dot(direction, q)
        r = {p: r[p] - alpha * q[p] for p in r}
    return math.sqrt(dot(r, r) / dot(b, b))


class Hpcg(RanksTest):
    def test_the_residual_is_that_of_plain_loops(self):
        for ranks in ((1, 1, 1), (3, 1, 1), (2, 2, 1), (2, 2, 2)):
            count = math.prod(ranks)
            report = json.loads(self.launch(count, BIN / "lacuna_hpcg", 8, 8, 8, "--match", 1e-3).stdout)
            self.assertEqual([report[name] for name in ("nx", "ny", "nz", "ranks")], [*(8 * n for n in ranks), count])
            self.assertAlmostEqual(report["scaled_residual"] / hpcg_residual(8, ranks, report["iterations"]), 1)


if __name__ == "__main__":
    unittest.main(verbosity=2)
