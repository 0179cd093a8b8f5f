"""A document that stands in a reply with no fence around it."""

from __future__ import annotations

import re

from fidelity.gate.replies.blocks import REASONING
from fidelity.gate.replies.chatter import is_chatter, is_closing, is_opening, is_sentence
from fidelity.gate.replies.names import is_explicit_label, label_name
from fidelity.gate.replies.page import SHORT, Block, Page
from fidelity.gate.replies.remarks import is_refusal
from fidelity.gate.replies.seed import Seed, words_of

_HEADING = re.compile(r"#{1,6} \S")
_ABOUT_THE_EDIT = re.compile(
    r"(?i)[#* ]*+(?:the )?(?:updated|revised|edited|corrected|modified|final|result|output|solution|answer|explanation)\b"
)
_RULES = ("---", "***", "___")
_WRAPPERS = ("<files>", "<documents>", "<response>", "<answer>", "<output>", "<result>")
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}\.) ")
_MOST_PARAGRAPHS = 6


def without_reasoning(page: Page, seed: Seed) -> int:
    """The first line after the reasoning that a reply begins with. What follows it on its last line is kept."""
    start = 0
    while (first := page.below(start - 1)) < len(page.plain):
        tag = REASONING.match(page.plain[first])
        if tag and tag[1] in seed.tags:
            break
        closing = f"</{tag[1]}>" if tag else "</think>"
        lines = range(first, len(page.plain))
        if tag:
            end = next((index for index in lines if closing in page.plain[index]), None)
        elif start == 0 and "think" not in seed.tags and closing not in seed.lines:
            # Some chat templates put the opening tag in the prompt.
            end = next(
                (index for index in lines if page.plain[index] == closing or "<think>" in page.plain[index]), None
            )
            end = end if end is not None and page.plain[end] == closing else None
        else:
            break
        if end is None:
            if not tag:
                break
            page.note("no-document", "The reply ends within its reasoning. Reason less, and send the document.", first)
            return len(page.plain)
        page.lines[end] = page.lines[end].partition(closing)[2]
        page.plain[end] = page.plain[end].partition(closing)[2].strip()
        if page.plain[end]:
            return end
        start = end + 1
    return start


def is_bare(page: Page, seed: Seed, blocks: list[Block], outside: list[int]) -> bool:
    """Whether the blocks are part of one document, and not the documents themselves."""
    if not blocks:
        return True
    if seed:
        around = {page.plain[index] for index in outside} & seed.prose
        within = {line for block in blocks for line in block.distinct if line in seed.prose}
        if sum(map(len, around - within)) > sum(map(len, within)) and any(map(words_of, around)):
            return True
        if within or not (seed.has_fences or _HEADING.match(next(iter(seed.lines)))):
            return False
        if len(blocks) == 1 and 2 * len(words_of(blocks[0].text) & seed.words) > len(seed.words):
            return page.plain[blocks[0].opening] in seed.lines and not blocks[0].distinct.issuperset(seed.prose)
    return _looks_bare(page, seed, blocks, outside)


def _looks_bare(page: Page, seed: Seed, blocks: list[Block], outside: list[int]) -> bool:
    paragraphs = list(page.paragraphs(outside))
    opening = [each for each in paragraphs[:_MOST_PARAGRAPHS] if each.start < blocks[0].opening]
    announced = bool(opening) and is_opening(page.said(opening[0]))
    for paragraph in opening:
        line = page.plain[paragraph.start]
        if (
            line in _WRAPPERS
            or label_name(line, seed)
            or _ABOUT_THE_EDIT.match(line)
            or is_chatter(page.said(paragraph))
        ):
            continue
        if line.startswith("# ") or (line == "---" and len(paragraph) > 1):
            return True
        if not announced and not is_sentence(page.said(paragraph)) and not line.endswith(":"):
            if _HEADING.match(line) or line.startswith(("<", "[!", '"""', "#!", "import ", "from ", "def ", "{")):
                return True
    if announced or all(block.name and not block.mentioned for block in blocks):
        return False
    if any(block.language in ("markdown", "md") for block in blocks[:1]):
        return False
    unexplained = [each for each in paragraphs if not is_chatter(page.said(each))]
    if not opening:
        # A remark may follow a document, but seldom under headings of its own.
        titles = (page.plain[each.start] for each in unexplained)
        if not any(title.startswith("# ") and not label_name(title, seed) for title in titles):
            return False
    size = sum(len(page.plain[index]) for each in unexplained for index in each)
    if opening and (len(unexplained) <= len(blocks) or size <= sum(block.size for block in blocks)):
        if size <= SHORT + sum(block.size for block in blocks):
            return False
    if len(unexplained) <= _MOST_PARAGRAPHS and not any(_HEADING.match(page.plain[index]) for index in outside):
        message = "It is unclear whether the document is the fenced block or the whole reply. Send only the document, in one fence."
        page.note("ambiguous-reply", message, blocks[0].opening)
    return True


