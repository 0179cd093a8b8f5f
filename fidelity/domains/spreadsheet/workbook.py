"""XLSX and XLSM: the workbook, and what belongs to no one sheet."""

from __future__ import annotations

from collections.abc import Iterator

from fidelity.domains.spreadsheet.features import PRINT_SETTING, PROTECTION, Features
from fidelity.domains.spreadsheet.formats import read_formats
from fidelity.domains.spreadsheet.formulas import Formulas
from fidelity.domains.spreadsheet.grid import SHEET, WORKBOOK
from fidelity.domains.spreadsheet.sheets import HIDDEN, Book, Sheet, string_of, unescaped
from fidelity.errors import SourceError
from fidelity.syntax.archives import digest_of
from fidelity.syntax.office import MISSING_PART, Element, Package, children, is_on, local
from fidelity.tree import Group, Kind, Node, Source, Value

NAME = Kind("name", ordered=True, loose=True)
MACROS = Kind("macros", loose=True)
LINKED_WORKBOOK = Kind("linked workbook", loose=True)

_PRINT_NAMES = {"_xlnm.print_area": "print area", "_xlnm.print_titles": "print titles"}


def read_workbook(source: Source) -> Group:
    package = Package(source, ".xlsx")
    part = package.main_part()
    root = package.xml(part) if part.endswith(".xml") else None
    if root is None or local(root) != "workbook":
        raise SourceError("an office document, but no XLSX workbook")
    entries = children(root, "sheets/sheet")
    names = [unescaped(entry.get("name", "")) for entry in entries]
    styles = [package.xml(each) for each in package.related(part, "styles")]
    book = Book(
        source,
        package,
        Formulas(source, names),
        list(_strings(package, part)),
        read_formats(styles[0] if styles else None),
        any(is_on(each, "date1904") for each in children(root, "workbookPr")),
    )
    sheets = [Sheet(book, name) for name in names]
    features = [_read_sheet(book, sheet, part, entry) for sheet, entry in zip(sheets, entries, strict=True)]
    own = {str(index): each for index, each in enumerate(zip(names, features, strict=True))}
    shared: list[Node] = []
    for element in children(root, "definedNames/definedName"):
        sheet_name, holder = own.get(element.get("localSheetId", ""), ("", shared))
        holder += _name(book, element, sheet_name)
    shared += _attachments(package, part, root)

    nodes: list[Node] = []
    for sheet, held in zip(sheets, features, strict=True):
        table = sheet.table()
        label = book.formulas.label(sheet.name, "sheet") if book.formulas.has_references else None
        nodes.append(Group(SHEET, [table, *held] if table else held, name=sheet.name, label=label))
    return Group(WORKBOOK, [*nodes, *shared, *package.properties(), *package.unread_parts()])


def _strings(package: Package, workbook: str) -> Iterator[str]:
    for part in package.related(workbook, "sharedStrings"):
        for element in package.stream(part, "si"):
            if local(element) == "si":
                yield string_of(element)
                element.clear()


def _read_sheet(book: Book, sheet: Sheet, workbook: str, entry: Element) -> list[Node]:
    """Read a sheet's cells, and give what else it has."""
    state = entry.get("state", "visible")
    nodes: list[Node] = [] if state == "visible" else [Value(HIDDEN, state)]
    relationship = book.package.follow(workbook, entry)
    if relationship is None or relationship.external:
        book.source.problem(MISSING_PART, f"the sheet {sheet.name} is listed, but not there")
        return nodes
    return nodes + Features(book, sheet, relationship.target).read(sheet.read(relationship.target))


def _name(book: Book, element: Element, sheet: str) -> Iterator[Node]:
    name, text = element.get("name", ""), unescaped(element.text or "")
    if setting := _PRINT_NAMES.get(name.lower()):
        yield book.formulas.read(PRINT_SETTING, ",".join(sorted(text.split(","))), sheet, name=setting)
    elif name.lower() != "_xlnm._filterdatabase":  # which repeats the filter's range
        yield book.formulas.read(NAME, text, sheet, name=f"name {name}")


def _attachments(package: Package, workbook: str, root: Element) -> Iterator[Node]:
    if any(is_on(each, "lockStructure") for each in children(root, "workbookProtection")):
        yield Value(PROTECTION, "structure protected")
    for part in package.related(workbook, "vbaProject"):
        yield digest_of(MACROS, package.data(part) or b"")
    # A formula calls another workbook by its number in this list. The part itself is a cache of its cells.
    for number, entry in enumerate(children(root, "externalReferences/externalReference"), 1):
        if link := package.follow(workbook, entry):
            for target in list(package.relationships(link.target).values())[:1]:
                package.ignore(link.target)
                yield Value(LINKED_WORKBOOK, target.target, name=f"linked workbook {number}")
    package.ignore_related(workbook, "calcChain", "person")
    for theme in package.related(workbook, "theme"):
        package.ignore_related(theme, "image")
