"""The columns and functions of normal play, which values and forms share."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

from ._figures import Thermograph, Wall
from ._numbers import Number, whole
from ._position import Outcome, Position, Relation

if TYPE_CHECKING:
    from ._form import Form
    from ._game import Game

#: A game, a number, or the text of a game.
GameLike: TypeAlias = "NormalPosition | Number | str"


class NormalPosition(Position):
    """A game in which the last player to move wins.

    What needs two players describes the value of a two-player form, and is an error for more.
    """

    __slots__ = ()

    @property
    def outcome(self) -> Outcome:
        """Who wins: "L", "R", "N" (the next player) or "P" (the previous)."""
        return self._get("outcome(g)")

    @property
    def temperature(self) -> Fraction | float:
        """The temperature, which for an integer is `-math.inf`."""
        return self._get("temperature(g)")

    @property
    def mean(self) -> Fraction:
        """The mean value."""
        return self._get("mean(g)")

    @property
    def left_stop(self) -> Fraction:
        """The number that best play reaches when Left starts."""
        return self._get("left_stop(g)")

    @property
    def right_stop(self) -> Fraction:
        """The number that best play reaches when Right starts."""
        return self._get("right_stop(g)")

    @property
    def left_wall(self) -> Wall:
        """The corners (t, value) of the thermograph's left wall, from t = -1 up."""
        return self._get("left_wall(g)")

    @property
    def right_wall(self) -> Wall:
        """The corners of its right wall."""
        return self._get("right_wall(g)")

    @property
    def integer(self) -> bool:
        """Whether it equals an integer."""
        return self._get("integer(g)")

    @property
    def number(self) -> bool:
        """Whether it equals a number."""
        return self._get("number(g)")

    @property
    def nimber(self) -> bool:
        """Whether it equals some *n."""
        return self._get("nimber(g)")

    @property
    def nim_value(self) -> int | None:
        """`n` if it equals `*n`, and otherwise `None`."""
        return self._get("nim_value(g)")

    @property
    def numberish(self) -> bool:
        """Whether its stops are equal."""
        return self._get("numberish(g)")

    @property
    def infinitesimal(self) -> bool:
        """Whether both stops are 0."""
        return self._get("infinitesimal(g)")

    @property
    def dicotic(self) -> bool:
        """Whether, in each follower, both players can move or neither can."""
        return self._get("dicotic(g)")

    @property
    def left_options(self) -> list[Game]:
        """Left's options in the canonical form, by birthday."""
        return self._get("left_options(g)")

    @property
    def right_options(self) -> list[Game]:
        """Right's options in the canonical form, by birthday."""
        return self._get("right_options(g)")

    @property
    def atomic_weight(self) -> Game | None:
        """The atomic weight, or `None`. Dicotic games have one, as do some other infinitesimals."""
        return self._get("atomic_weight(g)")

    @property
    def form(self) -> Form:
        """Its tree. For a value, that is the canonical form."""
        return self._get("form(g)")

    @property
    def loser_set(self) -> frozenset[int] | None:
        """The players, counted from 1, who stand to lose whatever the order of play."""
        return self._get("loser_set(g)")

    @property
    def losers(self) -> list[frozenset[int]]:
        """For each order of play, taken lexicographically, those who can be forced to lose."""
        return self._get("losers(g)")

    @property
    def value(self) -> tuple[Fraction, ...] | None:
        """For a number game, one coordinate for each player."""
        return self._get("value(g)")

    @property
    def quasi_value(self) -> tuple[Fraction, ...] | None:
        """The value when all of a player's options count against every other player."""
        return self._get("quasi_value(g)")

    @property
    def number_game(self) -> bool:
        """Whether it has a `value`."""
        return self._get("number_game(g)")

    @property
    def propp(self) -> str | None:
        """Who can win an impartial form alone: "N", "O", "O1" to "O4", "P", or "Q" for nobody."""
        return self._get("propp(g)")

    @property
    def li(self) -> int | None:
        """The move that Li's winner of an impartial form makes. 0 is the previous player."""
        return self._get("li(g)")

    @property
    def thermograph(self) -> Thermograph:
        """Its two walls, which a notebook draws."""
        return Thermograph(self.canonical())

    def canonical(self) -> Game:
        """Its value."""
        return self._get("canonical(g)")

    def cool(self, t: Number | str) -> Game:
        """The game cooled by a number above -1."""
        return self._call("cool(g, t)", t=t)

    def freeze(self) -> Game:
        """The game cooled by its own temperature."""
        return self._get("freeze(g)")

    def heat(self, t: GameLike) -> Game:
        """The game heated by the game `t`."""
        return self._call("heat(g, t)", t=t)

    def overheat(self, s: GameLike, t: GameLike) -> Game:
        """The game overheated from `s` to `t`."""
        return self._call("overheat(g, s, t)", s=s, t=t)

    def left_scaffold(self, t: Number | str) -> Fraction | None:
        """The greatest right wall at `t` among Left's options, minus `t`."""
        return self._call("left_scaffold(g, t)", t=t)

    def right_scaffold(self, t: Number | str) -> Fraction | None:
        """The least left wall at `t` among Right's options, plus `t`."""
        return self._call("right_scaffold(g, t)", t=t)

    def reduced(self) -> Game:
        """The simplest game that is infinitesimally close to it."""
        return self._get("reduced(g)")

    def norton(self, unit: GameLike) -> Game:
        """Its Norton product by a unit."""
        return self._call("norton(g, unit)", unit=unit)

    def ordinal_sum(self, h: GameLike) -> Game:
        """g:h, on the canonical form of g."""
        return self._call("ordinal_sum(g, h)", h=h)

    def conway_product(self, h: GameLike) -> Game:
        """The Conway product of the canonical forms."""
        return self._call("conway_product(g, h)", h=h)

    def uptimal(self) -> str | None:
        """Its uptimal expansion, such as "0.21-", if one is found."""
        return self._get("uptimal(g)")

    def dissociation(self) -> str:
        """Its mean plus heated infinitesimals, hottest first, as text that reads back."""
        return self._get("dissociation(g)")

    def join(self, h: GameLike, day: SupportsIndex) -> Game:
        """The least upper bound among the games born by a day up to 4."""
        return self._call("join(g, h, day)", h=h, day=day)

    def meet(self, h: GameLike, day: SupportsIndex) -> Game:
        """The greatest lower bound among the games born by a day up to 4."""
        return self._call("meet(g, h, day)", h=h, day=day)

    def rank(self, day: SupportsIndex) -> int:
        """Its height in the lattice of a day, from 0."""
        return self._call("rank(g, day)", day=day)

    def lower_covers(self, day: SupportsIndex) -> list[Game]:
        """The games just below it in the lattice of a day."""
        return self._call("lower_covers(g, day)", day=day)

    def upper_covers(self, day: SupportsIndex) -> list[Game]:
        """The games just above it in the lattice of a day."""
        return self._call("upper_covers(g, day)", day=day)

    def join_irreducible(self, day: SupportsIndex) -> bool:
        """Whether it has exactly one lower cover in the lattice of a day."""
        return self._call("join_irreducible(g, day)", day=day)

    def incentives(self) -> list[Game]:
        """The maximal incentives of both players."""
        return self._get("incentives(g)")

    def left_incentives(self) -> list[Game]:
        """The maximal games among g^L - g."""
        return self._get("left_incentives(g)")

    def right_incentives(self) -> list[Game]:
        """The maximal games among g - g^R."""
        return self._get("right_incentives(g)")

    def compare(self, h: GameLike) -> Relation:
        """ "less", "equal", "greater" or "confused"."""
        return self._call("compare(g, h)", h=h)

    def confused(self, h: GameLike) -> bool:
        """Whether neither game is at least the other."""
        return self._call("confused(g, h)", h=h)

    def tiny(self) -> Game:
        """{0||0|-g}."""
        return self._get("tiny(g)")

    def miny(self) -> Game:
        """{g|0||0}."""
        return self._get("miny(g)")

    def inverse(self) -> Form:
        """The sum of the other rotations of its tree. For two players, that is -g."""
        return self._get("inverse(g)")

    def anti_options(self, i: SupportsIndex, j: SupportsIndex) -> list[Form] | None:
        """Player `i`'s anti-`j` options, or `None` if it has no quasi value."""
        return self._call("anti_options(g, i, j)", i=i, j=j)

    def arrows(self, h: GameLike) -> int:
        """The number of Left's winning strategies, playing second, in h - g."""
        return self._call("arrows(g, h)", h=h)

    def strategies(self) -> int:
        """The number of Left's winning strategies, playing second."""
        return self._get("strategies(g)")

    def first_strategies(self) -> int:
        """The number of Left's winning strategies, playing first."""
        return self._get("first_strategies(g)")

    def permute(self, order: Iterable[SupportsIndex]) -> Form:
        """Its tree with the players renamed: under (2, 3, 1), player 1's moves go to player 2."""
        digits = "".join(str(whole("a player", player, 1, 6)) for player in order)
        return self._call("permute(g, order)", order=int(digits or 0))
