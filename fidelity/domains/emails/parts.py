"""A message, and the MIME parts in it."""

from __future__ import annotations

import re
from binascii import a2b_qp, crc32
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise

from fidelity.domains.emails.boundaries import Delimiter, delimiters
from fidelity.domains.emails.encodings import characters, codec_of, decoded_words, from_base64, unflowed
from fidelity.domains.emails.headers import COMMENT, FIELD_NAME, Field, header_nodes, parameters, without_comment
from fidelity.syntax.embedded import Excerpt, read_embedded
from fidelity.tree import NOWHERE, Group, Kind, Node, Source, Text, Value, Verbatim
from fidelity.tree.decoding import composed

MESSAGE = Kind("message")
#: The fields that say who wrote what to whom. Those of transport would outweigh them many times.
HEADING = Kind("heading", record=True)
TRACE = Kind("trace", ordered=True)
PART = Kind("part")
PARTS = Kind("parts", ordered=True)
PROPERTY = Kind("property")
#: It says no more than the parts themselves do.
PLAIN_TYPE = Kind("plain type", "remark", family="property")
FILE_NAME = Kind("file name", "essential")
#: Text that is read as UTF-8 whatever its label says has the label compared instead.
CHARSET = Kind("charset", optional=True)
#: The line ends and the encoding of an attached text, which only base64 keeps exactly.
FORM = Kind("form", "essential", optional=True)
BODY = Kind("body")
ATTACHED_TEXT = Kind("attached text", "essential", family="body")
ATTACHED_DATA = Kind("attached data", "essential", ordered=True)
BLOCK = Kind("bytes", "essential", runs=True)

#: The line that starts a message in an mbox: a sender and a time, before a header.
ENVELOPE = rf"From (?:[^\n:]*+(?<=\d):\d\d.*+|\S*+[ \t]*+)\n(?=>?From |{FIELD_NAME}[ \t]*+:)"

# A line of base64.
_BLOCK_SIZE = 57
_ENVELOPE = re.compile(rf">?{ENVELOPE}")
_FIELD = re.compile(rf"({FIELD_NAME})[ \t]*+:(.*+(?:\n[ \t].*+)*+)\n?")
_STRAY_LINES = re.compile(rf"(?:(?!{FIELD_NAME}:).++\n){{1,3}}+(?=[A-Za-z][\w-]*+: )")
_ONCE = frozenset(("date", "from", "sender", "reply-to", "subject", "message-id", "in-reply-to", "references"))
_HEADING = _ONCE | {"to", "cc", "bcc"}
_TRACE = ("received", "x-received", "resent-")
_TRANSFER_ENCODINGS = ("7bit", "8bit", "binary", "quoted-printable", "base64")
_ESCAPED_FROM = re.compile(r"^>(?=>*+From )", re.MULTILINE)
_NOT_BASE64 = re.compile(r"^[A-Za-z0-9+/= \t]*+[^\n].*+", re.MULTILINE)
_PRINTABLE = bytes(range(32, 256)) + b"\t\n\r"


class Content(Verbatim):
    """escaped: the text with an mbox's `>From ` lines left as they are, or None if it is not from an mbox."""

    __slots__ = ("escaped",)

    escaped: str | None


@dataclass
class _Part:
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


