"""Trees that are drawn: by `tree`, by the program of that name on Windows, or by hand in a README."""

from __future__ import annotations

import re

from fidelity.domains.filesystem.attributes import (
    DIRECTORY,
    MODE,
    SIZE,
    TIME,
    columns_of,
    read_attributes,
    unescaped,
    unquoted,
    without_mark,
)
from fidelity.domains.filesystem.lines import link_target
from fidelity.domains.filesystem.listing import Item, Listing
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import Group, Node, Source

BRANCH = r"[├└┣┗╠╚╰][─━═┬-]*+|[|`+\\'](?:[-─]{2}[-─]?|_{2,}+(?= )|-(?= ))"
_BLANK = r"[^\S\n]"
_LINE = compiled(
    rf"^(?:{_BLANK}|[│┃║]|\|(?![-─]|__++ ))*+(?:(?P<branch>{BRANCH}){_BLANK}*+)?(?P<rest>\S(?:.*\S)?)", re.MULTILINE
)
_BRACKET = compiled(
    rf"\[ *+(?:(?P<inode>\d++) ++(?=[-a-z]))?(?:{MODE} *+(?:(?P<owner>[^\s\]]++) ++(?:(?P<group>[^\s\]]++) ++)??)??)?"
    rf"(?:(?P<size>{SIZE}) *+)?(?P<modified>{TIME})?(?<!\[)\](?(mode) |  )\s*+(?![#<←])(?=\S)"
)
_COLUMNS = columns_of(_BRACKET)
_MARKER = r"(?:#++|<-++|←|//|--++|[-–—→]|->)"
# After a name, a wide gap or a marker begins a comment.
_GAP = compiled(r"(?<=\S)(?:\s\s|\t|(?<=/) (?!-> )| (?=#+ |<-|←|//|-- ))")
_NOTE = compiled(rf"\s*+(?P<marked>(?:{_MARKER}(?:\s++|(?<=[#←/]))(?=\S))?(?P<note>.++))")
_OWN_COMMENT = compiled(r"#++(?:\s|$)|<-|←|// ")
# But `old  notes.txt` is one name.
_SPACED_NAME = compiled(r"[^./\s]++(?: [^./\s]++)*+  \w[^#.]*+\.\w{1,4}+")
SUMMARY = compiled(rf"(?:{SIZE} used in )?(\d{{1,15}}) director(?:y|ies)(?:, (\d{{1,15}}) files?)?")
# A name with no branch, as Windows lists files, stands where it would with one.
_BRANCH_WIDTH = 4


def read_drawing(source: Source) -> Group:
    text = source.text
    listing = Listing(source)
    lines = list(_LINE.finditer(text, *listing.body))
    whole_paths = _has_whole_paths(lines)
    above: list[tuple[int, Item, int]] = []
    last: Item | None = None
    note_column = summed = 0
    for line in lines:
        start, end = line.span("rest")
        branched = line["branch"] is not None
        if not branched:
            if last and last.note and len(text[line.start() : start].expandtabs()) >= note_column:
                last.note.append(_note(text, start, end))
                last.end = end
                continue
            if summary := SUMMARY.fullmatch(text, start, end):
                _check_summary(source, summary, listing.items[summed:])
                summed = len(listing.items)
                continue
            if _OWN_COMMENT.match(text, start, end):
                listing.comment(start, end)
                continue
            if listing.set_aside(start, end):
                continue
        indent = text[line.start() : line.start("branch") if branched else start]
        column = len(indent.expandtabs(4)) - (0 if branched else _BRANCH_WIDTH)
        while above and above[-1][0] >= column:
            above.pop()
        _, parent, depth = above[-1] if above and not whole_paths else (0, listing.root, 0)
        last, steps = _add(listing, parent, start, end, branched=branched and last is not None)
        source.check_depth(depth + steps)
        above.append((column, last, depth + steps))
        if last.note and last.end == end:
            # A comment goes on at its own column, or at its marker's.
            note_column = len(text[line.start() : last.note[0].start("marked")].expandtabs())
    return listing.finish(nested=not whole_paths)


def _note(text: str, start: int, end: int) -> Match:
    note = _NOTE.match(text, start, end)
    assert note
    return note


def _add(listing: Listing, parent: Item, start: int, end: int, *, branched: bool) -> tuple[Item, int]:
    """The item of a line, and how many levels it lies below `parent`."""
    text, line = listing.source.text, (start, end)
    attributes: list[Node] = []
    entry_type, note = "", None
    if text[start] == "[" and (bracket := _BRACKET.match(text, start, end)):
        attributes, entry_type = read_attributes(bracket, _COLUMNS)
        start = bracket.end()
    gap = _GAP.search(text, start + 1, end)
    if gap and not _SPACED_NAME.fullmatch(text, max(text.rfind("/", start, gap.start()) + 1, start), end):
        note, end = _note(text, gap.start(), end), gap.start()
    path, arrow, target = text[start:end].partition(" -> ")
    if arrow:
        attributes.append(link_target(target, end, unescaped))
        end = start + len(path)
    path, entry_type = without_mark(path, entry_type)
    path = unescaped(unquoted(path))
    # A README's `/src` lies in the directory above it.
    path = path.lstrip("/") or path if parent.parent else path
    item = listing.add(parent, path, (start, end), line, attributes, always=branched or bool(note))
    if item is not parent:
        item.settle_type(entry_type)
        # `a/b` is `a` with `b` below it, so only attributes show that a directory is listed.
        item.listed = bool(attributes)
        item.note += [note] if note else []
    return (parent if item.name.meaning == "." else item), path.count("/") + (path[-1] != "/")


def _has_whole_paths(lines: list[Match]) -> bool:
    """Whether this is `tree -f`, in which each name begins with the root's."""
    first = next((index for index, line in enumerate(lines) if line["branch"]), 0)
    if not first:
        return False
    root, *names = (line["rest"].rpartition("]  ")[2] for line in lines[first - 1 : first + 20])
    return 2 * sum(name.startswith(f"{root.rstrip('/')}/") for name in names) > len(names)


def _check_summary(source: Source, summary: Match, items: list[Item]) -> None:
    """Only since version 2 does `tree` count the root, and only a mode or a mark tells an empty directory."""
    items = [item for item in items if item.name.meaning != "." and item.start >= 0]
    directories, files = int(summary[1]), int(summary[2] or 0)
    known = sum(bool(item.contents) or item.type == DIRECTORY for item in items)
    # With `-fi` no line has a branch, and the first entry below `.` is no root.
    rooted = bool(items) and _is_root(source, items[0]) and not source.text.endswith(".\n", 0, items[0].start)
    if directories + files + rooted - len(items) not in (0, 1) or directories + rooted < known:
        message = f"the summary counts {directories + files} entries, and the tree has {len(items) - rooted}"
        source.problem("wrong-count", message, at=summary.span())


def _is_root(source: Source, item: Item) -> bool:
    return not source.text[source.text.rfind("\n", 0, item.start) + 1 : item.start].strip()
