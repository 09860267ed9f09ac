"""Figures of several games, and of the rows of a source."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex

from . import _native
from ._errors import InputError
from ._figures import Figure
from ._game import Game
from ._normal import GameLike
from ._position import listed
from ._progress import Memory, Progress, Settings
from ._sources import SourceLike, open, query, question

#: This is far more than a diagram can hold, so no more are read.
_MOST_GAMES = 2000


def thermographs(games: Iterable[GameLike] | Mapping[str, GameLike]) -> Figure:
    """The thermographs of up to eight games, overlaid. The keys of a mapping name them."""
    named: Iterable[tuple[str | None, object]]
    if isinstance(games, Mapping):
        named = ((str(name), game) for name, game in games.items())
    else:
        named = ((None, game) for game in listed(games))
    return Figure(_native.draw_thermographs([(_handle(game), name) for name, game in named]))


def _handle(game: Any) -> _native.Handle:
    return Game(game)._handle


def hasse(
    source: SourceLike | None = None, /, *, where: str | None = None, **options: Any
) -> Figure:
    """The Hasse diagram of the order among up to 150 games, from anything that `query` takes."""
    rows = list(
        query(source, where=where, select="canonical(game)", limit=_MOST_GAMES + 1, **options)
    )
    if len(rows) > _MOST_GAMES:
        raise InputError(
            f"there are more than {_MOST_GAMES:,} games, which is too many for a Hasse diagram\n"
            "help: narrow them with where="
        )
    return Figure(_native.draw_hasse([_handle(row[0]) for row in rows]))


def histogram(
    source: SourceLike | None = None,
    /,
    *,
    by: str = "temperature",
    where: str | None = None,
    log: bool = False,
    integer_temperature: float = -math.inf,
    threads: SupportsIndex | None = None,
    memory: Memory = None,
    progress: Progress = True,
    **options: Any,
) -> Figure:
    """How many games have each value of an expression. The arguments are those of `query`.

    With `log`, the counts are on a logarithmic scale.
    """
    recipe = open(source, **options)._checked_recipe()
    settings = Settings(threads, memory, progress, recipe.calls_python)
    asked = question(where, None, by, None, None, True, integer_temperature)

    def draw(for_tikz: bool, earlier: _native.Fingerprint | None) -> Any:
        with settings.watch(warn=not for_tikz) as resources:
            return _native.draw_histogram(recipe, asked, log, for_tikz, earlier, resources)

    drawing, fingerprint = draw(False, None)
    return Figure(drawing, lambda: draw(True, fingerprint)[0])


def sequence(
    source: SourceLike | None = None,
    /,
    *,
    x: str,
    y: str,
    where: str | None = None,
    with_: Mapping[str, SourceLike] | None = None,
    integer_temperature: float = -math.inf,
    threads: SupportsIndex | None = None,
    memory: Memory = None,
    progress: Progress = True,
    **options: Any,
) -> Figure:
    """A point for each row, at its values of two expressions. The rest is as for `query`.

    Numbers are placed to scale. Any other value, such as an outcome, has a level of its own.

    >>> sequence("day2", x="birthday", y="outcome").svg().count("<circle")
    7
    """
    recipe = open(source, **options)._paired(with_)
    settings = Settings(threads, memory, progress, recipe.calls_python)
    asked = question(where, None, None, None, None, False, integer_temperature)
    with settings.watch() as resources:
        return Figure(_native.draw_sequence(recipe, asked, x, y, resources))


def grid(
    source: SourceLike | None = None,
    /,
    *,
    x: str,
    y: str,
    colour: str | None = None,
    color: str | None = None,
    where: str | None = None,
    with_: Mapping[str, SourceLike] | None = None,
    integer_temperature: float = -math.inf,
    threads: SupportsIndex | None = None,
    memory: Memory = None,
    progress: Progress = True,
    **options: Any,
) -> Figure:
    """A grid by two expressions, coloured by a third. The rest is as for `query`.

    All the rows of a cell must agree on `colour`, which may be spelled `color`.
    """
    given = [it for it in (colour, color) if it is not None]
    if len(given) != 1:
        raise TypeError("grid() takes one of colour and color")
    recipe = open(source, **options)._paired(with_)
    settings = Settings(threads, memory, progress, recipe.calls_python)
    asked = question(where, None, None, None, None, False, integer_temperature)
    with settings.watch() as resources:
        return Figure(_native.draw_grid(recipe, asked, x, y, given[0], resources))
