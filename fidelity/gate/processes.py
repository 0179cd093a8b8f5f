"""Run a program within a time limit, and leave nothing of it running."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import IO


def run_to_end(
    words: Sequence[str],
    folder: Path | None,
    seconds: float | None,
    output: IO[bytes] | int,
    *,
    environment: Mapping[str, str] | None = None,
    reads_input: bool = False,
) -> int | None:
    """The exit status, or None if the time ran out. `output` takes both of its streams."""
    with _signals_as_interrupts():
        process = subprocess.Popen(
            words,
            cwd=folder,
            env=environment,
            stdin=None if reads_input else subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            return process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    """The command, and what it left running in its process group."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """The command has a session of its own, so a signal that ends this process would leave it running."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        raise KeyboardInterrupt

    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    caught = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in caught:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
