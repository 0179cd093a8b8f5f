"""String replacements, as data or as JSON. Each works on the result of those before it."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import chain, islice

from fidelity.errors import PatchError
from fidelity.gate.patches.chatter import Reader
from fidelity.gate.patches.edits import Edit, Replacement
from fidelity.gate.patches.matching import Match
from fidelity.gate.patches.refusals import LISTED, ambiguous, hunk_of, quoted, unmatched
from fidelity.gate.patches.splicing import between, splice
from fidelity.gate.patches.texts import LINE_END, Text, key_of

_OLD_AND_NEW = {"old_str": "new_str", "old_string": "new_string", "oldText": "newText"}
_PATHS = ("path", "file_path")
# Parts of a tool call that ask for nothing else.
_IMPLIED = (("command", "str_replace"), ("replace_all", False))
OLD_KEY = re.compile(f'"(?:{"|".join(_OLD_AND_NEW)})"')
OPENING = re.compile(
    r'(?m)^[ \t]*+(?:\[\s*+)?\{\s*+"|(?:\[\s*+)?\{\s*+"(?:command|(?:file_)?path|(?:old|new)(?:_str|_string|Text))"'
)


def read_json(text: str) -> list[Edit]:
    items: list[object] = []
    chatter = []
    at = 0
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
    while opening := OPENING.search(text, at):
        chatter.append(text[at : opening.start()])
        try:
            value, at = decoder.raw_decode(text, opening.end() - len(opening[0].lstrip()))
        except (ValueError, RecursionError) as error:
            raise PatchError(f"The patch is cut off or is not valid JSON ({error}). Send all of it again.") from None
        items += value if isinstance(value, list) else [value]
        chatter.append("\n" * text.count("\n", opening.start(), at))
    reader = Reader("".join(chatter) + text[at:] + "\n")
    while reader.more():
        if reader.peek().strip().startswith(("{", ",")) or reader.peek().strip() in ("[", "]"):
            raise reader.malformed("is no whole string replacement. Send all of them in one JSON list")
        reader.skip_chatter()
    reader.finish()
    return read_replacements(items)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(found := dict(pairs)) < len(pairs):
        raise PatchError("A replacement has the same key twice. Send a list, with one object for each replacement.")
    return found


def read_replacements(items: list[object]) -> list[Edit]:
    return [_edit(number, item) for number, item in enumerate(chain.from_iterable(map(_unbundled, items)), 1)]


def _unbundled(item: object) -> list[object]:
    """`{"path": …, "edits": […]}` as its replacements, each with the path."""
    if not isinstance(item, Mapping) or not isinstance(item.get("edits"), list) or item.keys() - {"edits", *_PATHS}:
        return [item]
    path = {key: item[key] for key in _PATHS if key in item}
    return [{**path, **each} if isinstance(each, Mapping) else each for each in item["edits"]]


def _edit(number: int, item: object) -> Edit:
    if not isinstance(item, Mapping):
        raise PatchError(f"Hunk {number} is {type(item).__name__}; it must be a mapping with path, old_str, new_str.")
    path, old = (next(filter(item.__contains__, keys), next(iter(keys))) for keys in (_PATHS, _OLD_AND_NEW))
    new = _OLD_AND_NEW[old]
    for key, value in item.items():
        if key not in (path, old, new) and (key, value) not in _IMPLIED:
            raise PatchError(f"Hunk {number} has the unknown key {quoted(str(key))}; use only {path}, {old}, {new}.")
        if key in (path, old, new) and not isinstance(value, str):
            raise PatchError(f"Hunk {number}: {key} must be a string, not {type(value).__name__}.")
    if not key_of(item.get(old, "")):
        raise PatchError(f"Hunk {number} has no {old}, or an empty one. Quote the text to replace.")
    if new not in item and old != "old_str":
        raise PatchError(f'Hunk {number} has no {new}. Give the new text, or "" to delete the old.')
    return Edit(item.get(path), replacement=Replacement(number, item[old], item.get(new, "")))


def apply_replacement(text: Text, replacement: Replacement) -> None:
    number = replacement.number
    old, new = LINE_END.split(replacement.old)[::2], LINE_END.split(replacement.new)[::2]
    flat, wanted = text.flat(), "\n".join(map(key_of, old))
    found = list(islice(_occurrences(flat, wanted), LISTED + 1))
    if not found:
        raise unmatched(number, text, old if old[-1] else old[:-1])
    if len(found) > 1:
        raise ambiguous(number, text, [text.line_at(at) for at in found])
    start, stop = found[0], found[0] + len(wanted)
    first = text.line_at(start)
    last = first + len(old) - 1
    first_at, last_at = flat.rfind("\n", 0, start) + 1, flat.rfind("\n", 0, stop) + 1
    # Widen the replacement to whole lines, with the file's own text on either side.
    before = _parted(text, number, first, start - first_at)[0]
    after = _parted(text, number, last, stop - last_at)[1] if last < len(text.lines) else ""
    for lines in (old, new):
        lines[0] = before + lines[0]
        lines[-1] += after
    flat_stop = flat.find("\n", stop)
    rewritten = "\n".join(map(key_of, new))
    last_newline = None
    if flat_stop < 0:
        # At the end of the file, an empty last piece is no line.
        last_newline = not new[-1]
        old, new = old[: len(text.lines) - first], new if new[-1] else new[:-1]
    hunk = between(number, old, new)
    hunk.last_newline = last_newline
    splice(text, hunk, Match(first))
    if flat_stop >= 0 and not (text.encoding and text.encoding.name == "ansel"):
        text.keep_flat("".join((flat[:first_at], rewritten, flat[flat_stop:])), first_at, first)


def _occurrences(flat: str, wanted: str) -> Iterator[int]:
    at = -1
    while (at := flat.find(wanted, at + 1)) >= 0:
        yield at


def _parted(text: Text, number: int, index: int, column: int) -> tuple[str, str]:
    """A line's own text, before and after a column of its key."""
    line, key = text.lines[index], text.keys[index]
    if line != key:
        cut = bisect_right(range(len(line) + 1), column, key=lambda cut: len(text.key_of(line[:cut]))) - 1
        if text.key_of(line[:cut]) != key[:column]:
            raise PatchError(f"{hunk_of(number, text)} starts or ends within an accented letter. Quote the whole word.")
        column = cut
    return line[:column], line[column:]
