"""Products, triangular solves and sweeps."""

from __future__ import annotations

import json
from typing import Literal, TypeAlias

from . import _core
from ._libraries import Array, CsrArrays, Sparse
from ._matrix import Matrix, common_dtype, library_of_matrix
from ._plan import LinearPlan
from .errors import ArgumentError, IndexOverflowError

Operation: TypeAlias = Literal["none", "transpose", "conjugate_transpose"]


class SpmvPlan(LinearPlan):
    """Repeated products of op(A) with vectors, in the storage that suits A: `y = plan @ x`.

    `expected_products` is how many must repay another format. `fixed_values` promises that the values change only
    through `update_values`, which allows faster formats and spares each call its look for a change.
    """

    def __init__(
        self, A: Sparse, *, operation: Operation = "none", expected_products: int = 1000, fixed_values: bool = False
    ) -> None:
        def build(matrix: Matrix) -> _core.Plan:
            return _core.plan_product(matrix.stream, matrix.compiled, fixed_values, operation, expected_products)

        super().__init__(A, fixed_values, build)
        if operation != "none":
            self.shape = self.shape[::-1]

    def apply(self, x: Array, out: Array | None = None, *, alpha: complex = 1.0, beta: complex = 0.0) -> Array:
        """Return alpha * op(A) @ x + beta * out, which is written to `out` if that is given."""
        if out is None and beta != 0:
            raise ArgumentError(f"beta is {beta}, so out must be given")
        return self._apply(x, out, alpha, beta)


class TriangularSolve(LinearPlan):
    """Solves op(T) x = b, where T is the lower or the upper triangle of A: `x = plan.apply(b)`.

    The other entries of A are ignored, and with `unit_diagonal` so is the diagonal. `fixed_values` is as in SpmvPlan.
    """

    def __init__(
        self,
        A: Sparse,
        *,
        lower: bool = True,
        unit_diagonal: bool = False,
        operation: Operation = "none",
        fixed_values: bool = False,
    ) -> None:
        def build(matrix: Matrix) -> _core.Plan:
            return _core.plan_triangular(matrix.stream, matrix.compiled, fixed_values, operation, lower, unit_diagonal)

        super().__init__(A, fixed_values, build)


class GaussSeidel(LinearPlan):
    """Sweeps of Gauss-Seidel, or of SOR with another `relaxation` than 1. `apply(b)` makes them from zero.

    In natural order they give the result of the sequential loop. `fixed_values` is as in SpmvPlan.
    """

    _by_columns = True

    def __init__(
        self,
        A: Sparse,
        *,
        direction: Literal["forward", "backward", "symmetric"] = "symmetric",
        sweeps: int = 1,
        relaxation: float = 1.0,
        order: Literal["natural", "multicolor"] = "natural",
        fixed_values: bool = False,
    ) -> None:
        options = {"direction": direction, "sweeps": sweeps, "relaxation": relaxation, "order": order}
        text = json.dumps(options, default=lambda number: number.item())
        super().__init__(
            A, fixed_values, lambda each: _core.plan_sweeps(each.stream, each.compiled, fixed_values, text)
        )

    def sweep(self, b: Array, x: Array) -> Array:
        """Improve x in place, and return it. It must be contiguous and have the plan's dtype."""
        if x is None:
            raise TypeError("x must be an array; apply(b) sweeps from zero")
        return self._apply(b, x, 1.0, 1.0)


def spgemm(A: Sparse, B: Sparse) -> Sparse:
    """Return A @ B in CSR, of the kind of A.

    Its rows are sorted, and it has an entry wherever a product of two stored ones falls, even if the sum is zero.
    """
    dtype = common_dtype(*(common_dtype(library_of_matrix(each).dtype_of(each)) for each in (A, B)))

    def multiply(wide: bool) -> Sparse:
        left = Matrix(A, dtype, wide=wide)
        right = left if B is A else Matrix(B, dtype, wide=wide)
        arrays = CsrArrays(*_core.spgemm(left.stream, left.compiled, right.compiled, left.library.name))
        return left.library.make_csr(left.csr, (left.shape[0], right.shape[1]), arrays)

    try:
        return multiply(wide=False)
    except IndexOverflowError:
        return multiply(wide=True)
