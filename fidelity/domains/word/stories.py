"""A story is one flow of blocks: the body, a header, a note, a comment or a text box."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fidelity.domains.word.fields import content_control
from fidelity.domains.word.numbering import Marker
from fidelity.domains.word.revisions import revision
from fidelity.domains.word.runs import RANGES, STRUCTURE, Runs
from fidelity.domains.word.styles import CONDITIONS, Usual, fill_of, integer, is_set, paragraph_properties, shaded
from fidelity.syntax.marked import Line
from fidelity.syntax.office import Element, attribute, child, local, value_of
from fidelity.syntax.patterns import compiled
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.lines import heading, held, paragraph, wording
from fidelity.syntax.richtext.tables import Cell, Row, table, width_of
from fidelity.tree import Group, Mark, Node, Text, Value

if TYPE_CHECKING:
    from fidelity.domains.word.document import Document

_ROLES = {name: Value(kinds.ROLE, name) for name in ("title", "subtitle")}
_ROLES |= dict.fromkeys(("quote", "intense quote", "block text", "quotations"), Value(kinds.STYLE, "quotation"))
_ROLES |= dict.fromkeys(("caption", "table caption", "image caption"), Value(kinds.STYLE, "caption"))
_ROLES |= dict.fromkeys(("source code", "html preformatted", "preformatted text"), kinds.CODE)
_BODY_TEXT = 9
# A span makes many columns of a few bytes, so it counts as an expansion.
_WIDEST, _COLUMN_BYTES = 1000, 300
_HEXADECIMAL = compiled(r"[0-9a-fA-F]{1,4}")


class Story:
    def __init__(self, document: Document, part: str) -> None:
        self._document = document
        self._runs = Runs(document, part)
        #: What the cell being read gives its paragraphs.
        self._usual = Usual()
        self._drop_cap = Line()

    def read(self, element: Element) -> list[Node]:
        blocks = self._blocks(element)
        return blocks + paragraph(self._drop_cap.text, self._runs.close())

    def _within(self, parent: Element, *names: str) -> Iterator[Element]:
        """The elements with these names, through whatever wraps them. What lies between goes to the next paragraph."""
        for element in parent:
            name = local(element)
            if name in names:
                yield element
            elif name == "sdt":
                self._runs.waiting += content_control(child(element, "sdtPr"))
                yield from self._within(element, *names)
            elif name in RANGES:
                self._runs.note_range(name, element)
            elif name in STRUCTURE:
                self._document.misplaced(element)
                if name != "p":
                    yield from self._within(element, *names)
            elif not name.endswith(("Pr", "PrEx", "Grid")):
                yield from self._within(element, *names)

    def _blocks(self, parent: Element) -> list[Node]:
        blocks: list[Node] = []
        # Paragraphs in a frame are an older form of text box, which floats beside the next paragraph.
        frames: dict[str, list[Node]] = {}
        with self._document.deeper():
            for element in self._within(parent, "p", "tbl", "altChunk", "r", "oMath"):
                match local(element):
                    case "p":
                        frame, found, floating = self._paragraph(element)
                        if frame:
                            frames.setdefault(frame, []).extend(found + floating)
                        else:
                            blocks += found + _floating(floating, frames)
                        if local(parent) == "body" and (section := child(element, "pPr", "sectPr")) is not None:
                            blocks.append(self._document.end_of(section))
                    case "tbl":
                        blocks += self._table(element, blocks[-1].shown if blocks else "")
                    case "altChunk":
                        blocks.append(self._runs.drawings.embedded(element))
                    case _:
                        text, marks, floating = self._runs.read([element], Usual(), None)
                        blocks += paragraph(text, marks) + floating
        return blocks + _floating([], frames)

    def _paragraph(self, element: Element) -> tuple[str, list[Node], list[Node]]:
        """Its frame if it has one, its blocks, and the objects that float beside it."""
        document = self._document
        properties = child(element, "pPr")
        identifier = document.styles.of_paragraph(properties)
        style = document.styles[identifier]
        settings = style.paragraph | paragraph_properties(properties)
        level = integer(settings.get("outlineLvl", ""), _BODY_TEXT)
        usual = Usual(identifier, self._usual.table, settings.get("fill") or self._usual.background)
        if element.text and element.text.strip():
            document.misplaced(element)
        text, marks, floating = self._runs.read(element, usual, properties)
        if settings.get("dropCap"):
            self._drop_cap.extend(text, (mark for mark in marks if mark.node.kind is not kinds.POSITION))
            return "", [], floating
        if self._drop_cap.length:
            line, self._drop_cap = self._drop_cap, Line()
            line.extend(text, marks)
            text, marks = line.text, line.marks
        label = None
        # An empty paragraph that only ends a section shows no number.
        if "numId" in settings and (text or marks or child(properties, "sectPr") is None):
            label = document.numbering.next(settings["numId"], settings.get("ilvl"), identifier)
        before: list[Node] = []
        if label:
            label = label._replace(level=label.level or style.list_level)
            marks.insert(0, Mark(0, 0, Marker(label)))
            before = document.count.jump(label, in_heading=level < _BODY_TEXT)
        if style.name in _ROLES and text.strip():
            marks.append(Mark(0, 0, _ROLES[style.name]))
        number = label.text if label else ""
        blocks = paragraph(text, marks, f"item {number}" if number else None)
        if level < _BODY_TEXT and (number or text.strip()):
            blocks[0] = heading(blocks[0], level + 1, number)
        return settings.get("frame", ""), before + blocks, floating

    def _table(self, element: Element, caption: str) -> list[Node]:
        outer = self._usual
        look = child(element, "tblPr", "tblLook")
        parts = {name for name, bit in CONDITIONS.items() if _has_look(look, name, bit)}
        rows = [self._row(each, child(element, "tblPr"), parts) for each in self._within(element, "tr")]
        self._usual = outer
        self._document.source.unpack(width_of(rows) * _COLUMN_BYTES)
        about = " ".join(value_of(element, "tblPr", name) for name in ("tblCaption", "tblDescription")).strip()
        nodes: list[Node] = [table(rows, self._document.source.options)] if rows else []
        kind = kinds.REPEATED_CAPTION if caption.endswith(about) else kinds.DESCRIPTION
        return [*nodes, Text(kind, about, title="table description")] if about else nodes

    def _row(self, element: Element, of_table: Element | None, conditions: set[str]) -> Row:
        style = value_of(of_table, "tblStyle")
        # Some programs write a style's shading out in each cell, where it is no emphasis.
        banded = self._document.styles[style].shades
        properties = child(element, "trPr")
        column = min(integer(value_of(properties, "gridBefore")), _WIDEST)
        cells: list[Cell] = []
        content: list[Node] = []
        ends = _ends(element, "Row")
        for each in self._within(element, "tc"):
            settings = child(each, "tcPr")
            width = max(min(integer(value_of(settings, "gridSpan"), 1), _WIDEST - column), 1)
            met = conditions & (_ends(each, "Col") | ends)
            fill = fill_of(child(settings, "shd")) or fill_of(child(of_table, "shd"))
            background = fill or ("" if banded else Usual().background)
            self._usual = Usual("", (style, *(name for name in CONDITIONS if name in met)), background)
            blocks = self._blocks(each)
            if cells and _continues(child(settings, "hMerge")):
                content += blocks
                cells[-1] = cells[-1]._replace(width=cells[-1].width + width)
            else:
                content = blocks
                continued = _continues(child(settings, "vMerge"))
                notes = _revisions(settings, "cellIns", "cellDel") + ([] if banded or continued else shaded(fill))
                cells.append(Cell(column, blocks, width, continued, notes))
            column += width
        return Row(cells, _revisions(properties, "ins", "del"))


def _revisions(properties: Element | None, inserted: str, deleted: str) -> list[Node]:
    insertion = revision(kinds.INSERTION, child(properties, inserted))
    return [*insertion, *revision(kinds.DELETION, child(properties, deleted))]


def _floating(objects: list[Node], frames: dict[str, list[Node]]) -> list[Node]:
    """Takes the frames. The order in the file says which object lies on top, not which is read first."""
    boxes = [Group(kinds.TEXT_BOX, held(blocks)) for blocks in frames.values() if blocks]
    frames.clear()
    return sorted(objects + boxes, key=wording)


def _has_look(look: Element | None, condition: str, bit: int) -> bool:
    """Whether a table takes up what its style says of the first row and the like."""
    if attribute(look, name := condition.replace("Col", "Column")):
        return is_set(look, name)
    bits = attribute(look, "val", "04A0")
    return bool(_HEXADECIMAL.fullmatch(bits) and int(bits, 16) & bit)


def _ends(element: Element, word: str) -> set[str]:
    """Whether a row or a cell is the first, and whether the last."""
    like = str(element.tag), "{*}sdt"
    sides = {"first": element.itersiblings(*like, preceding=True), "last": element.itersiblings(*like)}
    return {name + word for name, siblings in sides.items() if next(siblings, None) is None}


def _continues(merge: Element | None) -> bool:
    return merge is not None and attribute(merge, "val") != "restart"
