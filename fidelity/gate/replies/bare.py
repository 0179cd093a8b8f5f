"""A document that stands in a reply with no fence around it."""

from __future__ import annotations

import re

from fidelity.gate.replies.chatter import is_closing, is_opening, is_sentence
from fidelity.gate.replies.names import is_explicit_label, label_name
from fidelity.gate.replies.page import SHORT, Block, Page
from fidelity.gate.replies.refusals import demurs, may_refuse, opens_with_refusal
from fidelity.gate.replies.seed import Seed, words_of

_RULES = ("---", "***", "___")
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}\.) ")
_OF_EDITING = re.compile(
    r"(?i)\b(?:(?:other|further|more|any) (?:changes|edits|adjustments|modifications|tweaks)"
    r"|like me to (?:change|edit|adjust)"
    r"|need anything else|hope this helps|note: I|as requested|(?:changes|edits) made|summary of (?:the )?changes)\b"
)
_OF_THE_WORK = re.compile(r"(?i)\b(?:file|changes?|edits?|download)\b")
_TALK = re.compile(r"[*_]*+[A-Z][\w'’]*+[,!.]?(?: \S++){2}")
_MOST_PARAGRAPHS = 6
_LONGEST_REFUSAL = 1200
_CUT = "The reply ends within a fence, so it may be cut off. Send the document whole."


def bare_blocks(page: Page, seed: Seed, start: int) -> tuple[list[Block], list[int]]:
    """The document, or the files under their labels; and the lines of chatter before and after."""
    end = len(page.lines)
    first = end if _only_talks(page, seed, start) else _after_opening(page, seed, start)
    last = _before_closing(page, seed, first, announced=first > start)
    outside = [index for index in (*range(start, first), *range(last, end)) if page.plain[index]]
    if page.below(first - 1) >= last:
        return [], outside
    if not _label(page, seed, page.below(first - 1)):
        block = Block(first, first, page.lines[first:last], fenced=False)
        if not seed.open_fences and sum(line.startswith("```") for line in block.plain) % 2:
            block.doubts = (("unclosed-fence", _CUT, page.above(last)),)
        return [block], outside
    labels = [(index, name) for index in range(first, last) if (name := _label(page, seed, index))]
    ends = [page.above(index) + 1 for index, _ in labels[1:]]
    return [
        Block(index, index + 1, page.lines[index + 1 : stop], name, fenced=False)
        for (index, name), stop in zip(labels, [*ends, last], strict=True)
    ], outside


def _label(page: Page, seed: Seed, index: int) -> str:
    line = page.at(index)
    name = "" if line in seed.lines or page.at(index + 1).startswith("+++ ") else label_name(line, seed)
    return name if name and (seed.name_for(name) or (is_explicit_label(line) and "." in name)) else ""


def _is_content(page: Page, seed: Seed, paragraph: range) -> bool:
    """Whether the seed has these words, perhaps edited or wrapped anew."""
    if any(page.plain[index] in seed.lines for index in paragraph if page.plain[index] not in _RULES):
        return True
    return seed.has_phrases(page.said(paragraph))


def _only_talks(page: Page, seed: Seed, start: int) -> bool:
    """Whether the reply is a few sentences that refuse, ask back, or only speak of the work."""
    if sum(map(len, page.plain[start:])) > _LONGEST_REFUSAL:
        return False
    paragraphs = list(page.paragraphs(range(start, len(page.lines))))
    if not paragraphs or any(_is_content(page, seed, each) for each in paragraphs[:_MOST_PARAGRAPHS]):
        return False
    said = page.said(paragraphs[0])
    if seed:
        words = words_of(said)
        is_talk = demurs(said) or (len(paragraphs) == 1 and _OF_THE_WORK.search(said))
        if is_talk and _TALK.match(said) and 3 * len(words & seed.words) < len(words) < len(seed.words):
            return True
        return may_refuse(said) and 3 * len(words & seed.words) < 2 * max(len(words), len(seed.words))
    return opens_with_refusal(said) or (len(paragraphs) == 1 and len(paragraphs[0]) <= 3 and may_refuse(said))


def _after_opening(page: Page, seed: Seed, start: int) -> int:
    first = start
    for _ in range(_MOST_PARAGRAPHS):
        paragraph = next(page.paragraphs(range(first, len(page.lines))), None)
        if paragraph is None:
            break
        line = page.plain[paragraph.start]
        # An announcement may have the document right under it.
        if line.rstrip("*").endswith(":") or (len(paragraph) > 1 and seed.begins_with(page.plain[paragraph[1]])):
            paragraph = paragraph[:1]
        if len(paragraph) > 4 or not _announces(page, seed, paragraph) or _is_content(page, seed, paragraph):
            break
        first = page.below(paragraph[-1])
        if page.at(first) in _RULES and not page.at(first + 1) and not seed.begins_with(page.at(first)):
            return page.below(first)
        if page.said(paragraph).rstrip("*").endswith(":"):
            break
    return first


def _announces(page: Page, seed: Seed, paragraph: range) -> bool:
    said, following = page.said(paragraph), page.at(page.below(paragraph[-1]))
    if seed.begins_with(following) and said.endswith((":", "：")) and not _label(page, seed, paragraph.start):
        # So it is in any language. A new key in YAML has no space.
        return said[0].isalpha() and (" " in said or not said.isascii())
    if opens_with_refusal(said) and (seed or not is_sentence(following[:SHORT])):
        return True
    # With no seed, "I changed trains at Crewe." may begin a story.
    is_story = not seed and said.startswith(("I ", "I'", "I’")) and said[-1] != ":" and is_sentence(following[:SHORT])
    return is_opening(said) and not is_story


def _before_closing(page: Page, seed: Seed, first: int, *, announced: bool) -> int:
    last = len(page.lines)
    tail = list(page.paragraphs(range(max(first, last - 100), last)))[-_MOST_PARAGRAPHS:]
    for paragraph in reversed(tail):
        said, above = page.said(paragraph), page.above(paragraph.start, first)
        if above < 0 or above + 1 == paragraph.start or _is_content(page, seed, paragraph):
            break
        if said in _RULES:
            is_frame = last == paragraph.stop and (announced or last < len(page.lines))
            return above + 1 if is_frame and not seed.ends_with(said) and _is_framed(page, first, last) else last
        # With no seed, a letter may end with "Let me know if you can come." It speaks of no edit, though.
        follows_data = bool(seed) and not is_sentence(page.plain[above][:SHORT])
        is_chatty = announced or follows_data or _OF_EDITING.search(said)
        if is_closing(said) and is_chatty:
            last = above + 1
        elif not _LIST_ITEM.match(said):
            break
    return last


def _is_framed(page: Page, first: int, last: int) -> bool:
    """Whether a rule at the end parts the document from chatter, and is not the document's own."""
    return page.at(page.above(first)) in _RULES or (last < len(page.lines) and page.below(last - 1) < len(page.lines))
