#!/usr/bin/env python3
"""Report on the JSON that lacuna_perf_tests writes.

Exit status: 0 done, 1 a regression under --fail-on-regression, 2 bad usage or input.
"""

from __future__ import annotations

import argparse
import importlib
import math
import sys
from pathlib import Path
from typing import NoReturn

from comparison import compare
from comparison_tables import comparison_blocks
from data import replace_rows
from growth import growth_blocks
from markup import Block, markdown
from multigrid_model import Gpu, multigrid_model_blocks
from output import replace_section, write_file, write_stdout
from results import ReportError, Run, printable, read_run
from run_tables import run_blocks
from scaling_model import MATRIX, Network, model_blocks


def read_with_peers(path: Path, peers: Path | None) -> Run:
    return read_run(path).with_peers(read_run(peers)) if peers else read_run(path)


def publish(run: Run, blocks: list[Block], arguments: argparse.Namespace) -> int:
    if arguments.csv:
        replace_rows(Path(arguments.csv[0]), printable(arguments.csv[1]), run, blocks)
    if arguments.update:
        replace_section(Path(arguments.update[0]), arguments.update[1], markdown(blocks))
    else:
        write_stdout(markdown(blocks))
    return 0


def tables_command(arguments: argparse.Namespace) -> int:
    run = read_with_peers(arguments.run, arguments.peer)
    return publish(run, run_blocks(run, summary_only=arguments.summary, formats=arguments.formats), arguments)


def require_drawing(output: Path, inputs: list[Path]) -> None:
    if output.exists() and any(map(output.samefile, inputs)):
        raise ReportError(f"the page would replace {output}, which it is made from")
    try:
        importlib.import_module("page")
    except ImportError as error:
        raise ReportError(
            f"plots need the package matplotlib (python3-matplotlib on Debian) for {sys.executable}: {error}"
        ) from error


def html_command(arguments: argparse.Namespace) -> int:
    runs = [read_with_peers(arguments.runs[0], arguments.peer), *map(read_run, arguments.runs[1:])]
    require_drawing(arguments.output, [*arguments.runs, *filter(None, [arguments.peer])])
    from page import page

    write_file(arguments.output, page(runs))
    return 0


def svg_command(arguments: argparse.Namespace) -> int:
    runs = {printable(label): read_run(Path(path)) for label, path in arguments.run}
    require_drawing(arguments.output, [Path(path) for _, path in arguments.run])
    from page import overview_drawing

    write_file(arguments.output, overview_drawing(runs))
    return 0


def compare_command(arguments: argparse.Namespace) -> int:
    comparison = compare(read_run(arguments.old), read_run(arguments.new), arguments.threshold)
    write_stdout(markdown(comparison_blocks(comparison)))
    return 1 if arguments.fail_on_regression and comparison.regressed else 0


def growth_command(arguments: argparse.Namespace) -> int:
    small, large = read_run(arguments.small), read_run(arguments.large)
    return publish(large, growth_blocks(small, large), arguments)


def model_command(arguments: argparse.Namespace) -> int:
    network = Network(
        arguments.latency_us, arguments.network_gb_per_s, arguments.reduction_step_us, arguments.overhead_us
    )
    if (arguments.rows_per_gpu is None) != (arguments.iteration_us is None):
        raise ReportError("--rows-per-gpu and --iteration-us go together")
    gpu = arguments.rows_per_gpu and Gpu(arguments.rows_per_gpu, arguments.iteration_us, "Given for one GPU")
    run = read_run(arguments.run)
    blocks = multigrid_model_blocks(run, network, gpu)
    if MATRIX in run.by_matrix("mpi_spmv"):
        blocks += model_blocks(run, network)
    if not blocks:
        raise ReportError(
            f"{run.title} gives no model. That needs mpi_amg with its second level on several ranks, "
            f"or a run on gen:{MATRIX} with 2 or more ranks"
        )
    return publish(run, blocks, arguments)


