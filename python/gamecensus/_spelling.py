"""Positions as Python has them, written as text: lists, NumPy arrays and networkx graphs."""

import itertools
import sys
from typing import Any

from . import _native
from ._errors import InputError
from ._numbers import exact, whole

_STONES = {0: ".", 1: "x", -1: "o", 2: "o"}
_COLOURS = {"blue": "x", "red": "o", "green": "g"}
_MOST_VERTICES = 4096


def is_graph(thing: object) -> bool:
    networkx = sys.modules.get("networkx")
    return networkx is not None and isinstance(thing, networkx.Graph)


def hashable(position: Any) -> Any:
    """The same position of one's own ruleset, with tuples for its lists and arrays."""
    if type(position) in (tuple, str, int):
        return position
    if type(position).__module__ == "numpy":
        position = position.tolist()
    if isinstance(position, list):
        return tuple(map(hashable, position))
    return frozenset(position) if isinstance(position, set) else position


def position_text(ruleset: str, position: Any) -> str:
    """The text of a position of a built-in ruleset, or of a rules file."""
    if isinstance(position, str):
        return position
    if is_graph(position):
        is_picture = _native.played_on(ruleset) == "Edges"
        return _picture(position) if is_picture else _graph(position)
    position = hashable(list(position) if isinstance(position, tuple) else position)
    if not isinstance(position, tuple):
        return str(whole("a heap", position))
    played_on = _native.played_on(ruleset)
    if not position:
        return "0"
    if played_on == "Heaps":
        return ", ".join(str(whole("a heap", heap)) for heap in position)
    is_one_row = not any(isinstance(it, tuple) or _is_text_of_row(it) for it in position)
    rows = [position] if is_one_row else position
    return "|".join("".join(_cell(cell, played_on) for cell in row) for row in rows)


def _is_text_of_row(item: object) -> bool:
    return isinstance(item, str) and len(item) > 1


def _cell(cell: Any, played_on: str) -> str:
    if isinstance(cell, str):
        return cell
    number = None if isinstance(cell, bool) else exact(cell)
    if number == 0 or number in _STONES and played_on == "Stones":
        return _STONES[int(number)]
    if played_on == "Stones":
        advice = "a cell is a symbol, or 0 for empty, 1 for Left, and -1 or 2 for Right"
    else:
        advice = "it may be empty or blocked; give symbols, as numpy.where(empty, '.', '#') does"
    raise InputError(f"cannot tell what the cell {cell!r} is\nhelp: {advice}")


def _graph(graph: Any) -> str:
    """Graph6, in the graph's own order of nodes, and then each node's attribute `symbol`."""
    if graph.is_directed() or any(graph.has_edge(node, node) for node in graph):
        raise InputError("these games are played on undirected graphs with no loops")
    nodes = list(graph)
    if len(nodes) > _MOST_VERTICES:
        raise InputError(f"the graph has {len(nodes)} vertices, and the limit is {_MOST_VERTICES}")
    size = len(nodes)
    digits = [size] if size < 63 else [63, size >> 12, size >> 6 & 63, size & 63]
    bits = [graph.has_edge(low, high) for at, high in enumerate(nodes) for low in nodes[:at]]
    for start in range(0, len(bits), 6):
        digits.append(sum(bit << 5 - place for place, bit in enumerate(bits[start : start + 6])))
    symbols = "".join(symbol for _, symbol in graph.nodes(data="symbol", default="."))
    return "g6:" + "".join(chr(63 + digit) for digit in digits) + (symbols and ":" + symbols)


def _picture(graph: Any) -> str:
    """Node 0 is the ground, and each edge has the attribute `color`."""
    numbers = dict(zip(dict.fromkeys([0, *graph]), itertools.count()))
    edges = []
    for one, other, colour in graph.edges(data="color"):
        if colour is None:
            raise InputError(
                f"the edge from {one!r} to {other!r} needs a color: blue, red or green"
            )
        edges.append(f"{numbers[one]}-{numbers[other]}:{_COLOURS.get(colour, colour)}")
    return ",".join(edges) or "0"
