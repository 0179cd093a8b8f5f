"""The tokens of a line of music, and what its lengths and bar lines say."""

import re
from fractions import Fraction

from fidelity.domains.musicsheet.abc import fields
from fidelity.domains.musicsheet.model import BarLine
from fidelity.syntax.patterns import compiled

_LENGTH = r"[0-9]{0,4}(?:/[1-9][0-9]{0,3}|/{1,8})?"
TOKEN = compiled(
    rf"""[ \t`$\\\xa0]*+(?:
    (?P<note>(?P<accidental>{fields.ACCIDENTAL})?(?P<letter>[A-Ga-g][,']{{0,9}})(?P<length>{_LENGTH}))
    |(?P<field>\[[A-Za-z]:[^\]\[]*+\])
    |(?P<bar>(?P<line>\.?(?:\[\|\]|:*+\[?\|[|:]*+(?:\][|:]*+)?|::++)|\[(?=[0-9]))
        (?P<ending>[0-9]{{1,2}}(?:[-,][0-9]{{1,2}}){{0,9}})?)
    |(?P<quoted>"(?:[^"\\]|\\.)*+")
    |(?P<rest>[zx]{_LENGTH})
    |(?P<tuplet>\([1-9][0-9]?(?::[0-9]{{0,2}}){{0,2}})
    |(?P<slur>\.?\([,']?|\))
    |(?P<tie>\.?-)
    |(?P<broken>>{{1,3}}|<{{1,3}})
    |(?P<chord>\[)
    |(?P<chord_end>\]{_LENGTH})
    |(?P<graces>\{{/?|\}})
    |(?P<named>![^!\s|]{{1,40}}!|\+[^+\s|]{{1,40}}\+)
    |(?P<bar_rest>[ZX][0-9]{{0,6}})
    |(?P<symbol>[.~H-Wh-w])
    |(?P<overlay>&)
    |(?P<spacing>y[0-9]{{0,3}}|!|\Z)
    |(?P<junk>"[^|]*+|.[^\sA-Ga-gz|"\[\](){{}}_^=!:]*+))""",
    re.VERBOSE,
)
_STYLES = {"||": "double", "|]": "final", "[|": "heavy-light", "[|]": "invisible"}


def factor_of(length: str) -> Fraction:
    above, slash, below = length.partition("/")
    divisor = (int(below) if below.isdigit() else 2 ** (len(below) + 1)) if slash else 1
    return Fraction(int(above or 1), divisor)


def add_to_bar_line(line: BarLine, text: str, ending: str | None) -> None:
    if text[0] == ":":
        colons = len(text) - len(text.lstrip(":"))
        line.plays = colons + 1 if "|" in text else 2
    if text[-1] == ":":
        line.opens_repeat = True
        if text.endswith("|::"):
            line.style = "repeated more than once"
    if ":" not in text and text not in ("|", "["):
        line.style = _STYLES.get(text, text)
    if ending:
        line.ending = ",".join(filter(None, (line.ending[:200], *map(_passes, ending.split(",")))))


def _passes(span: str) -> str:
    """The passes `1-3` as `1,2,3`."""
    first, *others = map(int, span.split("-"))
    return ",".join(map(str, range(first, others[0] + 1))) if len(others) == 1 and first < others[0] else span
