"""Fiction: plain prose, whose chapters and scenes word the paths.

Content is every word, the paragraphs, the headings and the scene breaks. Ignored are wrapping and indentation.
Wording is compared, not meaning. Numbers are essential, in figures and in English words.
"""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from fidelity.syntax.lines import LINES
from fidelity.syntax.prose import paragraph_spans, read_paragraph, reconcile_wrapping
from fidelity.tree import Domain, Format, Group, Heading, Kind, Mark, Node, Source, Value

HEADING = Kind("heading")
SCENE_BREAK = Kind("scene break")
ORNAMENT = Kind("ornament", "remark")
NUMBER = Kind("number", "essential")

# "One" is mostly a pronoun. Where it takes another number's place, that one is missed.
_CARDINALS = (
    "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|dozen"
)
_ORDINALS = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|last"
_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_SPELT = re.compile(rf"(?i)(?<![^\W_])(?:{_CARDINALS})(?![^\W_])")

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
    scene = 1
    for start, end in paragraph_spans(source.text):
        if _SCENE_BREAK.fullmatch(source.text, start, end):
            scene += 1
            blocks.append(_scene_break(source, start, end, scene))
            continue
        blocks.append(source.record(start, end, lambda start, end: _block(source, start, end)))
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
    numbers = [number.span() for number in _SPELT.finditer(written)]
    paragraph = read_paragraph(source, start, end, _marks(written, numbers))
    if (heading := _heading(paragraph.shown)) is None:
        return paragraph
    level, title, number = heading
    if not numbers and number and not number.isdigit() and (found := re.search(rf"\b{re.escape(number)}\b", written)):
        paragraph = read_paragraph(source, start, end, _marks(written, [found.span()]))
    paragraph.title = ""
    return Heading(HEADING, [paragraph], start, end, title=title, level=level)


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
    reconcile=reconcile_wrapping,
)
