"""What each command does. Each returns its exit status and its lines of output."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from dataclasses import fields
from pathlib import Path

import fidelity
from fidelity.render.wording import LISTED, Folders

Outcome = tuple[int, list[str]]


def score(arguments: Namespace) -> Outcome:
    if arguments.seed == arguments.candidate == "-":
        raise fidelity.SourceError("only one of the two documents can come from standard input")
    options = _options(arguments)
    seed, candidate = _document(arguments.seed, options), _document(arguments.candidate, options)
    report = fidelity.score(seed, candidate, arguments.domain, options=options)
    folders = Folders(_folder(seed), _folder(candidate))
    listed = None if arguments.all else LISTED
    if arguments.format == "json":
        import json

        output = json.dumps(report.to_dict(), indent=2)
    elif arguments.format == "markdown":
        from fidelity.render.markdown import to_markdown

        output = to_markdown(report, folders, listed=listed)
    else:
        from fidelity.render.terminal import to_text

        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        output = to_text(report, folders, colour=colour, listed=listed)
    return (0 if report.intact else 1), [output]


def parse(arguments: Namespace) -> Outcome:
    from fidelity.render.outline import to_outline

    options = _options(arguments)
    document = fidelity.parse(_document(arguments.document, options), arguments.domain, options=options)
    return 0, list(to_outline(document))


def domains(_: Namespace) -> Outcome:
    import textwrap

    lines = []
    wrapper = textwrap.TextWrapper(100, " " * 16, " " * 16, break_on_hyphens=False)
    for domain in fidelity.list_domains():
        aliases = f" (also: {', '.join(domain.aliases)})" if domain.aliases else ""
        formats = (
            f"{each.name} ({' '.join(each.suffixes)})" if each.suffixes else each.name for each in domain.formats
        )
        lines += [f"{domain.name:<13} {domain.summary}{aliases}", *wrapper.wrap(", ".join(formats))]
    return 0, lines


def _options(arguments: Namespace) -> fidelity.Options:
    given = {field.name: getattr(arguments, field.name, None) for field in fields(fidelity.Options)}
    return fidelity.Options(**{name: value for name, value in given.items() if value is not None})


def _document(argument: str, options: fidelity.Options) -> Path | bytes:
    if not argument:
        raise fidelity.SourceError("a document's path is empty")
    # One byte past the limit is enough to be refused.
    return sys.stdin.buffer.read(options.max_bytes + 1) if argument == "-" else Path(argument)


def _folder(document: Path | bytes) -> str:
    if isinstance(document, bytes):
        return ""
    folder = document if document.is_dir() else document.parent
    return "" if folder == Path() else os.path.join(folder, "")
