"""Whether time and memory grow faster than the work, from two runs at different sizes."""

from __future__ import annotations

from typing import Callable

from markup import ABSENT, Block, Cell, Noted, Paragraph, Table
from results import Measurement, ReportError, Run

# A set-up or a memory below these is noise, or the rounding of an allocation.
LEAST_MICROSECONDS = 100
LEAST_BYTES = 1e6

QUANTITIES: dict[str, tuple[Callable[[Measurement], float], float]] = {
    "Time": (lambda each: each.microseconds, 0),
    "Set-up": (lambda each: each.setup_microseconds, LEAST_MICROSECONDS),
    "Memory": (lambda each: each.count("extra_bytes"), LEAST_BYTES),
}


def work(measured: Measurement) -> float:
    """The products of a sparse product, and otherwise the entries."""
    return measured.count("products") or measured.positive("nnz")


def worst(pairs: list[tuple[Measurement, Measurement]], quantity: Callable[[Measurement], float], least: float) -> Cell:
    factors = [
        (quantity(large) / work(large) / (max(quantity(small), least) / work(small)), large.name)
        for small, large in pairs
        if quantity(large) > least
    ]
    if not factors:
        return ABSENT
    factor, name = max(factors)
    return Noted(f"{factor:.2f}", " ".join([name.matrix, *name.implementation.split("-")[1:]]))


def growth_blocks(small: Run, large: Run) -> list[Block]:
    small.require_right_results()
    large.require_right_results()
    by_kernel: dict[str, list[tuple[Measurement, Measurement]]] = {}
    for name, measured in large.measured.items():
        if not name.is_peer and name in small.measured and work(small.measured[name]) < work(measured):
            by_kernel.setdefault(name.kernel, []).append((small.measured[name], measured))
    if not by_kernel:
        raise ReportError(f"{small.title} has no benchmark of {large.title} at a smaller size")
    rows = [
        [kernel, str(len(pairs)), *(worst(pairs, *each) for each in QUANTITIES.values())]
        for kernel, pairs in by_kernel.items()
    ]
    return [
        Paragraph("The cost of a unit of work at the larger size over that at the smaller, at its greatest."),
        Table(["Growth by kernel", "Benchmarks", *QUANTITIES], rows),
    ]
