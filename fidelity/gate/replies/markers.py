"""Words that stand in for content which a model left out, such as `# ... existing code ...`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from fidelity.gate.replies.page import SHORT

#: `plain` always counts. `likely` counts unless the seed shows that nothing is missing, `faint` only if it shows
#: that something is.
Strength = Literal["plain", "likely", "faint"]

_PART = (
    r"(?:code|content|text|document|file|data|line|row|record|entr(?:y|ie)|item|section|chapter|paragraph|part|page"
    r"|function|method|class(?:e)?|import|implementation|logic|config\w*+|setting|field|table|transaction|event|element"
    r"|rule|step|slide|cell|column|definition|test|case|body|script|report|ledger|story|list|note|footnote|output"
    r"|statement|scene|appendix|key|style|stuff|thing)s?\b"
)
_REST = (
    r"(?:rest|remainder|remaining|(?:every|any)thing (?:else|below|above)|all else|others?|existing|previous|original"
    r"|subsequent)\b"
)
_ORIGINAL = r"(?:the |your )?(?:original|source|input|draft)"
_LEFT_OUT = (
    r"(?:un(?:changed|modified|touched|altered)|no (?:changes?|edits)|not (?:been )?(?:changed|modified)|as[- ]is"
    r"|(?:remains?|stays?|is|are|kept|left) (?:exactly )?(?:the same|intact|identical|as (?:it|they) (?:was|were|are))"
    rf"|(?:identical to|same as|as in) {_ORIGINAL}|(?:same )?as (?:before|above|previously)|follows? the same"
    r"|omitted|elided|truncated|snip(?:ped)?|skipped|abridged|hidden|left out|not (?:shown|listed|included|repeated)"
    r"|continue(?:s?(?= (?:as|with|in|for|exactly)\b)|[sd]\Z)|go(?:es)? here)\b"
)


def _few(count: int) -> str:
    return rf"(?:\S++ ){{0,{count}}}?"


#: Enough even in running text, if it is all that the line says.
_OUTRIGHT = re.compile(
    r"(?:and |note: )?(?:the |all (?:the )?)?"
    rf"(?:(?:rest|remainder)(?: of {_few(3)}{_PART})?|(?:remaining|other) {_few(2)}{_PART}|everything else|all else)"
    rf" {_few(1)}{_LEFT_OUT}(?: \S++){{0,4}}"
    rf"|{_few(6)}(?:{_LEFT_OUT}|removed|shortened|cut) (?:here )?"
    r"(?:for (?:brevity|length|space)|to save space|due to (?:length|space|size)(?: \w++)?)"
)
#: Enough in a comment.
_MARKED = re.compile(
    rf"(?:{_few(2)}{_PART}:? (?:\d\S*+ )?)?(?:(?:is|are|remains?|stays?) )?(?!continued){_LEFT_OUT}(?: below| above)?"
    rf"|(?:all )?(?:the |your )?{_REST} {_few(6)}{_LEFT_OUT}(?: \S++){{0,3}}"
    rf"|(?:(?:the )?(?:rest|remainder) of|keep|your) (?:the |all )?(?:(?<=of )|existing |remaining )(?:\S++ )?{_PART}"
)
#: Enough in brackets or after an ellipsis; anywhere else it is faint.
_SET_OFF = re.compile(
    rf"\b(?!continued){_LEFT_OUT}|\A(?:todo:? )?(?:(?:keep|insert|paste|copy|include|leave) )?"
    rf"(?:(?:the|all|and|plus|your) )*+"
    rf"(?:(?:{_REST}|more|additional) {_few(3)}{_PART}|rest of\b|\d[\d,]*+ (?:more|additional|others?|further))"
    r"|\b(?:and so (?:on|forth)|due to (?:length|space|size)|part \d of \d|next (?:message|response|reply))\b"
)
#: In brackets or after an ellipsis, it is faint. As every marker has such a word, most lines are passed over quickly.
_HINT = re.compile(
    r"rest\b|remain|else|other|existing|previous|original|subsequent|same|before|above|un(?:modif|touch|alter)|change"
    r"|edits|as[- ](?:is|in|it|they)\b|intact|identical|omit|elided|truncat|snip|skipp|abridg|hidden|left out|brevity"
    r"|not (?:shown|listed|included|modified)|continu|more\b|so (?:on|forth)|etc\b|here\b|repeat|similar|additional"
    r"|further|next\b|keep|kept|retained|preserved|follow|placeholder|ditto|verbatim"
    r"|(?:for|save|due to) (?:len|space|size)"
)
#: Faint in a comment or a short line.
_REMARK = re.compile(
    rf"\A(?:(?:todo:? )?(?:keep|include|insert|copy|paste|leave) (?:all )?(?:the |your )?{_REST}|etc\b|and so on\b"
    rf"|(?:the )?(?:existing|remaining|rest of|unchanged) {_few(2)}\S++\Z|(?:other|previous) {_PART}\Z"
    rf"|(?:same|similar(?:ly)?|repeat|likewise) {_few(3)}for (?:all|the (?:next|{_REST})))"
    rf"|\b(?:{_REST}|{_PART}) {_few(3)}{_LEFT_OUT}|\b(?:unchanged|as before)\Z"
)
_ELLIPSIS = re.compile(r"\.{3,}+|…|⋮|\. \. \.")
_COMMENT = re.compile(r"#|//|/\*|\{/\*|<!--|--|;|%|\(\*|\{#")
_WITHIN_A_LINE = re.compile(
    r"\[[^\[\]]{1,160}+\](?![(\[])|\([^()]{1,160}+\)|<!--[^<>]{1,160}+>|/\*[^*]{1,160}+\*/"
    r"|(?<=\s)(?:#|//|;) [^#;]{1,160}+$"
)
_CODE = re.compile(r"""[\[\]()=_"]|\w\.\w""")
_SIGNS = str.maketrans(dict.fromkeys('[](){}<>#*_;%|"`!/', " ") | {"’": "'"})
_EDGES = " .,:-—–=~'\t"
_MOST_WORDS = 20


