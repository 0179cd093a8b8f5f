"""Words that stand in for content which the model left out, such as `# ... existing code ...`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from collections.abc import Set as AbstractSet

from fidelity.gate.replies.page import SHORT, Block, Page, quoted
from fidelity.gate.replies.seed import Seed

_PART = (
    r"(?:code|content|text|document|file|data|line|row|record|entr(?:y|ie)|item|section|chapter|paragraph|part|page"
    r"|function|method|class(?:e)?|import|implementation|logic|config\w*+|setting|field|table|transaction|event|element"
    r"|rule|step|slide|cell|column|definition|test|case|body|script|report|ledger|story|list|note|footnote|output|stuff)s?\b"
)
_REST = r"(?:rest|remainder|remaining|(?:every|any)thing (?:else|below|above)|all else|others?|existing|previous|original|subsequent)\b"
_SAME = (
    r"(?:un(?:changed|modified|touched|altered)|(?:remains?|stays?|is|are|kept|left) (?:exactly )?(?:the same|as[- ]is|intact|identical)"
    r"|(?:same |exactly )?as (?:before|above|previously|in (?:the )?(?:original|source|input))|identical to (?:the )?original"
    r"|no changes?|not (?:changed|modified))\b"
)
_GONE = (
    r"(?:omitted|elided|truncated|snip(?:ped)?|skipped|abridged|abbreviated|not (?:shown|included|repeated)|left out)\b"
)
_FEW = r"(?:[\w'’/.,–-]++ ){0,%d}?"

_CUE = re.compile(
    r"\.\.\.|…|⋮|\. \. \.|rest\b|remain|else|other|existing|previous|original|same|before|above|unchanged|unmodified|untouched"
    r"|unaltered|no change|omit|elided|truncat|snip|skipp|abridg|not shown|left out|brevity|continu|more |so on|etc\b|here\b|repeat"
)
#: Plain enough to count even in running text, if it is all that the line says.
_OUTRIGHT = re.compile(
    rf"(?:and |note: )?(?:the |all (?:the )?)?(?:rest|remainder|remaining|everything else|all else|all other)\b {_FEW % 6}(?:{_SAME}|{_GONE}|continues?\b|goes here)(?: \S++){{0,5}}"
    rf"|{_FEW % 6}(?:{_GONE}|removed|shortened|cut) (?:here )?(?:for (?:brevity|length|space)|to save space|due to (?:length|space|size))(?: \S++){{0,3}}"
    rf"|{_FEW % 3}continues? (?:{_SAME}|in the (?:same|next) (?:way|format|pattern|manner|message|response|reply))"
)
#: Enough in a comment, in brackets or beside an ellipsis.
_MARKED = re.compile(
    rf"(?:{_FEW % 3}{_PART} {_FEW % 4})?(?:(?:is |are |remains? |stays? )?{_SAME}|{_GONE})(?: (?:here|below|above|from (?:here|the original|before)(?: on)?|{_PART}))?"
    rf"|(?:the |all |all the |your |keep |keep the |keep all )?{_REST} {_FEW % 6}(?:{_SAME}|{_GONE}|retained|preserved|(?:go(?:es)? )?here|follows?|continues?)(?: \S++){{0,4}}"
    rf"|(?:the )?(?:rest|remainder) of (?:the |your )?(?:\S++ )?{_PART}"
    rf"|(?:keep (?:the |all )?|your )?(?:existing|remaining|unchanged) (?:\S++ )?{_PART}"
    rf"|(?:todo:? )?(?:insert|paste|copy|keep|include) {_FEW % 2}{_REST} {_FEW % 5}(?:here|as[- ]is|unchanged)"
    rf"|(?:continues?|continuing|repeat(?:ed)?|and so on|same|similarly|no changes?) (?:\S++ ){{0,2}}?(?:with|for|to|in) (?:the |all |all the )?{_REST}.*+"
    rf"|(?:and |plus )?\d[\d,]*+ (?:more|additional|further|other|remaining) (?:\S++ )?{_PART}.{{0,30}}+"
    rf"|(?:\S++ )?{_PART} continues?|due to (?:length|space|size)\b.*+|.*\bcontinued? in (?:the )?next (?:message|response|reply)"
)
#: Enough only beside an ellipsis.
_TRAILING = re.compile(
    rf"(?:the |all |and |your )?(?:{_REST}|more|additional|same|\d[\d,]*+ more)(?: \S++){{0,6}}|etc|and so (?:on|forth)\b.*+|continue[sd]?"
    rf"|{_FEW % 5}(?:{_SAME}|{_GONE})(?: \S++){{0,4}}"
)
_ELLIPSIS = re.compile(r"\.{3,}+|…|⋮|\. \. \.")
_COMMENT = re.compile(r"(?:#|//|/\*|\{/\*|<!--|--|;|%|\(\*|\{#|rem )")
_BRACKETED = re.compile(
    r"\[[^\[\]]{1,160}+\](?![(\[])|\([^()]{1,160}+\)|<!--.{1,160}?-->|/\*.{1,160}?\*/|(?<=\s)(?:#|//) .{1,160}+$"
)
_SIGNS = str.maketrans(dict.fromkeys('[](){}<>#*_;%|"`!/', " "))
_EDGES = " .,:-—–=~'\t"


def note_elisions(page: Page, seed: Seed, files: dict[str, Block]) -> None:
    allowed: Counter[str] | None = None
    for block in files.values():
        for index, marker, is_plain in _markers(
            block.plain, block.distinct - seed.lines.keys() | _repeated(block, seed)
        ):
            if allowed is None:
                allowed = _markers_of(seed)
            line = block.plain[index]
            key = line if line in seed.lines else _words(marker)
            if allowed[key] > 0:
                allowed[key] -= 1
            elif is_plain or _hides_something(block, index, seed):
                message = f"{quoted(marker)} stands in for content that was left out. Write the document out in full."
                page.note("elision", message, block.start + index)


def is_elision(line: str) -> bool:
    return any(is_plain for _, _, is_plain in _markers([line], {line}))


def _repeated(block: Block, seed: Seed) -> set[str]:
    """The seed's lines that the block has more often."""
    return {line for line, count in Counter(block.plain).items() if count > seed.lines[line] > 0} if seed else set()


