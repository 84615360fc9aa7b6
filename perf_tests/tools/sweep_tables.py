"""The tables of the triangular solves and the Gauss-Seidel sweeps."""

from __future__ import annotations

from typing import Any

from results import DEFAULT_PLAN, Measurement, ReportError, markdown, mean_and_worst, microseconds, read_measurements

MULTICOLOR = "lacuna-multicolor"


def fastest_peer(measured: dict[str, Measurement], ours: str) -> str | None:
    """Among those that take the rows in the same kind of order."""
    peers = [
        name for name in measured if not name.startswith("lacuna") and ("multicolor" in name) == (ours == MULTICOLOR)
    ]
    return min(peers, key=lambda name: measured[name].microseconds, default=None)


def table(title: str, ours: str, matrices: dict[str, dict[str, Measurement]], *, summary_only: bool) -> list[str]:
    rows = []
    ratios = []
    for matrix, measured in matrices.items():
        name = fastest_peer(measured, ours)
        if ours not in measured or (name is None and ours == MULTICOLOR):
            continue
        if name is None:
            raise ReportError(f"no peer was run on {matrix}; build with Kokkos Kernels or CUDA")
        plan, peer = measured[ours], measured[name]
        ratios.append(peer.microseconds / plan.microseconds)
        rows.append(
            [
                matrix,
                plan.storage,
                microseconds(plan.microseconds),
                f"{microseconds(peer.microseconds)} ({name})",
                f"**{ratios[-1]:.2f}**",
                f"{plan.setup_microseconds / 1e3:,.1f}",
                f"{peer.setup_microseconds / 1e3:,.1f}",
                f"{plan.update_microseconds / 1e3:,.1f}",
                f"{plan.extra_bytes / plan.matrix_bytes:.0%}",
            ]
        )
    if not rows:
        return []
    header = [title, "Schedule", "Plan, µs", "Fastest peer, µs", "Ratio", "Set-up, ms", "Peer's, ms", "Update, ms"]
    summary = [f"- {title}, over {len(rows)} matrices: {mean_and_worst(ratios)}", ""]
    return summary if summary_only else markdown([*header, "Extra memory"], rows) + summary


def sweep_lines(benchmarks: list[dict[str, Any]], *, summary_only: bool) -> list[str]:
    sweeps = read_measurements(benchmarks, "symgs")
    return (
        table("Lower solve", DEFAULT_PLAN, read_measurements(benchmarks, "trsv"), summary_only=summary_only)
        + table("Symmetric sweep", DEFAULT_PLAN, sweeps, summary_only=summary_only)
        + table("Multicolour sweep", MULTICOLOR, sweeps, summary_only=summary_only)
    )
