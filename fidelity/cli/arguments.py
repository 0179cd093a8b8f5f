"""The parser of the whole command line. Each module of commands adds its own, and imports little until one runs."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from functools import partial
from typing import NoReturn

from fidelity import __version__
from fidelity.cli import batches, comparing, delegate52, git, guarding, histories, looking, patching, relays, summaries
from fidelity.cli.flags import UsageError
from fidelity.tree.twins import COMPILED


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def parsed(argv: Sequence[str] | None) -> argparse.Namespace:
    top = _Parser(
        prog="fidelity",
        description="What did this edit do to my document?",
        epilog="Start with `fidelity score ORIGINAL COPY`. Each command has its own --help.",
        allow_abbrev=False,
    )
    build = "" if COMPILED else " (pure Python)"
    top.add_argument("--version", action="version", version=f"fidelity {__version__}{build}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (comparing, guarding, histories, patching, git, batches, relays, delegate52, summaries, looking):
        module.add_commands(partial(commands.add_parser, allow_abbrev=False))
    for command in commands.choices.values():
        command.set_defaults(refuse=command.error)
    # `parse_args` would point to the help of the whole, which lists no command's flags.
    arguments, unknown = top.parse_known_args(argv)
    if unknown:
        arguments.refuse(f"unrecognized arguments: {' '.join(unknown)}")
    return arguments