def _markers_of(seed: Seed) -> Counter[str]:
    """How often the seed has each line, and each marker, which may have moved to another line."""
    found = Counter(seed.lines)
    lines = list(seed.lines)
    for index, marker, _ in _markers(lines, seed.lines.keys()):
        if marker != lines[index] or _words(marker) != marker:
            found[_words(marker)] += seed.lines[lines[index]]
    return found


def _markers(lines: list[str], suspects: AbstractSet[str]) -> Iterator[tuple[int, str, bool]]:
    """Each marker's line and text, and whether it is one beyond doubt."""
    found = {line: markers for line in suspects if _CUE.search(line.lower()) and (markers := list(_in_line(line)))}
    if found:
        for index, line in enumerate(lines):
            for marker, is_plain in found.get(line, ()):
                yield index, marker, is_plain


def _words(text: str) -> str:
    return " ".join(_ELLIPSIS.sub(" ", text.lower()).translate(_SIGNS).split()).strip(_EDGES)


def _in_line(line: str) -> Iterator[tuple[str, bool]]:
    if len(line) <= SHORT:
        words, trails = _words(line), bool(_ELLIPSIS.search(line))
        text = line.strip('*_>| ,"')
        is_marked = bool(_COMMENT.match(line)) or text[:1] + text[-1:] in ("[]", "()", "<>", "{}")
        if trails and not words.strip(_EDGES):
            if "...." not in line:
                yield line, is_marked and not text.startswith("{")
            return
        trails = trails and bool(
            _ELLIPSIS.match(line.lstrip("#/*<!-;%[({|\"'_> ")) or (is_marked and _ELLIPSIS.search(line[-8:]))
        )
        if _OUTRIGHT.fullmatch(words) or (trails and (_TRAILING.fullmatch(words) or _MARKED.fullmatch(words))):
            yield line, True
            return
        if is_marked and _MARKED.fullmatch(words.removeprefix("rem ")):
            # `# Existing code` is as likely a heading or an honest comment.
            yield line, not line.startswith("#") or bool(_TELLING.search(words))
            return
    for piece in _BRACKETED.finditer(line):
        words, trails = _words(piece[0]), bool(_ELLIPSIS.search(piece[0]))
        if _OUTRIGHT.fullmatch(words) or (
            trails and " " in words and (_MARKED.fullmatch(words) or _TRAILING.fullmatch(words))
        ):
            yield piece[0], True
        elif (trails and not words and piece[0][0] in "[</") or (" " in words and _MARKED.fullmatch(words)):
            yield piece[0], False


_TELLING = re.compile(rf"{_SAME}|{_GONE}|\bhere\b|\brest of\b")


def _hides_something(block: Block, index: int, seed: Seed) -> bool:
    """Whether a mark that documents also use, such as `...`, stands where the seed has more."""
    line = block.plain[index]
    if not seed:
        # Python indents its `...`, YAML ends with one, and a quotation has it within a line.
        if line == "...":
            return not (
                block.language.startswith(("py", "y"))
                or block.name.endswith((".py", ".pyi", ".yaml", ".yml"))
                or _is_own_ellipsis(block, index)
            )
        return not _words(line).strip(_EDGES)
    return (
        block.size - len(line) < seed.size_of(block.name) - 8
        and (_near(block, index, -1), _near(block, index, 1)) not in seed.neighbours
    )


def _is_own_ellipsis(block: Block, index: int) -> bool:
    return _near(block, index, -1).endswith((":", '"""')) or (
        block.plain[0].startswith(("---", "%YAML")) and block.lines[index][0] == "."
    )


def _near(block: Block, index: int, step: int) -> str:
    indexes = range(index + step, len(block.plain) if step > 0 else -1, step)
    return next((block.plain[each] for each in indexes if block.plain[each]), "")
