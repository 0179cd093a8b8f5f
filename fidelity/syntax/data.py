"""The one data model of JSON, YAML and TOML: objects, arrays, typed scalars and comments.

A member is its value's node, with the key as its `name` and an extent that begins at the key.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from operator import attrgetter

from fidelity.syntax.comments import Comment
from fidelity.syntax.patterns import compiled
from fidelity.tree import NOWHERE, Group, Kind, Node, Source
from fidelity.tree.decoding import composed
from fidelity.tree.twins import twinned

FAMILY = "data"
ITEM = "item"

OBJECT = Kind("object", joins=True, family=FAMILY, step=ITEM)
ARRAY = Kind("array", ordered=True, joins=True, family=FAMILY, step=ITEM)
STRING = Kind("string", "essential", family=FAMILY, step=ITEM)
#: Any number of JSON, which has one type for them all, and an integer of YAML or TOML.
NUMBER = Kind("number", "essential", family=FAMILY, step=ITEM)
FLOAT = Kind("float", "essential", family=FAMILY, step=ITEM)
BOOLEAN = Kind("boolean", "essential", family=FAMILY, step=ITEM)
NULL = Kind("null", "essential", family=FAMILY, step=ITEM)
DATE = Kind("date", "essential", family=FAMILY, step=ITEM)

REPEATED_KEY = "repeated-key"
HOPELESS = "too many errors to read on"

#: An array of scalars on one line, in YAML or TOML. Its items need no positions, so equal ones are shared.
ONE_LINE_ARRAY = compiled(r"\[[^\[\]{}#\n]*+\]")

# The fields that may identify a record, the likeliest first.
_ID_FIELDS = ("id", "_id", "ID", "Id", "uuid", "key", "name", "Name", "slug", "sku", "code", "title")
_ANY_ID_FIELD = frozenset((*_ID_FIELDS, "metadata"))
_NAME = attrgetter("name")
_LONGEST_ID = 60
_MOST_PROBLEMS = 10_000
_LONGEST_CONVERTED = 1000
_SURROGATE = compiled("[\ud800-\udfff]")
_MOMENT = compiled(
    r"(?:([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})(?:(?:[Tt]|[ \t]++)(?=[0-9])|\Z))?"
    r"(?:([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:\.([0-9]*+))?)?[ \t]*+(?:([Zz])|([-+])([0-9]{1,2})(?::([0-9]{2}))?)?)?"
)


@twinned
def make_object(
    source: Source, members: list[Node], start: int, end: int, name: str | None, kind: Kind = OBJECT
) -> Group:
    """An object. One that has no name, being an item, gets a key from a field that looks like an id."""
    names = set(map(_NAME, members))
    if name is None and not _ANY_ID_FIELD.isdisjoint(names):
        key = _key_of({member.name: member for member in members})
    else:
        key = None
    if len(names) < len(members):
        members = with_repeats_numbered(source, members, (start, end))
    return Group(kind, members, start, end, name, key=key)


def _key_of(fields: dict[str | None, Node]) -> str | None:
    # A Kubernetes manifest is known by its kind and its name.
    if "kind" in fields and "metadata" in fields:
        for field in fields["metadata"].children:
            if field.name == "name":
                return f"{fields['kind'].meaning} {field.meaning}"
    for name in _ID_FIELDS:
        if name in fields:
            field = fields[name]
            if field.kind is not BOOLEAN and field.kind is not NULL and 0 < len(field.meaning) <= _LONGEST_ID:
                return f"{name} {field.meaning}" if field.meaning[0].isdigit() else field.meaning
    return None


def with_repeats_numbered(source: Source, members: Sequence[Node], holder: tuple[int, int]) -> list[Node]:
    """Readers keep the last of a repeated key, so the order of the repeats is content, and goes into their names."""
    seen: dict[str, int] = {}
    numbered = []
    for member in members:
        if (name := member.name) is not None:
            seen[name] = seen.get(name, 0) + 1
            if seen[name] > 1:
                member = member.changed(name=f"{name} #{seen[name]}", title=None)
                at = holder if member.start == NOWHERE else None
                source.problem(REPEATED_KEY, f"the key {name[:_LONGEST_ID]!r} is repeated", member, at)
        numbered.append(member)
    return numbered


def as_documents(nodes: Sequence[Node]) -> list[Node]:
    """A file's top values, titled for paths: a single one needs no step."""
    count = sum(node.kind.family == FAMILY for node in nodes)
    titled = []
    number = 0
    for node in nodes:
        if node.kind.family == FAMILY:
            number += 1
            node = node.moved(0) if node.start != NOWHERE else node.changed()
            node.title = "" if count == 1 else node.key or f"document {number}"
        titled.append(node)
    return titled


def is_hopeless(source: Source) -> bool:
    """Whether there are so many problems that the rest is not worth mending piece by piece."""
    return source.problem_count > _MOST_PROBLEMS


def make_comment(words: str, start: int, end: int) -> list[Node]:
    """The comment, or nothing if it is blank."""
    return [Comment(words, start, end)] if words.strip() else []


def unescaped(text: str) -> str:
    """Text that escapes gave, in the form that a source's text has: in NFC, and with no half of a surrogate pair."""
    if text.isascii():
        return text
    return composed(_SURROGATE.sub(lambda half: f"\ufffd{ord(half[0]):x}", text))


def from_base(digits: str, base: int) -> str:
    """An integer in decimal. A huge one stays in its base, since converting it takes quadratic time."""
    return str(int(digits, base)) if len(digits) < _LONGEST_CONVERTED else f"{digits.lower()} in base {base}"


def canonical_moment(text: str) -> str | None:
    """One spelling for a date, a time or both; None for any other text. An instant with an offset is given in UTC."""
    match = _MOMENT.fullmatch(text)
    if match is None or not text:
        return None
    year, month, day, hour, minute, second, fraction, utc, sign, hours, minutes = match.groups("")
    day = f"{year}-{month:0>2}-{day:0>2}" if year else ""
    if not hour:
        return day
    moment = f"{day}T{hour:0>2}:{minute}".removeprefix("T")
    zone = "Z" if utc else f"{sign}{hours:0>2}:{minutes or '00'}" if sign else ""
    if day and sign:
        with suppress(ValueError, OverflowError):
            moment, zone = datetime.fromisoformat(moment + zone).astimezone(UTC).isoformat()[:16], "Z"
    return f"{moment}:{second or '00'}{('.' + fraction).rstrip('0').rstrip('.')}{zone}"
