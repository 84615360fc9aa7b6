"""The tables of the benchmarks that run under mpirun. Each is set against its own parts."""

from __future__ import annotations

import statistics

from description import layout
from levels import counted_levels, level_table
from markup import ABSENT, Block, Finding, Strong, Summary, Table, microseconds
from pairings import mean_and_worst
from results import DEFAULT_PLAN, Measurement, Run


def time(measured: Measurement | None) -> str:
    return microseconds(measured.step_microseconds) if measured else ABSENT


def efficiency(timed: dict[str, Measurement]) -> float | None:
    """The share of the time that the ranks would take with nothing to exchange."""
    return timed["local"].step_microseconds / timed[DEFAULT_PLAN].step_microseconds if "local" in timed else None


def shared_cells(matrix: str, timed: dict[str, Measurement]) -> list[str]:
    share = efficiency(timed)
    return [
        matrix,
        f"{timed[DEFAULT_PLAN].count('rows'):,.0f}",
        time(timed[DEFAULT_PLAN]),
        time(timed.get("local")),
        ABSENT if share is None else Strong(f"{share:.2f}"),
        time(timed.get("local_alone")),
    ]


def spmv_table(matrices: dict[str, dict[str, Measurement]]) -> Table:
    rows = [
        [
            *shared_cells(matrix, timed),
            time(timed.get("ghost_alone")),
            *(f"{timed[DEFAULT_PLAN].count(counter):,.0f}" for counter in ("halo_bytes", "neighbors")),
            f"{timed[DEFAULT_PLAN].setup_microseconds / 1e3:,.1f}",
        ]
        for matrix, timed in matrices.items()
    ]
    header = ["Distributed SpMV", "Rows", "Product, µs", "No exchange, µs", "Efficiency", "Local alone, µs"]
    return Table([*header, "Ghosts alone, µs", "Halo, bytes", "Neighbours", "Set-up, ms"], rows)


def cg_table(matrices: dict[str, dict[str, Measurement]]) -> Table:
    rows = [
        [*shared_cells(matrix, timed), f"{timed[DEFAULT_PLAN].count('reductions_per_iteration'):.3g}"]
        for matrix, timed in matrices.items()
    ]
    header = ["Distributed CG", "Rows", "Iteration, µs", "No exchange, µs", "Efficiency", "Local alone, µs"]
    return Table([*header, "Reductions"], rows)


def verdict(lead: str, matrices: dict[str, dict[str, Measurement]]) -> Finding:
    shares = [share for share in map(efficiency, matrices.values()) if share is not None]
    if not shares:
        return Finding(f"{lead}: not timed without the exchange.", "efficiency", {})
    lead += f", over {len(shares)} matrices, the time with no exchange over the whole"
    return mean_and_worst(lead, "efficiency", shares)


def distributed_blocks(run: Run) -> list[Block]:
    def matrices_of(kernel: str) -> dict[str, dict[str, Measurement]]:
        return {matrix: timed for matrix, timed in run.by_matrix(kernel).items() if DEFAULT_PLAN in timed}

    blocks: list[Block] = []
    for kernel, title, table in (("mpi_spmv", "SpMV", spmv_table), ("mpi_cg", "An iteration of CG", cg_table)):
        if matrices := matrices_of(kernel):
            shown = table(matrices)
            blocks += [shown, Summary(shown.header[0], [verdict(f"{title} on {layout(run)}", matrices)])]
    for matrix, timed in matrices_of("mpi_amg").items():
        blocks.append(level_table(f"Level of {matrix}", counted_levels(timed[DEFAULT_PLAN])))
    if reductions := [timed[DEFAULT_PLAN].microseconds for timed in matrices_of("mpi_reduction").values()]:
        median = microseconds(statistics.median(reductions))
        text = f"A reduction of two numbers on {layout(run)} takes {median} µs."
        blocks.append(Summary("Reduction", [Finding(text, layout(run), {"Time, µs": median})]))
    return blocks