def nonnegative(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def positive(text: str) -> float:
    if nonnegative(text) == 0:
        raise ValueError(text)
    return float(text)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ReportError(f"{message}; see {self.prog} --help")


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = Parser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    tables = command("tables", "Markdown tables of a run's times and its ratios to the fastest peer")
    tables.set_defaults(act=tables_command)
    tables.add_argument("run", type=Path, help="a file written by lacuna_perf_tests")
    tables.add_argument("--peer", type=Path, help="a file written by lacuna_perf_hypre")
    tables.add_argument("--formats", action="store_true", help="add a table of each pinned format")
    tables.add_argument("--summary", action="store_true", help="leave out the row for each matrix")

    html = command("html", "one page with plots and tables; it needs matplotlib")
    html.set_defaults(act=html_command)
    html.add_argument("runs", type=Path, nargs="+", metavar="run", help="runs of other ranks or threads show scaling")
    html.add_argument("-o", "--output", type=Path, required=True, help="the page to write")
    html.add_argument("--peer", type=Path, help="a file written by lacuna_perf_hypre, set beside the first run")

    svg = command("svg", "one plot of the ratios to the peers in several runs; it needs matplotlib")
    svg.set_defaults(act=svg_command)
    svg.add_argument("--run", nargs=2, action="append", required=True, metavar=("LABEL", "RUN"), help="may repeat")
    svg.add_argument("-o", "--output", type=Path, required=True, help="the picture to write")

    changes = command("compare", "the times of a new run against those of an old one")
    changes.set_defaults(act=compare_command)
    changes.add_argument("old", type=Path, help="the run to measure against")
    changes.add_argument("new", type=Path, help="the run to judge; one of the two may be distributed")
    changes.add_argument(
        "--threshold", type=nonnegative, default=0.05, help="the share by which a time must change (%(default)s)"
    )
    changes.add_argument(
        "--fail-on-regression", action="store_true", help="exit with 1 if a benchmark is slower or newly fails"
    )

    growth = command("growth", "whether time and memory grow faster than the work")
    growth.set_defaults(act=growth_command)
    growth.add_argument("small", type=Path, help="a run with, say, --fraction 0.1")
    growth.add_argument("large", type=Path, help="the same at a larger size")

    model = command("model", "a model of the weak scaling of CG to 1000 GPUs")
    model.set_defaults(act=model_command, csv=None)
    model.add_argument("run", type=Path, help="a run on several ranks; for CG with Jacobi, on gen:stencil27")
    model.add_argument("--latency-us", type=nonnegative, default=5, help="of each message (%(default)s)")
    model.add_argument("--network-gb-per-s", type=positive, default=25, help="for each GPU (%(default)s)")
    model.add_argument(
        "--reduction-step-us", type=nonnegative, default=5, help="of each level of a reduction's tree (%(default)s)"
    )
    model.add_argument(
        "--overhead-us", type=nonnegative, default=20, help="of packing and waiting in multigrid (%(default)s)"
    )
    model.add_argument("--rows-per-gpu", type=positive, help="in place of the run's, for multigrid")
    model.add_argument("--iteration-us", type=positive, help="of CG with multigrid on one GPU with that many rows")

    for each in (tables, growth):
        each.add_argument("--csv", nargs=2, metavar=("FILE", "LABEL"), help="also write the figures as LABEL's rows")
    for each in (tables, growth, model):
        each.add_argument("--update", nargs=2, metavar=("DOCUMENT", "SECTION"), help="rewrite a marked section")
    return parser.parse_args(words)


def main(words: list[str]) -> int:
    try:
        arguments = parse_arguments(words)
        return int(arguments.act(arguments))
    except (ReportError, OSError) as error:
        message = str(error)
    except ArithmeticError as error:
        message = f"a time or a counter is zero or out of range: {error}"
    print(f"report: {printable(message)}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