class Reader:
    def __init__(self, source: Source, is_mbox: bool) -> None:
        self._source = source
        self._text = source.text
        self._is_mbox = is_mbox

    def stored_message(self, start: int, end: int) -> Node:
        """A message at the top of its file."""
        if envelope := _ENVELOPE.match(self._text, start, end):
            start = envelope.end()
        context = self._is_mbox, self._original(start, end)
        return self._source.record(start, end, partial(self._message, depth=0), context)

    @cached_property
    def _lines(self) -> list[bytes]:
        """The file's own lines, if it is not Unicode: its parts may then each have another charset."""
        data = self._source.data
        try:
            data.decode()
        except UnicodeDecodeError:
            is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff")) or data.count(0) > len(data) // 8
            return [] if is_wide else data.splitlines(keepends=True)
        return []

    def _original(self, start: int, end: int) -> bytes | None:
        """The bytes of these whole lines, where the file's text may not be the right reading of them."""
        if self._text.isascii() or not self._lines or self._text[start:end].isascii():
            return None
        first, last = (bisect_right(self._source.line_starts, offset) - 1 for offset in (start, end))
        lines = self._lines[first : last + 1]
        return b"".join(lines[:-1]) + b"".join(lines[-1:]).rstrip(b"\r\n")

    def _fields(self, start: int, end: int) -> tuple[list[Field], list[Node], int]:
        """The fields of a header, the lines among them that are none, and where the body starts."""
        text = self._text
        fields, strays = [], []
        while start < end and text[start] != "\n":
            if match := _FIELD.match(text, start, end):
                value = match[2]
                if not value.isascii() and (data := self._original(start, match.end(2))):
                    value = characters(data.replace(b"\r\n", b"\n"), None).partition(":")[2]
                fields.append(Field(match[1].lower(), value, start, match.end(2)))
            elif match := _STRAY_LINES.match(text, start, end):
                strays.append(self._source.raw(start, match.end(), "this is no header field"))
            else:
                self._source.problem("no-blank-line", "no blank line ends the header", at=(start, start + 1))
                return fields, strays, start
            start = match.end()
        return fields, strays, min(start + 1, end)

    def _message(self, start: int, end: int, depth: int) -> Node:
        fields, nodes, body = self._fields(start, end)
        nodes += _headers([each for each in fields if not each.name.startswith("content-")])
        found = {node.name: node for node in nodes}
        day = found["date"].meaning[:10] if "date" in found and found["date"].meaning[4:5] == "-" else ""
        title = f"{day} {found['subject'].shown if 'subject' in found else ''}".strip() or None
        own = [each for each in fields if each.name.startswith("content-")]
        part = self._part(own, _Part("text/plain", body, end, is_last=True), max(min(body, end - 1), start), depth)
        key = found["message-id"].meaning if "message-id" in found else None
        if heading := [node for node in nodes if node.name in _HEADING]:
            nodes = [Group(HEADING, heading, title=""), *(node for node in nodes if node.name not in _HEADING)]
        # One shape with attachments and without, so that the body stays in place when the last of them is lost.
        is_mixed = part.title == "mixed" and any(node.kind is PARTS for node in part.children)
        nodes += part.children if is_mixed else [Group(PARTS, [part], title="")]
        return Group(MESSAGE, nodes, start, end, key=key, title=title or "message")

    def _part(self, fields: list[Field], part: _Part, start: int, depth: int) -> Node:
        self._source.check_depth(depth)
        _describe(part, fields)
        title = part.file_name or part.media_type
        if part.media_type.startswith("multipart/") and self._multipart(part, depth):
            title = part.media_type.partition("/")[2]
        elif part.media_type in ("message/rfc822", "message/global"):
            self._enclosed(part, depth)
            title = part.file_name or "enclosed"
        elif part.media_type.startswith(("text/", "multipart/", "message/")) or "/" not in part.media_type:
            self._read_text(part, self._bytes(part, True))
            if not part.attached:
                title = {"text/plain": "body", "text/html": "HTML body"}.get(title, title)
        elif not _is_text(data := self._bytes(part, True)):
            part.nodes.append(_blocks(data, part.start, part.end))
        else:
            part.attached = True
            self._read_text(part, data)
        node = Group(PART, part.nodes, start, part.end, key=part.file_name or part.media_type, title=title)
        for code, message in part.faults:
            self._source.problem(code, message, node, (max(part.end - 1, 0), part.end))
        return node

    def _multipart(self, part: _Part, depth: int) -> bool:
        """Read the parts between the boundaries, if there are any."""
        text = self._text
        lines = delimiters(text, part.start, part.end, part.boundary)
        if all(line.misspelt for line in lines):
            part.faults.append(("boundary", "the multipart's boundary is not found"))
            part.nodes.append(Value(PROPERTY, part.boundary, *part.declared_at, "boundary"))
            if not lines:
                return False
        else:
            misspelt = [line for line in lines if line.misspelt]
            part.nodes += (self._source.raw(line.start, line.end, "the boundary is misspelt") for line in misspelt)
        if not lines[-1].closes:
            part.faults.append(("boundary", "the multipart is not closed"))
            lines.append(Delimiter(part.end, part.end, True, False))
        default = "message/rfc822" if part.media_type == "multipart/digest" else "text/plain"
        parts = []
        for before, after in pairwise(lines):
            if (start := before.end + 1) <= after.start:
                context = self._is_mbox, self._original(start, after.start), default, depth
                read = partial(self._inner_part, default, depth + 1)
                parts.append(self._source.record(start, after.start, read, context))
        part.nodes.append(Group(PARTS, parts, lines[0].start + 1, lines[-1].end, title=""))
        for name, start, end in (("preamble", part.start, lines[0].start), ("epilogue", lines[-1].end, part.end)):
            if text[start:end].strip():
                part.nodes.append(Text(COMMENT, self._unescaped(text[start:end]), start, end, name))
        return True

    def _inner_part(self, default_type: str, depth: int, start: int, end: int) -> Node:
        fields, strays, body = self._fields(start, end)
        return self._part(fields, _Part(default_type, body, end, nodes=strays), start, depth)

    def _enclosed(self, part: _Part, depth: int) -> None:
        start, end = part.start, part.end
        if part.encoding in ("base64", "quoted-printable"):

            def read(inner: Source) -> Group:
                return Group(PARTS, [Reader(inner, False)._message(0, len(inner.text) - 1, depth + 1)])

            excerpt = Excerpt([(characters(self._bytes(part, self._is_mbox), None), start, end)])
            part.nodes += read_embedded(self._source, excerpt, read)
        else:
            envelope = _ENVELOPE.match(self._text, start, end)
            part.nodes.append(self._message(envelope.end() if envelope else start, end, depth + 1))

    def _unescaped(self, text: str) -> str:
        return _ESCAPED_FROM.sub("", text) if self._is_mbox and ">From " in text else text

    def _bytes(self, part: _Part, unescape: bool) -> bytes:
        """The body with its transfer encoding undone."""
        written = self._text[part.start : part.end]
        if part.encoding == "base64":
            for line in _NOT_BASE64.finditer(self._text, part.start, part.end):
                part.nodes.append(self._source.raw(*line.span(), "this is not base64"))
            data, is_whole = from_base64(_NOT_BASE64.sub("", written))
            if not is_whole:
                part.faults.append(("base64", "the base64 ends within a group of four letters"))
            return data
        data = self._original(part.start, part.end) or written.encode()
        if part.encoding != "binary" or part.media_type.startswith("text/"):
            data = data.replace(b"\r\n", b"\n")
        if unescape and b">From " in data:
            data = self._unescaped(data.decode("latin-1")).encode("latin-1")
        return a2b_qp(data) if part.encoding == "quoted-printable" else data

    def _read_text(self, part: _Part, data: bytes) -> None:
        codec = codec_of(part.charset) if part.charset else "ascii"
        if not data.isascii() and _is_utf8(data):
            # An editor that saves the file as UTF-8 converts its 8-bit parts, and leaves their labels.
            is_literal = part.encoding not in ("base64", "quoted-printable")
            if codec in ("ascii", "utf-8") or is_literal:
                part.nodes.append(Value(CHARSET, part.charset or "none", *part.declared_at, "charset", codec or ""))
                codec = "utf-8"

        def read(data: bytes) -> str:
            text = characters(data, codec)
            if part.attached and part.encoding == "base64":
                part.nodes.append(_form(data, text, part.is_last))
            text = text.replace("\r\n", "\n")
            if part.attached:
                return text.rstrip("\n") if part.is_last else text
            text = unflowed(text, part.delete_space) if part.flowed else text
            # Transport may add or drop blanks at the end of a line, but a patch depends on them.
            if (" \n" in text or "\t\n" in text or text.endswith((" ", "\t"))) and "\n@@ -" not in f"\n{text}":
                text = "\n".join([line.rstrip(" \t") for line in text.split("\n")])
            return text.strip("\n")

        text = read(data)
        if text or part.attached:
            kind = ATTACHED_TEXT if part.attached else BODY
            content = Content(kind, text, min(part.start, part.end - 1), part.end, title="")
            has_escapes = self._is_mbox and self._text.find(">From ", part.start, part.end) >= 0
            content.escaped = read(self._bytes(part, False)) if has_escapes and part.encoding != "base64" else None
            part.nodes.append(content)


