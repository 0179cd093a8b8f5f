"""Office maths (ECMA-376 part 1, 22.1) as one line of text, in the manner of TeX."""

from __future__ import annotations

import unicodedata

from fidelity.syntax.office import Element, attribute, child, local, value_of
from fidelity.syntax.patterns import compiled
from fidelity.syntax.richtext import kinds
from fidelity.tree import Value

_PREFIXES = {"sub": "_", "sup": "^", "lim": "", "deg": "", "num": "", "den": "", "mr": "\\row"}
_COMMANDS = {"f": "frac", "rad": "sqrt", "m": "matrix", "limLow": "under", "limUpp": "over", "borderBox": "boxed"}
_COMMANDS |= {"eqArr": "lines", "bar": "bar", "acc": "accent", "groupChr": "brace", "phant": "phantom", "sPre": "pre"}
_ALPHABETS = {"double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_SIGNS = {"nary": "∫", "acc": "\u0302", "groupChr": "⏟"}
_BRACED = ("rad", "m", "mr", "eqArr", "bar", "acc", "groupChr", "borderBox", "phant")
_PLAIN = str.maketrans(
    {"−": "-", "∗": "*", "⋅": "·", "∙": "·", "\u0302": "^", "\u0303": "~", "\u200b": None, "\u2061": None}
)

_TOKEN = compiled(r"\\(?:begin|end)\{\w*+\*?\}(?:\{[lcr|]++\})?|\\[A-Za-z]++|(?<=[0-9])\.[0-9]|.")
# TeX draws the parentheses of these without their being written.
_BRACKETED = compiled(r"matrix|binom|choose|pmod|array|\\lines|\\atop")
_FUNCTION = compiled(r"(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|log|ln|exp|lim|min|max|det|gcd|sup|inf")
_OPERATORS = dict(
    pair.split("=")
    for pair in (  # noqa: SIM905
        "times=× cdot=· div=÷ pm=± mp=∓ le=≤ leq=≤ ge=≥ geq=≥ ne=≠ neq=≠ approx=≈ sum=∑ prod=∏ int=∫ infty=∞ sqrt=√ "
        "frac=/ dfrac=/ tfrac=/ lt=< gt=> in=∈ notin=∉ subset=⊂ subseteq=⊆ cup=∪ cap=∩ to=→ rightarrow=→ equiv=≡ "
        "partial=∂ nabla=∇ forall=∀ exists=∃ neg=¬ propto=∝"
    ).split()
)
_TELLING = frozenset("+-=^_!%") | frozenset(_OPERATORS.values())


def equation(element: Element) -> Value:
    text = _linear(element).strip()
    return Value(kinds.EQUATION, text, meaning="".join(text.translate(_PLAIN).split()))


def _linear(element: Element) -> str:
    name = local(element)
    if name in ("t", "delText"):
        return element.text or ""
    if name.endswith("Pr"):
        return ""
    parts = [(local(each), _linear(each)) for each in element if not local(each).endswith("Pr")]
    settings = child(element, f"{name}Pr")
    if name == "d":
        opening, between, closing = (
            attribute(child(settings, f"{role}Chr"), "val", sign)
            for role, sign in (("beg", "("), ("sep", "|"), ("end", ")"))
        )
        return opening + between.join(text for _, text in parts) + closing
    if name in _BRACED:
        parts = [(role, f"{{{text}}}" if role == "e" else text) for role, text in parts]
    inner = "".join(text for _, text in parts)
    if name in _PREFIXES:
        return f"{_PREFIXES[name]}{{{inner}}}" if inner else ""
    if name == "r" and (alphabet := _ALPHABETS.get(value_of(settings, "scr"))):
        return "".join(f"\\{alphabet}{{{letter}}}" for letter in inner)
    if name == "del":
        return f"\\deleted{{{inner}}}"
    command = "lines" if value_of(settings, "type") == "noBar" else _COMMANDS.get(name)
    if name == "bar" and value_of(settings, "pos") != "top":
        command = "underline"
    sign = attribute(child(settings, "chr"), "val", _SIGNS[name]) if name in _SIGNS else ""
    return (f"\\{command}{' ' * inner[:1].isalpha()}" if command else "") + sign + inner


def outline(formula: str) -> str:
    """The letters, numbers, operators and parentheses of a formula in order, as both Office maths and TeX give them."""
    signs = []
    telling = _TELLING if _BRACKETED.search(formula) else _TELLING | {"(", ")"}
    for token in _TOKEN.findall(unicodedata.normalize("NFKC", formula.replace("\u0302", "")).translate(_PLAIN)):
        if not token.startswith("\\"):
            signs.append(token if token[-1].isalnum() or token in telling else "")
        elif _FUNCTION.fullmatch(token[1:]):
            signs.append(token[1:])
        else:
            signs.append(_OPERATORS.get(token[1:]) or _greek(token[1:].removeprefix("var")))
    # TeX writes the limit of a `lim` as a subscript.
    return "".join(signs).replace("lim_", "lim")


def _greek(name: str) -> str:
    case = "CAPITAL" if name[:1].isupper() else "SMALL"
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
    except KeyError:
        return ""
