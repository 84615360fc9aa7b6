"""The command solve on systems that are badly scaled, singular or nearly symmetric, judged by the error in x."""

import gzip
import json
import math
import os
import random
import unittest
from collections import defaultdict
from pathlib import Path

from program import ARRAY, ProgramTest


def neumann(width, height, conductivity=1.0):
    """Entries by position."""
    entries = defaultdict(float)
    for i in range(width * height):
        for j in [i - 1] * (i % width > 0) + [i - width] * (i >= width):
            entries[i, j] = entries[j, i] = -conductivity
            entries[i, i] += conductivity
            entries[j, j] += conductivity
    return entries


def times(entries, x):
    y = [0.0] * len(x)
    for (i, j), value in entries.items():
        y[i] += value * x[j]
    return y


def stokes(cells, viscosity):
    """A staggered grid with one pressure left out. Returns the entries and the number of velocities."""
    faces = [(axis, i, j) for axis in (0, 1) for i in range(cells - 1) for j in range(cells)]
    number = {face: k for k, face in enumerate(faces)}
    entries = {}
    for (axis, i, j), row in number.items():
        entries[row, row] = 4 * viscosity
        for other in ((axis, i - 1, j), (axis, i + 1, j), (axis, i, j - 1), (axis, i, j + 1)):
            if other in number:
                entries[row, number[other]] = -viscosity
        for step, sign in ((0, -1.0), (1, 1.0)):
            cell = (i + step) * cells + j if axis == 0 else j * cells + i + step
            if cell > 0:
                entries[row, len(faces) + cell - 1] = entries[len(faces) + cell - 1, row] = sign
    return entries, len(faces)


