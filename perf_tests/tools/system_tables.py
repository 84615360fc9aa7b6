"""The tables of the benchmarks `system` and `time_step`, which go from a matrix to its solution."""

from __future__ import annotations

from markup import ABSENT, Block, Cell, Noted, Summary, Table, microseconds
from pairings import SYSTEMS, Pairing, pairings, solve_pairings, verdict
from results import DEFAULT_PLAN, Measurement, Run


def solve_time(value: float) -> str:
    """In milliseconds, with the digits that other tables give to microseconds."""
    return microseconds(value / 1e3)


def figures(measured: Measurement | None) -> list[Cell]:
    if measured is None:
        return [ABSENT] * 4
    return [
        f"{measured.count('solver_iterations'):.0f}",
        solve_time(measured.setup_microseconds),
        solve_time(measured.microseconds),
        f"{measured.count('error_in_x'):.1e}",
    ]


def headings(whose: str) -> list[str]:
    return [f"{whose}{each}" for each in ("iterations", "set-up, ms", "solve, ms", "error in x")]


def ratio(pairing: Pairing) -> Cell:
    return Noted(f"{pairing.ratio:.2f}", pairing.peer.name.implementation) if pairing.peer else ABSENT


def system_blocks(run: Run) -> list[Block]:
    """The peer of a solve alone is the setting that solves fastest, whatever its set-up takes."""
    whole, alone = solve_pairings(run, "system"), pairings(run, "system")
    if not whole:
        return []
    timed, steps = run.by_matrix("system"), run.by_matrix("time_step")
    beside_peer = [
        [each.matrix, *figures(each.ours), *figures(each.peer), ratio(each), ratio(solve)]
        for each, solve in zip(whole, alone)
    ]
    beside_double = [
        [
            each.matrix,
            each.ours.label,
            solve_time(each.ours.count("update_us")),
            solve_time(steps[each.matrix][DEFAULT_PLAN].microseconds) if each.matrix in steps else ABSENT,
            *figures(timed[each.matrix].get("lacuna-double")),
        ]
        for each in whole
    ]
    ratios = ["Ratio", "Ratio of the solves"]
    refreshes = ["Refresh, ms", "Refresh and solve, ms"]
    findings = [verdict("Set-up and solve", "default", whole), verdict("The solve alone", "solve alone", alone)]
    return [
        Table([SYSTEMS, *headings("Lacuna's "), *headings("Peer's "), *ratios], beside_peer, in_summary=True),
        Table(["Precision and refresh", "Method", *refreshes, *headings("In double: ")], beside_double),
        Summary(SYSTEMS, findings),
    ]
