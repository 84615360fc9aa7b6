"""The growth of time and memory between two sizes."""

import unittest

from report_case import ReportCase, runs


class Growth(ReportCase):
    def test_the_greatest_growth_of_each_kernel_is_named(self):
        small = runs("a", "lacuna", 10, nnz=100, extra_bytes=2e6) + runs("b", "lacuna-ell", 10, nnz=100)
        small += runs("a", "kk-native", 1, nnz=100) + runs("a", "lacuna", 10, kernel="spgemm", nnz=1, products=50)
        large = runs("a", "lacuna", 50, nnz=1000, extra_bytes=6e7, setup_us=1500)
        large += runs("b", "lacuna-ell", 200, nnz=1000) + runs("a", "kk-native", 900, nnz=1000)
        large += runs("a", "lacuna", 100, kernel="spgemm", nnz=10, products=1000, setup_us=0)
        text = self.report("growth", self.write("small.json", small), self.write("large.json", large))
        self.assertIn("| spmv | 2 | 2.00 (b ell) | 0.50 (a) | 3.00 (a) |", text)
        self.assertIn("| spgemm | 1 | 0.50 (a) | - | - |", text)

    def test_runs_of_one_size_are_refused(self):
        path = self.write("run.json", runs("a", "lacuna", 10, nnz=100))
        self.assertIn("at a smaller size", self.refusal("growth", path, path))


if __name__ == "__main__":
    unittest.main(verbosity=2)
