"""Drawings, which show themselves in a notebook."""

from __future__ import annotations

import os
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

from . import _native
from ._errors import InputError
from ._numbers import Number, whole
from ._progress import Settings

if TYPE_CHECKING:
    from ._game import Game

#: The corners (t, value) of a wall, from t = -1 up to the temperature.
Wall: TypeAlias = list[tuple[Fraction, Fraction]]


class Drawable:
    """Something with a picture, as SVG or as TikZ."""

    def _draw(self, for_tikz: bool) -> _native.Drawing:
        raise NotImplementedError

    def svg(self) -> str:
        """A whole SVG file."""
        return self._draw(False).svg()

    def tikz(self, standalone: bool = False) -> str:
        """A TikZ picture, or with `standalone` a whole LaTeX document."""
        return self._draw(True).tikz(standalone)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file that ends in `.svg`, or in `.tex` for TikZ."""
        file = Path(path)
        if file.suffix.lower() not in (".svg", ".tex", ".tikz"):
            raise InputError(f"{file} is no name for a figure\nhelp: end it in .svg or .tex")
        text = self.svg() if file.suffix.lower() == ".svg" else self.tikz()
        file.write_text(text, encoding="utf-8")

    def _repr_svg_(self) -> str | None:
        """What is too large to draw is shown as text."""
        try:
            return self.svg()
        except InputError:
            return None


class Figure(Drawable):
    """A drawing from `grid`, `hasse`, `histogram`, `sequence`, `thermographs` or a `tree`."""

    def __init__(
        self, drawing: _native.Drawing, for_tikz: Callable[[], _native.Drawing] | None = None
    ) -> None:
        self._drawing = drawing
        self._for_tikz = for_tikz

    def _draw(self, for_tikz: bool) -> _native.Drawing:
        return self._for_tikz() if for_tikz and self._for_tikz else self._drawing

    def __repr__(self) -> str:
        return "<Figure: show it in a notebook, or use save(), svg() or tikz()>"


def board_tree(ruleset: str, text: str, merge: bool, depth: SupportsIndex | None) -> Figure:
    """The tree of a position's boards, for `Board.tree`."""
    moves = None if depth is None else whole("depth", depth)
    with Settings().watch() as resources:
        return Figure(_native.draw_board_tree(ruleset, text, merge, moves, resources))


class Thermograph(Drawable):
    """How the stops of a game move as it is cooled. Two are equal if their walls are."""

    def __init__(self, game: Game) -> None:
        self._game = game

    @property
    def left_wall(self) -> Wall:
        """The corners (t, value), from t = -1 up to the temperature."""
        return self._game.left_wall

    @property
    def right_wall(self) -> Wall:
        """The same for the right wall."""
        return self._game.right_wall

    @property
    def temperature(self) -> Fraction | float:
        """Where the walls meet, or `-math.inf` for an integer."""
        return self._game.temperature

    @property
    def mean(self) -> Fraction:
        """The value of the mast."""
        return self._game.mean

    def at(self, t: Number | str) -> tuple[Fraction, Fraction]:
        """The values of the left and the right wall at a temperature from -1 up."""
        game = self._game
        return game._call("left_wall(g)[t]", t=t), game._call("right_wall(g)[t]", t=t)

    def _draw(self, for_tikz: bool) -> _native.Drawing:
        return _native.draw_thermographs([(self._game._handle, None)])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Thermograph):
            return NotImplemented
        return (self.left_wall, self.right_wall) == (other.left_wall, other.right_wall)

    def __hash__(self) -> int:
        return hash((*self.left_wall, *self.right_wall))

    def __repr__(self) -> str:
        return f"{self._game!r}.thermograph"
