"""One spelling for each of SPICE's numbers and expressions."""

from __future__ import annotations

from fidelity.syntax.expressions import DECIMAL, expression
from fidelity.syntax.patterns import compiled
from fidelity.tree import Kind, Node, Value, canonical_number

# `m` is a thousandth in either case, and `f` is not farad.
_SCALES = {"t": 12, "g": 9, "meg": 6, "k": 3, "m": -3, "u": -6, "µ": -6, "μ": -6, "n": -9, "p": -12, "f": -15, "": 0}
# SPICE skips any letters after a number, but the dialects differ on some: `1a`, `1x`, `1mil`, `4k7`.
_NUMBER = compiled(
    r"([-+]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++))(?:e([-+]?+[0-9]{1,9}+))?+"
    r"(?:(meg|[tgkmuµμnpf])(?:a|m)?+)?+(?:volts?+|v|hz|h|f|sec|s|ohms?+|ω|w)?+"
)
# What a probe names is a node, so `v(1k)` is not `v(1000)`.
_TOKEN = compiled(
    rf'"[^"]*+"|(?i:[vi](?:db|[mprib])?+)\s*+\([^()]*+\)|{DECIMAL}\w*+|[\w$@#][\w$@#.]*+|[<>=!]=|\*\*|&&|\|\||<>|\S'
)
_AROUND_PUNCTUATION = compiled(r" (?=[(),])|(?<=[(),]) ")
_QUOTED = compiled(r"\{([^{}]*+)\}|'([^']*+)'")
# In a list, `1 -2` is two numbers.
_LIST = compiled(rf"\[?+\s*+[-+]?+{DECIMAL}\w*+(?:[\s,]++[-+]?+{DECIMAL}\w*+)++\s*+\]?+")
_ITEM = compiled(r"[\[\]]|[^\s,\[\]]++")
_is_name = compiled(r"[a-zA-Z]\w*+").fullmatch
_is_file_name = compiled(
    r"""[^{(]*\w\.(?i:txt|csv|dat|raw|vec|lib|inc|mod|stl|wav|pwl|spef|dspf|va|osdi|ibs|s[0-9]p)['"]?+"""
).fullmatch


def number(word: str) -> str | None:
    """What a word in lower case comes to, if it is a number in every dialect."""
    if word[-1:].isdigit():
        return canonical_number(word)
    found = _NUMBER.fullmatch(word)
    if found is None:
        return None
    digits, exponent, scale = found.groups("")
    return canonical_number(f"{digits}e{int(exponent or 0) + _SCALES[scale]}" if exponent or scale else digits)


def words_of(written: str, *, lists: bool = False) -> list[str]:
    if not lists or not _LIST.fullmatch(written):
        return [_respelt(word) for word in _TOKEN.findall(written)]
    items = [number(item) or item for item in _ITEM.findall(written.lower())]
    return [item + "," for item in items[:-1]] + items[-1:]


def _respelt(word: str) -> str:
    if word[0] == '"':
        return word
    word = word.lower()
    if word[-1] == ")":
        return _AROUND_PUNCTUATION.sub("", " ".join(word.split()))
    return (word[0] in "0123456789." and number(word)) or word


def formula(kind: Kind, written: str, start: int, name: str | None, title: str | None, *, bare: bool) -> Node:
    """A value that is no plain number. With `bare`, an expression needs no braces here."""
    if _is_name(written):
        return Value(kind, written, start, start + len(written), name, written.lower(), title)
    if _is_file_name(written):
        return Value(kind, written, start, start + len(written), name, written.strip("'\""), title)
    quoted = _QUOTED.fullmatch(written)
    inner = written[1:-1] if quoted else written
    meaning = number(inner.strip().lower()) if quoted else None
    words = [meaning] if meaning else words_of(inner, lists=not quoted)
    # Without braces, a name may be a model's or a node's.
    if quoted and not bare and not meaning:
        words = words or [""]
        words[0] = "{" + words[0]
        words[-1] += "}"
    return expression(kind, words, written, start, name, title)
