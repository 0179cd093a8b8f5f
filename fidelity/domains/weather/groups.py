"""The groups of a report, and what a forecaster calls each. They are named, never decoded."""

from __future__ import annotations

from functools import cache

from fidelity.syntax.patterns import compiled
from fidelity.syntax.stretches import squeezed
from fidelity.tree import Kind, Node, Value

PERIOD = r"\d{4}/\d{4}"
WIND = r"E?(?:\d{3}|VRB|///)(?:P?\d{2,3}|//)(?:GP?\d{2,3})?(?:KTS?|MPS|KMH)"
MODIFIER = r"AMD|COR|RTD|CC[A-Z]"

_PHENOMENA = r"(?:MI|PR|BC|DR|BL|SH|TS|FZ|DZ|RA|SN|SG|IC|PL|GR|GS|UP|BR|FG|FU|VA|DU|SA|HZ|PY|PO|SQ|FC|SS|DS){1,6}+"
_MILES = r"(?:\d\s++\d/\d\d?|\d\d?(?:/\d\d?)?)"

# The first row that fits a whole group names it.
_BODY = {
    "wind": rf"{WIND}|/////",
    "cloud": r"(?:FEW|SCT|BKN|OVC|///)(?:\d{3}|///)(?:CB|TCU|///)?|///(?:CB|TCU)|SKC|CLR|NSC|NCD",
    "visibility": rf"[MP]?{_MILES}SM|\d{{4}}(?:NDV)?|\d\d?KM|////(?:SM)?",
    "temperature and dew point": r"(?:M?\d\d|//)/(?:M?\d\d|//)?",
    "altimeter": r"A(?:\d{4}|////)",
    "QNH": r"Q(?:\d{4}|////)|QNH\d{4}(?:INS)?",
    "weather": rf"[-+]?(?:VC)?{_PHENOMENA}|NSW|//",
    "CAVOK": r"CAVOK",
    "modifier": rf"AUTO|NIL|CNL|{MODIFIER}",
    "variable wind direction": r"\d{3}V\d{3}",
    "trend": r"NOSIG",
    "period": PERIOD,
    "vertical visibility": r"VV(?:\d{3}|///)",
    "minimum visibility": r"\d{4}(?:[NS][EW]?|[EW])",
    "runway state": r"R\d\d[LCR]?/(?:[\d/]{6}|CLRD[\d/]{2})|\d\d(?:[\d/]{6}|CLRD[\d/]{2})|(?:R/)?SNOCLO",
    "runway visual range": r"R\d\d[LCR]?/[\dMPV/]{4,12}(?:FT)?/?[UDN]?",
    "recent weather": rf"RE(?:{_PHENOMENA}|//)",
    "wind shear": r"WS\d{3}/\d{5,6}KT|WS\s++(?:ALL\s++RWY|R(?:WY)?\d\d[LCR]?)",
    "maximum temperature": r"TXM?\d\d/\d{2,4}Z",
    "minimum temperature": r"TNM?\d\d/\d{2,4}Z",
    "temperature": r"TM?\d\d/\d{2,4}Z",
    "sea state": r"W(?:M?\d\d|//)/[SH][\d/]{1,3}",
    "time of change": r"(?:FM|TL|AT)\d{4}",
    "icing": r"6\d{5}",
    "turbulence": r"5\d{5}",
    "colour state": r"(?:BLACK)?(?:BLU\+?|WHT|GRN|YLO[12]?|AMB|RED)",
    "maintenance indicator": r"\$",
}
_REMARKS = {
    "station type": r"A[O0][12]A?",
    "sea-level pressure": r"SLP(?:\d{3}|NO|///)",
    "hourly temperature and dew point": r"T[01]\d{3}(?:[01]\d{3})?",
    "hourly precipitation": r"P(?:\d{4}|////)",
    "6-hour maximum temperature": r"1[01]\d{3}",
    "6-hour minimum temperature": r"2[01]\d{3}",
    "24-hour temperature extremes": r"4[01]\d{3}[01]\d{3}",
    "snow depth": r"4/\d{3}",
    "pressure tendency": r"5[0-8]\d{3}|PRES[RF]R",
    "3- or 6-hour precipitation": r"6(?:\d{4}|////)",
    "24-hour precipitation": r"7(?:\d{4}|////)",
    "cloud types": r"8/[\d/]{3}|(?:(?:CI|CC|CS|AC|AS|NS|SC|ST|SF|CU|CF|CB|TCU)\d){1,6}+",
    "ice accretion": r"I[136]\d{3}",
    "peak wind": r"PK\s++WND\s++\d{5,6}/\d{2,4}",
    "wind shift": r"WSHFT\s++\d{2,4}",
    "visibility": rf"(?:(?:TWR|SFC)\s++)?VIS\s++M?{_MILES}(?:V{_MILES})?",
    "ceiling": r"CIG\s++\d{3}(?:V\d{3})?",
    "lightning": r"LTG(?:IC|CC|CG|CA){0,4}+",
    "weather began or ended": rf"(?:{_PHENOMENA}(?:[BE]\d\d(?:\d\d)?){{1,12}}+){{1,8}}+",
    "sensor status": r"(?:RVR|PWI|P|FZRA|TS|VIS|CHI)NO",
    "QFE": r"QFE\d{3,4}(?:[./]\d{1,4})?",
    "wind": WIND,
    "maintenance indicator": r"\$",
}

ANY_GROUP = "|".join([*_BODY.values(), *_REMARKS.values()])


@cache
def kind_of(name: str) -> Kind:
    """All are of one family, so that a mistyped group takes the place of the sound one."""
    return Kind(name, "essential", family="group")


class _Table:
    def __init__(self, rows: dict[str, str], otherwise: str) -> None:
        # An empty group at a row's end tells which row fits, and costs nothing in those that do not.
        self._pattern = compiled(rf"(?=\S)(?:{'|'.join(f'(?:{row})()' for row in rows.values())}|\S++)(?!\S)")
        self._kinds = [kind_of(name) for name in (otherwise, *rows)]

    def read(self, text: str, start: int, end: int) -> list[Node]:
        kinds = self._kinds
        return [
            Value(kinds[match.lastindex or 0], squeezed(match[0]), match.start(), match.end())
            for match in self._pattern.finditer(text, start, end)
        ]


BODY = _Table(_BODY, "group")
REMARKS = _Table(_REMARKS, "word")
