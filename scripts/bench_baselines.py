#!/usr/bin/env python3
"""Times nim values and who wins against the plain C programs in benches/baselines.

Usage: bench_baselines.py

It needs a C compiler, and `gamecensus` on the path. Each side has one thread.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

BASELINES = Path(__file__).resolve().parents[1] / "benches/baselines"
HEAPS = [("0.6", 10**6), ("0.16", 10**5), ("0.007", 10**5), ("0.127", 90_000), ("0.376", 10**6)]
BOARDS = [("domineering", 7, 7), ("domineering", 6, 8), ("clobber", 4, 5), ("clobber", 2, 11)]


def timed(*command: str | Path) -> tuple[float, str]:
    """The processor time of a command, and what it prints."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def compare(ruleset: str, position: str, column: str, *baseline: str | Path) -> None:
    flags = "--select", column, "--format", "csv", "--threads", "1"
    ours, answer = timed("gamecensus", "eval", "--ruleset", ruleset, position, *flags)
    theirs, expected = timed(*baseline)
    if answer.split()[-1] != expected.split()[0].removeprefix("G="):
        sys.exit(f"{ruleset} {position}: the answers differ")
    times = f"{ours:.3f} s against {theirs:.3f} s"
    print(f"{ruleset} {position}: {times}: {theirs / ours:.1f} times as fast")


def diagram(game: str, rows: int, columns: int) -> str:
    symbols = "xo" if game == "clobber" else ".."
    return "|".join("".join(symbols[(x + y) % 2] for x in range(columns)) for y in range(rows))


def main(folder: Path) -> None:
    for name in ("octal", "wins"):
        source = BASELINES / f"{name}.c"
        subprocess.run(["cc", "-O2", "-march=native", "-o", folder / name, source], check=True)
    for code, size in HEAPS:
        heap = str(size)
        compare(f"octal({code})", heap, "nim_value", folder / "octal", "sparse", code, heap)
    for game, rows, columns in BOARDS:
        board = diagram(game, rows, columns)
        compare(game, f"{rows}x{columns}", "outcome", folder / "wins", game, board)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
