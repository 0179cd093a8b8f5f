"""Number formats, which also say whether a number is a date."""

from __future__ import annotations

import re
from datetime import date, timedelta
from typing import NamedTuple

from fidelity.syntax.dates import spell_moment, spell_time
from fidelity.syntax.office import Element, children
from fidelity.syntax.patterns import compiled

# ECMA-376 part 1, 18.8.30. The currencies and the short dates follow the reader's locale; these are the US forms.
_BUILT_IN = {
    "0": "General",
    "1": "0",
    "2": "0.00",
    "3": "#,##0",
    "4": "#,##0.00",
    "5": "$#,##0_);($#,##0)",
    "6": "$#,##0_);[Red]($#,##0)",
    "7": "$#,##0.00_);($#,##0.00)",
    "8": "$#,##0.00_);[Red]($#,##0.00)",
    "9": "0%",
    "10": "0.00%",
    "11": "0.00E+00",
    "12": "# ?/?",
    "13": "# ??/??",
    "14": "m/d/yyyy",
    "15": "d-mmm-yy",
    "16": "d-mmm",
    "17": "mmm-yy",
    "18": "h:mm AM/PM",
    "19": "h:mm:ss AM/PM",
    "20": "h:mm",
    "21": "h:mm:ss",
    "22": "m/d/yyyy h:mm",
    "37": "#,##0_);(#,##0)",
    "38": "#,##0_);[Red](#,##0)",
    "39": "#,##0.00_);(#,##0.00)",
    "40": "#,##0.00_);[Red](#,##0.00)",
    "41": '_(* #,##0_);_(* (#,##0);_(* "-"_);_(@_)',
    "42": '_($* #,##0_);_($* (#,##0);_($* "-"_);_(@_)',
    "43": '_(* #,##0.00_);_(* (#,##0.00);_(* "-"??_);_(@_)',
    "44": '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)',
    "45": "mm:ss",
    "46": "[h]:mm:ss",
    "47": "mm:ss.0",
    "48": "##0.0E+0",
    "49": "@",
} | {str(number): f"yyyy/m/d [form {number}]" for number in (*range(27, 37), *range(50, 59))}
# How some programs write out the built-in short dates.
_SYNONYMS = {"mm-dd-yy": "m/d/yyyy", "m/d/yy h:mm": "m/d/yyyy h:mm", "mmss.0": "mm:ss.0"}
_PIECE = compiled(r'"([^"]*+)"?|\\(.)|\[\$([^\]-]*+)[^\]]*+\]?|_.|(\[[^\]]*+\]?|\*.|.)', re.DOTALL)
_CODE_LETTERS = frozenset("0#?.,%@;*_[abdeghmsyABDEGHMSY")
_NOT_CODE = compiled(r"\\.|\*.|\[(?![hms]+\])[^\]]*+\]?|general")
_DAY_IN_MS = 86_400_000
_LAST_SERIAL = 2_957_003  # the end of the year 9999, counted from 1904


class NumberFormat(NamedTuple):
    """code: as written. meaning: the same, however its literal parts are quoted; "" for General."""

    code: str = "General"
    meaning: str = ""
    has_date: bool = False
    has_time: bool = False


def read_formats(styles: Element | None) -> dict[str, NumberFormat]:
    """The number format of each cell style, by the style's number."""
    codes = _BUILT_IN | {
        each.get("numFmtId", ""): each.get("formatCode", "") for each in children(styles, "numFmts/numFmt")
    }
    used = [style.get("numFmtId", "0") for style in children(styles, "cellXfs/xf")]
    formats = {number: _read_format(codes.get(number, f"[form {number}]")) for number in set(used)}
    return {str(index): formats[number] for index, number in enumerate(used)}


def _read_format(code: str) -> NumberFormat:
    pieces = []
    for quoted, escaped, currency, plain in _PIECE.findall(code):
        pieces += [f"\\{each}" if each in _CODE_LETTERS else each for each in quoted + escaped + currency]
        pieces.append(plain.lower())
    meaning = "".join(pieces).removesuffix(";@")
    letters = set(_NOT_CODE.sub("", meaning))
    has_time = not letters.isdisjoint("hs")
    has_date = not letters.isdisjoint("dy") or ("m" in letters and not has_time)
    return NumberFormat(code, "" if meaning == "general" else _SYNONYMS.get(meaning, meaning), has_date, has_time)


def spell_serial(serial: float, number_format: NumberFormat, from_1904: bool) -> str | None:
    """The date or time that a number shows in this format, to the millisecond; None if it shows none."""
    if not (number_format.has_date or number_format.has_time) or not 0 <= serial < _LAST_SERIAL:
        return None
    seconds, fraction = divmod(round(serial * _DAY_IN_MS), 1000)
    days = seconds // 86_400
    if "[h" in number_format.meaning or not (days or (from_1904 and number_format.has_date)):
        return spell_time(seconds, f"{fraction:03}")
    if from_1904:
        day = date(1904, 1, 1) + timedelta(days)
    elif days == 60:
        return None  # 29 February 1900, which never was
    else:
        day = date(1899, 12, 30) + timedelta(days + (days < 60))
    return spell_moment(day, seconds % 86_400, f"{fraction:03}")
