"""All the tables of one run."""

from __future__ import annotations

from description import copy_bandwidth, device
from distributed_tables import distributed_blocks
from markup import Block, Bullets, Code, Paragraph
from product_tables import product_blocks
from results import ReportError, Run
from solve_tables import solve_blocks
from spmv_tables import spmv_blocks
from structure_tables import structure_blocks
from sweep_tables import sweep_blocks


def run_blocks(run: Run, *, summary_only: bool, formats: bool) -> list[Block]:
    """Names the peers that failed, and so have no time. If Lacuna failed, there is no table."""
    run.require_right_results()
    blocks = spmv_blocks(run, summary_only=summary_only, formats=formats)
    for more in (sweep_blocks, product_blocks, solve_blocks, structure_blocks, distributed_blocks):
        blocks += more(run, summary_only=summary_only)
    if not blocks:
        raise ReportError(f"{run.title} holds no benchmark of a default plan")
    if not summary_only:
        speed = copy_bandwidth(run)
        blocks.insert(0, Paragraph(f"{device(run)}; a copy moves {speed}." if speed else f"{device(run)}."))
    if run.failed:
        blocks.append(Bullets([(Code(name), f" failed and is left out: {why}") for name, why in run.failed.items()]))
    return blocks
