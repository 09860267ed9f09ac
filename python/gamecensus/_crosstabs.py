"""Tables by two keys, for a notebook or for a paper."""

from __future__ import annotations

import csv
import html
import io
import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, SupportsIndex

from . import _native
from ._errors import InputError
from ._numbers import whole
from ._progress import Memory, Progress, Settings
from ._sources import SourceLike, open, question

_FORMATS = {
    ".tex": "latex",
    ".md": "markdown",
    ".txt": "table",
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
}
#: A notebook shows at most this many rows, and as many columns.
_MOST_SHOWN = 100
#: The widths, in points, that LaTeX can be asked to fit.
_NARROWEST = 20
_WIDEST = 14_000


class Layout(NamedTuple):
    """What a table has in it."""

    rows: str
    columns: str
    cell: str | None
    cumulative: bool | str
    percent: bool | str


class Look(NamedTuple):
    """How a table is set."""

    caption: str | None
    label: str | None
    abbreviate: int | None
    raw_latex: bool
    standalone: bool
    spreadsheet: bool
    width: float | None


class Table:
    """What `table` makes. It prints, shows itself in a notebook, and can be saved."""

    def __init__(self, plain: _native.Crosstab, respell: Callable[[str], _native.Crosstab]) -> None:
        #: What it is about, and what its entries are.
        self.scope = plain.scope
        self._spellings = {"ascii": plain}
        self._respell = respell

    def _spelled(self, notation: str) -> _native.Crosstab:
        """Games are held as text, so another notation for them needs the rows again."""
        plain = self._spellings["ascii"]
        if notation not in self._spellings and plain.has_games:
            self._spellings[notation] = self._respell(notation)
        return self._spellings.get(notation, plain)

    def text(
        self,
        format: str = "table",
        *,
        notation: str | None = None,
        caption: str | None = None,
        label: str | None = None,
        abbreviate: SupportsIndex | None = None,
        raw_latex: bool = False,
        standalone: bool = False,
        spreadsheet: bool = False,
        width: float | None = None,
    ) -> str:
        """The table as "table", "markdown", "latex", "csv", "tsv", "json" or "jsonl".

        The keywords are the command's flags of the same names, and `width` is in points.
        """
        if width is not None and not _NARROWEST <= width <= _WIDEST:
            raise InputError(f"width is from {_NARROWEST} to {_WIDEST} points, not {width!r}")
        if notation is None:
            notation = "latex" if format == "latex" else "ascii"
        longest = None if abbreviate is None else whole("abbreviate", abbreviate)
        look = Look(caption, label, longest, raw_latex, standalone, spreadsheet, width)
        return self._spelled(notation).text(format, notation, look)

    def save(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Writes a file in the format that its extension says. The keywords are those of `text`."""
        file = Path(path)
        format = _FORMATS.get(file.suffix.lower())
        if format is None:
            endings = ", ".join(_FORMATS)
            raise InputError(f"{file} is no name for a table\nhelp: end it in one of {endings}")
        file.write_text(self.text(format, **options), encoding="utf-8")

    def __repr__(self) -> str:
        return self.text().rstrip("\n")

    def _repr_html_(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            key, *entries = map(html.escape, cells[: _MOST_SHOWN + 1])
            return f"<tr><th>{key}</th>{''.join(f'<{tag}>{it}</{tag}>' for it in entries)}</tr>"

        header, *rows = csv.reader(io.StringIO(self.text("csv")))
        header[0] += f" \\ {self._spellings['ascii'].columns}"
        notes = self.scope.splitlines()
        if max(len(rows), len(header) - 1) > _MOST_SHOWN:
            notes.append(f"Only the first {_MOST_SHOWN} rows and columns are shown")
        body = "\n".join(line("td", row) for row in rows[:_MOST_SHOWN])
        # These classes keep MathJax from taking a label's dollar signs for a formula.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">\n'
            f"<table><thead>{line('th', header)}</thead>\n<tbody>{body}</tbody></table>\n"
            f"<small>{'<br>'.join(map(html.escape, notes))}</small></div>"
        )


def table(
    source: SourceLike | None = None,
    /,
    *,
    rows: str,
    columns: str,
    cell: str | None = None,
    cumulative: bool | Literal["rows", "columns"] = False,
    percent: bool | Literal["row", "column", "all"] = False,
    where: str | None = None,
    with_: Mapping[str, SourceLike] | None = None,
    integer_temperature: float = -math.inf,
    threads: SupportsIndex | None = None,
    memory: Memory = None,
    progress: Progress = True,
    **options: Any,
) -> Table:
    r"""Counts rows by two expressions, with totals. The other arguments are those of `query`.

    `cell` is shown in place of a count: an aggregate, or an expression with one value in each cell.
    `cumulative` shows running totals, and `percent` shares. `True` takes the usual direction.

    >>> table("day2", rows="birthday", columns="outcome")
    birthday \ outcome  L  N  P  R  total
    ------------------  -  -  -  -  -----
                     0  0  0  1  0      1
                     1  1  1  0  1      3
                     2  5  8  0  5     18
                 total  6  9  1  6     22
    """
    if cell is not None and (cumulative or percent):
        raise InputError("cumulative and percent are for counts, so they do not go with cell")
    recipe = open(source, **options)._paired(with_)
    settings = Settings(threads, memory, progress, recipe.calls_python)
    asked = question(where, None, None, None, None, False, integer_temperature)
    layout = Layout(rows, columns, cell, cumulative or False, percent or False)

    def make(
        notation: str, earlier: _native.Fingerprint | None
    ) -> tuple[_native.Crosstab, _native.Fingerprint]:
        with settings.watch(warn=earlier is None) as resources:
            return _native.tabulate(recipe, asked, layout, notation, earlier, resources)

    plain, fingerprint = make("ascii", None)
    return Table(plain, lambda notation: make(notation, fingerprint)[0])