def _form(data: bytes, text: str, is_last: bool) -> Node:
    """What the bytes of an attached file say beyond its text."""
    returns = text.count("\r\n")
    style = "LF" if not returns else "CRLF" if returns == text.count("\n") else f"{returns} of them CRLF"
    if is_last:
        trailing = text[len(text.rstrip("\r\n")) :].count("\n")
        style += f", {trailing} at the end"
    style += ", not UTF-8" * (text.encode() != data) + ", not NFC" * (composed(text) != text)
    return Value(FORM, style, name="form")


def _blocks(data: bytes, start: int, end: int) -> Node:
    """Blocks let a change be located, and a file that is cut off lose its share."""
    scale = (end - start) / len(data)
    blocks = []
    for first in range(0, len(data), _BLOCK_SIZE):
        block = data[first : first + _BLOCK_SIZE]
        last = first + len(block)
        # Line breaks and padding make the place a little uncertain.
        left, right = max(start + int(first * scale) - 8, start), min(start + int(last * scale) + 8, end)
        shown = f"{len(block)} bytes, CRC {crc32(block):08x}"
        blocks.append(Value(BLOCK, shown, left, right, None, block.hex(), f"bytes {first + 1}-{last}"))
    return Group(ATTACHED_DATA, blocks, start, end, title="")


