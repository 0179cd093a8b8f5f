"""One statement, in one spelling for each meaning."""

from __future__ import annotations

from fidelity.domains.fonteng.rules import RULE_HEAD, read_rule
from fidelity.domains.fonteng.words import SPELLED_OUT, STRING, TOKEN, part, value_record, words_of
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import Group, Kind, Node, Value, Verbatim

SETTING = Kind("setting", "essential")
FIELD = Kind("field", "essential")
NAME_RECORD = Kind("name record")
CLASS = Kind("class", "essential")
NAME = Kind("name", "essential")

# Strings, and the preprocessor's lines.
_OPAQUE = compiled(rf"{STRING}|#.*+")
_FOREIGN = compiled(r"[^\w\s.+*:^~!/\-@\\,'\[\]<>()=]|[^\x00-\x7f]")
_FRACTION = compiled(r"(-?[0-9]++)\.([0-9]*+)")
_OTHER_BASE = compiled(r"0(?:([xX][0-9a-fA-F]{1,20})|[0-7]{1,20})")
_POINTS = compiled(r"\A([0-9]{1,9})\.([0-9])\Z")
_ESCAPE = compiled(r"\\([0-9a-fA-F]{4})")
_FLAG = compiled(r"(?:MarkAttachmentType|UseMarkFilteringSet) (?:\[[^]]*+\]|\S++)|\S++")
_FLAGS = {"RightToLeft": 1, "IgnoreBaseGlyphs": 2, "IgnoreLigatures": 4, "IgnoreMarks": 8}
_NAME_RECORDS = frozenset(("name", "nameid", "sizemenuname"))
#: Only these take hexadecimal and octal numbers.
_TAKE_ANY_BASE = _NAME_RECORDS | {"Character", "FamilyClass"}
_DEFAULT_IDS = ["3"], ["3", "1", "1033"]
#: The other statements that may stand outside a table, with the fewest words that each has.
_SETTINGS = {
    **dict.fromkeys(("script", "language", "lookupflag", "lookup", "feature", "Character"), 2),
    "languagesystem": 3,
    "subtable": 1,
    "parameters": 3,
    "markClass": 7,
    "anchorDef": 4,
    "valueRecordDef": 3,
}
_TITLED_WHOLE = frozenset(("languagesystem", "script", "language", "lookup", "feature"))


def read_statement(text: str, start: int, end: int, scope: str) -> Node:
    """`text[start:end]` lacks the semicolon. `scope` is "table", "vertical" or ""."""
    written = text[start:end]
    bare = _OPAQUE.sub("", written) if '"' in written or "#" in written else written
    if _FOREIGN.search(bare):
        raise UnreadableError("the statement holds a character that the format does not have")
    if (bare.count("["), bare.count("<")) != (bare.count("]"), bare.count(">")):
        raise UnreadableError("the brackets do not match")
    if head := RULE_HEAD.match(text, start, end):
        return read_rule(text, head, end, scope)
    words = words_of(written)
    if not words or written[0] == "\\":
        raise UnreadableError("expected a statement")
    first = words[0]
    if first[0] == "@" and words[1:2] == ["="] and len(words) > 2:
        glyphs = part(text, text.index("=", start) + 1, end, "glyphs", words[2:])
        return Group(CLASS, [Value(NAME, first, start, start + len(first)), glyphs], start, end, key=first)
    if first in _TITLED_WHOLE:
        words = TOKEN.findall(written)
    words = [_number(word, first) if word[0] in "-0123456789" else word for word in words]
    if first in _NAME_RECORDS and words[-1][0] == '"':
        words = _name_record(words)
        title = " ".join(words[:-1])
        return Verbatim(NAME_RECORD, " ".join(words), start, end, shown=written, title=title)
    if scope != "table" and len(words) < _SETTINGS.get(first, len(words) + 1):
        raise UnreadableError(f"expected a statement, found {written[:40]!r}")
    if first == "lookupflag":
        words = _lookup_flag(words[1:])
    elif first == "language":
        words[2:] = [SPELLED_OUT.get(word, word) for word in words[2:]]
        if words[2:] in (["include_dflt"], ["include_dflt", "required"]):
            del words[2]
    elif first == "valueRecordDef":
        words = [first, *value_record(words[1:-1], scope), words[-1]]
    elif first == "parameters":
        words = _size(words)
    elif first == "Vendor" and len(words) == 2 and words[1][0] == '"':
        words[1] = words[1][:-1].rstrip() + '"'
    title = " ".join(words[:3]) if first in _TITLED_WHOLE else first
    if first in ("markClass", "anchorDef", "valueRecordDef"):
        title = f"{first} {words[-1]}"
    return Verbatim(FIELD if scope == "table" else SETTING, " ".join(words), start, end, shown=written, title=title)


def _number(word: str, keyword: str) -> str:
    if found := _FRACTION.fullmatch(word):
        # The point stays, since `parameters 10.0` is in points and `parameters 10` in tenths.
        return f"{found[1]}.{found[2].rstrip('0') or '0'}"
    if keyword in _TAKE_ANY_BASE and (found := _OTHER_BASE.fullmatch(word)):
        return str(int(word, 16 if found[1] else 8))
    return word


def _size(words: list[str]) -> list[str]:
    """In tenths of a point, and without a range that is empty."""
    words = [word if index == 2 else _POINTS.sub(_tenths, word) for index, word in enumerate(words)]
    return words[:3] if words[2:] == ["0", "0", "0"] else words


def _tenths(size: Match) -> str:
    return str(int(size[1] + size[2]))


def _name_record(words: list[str]) -> list[str]:
    """Without the ids that are the defaults, and with a Windows string's escapes undone."""
    count = 2 if words[0] == "nameid" else 1
    ids, string = words[count:-1], words[-1]
    if ids[:1] != ["1"]:
        string = _ESCAPE.sub(_unescaped, string)
    ids = [] if ids in _DEFAULT_IDS else ["1"] if ids == ["1", "0", "0"] else ids
    return [*words[:count], *ids, string]


def _unescaped(escape: Match) -> str:
    character = chr(int(escape[1], 16))
    return character if character.isprintable() and character not in '\\"' else escape[0].lower()


def _lookup_flag(words: list[str]) -> list[str]:
    """The flags by name and in one order, each with its class of marks."""
    if len(words) == 1 and words[0] in map(str, range(1, 16)):
        words = [name for name, bit in _FLAGS.items() if int(words[0]) & bit]
    return ["lookupflag", *sorted(_FLAG.findall(" ".join(words)))]