def markers_in(line: str) -> Iterator[tuple[str, Strength]]:
    """Each marker in a stripped line, and how far it can be trusted."""
    if not (_HINT.search(line.lower()) or _ELLIPSIS.search(line)):
        return
    strength = _as_a_whole(line) if len(line) <= SHORT else None
    if strength in ("plain", "likely"):
        yield line, strength
        return
    found = False
    for piece in _WITHIN_A_LINE.finditer(line):
        words, trails = words_in(piece[0]), bool(_ELLIPSIS.search(piece[0]))
        if _OUTRIGHT.fullmatch(words) or (trails and _SET_OFF.search(words)):
            yield piece[0], "likely"
        elif (trails and not words and '"' not in piece[0]) or (" " in words and _MARKED.fullmatch(words)):
            yield piece[0], "faint"
        else:
            continue
        found = True
    if strength and not found:
        yield line, strength


def words_in(marker: str) -> str:
    """A marker in lower case, without its ellipses, brackets and comment signs."""
    return " ".join(_ELLIPSIS.sub(" ", marker.lower()).translate(_SIGNS).split()).strip(_EDGES)


def _as_a_whole(line: str) -> Strength | None:
    words, has_ellipsis = words_in(line), bool(_ELLIPSIS.search(line))
    text = line.lstrip("#/%;- ").strip('*_>| ,"')
    bracketed = text[:1] + text[-1:] in ("[]", "()") or line.startswith(("<!--", "{/*"))
    marked = bracketed or bool(_COMMENT.match(line))
    if has_ellipsis and not words:
        return None if "...." in line or "`" in line else "plain" if text in ("[...]", "[…]") else "likely"
    if words.count(" ") >= _MOST_WORDS:
        return None
    trails = bool(_ELLIPSIS.match(line.lstrip("#/*<!-;%[({|\"'_> ")))
    if _OUTRIGHT.fullmatch(words):
        return "plain" if marked else "likely"
    if marked and trails and _SET_OFF.search(words):
        return "plain"
    if (marked or text[:1] == "<") and _MARKED.fullmatch(words):
        return "likely"
    if (bracketed or trails) and not _CODE.search(_ELLIPSIS.sub("", text).strip("[]() ")):
        # A subtitle may go on from the one before: "...and the rest of us went home."
        is_told = bracketed or line.endswith(("...", "…")) or re.search(rf"\b{_PART}", words)
        return "likely" if is_told and _SET_OFF.search(words) else "faint" if _HINT.search(words) else None
    is_remark = words.count(" ") < (10 if marked else 7) and not _CODE.search(line.strip('_,"').rpartition("#")[2])
    return "faint" if (is_remark or line.startswith("> Note")) and _REMARK.search(words) else None