class HardSolves(ProgramTest):
    def solve(self, entries, b, *arguments, status=0):
        """Returns the report, with the message and x."""
        lines = "".join(f"{i + 1} {j + 1} {value!r}\n" for (i, j), value in entries.items())
        self.write("a.mtx", f"%%MatrixMarket matrix coordinate real general\n{len(b)} {len(b)} {len(entries)}\n{lines}")
        self.write("b.txt", "".join(f"{value!r}\n" for value in b))
        result = self.lacuna("solve", "a.mtx", "--b", "b.txt", "-o", "x.mtx", "--json", *arguments, status=status)
        x = [float(number) for number in (self.folder / "x.mtx").read_text().split("\n", 2)[2].split()]
        return {**json.loads(result.stdout), "message": result.stderr.decode(), "x": x}

    def assert_near(self, found, exact, tolerance=1e-6):
        self.assertLessEqual(max(abs(u - v) for u, v in zip(found, exact)), tolerance * max(map(abs, exact)))

    def write_columns(self, name, columns):
        elements = "".join(f"{value!r}\n" for column in columns for value in column)
        self.write(name, ARRAY.format("real") + f"{len(columns[0])} {len(columns)}\n{elements}")

    def test_several_right_hand_sides_and_given_fields(self):
        entries, velocities = stokes(12, 1.0)
        rows = velocities + 143
        draws = random.Random(1)
        exact = [[draws.uniform(-1, 1) for _ in range(rows)] for _ in range(5)]
        self.write_columns("many.mtx", [times(entries, x) for x in exact])
        self.write("fields.txt", "0\n" * velocities + "1\n" * 143)
        self.solve(entries, [1.0] * rows)
        report = self.report("solve", "a.mtx", "--b", "many.mtx", "--fields", "fields.txt", "--check", "-o", "x.mtx")
        self.assertEqual([column["status"] for column in report["columns"]], ["converged"] * 5)
        self.assertEqual(report["iterations"], max(column["iterations"] for column in report["columns"]))
        self.assertIn("its fields are given", report["reason"])
        self.assertTrue(report["check"]["passed"])
        self.assert_near(list(map(float, (self.folder / "x.mtx").read_text().split()[7:])), sum(exact, []), 1e-5)
        self.assertEqual(self.report("solve", "a.mtx", "--b", "many.mtx", "--x", "x.mtx")["iterations"], 0)
        self.assert_refused(["solve", "a.mtx", "--x", "x.mtx"], "x has 5 columns, but b has 1")
        self.write("fields.txt", "0.5\n" * rows)
        self.assert_refused(["solve", "a.mtx", "--fields", "fields.txt"], "a whole number")

    def test_coordinates_give_the_rigid_motions(self):
        points = [(x, y) for x in range(150) for y in range(5)]
        entries = defaultdict(float, {(i, i): 1.0 for i in range(10)})
        for i, j in ((k, k - step) for k in range(len(points)) for step in range(1, min(k, 6) + 1)):
            bar = [p - q for p, q in zip(points[i], points[j])]
            for a, b in ((0, 0), (0, 1), (1, 0), (1, 1)) if max(map(abs, bar)) == 1 else ():
                for row, column, sign in ((i, i, 1), (j, j, 1), (i, j, -1), (j, i, -1)):
                    entries[2 * row + a, 2 * column + b] += sign * bar[a] * bar[b]
        self.write_columns("points.mtx", list(zip(*points)))
        x = [math.sin(i) for i in range(2 * len(points))]
        plain = self.solve(entries, times(entries, x), "--rtol", "1e-12")
        report = self.solve(entries, times(entries, x), "--rtol", "1e-12", "--coordinates", "points.mtx")
        self.assert_near(report["x"], x)
        self.assertEqual(report["multigrid"]["unknowns_per_node"], 2)
        self.assertLess(2 * report["iterations"], plain["iterations"])
        self.write_columns("points.mtx", list(zip(*points[1:])))
        self.assert_refused(["solve", "a.mtx", "--coordinates", "points.mtx"], "there are 749 nodes")
        self.write_columns("points.mtx", list(zip(*(point for point in points for _ in range(2)))))
        self.assert_refused(["solve", "a.mtx", "--coordinates", "points.mtx"], "a row for each unknown")
        report = self.solve(entries, times(entries, x), "--coordinates", "points.mtx", "--unknowns-per-node", "1")
        self.assertEqual(report["multigrid"]["unknowns_per_node"], 1)

    def test_a_penalty_on_the_boundary(self):
        side = 50
        for penalty in (1e9, 1e30):
            entries = neumann(side, side)
            for i in range(side):
                entries[i, i] += penalty
            report = self.solve(entries, [penalty] * side + [1e-3] * (side * side - side), "--check")
            lines = [i // side for i in range(side * side)]
            self.assert_near(report["x"], [1 + 1e-3 * line * (side - (line + 1) / 2) for line in lines])
            self.assertLessEqual(report["check"]["scaled_residual"], 1e-8)

    def test_the_check_fails_an_x_whose_plain_residual_alone_is_small(self):
        entries = neumann(1000, 1)
        entries[0, 0] = entries[999, 999] = 1e30
        b = [1e30] + [0.0] * 998 + [1e30]
        report = self.solve(entries, b, "--check", "--precond", "jacobi", "--max-iterations", "1", status=3)
        self.assertLess(report["check"]["relative_residual"], 1e-8)
        self.assertIs(report["check"]["passed"], False)
        self.assert_near(self.solve(entries, b, "--check")["x"], [1] * 1000)

    def test_unit_rows_beside_small_and_large_coefficients(self):
        for side, coefficient in ((3, 1e-9), (30, 2e11 / 3)):
            entries = {place: value for place, value in neumann(side, side, coefficient).items() if place[0] > 0}
            entries[0, 0] = 1.0
            self.assert_near(self.solve(entries, [1.0] + [0.0] * (side * side - 1), "--check")["x"], [1] * side * side)

    def test_stokes_flow_of_rock(self):
        entries, velocities = stokes(12, 1e12)
        draws = random.Random(1)
        x = [draws.uniform(-1, 1) * (1 if k < velocities else 1e12) for k in range(velocities + 143)]
        found = self.solve(entries, times(entries, x), "--check")["x"]
        self.assert_near(found[:velocities], x[:velocities])
        self.assert_near(found[velocities:], x[velocities:])

    @unittest.skipUnless(os.environ.get("LACUNA_TEST_DATA"), "LACUNA_TEST_DATA is not set")
    def test_a_power_grid_is_solved_or_not_called_so(self):
        text = gzip.decompress((Path(os.environ["LACUNA_TEST_DATA"]) / "matrices/bips98_606.mtx.gz").read_bytes())
        sizes, *lines = (line.split() for line in text.decode().splitlines() if not line.startswith("%"))
        entries = {(int(i) - 1, int(j) - 1): float(value) for i, j, value in lines}
        report = self.solve(
            entries, times(entries, [1.0] * int(sizes[0])), "--precond", "none", "--max-iterations", "200", status=3
        )
        self.assertLessEqual(max(report["relative_residual"], report["scaled_residual"]), 1)

    def test_b_slightly_out_of_range(self):
        b = [math.cos(math.pi * (i + 0.5) / 2000) + 1e-6 * math.sqrt(0.5) for i in range(2000)]
        report = self.solve(neumann(2000, 1), b, status=3)
        self.assertEqual(report["status"], "inconsistent")
        self.assertIn("singular", report["message"])
        self.assertLess(report["iterations"], 50)
        self.assertAlmostEqual(report["relative_residual"], 1e-6, delta=1e-8)
        eigenvalue = 2 - 2 * math.cos(math.pi / 2000)
        self.assert_near(report["x"], [value / eigenvalue for value in b], 1e-5)

    def test_a_null_space_from_a_file(self):
        entries = {(i + shift, j + shift): value for (i, j), value in neumann(3, 1).items() for shift in (0, 3)}
        b = [2.0, 1.0, 0.0, 0.0, -1.0, -2.0]
        self.write("null.mtx", ARRAY.format("real") + "6 2\n" + "\n".join("111000000111"))
        report = self.solve(entries, b, "--null-space", "null.mtx", status=3)
        self.assertEqual(report["status"], "inconsistent")
        self.assert_near(report["x"], [1, 0, -1] * 2)
        self.write("null.txt", "1\n2\n3\n4\n5\n6\n")
        self.assert_refused(["solve", "a.mtx", "--null-space", "null.txt"], "no null vector")
        self.assert_refused(["solve", "a.mtx", "--null-space", "null.txt", "-o", "null.txt"], "--null-space")
        self.assert_refused(["solve", "gen:poisson7:2", "--null-space", "null.txt"], "the null space has 6")

    def test_asymmetry_from_rounding_keeps_cg_and_multigrid(self):
        entries = neumann(60, 60)
        entries[0, 0] += 1
        exact = self.solve(entries, [1.0] * 3600)
        entries[0, 1] *= 1 - 2**-53
        entries[5, 900] = 1e-17
        rounded = self.solve(entries, [1.0] * 3600)
        self.assertEqual((rounded["solver"], rounded["preconditioner"]), ("cg", "amg"))
        self.assertAlmostEqual(rounded["iterations"], exact["iterations"], delta=1)

    def test_cg_names_a_real_asymmetry(self):
        entries = {(i, j): value + 0.9 * (j - i) * (abs(i - j) == 1) for (i, j), value in neumann(40, 40).items()}
        entries.update({(i, i): 4.0 for i in range(1600)})
        report = self.solve(entries, [1.0] * 1600, "--solver", "cg", status=3)
        self.assertIn("not symmetric", report["message"])
        self.assertLess(report["iterations"], 500)

    def test_an_absolute_tolerance_alone_is_met(self):
        report = self.report("solve", "gen:poisson7:8", "--atol", "1e-12", "--check")
        self.assertLessEqual(report["check"]["relative_residual"] * math.sqrt(512), 1.1e-12)

    def test_the_check_of_a_star_takes_no_longer_than_its_size_warrants(self):
        """With a reference that is quadratic in the hub's row, it would run for many minutes."""
        rows, hub = 400000, 200000
        entries = {(i, i): 2.0 for i in range(rows)}
        entries.update({place: -1.0 for i in range(rows) for place in ((i, hub), (hub, i))})
        entries[hub, hub] = float(rows)
        report = self.solve(entries, [1.0] * rows, "--precond", "ilu0", "--check")
        self.assertLess(report["check"]["max_error"], 1e-6)


if __name__ == "__main__":
    unittest.main(verbosity=2)
