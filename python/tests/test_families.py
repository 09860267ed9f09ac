"""Families, rules files, and positions as Python has them."""

from pathlib import Path

import gamecensus as gc
import networkx
import numpy
import pandas
import pytest

ELBOWS = (
    '[rules]\nname = "elbows"\nsymbols = ".#"\nleft = ["... -> ###"]\nright = ["..|.? -> ##|#?"]\n'
)


def rows(result):
    return [tuple(row) for row in result]


@pytest.mark.parametrize(
    "for_", [{"n": range(1, 5)}, {"n": [1, 2, 3, 4]}, {"n": numpy.arange(1, 5)}, "n=1..4"]
)
def test_a_family_has_a_row_for_each_value(for_):
    found = gc.query("(xo)^n", ruleset="clobber", for_=for_, select="n,game")
    assert rows(found) == [(n, gc.position("clobber", "xo" * n)) for n in range(1, 5)]


def test_families_of_games_of_boards_and_of_any_source():
    assert rows(gc.query("{n|-n}", for_={"n": range(2, 7, 2)}, select="temperature")) == [
        (2,),
        (4,),
        (6,),
    ]
    boards = gc.query(ruleset="domineering", board="2xn", for_={"n": [2, 3]}, by="n")
    assert rows(boards) == [(2, 16), (3, 64)]
    by_t = gc.query(["+-1", "+-2"], for_={"t": [1, 2]}, where="temperature >= t", by="t")
    assert rows(by_t) == [(1, 2), (2, 1)]


def test_a_family_is_a_job():
    job = gc.Job(ruleset="kayles", position="n", for_={"n": range(12)})
    stored = gc.run(job, out="kayles")
    assert stored.job == job == eval("gc." + repr(job))
    values = [row.nim_value for row in stored.query(select="nim_value")]
    assert values == [0, 1, 2, 3, 1, 4, 3, 2, 1, 4, 2, 6]


def test_a_period_is_proved_only_by_a_theorem():
    [heaps] = gc.period(ruleset="dawsons-kayles")
    [paths] = gc.period("path(n)", ruleset="arc-kayles", for_={"n": range(1, 200)})
    assert (heaps.period, heaps.preperiod, heaps.proved) == (34, 53, True)
    assert (paths.period, paths.preperiod, paths.proved, paths.seen_to) == (34, 53, False, 199)


def test_a_rules_file_agrees_with_the_same_rules_in_python():
    shapes = [[(0, 0), (0, 1), (0, 2)], [(0, 0), (1, 0), (2, 0)]]
    square = [(0, 0), (0, 1), (1, 0), (1, 1)]
    elbows = [[cell for cell in square if cell != corner] for corner in square]

    class Elbows(gc.Ruleset):
        def options(self, cells):
            def moves(pieces):
                places = [(x - dx, y - dy) for x, y in cells for dx, dy in square]
                placed = [{(x + dx, y + dy) for dx, dy in it} for x, y in places for it in pieces]
                return [cells - piece for piece in placed if piece <= cells]

            return moves(shapes), moves(elbows)

    Path("elbows.toml").write_text(ELBOWS)
    own = Elbows()
    sizes = {"m": range(1, 4), "n": range(1, 7)}
    for m, n, game in gc.query("mxn", ruleset=Path("elbows.toml"), for_=sizes, select="m,n,game"):
        assert own.value(frozenset(numpy.ndindex(m, n))) == game
    assert len(gc.Board("elbows.toml", "2x3").right_options) == 8


@pytest.mark.parametrize(
    "ruleset,position,text",
    [
        ("clobber", [1, -1, 0, 1], "xo.x"),
        ("clobber", ["xo", "ox"], "xo|ox"),
        ("clobber", numpy.array([[1, -1, -1], [0, 1, 2]]), "xoo|.xo"),
        ("domineering", numpy.where([[1, 1], [1, 0]], ".", "#"), "..|.#"),
        ("kayles", [3, 5, 6], "3+5+6"),
        ("kayles", numpy.int64(11), "11"),
        ("wythoff", (3, 4), "3,4"),
        ("snort", networkx.star_graph(5), "star(5)"),
        ("node-kayles", networkx.grid_2d_graph(3, 5), "3x5"),
        ("node-kayles", networkx.path_graph(70), "path(70)"),
        ("hackenbush", networkx.Graph([(0, "a", {"color": "blue"})]), "x"),
    ],
)
def test_a_position_may_be_a_list_an_array_or_a_graph(ruleset, position, text):
    assert gc.position(ruleset, position) == gc.position(ruleset, text)
    assert list(gc.open([position], ruleset=ruleset)) == [gc.position(ruleset, text)]


@pytest.mark.parametrize(
    "ruleset,position",
    [
        ("domineering", [[1, 0], [1, 1]]),
        ("clobber", [1, 3]),
        ("snort", networkx.DiGraph([(0, 1)])),
        ("hackenbush", networkx.path_graph(2)),
    ],
)
def test_a_position_that_may_mean_two_things_is_refused(ruleset, position):
    with pytest.raises(gc.InputError):
        gc.position(ruleset, position)


def test_a_frame_may_hold_graphs():
    frame = pandas.DataFrame({"n": [3, 7], "position": [networkx.star_graph(n) for n in (3, 7)]})
    found = gc.query(frame, ruleset="snort", select="n,temperature,max_degree")
    assert rows(found) == [(3, 3, 3), (7, 7, 7)]


@pytest.mark.parametrize(
    "ruleset,text",
    [("amazons", "x..|.#o"), ("col", "cycle(5)"), ("kayles", "3+4"), ("hackenbush", "xog")],
)
def test_the_options_of_a_board_give_its_value(ruleset, text):
    class Variant(gc.Ruleset):
        def options(self, board):
            return board.left_options, board.right_options

    board = gc.Board(ruleset, text)
    assert Variant().value(board) == board.value
    assert "<svg" in board.tree(depth=1).svg()
