"""A message, and the MIME parts in it."""

from __future__ import annotations

import re
from binascii import a2b_qp, crc32
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise

from fidelity.domains.emails.boundaries import Delimiter, delimiters
from fidelity.domains.emails.descriptions import PROPERTY, Part, describe, is_content_field
from fidelity.domains.emails.encodings import characters, codec_of, from_base64, unflowed
from fidelity.domains.emails.headers import COMMENT, FIELD_NAME, ONCE, Field, header_nodes
from fidelity.syntax.embedded import Excerpt, read_embedded
from fidelity.syntax.patterns import compiled
from fidelity.syntax.sniffing import is_utf8
from fidelity.tree import Group, Kind, Node, Source, Text, Value, Verbatim, placed_children
from fidelity.tree.decoding import composed

MESSAGE = Kind("message")
#: The fields that say who wrote what to whom. Those of transport would outweigh them many times.
HEADING = Kind("heading", record=True)
PART = Kind("part")
PARTS = Kind("parts", ordered=True)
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
_ENVELOPE = compiled(rf">?{ENVELOPE}")
_FIELD = compiled(rf"({FIELD_NAME})[ \t]*+:(.*+(?:\n[ \t].*+)*+)\n?")
_STRAY_LINES = compiled(rf"(?:(?!{FIELD_NAME}:).++\n){{1,3}}+(?=[A-Za-z][\w-]*+: )")
_HEADING = ONCE | {"to", "cc", "bcc"}
_ESCAPED_FROM = compiled(r"^>(?=>*+From )", re.MULTILINE)
_BASE64 = compiled(r"[A-Za-z0-9+/= \t\n]*+")
_NOT_BASE64 = compiled(r"^[A-Za-z0-9+/= \t]*+[^\n].*+", re.MULTILINE)
_PRINTABLE = bytes(range(32, 256)) + b"\t\n\r"


