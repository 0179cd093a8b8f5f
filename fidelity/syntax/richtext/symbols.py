"""Characters in fonts that draw something other than their code says."""

from __future__ import annotations

_PRIVATE = 0xF000
_FONTS = ("symbol", "wingdings", "wingdings 2", "wingdings 3", "webdings", "zapfdingbats", "mt extra")

# Adobe's Symbol encoding from 0x20 and from 0xA1, without the pieces of large brackets.
_SYMBOL = dict(
    enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x20)
) | dict(enumerate("ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xA1))
_WINGDINGS = {0x20: " ", 0x4A: "☺", 0x4C: "☹", 0xA8: "☐", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑"}
_KNOWN = {"symbol": _SYMBOL, "wingdings": _WINGDINGS}


def is_symbol_font(font: str) -> bool:
    return font.lower() in _FONTS


def as_drawn(text: str, font: str) -> str:
    """The text in Unicode. A sign that has no known equal keeps a private code, which only its font explains."""
    known = _KNOWN.get(font.lower(), {0x20: " "})
    codes = (code - _PRIVATE if _PRIVATE <= code < _PRIVATE + 256 else code for code in map(ord, text))
    return "".join(known.get(code) or chr(code + _PRIVATE if 0x20 < code < 256 else code) for code in codes)


def is_private(text: str) -> bool:
    return any(_PRIVATE <= ord(character) < _PRIVATE + 256 for character in text)
