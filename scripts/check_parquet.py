#!/usr/bin/env python3
"""Exports day 3 to Parquet, and checks that DuckDB and pandas read the rows that a query gives.

It needs `gamecensus` on the PATH.
"""

import subprocess
import sys
import tempfile
from fractions import Fraction

import duckdb
import pandas as pd

COLUMNS = ["id", "game", "birthday", "temperature", "mean"]


def gamecensus(*arguments: str) -> str:
    command = ["gamecensus", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def as_float(exact: str) -> float:
    return float(exact) if exact == "-inf" else float(Fraction(exact))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        database, export = f"{scratch}/day3", f"{scratch}/day3.parquet"
        gamecensus("run", "day3", "--out", database)
        gamecensus("export", database, "--out", export)
        answer = gamecensus("query", database, "--select", ",".join(COLUMNS), "--format", "tsv")
        expected = [line.split("\t") for line in answer.splitlines()[1:]]
        frames = {"pandas": pd.read_parquet(export), "DuckDB": duckdb.read_parquet(export).df()}
    for reader, frame in frames.items():
        if frame[COLUMNS].astype(str).to_numpy().tolist() != expected:
            sys.exit(f"{reader} reads other rows than the query gives")
        if list(frame["temperature_float"]) != [as_float(t) for t in frame["temperature"]]:
            sys.exit(f"{reader} reads floats that differ from the exact temperatures")
        print(f"{reader} reads all {len(frame)} rows, exact and as floats")


if __name__ == "__main__":
    main()
