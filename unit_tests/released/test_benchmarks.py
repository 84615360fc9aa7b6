"""The report opens the results that the release's benchmark program wrote."""

import os
import unittest
from pathlib import Path

from report_case import ReportCase, runs

RESULTS = Path(__file__).resolve().parent / "b773e90/benchmarks.json"


class ReleasedBenchmarks(ReportCase):
    def test_the_tables_hold_its_figures(self):
        text = self.report("tables", RESULTS, "--formats")
        self.assertIn("NVIDIA H200", text)
        for time, peer, ratio in (
            ("121", "237 (cusparse-sell)", "1.95"),
            ("535", "1,674 (cusparse-spsv)", "3.13"),
            ("1,449", "3,621 (cusparse-spsv)", "2.50"),
            ("1.9", "4.04 (cusparse-alg1)", "2.13"),
            ("0.421", "0.73 (cusparse-reuse)", "1.74"),
            ("420", "817 (cusparse-sell)", "1.94"),
        ):
            self.assertIn(f"| {time} | {peer} | **{ratio}** |", text)
        self.assertIn("| poisson27 | 2,097,152 | 10 |", text)

    @unittest.skipUnless(os.environ.get("LACUNA_TEST_DATA"), "LACUNA_TEST_DATA is not set")
    def test_the_stored_runs_open(self):
        stored = sorted(Path(os.environ["LACUNA_TEST_DATA"]).glob("released/*.json"))
        self.assertTrue(stored)
        for path in stored:
            self.assertIn("geometric mean", self.report("tables", path))

    def test_a_new_run_is_compared_with_it(self):
        self.assertIn(": 0 slower, 0 faster.", self.report("compare", RESULTS, RESULTS, "--fail-on-regression"))
        sizes = {"rows": 8e6, "nnz": 55.76e6, "matrix_bytes": 701120004}
        slower = self.write("new.json", runs("stencil7", "lacuna", 1210, 1211, 1212, **sizes))
        self.assertIn(
            ": 1 slower, 0 faster.", self.report("compare", RESULTS, slower, "--fail-on-regression", status=1)
        )


if __name__ == "__main__":
    unittest.main(verbosity=2)
