"""The flags that choose a report, and the report that they choose."""

from __future__ import annotations

import io
import os
import sys
import warnings
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fidelity.cli.protecting import protect_documents
from fidelity.errors import FidelityWarning
from fidelity.render.wording import LISTED, Folders, printable

if TYPE_CHECKING:
    from fidelity.render.results import Failure, Result
    from fidelity.report import Report

_FORMATS = ("text", "json", "markdown", "html", "junit", "github", "feedback")
_PLAIN = ("text", "json", "markdown")
_ALWAYS_UTF_8 = ("html", "junit", "github")


def add_output_flags(command: ArgumentParser) -> None:
    command.add_argument("--format", choices=_FORMATS, default="text", help="what to print (default: text)")
    command.add_argument("--all", action="store_true", help="list every change, however many")
    command.add_argument(
        "--report",
        type=_report_file,
        action="append",
        default=[],
        metavar="FORMAT=FILE",
        help="also write a report to a file, such as junit=report.xml; may be repeated",
    )


def _report_file(argument: str) -> tuple[str, Path]:
    format_name, _, name = argument.partition("=")
    if format_name not in _FORMATS or not name:
        raise ArgumentTypeError(f"{argument!r} is not FORMAT=FILE, with a FORMAT of {', '.join(_FORMATS)}")
    if name == "-":
        raise ArgumentTypeError(f"for standard output, use --format {format_name}")
    name = os.path.expanduser(name)  # not every shell expands a ~ after =
    if os.path.isdir(name) or not os.path.basename(name):
        raise ArgumentTypeError(f"{name} is a folder; name a file in it")
    folder = os.path.dirname(name) or os.curdir
    if not os.path.isdir(folder):
        raise ArgumentTypeError(f"there is no folder {folder} for {name}; create it first")
    if not os.access(name if os.path.exists(name) else folder, os.W_OK):
        raise ArgumentTypeError(f"{name} cannot be written; choose another place")
    return format_name, Path(name)


def report_one(result: Result, arguments: Namespace) -> list[str]:
    """Writes the files that the flags ask for, and returns the lines for standard output."""
    return _report([result], result, arguments)


def report_many(results: Sequence[Result | Failure], arguments: Namespace) -> list[str]:
    """As `report_one`, for any number of documents, each under its name."""
    return _report(results, None, arguments)


def plain_report(report: Report, folders: Folders, arguments: Namespace) -> list[str]:
    """The lines for standard output, for a command line that wants no violations."""
    listed = None if arguments.all else LISTED
    if arguments.format == "json":
        text = as_json(report.to_dict())
    elif arguments.format == "markdown":
        from fidelity.render.markdown import to_markdown

        text = to_markdown(report, folders, listed=listed)
    else:
        from fidelity.render.terminal import to_text

        text = to_text(report, folders, colour=wants_colour(), listed=listed)
    return [_for_a_log(text, arguments.format, is_verbatim=True)]


def as_json(data: object) -> str:
    import json

    return json.dumps(data, indent=2)


def wants_violations(arguments: Namespace) -> bool:
    """Whether the report of a plain comparison is made from its verdict, rather than from its changes alone."""
    return bool(arguments.report) or arguments.format not in _PLAIN


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _report(results: Sequence[Result | Failure], only: Result | None, arguments: Namespace) -> list[str]:
    listed = None if arguments.all else LISTED
    protect_documents(arguments, _files_of(results))
    for format_name, path in arguments.report:
        text = _rendered(format_name, results, only, listed)
        try:
            path.write_bytes(f"{text}\n".encode(errors="backslashreplace") if text else b"")
        except OSError as error:
            raise OSError(f"cannot write the report {path}: {error.strerror}") from error
    format_name = arguments.format
    if format_name in _ALWAYS_UTF_8 and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    text = _rendered(format_name, results, only, listed, colour=wants_colour())
    if format_name == "github":
        _append_summary(results, only, listed)
    else:
        is_plain = only is not None and not only.gated and format_name in _PLAIN
        text = _for_a_log(text, format_name, is_verbatim=is_plain or format_name == "feedback")
    return [text] if text else []


def _for_a_log(text: str, format_name: str, *, is_verbatim: bool) -> str:
    """Outside GitHub's logs, a model gets the very text to restore, and a plain comparison quotes as it finds."""
    if is_verbatim and not os.environ.get("GITHUB_ACTIONS"):
        return text
    from fidelity.render.github import defused

    return defused(text, format_name)


def _files_of(results: Sequence[Result | Failure]) -> Iterator[str]:
    from fidelity.render.results import Result

    for each in results:
        yield each.name
        if isinstance(each, Result):
            for pair in each.verdict._documents:
                for folder, document in zip(each.folders, pair, strict=True):
                    yield from (folder + name for name in document.formats)


def _rendered(
    format_name: str, many: Sequence[Result | Failure], only: Result | None, listed: int | None, colour: bool = False
) -> str:
    """`only` is the document of a command that takes just one."""
    from fidelity.render import results

    match format_name:
        case "json":
            if only is None:
                return as_json(results.to_data(many))
            return as_json((only.verdict if only.gated else only.verdict.report).to_dict())
        case "markdown":
            from fidelity.render.markdown import markdown_of, markdown_of_many

            return markdown_of(only, listed=listed) if only else markdown_of_many(many, listed=listed)
        case "html":
            from fidelity.render.html.verdicts import verdicts_page

            return verdicts_page(many).removesuffix("\n")
        case "junit":
            from fidelity.render.junit import to_junit

            return to_junit(many)
        case "github":
            from fidelity.render.github import to_annotations

            return "\n".join([*to_annotations(many), results.headline(only) if only else results.tally(many)])
        case "feedback":
            return only.verdict.feedback() if only else "\n\n".join(_feedback(many))
    from fidelity.render.terminal import text_of, text_of_many

    return text_of(only, colour=colour, listed=listed) if only else text_of_many(many, colour=colour, listed=listed)


def _feedback(results: Sequence[Result | Failure]) -> Iterator[str]:
    from fidelity.render.results import Failure

    for each in results:
        if isinstance(each, Failure):
            yield printable(f"{each.name} could not be compared: {each.error}")
        elif not each.verdict.passed:
            yield f"In {printable(each.name)}:\n{each.verdict.feedback()}"


def _append_summary(results: Sequence[Result | Failure], only: Result | None, listed: int | None) -> None:
    from fidelity.render.github import SUMMARY_BYTES, fitted
    from fidelity.render.markdown import markdown_of, markdown_of_many

    if not (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        return
    markdown = markdown_of(only, listed=listed, named=True) if only else markdown_of_many(results, listed=listed)
    try:
        with open(path, "ab") as summary:
            summary.write(fitted(markdown, SUMMARY_BYTES - os.fstat(summary.fileno()).st_size))
    except OSError as error:  # as in a container that was given the variable but not the file
        warnings.warn(f"cannot append to the job summary {path}: {error.strerror}", FidelityWarning, stacklevel=1)
