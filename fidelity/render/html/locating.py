"""Where each change stands in the views of the two documents."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fidelity.align.places import SEPARATOR
from fidelity.render.counterparts import Counterparts
from fidelity.render.html.changes import Entry
from fidelity.render.html.realigning import InTrees, Stretch
from fidelity.render.html.views import View, view_of
from fidelity.report import Change
from fidelity.tree import Document, Problem, Span

# In characters.
_VAGUE = 10_000
_MOST_SEARCHED = 500_000_000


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
        self._searched = 0

    def span_of(self, change: Change) -> Span | None:
        return change.seed if self.name == "seed" else change.candidate

    def stretch_of(self, change: Change, in_tree: Stretch | None) -> Stretch | None:
        span, quote = self.span_of(change), change.before if self.name == "seed" else change.after
        if span is None or (view := self.views.get(span.file)) is None:
            return None
        if span.line:
            start, end = _offsets(span, view)
            if quote and end - start > max(_VAGUE, 4 * len(quote)):
                start, end = self._value_in(view.text, start, end, quote, change.path)
        elif in_tree and view.rows:
            _, start, end = in_tree
            if quote and (change.context or change.kind == "corrupted"):
                start, end = _words_in(view.text, start, end, quote, change.context)
        else:
            start = end = 0
        return span.file, start, end

    def _value_in(self, text: str, start: int, end: int, quote: str, path: str) -> tuple[int, int]:
        """On one long line, a value may have only the span of what holds it. It is marked if it is there just once."""
        key = path.rpartition(SEPARATOR)[2]
        for lead in ("", f'"{key}":', f'"{key}": '):
            if self._searched > _MOST_SEARCHED:
                break
            self._searched += end - start
            at = text.find(lead + quote, start, end)
            if at >= 0 and text.find(lead + quote, at + 1, end) < 0:
                return at + len(lead), at + len(lead) + len(quote)
        return start, end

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
    in_trees = InTrees(pairs, seed.views, candidate.views, [entry.change for entry in entries])
    old_texts, new_texts = ({name: view.text for name, view in side.views.items()} for side in (seed, candidate))
    across = Counterparts(new_texts, old_texts), Counterparts(old_texts, new_texts)
    for anchor, change, status in entries:
        old, new = in_trees.take(change)
        stretches = seed.stretch_of(change, old), candidate.stretch_of(change, new)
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


def _words_in(text: str, start: int, end: int, quote: str, context: tuple[str, str] | None) -> tuple[int, int]:
    """A tree locates a paragraph, and the words around a change locate it there."""
    lead, trail = (words.strip("…") for words in context or ("", ""))
    for before, after in ((lead, trail), (lead, ""), ("", trail), ("", "")):
        if (at := text.find(before + quote + after, start, end)) >= 0:
            return at + len(before), at + len(before) + len(quote)
    return start, end


def _offsets(span: Span, view: View) -> tuple[int, int]:
    lines = len(view.starts) - 1
    if not lines or not span.line:
        return 0, 0
    first, last = min(span.line, lines), min(span.end_line or span.line, lines)
    end = view.starts[last - 1] + span.end_column if span.end_column else view.starts[last]
    return view.starts[first - 1] + (span.column or 1) - 1, end
