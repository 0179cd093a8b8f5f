"""What a model says around a document, in English."""

from __future__ import annotations

import re

_THING = (
    r"(?:document|file|text|version|content|code|script|output|result|data|table|ledger|journal|report|config\w*+"
    r"|csv|json|yaml|xml|markdown|readme|edits?|changes?|updates?|corrections?|request|rewrite|translation)s?\b"
)
_DONE = (
    r"(?:updated|changed|edited|revised|corrected|modified|fixed|replaced|converted|reformatted|rewritten|rewrote"
    r"|renamed|applied|adjusted|restored|reverted|sorted|merged|translated|reconstructed|amended)\b"
)
_ALSO_DONE = r"(?:made|added|removed|deleted|kept|left|preserved|moved|split|set|raised|increased|lowered|reduced)\b"
_I = r"I(?:['’]ve| have)?(?: (?:also|now|only|just|successfully|carefully))?"
_ASSENT = (
    r"(?:sure(?: thing)?|certainly|great question|of course|absolutely|okay|ok|alright|got it|understood"
    r"|no problem|(?:all )?done)"
)
_HERE = r"(?:here(?:['’]s| is| are)|below (?:is|are)|below,? you(?:['’]ll| will) find|the following is|please find)"
_OPENING = re.compile(
    rf"(?i)[*_]*+(?:{_ASSENT}(?:[!.]\s*+\Z|[!.,:]?[\s—–-]++))?(?:"
    rf"(?<=[!.])\Z|{_HERE}\b.{{0,80}}?\b(?:{_THING}|{_DONE}|(?:full|complete|requested|new)\b.*:|\w\.[a-z]{{2,8}}\b)"
    r"|here (?:you go|you are|it is)[*_]*+[.!:]"
    rf"|{_I} (?:{_DONE}|{_ALSO_DONE}.{{0,120}}?\b(?:{_THING}|as (?:you )?(?:requested|asked)))"
    r"|(?:I(?:['’]ll| will)|let me|I['’]d be (?:happy|glad) to) "
    rf"(?:help|update|change|edit|apply|fix|convert|make)\b.*\b{_THING}"
    rf"|(?:the|your) (?:{_DONE}|full|complete) .{{0,40}}?(?:(?:is|are) (?:below|as follows)|follows)"
    rf"|as (?:you )?(?:requested|asked),|{_DONE} (?:\w++ )?{_THING}[*_]*+:[*_]*+\Z"
    r")"
)
_ASSENTING = re.compile(rf"(?i){_ASSENT}(?:!|:\Z|[.,]? ?[—–-]? ?(?:I\b|here\b|below\b|let me\b))")
_CLOSING = re.compile(
    r"(?i)(?:\A|[.!?] )[*_]*+(?:(?:please |just )?(?:let me know|say the word)\b"
    r"|(?:I )?hope (?:this|that) helps|feel free to (?:ask|let me|reach out)|is there anything else"
    r"|(?:(?:would you like|do you want|want) me to|should I|shall I)\b"
    r"|if you(?:['’]d| would)? (?:need|want|like|have)\b.{0,120}?(?:let me know|I can|just ask)"
    r"|happy to (?:help|adjust|make)\b)"
)
_REPORT = re.compile(
    r"(?i)[#*_ ]*+(?:note[*_]*+:[*_]*+ )?"
    rf"(?:{_I} (?:{_DONE}|{_ALSO_DONE}.{{0,120}}?\b(?:{_THING}|unchanged|as (?:you )?(?:requested|asked)))"
    r"|(?:summary of (?:the )?(?:changes|edits)|(?:changes|edits) (?:I )?made|key changes|explanation"
    r"|what (?:I )?changed)(?:[*_]*+:|[*_]*+(?:\Z| [-*1]))"
    r"|the only (?:change|edit|difference) (?:is|was|I)\b|no other (?:changes|edits) (?:were|have been) made"
    r"|the rest (?:of the \w++ )?(?:is|remains|stays) (?:unchanged|the same|untouched|as)\b"
    r"|(?:everything|all|nothing) else (?:is|was|has|remains|stays|changed)\b)"
)
_SENTENCE = re.compile(r"[*_]*+[^\W\d_a-z][\w'’]*+,?(?: \S++){2,}+(?<=[.!?:*])")


def is_opening(text: str) -> bool:
    return bool(_OPENING.match(text) or _ASSENTING.match(text))


def is_closing(text: str) -> bool:
    return bool(_REPORT.match(text) or _CLOSING.search(text))


def is_chatter(text: str) -> bool:
    return is_opening(text) or is_closing(text)


def is_sentence(text: str) -> bool:
    return bool(_SENTENCE.fullmatch(text))
