"""Outputs, attachments and other bulky data, each as one value that is right or wrong as a whole.

A run of a notebook may change thousands of printed lines, and those must not drown one changed
line of code. So the lines are no nodes. They are kept to show where two such values differ.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from fidelity.domains.notebook import kinds
from fidelity.domains.notebook.members import Members, is_text, parts_of, pieces_of, spelled
from fidelity.syntax import data
from fidelity.syntax.embedded import Excerpt
from fidelity.tree import Group, Kind, Node, Value

_LINE = re.compile(r"[^\n]*+\n|[^\n]++")
_BASE64 = re.compile(r"image/(?!svg)|application/pdf$|audio/|video/")
_JSON = re.compile(r"application/(?:.*\+)?json$")
_COUNT = re.compile(r"(?:(?<=In\[)|(?<=In \[))[0-9]++(?=\])|(?<=<ipython-input-)[0-9]++")
_LONGEST_SHOWN = 300
_LEAD = 40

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

Path = tuple[str, ...]


class Line(NamedTuple):
    """A line of text or a scalar, in the member that `path` leads to, or the key of that member.

    rows: the strings that an image was written in, which say where two images differ.
    """

    path: Path
    text: str
    start: int
    end: int
    is_shown: bool = True
    rows: Sequence[Node] = ()


class Listing(Value):
    """The offsets of its lines count from where it first stood, which is `first_start`."""

    __slots__ = ("first_start", "lines", "size")

    def __init__(self, kind: Kind, lines: Sequence[Line], name: str | None, size: float) -> None:
        start, end = min(line.start for line in lines), max(line.end for line in lines)
        super().__init__(kind, _shown(lines), start, end, name, _digest(lines))
        self.lines, self.first_start, self.size = lines, start, size
        self._seal()

    def _seal(self) -> None:
        super()._seal()
        self.weight = self.size


def listing_of(kind: Kind, text: str, node: Node) -> Node:
    """Any member, which weighs as one value."""
    return Listing(kind, list(_member(text, node, ())), node.name, kind.unit)


def read_attachments(text: str, node: Node) -> list[Node]:
    attachments: list[Node] = []
    for part in sorted(parts_of(text, node), key=_name):
        lines = _bundle(text, parts_of(text, part), ()) if part.kind is data.OBJECT else _lines(text, part, ())
        key = Line((), "", part.start, part.start + 1, is_shown=False)
        attachments.append(Listing(kinds.ATTACHMENT, [key, *lines], f"attachment {_name(part)}", 1.0))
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


def narrowed(seed: Listing, candidate: Listing) -> tuple[list[Node], list[Node]]:
    """Each as the lines that both begin and end with, and the lines between, which hold all that differs."""
    head = _common([line[:2] for line in side.lines] for side in (seed, candidate))
    # Not by their paths, since a lost output gives those after it other numbers.
    tail = _common([line.text for line in reversed(side.lines[head:])] for side in (seed, candidate))
    middles = [side.lines[head : len(side.lines) - tail] for side in (seed, candidate)]
    if not any(middles) or not head + tail:
        return [seed], [candidate]
    if len(middles[0]) == len(middles[1]) == 1:
        (old,), (new,) = middles
        for first, second in zip(old.rows, new.rows, strict=False):
            if first.meaning != second.meaning:
                middles = [
                    [old._replace(start=first.start, end=first.end)],
                    [new._replace(start=second.start, end=second.end)],
                ]
                break
    paths = [line.path for middle in middles for line in middle]
    title = " > ".join(paths[0][: _common(paths)]) or None
    skipped = max(_common(middle[0].text if middle else "" for middle in middles) - _LEAD, 0)
    shared = _digest([*seed.lines[:head], *seed.lines[len(seed.lines) - tail :]])
    sides: tuple[list[Node], list[Node]] = [], []
    for nodes, whole, middle in zip(sides, (seed, candidate), middles, strict=True):
        size = whole.size * len(middle) / len(whole.lines)
        same = Value(kinds.SAME_OUTPUTS, whole.shown, whole.start, whole.end, meaning=shared)
        same.weight = whole.size - size
        nodes.append(same)
        if middle:
            part = Listing(whole.kind, middle, whole.name, size).moved(whole.start - whole.first_start)
            part.title, part.shown = title, _shown(middle, skipped)
            nodes.append(part)
    return sides


def _common(sequences: Iterable[Sequence[object]]) -> int:
    """The length of the start that they all have."""
    return sum(1 for _ in takewhile(lambda items: items.count(items[0]) == len(items), zip(*sequences, strict=False)))


def _digest(lines: Sequence[Line]) -> str:
    return hashlib.sha256(ascii([line[:2] for line in lines]).encode()).hexdigest()[:16]


def _shown(lines: Sequence[Line], skipped: int = 0) -> str:
    texts = [line.text for line in lines if line.is_shown]
    shown = "\n".join([text.removesuffix("\n") for text in texts or [line.text for line in lines]])
    if len(shown) > _LONGEST_SHOWN and skipped:
        shown = "…" + shown[skipped:]
    return shown if len(shown) <= _LONGEST_SHOWN else shown[:_LONGEST_SHOWN] + "…"


def _name(node: Node) -> str:
    return node.name or ""


def _with_streams_joined(text: str, node: Node) -> list[list[Node]]:
    """Where a stream is cut into outputs depends on the kernel's timing."""
    runs: list[list[Node]] = []
    last = None
    for output in parts_of(text, node):
        fields = {each.name: each.digest for each in output.children if each.name != "text" or not is_text(each)}
        is_stream = len(fields) == len(output.children) - 1 and any(
            each.meaning == "stream" for each in output.children
        )
        if is_stream and fields == last:
            runs[-1].append(output)
        else:
            runs.append([output])
        last = fields if is_stream else None
    return runs


