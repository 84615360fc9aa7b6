"""The pieces of a report, and how each is written in Markdown and in HTML."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape
from typing import Sequence, Tuple, Union

ABSENT = "-"


class Strong(str):
    pass


class Code(str):
    pass


# A tuple's parts are written one after another.
Text = Union[str, Tuple[str, ...]]


def markdown_text(text: Text) -> str:
    if isinstance(text, tuple):
        return "".join(map(markdown_text, text))
    mark = {Strong: "**", Code: "`"}.get(type(text), "")
    return mark + text + mark


def html_text(text: Text) -> str:
    if isinstance(text, tuple):
        return "".join(map(html_text, text))
    tag = {Strong: "strong", Code: "code"}.get(type(text))
    return f"<{tag}>{escape(text)}</{tag}>" if tag else escape(text)


@dataclass(frozen=True)
class Paragraph:
    text: Text

    def markdown(self) -> str:
        return markdown_text(self.text) + "\n"

    def html(self) -> str:
        return f"<p>{html_text(self.text)}</p>"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]

    def markdown(self) -> str:
        return "".join(f"- {markdown_text(item)}\n" for item in self.items)

    def html(self) -> str:
        return "<ul>" + "".join(f"<li>{html_text(item)}</li>" for item in self.items) + "</ul>"


@dataclass(frozen=True)
class Table:
    """If `numeric`, every column but the first is set to the right."""

    header: Sequence[str]
    rows: Sequence[Sequence[Text]]
    numeric: bool = True

    def markdown(self) -> str:
        def line(row: Sequence[Text]) -> str:
            return "| " + " | ".join(markdown_text(cell).replace("|", "\\|") for cell in row) + " |\n"

        rule = ["---"] + ["--:" if self.numeric else "---"] * (len(self.header) - 1)
        return "".join(map(line, [self.header, rule, *self.rows]))

    def html(self) -> str:
        def line(row: Sequence[Text], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{html_text(cell)}</{tag}>" for cell in row) + "</tr>\n"

        body = line(self.header, "th") + "".join(line(row, "td") for row in self.rows)
        return f'<table class="{"numeric" if self.numeric else "text"}">\n{body}</table>'


Block = Union[Paragraph, Bullets, Table]


def markdown(blocks: Sequence[Block]) -> str:
    return "\n".join(block.markdown() for block in blocks)


def microseconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def fine_microseconds(value: float) -> str:
    """Three digits at least, so that a change of a few per cent shows in a short time too."""
    return microseconds(value) if value >= 10 else f"{value:#.3g}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
