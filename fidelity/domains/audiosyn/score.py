"""A score, in which a note may take its fields from the last note of its instrument."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import Context, Decimal, DecimalException, Inexact
from itertools import chain, repeat
from typing import NamedTuple

from fidelity.domains.audiosyn import macros
from fidelity.syntax.expressions import DECIMAL, STRING, bracketed
from fidelity.syntax.patterns import compiled
from fidelity.tree import NOWHERE, Group, Inherited, Kind, Node, Number, Source, Value, canonical_number

SCORE = Kind("score", "essential", ordered=True, joins=True)
NOTE = Kind("note", "essential", record=True, family="event")
EVENT = Kind("event", "essential", ordered=True, record=True, family="event")
LETTER = Kind("statement", "essential")
FIELD = Kind("field", "essential")

# A line that starts with no letter goes on with the fields of the one above.
_STATEMENT = compiled(rf"(?=\S)(?:(?P<directive>{macros.PATTERN})|.++(?:\n\s*+[-+.0-9\[\"<].*+)*+)")
_FIELD = compiled(rf"""[-+.0-9]++(?!\S)|{STRING}|(?:[^\s"\[$]++|{bracketed("[]")}|\$\w*+(?:\([^()]*+\))?+)++|\S""")
_TOKEN = compiled(rf"{macros.USE}|{DECIMAL}|@@|\S")
_LETTERS = "abBCdefimnqrstvwxy{}"
#: After any other statement we cannot tell what a note takes over: a loop, a macro, a change of the clock.
_TRANSPARENT = "iaftq"
_NOTE_FIELDS = ("instrument", "start", "duration")
_name = "p{}".format
_NAMES = tuple(map(_name, range(1, 65)))
_NONE = repeat(None)
_TITLES = {"f": ("table", "time", "size", "GEN")}
# A macro may stand for any number of fields, and an expression for any instrument.
_UNCOUNTED = compiled(rf'i\s*+\[|(?:[^"\[$]++|{STRING}|{bracketed("[]")})*+\$')
_CARRY = compiled(r"[+^]|\.(?![0-9])")
_STEP = compiled(r"\^\+?+(.++)")
_EXACT = Context(prec=60, traps=[Inexact])
# What a carried field is taken to cost, so that a long note with many heirs stays within the limits.
_BYTES_PER_FIELD = 8

#: A field as it is written, its class and its meaning.
_Word = tuple[str, type[Value], str]


class _Last(NamedTuple):
    """An instrument's last note.

    since: where the text starts that its fields follow from.
    follows_on: its start is `+`, which is carried as such.
    """

    fields: Sequence[Node]
    since: int
    follows_on: bool = False


class Score(Group):
    """`played`: the instruments that the notes are for, each with its first note."""

    __slots__ = ("played",)

    played: dict[str, Node]


class ScoreReader:
    """`text` is the source's, with blanks in place of its comments."""

    def __init__(self, source: Source, text: str) -> None:
        self._source = source
        self._text = text
        self._carries = self._is_known = True
        self._last: dict[str, _Last] = {}
        self._since = 0
        self._played: dict[str, Node] = {}
        #: What each word so far is. The fields share these, to save time and memory.
        self._words: dict[str, _Word] = {}
        #: The first field of the statement above if that is a note, and its time; each with its `since`.
        self._previous: tuple[Node, int] | None = None
        self._start: tuple[Node, int] | None = None

    def read(self, start: int, end: int) -> Score:
        source, text = self._source, self._text
        self._restart(start, is_known=True)
        pasted = macros.pasted_names(text, start, end)
        nodes = []
        for found in _STATEMENT.finditer(text, start, end):
            first, last = found.start(), found.start() + len(found[0].rstrip())
            letter = text[first]
            if found["directive"]:
                node = macros.read_directive(text, first, last, pasted)
            elif letter in _LETTERS or letter == "$":
                node = source.record(first, last, self._statement, SCORE.name)
            else:
                node = source.raw(first, last, "expected a score statement")
            if node.kind is NOTE:
                nodes.append(self._note(node))
                continue
            nodes.append(node)
            if letter == "C":
                self._carries = [field.meaning for field in node.children[1:]] != ["0"]
            elif letter not in _TRANSPARENT and not str(node.key).startswith("#define"):
                self._restart(first, is_known=letter == "s")
            else:
                self._previous = None
                self._start = (node.children[2], first) if letter == "f" and len(node.children) > 2 else None
        # A score ends there anyway, but an empty one plays for ever.
        if len(nodes) > 1 and text[nodes[-1].start : nodes[-1].end] == "e":
            nodes.pop()
        score = Score(SCORE, nodes, start, end)
        score.played = self._played
        return score

    def _restart(self, since: int, *, is_known: bool) -> None:
        """Forget the notes so far. With `is_known`, Csound forgets them too."""
        self._last = {}
        self._since, self._is_known = since, is_known
        self._previous = self._start = None

    def _statement(self, start: int, end: int) -> Node:
        text = self._text
        letter = "" if text[start] == "$" else text[start]
        if letter == "i":
            # No note has more fields than characters.
            names = chain(_NAMES, map(_name, range(len(_NAMES) + 1, end - start)))
            fields = self._fields(start + 1, end, _NOTE_FIELDS, names)
            return Group(NOTE, fields, start, end, title=_title(fields))
        fields = self._fields(start + len(letter), end, _TITLES.get(letter, ()), _NONE)
        title = letter + fields[0].shown if fields and letter in ("f", "") else letter
        if letter:
            fields.insert(0, Value(LETTER, letter, start, start + 1))
        return Group(EVENT, fields, start, end, title=title)

    def _fields(self, start: int, end: int, roles: Sequence[str], names: Iterable[str | None]) -> list[Node]:
        fields: list[Node] = []
        words = self._words
        for found, name, role in zip(_FIELD.finditer(self._text, start, end), names, chain(roles, _NONE), strict=False):
            written, sort, meaning = words.get(found[0]) or self._new_word(found[0])
            fields.append(sort(FIELD, written, found.start(), found.end(), name, meaning, role))
        return fields

    def _new_word(self, written: str) -> _Word:
        number = canonical_number(written)
        meaning = number or (_respelt(written) if written[0] == "[" else written)
        self._words[written] = word = written, Number if number else Value, meaning
        return word

    def _note(self, note: Node) -> Node:
        """The note with all that it takes over."""
        fields, since = list(note.children), note.start
        # An origin runs up to the note from the first text that bears on it, so any change there explains its heirs.
        reach = fields[0].end if fields else note.end - note.shift
        if fields and fields[0].meaning == "." and self._previous:
            instrument, since = self._previous
            fields[0] = _heir(instrument, fields[0], (since - note.shift, reach))
        elif not fields and self._previous:
            instrument, since = self._previous
            fields.append(_heir(instrument, None, (since - note.shift, reach)))
        if fields:
            name = _instrument_of(fields[0])
            if name not in self._played:
                self._played[name] = note
        if not fields or fields[0].meaning == "." or _UNCOUNTED.match(self._text, note.start, note.end):
            self._restart(note.start, is_known=False)
            return note
        last = self._last.get(name) or _Last((), self._since)
        is_cut = fields[-1].meaning == "!" and len(fields) > 3
        if is_cut and self._is_known and self._carries:
            fields.pop()
        follows_on = False
        count = len(fields) if is_cut or not self._carries else max(len(fields), len(last.fields))
        if count > len(fields) or _CARRY.search(self._text, note.start, note.end):
            self._source.unpack(_BYTES_PER_FIELD * (count - len(fields)))
            since = min(
                since,
                last.since,
                self._start[1] if self._start and len(fields) > 1 and fields[1].meaning[0] == "^" else since,
            )
            fields, follows_on = self._carried(note, fields, count, last, (since - note.shift, reach))
        self._last[name] = _Last(fields[:-1] if fields[-1].meaning == "!" else fields, since, follows_on)
        self._previous = fields[0], since
        self._start = (fields[1], since) if len(fields) > 1 else None
        return note if fields == note.children else note.changed(children=fields, title=_title(fields))

    def _carried(
        self, note: Node, own: list[Node], count: int, last: _Last, origin: tuple[int, int]
    ) -> tuple[list[Node], bool]:
        fields, follows_on, is_sound = own[:1], False, True
        for index in range(1, count):
            field = own[index] if index < len(own) else None
            symbol = field.meaning if field else "."
            above = last.fields[index] if index < len(last.fields) else None
            if index == 1 and (symbol == "+" or (symbol == "." and last.follows_on)):
                follows_on = True
                time = _sum(above, last.fields[2].meaning.lstrip("-")) if len(last.fields) > 2 else None
                fields.append(_heir(time or Value(FIELD, "+", name="p2", title="start"), field, origin))
            elif index == 1 and field and (step := _STEP.fullmatch(symbol)):
                time = _sum(self._start[0], step[1]) if self._start else None
                fields.append(_heir(time, field, origin) if time else field)
            elif field and symbol != ".":
                fields.append(field)
            elif above and above.meaning[0] != "^" and not (above.meaning[0] == "[" and "~" in above.meaning):
                fields.append(_heir(above, field, origin))
            else:
                # A random number or a step is carried as what it came to, which we do not know.
                is_sound &= above is not None or not self._is_known
                fields.append(_heir(Value(FIELD, ".", name=f"p{index + 1}", title=_note_title(index)), field, origin))
        if not is_sound and self._is_known:
            self._source.problem("nothing-to-carry", "no earlier note of this instrument has the field", note)
        return fields, follows_on


def _instrument_of(field: Node) -> str:
    """`1.2` is a voice of instrument 1. `-1` turns it off, and carries its own fields."""
    return field.meaning.strip('"').partition(".")[0]


def _respelt(expression: str) -> str:
    return " ".join([canonical_number(word) or word for word in _TOKEN.findall(expression)])


def _heir(value: Node, field: Node | None, origin: tuple[int, int]) -> Node:
    """The value in place of `field`, which is a symbol or is left out."""
    assert isinstance(value, Value)
    heir = Inherited(value, origin, field.meaning if field and field.meaning != "." else "")
    heir.start, heir.end = (field.start, field.end) if field else (NOWHERE, NOWHERE)
    return heir


def _sum(time: Node | None, step: str) -> Node | None:
    if time is None or not (canonical_number(time.meaning) and canonical_number(step)):
        return None
    try:
        total = canonical_number(str(_EXACT.add(Decimal(time.meaning), Decimal(step))))
    except DecimalException:
        return None
    return Number(FIELD, total, name="p2", title="start") if total else None


def _note_title(index: int) -> str | None:
    return _NOTE_FIELDS[index] if index < len(_NOTE_FIELDS) else None


def _title(fields: Sequence[Node]) -> str:
    return f"i{fields[0].shown} at {fields[1].shown}" if len(fields) > 1 else "i" + fields[0].shown if fields else "i"
