"""One HTML page, which refers to no other file, on one run or several."""

from __future__ import annotations

import base64
from html import escape

import plots
from bandwidth import COUNTERS, bandwidth_shares
from description import GROUPS, binding_warnings, fact, layout
from markup import ABSENT, Bullets, Code, Paragraph, Strong, Table, fine_microseconds
from pairings import every_pairing
from results import ReportError, Run
from run_tables import run_blocks
from scaling import OPERATIONS, Point, points_of, series_of_any_size, speedups

HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Lacuna benchmarks</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 72em; margin: 2em auto;
       padding: 0 1em; }
h2 { border-bottom: 2px solid #222; margin-top: 2em; }
img { display: block; max-width: 100%; margin: 1.5em 0; }
table { display: block; overflow-x: auto; border-collapse: collapse; margin: 1em 0; }
th, td { padding: 0.2em 0.7em; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top; }
.numeric th + th, .numeric td + td { text-align: right; font-variant-numeric: tabular-nums; }
.text td:first-child { width: 11em; }
.warning { border-left: 6px solid #d55e00; background: #fff1e5; padding: 0.1em 1em; margin: 1em 0; }
</style>
</head>
<body>
<h1>Lacuna benchmarks</h1>"""


def heading(level: int, text: str) -> str:
    return f"<h{level}>{escape(text)}</h{level}>"


def image(title: str, drawing: bytes) -> str:
    """As a data URI, each plot is a document of its own, whose identifiers cannot clash with another's."""
    return f'<img alt="{escape(title)}" src="data:image/svg+xml;base64,{base64.b64encode(drawing).decode()}">'


def warning_box(run: Run) -> list[str]:
    warnings = binding_warnings(run)
    if not warnings:
        return []
    lead = Paragraph(Strong(f"The binding of {run.title} may have spoiled its times."))
    return [f'<div class="warning" role="alert">{lead.html()}{Bullets(warnings).html()}</div>']


def overview(runs: list[Run]) -> str:
    rows = [[run.title, *(fact(run, key) or ABSENT for key in ("date", "device")), layout(run)] for run in runs]
    return Table(["Run", "Date", "Device", "Processes"], rows, numeric=False).html()


def description_tables(run: Run) -> list[str]:
    tables = []
    for group, labels in GROUPS.items():
        rows = [[label, fact(run, key)] for key, label in labels.items() if fact(run, key)]
        tables.append(Table([group, ""], rows or [["Not recorded", ""]], numeric=False).html())
    return tables


def ratio_section(run: Run) -> list[str]:
    parts = [heading(3, "Against the fastest peer")]
    alone = []
    for title, pairs in every_pairing(run).items():
        bars = [(each.matrix, each.ratio, each.peer.name.implementation) for each in pairs if each.peer and each.ratio]
        if bars:
            parts.append(image(title, plots.svg(plots.ratio_plot(title, bars))))
        elif pairs:
            alone.append(title)
    if len(parts) == 1:
        parts.append(Paragraph("No peer was run. The tables give Lacuna's own times.").html())
    elif alone:
        parts += [Paragraph("No peer was run for these:").html(), Bullets(alone).html()]
    return parts


def overview_drawing(runs: dict[str, Run]) -> str:
    """An SVG file of the ratios of several runs, each under its label."""
    rows = []
    for label, run in runs.items():
        run.require_right_results()
        for title, pairs in every_pairing(run).items():
            if ratios := [each.ratio for each in pairs if each.ratio]:
                rows.append((f"{label}: {title}", ratios))
    if not rows:
        raise ReportError("no run has a peer")
    with plots.fixed_style():
        return plots.svg(plots.overview_plot(rows)).decode()


def bandwidth_section(run: Run) -> list[str]:
    shares = bandwidth_shares(run)
    parts = []
    for counter, meaning in COUNTERS.items():
        if bars := [(each.matrix, each.value) for each in shares if each.counter == counter]:
            title = f"SpMV, by {counter}"
            note = Paragraph(
                ("The counter ", Code(counter), f" is {meaning}. A matrix that fits a cache can pass 100%.")
            )
            parts += [note.html(), image(title, plots.svg(plots.share_plot(title, bars)))]
    return [heading(3, "Share of the copy bandwidth"), *parts] if parts else []


def scaling_table(series: dict[str, list[Point]], gains: dict[Point, float]) -> str:
    rows = [
        [
            point.matrix,
            f"{point.ranks} × {point.threads}",
            f"{point.nnz:,.0f}",
            fine_microseconds(point.microseconds),
            f"{gains[point]:.2f}" if point in gains else ABSENT,
            f"{point.nanoseconds_per_entry:.3g}",
        ]
        for points in series.values()
        for point in points
    ]
    return Table(["Matrix", "Ranks × threads", "Entries", "Time, µs", "Speed-up", "ns per entry"], rows).html()


def operation_scaling(title: str, points: list[Point]) -> list[str]:
    series, strong = series_of_any_size(points), speedups(points)
    if not series:
        return []
    parts = [heading(3, title)]
    if strong:
        caption = f"{title}: strong scaling"
        lines = {name: [(point.workers, gain) for point, gain in gains.items()] for name, gains in strong.items()}
        parts.append(image(caption, plots.svg(plots.speedup_plot(caption, lines))))
    caption = f"{title}: time per entry per worker"
    lines = {name: [(point.workers, point.nanoseconds_per_entry) for point in some] for name, some in series.items()}
    parts.append(image(caption, plots.svg(plots.entry_time_plot(caption, lines))))
    return [*parts, scaling_table(series, {point: gain for each in strong.values() for point, gain in each.items()})]


def scaling_section(runs: list[Run]) -> list[str]:
    if len({(run.ranks, run.threads) for run in runs}) == 1:
        return []
    parts = [part for name, title in OPERATIONS.items() for part in operation_scaling(title, points_of(runs, name))]
    note = (
        "A speed-up is against the fewest workers on a matrix of the same name and number of entries. The time per "
        "entry is the time over the entries that one worker holds, so it also joins runs whose sizes differ."
    )
    if not parts:
        note = "No matrix was timed on one backend with different ranks or threads."
    return [heading(2, "Scaling"), Paragraph(note).html(), *parts]


def page(runs: list[Run]) -> str:
    # The tables come first because they reject the runs that cannot be reported.
    tables = [[block.html() for block in run_blocks(run, summary_only=False, formats=True)] for run in runs]
    parts = [HEAD, *(box for run in runs for box in warning_box(run)), overview(runs)]
    with plots.fixed_style():
        parts += scaling_section(runs)
        for run, its_tables in zip(runs, tables):
            parts += [heading(2, run.title), *description_tables(run), *ratio_section(run), *bandwidth_section(run)]
            parts += [heading(3, "Tables"), *its_tables]
    return "\n".join([*parts, "</body>", "</html>", ""])
