"""The exceptions. A file that cannot be read or written is a plain `OSError`."""

import reprlib
from typing import Any


class Error(Exception):
    """The base of all that gamecensus raises for reasons of its own."""


class InputError(Error, ValueError):
    """The request is wrong."""


class ExpressionError(InputError):
    """A game, an expression or a job cannot be read. The message has a caret under the cause."""


class LimitError(Error, OverflowError):
    """The computation would pass one of the limits within which answers are exact."""


class MemoryBudgetError(LimitError, MemoryError):
    """The work does not fit in its budget of memory."""


class DatabaseError(Error):
    """A database is incomplete, damaged, or from a later release."""


class CycleError(InputError):
    """Play in a ruleset can go round for ever."""

    def __init__(self, positions: list[Any]) -> None:
        super().__init__(positions)
        #: The positions of one cycle, with the first again at the end. A query gives their texts.
        self.positions = positions

    def __str__(self) -> str:
        shown = [reprlib.repr(position) for position in self.positions]
        if len(shown) > 12:
            shown[8:-2] = [f"({len(shown) - 10:,} more)"]
        return "the ruleset has a cycle of moves, so play need not end: " + " -> ".join(shown)


class QueryWarning(UserWarning):
    """A condition probably does not mean what its author thinks."""
