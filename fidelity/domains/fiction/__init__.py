"""Fiction: plain prose, whose chapters and scenes word the paths.

Content is every word, the paragraphs, the headings and the scene breaks. So are line breaks that no wrapping
explains, as in verse. Ignored are wrapping and indentation. Wording is compared, not meaning. Numbers are essential,
in figures and in English words.
"""

from __future__ import annotations

import re
from functools import partial
from pathlib import PurePosixPath

from fidelity.domains.fiction.verse import reconcile_lines
from fidelity.syntax.lines import LINES
from fidelity.syntax.prose import paragraph_spans, read_paragraph
from fidelity.tree import Domain, Format, Group, Heading, Kind, Mark, Node, Source, Value

HEADING = Kind("heading")
SCENE_BREAK = Kind("scene break")
ORNAMENT = Kind("ornament", "remark")
NUMBER = Kind("number", "essential")

# "One" is mostly a pronoun. Where it takes another number's place, that one is missed.
_CARDINALS = (
    "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen"
    "|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|dozen"
)
_ORDINALS = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|last"
_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_NUMBER_WORDS = frozenset(_CARDINALS.encode().split(b"|"))
#: Turns letters to lower case, and all else to spaces.
_LETTERS = bytes(code if bytes([code]).isalnum() else 32 for code in range(256)).lower()

_PARTS = "book|part|volume|teil|buch|livre|partie|libro|parte|deel|часть|книга"
_CHAPTERS = "chapter|stave|letter|kapitel|chapitre|capítulo|capitolo|hoofdstuk|rozdział|глава"
# What follows the number tells "Chapter 3: The Weir" from "Chapter 3 was the one she skipped."
_NUMBERED = (
    rf" (?P<number>\d++|{_ROMAN}|(?i:(?:the )?(?:one|{_CARDINALS}|{_ORDINALS})(?:-[a-z]++)?))"
    r"(?:$|[.:]| ?[-–—]| (?![a-zа-я])).*+"
)
#: Each sort of heading with its level. The first that fits a whole paragraph decides.
_HEADINGS = [
    (level, re.compile(pattern))
    for level, pattern in (
        (1, rf"(?=[^a-zа-я])(?i:{_PARTS}){_NUMBERED}"),
        (2, rf"(?=[^a-zа-я])(?i:{_CHAPTERS}){_NUMBERED}"),
        (2, r"(?i:prologue|epilogue|interlude|preface|afterword)(?:\.?|(?::| ?[-–—]).*+)"),
        (2, r"第 ?[\d一二三四五六七八九十百千 ]++[章回](?: .*+)?"),
        (3, rf"(?P<number>\d{{1,3}}|{_ROMAN})(?:\.|\.? [^a-z]*[A-Z]{{2}}[^a-z]*+|\. [A-Z][^.!?]*+)?"),
        (4, r"[A-ZÀ-Þ]{2}[A-ZÀ-Þ\d ,.'’:&-]*[A-ZÀ-Þ]|A [A-Z][A-Z ,'’-]*+"),
    )
]
_MARKDOWN_HEADING = re.compile(r"(#{1,6}) (.+)")
_SCENE = 7
_LONGEST_HEADING = 160
_SCENE_BREAK = re.compile(r"[-*_=~•·◆◇○●—\s]++|[#§⁂❦\s]++")
_EMPHASIS = "*_ "
# Project Gutenberg's licence is no part of the last chapter.
_END_OF_THE_BOOK = re.compile(r"\*\*\* ?END OF TH(?:E|IS) PROJECT GUTENBERG")


def read_fiction(source: Source) -> Group:
    blocks: list[Node] = []
    read = partial(_block, source)
    scene = 1
    for start, end in paragraph_spans(source.text):
        if _SCENE_BREAK.fullmatch(source.text, start, end):
            scene += 1
            blocks.append(_scene_break(source, start, end, scene))
            continue
        blocks.append(source.record(start, end, read))
        if isinstance(blocks[-1], Heading):
            scene = 1
    return Group(LINES, blocks, 0, len(source.text))


def _scene_break(source: Source, start: int, end: int, scene: int) -> Node:
    written = source.text[start:end]
    ornament = Value(ORNAMENT, written.strip(), start, end, meaning="".join(written.split()))
    children = [Value(SCENE_BREAK, "scene break", start, end), ornament]
    return Heading(SCENE_BREAK, children, start, end, title=f"scene {scene}", level=_SCENE)


def _block(source: Source, start: int, end: int) -> Node:
    written = source.text[start:end]
    numbers = _spelt_numbers(written)
    paragraph = read_paragraph(source, start, end, _marks(written, numbers) if numbers else ())
    if (heading := _heading(paragraph.shown)) is None:
        return paragraph
    level, title, number = heading
    if not numbers and number and not number.isdigit() and (found := re.search(rf"\b{re.escape(number)}\b", written)):
        paragraph = read_paragraph(source, start, end, _marks(written, [found.span()]))
    paragraph.title = ""
    return Heading(HEADING, [paragraph], start, end, title=title, level=level)


def _spelt_numbers(written: str) -> list[tuple[int, int]]:
    """Found among bytes, one to a character, which is several times as fast as a pattern."""
    letters = written.encode("ascii", "replace").translate(_LETTERS)
    spans = []
    for word in _NUMBER_WORDS.intersection(letters.split()):
        end = 0
        while (start := letters.find(word, end)) >= 0:
            end = start + len(word)
            if not (written[start - 1 : start].isalnum() or written[end : end + 1].isalnum()):
                spans.append((start, end))
    return spans


def _marks(written: str, spans: list[tuple[int, int]]) -> list[Mark]:
    return [Mark(start, end, Value(NUMBER, written[start:end])) for start, end in spans]


def _heading(text: str) -> tuple[int, str, str | None] | None:
    """The level, the title and the number of a paragraph that reads as a heading."""
    if len(text) > _LONGEST_HEADING:
        return None
    if _END_OF_THE_BOOK.match(text):
        return 0, "end matter", None
    marked = _MARKDOWN_HEADING.fullmatch(text)
    title = (marked[2] if marked else text).strip(_EMPHASIS)
    for level, pattern in _HEADINGS:
        if found := pattern.fullmatch(title):
            return len(marked[1]) if marked else level, title, found.groupdict().get("number")
    return (len(marked[1]), title, None) if marked else None


def _is_prose(source: Source) -> bool:
    return PurePosixPath(source.name or "").suffix.lower() in ("", ".txt", ".text", ".md")


# It claims no suffix and no pattern: nothing tells a story from other prose, which is `text`.
DOMAIN = Domain(
    "fiction",
    [Format("prose", read_fiction, sniff=_is_prose)],
    aliases=("story", "novel"),
    summary="stories and novels in plain prose, by chapter and scene",
    reconcile=reconcile_lines,
)
