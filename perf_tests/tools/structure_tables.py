"""The table of the conversions and the other operations that have no peers."""

from __future__ import annotations

from markup import ABSENT, Block, Table
from product_tables import milliseconds
from results import Run


def structure_blocks(run: Run, *, summary_only: bool) -> list[Block]:
    matrices = run.by_matrix("structure")
    if summary_only or not matrices:
        return []
    operations = list(dict.fromkeys(name for timed in matrices.values() for name in timed))
    rows = [
        [
            name.partition("-")[2],
            *(milliseconds(timed[name]) if name in timed else ABSENT for timed in matrices.values()),
        ]
        for name in operations
    ]
    return [Table(["Operation, ms", *matrices], rows)]
