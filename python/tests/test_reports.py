"""Tables and plots: what they show, and that they are those of the command."""

import subprocess
import sys
from pathlib import Path

import gamecensus as gc
import pytest
from gamecensus._figures import board_tree


def command(*arguments: str) -> str:
    line = [sys.executable, "-m", "gamecensus", *arguments]
    return subprocess.run(line, capture_output=True, encoding="utf-8", check=True).stdout


def test_a_table_is_saved_as_the_command_prints_it(tmp_path: Path) -> None:
    table = gc.table("day3", rows="temperature", columns="outcome", cell="argmax(mean)")
    asked = ["table", "day3", "--rows=temperature", "--columns=outcome", "--cell=argmax(mean)"]
    assert f"{table}\n" == command(*asked)
    for name, format in [("a.tex", "latex"), ("a.md", "markdown"), ("a.csv", "csv")]:
        table.save(tmp_path / name, caption="5% hot", abbreviate=8)
        printed = command(*asked, "--format", format, "--caption", "5% hot", "--abbreviate", "8")
        assert (tmp_path / name).read_text(encoding="utf-8") == printed


def test_running_totals_and_shares_go_the_usual_way() -> None:
    table = gc.table("day2", rows="outcome", columns="birthday", cumulative=True, percent=True)
    assert "P,100.00,25.00,4.55\n" in table.text("csv")
    table = gc.table("day2", rows="outcome", columns="birthday", percent="all", where="number")
    assert "P,14.29,0.00,0.00,14.29\n" in table.text("csv")


def test_a_notebook_shows_a_label_as_text(tmp_path: Path) -> None:
    file = tmp_path / "rows.csv"
    file.write_text("game,name\n*,<b>\n")
    table = gc.table(file, rows="name", columns="game")
    assert "<th>name \\ game</th>" in table._repr_html_()
    assert "<th>&lt;b&gt;</th><td>1</td>" in table._repr_html_()
    file.write_text("game,name\n1,<b>\n")
    with pytest.raises(gc.InputError, match="has changed"):
        table.text("latex")


def test_a_wrong_table_is_refused(tmp_path: Path) -> None:
    with pytest.raises(gc.InputError, match="do not go with cell"):
        gc.table("day2", rows="mean", columns="outcome", cell="game", percent=True)
    with pytest.raises(gc.InputError, match='"row", "column", "all"'):
        gc.table("day2", rows="mean", columns="outcome", percent="rows")  # type: ignore[arg-type]
    with pytest.raises(gc.InputError, match=r"\.tex"):
        gc.table("day2", rows="mean", columns="outcome").save(tmp_path / "a.pdf")


def test_plots_are_those_of_the_command(tmp_path: Path) -> None:
    axes = "day2 --x mean --y game"
    figures = {
        f"sequence {axes}": gc.sequence("day2", x="mean", y="game"),
        f"grid {axes} --colour outcome": gc.grid("day2", x="mean", y="game", color="outcome"),
        "tree --ruleset clobber xoxo --boards --depth 1": board_tree("clobber", "xoxo", False, 1),
    }
    for line, figure in figures.items():
        command("plot", *line.split(), "--out", str(tmp_path / "a.tex"))
        assert (tmp_path / "a.tex").read_text(encoding="utf-8") == figure.tikz()
    with pytest.raises(gc.InputError, match="where="):
        gc.grid("day2", x="birthday", y="0", colour="outcome")


class TakeOneOrTwo(gc.Ruleset):
    def options(self, position: int) -> tuple[list[int], list[int]]:
        moves = [position - taken for taken in (1, 2) if taken <= position]
        return moves, moves


def test_ones_own_ruleset_has_tables_and_plots() -> None:
    rules = TakeOneOrTwo()
    table = gc.table(range(7), ruleset=rules, rows="game", columns="outcome")
    assert table.text("csv") == "game,N,P,total\n0,0,3,3\n*,2,0,2\n*2,2,0,2\ntotal,4,3,7\n"
    assert r"${\ast}2$" in table.text("latex")
    points = gc.sequence(range(7), ruleset=rules, x="position", y="nim_value")
    assert points.svg().count("<circle") == 7


def test_a_family_has_its_parameters_in_italics() -> None:
    heaps = {"a": range(3), "b": range(3)}
    table = gc.table("a,b", ruleset="wythoff", for_=heaps, rows="a", columns="b", cell="nim_value")
    assert table.text("csv") == "a,0,1,2\n0,0,1,2\n1,1,2,0\n2,2,0,1\n"
    assert r"\multicolumn{3}{c}{$b$}" in table.text("latex")
