"""The tables of CG with Jacobi and with multigrid."""

from __future__ import annotations

from typing import Any

from results import DEFAULT_PLAN, Measurement, markdown, mean_and_worst, microseconds, read_measurements


def per_iteration(measured: Measurement) -> float:
    return measured.microseconds / measured.iterations


def in_all(measured: Measurement) -> float:
    return measured.setup_microseconds + measured.microseconds


def milliseconds(value: float) -> str:
    return microseconds(value / 1e3)


def cg_lines(matrices: dict[str, dict[str, Measurement]], *, summary_only: bool) -> list[str]:
    rows = []
    ratios = []
    for matrix, measured in matrices.items():
        peers = {name: per_iteration(peer) for name, peer in measured.items() if name != DEFAULT_PLAN}
        if DEFAULT_PLAN not in measured or not peers:
            continue
        ours = per_iteration(measured[DEFAULT_PLAN])
        name = min(peers, key=peers.__getitem__)
        ratios.append(peers[name] / ours)
        rows.append([matrix, microseconds(ours), f"{microseconds(peers[name])} ({name})", f"**{ratios[-1]:.2f}**"])
    if not rows:
        return []
    summary = [f"- An iteration of CG with Jacobi, over {len(rows)} matrices: {mean_and_worst(ratios)}", ""]
    header = ["CG with Jacobi", "Iteration, µs", "Fastest peer, µs", "Ratio"]
    return summary if summary_only else markdown(header, rows) + summary


def amg_lines(matrices: dict[str, dict[str, Measurement]]) -> list[str]:
    """A peer's results come from another program, so they are matched by family and size."""
    rows = []
    for matrix, measured in matrices.items():
        if DEFAULT_PLAN not in measured:
            continue
        ours = measured[DEFAULT_PLAN]
        family = matrix.partition("#")[0]
        peers = {
            name: peer
            for name, peer in matrices.get(family, {}).items()
            if name != DEFAULT_PLAN and peer.rows == ours.rows
        }
        name = min(peers, key=lambda peer: in_all(peers[peer]), default=None)
        comparison = ["-", "-"]
        if name is not None:
            peer = peers[name]
            times = f"{milliseconds(peer.setup_microseconds)} + {milliseconds(peer.microseconds)}"
            comparison = [f"{times} ({name})", f"**{in_all(peer) / in_all(ours):.2f}**"]
        rows.append(
            [
                family,
                f"{ours.rows:,.0f}",
                f"{ours.iterations:.0f}",
                milliseconds(ours.setup_microseconds),
                milliseconds(ours.microseconds),
                f"{ours.update_microseconds / ours.setup_microseconds:.0%}",
                *comparison,
            ]
        )
    header = ["CG with multigrid", "Rows", "Iterations", "Set-up, ms", "Solve, ms", "Refresh over set-up"]
    if all(row[-1] == "-" for row in rows):
        return markdown(header, [row[:-2] for row in rows]) if rows else []
    return markdown([*header, "Fastest peer, ms", "Ratio"], rows)


def solve_lines(benchmarks: list[dict[str, Any]], *, summary_only: bool) -> list[str]:
    jacobi = cg_lines(read_measurements(benchmarks, "cg"), summary_only=summary_only)
    return jacobi + amg_lines(read_measurements(benchmarks, "amg"))