def _output(text: str, outputs: Sequence[Node], path: Path) -> Iterator[Line]:
    if outputs[0].kind is not data.OBJECT or not outputs[0].children:
        yield from _lines(text, outputs[0], path)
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
            yield _key(first, path)
            texts = (part for output in outputs for part in parts_of(text, output) if part.name == "text")
            joined = Excerpt(piece for part in texts for piece in pieces_of(text, part))
            yield from _text_lines(joined, (*path, "text"))
    elif bundle := members.take("data", data.OBJECT):
        yield from _bundle(text, parts_of(text, bundle), path)
    elif sort == "error":
        yield from _error(text, members, path)
    elif old := [name for name in members.named if name in _OLD_MEDIA or "/" in name]:
        yield from _bundle(
            text, [members.named.pop(name).changed(name=_OLD_MEDIA.get(name, name)) for name in old], path
        )
    for part in sorted(members.rest(), key=_name):
        if part.name != "metadata" or part.children or part.kind is not data.OBJECT:
            yield from _member(text, part, path)


def _error(text: str, members: Members, path: Path) -> Iterator[Line]:
    """Its name and message, which a report quotes, and then its traceback without the execution counts."""
    for name in ("ename", "evalue"):
        if part := members.take(name, data.STRING):
            yield Line((*path, name), part.meaning, part.start, part.end)
    if traceback := members.take("traceback", data.ARRAY):
        yield _key(traceback, path)
        for line in _lines(text, traceback, (*path, "traceback")):
            yield line._replace(text=_COUNT.sub("", line.text), is_shown=False)


def _bundle(text: str, parts: Sequence[Node], path: Path) -> Iterator[Line]:
    """Data by its media type."""
    for part in sorted(parts, key=_name):
        media = _name(part)
        yield _key(part, path)
        if _JSON.match(media) or not is_text(part):
            yield from _lines(text, part, (*path, media))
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


def _key(member: Node, path: Path) -> Line:
    return Line((*path, _name(member)), _name(member), member.start, member.start + 1, is_shown=False)


def _member(text: str, member: Node, path: Path) -> Iterator[Line]:
    yield _key(member, path)
    yield from _lines(text, member, (*path, _name(member)))


def _lines(text: str, node: Node, path: Path) -> Iterator[Line]:
    if not isinstance(node, Group):
        yield Line(path, spelled(node), node.start, node.end)
    elif not node.children:
        yield Line(path, "[]" if node.kind is data.ARRAY else "{}", node.start, node.end)
    elif node.kind is data.ARRAY:
        for number, item in enumerate(parts_of(text, node), 1):
            yield from _lines(text, item, (*path, f"item {number}"))
    else:
        for member in sorted(parts_of(text, node), key=_name):
            yield from _member(text, member, path)
