"""Solvers and preconditioners, which all take the one tree of a configuration."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._libraries import Array, Sparse, library_of
from ._matrix import Matrix, common_dtype, library_of_matrix
from ._plan import LinearPlan, Plan
from .errors import ConvergenceError, ShapeError

Config: TypeAlias = "Mapping[str, Any] | str | os.PathLike[str] | None"
"""A tree, its JSON text, the name of a method, or the Path of a file. What it leaves open is chosen from the matrix."""
Monitor: TypeAlias = Callable[[int, float], object]


def _text_of(config: Config) -> str:
    if config is None or isinstance(config, str):
        return config or ""
    if isinstance(config, os.PathLike):
        return _core.read_config(os.fsencode(config))

    def plain(value: Any) -> object:
        if not isinstance(value, Mapping) and not hasattr(value, "item"):
            raise TypeError(f"a configuration cannot hold a {type(value).__name__}")
        return dict(value) if isinstance(value, Mapping) else value.item()

    return json.dumps(config, default=plain)


def _exported(matrix: Matrix, name: str, x: Array | None, dtype: str) -> object:
    """An input of the set-up, which is brought from the host if need be."""
    if x is None:
        return None
    library = matrix.library
    if type(library_of(x)) is not type(library):
        x = library.from_host(x, matrix.values)
    given = library.dtype_of(x)
    if given.startswith("complex") > dtype.startswith("complex") or ("int" in dtype and "float" in given):
        raise TypeError(f"{name} has the dtype {given}, which {dtype} cannot hold")
    return library.export(library.contiguous(x, dtype))


def _extras(
    matrix: Matrix, near_null_space: Array | None, coordinates: Array | None, fields: Array | None
) -> _core.Extras:
    real = {"complex64": "float32", "complex128": "float64"}.get(matrix.dtype, matrix.dtype)
    return _core.Extras(
        _exported(matrix, "near_null_space", near_null_space, matrix.dtype),
        _exported(matrix, "coordinates", coordinates, real),
        _exported(matrix, "fields", fields, "int32"),
    )


class SolveResult:
    """How a solve ended. It is true if that has converged.

    For several right-hand sides it is the result of the first that failed, or else of the one that took longest.
    """

    __slots__ = (
        "_report",
        "columns",
        "history",
        "iterations",
        "relative_residual",
        "residual_norm",
        "scaled_residual",
        "status",
    )

    def __init__(self, outcome: _core.Outcome | None, history: list[float], report: _core.Report) -> None:
        self.status: str = outcome.status if outcome else "converged"
        """Either `converged` or why it has not, such as `iteration_limit`."""
        self.iterations: int = outcome.iterations if outcome else 0
        self.residual_norm: float = outcome.residual_norm if outcome else 0.0
        """The norm of b - A @ x, computed afresh from the x that is returned."""
        self.relative_residual: float = outcome.relative_residual if outcome else 0.0
        """That over the norm of b."""
        self.scaled_residual: float = outcome.scaled_residual if outcome else 0.0
        """The same with each row divided by its largest entry in A."""
        self.history = history
        """The relative residual before the first iteration and after each, as the last method tried estimated it."""
        self.columns: tuple[SolveResult, ...] = ()
        """The result of each right-hand side, if b has two dimensions."""
        self._report: _core.Report | _Texts = report

    @property
    def converged(self) -> bool:
        return self.status == "converged"

    @property
    def config(self) -> dict[str, Any]:
        """The tree that replays the solve."""
        return dict(json.loads(self._report.config()))

    @property
    def explanation(self) -> str:
        """The method, why it was chosen, what else was tried, and the levels of multigrid."""
        return self._report.explanation()

    def __bool__(self) -> bool:
        return self.converged

    def __repr__(self) -> str:
        return (
            f"<{self.status} after {self.iterations} iterations, at the relative residual {self.relative_residual:.3g}>"
        )

    def __getstate__(self) -> tuple[None, dict[str, object]]:
        state = {name: getattr(self, name) for name in self.__slots__}
        return None, state | {"_report": _Texts(self._report.config(), self._report.explanation())}


class _Texts:
    """A report that can be pickled."""

    def __init__(self, config: str, explanation: str) -> None:
        self._texts = config, explanation

    def config(self) -> str:
        return self._texts[0]

    def explanation(self) -> str:
        return self._texts[1]


class Solver(Plan):
    """Solves A x = b for one b after another. It chooses whatever `config` leaves open, and goes on if that fails.

    For elasticity, give multigrid the `coordinates` of the nodes, a row for each, or the `near_null_space`, a vector in
    each column. `null_space` has the vectors that a singular A annihilates; the constant one is found without it.
    `fields` has the field of each row of a saddle point, from 0. `fixed_values` promises that A changes only through
    `update_values`. `dtype` is that of the work if it is not A's, such as "complex128" for a complex b.
    """

    def __init__(
        self,
        A: Sparse,
        config: Config = None,
        *,
        near_null_space: Array | None = None,
        coordinates: Array | None = None,
        null_space: Array | None = None,
        fields: Array | None = None,
        fixed_values: bool = False,
        dtype: DTypeLike | None = None,
    ) -> None:
        def build(matrix: Matrix) -> _core.Plan:
            extras = _extras(matrix, near_null_space, coordinates, fields)
            null = _exported(matrix, "null_space", null_space, matrix.dtype)
            return _core.plan_solver(matrix.stream, matrix.compiled, fixed_values, _text_of(config), extras, null)

        super().__init__(A, fixed_values, build, None if dtype is None else np.dtype(dtype).name)

    @property
    def config(self) -> dict[str, Any]:
        """The tree of the present choice, with nothing left open."""
        with self._turn:
            return dict(json.loads(_core.config_of(self._plan)))

    def solve(
        self, b: Array, x0: Array | None = None, *, monitor: Monitor | None = None, check: bool = True
    ) -> tuple[Array, SolveResult]:
        """Return x, of the kind and shape of b, and the result. b may have a right-hand side in each column.

        `x0` is the guess, and is left as it is. `monitor(iteration, relative_residual)` is called before the first
        iteration and after each, and what it raises ends the solve. If the solve does not converge it raises
        ConvergenceError, which holds the best x, unless `check` is false.
        """
        library, b = self._vectors("b", b)
        if x0 is None:
            of_x, x = library, library.empty(b, b.shape[0])
            x[...] = 0
        else:
            of_x, x = self._vectors("x0", x0)
            if x.shape != b.shape:
                raise ShapeError(f"x0 has the shape {tuple(x.shape)}, but b has {tuple(b.shape)}")
            x = of_x.copy(x)
        with self._turn:
            self._follow()
            outcomes, histories, report = _core.solve(
                self._plan, library.stream(b), library.export(b), of_x.export(x), monitor
            )
        worst = 0
        if len(outcomes) > 1:
            badness = [each.iterations if each.status == "converged" else float("inf") for each in outcomes]
            worst = badness.index(max(badness))
        result = SolveResult(outcomes[worst], histories[worst], report) if outcomes else SolveResult(None, [], report)
        if b.ndim == 2:
            result.columns = tuple(SolveResult(*each, report) for each in zip(outcomes, histories, strict=True))
        if check and result.status != "converged":
            which = f"column {worst}: " if b.ndim == 2 else ""
            raise ConvergenceError(f"{which}{repr(result)[1:-1]}\n{result.explanation.rstrip()}", x, result)
        return x, result


class Preconditioner(LinearPlan):
    """Any preconditioner, for a solver of SciPy, of CuPy or of your own: `cg(A, b, M=lacuna.Preconditioner(A))`.

    `config` is the tree of a preconditioner, or its name, such as "multigrid" or "ilu0". Without it, it is the one that
    a Solver would start with. The other arguments are as in Solver. One in single precision takes vectors in double.

    Factors and coarse levels may lag behind values that change in place, until `update_values` is called.
    """

    _by_columns = True
    _rounds_vectors = True

    def __init__(
        self,
        A: Sparse,
        config: Config = None,
        *,
        near_null_space: Array | None = None,
        coordinates: Array | None = None,
        fields: Array | None = None,
        fixed_values: bool = False,
    ) -> None:
        def build(matrix: Matrix) -> _core.Plan:
            extras = _extras(matrix, near_null_space, coordinates, fields)
            return _core.plan_preconditioner(matrix.stream, matrix.compiled, fixed_values, _text_of(config), extras)

        super().__init__(A, fixed_values, build)

    @property
    def config(self) -> dict[str, Any]:
        """Its tree, with nothing left open."""
        with self._turn:
            return dict(json.loads(_core.config_of(self._plan)))


def solve(
    A: Sparse,
    b: Array,
    config: Config = None,
    *,
    x0: Array | None = None,
    near_null_space: Array | None = None,
    coordinates: Array | None = None,
    null_space: Array | None = None,
    fields: Array | None = None,
    monitor: Monitor | None = None,
    check: bool = True,
) -> tuple[Array, SolveResult]:
    """Solve A x = b, and return x and the result. It works in the dtype that holds both A and b.

    With no `config` it chooses the method from the matrix. The other arguments are those of Solver and of its `solve`.
    Raises ConvergenceError if it does not converge.
    """
    of_A = library_of_matrix(A)
    of_b = library_of(b)
    if of_b is None:
        b = of_A.from_host(b, of_A.csr_arrays(of_A.to_csr(A)).values)
    dtype = common_dtype(common_dtype(of_A.dtype_of(A)), (of_b or of_A).dtype_of(b))
    solver = Solver(
        A,
        config,
        near_null_space=near_null_space,
        coordinates=coordinates,
        null_space=null_space,
        fields=fields,
        fixed_values=True,
        dtype=dtype,
    )
    return solver.solve(b, x0, monitor=monitor, check=check)
