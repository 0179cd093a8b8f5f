"""Lean's tokens, each in one spelling.

A file may declare any run of symbols a token, and may ask that no space stand beside it: `a[i]` is an element and
`a [i]` an application. So spacing is free only around the symbols listed here. Elsewhere, a word shows what it touches.
"""

from __future__ import annotations

import re
from itertools import accumulate, compress
from operator import not_

from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import word_set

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
_NAME = rf"{_PART}(?:\.{_PART})*+"
_RAW = "|".join(rf'{"#" * count}"(?s:.*?)(?:"{"#" * count}|\Z)' for count in range(9))
#: In `s!"{f "x"}"`, a string may stand between the braces.
_INTERPOLATED = r'"(?<=!")(?:[^"\\{]++|\\(?s:.)|\{(?:[^"{}]++|"(?:[^"\\\n]++|\\.)*+")*+\}|\{)*+"?+'
# Each choice starts with its own character, which lets a search skip ahead.
LITERAL = (
    rf'r(?=[#"])(?<!\wr)(?:{_RAW})|{_INTERPOLATED}|"(?:[^"\\]++|\\(?s:.))*+"?+'
    r"|'(?<![\w']')(?:[^'\\\n]|\\[^\n][0-9a-fA-F]{0,4}+)'"
)
_ALONE = re.escape("".join([*BRACKETS, *CLOSING]))
# `$x:term` and `$xs*`, in a quotation, allow no spaces.
_ANTIQUOTATION = r"\$[\w']++(?::[\w.]++)?+\*?+"
# After a dot or a backtick, as in `.let`, a name is no keyword.
_TOKEN = compiled(
    rf"(?=\S)([{_ALONE};¬↑⇑λ]|{LITERAL}|[ℕℤℚℝ](?:\+|≥0∞?+|∞)|Type\*|Sort\*|[.`]?+{_NAME}(?:%(?=\s))?+"
    rf"|:=|,[*+]?+|[∀∃][!ᶠᵐᵉ]?+|⁻¹'?+|\x00\x01*+|{_ANTIQUOTATION}"
    r"|0[xX][0-9a-fA-F]++|(?<!\.)[0-9]++(?:\.[0-9]++)?+(?:[eE][-+]?+[0-9]++)?+|[0-9]++"
    rf"|\S[^\s{_LETTER}0-9{_ALONE},\"«:¬↑⇑λ∀∃∑∏∫\x00]*+(?:(?<=:):)?+)"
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
_RESPELT = frozenset((*_SPELLINGS, "fun", "|", "=>", "↦", ".", "$"))
#: In these commands, `x:term` and `ident*` allow no spaces.
_GRAMMAR = frozenset(("syntax", "macro", "elab", "notation"))
_FREE = INFIX | {";", "fun", "⁻¹", "⁻¹'"}
#: These start an argument, which needs a space before it.
_OPENERS = frozenset((*BRACKETS, "fun", "¬", "↑", "⇑", "∀", "∃"))
#: In `simp +arith`, the sign must touch the option.
_TAKE_OPTIONS = word_set("simp simp_all simpa dsimp decide grind norm_num")
#: After these, a bracket that touches is no index.
_BEFORE_BRACKETS = word_set(
    "by do then else if in at with from fun only using exact apply refine use show have let obtain rintro return rw "
    "rwa erw simp simpa dsimp simp_all simp_rw norm_num linarith nlinarith field_simp variable"
)


class Tokens:
    """Those of `text[start:end]`, as lists of one length.

    `text` is `source` with blanks for comments, and a NUL and then U+0001s for each doc comment.
    `words` are what is compared, `plains` the same without glue, and `gaps` the white space before each.
    """

    __slots__ = ("ends", "gaps", "plains", "starts", "text", "words")

    def __init__(self, text: str, source: str, start: int, end: int) -> None:
        parts = _TOKEN.split(text[start:end])
        offsets = list(accumulate(map(len, parts), initial=start))
        self.text = text
        self.gaps, self.plains, self.words = parts[:-1:2], parts[1::2], parts[1::2]
        self.starts, self.ends = offsets[1:-1:2], offsets[2::2]
        if text.find("\0", start, end) >= 0:
            for index in [index for index, word in enumerate(self.plains) if word[0] == "\0"]:
                self.plains[index] = "/--"
                self.words[index] = " ".join(source[self.starts[index] : self.ends[index]].split())
        if not _RESPELT.isdisjoint(self.plains):
            self._respell()
        self._glue()

    def is_bar(self, index: int) -> bool:
        """Whether it parts cases, as those of `|a|` do not."""
        words = self.words
        return words[index] == "|" and (index + 1 == len(words) or words[index + 1][0] != GLUE)

    def _respell(self) -> None:
        plains, lambdas = self.plains, 0
        for index in [index for index, word in enumerate(plains) if word in _RESPELT]:
            plain = word = _SPELLINGS.get(plains[index], plains[index])
            before = plains[index - 1] if index else ""
            if word == "fun":
                lambdas += 1
            elif word == "|" and before == "fun":
                lambdas -= 1
            elif word in ("=>", "↦") and lambdas:
                # Only a function's arrow has two spellings, and no block opens after it.
                lambdas -= 1
                word, plain = "=>", "↦"
            elif word in (".", "$") and self.text[self.ends[index]].isspace() and (self.gaps[index] or before == "("):
                plain = word = "·" if word == "." else "<|"
            plains[index], self.words[index] = plain, word

    def _glue(self) -> None:
        plains, words = self.plains, self.words
        bound = () if _GRAMMAR.isdisjoint(plains) else (":", "*", "+")
        for index in compress(range(1, len(plains)), map(not_, self.gaps[1:])):
            before, word = plains[index - 1], plains[index]
            if word in CLOSING or before in BRACKETS:
                continue
            if word in bound or _touches(before, word) or (before in "+-" and plains[index - 2] in _TAKE_OPTIONS):
                words[index] = GLUE + words[index]


def _touches(before: str, word: str) -> bool:
    """Whether it may matter that no space parts the two."""
    if word in _OPENERS:
        if before in _FREE:
            # `f^[n]`, `→[R]` and `≡[n]` are tokens.
            return word == "[" and before in ("^", "→", "≡", "%", "-", "<", "≤", "⁻¹")
        return before not in _BEFORE_BRACKETS
    return not (before in _FREE or word in _FREE)
