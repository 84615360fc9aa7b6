"""A model of the 27-point stencil's weak scaling, from one rank's measured times and an assumed network."""

from __future__ import annotations

import math
from dataclasses import dataclass

from description import device, layout
from markup import Block, Bullets, Code, Paragraph, Strong, Table, fine_microseconds, microseconds
from results import DEFAULT_PLAN, Measurement, Name, ReportError, Run

MATRIX = "stencil27"
GPU_COUNTS = (1, 8, 64, 216, 1000)
GHOST_BYTES = 8

FORMULAS = [
    (
        Code("g = (n^(1/3) + 2)^3 - n"),
        " ghosts reach an inner rank in 26 messages. On 8 GPUs ",
        Code("g = (n^(1/3) + 1)^3 - n"),
        " in 7. One GPU has no ghosts and no reductions.",
    ),
    (
        Code("t_ghost = t_ghost_measured × g / ghosts"),
        " is the product with the ghosts. Packing them and adding the result each cost the same.",
    ),
    (Code(f"t_halo = messages × latency + {GHOST_BYTES} g / bandwidth"),),
    (Code("product = max(t_local, t_halo) + 3 t_ghost"),),
    (Code("reduction = t_reduction + ceil(log2 GPUs) × step"),),
    (Code("iteration = t_iteration_1 - t_local + product + reductions × reduction"),),
    (Code("efficiency = t_iteration_1 / iteration"),),
]


@dataclass(frozen=True)
class Network:
    latency_us: float
    gb_per_second: float
    reduction_step_us: float
    overhead_us: float


@dataclass(frozen=True)
class Rank:
    """What was measured. Times are in microseconds."""

    rows: float
    ghosts: float
    local: float
    ghost: float
    iteration: float
    reduction: float
    reductions: float


@dataclass(frozen=True)
class Prediction:
    gpus: int
    halo_bytes: float
    product: float
    iteration: float


def measured_rank(run: Run) -> Rank:
    def find(kernel: str, implementation: str) -> Measurement:
        name = Name(kernel, MATRIX, implementation)
        if name not in run.measured:
            raise ReportError(f"{run.title} lacks {name}; the model needs a run on gen:{MATRIX} with 2 or more ranks")
        return run.measured[name]

    run.require_right_results()
    ghost = find("mpi_spmv", "ghost_alone")
    return Rank(
        rows=ghost.positive("local_rows"),
        ghosts=ghost.positive("ghosts"),
        local=find("mpi_spmv", "local_alone").microseconds,
        ghost=ghost.microseconds,
        iteration=find("mpi_cg", "local_alone").step_microseconds,
        reduction=find("mpi_reduction", DEFAULT_PLAN).microseconds,
        reductions=find("mpi_cg", DEFAULT_PLAN).positive("reductions_per_iteration"),
    )


def predict(rank: Rank, network: Network, gpus: int) -> Prediction:
    if gpus == 1:
        return Prediction(1, 0, rank.local, rank.iteration)
    # In a cube of 8, every rank is a corner, with neighbours on one side of each axis.
    sides, messages = (1, 7) if gpus == 8 else (2, 26)
    ghosts = (rank.rows ** (1 / 3) + sides) ** 3 - rank.rows
    halo = messages * network.latency_us + GHOST_BYTES * ghosts / (1e3 * network.gb_per_second)
    product = max(rank.local, halo) + 3 * rank.ghost * ghosts / rank.ghosts
    reduction = rank.reduction + math.ceil(math.log2(gpus)) * network.reduction_step_us
    iteration = rank.iteration - rank.local + product + rank.reductions * reduction
    return Prediction(gpus, GHOST_BYTES * ghosts, product, iteration)


def inputs(run: Run, rank: Rank, network: Network) -> Bullets:
    times = {
        "t_local": rank.local,
        "t_ghost_measured": rank.ghost,
        "t_iteration_1": rank.iteration,
        "t_reduction": rank.reduction,
    }
    return Bullets(
        [
            f"Measured with {layout(run)} ({device(run)}): n = {rank.rows:,.0f}, ghosts = {rank.ghosts:,.0f}, "
            + "".join(f"{name} = {fine_microseconds(value)} µs, " for name, value in times.items())
            + f"reductions = {rank.reductions:.3g}. The first three times are of one rank running alone.",
            f"Assumed: latency = {network.latency_us:g} µs a message, bandwidth = {network.gb_per_second:g} GB/s, "
            f"step = {network.reduction_step_us:g} µs.",
            *FORMULAS,
        ]
    )


def model_blocks(run: Run, network: Network) -> list[Block]:
    rank = measured_rank(run)
    rows = [
        [
            f"{each.gpus:,}",
            f"{each.gpus * rank.rows:,.0f}",
            f"{each.halo_bytes:,.0f}",
            microseconds(each.product),
            microseconds(each.iteration),
            f"{rank.iteration / each.iteration:.0%}",
        ]
        for each in (predict(rank, network, gpus) for gpus in GPU_COUNTS)
    ]
    subject = " Weak scaling of CG with Jacobi on the 27-point stencil, with a cube of n points on each GPU."
    return [
        Paragraph((Strong("This is a model, not a measurement."), subject)),
        Table(["GPUs", "Rows", "Halo, bytes", "Product, µs", "Iteration, µs", "Efficiency"], rows),
        inputs(run, rank, network),
    ]
