"""Listings of files: from `tree`, `find`, `ls -R`, `git ls-tree` and `du`, or as mode, size and path.

Each entry's path, mode, size, link target, owner and time are content, and so are comments. The order
of entries, the drawing and the spelling of modes are not, and the summary of `tree` is derived.
https://pubs.opengroup.org/onlinepubs/9799919799/utilities/ls.html
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from itertools import islice

from fidelity.domains.filesystem.attributes import unescaped, unquoted
from fidelity.domains.filesystem.drawing import BRANCH, SUMMARY, read_drawing
from fidelity.domains.filesystem.lines import DU, FIND_LS, GIT, LS_LONG, MANIFEST, PATH, read_ls, read_paths
from fidelity.domains.filesystem.manifest import read_manifest
from fidelity.domains.filesystem.prose import body_of
from fidelity.domains.filesystem.reconcile import reconcile
from fidelity.syntax.patterns import compiled
from fidelity.tree import Domain, Format, Group, Source

_SAMPLED = 24
_HEAD = 16_384
_BY_LINE = {"git": GIT, "find -ls": FIND_LS, "ls -l": LS_LONG, "du": DU, "manifest": MANIFEST}
_PLAINLY_MANIFEST = compiled(r"(?:\n|#.*+)*+(?:[0-9]{6} ++(?:-|[0-9]++) .++\n){8}")
_BRANCHED = compiled(rf"^(?:[^\S\n]|[│┃║]|\| )*+(?:{BRANCH})", re.MULTILINE)
_INDENTED = compiled(r"^[ \t]++\S", re.MULTILINE)
_LS_HEADER = compiled(r"(?:\A|\n\n)(?:#.*+\n)*+[^#\n].*+(?<=:)\n|^\.?/.*+(?<=:)\n", re.MULTILINE)


def _layout(source: Source) -> str:
    """The layout of most of the first lines, so that a damaged one does not decide it."""
    start, end = body_of(source.text)
    head = source.text[start : min(end, start + _HEAD)]
    if _PLAINLY_MANIFEST.match(head):
        return "manifest"
    lines = list(islice((line for line in map(str.strip, head.split("\n")) if line and line[0] != "#"), _SAMPLED))
    # Before a tab, six digits are a size and no mode.
    for name, pattern in sorted(_BY_LINE.items(), key=lambda item: item[0] == "du" and "\t" not in head):
        if lines and 3 * sum(map(bool, map(pattern.match, lines))) >= len(lines):
            return name
    if _BRANCHED.search(head) or SUMMARY.fullmatch(source.text[max(end - 200, 0) : end].rstrip().rpartition("\n")[2]):
        return "tree"
    if _LS_HEADER.search(head):
        return "ls"
    return "tree" if 4 * len(_INDENTED.findall(head)) > head.count("\n") else "find"


def _format(name: str, parse: Callable[[Source], Group], pattern: str) -> Format:
    def sniff(source: Source) -> bool:
        key = f"layout of file {source.index}"
        if key not in source.shared:
            source.shared[key] = _layout(source)
        return source.shared[key] == name

    return Format(name, parse, (".txt",), pattern=r"\A(?:\n|#.*+)*+" + pattern, sniff=sniff)


_MODE = r"[-dl](?:[-r][-w][-xsStT]){3}"
_WORD = r"[\w./@+~=,'()\[\]-]++"
# Nothing but paths, of which two in a row lie in one directory, and one has an extension or starts from `.`.
# Not a list of requirements, of a program's options, or of comma-separated values.
_PATHS = (
    rf"(?=(?:.++\n){{0,40}}?((?:\.?/)?+[\d._-]*+[A-Za-z][\w.-]*+/).*+\n\1)"
    r"(?=(?:.++\n){0,400}?(?:\.\n|[^/\n]*+/.*\w\.[a-z][a-z\d]{0,4}+\n))"
    r"(?!(?:.++\n)*?(?:-{1,2}[a-z]|.*[=~]=))(?!(?:[^,\n]*+,.*+\n){3})"
    rf"(?:(?:(?=.*/)(?:{_WORD} {{1,2}}+){{1,4}}+)?+{_WORD}\n){{4,}}+\n*+\Z"
)
_MANIFEST = r"(?:(?:0?40[07][057]{2}[ \t]++(?:-|\d++)|(?:10[04][67][0457][045]|120000)[ \t]++\d++)[ \t]++\S.*+\n){2}"
_DRAWING = (
    r"(?:(?:\[.*\]  )?+(?!```|~~~)\S++(?: ++(?:#|<-).*+)?+\n|Folder PATH.*+\n.*+\n.*+\n)?+(?:[│|](?: [^|│\n]*+)?\n)*+"
    r"(?:[├└]─++|[|`]-- |\+---(?=[\w.]))[ \xa0]?+[^\s─┬┴┼┤│|+-]"
)
_BLOCKS = r"(?=[\w./-]++:\n)(.*):\n(?:[^:\n]++\n)++\n\1/.*:\n"
_LONG = rf"(?:\S++(?<=:)\n)?+(?:total \S++\n)?+{_MODE}[.+@]? ++\d++ "

DOMAIN = Domain(
    "filesystem",
    [
        _format("find", partial(read_paths, pattern=PATH), _PATHS),
        _format("manifest", read_manifest, _MANIFEST),
        _format("tree", read_drawing, _DRAWING),
        _format("ls", partial(read_ls, pattern=PATH), _BLOCKS),
        _format("ls -l", partial(read_ls, pattern=LS_LONG), _LONG),
        _format("find -ls", partial(read_paths, pattern=FIND_LS, spell=unescaped), rf" *+\d++ ++\d++ {_MODE} ++\d++ "),
        _format("git", partial(read_paths, pattern=GIT, spell=unquoted), r"\d{6} (?:blob|tree|commit) [0-9a-f]{7}"),
        _format("du", partial(read_paths, pattern=DU), r"(?: *+\d[\d.]*+[BKMG]?\t\.?/[^\t\n]++\n){3}"),
    ],
    aliases=("tree", "listing", "ls"),
    summary="listings of files from tree, find and ls: paths, modes and sizes",
    reconcile=reconcile,
)
