"""What a YAML scalar is: by the core schema of 1.2, and ambiguous where YAML 1.1 would read it otherwise."""

from __future__ import annotations

from fidelity.syntax.data import (
    BOOLEAN,
    DATE,
    FAMILY,
    FLOAT,
    ITEM,
    NULL,
    NUMBER,
    STRING,
    canonical_moment,
    from_base,
    unescaped,
)
from fidelity.syntax.named_kinds import one_kind_each
from fidelity.syntax.patterns import compiled
from fidelity.tree import Ambiguous, Kind, Node, Number, Value, Verbatim, canonical_number

#: A plain scalar whose type depends on the version of YAML.
UNQUOTED = Kind("unquoted", "essential", family=FAMILY, step=ITEM)

_STANDARD = "tag:yaml.org,2002:"
_TAGS = {"str": STRING, "int": NUMBER, "float": FLOAT, "bool": BOOLEAN, "null": NULL, "timestamp": DATE}
_NO_TEXTS = frozenset((UNQUOTED, NUMBER, FLOAT, BOOLEAN, NULL, DATE))
_DOUBT = "YAML 1.1 and YAML 1.2 read {} differently, so it equals only what is written alike"


def _spellings(words: str) -> list[str]:
    return [spell(word) for word in words.split() for spell in (str.lower, str.title, str.upper)]


_WORDS = (
    dict.fromkeys(["", "~", *_spellings("null")], (NULL, "null"))
    | {word: (BOOLEAN, word.lower()) for word in _spellings("true false")}
    | {sign + word: (FLOAT, sign.strip("+") + "inf") for sign in ("", "+", "-") for word in _spellings(".inf")}
    | dict.fromkeys((".nan", ".NaN", ".NAN"), (FLOAT, "nan"))
)
_OLD_BOOLEANS = dict.fromkeys(_spellings("yes on"), "true") | dict.fromkeys(_spellings("no off"), "false")
_NUMERIC = compiled(
    r"(?P<integer>[-+]?[0-9]++)|0x(?P<hex>[0-9a-fA-F]++)|0o(?P<octal>[0-7]++)"
    r"|(?P<float>[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?+)(?:[eE][-+]?[0-9]++)?+)"
    r"|(?P<old>[-+]?(?:0b[01_]++|0x[0-9a-fA-F_]++|[1-9][0-9_]*+(?::[0-5]?[0-9])*+|0[0-7_]++"
    r"|[0-9][0-9_]*+(?::[0-5]?[0-9])*+\.[0-9_]*+(?:[eE][-+][0-9]++)?+))"
    r"|(?P<date>[0-9]{4}-(?:[0-9]{2}-[0-9]{2}|[0-9]{1,2}-[0-9]{1,2}[Tt \t]++[0-9]{1,2}:[0-9]{2}:[0-9]{2}.*))"
)


def resolve(text: str, version: tuple[int, int] | None) -> tuple[Kind, str]:
    """The kind and the meaning of a plain scalar, in a document that may declare its version."""
    if text in _WORDS:
        return _WORDS[text]
    if text in _OLD_BOOLEANS:
        return {(1, 1): (BOOLEAN, _OLD_BOOLEANS[text]), (1, 2): (STRING, text)}.get(version or (0, 0), (UNQUOTED, text))
    if text[0] not in "0123456789+-." or not (match := _NUMERIC.fullmatch(text)):
        return STRING, text
    form = match.lastgroup
    if form == "integer":
        digits = text.lstrip("+-")
        # 007 is 7 in both versions, but 010 is 8 in one of them.
        if digits[0] == "0" and digits.lstrip("0") not in ("", *"1234567"):
            return (NUMBER, canonical_number(text) or text) if version == (1, 2) else (UNQUOTED, text)
        return NUMBER, canonical_number(text) or text
    if form == "float":
        return FLOAT, canonical_number(text) or text
    if form in ("hex", "octal"):
        return NUMBER, from_base(text[2:], 16 if form == "hex" else 8)
    if form == "date":
        moment = canonical_moment(text)
        return (DATE, moment) if moment else (STRING, text)
    return STRING if version == (1, 2) else UNQUOTED, text


def resolve_tagged(text: str, tag: str) -> tuple[Kind, str]:
    if tag == "!":
        return STRING, text
    wanted = _TAGS.get(tag.removeprefix(_STANDARD))
    if wanted is STRING:
        return STRING, text
    kind, meaning = resolve(text, (1, 1))
    if kind is wanted or (kind is NUMBER and wanted is FLOAT):
        return wanted or kind, meaning
    return tagged(STRING, tag), "".join(text.split()) if tag == _STANDARD + "binary" else text


@one_kind_each
def tagged(kind: Kind, tag: str) -> Kind:
    """The kind of a node with a tag: a type of its own, unless the tag only says what the node is anyway."""
    if tag in ("!", _STANDARD + ("seq" if kind.ordered else "map")) and kind is not STRING:
        return kind
    return Kind(
        f"{tag.replace(_STANDARD, '!!')} {kind.name}", "essential", ordered=kind.ordered, family=FAMILY, step=ITEM
    )


def make_scalar(kind: Kind, meaning: str, shown: str, start: int, end: int, name: str | None) -> Node:
    if kind not in _NO_TEXTS:
        return Verbatim(kind, meaning if meaning.isascii() else unescaped(meaning), start, end, name, shown=shown)
    if kind is UNQUOTED:
        return Ambiguous(kind, meaning, start, end, name, doubt=_DOUBT.format(meaning[:40]))
    if kind is NUMBER or (kind is FLOAT and meaning not in ("inf", "-inf", "nan")):
        return Number(kind, shown, start, end, name, meaning)
    return Value(kind, shown or "null", start, end, name, meaning)
