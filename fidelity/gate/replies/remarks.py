"""What the words outside the documents give away: a refusal, an admitted omission, or a stray part of a document."""

from __future__ import annotations

import re
from itertools import islice

from fidelity.gate.replies.chatter import is_chatter
from fidelity.gate.replies.markers import markers_in
from fidelity.gate.replies.page import SHORT, Block, Page, quoted
from fidelity.gate.replies.refusals import demurs, may_refuse, opens_with_refusal, refuses_the_task
from fidelity.gate.replies.seed import Seed

_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
_REMOVAL = re.compile(r"(?i)\b(?:remov|delet|dropp|shorten|cut\b|trimm|summari|condens|split|moved)")
_OF_A_PART = re.compile(
    r"(?i)\b(?:first \d++ \w++|(?:me to|shall I|should I) continue|and so on for|part 1 of"
    r"|replace (?:lines? \d|th\w++ line)|(?:just|only) the (?:changed|relevant|updated|affected)"
    r"|here(?:['’]s| is| are) the (?:changed|relevant|updated|affected) (?:line|row|part|section|function|snippet))"
)
_A_LINE = 40
_PARAGRAPHS_AT_EACH_END = 100


def note_remarks(page: Page, seed: Seed, files: dict[str, Block], outside: list[int]) -> None:
    paragraphs = list(page.paragraphs(outside))
    del paragraphs[_PARAGRAPHS_AT_EACH_END:-_PARAGRAPHS_AT_EACH_END]
    remarks = [(each, page.said(each)) for each in paragraphs if page.plain[each.start] not in seed.lines]
    sent = sum(block.size for block in files.values())
    expected = sum(seed.size_of(name) for name in files if name in seed.files or len(files) == 1)
    # What the reply says that it removed is not missing.
    missing = 0 if any(_REMOVAL.search(said) for _, said in remarks) else expected - sent
    is_short = 4 * missing > expected
    fenced = any(block.fenced for block in files.values())
    refuses = opens_with_refusal if is_short or not fenced else refuses_the_task
    refusals = [
        (paragraph, said)
        for paragraph, said in remarks
        if (refuses(said) if files else may_refuse(said) or demurs(said))
    ]
    for block in islice(files.values(), _PARAGRAPHS_AT_EACH_END):
        said = " ".join(block.plain).strip() if block.fenced and block.size < SHORT else ""
        if said and opens_with_refusal(said) and not (block.distinct & seed.lines.keys() or seed.has_phrases(said)):
            refusals.append((range(block.start, block.start + len(block.lines)), said))
            break
    for paragraph, said in refusals[:1]:
        message = f"The reply declines the task with {quoted(said)}. Make the edit, and send the whole document."
        page.note("refusal", message, paragraph.start, paragraph[-1])
    for paragraph, said in remarks if files else ():
        # After a whole document, "The rest is unchanged." is only true.
        is_telling = is_short or (not seed and said.lstrip("*_").startswith(("[", "...", "…")))
        for sentence in _SENTENCE_END.split(said):
            if (missing > _A_LINE and _OF_A_PART.search(sentence)) or (
                is_telling and any(strength != "faint" for _, strength in markers_in(sentence))
            ):
                message = f"The reply says {quoted(sentence)} and has only a part. Write the document out in full."
                page.note("elision", message, paragraph.start, paragraph[-1])
    if fenced and seed:
        _note_strays(page, seed, files, outside)


def _note_strays(page: Page, seed: Seed, files: dict[str, Block], outside: list[int]) -> None:
    sent = {line for block in files.values() for line in block.distinct}
    strays = [
        index for index in outside if (line := page.plain[index]) in seed.lines and line not in sent and len(line) > 3
    ]
    strays = [index for index in strays if not seed.name_for(page.plain[index].strip("#*`: "))]
    if strays and not is_chatter(page.at(page.above(strays[0]))[:SHORT]):
        stray = quoted(page.plain[strays[0]])
        message = f"{stray} belongs to the document, but stands outside its block. Put all of it in one block."
        page.note("ambiguous-reply", message, strays[0], strays[-1])
