"""The tables of CG with Jacobi and with multigrid."""

from __future__ import annotations

from markup import Block, Bullets, Table, microseconds
from pairings import FIXED, Pairing, family, multigrid_pairings, pairings, verdict, with_promise
from results import DEFAULT_PLAN, Measurement, Run


def per_iteration(measured: Measurement) -> str:
    return microseconds(measured.step_microseconds)


def milliseconds(value: float) -> str:
    return microseconds(value / 1e3)


def setup_and_solve(measured: Measurement) -> str:
    return f"{milliseconds(measured.setup_microseconds)} + {milliseconds(measured.microseconds)}"


def cg_blocks(run: Run, *, summary_only: bool) -> list[Block]:
    pairs = pairings(run, "cg")
    if not pairs:
        return []
    rows = [[each.matrix, per_iteration(each.ours), *each.cells(per_iteration)] for each in pairs]
    fixed = with_promise(pairings(run, "cg", DEFAULT_PLAN + FIXED))
    summary = Bullets([verdict(f"An iteration of CG with Jacobi, over {len(pairs)} matrices", pairs), *fixed])
    header = ["CG with Jacobi", "Iteration, µs", "Fastest peer, µs", "Ratio"]
    return [summary] if summary_only else [Table(header, rows), summary]


def amg_row(pairing: Pairing) -> list[str]:
    ours = pairing.ours
    return [
        family(pairing.matrix),
        f"{ours.count('rows'):,.0f}",
        f"{ours.count('solver_iterations'):.0f}",
        milliseconds(ours.setup_microseconds),
        milliseconds(ours.microseconds),
        f"{ours.count('update_us') / ours.setup_microseconds:.0%}",
        *pairing.cells(setup_and_solve),
    ]


def amg_blocks(pairs: list[Pairing]) -> list[Block]:
    """Peers come only from a file of their own, so their columns are left out unless one was given."""
    if not pairs:
        return []
    rows = [amg_row(each) for each in pairs]
    header = ["CG with multigrid", "Rows", "Iterations", "Set-up, ms", "Solve, ms", "Refresh over set-up"]
    if any(each.peer for each in pairs):
        return [Table([*header, "Fastest peer, ms", "Ratio"], rows)]
    return [Table(header, [row[:-2] for row in rows])]


def solve_blocks(run: Run, *, summary_only: bool) -> list[Block]:
    return cg_blocks(run, summary_only=summary_only) + amg_blocks(multigrid_pairings(run))
