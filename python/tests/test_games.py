"""Games as numbers, forms, misère games and strategies."""

import copy
import itertools
import math
import operator
import pickle
import subprocess
import sys
from fractions import Fraction

import gamecensus as gc
import pytest
from gamecensus import Form, Game, MisereGame, strategy


def test_day_3_has_its_reference_columns(reference):
    for row in reference("day3"):
        game = Game(row["form"])
        assert (game.birthday, game.outcome) == (int(row["birthday"]), row["outcome"])
        assert str(game.temperature) == row["temperature"]
        assert game.mean == Fraction(row["mean"]) and isinstance(game.mean, Fraction)
        assert Game(left=game.left_options, right=game.right_options) == game


def test_order_agrees_with_the_outcome_of_the_difference():
    games = list(gc.open("day2"))
    for g, h in itertools.product(games, games):
        outcome = (g - h).outcome
        assert (g < h, g == h, g > h, g.confused(h)) == tuple(outcome == it for it in "RPLN")
        assert (g <= h, g >= h) == (outcome in "RP", outcome in "LP")


def test_a_number_is_equal_to_its_game_and_hashes_alike():
    for number in [0, 1, -7, 2**61 - 1, Fraction(-3, 8), 0.5]:
        assert Game(number) == number == Game(number)
        assert {number: "found"}[Game(number)] == "found"
    assert Game("*") != 0 and Game("^") != 0 and Game(1) != "1"
    assert 1 - Game("1/4") + Fraction(1, 4) == 1 and 3 * Game("*") == Game("*")
    assert sum([Game("{1|0}")] * 2) == 1


def test_any_real_number_can_be_compared_but_only_a_dyadic_is_a_game():
    assert Game("1/4*") < Fraction(1, 3) < Game("{1|1/2}") < 10**40 < math.inf
    assert Game("{1|0}").confused(Fraction(1, 3)) and Game("^") != Fraction(1, 3)
    for inexact in [Fraction(1, 3), 0.1]:
        with pytest.raises(gc.InputError):
            Game(inexact)
    with pytest.raises(gc.Error):
        Game(10**40)


EXAMPLES = [
    Game("{2||0|-1}"),
    Game("1000000 + *1000"),
    Form("{0,{|0|}||}", players=3),
    Form("{0,1|}"),
    MisereGame("{0,*|*}", "dicotic"),
    MisereGame("*2 + *2", "impartial"),
]


@pytest.mark.parametrize("game", EXAMPLES, ids=repr)
def test_a_game_survives_repr_copying_and_another_process(game):
    for again in [eval(repr(game)), copy.deepcopy(game), pickle.loads(pickle.dumps(game))]:
        assert again == game and hash(again) == hash(game)
    # There the handles are others, as the store has other games first.
    script = "import pickle,sys,gamecensus as gc; gc.Game('+-5+^'); print(repr(pickle.load(sys.stdin.buffer)))"
    printed = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(game))
    assert printed.decode().strip() == repr(game)


def test_games_of_different_kinds_cannot_be_mixed():
    kinds = [Game("*"), Form("{0|0|0}", 3), Form("{0|0|0|0}", 4), MisereGame("*")]
    kinds.append(MisereGame("*", "dicotic"))
    for g, h in itertools.permutations(kinds, 2):
        assert g != h
        for operation in [operator.add, operator.le, lambda g, h: gc.evaluate("g + h", g=g, h=h)]:
            with pytest.raises(TypeError):
                operation(g, h)


def test_every_column_and_function_of_the_language_has_a_name_here():
    offered = {name for kind in (Game, Form, MisereGame, gc) for name in dir(kind)}
    # Python has its own way of saying these.
    spelled_otherwise = {"id", "abs", "min", "max", "any", "all", "floor", "ceil", "mod"}
    assert set(gc._native.vocabulary()) - offered - spelled_otherwise == set()


def test_functions_take_games_numbers_and_text():
    game = Game("{2||0|-1}")
    assert game.cool(Fraction(5, 4)) == game.freeze() == Game("3/4*")
    assert Game("^").heat(2) == gc.evaluate("heat(g, 2)", g=Game("^"))
    assert game.left_wall == [(-1, 3), (Fraction(5, 4), Fraction(3, 4))]
    assert game.thermograph.at(1) == (1, Fraction(1, 2))
    assert (Game("^^*").atomic_weight, game.atomic_weight) == (2, None)
    assert Game("*").join("0", 1) == 1


def test_misere_games_have_their_own_laws():
    assert MisereGame(0).outcome == "N" and MisereGame("*").outcome == "P"
    assert MisereGame("* + *", "dicotic") == 0 != MisereGame("* + *")
    assert MisereGame("*2 + *2", "impartial").genus == "0^02"
    assert len(set(gc.open("misere-day2"))) == 256
    with pytest.raises(AttributeError, match="normal play"):
        _ = MisereGame("*").temperature


def test_forms_for_three_players():
    lead = Form.lead(3, Fraction(1, 2), players=3)
    assert lead.value == (Fraction(-1, 6), Fraction(-1, 6), Fraction(1, 3))
    assert Form([[0], [], []]).loser_set == {2, 3}
    with pytest.raises(gc.InputError, match="two"):
        _ = lead.temperature


def test_strategies_are_counted_listed_and_composed():
    assert strategy.count_arrows("*+*", "*+*") == len(set(strategy.arrows("*+*", "*+*"))) == 81
    up = strategy.arrow(-1, "*").then(strategy.arrow("*", 1))
    assert up.strategy.check() and pickle.loads(pickle.dumps(up)) == up
    assert strategy.arrow("*", 0) is None and strategy.solve("*").winner == "right"


def test_an_error_has_a_caret():
    with pytest.raises(gc.ExpressionError) as error:
        Game("{1|0} + ?")
    assert "1 | {1|0} + ?\n  |         ^" in str(error.value)
    for nonsense in ["{" * 100_000, "\0", "1/0", "times(10^30, *2+{1|0})"]:
        with pytest.raises(gc.Error):
            Game(nonsense)
