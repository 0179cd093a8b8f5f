"""Segments put in their groups: interchanges, messages, line items and parties."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from fidelity.domains.edifact.directory import CODE, LAYOUTS
from fidelity.domains.edifact.segments import Stretch
from fidelity.syntax.fields import FieldRule
from fidelity.tree import Group, Kind, Node, Value, placed_children

INTERCHANGE = Kind("interchange", ordered=True, joins=True)
FUNCTIONAL_GROUP = Kind("group", ordered=True)
MESSAGE = Kind("message", ordered=True)
ITEM = Kind("item", ordered=True, record=True)
PARTY = Kind("party", ordered=True, record=True)
#: A sound trailer says nothing new. A wrong one is kept, to tell it from another wrong one.
WRONG_TRAILER = Kind("trailer", optional=True, loose=True)
#: Ends one file's part of an interchange, until `copies` takes it out. It is named by the header, since groups in
#: several files join only if their loose children have like names.
PART = Kind("part", optional=True, loose=True)

#: A segment's tag and offsets.
_Segment = tuple[str, int, int]

_KINDS = (INTERCHANGE, FUNCTIONAL_GROUP, MESSAGE)
_HEADERS = {"UNB": 0, "UNG": 1, "UNH": 2}
_TRAILERS = {"UNZ": 0, "UNE": 1, "UNT": 2}
_IN_MESSAGE = _KINDS.index(MESSAGE)
_REFERENCES = ("control reference", "group reference", "message reference")
_TRAILER: Sequence[list[FieldRule]] = [], [FieldRule(CODE, "count")], [FieldRule(CODE, "reference")]
_ITEMS = frozenset(("LIN", "EQD", "GID", "CNI", "CPS", "SEQ"))
_CUTS = _ITEMS | {"UNS", "CNT"}
_OF_PARTY = frozenset(("LOC", "FII", "RFF", "DOC", "CTA", "COM"))


@dataclass
class _Envelope:
    """One that is still open. With no header it is only implied by what it holds."""

    level: int
    start: int
    header: dict[str | None, str] | None = None
    children: list[Node] = field(default_factory=list)
    count: int = 0


def read_interchanges(stretch: Stretch) -> list[Node]:
    return _Nesting(stretch).read()


class _Nesting:
    def __init__(self, stretch: Stretch) -> None:
        self._stretch = stretch
        self._open: list[_Envelope] = []
        self._done: list[Node] = []
        self._body: list[_Segment] = []
        self._end = 0

    def read(self) -> list[Node]:
        for segment in self._stretch.segments():
            tag, start, end = segment
            if tag in _HEADERS:
                self._begin(_HEADERS[tag], start, end)
            elif tag in _TRAILERS and self._has_header(_TRAILERS[tag]):
                self._close_from(_TRAILERS[tag] + 1)
                self._close(segment)
            elif self._open and self._open[-1].level == _IN_MESSAGE:
                self._body.append(segment)
            elif tag and tag not in _TRAILERS:
                self._imply_interchange(start)
                self._open.append(_Envelope(_IN_MESSAGE, start))
                self._body.append(segment)
            else:
                (self._open[-1].children if self._open else self._done).append(self._stretch.segment(*segment))
            self._end = end
        self._close_from(0)
        return self._done

    def _has_header(self, level: int) -> bool:
        return any(each.level == level and each.header is not None for each in self._open)

    def _imply_interchange(self, start: int) -> None:
        if not self._open:
            self._open.append(_Envelope(0, start))

    def _begin(self, level: int, start: int, end: int) -> None:
        self._close_from(level)
        if level:
            self._imply_interchange(start)
            self._open[-1].count += 1
        header = self._stretch.segment(("UNB", "UNG", "UNH")[level], start, end)
        values = list(placed_children(header))
        self._open.append(_Envelope(level, start, {each.name: each.shown for each in values}, values))

    def _close_from(self, level: int) -> None:
        while self._open and self._open[-1].level >= level:
            self._close(None)

    def _close(self, trailer: _Segment | None) -> None:
        envelope = self._open.pop()
        level, header, kind = envelope.level, envelope.header, _KINDS[envelope.level]
        if kind is MESSAGE:
            envelope.children += _items(self._stretch, self._body)
            envelope.count = 2 + len([tag for tag, _, _ in self._body if tag])
            self._body = []
        reference = header.get(_REFERENCES[level], "") if header else ""
        faults = []
        if trailer:
            self._end = trailer[2]
            faults = self._check(envelope, reference, trailer)
        elif header is not None:
            faults = [("missing-trailer", f"the {kind.name} has no {('UNZ', 'UNE', 'UNT')[level]}")]
        source = self._stretch.source
        what = header.get("message type", kind.name) if header and kind is MESSAGE else kind.name
        title = f"{what} {reference}".strip() if header else None if kind is MESSAGE else ""
        node = Group(kind, envelope.children, envelope.start, self._end, key=title, title=title)
        for code, message in faults:
            source.problem(code, message, node, trailer[1:] if trailer else (self._end - 1, self._end))
        if header and kind is INTERCHANGE and len(source.siblings) > 1:
            part = Group(PART, (), node.start, node.end, repr(header), key=source.name)
            node = node.changed(children=[*node.children, part])
        (self._open[-1].children if self._open else self._done).append(node)

    def _check(self, envelope: _Envelope, reference: str, trailer: _Segment) -> list[tuple[str, str]]:
        """The codes and messages of the trailer's problems. What it holds beyond the standard joins the envelope."""
        tag, start, end = trailer
        self._stretch.check_end(start, end)
        values = {each.name: each for each in self._stretch.values(start, end, _TRAILER)}
        faults = []
        for name, expected in (("count", str(envelope.count)), ("reference", reference)):
            given = values.pop(name).shown if name in values else ""
            if (given.lstrip("0") or given[:1] if name == "count" else given) != expected:
                faults.append((f"wrong-{name}", f"the {name} in {tag} is {given or 'missing'}, not {expected}"))
                envelope.children.append(Value(WRONG_TRAILER, given or "missing", start, end, f"trailer {name}"))
        envelope.children += (each.changed(name=f"trailer {each.name}") for each in values.values())
        return faults


