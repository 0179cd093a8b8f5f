"""music21, kept quiet."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fidelity.errors import FidelityError, MissingExtraError, SourceError

# Both ways of silencing it are global, and its parsers keep state in their modules.
_LOCK = threading.RLock()
_MOST_BEATS = 128


def check_metre(*numbers: int | str) -> None:
    """music21 divides a bar into all its beats, however many."""
    for number in map(str, numbers):
        if len(number) > 3 or int(number) > _MOST_BEATS:
            raise SourceError(f"a metre counts to {number[:20]}; the most is {_MOST_BEATS}")


@contextmanager
def music21_for(what: str) -> Iterator[Any]:
    """The library. Whatever it raises meanwhile means that the file cannot be read."""
    with _LOCK, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            import music21
        except ImportError:
            raise MissingExtraError(what, "music") from None
        environment = music21.environment.Environment
        loud = environment.warn, environment.printDebug
        environment.warn = environment.printDebug = lambda *_, **__: None
        try:
            yield music21
        except FidelityError:
            raise
        except Exception as error:
            raise SourceError(f"music21 gave up ({type(error).__name__}: {str(error)[:100]})") from error
        finally:
            environment.warn, environment.printDebug = loud
