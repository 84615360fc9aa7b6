"""The benchmark program and the script that reports on it. LACUNA_PROGRAM names the program."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "perf_tests" / "tools" / "report.py"


def runs(matrix, implementation, *times, kernel="spmv"):
    name = f"{kernel}/{matrix}/{implementation}"
    counters = {"setup_us": 300, "update_us": 200, "extra_bytes": 10, "matrix_bytes": 1000, "label": "dia"}
    return [{"name": name, "run_name": name, "real_time": time, "time_unit": "us", **counters} for time in times]


class Report(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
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

    def report(self, *arguments, status=0):
        path = self.folder / "results.json"
        context = {"device": "Card", "copy_bytes_per_second": "1e9"}
        path.write_text(json.dumps({"context": context, "benchmarks": self.benchmarks}))
        result = subprocess.run(
            [sys.executable, "-B", SCRIPT, path, *arguments], capture_output=True, text=True, check=False
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stdout + result.stderr

    def test_ratios_use_medians_and_the_fastest_peer(self):
        text = self.report("--formats")
        self.assertIn("| a | dia | 100 | 50.0 (cusparse-sell) | **0.50** | 3.0 | 2.0 | 8 | 1.0% |", text)
        self.assertIn("| a | 200 | 80.0 | 140 | - |\n| b | 100 | - | - | 300 |", text)
        self.assertIn("against the fastest peer: geometric mean **0.71**, worst 0.50", text)
        self.assertIn("Against the fastest peer on CSR: geometric mean **2.00**, worst 1.00", text)
        self.assertIn("In place, against the fastest peer on CSR: geometric mean **1.41**", text)
        self.assertIn("pinned format on 1 of them, and at most 25% slower", text)

    def test_a_sweep_is_set_against_peers_of_the_same_order(self):
        times = {"lacuna": 100, "lacuna-polled": 1, "cusparse-spsv": 300, "kk-exact": 900}
        times.update({"lacuna-multicolor": 10, "kk-multicolor": 80, "kk-multicolor-long-rows": 50})
        self.benchmarks = [run for name, time in times.items() for run in runs("a", name, time, kernel="symgs")]
        self.benchmarks += runs("a", "lacuna", 50, kernel="trsv")
        self.assertIn("no peer was run on a", self.report(status=2))
        self.benchmarks += runs("a", "sequential", 100, kernel="trsv")
        self.assertIn("| a | dia | 100 | 300 (cusparse-spsv) | **3.00** | 0.3 | 0.3 | 0.2 | 1% |", self.report())
        self.assertRegex(
            self.report("--summary"), r"(?s)Lower solve.*2\.00.*Symmetric sweep.*3\.00.*Multicolour.*5\.00"
        )

    def test_a_product_and_its_repeat_have_peers_of_their_own(self):
        self.benchmarks = runs("a", "lacuna", 2000, kernel="spgemm")
        self.assertIn("no peer was run on a", self.report(status=2))
        self.benchmarks += runs("a", "kk-lp", 9000, kernel="spgemm") + runs("a", "cusparse-alg1", 8000, kernel="spgemm")
        for name, time in (("lacuna", 500), ("lacuna-hash", 1), ("kk-lp", 750)):
            self.benchmarks += runs("a", name, time, kernel="spgemm_repeat")
        self.assertIn("| a | 2 | 8 (cusparse-alg1) | **4.00** | 1.0% | 1.0% |", self.report())
        self.assertRegex(self.report("--summary"), r"(?s)Whole product.*4\.00.*Repeat.*1\.50")

    def test_cg_is_compared_by_the_iteration(self):
        times = {"lacuna": 20000, "cusparse-sell": 30000, "cusparse-csr-alg1": 40000}
        self.benchmarks = [run for name, time in times.items() for run in runs("a", name, time, kernel="cg")]
        for run in self.benchmarks:
            run["solver_iterations"] = 100
        self.assertIn("| a | 200 | 300 (cusparse-sell) | **1.50** |", self.report())

    def test_multigrid_meets_the_peer_of_its_size_that_is_fastest_with_its_set_up(self):
        def solve(matrix, name, rows, setup, time):
            return {
                **runs(matrix, name, time, kernel="amg")[0],
                "rows": rows,
                "setup_us": setup,
                "solver_iterations": 9,
            }

        self.benchmarks = [solve("poisson7", "lacuna", 8, 400, 100), solve("poisson7#2", "lacuna", 27, 2000, 1000)]
        self.assertIn("| poisson7 | 27 | 9 | 2.0 | 1.0 | 10% |\n", self.report())
        peer = self.folder / "hypre.json"
        theirs = [solve("poisson7", "hypre-a", 27, 9000, 100), solve("poisson7", "hypre-b", 27, 1000, 5000)]
        peer.write_text(json.dumps({"benchmarks": theirs}))
        text = self.report("--peer", peer)
        self.assertIn("| 50% | - | - |", text)
        self.assertIn("| 10% | 1.0 + 5.0 (hypre-b) | **2.00** |", text)

    def test_a_wrong_result_or_a_missing_peer_gives_no_table(self):
        self.benchmarks.pop()
        self.assertIn("no peer was run on b", self.report(status=2))
        self.benchmarks[0].update(error_occurred=True, error_message="wrong result in row 3")
        self.assertIn("wrong result in row 3", self.report(status=2))

    def test_a_peer_with_a_wrong_result_is_named_and_not_compared(self):
        wrong = next(run for run in self.benchmarks if run["name"] == "spmv/a/cusparse-sell")
        wrong.update(error_occurred=True, error_message="wrong result in row 3")
        self.assertIn("| a | dia | 100 | 400 (cusparse-csr-alg1) | **4.00** |", self.report())
        self.assertIn("`spmv/a/cusparse-sell` failed and is left out: wrong result in row 3", self.report("--summary"))
        wrong.update(error_message="skipped: too much padding")
        self.assertNotIn("cusparse-sell", self.report())

    def test_update_rewrites_the_marked_section_alone(self):
        document = self.folder / "page.md"
        document.write_text("top\n<!-- begin gpu -->\nstale\n<!-- end gpu -->\nbottom\n")
        self.report("--update", document, "gpu")
        self.assertEqual(document.read_text(), f"top\n<!-- begin gpu -->\n{self.report()}<!-- end gpu -->\nbottom\n")
        self.assertIn("lacks the markers", self.report("--update", document, "cpu", status=2))

    def test_several_vectors_are_checked_in_both_layouts(self):
        for layout in ("columns", "rows"):
            command = [os.environ["LACUNA_PROGRAM"], "--matrix", "gen:mesh:5", "--vectors", "5", "--layout", layout]
            flags = ["--benchmark_repetitions=1", "--benchmark_min_time=0.001"]
            output = subprocess.run(command + flags, capture_output=True, text=True, check=True).stdout
            self.assertIn("spmv/mesh/lacuna ", output)

    def test_the_program_writes_what_the_script_reads(self):
        path = self.folder / "measured.json"
        command = [os.environ["LACUNA_PROGRAM"], "--matrix", "gen:stencil7:4", "--repeat-to", "4000"]
        flags = ["--benchmark_repetitions=2", "--benchmark_min_time=0.001", f"--benchmark_out={path}"]
        subprocess.run(command + flags, capture_output=True, check=True)
        results = json.loads(path.read_text())
        self.assertGreater(float(results["context"]["copy_bytes_per_second"]), 0)
        ours = next(run for run in results["benchmarks"] if run["name"] == "spmv/stencil7/lacuna")
        self.assertEqual((ours["rows"], ours["nnz"]), (11 * 64, 11 * 352))
        # This build may have no peer, so one is made up.
        self.benchmarks = results["benchmarks"] + runs("stencil7", "kk-stand-in", 1e-3)
        for kernel in ("spgemm", "spgemm_repeat"):
            self.benchmarks += runs("stencil7", "kk-stand-in", 1e-3, kernel=kernel)
        self.assertRegex(self.report(), r"(?s)\(kk-stand-in\).*Lower solve.*Symmetric sweep.*Whole product.*Repeat")
        self.assertRegex(self.report(), r"CG with multigrid.*\n.*\n\| stencil7 \| 704 \|")


if __name__ == "__main__":
    unittest.main(verbosity=2)
