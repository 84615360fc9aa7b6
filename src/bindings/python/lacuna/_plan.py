"""What all plans, preconditioners and solvers have in common."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._libraries import Array, Library, Sparse, library_of
from ._matrix import Matrix, common_dtype
from .errors import ShapeError


class Plan:
    """It keeps its matrix alive, and computes with the values that are in it at each call.

    Threads may share it, and take turns. Calls on different streams of a GPU must be ordered by the caller.
    """

    shape: tuple[int, int]
    """Of what it applies."""

    _by_columns = False
    _rounds_vectors = False

    def __init__(
        self, A: Sparse, fixed_values: bool, build: Callable[[Matrix], _core.Plan], dtype: str | None = None
    ) -> None:
        self._is_fixed = fixed_values
        self._build = build
        # The compiled plan keeps to the indices of the matrix that it was built from.
        self._first = self._matrix = Matrix(A, dtype, watched=not fixed_values)
        self._plan = build(self._matrix)
        self._turn = threading.RLock()
        self.shape = self._matrix.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of its matrix and of its results."""
        return np.dtype(self._matrix.dtype)

    @property
    def explanation(self) -> str:
        """What was chosen and why, for people."""
        with self._turn:
            return self._plan.explanation()

    def update_values(self, A: Sparse) -> None:
        """Go on with A, which has the same pattern. Nothing is analysed again.

        Raises StructureError, and keeps the earlier matrix, if the patterns differ.
        """
        with self._turn:
            matrix = Matrix(A, self._matrix.dtype, watched=not self._is_fixed)
            if matrix.shape == self._first.shape and self._has_lost_indices(A):
                self._plan, self._first = self._build(matrix), matrix
            else:
                self._plan.update_values(matrix.stream, matrix.compiled)
            self._matrix = matrix

    def _has_lost_indices(self, A: Sparse) -> bool:
        return A is not self._first.source and self._first.has_other_indices()

    def _follow(self) -> None:
        if self._matrix.is_stale() or self._has_lost_indices(self._matrix.source):
            self.update_values(self._matrix.source)

    def _require_fits(self, name: str, dtype: str) -> None:
        own = self._matrix.dtype
        needed = common_dtype(own, dtype)
        if needed != own and not (self._rounds_vectors and needed[0] == own[0]):
            raise TypeError(f"{name} has the dtype {dtype}, which {own} cannot hold; make the matrix {needed} first")

    def _vectors(self, name: str, x: Array) -> tuple[Library, Array]:
        """x in the plan's dtype and in a layout that it takes."""
        library = library_of(x)
        if library is None:
            library = self._matrix.library
            x = library.from_host(x, self._matrix.values)
        elif library.is_sparse(x):
            raise TypeError(f"{name} must be a dense array")
        if not 1 <= x.ndim <= 2:
            raise ShapeError(f"{name} has the shape {tuple(x.shape)}, but must be a vector or have one in each column")
        dtype = library.dtype_of(x)
        if dtype != self._matrix.dtype:
            self._require_fits(name, dtype)
        return library, library.contiguous(x, self._matrix.dtype, self._by_columns)


class LinearPlan(Plan):
    """A linear map. SciPy's and CuPy's solvers take it as it is."""

    def apply(self, x: Array, out: Array | None = None) -> Array:
        """Apply it to a vector, or to each column of an array.

        The result is of the kind of x, or is `out`, which must be contiguous and have the plan's dtype. On a GPU the
        work is only enqueued, on the current stream.
        """
        return self._apply(x, out, 1.0, 0.0)

    def matvec(self, x: Array) -> Array:
        """`apply`, under the name that SciPy looks for."""
        return self._apply(x, None, 1.0, 0.0)

    def __matmul__(self, x: Array) -> Array:
        return self._apply(x, None, 1.0, 0.0)

    def as_linear_operator(self) -> Any:
        """A LinearOperator of CuPy if the matrix is CuPy's, and otherwise of SciPy."""
        kind = self._matrix.library.linear_operator_type()
        return kind(self.shape, matvec=self.matvec, matmat=self.matvec, dtype=self.dtype)

    def _apply(self, x: Array, out: Array | None, alpha: complex, beta: complex) -> Array:
        library, x = self._vectors("the vector", x)
        of_out = library
        if out is None:
            out = library.empty(x, self.shape[0])
        elif type(out) is not type(x):
            found = library_of(out)
            if found is None:
                raise TypeError(f"the output is of the type {type(out).__name__}, but must be an array")
            of_out = found
        with self._turn:
            self._follow()
            self._plan.apply(library.stream(x), library.export(x), of_out.export(out), alpha, beta)
        return out
