#!/usr/bin/env python3
"""Times the Python package on the problem of examples/python/poisson.py, beside PyAMG and SciPy or, with --gpu, CuPy.

Each time is the median from the matrix to x, after a warm-up. The error is against SciPy's direct solution.
"""

from __future__ import annotations

import argparse
import importlib
import statistics
import time
import timeit
from typing import Any, Callable

import lacuna
import numpy as np
import pyamg
import scipy.sparse
import scipy.sparse.linalg
import skfem
from skfem.models import laplace, unit_load

TOLERANCE = 1e-8
Solve = Callable[[], "tuple[object, int]"]


def by_lacuna(A: object, b: object) -> tuple[object, int]:
    x, result = lacuna.solve(A, b)
    return x, result.iterations


def by_splu(A: object, b: object) -> tuple[object, int]:
    # SuperLU's settings for a symmetric matrix, which are faster here than those of spsolve.
    factors = scipy.sparse.linalg.splu(
        scipy.sparse.csc_matrix(A), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    )
    return factors.solve(b), 0


def by_cg(cg: Callable[..., tuple[object, int]], A: object, b: object, M: object) -> tuple[object, int]:
    steps: list[None] = []
    x, _ = cg(A, b, rtol=TOLERANCE, maxiter=100_000, M=M, callback=lambda _: steps.append(None))
    return x, len(steps)


def by_pyamg(method: str, A: object, b: object) -> tuple[object, int]:
    residuals: list[float] = []
    x = getattr(pyamg, method)(A).solve(b, tol=TOLERANCE, accel="cg", residuals=residuals)
    return x, len(residuals) - 1


def call_microseconds(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, number=10_000, repeat=5)) * 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refinements", type=int, default=9)
    parser.add_argument("--repetitions", type=int, default=3)
    parser.add_argument("--gpu", action="store_true")
    arguments = parser.parse_args()
    basis = skfem.Basis(skfem.MeshTri.init_lshaped().refined(arguments.refinements), skfem.ElementTriP1())
    A, b = skfem.condense(laplace.assemble(basis), unit_load.assemble(basis), D=basis.get_dofs(), expand=False)
    A = scipy.sparse.csr_matrix(A)
    A.sum_duplicates()
    cg = scipy.sparse.linalg.cg
    jacobi = scipy.sparse.diags(1 / A.diagonal(), format="csr")

    tiny, one = scipy.sparse.identity(1, format="csr"), np.ones(1)
    solves: dict[str, Solve] = {
        "SciPy `splu`": lambda: by_splu(A, b),
        "`lacuna.solve`": lambda: by_lacuna(A, b),
        "SciPy `cg` with `lacuna.Preconditioner`": lambda: by_cg(cg, A, b, lacuna.Preconditioner(A)),
        "PyAMG, Ruge-Stüben with CG": lambda: by_pyamg("ruge_stuben_solver", A, b),
        "PyAMG, smoothed aggregation with CG": lambda: by_pyamg("smoothed_aggregation_solver", A, b),
        "SciPy `cg` with Jacobi": lambda: by_cg(cg, A, b, jacobi),
    }
    if arguments.gpu:
        sparse: Any = importlib.import_module("cupyx.scipy.sparse")
        gpu_cg = importlib.import_module("cupyx.scipy.sparse.linalg").cg
        gpu_A, gpu_jacobi = sparse.csr_matrix(A), sparse.csr_matrix(jacobi)
        gpu_b = importlib.import_module("cupy").asarray(b)
        solves = {
            "`lacuna.solve`": lambda: by_lacuna(gpu_A, gpu_b),
            "CuPy `cg` with `lacuna.Preconditioner`": lambda: by_cg(gpu_cg, gpu_A, gpu_b, lacuna.Preconditioner(gpu_A)),
            "CuPy `cg` with Jacobi": lambda: by_cg(gpu_cg, gpu_A, gpu_b, gpu_jacobi),
        }
        tiny, one = sparse.csr_matrix(tiny), importlib.import_module("cupy").asarray(one)

    print(f"{A.shape[0]:,} unknowns\n\n| Solver | Seconds | Iterations | Error in x |\n| --- | --: | --: | --: |")
    exact = np.asarray(by_splu(A, b)[0])
    for name, solve in solves.items():
        seconds = []
        for _ in range(arguments.repetitions + 1):
            start = time.perf_counter()
            found, iterations = solve()
            x = found if isinstance(found, np.ndarray) else importlib.import_module("cupy").asnumpy(found)
            seconds.append(time.perf_counter() - start)
        error = np.linalg.norm(x - exact) / np.linalg.norm(exact)
        print(f"| {name} | {statistics.median(seconds[1:]):.3g} | {iterations or ''} | {error:.0e} |", flush=True)

    plan = lacuna.SpmvPlan(tiny)
    print(f"\nA whole product with a 1 x 1 matrix takes {call_microseconds(lambda: plan @ one):.1f} µs.")


if __name__ == "__main__":
    main()
