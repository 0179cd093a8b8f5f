"""What each field means and how much it matters, in either format."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from fidelity.tree import Group, Kind, Node, Number, Source, Text, Value, Verbatim, canonical_number

LOG = Kind("log")
CONTACT = Kind("contact", record=True)
ESSENTIAL = Kind("field", "essential")
ORDINARY = Kind("field")
STAMP = Kind("field", "remark")
TYPE = Kind("type", optional=True)
COMMENT = Kind("comment", "remark")

#: Makes the node of a field from its value, its offsets and its name.
Maker = Callable[[str, int, int, str], Node]


def _exact(value: str, start: int, end: int, name: str) -> Node:
    return Value(ORDINARY, value, start, end, name, value)


def _text(value: str, start: int, end: int, name: str) -> Node:
    return Verbatim(ORDINARY, value, start, end, name)


def _time(value: str, start: int, end: int, name: str) -> Node:
    return Value(ESSENTIAL, value, start, end, name, value + "00" if len(value) == len("hhmm") else value)


def _code(kind: Kind) -> Maker:
    return lambda value, start, end, name: Value(kind, value, start, end, name, value.upper())


def _number(kind: Kind) -> Maker:
    def make(value: str, start: int, end: int, name: str) -> Node:
        meaning = None if "e" in value.lower() else canonical_number(value)
        return (Value if meaning is None else Number)(kind, value, start, end, name, meaning)

    return make


# Each pattern stands for the other station's field, and with `MY_` for the logger's own.
_NAMES, _MAKERS = zip(
    ("CALL|QSO_DATE(?:_OFF)?|BAND(?:_RX)?|(?:SUB)?MODE", _code(ESSENTIAL)),
    ("TIME_ON|TIME_OFF", _time),
    ("FREQ(?:_RX)?", _number(ESSENTIAL)),
    (
        "AGE|[AK]_INDEX|ALTITUDE|ANT_AZ|ANT_EL|CQZ|ITUZ|CQ_ZONE|ITU_ZONE|DISTANCE|DXCC|FISTS(?:_CC)?|IOTA_ISLAND_ID"
        "|MAX_BURSTS|NR_BURSTS|NR_PINGS|[RT]X_PWR|SFI|[RS][RT]X|TEN_TEN|UKSMG",
        _number(ORDINARY),
    ),
    (
        "STATION_CALLSIGN|OWNER_CALLSIGN|OPERATOR|CONTACTED_OP|EQ_CALL|GUEST_OP|GRIDSQUARE(?:_EXT)?|VUCC_GRIDS"
        "|(?:[A-Z]+_)?QSL_(?:SENT|RCVD)(?:_VIA)?|[A-Z]+_QSO_(?:UP|DOWN)LOAD_STATUS|ANT_PATH|ARRL_SECT|CNTY|CONT"
        "|CONTEST_ID|DARC_DOK|FORCE_INIT|IOTA|LAT|LON|PFX|PROP_MODE|QSO_COMPLETE|QSO_RANDOM|REGION|SILENT_KEY"
        "|STATE|SWL|VE_PROV|(?:POTA|SOTA|WWFF)_REF",
        _code(ORDINARY),
    ),
    ("(?:ADDRESS|ANTENNA|CITY|COMMENT|COUNTRY|NAME|NOTES|QSLMSG(?:_RCVD)?|QTH|RIG|STREET)(?:_INTL)?", _text),
    strict=True,
)
_KNOWN_NAME = re.compile("(?:MY_)?(?:" + "|".join(f"({names})" for names in _NAMES) + ")")
_is_definition = re.compile(r"USERDEF[0-9]*").fullmatch


def maker_of(name: str) -> Maker:
    known = _KNOWN_NAME.fullmatch(name)
    return _MAKERS[known.lastindex - 1] if known and known.lastindex else _exact


def may_hold_markup(name: str) -> bool:
    return maker_of(name) in (_text, _exact)


def type_of(name: str, indicator: str, start: int, end: int) -> Node:
    """Writers may leave it out, except where it defines a field."""
    return Value(ORDINARY if _is_definition(name) else TYPE, indicator.upper(), start, end, f"{name} type")


def comment(text: str, start: int, end: int, name: str | None = None) -> Node:
    return Text(COMMENT, text, start, end, name)


def contact(source: Source, fields: Sequence[Node], start: int, end: int) -> Node:
    named = {field.name: field.meaning for field in fields}
    call, day, time = named.get("CALL"), named.get("QSO_DATE", ""), named.get("TIME_ON", "")
    day, time = day and f" {day[:4]}-{day[4:6]}-{day[6:]}", time and f" {time[:2]}:{time[2:4]}"
    title = f"{call}{day}{time}" if call else f"{day}{time}"[1:]
    node = Group(CONTACT, fields, start, end, key=title or None)
    if len(named) < len(fields):
        seen = set()
        for field in fields:
            if field.name in seen and field.kind.name == "field":
                source.problem("repeated-field", f"the contact has {field.name} twice", node, (field.start, field.end))
            seen.add(field.name)
    return node


def header(nodes: Sequence[Node]) -> list[Node]:
    """Named values with no group around them, so that they count once however many files repeat them."""
    remarks = [node for node in nodes if node.kind is COMMENT]
    fields = [
        node.changed(kind=STAMP if node.kind.unit and "USERDEF" not in (node.name or "") else node.kind)
        for node in nodes
        if node.kind is not COMMENT
    ]
    for field in fields:
        field.title = field.name and f"header > {field.name}"
    if not remarks:
        return fields
    text = " ".join(remark.shown for remark in remarks)
    return [comment(text, remarks[0].start, remarks[-1].end, "header"), *fields]
