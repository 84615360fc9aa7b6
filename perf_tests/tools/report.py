#!/usr/bin/env python3
"""Turn the JSON of lacuna_perf_tests into Markdown tables of ratios to the fastest peer."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from product_tables import product_lines
from results import ReportError, failure_lines
from solve_tables import solve_lines
from spmv_tables import spmv_lines
from sweep_tables import sweep_lines


def render(results: dict[str, Any], *, summary_only: bool, formats: bool) -> str:
    context, benchmarks = results["context"], results["benchmarks"]
    failures = failure_lines(benchmarks)
    lines = spmv_lines(benchmarks, summary_only=summary_only, formats=formats)
    lines += sweep_lines(benchmarks, summary_only=summary_only)
    lines += product_lines(benchmarks, summary_only=summary_only)
    lines += solve_lines(benchmarks, summary_only=summary_only)
    if not lines:
        raise ReportError("the file holds no benchmark of a default plan")
    if not summary_only:
        lines[:0] = [
            f"{context['device']}; a copy moves {float(context['copy_bytes_per_second']) / 1e9:,.0f} GB/s.",
            "",
        ]
    return "\n".join(lines + failures)


def replace_section(document: Path, section: str, text: str) -> None:
    begin, end = f"<!-- begin {section} -->\n", f"<!-- end {section} -->"
    before, found_begin, rest = document.read_text(encoding="utf-8").partition(begin)
    _, found_end, after = rest.partition(end)
    if not (found_begin and found_end):
        raise ReportError(f"{document} lacks the markers {begin.strip()} and {end}")
    document.write_text(before + begin + text + end + after, encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the file written by --benchmark_out")
    parser.add_argument("--peer", type=Path, help="a file written by lacuna_perf_hypre")
    parser.add_argument("--formats", action="store_true", help="add a table of each pinned format")
    parser.add_argument("--summary", action="store_true", help="leave out the row for each matrix")
    parser.add_argument("--update", nargs=2, metavar=("DOCUMENT", "SECTION"), help="rewrite a marked section")
    arguments = parser.parse_args()
    try:
        results = json.loads(arguments.results.read_text(encoding="utf-8"))
        if arguments.peer:
            results["benchmarks"] += json.loads(arguments.peer.read_text(encoding="utf-8"))["benchmarks"]
        text = render(results, summary_only=arguments.summary, formats=arguments.formats)
        if arguments.update:
            replace_section(Path(arguments.update[0]), arguments.update[1], text)
        else:
            print(text, end="")
    except (KeyError, TypeError, ValueError) as error:
        print(f"report: {arguments.results} is not the JSON of lacuna_perf_tests: {error!r}", file=sys.stderr)
        return 2
    except (ReportError, OSError) as error:
        print(f"report: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
