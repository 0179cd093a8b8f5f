"""What the reports say alike."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fidelity.align.sequence import hunks
from fidelity.align.severity import WORST_FIRST
from fidelity.report import Change, Report
from fidelity.tree import Span

#: How many changes, and how many problems, a report lists before it sums up the rest.
LISTED = 20

_TOKEN = re.compile(r"\s+|\w+(?:[.,]\d+)*|.", re.DOTALL)
_LONGEST_SAME = 70
_LONGEST_DIFFERENT = 160
_LONGEST_BRIEF = 48
_MOST_PIECES = 13
_MOST_LINES = 6
_JOINERS = "\u200c\u200d"


class Piece(NamedTuple):
    text: str
    differs: bool


class Folders(NamedTuple):
    """What to put before the name of a file, for the reader to find it."""

    seed: str = ""
    candidate: str = ""


def folder_of(document: object) -> str:
    """What to put before the names of the document's files. Only a path has any."""
    if not isinstance(document, os.PathLike):
        return ""
    path = Path(document)
    folder = path if path.is_dir() else path.parent
    return "" if folder == Path() else os.path.join(folder, "")


def printable(text: str) -> str:
    """The text on one line, with controls and invisible characters spelled out."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else spelled_out(text, index) for index, each in enumerate(text))


def spelled_out(text: str, index: int) -> str:
    """One character. Scripts and emoji need a joiner, but in "admin" it would make two values look alike."""
    each = text[index]
    if each.isprintable() or (each in _JOINERS and not text[max(index - 1, 0) : index + 2].replace(each, "").isascii()):
        return each
    return each.encode("unicode_escape").decode()


def both_ends(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest * 2 // 3]} … {text[-longest // 3 :]}"


def percent(share: float) -> str:
    """Two decimals, but never 100% or 0% for what is not quite that."""
    if 0 < share < 0.0001:
        return "<0.01%"
    return f"{min(share, 0.9999) if share < 1 else share:.2%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shares_line(report: Report) -> str:
    return ", ".join(f"{name} {share}" for name, share in shares(report).items())


def verdict(report: Report) -> str:
    if report.intact:
        return "Intact"
    found = [counted(len(report.changes), "change")] if report.changes else []
    found += [counted(len(report.problems), "new problem")] if report.problems else []
    return f"Not intact: {', '.join(found)}"


def shares(report: Report) -> dict[str, str]:
    names = ("score", "retention", "deletion", "corruption", "addition")
    return {name: percent(getattr(report, name)) for name in names}


def caveats(report: Report) -> list[str]:
    found = [f"Not compared: {', '.join(report.not_compared)}."] if report.not_compared else []
    if report.unparsed:
        found.append(f"{percent(report.unparsed)} of the seed was read as plain text.")
    return found


def worst_first(changes: Sequence[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: (WORST_FIRST.index(change.severity), -change.weight))


def summed_up(changes: Sequence[Change]) -> str:
    counts = Counter((change.severity, change.kind) for change in changes)
    parts = ", ".join(f"{count:,} {severity} {kind}" for (severity, kind), count in counts.items())
    return f"… and {counted(len(changes), 'more change')} ({parts})."


def summed_up_problems(codes: Sequence[str]) -> str:
    parts = ", ".join(f"{count:,} {code}" for code, count in Counter(codes).items())
    return f"… and {counted(len(codes), 'more problem')} ({parts})."


def location(change: Change, folders: Folders) -> str:
    """Where to look: in the candidate, unless it is gone from there."""
    if change.candidate:
        return place(change.candidate, folders.candidate)
    return place(change.seed, folders.seed)


def place(span: Span | None, folder: str) -> str:
    return f"{folder}{span}" if span else ""


def sides(change: Change) -> tuple[list[Piece], list[Piece]]:
    """Before and after, each as pieces that are the same or differ. A side with nothing to show is empty."""
    before, after = change.before, change.after
    if change.kind == "moved" and before == after:
        return [], []
    if before is not None and after is not None:
        old, new = _differing(before, after)
    else:
        old, new = ([] if text is None else [Piece(text, True)] for text in (before, after))
    if change.context:
        lead, trail = (Piece(text, False) for text in change.context)
        old, new = ([lead, *side, trail] if side else [] for side in (old, new))
    return _shortened(old), _shortened(new)


def brief_sides(change: Change) -> tuple[str | None, str | None]:
    """Before and after, each as a few printable words."""
    if change.kind == "moved" and change.before == change.after:
        return None, None
    before, after = change.before, change.after
    if before and after and max(len(before), len(after)) > _LONGEST_BRIEF:
        # The ends of two long texts may well be the same.
        before, after = (" … ".join(text for text, differs in side if differs) for side in _differing(before, after))
    return _brief(before), _brief(after)


def _brief(text: str | None) -> str | None:
    if text is None:
        return None
    return _clipped(" ".join(text.split()) or text.replace("\n", "↵"), _LONGEST_BRIEF)


def _differing(before: str, after: str) -> tuple[list[Piece], list[Piece]]:
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    old_pieces, new_pieces = [Piece("", False)], [Piece("", False)]
    i = 0
    for start, end, new_start, new_end in hunks(old, new):
        same = "".join(old[i:start])
        for pieces, tokens in ((old_pieces, old[start:end]), (new_pieces, new[new_start:new_end])):
            if same.isspace() and pieces[-1].differs and tokens:
                pieces[-1] = Piece(pieces[-1].text + same + "".join(tokens), True)
            else:
                pieces += [Piece(same, False), Piece("".join(tokens), bool(tokens))]
        i = end
    rest = Piece("".join(old[i:]), False)
    return [*old_pieces, rest], [*new_pieces, rest]


def _shortened(pieces: list[Piece]) -> list[Piece]:
    if not pieces:
        return []
    pieces = [piece for piece in pieces if piece.text] or [Piece("(empty)", False)]
    short = [
        Piece(_clipped(text, _LONGEST_DIFFERENT if differs else _LONGEST_SAME), differs) for text, differs in pieces
    ]
    return short if len(short) <= _MOST_PIECES else [*short[:_MOST_PIECES], Piece(" …", False)]


def _clipped(text: str, longest: int) -> str:
    """The ends of a long text, each line printable."""
    lines = text.split("\n")
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 2 : -1] = [f"… ({len(lines) - _MOST_LINES + 1:,} more lines)"]
    return "\n".join(printable(both_ends(line, longest)) for line in lines)
