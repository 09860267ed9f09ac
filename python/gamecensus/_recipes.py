"""How the extension is told of a source: a path, a job, a table, or a list of games."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from . import _native
from ._errors import InputError
from ._job import parameters
from ._position import Play, Position, operand, play_of
from ._rulesets import Board, Ruleset
from ._spelling import hashable
from ._tables import Table


class Reading(NamedTuple):
    """The options that say how games are read."""

    play: Play = None
    ruleset: str | None = None
    partial: bool = False
    game_column: str | None = None
    encoding: str | None = None
    parameters: tuple[str, ...] = ()
    #: A ruleset of one's own, and what the extension knows of it.
    own: Ruleset | None = None
    search: _native.Search | None = None

    @property
    def has_positions(self) -> bool:
        return self.ruleset is not None or self.own is not None

    def texts(self, positions: list[Any]) -> list[str]:
        """The texts by which the extension knows some positions."""
        if self.search is not None:
            return self.search.texts(map(hashable, positions))
        return [it if type(it) is str else Board(self.ruleset or "", it).text for it in positions]


#: The options of `open` that are never the keys of a job.
NO_JOB_KEYS = ("misere", "partial", "game_column", "encoding")


def reading(
    *,
    players: Any = None,
    misere: Any = None,
    ruleset: Any = None,
    partial: object = False,
    game_column: object = None,
    encoding: str | None = None,
    for_: Any = None,
) -> Reading:
    heading = None if game_column is None else str(game_column)
    how = Reading(
        play_of(players, misere), None, bool(partial), heading, encoding, parameters(for_)
    )
    if isinstance(ruleset, Ruleset):
        return how._replace(own=ruleset, search=ruleset._search())
    if ruleset is not None and not isinstance(ruleset, (str, os.PathLike)):
        raise TypeError(
            f"a ruleset is given by its name, its file or a Ruleset, not by {ruleset!r}"
        )
    # The path of a rules file is made absolute, so that a change of directory does not lose it.
    if ruleset is not None and Path(ruleset).suffix.lower() == ".toml":
        ruleset = Path(ruleset).absolute()
    return how._replace(ruleset=None if ruleset is None else os.fspath(ruleset))


class Recipe(NamedTuple):
    """How the extension opens a source: by its path, its job or its table, and else as its games."""

    path: str | None = None
    job: str | None = None
    table: str | None = None
    #: The board, whether it is only regions, and their most cells.
    boards: tuple[str | None, bool, str | None] | None = None
    games: tuple[Any, ...] = ()
    reading: Reading = Reading()
    #: Whether, as a partner, it is read as the first source is.
    inherits: bool = True
    partners: tuple[tuple[str, Recipe], ...] = ()

    @property
    def calls_python(self) -> bool:
        return self.reading.own is not None or any(it.calls_python for _, it in self.partners)


def of_path(path: str | os.PathLike[str], how: Reading) -> Recipe:
    is_template = how.parameters or how.ruleset and _native.named(path) is None
    if isinstance(path, str) and is_template and not os.path.isfile(path):
        return Recipe(path=path, reading=how)
    path = Path(path)
    if path.exists() and not path.is_file() and not path.is_dir():
        raise InputError(
            f"{path} can be read only once, and each query reads its source afresh\n"
            "help: give a list of its lines"
        )
    # Any other path is made absolute, so that a change of directory does not lose it.
    is_ready_job = not path.exists() and _native.named(path) == "job"
    return Recipe(path=str(path if is_ready_job else path.absolute()), reading=how)


def _for_entries(entries: Iterable[object], how: Reading) -> Recipe:
    """A recipe that has the play of the entries that are games already, and so inherits none."""
    games = [it for it in entries if isinstance(it, Position)]
    if how.own is not None:
        return Recipe(reading=how)
    if games and how.ruleset is not None:
        raise TypeError(f"a position of {how.ruleset} is text or a heap's size, not {games[0]!r}")
    play = how.play or next(filter(None, (it._handle.play for it in games)), None)
    return Recipe(reading=how._replace(play=play), inherits=not games)


def of_games(entries: list[Any], how: Reading) -> Recipe:
    if how.has_positions:
        return _for_entries(entries, how)._replace(games=tuple(how.texts(entries)))
    games = tuple(it if isinstance(it, str) else operand(it, None) for it in entries)
    return _for_entries(entries, how)._replace(games=games)


def of_table(table: Table, how: Reading) -> Recipe:
    is_list = len(table.headings) == 1 and how.game_column in (None, table.headings[0])
    # Heaps would pass for integers.
    lacks_ruleset = is_list and table.headings[0].lower() == "position" and not how.has_positions
    if is_list and (how.game_column or not lacks_ruleset):
        return of_games([entry for [entry] in table.rows], how)
    column = table.game_column(how.game_column, how.has_positions)
    games = [] if column is None else [row[column] for row in table.rows]
    recipe = _for_entries(games, how)
    if how.has_positions and column is not None:
        # The library names a row that has no position.
        texts = iter(how.texts([it for it in games if it is not None]))
        spelled = (None if it is None else next(texts) for it in games)
        rows = [[*row[:column], it, *row[column + 1 :]] for row, it in zip(table.rows, spelled)]
        return recipe._replace(table=table._replace(rows=rows).to_csv())
    for game in games:
        # Text forgets the kind of a game, so each must be of the one kind.
        if isinstance(game, Position):
            _native.check_play(game._handle, recipe.reading.play)
    return recipe._replace(table=table.to_csv())
