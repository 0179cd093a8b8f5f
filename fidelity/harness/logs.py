"""The result log, which batches, relays and rescoring write, and summaries read."""

from __future__ import annotations

import codecs
import json
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from fidelity.errors import HarnessError
from fidelity.gate.steps.system import locked
from fidelity.harness.jsonl import Row, rows_of
from fidelity.report import Report

LOG_VERSION = 1
#: The flags of a step that scores 0 for its files' names alone.
MISMATCHES = CONTEXT_MISMATCH, WILDCARD_MISMATCH = "context-mismatch", "wildcard-mismatch"
# Every row starts so, by which half a row is told from a file that is no log.
_OPENING = b'{"log_version":'
_CHUNK = 1 << 16
# A key that shows a row to be the input of a command.
_SCORED_BY = {"raw_llm_response": "rescore", "candidate": "batch", "candidate_path": "batch"}


def numbers_of(report: Report) -> Row:
    """What a row says of a report."""
    names = ("domain", "signature", "score", "retention", "deletion", "corruption", "addition", "unparsed", "intact")
    counts = {"change_count": len(report.changes), "problem_count": len(report.problems)}
    return {name: getattr(report, name) for name in names} | counts


def failure(code: str, message: str) -> Row:
    """What a row says in place of any number."""
    return {"error": message, "error_code": code}


def read_log(path: Path) -> Iterator[Row]:
    for number, row in rows_of(path):
        version = row.get("log_version")
        if type(version) is not int:
            command = next((command for key, command in _SCORED_BY.items() if key in row), None)
            advice = f"; it is input for `fidelity {command}`, whose -o names the log" if command else ""
            raise HarnessError(f"{path}:{number} has no log_version, so it is not a result log of fidelity{advice}")
        if version > LOG_VERSION:
            raise HarnessError(f"{path}:{number} has log_version {version}; upgrade fidelity to read it")
        yield row


def encoded(row: Row) -> bytes:
    """The row's line in a log."""
    return (json.dumps({"log_version": LOG_VERSION, **row}, allow_nan=False) + "\n").encode("ascii")


class Log:
    """Threads may share one."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._turn = threading.Lock()

    def append(self, *rows: Row) -> None:
        """Once this returns, the rows outlive a kill of the process."""
        self.write(b"".join(map(encoded, rows)))

    def write(self, lines: bytes) -> None:
        with self._turn:
            start, written = self._stream.seek(0, os.SEEK_END), 0
            try:
                while written < len(lines):
                    written += self._stream.write(lines[written:])
            except OSError as error:
                # Another thread may find room later, and must not append to half a row.
                with suppress(OSError):
                    self._stream.truncate(start)
                advice = "its rows are kept, so mend that and run this again"
                raise HarnessError(f"cannot write the log {self._stream.name}: {error.strerror}; {advice}") from error


@contextmanager
def appending(path: Path) -> Iterator[Log]:
    """Open a log for this process alone, making it if need be. Read what it holds inside the block."""
    with ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            stream = stack.enter_context(path.open("a+b", buffering=0))
            stack.enter_context(locked(path, 0))
            is_log = next(read_log(path), None) is not None
            _end_last_line(stream, path, is_log)
        except OSError as error:
            raise HarnessError(f"cannot write the log {path}: {error.strerror}") from error
        yield Log(stream)


def _end_last_line(stream: IO[bytes], path: Path, is_log: bool) -> None:
    """Half a row is dropped, to be written again. A whole one gets its line end."""
    stream.seek(0)
    if stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise HarnessError(f"{path} is in UTF-16, so no row can be added; save it as UTF-8, or name another file")
    start = stream.seek(0, os.SEEK_END)
    while start:
        end, start = start, stream.seek(max(start - _CHUNK, 0))
        chunk = stream.read(end - start)
        if (at := max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))) >= 0:
            start += at + 1
            break
    stream.seek(start)
    if not (tail := stream.read()):
        return
    if is_log and _is_json(tail):
        stream.write(b"\n")
    # A power cut can leave zeros in place of the last rows.
    elif _OPENING.startswith((tail.rstrip(b"\0") if is_log else tail)[: len(_OPENING)]):
        stream.truncate(start)
    else:
        raise HarnessError(f"{path} does not end as a result log does, and is left as it is; name another file")


def _is_json(data: bytes) -> bool:
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return False
    return True
