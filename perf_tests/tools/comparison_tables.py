"""The tables that set one run against another."""

from __future__ import annotations

import statistics
from typing import Sequence

from comparison import Change, Comparison
from description import GROUPS, fact
from markup import ABSENT, Block, Bullets, Code, Paragraph, Strong, Table, Text, counted, fine_microseconds
from results import DEFAULT_PLAN, Run


def kernel_of(change: Change) -> str:
    old, new = change.old.name.kernel, change.new.name.kernel
    return old if old == new else f"{old} → {new}"


def name_of(change: Change) -> str:
    return str(change.old.name._replace(kernel=kernel_of(change)))


def change_table(changes: list[Change], threshold: float) -> Table:
    def row(change: Change) -> list[str]:
        return [
            name_of(change),
            fine_microseconds(change.old.step_microseconds),
            fine_microseconds(change.new.step_microseconds),
            f"{change.ratio:.2f}",
            f"{change.spread:.0%}",
            Strong("slower") if change.slower(threshold) else "faster" if change.faster(threshold) else "",
        ]

    return Table(["Benchmark", "Old, µs", "New, µs", "Ratio", "Spread", "Change"], [row(each) for each in changes])


def kernel_table(changes: list[Change]) -> Table:
    def mean(some: list[Change]) -> str:
        return f"{statistics.geometric_mean(each.ratio for each in some):.2f}" if some else ABSENT

    kernels: dict[str, list[Change]] = {}
    for change in changes:
        kernels.setdefault(kernel_of(change), []).append(change)
    rows = [
        [kernel, str(len(some)), mean(some), mean([c for c in some if c.old.name.implementation == DEFAULT_PLAN])]
        for kernel, some in kernels.items()
    ]
    return Table(["Kernel", "Benchmarks", "Geometric mean", "Of the default plan alone"], rows)


def time_blocks(comparison: Comparison) -> list[Block]:
    changes, threshold = comparison.changes, comparison.threshold
    if not changes:
        return [Paragraph(Strong("The runs share no benchmark that can be compared."))]
    slower = sum(each.slower(threshold) for each in changes)
    faster = sum(each.faster(threshold) for each in changes)
    return [
        Paragraph(
            "The ratio is the new time over the old, and CG with Jacobi is timed by the iteration. A change is marked "
            f"if it is past both {100 * threshold:g}% and the spread, which is the wider range of the repetitions."
        ),
        change_table(changes, threshold),
        Paragraph(f"Of {counted(len(changes), 'benchmark')}: {slower} slower, {faster} faster."),
        kernel_table(changes),
    ]


def differences(old: Run, new: Run) -> Block:
    rows = [
        [group, label, fact(old, key) or ABSENT, fact(new, key) or ABSENT]
        for group, labels in GROUPS.items()
        for key, label in labels.items()
        if fact(old, key) != fact(new, key)
    ]
    if not rows:
        return Paragraph("The machine, the binding and the build are the same.")
    return Table(["Differs in", "Item", "Old", "New"], rows, numeric=False)


def resize_line(change: Change) -> Text:
    counter = change.size_differences()[0]
    return Code(name_of(change)), f": {counter} {change.old.count(counter):,.0f}, then {change.new.count(counter):,.0f}"


def comparison_blocks(comparison: Comparison) -> list[Block]:
    old, new = comparison.old, comparison.new
    blocks: list[Block] = [Paragraph(("Old: ", Code(old.title), ". New: ", Code(new.title), "."))]
    blocks += [*time_blocks(comparison), differences(old, new)]
    left_out: dict[str, Sequence[Text]] = {
        "Failed in the old run:": [(Code(name), f": {why}") for name, why in old.failed.items()],
        "Failed in the new run:": [
            (Code(name), " (newly)" if name in comparison.newly_failed else "", f": {why}")
            for name, why in new.failed.items()
        ],
        "Of another size, and so not compared:": [resize_line(each) for each in comparison.resized],
        "Only in the old run:": [Code(name) for name in comparison.only_old],
        "Only in the new run:": [Code(name) for name in comparison.only_new],
    }
    for title, items in left_out.items():
        if items:
            blocks += [Paragraph(title), Bullets(items)]
    return blocks
