"""The pieces of a report, and how they are written in Markdown. page.py writes them as HTML, and data.py as CSV."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple, Sequence, Tuple, Union

ABSENT = "-"
# What Markdown would not show as it stands. An underscore inside a word is plain, as in row_patterns.
SPECIAL = re.compile(r"[\\`*~$&<\[]|(?<![^\W_])_|_(?![^\W_])")
# The place for a backslash in a line that would otherwise begin a heading, a quotation or a list.
BLOCK_MARKER = re.compile(r"^(?=[#>+-])|^\d+(?=[.)](?: |$))")


class Strong(str):
    pass


class Code(str):
    pass


# A tuple's parts are written one after another.
Text = Union[str, Tuple[str, ...]]


@dataclass(frozen=True)
class Noted:
    """A figure, followed in brackets by the name of what it was measured on."""

    figure: str
    note: str

    def __str__(self) -> str:
        return f"{self.figure} ({self.note})"


Cell = Union[str, Noted]


class Finding(NamedTuple):
    """A sentence that sums up a table. The data file holds its named `figures` as the row `subject`."""

    text: Text
    subject: str
    figures: dict[str, str]


class Paragraph(NamedTuple):
    text: Text


class Bullets(NamedTuple):
    items: Sequence[Text]


class Summary(NamedTuple):
    title: str
    findings: Sequence[Finding]

    @property
    def items(self) -> list[Text]:
        return [each.text for each in self.findings]


class Table(NamedTuple):
    """The first heading names the table. A unit follows its heading after a comma, and the first one's is for all."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    numeric: bool = True
    in_summary: bool = False
    restates: bool = False  # Its figures stand in other blocks too, so a data file leaves it out.


Block = Union[Paragraph, Bullets, Summary, Table]


def inline(text: Text | Noted) -> str:
    if isinstance(text, tuple):
        return "".join(map(inline, text))
    if isinstance(text, Code):
        # A backslash escapes nothing in code, so the fence must be longer than any run of backticks inside.
        fence = "`" + max(re.findall("`+", text), default="")
        return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
    escaped = SPECIAL.sub(r"\\\g<0>", str(text))
    return f"**{escaped}**" if isinstance(text, Strong) else escaped


def markdown_lines(block: Block) -> list[str]:
    if isinstance(block, Table):
        rule = ["---"] + ["--:" if block.numeric else "---"] * (len(block.header) - 1)
        rows = [block.header, rule, *block.rows]
        return ["| " + " | ".join(inline(cell).replace("|", "\\|") for cell in row) + " |" for row in rows]
    marker, texts = ("", [block.text]) if isinstance(block, Paragraph) else ("- ", block.items)
    return [marker + BLOCK_MARKER.sub(r"\g<0>\\", inline(text).lstrip()) for text in texts]


def markdown(blocks: Sequence[Block]) -> str:
    return "\n".join("\n".join(markdown_lines(block)) + "\n" for block in blocks)


def microseconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def fine_microseconds(value: float) -> str:
    """Three digits at least, so that a change of a few per cent shows in a short time too."""
    return microseconds(value) if value >= 10 else f"{value:#.3g}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
