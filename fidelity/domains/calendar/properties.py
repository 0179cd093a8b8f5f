"""What each property means and how much it matters (RFC 5545 sections 3.2, 3.7 and 3.8; RFC 7986)."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple, cast

from fidelity.domains.calendar import values
from fidelity.domains.calendar.lines import HEAD, ITEM, LINE, read_head, unescaped, unfolded
from fidelity.tree import SYNTAX, Group, Inherited, Kind, Node, Point, Source, Value, Verbatim

ESSENTIAL = Kind("property", "essential")
ORDINARY = Kind("property")
REMARK = Kind("property", "remark")
PARAMETER = Kind("parameter")
PARTICIPATION = Kind("parameter", "essential")


class Meaning(NamedTuple):
    """Of a property.

    type: the `VALUE` that goes without saying.
    spell: without it, the value is text, and is compared word by word.
    """

    kind: Kind
    type: str
    spell: Callable[[str], str | None] | None = None


_TEXT = Meaning(ORDINARY, "TEXT")
_MEANINGS = {
    name: meaning
    for names, meaning in (
        ("DTSTART DTEND DUE RECURRENCE-ID EXDATE RDATE", Meaning(ESSENTIAL, "DATE-TIME", values.moment)),
        ("FREEBUSY", Meaning(ESSENTIAL, "PERIOD", values.moment)),
        ("DURATION", Meaning(ESSENTIAL, "DURATION", values.duration)),
        ("RRULE EXRULE", Meaning(ESSENTIAL, "RECUR", values.rule)),
        ("TZID X-WR-TIMEZONE", Meaning(ESSENTIAL, "TEXT", unescaped)),
        ("TZOFFSETFROM TZOFFSETTO", Meaning(ESSENTIAL, "UTC-OFFSET", values.offset)),
        ("ATTENDEE ORGANIZER", Meaning(ESSENTIAL, "CAL-ADDRESS", values.address)),
        ("GEO", Meaning(ESSENTIAL, "FLOAT", values.position)),
        ("COMPLETED", Meaning(ORDINARY, "DATE-TIME", values.moment)),
        ("TRIGGER", Meaning(ORDINARY, "DURATION", values.trigger)),
        ("UID RELATED-TO VERSION TZNAME", Meaning(ORDINARY, "TEXT", unescaped)),
        ("CATEGORIES RESOURCES", Meaning(ORDINARY, "TEXT", lambda item: unescaped(item).lstrip())),
        ("STATUS CLASS TRANSP ACTION METHOD CALSCALE", Meaning(ORDINARY, "TEXT", str.upper)),
        ("SEQUENCE PRIORITY PERCENT-COMPLETE REPEAT", Meaning(ORDINARY, "INTEGER", values.integer)),
        ("URL TZURL ATTACH SOURCE IMAGE CONFERENCE", Meaning(ORDINARY, "URI", str)),
        ("DTSTAMP CREATED LAST-MODIFIED", Meaning(REMARK, "DATE-TIME", str.upper)),
        ("REQUEST-STATUS", Meaning(ORDINARY, "TEXT", str)),
        ("PRODID", Meaning(REMARK, "TEXT", unescaped)),
    )
    for name in names.split()
}
_LISTS = frozenset({"EXDATE", "RDATE", "FREEBUSY", "CATEGORIES", "RESOURCES"})
_PEOPLE = frozenset({"ATTENDEE", "ORGANIZER"})

_PARAMETER_DEFAULTS = {
    "CUTYPE": "INDIVIDUAL",
    "ENCODING": "8BIT",
    "FBTYPE": "BUSY",
    "PARTSTAT": "NEEDS-ACTION",
    "RELATED": "START",
    "RELTYPE": "PARENT",
    "ROLE": "REQ-PARTICIPANT",
    "RSVP": "FALSE",
}
_CASELESS = frozenset({*_PARAMETER_DEFAULTS, "VALUE", "RANGE", "LANGUAGE", "FMTTYPE", "DISPLAY", "FEATURE", "CHARSET"})
_SETS = frozenset({"MEMBER", "DELEGATED-TO", "DELEGATED-FROM", "DISPLAY", "FEATURE"})
_ADDRESSES = frozenset({"MEMBER", "DELEGATED-TO", "DELEGATED-FROM", "SENT-BY"})
# These say which time is meant, so they are part of the value.
_OF_TIME = frozenset({"TZID", "VALUE", "RANGE", "FBTYPE"})
# Each item of a list gets a copy, so longer ones count against the limit on bytes.
_LONG_QUALIFIERS = 100


class _Head(NamedTuple):
    """A line up to its value.

    qualifiers: the parameters that are part of the value, as `;TZID=Europe/Berlin`. Of a list, all are.
    parameters: the others, with no offsets.
    """

    name: str
    meaning: Meaning
    qualifiers: str
    parameters: list[Node]


class PropertyReader:
    """Reads the properties of one file, in which few heads differ and many lines recur."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._heads: dict[str, _Head | None] = {}
        self._sound_lines: dict[str, Node] = {}

    def read(self, start: int, end: int) -> list[Node]:
        """The lines between two offsets. A list gives a node for each item, however it is spread over lines."""
        source, known = self._source, self._sound_lines
        nodes: list[Node] = []
        unread: tuple[int, int] | None = None
        for match in LINE.finditer(source.text, start, end):
            line = match[0]
            left, right = match.span()
            if not unread and (same := known.get(line)):
                nodes.append(same.moved(left - same.start))
                continue
            before, colon, value = line.partition(":")
            head = self._heads.get(before) if colon else None
            if head is None and (written := HEAD.match(line)):
                before, value = written[0][:-1], line[written.end() :]
                head = self._heads[before] = self._heads.get(before) or _head(written[0])
            if head is None:
                unread = unread[0] if unread else left, right
                continue
            if unread:
                nodes.append(source.raw(*unread, "this is not a content line"))
                unread = None
            if head.name in _LISTS:
                nodes += self._items(head, left, right - len(value), right)
                continue
            node, is_sound = self._property(head, value, left, right)
            nodes.append(node)
            if is_sound:
                known[line] = node
        if unread:
            nodes.append(source.raw(*unread, "this is not a content line"))
        return nodes

    def _items(self, head: _Head, start: int, middle: int, end: int) -> Iterator[Node]:
        """They inherit the line's parameters, so that a change to one of those is reported once."""
        for item in ITEM.finditer(self._source.text, middle - 1, end):
            if len(head.qualifiers) > _LONG_QUALIFIERS:
                self._source.unpack(len(head.qualifiers))
            node = cast("Value", self._property(head, item[1], *item.span(1))[0])
            written = unescaped(unfolded(item[1]).strip())
            node.title = f"{head.name} {written}".rstrip()
            yield Inherited(node, (start, middle), written) if written else node

    def _property(self, head: _Head, written: str, start: int, end: int) -> tuple[Node, bool]:
        """The node, and whether its value is of its type."""
        name, (kind, type_, spell), qualifiers, parameters = head
        value = unfolded(written).rstrip()
        # These often gain or lose a parameter, which must not cost their value.
        is_group = bool(parameters) or spell is None or name in _PEOPLE
        own_name, title = (None, "") if is_group else (name, None)
        meaning: str | None = value
        node: Node
        if spell is None:
            node = Verbatim(kind if value else REMARK, unescaped(value), start, end, own_name, title=title)
        else:
            if qualifiers == ";TZID=UTC" and len(value.removesuffix("Z")) == len("YYYYMMDDThhmmss"):
                value, qualifiers = value.removesuffix("Z") + "Z", ""
            meaning = spell(value)
            form = Point if meaning and name == "GEO" else Value
            node = form(kind, value + qualifiers, start, end, own_name, (meaning or value) + qualifiers, title)
        if is_group:
            children: list[Node] = [node]
            for parameter in parameters:
                children.append(parameter.changed(start=start, end=end))
            if name in _PEOPLE:
                person = values.address(value).removeprefix("mailto:")
                node = Group(kind, children, start, end, name, key=person, title=f"{name} {person}")
            else:
                node = Group(kind, children, start, end, name)
        if meaning is None:
            self._source.problem(SYNTAX, f"the value of {name} is no {type_}", node)
        return node, meaning is not None


def value_of(node: Node) -> Node:
    """That of a property, which may be a group with its parameters."""
    return node.children[0] if node.children else node


def _head(written: str) -> _Head | None:
    read = read_head(written)
    if read is None:
        return None
    name, given = read
    meaning = _MEANINGS.get(name, _TEXT)
    has_repeats = len(dict(given)) < len(given)
    qualifiers = []
    parameters: list[Node] = []
    for key, items in given:
        shown = ",".join(items)
        if key in _CASELESS or key in _ADDRESSES:
            items = list(map(str.upper if key in _CASELESS else values.address, items))
        if not has_repeats and items == [meaning.type if key == "VALUE" else _PARAMETER_DEFAULTS.get(key)]:
            continue
        if name in _LISTS or (key in _OF_TIME and meaning.spell is values.moment):
            qualifiers.append(f";{key}={','.join(items)}")
        else:
            kind = PARTICIPATION if key in ("ROLE", "PARTSTAT") else PARAMETER
            parameters.append(Value(kind, shown, name=key, meaning=repr(sorted(items) if key in _SETS else items)))
    return _Head(name, meaning, "".join(sorted(qualifiers)), parameters)
