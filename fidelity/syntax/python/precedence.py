"""Which parentheses matter.

This goes by the operators on either side, as the language reference ranks them, because
tree-sitter's trees do not: it reads `a ^ b & c` as `(a ^ b) & c`.
"""

from __future__ import annotations

from typing import NamedTuple

from fidelity.syntax.python.tokens import Token

_LOOSEST, _CONDITIONAL, _OR, _AND, _NOT, _COMPARISON, _BIT_OR, _BIT_XOR, _BIT_AND = range(9)
_SHIFT, _SUM, _PRODUCT, _SIGN, _POWER, _AWAIT, ATOM = range(9, 16)


class Binding(NamedTuple):
    """How tightly something binds, and how tightly its operands must, to need no parentheses."""

    own: int
    before: int
    after: int


#: An operand, or punctuation that only separates.
NEUTRAL = Binding(ATOM, _LOOSEST, _LOOSEST)
#: An attribute, a call or a subscript.
TRAILER = Binding(ATOM, ATOM, _LOOSEST)

_LEFT_TO_RIGHT = {_BIT_OR: "|", _BIT_XOR: "^", _BIT_AND: "&", _SHIFT: "<< >>", _SUM: "+ -", _PRODUCT: "* @ / // %"}
_CHAINED = {_OR: "or", _AND: "and", _COMPARISON: "< <= > >= == != <> in is not"}
_INFIX = {
    **{text: Binding(rank, rank, rank + 1) for rank, texts in _LEFT_TO_RIGHT.items() for text in texts.split()},
    **{text: Binding(rank, rank + 1, rank + 1) for rank, texts in _CHAINED.items() for text in texts.split()},
    "**": Binding(_POWER, _AWAIT, _SIGN),
    "if": Binding(_CONDITIONAL, _OR, _OR),
    "else": Binding(_CONDITIONAL, _OR, _CONDITIONAL),
    ":=": Binding(_LOOSEST, _LOOSEST, _LOOSEST),
    "as": Binding(_LOOSEST, _LOOSEST, _LOOSEST),
}
_PREFIX = {
    **dict.fromkeys("+-~", Binding(_SIGN, _LOOSEST, _SIGN)),
    "not": Binding(_NOT, _LOOSEST, _NOT),
    "await": Binding(_AWAIT, _LOOSEST, ATOM),
    "lambda": Binding(_CONDITIONAL, _LOOSEST, _LOOSEST),
    "yield": Binding(_LOOSEST, _LOOSEST, _LOOSEST),
}
_CLAUSES = frozenset(("if_clause", "for_in_clause", "for_statement"))


def binding_of(token: Token, after_operand: bool) -> Binding:
    if token.role in _CLAUSES:
        return NEUTRAL
    if token.role == "lambda" and token.text == ":":
        return Binding(ATOM, _LOOSEST, _CONDITIONAL)
    if token.role == "union_pattern" and token.text == "|":
        return Binding(_BIT_OR, _BIT_XOR, _BIT_XOR)  # a chain, as `or` is
    if after_operand or token.role in ("is not", "not in"):
        return _INFIX.get(token.text, NEUTRAL)
    return _PREFIX.get(token.text, NEUTRAL)
