#!/usr/bin/env python3
"""Times rules files against built-in games, Python rulesets against plain Python, and long strips.

Usage: bench_rules.py [COMMAND_FOR_THE_BUILT_IN_GAMES]

It needs `pip install .`, and `gamecensus` on the path. Domineering, Cram and Clobber are themselves
rules files now. To compare with their earlier code, name the command of an earlier release.
"""

import functools
import itertools
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import gamecensus as gc

RULES = Path(__file__).resolve().parents[1] / "data/reference/rules"
BOARDS = {
    "domineering": "5x5",
    "cram": "5x5",
    "clobber": "2x7",
    "konane": "3x5",
    "toads-and-frogs": "1x14",
    "snort": "2x5",
    "col": "2x5",
}
ROUNDS = 3

Options = Callable[[Any], list[Any]]


def command_seconds(command: str, *words: str) -> tuple[float, str]:
    """The processor time of a command on one thread, and what it prints."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    line = [command, *words, "--threads", "1"]
    output = subprocess.run(line, check=True, capture_output=True, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def job_seconds(command: str, ruleset: str, board: str) -> tuple[float, str]:
    """The time of a stored job, and how many of its rows have each temperature."""
    with tempfile.TemporaryDirectory() as folder:
        job, database = Path(folder, "job.toml"), f"{folder}/db"
        job.write_text(f"ruleset = '{ruleset}'\nboard = '{board}'\n")
        seconds, _ = command_seconds(command, "run", str(job), "--out", database)
        return seconds, command_seconds(command, "query", database, "--by", "temperature")[1]


def compare(name: str, ours: Callable[[], Any], baseline: Callable[[], Any]) -> None:
    """Each gives its seconds and its answer. They take turns, and the least time of each counts."""
    rounds = [(ours(), baseline()) for _ in range(ROUNDS)]
    if any(own[1] != other[1] for own, other in rounds):
        sys.exit(f"{name}: the answers differ")
    own, other = (min(it[side][0] for it in rounds) for side in (0, 1))
    print(f"{name}: {own:.2f} s against {other:.2f} s: {own / other:.2f} times as long")


def rules_files(built_in_command: str) -> None:
    for game, board in BOARDS.items():
        compare(
            f"my-{game}.toml on {board}",
            functools.partial(job_seconds, "gamecensus", str(RULES / f"my-{game}.toml"), board),
            functools.partial(job_seconds, built_in_command, game, board),
        )


def wythoff(heaps: tuple[int, int]) -> list[tuple[int, int]]:
    a, b = heaps
    moves = [(c, b) for c in range(a)] + [(a, c) for c in range(b)]
    return moves + [(a - k, b - k) for k in range(1, min(a, b) + 1)]


def subtract_a_square(heap: int) -> list[int]:
    return [heap - root * root for root in range(1, int(heap**0.5) + 1)]


def take_one_to_three(heap: int) -> list[int]:
    return [heap - taken for taken in (1, 2, 3) if taken <= heap]


def chomp(rows: tuple[int, ...]) -> list[tuple[int, ...]]:
    bites = [(y, x) for y, row in enumerate(rows) for x in range(row) if x or y]
    return [rows[:y] + tuple(min(row, x) for row in rows[y:]) for y, x in bites]


def in_plain_python(options: Options, positions: Iterable[Any]) -> tuple[float, list[int]]:
    @functools.cache
    def nim_value(position: Any) -> int:
        values = {nim_value(option) for option in options(position)}
        least = 0
        while least in values:
            least += 1
        return least

    start = time.process_time()
    values = [nim_value(position) for position in positions]
    return time.process_time() - start, values


def as_a_ruleset(moves: Options, positions: Iterable[Any], at_once: bool) -> tuple[float, Any]:
    class Own(gc.Ruleset):
        impartial = True

        def options(self, position: Any) -> list[Any]:
            return moves(position)

    rules = Own()
    start = time.process_time()
    if at_once:
        values = [row[0] for row in gc.query(positions, ruleset=rules, select="nim_value")]
    else:
        values = [rules.value(position).nim_value for position in positions]
    return time.process_time() - start, values


def python_rulesets() -> None:
    games: dict[str, tuple[Options, Iterable[Any]]] = {
        "Wythoff to 150,150": (wythoff, list(itertools.product(range(150), repeat=2))),
        "Subtract a square to 30,000": (subtract_a_square, range(30_000)),
        "Take one to three, to 300,000": (take_one_to_three, range(300_000)),
        "Chomp on 7x10": (chomp, [(10,) * 7]),
    }
    for (name, (moves, positions)), at_once in itertools.product(games.items(), (True, False)):
        compare(
            f"{name}, by {'query' if at_once else 'value'}",
            functools.partial(as_a_ruleset, moves, positions, at_once),
            functools.partial(in_plain_python, moves, positions),
        )


def strips() -> None:
    """A strip of n cells has about n parts, with n moves each, on boards of n/64 words."""
    for cells in (100, 128, 129, 200, 400, 800):
        words = "eval", "--ruleset", "domineering", f"1x{cells}"
        seconds = min(command_seconds("gamecensus", *words)[0] for _ in range(ROUNDS))
        print(f"Domineering 1x{cells}: {seconds:.3f} s, {seconds / cells**2 * 1e9:.0f} ns per n^2")


if __name__ == "__main__":
    rules_files(sys.argv[1] if len(sys.argv) > 1 else "gamecensus")
    python_rulesets()
    strips()
