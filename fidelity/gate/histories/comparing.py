"""Read the checkpoints as their steps did, and compare each with the one before and with the seed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from fidelity.errors import LimitError
from fidelity.gate.pairs import Pair, read_or_mixed
from fidelity.gate.policies import Policy, Terms
from fidelity.gate.steps.readings import Reading
from fidelity.reading import read_pair
from fidelity.report import Report
from fidelity.scoring import Comparison, compare, compare_as_read
from fidelity.tree import Document

Files = dict[str, bytes]

_LIMITS = ("max_bytes", "max_files", "max_depth")


class Compared(NamedTuple):
    against_previous: Report
    against_seed: Report
    is_empty: bool


def common_reading(readings: Sequence[Reading]) -> Reading:
    """The first of each file's, so that all scores are on one scale, with the widest limits that any step had."""
    every = [each for reading in readings for each in (reading, *reading.files.values())]
    limits = {name: max(getattr(each.options, name) for each in every) for name in _LIMITS}

    def widened(reading: Reading) -> Reading:
        return reading._replace(options=replace(reading.options, **limits))

    files = {name: widened(own) for reading in reversed(readings) for name, own in reading.files.items()}
    first = next((reading for reading in readings if reading.files), readings[0])
    return widened(first)._replace(files=files)


def compared_in_turn(contents: Iterator[Files], reading: Reading) -> Iterator[Compared]:
    """The first of the contents is the seed, which is compared with itself."""
    return _by_sections(contents, reading) if reading.files else _as_wholes(contents, reading)


def _as_wholes(contents: Iterator[Files], reading: Reading) -> Iterator[Compared]:
    """Each is parsed once, and three trees are held at a time."""
    seed = previous = read_or_mixed(next(contents), reading.domain, reading.options)
    unchanged = _compared(seed, seed).report
    yield Compared(unchanged, unchanged, not seed.weight)
    for files in contents:
        against_seed = _compared(seed, files)
        current = against_seed.candidate
        against_previous = against_seed if previous is seed else _compared(previous, current)
        yield Compared(against_previous.report, against_seed.report, not current.weight)
        previous = current


def _compared(old: Document, new: Document | Files) -> Comparison:
    """As `compare`, which would warn of the seed at every step, and parse a mixed folder again."""
    try:
        if isinstance(new, Document) and old._by_file == new._by_file:
            return compare_as_read(old, new, [], False)
        return compare_as_read(*read_pair(old, new), [], False)
    except (LimitError, RecursionError, MemoryError):
        return compare(old, new)


@dataclass(frozen=True)
class _ByName(Policy):
    """A policy whose sections are those that the store names for each file."""

    files: dict[str, Terms] = field(default_factory=dict)

    def sections_for(self, name: str, folder: Path | None) -> tuple[Terms, ...]:
        return (self.files[name],) if name in self.files else ()


def _by_sections(contents: Iterator[Files], reading: Reading) -> Iterator[Compared]:
    def terms(reading: Reading) -> Terms:
        return Terms(domain=reading.domain, options=asdict(reading.options))

    policy = _ByName(None, Terms(), terms(reading), files={name: terms(own) for name, own in reading.files.items()})

    def compared(old: Files, new: Files) -> tuple[Report, bool]:
        report, _, documents = Pair(old, new, policy, None, reply=False, is_folder=True).compare()
        return report, not any(candidate.weight for _, candidate in documents)

    seed = previous = next(contents)
    for files in chain([seed], contents):
        against_seed, is_empty = compared(seed, files)
        yield Compared(against_seed if previous is seed else compared(previous, files)[0], against_seed, is_empty)
        previous = files
