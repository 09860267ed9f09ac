"""Data frames as tables: a column of games, and labels beside it."""

from __future__ import annotations

import csv
import io
import math
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from ._errors import InputError
from ._numbers import as_meant, exact


class Table(NamedTuple):
    """The headings and the rows of a frame. A missing entry is `None` or NaN."""

    headings: list[str]
    rows: list[Any]

    def game_column(self, game_column: str | None, are_positions: bool) -> int | None:
        """The place of the column that the library takes for the games, if there is one."""
        usual = ["position", "game"] if are_positions else ["game"]
        headings = [heading.strip().lower() for heading in self.headings]
        for wanted in usual if game_column is None else [game_column.strip().lower()]:
            if wanted in headings:
                return headings.index(wanted)
        return None

    def to_csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerow(self.headings)
        writer.writerows(map(_cell, row) for row in self.rows)
        return text.getvalue()


def _cell(entry: Any) -> str:
    if entry is None or isinstance(entry, (str, bool)) or exact(entry) is None:
        return "" if entry is None else str(entry)
    try:
        number = as_meant(entry)
    except InputError:
        # A float such as 0.1 stands for the decimal that it prints as.
        return "" if math.isnan(entry) else str(entry)
    if isinstance(number, (int, Fraction)) and number.denominator == 1:
        # `str` refuses an `int` of many digits.
        return str(Decimal(number.numerator))
    return str(number)


def _is_from(module: str, source: object, *classes: str) -> bool:
    """Whether it is of one of a module's classes. This imports nothing."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(source, tuple(getattr(loaded, it) for it in classes))


def as_table(source: Any) -> Table | None:
    """The table in a frame of pandas or Polars, or in what pyarrow reads, if it is one of those."""
    if _is_from("pandas", source, "Series") and {"game", "position"} & set(source.index.names):
        # Its entries are about the games in its index, as those of `value_counts()` are.
        source = source.to_frame()
    if _is_from("pandas", source, "DataFrame"):
        frame = source.reset_index() if any(source.index.names) else source
        entries = frame.astype(object).where(frame.notna(), None)
        return Table(list(map(str, frame.columns)), entries.to_numpy().tolist())
    if _is_from("polars", source, "DataFrame"):
        return Table(source.columns, source.rows())
    if _is_from("pyarrow", source, "Array", "ChunkedArray"):
        return Table(["game"], [[entry] for entry in source.to_pylist()])
    if _is_from("pyarrow", source, "Table", "RecordBatch", "RecordBatchReader"):
        table = sys.modules["pyarrow"].table(source)
        return Table(table.column_names, list(zip(*(it.to_pylist() for it in table.columns))))
    return None
