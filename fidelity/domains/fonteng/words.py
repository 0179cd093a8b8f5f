"""The words of a statement, each in one spelling."""

from __future__ import annotations

from fidelity.syntax.patterns import compiled
from fidelity.syntax.stretches import trimmed
from fidelity.syntax.tokens import word_set
from fidelity.tree import Kind, Node, Number, Verbatim, canonical_number

PART = Kind("part", "essential")

STRING = r'"[^"]*+"'
TAG = r"[\w.+*:^~!/-]++"
ANONYMOUS_BLOCK = (
    rf"anon(?<![^\s;]anon)(?:ymous)?\s++(?P<owner>{TAG})\s*+\{{(?P<data>(?s:.*?))(?:\}}\s*+(?P=owner)\s*+;|\Z)"
)
TOKEN = compiled(
    rf"\\[0-9]++|[@\\A-Za-z_+*:.^~!][\w.+*:^~!/-]*+|0[xX][0-9a-fA-F]++|-?[0-9]++(?:\.[0-9]*+)?+|{STRING}|\S"
)
INTEGER = compiled(r"-?[1-9][0-9]*+")
SPELLED_OUT = {
    "sub": "substitute",
    "rsub": "reversesub",
    "pos": "position",
    "enum": "enumerate",
    "excludeDFLT": "exclude_dflt",
    "includeDFLT": "include_dflt",
}
#: Without its backslash, a glyph of such a name is a keyword.
KEYWORDS = word_set(
    "NULL anchor anchorDef anon anonymous base by contourpoint cursive device enum enumerate exclude_dflt feature "
    "from ignore include include_dflt language languagesystem ligature ligComponent lookup lookupflag mark "
    "markClass nameid parameters pos position required reversesub rsub script sub substitute subtable table "
    "useExtension valueRecordDef"
)

_LETTER_RANGE = compiled(r"([A-Za-z](\.\w++)?+)-([A-Za-z](?(2)\2))")


def words_of(written: str) -> list[str]:
    words: list[str] = TOKEN.findall(written)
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
        elif first == "\\" and word[1:] not in KEYWORDS and words[index - 1 : index] != ["lookup"]:
            word = words[index] = word[1:] or word
        if in_class and "-" in word and (letters := _LETTER_RANGE.fullmatch(word)):
            words[index] = f"{letters[1]} - {letters[3]}"
    return words


def part(text: str, start: int, end: int, name: str, words: list[str]) -> Node:
    shown, start = trimmed(text, start, end)
    meaning = " ".join(words)
    if name == "value" and INTEGER.fullmatch(meaning):
        return Number(PART, shown, start, start + len(shown), name, canonical_number(meaning))
    return Verbatim(PART, meaning, start, start + len(shown), name, shown=shown)


def value_record(words: list[str], scope: str) -> list[str]:
    """A record that holds only an advance is that number. A zero stays, since it may keep a pair's format."""
    if len(words) == 6 and words[:3] == ["<", "0", "0"] and words[5] == ">":
        advance, across = (words[4], words[3]) if scope == "vertical" else (words[3], words[4])
        if across == "0" != advance:
            return [advance]
    return words
