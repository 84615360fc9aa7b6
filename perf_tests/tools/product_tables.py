"""The tables of the sparse matrix products."""

from __future__ import annotations

from typing import Any

from results import DEFAULT_PLAN, Measurement, ReportError, markdown, mean_and_worst, read_measurements


def milliseconds(measurement: Measurement) -> str:
    value = measurement.microseconds / 1e3
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def workspace(measurement: Measurement) -> str:
    return f"{max(measurement.extra_bytes, 0) / measurement.matrix_bytes:,.1%}"


def table(title: str, matrices: dict[str, dict[str, Measurement]], *, summary_only: bool) -> list[str]:
    rows = []
    ratios = []
    for matrix, measured in matrices.items():
        if DEFAULT_PLAN not in measured:
            continue
        peers = sorted((peer.microseconds, name) for name, peer in measured.items() if not name.startswith("lacuna"))
        if not peers:
            raise ReportError(f"no peer was run on {matrix}; build with Kokkos Kernels or CUDA")
        name = peers[0][1]
        ours, peer = measured[DEFAULT_PLAN], measured[name]
        ratios.append(peer.microseconds / ours.microseconds)
        times = [milliseconds(ours), f"{milliseconds(peer)} ({name})", f"**{ratios[-1]:.2f}**"]
        rows.append([matrix, *times, workspace(ours), workspace(peer)])
    if not rows:
        return []
    header = [title, "Lacuna, ms", "Fastest peer, ms", "Ratio", "Workspace", "Peer's"]
    summary = [f"- {title}, over {len(rows)} matrices: {mean_and_worst(ratios)}", ""]
    return summary if summary_only else markdown(header, rows) + summary


def product_lines(benchmarks: list[dict[str, Any]], *, summary_only: bool) -> list[str]:
    whole = table("Whole product", read_measurements(benchmarks, "spgemm"), summary_only=summary_only)
    return whole + table("Repeat", read_measurements(benchmarks, "spgemm_repeat"), summary_only=summary_only)
