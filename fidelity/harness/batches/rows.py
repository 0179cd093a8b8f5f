"""From a line of a pairs file to its row in the log. Workers do this, so that the parent has little to do."""

from __future__ import annotations

import json
import math
import os
import pickle
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from fidelity.errors import FidelityError
from fidelity.harness.batches.jobs import Job
from fidelity.harness.batches.pairs import SIDE_KEYS, Pair, PairError, pair_of
from fidelity.harness.digests import digest, digest_of_content
from fidelity.harness.jsonl import Row, texts_of
from fidelity.harness.logs import encoded, numbers_of
from fidelity.reading import domain_named
from fidelity.report import signature

# A key of the pair's with one of these names is left out even where the result has none, as `score` in a failed row.
_NOT_REPEATED = frozenset(
    {*SIDE_KEYS, "log_version", "id", "line", "digest", "domain", "error", "error_code", "changes", "problems"}
    | {"signature", "score", "retention", "deletion", "corruption", "addition", "unparsed", "intact"}
    | {"change_count", "problem_count"}
)
_MOST_NESTING = 50
_SAMPLED_LINES = 100
_PATH_KEYS = ("seed_path", "candidate_path")


class PairLine(NamedTuple):
    #: Counted from 0 over the lines that are not blank.
    place: int
    number: int
    text: str
    #: With its files, for a worker that cannot read them.
    pair: Pair | None = None


def pair_lines(path: Path) -> Iterator[PairLine]:
    return (PairLine(place, number, text.strip()) for place, (number, text) in enumerate(texts_of(path)))


def folder_of(pairs: Path) -> Path:
    """Where the paths in a file of pairs start.

    It is one folder for all rows, or else a file that is missing there could be taken for its namesake in the other.
    """
    # A pipe is in no folder.
    if not pairs.is_file() or pairs == Path("/dev/stdin"):
        return Path.cwd()
    folder = pairs.absolute().parent
    paths: list[str] = []
    for line in islice(pair_lines(pairs), _SAMPLED_LINES):
        with suppress(PairError):
            named = map(_decoded(line).get, _PATH_KEYS)
            paths += [path for path in named if path and isinstance(path, str) and not os.path.isabs(path)]
    is_beside = any(os.path.lexists(folder / path) for path in paths)
    return Path.cwd() if not is_beside and any(map(os.path.lexists, paths)) else folder


@dataclass(frozen=True)
class RowJob(Job):
    """Turns a `PairLine` into its line in the log, whether that is an error, and any warning about it."""

    domain: str | None
    #: Where the paths in a row start.
    folder: Path
    lists_changes: bool

    @cached_property
    def settings_digest(self) -> str:
        return digest(signature(self.domain or "", self.options), self.lists_changes)

    def outcome(self, item: PairLine) -> tuple[bytes, bool, str | None]:
        given = _decoded(item)
        pair = item.pair or self._pair(given)
        report, warning = self.scored(pair)
        row = self._row(item, given, numbers_of(report))
        if any(given.get(key) is not None for key in _PATH_KEYS):
            row["digest"] += f"-{files_digest(pair)}"
        if self.lists_changes:
            data = report.to_dict()
            row |= {"changes": data["changes"], "problems": data["problems"]}
        return encoded(row), False, warning

    def failed(self, item: PairLine, why: Row) -> bytes:
        given: Row = {}
        with suppress(PairError, MemoryError):
            given = _decoded(item)
        if isinstance(domain := given.get("domain") or self.domain, str):
            # As in the scored rows, so that a summary counts the error with them.
            with suppress(FidelityError):
                domain = domain_named(domain).name
            why = {"domain": domain, **why}
        return pickle.dumps((encoded(self._row(item, given, why)), True, None))

    def pair_in(self, line: PairLine) -> Pair:
        return self._pair(_decoded(line))

    def _pair(self, given: Row) -> Pair:
        return pair_of(given, self.domain, self.folder).with_files_read(self.options)

    def _row(self, line: PairLine, given: Row, said: Row) -> Row:
        repeated = {key: value for key, value in given.items() if key not in _NOT_REPEATED}
        id_ = line.place if given.get("id") is None else given["id"]
        identity = f"{line.place}-{self.settings_digest}-{digest_of_content(line.text)}"
        return {"id": id_, **repeated, **said, "line": line.number, "digest": identity}


def files_digest(pair: Pair) -> str:
    parts = []
    for side in (pair.seed, pair.candidate):
        files = side if isinstance(side, dict) else {"": side} if isinstance(side, str | bytes) else {}
        parts.append({name: digest_of_content(content) for name, content in files.items()})
    return digest(parts)


def _finite(text: str) -> float | None:
    """Python writes NaN for a missing value, and the log, which is strict JSON, has only null."""
    return number if math.isfinite(number := float(text)) else None


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)


def _decoded(line: PairLine) -> Row:
    try:
        row = _DECODER.decode(line.text)
    except (ValueError, RecursionError) as error:
        fault = f"is not valid JSON: {getattr(error, 'msg', error)}"
        raise PairError("bad-json", f"line {line.number} {fault}; each line must hold one pair") from error
    if not isinstance(row, dict):
        raise PairError("bad-json", f"line {line.number} is not a JSON object; each line must hold one pair")
    level: list[Any] = [row]
    for _ in range(_MOST_NESTING):
        inside = (value for each in level for value in (each.values() if isinstance(each, dict) else each))
        if not (level := [value for value in inside if isinstance(value, dict | list)]):
            return row
    raise PairError("bad-json", f"line {line.number} nests more than {_MOST_NESTING} deep")
