"""Made-up results, and a test case that runs the report on them."""

import importlib
import io
import json
import subprocess
import sys
import tempfile
import unittest
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "perf_tests" / "tools" / "report.py"
CONTEXT = {"device": "Card", "copy_bytes_per_second": "1e9"}

sys.path.insert(0, str(SCRIPT.parent))


def call(*arguments):
    """The exit status, output and errors of the script, run in this process because starting Python is slow."""
    main = importlib.import_module(SCRIPT.stem).main
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        with redirect_stdout(output), redirect_stderr(io.StringIO()) as errors:
            code = main([str(each) for each in arguments])
        output.seek(0)
        return code, output.read(), errors.getvalue()


def process(*words, env=None):
    """Like `call`, but each call starts Python with these words before its arguments."""

    def start(*arguments):
        command = [sys.executable, "-B", *words, *arguments]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, env=env)
        return result.returncode, result.stdout, result.stderr

    return start


def runs(matrix, implementation, *times, kernel="spmv", **counters):
    """One record for each repetition, as Google Benchmark writes them."""
    name = f"{kernel}/{matrix}/{implementation}"
    usual = {"setup_us": 300, "label": "dia"}
    if kernel.startswith("mpi_"):
        name += "/manual_time"
    else:
        usual.update(update_us=200, extra_bytes=10, matrix_bytes=1000)
    return [{"run_name": name, "real_time": time, "time_unit": "us", **usual, **counters} for time in times]


def failure(matrix, implementation, message="wrong result in row 3", kernel="spmv"):
    return runs(matrix, implementation, 0, kernel=kernel, error_occurred=True, error_message=message)


def stencil_on_two_ranks():
    sizes = {"rows": 2e6, "nnz": 54e6, "local_rows": 1e6, "ghosts": 1e4, "halo_bytes": 8e4, "neighbors": 1}
    records = runs("stencil27", "lacuna", 10, kernel="mpi_reduction", **sizes)
    for name, time in {"lacuna": 150, "local": 120, "local_alone": 100, "ghost_alone": 1}.items():
        records += runs("stencil27", name, time, kernel="mpi_spmv", **sizes)
    solver = {"kernel": "mpi_cg", "solver_iterations": 100, **sizes}
    records += runs("stencil27", "lacuna", 32000, reductions_per_iteration=2, **solver)
    return records + runs("stencil27", "local", 16000, **solver) + runs("stencil27", "local_alone", 15000, **solver)


class ReportCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, benchmarks, **context):
        path = self.folder / name
        path.write_text(json.dumps({"context": {**CONTEXT, **context}, "benchmarks": benchmarks}))
        return path

    def report(self, *arguments, status=0, through=call):
        code, output, errors = through(*arguments)
        self.assertEqual(code, status, errors)
        return output

    def refusal(self, *arguments, through=call):
        """The one line with which the script turns the arguments down."""
        code, output, errors = through(*arguments)
        self.assertEqual((code, output), (2, ""), errors)
        self.assertRegex(errors, r"\Areport: .*\n\Z")
        return errors
