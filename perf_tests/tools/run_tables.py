"""The tables of one run. Those of SpMV, of whole solves and of the distributed benchmarks have modules of their own."""

from __future__ import annotations

from description import copy_bandwidth, device
from distributed_tables import distributed_blocks
from markup import ABSENT, Block, Bullets, Cell, Code, Paragraph, Strong, Summary, Table, microseconds
from overview_tables import overview_blocks
from pairings import FIXED, WHOLE_SOLVES, Pairing, pairings, solve_pairings, summary, sweep_pairings
from results import DEFAULT_PLAN, SETS, SUITE, Measurement, ReportError, Run
from spmv_tables import spmv_blocks
from system_tables import solve_time, system_blocks


def step(measured: Measurement) -> str:
    return microseconds(measured.step_microseconds)


def sweep_row(pairing: Pairing) -> list[Cell]:
    plan, peer = pairing.ours, pairing.peer
    return [
        pairing.matrix,
        plan.label,
        step(plan),
        *pairing.cells(step),
        f"{plan.setup_microseconds / 1e3:,.1f}",
        f"{peer.setup_microseconds / 1e3:,.1f}" if peer else ABSENT,
        f"{plan.count('update_us') / 1e3:,.1f}",
        f"{plan.count('extra_bytes') / plan.positive('matrix_bytes'):.0%}",
    ]


def sweep_blocks(run: Run) -> list[Block]:
    columns = ["Schedule", "Plan, µs", "Fastest peer, µs", "Ratio", "Set-up, ms", "Peer's set-up, ms", "Update, ms"]
    fixed = sweep_pairings(run, FIXED)
    blocks: list[Block] = []
    for title, pairs in sweep_pairings(run).items():
        if pairs:
            table = Table([title, *columns, "Extra memory"], [sweep_row(each) for each in pairs])
            blocks += [table, summary(title, pairs, fixed[title])]
    return blocks


def milliseconds(measurement: Measurement) -> str:
    value = measurement.microseconds / 1e3
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def workspace(measurement: Measurement | None) -> str:
    if measurement is None:
        return ABSENT
    return f"{max(measurement.count('extra_bytes'), 0) / measurement.positive('matrix_bytes'):,.1%}"


def product_table(title: str, pairs: list[Pairing]) -> list[Block]:
    if not pairs:
        return []
    rows = [
        [each.matrix, milliseconds(each.ours), *each.cells(milliseconds), workspace(each.ours), workspace(each.peer)]
        for each in pairs
    ]
    header = [title, "Lacuna, ms", "Fastest peer, ms", "Ratio", "Workspace", "Peer's workspace"]
    return [Table(header, rows), summary(title, pairs, [])]


def product_blocks(run: Run) -> list[Block]:
    blocks = product_table("Whole product", pairings(run, "spgemm")) + product_table(
        "Repeat", pairings(run, "spgemm_repeat")
    )
    listed = pairings(run, "spgemm_repeat", "lacuna-listed")
    return [*blocks, summary("Repeat with listed products", listed, [])] if listed else blocks


def cg_blocks(run: Run) -> list[Block]:
    pairs = pairings(run, "cg")
    if not pairs:
        return []
    rows = [[each.matrix, step(each.ours), *each.cells(step)] for each in pairs]
    return [
        Table(["CG with Jacobi", "Iteration, µs", "Fastest peer, µs", "Ratio"], rows),
        summary("An iteration of CG with Jacobi", pairs, pairings(run, "cg", DEFAULT_PLAN + FIXED)),
    ]


def solve_table(title: str, pairs: list[Pairing]) -> Table:
    """Peers come only from a file of their own, so their columns are left out unless one was given."""

    def cells(pairing: Pairing) -> dict[str, Cell]:
        ours, peer = pairing.ours, pairing.peer
        row: dict[str, Cell] = {
            title: pairing.matrix,
            **({"Method": ours.label} if ours.name.kernel == "solve" else {}),
            "Rows": f"{ours.count('rows'):,.0f}",
            "Iterations": f"{ours.count('solver_iterations'):.0f}",
            "Set-up, ms": solve_time(ours.setup_microseconds),
            "Solve, ms": solve_time(ours.microseconds),
            "Refresh over set-up": f"{ours.count('update_us') / ours.setup_microseconds:.0%}",
        }
        if any(each.peer for each in pairs):
            row["Peer's set-up, ms"] = solve_time(peer.setup_microseconds) if peer else ABSENT
            row["Peer's solve, ms"], row["Ratio"] = pairing.cells(lambda each: solve_time(each.microseconds))
        return row

    return Table(list(cells(pairs[0])), [list(cells(each).values()) for each in pairs], in_summary=True)


def solve_blocks(run: Run) -> list[Block]:
    return [
        solve_table(title + qualifier, pairs)
        for kernel, title in WHOLE_SOLVES.items()
        for suffix, qualifier in (("", ""), (FIXED, " (fixed values)"))
        if (pairs := solve_pairings(run, kernel, DEFAULT_PLAN + suffix))
    ]


def structure_blocks(run: Run) -> list[Block]:
    matrices = run.by_matrix("structure")
    if not matrices:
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


def set_blocks(key: str, part: Run, *, formats: bool) -> list[Block]:
    """Outside the suite, each table's name starts with that of its set."""
    blocks = spmv_blocks(part, formats=formats and key == SUITE)
    solvers = (cg_blocks, solve_blocks, system_blocks)
    for more in (sweep_blocks, product_blocks, *solvers, structure_blocks, distributed_blocks):
        blocks += more(part)

    def named(block: Block) -> Block:
        if isinstance(block, Table):
            return block._replace(header=[f"{key}: {block.header[0]}", *block.header[1:]])
        return block._replace(title=f"{key}: {block.title}") if isinstance(block, Summary) else block

    return blocks if key == SUITE else [Paragraph(Strong(SETS[key])), *map(named, blocks)]


def run_blocks(run: Run, *, summary_only: bool, formats: bool) -> list[Block]:
    """Names the peers that failed, and so have no time. If Lacuna failed, there is no table."""
    run.require_right_results()
    blocks = overview_blocks(run)
    for key, part in run.by_set().items():
        blocks += set_blocks(key, part, formats=formats)
    if summary_only:
        blocks = [each for each in blocks if not isinstance(each, Table) or each.in_summary]
    if not blocks:
        raise ReportError(f"{run.title} holds no benchmark of a default plan")
    if not summary_only:
        speed = copy_bandwidth(run)
        blocks.insert(0, Paragraph(f"{device(run)}; a copy moves {speed} GB/s." if speed else f"{device(run)}."))
    if run.failed:
        blocks.append(Bullets([(Code(name), f" failed and is left out: {why}") for name, why in run.failed.items()]))
    return blocks
