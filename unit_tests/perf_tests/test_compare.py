"""The subcommand `compare` of the benchmark report."""

import unittest

from report_case import ReportCase, failure, runs, stencil_on_two_ranks

STRICT = "--fail-on-regression"


class Compare(ReportCase):
    def compare(self, old, new, *arguments, status=0):
        paths = self.write("old.json", old), self.write("new.json", new)
        return self.report("compare", *paths, *arguments, status=status)

    def test_a_change_must_pass_the_threshold_and_the_spread_of_either_run(self):
        times = {
            "slow": ([99, 100, 101], [120]),
            "fast": ([100], [80]),
            "close": ([100], [104]),
            "noisy_before": ([85, 100, 115], [120]),
            "noisy_after": ([100], [70, 80, 95]),
        }
        old, new = ([r for name, both in times.items() for r in runs(name, "lacuna", *both[i])] for i in (0, 1))
        text = self.compare(old, new)
        self.assertIn("| spmv/slow/lacuna | 100 | 120 | 1.20 | 2% | **slower** |", text)
        self.assertIn("| spmv/fast/lacuna | 100 | 80.0 | 0.80 | 0% | faster |", text)
        self.assertIn("| spmv/close/lacuna | 100 | 104 | 1.04 | 0% |  |", text)
        self.assertIn("| spmv/noisy_before/lacuna | 100 | 120 | 1.20 | 30% |  |", text)
        self.assertIn("| spmv/noisy_after/lacuna | 100 | 80.0 | 0.80 | 25% |  |", text)
        self.assertIn("Of 5 benchmarks: 2 slower, 1 faster.", self.compare(old, new, "--threshold", "0.03"))
        self.assertEqual(self.compare(old, new, STRICT, status=1), text)
        self.assertIn("0 slower, 0 faster", self.compare(old, new, STRICT, "--threshold", "0.25"))

    def test_aggregates_alone_give_a_spread(self):
        old = runs("a", "lacuna", 100, aggregate_name="median") + runs("a", "lacuna", 15, aggregate_name="stddev")
        self.assertIn("| 1.20 | 30% |  |", self.compare(old, runs("a", "lacuna", 120), STRICT))

    def test_each_kernel_has_a_geometric_mean(self):
        old = runs("a", "lacuna", 10) + runs("a", "kk-native", 10) + runs("a", "lacuna", 10, kernel="trsv")
        new = runs("a", "lacuna", 40) + runs("a", "kk-native", 10) + runs("a", "lacuna", 5, kernel="trsv")
        self.assertIn("| spmv | 2 | 2.00 | 4.00 |\n| trsv | 1 | 0.50 | 0.50 |", self.compare(old, new))

    def test_only_what_differs_in_the_context_is_listed(self):
        old = self.write("old.json", runs("a", "lacuna", 1), compiler="GCC 12", threads="8", date="Monday")
        new = self.write("new.json", runs("a", "lacuna", 1), compiler="GCC 13", threads="8", host_l3_bytes="33554432")
        expected = "--- |\n| Machine | L3 cache | - | 32 MiB |\n| Build | Compiler | GCC 12 | GCC 13 |\n"
        self.assertTrue(self.report("compare", old, new).endswith(expected))
        self.assertIn("the binding and the build are the same", self.report("compare", old, old))

    def test_what_cannot_be_compared_is_listed_and_is_no_regression(self):
        old = runs("gone", "lacuna", 1) + runs("grown", "lacuna", 1, nnz=1000) + failure("broken", "lacuna")
        new = runs("added", "lacuna", 1) + runs("grown", "lacuna", 9, nnz=9000) + failure("broken", "lacuna")
        text = self.compare(old, new + failure("gone", "lacuna", "skipped: padding"), STRICT)
        self.assertIn("The runs share no benchmark that can be compared.", text)
        self.assertIn("Only in the old run:\n\n- `spmv/gone/lacuna`\n", text)
        self.assertIn("Only in the new run:\n\n- `spmv/added/lacuna`\n", text)
        self.assertIn("not compared:\n\n- `spmv/grown/lacuna`: nnz 1,000, then 9,000\n", text)
        self.assertEqual(text.count("- `spmv/broken/lacuna`: wrong result in row 3\n"), 2)

    def test_a_new_failure_is_a_regression(self):
        old, new = runs("a", "lacuna", 1), failure("a", "lacuna")
        self.assertIn("`spmv/a/lacuna` (newly): wrong result in row 3", self.compare(old, new))
        self.assertNotIn("Only in", self.compare(old, new, STRICT, status=1))

    def test_a_distributed_run_meets_one_process(self):
        sizes = {"rows": 2e6, "nnz": 54e6}
        one = runs("stencil27", "lacuna", 300, **sizes)
        one += runs("stencil27", "lacuna", 4000, kernel="cg", solver_iterations=10, **sizes)
        text = self.compare(one, stencil_on_two_ranks(), STRICT)
        self.assertIn("| spmv → mpi_spmv/stencil27/lacuna | 300 | 150 | 0.50 | 0% | faster |", text)
        self.assertIn("| cg → mpi_cg/stencil27/lacuna | 400 | 320 | 0.80 | 0% | faster |", text)
        self.assertIn("- `mpi_spmv/stencil27/local`\n", text)
        self.assertIn("| mpi_cg → cg | 1 | 1.25 |", self.compare(stencil_on_two_ranks(), one, STRICT, status=1))

    def test_a_rank_s_part_is_not_compared_across_numbers_of_ranks(self):
        four = [{**record, "local_rows": 5e5} for record in stencil_on_two_ranks()]
        text = self.compare(stencil_on_two_ranks(), four)
        self.assertIn("| mpi_spmv/stencil27/lacuna | 150 | 150 | 1.00 |", text)
        self.assertIn("`mpi_spmv/stencil27/local_alone`: local_rows 1,000,000, then 500,000", text)

    def test_the_threshold_is_a_share(self):
        path = self.write("run.json", runs("a", "lacuna", 1))
        for threshold in ("-1", "nan", "5%"):
            self.assertIn("--threshold", self.refusal("compare", path, path, "--threshold", threshold))


if __name__ == "__main__":
    unittest.main(verbosity=2)
