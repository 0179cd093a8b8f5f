"""Markdown: CommonMark, with GitHub's tables, tasks, alerts and footnotes, maths, and front matter."""

from collections.abc import Sequence
from typing import cast

from fidelity.syntax.markdown import kinds
from fidelity.syntax.markdown.front_matter import read_front_matter
from fidelity.syntax.markdown.labels import Labels
from fidelity.syntax.markdown.reader import Reader
from fidelity.tree import Group, Source

_ROOTS = "markdown roots"


def read_markdown(source: Source) -> Group:
    """A whole file. Those of one document are read together, since one may hold the definitions of another."""
    if _ROOTS not in source.shared:
        sources = [each for each in source.siblings if each.format_name == source.format_name] or [source]
        source.shared[_ROOTS] = _read_files(sources)
    return cast("dict[int, Group]", source.shared[_ROOTS])[source.index]


def _read_files(sources: Sequence[Source]) -> dict[int, Group]:
    fronts = [read_front_matter(source) for source in sources]
    readers = [Reader(source, front.end if front else 0) for source, front in zip(sources, fronts, strict=True)]
    if len(readers) > 1:
        Labels.share([reader.labels for reader in readers])
    bodies = [[*reader.blocks(), *reader.footnotes()] for reader in readers]
    roots = {}
    for source, front, reader, body in zip(sources, fronts, readers, bodies, strict=True):
        children = [*filter(None, [front]), *body, *reader.unused_definitions()]
        roots[source.index] = Group(kinds.DOCUMENT, children, 0, len(source.text))
    return roots
