"""Showing how far a long call is: as a bar in a notebook, or as a line on a terminal."""

import html
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

from ._errors import QueryWarning
from ._numbers import whole

#: Whether to show progress, or else a function of what is done, the total, and their plural noun.
Progress: TypeAlias = bool | Callable[[int, int, str], object]
#: Bytes, or text such as "8GiB".
Memory: TypeAlias = SupportsIndex | str | None

#: Nothing is shown of a call that takes less than this, in seconds, or shown again sooner.
_PATIENCE = 0.5


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class Meter:
    """Hears from one call, on the thread that made it. It leaves nothing on the screen."""

    def __init__(self, progress: Progress = True) -> None:
        self.hints: list[str] = []
        self._progress = progress
        self._started = self._shown = time.monotonic()
        self._clear: Callable[[], object] | None = None
        self._display: Any = None

    def hint(self, text: str) -> None:
        self.hints.append(text)

    def update(self, done: int, total: int, noun: str, searched: int = 0) -> None:
        """A total of 0 is one that is not known. `searched` counts positions valued on the way."""
        if searched and not done:
            return self.update(searched, 0, "positions searched")
        now = time.monotonic()
        if callable(self._progress):
            self._progress(done, total, noun)
        elif self._progress and now - self._shown >= _PATIENCE:
            self._shown = now
            if noun:
                text = f"{done:,} of {total:,} {noun}" if total else f"{done:,} {noun}"
            else:
                text = f"{done / total:.0%}" if total else "Working"
            if searched:
                text += f", {searched:,} positions searched"
            self._show(f"{text}, {now - self._started:.0f} s", done / total if total else None)

    def _show(self, text: str, share: float | None) -> None:
        if _is_in_notebook():
            value = "" if share is None else f' value="{share:.3f}"'
            bar = {"text/html": f"<progress{value}></progress> {html.escape(text)}"}
            bundle = {"text/plain": text, **bar}
            if self._display is None:
                display = sys.modules["IPython"].display.display
                handle = self._display = display(bundle, raw=True, display_id=True)
                self._clear = lambda: handle.update({"text/plain": "", "text/html": ""}, raw=True)
            else:
                self._display.update(bundle, raw=True)
        elif sys.stderr is not None and sys.stderr.isatty():
            print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)
            self._clear = lambda: print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        clear, self._clear, self._display = self._clear, None, None
        if clear is not None:
            clear()


class Resources(NamedTuple):
    """What the extension is told with each long call."""

    threads: int
    memory: int | str | None
    meter: Meter
    calls_python: bool


class Settings(NamedTuple):
    """The arguments that every long call takes."""

    threads: SupportsIndex | None = None
    memory: Memory = None
    progress: Progress = True
    #: Whether the work asks a ruleset that is written in Python.
    calls_python: bool = False

    @contextmanager
    def watch(self, *, warn: bool = True) -> Iterator[Resources]:
        """Shows the progress of one call, and then gives its hints as warnings."""
        threads = 0 if self.threads is None else whole("threads", self.threads, 1, 4096)
        memory = self.memory
        if memory is not None and not isinstance(memory, str):
            memory = whole("memory, which counts bytes,", memory, 1 << 20)
        meter = Meter(self.progress)
        try:
            yield Resources(threads, memory, meter, self.calls_python)
        finally:
            meter.close()
        for hint in dict.fromkeys(meter.hints if warn else ()):
            warnings.warn(hint, QueryWarning, stacklevel=_level_of_caller())


def _level_of_caller() -> int:
    """The level, for a warning from the calling function, of the nearest code that is the user's."""
    level = 1
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__name__", "").startswith(("gamecensus.", "contextlib")):
        level, frame = level + 1, frame.f_back
    return level
