"""What the `Content-` fields say of a part."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from fidelity.domains.emails.encodings import codec_of, decoded_words
from fidelity.domains.emails.headers import COMMENT, Field, header_nodes, parameters
from fidelity.syntax.slips import meant
from fidelity.tree import NOWHERE, Kind, Node, Text, Value

PROPERTY = Kind("property")
#: It says no more than the parts themselves do.
PLAIN_TYPE = Kind("plain type", "remark", family="property")
FILE_NAME = Kind("file name", "essential")
#: What marks a part as an attachment, so that its loss is critical even if it has no name.
ATTACHMENT = Kind("attachment", "essential", family="property")
#: We read past it, but other readers lose the part.
MISSPELLING = Kind("misspelling", "essential")

_MIME_FIELDS = ("content-type", "content-disposition", "content-transfer-encoding")
_TRANSFER_ENCODINGS = ("7bit", "8bit", "binary", "quoted-printable", "base64")
_TYPES = ("text/plain", "text/html", "message/rfc822")


@dataclass(slots=True)
class Part:
    """What a part's header says of its body, and the nodes of the part so far."""

    media_type: str
    start: int
    end: int
    #: No boundary marks its end, so blank lines there say nothing.
    is_last: bool = False
    declared_at: tuple[int, int] = NOWHERE, NOWHERE
    encoding: str = ""
    charset: str = ""
    boundary: str = ""
    flowed: bool = False
    delete_space: bool = False
    file_name: str = ""
    attached: bool = False
    nodes: list[Node] = field(default_factory=list)
    faults: list[tuple[str, str]] = field(default_factory=list)


def is_content_field(name: str) -> bool:
    return name[:8] == "content-" or ((name[:3] == "con" or "tent" in name) and meant(name, _MIME_FIELDS) != name)


def _respelt(part: Part, written: str, known: Collection[str], span: tuple[int, int]) -> str:
    word = meant(written, known)
    if word != written:
        part.nodes.append(Value(MISSPELLING, written, *span, f"misspelt {word}"))
    return word


def describe(part: Part, fields: Sequence[Field]) -> None:
    """Take from the fields how the body is to be read, and keep the rest of them as nodes."""
    others = []
    unread = set(_MIME_FIELDS)
    absent = unread - {each.name for each in fields}
    for each in fields:
        span = each.start, each.end
        role = each.name if each.name in unread else _respelt(part, each.name, absent & unread, span)
        if role not in unread:
            others.append(each)
            continue
        unread.remove(role)
        main, found, comments = parameters(each.value)
        prefix = ""
        if role == "content-type":
            part.declared_at = span
            _take_type(part, main, found)
        elif role == "content-disposition":
            part.attached |= main == "attachment"
            part.nodes.append(Value(ATTACHMENT if main == "attachment" else PROPERTY, main, *span, "disposition"))
            prefix = "disposition "
        elif not found and meant(main, _TRANSFER_ENCODINGS) in _TRANSFER_ENCODINGS:
            part.encoding = _respelt(part, main, _TRANSFER_ENCODINGS, span)
        else:
            others.append(each)
            continue
        for comment in comments:
            part.nodes.append(Text(COMMENT, comment, *span))
        for name, value in found.items():
            value = decoded_words(value)
            if name in ("name", "filename"):
                part.file_name = value if name == "filename" else part.file_name or value
                part.attached = True
                part.nodes.append(Value(FILE_NAME, value, *span, prefix + name, title=name))
            else:
                part.nodes.append(Value(PROPERTY, value, *span, prefix + name))
    if others:
        part.nodes += header_nodes(others)
    if part.attached and part.flowed:
        part.nodes.append(Value(PROPERTY, "flowed" + ", delsp" * part.delete_space, *part.declared_at, "format"))


def _take_type(part: Part, written: str, found: dict[str, str]) -> None:
    """Keep the media type, and take out of its parameters those that only say how the body is written."""
    span = part.declared_at
    media_type = _respelt(part, written, (*_TYPES, f"multipart/{written.partition('/')[2]}"), span)
    if media_type in (part.media_type, "multipart/mixed"):
        kind = PLAIN_TYPE
    else:
        kind = PROPERTY if media_type.startswith(("multipart/", "text/plain", "text/html")) else ATTACHMENT
    part.nodes.append(Value(kind, media_type, *span, "type"))
    part.media_type = media_type
    if media_type.startswith("multipart/"):
        names = () if "boundary" in found else found
        name = next((name for name in names if _respelt(part, name, ["boundary"], span) == "boundary"), "boundary")
        part.boundary = found.pop(name, "").rstrip()
    elif media_type.startswith("text/"):
        part.charset = found.get("charset", "")
        if codec_of(part.charset):
            del found["charset"]
        if found.get("format", "").lower() in ("flowed", "fixed"):
            part.flowed = found.pop("format").lower() == "flowed"
        if found.get("delsp", "").lower() in ("yes", "no"):
            part.delete_space = found.pop("delsp").lower() == "yes"
    if "charset" in found:
        found["charset"] = found["charset"].lower()
