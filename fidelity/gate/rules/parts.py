"""A change as the things that it is made of, so that a rule for one of a run does not permit its neighbours."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest

from fidelity.align import Severity, severity
from fidelity.align.places import SEPARATOR, Place, extent_over, path_of
from fidelity.align.runs import quote_of_run
from fidelity.align.subjects import Nodes, Subject, Words
from fidelity.gate.rules.values import Side
from fidelity.report import Change
from fidelity.tree import Heading, Node, Number, Span, Text, Value, Verbatim

# What makes a path unique in its report.
_APPENDED = re.compile(r" \((?:deleted|corrupted|added|moved)\)(?: #\d+)?$")


class Part:
    """A change, or something within one."""

    def __init__(self, change: Change, subject: Subject, path: str | None = None) -> None:
        self.change = change
        self.subject = subject
        self.is_whole = path is None
        self.path = change.path if path is None else path

    @cached_property
    def members(self) -> list[Part]:
        """Of a run, its sections and its other nodes. Of a section, its heading and then likewise."""
        if not isinstance(self.subject, Nodes) or len(self._places) < 2:
            return []
        seeds, candidates = self.subject
        starts = list(_section_starts(self._places))
        if len(starts) == 1:
            starts += _section_starts(self._places, 1)
        return [
            Part(self.change, Nodes(seeds[start:end], candidates[start:end]), self._path_of(self._places[start]))
            for start, end in zip_longest(starts, starts[1:])
        ]

    @cached_property
    def is_run(self) -> bool:
        """Whether it is several things. A heading with its section is one."""
        return isinstance(self.subject, Nodes) and len(list(_section_starts(self._places))) > 1

    @cached_property
    def severity(self) -> Severity:
        if self.is_whole or self.change.kind not in ("deleted", "added"):
            return self.change.severity
        return severity.of_nodes(place.node for place in self._places)

    @cached_property
    def paths(self) -> set[str]:
        """What a rule may call it: for words, the path of their text too; and each without the name of its file."""
        paths = {self.path, _APPENDED.sub("", self.path)}
        if isinstance(self.subject, Words):
            seed = self.subject.seed
            holders = {seed.holder(word) for hunk in self.subject.hunks for word in (hunk.start, max(hunk[:2]) - 1)}
            if len(holders) == 1 or not self.change.before:
                paths.add(self._path_of(seed.places[max(holders)]))
        steps = [path.partition(SEPARATOR) for path in paths]
        return paths | {rest for first, _, rest in steps if rest and f"/{self.file}".endswith(f"/{first}")}

    @cached_property
    def spans(self) -> tuple[Span | None, Span | None]:
        if self.is_whole or not isinstance(self.subject, Nodes):
            return self.change.seed, self.change.candidate
        seed, candidate = (run[0].document._span(*extent_over(run)) if run else None for run in self.subject)
        return seed, candidate

    @property
    def file(self) -> str:
        span = self.spans[0] or self.spans[1]
        return span.file if span else ""

    @cached_property
    def sides(self) -> tuple[Side, Side]:
        texts = self.change.before, self.change.after
        alone = None in texts
        if not isinstance(self.subject, Nodes):
            exact = isinstance(self.subject, Words) and self.subject.seed.verbatim
            return Side(texts[0], exact=exact, alone=alone), Side(texts[1], exact=exact, alone=alone)
        before, after = (
            _side(run, text if self.is_whole or not run else quote_of_run(run), self.keeps_its_type, alone)
            for run, text in zip(self.subject, texts, strict=True)
        )
        return before, after

    @cached_property
    def keeps_its_type(self) -> bool:
        """False for `1200` that became `"1350"`, or another field's value. Those match only as they are written."""
        return isinstance(self.subject, Nodes) and len({_type(run[0].node) for run in self.subject if run}) == 1

    @property
    def _places(self) -> Sequence[Place]:
        assert isinstance(self.subject, Nodes)
        return self.subject.seed or self.subject.candidate

    def _path_of(self, place: Place) -> str:
        """In a mixed folder the report puts the name of the file first."""
        path = path_of(place)
        is_named = self.path.startswith(self.file + SEPARATOR) and not path.startswith(self.file + SEPARATOR)
        return place.document._file_at(place.extent[0]).name + SEPARATOR + path if is_named else path


def _section_starts(run: Sequence[Place], first: int = 0) -> Iterator[int]:
    section = None
    for index in range(first, len(run)):
        place = run[index]
        if section is None or not place.label.startswith(section):
            yield index
            section = place.label + SEPARATOR if isinstance(place.node, Heading) else None


def _type(node: Node) -> tuple[str | None, str]:
    return node.name, node.form if isinstance(node, Value) else type(node).__name__


def _side(run: Sequence[Place], text: str | None, by_meaning: bool, alone: bool) -> Side:
    if not run:
        return Side(None)
    node = run[0].node
    exact = isinstance(node, Value | Verbatim) and not isinstance(node, Number)
    side = Side(text, node if by_meaning and len(run) == 1 else None, exact=exact, alone=alone)
    if isinstance(node, Text) and run[0].has_source:
        # With its markup, a rule can say where a link leads too.
        side.spellings.append(run[0].document._text(*extent_over(run)) or "")
    return side
