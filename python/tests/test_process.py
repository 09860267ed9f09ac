"""Long calls, signals, threads, and the state of the process."""

import doctest
import importlib
import os
import pkgutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gamecensus as gc
import pytest


def interrupt_soon():
    """This thread can run only if the long call has released the GIL."""
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()


@pytest.mark.parametrize(
    "call",
    [
        lambda: gc.position("domineering", "|".join(["......"] * 5 + [".....#"])),
        lambda: gc.count("day4-4x4", by="temperature"),
        lambda: gc.query("day4-2x2", where="game + game = 0", count=True),
    ],
)
def test_a_long_call_stops_on_a_keyboard_interrupt(call):
    with pytest.raises(KeyboardInterrupt):
        interrupt_soon()
        call()
        pytest.fail("it ended before it was interrupted")
    assert gc.Game("* + *") == 0


def test_an_interrupted_run_keeps_its_finished_work():
    def shards():
        return {path: path.stat().st_ino for path in Path("db").glob("unit-*.shard")}

    def stop_after_some(done, total, noun):
        if len(shards()) >= 2:
            raise KeyboardInterrupt

    job = {"day": 4, "max_options": [2, 1], "method": "intern", "threads": 1}
    with pytest.raises(KeyboardInterrupt):
        gc.run(out="db", progress=stop_after_some, **job)
    kept = shards()
    time.sleep(0.2)
    assert shards() == kept and {path.suffix for path in Path("db").iterdir()} == {
        ".json",
        ".shard",
    }
    assert len(gc.run("day4-2x1", out="db")) == 17_593_913
    assert kept.items() < shards().items()


def test_threads_share_games():
    games = list(gc.open("day3"))[::37]

    def sums(g):
        return [g + h for h in games]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(sums, games)) == list(map(sums, games))


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_no_signal_is_taken_over_and_no_thread_is_left():
    script = """
import re, threading, time
def state():
    return re.findall(r"(?:SigCgt|SigIgn|SigBlk|Threads):.*", open("/proc/self/status").read())
# The C library takes a signal of its own when a thread first starts.
threading.Thread().start()
time.sleep(0.2)
before = state()
import gamecensus as gc
list(gc.run("day3").query(by="mean"))
for _ in range(100):
    time.sleep(0.05 * (state() != before))
assert state() == before, (state(), before)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_examples_in_docstrings_and_in_the_manual():
    names = ["gamecensus." + module.name for module in pkgutil.iter_modules(gc.__path__)]
    results = [doctest.testmod(importlib.import_module(name)) for name in ["gamecensus", *names]]
    page = (Path(__file__).parents[2] / "docs/guide/python.md").read_text(encoding="utf-8")
    manual = doctest.DocTestParser().get_doctest(page.replace("```", ""), {}, "python.md", None, 0)
    results.append(doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(manual))
    assert sum(it.attempted for it in results) > 30 and not any(it.failed for it in results)
