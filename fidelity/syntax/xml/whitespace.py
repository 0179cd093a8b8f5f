"""Which white space is content. With no schema to say so, it is all but what is plainly layout."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from textwrap import dedent

from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.elements import INSTRUCTION, XML_SPACE, Element
from fidelity.syntax.xml.tags import BLANKS

_RUN = compiled(r"[ \t\n\r]+")
_XSL = "http://www.w3.org/1999/XSL/Transform"
# Names from XHTML, DocBook, DITA, JATS and TEI, whose DTDs are not read.
_PREFORMATTED = {"pre", "programlisting", "screen", "literallayout", "codeblock", "preformat", "lines", "eg"}
PARAGRAPHS = {"p", "para", "simpara"}
_STYLES = {"b", "i", "u", "em", "strong", "span", "code", "hi", "emphasis", "bold", "italic"}


class Setting(IntEnum):
    """What an element stands in."""

    DATA = 0
    PROSE = 1
    PRESERVED = 2


#: A stretch of text with its offsets, or a child.
Piece = tuple[str, int, int] | Element


def content_of(element: Element, setting: Setting, source: str) -> tuple[Sequence[Piece], Setting]:
    """The element's children and the text that counts, in order; and the setting of those children."""
    if space := element.attributes.get(XML_SPACE):
        setting = Setting.PRESERVED if space == "preserve" else Setting.DATA
    children = element.children
    if not children:
        text = _alone(element, element.text, setting, source)
        return [(text, element.inner_start, element.inner_end)] if text else [], setting
    is_styled = element.name in PARAGRAPHS and _is_styled(element)
    if not is_styled and setting is not Setting.PRESERVED and _is_indented(element):
        return children, Setting.DATA
    own_text = element.own_text
    if not own_text:
        return children, setting
    mixed = is_styled or bool(own_text.strip(BLANKS))
    if mixed and element.name in _PREFORMATTED:
        setting = Setting.PRESERVED

    runs, between = _runs(element)
    texts = [text for text, _, _ in runs]
    inline = setting is Setting.PROSE
    if len(runs) == 1:
        texts = [_alone(element, own_text, setting, source)]
    elif setting is not Setting.PRESERVED:
        setting = Setting.DATA
        if not mixed:
            texts = _spaces(element, texts, between, inline=inline)
            setting = Setting.PROSE if inline else setting
        elif not inline and element.name not in PARAGRAPHS and _is_interrupted(texts):
            texts = [_flowing([text], inline=False)[0] for text in texts]
        else:
            texts, setting = _flowing(texts, inline=inline), Setting.PROSE
    pieces: list[Piece] = []
    for text, (_, start, end), following in zip(texts, runs, between, strict=True):
        if text:
            pieces.append((text, start, end))
        pieces += following
    return pieces, setting


def line_of(element: Element, setting: Setting, source: str) -> tuple[Sequence[Piece], Setting]:
    """As `content_of`, for an element whose text and children are one line with no blanks at its ends."""
    if setting is not Setting.DATA:
        return content_of(element, setting, source)
    pieces, setting = content_of(element, Setting.PROSE, source)
    if setting is Setting.PRESERVED:
        return pieces, setting
    line = list(pieces)
    for edge, strip in ((0, str.lstrip), (-1, str.rstrip)):
        if line and not isinstance(piece := line[edge], Element):
            line[edge] = strip(piece[0], BLANKS), piece[1], piece[2]
    return line, Setting.PROSE


def _is_styled(paragraph: Element) -> bool:
    return all(child.name in _STYLES for child in paragraph.children)


def _is_indented(element: Element) -> bool:
    """Whether all that lies before, between and after its children is line breaks and margins."""
    if "\n" not in element.text or element.text.strip(BLANKS):
        return False
    checked = element.text
    for child in element.children:
        if (gap := child.tail) != checked:
            if gap and ("\n" not in gap or gap.strip(BLANKS)):
                return False
            checked = gap
    return True


def _is_interrupted(texts: list[str]) -> bool:
    """Whether these lie between indented elements, among which a few words have strayed: "... and so on ..."."""
    worded = [text for text in texts if text.strip(BLANKS)]
    breaks = sum("\n" in text for text in texts) - len(worded)
    return all("\n" in text for text in worded) and 3 * breaks >= 2 * len(texts)


def _runs(element: Element) -> tuple[list[tuple[str, int, int]], list[list[Element]]]:
    """The stretches of text, and the children after each. A comment does not cut a stretch in two."""
    runs = []
    between: list[list[Element]] = [[]]
    parts, start = [element.text], element.inner_start
    for child in element.children:
        between[-1].append(child)
        if child.is_element or child.name == INSTRUCTION:
            runs.append(("".join(parts), start, child.start))
            parts, start = [], child.end
            between.append([])
        parts.append(child.tail)
    runs.append(("".join(parts), start, element.inner_end))
    return runs, between


def _alone(element: Element, text: str, setting: Setting, source: str) -> str:
    """The text of an element that holds no other. It loses the margin of its lines, and no more."""
    if setting is Setting.PRESERVED or element.name in _PREFORMATTED:
        return text
    if setting is Setting.PROSE or element.name in PARAGRAPHS:
        return _flowing([text], inline=setting is Setting.PROSE)[0]
    if "\n" not in text or (element.name == "text" and element.namespace == _XSL):
        return text
    if not text.strip(BLANKS):
        # Nobody indents with `&#10;`.
        return text if source.find("&#", element.inner_start, element.inner_end) >= 0 and not element.children else ""
    return without_margin(text)


def without_margin(text: str) -> str:
    """Without the indentation that its lines share, and the blanks at their ends."""
    if "\n" not in text:
        return text
    first, *lines = [line.rstrip(" \t") for line in text.split("\n")]
    rest = "\n".join(lines)
    if rest.lstrip("\n").startswith((" ", "\t")):
        rest = dedent(rest)
    return rest.strip("\n") if not first and not lines[-1] else f"{first}\n{rest}"


def _flowing(texts: list[str], *, inline: bool) -> list[str]:
    """Prose, in which a run of white space is one space. A block may begin and end with a line break."""
    if not inline:
        if "\n" in texts[0][: len(texts[0]) - len(texts[0].lstrip(BLANKS))]:
            texts[0] = texts[0].lstrip(BLANKS)
        if "\n" in texts[-1][len(texts[-1].rstrip(BLANKS)) :]:
            texts[-1] = texts[-1].rstrip(BLANKS)
    return [_RUN.sub(" ", text) for text in texts]


def _spaces(element: Element, blanks: list[str], between: list[list[Element]], *, inline: bool) -> list[str]:
    """Among elements alone, the blanks that part words, as in `<b>a</b> <i>b</i>`."""
    prose = inline or element.name in PARAGRAPHS
    if prose and not (blanks[0] and blanks[-1]):
        return _flowing(blanks, inline=inline)
    # `<a> <b/> <c/> </a>` is an indented element whose lines were joined.
    joined = not prose and bool(blanks[0] and blanks[-1]) and "\n" not in blanks[0]
    spaces = [""] * len(blanks)
    for index, blank in enumerate(blanks):
        if blank and "\n" not in blank and not joined:
            inner = 0 < index < len(blanks) - 1
            if inline or (inner and _has_words(between[index - 1][-1]) and _has_words(between[index][-1])):
                spaces[index] = " "
    return spaces


def _has_words(element: Element) -> bool:
    return any(each.is_element and each.own_text.strip(BLANKS) for each in element.walk())
