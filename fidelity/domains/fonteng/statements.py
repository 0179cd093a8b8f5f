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
_DECIMAL = re.compile(r"-?[1-9][0-9]*+")
_FRACTION = re.compile(r"(-?[0-9]++)\.([0-9]*+)")
_OTHER_BASE = re.compile(r"0(?:([xX][0-9a-fA-F]{1,20})|[0-7]{1,20})")
_LETTER_RANGE = re.compile(r"([A-Za-z](\.\w++)?+)-([A-Za-z](?(2)\2))")
_REPLACEMENT = re.compile(r"(?<![^\s\]'])(?:by|from)(?![^\s\[@\\])")
_VALUE = re.compile(r"[<(]|(?<![^\s\]'])-?[0-9]")
_POINTS = re.compile(r"\A([0-9]{1,9})\.([0-9])\Z")
_ESCAPE = re.compile(r"\\([0-9a-fA-F]{4})")
_HEAD = re.compile(
    r"(?:(ignore|enum(?:erate)?)\s++)?+(substitute|sub|reversesub|rsub|position|pos)(?![^\s\[@\\])\s*+"
    r"(?:(base|ligature|mark|cursive)(?![^\s\[@\\])\s*+(?=[^<]*+<\s*+anchor\b))?+"
)
# Most rules are a few names, and then one more or a number. They need no tokens.
_GLYPH = r"(?!by\b)(?:@|\\?+[A-Za-z_])[\w.-]*+"
_GLYPHS = rf"\s++(?P<glyphs>{_GLYPH}(?:\s++{_GLYPH})*+)\s++"
_PLAIN = re.compile(
    rf"(?:(sub(?:stitute)?+)|pos(?:ition)?+){_GLYPHS}(?(1)by\s++(?P<by>{_GLYPH})|(?P<value>{_DECIMAL.pattern}))",
    re.ASCII,
)
_GLYPH_OR_CLASS = re.compile(r"(\[[^]]*+\]|[^\s']++)( ')?+")
_FLAG = re.compile(r"(?:MarkAttachmentType|UseMarkFilteringSet) (?:\[[^]]*+\]|\S++)|\S++")
_SPELLED_OUT = {
    "sub": "substitute",
    "rsub": "reversesub",
    "pos": "position",
    "enum": "enumerate",
    "excludeDFLT": "exclude_dflt",
    "includeDFLT": "include_dflt",
}
# Without its backslash, a glyph of such a name is a keyword.
_KEYWORDS = frozenset(
    re.findall(
        r"\w+",
        "NULL anchor anchorDef anon anonymous base by contourpoint cursive device enum enumerate exclude_dflt feature "
        "from ignore include include_dflt language languagesystem ligature ligComponent lookup lookupflag mark "
        "markClass nameid parameters pos position required reversesub rsub script sub substitute subtable table "
        "useExtension valueRecordDef",
    )
)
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
    if (plain := _PLAIN.fullmatch(text, start, end)) and (rule := _plain_rule(plain)):
        return rule
    written = text[start:end]
    bare = _OPAQUE.sub("", written) if '"' in written or "#" in written else written
    if _FOREIGN.search(bare):
        raise UnreadableError("the statement holds a character that the format does not have")
    if (bare.count("["), bare.count("<")) != (bare.count("]"), bare.count(">")):
        raise UnreadableError("the brackets do not match")
    if head := _HEAD.match(text, start, end):
        return _rule(text, head, end, scope)
    words = _words(written)
    if not words or written[0] == "\\":
        raise UnreadableError("expected a statement")
    first = words[0]
    if first[0] == "@" and words[1:2] == ["="] and len(words) > 2:
        glyphs = _part(text, text.index("=", start) + 1, end, "glyphs", words[2:])
        return Group(CLASS, [Value(NAME, first, start, start + len(first)), glyphs], start, end, key=first)
    if first in _TITLED_WHOLE:
        words = _TOKEN.findall(written)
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
        words[2:] = [_SPELLED_OUT.get(word, word) for word in words[2:]]
        if words[2:] in (["include_dflt"], ["include_dflt", "required"]):
            del words[2]
    elif first == "valueRecordDef":
        words = [first, *_value(words[1:-1], scope), words[-1]]
    elif first == "parameters":
        words = _size(words)
    elif first == "Vendor" and len(words) == 2 and words[1][0] == '"':
        words[1] = words[1][:-1].rstrip() + '"'
    title = " ".join(words[:3]) if first in _TITLED_WHOLE else first
    if first in ("markClass", "anchorDef", "valueRecordDef"):
        title = f"{first} {words[-1]}"
    return Verbatim(FIELD if scope == "table" else SETTING, " ".join(words), start, end, shown=written, title=title)


def _words(written: str) -> list[str]:
    words: list[str] = _TOKEN.findall(written)
    if not ("\\" in written or '"' in written or ("-" in written and "[" in written)):
        return words
    in_class = False
    for index, word in enumerate(words):
        first = word[0]
        if first in "[]":
            in_class = first == "["
        elif first == '"':
            words[index] = word.replace("\n", "")
        elif first == "\\" and word[1:2].isdigit():
            words[index] = "\\" + (word[1:].lstrip("0") or "0")
        elif first == "\\" and word[1:] not in _KEYWORDS and words[index - 1 : index] != ["lookup"]:
            word = words[index] = word[1:] or word
        if in_class and "-" in word and (letters := _LETTER_RANGE.fullmatch(word)):
            words[index] = f"{letters[1]} - {letters[3]}"
    return words