def bare_blocks(page: Page, seed: Seed, start: int) -> tuple[list[Block], list[int]]:
    """The document, or the files under their labels; and the lines of chatter before and after."""
    end = len(page.lines)
    first = _after_opening(page, seed, start)
    last = _before_closing(page, seed, first)
    outside = [index for index in (*range(start, first), *range(last, end)) if page.plain[index]]
    if first >= last:
        return [], outside
    if not _label(page, seed, page.below(first - 1)):
        block = Block(first, first, page.lines[first:last], fenced=False)
        if seed.has_fences and not seed.open_fences and block.plain and _is_cut_in_a_fence(block):
            block.doubts = (
                ("unclosed-fence", "The reply ends within a fence, so it may be cut off. Send it whole.", last - 1),
            )
        return [block], outside
    labels = [(index, name) for index in range(first, last) if (name := _label(page, seed, index))]
    ends = [page.above(index) + 1 for index, _ in labels[1:]]
    return [
        Block(index, index + 1, page.lines[index + 1 : stop], name, fenced=False)
        for (index, name), stop in zip(labels, [*ends, last], strict=True)
    ], outside


def _is_cut_in_a_fence(block: Block) -> bool:
    return sum(line.startswith("```") for line in block.plain) % 2 == 1


def _label(page: Page, seed: Seed, index: int) -> str:
    line = page.at(index)
    name = "" if line in seed.lines else label_name(line, seed)
    return name if name and (seed.name_for(name) or (is_explicit_label(line) and "." in name)) else ""


def _is_content(page: Page, seed: Seed, paragraph: range) -> bool:
    """Whether the seed has these words, perhaps edited or wrapped anew."""
    if any(page.plain[index] in seed.lines for index in paragraph if page.plain[index] not in _RULES):
        return True
    return seed.has_phrases(page.said(paragraph))


def _after_opening(page: Page, seed: Seed, start: int) -> int:
    first = start
    for count, paragraph in enumerate(page.paragraphs(range(start, len(page.lines)))):
        line = page.plain[paragraph.start]
        if first > start and line in _RULES and len(paragraph) == 1 and ("", line) not in seed.neighbours:
            return page.below(paragraph.start)
        # An announcement may have the document right under it.
        if line.rstrip("*").endswith(":") or ("", page.at(paragraph.start + 1)) in seed.neighbours:
            paragraph = paragraph[:1]
        said = page.said(paragraph)
        if count == _MOST_PARAGRAPHS or len(paragraph) > 4 or _is_content(page, seed, paragraph):
            break
        following = page.below(paragraph[-1])
        # Whatever its language, a line that ends in a colon and stands before the seed's first line announces it.
        announces = (
            said.endswith((":", "："))
            and ("", page.at(following)) in seed.neighbours
            and not _label(page, seed, paragraph.start)
        )
        if not (
            is_opening(said) or is_refusal(said, alone=True) or (announces and (" " in said or not said.isascii()))
        ):
            break
        if not seed and following < len(page.lines) and not _is_plainly_announcement(page, said, following):
            break
        first = following
        if said.rstrip("*").endswith(":") and page.at(following) not in _RULES:
            break
    return first


def _is_plainly_announcement(page: Page, said: str, following: int) -> bool:
    """With no seed, "I changed trains at Crewe." may begin a story."""
    return (
        not said.startswith(("I ", "I'", "I’"))
        or said.endswith(":")
        or not is_sentence(page.plain[following])
        or is_refusal(said, alone=True)
    )


def _before_closing(page: Page, seed: Seed, first: int) -> int:
    last = len(page.lines)
    tail = list(page.paragraphs(range(max(first, last - 100), last)))[-_MOST_PARAGRAPHS:]
    for paragraph in reversed(tail):
        said = page.said(paragraph)
        if (
            paragraph.start <= page.below(first - 1)
            or page.at(paragraph.start - 1)
            or _is_content(page, seed, paragraph)
        ):
            break
        above = page.above(paragraph.start, first)
        if said in _RULES and last == above_end(page, paragraph) and (said, "") not in seed.neighbours:
            return above + 1
        if is_closing(said) and (seed or _is_plainly_closing(page, paragraph, first)):
            last = above + 1
        elif not _LIST_ITEM.match(said):
            break
    return last


def above_end(page: Page, paragraph: range) -> int:
    return paragraph.stop if page.below(paragraph[-1]) < len(page.lines) else -1


def _is_plainly_closing(page: Page, paragraph: range, first: int) -> bool:
    """With no seed, a letter may end with "Let me know if you can come." It speaks of no edit, though."""
    return page.above(first) >= 0 or bool(_OF_EDITING.search(page.said(paragraph)))


_OF_EDITING = re.compile(
    r"(?i)\b(?:changes?|edits?|adjust\w*+|modifications?|tweaks?|anything else|this helps|like me to|unchanged|as requested)\b"
)
