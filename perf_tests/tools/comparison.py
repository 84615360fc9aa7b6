"""Which benchmarks of two runs can be set against each other, and how their times changed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

from results import DEFAULT_PLAN, Measurement, Name, Run

# The bytes tell apart the precisions, and the numbers of vectors, on one matrix.
SIZE_COUNTERS = ("rows", "nnz", "matrix_bytes", "csr_traffic_bytes")

Value = TypeVar("Value")


@dataclass(frozen=True)
class Change:
    old: Measurement
    new: Measurement

    @property
    def ratio(self) -> float:
        return self.new.step_microseconds / self.old.step_microseconds

    @property
    def spread(self) -> float:
        """The wider range of the two runs' repetitions, as a share of the old time."""
        return max(self.old.spread, self.new.spread * self.ratio)

    def slower(self, threshold: float) -> bool:
        return self.ratio > 1 + max(threshold, self.spread)

    def faster(self, threshold: float) -> bool:
        return self.ratio < 1 - max(threshold, self.spread)

    def size_differences(self) -> list[str]:
        """The counters that show the two to be different problems. A rank's part depends on the number of ranks."""
        is_part = self.old.name.distributed and self.old.name.implementation != DEFAULT_PLAN
        shared = self.old.counters.keys() & self.new.counters.keys()
        counters = (*SIZE_COUNTERS, "local_rows") if is_part else SIZE_COUNTERS
        return [each for each in counters if each in shared and self.old.count(each) != self.new.count(each)]


@dataclass(frozen=True)
class Comparison:
    old: Run
    new: Run
    threshold: float
    changes: list[Change]
    resized: list[Change]
    only_old: list[Name]
    only_new: list[Name]
    newly_failed: list[Name]

    @property
    def regressed(self) -> bool:
        return bool(self.newly_failed) or any(each.slower(self.threshold) for each in self.changes)


def kinds(run: Run) -> set[bool]:
    return {name.distributed for name in [*run.measured, *run.failed]}


def compare(old: Run, new: Run, threshold: float) -> Comparison:
    """If one run is distributed and the other is not, mpi_X/M/lacuna meets X/M/lacuna."""
    across = kinds(old).isdisjoint(kinds(new))

    def key(name: Name) -> Name:
        return name._replace(kernel=name.operation) if across and name.implementation == DEFAULT_PLAN else name

    def keyed(entries: dict[Name, Value]) -> dict[Name, Value]:
        return {key(name): value for name, value in entries.items()}

    def missing(run: Run, other: Run) -> list[Name]:
        known = {*keyed(other.measured), *keyed(other.failed)}
        return [name for name in run.measured if key(name) not in known]

    later, failed_before = keyed(new.measured), keyed(old.failed)
    matched = [Change(before, later[name]) for name, before in keyed(old.measured).items() if name in later]
    return Comparison(
        old,
        new,
        threshold,
        changes=[each for each in matched if not each.size_differences()],
        resized=[each for each in matched if each.size_differences()],
        only_old=missing(old, new),
        only_new=missing(new, old),
        newly_failed=[name for name in new.failed if key(name) not in failed_before],
    )
