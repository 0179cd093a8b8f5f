"""One statement, in one spelling for each meaning."""

from __future__ import annotations

import re

from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import Group, Kind, Node, Number, Value, Verbatim, canonical_number

RULE = Kind("rule", "essential")
# Rules of one of these sorts make one lookup, which the compiler sorts.
SINGLE = Kind("rule", "essential")
LIGATURE = Kind("rule", "essential")
TYPE = Kind("type", "essential")
PART = Kind("part", "essential")
SETTING = Kind("setting", "essential")
FIELD = Kind("field", "essential")
NAME_RECORD = Kind("name record")
CLASS = Kind("class", "essential")
NAME = Kind("name", "essential")

STRING = r'"[^"]*+"'
_TOKEN = re.compile(
    rf"\\[0-9]++|[@\\A-Za-z_+*:.^~!][\w.+*:^~!/-]*+|0[xX][0-9a-fA-F]++|-?[0-9]++(?:\.[0-9]*+)?+|{STRING}|\S"
)
# Strings, and the preprocessor's lines.
_OPAQUE = re.compile(rf"{STRING}|#.*+")
_FOREIGN = re.compile(r"[^\w\s.+*:^~!/\-@\\,'\[\]<>()=]|[^\x00-\x7f]")
_NUMBER = re.compile(r"-?[0-9]{1,20}(?:\.[0-9]{0,20})?|0[xX][0-9a-fA-F]{1,20}")
_LETTER_RANGE = re.compile(r"([A-Za-z](\.\w++)?+)-([A-Za-z](?(2)\2))")
_REPLACEMENT = re.compile(r"(?<![^\s\]'])(?:by|from)(?![^\s\[@\\])")
_VALUE = re.compile(r"[<(]|(?<![^\s\]'])-?[0-9]")
_POINTS = re.compile(r"\A([0-9]{1,9})\.([0-9])\Z")
_ESCAPE = re.compile(r"\\([0-9a-fA-F]{4})")
_HEAD = re.compile(
    r"(?:(ignore|enum(?:erate)?)\s++)?+(substitute|sub|reversesub|rsub|position|pos)(?![^\s\[@\\])\s*+"
    r"(?:(base|ligature|mark|cursive)(?![^\s\[@\\])\s*+(?=[^<]*+<\s*+anchor\b))?+"
)
_SPELLED_OUT = {
    "sub": "substitute",
    "rsub": "reversesub",
    "pos": "position",
    "enum": "enumerate",
    "excludeDFLT": "exclude_dflt",
    "includeDFLT": "include_dflt",
}
# Without its backslash, a glyph of such a name is a keyword.
_KEYWORDS = frozenset(("NULL", "by", "from", "lookup", "base", "ligature", "mark", "cursive", "ligComponent"))
_FLAGS = {"RightToLeft": 1, "IgnoreBaseGlyphs": 2, "IgnoreLigatures": 4, "IgnoreMarks": 8}
_NAME_RECORDS = frozenset(("name", "nameid", "sizemenuname"))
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
    if head := _HEAD.match(text, start, end):
        return _rule(text, head, end, scope)
    words = words_of(written)
    if not words:
        raise UnreadableError("expected a statement")
    first = words[0]
    if first[0] == "@" and words[1:2] == ["="] and len(words) > 2:
        glyphs = _part(text, text.index("=", start) + 1, end, "glyphs", words[2:])
        return Group(CLASS, [Value(NAME, first, start, start + len(first)), glyphs], start, end, key=first)
    if first in _NAME_RECORDS and words[-1][0] == '"':
        words = _name_record(words)
        title = " ".join(words[:-1])
        return Verbatim(NAME_RECORD, " ".join(words), start, end, shown=written, title=title)
    if scope != "table" and len(words) < _SETTINGS.get(first, len(words) + 1):
        raise UnreadableError(f"expected a statement, found {written[:40]!r}")
    if first == "lookupflag":
        words = _lookup_flag(words[1:])
    elif first == "language":
        words = [word for each in words if (word := _SPELLED_OUT.get(each, each)) != "include_dflt"]
    elif first == "valueRecordDef":
        words = [first, *_value(words[1:-1], scope), words[-1]]
    elif first == "parameters":
        words = _size(words)
    elif first == "Vendor" and len(words) == 2:
        words[1] = words[1][:-1].rstrip() + '"'
    title = " ".join(words[:3]) if first in _TITLED_WHOLE else first
    if first in ("markClass", "anchorDef", "valueRecordDef"):
        title = f"{first} {words[-1]}"
    return Verbatim(FIELD if scope == "table" else SETTING, " ".join(words), start, end, shown=written, title=title)


