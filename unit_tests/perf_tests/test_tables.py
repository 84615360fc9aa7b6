"""The subcommand `tables` of the benchmark report."""

import json
import re
import unittest

from report_case import ReportCase, failure, runs, stencil_on_two_ranks


class Tables(ReportCase):
    def setUp(self):
        super().setUp()
        self.benchmarks = [
            *runs("a", "lacuna", 90, 100, 900),
            *runs("a", "lacuna-inplace", 200),
            *runs("a", "lacuna-ell", 80),
            *runs("a", "lacuna-oneshot", 140),
            *runs("a", "kk-native", 500),
            *runs("a", "cusparse-csr-alg1", 400),
            *runs("a", "cusparse-sell", 50),
            *runs("b", "lacuna", 100),
            *runs("b", "lacuna-inplace", 100),
            *runs("b", "lacuna-coo", 300),
            *runs("b", "kk-native", 100),
        ]

    def tables(self, *arguments, **context):
        return self.report("tables", self.write("run.json", self.benchmarks, **context), *arguments)

    def test_ratios_use_medians_and_the_fastest_peer(self):
        text = self.tables("--formats")
        self.assertIn("| a | dia | 100 | 50.0 (cusparse-sell) | **0.50** | 3.0 | 2.0 | 8 | 1.0% |", text)
        self.assertIn("| a | 200 | 80.0 | 140 | - |\n| b | 100 | - | - | 300 |", text)
        self.assertIn("against the fastest peer: geometric mean **0.71**, worst 0.50", text)
        self.assertIn("Against the fastest peer on CSR: geometric mean **2.00**, worst 1.00", text)
        self.assertIn("In place, against the fastest peer on CSR: geometric mean **1.41**", text)
        self.assertIn("pinned format on 1 of them, and at most 25% slower", text)

    def test_the_promise_of_fixed_values_has_a_verdict_of_its_own(self):
        self.assertNotIn("fixed values", self.tables())
        self.benchmarks = []
        for kernel, suffix, time in (("spmv", "", 50), ("trsv", "", 40), ("symgs", "-multicolor", 20), ("cg", "", 10)):
            for name, each in ((f"lacuna{suffix}", 100), (f"lacuna{suffix}-fixed", time), (f"kk{suffix}", 200)):
                self.benchmarks += runs("a", name, each, kernel=kernel, solver_iterations=1)
        found = re.findall(r"With fixed values: geometric mean \*\*([\d.]+)", self.tables())
        self.assertEqual(found, ["4.00", "5.00", "10.00", "20.00"])

    def test_each_set_has_its_own_tables_and_a_column_of_the_first(self):
        self.benchmarks = []
        for matrix, peer in (("a", 200), ("public:a", 50), ("public:b", 800), ("repeated:a", 300), ("other:c", 800)):
            self.benchmarks += runs(matrix, "lacuna", 100) + runs(matrix, "cusparse-sell", peer)
        text = self.tables()
        self.assertIn("| Kernel | Suite | Public, repeated | Public, own size |", text)
        self.assertIn("| SpMV | 4.00 (2.00) | 3.00 (3.00) | 2.00 (0.50) |", text)
        self.assertRegex(text, r"(?s)\*\*Public, own size\*\*.*public:b .*geometric mean \*\*2.00\*\*, worst 0.50")

    def test_a_sweep_is_set_against_peers_of_the_same_order(self):
        times = {"lacuna": 100, "lacuna-polled": 1, "cusparse-spsv": 300, "kk-exact": 900}
        times.update({"lacuna-multicolor": 10, "kk-multicolor": 80, "kk-multicolor-long-rows": 50})
        self.benchmarks = [run for name, time in times.items() for run in runs("a", name, time, kernel="symgs")]
        self.benchmarks += runs("a", "lacuna", 50, kernel="trsv")
        self.assertIn("| a | dia | 50.0 | - | - | 0.3 | - | 0.2 | 1% |", self.tables())
        self.benchmarks += runs("a", "sequential", 100, kernel="trsv")
        self.assertIn("| a | dia | 100 | 300 (cusparse-spsv) | **3.00** | 0.3 | 0.3 | 0.2 | 1% |", self.tables())
        self.assertRegex(
            self.tables("--summary"), r"(?s)Lower solve.*2\.00.*Symmetric sweep.*3\.00.*Multicolour.*5\.00"
        )

    def test_a_product_and_its_repeat_have_peers_of_their_own(self):
        self.benchmarks = runs("a", "lacuna", 2000, kernel="spgemm")
        self.assertIn("| a | 2 | - | - | 1.0% | - |", self.tables())
        self.benchmarks += runs("a", "kk-lp", 9000, kernel="spgemm") + runs("a", "cusparse-alg1", 8000, kernel="spgemm")
        for name, time in (("lacuna", 500), ("lacuna-hash", 1), ("lacuna-listed", 250), ("kk-lp", 750)):
            self.benchmarks += runs("a", name, time, kernel="spgemm_repeat")
        self.assertIn("| a | 2 | 8 (cusparse-alg1) | **4.00** | 1.0% | 1.0% |", self.tables())
        self.assertRegex(self.tables("--summary"), r"(?s)Whole product.*4\.00.*Repeat.*1\.50.*listed.*3\.00")

    def test_cg_is_compared_by_the_iteration(self):
        times = {"lacuna": 20000, "cusparse-sell": 30000, "cusparse-csr-alg1": 40000}
        self.benchmarks = [run for name, time in times.items() for run in runs("a", name, time, kernel="cg")]
        for run in self.benchmarks:
            run["solver_iterations"] = 100
        self.assertIn("| a | 200 | 300 (cusparse-sell) | **1.50** |", self.tables())

    def test_multigrid_meets_the_peer_of_its_size_that_is_fastest_with_its_set_up(self):
        def solve(matrix, name, rows, setup, time):
            return {
                **runs(matrix, name, time, kernel="amg")[0],
                "rows": rows,
                "setup_us": setup,
                "solver_iterations": 9,
            }

        self.benchmarks = [solve("poisson7", "lacuna", 8, 400, 100), solve("poisson7#2", "lacuna", 27, 2000, 1000)]
        self.assertIn("| poisson7#2 | 27 | 9 | 2.0 | 1.0 | 10% |\n", self.tables())
        peer = self.folder / "hypre.json"
        theirs = [solve("poisson7", "hypre-a", 27, 9000, 100), solve("poisson7", "hypre-b", 27, 1000, 5000)]
        peer.write_text(json.dumps({"benchmarks": theirs}))
        text = self.tables("--peer", peer)
        self.assertIn("| 50% | - | - | - |", text)
        self.assertIn("| 10% | 1.0 | 5.0 (hypre-b) | **2.00** |", text)

    def test_a_whole_solve_and_the_solve_alone_each_meet_their_fastest_peer(self):
        def solve(name, setup, time, kernel="system"):
            counters = {"rows": 8, "setup_us": setup, "solver_iterations": 9, "error_in_x": 2e-9, "label": "cg, single"}
            return runs("a", name, time, kernel=kernel, update_us=500, **counters)

        self.benchmarks = solve("lacuna", 2000, 1000) + solve("lacuna-double", 1500, 1200)
        self.benchmarks += solve("hypre-a", 9000, 2000) + solve("hypre-b", 1000, 8000)
        self.benchmarks += solve("lacuna", 2000, 1600, "time_step")
        text = self.tables()
        self.assertIn(
            "| a | 9 | 2.0 | 1.0 | 2.0e-09 | 9 | 1.0 | 8.0 | 2.0e-09 | 3.00 (hypre-b) | 2.00 (hypre-a) |", text
        )
        self.assertIn("| a | cg, single | 0.5 | 1.6 | 9 | 1.5 | 1.2 | 2.0e-09 |", text)

    def test_a_configured_solve_names_its_method(self):
        counters = {"kernel": "solve", "label": "gmres + ilu0", "rows": 64, "solver_iterations": 12, "setup_us": 2000}
        self.benchmarks = runs("a", "lacuna", 5000, **counters) + runs("a", "lacuna-fixed", 4000, **counters)
        for text in (self.tables(), self.tables("--summary")):
            self.assertRegex(text, r"\| Configured solve \| Method .*\n.*\n.* \| 5\.0 \| 10% \|\n")
            self.assertIn("| Configured solve (fixed values) | Method | Rows | Iterations | Set-up, ms |", text)
            self.assertIn("| a | gmres + ilu0 | 64 | 12 | 2.0 | 4.0 | 10% |\n", text)

    def test_a_peer_with_a_wrong_result_is_named_and_not_compared(self):
        wrong = next(run for run in self.benchmarks if run["run_name"] == "spmv/a/cusparse-sell")
        wrong.update(error_occurred=True, error_message="wrong result in row 3")
        self.assertIn("| a | dia | 100 | 400 (cusparse-csr-alg1) | **4.00** |", self.tables())
        self.assertIn("`spmv/a/cusparse-sell` failed and is left out: wrong result in row 3", self.tables("--summary"))
        wrong.update(error_message="skipped: too much padding")
        self.assertNotIn("cusparse-sell", self.tables())

    def test_a_wrong_result_of_lacuna_gives_no_table(self):
        for wrong in (failure("a", "lacuna-dia"), failure("a", "ghost_alone", kernel="mpi_spmv")):
            path = self.write("run.json", self.benchmarks + wrong)
            self.assertIn("wrong result in row 3", self.refusal("tables", path))

    def test_a_run_with_no_peers_shows_its_own_times(self):
        self.benchmarks = runs("a", "lacuna", 100) + runs("a", "lacuna", 900, kernel="cg", solver_iterations=3)
        text = self.tables()
        self.assertIn("| a | dia | 100 | - | - | 3.0 | 2.0 | - | 1.0% |", text)
        self.assertIn("| a | 300 | - | - |", text)
        self.assertEqual(text.count(": no peer was run.\n"), 2)

    def test_a_matrix_with_no_peer_is_left_out_of_the_mean(self):
        self.benchmarks.pop()
        self.assertIn("mean **0.50**, worst 0.50. This leaves out 1 on which no peer was run.", self.tables())

    def test_a_distributed_run_is_set_against_its_own_parts(self):
        self.benchmarks = stencil_on_two_ranks()
        text = self.tables(ranks="2", threads="4")
        self.assertIn("| stencil27 | 2,000,000 | 150 | 120 | **0.80** | 100 | 1.0 | 80,000 | 1 | 0.3 |", text)
        self.assertIn("| stencil27 | 2,000,000 | 320 | 160 | **0.50** | 150 | 2 |", text)
        self.assertIn("A reduction of two numbers on 2 ranks of 4 threads takes 10.0 µs.", text)
        self.assertNotIn("peer", text)
        self.assertRegex(self.tables("--summary"), r"\A- SpMV.*0\.80.*\n\n- An iteration of CG.*0\.50")

    def test_one_rank_has_no_parts_that_run_alone(self):
        self.benchmarks = [record for record in stencil_on_two_ranks() if "alone" not in record["run_name"]]
        self.benchmarks += failure("stencil27", "local_alone", "skipped: one rank", "mpi_spmv")
        self.assertIn("| 150 | 120 | **0.80** | - | - |", self.tables())

    def test_aggregates_and_other_units_do_not_change_a_time(self):
        self.benchmarks = runs("a", "lacuna", 1, 2, 9, time_unit="ms")
        for name, value in {"mean": 4, "median": 2, "stddev": 0, "cv": float("nan")}.items():
            self.benchmarks += runs("a", "lacuna", value, time_unit="ms", aggregate_name=name)
        self.assertIn("| a | dia | 2,000 |", self.tables())
        del self.benchmarks[:3]
        self.assertIn("| a | dia | 2,000 |", self.tables())

    def test_a_name_cannot_break_a_row(self):
        self.benchmarks = runs("a|b\nc", "lacuna", 100)
        self.assertIn("\n| a\\|b c | dia | 100 |", self.tables())

    def test_a_name_is_never_read_as_markdown(self):
        self.benchmarks = runs(r"<i>*a*[b](c)&amp;`d`\_e_f_", "lacuna", 100) + failure("`a`", "kk", "<b>")
        text = self.tables(device="# Card")
        self.assertIn(r"| \<i>\*a\*\[b](c)\&amp;\`d\`\\\_e_f\_ | dia |", text)
        self.assertIn(r"- `` spmv/`a`/kk `` failed and is left out: \<b>", text)
        self.assertTrue(text.startswith(r"\# Card;"))
        self.assertTrue(self.tables(device="1. Card").startswith(r"1\. Card;"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
