"""Two Word documents in common terms, where that takes knowledge of both."""

from __future__ import annotations

from collections import Counter
from functools import partial

from fidelity.domains.word.fields import NAME, Instruction
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.lines import in_one_form, marks_of, paragraph, spliced, wording
from fidelity.syntax.richtext.tables import Grid, table, without_idle_lines
from fidelity.tree import Group, Mark, Node, Text, Value, rewrite, walk

_NOTES = (kinds.FOOTNOTE, kinds.ENDNOTE, kinds.COMMENT, kinds.REPLY)
_SAID_OF_NOTES = (kinds.REPLY, kinds.RESOLVED, kinds.HIDDEN, kinds.INSERTION)
_THREAD = Value(kinds.THREAD, "a reply to the comment before it")


class _Survey:
    def __init__(self, root: Node) -> None:
        #: Where each bookmark stands: the words of its paragraph, and how many stand there before it.
        self.bookmarks: dict[str, tuple[str, int]] = {}
        self.names_used: set[str] = set()
        self.anchored: Counter[str] = Counter()
        self.grids: list[Grid] = []
        self.texts: set[str] = set()
        self.comments: Counter[str] = Counter()
        self.has_replies = self.has_pending = False
        self.margins = {node.name for node in walk(root) if node.kind in (kinds.HEADER, kinds.FOOTER)}
        counts: Counter[str] = Counter()
        for node in walk(root):
            if isinstance(node, Text):
                self.texts.add(node.shown)
                for mark in node.children:
                    if mark.kind is kinds.BOOKMARK:
                        self.bookmarks[mark.meaning] = node.meaning, counts[node.meaning]
                        counts[node.meaning] += 1
            elif isinstance(node, Grid):
                self.grids.append(node)
            elif _may_point(node):
                self.names_used.update(NAME.findall(node.meaning.lower()), [node.meaning[1:]])
                self.has_pending |= bool(_pending(node))
            elif node.kind in _NOTES:
                self.anchored[words := _own_words(node)] += 1
                self.comments[words] += node.kind is kinds.COMMENT
                self.has_replies |= node.kind is kinds.REPLY
            elif node.kind is kinds.UNUSED:
                self.anchored[words := _own_words(node.children[0])] -= 1
                self.comments[words] -= node.children[0].kind is kinds.COMMENT


def reconcile(seed: Node, candidate: Node) -> tuple[Node, Node]:
    if seed.digest == candidate.digest:
        return seed, candidate
    old, new = _Survey(seed), _Survey(candidate)
    # Word makes up new names for the bookmarks of a table of contents whenever it renews one.
    gone = {place: name for name, place in old.bookmarks.items() if name not in new.bookmarks}
    renamed = {
        name: gone[place] for name, place in new.bookmarks.items() if name not in old.bookmarks and place in gone
    }
    used = old.names_used & {renamed.get(name, name) for name in new.names_used}
    if old.has_pending:
        seed = rewrite(seed, lambda node: _with_results(node, new.texts))
    return _evened(seed, old, new, {}, used), _evened(candidate, new, old, renamed, used)


def _evened(root: Node, own: _Survey, other: _Survey, renamed: dict[str, str], used: set[str]) -> Node:
    def even(node: Node) -> Node | None:
        if node.kind is kinds.BOOKMARK:
            # One that lost its last reference is no second change.
            name = renamed.get(node.meaning, node.meaning)
            return node.changed(meaning=name) if name in used else None
        if renamed and _may_point(node):
            return node.changed(meaning=NAME.sub(lambda word: renamed.get(word[0].lower(), word[0]), node.meaning))
        if node.kind is kinds.UNUSED:
            # A note that lost its mark is lost where the mark stood.
            words = _own_words(node.children[0])
            return None if other.anchored[words] > own.anchored[words] else node
        # A header that is lost or added takes its break with it.
        return None if node.kind is kinds.SECTION and own.margins != other.margins else node

    root = _regridded(root, own.grids, other.grids)
    if own.has_replies and (loosened := +other.comments - +own.comments):
        unthread = partial(_unthreaded, loosened=loosened, lost=own.anchored - other.anchored)
        root = unthread(rewrite(root, unthread))
    has_unused = any(node.kind is kinds.UNUSED for node in root.children)
    return rewrite(root, even) if own.bookmarks or has_unused or own.margins != other.margins else root


def _with_results(node: Node, texts: set[str]) -> Node:
    """A caption whose number was never worked out, with that number if the candidate has it so."""
    if not isinstance(node, Text) or not any(map(_pending, node.children)):
        return node
    marks = marks_of(node)
    # A mark that stood after a blank is now before it.
    places = [(end + node.shown.startswith(" ", end), number) for _, end, each in marks if (number := _pending(each))]
    for after in ("", " "):
        text, moved = spliced(node.shown, marks, [(at, at, number + after) for at, number in places])
        if text in texts:
            return paragraph(text, moved)[0].changed(title=node.title)
    return node


def _pending(node: Node) -> str:
    return node.pending if isinstance(node, Instruction) else ""


def _unthreaded(node: Node, loosened: Counter[str], lost: Counter[str]) -> Node:
    """Replies that are comments of their own on the other side become so here, and only their thread is lost."""

    def apart(comment: Node) -> list[Node]:
        stay: list[Node] = []
        freed: list[Node] = []
        for each in comment.children if comment.kind is kinds.COMMENT else ():
            if each.kind is kinds.REPLY and loosened[words := _own_words(each)] > 0:
                loosened[words] -= 1
                thread = [] if lost[_own_words(comment)] else [_THREAD]
                freed.append(Group(kinds.COMMENT, [*each.children, *thread], title=each.title))
            else:
                stay.append(each)
        return [comment.changed(children=stay), *freed] if freed else [comment]

    if not any(each.kind is kinds.COMMENT for each in node.children):
        return node
    if not isinstance(node, Text):
        return node.changed(children=[part for each in node.children for part in apart(each)])
    marks = [Mark(start, end, part) for start, end, each in marks_of(node) for part in apart(each)]
    if len(marks) == len(node.children):
        return node
    return Text(node.kind, node.shown, marks=in_one_form(node.shown, marks)).changed(title=node.title)


def _regridded(root: Node, own: list[Grid], others: list[Grid]) -> Node:
    """Programs differ in the grid lines that they keep. Equal grids stay, so that a lost row is one change."""
    widths = [len(grid.columns) for grid in others]
    if len(own) == len(others):
        differing = {id(grid.layout) for grid, width in zip(own, widths, strict=True) if len(grid.columns) != width}
    else:
        known = set(widths)
        differing = {id(grid.layout) for grid in own if len(grid.columns) not in known}

    def regrid(node: Node) -> Node:
        if not isinstance(node, Grid) or id(node.layout) not in differing:
            return node
        rows = [
            row._replace(cells=[cell._replace(blocks=list(map(regrid, cell.blocks))) for cell in row.cells])
            for row in node.layout
        ]
        return table(without_idle_lines(rows), node.options)

    return rewrite(root, regrid) if differing else root


def _own_words(note: Node) -> str:
    return "\n".join(wording(each) for each in note.children if each.kind not in _SAID_OF_NOTES)


def _may_point(node: Node) -> bool:
    return node.kind is kinds.FIELD or (node.kind is kinds.LINK and node.meaning.startswith("#"))
