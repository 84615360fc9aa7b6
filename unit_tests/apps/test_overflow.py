"""A result that has left the range of the numbers is not reported as a success."""

import json
import unittest

from program import ProgramTest, needs


class Overflow(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("diverges.mtx", "2 2 4\n1 1 1\n1 2 10\n2 1 10\n2 2 1\n")
        self.write("huge.mtx", "2 2 4\n1 1 1e-300\n1 2 1e308\n2 1 1e308\n2 2 1e308\n")
        self.write("out.mtx", "old")

    def assert_overflows(self, *arguments):
        result = self.lacuna(*arguments, "--json", "-o", "out.mtx", status=3)
        self.assertRegex(result.stderr.decode(), r"\Alacuna: [^\n]*overflows[^\n]*\n\Z")
        self.assertIn("overflow", json.loads(result.stdout))
        checked = self.report(*arguments, "--check", "-o", "out.mtx", status=1)
        self.assertEqual((checked["check"]["passed"], "overflow" in checked), (False, True))
        self.assertEqual((self.folder / "out.mtx").read_text(), "old")

    def test_sweeps_that_diverge(self):
        for options in ([], ["--order", "multicolor"], ["--in-place", "--direction", "forward"]):
            with self.subTest(options=options):
                self.assert_overflows("symgs", "diverges.mtx", "--sweeps", "200", *options)
        self.assertTrue(self.report("symgs", "diverges.mtx", "--sweeps", "100", "--check")["check"]["passed"])

    def test_a_solve_with_a_triangle_and_both_products(self):
        for command in (["trsv", "--lower"], ["spmv"], ["spmv", "--transpose"], ["spgemm"]):
            with self.subTest(command=command):
                self.assert_overflows(*command, "huge.mtx")

    def test_the_triangle_that_is_not_used_is_no_excuse(self):
        self.write("a.mtx", "2 2 4\n1 1 1e-300\n1 2 nan\n2 1 1e308\n2 2 1\n")
        self.assert_overflows("trsv", "a.mtx", "--lower")

    @needs("float")
    def test_single_precision(self):
        self.assert_overflows("symgs", "diverges.mtx", "--sweeps", "30", "--precision", "float")

    @needs("complex_double")
    def test_an_imaginary_part(self):
        self.write("c.mtx", "%%MatrixMarket matrix array complex general\n1 2\n0 1e308\n0 1e308\n")
        self.assert_overflows("spmv", "c.mtx")

    def test_an_infinity_that_was_given_is_passed_on(self):
        self.write("x.txt", "inf\n1\n")
        written = self.lacuna("spmv", "diverges.mtx", "--x", "x.txt", "--check", "-o", "-").stdout
        self.assertEqual(written.split()[-2:], [b"inf", b"inf"])

    def test_the_check_still_judges_a_sum_whose_magnitudes_overflow(self):
        self.write("row.mtx", "1 3 3\n1 1 1e308\n1 2 -1e308\n1 3 1e300\n")
        self.write("column.mtx", "3 1 3\n1 1 1\n2 1 1\n3 1 1\n")
        for arguments in (["spmv", "row.mtx"], ["spgemm", "row.mtx", "column.mtx"]):
            check = self.report(*arguments, "--check")["check"]
            self.assertTrue(check["passed"])
            self.assertLess(check["max_error"], 1e294)


if __name__ == "__main__":
    unittest.main(verbosity=2)
