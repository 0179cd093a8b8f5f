"""A long document, cut by its indentation into runs of entries, so that a run which the seed has too is read once.

libyaml reads each run that is not simple. A cut within a quoted scalar or a flow collection leaves a run that does
not parse, and on that or any other doubt the document is read as a whole.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from fidelity.syntax.data import ARRAY, OBJECT, STRING, make_object
from fidelity.syntax.patterns import Match, Pattern, compiled
from fidelity.syntax.yaml.events import Builder, YamlSyntaxError
from fidelity.syntax.yaml.scalars import resolve
from fidelity.syntax.yaml.simple import SimpleReader
from fidelity.tree import Group, Kind, Node, Source

#: About how many characters a run has. Each costs a new start of libyaml.
RUN = 1200
# Each level that is cut searches its text once more.
_DEEPEST = 12

_RUN = Kind("run", ordered=True)
_KEY = r"""[\w"'/$]"""
_BLANK_LINES = r"(?: *+(?:#.*+)?+\n)*+"
_FIRST = compiled(rf"{_BLANK_LINES}(?P<indent> *+)(?:(?P<key>{_KEY})|- )")
_HEAD = compiled(r""" *+((?P<quote>["']?)(?P<name>[\w/$][\w/$.{}-]{0,99}+)(?P=quote)): *+\n""")
_OPENING = compiled(rf"{_BLANK_LINES}---\n")
# What ties entries to one another: anchors, merge keys, explicit keys, markers, directives, and rare line breaks.
_TIES = [compiled(tie) for tie in (r"&(?<!\w&)[\w-]", "<<:", r"\?(?<!\S\?)\s", r"\n(?:---|\.\.\.|%)")]
_RARE = "\x85\u2028\u2029\ufeff"


def read_in_runs(source: Source, start: int, end: int) -> list[Node] | None:
    """The one document in a range and then its comments, or None if it has to be read as a whole."""
    text = source.text
    opening = _OPENING.match(text, start, end)
    body = opening.end() if opening else start
    if end - start <= RUN or any(tie.search(text, max(body - 1, start), end) for tie in _TIES):
        return None
    if any(mark in text for mark in _RARE):
        return None
    problems = source.problem_count
    reader = _Reader(source)
    try:
        document = reader.collection(start, body, end, None, 0)
    except YamlSyntaxError:
        document = None
    if document is None or source.problem_count > problems:
        source.forget_problems(problems)
        return None
    return [document, *reader.comments]


@lru_cache(maxsize=64)
def _entry_pattern(indent: int, kind: Kind) -> Pattern:
    return compiled(rf"\n {{{indent}}}(?={_KEY if kind is OBJECT else '- '})")


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._builder = Builder(source)
        self._simple = SimpleReader(source)
        self.comments: list[Node] = []

    def collection(self, start: int, body: int, end: int, head: Match | None, depth: int) -> Group | None:
        """The block mapping or sequence that `body` begins, as the value of `head`. None if there is no such."""
        text = self._source.text
        first = _FIRST.match(text, body, end)
        if first is None:
            return None
        kind, indent = OBJECT if first["key"] else ARRAY, len(first["indent"])
        if head and indent + (kind is ARRAY) <= head.start(1) - head.start():
            return None
        self._source.check_depth(depth + 1)
        children: list[Node] = []
        for entry, after in self._entries(first.start("indent"), end, _entry_pattern(indent, kind)):
            may_cut = after - entry > RUN and entry == start and depth < _DEEPEST
            inner = _HEAD.match(text, entry, after) if may_cut else None
            if inner and (inner["quote"] or resolve(inner["name"], None)[0] is STRING):
                member = self.collection(inner.end(), inner.end(), after, inner, depth + 1)
            else:
                member = None
            children += [member] if member else self._run(start, after, kind, depth)
            start = after
        start, name = (head.start(1), head["name"]) if head else (first.end("indent"), None)
        if kind is ARRAY:
            return Group(ARRAY, children, start, children[-1].end, name)
        return make_object(self._source, children, start, children[-1].end, name)

    def _entries(self, start: int, end: int, pattern: Pattern) -> Iterator[tuple[int, int]]:
        """The extents of runs of short entries, and of each long entry."""
        last = start
        for cut in [*(match.start() + 1 for match in pattern.finditer(self._source.text, start, end)), end]:
            if cut - start > RUN and last > start:
                yield start, last
                start = last
            last = cut
        yield start, end

    def _run(self, start: int, end: int, kind: Kind, depth: int) -> list[Node]:
        run = self._source.record(start, end, lambda start, end: self._read(start, end, depth), (_RUN, depth))
        collection, *comments = run.children
        if collection.kind is not kind:
            raise YamlSyntaxError("keys and items are mixed")
        # A comment is told later what it stands at, so each document needs its own.
        self.comments += [comment.moved(run.shift) for comment in comments]
        return [child.moved(run.shift) for child in collection.children] if run.shift else list(collection.children)

    def _read(self, start: int, end: int, depth: int) -> Group:
        if nodes := self._simple.read(start, end, depth):
            return Group(_RUN, nodes, start, end)
        builder = self._builder
        builder.comments = []
        documents = builder.read(start, end, (0,) * (depth + 1))
        if len(documents) != 1 or builder.anchors or builder.has_merges:
            raise YamlSyntaxError("the entries do not stand alone")
        return Group(_RUN, [*documents, *builder.comments], start, end)
