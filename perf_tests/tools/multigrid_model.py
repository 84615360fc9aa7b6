"""A model of the weak scaling of CG with multigrid, from counted exchanges, one GPU's time and an assumed network."""

from __future__ import annotations

import math
from dataclasses import dataclass

from description import device, layout
from levels import Exchange, Level, counted_levels, level_table
from markup import Block, Bullets, Code, Paragraph, Strong, Table, microseconds
from results import DEFAULT_PLAN, Measurement, ReportError, Run
from scaling_model import GPU_COUNTS, Network

# As in the library: the fewest rows that a rank keeps, and the most that the last level has.
LEAST_ROWS = 256
LAST_ROWS = 300
REDUCTIONS = 2

FORMULAS: list[str | tuple[str, ...]] = [
    "Each level is smaller than the one before by the counted factor, and further levels by the second such factor. "
    f"A rank keeps at least {LEAST_ROWS} rows, and a level of at most {LAST_ROWS} is the last.",
    "A level has the messages of the counted one that is nearest in rows for each rank, at most one for each other "
    "rank. Its bytes grow with the 2/3 power of those rows, as the surface of a cube does.",
    (Code("exchange = overhead + messages × latency + bytes / bandwidth"), ", none of it hidden behind local work"),
    (Code("reduction = overhead + ceil(log2 GPUs) × step"),),
    (Code(f"iteration = t_iteration_1 + all exchanges + {REDUCTIONS} × reduction"),),
]


@dataclass(frozen=True)
class Gpu:
    """An iteration on one GPU with nothing to exchange."""

    rows: float
    microseconds: float
    source: str


def scaled_levels(counted: list[Level], rows_per_gpu: float, gpus: int) -> list[Level]:
    """The hierarchy that this many GPUs would have."""
    factors = [fine.rows / coarse.rows for fine, coarse in zip(counted, counted[1:])]
    spread = [level for level in counted if level.ranks > 1]
    levels: list[Level] = []
    rows, finer_ranks = rows_per_gpu * gpus, gpus
    while rows > LAST_ROWS:
        depth = len(levels)
        ranks = max(1, min(finer_ranks, int(rows / LEAST_ROWS)))
        candidates = spread[:1] if depth == 0 else spread[1:]
        growths = {rows / ranks / (level.rows / level.ranks): level for level in candidates}
        growth = min(growths, key=lambda each: abs(math.log(each)))
        product, transfer = (
            Exchange(min(each.messages, ranks - 1), each.bytes * growth ** (2 / 3) if ranks > 1 else 0)
            for each in (growths[growth].product, growths[growth].transfer)
        )
        levels.append(Level(rows, ranks, product, transfer))
        rows, finer_ranks = rows / factors[min(depth, 1)], ranks
    return [*levels, Level(rows, 1, Exchange(0, 0), Exchange(0, 0))]


def prediction(levels: list[Level], gpu: Gpu, network: Network, gpus: int) -> list[str]:
    exchanges = [each for depth, level in enumerate(levels) for each in level.exchanges(depth)]
    messages, sent = sum(each.messages for each in exchanges), sum(each.bytes for each in exchanges)
    time = gpu.microseconds + len(exchanges) * network.overhead_us
    time += messages * network.latency_us + sent / (1e3 * network.gb_per_second)
    if gpus > 1:
        time += REDUCTIONS * (network.overhead_us + math.ceil(math.log2(gpus)) * network.reduction_step_us)
    counts = (gpus, gpus * gpu.rows, len(levels), messages, sent)
    return [*(f"{each:,.0f}" for each in counts), microseconds(time), f"{gpu.microseconds / time:.0%}"]


def measured_gpu(run: Run, timed: dict[str, Measurement]) -> Gpu:
    if "local_alone" not in timed:
        raise ReportError(f"{run.title} lacks mpi_amg's local_alone; give --rows-per-gpu and --iteration-us")
    alone = timed["local_alone"]
    iteration = alone.microseconds / alone.positive("solver_iterations")
    return Gpu(alone.positive("local_rows"), iteration, f"Measured on one rank alone ({device(run)})")


def multigrid_model_blocks(run: Run, network: Network, given: Gpu | None) -> list[Block]:
    """One model for each matrix whose first two levels are spread."""
    run.require_right_results()
    blocks: list[Block] = []
    for matrix, timed in run.by_matrix("mpi_amg").items():
        counted = counted_levels(timed[DEFAULT_PLAN]) if DEFAULT_PLAN in timed else []
        if len(counted) < 3 or counted[1].ranks == 1:
            continue
        if not counted[0].rows > counted[1].rows > counted[2].rows:
            raise ReportError(f"the levels of {matrix} in {run.title} do not shrink")
        gpu = given or measured_gpu(run, timed)
        rows = [prediction(scaled_levels(counted, gpu.rows, gpus), gpu, network, gpus) for gpus in GPU_COUNTS]
        subject = f" Weak scaling of CG with multigrid on {matrix}, from these counts on {layout(run)}:"
        inputs = [
            f"{gpu.source}: {gpu.rows:,.0f} rows, t_iteration_1 = {microseconds(gpu.microseconds)} µs.",
            f"Assumed: latency = {network.latency_us:g} µs a message, bandwidth = {network.gb_per_second:g} GB/s, "
            f"step = {network.reduction_step_us:g} µs, overhead = {network.overhead_us:g} µs.",
        ]
        blocks += [
            Paragraph((Strong("This is a model, not a measurement."), subject)),
            level_table("Counted level", counted),
            Table(["GPUs", "Rows", "Levels", "Messages", "Bytes", "Iteration, µs", "Efficiency"], rows),
            Bullets([*inputs, *FORMULAS]),
        ]
    return blocks
