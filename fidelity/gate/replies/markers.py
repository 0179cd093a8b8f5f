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
_SAME = (
    r"(?:un(?:changed|modified|touched|altered)|no changes?|not (?:been )?(?:changed|modified)"
    rf"|(?:identical to|same as) {_ORIGINAL}"
    r"|(?:remains?|stays?|is|are|kept|left) (?:exactly )?"
    r"(?:the same|as[- ]is|intact|identical|as (?:it|they) (?:was|were|are))"
    rf"|(?:same |exactly )?as (?:before|above|previously|in {_ORIGINAL}))\b"
)
_GONE = (
    r"(?:omitted|elided|truncated|snip(?:ped)?|skipped|abridged|hidden|left out"
    r"|not (?:shown|listed|included|repeated))\b"
)
_NEXT_REPLY = r".*\bin (?:the |my |a )?(?:next|following|separate) (?:message|response|reply)"


def _few(count: int) -> str:
    return rf"(?:\S++ ){{0,{count}}}?"


#: Enough even in running text, if it is all that the line says.
_OUTRIGHT = re.compile(
    r"(?:and |note: )?(?:the |all (?:the )?)?"
    rf"(?:rest(?: of {_few(3)}{_PART})?|remainder(?: of {_few(3)}{_PART})?|(?:remaining|other) {_few(2)}{_PART}"
    rf"|everything else|all else) {_few(1)}(?:{_SAME}|{_GONE}|continues?\b|goes here)(?: \S++){{0,4}}"
    rf"|{_few(6)}(?:{_GONE}|removed|shortened|cut) (?:here )?"
    r"(?:for (?:brevity|length|space)|to save space|due to (?:length|space|size)(?: \w++)?)"
    rf"|{_few(2)}continues? (?:{_SAME}|in the same (?:format|pattern))"
)
#: Enough in a comment, in brackets or beside an ellipsis.
_MARKED = re.compile(
    rf"(?:{_few(2)}{_PART}:? (?:\d\S*+ (?:(?:to|through|and) \S++ )?)?)?(?:(?:is|are|remains?|stays?) )?"
    rf"(?:{_SAME}|{_GONE})"
    rf"(?: (?:here|below|above|from (?:here|(?:the )?original|before)(?: on)?|{_PART}(?: {_GONE})?))?"
    rf"|(?:keep |leave )?(?:all )?(?:the |your )?{_REST} {_few(6)}"
    rf"(?:(?:{_SAME}|{_GONE}|retained|preserved|continues?|follows? the same \w++)(?: \S++){{0,3}}|(?:go(?:es)? )?here)"
    rf"|(?:the )?(?:rest|remainder) of (?:the |your )?(?:\S++ )?{_PART}|{_PART} (?:go|goes) here"
    rf"|(?:keep (?:the |all )?|your )(?:existing|remaining) (?:\S++ )?{_PART}"
    rf"|(?:todo:? )?(?:insert|paste|copy|keep|include|leave|add) {_few(2)}{_REST} {_few(5)}"
    r"(?:here|as[- ]is|as they are|unchanged)"
    rf"|(?:and |plus )?\d[\d,]*+ (?:(?:more|additional|further|other|remaining) {_PART}|others|more)"
    rf"|(?:\S++ )?{_PART} continues?|{_NEXT_REPLY}"
)
#: Enough in brackets or an XML comment, where a document seldom remarks on itself.
_BRACKETED = re.compile(
    rf"(?:the )?rest of (?:the|your) {_few(1)}\S++|{_GONE}: .*+|"
    rf"{_few(4)}(?:go|goes) here|(?:\S++ )?\d++ {_PART} {_GONE}|i'll stop here\b.*+|and so on\b.*+|"
    rf"(?:the |all )?(?:existing|remaining|rest of|unchanged) {_few(3)}{_PART}|due to (?:length|space|size)\b.*+"
    rf"|(?:continues?|repeat|same|similar(?:ly)?|no changes?) {_few(3)}(?:with|for|to|in) (?:all |each )?"
    rf"(?:the )?{_REST}.*+"
    rf"|{_few(1)}only the first \d++ .*+|{_few(6)}{_SAME}|{_few(3)}{_PART} {_few(2)}{_GONE}|i(?: have|'ve)? {_GONE}.*+"
)
#: Enough beside an ellipsis.
_TRAILING = re.compile(
    rf"(?:the |all |and |your )?(?:{_REST}|more|additional|same|\d[\d,]*+ (?:more|additional|other|further))"
    rf"(?: \S++){{0,6}}"
    rf"|etc|and so (?:on|forth)\b.*+|continue[sd]?|{_few(5)}(?:{_SAME}|{_GONE})(?: \S++){{0,4}}"
)
_HINT = re.compile(
    rf"\b(?:{_REST}|{_SAME}|{_GONE}|continu"
    r"|(?:more|same|similar(?:ly)?|repeat(?:ed)?|etc|so on|brevity|ditto|placeholder"
    r"|additional|further|identical|verbatim|goes here|go here|not? change|keep|kept|cut|removed|omitting"
    r"|skipping|follows?)\b)"
)
_REMARK = re.compile(
    rf"\A{_SAME}|{_SAME}\Z|\A(?:keep|include|insert|copy|paste|leave) (?:all )?(?:the |your )?{_REST}|"
    rf"\b(?:{_REST}|{_PART}) {_few(3)}(?:{_SAME}|{_GONE})"
    rf"|\A(?:the )?(?:existing|remaining|rest of|unchanged) {_few(2)}\S++\Z"
    rf"|\A(?:same|similar(?:ly)?|repeat|continue|likewise) {_few(3)}for (?:all|the (?:next|{_REST}))"
    r"|\A(?:etc|and so on)\b"
)
_OF_PARTS = re.compile(rf"\b(?:{_PART}|{_SAME}|{_GONE}|remaining|so on|etc|existing|\d more)")
# A quick way to pass over most lines.
_CUE = re.compile(
    r"\.\.\.|…|⋮|\. \. \.|rest\b|remain|else|other|existing|previous|original|same|before|above|unchanged|unmodified"
    r"|untouched|unaltered|change|omit|elided|truncat|snip|skipp|abridg"
    r"|shown|hidden|listed|left out|brevity|continu|more\b"
    r"|so on|etc\b"
    r"|here\b|likewise|repeat|similar|additional|identical|next |keep|kept|follow|as in |further|subsequent"
    r"|placeholder|ditto"
)
_ELLIPSIS = re.compile(r"\.{3,}+|…|⋮|\. \. \.")
_COMMENT = re.compile(r"#|//|/\*|\{/\*|<!--|--|;|%|\(\*|\{#|\* |(?i:rem )")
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
    if not _CUE.search(line.lower()):
        return
    strength = _as_a_whole(line) if len(line) <= SHORT else None
    if strength in ("plain", "likely"):
        yield line, strength
        return
    found = False
    for piece in _WITHIN_A_LINE.finditer(line):
        words, trails = words_in(piece[0]), bool(_ELLIPSIS.search(piece[0]))
        if _OUTRIGHT.fullmatch(words) or (trails and " " in words and _TRAILING.fullmatch(words)):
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
    trails = _ELLIPSIS.match(line.lstrip("#/*<!-;%[({|\"'_> ")) or (marked and _ELLIPSIS.search(line[-8:]))
    if trails and (_TRAILING.fullmatch(words) or _MARKED.fullmatch(words) or _OUTRIGHT.fullmatch(words)):
        # `# Other types follow...` only trails off, and so does a subtitle.
        return "plain" if marked and (bracketed or _ELLIPSIS.match(line.lstrip("#/*-;% "))) else _if_of_parts(words)
    if _OUTRIGHT.fullmatch(words):
        return "plain" if marked and not line.startswith("* ") else "likely"
    if (bracketed or trails) and (_MARKED.fullmatch(words) or _BRACKETED.fullmatch(words)):
        return "likely"
    if (marked or text[:1] == "<") and _MARKED.fullmatch(words.removeprefix("rem ")) and not line.startswith("* "):
        return "likely"
    if (bracketed or trails) and not _CODE.search(text[1:-1]) and _HINT.search(words):
        return "faint"
    return "faint" if words.count(" ") < (10 if marked else 7) and _REMARK.search(words) else None


def _if_of_parts(words: str) -> Strength:
    return "likely" if _OF_PARTS.search(words) else "faint"
