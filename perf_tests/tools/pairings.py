"""Which peer each of Lacuna's times is set against, for the tables and the plots alike."""

from __future__ import annotations

import statistics
from dataclasses import dataclass
from typing import Callable, Dict, Iterable, List

from markup import ABSENT, Cell, Finding, Noted, Strong, Summary
from results import DEFAULT_PLAN, Measurement, Run

MULTICOLOR = "lacuna-multicolor"
# What the name of a plan gains if it is promised fixed values.
FIXED = "-fixed"
# Peers that work on a converted copy of the matrix. All others read the CSR arrays in place.
CONVERTING_PEERS = {"cusparse-sell", "cusparse-bsr", "mkl-optimized"}
WHOLE_SOLVES = {
    "amg": "CG with multigrid",
    "amg_eight": "Eight right-hand sides",
    "mpi_amg": "Distributed CG with multigrid",
    "solve": "Configured solve",
}
SYSTEMS = "Whole solve"

Cost = Callable[[Measurement], float]
# By kernel, and then by set.
Ratios = Dict[str, Dict[str, List[float]]]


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

    def cells(self, show: Callable[[Measurement], str]) -> list[Cell]:
        """The peer's time with its name, and the ratio."""
        if self.peer is None:
            return [ABSENT, ABSENT]
        return [Noted(show(self.peer), self.peer.name.implementation), Strong(f"{self.ratio:.2f}")]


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


def solve_pairings(run: Run, kernel: str, ours: str = DEFAULT_PLAN) -> list[Pairing]:
    """A peer's results come from another program, so they are matched by size and by the name before any #2 or #3."""
    matrices = run.by_matrix(kernel)

    def meet(solve: Measurement) -> Pairing:
        name = solve.name.matrix
        others = [*matrices[name].values(), *matrices.get(name.partition("#")[0], {}).values()]
        return pair(solve, (each for each in others if each.count("rows") == solve.count("rows")), time_with_setup)

    return [meet(measured[ours]) for measured in matrices.values() if ours in measured]


def every_pairing(run: Run) -> dict[str, list[Pairing]]:
    return {
        "SpMV": pairings(run, "spmv"),
        **sweep_pairings(run),
        "Whole sparse product": pairings(run, "spgemm"),
        "Repeated sparse product": pairings(run, "spgemm_repeat"),
        "An iteration of CG with Jacobi": pairings(run, "cg"),
        **{f"{title}, set-up included": solve_pairings(run, kernel) for kernel, title in WHOLE_SOLVES.items()},
        SYSTEMS: solve_pairings(run, "system"),
    }


def ratios_by_set(run: Run, pair_all: Callable[[Run], dict[str, list[Pairing]]] = every_pairing) -> Ratios:
    table: Ratios = {title: {} for title in pair_all(run)}
    for key, part in run.by_set().items():
        for title, pairs in pair_all(part).items():
            if ratios := [each.ratio for each in pairs if each.ratio]:
                table[title][key] = ratios
    return {title: sets for title, sets in table.items() if sets}


def mean_and_worst(lead: str, subject: str, ratios: list[float]) -> Finding:
    mean, worst = f"{statistics.geometric_mean(ratios):.2f}", f"{min(ratios):.2f}"
    figures = {"Matrices": str(len(ratios)), "Geometric mean": mean, "Worst": worst}
    return Finding((f"{lead}: geometric mean ", Strong(mean), f", worst {worst}."), subject, figures)


def verdict(lead: str, subject: str, pairs: list[Pairing]) -> Finding:
    ratios = [each.ratio for each in pairs if each.ratio is not None]
    if not ratios:
        return Finding(f"{lead}: no peer was run.", subject, {})
    found = mean_and_worst(lead, subject, ratios)
    if alone := len(pairs) - len(ratios):
        return found._replace(text=(*found.text, f" This leaves out {alone} on which no peer was run."))
    return found


def with_promise(pairs: list[Pairing]) -> list[Finding]:
    """The verdict on the plans that were promised fixed values, if any were timed."""
    return [verdict("With fixed values", "fixed values", pairs)] if pairs else []


def summary(title: str, pairs: list[Pairing], fixed: list[Pairing]) -> Summary:
    return Summary(title, [verdict(f"{title}, over {len(pairs)} matrices", "default", pairs), *with_promise(fixed)])
