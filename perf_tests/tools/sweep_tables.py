"""The tables of the triangular solves and the Gauss-Seidel sweeps."""

from __future__ import annotations

from markup import ABSENT, Block, Bullets, Table, microseconds
from pairings import FIXED, Pairing, sweep_pairings, verdict, with_promise
from results import Run


def row(pairing: Pairing) -> list[str]:
    plan, peer = pairing.ours, pairing.peer
    return [
        pairing.matrix,
        plan.label,
        microseconds(plan.microseconds),
        *pairing.cells(lambda each: microseconds(each.microseconds)),
        f"{plan.setup_microseconds / 1e3:,.1f}",
        f"{peer.setup_microseconds / 1e3:,.1f}" if peer else ABSENT,
        f"{plan.count('update_us') / 1e3:,.1f}",
        f"{plan.count('extra_bytes') / plan.positive('matrix_bytes'):.0%}",
    ]


def table(title: str, pairs: list[Pairing], fixed: list[Pairing], *, summary_only: bool) -> list[Block]:
    if not pairs:
        return []
    header = [title, "Schedule", "Plan, µs", "Fastest peer, µs", "Ratio", "Set-up, ms", "Peer's, ms", "Update, ms"]
    summary = Bullets([verdict(f"{title}, over {len(pairs)} matrices", pairs), *with_promise(fixed)])
    return [summary] if summary_only else [Table([*header, "Extra memory"], [row(each) for each in pairs]), summary]


def sweep_blocks(run: Run, *, summary_only: bool) -> list[Block]:
    fixed = sweep_pairings(run, FIXED)
    return [
        block
        for title, pairs in sweep_pairings(run).items()
        for block in table(title, pairs, fixed[title], summary_only=summary_only)
    ]
