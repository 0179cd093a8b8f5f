"""The flags that choose a report, and the report that they choose."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fidelity.render.wording import LISTED

if TYPE_CHECKING:
    from fidelity.render.results import Failure, Result


def add_output_flags(command: ArgumentParser) -> None:
    command.add_argument("--format", choices=("text", "json", "markdown"), default="text", help="default: text")
    command.add_argument("--all", action="store_true", help="list every change, however many")


def report_one(result: Result, arguments: Namespace) -> list[str]:
    """Writes the files that the flags ask for, and returns the lines for standard output."""
    report, folders = result.verdict.report, result.folders
    listed = None if arguments.all else LISTED
    if arguments.format == "json":
        import json

        return [json.dumps(report.to_dict(), indent=2)]
    if arguments.format == "markdown":
        from fidelity.render.markdown import to_markdown

        return [to_markdown(report, folders, listed=listed)]
    from fidelity.render.terminal import to_text

    return [to_text(report, folders, colour=wants_colour(), listed=listed)]


def report_many(results: Sequence[Result | Failure], arguments: Namespace) -> list[str]:
    """As `report_one`, for any number of documents, each under its name."""
    from fidelity.render.results import Result

    return [line for each in results if isinstance(each, Result) for line in (each.name, *report_one(each, arguments))]


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
