"""Where each change stands in the views of the two documents."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fidelity.align import Finding
from fidelity.pairing import parts_of
from fidelity.render.html.changes import Entry
from fidelity.render.html.counterparts import Counterparts
from fidelity.render.html.views import View, view_of
from fidelity.report import Change
from fidelity.scoring import _align
from fidelity.tree import Document, Problem, Span

#: A file's name, and two offsets in its view.
Stretch = tuple[str, int, int]
_Stretches = tuple[Stretch | None, Stretch | None]


class Mark(NamedTuple):
    """A stretch of a view, or with no width a place in it."""

    start: int
    end: int
    #: The id of the change or the problem.
    anchor: str
    #: Its classes in page.css.
    style: str
    title: str


class Side:
    """The seed or the candidate, with its marks."""

    def __init__(self, name: str, documents: Sequence[Document]) -> None:
        self.name = name
        self.views = {file.name: view_of(file) for document in documents for file in document._files}
        #: By the name of the file, which may be one that only the other side has.
        self.marks: dict[str, list[Mark]] = {}
        self._anchors: set[str] = set()

    def span_of(self, change: Change) -> Span | None:
        return change.seed if self.name == "seed" else change.candidate

    def mark(self, stretch: Stretch, anchor: str, style: str, title: str) -> None:
        name, start, end = stretch
        last = max(len(self.views[name].text) - 1, 0) if name in self.views else 0
        self.marks.setdefault(name, []).append(Mark(min(start, last), min(end, last + 1), anchor, style, title))
        self._anchors.add(anchor)

    def target(self, anchor: str) -> str | None:
        """The id of the mark for a change or a problem, if there is one."""
        return f"{anchor}-{self.name}" if anchor in self._anchors else None


def marked_sides(
    pairs: Sequence[tuple[Document, Document]], entries: Sequence[Entry], problems: Mapping[str, Problem]
) -> tuple[Side, Side]:
    seed, candidate = Side("seed", [pair[0] for pair in pairs]), Side("candidate", [pair[1] for pair in pairs])
    if not pairs:
        return seed, candidate
    in_trees = _InTrees(pairs, seed, candidate, [entry.change for entry in entries])
    across = Counterparts(candidate.views, seed.views), Counterparts(seed.views, candidate.views)
    for anchor, change, status in entries:
        found = in_trees.take(change)
        stretches = [
            _stretch(side.span_of(change), side.views, in_tree, quote, change)
            for side, in_tree, quote in zip((seed, candidate), found, (change.before, change.after), strict=True)
        ]
        permitted = " permitted" if status == "permitted" else ""
        title = ", ".join(filter(None, (f"{change.severity} {change.kind}", status)))
        for side, own, other, counterparts in zip((seed, candidate), stretches, stretches[::-1], across, strict=True):
            if own:
                side.mark(own, anchor, change.kind + permitted, title)
            elif other:
                name, offset = counterparts.place_of(other[0], other[1])
                side.mark((name, offset, offset), anchor, f"gap {change.kind}{permitted}", f"{title}: its place")
    for anchor, problem in problems.items():
        if problem.span and problem.span.line and (view := candidate.views.get(problem.span.file)):
            start, _ = _offsets(problem.span, view)
            candidate.mark((problem.span.file, start, start), anchor, "problem", f"new problem: {problem.message}")
    return seed, candidate


def _stretch(
    span: Span | None, views: Mapping[str, View], in_tree: Stretch | None, quote: str | None, change: Change
) -> Stretch | None:
    if span is None or (view := views.get(span.file)) is None:
        return None
    if span.line:
        return span.file, *_offsets(span, view)
    if in_tree is None or view.rows is None:
        return span.file, 0, 0
    _, start, end = in_tree
    if quote and (change.context or change.kind == "corrupted"):
        # A tree locates a paragraph, and the words around the change locate it there.
        lead, trail = (words.strip("…") for words in change.context or ("", ""))
        for before, after in ((lead, trail), (lead, ""), ("", trail), ("", "")):
            if (at := view.text.find(before + quote + after, start, end)) >= 0:
                return span.file, at + len(before), at + len(before) + len(quote)
    return span.file, start, end


def _offsets(span: Span, view: View) -> tuple[int, int]:
    lines = len(view.starts) - 1
    if not lines or not span.line:
        return 0, 0
    first, last = min(span.line, lines), min(span.end_line or span.line, lines)
    end = view.starts[last - 1] + span.end_column if span.end_column else view.starts[last]
    return view.starts[first - 1] + (span.column or 1) - 1, end


class _InTrees:
    """The places of changes in files that have no lines.

    A report gives only a path for these, which is the seed's and so may name another row of the candidate.
    The trees of the views have positions, so aligning them again finds the same changes, located on both sides.
    """

    def __init__(
        self, pairs: Sequence[tuple[Document, Document]], seed: Side, candidate: Side, changes: Sequence[Change]
    ) -> None:
        self._found: dict[Hashable, deque[_Stretches]] = defaultdict(deque)
        spans = (span for change in changes for span in (change.seed, change.candidate))
        names = {span.file for span in spans if span and not span.line}
        for old, new in pairs:
            whole = _laid_out(old, seed)
            for part in parts_of(whole, _laid_out(new, candidate)):
                if any(not file.has_lines and file.name in names for document in part for file in document._files):
                    for finding in _align(*part, whole, with_subjects=False).findings:
                        self._note(finding, *part)

    def _note(self, finding: Finding, seed: Document, candidate: Document) -> None:
        old, new = _in_file(seed, finding.seed), _in_file(candidate, finding.candidate)
        for key in _keys(finding, old[0] if old else None, new[0] if new else None):
            self._found[key].append((old, new))

    def take(self, change: Change) -> _Stretches:
        for key in _keys(change, *(span.file if span else None for span in (change.seed, change.candidate))):
            if found := self._found.get(key):
                return found.popleft() if len(found) > 1 else found[0]
        return None, None


def _keys(change: Change | Finding, seed_file: str | None, candidate_file: str | None) -> Iterator[Hashable]:
    """The most exact first: a report may have added to a path, to make it unique or to name a file."""
    content = seed_file, candidate_file, change.kind, change.before, change.after, change.context
    yield change.path, content
    yield content
    yield change.path, seed_file, candidate_file


def _laid_out(document: Document, side: Side) -> Document:
    files = [file if file.has_lines else side.views[file.name].file for file in document._files]
    return Document(document._domain, document._options, files, document._by_file)


def _in_file(document: Document, extent: tuple[int, int] | None) -> Stretch | None:
    if extent is None or not document._files:
        return None
    file = document._file_at(extent[0])
    return file.name, max(extent[0] - file.base, 0), max(extent[1] - file.base, 0)
