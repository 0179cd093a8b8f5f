"""Two layouts in common terms: without what a printed page adds, and without what it cannot show."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.screenplay import elements
from fidelity.options import Options
from fidelity.syntax.reconciling import file_by_file
from fidelity.tree import Group, Node, Side, rewrite

_PAGING = (elements.PAGE_BREAK, elements.PAGE_MARK, elements.CONTINUED)
_PRESENTATION = (elements.EMPHASIS, elements.CENTRING, elements.LYRICS, elements.DUAL, *_PAGING)
_SPOKEN = (elements.DIALOGUE, elements.PARENTHETICAL)


def reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    if seed.formats == candidate.formats:
        return seed.root, candidate.root, ()
    left_out: set[str] = set()

    def plain(node: Node) -> Node | None:
        if node.kind in _PRESENTATION:
            left_out.add(node.kind.name)
            return None
        return _as_printed(node)

    def in_common_terms(first: Node, second: Node) -> tuple[Node, Node]:
        first, second = rewrite(_unpaged(first), plain), rewrite(_unpaged(second), plain)
        first, second = _with_title_page(first, second)
        second, first = _with_title_page(second, first)
        return first, second

    return *file_by_file(seed.root, candidate.root, in_common_terms), sorted(left_out)


def _as_printed(node: Node) -> Node:
    """On a page, a forced heading or transition is a line of action in capitals."""
    if node.kind is elements.SCENE and len(node.children) == 1 and not elements.SETTING.match(node.children[0].shown):
        return node.children[0].changed(kind=elements.ACTION, title=None)
    if node.kind is elements.DIRECTION or (node.kind is elements.TRANSITION and not node.shown.endswith("TO:")):
        return node.changed(kind=elements.ACTION)
    return node


def _unpaged(root: Node) -> Node:
    """Each speech in one piece, though `(MORE)` parts it at the foot of a page."""
    pieces: list[list[Node]] = []
    broken: list[Node] | None = None
    for node in root.children:
        is_mark = node.kind is elements.PAGE_MARK
        if broken and node.kind is elements.SPEECH and _cue(node) == _cue(broken[0]):
            broken.append(node)
            broken = None
        elif node.shown == "(MORE)" and is_mark and pieces and pieces[-1][0].kind is elements.SPEECH:
            broken = pieces[-1]
        else:
            # A page mark comes after the speech that it interrupts, which may still grow.
            pieces.append([node])
            broken = broken if is_mark else None
    return root.changed(children=[each[0] if len(each) == 1 else _joined(each) for each in pieces])


def _cue(speech: Node) -> list[int]:
    return [each.digest for each in speech.children if each.kind in (elements.CHARACTER, elements.EXTENSION)]


def _joined(speeches: Sequence[Node]) -> Node:
    runs: list[list[Node]] = []
    for speech in speeches:
        for node in speech.children:
            if speech is speeches[0] or node.kind in _SPOKEN:
                placed = node.moved(speech.shift)
                if runs and runs[-1][0].kind is node.kind is elements.DIALOGUE:
                    runs[-1].append(placed)
                else:
                    runs.append([placed])
    children = [
        elements.words(run[0].kind, " ".join(each.shown for each in run), run[0].start, run[-1].end)
        if len(run) > 1
        else run[0]
        for run in runs
    ]
    return Group(elements.SPEECH, children, speeches[0].start, speeches[-1].end, title=speeches[0].title)


def _with_title_page(labelled: Node, printed: Node) -> tuple[Node, Node]:
    """A printed title page has the values of Fountain's, in its own order and with no keys."""
    page = next((node for node in labelled.children if node.kind is elements.TITLE_PAGE), None)
    if page is None or any(node.kind is elements.TITLE_PAGE for node in printed.children):
        return labelled, printed
    fields = [text.changed(title=field.name) for field in page.children for text in field.children]
    wanted = sum(len(field.shown.split()) for field in fields)
    found: list[str] = []
    count = 0
    for node in printed.children:
        if len(found) >= wanted or node.kind is elements.SCENE:
            break
        found += " ".join(each.shown for each in node.children or (node,)).split()
        count += 1
    text = f" {' '.join(found)} ".casefold()
    if len(found) == wanted and all(f" {field.shown} ".casefold() in text for field in fields):
        return labelled, printed.changed(children=[page.changed(start=0, end=0), *printed.children[count:]])
    lines = [field.changed(kind=elements.ACTION) for field in fields]
    return labelled.changed(children=[*lines, *(node for node in labelled.children if node is not page)]), printed
