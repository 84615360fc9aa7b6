#!/usr/bin/env python3
"""Turn the JSON of lacuna_perf_tests into a Markdown table of ratios to the fastest peer."""

from __future__ import annotations

import argparse
import json
import statistics
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}
# Peers that work on a converted copy of the matrix. All others read the CSR arrays in place.
CONVERTING_PEERS = {"cusparse-sell", "cusparse-bsr"}
DEFAULT_PLAN = "lacuna"
IN_PLACE = "lacuna-inplace"
ONE_SHOT = "lacuna-oneshot"
CLOSE_TO_BEST = 0.1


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


@dataclass(frozen=True)
class Comparison:
    """Everything that was timed on one matrix, by implementation."""

    matrix: str
    measured: dict[str, Measurement]

    def time(self, name: str) -> float:
        if name not in self.measured:
            raise ReportError(f"spmv/{self.matrix}/{name} is not in the file")
        return self.measured[name].microseconds

    def fastest_peer(self, *, on_csr: bool) -> str:
        excluded = CONVERTING_PEERS if on_csr else set()
        peers = [name for name in self.measured if not name.startswith("lacuna") and name not in excluded]
        if not peers:
            raise ReportError(f"no peer was run on {self.matrix}; build with Kokkos Kernels or CUDA")
        return min(peers, key=self.time)

    def ratio(self, ours: str, *, on_csr: bool) -> float:
        return self.time(self.fastest_peer(on_csr=on_csr)) / self.time(ours)

    def pinned(self) -> list[str]:
        return [name for name in self.measured if name.startswith("lacuna-") and name != ONE_SHOT]


def read_measurements(benchmarks: list[dict[str, Any]]) -> dict[str, dict[str, Measurement]]:
    """The median of each benchmark's repetitions, by matrix and then by implementation."""
    runs = defaultdict(list)
    for run in benchmarks:
        if run.get("error_occurred"):
            if not run["error_message"].startswith("skipped"):
                raise ReportError(f"{run['name']} failed: {run['error_message']}")
        elif run["run_name"].startswith("spmv/") and run.get("aggregate_name", "median") == "median":
            runs[run["run_name"]].append(run)

    table: dict[str, dict[str, Measurement]] = defaultdict(dict)
    for name, repetitions in runs.items():
        _, matrix, implementation = name.split("/")
        first = repetitions[0]
        table[matrix][implementation] = Measurement(
            statistics.median(run["real_time"] * MICROSECONDS[run["time_unit"]] for run in repetitions),
            first["setup_us"],
            first["update_us"],
            first["extra_bytes"],
            first["matrix_bytes"],
            first.get("label", ""),
        )
    return table


def microseconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def repaid_after(comparison: Comparison) -> str:
    """How many products it takes for the default plan to beat one-shot calls."""
    gain = comparison.time(ONE_SHOT) - comparison.time(DEFAULT_PLAN) if ONE_SHOT in comparison.measured else 0
    return f"{comparison.measured[DEFAULT_PLAN].setup_microseconds // gain + 1:.0f}" if gain > 0 else "-"


def markdown(header: list[str], rows: list[list[str]]) -> list[str]:
    table = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in table] + [""]


def plan_table(comparisons: list[Comparison]) -> list[str]:
    def row(comparison: Comparison) -> list[str]:
        ratio = comparison.ratio(DEFAULT_PLAN, on_csr=False)
        plan = comparison.measured[DEFAULT_PLAN]
        peer = comparison.fastest_peer(on_csr=False)
        return [
            comparison.matrix,
            plan.storage,
            microseconds(plan.microseconds),
            f"{microseconds(comparison.time(peer))} ({peer})",
            f"**{ratio:.2f}**",
            f"{plan.setup_microseconds / plan.microseconds:.1f}",
            f"{plan.update_microseconds / plan.microseconds:.1f}",
            repaid_after(comparison),
            f"{plan.extra_bytes / plan.matrix_bytes:.1%}",
        ]

    header = ["Matrix", "Format", "Plan, µs", "Fastest peer, µs", "Ratio", "Set-up", "Update", "Repaid after"]
    return markdown([*header, "Extra memory"], [row(each) for each in comparisons])


