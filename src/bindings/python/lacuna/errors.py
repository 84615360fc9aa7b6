"""What Lacuna raises. An argument of the wrong kind or dtype is a plain TypeError."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._libraries import Array
    from ._solvers import SolveResult


class Error(Exception):
    """The base of all. Its text names the cause."""

    def __str__(self) -> str:
        return str(self.args[0])


class ArgumentError(Error, ValueError):
    """An argument, or a key of a configuration, has a value that the call cannot take."""


class ShapeError(Error, ValueError):
    """Shapes disagree, or an output overlaps an input."""


class _RowError(Error):
    def __init__(self, message: str, row: int) -> None:
        super().__init__(message, row)
        self.row: int | None = row if row >= 0 else None
        """The first row at fault, if a single one is."""


class StructureError(_RowError, ValueError):
    """A matrix's indices are invalid, or differ from those that a plan was built for."""


class PivotError(_RowError, ArithmeticError):
    """A diagonal element that would be divided by is zero, or is not stored."""


class IndexOverflowError(Error, OverflowError):
    """A count does not fit its integer type."""


class OutOfMemoryError(Error, MemoryError):
    """The memory of the host or of the GPU ran out. The caller can go on."""


class FileError(Error, OSError):
    """The file of a configuration cannot be read."""


class ConvergenceError(Error, ArithmeticError):
    """A solve has ended above its tolerance."""

    def __init__(self, message: str, x: Array, result: SolveResult) -> None:
        super().__init__(message, x, result)
        self.x = x
        """The best solution that was checked."""
        self.result = result
