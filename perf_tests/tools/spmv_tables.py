"""The tables of the SpMV benchmarks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from results import DEFAULT_PLAN, Measurement, ReportError, markdown, mean_and_worst, microseconds, read_measurements

# Peers that work on a converted copy of the matrix. All others read the CSR arrays in place.
CONVERTING_PEERS = {"cusparse-sell", "cusparse-bsr"}
IN_PLACE = "lacuna-inplace"
ONE_SHOT = "lacuna-oneshot"
CLOSE_TO_BEST = 0.1


@dataclass(frozen=True)
class Comparison:
    """Everything that was timed on one matrix, by implementation."""

    matrix: str
    measured: dict[str, Measurement]

    def time(self, name: str) -> float:
        if name not in self.measured:
            raise ReportError(f"spmv/{self.matrix}/{name} is not in the file")
        return self.measured[name].microseconds

    def fastest_peer(self, *, on_csr: bool) -> str:
        excluded = CONVERTING_PEERS if on_csr else set()
        peers = [name for name in self.measured if not name.startswith("lacuna") and name not in excluded]
        if not peers:
            raise ReportError(f"no peer was run on {self.matrix}; build with Kokkos Kernels or CUDA")
        return min(peers, key=self.time)

    def ratio(self, ours: str, *, on_csr: bool) -> float:
        return self.time(self.fastest_peer(on_csr=on_csr)) / self.time(ours)

    def pinned(self) -> list[str]:
        return [name for name in self.measured if name.startswith("lacuna-") and name != ONE_SHOT]


def repaid_after(comparison: Comparison) -> str:
    """How many products it takes for the default plan to beat one-shot calls."""
    gain = comparison.time(ONE_SHOT) - comparison.time(DEFAULT_PLAN) if ONE_SHOT in comparison.measured else 0
    return f"{comparison.measured[DEFAULT_PLAN].setup_microseconds // gain + 1:.0f}" if gain > 0 else "-"


def plan_table(comparisons: list[Comparison]) -> list[str]:
    def row(comparison: Comparison) -> list[str]:
        ratio = comparison.ratio(DEFAULT_PLAN, on_csr=False)
        plan = comparison.measured[DEFAULT_PLAN]
        peer = comparison.fastest_peer(on_csr=False)
        return [
            comparison.matrix,
            plan.storage,
            microseconds(plan.microseconds),
            f"{microseconds(comparison.time(peer))} ({peer})",
            f"**{ratio:.2f}**",
            f"{plan.setup_microseconds / plan.microseconds:.1f}",
            f"{plan.update_microseconds / plan.microseconds:.1f}",
            repaid_after(comparison),
            f"{plan.extra_bytes / plan.matrix_bytes:.1%}",
        ]

    header = ["Matrix", "Format", "Plan, µs", "Fastest peer, µs", "Ratio", "Set-up", "Update", "Repaid after"]
    return markdown([*header, "Extra memory"], [row(each) for each in comparisons])


def format_table(comparisons: list[Comparison]) -> list[str]:
    names = list(dict.fromkeys(name for each in comparisons for name in each.measured if name.startswith("lacuna-")))
    rows = [
        [each.matrix] + [microseconds(each.time(name)) if name in each.measured else "-" for name in names]
        for each in comparisons
    ]
    return markdown(["Pinned, µs"] + [name.partition("-")[2] for name in names], rows)


def summary(comparisons: list[Comparison]) -> list[str]:
    def ratios(ours: str, *, on_csr: bool) -> str:
        return mean_and_worst([comparison.ratio(ours, on_csr=on_csr) for comparison in comparisons])

    lines = [f"- Over {len(comparisons)} matrices, against the fastest peer: {ratios(DEFAULT_PLAN, on_csr=False)}"]
    if any(CONVERTING_PEERS & each.measured.keys() for each in comparisons):
        lines.append(f"- Against the fastest peer on CSR: {ratios(DEFAULT_PLAN, on_csr=True)}")
    if all(IN_PLACE in each.measured for each in comparisons):
        lines.append(f"- In place, against the fastest peer on CSR: {ratios(IN_PLACE, on_csr=True)}")
    if all(len(each.pinned()) > 1 for each in comparisons):
        losses = [each.time(DEFAULT_PLAN) / min(map(each.time, each.pinned())) - 1 for each in comparisons]
        close = sum(loss <= CLOSE_TO_BEST for loss in losses)
        lines.append(
            f"- The automatic choice is within {CLOSE_TO_BEST:.0%} of the best pinned format on {close} of them, "
            f"and at most {max(0, *losses):.0%} slower."
        )
    return lines


def spmv_lines(benchmarks: list[dict[str, Any]], *, summary_only: bool, formats: bool) -> list[str]:
    comparisons = [Comparison(*each) for each in read_measurements(benchmarks, "spmv").items()]
    if not comparisons:
        return []
    lines = [] if summary_only else plan_table(comparisons)
    return lines + (format_table(comparisons) if formats else []) + summary(comparisons) + [""]
