#!/usr/bin/env python3
"""Solve the systems of engineering.py with no options, and print a Markdown table of how that went.

    survey.py FOLDER... -- COMMAND...

Each folder holds the systems at one scale. COMMAND is the lacuna program, after a launcher if there is one. The error
is that of the last folder's x: a second solve finds it from the residual, and SciPy computes that and checks the
answer. Needs what engineering.py does.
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
from engineering import SYSTEMS, Array


def solve(command: list[str], stem: Path, b: Array, *options: str) -> tuple[dict[str, Any], Array]:
    """The program's report, and x."""
    modes = stem.with_suffix(".modes.mtx")
    with tempfile.TemporaryDirectory() as folder:
        scipy.io.mmwrite(f"{folder}/b.mtx", b[:, None], precision=17)
        arguments = ["solve", f"{stem}.mtx", "--b", f"{folder}/b.mtx", "--json", "-o", f"{folder}/x.mtx", *options]
        arguments += ["--near-null", str(modes)] if modes.exists() else []
        done = subprocess.run([*command, *arguments], stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout), scipy.io.mmread(f"{folder}/x.mtx").ravel()


def load_of(stem: Path) -> Array:
    return np.ravel(scipy.io.mmread(f"{stem}.rhs.mtx"))


def error_in(x: Array, command: list[str], stem: Path) -> float:
    """The largest element of the step to the exact solution, over the largest of x."""
    matrix = scipy.io.mmread(f"{stem}.mtx").tocsr()
    sizes = abs(matrix).max(axis=1).toarray().ravel()
    residual = load_of(stem) - matrix @ x
    _, step = solve(command, stem, residual, "--rtol", "1e-5")
    if np.linalg.norm((residual - matrix @ step) / sizes) > 1e-4 * np.linalg.norm(residual / sizes):
        sys.exit(f"{stem}: the second solve has not removed the residual")
    return float(np.abs(step).max() / np.abs(x).max())


def main() -> None:
    if "--" not in sys.argv[2:-1]:
        sys.exit(__doc__)
    middle = sys.argv.index("--")
    folders, command = [Path(name) for name in sys.argv[1:middle]], sys.argv[middle + 1 :]
    print("| System | Method | Iterations | Operator complexity | Error in x |")
    print("| --- | --- | --: | --: | --: |")
    for name in SYSTEMS:
        solves = [solve(command, folder / name, load_of(folder / name)) for folder in folders]
        report, x = solves[-1]
        multigrid = report.get("multigrid")
        cells = [
            f"`{name}`",
            f"{report['solver']}, {multigrid['coarsening'] if multigrid else report['preconditioner']}",
            ", ".join(str(each["iterations"]) for each, _ in solves),
            f"{multigrid['operator_complexity']:.2f}" if multigrid else "",
            f"{error_in(x, command, folders[-1] / name):.0e}",
        ]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
