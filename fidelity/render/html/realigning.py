"""The places of changes in files that have no lines.

A report gives only a path for these, which is the seed's and so may name another row of the candidate.
The trees of the views have positions, so aligning them again finds the same changes, located on both sides.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping, Sequence

from fidelity.align import Finding
from fidelity.pairing import parts_of
from fidelity.render.html.views import View
from fidelity.report import Change
from fidelity.scoring import align_part
from fidelity.tree import Document

#: A file's name, and two offsets in its view.
Stretch = tuple[str, int, int]
_Stretches = tuple[Stretch | None, Stretch | None]
_Views = Mapping[str, View]


class InTrees:
    def __init__(
        self, pairs: Sequence[tuple[Document, Document]], seed: _Views, candidate: _Views, changes: Sequence[Change]
    ) -> None:
        self._found: dict[Hashable, deque[_Stretches]] = defaultdict(deque)
        spans = (span for change in changes for span in (change.seed, change.candidate))
        names = {span.file for span in spans if span and not span.line}
        for old, new in pairs:
            whole = _laid_out(old, seed)
            for part in parts_of(whole, _laid_out(new, candidate)):
                if any(not file.has_lines and file.name in names for document in part for file in document._files):
                    for finding in align_part(*part, whole, with_subjects=False).findings:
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


def _laid_out(document: Document, views: _Views) -> Document:
    files = [file if file.has_lines else views[file.name].file for file in document._files]
    return Document(document._domain, document._options, files, document._by_file)


def _in_file(document: Document, extent: tuple[int, int] | None) -> Stretch | None:
    if extent is None or not document._files:
        return None
    file = document._file_at(extent[0])
    return file.name, max(extent[0] - file.base, 0), max(extent[1] - file.base, 0)