def _is_text(data: bytes) -> bool:
    return not data.translate(None, _PRINTABLE) and _is_utf8(data)


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _headers(fields: Sequence[Field]) -> list[Node]:
    nodes: list[Node] = []
    traces: dict[str, list[Node]] = {}
    seen: Counter[str] = Counter()
    for each in fields:
        name = each.name
        if name.startswith(_TRACE):
            traces.setdefault(name, []).extend(header_nodes(each, name))
        elif name == "mime-version" and (version := without_comment(each.value.strip()))[0] == "1.0":
            if version[1]:
                nodes.append(Text(COMMENT, version[1], each.start, each.end, title="MIME-Version"))
        else:
            # Of a field that may stand only once, readers take the first.
            if name in _ONCE:
                seen[name] += 1
                name = f"{name} #{seen[name]}" if seen[name] > 1 else name
            nodes += header_nodes(each, name)
    for name, trace in traces.items():
        hops = [node.changed(name=None, title=f"{node.title} {number}") for number, node in enumerate(trace, 1)]
        nodes.append(Group(TRACE, hops, hops[0].start, hops[-1].end, name, title=""))
    return nodes


def _describe(part: _Part, fields: Sequence[Field]) -> None:
    """Take from the fields how the body is to be read, and keep the rest of them as nodes."""
    others = []
    seen = set()
    for each in fields:
        if each.name in seen or each.name not in ("content-type", "content-disposition", "content-transfer-encoding"):
            others.append(each)
            continue
        seen.add(each.name)
        main, found, comments = parameters(each.value)
        span = each.start, each.end
        prefix = ""
        if each.name == "content-type":
            part.nodes.append(
                Value(PLAIN_TYPE if main in (part.media_type, "multipart/mixed") else PROPERTY, main, *span, "type")
            )
            part.media_type, part.declared_at = main, span
            _take_plumbing(part, found)
        elif each.name == "content-disposition":
            part.attached |= main == "attachment"
            part.nodes.append(Value(PROPERTY, main, *span, "disposition"))
            prefix = "disposition "
        elif main in _TRANSFER_ENCODINGS and not found:
            part.encoding = main
        else:
            others.append(each)
            continue
        part.nodes += (Text(COMMENT, comment, *span) for comment in comments)
        for name, value in found.items():
            value = decoded_words(value)
            if name in ("name", "filename"):
                part.file_name = value if name == "filename" else part.file_name or value
                part.attached = True
                part.nodes.append(Value(FILE_NAME, value, *span, prefix + name, title=name))
            else:
                part.nodes.append(Value(PROPERTY, value, *span, prefix + name))
    part.nodes += _headers(others)
    if part.attached and part.flowed:
        part.nodes.append(Value(PROPERTY, "flowed" + ", delsp" * part.delete_space, *part.declared_at, "format"))


def _take_plumbing(part: _Part, found: dict[str, str]) -> None:
    """Take out of a type's parameters those that only say how the body is written."""
    if part.media_type.startswith("multipart/"):
        part.boundary = found.pop("boundary", "").rstrip()
    elif part.media_type.startswith("text/"):
        part.charset = found.get("charset", "")
        if codec_of(part.charset):
            del found["charset"]
        if found.get("format", "").lower() in ("flowed", "fixed"):
            part.flowed = found.pop("format").lower() == "flowed"
        if found.get("delsp", "").lower() in ("yes", "no"):
            part.delete_space = found.pop("delsp").lower() == "yes"
    if "charset" in found:
        found["charset"] = found["charset"].lower()