def words_of(written: str) -> list[str]:
    words: list[str] = _TOKEN.findall(written)
    has_class = "[" in written
    for index, word in enumerate(words):
        first = word[0]
        if first == "\\":
            if word[1:2].isdigit():
                words[index] = "\\" + (word[1:].lstrip("0") or "0")
                continue
            if word[1:] not in _KEYWORDS:
                word = words[index] = word[1:] or word
        elif first == '"':
            words[index] = word.replace("\n", "")
        elif first == "0" or (first in "-123456789" and ("." in word or word[:2] == "-0")):
            words[index] = _number(word)
        if has_class and "-" in word and (letters := _LETTER_RANGE.fullmatch(word)):
            words[index] = f"{letters[1]} - {letters[3]}"
    return words


def _number(word: str) -> str:
    if word == "0" or not _NUMBER.fullmatch(word):
        return word
    if "." in word:
        # The point stays, since `parameters 10.0` is in points and `parameters 10` in tenths.
        whole, _, fraction = word.partition(".")
        return f"{whole}.{fraction.rstrip('0') or '0'}"
    if word[1] in "xX":
        return str(int(word, 16))
    # Compilers differ on whether `-010` is octal.
    return word if word[0] == "-" or "8" in word or "9" in word else str(int(word, 8))


def _part(text: str, start: int, end: int, name: str, words: list[str]) -> Node:
    written = text[start:end]
    shown = written.strip()
    start += len(written) - len(written.lstrip())
    if name == "value" and len(words) == 1 and (number := canonical_number(words[0])) and _is_decimal(words[0]):
        return Number(PART, shown, start, start + len(shown), name, number)
    return Verbatim(PART, " ".join(words), start, start + len(shown), name, shown=shown)


def _is_decimal(word: str) -> bool:
    return word.lstrip("-")[:1] != "0" and "." not in word


def _rule(text: str, head: re.Match[str], end: int, scope: str) -> Node:
    """The glyphs that it applies to, and then what it does to them."""
    start, middle = head.span()
    keywords = " ".join([_SPELLED_OUT.get(word, word) for word in head.groups() if word])
    positions = head[2][0] == "p"
    outcome = (_VALUE if positions else _REPLACEMENT).search(text, middle, end)
    split = outcome.start() if outcome else end
    glyphs = words_of(text[middle:split])
    if not glyphs or not (outcome or head[1] == "ignore" or "'" in glyphs):
        raise UnreadableError("the rule needs glyphs, and " + ("a value" if positions else "'by' or 'from'"))
    children = [
        Value(TYPE, keywords, start, start + len(head[0].rstrip())),
        _part(text, middle, split, "glyphs", glyphs),
    ]
    kind = RULE
    if outcome and positions:
        words = _value(words_of(text[split:end]), scope)
        children.append(_part(text, split, end, "anchors" if head[3] else "value", words))
    elif outcome:
        if not (words := words_of(text[outcome.end() : end])):
            raise UnreadableError(f"expected glyphs after '{outcome[0]}'")
        children.append(_part(text, outcome.end(), end, outcome[0], words))
        if keywords == "substitute" and outcome[0] == "by" and len(words) == 1 and words != ["NULL"]:
            pattern = children[1].meaning
            if not ("'" in pattern or "[" in pattern or "@" in pattern):
                kind = SINGLE if len(glyphs) == 1 else LIGATURE
    called = children[1].meaning.replace(" '", "'").replace("[ ", "[").replace(" ]", "]")
    return Group(kind, children, start, end, key=f"{'pos' if positions else 'sub'} {called}")


def _value(words: list[str], scope: str) -> list[str]:
    """A record that holds only an advance is that number. A zero stays, since it may keep a pair's format."""
    if len(words) == 6 and words[:3] == ["<", "0", "0"] and words[5] == ">":
        advance, across = (words[4], words[3]) if scope == "vertical" else (words[3], words[4])
        if across == "0" != advance:
            return [advance]
    return words


def _size(words: list[str]) -> list[str]:
    """In tenths of a point, and without a range that is empty."""
    words = [_POINTS.sub(lambda size: str(int(size[1] + size[2])), word) for word in words]
    return words[:3] if words[2:] == ["0", "0", "0"] else words


def _name_record(words: list[str]) -> list[str]:
    """Without the ids that are the defaults, and with a Windows string's escapes undone."""
    count = 2 if words[0] == "nameid" else 1
    ids, string = words[count:-1], words[-1]
    if ids[:1] != ["1"]:
        string = _ESCAPE.sub(_unescaped, string)
    ids = [] if ids in _DEFAULT_IDS else ["1"] if ids == ["1", "0", "0"] else ids
    return [*words[:count], *ids, string]


def _unescaped(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    return character if character.isprintable() and character not in '\\"' else escape[0].lower()


def _lookup_flag(words: list[str]) -> list[str]:
    """The flags by name and in one order, and then the classes of marks."""
    if len(words) == 1 and words[0] in map(str, range(1, 16)):
        words = [name for name, bit in _FLAGS.items() if int(words[0]) & bit]
    return ["lookupflag", *sorted(words, key=lambda word: _FLAGS.get(word, 16))]
