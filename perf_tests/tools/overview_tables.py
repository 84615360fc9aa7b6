"""The tables that set the kernels beside each other, for a run on several sets of matrices."""

from __future__ import annotations

import statistics

from bandwidth import bandwidth_shares
from markup import ABSENT, Block, Table
from pairings import FIXED, Pairing, every_pairing, pairings, ratios_by_set
from results import DEFAULT_PLAN, SETS, Run


def headline_pairings(run: Run) -> dict[str, list[Pairing]]:
    every = every_pairing(run)
    return {"SpMV": every["SpMV"], "SpMV with fixed values": pairings(run, "spmv", DEFAULT_PLAN + FIXED), **every}


def overview_blocks(run: Run) -> list[Block]:
    """Each figure is a geometric mean, with the worst case in brackets."""
    parts = run.by_set()
    if len(parts) < 2:
        return []

    def cell(figures: list[float] | None, form: str) -> str:
        return f"{statistics.geometric_mean(figures):{form}} ({min(figures):{form}})" if figures else ABSENT

    rows = [
        [title, *(cell(sets.get(key), ".2f") for key in parts)]
        for title, sets in ratios_by_set(run, headline_pairings).items()
    ]
    shares = [[share.value for share in bandwidth_shares(part)] for part in parts.values()]
    if any(shares):
        rows.append(["SpMV's share of the copy bandwidth", *(cell(each, ".0%") for each in shares)])
    return [Table(["Kernel", *(SETS[key] for key in parts)], rows, in_summary=True, restates=True)] if rows else []
