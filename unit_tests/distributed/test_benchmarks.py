"""The benchmarks under a launcher, and the Slurm script with a stand-in for srun."""

import json
import os
import shlex
import sys
import unittest
from pathlib import Path
from unittest import mock

from launcher import BIN, MPIEXEC, RanksTest

PERF_TESTS = Path(__file__).resolve().parents[2] / "perf_tests"
REPORT = (sys.executable, "-B", PERF_TESTS / "tools/report.py")
QUICK = ("--benchmark_repetitions=1", "--benchmark_min_time=0.001")


class Benchmarks(RanksTest):
    def test_a_distributed_run_is_written_once_and_feeds_the_model(self):
        matrices = ("--matrix", "gen:stencil27:12")
        printed = self.launch(3, BIN / "lacuna_perf_tests", *matrices, *QUICK, "-o", "run.json").stdout
        self.assertEqual(printed.count("mpi_spmv/stencil27/lacuna/"), 1)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["run.json"])
        results = json.loads((self.folder / "run.json").read_text())
        context = results["context"]
        self.assertEqual((context["ranks"], context["nodes"], context["binding"].count(" | ")), ("3", "1", 2))
        self.assertIn("mpi", context["features"].split())
        runs = {run["run_name"].rpartition("/")[0]: run for run in results["benchmarks"]}
        product = runs["mpi_spmv/stencil27/lacuna"]
        self.assertEqual([product[name] for name in ("rows", "local_rows", "halo_bytes")], [1728, 576, 2 * 144 * 8])
        self.assertEqual(runs["mpi_cg/stencil27/lacuna"]["reductions_per_iteration"], 2)
        solve = runs["mpi_amg/stencil27/lacuna"]
        self.assertEqual([solve[f"level0_{name}"] for name in ("ranks", "neighbors", "bytes")], [3, 2, 2 * 144 * 8])
        self.assertIn("stencil27", self.launch(0, *REPORT, "tables", "run.json").stdout)
        self.assertRegex(self.launch(0, *REPORT, "model", "run.json").stdout, r"\| 1,?000 \| 576,000 \|")

    def test_cg_that_has_converged_to_rounding_passes_its_check(self):
        command = (BIN / "lacuna_perf_tests", *QUICK, "--benchmark_filter=mpi_cg", "--matrix", "gen:circuit:10000")
        self.assertRegex(self.launch(2, *command).stdout, r"mpi_cg/circuit/lacuna/.*solver_iterations=100")

    def test_multigrid_skips_an_unsymmetric_matrix(self):
        command = (BIN / "lacuna_perf_tests", *QUICK, "--benchmark_filter=mpi_amg", "--matrix")
        self.assertIn("CG needs a symmetric matrix", self.launch(2, *command, "gen:mesh:6:unsymmetric").stdout)

    def test_a_bad_file_or_output_ends_all_ranks(self):
        command = (BIN / "lacuna_perf_tests", *QUICK, "--matrix", "missing.mtx")
        self.assertIn("missing.mtx", self.launch(2, *command, status=1).stdout)
        self.assertIn("no/run.json: cannot write", self.launch(2, *command, "-o", "no/run.json", status=2).stderr)

    def test_the_slurm_script_runs_each_series_and_reports_on_all(self):
        tools = self.folder / "tools"
        tools.mkdir()
        stand_ins = {
            "srun": f'n=${{1#*=}}; while [[ $1 == --* ]]; do shift; done; exec {shlex.join(MPIEXEC)} "$n" "$@"',
            "lacuna_perf_report": 'echo "$@" >reported',
        }
        for name, text in stand_ins.items():
            (tools / name).write_text(f"#!/usr/bin/env bash\n{text}\n")
            (tools / name).chmod(0o755)
        variables = {
            "PATH": f"{tools}:{BIN}:{os.environ['PATH']}",
            "SLURM_NTASKS": "2",
            "SLURM_JOB_NUM_NODES": "1",
            "SLURM_JOB_ID": "7",
            "LACUNA_RANK_EDGE": "8",
            "LACUNA_PERF_ARGS": " ".join([*QUICK, "--benchmark_filter=spmv/.*/lacuna($|/)"]),
        }
        with mock.patch.dict(os.environ, variables):
            self.launch(0, PERF_TESTS / "slurm/qualify.sh", "gen:mesh:6")
        found = {}
        for name in (self.folder / "reported").read_text().split()[1:-2]:
            results = json.loads((self.folder / name).read_text())
            run = results["benchmarks"][0]
            found[Path(name).stem] = (results["context"]["ranks"], run["name"].partition("/")[0], run["rows"])
        expected = {"one-process": ("1", "spmv", 216), "strong-1": ("1", "mpi_spmv", 216)}
        expected.update({"strong-2": ("2", "mpi_spmv", 216), "weak-1": ("1", "mpi_spmv", 512)})
        self.assertEqual(found, {**expected, "weak-2": ("2", "mpi_spmv", 1024)})
        self.assertIn("binding 1", (self.folder / "lacuna-7/topology.txt").read_text())


if __name__ == "__main__":
    unittest.main(verbosity=2)
