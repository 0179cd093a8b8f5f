"""Header fields: addresses, dates, parameters and plain words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from urllib.parse import unquote_to_bytes

from fidelity.domains.emails.encodings import characters, codec_of, decoded_words
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Text, Value

HEADER = Kind("header")
SUBJECT = Kind("subject", "essential")
DATE = Kind("date", "essential")
ADDRESSES = Kind("addresses", "essential")
ADDRESS = Kind("address", "essential")
TRACE = Kind("trace", ordered=True)
COMMENT = Kind("comment", "remark", loose=True)

FIELD_NAME = r"[!-9;-~]++"
ONCE = frozenset(("date", "from", "sender", "reply-to", "subject", "message-id", "in-reply-to", "references"))

_TRACE = ("received", "x-received", "resent-")
_ADDRESS_FIELDS = frozenset(
    prefix + name for prefix in ("", "resent-") for name in ("from", "sender", "reply-to", "to", "cc", "bcc")
)
_QUOTED = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = r"\((?:[^()\\]++|\\.|\([^()]*+\))*+\)"
# A quote or a comment that never closes takes the rest, so that it is looked for only once.
_TOKEN = compiled(
    rf'{_QUOTED}|{_COMMENT}|<[^<>]*+>|\[[^\[\]]*+\]|=\?[^?\s]++\?.\?[^?]*+\?=|[^"(<\[,:;]++|["(].*|.', re.S
)
_PLAIN_ADDRESS = compiled(r"(?:([\w -]*+)<([\w.+-]++@)([\w.-]++)>|([\w.+-]++@)([\w.-]++))").fullmatch
_IS_QUOTED = compiled(_QUOTED, re.DOTALL).fullmatch
_ESCAPE = compiled(r"\\(.)", re.DOTALL)
_PARAMETER = compiled(rf'(?:{_QUOTED}|[^;"]++|".*)++', re.DOTALL)
_COMMENTED = compiled(rf'((?:{_QUOTED}|[^"(\s]++|\s++(?!\())*+)\s++({_COMMENT})').fullmatch
_SECTION = compiled(r"([^*]++)\*(?:([0-9]{1,4})(\*)?)?").fullmatch
_DATE = compiled(
    r"(?:([a-z]{3}) ?, ?)?([0-9]{1,2}) ([a-z]{3}) ([0-9]{4}|[0-9]{2}) ([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?"
    r"(?: ([-+][0-9]{4}|[a-z]{1,5}))?"
).fullmatch
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ZONES = dict.fromkeys(("ut", "utc", "gmt", "z"), "+0000") | {
    f"{zone}{season}t": f"-0{hours - saved}00"
    for hours, zone in enumerate("ecmp", 5)
    for saved, season in enumerate("sd")
}


@dataclass(slots=True)
class Field:
    """name: in lower case. value: all that follows the colon, still folded."""

    name: str
    value: str
    start: int
    end: int


def header_nodes(fields: Sequence[Field]) -> list[Node]:
    nodes: list[Node] = []
    traces: dict[str, list[Node]] = {}
    seen: dict[str, int] = {}
    for each in fields:
        name = each.name
        if name.startswith(_TRACE):
            traces.setdefault(name, []).extend(_field_nodes(each, None))
        elif name == "mime-version" and (version := without_comment(each.value.strip()))[0] == "1.0":
            if version[1]:
                nodes.append(Text(COMMENT, version[1], each.start, each.end, title="MIME-Version"))
        else:
            # Of a field that may stand only once, readers take the first.
            if name in ONCE:
                seen[name] = seen.get(name, 0) + 1
                name = f"{name} #{seen[name]}" if seen[name] > 1 else name
            nodes += _field_nodes(each, name)
    for name, hops in traces.items():
        for number, hop in enumerate(hops, 1):
            hop.title = f"{hop.title} {number}"
        nodes.append(Group(TRACE, hops, hops[0].start, hops[-1].end, name, title=""))
    return nodes


def _field_nodes(field: Field, name: str | None) -> list[Node]:
    """What a field says, under a name that tells it from an earlier field of its kind. A hop has none."""
    value, start, end = field.value, field.start, field.end
    title = (name or field.name).title().replace("-Id", "-ID")
    if field.name in _ADDRESS_FIELDS:
        return [Group(ADDRESSES, _addresses(value, max(end - len(value), start)), start, end, name, title=title)]
    if field.name in ("date", "resent-date"):
        written, comment = without_comment(" ".join(value.split()))
        nodes: list[Node] = [Value(DATE, written, start, end, name, _moment(written) or written, title)]
        return [*nodes, Text(COMMENT, comment, start, end, title=f"{title} comment")] if comment else nodes
    if field.name in ("references", "in-reply-to"):
        value = value.replace("><", "> <")
    kind = SUBJECT if field.name == "subject" else HEADER
    return [Text(kind, decoded_words(value.replace("\n", "")), start, end, name, title=title)]


def without_comment(value: str) -> tuple[str, str]:
    """The value, and the comment in brackets at its end."""
    match = _COMMENTED(value) if value.endswith(")") else None
    return (match[1], match[2]) if match else (value, "")


def _moment(written: str) -> str | None:
    """The local time and its offset. None if it is no date, or the day of the week is wrong."""
    match = _DATE(written.lower())
    if not match:
        return None
    weekday, day, month, year, hour, minute, second, zone = match.groups("")
    century = 0 if len(year) == 4 else 2000 if year < "50" else 1900
    try:
        when = date(century + int(year), _MONTHS.index(month) + 1, int(day))
    except ValueError:
        return None
    if weekday and weekday != _DAYS[when.weekday()]:
        return None
    return f"{when} {hour:0>2}:{minute}:{second or '00'} {_ZONES.get(zone, zone)}"


def _addresses(value: str, offset: int) -> list[Node]:
    """The mailboxes of a list, and its named groups of mailboxes."""
    if _PLAIN_ADDRESS(written := value.lstrip(" ")):
        return [_mailbox([written], "", offset + len(value) - len(written), offset + len(value))]
    nodes: list[Node] = []
    group: tuple[str, int, list[Node]] | None = None
    for tokens, start, end, closer in _entries(value.replace("\n", " ")):
        if closer == ":" and group is None:
            group = _phrase(tokens), offset + start, []
            continue
        if tokens:
            # Readers disagree on a `:` or `;` that bounds no group, so it stays.
            stray = closer if closer == ":" or (closer == ";" and not group) else ""
            (group[2] if group else nodes).append(_mailbox(tokens, stray, offset + start, offset + end))
        if group and closer in (";", ""):
            nodes.append(Group(ADDRESSES, group[2], group[1], offset + end + len(closer), group[0]))
            group = None
    return nodes


def _entries(value: str) -> Iterator[tuple[list[str], int, int, str]]:
    """The tokens between separators, their offsets, and the separator after them."""
    tokens: list[str] = []
    start = end = 0
    for token in (*_TOKEN.findall(value), ""):
        if token in (",", ":", ";", ""):
            written = value[start:end].lstrip()
            yield tokens if written else [], end - len(written), end, token
            tokens, start = [], end + len(token)
        else:
            tokens.append(token)
        end += len(token)


def _mailbox(tokens: list[str], stray: str, start: int, end: int) -> Node:
    shown = " ".join("".join(tokens).split()) + stray
    if plain := _PLAIN_ADDRESS(shown):
        name, address = (plain[1] or "").strip(), (plain[2] or plain[4]) + (plain[3] or plain[5]).lower()
    else:
        comments = [token for token in tokens if token[0] + token[-1] == "()"]
        words = [token for token in tokens if token[0] + token[-1] != "()"]
        angled = [token for token in words if token[0] + token[-1] == "<>"]
        if angled:
            address, name = angled[-1][1:-1], _phrase([token for token in tokens if [token] != angled])
        else:
            # The old form of a name is a comment after the address.
            address, name = "".join(words), _phrase([f"{comment[1:-1]} " for comment in comments])
        local, at, domain = " ".join(address.split()).rpartition("@")
        address = local + at + (domain.lower() if at else domain) + stray
    meaning = f"{name} <{address}>" if name else address
    return Value(ADDRESS, decoded_words(shown), start, end, None, meaning, address or name)


def _phrase(tokens: list[str]) -> str:
    return " ".join(decoded_words("".join(map(_unquoted, tokens))).split())


def _unquoted(text: str) -> str:
    if text[:1] != '"' or not _IS_QUOTED(text):
        return text
    return _ESCAPE.sub(r"\1", text[1:-1]) if "\\" in text else text[1:-1]


def parameters(value: str) -> tuple[str, dict[str, str], list[str]]:
    """The main value of a MIME field, its parameters with their sections (RFC 2231) joined, and its comments."""
    found: dict[str, str] = {}
    sections: dict[str, dict[int, tuple[str, bool]]] = {}
    first, *others = _PARAMETER.findall(" " + value.replace("\n", ""))
    main, comment = without_comment(first.strip())
    comments = [comment] if comment else []
    for index, piece in enumerate(others, 1):
        piece, comment = without_comment(piece.strip())
        if comment:
            comments.append(comment)
        name, _, written = piece.partition("=")
        name, written = name.strip().lower(), _unquoted(written.strip())
        section = "*" in name and _SECTION(name)
        if section and (number := int(section[2] or 0)) not in sections.setdefault(section[1], {}):
            sections[section[1]][number] = written, bool(section[3]) or not section[2]
        elif piece and found.setdefault(name, written) != written:
            found[f"{name} #{index}"] = written
    for name, numbered in sections.items():
        joined = _joined([numbered[number] for number in sorted(numbered)])
        if sorted(numbered) != list(range(len(numbered))):
            name += "*" + ",".join(map(str, sorted(numbered)))
        # A plain spelling beside it is for older readers.
        if name in found and decoded_words(found[name]) != joined:
            found[f"plain {name}"] = found[name]
        found[name] = joined
    return main.lower(), found, comments


def _joined(sections: list[tuple[str, bool]]) -> str:
    """The text of a parameter from its sections, each with whether it is encoded."""
    (first, is_encoded), codec, label = sections[0], None, ""
    if is_encoded and first.count("'") >= 2:
        charset, _, first = first.split("'", 2)
        codec = codec_of(charset)
        label = f"{charset}''" if charset and not codec else ""
    sections = [(first, is_encoded), *sections[1:]]
    data = b"".join(unquote_to_bytes(text) if encoded else text.encode() for text, encoded in sections)
    return label + characters(data, codec)
