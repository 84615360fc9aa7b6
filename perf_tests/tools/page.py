"""One HTML page, which refers to no other file, on one run or several."""

from __future__ import annotations

import base64
from typing import Sequence, Union
from xml.etree.ElementTree import Element, SubElement, tostring

import plots
from bandwidth import COUNTERS, bandwidth_shares
from description import GROUPS, binding_warnings, fact, layout
from markup import ABSENT, Block, Bullets, Code, Noted, Paragraph, Strong, Table, Text, fine_microseconds
from pairings import every_pairing, ratios_by_set
from results import ReportError, Run
from run_tables import run_blocks
from scaling import OPERATIONS, Point, points_of, series_of_any_size, speedups

TITLE = "Lacuna benchmarks"
TAGS = {Strong: "strong", Code: "code"}
STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 72em; margin: 2em auto;
       padding: 0 1em; }
h2 { border-bottom: 2px solid #222; margin-top: 2em; }
img { display: block; max-width: 100%; margin: 1.5em 0; }
table { display: block; overflow-x: auto; border-collapse: collapse; margin: 1em 0; }
th, td { padding: 0.2em 0.7em; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top; }
.numeric th + th, .numeric td + td { text-align: right; font-variant-numeric: tabular-nums; }
.text td:first-child { width: 11em; }
[role=alert] { border-left: 6px solid #d55e00; background: #fff1e5; padding: 0.1em 1em; margin: 1em 0; }
"""

Part = Union[Block, Element]


def leaf(tag: str, text: Text | Noted) -> Element:
    element = Element(tag)
    if isinstance(text, (tuple, Strong, Code)):
        for piece in text if isinstance(text, tuple) else [text]:
            SubElement(element, TAGS.get(type(piece), "span")).text = piece
    else:
        element.text = str(text)
    return element


def branch(tag: str, parts: Sequence[Part], **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.extend([each if isinstance(each, Element) else block_element(each) for each in parts])
    element.tail = "\n"
    return element


def block_element(block: Block) -> Element:
    if isinstance(block, Table):
        rows = [
            [leaf("th", cell) for cell in block.header],
            *([leaf("td", cell) for cell in row] for row in block.rows),
        ]
        return branch("table", [branch("tr", row) for row in rows], **{"class": "numeric" if block.numeric else "text"})
    if isinstance(block, Paragraph):
        return leaf("p", block.text)
    return branch("ul", [leaf("li", item) for item in block.items])


def image(title: str, drawing: bytes) -> Element:
    """As a data URI, each plot is a document of its own, whose identifiers cannot clash with another's."""
    return Element("img", alt=title, src=f"data:image/svg+xml;base64,{base64.b64encode(drawing).decode()}")


def warning_box(run: Run) -> Element:
    lead = Paragraph(Strong(f"The binding of {run.title} may have spoiled its times."))
    return branch("div", [lead, Bullets(binding_warnings(run))], role="alert")


def overview(runs: list[Run]) -> Table:
    rows = [[run.title, *(fact(run, key) or ABSENT for key in ("date", "device")), layout(run)] for run in runs]
    return Table(["Run", "Date", "Device", "Processes"], rows, numeric=False)


def description_table(run: Run, group: str) -> Table:
    rows = [[label, fact(run, key)] for key, label in GROUPS[group].items() if fact(run, key)]
    return Table([group, ""], rows or [["Not recorded", ""]], numeric=False)


def ratio_section(run: Run) -> list[Part]:
    parts: list[Part] = [leaf("h3", "Against the fastest peer")]
    alone = []
    for title, pairs in every_pairing(run).items():
        bars = [(each.matrix, each.ratio, each.peer.name.implementation) for each in pairs if each.peer and each.ratio]
        if bars:
            parts.append(image(title, plots.svg(plots.ratio_plot(title, bars))))
        elif pairs:
            alone.append(title)
    if len(parts) == 1:
        parts.append(Paragraph("No peer was run. The tables give Lacuna's own times."))
    elif alone:
        parts += [Paragraph("No peer was run for these:"), Bullets(alone)]
    return parts


def overview_drawing(runs: dict[str, Run]) -> str:
    """An SVG file of the ratios of several runs, each under its label."""
    rows = []
    for label, run in runs.items():
        run.require_right_results()
        for title, sets in ratios_by_set(run).items():
            rows += [(f"{label}: {title}" + (f", {key}" if key else ""), ratios) for key, ratios in sets.items()]
    if not rows:
        raise ReportError("no run has a peer")
    with plots.fixed_style():
        return plots.svg(plots.overview_plot(rows)).decode()


def bandwidth_section(run: Run) -> list[Part]:
    shares = bandwidth_shares(run)
    parts: list[Part] = []
    for counter, meaning in COUNTERS.items():
        if bars := [(each.matrix, each.value) for each in shares if each.counter == counter]:
            title = f"SpMV, by {counter}"
            note = Paragraph(
                ("The counter ", Code(counter), f" is {meaning}. A matrix that fits a cache can pass 100%.")
            )
            parts += [note, image(title, plots.svg(plots.share_plot(title, bars)))]
    return [leaf("h3", "Share of the copy bandwidth"), *parts] if parts else []


def scaling_table(series: dict[str, list[Point]], gains: dict[Point, float]) -> Table:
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
    return Table(["Matrix", "Ranks × threads", "Entries", "Time, µs", "Speed-up", "ns per entry"], rows)


def operation_scaling(title: str, points: list[Point]) -> list[Part]:
    series, strong = series_of_any_size(points), speedups(points)
    if not series:
        return []
    parts: list[Part] = [leaf("h3", title)]
    if strong:
        caption = f"{title}: strong scaling"
        lines = {name: [(point.workers, gain) for point, gain in gains.items()] for name, gains in strong.items()}
        parts.append(image(caption, plots.svg(plots.speedup_plot(caption, lines))))
    caption = f"{title}: time per entry per worker"
    lines = {name: [(point.workers, point.nanoseconds_per_entry) for point in some] for name, some in series.items()}
    parts.append(image(caption, plots.svg(plots.entry_time_plot(caption, lines))))
    return [*parts, scaling_table(series, {point: gain for each in strong.values() for point, gain in each.items()})]


def scaling_section(runs: list[Run]) -> list[Part]:
    if len({(run.ranks, run.threads) for run in runs}) == 1:
        return []
    parts = [part for name, title in OPERATIONS.items() for part in operation_scaling(title, points_of(runs, name))]
    note = (
        "A speed-up is against the fewest workers on a matrix of the same name and number of entries. The time per "
        "entry is the time over the entries that one worker holds, so it also joins runs whose sizes differ."
    )
    if not parts:
        note = "No matrix was timed on one backend with different ranks or threads."
    return [leaf("h2", "Scaling"), Paragraph(note), *parts]


def page(runs: list[Run]) -> str:
    # The tables come first because they reject the runs that cannot be reported.
    tables = [run_blocks(run, summary_only=False, formats=True) for run in runs]
    body: list[Part] = [leaf("h1", TITLE), *(warning_box(run) for run in runs if binding_warnings(run)), overview(runs)]
    with plots.fixed_style():
        body += scaling_section(runs)
        for run, its_tables in zip(runs, tables):
            body += [leaf("h2", run.title), *(description_table(run, group) for group in GROUPS)]
            body += [*ratio_section(run), *bandwidth_section(run), leaf("h3", "Tables"), *its_tables]
    viewport = Element("meta", name="viewport", content="width=device-width, initial-scale=1")
    head = branch("head", [Element("meta", charset="utf-8"), viewport, leaf("title", TITLE), leaf("style", STYLE)])
    root = branch("html", [head, branch("body", body)], lang="en")
    return "<!DOCTYPE html>\n" + tostring(root, encoding="unicode", method="html")