def _items(stretch: Stretch, body: Sequence[_Segment]) -> list[Node]:
    """A line item, a container or the like runs up to the next, or to the message's summary."""
    cuts = [index for index, (tag, _, _) in enumerate(body) if tag in _CUTS]
    context = f"item {stretch.context}"
    nodes: list[Node] = []
    for first, last in zip([0, *cuts], [*cuts, len(body)], strict=True):
        run = body[first:last]
        if run and run[0][0] in _ITEMS:
            read = partial(_item, stretch, run)
            nodes.append(stretch.source.record(run[0][1], run[-1][2], read, context))
        else:
            nodes += _parties(stretch, run)
    return nodes


def _item(stretch: Stretch, run: Sequence[_Segment], start: int, end: int) -> Node:
    children = _parties(stretch, run)
    children[0] = first = _untitled(children[0])
    title = LAYOUTS[run[0][0]].title
    for value in first.children:
        if value.name in ("line number", "number"):
            title = f"{title} {value.shown}".strip()
            break
    return Group(ITEM, children, start, end, key=title, title=title)


def _parties(stretch: Stretch, run: Sequence[_Segment]) -> list[Node]:
    """The segments, each NAD in a group with the places, accounts, references and contacts after it."""
    nodes: list[Node] = []
    party: list[Node] = []
    for tag, start, end in run:
        segment = stretch.segment(tag, start, end)
        if party and not (tag in _OF_PARTY or (tag == "DTM" and party[-1].name in ("RFF", "DOC"))):
            nodes.append(_party(party))
            party = []
        (party if party or tag == "NAD" else nodes).append(segment)
    return [*nodes, _party(party)] if party else nodes


def _party(segments: Sequence[Node]) -> Node:
    first, *others = segments
    children = [_untitled(first), *others]
    return Group(PARTY, children, first.start, segments[-1].end, key=first.key, title=first.title)


def _untitled(segment: Node) -> Node:
    """The first segment of a group, which bears its title. Unlike `changed`, this does not weigh it anew."""
    copy = segment.moved(0)
    copy.title = ""
    return copy
