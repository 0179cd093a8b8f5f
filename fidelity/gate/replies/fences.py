"""Where a fence closes.

Models nest fences of one length, which CommonMark does not allow. So a bare fence within a block either closes it
or opens an inner one, and the lines around it must say which.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from fidelity.gate.replies.chatter import is_chatter, is_sentence
from fidelity.gate.replies.names import label_name
from fidelity.gate.replies.page import SHORT, Page
from fidelity.gate.replies.seed import Seed

_FENCE = re.compile(
    r"([ \t]*+(?:(?:[-*+]|\d{1,3}[.)])[ \t]++)?+)(`{3,}+(?=[^`]*+\Z)|~{3,}+(?=[^~]*+\Z|.*\w~))(.*+)", re.S
)
_AFTER_WORDS = re.compile(r"([^`]*+(?:`[^`]++`[^`]*+)*+)(`{3,}+)([\w./:+-]++)")
_LINK = re.compile(r"(?i)[*_]*+(?:to|with|into|becomes|became|is now|now|and|or|then|before|after|[-=]>|→)[*_:]*+")


@dataclass(slots=True)
class Fence:
    line: int
    run: str
    info: str = ""
    indent: int = 0
    #: Whether it ends a line of other text.
    glued: bool = False
    #: The next fence that is written alike, and how many of those, from this one on, are bare.
    twin: Fence | None = None
    bare_in_a_row: int = 0


def find_fences(page: Page, start: int) -> list[Fence]:
    lines = enumerate(page.plain[start:], start)
    found = [_fence(page, index) for index, line in lines if "```" in line or "~~~" in line]
    fences = [fence for fence in found if fence]
    latest: dict[tuple[str, int], Fence] = {}
    for fence in reversed(fences):
        key = fence.run, fence.indent // 4
        fence.twin, latest[key] = latest.get(key), fence
        if not fence.info:
            fence.bare_in_a_row = 1 + (fence.twin.bare_in_a_row if fence.twin else 0)
    return fences


def _fence(page: Page, index: int) -> Fence | None:
    line = page.plain[index]
    if len(line) <= SHORT and (found := _FENCE.fullmatch(page.lines[index])):
        return Fence(index, found[2], found[3].strip(), len(found[1].expandtabs(4)))
    if line.startswith(">") and line.lstrip("> ").startswith("```"):
        return None
    if line.endswith("```"):
        text = line.rstrip("`")
        return None if text.count("```") % 2 else Fence(index, line[len(text) :], glued=True)
    if (
        len(line) <= SHORT
        and (found := _AFTER_WORDS.fullmatch(line))
        and found[1].rstrip()[-1:] in (":", ".", "!", ">")
    ):
        return Fence(index, found[2], found[3], glued=True)
    return None


def closing_fence(page: Page, seed: Seed, fences: list[Fence], first: int) -> tuple[int, Fence | None]:
    """The index of the fence that closes `fences[first]`, or their number; and an inner one that may have closed it."""
    outer = fences[first]
    inner: list[str] = []
    doubt = None
    next_alike = outer.twin
    for position in range(first + 1, len(fences)):
        fence = fences[position]
        if fence is next_alike:
            next_alike = fence.twin
        if not fence.run.startswith(outer.run) or (
            fence.glued and (fence.info or page.plain[fence.line] in seed.lines)
        ):
            continue
        if fence.indent > outer.indent + 3 and position + 1 < len(fences):
            continue
        if inner and len(fence.run) < len(inner[-1]):
            continue
        if fence.info:
            inner.append(fence.run)
        elif inner:
            inner.pop()
        elif fence.glued:
            if not _is_followed_by_closer(page, next_alike):
                return position, doubt
        elif fence.run != outer.run:
            if not next_alike or next_alike.info:
                return position, doubt
        elif (odds := _odds_of_opening(page, seed, fence)) < 0:
            return position, doubt
        else:
            inner.append(fence.run)
            doubt = doubt or (None if odds else fence)
    return len(fences), doubt


def _is_followed_by_closer(page: Page, fence: Fence | None) -> bool:
    """Whether the next fence is one that nothing else would open, so that backticks before it are text."""
    return fence is not None and fence.bare_in_a_row % 2 == 1 and (not fence.twin or not page.at(fence.line + 1))


def _odds_of_opening(page: Page, seed: Seed, fence: Fence) -> int:
    """Above 0 if a bare fence opens an inner block, below 0 if it closes the outer one."""
    twin = fence.twin
    before, after = page.at(page.above(fence.line)), page.at(page.below(fence.line))
    if not twin or twin.info:
        # A reply that is cut off just after an inner fence looks whole.
        is_lead = before in seed.leads and not seed.ends_with(before)
        return 1 if is_lead and not twin and not is_chatter(after[:SHORT]) else -1
    above, below = page.at(fence.line - 1), page.at(fence.line + 1)
    last = page.at(page.above(twin.line, fence.line + 1))
    if not last or (last == after and _LINK.fullmatch(last) and last not in seed.lines):
        return -1
    # An inner block hugs its content, and is set off from what is around it. Chatter is the other way round.
    odds = (not above or above.endswith(":")) + bool(below) + bool(page.at(twin.line - 1)) - 2
    odds += not page.at(twin.line + 1) or (twin.twin is not None and twin.twin.line == twin.line + 1)
    odds += 2 * (fence.bare_in_a_row % 2 == 0) + 2 * (after in seed.lines)
    odds -= 2 * (last.rstrip("*").endswith(":") or bool(label_name(last, seed))) + is_chatter(after[:SHORT])
    return odds or int(not is_sentence(after))
