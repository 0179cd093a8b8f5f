"""The parentheses of JavaScript that a formatter adds or drops, since precedence says as much."""

from __future__ import annotations

_LEVELS = (
    "= += -= *= /= %= **= <<= >>= >>>= &= |= ^= &&= ||= ??=",
    "? :",
    "??",
    "||",
    "&&",
    "|",
    "^",
    "&",
    "== != === !==",
    "< > <= >= instanceof",
    "<< >> >>>",
    "+ -",
    "* / %",
)
_BINDING = {word: level for level, words in enumerate(_LEVELS, 1) for word in words.split()}
_NEEDED, _TIGHTEST = 0, len(_LEVELS) + 1
# Parentheses round any of these are left as they are.
_WITHIN = _BINDING | dict.fromkeys((",", "=>", "...", "{", "}", ";", "in", "yield", "function", "class"), _NEEDED)
# How tightly what they hold must bind, by the token before them and by the one after. `??` mixes with no `&&`.
_AFTER = {word: level + 1 for word, level in _BINDING.items()} | {"??": _BINDING["|"]}
_AFTER |= dict.fromkeys((*_LEVELS[0].split(), "?", ":", "(", "[", ",", "=>", "return", "throw"), 1)
_BEFORE = {word: level for word, level in _BINDING.items() if level > 1} | {"??": _BINDING["|"], "?": _BINDING["??"]}
_BEFORE |= dict.fromkeys((")", "]", "}", ",", ";", ":"), 1)


def without_needless_parentheses(words: list[str]) -> list[str]:
    needless: set[int] = set()
    #: For each open bracket, its index and the loosest operator in it so far.
    opened = [[-1, _NEEDED]]
    for index, word in enumerate(words):
        if word in _WITHIN:
            opened[-1][1] = min(opened[-1][1], _WITHIN[word])
        elif word.startswith("{{"):
            opened[-1][1] = _NEEDED
        elif word in ("(", "["):
            opened.append([index, _TIGHTEST])
        elif word in (")", "]") and len(opened) > 1:
            start, loosest = opened.pop()
            if word == ")" and words[start] == "(" and _are_needless(words, start, index, loosest):
                needless.update((start, index))
                opened[-1][1] = min(opened[-1][1], loosest)
    return [word for index, word in enumerate(words) if index not in needless] if needless else words


def _are_needless(words: list[str], start: int, end: int, loosest: int) -> bool:
    if not 0 < start < end - 1 < len(words) - 2:
        return False
    if words[end - 1] in _BINDING or (words[start + 1] in _BINDING and words[start + 1] not in ("+", "-")):
        return False
    before, after = words[start - 1], words[end + 1]
    is_sign = before in ("+", "-") and (start < 2 or words[start - 2] in _AFTER)
    return before in _AFTER and after in _BEFORE and not is_sign and loosest >= max(_AFTER[before], _BEFORE[after])
