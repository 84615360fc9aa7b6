"""The commands symgs and trsv."""

import itertools
import unittest

from program import ARRAY, ProgramTest, needs

VARIANTS = ["automatic", "polled", "pipelined", "tiled", "row_blocks", "by_level"]


class Sweeps(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("a.mtx", "2 2 4\n1 1 2\n1 2 1\n2 1 1\n2 2 4\n")
        self.write("b.txt", "26\n18\n")

    def x(self, *arguments):
        return [
            float(number) for number in self.lacuna(*arguments, "-o", "-").stdout.decode().split("\n", 2)[2].split()
        ]

    def test_symgs(self):
        self.write("guess.txt", "0\n2\n")
        for options, x in (
            ([], [0.4375, 0.125]),
            (["--b", "b.txt"], [12.375, 1.25]),
            (["--b", "b.txt", "--direction", "backward"], [10.75, 4.5]),
            (["--b", "b.txt", "--direction", "forward", "--sweeps", "2"], [12.375, 1.40625]),
            (["--b", "b.txt", "--direction", "forward", "--relaxation", "0.5"], [6.5, 1.4375]),
            (["--b", "b.txt", "--x", "guess.txt"], [12.25, 1.5]),
            (["--x", "guess.txt", "--sweeps", "0"], [0, 2]),
            (["--b", "b.txt", "--in-place"], [2.0625, -0.125]),
            (["--x", "b.txt", "--in-place"], [2.0625, -0.125]),
        ):
            with self.subTest(options=options):
                self.assertEqual(self.x("symgs", "a.mtx", "--check", *options), x)

    def test_trsv(self):
        for options, x in (
            (["--lower"], [13, 1.25]),
            (["--upper"], [10.75, 4.5]),
            (["--lower", "--transpose"], [10.75, 4.5]),
            (["--lower", "--unit-diagonal"], [26, -8]),
        ):
            with self.subTest(options=options):
                self.assertEqual(self.x("trsv", "a.mtx", "--b", "b.txt", "--check", *options), x)

    @needs("complex_double")
    def test_a_complex_matrix_or_right_hand_side(self):
        self.write("c.mtx", ARRAY.format("complex") + "2 2\n1 0\n0 1\n0 0\n0 1\n")
        self.assertEqual(self.x("trsv", "c.mtx", "--lower", "--conjugate-transpose", "--check"), [0, 0, 0, 1])
        self.write("b.mtx", ARRAY.format("complex") + "2 1\n0 26\n0 18\n")
        self.assertEqual(self.x("symgs", "a.mtx", "--b", "b.mtx", "--check"), [0, 12.375, 0, 1.25])

    def test_levels_and_colours_are_reported(self):
        report = self.report("trsv", "gen:stencil7:10", "--upper")
        self.assertEqual((report["rows"], report["levels"], report["parallelism"]), (1000, 28, 1000 / 28))
        self.assertEqual(self.report("symgs", "gen:stencil27:5")["backward"]["levels"], 29)
        self.assertEqual(self.report("symgs", "gen:stencil27:5", "--order", "multicolor")["colors"], 8)

    def test_every_variant_checks_itself_in_each_space(self):
        commands = [["symgs", "--sweeps", "2", "--order", "multicolor"]]
        for command, variant in itertools.product((["symgs"], ["trsv", "--upper", "--transpose"]), VARIANTS):
            commands.append([*command, "--variant", variant])
        for command, space in itertools.product(commands, ("device", "host")):
            with self.subTest(command=command, space=space):
                check = self.report(*command, "gen:rmat:11:unsymmetric", "--check", "--space", space)["check"]
                self.assertEqual((check["passed"], check["differing_entries"]), (True, 0))
                self.assertLess(check["max_error"], 1e-14)
                self.assertGreater(min(check["seconds"], check["reference_seconds"]), 0)

    def test_the_check_allows_for_cancellation_and_knows_a_nan(self):
        self.write("cancel.mtx", "4 4 3\n4 1 1e17\n4 2 -1e17\n4 3 1\n")
        self.write("nan.mtx", "2 2 4\n1 1 2\n1 2 nan\n2 1 1\n2 2 2\n")
        for variant in VARIANTS:
            self.lacuna("trsv", "cancel.mtx", "--lower", "--unit-diagonal", "--check", "--variant", variant)
            self.lacuna("symgs", "nan.mtx", "--check", "--variant", variant)

    def test_a_failed_check_counts_the_entries(self):
        # Row 3 overflows if its entries are added to each other first, but not if they are taken from b in turn.
        self.write("big.mtx", "4 4 3\n3 1 1e308\n3 2 1e308\n4 3 1\n")
        self.write("big.txt", "1\n1\n1e308\n0\n")
        options = ["--lower", "--unit-diagonal", "--b", "big.txt", "--variant", "polled", "--check"]
        check = self.report("trsv", "big.mtx", *options, status=1)["check"]
        self.assertEqual((check["passed"], check["differing_entries"]), (False, 2))

    def test_bad_input_gives_status_2_and_one_line(self):
        self.write("gap.mtx", "2 2 3\n1 1 2\n1 2 1\n2 1 1\n")
        self.write("zero.mtx", "2 2 2\n1 1 2\n2 2 0\n")
        self.write("wide.mtx", "1 2 1\n1 1 2\n")
        self.write("x.mtx", "old")
        for arguments, cause in (
            (["symgs", "gap.mtx"], "row 1 has no diagonal entry"),
            (["trsv", "zero.mtx", "--upper"], "row 1 has a zero on the diagonal"),
            (["symgs", "wide.mtx"], "1 x 2 but must be square"),
            (["trsv", "a.mtx"], "needs --lower or --upper"),
            (["trsv", "a.mtx", "--lower", "--upper"], "excludes"),
            (["trsv", "gen:mesh:2", "--lower", "--b", "b.txt"], "b.txt: b has 2 elements, but the matrix has 8 rows"),
            (["symgs", "gen:mesh:2", "--x", "b.txt"], "b.txt: x has 2 elements"),
            (["symgs", "a.mtx", "--sweeps", "-1"], "sweeps is -1"),
            (["symgs", "a.mtx", "--relaxation", "2"], "relaxation is 2"),
            (["symgs", "a.mtx", "--order", "random"], "random not in"),
            (["symgs", "a.mtx", "--variant", "fast"], "no variant 'fast'"),
            (["symgs", "a.mtx", "--in-place", "--b", "b.txt", "--x", "b.txt"], "not both"),
            (["symgs", "-", "--b", "-"], "cannot share standard input"),
        ):
            with self.subTest(arguments=arguments):
                self.assert_refused([*arguments, "-o", "x.mtx"], cause)
        self.assertEqual((self.folder / "x.mtx").read_text(), "old")


if __name__ == "__main__":
    unittest.main(verbosity=2)
