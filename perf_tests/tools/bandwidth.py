"""How much of the measured copy bandwidth SpMV reaches."""

from __future__ import annotations

from dataclasses import dataclass

from results import DEFAULT_PLAN, Run

# In order of preference.
COUNTERS = {
    "traffic_bytes": "the bytes that the plan's own format moves",
    "csr_traffic_bytes": "the bytes that CSR would move, which overstates the traffic of a smaller format",
}


@dataclass(frozen=True)
class Share:
    matrix: str
    value: float
    counter: str


def bandwidth_shares(run: Run) -> list[Share]:
    copy = run.number("copy_bytes_per_second")
    shares = []
    for name, measured in run.measured.items():
        counter = next((each for each in COUNTERS if measured.count(each) > 0), None)
        if copy and counter and name.operation == "spmv" and name.implementation == DEFAULT_PLAN:
            shares.append(Share(name.matrix, 1e6 * measured.count(counter) / measured.microseconds / copy, counter))
    return shares
