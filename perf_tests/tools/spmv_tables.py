"""The tables of the SpMV benchmarks."""

from __future__ import annotations

from typing import Dict

from markup import ABSENT, Block, Cell, Finding, Summary, Table, microseconds
from pairings import CONVERTING_PEERS, FIXED, Pairing, pairings, verdict, with_promise
from results import DEFAULT_PLAN, Measurement, ReportError, Run

IN_PLACE = "lacuna-inplace"
ONE_SHOT = "lacuna-oneshot"
PROMISED = DEFAULT_PLAN + FIXED
CLOSE_TO_BEST = 0.1

# Everything that was timed on one matrix, by implementation.
Timed = Dict[str, Measurement]


def pinned_times(timed: Timed) -> list[float]:
    pinned = (name for name in timed if name.startswith("lacuna-") and name not in (ONE_SHOT, PROMISED))
    return [timed[name].microseconds for name in pinned]


def repaid_after(timed: Timed) -> str:
    """How many products it takes for the default plan to beat one-shot calls."""
    plan = timed[DEFAULT_PLAN]
    gain = timed[ONE_SHOT].microseconds - plan.microseconds if ONE_SHOT in timed else 0
    return f"{plan.setup_microseconds // gain + 1:.0f}" if gain > 0 else ABSENT


def plan_table(pairs: list[Pairing], matrices: dict[str, Timed]) -> Table:
    def row(pairing: Pairing) -> list[Cell]:
        plan = pairing.ours
        return [
            pairing.matrix,
            plan.label,
            microseconds(plan.microseconds),
            *pairing.cells(lambda peer: microseconds(peer.microseconds)),
            f"{plan.setup_microseconds / plan.microseconds:.1f}",
            f"{plan.count('update_us') / plan.microseconds:.1f}",
            repaid_after(matrices[pairing.matrix]),
            f"{plan.count('extra_bytes') / plan.positive('matrix_bytes'):.1%}",
        ]

    header = ["SpMV", "Format", "Plan, µs", "Fastest peer, µs", "Ratio", "Set-up, products", "Update, products"]
    return Table([*header, "Repaid after, products", "Extra memory"], [row(each) for each in pairs])


def format_table(matrices: dict[str, Timed]) -> Table:
    names = list(dict.fromkeys(name for timed in matrices.values() for name in timed if name.startswith("lacuna-")))
    rows = [
        [matrix] + [microseconds(timed[name].microseconds) if name in timed else ABSENT for name in names]
        for matrix, timed in matrices.items()
    ]
    return Table(["Pinned, µs"] + [name.partition("-")[2] for name in names], rows, in_summary=True)


def summary(run: Run, pairs: list[Pairing], matrices: dict[str, Timed]) -> Summary:
    def on_csr(ours: str) -> list[Pairing]:
        return pairings(run, "spmv", ours, lambda name: name not in CONVERTING_PEERS)

    items = [verdict(f"Over {len(pairs)} matrices, against the fastest peer", "default", pairs)]
    items += with_promise(pairings(run, "spmv", PROMISED))
    if any(CONVERTING_PEERS & timed.keys() for timed in matrices.values()):
        items.append(verdict("Against the fastest peer on CSR", "default against CSR", on_csr(DEFAULT_PLAN)))
    if any(each.peer for each in pairs) and all(IN_PLACE in timed for timed in matrices.values()):
        items.append(verdict("In place, against the fastest peer on CSR", "in place against CSR", on_csr(IN_PLACE)))
    if all(len(pinned_times(timed)) > 1 for timed in matrices.values()):
        # Pinning a format promises fixed values, so the choice that is judged is the one with that promise.
        chosen = [timed.get(PROMISED, timed[DEFAULT_PLAN]) for timed in matrices.values()]
        losses = [plan.microseconds / min(pinned_times(timed)) - 1 for plan, timed in zip(chosen, matrices.values())]
        close, worst = str(sum(loss <= CLOSE_TO_BEST for loss in losses)), f"{max(0, *losses):.0%}"
        within = f"{CLOSE_TO_BEST:.0%} of the best pinned format"
        text = f"The automatic choice is within {within} on {close} of them, and at most {worst} slower."
        items.append(Finding(text, "automatic choice", {f"Matrices within {within}": close, "Greatest loss": worst}))
    return Summary("SpMV", items)


def spmv_blocks(run: Run, *, formats: bool) -> list[Block]:
    matrices = run.by_matrix("spmv")
    if not matrices:
        return []
    for matrix, timed in matrices.items():
        if DEFAULT_PLAN not in timed:
            raise ReportError(f"spmv/{matrix}/{DEFAULT_PLAN} is not in {run.title}")
    pairs = pairings(run, "spmv")
    return [plan_table(pairs, matrices), *([format_table(matrices)] if formats else []), summary(run, pairs, matrices)]
