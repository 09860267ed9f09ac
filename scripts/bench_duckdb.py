#!/usr/bin/env python3
"""Times a filtered group-by against DuckDB on our own Parquet export, warm and on the same threads.

Usage: bench_duckdb.py GAMECENSUS DATABASE [THREADS]

gamecensus is timed as a whole process, with checksums on. DuckDB is timed inside an open
connection, and reads the float columns, which are its fastest.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from fractions import Fraction

import duckdb

Counts = dict[float, int]


def median_seconds(work: Callable[[], Counts]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(5))


def main(program: str, database: str, threads: str = "2") -> None:
    def gamecensus(*arguments: str) -> str:
        command = [program, *arguments, "--threads", threads]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def ours() -> Counts:
        query = ["--where", "mean > 0 and outcome = N", "--by", "temperature", "--format", "tsv"]
        rows = (line.split("\t") for line in gamecensus("query", database, *query).splitlines()[1:])
        return {float(Fraction(key)): int(count) for key, count in rows}

    with tempfile.TemporaryDirectory() as scratch:
        export = f"{scratch}/rows.parquet"
        gamecensus("export", database, "--select", "outcome,temperature,mean", "--out", export)
        connection = duckdb.connect(config={"threads": threads})
        sql = (
            "SELECT temperature_float, count(*) FROM read_parquet(?) "
            "WHERE mean_float > 0 AND outcome = 'N' GROUP BY 1"
        )

        def theirs() -> Counts:
            return dict(connection.execute(sql, [export]).fetchall())

        if ours() != theirs():
            sys.exit("the two answers differ")
        mine, duck = median_seconds(ours), median_seconds(theirs)
    print(
        f"{database}: DuckDB {duckdb.__version__} {duck:.3f} s, gamecensus {mine:.3f} s: "
        f"{duck / mine:.1f} times"
    )


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
