"""The outputs and attachments of a cell, each as a listing."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence

from fidelity.domains.notebook import kinds
from fidelity.domains.notebook.listings import Line, Listing, Path, key_line, member_lines, value_lines
from fidelity.domains.notebook.members import Members, is_text, name_of, parts_of, pieces_of
from fidelity.syntax import data
from fidelity.syntax.embedded import Excerpt
from fidelity.syntax.patterns import compiled
from fidelity.tree import Node

_LINE = compiled(r"[^\n]*+\n|[^\n]++")
_BASE64 = compiled(r"image/(?!svg)|application/pdf$|audio/|video/")
_JSON = compiled(r"application/(?:.*\+)?json$")
_COUNT = compiled(r"(?:(?<=In\[)|(?<=In \[))[0-9]++(?=\])|(?<=<ipython-input-)[0-9]++")
# What nbformat 3 calls the types of output, and of their data.
_OLD_TYPES = {"pyout": "execute_result", "pyerr": "error"}
_OLD_MEDIA = {
    "text": "text/plain",
    "html": "text/html",
    "svg": "image/svg+xml",
    "png": "image/png",
    "jpeg": "image/jpeg",
    "latex": "text/latex",
    "json": "application/json",
    "javascript": "application/javascript",
}


def read_attachments(text: str, node: Node) -> list[Node]:
    attachments: list[Node] = []
    for part in sorted(parts_of(text, node), key=name_of):
        lines = _bundle(text, parts_of(text, part), ()) if part.kind is data.OBJECT else value_lines(text, part, ())
        key = Line((), "", part.start, part.start + 1, is_shown=False)
        attachments.append(Listing(kinds.ATTACHMENT, [key, *lines], f"attachment {name_of(part)}", 1.0))
    return attachments


def read_outputs(text: str, node: Node, code_weight: float) -> list[Node]:
    """All of a cell's outputs. They weigh as remarks do, but at most a quarter of the code."""
    lines: list[Line] = []
    for number, outputs in enumerate(_with_streams_joined(text, node), 1):
        lines += _output(text, outputs, (f"output {number}",))
    if not lines:
        return []
    words = sum(line.text.count(" ") + 1 for line in lines if line.is_shown)
    return [Listing(kinds.OUTPUTS, lines, "outputs", kinds.OUTPUTS.unit * max(min(words, code_weight), 1))]


def _with_streams_joined(text: str, node: Node) -> list[list[Node]]:
    """Where a stream is cut into outputs depends on the kernel's timing."""
    runs: list[list[Node]] = []
    last = None
    for output in parts_of(text, node):
        fields = {each.name: each.digest for each in output.children if each.name != "text" or not is_text(each)}
        has_text = len(fields) == len(output.children) - 1
        is_stream = has_text and any(each.meaning == "stream" for each in output.children)
        if is_stream and fields == last:
            runs[-1].append(output)
        else:
            runs.append([output])
        last = fields if is_stream else None
    return runs


def _output(text: str, outputs: Sequence[Node], path: Path) -> Iterator[Line]:
    if outputs[0].kind is not data.OBJECT or not outputs[0].children:
        yield from value_lines(text, outputs[0], path)
        return
    members = Members(text, outputs[0])
    members.drop("execution_count", "prompt_number")
    sort = ""
    if written := members.take("output_type", data.STRING):
        sort = _OLD_TYPES.get(written.meaning, written.meaning)
        yield Line((*path, "output_type"), sort, written.start, written.end, is_shown=False)
    if sort == "stream":
        if stream := members.take("name", data.STRING) or members.take("stream", data.STRING):
            yield Line((*path, "name"), stream.meaning, stream.start, stream.end, is_shown=False)
        if first := members.take_text("text"):
            yield key_line(first, path)
            texts = (part for output in outputs for part in parts_of(text, output) if part.name == "text")
            joined = Excerpt(piece for part in texts for piece in pieces_of(text, part))
            yield from _text_lines(joined, (*path, "text"))
    elif bundle := members.take("data", data.OBJECT):
        yield from _bundle(text, parts_of(text, bundle), path)
    elif sort == "error":
        yield from _error(text, members, path)
    elif old := [name for name in members.named if name in _OLD_MEDIA or "/" in name]:
        renamed = [members.named.pop(name).changed(name=_OLD_MEDIA.get(name, name)) for name in old]
        yield from _bundle(text, renamed, path)
    for part in sorted(members.rest(), key=name_of):
        if part.name != "metadata" or part.children or part.kind is not data.OBJECT:
            yield from member_lines(text, part, path)


def _error(text: str, members: Members, path: Path) -> Iterator[Line]:
    """Its name and message, which a report quotes, and then its traceback without the execution counts."""
    for name in ("ename", "evalue"):
        if part := members.take(name, data.STRING):
            yield Line((*path, name), part.meaning, part.start, part.end)
    if traceback := members.take("traceback", data.ARRAY):
        yield key_line(traceback, path)
        for line in value_lines(text, traceback, (*path, "traceback")):
            yield line._replace(text=_COUNT.sub("", line.text), is_shown=False)


def _bundle(text: str, parts: Sequence[Node], path: Path) -> Iterator[Line]:
    """Data by its media type."""
    for part in sorted(parts, key=name_of):
        media = name_of(part)
        yield key_line(part, path)
        if _JSON.match(media) or not is_text(part):
            yield from value_lines(text, part, (*path, media))
        elif _BASE64.match(media):
            rows = parts_of(text, part)
            encoded = "".join("".join(each.meaning for each in rows or [part]).split())
            digest = hashlib.sha256(encoded.encode()).hexdigest()[:16]
            size = len(encoded.rstrip("=")) * 3 // 4
            yield Line((*path, media), f"{size:,} bytes, digest {digest}", part.start, part.end, rows=rows)
        else:
            yield from _text_lines(Excerpt(pieces_of(text, part)), (*path, media))


def _text_lines(excerpt: Excerpt, path: Path) -> Iterator[Line]:
    for line in _LINE.finditer(excerpt.text):
        yield Line(path, data.unescaped(line[0]), *excerpt.extent(*line.span()))
