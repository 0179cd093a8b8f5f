"""What each field means and how much it matters, in either format."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from fidelity.syntax.fields import FieldRule
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Number, Source, Text, Value, Verbatim, canonical_number

LOG = Kind("log")
CONTACT = Kind("contact", record=True)
ESSENTIAL = Kind("field", "essential")
ORDINARY = Kind("field")
STAMP = Kind("field", "remark")
TYPE = Kind("type", optional=True)
COMMENT = Kind("comment", "remark")


def _time(value: str) -> str:
    return value + "00" if len(value) == len("hhmm") else value


def _decimal(value: str) -> str | None:
    return None if "e" in value or "E" in value else canonical_number(value)


_EXACT = FieldRule(ORDINARY)
_TEXT = FieldRule(ORDINARY, form=Verbatim)


# Each pattern stands for the other station's field, and with `MY_` for the logger's own.
_NAMES, _RULES = zip(
    ("CALL|QSO_DATE(?:_OFF)?|BAND(?:_RX)?|(?:SUB)?MODE", FieldRule(ESSENTIAL, read=str.upper)),
    ("TIME_ON|TIME_OFF", FieldRule(ESSENTIAL, read=_time)),
    ("FREQ(?:_RX)?", FieldRule(ESSENTIAL, form=Number, read=_decimal)),
    (
        "AGE|[AK]_INDEX|ALTITUDE|ANT_AZ|ANT_EL|CQZ|ITUZ|CQ_ZONE|ITU_ZONE|DISTANCE|DXCC|FISTS(?:_CC)?|IOTA_ISLAND_ID"
        "|MAX_BURSTS|NR_BURSTS|NR_PINGS|[RT]X_PWR|SFI|[RS][RT]X|TEN_TEN|UKSMG",
        FieldRule(ORDINARY, form=Number, read=_decimal),
    ),
    (
        "STATION_CALLSIGN|OWNER_CALLSIGN|OPERATOR|CONTACTED_OP|EQ_CALL|GUEST_OP|GRIDSQUARE(?:_EXT)?|VUCC_GRIDS"
        "|(?:[A-Z]+_)?QSL_(?:SENT|RCVD)(?:_VIA)?|[A-Z]+_QSO_(?:UP|DOWN)LOAD_STATUS|ANT_PATH|ARRL_SECT|CNTY|CONT"
        "|CONTEST_ID|DARC_DOK|FORCE_INIT|IOTA|LAT|LON|PFX|PROP_MODE|QSO_COMPLETE|QSO_RANDOM|REGION|SILENT_KEY"
        "|STATE|SWL|VE_PROV|(?:POTA|SOTA|WWFF)_REF",
        FieldRule(ORDINARY, read=str.upper),
    ),
    ("(?:ADDRESS|ANTENNA|CITY|COMMENT|COUNTRY|NAME|NOTES|QSLMSG(?:_RCVD)?|QTH|RIG|STREET)(?:_INTL)?", _TEXT),
    strict=True,
)
_KNOWN_NAME = compiled("(?:MY_)?(?:" + "|".join(f"({names})" for names in _NAMES) + ")")
_is_definition = compiled(r"USERDEF[0-9]*").fullmatch


def rule_of(name: str) -> FieldRule:
    known = _KNOWN_NAME.fullmatch(name)
    like = _RULES[known.lastindex - 1] if known and known.lastindex else _EXACT
    return FieldRule(like.kind, name, like.form, like.read)


def may_hold_markup(name: str) -> bool:
    return rule_of(name).read is None


def type_of(name: str, indicator: str, start: int, end: int) -> Node:
    """Writers may leave it out, except where it defines a field."""
    return Value(ORDINARY if _is_definition(name) else TYPE, indicator.upper(), start, end, f"{name} type")


def comment(text: str, start: int, end: int, name: str | None = None) -> Node:
    return Text(COMMENT, text, start, end, name)


def by_name(fields: Sequence[Node]) -> dict[str | None, str]:
    return {field.name: field.meaning for field in fields}


def key_of(named: Mapping[str | None, str]) -> str | None:
    call, day, time = named.get("CALL"), named.get("QSO_DATE", ""), named.get("TIME_ON", "")
    day, time = day and f" {day[:4]}-{day[4:6]}-{day[6:]}", time and f" {time[:2]}:{time[2:4]}"
    return f"{call}{day}{time}" if call else f"{day}{time}"[1:] or None


def contact(source: Source, fields: Sequence[Node], start: int, end: int) -> Node:
    named = by_name(fields)
    node = Group(CONTACT, fields, start, end, key=key_of(named))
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
