"""BibTeX databases, and those of biblatex."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from fidelity.domains.latex import kinds
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.remarks import place_comments
from fidelity.tree import SYNTAX, Extent, Group, Node, Source, Text, Value
from fidelity.tree.words import folded

_IDENTIFYING = ("year", "date", "volume", "number", "pages", "doi", "isbn", "issn", "url", "eprint", "crossref")
_KINDS = dict.fromkeys(_IDENTIFYING, kinds.IDENTIFYING)

_NAME = r"""[^\s"#%'(),={}]++"""
# An entry in a `%` comment is one to BibTeX but not to Biber, so it is kept as the comment that it looks like.
_START = compiled(r"%.*+|@\s*+(?P<type>[a-zA-Z]\w*+)\s*+(?P<opening>[{(])")
_NEXT_ENTRY = compiled(r"\n[ \t]*+@[ \t]*+[a-zA-Z]\w*+\s*+[{(]")
_KEY = {"{": compiled(r"\s*+([^\s,}]*+)"), "(": compiled(r"\s*+([^\s,)]*+)")}
_GAP = compiled(r"(?:\s++|%.*+)*+")
_FIELD = compiled(rf"({_NAME})\s*+=\s*+")
# To BibTeX a backslash escapes nothing.
_LITERAL = r"""\{((?:[^{}]++|\{[^{}]*+\})*+)\}|"((?:[^{}"]++|\{[^{}]*+\})*+)"|([0-9]++)"""
_PART = compiled(rf"{_LITERAL}|({_NAME})")
_PLAIN_FIELD = compiled(rf"\s*+,\s*+({_NAME})\s*+=\s*+(?:{_LITERAL})(?!\s*+#)")
_JOINED = compiled(r"\s*+#\s*+")
_DELIMITER = compiled(r'[{}"]')
_RESUME = compiled(r"\n(?=[ \t]*+[\w-]++[ \t]*+=)|\n(?=[ \t]*+[})][ \t]*+\n)")
_STRING = compiled(rf"(?i)@\s*+string\s*+[{{(]\s*+({_NAME})")
_ALIASES = compiled(r'(?i)\bids\s*+=\s*+[{"]([^{}"]*+)')
# Each field that cannot be read may cost a search for a brace to the end of its record.
_MOST_FIELDS = 50
_LONGEST_REUSED = 4000
_LINE = compiled(r"\S(?:.*\S)?")


def keys_in(text: str) -> Iterator[str]:
    for start in _START.finditer(text):
        if start["type"] and (key := _KEY[start["opening"]].match(text, start.end())):
            yield key[1]
    for aliases in _ALIASES.findall(text):
        yield from map(str.strip, aliases.split(","))


def read_bibtex(source: Source) -> Group:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = source.text
        self._comments: list[Extent] = []
        #: How often each string has been defined so far, and those that are still to come.
        self._strings: Counter[str] = Counter()
        self._undefined = {name.lower() for name in _STRING.findall(self._text)}
        self._redefined = self._in_string = False
        self._keys: dict[str, int] = {}
        self._preambles = 0

    def read(self) -> Group:
        text = self._text
        records = []
        done = position = limit = 0
        while start := _START.search(text, position):
            position = start.end()
            if not start["type"] or start["type"].lower() == "comment":
                continue
            self._comments += [line.span() for line in _LINE.finditer(text, done, start.start())]
            # No value runs on into the next entry, so a lost brace costs only its own.
            if limit < position:
                following = _NEXT_ENTRY.search(text, position)
                limit = following.start() + 1 if following else len(text)
            records.append(self._record(start, limit))
            done = position = records[-1].end
        self._comments += [line.span() for line in _LINE.finditer(text, done)]
        return Group(kinds.DOCUMENT, [*records, *place_comments(self._source, self._comments, records)], 0, len(text))

    def _record(self, start: Match, limit: int) -> Node:
        sort = start["type"].lower()
        self._in_string = sort == "string"
        if sort in ("string", "preamble"):
            return self._definition(start, sort, limit)
        key = _KEY[start["opening"]].match(self._text, start.end(), limit)
        assert key
        repeats = self._keys.get(key[1].lower(), 0)
        self._keys[key[1].lower()] = repeats + 1
        # Most entries follow from their text alone.
        written = self._text[start.start() : min(limit, start.start() + _LONGEST_REUSED)]
        unusual = len(written) == _LONGEST_REUSED or "%" in written or "crossref" in written.lower()
        if unusual or repeats or self._undefined or self._redefined:
            return self._entry(start, key, limit, repeats)
        return self._source.record(start.start(), limit, lambda *_: self._entry(start, key, limit, 0))

    def _entry(self, start: Match, key: Match, limit: int, repeats: int) -> Node:
        fields, end, closed = self._fields(key.end(), limit, start["opening"], comma=True)
        if not closed and not fields:
            return self._source.raw(start.start(), end, "an entry that is cut off")
        sort = Value(kinds.TYPE, start["type"], *start.span("type"), meaning=start["type"].lower())
        # Of entries with one key the first counts, so their order does too.
        children = [sort, Value(kinds.KEY, _numbered(key[1], repeats), *key.span(1)), *fields]
        entry = Group(kinds.ENTRY, children, start.start(), end, key=key[1])
        if repeats:
            self._source.problem("repeated-key", f"two entries have the key {key[1]}", children[1])
        for field in fields:
            if field.name == "crossref" and field.meaning.lower() in self._keys:
                self._source.problem("misplaced-crossref", f"{field.shown} must come after {key[1]}", field)
        return entry if closed else self._unclosed(entry)

    def _definition(self, start: Match, sort: str, limit: int) -> Node:
        if sort == "string":
            fields, end, closed = self._fields(start.end(), limit, start["opening"], comma=False)
            name = (fields[0].name if fields else None) or ""
            self._undefined.discard(name)
            title = _numbered(f"@string {name}", self._strings[name])
            self._redefined |= name in self._strings
            self._strings[name] += 1
        else:
            first = self._after_gap(start.end(), limit)
            value, last = self._value("text", first, first, limit)
            fields, end, closed = self._fields(last, limit, start["opening"], comma=True)
            fields += [value] if value else []
            title = _numbered("@preamble", self._preambles)
            self._preambles += 1
        definition = Group(kinds.STRING, fields, start.start(), end, title)
        return definition if closed else self._unclosed(definition)

    def _unclosed(self, record: Node) -> Node:
        self._source.problem(SYNTAX, f"{record.key or record.name} is not closed", record)
        return record

    def _after_gap(self, position: int, limit: int) -> int:
        gap = _GAP.match(self._text, position, limit)
        assert gap
        if "%" in gap[0]:
            self._comments += [line.span() for line in _LINE.finditer(self._text, *gap.span())]
        return gap.end()

    def _fields(self, position: int, limit: int, opening: str, *, comma: bool) -> tuple[list[Node], int, bool]:
        """The fields, the record's end, and whether a bracket closes it. `comma`: one is due before the next field."""
        text = self._text
        fields: list[Node] = []
        # Most fields hold one piece of text under a new name, and one pattern reads them.
        names: dict[str, int] = {}
        while comma and (field := _PLAIN_FIELD.match(text, position, limit)) and field[1].lower() not in names:
            name, position = field[1].lower(), field.end()
            names[name] = 1
            words = field[field.lastindex or 0]
            fields.append(Text(_KINDS.get(name, kinds.FIELD), words, field.start(1), position, name))
        closing = "}" if opening == "{" else ")"
        while (start := self._after_gap(position, limit)) < limit:
            if text[start] == closing:
                return fields, start + 1, True
            if text[start] == "," and comma:
                position, comma = start + 1, False
                continue
            value = None
            if field := _FIELD.match(text, start, limit):
                name = field[1].lower()
                value, position = self._value(_numbered(name, names.get(name, 0)), start, field.end(), limit)
                names[name] = names.get(name, 0) + 1
            if value is None:
                resume = _RESUME.search(text, start, limit)
                value = self._source.raw(start, resume.start() if resume else limit, "not a field with a value")
                position = value.end
            elif comma:
                self._source.problem(SYNTAX, f"no comma comes before {value.name}", value)
            fields.append(value)
            comma = value.name is not None
            if not comma and (len(fields) > _MOST_FIELDS or position <= start):
                fields.append(self._source.raw(start, limit, "the rest cannot be read"))
                return fields, fields[-1].end, False
        # The comments after a record that is not closed are no part of it.
        while self._comments and self._comments[-1][0] >= position:
            self._comments.pop()
        return fields, position, False

    def _value(self, name: str, start: int, position: int, limit: int) -> tuple[Node | None, int]:
        """Text, or parts joined by `#`. A string's name stands for itself, and is not expanded."""
        parts: list[str | Value] = []
        while True:
            part = _PART.match(self._text, position, limit)
            end = part.end() if part else self._end_of_nested(position, limit)
            if end is None:
                return None, start
            if part and part[4]:
                parts.append(self._abbreviation(part))
            else:
                parts.append(part[part.lastindex or 0] if part else self._text[position + 1 : end - 1])
            if not (joined := _JOINED.match(self._text, end, limit)):
                break
            position = joined.end()
        kind = _KINDS.get(name, kinds.FIELD)
        if all(isinstance(part, str) for part in parts):
            text = "".join(map(str, parts))
            # A string may be joined to other text, so it keeps the spaces at its ends.
            if not self._in_string or text == text.strip():
                return Text(kind, text, start, end, name), end
        meanings = (f"{{{folded(f'<{part}>')[1:-1]}}}" if isinstance(part, str) else part.meaning for part in parts)
        written = folded(self._text[start:end].partition("=")[2] or self._text[start:end])
        return Value(kind, written, start, end, name, "#".join(meanings)), end

    def _abbreviation(self, part: Match) -> Value:
        name = part[4].lower()
        value = Value(kinds.FIELD, part[4], *part.span(), meaning=_numbered(name, max(self._strings[name] - 1, 0)))
        if name in self._undefined:
            self._source.problem("used-before-defined", f"the string {part[4]} is defined further down", value)
        return value

    def _end_of_nested(self, start: int, limit: int) -> int | None:
        opening = self._text[start : start + 1]
        if opening not in ("{", '"'):
            return None
        depth = int(opening == "{")
        for found in _DELIMITER.finditer(self._text, start + 1, limit):
            depth += (found[0] == "{") - (found[0] == "}")
            if depth < 0:
                break
            if not depth and found[0] == ("}" if opening == "{" else '"'):
                return found.end()
        return None


def _numbered(name: str, repeats: int) -> str:
    return f"{name} #{repeats + 1}" if repeats else name
