"""One configuration gives the same iterations from C++, C, Fortran, the command line and the benchmarks.

The programs beside this file take the text of a tree, and print the iterations and the tree that replays them. The
variables LACUNA_FROM_* name them. All solve the system that is written here, with b = 1 and two near-null vectors.
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SIDE = 40
TREES = [
    {},
    {"type": "gmres", "relative_tolerance": 1e-10, "preconditioner": {"type": "multigrid", "strength_threshold": 0.5}},
    {"preconditioner": {"smoother": {"type": "ic0"}, "sweeps": 2, "aggressive": False, "coarse_rows": 20}},
    {"type": "bicgstab", "preconditioner": {"type": "gauss_seidel", "relaxation": 1.5}},
    {"preconditioner": {"type": "cg", "max_iterations": 5, "preconditioner": {"type": "chebyshev", "degree": 4}}},
]


def write_system(folder):
    rows = SIDE * SIDE
    entries = [f"{i + 1} {i + 1} 2.5" for i in range(rows)]
    entries += [f"{i + 1} {i} -1" for i in range(rows) if i % SIDE > 0]
    entries += [f"{i + 1} {i + 1 - SIDE} -0.25" for i in range(SIDE, rows)]
    start = f"%%MatrixMarket matrix coordinate real symmetric\n{rows} {rows} {len(entries)}"
    (folder / "a.mtx").write_text("\n".join([start, *entries, ""]))
    modes = [1] * rows + [i % SIDE for i in range(rows)]
    (folder / "modes.mtx").write_text(
        "\n".join([f"%%MatrixMarket matrix array real general\n{rows} 2", *map(str, modes)])
    )


class SameTree(unittest.TestCase):
    def test_every_interface_takes_the_same_iterations(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_system(folder)

            def run(program, *arguments):
                command = [os.environ[f"LACUNA_FROM_{program}"], *arguments]
                return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout

            counts = set()
            files = ["--config", "tree.json", "--near-null", "modes.mtx"]
            for tree in map(json.dumps, TREES):
                (folder / "tree.json").write_text(tree)
                report = json.loads(run("CLI", "solve", "a.mtx", *files, "--check", "--json"))
                counts.add(report["iterations"])
                for program in ("CXX", "C", "FORTRAN"):
                    if os.environ.get(f"LACUNA_FROM_{program}"):
                        iterations, config = run(program, tree).splitlines()
                        found = (int(iterations), json.loads(config))
                        self.assertEqual(found, (report["iterations"], report["config"]), (program, tree))
                if os.environ.get("LACUNA_FROM_BENCHMARKS"):
                    brief = ["--benchmark_repetitions=1", "--benchmark_min_time=0.001", "-o", "run.json"]
                    run("BENCHMARKS", "--matrix", "a.mtx", *files, *brief)
                    timed = json.loads((folder / "run.json").read_text())["benchmarks"]
                    found = {each["name"]: each["solver_iterations"] for each in timed}
                    self.assertEqual(
                        found, dict.fromkeys(("solve/a/lacuna", "solve/a/lacuna-fixed"), report["iterations"])
                    )
            self.assertGreaterEqual(len(counts), len(TREES) - 1)


if __name__ == "__main__":
    unittest.main()
