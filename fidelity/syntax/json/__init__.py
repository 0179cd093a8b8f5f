"""JSON, with or without comments, and JSON Lines.

https://www.rfc-editor.org/rfc/rfc8259, https://jsonlines.org
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from fidelity.syntax.data import ARRAY, FAMILY, HOPELESS, as_documents, is_hopeless
from fidelity.syntax.json.valid import ValidReader, end_of_value
from fidelity.syntax.patterns import compiled
from fidelity.tree import SYNTAX, Group, Node, Source

if TYPE_CHECKING:
    from fidelity.syntax.json.tolerant import TolerantReader

__all__ = ["end_of_value", "read_json", "read_json_lines"]

_BLANKS = " \t\n"
_KEY = compiled(r'"[^"\\\n]*+"\s*+:')
_OPENING = compiled(rf"(?:\s*+(?:\[|\{{\s*+{_KEY.pattern})){{1,10000}}+")
_LINE = compiled(r"[^ \t\n](?:[^\n]*[^ \t\n])?")
# What goes on from a broken record: an indented line, or one that begins with a key or a closing bracket.
_CONTINUATION = compiled(r'(?:\n++(?:[ \t}\]]|"[^"\n]*+"[ \t]*+:)[^\n]*+)*+')


def read_json(source: Source, start: int = 0, end: int | None = None, *, comments: bool = False) -> list[Node]:
    """The value in a range of the text, with any raw text around it, and then the comments.

    With `comments` the text is JSONC, in which neither those nor trailing commas are a problem.
    """
    text = source.text[start:end]
    first, last = len(text) - len(text.lstrip(_BLANKS)), len(text.rstrip(_BLANKS))
    valid = ValidReader(source)
    if end_of_value(text, first) == last:
        return as_documents([valid.record(start + first, start + last, 0)])
    # Mending begins by counting all the brackets, which is slow where there are millions.
    if opening := _OPENING.match(text):
        source.check_depth(sum(map(_KEY.sub("", opening[0]).count, "[{")))
    reader = _tolerant(source, valid, comments)
    nodes = reader.read(start, start + len(text), 0)
    values = [node for node in nodes if node.kind.family == FAMILY]
    if len(values) > 1:
        source.problem(SYNTAX, "more than one value at the top level", at=(values[1].start, values[1].end))
    return as_documents(nodes) + reader.finish()


def read_json_lines(source: Source, start: int = 0, end: int | None = None) -> list[Node]:
    """An array of the values on the lines, and then the comments."""
    text = source.text
    end = len(text) if end is None else end
    valid = ValidReader(source)
    reader = None
    items: list[Node] = []
    position = start
    while line := _LINE.search(text, position, end):
        first, position = line.span()
        if end_of_value(line[0]) == position - first:
            items.append(valid.record(first, position, 1))
            continue
        if is_hopeless(source):
            items.append(source.raw(first, end, HOPELESS))
            break
        if line[0][0] in "{[" and (rest := _CONTINUATION.match(text, position, end)):
            position = rest.end()
        reader = reader or _tolerant(source, valid, False)
        found = reader.read(first, position, 1)
        if found and (position > line.end() or sum(node.kind.family == FAMILY for node in found) > 1):
            source.problem(SYNTAX, "a line must hold exactly one value", found[0])
        items += found
    return as_documents([Group(ARRAY, items, start, end)] if items else []) + (reader.finish() if reader else [])


def _tolerant(source: Source, valid: ValidReader, comments: bool) -> TolerantReader:
    # Most files are valid, and need not wait for its patterns to compile.
    from fidelity.syntax.json.tolerant import TolerantReader

    return TolerantReader(source, valid, comments=comments)
