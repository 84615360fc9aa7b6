"""Sparse linear algebra for SciPy, CuPy and PyTorch: solvers that need no tuning, and fast kernels.

>>> x, result = lacuna.solve(A, b)

Work runs where the matrix lies, on the host's threads or on the caller's stream of a GPU.
"""

try:
    from . import _core
except ImportError as error:
    raise ImportError(
        f"Lacuna cannot load its compiled part: {error}. It needs the Kokkos that it was built with. If that is the "
        "one which Lacuna's scripts unpacked, start Python through scripts/with-runtime."
    ) from error

from ._kernels import GaussSeidel, SpmvPlan, TriangularSolve, spgemm
from ._solvers import Preconditioner, Solver, SolveResult, solve
from .errors import (
    ArgumentError,
    ConvergenceError,
    Error,
    FileError,
    IndexOverflowError,
    OutOfMemoryError,
    PivotError,
    ShapeError,
    StructureError,
)

__version__: str = _core.version

has_cuda: bool = _core.has_cuda
"""Whether this build can work on arrays of a GPU."""


def release_pool() -> None:
    """Give back the memory of freed arrays, which Lacuna keeps for its next ones."""
    _core.release_pool()


def set_pool_limit(limit: int | None) -> None:
    """Cap the bytes that are kept in each memory space. 0 keeps none, and None restores the default."""
    _core.set_pool_limit(limit)


__all__ = [
    "ArgumentError",
    "ConvergenceError",
    "Error",
    "FileError",
    "GaussSeidel",
    "IndexOverflowError",
    "OutOfMemoryError",
    "PivotError",
    "Preconditioner",
    "ShapeError",
    "SolveResult",
    "Solver",
    "SpmvPlan",
    "StructureError",
    "TriangularSolve",
    "has_cuda",
    "release_pool",
    "set_pool_limit",
    "solve",
    "spgemm",
]
