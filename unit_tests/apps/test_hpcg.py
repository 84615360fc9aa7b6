"""The program lacuna_hpcg. LACUNA_PROGRAM names it."""

import json
import os
import subprocess
import unittest


class HpcgTest(unittest.TestCase):
    def hpcg(self, *arguments, status=0):
        command = [os.environ["LACUNA_PROGRAM"], *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stderr if status == 2 else json.loads(result.stdout)


class Reference(HpcgTest):
    def test_the_residuals_are_those_of_the_reference_code(self):
        for size, residual in ((80, 5.14598e-10), (104, 4.99963e-08)):
            self.assertAlmostEqual(self.hpcg(size, size, size)["scaled_residual"] / residual, 1, delta=1e-5)


class Small(HpcgTest):
    def test_a_grid_with_three_different_sides(self):
        report = self.hpcg(32, 24, 16)
        self.assertEqual((report["rows"], report["nnz"], report["iterations"]), (32 * 24 * 16, 94 * 70 * 46, 50))
        # From the same algorithm in SciPy. This far down, rounding moves the figure by a few percent.
        self.assertAlmostEqual(report["scaled_residual"] / 1.43e-29, 1, delta=0.2)
        entries = [94 * 70 * 46, 46 * 34 * 22, 22 * 16 * 10, 10 * 7 * 4]
        flops = 151 * 4 * report["rows"] + 102 * entries[0] + 50 * (10 * sum(entries[:3]) + 4 * entries[3])
        self.assertAlmostEqual(report["gflops"] * report["seconds"] * 1e9 / flops, 1)

    def test_multicolor_order_needs_more_iterations_to_match(self):
        natural, multicolor = (self.hpcg(24, 24, 24, "--match", 1e-12, "--order", o) for o in ("natural", "multicolor"))
        self.assertLessEqual(multicolor["true_scaled_residual"], 1e-12)
        self.assertGreater(multicolor["iterations"], natural["iterations"])

    def test_bad_usage_is_named(self):
        self.assertIn("12 is not a positive multiple of 8", self.hpcg(8, 12, 8, status=2))
        self.assertIn("NZ is required", self.hpcg(8, 8, status=2))
        self.assertIn("at least 1e-14", self.hpcg(8, 8, 8, "--match", 1e-20, status=2))
        self.assertIn("32-bit indices", self.hpcg(2048, 2048, 2048, status=2))


if __name__ == "__main__":
    unittest.main(verbosity=2)
