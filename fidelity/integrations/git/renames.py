"""The renames that git misses, since it counts lines: a file that was moved and also reformatted has few in common."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from fidelity.errors import SourceError
from fidelity.integrations.git.contents import Contents
from fidelity.integrations.git.edits import Edit, Side

_MOST_FILES = 200
_HEAD = 1 << 16
_ALIKE = 0.5
_WORD = re.compile(rb"[\w\x80-\xff]+")


def with_renames(edits: Sequence[Edit], contents: Contents) -> list[Edit]:
    """The edits, with a deleted file and a new one joined where they are likely the same document."""
    gone = {old for old, new in edits if old and not new and old.is_file}
    fresh = {new for old, new in edits if new and not old and new.is_file}
    joined = [edit for edit in edits if not (edit.old in gone or edit.new in fresh)]

    def join(pairs: Iterator[tuple[Side, Side]]) -> None:
        for old, new in pairs:
            if old in gone and new in fresh:
                gone.remove(old)
                fresh.remove(new)
                joined.append(Edit(old, new))

    if gone and fresh and len(gone) + len(fresh) <= _MOST_FILES:
        join(_by_words(gone, fresh, contents))
    join(_by_name(gone, fresh, posixpath.basename))
    join(_by_name(gone, fresh, lambda name: posixpath.splitext(name)[0]))
    return [*joined, *(Edit(old, None) for old in gone), *(Edit(None, new) for new in fresh)]


def _by_words(gone: set[Side], fresh: set[Side], contents: Contents) -> Iterator[tuple[Side, Side]]:
    """The pairs that share half of their words, the most alike first."""
    words = {side: _words(side, contents) for side in gone | fresh}
    rated = [
        (-len(words[old] & words[new]) / max(len(words[old]), len(words[new]), 1), old, new)
        for old in gone
        for new in fresh
    ]
    return ((old, new) for likeness, old, new in sorted(rated) if -likeness >= _ALIKE)


def _words(side: Side, contents: Contents) -> set[bytes]:
    try:
        return set(_WORD.findall(contents.of(side)[:_HEAD]))
    except (SourceError, OSError):  # it is reported when the file is judged
        return set()


def _by_name(gone: set[Side], fresh: set[Side], key: Callable[[str], str]) -> Iterator[tuple[Side, Side]]:
    """The pairs that alone have their key."""
    groups: defaultdict[str, tuple[list[Side], list[Side]]] = defaultdict(lambda: ([], []))
    for index, sides in enumerate((gone, fresh)):
        for side in sides:
            groups[key(side.name)][index].append(side)
    return ((olds[0], news[0]) for olds, news in groups.values() if len(olds) == len(news) == 1)
