"""Lean's tokens, each in one spelling.

A file may declare any run of symbols a token, and may ask that no space stand beside it: `a[i]` is an element and
`a [i]` an application. So spacing is free only around the symbols listed here. Elsewhere, a word shows what it touches.
"""

from __future__ import annotations

import re
from typing import NamedTuple


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


GLUE = "‿"
BRACKETS = dict(zip("([{⟨⦃⟦‹⟪⌊⌈⁅", ")]}⟩⦄⟧›⟫⌋⌉⁆", strict=True))
CLOSING = frozenset(BRACKETS.values())
#: Operators and separators, which may be written with or without spaces.
INFIX = word_set(
    ":= : , => ↦ ← → ↔ = ≠ < > ≤ ≥ + - * / ^ % ∧ ∨ ¬ ∈ ∉ ⊆ ⊂ ⊇ ∪ ∩ ∣ ∘ × • ++ :: == != && || <| |> <;> ▸ ≡ ≈ ⊔ ⊓ "
    "<$> >>= <|> // ∀ ∃ ↑ ⇑"
)

#: `Lean.isLetterLike` leaves out λ, Π and Σ. Superscripts are notation.
_LETTER = r"A-Za-z_À-ÖØ-öø-ſα-κμ-ωΑ-ΟΡΤ-Ωϊ-ϻἀ-῾℀-⅏\U0001d49c-\U0001d59f"
_PART = rf"(?:[{_LETTER}][{_LETTER}0-9'!?₀-₉ₐ-ₜᵢ-ᵪⱼ]*+|«[^«»\n]*+»)"
NAME = rf"{_PART}(?:\.{_PART})*+"
_ESCAPED = r'(?:[^"\\]++|\\(?s:.))*+'
#: In `s!"{f "x"}"`, a string may stand between the braces.
_INTERPOLATED = r'(?<=!)"(?:[^"\\{]++|\\(?s:.)|\{(?:[^"{}]++|"(?:[^"\\\n]++|\\.)*+")*+\}|\{)*+"?+'
LITERAL = (
    rf'(?<!\w)r(?P<hashes>#{{0,8}}+)"(?s:.*?)(?:"(?P=hashes)|\Z)|{_INTERPOLATED}|"{_ESCAPED}"?+'
    r"|(?<![\w'])'(?:[^'\\\n]|\\[^\n][0-9a-fA-F]{0,4}+)'"
)
_ALONE = re.escape("".join([*BRACKETS, *CLOSING]))
_TOKEN = re.compile(
    rf"(\s*+)(?:(?P<name>[ℕℤℚℝ](?:\+|≥0∞?+|∞)|(?!r#*+\"){NAME}(?:%(?=\s))?+)|(?P<alone>[{_ALONE},;¬↑⇑λ∀]|∃!?+)|(?P<doc>\x00\x01*+)"
    rf"|(?P<literal>{LITERAL}|0[xX][0-9a-fA-F]++|(?<!\.)[0-9]++(?:\.[0-9]++)?+(?:[eE][-+]?+[0-9]++)?+|[0-9]++)"
    rf"|(?P<symbol>:=|⁻¹'?+|\S[^\s{_LETTER}0-9{_ALONE},\"«:¬↑⇑λ∀∃∑∏∫\x00]*+(?:(?<=:):)?+))"
)
_SPELLINGS = {
    "->": "→",
    "<-": "←",
    "<->": "↔",
    "<=": "≤",
    ">=": "≥",
    "/\\": "∧",
    "\\/": "∨",
    "λ": "fun",
    "forall": "∀",
}
_FREE = INFIX | {";", "fun", "⁻¹", "⁻¹'"}
#: After these, a bracket that touches is no index.
_BEFORE_BRACKETS = word_set(
    "by do then else if in at with from fun only using exact apply refine use show have let obtain rintro return rw "
    "rwa erw simp simpa dsimp simp_all simp_rw norm_num linarith nlinarith field_simp variable"
)


class Token(NamedTuple):
    """`word` is what is compared, and `plain` the same without glue. `column` counts from the start of its line."""

    word: str
    plain: str
    start: int
    end: int
    column: int
    starts_line: bool


def start_of_line(text: str, offset: int) -> int:
    """Looking no further back than a line is likely to be long keeps the time linear."""
    return text.rfind("\n", max(offset - 1000, 0), offset) + 1


def tokens_of(text: str, source: str, start: int, end: int) -> list[Token]:
    """`text` is `source` with blanks for comments, and a NUL and then U+0001s for each doc comment."""
    tokens: list[Token] = []
    line = start_of_line(text, start)
    before = ""
    in_lambda = 0
    for found in _TOKEN.finditer(text, start, end):
        sort = found.lastgroup or ""
        gap, word = found.group(1, sort)
        start, stop = found.span(sort)
        if starts_line := "\n" in gap:
            line = start - len(gap) + gap.rindex("\n") + 1
        plain = word = _SPELLINGS.get(word, word)
        if sort == "doc":
            plain, word = "/--", " ".join(source[start:stop].split())
        elif word == "fun":
            in_lambda += 1
        elif sort == "symbol":
            if word == "|" and before == "fun":
                in_lambda -= 1
            elif word in ("=>", "↦") and in_lambda:
                # Only a function's arrow has two spellings, and no block opens after it.
                in_lambda -= 1
                word, plain = "=>", "↦"
            elif word in (".", "$") and text[stop : stop + 1].isspace() and (gap or before == "("):
                plain = word = "·" if word == "." else "<|"
        if not gap and before and _touches(before, plain):
            word = GLUE + word
        tokens.append(Token(word, plain, start, stop, start - line, starts_line))
        before = plain
    return tokens


def _touches(before: str, word: str) -> bool:
    """Whether it may matter that no space parts the two."""
    if before in BRACKETS or word in CLOSING:
        return False
    if word in BRACKETS:
        if before in _FREE:
            # `f^[n]`, `→[R]` and `≡[n]` are tokens.
            return word == "[" and before in ("^", "→", "≡", "%", "-", "<", "≤")
        return before not in _BEFORE_BRACKETS
    return not (before in _FREE or word in _FREE)
