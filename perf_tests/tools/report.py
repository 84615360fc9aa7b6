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
CONVERTING_PEERS = {"cusparse-sell"}


class ReportError(Exception):
    """The input cannot give an honest table."""


@dataclass(frozen=True)
class Measurement:
    microseconds: float
    setup_microseconds: float
    extra_bytes: float
    matrix_bytes: float
    traffic_bytes: float


@dataclass(frozen=True)
class Comparison:
    matrix: str
    ours: Measurement
    one_shot: Measurement | None
    csr_peer: str
    csr_peer_microseconds: float
    any_peer_microseconds: float

    @property
    def csr_ratio(self) -> float:
        return self.csr_peer_microseconds / self.ours.microseconds

    @property
    def any_ratio(self) -> float:
        return self.any_peer_microseconds / self.ours.microseconds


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
            first["extra_bytes"],
            first["matrix_bytes"],
            first["csr_traffic_bytes"],
        )
    return table


def compare(matrix: str, measured: dict[str, Measurement], ours: str) -> Comparison:
    peers = {name: each.microseconds for name, each in measured.items() if not name.startswith("lacuna")}
    csr_peers = {name: time for name, time in peers.items() if name not in CONVERTING_PEERS}
    if ours not in measured:
        raise ReportError(f"spmv/{matrix}/{ours} is not in the file")
    if not csr_peers:
        raise ReportError(f"no CSR peer was run on {matrix}; build with Kokkos Kernels or CUDA")
    fastest = min(csr_peers, key=lambda name: csr_peers[name])
    one_shot = measured.get("lacuna-oneshot")
    return Comparison(matrix, measured[ours], one_shot, fastest, csr_peers[fastest], min(peers.values()))


def microseconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def repaid_after(comparison: Comparison) -> str:
    """How many products it takes for the plan to beat one-shot calls."""
    if comparison.one_shot is None or comparison.one_shot.microseconds <= comparison.ours.microseconds:
        return "-"
    gain = comparison.one_shot.microseconds - comparison.ours.microseconds
    return f"{comparison.ours.setup_microseconds // gain + 1:.0f}"


def table_row(comparison: Comparison, bandwidth: float) -> list[str]:
    ours = comparison.ours
    return [
        comparison.matrix.replace("|", "\\|"),
        microseconds(ours.microseconds),
        f"{ours.traffic_bytes / (ours.microseconds * 1e-6) / bandwidth:.0%}",
        f"{microseconds(comparison.csr_peer_microseconds)} ({comparison.csr_peer})",
        f"**{comparison.csr_ratio:.2f}**",
        f"{comparison.any_ratio:.2f}",
        microseconds(comparison.one_shot.microseconds) if comparison.one_shot else "-",
        f"{ours.setup_microseconds / ours.microseconds:.1f}",
        repaid_after(comparison),
        f"{ours.extra_bytes / ours.matrix_bytes:.2%}",
    ]


def summarise(ratios: list[float]) -> str:
    return f"geometric mean **{statistics.geometric_mean(ratios):.2f}**, worst {min(ratios):.2f}"


def render(results: dict[str, Any], ours: str, *, summary_only: bool) -> str:
    context = results["context"]
    bandwidth = float(context["copy_bytes_per_second"])
    comparisons = [compare(matrix, each, ours) for matrix, each in read_measurements(results["benchmarks"]).items()]
    if not comparisons:
        raise ReportError("the file holds no SpMV benchmark")

    lines = [f"{context['device']}; a copy moves {bandwidth / 1e9:,.0f} GB/s.", ""]
    if not summary_only:
        header = [
            "Matrix",
            f"`{ours}`, µs",
            "Of copy speed",
            "Fastest CSR peer, µs",
            "Ratio",
            "Ratio, any format",
            "One-shot, µs",
            "Set-up, products",
            "Repaid after",
            "Extra memory",
        ]
        rows = [header, ["---"] + ["--:"] * (len(header) - 1)] + [table_row(each, bandwidth) for each in comparisons]
        lines += ["| " + " | ".join(row) + " |" for row in rows] + [""]
    lines += [
        f"Over {len(comparisons)} matrices, against the fastest CSR peer: "
        f"{summarise([each.csr_ratio for each in comparisons])}.",
        f"Against the fastest peer in any format: {summarise([each.any_ratio for each in comparisons])}.",
    ]
    return "\n".join(lines) + "\n"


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
    parser.add_argument("--ours", default="lacuna-inplace", help="the implementation to compare (%(default)s)")
    parser.add_argument("--summary", action="store_true", help="leave out the row for each matrix")
    parser.add_argument("--update", nargs=2, metavar=("DOCUMENT", "SECTION"), help="rewrite a marked section")
    arguments = parser.parse_args()
    try:
        results = json.loads(arguments.results.read_text(encoding="utf-8"))
        text = render(results, arguments.ours, summary_only=arguments.summary)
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
