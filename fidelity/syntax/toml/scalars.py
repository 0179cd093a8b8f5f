"""The strings, numbers, booleans and dates of TOML."""

from __future__ import annotations

from datetime import date

from fidelity.syntax.data import BOOLEAN, DATE, FLOAT, NUMBER, STRING, canonical_moment, from_base, unescaped
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import SYNTAX, Node, Number, Source, Value, Verbatim, canonical_number

BASIC_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
_DIGITS = r"[0-9]++(?:_[0-9]++)*+"
_WHOLE = rf"[-+]?(?:0|(?=[1-9]){_DIGITS})"
_TIME = r"(?:[01][0-9]|2[0-3]):[0-5][0-9](?::(?:[0-5][0-9]|60)(?:\.[0-9]++)?+)?+"
_ZONE = r"[Zz]|[-+](?:[01][0-9]|2[0-3]):[0-5][0-9]"

SCALAR = compiled(
    r'(?P<string>"""(?:[^"\\]++|\\(?s:.)|"(?!""))*+"{3,5}+'
    rf"""|'''(?:[^']++|'(?!''))*+'{{3,5}}+|(?!"{{3}}){BASIC_STRING}|(?!''')'[^'\n]*+')"""
    r"|(?:(?P<boolean>true|false)"
    rf"|(?P<date>[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:[Tt ]{_TIME}(?:{_ZONE})?+)?+|{_TIME})"
    r"|(?P<based>0x[0-9a-fA-F]++(?:_[0-9a-fA-F]++)*+|0o[0-7]++(?:_[0-7]++)*+|0b[01]++(?:_[01]++)*+)"
    rf"|(?P<integer>{_WHOLE})|(?P<float>{_WHOLE}(?:\.{_DIGITS})?+(?:[eE][-+]?{_DIGITS})?+)"
    r"|(?P<unbounded>[-+]?(?:inf|nan)))(?=[\s,\]}#]|\Z)"
)
_ESCAPE = compiled(r"\\(?:u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|x([0-9a-fA-F]{2})|[ \t]*+\n[ \t\n]*+|(.))")
_SECONDS = compiled(r"(?:[0-9-]{10}.?)?[0-9]{2}:[0-9]{2}:|[0-9-]{10}\Z")
_ESCAPED = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r", '"': '"', "\\": "\\"}
_BASES = {"x": 16, "o": 8, "b": 2}


def make_scalar(source: Source, match: Match, start: int, end: int, name: str | None) -> Node:
    shown, form = match[0], match.lastgroup
    if form == "string":
        return Verbatim(STRING, string_of(source, shown, match.start()), start, end, name, shown=shown)
    if form == "boolean":
        return Value(BOOLEAN, shown, start, end, name)
    if form == "date":
        if not _is_in_calendar(shown) or not _SECONDS.match(shown):
            source.problem(SYNTAX, "no such date, or a time without its seconds", at=match.span())
        return Value(DATE, shown, start, end, name, canonical_moment(shown))
    if form == "unbounded":
        return Value(FLOAT, shown, start, end, name, "nan" if "nan" in shown else shown.lstrip("+"))
    digits = shown.replace("_", "")
    if form == "based":
        return Number(NUMBER, shown, start, end, name, from_base(digits[2:], _BASES[digits[1]]))
    return Number(FLOAT if form == "float" else NUMBER, shown, start, end, name, canonical_number(digits) or digits)


def string_of(source: Source, literal: str, start: int) -> str:
    body = literal[3:-3].removeprefix("\n") if literal.startswith(('"""', "'''")) else literal[1:-1]
    if literal[0] == "'" or "\\" not in body:
        return body
    refused = []

    def character(escape: Match) -> str:
        if escape.lastindex is None:  # a backslash at the end of a line
            return ""
        if escape[4] in _ESCAPED:
            return _ESCAPED[escape[4]]
        code = -1 if escape[4] else int(escape[escape.lastindex], 16)
        known = 0 <= code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF
        if not known or escape[3]:
            refused.append(escape[0])
        return chr(code) if known else "\x1b" if escape[4] == "e" else escape[0]

    body = unescaped(_ESCAPE.sub(character, body))
    if refused:
        source.problem(SYNTAX, f"TOML 1.0 has no escape {refused[0]}", at=(start, start + len(literal)))
    return body


def _is_in_calendar(moment: str) -> bool:
    try:
        return moment[2] == ":" or bool(date.fromisoformat(moment[:10]))
    except ValueError:
        return False