def format_table(comparisons: list[Comparison]) -> list[str]:
    names = list(dict.fromkeys(name for each in comparisons for name in each.measured if name.startswith("lacuna-")))
    rows = [
        [each.matrix] + [microseconds(each.time(name)) if name in each.measured else "-" for name in names]
        for each in comparisons
    ]
    return markdown(["Pinned, µs"] + [name.partition("-")[2] for name in names], rows)


def summary(comparisons: list[Comparison]) -> list[str]:
    def ratios(ours: str, *, on_csr: bool) -> str:
        each = [comparison.ratio(ours, on_csr=on_csr) for comparison in comparisons]
        return f"geometric mean **{statistics.geometric_mean(each):.2f}**, worst {min(each):.2f}."

    lines = [f"- Over {len(comparisons)} matrices, against the fastest peer: {ratios(DEFAULT_PLAN, on_csr=False)}"]
    if any(CONVERTING_PEERS & each.measured.keys() for each in comparisons):
        lines.append(f"- Against the fastest peer on CSR: {ratios(DEFAULT_PLAN, on_csr=True)}")
    if all(IN_PLACE in each.measured for each in comparisons):
        lines.append(f"- In place, against the fastest peer on CSR: {ratios(IN_PLACE, on_csr=True)}")
    if all(len(each.pinned()) > 1 for each in comparisons):
        losses = [each.time(DEFAULT_PLAN) / min(map(each.time, each.pinned())) - 1 for each in comparisons]
        close = sum(loss <= CLOSE_TO_BEST for loss in losses)
        lines.append(
            f"- The automatic choice is within {CLOSE_TO_BEST:.0%} of the best pinned format on {close} of them, "
            f"and at most {max(0, *losses):.0%} slower."
        )
    return lines


def render(results: dict[str, Any], *, summary_only: bool, formats: bool) -> str:
    context = results["context"]
    comparisons = [Comparison(*each) for each in read_measurements(results["benchmarks"]).items()]
    if not comparisons:
        raise ReportError("the file holds no SpMV benchmark")
    lines = []
    if not summary_only:
        lines += [f"{context['device']}; a copy moves {float(context['copy_bytes_per_second']) / 1e9:,.0f} GB/s.", ""]
        lines += plan_table(comparisons)
    if formats:
        lines += format_table(comparisons)
    return "\n".join(lines + summary(comparisons)) + "\n"


def replace_section(document: Path, section: str, text: str) -> None:
    begin, end = f"<!-- begin {section} -->\n", f"<!-- end {section} -->"
    before, found_begin, rest = document.read_text(encoding="utf-8").partition(begin)
    _, found_end, after = rest.partition(end)
    if not (found_begin and found_end):
        raise ReportError(f"{document} lacks the markers {begin.strip()} and {end}")
    document.write_text(before + begin + text + end + after, encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the file written by --benchmark_out")
    parser.add_argument("--formats", action="store_true", help="add a table of each pinned format")
    parser.add_argument("--summary", action="store_true", help="leave out the row for each matrix")
    parser.add_argument("--update", nargs=2, metavar=("DOCUMENT", "SECTION"), help="rewrite a marked section")
    arguments = parser.parse_args()
    try:
        results = json.loads(arguments.results.read_text(encoding="utf-8"))
        text = render(results, summary_only=arguments.summary, formats=arguments.formats)
        if arguments.update:
            replace_section(Path(arguments.update[0]), arguments.update[1], text)
        else:
            print(text, end="")
    except (KeyError, TypeError, ValueError) as error:
        print(f"report: {arguments.results} is not the JSON of lacuna_perf_tests: {error!r}", file=sys.stderr)
        return 2
    except (ReportError, OSError) as error:
        print(f"report: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
