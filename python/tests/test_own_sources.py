"""A ruleset of one's own as a source, a table, a figure and a job."""

import subprocess
import sys
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import gamecensus as gc
import pandas
import pytest

STRIPS = ["".join(strip) for strip in product("xo", repeat=7)]


class Toppling(gc.Ruleset):
    fails_at = None

    def options(self, row):
        if self.fails_at and row == self.fails_at.args[0]:
            raise self.fails_at

        def moves(own):
            places = [at for at, domino in enumerate(row) if domino == own]
            return [row[:at] for at in places] + [row[at + 1 :] for at in places]

        return moves("x"), moves("o")


class Wythoff(gc.Ruleset):
    impartial = True

    def options(self, heaps):
        a, b = heaps
        moves = [(c, b) for c in range(a)] + [(a, c) for c in range(b)]
        return moves + [(a - k, b - k) for k in range(1, min(a, b) + 1)]


def rows(result):
    return [tuple(row) for row in result]


def command(*words):
    line = [sys.executable, "-m", "gamecensus", *words, "--format", "csv"]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    "question",
    [
        {"select": "position,game,temperature"},
        {"by": "outcome", "select": "argmax(temperature, position)"},
        {"order": "temperature desc, position", "limit": 5, "select": "position,mean"},
        {"with_": {"h": STRIPS[:3]}, "where": "game + h > 0", "count": True},
    ],
)
def test_it_answers_as_the_built_in_game_does(question):
    own = gc.query(STRIPS, ruleset=Toppling(), **question)
    assert rows(own) == rows(gc.query(STRIPS, ruleset="toppling-dominoes", **question))


def test_a_frame_gives_it_labels_and_figures():
    heaps = list(product(range(12), repeat=2))
    frame = pandas.DataFrame([{"a": a, "b": b, "position": (a, b)} for a, b in heaps])
    own = gc.open(frame, ruleset=Wythoff())
    built_in = gc.open("a,b", ruleset="wythoff", for_={"a": range(12), "b": range(12)})
    tables = [gc.table(it, rows="a", columns="b", cell="nim_value") for it in (own, built_in)]
    assert repr(tables[0]) == repr(tables[1])
    lost = own.query(select="position", where="a = 3 and outcome = P")
    assert rows(lost) == [("(3, 5)",)]
    [(moves,)] = own.query(select="winning_moves(left)", where="a = 4 and b = 5")
    assert sorted(moves) == ["(1, 2)", "(3, 5)"]
    for figure in [
        gc.grid(own, x="a", y="b", colour="nim_value"),
        gc.sequence(own, x="a", y="nim_value", where="b = 3"),
        gc.histogram(own, by="nim_value"),
        gc.hasse(own, where="a + b < 3"),
    ]:
        assert ElementTree.fromstring(figure.svg()).tag.endswith("svg")
        assert "tikzpicture" in figure.tikz()


def test_a_failed_job_is_resumed_and_the_command_queries_it():
    rules = Toppling()
    rules.fails_at = KeyError(STRIPS[100])
    for attempt in (gc.run, lambda out, **it: list(gc.query(**it))):
        with pytest.raises(KeyError) as caught:
            attempt(ruleset=rules, positions=STRIPS, out="db")
        assert caught.value is rules.fails_at
    assert len(gc.open("db", partial=True)) == 100

    resumed = gc.run(ruleset=Toppling(), positions=STRIPS, out="db")
    assert resumed.digest == gc.run(ruleset=Toppling(), positions=STRIPS, out="whole").digest
    Path("strips.txt").write_text("\n".join(STRIPS))
    select = "--select", "position,game,mean"
    built_in = command("query", "strips.txt", "--ruleset", "toppling-dominoes", *select)
    assert command("query", "db", *select) == built_in


def test_a_folder_of_other_rules_is_left_alone():
    def taking(amount):
        class Take(gc.Ruleset):
            def options(self, heap):
                return [heap - amount] * (heap >= amount), []

        return Take()

    first = gc.run(ruleset=taking(1), positions=range(9), out="db")
    with pytest.raises(gc.Error, match="other moves"):
        gc.run(ruleset=taking(2), positions=range(9), out="db")
    assert list(first) == list(range(9))


def test_its_texts_stay_text():
    class Marked(Toppling):
        def text(self, row):
            return f"<b>\\{row}_&"

    table = gc.table(["xo"], ruleset=Marked(), rows="position", columns="outcome")
    assert "<b>" not in table._repr_html_()
    assert "\\xo" not in table.text("latex")


def test_a_false_claim_to_be_impartial_is_refused():
    class Partial(Toppling):
        impartial = True

    with pytest.raises(gc.InputError, match="impartial"):
        Partial().value("xxo")


def test_a_function_is_its_template_and_it_has_periods():
    class Subtraction(gc.Ruleset):
        impartial = True

        def options(self, heap):
            return [heap - taken for taken in (1, 3, 4) if taken <= heap]

    sizes = {"a": range(1, 4), "b": "a..4"}
    own = gc.query(
        lambda a, b: "x" * a + "o" * b, ruleset=Toppling(), for_=sizes, select="a,b,game"
    )
    assert rows(own) == rows(
        gc.query("x^ao^b", ruleset="toppling-dominoes", for_=sizes, select="a,b,game")
    )
    lost = gc.query("a,b", ruleset=Wythoff(), for_=sizes, where="outcome = P", select="a,b")
    assert rows(lost) == [(1, 2)]
    assert rows(gc.period("n", ruleset=Subtraction(), for_="n=0..49")) == [(7, 0, 0, False, 49)]
    assert rows(gc.period(lambda n: n % 3, for_="n=1..20")) == [(3, 1, 0, False, 20)]
    with pytest.raises(gc.InputError, match="lambda n"):
        gc.query("(xo)^n", ruleset=Toppling(), for_="n=1..3")


def test_a_partner_is_read_as_its_positions_unless_it_has_games():
    class Halves(gc.Ruleset):
        def options(self, heap):
            return [heap - 2] * (heap >= 2), []

    def equal(partner):
        pairs = gc.query([2, 4], ruleset=Halves(), with_={"h": partner}, where="game = h")
        return [row.game for row in pairs]

    assert equal([2, 3]) == equal(pandas.DataFrame({"position": [2, 3], "n": 0})) == [1, 1]
    assert equal([gc.Game(2)]) == equal(gc.open([2])) == [2]