def _number(word: str, keyword: str) -> str:
    if found := _FRACTION.fullmatch(word):
        # The point stays, since `parameters 10.0` is in points and `parameters 10` in tenths.
        return f"{found[1]}.{found[2].rstrip('0') or '0'}"
    if keyword in _TAKE_ANY_BASE and (found := _OTHER_BASE.fullmatch(word)):
        return str(int(word, 16 if found[1] else 8))
    return word


def _part(text: str, start: int, end: int, name: str, words: list[str]) -> Node:
    written = text[start:end]
    shown, meaning = written.strip(), " ".join(words)
    start += len(written) - len(written.lstrip())
    if name == "value" and _DECIMAL.fullmatch(meaning):
        return Number(PART, shown, start, start + len(shown), name, canonical_number(meaning))
    return Verbatim(PART, meaning, start, start + len(shown), name, shown=shown)


def _plain_rule(found: re.Match[str]) -> Node | None:
    """As `_rule` reads it, unless one of its names is a keyword."""
    _, written, by, value = found.groups()
    start, end = found.span()
    words, new = written.replace("\\", "").split(), by and by.lstrip("\\")
    if new in _KEYWORDS or not _KEYWORDS.isdisjoint(words):
        return None
    glyphs = " ".join(words)
    first = Verbatim(PART, glyphs, found.start(2), found.end(2), "glyphs", shown=written)
    if value:
        amount = Number(PART, value, end - len(value), end, "value", canonical_number(value))
        return Group(RULE, (first, amount), start, end, key="pos " + glyphs)
    second = Verbatim(PART, new, end - len(by), end, "by", shown=by)
    return Group(_kind(glyphs, new), (first, second), start, end, key="sub " + glyphs)


def _kind(glyphs: str, by: str) -> Kind:
    if "@" in glyphs or "[" in glyphs or "'" in glyphs or " " in by or by == "NULL":
        return RULE
    return LIGATURE if " " in glyphs else SINGLE


def _rule(text: str, head: re.Match[str], end: int, scope: str) -> Node:
    """The glyphs that it applies to, what it does to them, and its type unless that follows from the two."""
    start, middle = head.span()
    keywords = " ".join([_SPELLED_OUT.get(word, word) for word in head.groups() if word])
    positions = head[2][0] == "p"
    outcome = (_VALUE if positions else _REPLACEMENT).search(text, middle, end)
    split = outcome.start() if outcome else end
    glyphs = _words(text[middle:split])
    if not glyphs or not (outcome or head[1] == "ignore" or "'" in glyphs):
        raise UnreadableError("the rule needs glyphs, and " + ("a value" if positions else "'by' or 'from'"))
    children = [_part(text, middle, split, "glyphs", glyphs)]
    pattern, kind = children[0].meaning, RULE
    if outcome and positions:
        words = _value(_words(text[split:end]), scope)
        children.append(_part(text, split, end, "anchors" if head[3] else "value", words))
    elif outcome:
        if not (words := _words(text[outcome.end() : end])):
            raise UnreadableError(f"expected glyphs after '{outcome[0]}'")
        children.append(_part(text, outcome.end(), end, outcome[0], words))
        if keywords == "substitute" and outcome[0] == "by":
            kind = _kind(pattern, children[1].meaning)
    if not outcome or keywords not in ("substitute", "position"):
        children.insert(0, Value(TYPE, keywords, start, start + len(head[0].rstrip())))
    called = pattern.replace(" '", "'").replace("[ ", "[").replace(" ]", "]")
    return Group(kind, children, start, end, key=f"{'pos' if positions else 'sub'} {called}")


def fault_of(rule: Node) -> str | None:
    """Why no lookup can hold the rule, as far as its own words show."""
    parts = {child.name: child.meaning for child in rule.children}
    glyphs, by = parts["glyphs"], parts.get("by", "")
    if (by or "value" in parts) and " lookup " in " ".join(parts.values()):
        return "a rule that calls a lookup takes no replacement or value"
    if not by:
        return None
    items = _GLYPH_OR_CLASS.findall(glyphs)
    old = [item for item, mark in items if mark] or [item for item, _ in items]
    new = [item for item, _ in _GLYPH_OR_CLASS.findall(by)]
    if "by" in new:
        return "the rule has two replacements"
    if parts.get(None) == "reversesub" and (len(old) + len(new) > 2 or by == "NULL"):
        return "a reverse substitution replaces one glyph by one"
    if len(old) > 1 and len(new) > 1:
        return "several glyphs cannot be replaced by several"
    # Ranges and named classes are not counted out.
    if len(old) == len(new) == 1 and by[0] == "[" and {"@", "-"}.isdisjoint(old[0] + by):
        had, has = (len(each.strip("[]").split()) for each in (old[0], by))
        if has not in (1, had):
            return f"{has} glyphs cannot replace {had}"
    return None


def _value(words: list[str], scope: str) -> list[str]:
    """A record that holds only an advance is that number. A zero stays, since it may keep a pair's format."""
    if len(words) == 6 and words[:3] == ["<", "0", "0"] and words[5] == ">":
        advance, across = (words[4], words[3]) if scope == "vertical" else (words[3], words[4])
        if across == "0" != advance:
            return [advance]
    return words


def _size(words: list[str]) -> list[str]:
    """In tenths of a point, and without a range that is empty."""
    words = [word if index == 2 else _POINTS.sub(_tenths, word) for index, word in enumerate(words)]
    return words[:3] if words[2:] == ["0", "0", "0"] else words


def _tenths(size: re.Match[str]) -> str:
    return str(int(size[1] + size[2]))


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
    """The flags by name and in one order, each with its class of marks."""
    if len(words) == 1 and words[0] in map(str, range(1, 16)):
        words = [name for name, bit in _FLAGS.items() if int(words[0]) & bit]
    return ["lookupflag", *sorted(_FLAG.findall(" ".join(words)))]
