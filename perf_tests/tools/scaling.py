"""The series of strong and weak scaling in runs that differ in ranks or threads."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

from pairings import WHOLE_SOLVES
from results import DEFAULT_PLAN, Run

OPERATIONS = {
    "spmv": "SpMV",
    "cg": "An iteration of CG with Jacobi",
    "trsv": "Lower solve",
    "symgs": "Symmetric sweep",
    "spgemm": "Whole sparse product",
    "spgemm_repeat": "Repeated sparse product",
    **WHOLE_SOLVES,
}


@dataclass(frozen=True, order=True)
class Point:
    workers: int
    ranks: int
    threads: int
    matrix: str
    nnz: float
    microseconds: float

    @property
    def nanoseconds_per_entry(self) -> float:
        """The time over the entries that one worker holds, which perfect scaling of either kind keeps constant."""
        return 1e3 * self.microseconds * self.workers / self.nnz


def points_of(runs: list[Run], operation: str) -> list[Point]:
    """A thread of one backend is not worth one of another, so where backends differ they are part of the name."""
    mixed = len({run.context.get("backend") for run in runs}) > 1
    return sorted(
        Point(
            run.ranks * run.threads,
            run.ranks,
            run.threads,
            f"{name.matrix} on {run.context.get('backend', 'an unnamed backend')}" if mixed else name.matrix,
            measured.count("nnz"),
            measured.step_microseconds,
        )
        for run in runs
        for name, measured in run.measured.items()
        if name.operation == operation and name.implementation == DEFAULT_PLAN and measured.count("nnz") > 0
    )


def series_by(points: list[Point], label: Callable[[Point], str]) -> dict[str, list[Point]]:
    """Only those that were run in more than one way."""
    series: dict[str, list[Point]] = {}
    for point in points:
        series.setdefault(label(point), []).append(point)
    return {
        name: some for name, some in sorted(series.items()) if len({(each.ranks, each.threads) for each in some}) > 1
    }


def series_of_any_size(points: list[Point]) -> dict[str, list[Point]]:
    return series_by(points, lambda point: point.matrix)


def speedups(points: list[Point]) -> dict[str, dict[Point, float]]:
    """For each matrix of one name and size, against the best time with the fewest workers."""

    def against_first(series: list[Point]) -> dict[Point, float]:
        base = min(series, key=lambda point: (point.workers, point.microseconds))
        return {point: base.microseconds / point.microseconds for point in series}

    strong = series_by(points, lambda point: f"{point.matrix}, {point.nnz:,.0f} entries")
    return {name: against_first(series) for name, series in strong.items()}
