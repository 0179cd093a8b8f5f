"""ANSEL (ANSI Z39.47) with GEDCOM's additions, for which Python has no codec."""

import re

# From 0xA1. A byte with no meaning, here a dot, stays as in Latin-1.
_SIGNS = "ŁØĐÞÆŒʹ·♭®±ƠƯʼ.ʻłøđþæœʺı£ð.ơư□■°ℓ℗©♯¿¡......eoß"
# From 0xE0.
_ACCENTS = (
    "\u0309\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030c\u030a\ufe20\ufe21\u0315\u030b\u0310"
    "\u0327\u0328\u0323\u0324\u0325\u0333\u0332\u0326\u031c\u032e\ufe22\ufe23\u0338.\u0313"
)
_CHARACTERS = {
    byte: sign
    for first, signs in ((0xA1, _SIGNS), (0xE0, _ACCENTS))
    for byte, sign in enumerate(signs, first)
    if sign != "."
}


def from_ansel(data: bytes) -> str:
    """An accent stands before its letter there, and after it in Unicode."""
    return re.sub(rb"([\xe0-\xfe]++)([^\r\n]?)", rb"\2\1", data).decode("latin-1").translate(_CHARACTERS)
