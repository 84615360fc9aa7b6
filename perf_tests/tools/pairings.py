"""Which peer each of Lacuna's times is set against, for the tables and the plots alike."""

from __future__ import annotations

import statistics
from dataclasses import dataclass
from typing import Callable, Iterable

from markup import ABSENT, Strong, Text
from results import DEFAULT_PLAN, Measurement, Run

MULTICOLOR = "lacuna-multicolor"
# What the name of a plan gains if it is promised fixed values.
FIXED = "-fixed"
# Peers that work on a converted copy of the matrix. All others read the CSR arrays in place.
CONVERTING_PEERS = {"cusparse-sell", "cusparse-bsr"}

Cost = Callable[[Measurement], float]


def step_time(measured: Measurement) -> float:
    return measured.step_microseconds


def time_with_setup(measured: Measurement) -> float:
    return measured.setup_microseconds + measured.microseconds


@dataclass(frozen=True)
class Pairing:
    """`ratio` is the fastest peer's time over Lacuna's. It and `peer` are None if no peer was run."""

    ours: Measurement
    peer: Measurement | None
    ratio: float | None

    @property
    def matrix(self) -> str:
        return self.ours.name.matrix

    def cells(self, show: Callable[[Measurement], str]) -> list[str]:
        """The peer's time with its name, and the ratio."""
        if self.peer is None:
            return [ABSENT, ABSENT]
        return [f"{show(self.peer)} ({self.peer.name.implementation})", Strong(f"{self.ratio:.2f}")]


def pair(ours: Measurement, others: Iterable[Measurement], cost: Cost = step_time) -> Pairing:
    peer = min((each for each in others if each.name.is_peer), key=cost, default=None)
    return Pairing(ours, peer, None if peer is None else cost(peer) / cost(ours))


def pairings(
    run: Run, kernel: str, ours: str = DEFAULT_PLAN, admits: Callable[[str], bool] = lambda _: True
) -> list[Pairing]:
    return [
        pair(measured[ours], (each for name, each in measured.items() if admits(name)))
        for measured in run.by_matrix(kernel).values()
        if ours in measured
    ]


def sweep_pairings(run: Run, suffix: str = "") -> dict[str, list[Pairing]]:
    """A sweep meets the peers that take the rows in the same kind of order."""
    return {
        "Lower solve": pairings(run, "trsv", DEFAULT_PLAN + suffix),
        "Symmetric sweep": pairings(run, "symgs", DEFAULT_PLAN + suffix, lambda name: "multicolor" not in name),
        "Multicolour sweep": pairings(run, "symgs", MULTICOLOR + suffix, lambda name: "multicolor" in name),
    }


def family(matrix: str) -> str:
    """The program tells matrices of one name apart by #2, #3 and so on."""
    return matrix.partition("#")[0]


def multigrid_pairings(run: Run) -> list[Pairing]:
    """A peer's results come from another program, so they are matched by family and size."""
    matrices = run.by_matrix("amg")

    def meet(ours: Measurement) -> Pairing:
        others = matrices.get(family(ours.name.matrix), {}).values()
        return pair(ours, (each for each in others if each.count("rows") == ours.count("rows")), time_with_setup)

    return [meet(measured[DEFAULT_PLAN]) for measured in matrices.values() if DEFAULT_PLAN in measured]


def every_pairing(run: Run) -> dict[str, list[Pairing]]:
    return {
        "SpMV": pairings(run, "spmv"),
        **sweep_pairings(run),
        "Whole sparse product": pairings(run, "spgemm"),
        "Repeated sparse product": pairings(run, "spgemm_repeat"),
        "An iteration of CG with Jacobi": pairings(run, "cg"),
        "CG with multigrid, set-up included": multigrid_pairings(run),
    }


def verdict(lead: str, pairs: list[Pairing]) -> Text:
    """A line that begins with `lead` and sums up the ratios."""
    ratios = [each.ratio for each in pairs if each.ratio is not None]
    if not ratios:
        return f"{lead}: no peer was run."
    alone = len(pairs) - len(ratios)
    return (
        f"{lead}: geometric mean ",
        Strong(f"{statistics.geometric_mean(ratios):.2f}"),
        f", worst {min(ratios):.2f}.",
        f" This leaves out {alone} on which no peer was run." if alone else "",
    )


def with_promise(pairs: list[Pairing]) -> list[Text]:
    """The verdict on the plans that were promised fixed values, if any were timed."""
    return [verdict("With fixed values", pairs)] if pairs else []
