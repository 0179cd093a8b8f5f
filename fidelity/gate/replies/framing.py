"""Whether a reply's blocks hold its documents, or the reply is one document that has blocks of its own."""

from __future__ import annotations

import re

from fidelity.gate.replies.chatter import is_chatter, is_opening, is_sentence
from fidelity.gate.replies.names import label_name
from fidelity.gate.replies.page import SHORT, Block, Page
from fidelity.gate.replies.seed import Seed, words_of

_HEADING = re.compile(r"#{1,6} \S")
_ABOUT_THE_EDIT = re.compile(
    r"(?i)[#* ]*+(?:(?:the )?(?:updated|revised|edited|corrected|modified|final) (?:document|file|code|version|text)s?"
    r"|result|output|solution|answer|explanation|changes|summary|[^.]*+\.[a-z]\w*+)[`*:]*+\Z"
    r"|(?:##++ |\*\*)(?:updated|revised|edited|corrected|modified) "
)
_CODE = ("<", "[!", '"""', "#!", "import ", "from ", "def ", "class ", "{")
_WRAPPERS = ("<files>", "<documents>", "<response>", "<answer>", "<output>", "<result>")
_FEW_PARAGRAPHS = 6
_UNCLEAR = "Either a fenced block or the whole reply may be the document. Send only the document, in one fence."


def is_bare(page: Page, seed: Seed, blocks: list[Block], outside: list[int]) -> bool:
    if not blocks:
        return True
    shown = _by_the_seed(page, seed, blocks, outside) if seed else None
    return _by_its_look(page, seed, blocks, outside) if shown is None else shown


def _by_the_seed(page: Page, seed: Seed, blocks: list[Block], outside: list[int]) -> bool | None:
    """The document is where the seed's lines are: its very lines, or else its words."""
    labels = {block.lead for block in blocks if block.name and not block.mentioned}
    around = {page.plain[index] for index in outside} - labels
    within = {line for block in blocks for line in block.distinct}
    # Once a document's own fence is taken for the reply's, the later ones may pair wrongly, and hide its prose.
    opening = {page.plain[index] for index in outside if index < blocks[0].opening} - labels
    if seed.has_fences and any(map(words_of, (opening & seed.prose) - within)):
        return True
    kept_around = sum(len(line) for line in (around & seed.prose) - within if words_of(line))
    kept_within = sum(map(len, within & seed.prose))
    if kept_around or kept_within:
        return kept_around > kept_within
    if not seed.prose:
        return all(page.plain[block.opening] in seed.lines for block in blocks)
    prose = words_of("\n".join(seed.prose))
    words_around, words_within = (len(words_of("\n".join(lines)) & prose) for lines in (around, within))
    if 2 * max(words_around, words_within) > len(prose) and not any(is_opening(line[:SHORT]) for line in around):
        return words_around > words_within
    return None if seed.has_fences or _HEADING.match(next(iter(seed.lines))) else False


def _by_its_look(page: Page, seed: Seed, blocks: list[Block], outside: list[int]) -> bool:
    paragraphs = list(page.paragraphs(outside))
    first = blocks[0]
    announced = bool(paragraphs) and paragraphs[0].start < first.opening and is_opening(page.said(paragraphs[0]))
    leads = {block.lead for block in blocks if block.name}
    unexplained = [each for each in paragraphs if not _is_explained(page, seed, each, leads)]
    opening = [each for each in unexplained if each.start < first.opening]
    size = sum(len(page.plain[index]) for each in unexplained for index in each)
    fenced = sum(block.size for block in blocks)
    if any(_begins_a_document(page, each, announced=announced) for each in opening[:_FEW_PARAGRAPHS]):
        # A lone subheading may only label the block under it.
        if len(opening) == len(opening[0]) == 1 and first.lead.startswith("##") and first.size > 4 * size:
            page.note("ambiguous-reply", _UNCLEAR, first.opening)
        return True
    if all(block.name and not block.mentioned for block in blocks) or first.language in ("markdown", "md"):
        return False
    if announced and (len(opening) < 3 or size <= fenced):
        return False
    # A remark may follow a document, but seldom under a title of its own.
    if not opening and not any(page.plain[each.start].startswith("# ") for each in unexplained):
        return False
    if opening and (size <= fenced or (len(opening) == 1 and size <= SHORT)):
        return False
    if len(unexplained) <= _FEW_PARAGRAPHS and not any(_HEADING.match(page.plain[index]) for index in outside):
        page.note("ambiguous-reply", _UNCLEAR, first.opening)
    return True


def _is_explained(page: Page, seed: Seed, paragraph: range, leads: set[str]) -> bool:
    line = page.plain[paragraph.start][:SHORT]
    if len(paragraph) == 1 and (line in leads or label_name(line, seed)):
        return True
    return (
        line in _WRAPPERS or bool(line[0] in "#*" and _ABOUT_THE_EDIT.match(line)) or is_chatter(page.said(paragraph))
    )


def _begins_a_document(page: Page, paragraph: range, *, announced: bool) -> bool:
    line = page.plain[paragraph.start]
    if line.startswith(("# ", "<?xml")) or (line == "---" and len(paragraph) > 1):
        return True
    if len(paragraph) > 1 and page.plain[paragraph.start + 1].startswith("==="):
        return True
    if announced or is_sentence(page.said(paragraph)) or (line.endswith(":") and line[0] == "#"):
        return False
    return bool(_HEADING.match(line)) or line.startswith(_CODE)
