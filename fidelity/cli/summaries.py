"""`fidelity summarize`."""

from __future__ import annotations

import io
import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from fidelity.cli.flags import AddCommand, Outcome, UsageError
from fidelity.cli.output import as_json

_SUFFIXES = {".csv": "csv", ".json": "json", ".html": "html", ".htm": "html"}


def add_commands(command: AddCommand) -> None:
    summarize = command(
        "summarize",
        help="give the statistics of relays and batches from their logs",
        description="Give RS@k by model and domain, the parts of the loss, and critical failures; or a batch's means. "
        "Exits 0, also if some rows are errors, or 2 on trouble.",
    )
    summarize.set_defaults(run=_summarize)
    summarize.add_argument("logs", nargs="+", type=Path, metavar="LOG", help="a result log, or a folder of them")
    text = "default: as the name of the output file ends, or else table"
    summarize.add_argument("--format", choices=("table", "csv", "json", "html"), help=text)
    summarize.add_argument("-o", "--output", metavar="FILE", help="write to this file, not to standard output")
    text = "the step of the headline figures (default: 20, or the last of shorter relays)"
    summarize.add_argument("--at", type=int, metavar="K", help=text)
    text = "permit scores with different signatures in one domain"
    summarize.add_argument("--mix-signatures", action="store_true", help=text)


def _summarize(arguments: Namespace) -> Outcome:
    from fidelity.harness.summaries.summarizing import summarize

    output = None if arguments.output in (None, "-") else _checked(Path(arguments.output), arguments.logs)
    format_name = arguments.format or _SUFFIXES.get(output.suffix.lower() if output else "", "table")
    summary = summarize(arguments.logs, at=arguments.at, mix_signatures=arguments.mix_signatures)
    text = _rendered(summary, format_name)
    if output is None:
        if format_name == "csv" and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        return 0, [text]
    # Without the mark, Excel reads a CSV file in the system's code page.
    encoding = "utf-8-sig" if format_name == "csv" and not text.isascii() else "utf-8"
    try:
        output.write_bytes(f"{text}\n".encode(encoding))
    except OSError as error:
        raise UsageError(f"cannot write {output}: {error.strerror}") from error
    return 0, []


def _checked(output: Path, logs: list[Path]) -> Path:
    from fidelity.harness.jsonl import lines_of
    from fidelity.harness.summaries.reading import log_files

    if output.is_dir():
        raise UsageError(f"{output} is a folder; name a file in it")
    if not output.parent.is_dir():
        raise UsageError(f"there is no folder {output.parent} for {output}; create it first")
    if output.is_file():
        inputs = (path for log in logs for path in log_files(log) if path.exists())
        # `-o *.jsonl` makes the first log the output, and so no input.
        first = next(lines_of(output), None)
        if any(os.path.samefile(output, path) for path in inputs) or (first and first.row):
            raise UsageError(f"-o {output} would overwrite a log; name another file")
    return output


def _rendered(summary: dict[str, Any], format_name: str) -> str:
    match format_name:
        case "json":
            return as_json(summary)
        case "csv":
            from fidelity.harness.summaries.tidy import to_csv

            return to_csv(summary)
        case "html":
            from fidelity.harness.summaries.page import summary_page

            return summary_page(summary).removesuffix("\n")
    from fidelity.harness.summaries.tables import table_lines

    return "\n".join(table_lines(summary))