class Content(Verbatim):
    """escaped: the text with an mbox's `>From ` lines left as they are, or None if it is not from an mbox."""

    __slots__ = ("escaped",)

    escaped: str | None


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
        is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff")) or data.count(0) > len(data) // 8
        return [] if is_wide or is_utf8(data) else data.splitlines(keepends=True)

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
                self._source.problem("missing-blank-line", "no blank line ends the header", at=(start, start + 1))
                return fields, strays, start
            start = match.end()
        return fields, strays, min(start + 1, end)

    def _message(self, start: int, end: int, depth: int) -> Node:
        fields, nodes, body = self._fields(start, end)
        own: list[Field] = []
        general: list[Field] = []
        for each in fields:
            (own if is_content_field(each.name) else general).append(each)
        nodes += self._header(general, start, body)
        found = {node.name: node for node in nodes}
        day = found["date"].meaning[:10] if "date" in found and found["date"].meaning[4:5] == "-" else ""
        title = f"{day} {found['subject'].shown if 'subject' in found else ''}".strip() or None
        part = self._part(own, Part("text/plain", body, end, is_last=True), max(min(body, end - 1), start), depth)
        key = found["message-id"].meaning if "message-id" in found else None
        if heading := [node for node in nodes if node.name in _HEADING]:
            nodes = [Group(HEADING, heading, title=""), *(node for node in nodes if node.name not in _HEADING)]
        # One shape with attachments and without, so that the body stays in place when the last of them is lost.
        is_mixed = part.title == "mixed" and any(node.kind is PARTS for node in part.children)
        nodes += part.children if is_mixed else [Group(PARTS, [part], title="")]
        return Group(MESSAGE, nodes, start, end, key=key, title=title or "message")

    def _header(self, fields: list[Field], start: int, end: int) -> Sequence[Node]:
        """It is a record of its own, since most edits leave it as it is."""

        def read(start: int, end: int) -> Node:
            return Group(HEADING, header_nodes(fields), start, end)

        return placed_children(self._source.record(start, end, read, (HEADING, self._original(start, end))))

    def _part(self, fields: list[Field], part: Part, start: int, depth: int) -> Node:
        self._source.check_depth(depth)
        describe(part, fields)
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

    def _multipart(self, part: Part, depth: int) -> bool:
        """Read the parts between the boundaries, if there are any."""
        text = self._text
        lines = delimiters(text, part.start, part.end, part.boundary)
        if all(line.misspelt for line in lines):
            part.faults.append(("missing-boundary", "the multipart's boundary is not found"))
            spellings = "\n".join([part.boundary, *sorted({text[line.start : line.end] for line in lines})])
            part.nodes.append(Value(PROPERTY, part.boundary, *part.declared_at, "boundary", spellings))
            if not lines:
                return False
        else:
            misspelt = [line for line in lines if line.misspelt]
            part.nodes += [self._source.raw(line.start, line.end, "the boundary is misspelt") for line in misspelt]
        if not lines[-1].closes:
            part.faults.append(("missing-boundary", "the multipart is not closed"))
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
        return self._part(fields, Part(default_type, body, end, nodes=strays), start, depth)

    def _enclosed(self, part: Part, depth: int) -> None:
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

    def _bytes(self, part: Part, unescape: bool) -> bytes:
        """The body with its transfer encoding undone."""
        written = self._text[part.start : part.end]
        if part.encoding == "base64":
            if not _BASE64.fullmatch(written):
                for line in _NOT_BASE64.finditer(self._text, part.start, part.end):
                    part.nodes.append(self._source.raw(*line.span(), "this is not base64"))
                written = _NOT_BASE64.sub("", written)
            data, is_whole = from_base64(written)
            if not is_whole:
                part.faults.append(("base64", "the base64 ends within a group of four letters"))
            return data
        data = self._original(part.start, part.end) or written.encode()
        if part.encoding != "binary" or part.media_type.startswith("text/"):
            data = data.replace(b"\r\n", b"\n")
        if unescape and b">From " in data:
            data = self._unescaped(data.decode("latin-1")).encode("latin-1")
        return a2b_qp(data) if part.encoding == "quoted-printable" else data

    def _read_text(self, part: Part, data: bytes) -> None:
        codec = codec_of(part.charset) if part.charset else "ascii"
        if not data.isascii() and is_utf8(data):
            # An editor that saves the file as UTF-8 converts its 8-bit parts, and leaves their labels.
            is_literal = part.encoding not in ("base64", "quoted-printable")
            if codec in ("ascii", "utf-8") or is_literal:
                part.nodes.append(Value(CHARSET, part.charset or "none", *part.declared_at, "charset", codec or ""))
                codec = "utf-8"

        def read(data: bytes) -> str:
            text = characters(data, codec)
            if part.attached and part.encoding == "base64":
                part.nodes.append(_form(data, text, codec, part.is_last))
            text = text.replace("\r\n", "\n")
            if part.attached:
                return text.rstrip("\n") if part.is_last else text
            text = unflowed(text, part.delete_space) if part.flowed else text
            # Transport may add or drop blanks at the end of a line.
            if (" \n" in text or "\t\n" in text or text.endswith((" ", "\t"))) and is_prose(part.media_type, text):
                text = "\n".join([line.rstrip(" \t") for line in text.split("\n")])
            return text.strip("\n")

        text = read(data)
        if text or part.attached:
            kind = ATTACHED_TEXT if part.attached else BODY
            content = Content(kind, text, min(part.start, part.end - 1), part.end, title="")
            has_escapes = self._is_mbox and self._text.find(">From ", part.start, part.end) >= 0
            content.escaped = read(self._bytes(part, False)) if has_escapes and part.encoding != "base64" else None
            part.nodes.append(content)


def is_prose(media_type: object, text: str) -> bool:
    """Whether a body is for reading, as against a patch or a calendar, which depends on every blank."""
    return media_type in ("text/plain", "text/html") and "\n@@ -" not in f"\n{text}"


def _form(data: bytes, text: str, codec: str | None, is_last: bool) -> Node:
    """What the bytes of an attached file say beyond its text."""
    returns = text.count("\r\n")
    style = "LF" if not returns else "CRLF" if returns == text.count("\n") else f"{returns} of them CRLF"
    if is_last:
        trailing = text[len(text.rstrip("\r\n")) :].count("\n")
        style += f", {trailing} at the end"
    style += f", in {codec or 'an unknown charset'}" * (text.encode() != data) + ", not NFC" * (composed(text) != text)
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
    return not data.translate(None, _PRINTABLE) and is_utf8(data)
