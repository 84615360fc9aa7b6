"""What a peer must not cost a run of the benchmarks. LACUNA_PROGRAM names the program of faulty_benchmarks.cpp."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Faults(unittest.TestCase):
    def test_a_benchmark_that_ends_the_process_costs_its_own_row_alone(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "run.json")
            result = subprocess.run([os.environ["LACUNA_PROGRAM"], path], capture_output=True, check=False, timeout=120)
            self.assertEqual(result.returncode, 1, result.stderr)
            results = json.loads(path.read_text())
        self.assertIn("num_cpus", results["context"])
        rows = [(run["name"].split("/")[0], run.get("error_occurred", False)) for run in results["benchmarks"]]
        names = ["killed_first", "sound", "killed", "exits", "spoils_the_next", "victim", "killed_last"]
        self.assertEqual(rows, [(name, name.startswith(("killed", "exits"))) for name in names])

    @unittest.skipUnless((ROOT / "spack").is_dir(), "no Spack repository")
    def test_spack_asks_for_a_cuda_that_has_what_the_peers_call(self):
        self.assertIn("cusparseSpMV_preprocess", (ROOT / "perf_tests/peers/cusparse_spmv.cpp").read_text())
        package = (ROOT / "spack/spack_repo/lacuna/packages/lacuna/package.py").read_text()
        floors = re.findall(r'depends_on\("cuda@(\d+)\.(\d+):", when="\+cuda(?: \+perf_tests)?"\)', package)
        self.assertGreaterEqual(max((int(major), int(minor)) for major, minor in floors), (12, 4))


if __name__ == "__main__":
    unittest.main(verbosity=2)
