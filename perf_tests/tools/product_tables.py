"""The tables of the sparse matrix products."""

from __future__ import annotations

from markup import ABSENT, Block, Bullets, Table
from pairings import Pairing, pairings, verdict
from results import Measurement, Run


def milliseconds(measurement: Measurement) -> str:
    value = measurement.microseconds / 1e3
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def workspace(measurement: Measurement | None) -> str:
    if measurement is None:
        return ABSENT
    return f"{max(measurement.count('extra_bytes'), 0) / measurement.positive('matrix_bytes'):,.1%}"


def table(title: str, pairs: list[Pairing], *, summary_only: bool) -> list[Block]:
    if not pairs:
        return []
    rows = [
        [each.matrix, milliseconds(each.ours), *each.cells(milliseconds), workspace(each.ours), workspace(each.peer)]
        for each in pairs
    ]
    header = [title, "Lacuna, ms", "Fastest peer, ms", "Ratio", "Workspace", "Peer's"]
    summary = Bullets([verdict(f"{title}, over {len(pairs)} matrices", pairs)])
    return [summary] if summary_only else [Table(header, rows), summary]


def product_blocks(run: Run, *, summary_only: bool) -> list[Block]:
    whole = table("Whole product", pairings(run, "spgemm"), summary_only=summary_only)
    repeat = table("Repeat", pairings(run, "spgemm_repeat"), summary_only=summary_only)
    listed = table("Repeat with listed products", pairings(run, "spgemm_repeat", "lacuna-listed"), summary_only=True)
    return whole + repeat + listed
