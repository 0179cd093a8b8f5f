"""References and continuations, in one spelling. Every rewrite here keeps the length, so that offsets hold."""

from __future__ import annotations

from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.shell import GONE, masked

# A name, or a name with a substitution.
_NAME = r"[\w.@<^?*+%/:=-]++"
_SIMPLE = compiled(rf"\$\$|\$\(([@<^?*+%\d])\)|\$\{{((?:{_NAME}|\$\({_NAME}\)|\$\{{{_NAME}\}})++)\}}")
_SHORT = compiled(r"\$\([@<^?*+%\d]\)")
# What needs no mask, up to the next reference that does.
_PLAIN = compiled(r"(?:[^$]++|\$\([\w.-]++\)|\$(?![({|])\$?)*+")
_BRACKETS = {"(": compiled(r"[()]"), "{": compiled(r"[{}]")}
_SIMPLE_OR_DOLLAR = compiled(rf"\$\$|\$\({_NAME}\)")
_PARENTHESES = str.maketrans("{}", "()")
_CONTINUATION = compiled(r"(?<![ \t])[ \t]*+(?:\\\n[ \t\r]*+)++")
_ESCAPE = compiled(r"\\[\\ :#;|]")


def joined(text: str) -> str:
    """Each continuation, with the blanks round it, as one blank."""
    return _CONTINUATION.sub(lambda match: " ".ljust(len(match[0]), GONE), text) if "\\\n" in text else text


def with_references(text: str) -> tuple[str, bool]:
    """The text with each reference as one word in parentheses, and whether all of them are closed."""
    if "$" not in text:
        return text, True
    if "${" in text or _SHORT.search(text):
        text = _SIMPLE.sub(_respelled, text)
    pieces: list[str] = []
    at = 0
    while (plain := _PLAIN.match(text, at)) and (start := plain.end()) < len(text):
        end = start + 2 if text[start + 1] == "|" else _end(text, start + 1)
        if not end:
            return "".join(pieces) + text[at:], False
        pieces += plain[0], masked(_in_parentheses(joined(text[start:end])))
        at = end
    return "".join(pieces) + text[at:], True


def with_escapes(text: str) -> str:
    """The text with the signs that a backslash makes plain hidden."""
    return _ESCAPE.sub(lambda sign: masked(sign[0].replace("\\#", GONE + "#")), text) if "\\" in text else text


def _respelled(match: Match) -> str:
    name = match[1] or match[2]
    if not name:
        return match[0]
    return f"${name}{GONE * 2}" if _SHORT.fullmatch(f"$({name})") else f"$({_SIMPLE.sub(_respelled, name)})"


def _end(text: str, start: int) -> int:
    """Where the bracket at `start` is closed, or 0. As in make, only brackets of its own sort count."""
    depth = 0
    for bracket in _BRACKETS[text[start]].finditer(text, start):
        depth += 1 if bracket[0] == text[start] else -1
        if not depth:
            return bracket.end()
    return 0


def _in_parentheses(reference: str) -> str:
    """Where both sorts of bracket occur, the sort decides which commas part the arguments."""
    if "${" not in reference:
        return reference
    bare = _SIMPLE_OR_DOLLAR.sub("", reference)
    if "(" in bare or ")" in bare or not bare.count("${") == bare.count("{") == bare.count("}"):
        return reference
    return reference.translate(_PARENTHESES)
