#!/usr/bin/env python3
"""Time Lacuna's reader beside SciPy's mmread (1.12 or later) on Matrix Market files, and measure its peak memory."""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from markup import Strong, Table, markdown

# Each read runs in a fresh process, as Lacuna's does. mmread uses every core by default.
SCIPY_READ = """
import json, sys, time, scipy, scipy.io
assert tuple(map(int, scipy.__version__.split('.')[:2])) >= (1, 12), 'SciPy is older than 1.12'
start = time.perf_counter()
matrix = scipy.io.mmread(sys.argv[1])
read = time.perf_counter()
nnz = matrix.tocsr().nnz
print(json.dumps({'read': read - start, 'to_csr': time.perf_counter() - start, 'nnz': nnz}))
"""


def run_json(command: list[str]) -> tuple[dict[str, Any], int]:
    """What the command prints, and the most bytes that its process held."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"compare_read: {command[0]} failed")
    return json.loads(output), usage.ru_maxrss * 1024


def table_row(program: Path, path: Path, runs: int) -> list[str]:
    ours, theirs = [], []
    for _ in range(runs):
        ours.append(run_json([str(program), "info", str(path), "--json", "--space", "host"]))
        theirs.append(run_json([sys.executable, "-W", "ignore::DeprecationWarning", "-c", SCIPY_READ, str(path)])[0])
    info = ours[0][0]
    if info["nnz"] != theirs[0]["nnz"]:
        sys.exit(f"compare_read: Lacuna finds {info['nnz']} entries in {path} and SciPy {theirs[0]['nnz']}")

    cells = [path.name, f"{path.stat().st_size / 1e6:.0f}"]
    for our_key, their_key in (("read_seconds", "read"), ("load_seconds", "to_csr")):
        lacuna = statistics.median(report[our_key] for report, _ in ours)
        scipy = statistics.median(report[their_key] for report in theirs)
        cells += [f"{lacuna:.2f}", f"{scipy:.2f}", Strong(f"{scipy / lacuna:.2f}")]
    return [*cells, f"{max(peak for _, peak in ours) / info['bytes']['csr']:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the lacuna program")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    header = ["File", "MB", "read_coo, s", "mmread, s", "Ratio", "read_csr, s", "With tocsr, s", "Ratio", "Peak / CSR"]
    rows = [table_row(arguments.program, path, arguments.runs) for path in arguments.files]
    print(markdown([Table(header, rows)]), end="")


if __name__ == "__main__":
    main()
