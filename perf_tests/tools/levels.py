"""What each level of a distributed multigrid hierarchy exchanges, as the benchmark mpi_amg counted it."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count, takewhile

from markup import Table
from results import Measurement

# The default V-cycle multiplies by a level's matrix once in the smoothing from zero, once for the residual and twice in
# the smoothing from a guess. It multiplies by the prolongator once in each direction.
PRODUCTS = 4
TRANSFERS = 2


@dataclass(frozen=True)
class Exchange:
    """Of the busiest rank."""

    messages: float
    bytes: float


@dataclass(frozen=True)
class Level:
    rows: float
    ranks: float
    product: Exchange
    transfer: Exchange

    def exchanges(self, depth: int) -> list[Exchange]:
        """Those of one iteration. CG makes one more product on the finest level."""
        both = [self.product] * (PRODUCTS + (depth == 0)) + [self.transfer] * TRANSFERS
        return [each for each in both if each.messages]


def counted_levels(solve: Measurement) -> list[Level]:
    def level(prefix: str) -> Level:
        return Level(
            solve.positive(prefix + "rows"),
            solve.positive(prefix + "ranks"),
            *(
                Exchange(solve.count(of + "neighbors"), solve.count(of + "bytes"))
                for of in (prefix, prefix + "prolongator_")
            ),
        )

    prefixes = (f"level{depth}_" for depth in count())
    return [level(prefix) for prefix in takewhile(lambda prefix: prefix + "rows" in solve.counters, prefixes)]


def level_table(title: str, levels: list[Level]) -> Table:
    def row(depth: int, level: Level) -> list[str]:
        exchanges = level.exchanges(depth)
        totals = Exchange(sum(each.messages for each in exchanges), sum(each.bytes for each in exchanges))
        sent = [figure for each in (level.product, level.transfer, totals) for figure in (each.messages, each.bytes)]
        return [f"{figure:,.0f}" for figure in (depth, level.rows, level.ranks, *sent)]

    header = [title, "Rows", "Ranks", "A: messages", "A: bytes", "P: messages", "P: bytes"]
    return Table([*header, "Iteration: messages", "Iteration: bytes"], [row(*each) for each in enumerate(levels)])
