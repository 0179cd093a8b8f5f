"""A change as the things that it is made of, so that a rule for one of a run does not permit its neighbours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest

from fidelity.align import Severity, severity
from fidelity.align.places import SEPARATOR, Place, extent_over, path_of
from fidelity.align.runs import quote_of_run
from fidelity.align.subjects import Nodes, Subject, Words
from fidelity.gate.rules.values import Side
from fidelity.report import Change
from fidelity.scoring import plain_path
from fidelity.tree import Group, Heading, Node, Number, Span, Text, Value, Verbatim
from fidelity.tree.rewrite import walk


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
        paths = {self.path, plain_path(self.path)}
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
    def unquoted(self) -> list[Node]:
        """What came with an added text and is not in its words: a link's target, a comment, that it is hidden."""
        if self.change.kind != "added" or not isinstance(self.subject, Nodes):
            return []
        texts = (node for place in self._places for node in walk(place.node) if isinstance(node, Text))
        return [mark for text in texts for mark in _weighty_marks(text) if mark.shown not in text.shown]

    @property
    def changes_its_edges(self) -> bool:
        """Whether white space came or went at either end, which a quotation may not show."""
        if isinstance(self.subject, Words):
            seed, candidate, hunks = self.subject
            texts = seed.text(hunks[0].start, hunks[-1].end), candidate.text(hunks[0].new_start, hunks[-1].new_end)
        elif any(isinstance(side.node, Value) and side.node.meaning != side.text for side in self.sides):
            # Its parser knows which spaces count.
            return False
        else:
            texts = self.change.before or "", self.change.after or ""
        return len({(text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]) for text in texts}) > 1

    @property
    def markup(self) -> str | None:
        """As its file has it."""
        run = self._places
        return run[0].document._text(*extent_over(run)) if run[0].has_source else None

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


def _weighty_marks(text: Text) -> Iterator[Node]:
    """Not its emphasis or its font, nor the bullet before it."""
    for mark, (start, end) in zip(text.children, text.extents, strict=True):
        if isinstance(mark, Text) or mark.essential or (start < end and mark.kind.importance == "ordinary"):
            yield mark


def _type(node: Node) -> tuple[str | None, ...]:
    if isinstance(node, Number):
        # In a program, 1, 1.0 and 1j are three kinds.
        return node.name, node.form, node.kind.name
    return node.name, node.form if isinstance(node, Value) else type(node).__name__


def _side(run: Sequence[Place], text: str | None, by_meaning: bool, alone: bool) -> Side:
    if not run:
        return Side(None)
    node = run[0].node
    exact = isinstance(node, Value | Verbatim) and not (by_meaning and isinstance(node, Number))
    side = Side(text, [place.node for place in run], by_meaning=by_meaning, exact=exact, alone=alone)
    if isinstance(node, Text) and run[0].has_source:
        # With its markup, a rule can say where a link leads too.
        side.spellings.append(run[0].document._text(*extent_over(run)) or "")
    if alone and text and len(run) == 1:
        side.spellings += _short_spellings(node, text)
    return side


def _short_spellings(node: Node, text: str) -> Iterator[str]:
    """As a request has it: an item or a heading without its marker, a row without its edges, a field with its name."""
    if isinstance(node, Group):
        content = [child for child in node.children if child.kind.name != "level"]
        if len(content) == 1 and isinstance(content[0], Text):
            yield content[0].shown
        if text.startswith("|") and text.endswith("|"):
            yield text[1:-1].strip()
    elif node.name:
        yield f"{node.name}: {text}"
