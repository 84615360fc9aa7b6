"""Reading the JSON of lacuna_perf_tests."""

from __future__ import annotations

import json
import math
import re
import statistics
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}
DEFAULT_PLAN = "lacuna"
DISTRIBUTED = "mpi_"
PARTS = ("local", "ghost")
# The sets of matrices, by what their names start with. Any other matrix counts as the suite's.
SUITE = ""
SETS = {SUITE: "Suite", "repeated": "Public, repeated", "public": "Public, own size", "engineering": "Engineering"}


class ReportError(Exception):
    """The input cannot give an honest report."""


class Name(NamedTuple):
    kernel: str
    matrix: str
    implementation: str

    def __str__(self) -> str:
        return "/".join(self)

    @property
    def distributed(self) -> bool:
        return self.kernel.startswith(DISTRIBUTED)

    @property
    def is_peer(self) -> bool:
        """Beside Lacuna's whole kernel, a distributed run times parts of it."""
        return not self.implementation.startswith((DEFAULT_PLAN, *(PARTS if self.distributed else ())))

    @property
    def matrix_set(self) -> str:
        prefix, colon, _ = self.matrix.partition(":")
        return prefix if colon and prefix in SETS else SUITE

    @property
    def operation(self) -> str:
        """The kernel, whether it ran in one process or in several."""
        return self.kernel[len(DISTRIBUTED) :] if self.distributed else self.kernel


@dataclass(frozen=True)
class Measurement:
    """The median of a benchmark's repetitions. `spread` is the slowest less the fastest, as a share of the median."""

    name: Name
    microseconds: float
    spread: float
    setup_microseconds: float
    label: str
    counters: dict[str, float]

    def count(self, counter: str) -> float:
        return self.counters.get(counter, 0)

    def positive(self, counter: str) -> float:
        """A counter that the report cannot do without."""
        if self.count(counter) <= 0:
            raise ReportError(f"{self.name} has no positive counter {counter}")
        return self.counters[counter]

    @property
    def step_microseconds(self) -> float:
        """The time of a call, or of one iteration for CG with Jacobi, which stops at a count and not at a solution."""
        return self.microseconds / (self.positive("solver_iterations") if self.name.operation == "cg" else 1)


@dataclass(frozen=True)
class Run:
    """One file of results. A benchmark that was skipped is neither measured nor failed."""

    title: str
    context: dict[str, str]
    measured: dict[Name, Measurement]
    failed: dict[Name, str]

    def by_matrix(self, kernel: str) -> dict[str, dict[str, Measurement]]:
        """A kernel's measurements, by matrix and then by implementation."""
        table: dict[str, dict[str, Measurement]] = {}
        for name, measurement in self.measured.items():
            if name.kernel == kernel:
                table.setdefault(name.matrix, {})[name.implementation] = measurement
        return table

    def by_set(self) -> dict[str, Run]:
        """The part of the run on each set that it has."""
        parts = {
            key: replace(
                self,
                measured={name: each for name, each in self.measured.items() if name.matrix_set == key},
                failed={name: each for name, each in self.failed.items() if name.matrix_set == key},
            )
            for key in SETS
        }
        return {key: part for key, part in parts.items() if part.measured or part.failed}

    def number(self, key: str) -> float | None:
        """A positive number of the context, if the file has it."""
        if key not in self.context:
            return None
        try:
            value = float(self.context[key])
        except ValueError:
            value = math.nan
        if not 0 < value < math.inf:
            raise ReportError(f"{self.title} gives {key} as '{self.context[key]}', which is no positive number")
        return value

    @property
    def ranks(self) -> int:
        return math.ceil(self.number("ranks") or 1)

    @property
    def threads(self) -> int:
        """Of each rank. Older files have them only in the name of the device."""
        named = re.search(r", ([1-9]\d*) threads$", self.context.get("device", ""))
        return math.ceil(self.number("threads") or (int(named[1]) if named else 1))

    def with_peers(self, other: Run) -> Run:
        return replace(self, measured={**other.measured, **self.measured}, failed={**other.failed, **self.failed})

    def require_right_results(self) -> None:
        for name, message in self.failed.items():
            if not name.is_peer:
                raise ReportError(f"{name} failed in {self.title}: {message}")


def printable(value: object) -> str:
    """Control characters would end a table's row, and XML forbids most of them."""
    return "".join(each if each.isprintable() else " " for each in str(value))


def parse_name(run_name: str) -> Name:
    """Google Benchmark appends parts of its own, such as manual_time."""
    kernel, matrix, implementation, *_ = printable(run_name).split("/")
    return Name(kernel, matrix, implementation)


def summarize(name: Name, records: list[dict[str, Any]]) -> Measurement:
    def time(record: dict[str, Any]) -> float:
        return float(record["real_time"] * MICROSECONDS[record["time_unit"]])

    # --benchmark_report_aggregates_only leaves no repetitions. Two standard deviations then stand for their range.
    aggregates = {record["aggregate_name"]: record for record in records if "aggregate_name" in record}
    repetitions = [record for record in records if "aggregate_name" not in record] or [aggregates["median"]]
    times = [time(record) for record in repetitions]
    if not all(0 < each < math.inf for each in times):
        raise ValueError(f"{name} has a time that is no positive number")
    width = 2 * time(aggregates["stddev"]) if len(times) == 1 and "stddev" in aggregates else max(times) - min(times)
    median = statistics.median(times)
    setup = statistics.median(float(record.get("setup_us", 0)) for record in repetitions)
    if not 0 <= setup < math.inf:
        raise ValueError(f"{name} has a set-up time of {setup}")
    first = repetitions[0]
    return Measurement(
        name,
        median,
        width / median,
        setup,
        printable(first.get("label", "")),
        {key: float(value) for key, value in first.items() if isinstance(value, (int, float)) and math.isfinite(value)},
    )


def parse_run(title: str, results: dict[str, Any]) -> Run:
    records = defaultdict(list)
    failed = {}
    for record in results["benchmarks"]:
        name = parse_name(record["run_name"])
        if not record.get("error_occurred"):
            records[name].append(record)
        elif not record["error_message"].startswith("skipped"):
            failed[name] = printable(record["error_message"])
    context = {key: printable(value) for key, value in results.get("context", {}).items()}
    return Run(
        title, context, {name: summarize(name, each) for name, each in records.items() if name not in failed}, failed
    )


def read_run(path: Path) -> Run:
    # The names of matrices come from those of files, which need not be UTF-8.
    text = path.read_text(encoding="utf-8", errors="replace")
    try:
        run = parse_run(printable(path), json.loads(text))
    except (ArithmeticError, AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        reason = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise ReportError(f"{path} is not the JSON of lacuna_perf_tests: {reason}") from error
    if not (run.measured or run.failed):
        raise ReportError(f"{path} holds no benchmark that ran")
    return run
