#!/usr/bin/env python3
"""Exports games to Parquet, and checks that other programs read what a query gives.

DuckDB, pandas and Polars must each read every row, and pyarrow must find true statistics for
every column of numbers. It needs `gamecensus` on the PATH.
"""

import subprocess
import sys
import tempfile
from fractions import Fraction

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq

# Each export, as its job and what it selects. The second has missing values, the third has
# more than one page of rows, and the last has a column with no value and missing values among many.
EXPORTS = [
    ("day3", None),
    ("day3", "id,min(x in left_options: mean(x)) as least"),
    ("day4-1x1", None),
    ("day4-1x1", "none as nothing,min(x in left_options: mean(x) + id) as least"),
]

Columns = dict[str, list[object]]


def gamecensus(*arguments: str) -> str:
    command = ["gamecensus", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def spell(value: object) -> str:
    """A value as TSV spells it."""
    if value is None or value is pd.NA:
        return "-"
    return str(value).lower() if isinstance(value, bool) else str(value)


def as_float(exact: str) -> str:
    return exact if exact in ("-", "-inf") else str(float(Fraction(exact)))


def expected_columns(database: str, select: str | None, names: list[str]) -> dict[str, list[str]]:
    exact = [name for name in names if not name.endswith("_float")]
    answer = gamecensus("query", database, "--select", select or ",".join(exact), "--format", "tsv")
    rows = [line.split("\t") for line in answer.splitlines()[1:]]
    columns = {name: [row[index] for row in rows] for index, name in enumerate(exact)}
    for name in set(names) - set(exact):
        columns[name] = [as_float(cell) for cell in columns[name.removesuffix("_float")]]
    return columns


def read_by_each(path: str) -> dict[str, Columns]:
    frame = pd.read_parquet(path, dtype_backend="pyarrow")
    relation = duckdb.read_parquet(path)
    by_column = zip(*relation.fetchall(), strict=True)
    return {
        "pandas": {name: list(frame[name]) for name in frame.columns},
        "DuckDB": dict(zip(relation.columns, map(list, by_column), strict=True)),
        f"Polars {pl.__version__}": pl.read_parquet(path).to_dict(as_series=False),
    }


def check_statistics(path: str) -> None:
    file = pq.ParquetFile(path)
    for group in range(file.num_row_groups):
        rows = file.read_row_group(group)
        for index, name in enumerate(rows.column_names):
            chunk = file.metadata.row_group(group).column(index)
            if chunk.physical_type == "BYTE_ARRAY":
                continue
            values = rows[name].drop_null().to_pylist()
            found = chunk.statistics
            truth = (min(values, default=None), max(values, default=None), rows[name].null_count)
            if found is None or (found.min, found.max, found.null_count) != truth:
                sys.exit(f"pyarrow finds the statistics {found} for `{name}`, and not {truth}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for job, select in EXPORTS:
            database, path = f"{scratch}/{job}", f"{scratch}/export.parquet"
            gamecensus("run", job, "--out", database)
            gamecensus("export", database, "--out", path, *(["--select", select] if select else []))
            expected = expected_columns(database, select, pq.read_schema(path).names)
            for reader, columns in read_by_each(path).items():
                for name, cells in expected.items():
                    if [spell(value) for value in columns[name]] != cells:
                        sys.exit(f"{reader} reads another `{name}` of {job} than the query gives")
                print(f"{reader} reads {len(expected)} columns of {job}")
            check_statistics(path)


if __name__ == "__main__":
    main()
