"""One spelling for each number, so that numbers compare exactly, as strings."""

from __future__ import annotations

import re

from fidelity.tree.twins import twinned

_DECIMAL = re.compile(r"([-+]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([-+]?[0-9]{1,15}))?")
_is_plain = re.compile(r"-?(?:[1-9][0-9]{0,24}+|0)(?:\.[0-9]{0,24}+)?").fullmatch

# Longer numbers keep an exponent, so that 1e999999999 is never written out.
_LONGEST_PLAIN = 60


@twinned
def canonical_number(text: str) -> str | None:
    """`+01.50` as `1.5` and `12e2` as `1200`; None if the text is no decimal number."""
    if _is_plain(text):
        if text[-1] > "0":
            return text
        if "." in text:
            text = text.rstrip("0").rstrip(".")
        return "0" if text == "-0" else text
    match = _DECIMAL.fullmatch(text)
    if match is None:
        return None
    sign, whole, fraction, exponent = match.groups("")
    if sign == "+":
        sign = ""
    if exponent or len(text) >= _LONGEST_PLAIN:
        return _from_digits(sign, whole + fraction, int(exponent or 0) - len(fraction))
    whole, fraction = whole.lstrip("0"), fraction.rstrip("0")
    if fraction:
        return f"{sign}{whole or 0}.{fraction}"
    return sign + whole if whole else "0"


def _from_digits(sign: str, digits: str, exponent: int) -> str:
    significant = digits.rstrip("0")
    exponent += len(digits) - len(significant)
    digits = significant.lstrip("0")
    if not digits:
        return "0"
    if max(len(digits) + exponent, len(digits), -exponent) > _LONGEST_PLAIN:
        return f"{sign}{digits}e{exponent}"
    if exponent >= 0:
        return sign + digits + "0" * exponent
    digits = digits.rjust(1 - exponent, "0")
    return f"{sign}{digits[:exponent]}.{digits[exponent:]}"
