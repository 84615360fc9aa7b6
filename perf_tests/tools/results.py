"""Reading the JSON of lacuna_perf_tests, and the pieces of a table."""

from __future__ import annotations

import statistics
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}
DEFAULT_PLAN = "lacuna"


class ReportError(Exception):
    """The input cannot give an honest table."""


@dataclass(frozen=True)
class Measurement:
    microseconds: float
    setup_microseconds: float
    update_microseconds: float
    extra_bytes: float
    matrix_bytes: float
    storage: str
    rows: float
    iterations: float


def failure_lines(benchmarks: list[dict[str, Any]]) -> list[str]:
    """Names the peers that failed, and so have no time. If Lacuna failed, there is no table."""
    errors = {run["run_name"]: run["error_message"] for run in benchmarks if run.get("error_occurred")}
    failures = {name: message for name, message in errors.items() if not message.startswith("skipped")}
    for name, message in failures.items():
        if name.rpartition("/")[2].startswith(DEFAULT_PLAN):
            raise ReportError(f"{name} failed: {message}")
    lines = [f"- `{name}` failed and is left out: {message}" for name, message in failures.items()]
    return [*lines, ""] if lines else []


def read_measurements(benchmarks: list[dict[str, Any]], kernel: str) -> dict[str, dict[str, Measurement]]:
    """The median of each benchmark's repetitions, by matrix and then by implementation."""
    runs = defaultdict(list)
    for run in benchmarks:
        if run.get("error_occurred"):
            continue
        if run["run_name"].startswith(f"{kernel}/") and run.get("aggregate_name", "median") == "median":
            runs[run["run_name"]].append(run)

    table: dict[str, dict[str, Measurement]] = defaultdict(dict)
    for name, repetitions in runs.items():
        _, matrix, implementation = name.split("/")
        first = repetitions[0]
        table[matrix][implementation] = Measurement(
            statistics.median(run["real_time"] * MICROSECONDS[run["time_unit"]] for run in repetitions),
            statistics.median(run["setup_us"] for run in repetitions),
            first.get("update_us", 0),
            first.get("extra_bytes", 0),
            first.get("matrix_bytes", 0),
            first.get("label", ""),
            first.get("rows", 0),
            first.get("solver_iterations", 0),
        )
    return table


def microseconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def markdown(header: list[str], rows: list[list[str]]) -> list[str]:
    table = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in table] + [""]


def mean_and_worst(ratios: list[float]) -> str:
    return f"geometric mean **{statistics.geometric_mean(ratios):.2f}**, worst {min(ratios):.2f}."
