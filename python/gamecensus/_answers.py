"""Checking what a ruleset of one's own answers. The extension calls these."""

import gc
import sys
from collections.abc import Iterable, Iterator, MutableSequence, MutableSet
from typing import Any


def _positions(found: Any, giver: str) -> Iterable[Any]:
    """Text can be iterated over, but is far more likely to be one position than several."""
    if isinstance(found, (str, bytes)) or not isinstance(found, Iterable):
        raise TypeError(f"{giver} must be a list of positions, not {found!r}")
    return found


def sides(answer: Any, position: object, impartial: bool) -> tuple[Iterable[Any], Iterable[Any]]:
    """Left's options and Right's, from what `options` has returned."""
    is_pair = isinstance(answer, (tuple, list)) and len(answer) == 2
    if impartial:
        # No position is one of these, so a pair of them is the two players' options.
        kinds = (MutableSequence, MutableSet, Iterator, range)
        if not (is_pair and all(isinstance(side, kinds) for side in answer)):
            if is_pair and isinstance(answer, tuple) and answer[0] == answer[1]:
                raise TypeError(
                    f"options({position!r}) may be two equal positions, or each player's options\n"
                    "help: an impartial ruleset returns one list"
                )
            moves = _positions(answer, "the result of options()")
            return moves, moves
    elif not is_pair:
        raise TypeError(
            f"options({position!r}) must return two lists, not {answer!r}\n"
            "help: with impartial = True in the class, it returns one"
        )
    return _positions(answer[0], "Left's options"), _positions(answer[1], "Right's options")


def summands(ruleset: Any, position: object) -> Iterable[Any]:
    parts = _positions(ruleset.split(position), "the result of split()")
    return map(ruleset.representative, parts)


def _members(container: object) -> Iterable[tuple[object, int]]:
    """What an object refers to, each with its count of references."""
    members = gc.get_referents(container)
    counts = list(map(sys.getrefcount, members))
    return zip(members, counts, strict=True)


#: The count of a member to which only its container refers.
[(_, _UNSHARED)] = _members([object()])


def owned_bytes(position: object) -> int:
    """The memory of a position, without the members that it shares with earlier ones."""
    owned = [position]
    for container in owned:
        owned.extend(member for member, count in _members(container) if count <= _UNSHARED)
    return sum(map(sys.getsizeof, owned))
