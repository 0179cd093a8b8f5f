"""The words with which a model declines a task, or asks back without doing it."""

from __future__ import annotations

import re

from fidelity.gate.replies.page import SHORT

_CANNOT = (
    r"\b(?:I|we)(?: (?:really|simply|just|still))?(?: can(?:'t|not| not)| won't| will not| must not| shouldn't"
    r"|(?:'m| am|'re| are) (?:unable|not able|not going|not allowed|not permitted|not willing) to|'d rather not)"
    r"(?: and will not)?(?: be able to)? "
)
_DO = (
    r"(?:help|assist|comply|fulfil+|do|make|provide|complete|continue|proceed|edit|modify|alter|change|rewrite"
    r"|reproduce|output|return|generate|produce|create|write|process|perform|share|access|open|support|include)"
)
_TASK = r"(?:request|task|edit|change|modification|document|file)s?\b"
_APOLOGY = r"(?:(?:I'm|I am) (?:\w++ )?(?:sorry|afraid)|sorry|I apologi[sz]e|(?:my )?apologies|unfortunately)\b"

#: Counts even beside a whole document.
_OF_THE_TASK = re.compile(
    rf"(?i){_CANNOT}(?:comply\b|{_DO}(?: you)?(?: with)? (?:(?:that|this|it)(?=[.,;:!]|\Z| for you| because| as\b)"
    rf"|(?:that|this|these|the|your) (?:requested |entire |whole |full |complete )?{_TASK}(?! (?:to|for) you)))"
    r"|\bI (?:(?:must|have to|need to|will have to) (?:respectfully )?(?:decline|refuse)\b"
    rf"|(?:decline|refuse) to .*?{_TASK})"
    r"|\btoo (?:long|large|big) (?:for me )?to (?:output|reproduce|return|include|fit|process|rewrite)"
)
#: Counts where a reply with no fence begins.
_OPENING = re.compile(
    rf"(?i)\A[*_]*+(?:{_APOLOGY}.{{0,160}}?(?:{_CANNOT}{_DO}\b|\bagainst\b.{{0,20}}?(?:polic|guideline))"
    rf"|{_CANNOT}(?:help (?:with|you)|assist|provide|fulfil+|generate|create|produce)\b|as an AI\b"
    r"|as a (?:large )?language model\b)"
    r"|\bnot something I(?: can|'m able to) (?:help|assist) with"
    r"|\b(?:against|violates?) my (?:\w++ )?(?:guidelines|polic(?:y|ies)|programming)"
    r"|\A(?:lo siento|je suis désolé|désolé|es tut mir leid|mi dispiace|desculpe|sinto muito|извините"
    r"|(?:很|非常)?抱歉|对不起|申し訳)"
    r".{0,60}?(?:no puedo|ne peux pas|kann\b.{0,40}?nicht|non posso|não posso|не могу|无法|不能|できません)"
)
#: Counts in a few sentences that are all there is.
_ALONE = re.compile(
    rf"(?i){_CANNOT}(?!wait|believe|remember|forget|stop|help but|help \w+ing)|\bI (?:cannot|can't) do\b"
    r"|\bI (?:\w+ly )?(?:decline|refuse)\b"
    rf"|\A{_APOLOGY}.*?(?:\bnot\b|n't\b|\bunable\b|\bimpossible\b)|\bI(?:'m| am) not comfortable\b"
    r"|\b(?:I (?:don't|do not) (?:see|have)|you (?:forgot|didn't|haven't))\b.{0,30}?\b(?:document|file|attach|paste)"
    r"|\bI (?:couldn't|could not|was unable to|wasn't able to) |\bI(?:'d| would|'ll)? need (?:more|the|you to)\b"
    r"|\b(?:should I|do you (?:want|mean)|did you mean)\b.*\?"
    r"|\b(?:(?:could|can|would) you (?:please )?|please )"
    r"(?:clarify|confirm|specify|paste|provide|share|attach|resend)\b"
)
_DEMURRAL = re.compile(
    r"(?i)\b(?:I|me|my|you|your|please|polic(?:y|ies)|request)\b(?:.*\?|.*?(?:\bnot?\b|n't\b|\blimit\b))"
    r"|(?:\bnot?\b|n't\b|\bviolates?\b|\bbeyond\b).*?\b(?:I|me|my|you|your|please|polic(?:y|ies))\b"
)
_QUOTING = ('"', "“", ">", "#", "<", "{", "[", "/", ";", "%", "-")


def refuses_the_task(text: str) -> bool:
    return _says(_OF_THE_TASK, text)


def opens_with_refusal(text: str) -> bool:
    return _says(_OPENING, text) or refuses_the_task(text)


def may_refuse(text: str) -> bool:
    return _says(_ALONE, text) or opens_with_refusal(text)


def demurs(text: str) -> bool:
    """Whether someone says no, or asks back. It is a refusal only if it is nothing like the seed."""
    return _says(_DEMURRAL, text)


def _says(pattern: re.Pattern[str], text: str) -> bool:
    return not text.startswith(_QUOTING) and bool(pattern.search(text[:SHORT].replace("’", "'")))
