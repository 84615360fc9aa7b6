"""The plots of the HTML report. No other module needs matplotlib."""

from __future__ import annotations

import io
import itertools
import math
import statistics
import warnings
from contextlib import contextmanager
from typing import Callable, Iterator

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator, PercentFormatter

WIDTH = 8.5
LINE_HEIGHT = 0.24
LONGEST_LABEL = 56
GAIN, LOSS, GUIDE = "#0072b2", "#d55e00", "#444444"
SETTINGS = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial", "sans-serif"],
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": "#e4e4e4",
    # Text stays text, and the identifiers are not random.
    "svg.fonttype": "none",
    "svg.hashsalt": "lacuna",
}


@contextmanager
def fixed_style() -> Iterator[None]:
    """Plots are made and saved inside this, so that the user's matplotlibrc does not change them."""
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        # The browser draws the text, with fonts of its own.
        warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not support")
        yield


def literal(text: str) -> str:
    """Short enough to leave room for the plot, and never mathtext."""
    if len(text) > LONGEST_LABEL:
        text = f"{text[: LONGEST_LABEL // 2]}…{text[-LONGEST_LABEL // 2 :]}"
    return text.replace("$", r"\$")


def svg(figure: Figure) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="svg", bbox_inches="tight", metadata={"Date": None})
    return stream.getvalue()


def new_axes(title: str, height: float) -> Axes:
    """The height is that of the frame, in inches. Saving makes room for the labels around it."""
    axes = Figure(figsize=(WIDTH, height)).add_axes((0.15, 0, 0.7, 1))
    axes.set_title(title, loc="left", fontweight="bold")
    return axes


def bar_axes(title: str, labels: list[str]) -> Axes:
    axes = new_axes(title, LINE_HEIGHT * (len(labels) + 0.4))
    axes.set_yticks(range(len(labels)))
    axes.set_yticklabels([literal(each) for each in labels])
    axes.set_ylim(len(labels) - 0.3, -0.7)
    axes.grid(axis="x")
    axes.axvline(1, color=GUIDE, linewidth=1)
    return axes


def label_bars(axes: Axes, texts: list[str]) -> None:
    """In a column to the right of the frame, where no bar or line crosses them."""
    for row, text in enumerate(texts):
        axes.text(1.01, row, literal(text), transform=axes.get_yaxis_transform(), verticalalignment="center")


def use_powers_of_two(axis: Axis) -> None:
    axis.set_major_locator(LogLocator(base=2, numticks=12))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())


def ratio_plot(title: str, bars: list[tuple[str, float, str]]) -> Figure:
    """Each bar is a matrix, its ratio and its peer. On this scale a loss is as long as the gain that would undo it."""
    ratios = [ratio for _, ratio, _ in bars]
    axes = bar_axes(title, [matrix for matrix, _, _ in bars])
    colors = [LOSS if ratio < 1 else GAIN for ratio in ratios]
    axes.barh(
        range(len(bars)), [abs(each - 1) for each in ratios], left=[min(each, 1) for each in ratios], color=colors
    )
    axes.set_xscale("log")
    axes.set_xlim(min(0.5, *ratios) / 1.1, max(2, *ratios) * 1.1)
    use_powers_of_two(axes.xaxis)
    axes.set_xlabel("The fastest peer's time over Lacuna's; left of 1 is a loss")
    label_bars(axes, [f"{ratio:.2f} ({peer})" for _, ratio, peer in bars])
    return axes.figure


def overview_plot(rows: list[tuple[str, list[float]]]) -> Figure:
    """A dot for each matrix of a row, and a stroke at their geometric mean."""
    axes = bar_axes("Speed-up over the fastest peer", [label for label, _ in rows])
    means = [statistics.geometric_mean(ratios) for _, ratios in rows]
    for row, (_, ratios) in enumerate(rows):
        colors = [LOSS if ratio < 1 else GAIN for ratio in ratios]
        axes.scatter(ratios, [row] * len(ratios), s=22, c=colors, alpha=0.7, linewidths=0)
    axes.scatter(means, range(len(rows)), s=150, c="black", marker="|")
    axes.set_xscale("log")
    use_powers_of_two(axes.xaxis)
    axes.set_xlabel("A dot is a matrix, and a stroke the geometric mean; left of 1 is a loss")
    label_bars(axes, [f"{mean:.2f}" for mean in means])
    return axes.figure


def share_plot(title: str, bars: list[tuple[str, float]]) -> Figure:
    shares = [share for _, share in bars]
    axes = bar_axes(title, [matrix for matrix, _ in bars])
    axes.barh(range(len(bars)), shares, color=GAIN)
    axes.set_xlim(0, max(1, *shares) * 1.05)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_xlabel("Share of the measured copy bandwidth")
    label_bars(axes, [f"{share:.0%}" for share in shares])
    return axes.figure


def series_axes(title: str, series: dict[str, list[tuple[int, float]]], best: Callable[[list[float]], float]) -> Axes:
    """Every point is marked. Where several have as many workers, the line passes through the best."""
    axes = new_axes(title, 3)
    styles = itertools.cycle(itertools.product("os^Dv", range(10)))
    marks = []
    for points, (marker, color) in zip(series.values(), styles):
        workers = sorted({x for x, _ in points})
        axes.plot(workers, [best([y for x, y in points if x == each]) for each in workers], color=f"C{color}")
        marks += axes.plot(*zip(*points), marker=marker, markersize=5, linestyle="none", color=f"C{color}")
    # A legend drops the labels that begin with an underscore, so they are filled in afterwards.
    legend = axes.legend(marks, ["series"] * len(marks), loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
    for text, name in zip(legend.get_texts(), series):
        text.set_text(literal(name))
    axes.set_xscale("log")
    use_powers_of_two(axes.xaxis)
    axes.set_xticks(sorted({x for points in series.values() for x, _ in points}))
    axes.set_xlabel("Ranks × threads")
    axes.grid()
    return axes


def use_log_heights(axes: Axes) -> None:
    """The limits are powers of two, so that a flat series still has labelled lines on both sides."""
    low, high = axes.dataLim.intervaly
    axes.set_yscale("log")
    axes.set_ylim(2.0 ** math.floor(math.log2(low / 1.05)), 2.0 ** math.ceil(math.log2(high * 1.05)))
    use_powers_of_two(axes.yaxis)


def speedup_plot(title: str, series: dict[str, list[tuple[int, float]]]) -> Figure:
    axes = series_axes(title, series, max)
    # One ideal line for each start, as long as the longest series from there.
    for fewest, most in dict(sorted((min(points)[0], max(points)[0]) for points in series.values())).items():
        axes.plot([fewest, most], [1, most / fewest], color=GUIDE, linestyle="--", linewidth=1, zorder=1)
    use_log_heights(axes)
    axes.set_ylabel("Speed-up; dashed is ideal")
    return axes.figure


def entry_time_plot(title: str, series: dict[str, list[tuple[int, float]]]) -> Figure:
    axes = series_axes(title, series, min)
    use_log_heights(axes)
    axes.set_ylabel("ns per entry of a worker; flat is ideal")
    return axes.figure
