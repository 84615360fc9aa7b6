"""Writing a report so that a failure leaves the old file whole."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from pathlib import Path

from results import ReportError


def write_stdout(text: str) -> None:
    """In UTF-8 whatever the locale, and flushed here so that a failure can be reported."""
    with os.fdopen(sys.stdout.fileno(), "wb", closefd=False) as stream:
        stream.write(text.encode("utf-8"))


def write_file(path: Path, text: str) -> None:
    """Follows a link, and keeps the permissions of the file that it replaces."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise ReportError(f"cannot write {path}: it is read-only or no regular file")
        # Unlike a temporary file, one in a temporary folder gets the permissions of the user's umask.
        with tempfile.TemporaryDirectory(prefix=".report-", dir=target.parent) as folder:
            draft = Path(folder) / target.name
            draft.write_bytes(text.encode("utf-8"))
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise ReportError(f"cannot write {path}: {error.strerror}") from error


def replace_section(document: Path, section: str, text: str) -> None:
    try:
        old = document.read_text(encoding="utf-8")
    except UnicodeDecodeError as error:
        raise ReportError(f"{document} is not UTF-8 text") from error
    begin, end = f"<!-- begin {section} -->\n", f"<!-- end {section} -->"
    before, found_begin, rest = old.partition(begin)
    _, found_end, after = rest.partition(end)
    if not (found_begin and found_end):
        raise ReportError(f"{document} lacks the markers {begin.strip()} and {end}")
    write_file(document, before + begin + text + end + after)
