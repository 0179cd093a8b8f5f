"""The tokens of a line of music, and the numbers in them."""

import re
from fractions import Fraction
from functools import lru_cache

from fidelity.domains.musicsheet.abc import fields

_LENGTH = r"[0-9]{0,4}(?:/[1-9][0-9]{0,3}|/{1,8})?"
TOKEN = re.compile(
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


@lru_cache(maxsize=256)
def factor_of(length: str) -> Fraction:
    above, slash, below = length.partition("/")
    divisor = (int(below) if below.isdigit() else 2 ** (len(below) + 1)) if slash else 1
    return Fraction(int(above or 1), divisor)


def passes_of(span: str) -> str:
    """The passes `1-3` as `1,2,3`."""
    first, *others = map(int, span.split("-"))
    return ",".join(map(str, range(first, others[0] + 1))) if len(others) == 1 and first < others[0] else span
