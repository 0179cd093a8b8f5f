"""The command line. As with `diff`, it exits 0 for the same, 1 for different and 2 for trouble."""

from __future__ import annotations

import io
import os
import sys
import warnings
from collections.abc import Sequence

from fidelity.cli.arguments import parsed
from fidelity.cli.flags import UsageError
from fidelity.cli.progress import say
from fidelity.errors import FidelityError, FidelityWarning

_TROUBLE = 2


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("ignore")
            warnings.simplefilter("always", FidelityWarning)
            arguments = parsed(argv)
            status, lines = arguments.run(arguments)
        for message in dict.fromkeys(str(warning.message) for warning in caught):
            say(f"warning: {message}")
        _write(lines)
    except (FidelityError, UsageError, OSError) as error:
        say(f"error: {error}")
    except KeyboardInterrupt:
        say("error: interrupted")
    except ModuleNotFoundError as error:
        say(f"error: {error} in {sys.executable}; activate the environment in which fidelity is installed")
    except Exception as error:  # uncaught, it would exit 1, which means "different"
        say(f"internal error: {type(error).__name__}: {error}")
    else:
        return int(status)
    return _TROUBLE


def _write(lines: Sequence[str]) -> None:
    try:
        sys.stdout.writelines(f"{line}\n" for line in lines)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Keep the interpreter's last flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
