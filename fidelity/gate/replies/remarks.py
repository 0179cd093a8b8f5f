"""What the words outside the documents give away: a refusal, an admitted omission, or a stray part of a document."""

from __future__ import annotations

import re

from fidelity.gate.replies.chatter import is_chatter
from fidelity.gate.replies.elisions import is_elision
from fidelity.gate.replies.page import SHORT, Block, Page, quoted
from fidelity.gate.replies.seed import Seed

_CANNOT = (
    r"\b(?:I|we)(?: (?:really|simply|just|still))?(?: can(?:'t|not| not)| won't| will not| must not| shouldn't"
    r"|(?:'m| am|'re| are) (?:unable|not able|not going|not allowed|not permitted|not willing) to|'d rather not)"
    r"(?: be able to)? "
)
_DO = (
    r"(?:help|assist|comply|fulfil+|do|make|provide|complete|continue|proceed|edit|modify|alter|change|rewrite"
    r"|reproduce|output|return|generate|produce|create|write|process|perform|share|access|open|support|include)"
)
#: A refusal of the task itself, which counts even beside a document.
_OF_THE_TASK = re.compile(
    rf"(?i){_CANNOT}(?:{_DO}(?: you)?(?: with)? (?:(?:that|this|it)(?=[.,;:!]|\Z| for you| because| as\b)"
    r"|(?:that|this|these|the|your) (?:requested |entire |whole |full |complete )?(?:request|task|edit|change|modification|document|file)s?\b)"
    r"|comply\b)|\bI (?:must|have to|need to|will have to) (?:respectfully )?(?:decline|refuse)\b"
    r"|\btoo (?:long|large|big) (?:for me )?to (?:output|reproduce|return|include|fit|process|rewrite)"
)
_ALONE = re.compile(
    rf"(?i)\A[*_]*+(?:(?:I'm|I am) (?:\w++ )?(?:sorry|afraid)|sorry|I apologi[sz]e|(?:my )?apologies|unfortunately|I understand)\b.{{0,160}}?(?:{_CANNOT}{_DO}\b|\bagainst\b.{{0,20}}?(?:polic|guideline))"
    rf"|\A[*_]*+{_CANNOT}{_DO}\b(?! but\b| \w++ing\b| it\b)|\bas an AI\b|\bas a (?:large )?language model\b"
    r"|\bI(?:'m| am) not comfortable \w++ing (?:this|that|these)|\bnot something I(?: can|'m able to) (?:help|assist|do)"
    r"|\b(?:against|violates?) my (?:\w++ )?(?:guidelines|polic(?:y|ies)|programming)"
    r"|\A(?:lo siento|je suis désolé|désolé|es tut mir leid|mi dispiace|desculpe|sinto muito|извините|(?:很|非常)?抱歉|对不起|申し訳)"
    r".{0,60}?(?:no puedo|ne peux pas|kann\b.{0,40}?nicht|non posso|não posso|не могу|无法|不能|できません)"
    r"|\AI (?:don't|do not) (?:see|have(?: access to)?) (?:any|the|a|your) (?:document|file|attachment|text)"
    r"|\byou (?:forgot to|didn't|did not|haven't) (?:attach|include|paste|provide)"
    r"|\A(?:could|can|would) you (?:please )?(?:clarify|specify|paste|provide|share)\b|\Aplease (?:provide|paste|share|attach) the\b.{0,60}?\bI\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
_MOST_READ = 200


def is_refusal(text: str, *, alone: bool) -> bool:
    """With `alone`, the text is how a reply with no fence begins, and less will do."""
    text = text.replace("’", "'")
    return not text.startswith(('"', "“", ">", "#", "<", "{")) and bool(
        _OF_THE_TASK.search(text, 0, SHORT) or (alone and _ALONE.search(text, 0, SHORT))
    )


def note_remarks(page: Page, seed: Seed, files: dict[str, Block], outside: list[int]) -> None:
    paragraphs = list(page.paragraphs(outside))
    fenced = any(block.fenced for block in files.values())
    size = sum(block.size for block in files.values())
    is_short = bool(seed) and 4 * size < 3 * sum(map(seed.size_of, files))
    for paragraph in paragraphs[:_MOST_READ] + paragraphs[_MOST_READ:][-_MOST_READ:]:
        said = page.said(paragraph)
        if page.plain[paragraph.start] in seed.lines:
            continue
        if is_refusal(said, alone=not files or is_short or (not fenced and not seed)):
            message = f"The reply declines the task: {quoted(said)}. Make the edit, and send the whole document."
            page.note("refusal", message, paragraph.start, paragraph[-1])
        # After a whole document, "The rest is unchanged." is only true.
        elif files and (is_short or (not seed and said[0] in "[.…")):
            for sentence in filter(is_elision, _SENTENCE_END.split(said)):
                message = f"The reply says {quoted(sentence)} and leaves that out. Write the document out in full."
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
        message = f"{quoted(page.plain[strays[0]])} belongs to the document, but stands outside its block. Put all of it in one block."
        page.note("ambiguous-reply", message, strays[0], strays[-1])
