"""Read a record: each line with its value and the lines below it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from operator import itemgetter

from fidelity.domains.genealogy.index import LABEL, Target
from fidelity.domains.genealogy.tags import ASIDE, BOOKKEEPING, RECORD, RECORDS, REMARK, VALUE, VITAL, Tag, tag_of
from fidelity.syntax.patterns import Match, Pattern, compiled
from fidelity.syntax.serials import whole_number
from fidelity.syntax.sniffing import HEAD
from fidelity.syntax.stretches import squeezed
from fidelity.tree import Extent, Group, Kind, Node, Reference, Source, Value, Verbatim

_VERSION_7 = compiled(r"\n[ \t]*+1 GEDC[ \t]*+\n\s*+2 VERS ++7")
_CONTINUATIONS = {"CONC": "", "CONT": "\n"}
_NOBODY = "@VOID@"
_UNREAD = "~"  # sorts after every tag
_RANK, _NODE = itemgetter(0), itemgetter(1)

Line = Match


@cache
def _structures(level: int) -> Pattern:
    """A line's level, label, tag and value, and all below it. Or else a line that is none."""
    closing = "|".join(map(str, range(level + 1)))
    below = rf"(?:\n\s*+(?!0?(?:{closing})[ \t]++(?:@[^@\n]++@[ \t]++)?\w++(?!\S))\S.*+)*+"
    if level == 0:
        below = r"(?:(?s:.*)\S.*+)?"  # the index says where a record ends
    return compiled(rf"([0-9]{{1,2}}+)[ \t]++(?:(@[^@\n]++@)[ \t]++)?(\w++)(?!\S)[ \t]?(.*+)({below})|\S.*")


class Reader:
    def __init__(self, source: Source, text: str, targets: Mapping[str, Target]) -> None:
        self._source = source
        #: The source's text, with misplaced lines at their due levels.
        self._text = text
        self._targets = targets
        self._version_7 = bool(_VERSION_7.search(source.text, 0, HEAD))
        self._missing: set[str] = set()
        #: The code, message and place of each problem in the record that is being read.
        self._faults: list[tuple[str, str, Extent]] = []
        self._has_unread_line = False
        #: Sound structures by their text, for each level and apart for remarks: `1 SEX F` is read once.
        self._known: defaultdict[tuple[int, bool], dict[str, tuple[str, Node]]] = defaultdict(dict)

    def record(self, start: int, end: int) -> Node:
        source = self._source
        targets = tuple(map(self._targets.get, LABEL.findall(source.text, start, end)))
        if None in targets:
            return self._record(start, end)  # whether a missing label is news depends on the records before
        return source.record(start, end, self._record, (self._version_7, targets))

    def _record(self, start: int, end: int) -> Node:
        match = _structures(0).search(self._text, start, end)
        assert match
        written, name = match.group(2, 3)
        tag = tag_of(name)
        aside = name in BOOKKEEPING
        kind = REMARK if aside else RECORDS.get(name, RECORD)
        label, title = self._targets[written] if written else (None, kind.name if name in RECORDS else tag.title)
        if name == "HEAD":
            label = label or name  # so that its links are known by their holder, as those of other records are
        children = self._children(match, 1, tag, aside)
        if int(match[1]):
            self._wrong_level(match, 0)
            children.append(_level(match[1], match.start()))
        record = Group(
            kind, children, *match.span(), None if name in RECORDS else name, key=title, title=title, label=label
        )
        for code, message, at in self._faults:
            note(self._source, code, message, match.span(), at)
        self._faults.clear()
        self._has_unread_line = False
        return record

    def _children(self, line: Line, level: int, tag: Tag, aside: bool) -> list[Node]:
        """The line's value, if it has one, and then its substructures, which are due at `level`."""
        text, known = self._source.text, self._known[level, aside]
        below, continuations = [], []
        for match in _structures(level).finditer(self._text, line.start(5), line.end()):
            start, end = match.span()
            written = text[start:end]
            if (same := known.get(written)) and written[0] == self._text[start]:
                rank, node = same
                below.append((rank, node.moved(start - node.start)))
                continue
            digits, label, name, _, rest = match.groups()
            if name is None:
                below.append((_UNREAD, self._source.raw(start, end, "not a line of GEDCOM")))
                self._has_unread_line = True
                continue
            is_overruled = written[0] != digits[0]
            if is_overruled or whole_number(digits) != level:
                self._wrong_level(match, level)
            if name in _CONTINUATIONS and not (label or rest):
                continuations.append(match)
                continue
            own, is_aside = tag_of(name), aside or name in BOOKKEEPING
            parts = self._children(match, level + 1, own, is_aside) if rest else self._value(match, (), own, is_aside)
            title = f"child {parts[0].shown}" if name == "CHIL" and parts else own.title
            if label:
                parts.append(Value(VALUE, label, name="label"))
            if is_overruled:
                parts.append(_level(written[0], start))
            below.append((own.rank, Group(REMARK if is_aside else own.kind, parts, start, end, name, title=title)))
            if not (self._faults or self._has_unread_line):
                known[written] = below[-1]
        below.sort(key=_RANK)
        children = self._value(line, continuations, tag, aside) if line[4] or continuations else []
        children += map(_NODE, below)
        return children

    def _wrong_level(self, line: Line, due: int) -> None:
        start, end = line.span(1)
        self._faults.append(
            ("wrong-level", f"level {self._source.text[start:end]} stands where {due} is due", (start, end))
        )

    def _value(self, line: Line, continuations: Sequence[Line], tag: Tag, aside: bool) -> list[Node]:
        text = line[4]
        start, end = line.span(4)
        kind = ASIDE if aside else tag.value_kind
        if continuations:
            end = continuations[-1].end()
            lines = self._joined(line, continuations).split("\n")
            text = "\n".join(map(squeezed, lines)).strip()
        elif "@" not in text:
            text = squeezed(text)
        elif LABEL.fullmatch(label := text.strip()):
            return [self._link(kind, label, start, end)]
        else:
            text = squeezed(self._joined(line, ()))
        if not text:
            return []
        if tag.meaning:
            return [Value(kind, text, start, end, None, tag.meaning(text), "")]
        return [Verbatim(kind, text, start, end, title="")]

    def _joined(self, line: Line, continuations: Sequence[Line]) -> str:
        """Version 7 doubles an `@` only at the start of a line's value, and earlier versions everywhere."""
        parts = [("", line[4]), *((_CONTINUATIONS[each[3]], each[4]) for each in continuations)]
        if self._version_7:
            return "".join(joint + (part[1:] if part.startswith("@@") else part) for joint, part in parts)
        return "".join(joint + part for joint, part in parts).replace("@@", "@")

    def _link(self, kind: Kind, label: str, start: int, end: int) -> Node:
        if target := self._targets.get(label):
            unique, title = target
            return Reference(kind, title, start, end, target=unique, title="")
        if label == _NOBODY:
            return Value(kind, "nobody", start, end, meaning=label, title="")
        if label not in self._missing:
            self._missing.add(label)
            self._faults.append(("undefined-label", f"no record has the label {label}", (start, end)))
        return Reference(kind, label, start, end, target=label, title="")


def _level(written: str, start: int) -> Node:
    """A level that was overruled. Other readers obey it, so it is a change."""
    return Value(VITAL, written, start, start + 1, "level")


def note(source: Source, code: str, message: str, record: Extent, at: Extent | None = None) -> None:
    """Note a problem on a stand-in for the record, whose own digest would change with its labels."""
    source.problem(code, message, Value(VALUE, code, *record), at)
