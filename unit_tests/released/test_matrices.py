"""The Matrix Market files that the release wrote are read with the same values."""

import unittest
from pathlib import Path

from program import ProgramTest, needs

WRITTEN = Path(__file__).resolve().parent / "b773e90/written"


class ReleasedMatrices(ProgramTest):
    def lines(self, *arguments):
        """All but the banner."""
        return self.lacuna(*arguments, "-o", "-").stdout.decode().splitlines()[1:]

    def assert_holds(self, name, lines, *options):
        self.assertEqual(", ".join(self.lines("convert", WRITTEN / name, *options)), lines, name)

    def test_real_matrices(self):
        for name in ("symmetric.mtx", "integer_array.mtx"):
            self.assert_holds(name, "3 3 4, 1 1 2, 1 3 -7, 2 2 5, 3 1 -7")
        self.assert_holds("pattern.mtx", "3 3 4, 1 1 1, 1 3 1, 2 2 1, 3 1 1")
        self.assert_holds("skew.mtx", "2 2 2, 1 2 -1.5, 2 1 1.5")
        self.assert_holds("triangle.mtx.gz", "3 3 4, 1 1 2, 2 1 1, 2 2 4, 3 3 3")
        self.assert_holds(
            "extremes.mtx",
            "3 4 7, 1 1 0.1, 1 4 -0, 2 2 1.7976931348623157e+308, 2 3 5e-324, 3 1 -inf, 3 2 nan, 3 4 1e+22",
        )

    def test_a_solution_as_the_vector_of_a_product(self):
        product = self.lines("spmv", WRITTEN / "triangle.mtx.gz", "--x", WRITTEN / "vector.mtx")
        self.assertEqual(product, ["3 1", "1", "1", "1"])

    @needs("float")
    def test_single_precision(self):
        self.assert_holds("float.mtx", "2 2 3, 1 1 0.1, 1 2 3.4028235e+38, 2 1 16777216", "--precision", "float")

    @needs("complex_double")
    def test_complex_values(self):
        self.assert_holds("hermitian.mtx", "2 2 3, 1 1 2 0, 1 2 0.5 3, 2 1 0.5 -3")
        self.assert_holds("complex_vector.mtx", "2 1 2, 1 1 2.5 3, 2 1 0.5 -3")


if __name__ == "__main__":
    unittest.main(verbosity=2)
