#!/usr/bin/env python3
"""Solve the systems of engineering.py with no options, and print a Markdown table of how that went.

    survey.py FOLDER... -- COMMAND...

Each folder holds the systems at one scale. COMMAND is the lacuna program, after a launcher if there is one. The error
is that of the last folder's x, from the solution that SciPy's LU factors give. Needs what engineering.py does.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp
from engineering import SYSTEMS, Array
from scipy.sparse.linalg import splu


def solve(command: list[str], stem: Path) -> tuple[dict[str, Any], Array]:
    """The program's report, and x."""
    modes = stem.with_suffix(".modes.mtx")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "x.mtx"
        arguments = ["solve", f"{stem}.mtx", "--b", f"{stem}.rhs.mtx", "--json", "-o", str(output)]
        arguments += ["--near-null", str(modes)] if modes.exists() else []
        done = subprocess.run([*command, *arguments], stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout), scipy.io.mmread(output).ravel()


def error_in(x: Array, stem: Path) -> float:
    """The largest element of the step to the exact solution, over the largest of x."""
    matrix = sp.csr_matrix(scipy.io.mmread(f"{stem}.mtx"))
    rows = sp.diags(1 / abs(matrix).max(axis=1).toarray().ravel())
    residual = rows @ (scipy.io.mmread(f"{stem}.rhs.mtx").ravel() - matrix @ x)
    matrix = sp.csc_matrix(rows @ matrix)
    # A shift this small lets a singular matrix be factored, and its constant part is taken off below.
    shifted = matrix + 1e-13 * sp.eye(len(x), format="csc")
    on_diagonal = {"permc_spec": "MMD_AT_PLUS_A", "diag_pivot_thresh": 1e-3, "options": {"SymmetricMode": True}}
    step = splu(shifted, **(on_diagonal if matrix.diagonal().all() else {})).solve(residual)
    if np.abs(matrix @ np.ones(len(x))).max() < 1e-12:
        step -= step.mean()
    return float(np.abs(step).max() / np.abs(x).max())


def main() -> None:
    if "--" not in sys.argv[2:-1]:
        sys.exit(__doc__)
    middle = sys.argv.index("--")
    folders, command = [Path(name) for name in sys.argv[1:middle]], sys.argv[middle + 1 :]
    print("| System | Method | Iterations | Operator complexity | Error in x | Set-up + solve, ms |")
    print("| --- | --- | --: | --: | --: | --: |")
    for name in SYSTEMS:
        solves = [solve(command, folder / name) for folder in folders]
        report, x = solves[-1]
        multigrid = report.get("multigrid")
        cells = [
            f"`{name}`",
            f"{report['solver']}, {multigrid['coarsening'] if multigrid else report['preconditioner']}",
            ", ".join(str(each["iterations"]) for each, _ in solves),
            f"{multigrid['operator_complexity']:.2f}" if multigrid else "",
            f"{error_in(x, folders[-1] / name):.0e}",
            f"{1000 * report['setup_seconds']:.0f} + {1000 * report['seconds']:.0f}",
        ]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
