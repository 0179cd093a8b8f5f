"""What goes to standard error: remarks, and how far a long command has got."""

from __future__ import annotations

import sys
import time
from argparse import ArgumentParser

from fidelity.render.wording import printable

_SECONDS_ON_A_TERMINAL, _SECONDS_IN_A_LOG = 0.2, 10.0


def say(message: str) -> None:
    """Tell the user something that is no part of a report."""
    print(f"fidelity: {printable(message)}", file=sys.stderr)


def add_quiet_flag(command: ArgumentParser) -> None:
    command.add_argument("-q", "--quiet", action="store_true", help="show no progress")


class Progress:
    """One line that a terminal redraws, and that a log gets now and then. Use it in a `with`."""

    def __init__(self, what: str, quiet: bool) -> None:
        self._what, self._quiet = what, quiet
        self._redraws = sys.stderr.isatty()
        self._started = self._shown = time.monotonic()
        self._first: int | None = None
        self._state: tuple[int, int | None, int] | None = None

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *error: object) -> None:
        self._show("\n")

    def __call__(self, done: int, total: int | None = None, errors: int = 0) -> None:
        """The first call says what was done before, which is left out of the rate."""
        now = time.monotonic()
        if self._first is None:
            self._first, self._started = done, now
        self._state = done, total, errors
        if now - self._shown >= (_SECONDS_ON_A_TERMINAL if self._redraws else _SECONDS_IN_A_LOG):
            self._shown = now
            self._show("" if self._redraws else "\n")

    def _show(self, end: str) -> None:
        if self._quiet or self._state is None:
            return
        done, total, errors = self._state
        rate = (done - (self._first or 0)) / max(time.monotonic() - self._started, 1e-3)
        share = f"{done:,}" if total is None else f"{done:,} of {total:,}"
        line = f"fidelity: {share} {self._what}, {errors:,} failed, {rate:,.1f} a second"
        print(f"\r{line}\x1b[K" if self._redraws else line, end=end, file=sys.stderr, flush=True)
