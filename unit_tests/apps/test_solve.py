"""The command solve."""

import itertools
import json
import unittest

from program import ARRAY, ProgramTest, needs

PRECONDITIONERS = ["none", "jacobi", "sgs", "ilu0", "ic0", "chebyshev", "amg"]


class Solve(ProgramTest):
    def assert_x(self, expected, *arguments):
        report = self.report("solve", *arguments, "--check", "-o", "x.mtx")
        found = [float(number) for number in (self.folder / "x.mtx").read_text().split("\n", 2)[2].split()]
        self.assertEqual([round(number, 6) for number in found], expected)
        return report

    def test_every_method_with_every_preconditioner_passes_the_check(self):
        for solver, preconditioner in itertools.product(("cg", "bicgstab", "gmres"), PRECONDITIONERS):
            with self.subTest(solver=solver, preconditioner=preconditioner):
                report = self.report(
                    "solve", "gen:poisson7:8", "--solver", solver, "--precond", preconditioner, "--check"
                )
                self.assertEqual((report["solver"], report["preconditioner"]), (solver, preconditioner))
                self.assertIs(report["converged"], True)
                self.assertLessEqual(report["check"]["relative_residual"], 1e-8)
                self.assertLess(report["check"]["max_error"], 1e-6)
                if preconditioner not in ("chebyshev", "amg"):
                    self.assertAlmostEqual(report["iterations"], report["check"]["reference_iterations"], delta=1)

    def test_the_defaults_follow_the_matrix(self):
        self.write("b.txt", "5\n4\n")
        for entries, x, chosen in (
            ("1 1 2\n1 2 1\n2 1 1\n2 2 2\n", [2, 1], ("cg", "amg")),
            ("1 1 2\n1 2 1\n2 1 0\n2 2 4\n", [2, 1], ("gmres", "amg")),
            ("1 1 2\n1 2 1\n2 1 1\n2 2 0\n", [4, -3], ("gmres", "schur")),
            ("1 1 0\n1 2 1\n2 1 2\n2 2 0\n", [2, 5], ("gmres", "ilu0")),
        ):
            with self.subTest(entries=entries):
                self.write("a.mtx", "2 2 4\n" + entries)
                report = self.assert_x(x, "a.mtx", "--b", "b.txt")
                self.assertEqual((report["solver"], report["preconditioner"]), chosen)
                self.assertEqual("shift" in report, chosen[1] == "ilu0")

    def test_a_default_that_fails_is_named_and_followed_by_another(self):
        self.write("a.mtx", "3 3 7\n1 1 1\n1 2 2\n2 1 1\n2 2 2\n2 3 1\n3 2 1\n3 3 1\n")
        report = self.assert_x([-1, 1, 0], "a.mtx")
        self.assertEqual(report["preconditioner"], "amg")
        self.write("indefinite.mtx", "2 2 4\n1 1 1\n1 2 2\n2 1 2\n2 2 1\n")
        self.write("b.txt", "3\n0\n")
        report = self.assert_x([-1, 2], "indefinite.mtx", "--b", "b.txt", "--precond", "jacobi")
        self.assertEqual(report["solver"], "gmres")
        self.assertIn("cg with jacobi: broke down", report["tried_first"])
        self.assert_refused(["solve", "a.mtx", "--precond", "ilu0"], "row 1 has a zero pivot")
        self.assert_x([-1, 1, 0], "a.mtx", "--precond", "ilu0", "--shift", "0.1")

    def test_an_exact_guess_takes_no_iteration(self):
        self.write("a.mtx", "2 2 2\n1 1 2\n2 2 4\n")
        self.write("guess.txt", "0.5\n0.25\n")
        self.assertEqual(self.assert_x([0.5, 0.25], "a.mtx", "--x", "guess.txt")["iterations"], 0)

    def test_no_convergence_has_its_own_status_and_still_reports(self):
        self.write("a.mtx", "2 2 1\n1 1 2\n")
        self.write("b.txt", "0\n1\n")
        for arguments, status, cause in (
            (["gen:poisson7:10", "--max-iterations", "2"], "iteration_limit", b"--max-iterations after 2"),
            (["gen:poisson7:10", "--rtol", "1e-18"], "stagnated", b"cg with amg stagnated"),
            (["a.mtx", "--b", "b.txt", "--solver", "cg"], "breakdown", b"not definite"),
        ):
            result = self.lacuna("solve", *arguments, "--check", "--json", status=3)
            report = json.loads(result.stdout)
            self.assertEqual((report["converged"], report["status"]), (False, status))
            self.assertIn(cause, result.stderr)

    def test_options_reach_the_solver(self):
        def iterations(*options):
            return self.report("solve", "gen:poisson7:16", *options)["iterations"]

        for slower, faster in (
            ([], ["--rtol", "1e-3"]),
            ([], ["--atol", "1"]),
            (["--smoother", "jacobi"], ["--smoother", "gauss_seidel"]),
            (["--precond", "chebyshev"], ["--precond", "chebyshev", "--degree", "8"]),
            (["--precond", "sgs", "--order", "multicolor", "--rtol", "1e-4"], ["--precond", "sgs", "--rtol", "1e-4"]),
            (["--solver", "gmres", "--precond", "none", "--restart", "5"], ["--solver", "gmres", "--precond", "none"]),
        ):
            with self.subTest(faster=faster):
                self.assertLess(iterations(*faster), iterations(*slower))

    @needs("complex_double")
    def test_a_complex_system(self):
        self.write("c.mtx", ARRAY.format("complex") + "2 2\n0 1\n0 0\n1 0\n2 0\n")
        self.assert_x([0, -0.5, 0.5, 0], "c.mtx")

    @needs("float")
    def test_single_precision_has_a_tolerance_that_it_can_reach(self):
        report = self.report("solve", "gen:poisson7:10", "--precision", "float", "--check")
        self.assertLessEqual(report["relative_residual"], 1e-5)

    def test_bad_input_is_named(self):
        self.write("wide.mtx", "2 3 1\n1 1 1\n")
        self.write("b.txt", "1\n2\n")
        self.assert_refused(["solve", "wide.mtx"], "2 x 3 but must be square")
        self.assert_refused(["solve", "gen:poisson7:2", "--b", "b.txt"], "b.txt")
        self.assert_refused(["solve", "gen:poisson7:2", "--precond", "ilu"], "--precond")
        for flag in ("--rtol", "--atol", "--max-iterations", "--restart", "--degree", "--unknowns-per-node"):
            self.assert_refused(["solve", "gen:poisson7:2", flag, "-1"], flag)
        self.assert_refused(["solve", "gen:poisson7:2", "--unknowns-per-node", "3"], "3 unknowns")


if __name__ == "__main__":
    unittest.main(verbosity=2)
