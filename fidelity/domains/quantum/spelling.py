"""One spelling for each of OpenQASM's expressions."""

from __future__ import annotations

from fidelity.syntax.expressions import DECIMAL
from fidelity.syntax.patterns import compiled
from fidelity.tree import canonical_number

_TOKEN = compiled(
    r"[^\W\d]\w*+|0[xXbBo]\w++|(?:[0-9][0-9_]*+\.?+[0-9_]*+|\.[0-9][0-9_]*+)(?:[eE][-+]?+[0-9][0-9_]*+)?+"
    r"(?:[ \t]*+(?:im|dt|[nuµm]?+s)\b)?+|\$[0-9]++"
    r"""|"[^"\n]*+"|'[^'\n]*+'|(?:\*\*|<<|>>|[-+*/%&|^~<>=!])=|\*\*|<<|>>|&&|\|\||\+\+|->|\S"""
)
_NUMBER = compiled(rf"({DECIMAL})[ \t]*+(im|dt|[nuµm]?s)?")
_is_canonical = compiled(r"(?:0|[1-9][0-9]{0,20}+)(?:\.[0-9]{1,20}+(?<!0))?+").fullmatch
_IN_ANOTHER_BASE = compiled(r"0[xX][0-9a-fA-F]{1,64}|0[bB][01]{1,256}|0o[0-7]{1,90}")
_SYNONYMS = {"π": "pi", "τ": "tau", "ℇ": "euler", "creg": "bit"}
# Here no integer is divided by another, so it may as well be a real number.
_REAL_ARITHMETIC = compiled(r"(?:(?:pi|π|tau|τ)\s*+/|\w++|[\s.+()-]|\*(?!\*))*+")

_BINARY = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "", "**")
_BINDING = {operator: level for level, operators in enumerate(_BINARY, 1) for operator in operators.split()}
_UNARY, _OPERAND = _BINDING["**"] - 1, _BINDING["**"] + 1
# How tightly each holds its neighbours. In version 2, `^` is a power.
_GRIP = {**_BINDING, "^": _OPERAND, **dict.fromkeys(("", ")", "]", "}", ",", ":", "="), 0)}


def words_of(written: str, *, real: bool = False) -> list[str]:
    """The tokens. With `real`, the result is known to be a real number, as an angle is."""
    real = real and _REAL_ARITHMETIC.fullmatch(written) is not None
    words = [
        _literal(word, real) if word[0] in "0123456789.'" else _SYNONYMS.get(word, word)
        for word in _TOKEN.findall(written)
    ]
    return _without_needless_parentheses(words) if "(" in written else words


def _literal(word: str, real: bool) -> str:
    if word[0] == "'":
        return f'"{word[1:-1]}"' if len(word) > 1 else word
    if _is_canonical(word):
        return f"{word}.0" if real and "." not in word else word
    digits = word.replace("_", "")
    if _IN_ANOTHER_BASE.fullmatch(digits):
        digits = str(int(digits, 0))
    number = _NUMBER.fullmatch(digits)
    if number is None or (value := canonical_number(number[1])) is None:
        return word
    if number[2]:
        return value + number[2].replace("µ", "u")
    # 1/2 is 0, and 1.0/2 is a half.
    return f"{value}.0" if value.isdigit() and (real or not digits.isdigit()) else value


def _without_needless_parentheses(words: list[str]) -> list[str]:
    """Drop each pair whose operators all bind more tightly than those on either side of it."""
    # For each open bracket: its index, how tightly the operator before it binds, and the loosest operator in it.
    opened = [[-1, 0, _OPERAND]]
    needless = set()
    before, expects_operand = 0, True
    for index, word in enumerate(words):
        if word in "([{":
            opened.append([index, before if expects_operand and word == "(" else _OPERAND, _OPERAND])
            before, expects_operand = 0, True
        elif word in ")]}" and len(opened) > 1:
            start, left, inner = opened.pop()
            following = words[index + 1] if index + 1 < len(words) else ""
            right = _GRIP.get(following, _OPERAND)
            if word == ")" and index > start + 1 and left < inner >= right + (following == "**"):
                needless |= {start, index}
                opened[-1][2] = min(opened[-1][2], inner)
            expects_operand = False
        elif word[-1].isalnum() or word[-1] in '_"':
            expects_operand = False
        else:
            level = (_UNARY if word in "-!~" else 0) if expects_operand else _BINDING.get(word, 0)
            opened[-1][2] = min(opened[-1][2], level)
            before = _UNARY if level == _UNARY else _GRIP.get(word, _OPERAND)
            expects_operand = True
    return [word for index, word in enumerate(words) if index not in needless]
