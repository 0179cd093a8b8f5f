"""The commands and their flags."""

from __future__ import annotations

import argparse
from typing import NoReturn

from fidelity import __version__
from fidelity.cli import commands
from fidelity.options import DEFAULTS

_DOCUMENT = "a file, a folder, or - for standard input"


class UsageError(Exception):
    pass


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="fidelity", description="What did this edit do to my document?", allow_abbrev=False)
    top.add_argument("--version", action="version", version=f"fidelity {__version__}")
    command = top.add_subparsers(title="commands", metavar="COMMAND", required=True).add_parser

    score = command(
        "score",
        help="report what was retained, deleted, corrupted and added",
        description="Compare a candidate with its seed. Exits 0 if it is intact, 1 if not, and 2 on an error.",
        allow_abbrev=False,
    )
    score.set_defaults(run=commands.score)
    score.add_argument("seed", metavar="SEED", help=f"the original: {_DOCUMENT}")
    score.add_argument("candidate", metavar="CANDIDATE", help="the copy under test, likewise")
    score.add_argument("--format", choices=("text", "json", "markdown"), default="text", help="default: text")
    score.add_argument("--all", action="store_true", help="list every change, however many")
    score.add_argument("--tolerance", type=float, metavar="X", help="numbers this close are equal")
    score.add_argument("--relative-tolerance", type=float, metavar="X", help="numbers within this share are equal")
    _add_reading_flags(score)

    parse = command("parse", help="show a document's tree", allow_abbrev=False)
    parse.set_defaults(run=commands.parse)
    parse.add_argument("document", metavar="DOCUMENT", help=_DOCUMENT)
    _add_reading_flags(parse)

    command("domains", help="list the domains and their formats").set_defaults(run=commands.domains)
    return top


def _add_reading_flags(command: argparse.ArgumentParser) -> None:
    command.add_argument("-d", "--domain", help="needed only where the files do not show it")
    command.add_argument("--symmetry", action="store_true", default=None, help="compare crystals by their full cell")
    for limit, what in (("max_bytes", "size"), ("max_files", "number of files"), ("max_depth", "nesting")):
        text = f"the limit on a document's {what} (default: {getattr(DEFAULTS, limit):,})"
        command.add_argument(f"--{limit.replace('_', '-')}", type=int, metavar="N", help=text)
