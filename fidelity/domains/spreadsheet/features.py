"""What a worksheet has beside its cells: merges, validations, notes, links, tables and the like."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property

from fidelity.domains.spreadsheet.drawings import read_drawing
from fidelity.domains.spreadsheet.grid import letters_of
from fidelity.domains.spreadsheet.sheets import HIDDEN, NOTE, Book, Sheet, string_of, unescaped
from fidelity.syntax.office import Element, children, is_on, local, text_of
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Text, Value

MERGE = Kind("merge", "remark", ordered=True)
VALIDATION = Kind("validation")
CONDITIONAL_FORMAT = Kind("conditional format", "remark")
TABLE_RANGE = Kind("table range")
PIVOT_TABLE = Kind("pivot table")
FILTER = Kind("filter", "remark")
PRINT_SETTING = Kind("print setting", "remark", ordered=True, loose=True)
PROTECTION = Kind("protection", loose=True)
LINK = Kind("link")
SETTING = Kind("setting", ordered=True)
MINOR_SETTING = Kind("detail", "remark", ordered=True)
OTHER = Kind("other content", loose=True)

# Views, sizes and printing; and what is read through its relationship.
_PASSED_OVER = {
    *("sheetPr", "dimension", "sheetViews", "customSheetViews", "sheetFormatPr", "sheetCalcPr", "phoneticPr"),
    *("printOptions", "pageMargins", "pageSetup", "rowBreaks", "colBreaks", "PLV"),
    *("sortState", "ignoredErrors", "cellWatches", "Fallback"),
    *("sheetData", "drawing", "legacyDrawing", "legacyDrawingHF", "tableParts"),
}
_HOLDERS = {
    *("mergeCells", "dataValidations", "hyperlinks", "conditionalFormattings"),
    *("extLst", "ext", "AlternateContent", "Choice"),
}
_FLAGS = {"true": "1", "false": "0"}
# Fonts, sizes and colours in a page header.
_HEADER_STYLE = compiled(r'&"[^"]*+"?|&[0-9]+|&K[0-9A-Fa-f+-]{6}|&[BIUESXY]')
_EMPTY_SECTION = compiled(r"&[LCR]\s*+(?=&[LCR]|\Z)")


class Features:
    def __init__(self, book: Book, sheet: Sheet, part: str) -> None:
        self._book = book
        self._package = book.package
        self._sheet = sheet
        self._part = part
        self._readers: dict[str, Callable[[Element], Iterator[Node]]] = {
            "cols": self._hidden_columns,
            "mergeCell": self._merge,
            "dataValidation": self._validation,
            "conditionalFormatting": self._conditional_format,
            "autoFilter": self._filter,
            "headerFooter": self._page_headers,
            "sheetProtection": self._protection,
        }

    def read(self, root: Element | None) -> list[Node]:
        """The features that belong to the sheet as a whole. Notes and links go to their cells."""
        package, part = self._package, self._part
        for notes in package.related(part, "comments"):
            for note in children(package.xml(notes), "commentList/comment"):
                self._sheet.attach(NOTE, "".join(map(string_of, children(note, "text"))), note.get("ref", ""))
        nodes = list(self._elements(root))
        for kind, read in (("table", self._table), ("pivotTable", self._pivot_table)):
            nodes += [
                read(found, each) for each in package.related(part, kind) if (found := package.xml(each)) is not None
            ]
        for drawing in package.related(part, "drawing"):
            nodes += read_drawing(self._book, drawing, self._sheet.name)
        package.ignore_related(part, "vmlDrawing")  # the boxes that notes are shown in
        return nodes

    def _elements(self, holder: Element | None) -> Iterator[Node]:
        for element in children(holder):
            tag = local(element)
            if tag in _HOLDERS:
                yield from self._elements(element)
            elif tag == "hyperlink":
                self._link(element)
            elif tag in self._readers:
                yield from self._readers[tag](element)
            elif tag not in _PASSED_OVER:
                yield from read_other(self._book, element, self._sheet.name)

    def _range(self, kind: Kind, ranges: str, title: str | None = None) -> Node:
        name = None if title else "range"
        return self._book.formulas.read(
            kind, ",".join(sorted(ranges.split())), self._sheet.name, name=name, title=title
        )

    def _formula(self, kind: Kind, element: Element, name: str) -> Node:
        return self._book.formulas.read(kind, unescaped(text_of(element)), self._sheet.name, name=name)

    @cached_property
    def _visible_columns(self) -> list[int]:
        """The filled columns that were not found to be hidden so far."""
        return self._sheet.filled_columns()

    def _hidden_columns(self, element: Element) -> Iterator[Node]:
        filled = self._visible_columns
        for each in children(element):
            first, last = each.get("min", "")[:9], each.get("max", "")[:9]
            if is_on(each, "hidden") and first.isdecimal() and last.isdecimal():
                within = slice(bisect_left(filled, int(first)), bisect_right(filled, int(last)))
                for letters in map(letters_of, filled[within]):
                    yield self._range(HIDDEN, f"{letters}:{letters}", f"hidden column {letters}")
                del filled[within]

    def _merge(self, element: Element) -> Iterator[Node]:
        cells = element.get("ref", "")
        yield self._range(MERGE, cells, f"merge {cells}")

    def _link(self, element: Element) -> None:
        address = self._package.follow(self._part, element)
        place = element.get("location", "").replace("'", "").replace("$", "")
        target = (address.target if address else "") + (place and f"#{place}")
        # An address that is a host alone is the same with and without its slash.
        target = target.removesuffix("/") if target.count("/") == 3 else target
        self._sheet.attach(LINK, target, element.get("ref", ""))

    def _validation(self, element: Element) -> Iterator[Node]:
        cells = _cells_of(element)
        rule, operator = element.get("type", "none"), element.get("operator", "between")
        compares = rule not in ("none", "list", "custom")
        limits = 0 if rule == "none" else 2 if compares and operator.lower().endswith("between") else 1
        effect = element.get("errorStyle", "stop") if is_on(element, "showErrorMessage") else "not enforced"
        words = [rule, operator if compares else "", "or blank" if is_on(element, "allowBlank") else "", f"({effect})"]
        fields = [self._range(SETTING, cells), Value(SETTING, " ".join(filter(None, words)), name="rule")]
        for name in ("formula1", "formula2")[:limits]:
            fields += [self._formula(SETTING, each, name) for each in children(element, name)]
        for name in ("promptTitle", "prompt", "errorTitle", "error"):
            if message := unescaped(element.get(name, "")).strip():
                fields.append(Text(MINOR_SETTING, message, name=name))
        yield Group(VALIDATION, fields, title=f"validation {cells}")

    def _conditional_format(self, element: Element) -> Iterator[Node]:
        cells = _cells_of(element)
        for rule in children(element, "cfRule"):
            kind = rule.get("type", "")
            if kind == "dataBar" and element.get("sqref") is None:
                continue  # the newer half of a rule that is written twice
            words = [kind, rule.get("operator", "") if kind == "cellIs" else "", rule.get("text", "")]
            words += [rule.get("rank", ""), f"{is_on(rule, 'bottom')}"] if kind == "top10" else []
            fields = [self._range(MINOR_SETTING, cells), Value(MINOR_SETTING, " ".join(words).strip(), name="rule")]
            if kind in ("cellIs", "expression"):
                formulas = children(rule, "formula") + children(rule, "f")
                fields += [self._formula(MINOR_SETTING, each, f"formula{n}") for n, each in enumerate(formulas, 1)]
            steps = [step for step in rule.iter("{*}cfvo") if step.get("type") not in ("min", "max")]
            if steps:
                limits = ", ".join(map(_step, steps))
                fields.append(Value(MINOR_SETTING, limits, name="steps"))
            yield Group(CONDITIONAL_FORMAT, fields, title=f"conditional format {cells}")

    def _filter(self, element: Element) -> Iterator[Node]:
        fields = [self._range(MINOR_SETTING, element.get("ref", ""))]
        if criteria := sorted(each.get("val", "") for each in element.iter("{*}filter", "{*}customFilter")):
            fields.append(Value(MINOR_SETTING, ", ".join(criteria), name="criteria"))
        yield Group(FILTER, fields)

    def _page_headers(self, element: Element) -> Iterator[Node]:
        for each in children(element):
            name = local(each)
            is_used = name.startswith("odd") or is_on(
                element, "differentFirst" if "first" in name else "differentOddEven"
            )
            text = _EMPTY_SECTION.sub("", _HEADER_STYLE.sub("", unescaped(each.text or ""))).removeprefix("&C")
            if is_used and text.strip():
                yield Text(PRINT_SETTING, text, name=name, title=re.sub("(?=[HF])", " page ", name).lower())

    def _protection(self, element: Element) -> Iterator[Node]:
        if is_on(element, "sheet") or is_on(element, "content"):
            has_password = element.get("password") or element.get("hashValue")
            yield Value(PROTECTION, "protected by a password" if has_password else "protected")

    def _table(self, table: Element, _part: str) -> Node:
        # Its columns repeat the header's cells, and its formulas those of the body.
        name = table.get("displayName") or table.get("name", "")
        fields = [Value(SETTING, name, name="name"), self._range(SETTING, table.get("ref", ""))]
        if table.get("totalsRowCount", "0") != "0":
            fields.append(Value(SETTING, "shown", name="totals row"))
        return Group(TABLE_RANGE, fields, key=name, title=f"table {name}")

    def _pivot_table(self, table: Element, part: str) -> Node:
        """What it sums up, and by what. Its figures are cells of the sheet, and its cache repeats its source."""
        name = table.get("name", "")
        fields: list[Node] = []
        names: dict[str | None, str] = {}
        for cache_part in self._package.related(part, "pivotCacheDefinition"):
            cache = self._package.xml(cache_part)
            names = {str(n): each.get("name", "") for n, each in enumerate(children(cache, "cacheFields/cacheField"))}
            for origin in children(cache, "cacheSource/worksheetSource"):
                text, sheet = origin.get("name") or origin.get("ref", ""), origin.get("sheet", "")
                fields.append(self._book.formulas.read(SETTING, text, sheet, name="source"))
                self._package.ignore_related(cache_part, "pivotCacheRecords")
        for role, path in (("rows", "rowFields"), ("columns", "colFields"), ("filters", "pageFields")):
            used = (names.get(each.get("x") or each.get("fld")) for each in children(table, f"{path}/*"))
            if listed := ", ".join(filter(None, used)):
                fields.append(Value(SETTING, listed, name=role))
        for each in children(table, "dataFields/dataField"):
            fields.append(
                Value(SETTING, f"{each.get('subtotal', 'sum')} of {names.get(each.get('fld'))}", title="value")
            )
        return Group(PIVOT_TABLE, fields, key=name, title=f"pivot table {name}")


def _step(step: Element) -> str:
    unit, limit = step.get("type", ""), step.get("val") or text_of(step)
    return limit if unit in ("num", "formula") else f"{limit} {unit}"


def _cells_of(rule: Element) -> str:
    return rule.get("sqref") or " ".join(map(text_of, children(rule, "sqref")))


def read_other(book: Book, element: Element, sheet: str) -> Iterator[Node]:
    """An element that nothing here knows, as its attributes and texts."""
    fields: list[Node] = []
    for each in element.iter("{*}*"):
        tag, text = local(each), (each.text or "").strip()
        # Attributes of other namespaces are ids, which each save may give anew.
        settings = sorted((name, _FLAGS.get(value, value)) for name, value in each.items() if "}" not in name)
        if words := [f"{name}={value}" for name, value in settings]:
            fields.append(Value(MINOR_SETTING, " ".join([tag, *words]), title=tag))
        if text and tag in ("f", "sqref"):
            fields.append(book.formulas.read(SETTING, text, sheet, title=tag))
        elif text:
            fields.append(Value(SETTING, text, title=tag))
    if fields:
        yield Group(OTHER, fields, name=local(element))
