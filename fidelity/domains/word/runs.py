"""What stands within a story's paragraphs. Fields and the ranges of comments may run from one to the next."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from fidelity.domains.word.drawings import Drawings, is_floating
from fidelity.domains.word.fields import Field, content_control
from fidelity.domains.word.revisions import TrackedLine, revision
from fidelity.domains.word.styles import Look, Usual, is_set
from fidelity.syntax.office import Element, attribute, child, local, text_of
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.equations import equation
from fidelity.syntax.richtext.lines import link
from fidelity.syntax.richtext.symbols import as_drawn, is_private, is_symbol_font
from fidelity.syntax.tokens import word_set
from fidelity.tree import Group, Mark, Node, Text, Value

if TYPE_CHECKING:
    from fidelity.domains.word.document import Document

_CHARACTERS = {"tab": " ", "ptab": " ", "noBreakHyphen": "\u2011"}
# An empty form field shows en spaces, and an optional hyphen or break shows only at the end of a line.
_SPACES = str.maketrans({"\u2002": " ", "\u00ad": None, "\u200b": None})
_SILENT = word_set(
    "rPr softHyphen lastRenderedPageBreak footnoteRef endnoteRef annotationRef separator continuationSeparator"
)
# Stands for a page number, a date or another result that is worked out anew.
_PLACEHOLDER = "#"
_WITHDRAWN = (kinds.HIDDEN, kinds.STRUCK.kind)
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
RANGES = ("bookmarkStart", "commentRangeStart", "commentRangeEnd")
#: Each of these has its place, and Word refuses a document that has one elsewhere.
STRUCTURE = frozenset(("body", "tbl", "tr", "tc", "p", "t"))


class Runs:
    def __init__(self, document: Document, part: str) -> None:
        self.drawings = Drawings(document.package, part, lambda element: document.story(part, element))
        #: Marks for the start of the next paragraph that has anything in it.
        self.waiting: list[Node] = []
        self._document = document
        self._part = part
        self._usual = Usual()
        self._line = TrackedLine()
        self._floating: list[Node] = []
        self._fields: list[Field] = []
        self._link: tuple[Node, ...] = ()
        self._ranges: dict[str, list[int]] = {}

    def read(
        self, elements: Iterable[Element], usual: Usual, properties: Element | None
    ) -> tuple[str, list[Mark], list[Node]]:
        """One paragraph's text and marks, and the objects that float beside it."""
        line = self._line = TrackedLine()
        self._usual, self._floating, self._ranges = usual, [], {}
        self._inlines(elements)
        line.end_deletion()
        for field in self._fields:
            field.volatile = None
        text = line.text
        if text.strip() or any(mark.node.kind is not kinds.BOOKMARK for mark in line.marks):
            line.marks[:0] = [Mark(0, 0, node) for node in self.waiting]
            self.waiting = []
            if text.strip():
                line.note_paragraph_mark(properties)
        else:
            self.waiting += [mark.node for mark in line.marks]
            line.marks = []
        return text, line.marks, self._floating

    def close(self) -> list[Mark]:
        """End the story, and give the marks that found no paragraph."""
        for field in self._fields:
            self._document.source.problem("unclosed-field", f"the field {''.join(field.code).strip()[:40]} has no end")
        return [Mark(0, 0, node) for node in self.waiting]

    def note_range(self, name: str, element: Element, *, in_line: bool = False) -> None:
        if name != "bookmarkStart":
            if in_line:
                ends = self._ranges.setdefault(attribute(element, "id"), [0, -1])
                ends[name == "commentRangeEnd"] = self._line.length
        elif bookmark := self._document.bookmark(attribute(element, "name")):
            (self._line.put if in_line else self.waiting.append)(bookmark)

    def _inlines(self, elements: Iterable[Element]) -> None:
        for element in elements:
            name = local(element)
            if name == "r":
                self._run(element)
            elif name in RANGES:
                self.note_range(name, element, in_line=True)
            elif name == "hyperlink":
                self._hyperlink(element)
            elif name in ("ins", "moveTo"):
                outer, self._line.insertion = self._line.insertion, revision(kinds.INSERTION, element)
                self._inlines(element)
                self._line.insertion = outer
            elif name in ("del", "moveFrom"):
                deleter, self._line.deleter = self._line.deleter, attribute(element, "author")
                self._inlines(element)
                self._line.deleter = deleter
            elif name == "fldSimple":
                self._field_character("begin", element)
                self._fields[-1].code.append(attribute(element, "instr"))
                self._field_character("separate", element)
                self._inlines(element)
                self._field_character("end", element)
            elif name == "oMath":
                self._put(equation(element))
                self._put_marks_within(element)
            elif name == "sdtPr":
                for control in content_control(element):
                    self._put(control)
            elif name == "subDoc":
                self._put(self.drawings.embedded(element))
            elif not name.endswith("Pr"):
                if name in STRUCTURE:
                    self._document.misplaced(element)
                self._inlines(element)

    def _put_marks_within(self, formula: Element) -> None:
        """Note that something in an equation is hidden or struck out."""
        looks = (self._document.styles.look(self._usual, each) for each in formula.iter("{*}rPr"))
        found = {mark.shown: mark for look in looks for mark in look.marks if mark.kind in _WITHDRAWN}
        for _, mark in sorted(found.items()):
            self._put(mark)

    def _hyperlink(self, element: Element) -> None:
        found = self._document.package.follow(self._part, element)
        anchor = attribute(element, "anchor")
        if not found:
            self._document.point_to(anchor)
        outer, self._link = self._link, link(found.target if found else "", anchor, attribute(element, "tooltip"))
        self._inlines(element)
        self._link = outer

    def _run(self, run: Element) -> None:
        properties = child(run, "rPr")
        if run.text and run.text.strip():
            self._document.misplaced(run)
        look = self._document.styles.look(self._usual, properties)
        if note := revision(kinds.TRACKED_FORMAT, child(properties, "rPrChange")):
            look = Look(look.marks + note, look.link_marks + note, look.font)
        self._run_content(run, look)

    def _run_content(self, run: Element, look: Look) -> None:
        for element in run:
            name = local(element)
            if name in ("t", "delText"):
                if name == "delText" and self._line.deleter is None:
                    self._document.misplaced(element)
                self._write(_words(element), look)
            elif name in _SILENT:
                continue
            elif name in _CHARACTERS:
                self._write(_CHARACTERS[name], look)
            elif name in ("br", "cr"):
                if attribute(element, "type", "textWrapping") == "textWrapping":
                    self._put(kinds.BREAK)
                self._write(" ", look)
            elif name == "fldChar":
                self._field_character(attribute(element, "fldCharType"), element, _hiding(look))
            elif name in ("instrText", "delInstrText"):
                if self._fields and not self._fields[-1].settled:
                    self._fields[-1].code.append(element.text or "")
                else:
                    if not self._fields:
                        self._document.misplaced(element)
                    self._write(element.text or "", look)
            elif name in ("sym", "symEx"):
                font = attribute(element, "font")
                self._write(_character(element), look._replace(font=font if is_symbol_font(font) else ""))
            elif name in ("AlternateContent", "Choice", "Fallback"):
                self._run_content(element, look)
            else:
                self._object(name, element, look)

    def _object(self, name: str, element: Element, look: Look) -> None:
        if name in ("footnoteReference", "endnoteReference"):
            if note := self._document.notes[name.removesuffix("Reference")].refer(attribute(element, "id")):
                self._put(_holding(note, (*_hiding(look), *self._line.insertion)))
        elif name == "commentReference":
            if comment := self._document.comments.refer(attribute(element, "id")):
                start, end = self._ranges.get(attribute(element, "id"), (self._line.length, -1))
                self._line.marks.append(Mark(start, self._line.length if end < start else end, comment))
        elif name in ("drawing", "pict", "object", "contentPart"):
            floats = is_floating(element) and self._line.deleter is None
            for node in self.drawings.read(element):
                (self._floating.append if floats else self._put)(self._marked(node, look))
        elif name == "ruby":
            self._inlines(element.iterchildren("{*}rubyBase"))
            self._put(Text(kinds.RUBY, "".join(map(text_of, element.iterchildren("{*}rt")))))
        elif name == "r":
            self._run(element)
        else:
            self._put(Value(kinds.UNKNOWN, f"{name} {' '.join(text_of(element).split())}".strip()))

    def _marked(self, node: Node, look: Look) -> Node:
        linked = () if any(each.kind is kinds.LINK for each in node.children) else self._active_link()
        # The size and the colour of letters do nothing to a picture.
        hidden = (mark for mark in look.marks if mark is kinds.NOT_SHOWN and mark not in node.children)
        return _holding(node, (*linked, *hidden, *self._line.insertion))

    def _active_link(self) -> tuple[Node, ...]:
        return next((field.link for field in reversed(self._fields) if field.link), self._link)

    def _field_character(self, sort: str, element: Element, hiding: tuple[Node, ...] = ()) -> None:
        fields = self._fields
        if sort == "begin":
            fields.append(Field(child(element, "ffData"), locked=is_set(element, "fldLock")))
            self._document.source.check_depth(len(fields))
            return
        if not fields:
            return
        field = fields[-1]
        in_code = len(fields) > 1 and not fields[-2].settled
        if not field.settled and in_code:
            field.settled = True
            fields[-2].code.append(f"{{{''.join(field.code).strip()}}}")
        elif not field.settled:
            node = field.settle(in_contents=any(each.type == "TOC" for each in fields))
            if node and field.volatile:
                self._line.target().write(_PLACEHOLDER, (node, *self._active_link(), *hiding))
            elif node:
                self._put(node)
            self._document.point_to(field.bookmark)
            field.start = self._line, self._line.length
        if sort == "end":
            fields.pop()
            if field.volatile:
                self._line.target().write(field.take_result())
            elif field.instruction and field.type == "SEQ":
                number = self._document.next_in_sequence(field.instruction.shown)
                if field.start == (self._line, self._line.length):
                    field.instruction.pending = number

    def _write(self, text: str, look: Look) -> None:
        marks = self._link
        if fields := self._fields:
            if fields[-1].volatile:
                fields[-1].volatile[1].append(text)
                return
            if len(fields) > 1 and fields[-1].settled and not fields[-2].settled:
                return  # the last result of a field within an instruction
            marks = self._active_link()
        marks += (look.link_marks if marks else look.marks) + self._line.insertion
        if look.font and is_private(text := as_drawn(text, look.font)):
            marks += (Value(kinds.SYMBOL_FONT, look.font, meaning=look.font.lower()),)
        if text:
            self._line.target().write(text if text.isascii() else text.translate(_SPACES), marks)

    def _put(self, node: Node) -> None:
        self._line.target().put(node)


def _hiding(look: Look) -> tuple[Node, ...]:
    return tuple(mark for mark in look.marks if mark.kind is kinds.HIDDEN)


def _holding(node: Node, marks: tuple[Node, ...]) -> Node:
    """An object or a note has no words to lay marks over, so it holds them."""
    return node.changed(children=[*node.children, *marks]) if marks and isinstance(node, Group) else node


def _words(element: Element) -> str:
    """Blanks at either end count only under `xml:space="preserve"`."""
    text = element.text or ""
    if (bare := text.strip(" \t\r\n")) == text or element.get(_SPACE) == "preserve":
        return text
    inherited = (each.get(_SPACE) for each in (element, *element.iterancestors()))
    return text if next(filter(None, inherited), None) == "preserve" else bare


def _character(symbol: Element) -> str:
    try:
        return chr(int(attribute(symbol, "char"), 16)).encode().decode()
    except (ValueError, OverflowError):
        return "\ufffd"
