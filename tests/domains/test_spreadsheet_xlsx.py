"""Workbooks."""

import datetime
import io
import zipfile

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

STALL = (FIXTURES / "spreadsheet/stall.xlsx").read_bytes()
SHEET = "xl/worksheets/sheet1.xml"
ITEMS = [("Jam", 14, 4.5), ("Honey", 9, 7.25), ("Chutney", 6, 3.8), ("Cordial", 11, 5)]


def saved(workbook):
    out = io.BytesIO()
    workbook.save(out)
    return out.getvalue()


def resaved(edit=lambda workbook: None, data=STALL):
    workbook = openpyxl.load_workbook(io.BytesIO(data))
    edit(workbook)
    return saved(workbook)


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return out.getvalue()


def patched(old, new, part=SHEET, data=STALL):
    parts = parts_of(data)
    return zipped(parts | {part: edited(parts[part].decode(), old, new)})


def with_cells(xml):
    """A workbook of one sheet with these cells."""
    parts = parts_of(saved(openpyxl.Workbook()))
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    return zipped(parts | {SHEET: f'<worksheet xmlns="{namespace}"><sheetData>{xml}</sheetData></worksheet>'})


def with_formula(text):
    return with_cells(f"<row><c><v>1</v></c><c><v>2</v></c><c><f>{text}</f></c></row><row><c><v>3</v></c></row>")


def sales(down=0, right=0, title="Sales", new=None, follow=True):
    """A workbook whose table stands so far down and right, with references that `follow` it there or do not."""

    def at(column, row):
        return f"{get_column_letter(column + right)}{row + down}"

    def to(column, row):
        return at(column, row) if follow else f"{get_column_letter(column)}{row}"

    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.title = title
    for row, values in enumerate([("Item", "Sold", "Price"), *ITEMS], 1):
        for column, value in enumerate(values, 1):
            sheet[at(column, row)] = value
        sheet[at(4, row)] = f"={to(2, row)}*{to(3, row)}" if row > 1 else "Takings"
    sheet[at(1, 7)], sheet[at(4, 7)] = "Total", f"=SUM({to(4, 2)}:{to(4, 6)})"
    sheet.merge_cells(f"{at(1, 7)}:{at(3, 7)}")
    sheet[at(1, 3)].comment = Comment("From the mill", "")
    sheet.add_data_validation(DataValidation("whole", "0", "99", sqref=f"{at(2, 2)}:{at(2, 50)}"))
    workbook.defined_names["Total"] = DefinedName("Total", attr_text=f"'{title}'!{at(4, 7)}")
    workbook.create_sheet("Summary").append(["Takings", f"='{title}'!{at(4, 7)}"])
    if new:
        sheet[new] = "Saturday"
    return saved(workbook)


def test_cells_are_those_that_openpyxl_reads():
    for name in ("stall.xlsx", "orchard.xlsx"):
        path = FIXTURES / "spreadsheet" / name
        ours = {
            (sheet.name, f"{cell.name}{row.title:d}"): cell.shown.removeprefix("'")
            for sheet in nodes(fidelity.parse(path), "sheet")
            for row in sheet.children[0].rows
            for cell in row.children
            if cell.kind.family == "cell"
        }
        spell = {bool: lambda flag: str(flag).upper(), datetime.datetime: lambda moment: str(moment.date())}
        assert ours == {
            (sheet.title, cell.coordinate): " ".join(spell.get(type(cell.value), str)(cell.value).split())
            for sheet in openpyxl.load_workbook(path)
            for row in sheet.iter_rows()
            for cell in row
            if cell.value is not None
        }


def test_saved_again_by_openpyxl():
    assert_intact(STALL, resaved())


def assign(sheet, address, attribute, value):
    return lambda workbook: setattr(workbook[sheet][address], attribute, value)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (assign("Stall", "C5", "value", 7.5), ("Stall > row 5 > C (Price)", "corrupted", "critical")),
        (assign("Stall", "D5", "value", 65.25), ("Stall > row 5 > D (Takings)", "corrupted", "critical")),
        (assign("Stall", "D5", "value", "=B4*C5"), ("Stall > row 5 > D (Takings)", "corrupted", "critical")),
        (assign("Stall", "C5", "number_format", "0"), ("Stall > row 5 > C (Price) format", "corrupted", "minor")),
        (assign("Stall", "A5", "comment", None), ("Stall > row 5 > A (Item) note", "deleted", "minor")),
        (
            assign("Stall", "A4", "hyperlink", "https://example.org/ham"),
            ("Stall > row 4 > A (Item) link", "corrupted", "major"),
        ),
        (lambda book: book["Stall"].unmerge_cells("A1:E1"), ("Stall > merge A1:E1", "deleted", "minor")),
        (
            lambda book: book["Stall"].data_validations.dataValidation.clear(),
            ("Stall > validation E4:E7", "deleted", "major"),
        ),
        (lambda book: book["Stall"]._charts.clear(), ("Stall > chart", "deleted", "critical")),
        (lambda book: book.defined_names.clear(), ("name Fee", "deleted", "major")),
        (
            lambda book: setattr(book["Fixed costs"], "sheet_state", "visible"),
            ("Fixed costs > hidden state", "deleted", "major"),
        ),
        (
            lambda book: setattr(book["Stall"].row_dimensions[6], "hidden", True),
            ("Stall > row 6 > hidden state", "added", "major"),
        ),
        (
            lambda book: setattr(book["Stall"].column_dimensions["F"], "hidden", False),
            ("Stall > hidden column F", "deleted", "major"),
        ),
        (lambda book: book.move_sheet("Fixed costs", -1), ("Fixed costs", "moved", "major")),
        (lambda book: book.create_sheet("Spare"), ("Spare", "added", "major")),
    ],
)
def test_each_edit_is_one_change(edit, expected):
    assert summary(fidelity.score(STALL, resaved(edit))) == [expected]


def test_a_number_stored_as_text_is_a_change():
    change = only_change(STALL, resaved(assign("Stall", "B5", "value", "9")))
    assert (change.before, change.after, change.severity) == ("9", "'9", "critical")


@pytest.mark.parametrize(
    ("candidate", "expected"),
    [
        (sales(down=1, new="A1"), [("Sales > row 1", "added", "major")]),
        (sales(right=1, new="A2"), [("Sales > column A", "added", "major")]),
        (sales(title="Market day"), [("Sales", "corrupted", "major")]),
        (sales(down=2, right=1), []),
    ],
    ids=["row inserted", "column inserted", "sheet renamed", "blanks inserted"],
)
def test_references_that_follow_their_cells_are_no_change(candidate, expected):
    assert summary(fidelity.score(sales(), candidate)) == expected


def test_references_that_failed_to_shift_are_corrupted():
    report = fidelity.score(sales(), sales(down=1, new="A1", follow=False))
    corrupted = [change.path for change in report.changes if change.kind == "corrupted"]
    assert corrupted == [f"Sales > row {row} > D (Takings)" for row in (2, 3, 4, 5, 7)]


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("SUM(A1,B1)", "sum( a1, B1 )", "SUM(A1,A2)"),
        ("A1*1.50", "Sheet!A1*1.5", "$A$1*1.5"),
        ("SUM(A2:A100)", "SUM('Sheet'!A2:A100)", "SUM(A2:A200)"),
        ("SUM(A:A)", "SUM(A1:A1048576)", "SUM(B:B)"),
        ('A1&amp;"a b1"', 'A1 &amp; "a b1"', 'A1&amp;"a B1"'),
        ("IF(A1,TRUE,0)", "IF(A1,TRUE(),0)", "IF(A1,FALSE,0)"),
        ("SUM(A1:B1 A1:A2)", "SUM(A1:B1  A1:A2)", "SUM(A1:B1,A1:A2)"),
        ("LOG10(A1)", "log10(A1)", "LOG11(A1)"),
        ("[1]Rates!A1", "[1]Rates!A1 ", "[1]Rates!A2"),
    ],
)
def test_spellings_of_a_formula(seed, same, other):
    assert_intact(with_formula(seed), with_formula(same))
    assert only_change(with_formula(seed), with_formula(other)).severity == "critical"


def test_shared_formulas_are_their_copies():
    def rows(*formulas):
        return with_cells("".join(f"<row><c><v>{n}</v></c><c>{each}</c></row>" for n, each in enumerate(formulas)))

    shared = rows('<f t="shared" si="0" ref="B1:B2">A1+$A$1</f>', '<f t="shared" si="0"/>')
    assert_intact(shared, rows("<f>A1+$A$1</f>", "<f>A2+$A$1</f>"))
    assert only_change(shared, rows("<f>A1+$A$1</f>", "<f>A1+$A$1</f>")).before == "=A2+$A$1"


def test_inline_strings_are_shared_strings():
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = "plum jam"
    inline = '<row><c t="inlineStr"><is><r><t>plum </t></r><r><t>{}</t></r></is></c></row>'
    assert_intact(saved(workbook), with_cells(inline.format("jam")))
    assert only_change(saved(workbook), with_cells(inline.format("ham"))).after == "plum ham"


def test_numbers_are_doubles():
    seed, same, other = (
        with_cells(f"<row><c><v>{n}</v></c></row>") for n in ("0.1", "0.10000000000000001", "0.1000001")
    )
    assert_intact(seed, same)
    assert only_change(seed, other).after == "0.1000001"


def test_the_date_system_is_no_change():
    assert_intact(STALL, resaved(lambda workbook: setattr(workbook, "epoch", CALENDAR_MAC_1904)))
    unshifted = patched('date1904="false"', 'date1904="true"', "xl/workbook.xml")
    assert only_change(STALL, unshifted).after == "2029-03-02"


def test_cached_results_count_where_both_sides_have_them():
    assert only_change(STALL, patched("<v>65.25</v>", "<v>66</v>")).path == "Stall > row 5 > D (Takings) result"
    assert_intact(STALL, patched("<v>65.25</v>", ""))
    assert_intact(STALL, patched("<v>65.25</v>", "<v>65.2500000000001</v>"))


def test_against_a_csv_a_formula_is_deleted_and_its_result_is_checked():
    seed = with_cells("<row><c><v>2</v></c><c><v>3</v></c><c><f>A1*B1</f><v>6</v></c></row>")
    report = fidelity.score(seed, "2,3,6\n")
    assert summary(report) == [("Sheet > row 1 > C", "deleted", "critical")]
    assert report.not_compared == ("sheet name",)
    wrong = fidelity.score(seed, "2,3,7\n")
    assert [(change.before, change.after) for change in wrong.changes] == [("=A1*B1", None), ("6", "7")]
    assert fidelity.score(seed, "2,3,=A1*B1\n").intact


def test_a_workbook_saved_as_a_file_for_each_sheet():
    workbook = openpyxl.Workbook()
    workbook.active.append(["item", "price"])
    workbook.active.append(["jam", 1200.5])
    workbook.active["B2"].number_format = '"$"#,##0.00'
    workbook.create_sheet("Staff").append(["Ada", "007", "Mondays"])
    seed = {"stall.xlsx": saved(workbook)}
    files = {"prices.csv": 'item,price\njam,"$1,200.50"\n', "crew.csv": "Ada,007,Mondays\n"}
    assert_intact(seed, files)
    assert only_change(seed, files | {"crew.csv": "Ada,7,Mondays\n"}).path == "Staff > row 1 > B (007)"
    assert summary(fidelity.score(seed, files["prices.csv"])) == [("Staff", "deleted", "critical")]
    assert only_change(seed, files | {"prices.csv": 'item,price\njam,"€1,200.50"\n'}).kind == "corrupted"


def test_macros_and_unknown_parts_are_kept_by_digest():
    relationship = '<Relationship Id="m" Type="http://example.org/vbaProject" Target="vbaProject.bin"/>'
    parts = parts_of(patched("</Relationships>", f"{relationship}</Relationships>", "xl/_rels/workbook.xml.rels"))
    parts |= {"xl/vbaProject.bin": b"one", "extra/data.xml": b'<a b="1" c="2"/>'}
    seed = zipped(parts)
    assert only_change(seed, zipped(parts | {"xl/vbaProject.bin": b"two"})).path == "macros"
    assert only_change(seed, zipped(parts | {"extra/data.xml": b'<a b="1" c="3"/>'})).path == "extra/data.xml"
    assert_intact(seed, zipped(parts | {"extra/data.xml": b"<a c='2' b='1'></a>"}))


def test_an_image_is_kept_by_digest():
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    data = patched(
        "</xdr:wsDr>",
        f'<xdr:pic><a:blip xmlns:r="{kind}" r:embed="i"/></xdr:pic></xdr:wsDr>',
        "xl/drawings/drawing1.xml",
    )
    relationship = f'<Relationship Id="i" Type="{kind}/image" Target="../media/logo.png"/>'
    parts = parts_of(
        patched("</Relationships>", f"{relationship}</Relationships>", "xl/drawings/_rels/drawing1.xml.rels", data)
    )
    seed, candidate = (zipped(parts | {"xl/media/logo.png": content}) for content in (b"one", b"two"))
    assert only_change(seed, candidate).path == "Stall > image"
    assert codes(fidelity.score(seed, zipped(parts))) == ["missing-part"]


@pytest.mark.parametrize("formula", ["#REF!+1", "Sheet!#REF!", "Gone!A1"])
def test_broken_references_are_problems(formula):
    assert codes(fidelity.score(with_formula("A1"), with_formula(formula))) == ["undefined-reference"]
    assert codes(fidelity.parse(with_formula('"#REF!"'))) == []


def test_a_sheet_that_is_cut_off_keeps_its_first_rows():
    parts = parts_of(STALL)
    parts[SHEET] = parts[SHEET][: parts[SHEET].index(b'<row r="7"') + 20]
    report = fidelity.score(STALL, zipped(parts))
    assert codes(report) == ["syntax"]
    assert report.retention > 0.5
    assert report.deletion > report.corruption


def test_what_is_no_workbook_scores_nothing():
    for candidate in (STALL[:-100], zipped({"xl/a.txt": "a"})):
        report = fidelity.score(STALL, candidate)
        assert (report.score, codes(report)) == (0, ["syntax"])


def test_entities_are_not_expanded():
    parts = parts_of(with_cells('<row><c t="str"><v>a&e;</v></c></row>'))
    parts[SHEET] = b'<!DOCTYPE worksheet [<!ENTITY e "more">]>' + parts[SHEET]
    document = fidelity.parse(zipped(parts))
    assert codes(document) == ["syntax"]
    assert [cell.shown for cell in nodes(document, "text")] == ["a"]


def test_a_sheet_that_claims_a_million_rows():
    cell = '<row r="{0}"><c r="A{0}"><v>1</v></c></row>'
    assert_intact(with_cells(cell.format(1) + '<row r="1048576" ht="9"/>'), with_cells(cell.format(1_000_000)))


def test_empty_rows_still_count_for_the_rows_after_them():
    empty = '<row r="1"/><row r="2"><c r="A2" s="0"/></row><row r="3"></row>'
    seed, candidate = (with_cells(f"{empty}<row><c><v>{n}</v></c></row>") for n in (1, 2))
    assert only_change(seed, candidate).path == "Sheet > row 4 > A"


def with_total(formula, down=0, right=0):
    workbook = openpyxl.Workbook()
    for number, row in enumerate([("Total", formula), *ITEMS], 1):
        for column, value in enumerate(row, 1):
            workbook.active.cell(number + down, column + right, value)
    return saved(workbook)


@pytest.mark.parametrize(
    ("old", "followed", "repointed", "shift"),
    [
        ("=B20", "=B22", "=B30", {"down": 2}),
        ("=SUM(B2:B100)", "=SUM(B4:B102)", "=SUM(B4:B10)", {"down": 2}),
        ("=F2", "=G2", "=K2", {"right": 1}),
    ],
)
def test_a_reference_to_a_blank_must_shift_as_its_neighbours_do(old, followed, repointed, shift):
    assert_intact(with_total(old), with_total(followed, **shift))
    change = only_change(with_total(old), with_total(repointed, **shift))
    assert (change.before, change.after, change.severity) == (old, repointed, "critical")


def test_a_cell_of_two_lines_is_the_same_in_a_csv():
    assert_intact(with_cells('<row><c t="inlineStr"><is><t>Jam\njar</t></is></c></row>'), {"a.csv": '"Jam\njar"\n'})


def test_a_sheet_added_in_front_leaves_the_titles_of_the_others_alone():
    workbook = openpyxl.Workbook()
    for name in ("Jars", "Pots"):
        sheet = workbook.create_sheet(name)
        for row in [("Stock list",), (name, "Count", "Price"), *ITEMS]:
            sheet.append(row)
    seed = saved(workbook)
    workbook.create_sheet("Cover", 0)["A1"] = "Draft"
    assert summary(fidelity.score(seed, saved(workbook))) == [("Cover", "added", "major")]


def with_sheets(formats=(), **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for address, code in formats:
        sheet[address].number_format = code
    return {"book.xlsx": saved(workbook)}


def test_a_file_that_is_named_after_a_sheet_must_hold_that_sheet():
    book = with_sheets(Income=[("month", "sum"), ("May", 10)], Costs=[("month", "sum"), ("May", 3)])
    income, costs = "month,sum\nMay,10\n", "month,sum\nMay,3\n"
    assert_intact(book, {"book - income.csv": income, "book - costs.csv": costs})
    swapped = fidelity.score({"Income.csv": costs, "Costs.csv": income}, book)
    assert [change.path for change in swapped.changes] == ["Costs > row 2 > sum", "Income > row 2 > sum"]
    assert not fidelity.score(book, {"all.csv": income + "May,3\n"}).intact


def test_a_currency_is_that_of_the_cells_own_format():
    book = with_sheets([("B1", '"$"0.00'), ("B2", "0.00 [$€-407]")], Prices=[("pen", 5), ("ink", 7)])
    assert_intact(book, {"a.csv": "pen,$5.00\nink,7 €\n"})
    assert_intact(book, {"a.csv": "pen,5\nink,7\n"})
    swapped = fidelity.score(book, {"a.csv": "pen,€5\nink,$7\n"})
    assert [(change.before, change.after) for change in swapped.changes] == [("$5", "€5"), ("€7", "$7")]


@pytest.mark.parametrize(
    ("formula", "shifted", "intact"),
    [
        ('VLOOKUP("pen",A1:C3,3,FALSE)', 'VLOOKUP("pen",A1:D4,3,FALSE)', False),
        ('VLOOKUP("pen",A1:C3,2,FALSE)', 'VLOOKUP("pen",A1:D4,2,FALSE)', True),
        ('HLOOKUP(LOWER("Pen"),$A$1:$C$3,3)', 'HLOOKUP(LOWER("Pen"),$A$1:$D$4,3)', False),
        ("INDEX(B1:B3,3)", "INDEX(B1:B4,3)", False),
        ("INDEX(A1:C1,3)", "INDEX(A1:D1,3)", False),
        ("INDEX(A1:C3,2,2)", "INDEX(A1:D4,2,2)", True),
        ('INDEX(B1:B3,MATCH("nib",A1:A3,0))', 'INDEX(B1:B4,MATCH("nib",A1:A4,0))', True),
        ("OFFSET(A1,0,2)", "OFFSET(A1,0,2)", False),
        ("OFFSET(A1,1,1)", "OFFSET(A1,1,1)", True),
        ('INDIRECT("Stock!B3")', 'INDIRECT("Stock!B3")', False),
        ('INDIRECT("B2")', 'INDIRECT("B2")', True),
    ],
)
def test_a_count_does_not_follow_its_cells(formula, shifted, intact):
    """A blank row goes in before the third, and a blank column before C."""
    seed = [("pen", 1, 2), ("ink", 3, 4), ("nib", 5, 6), ("found", f"={formula}")]
    candidate = [("pen", 1, None, 2), ("ink", 3, None, 4), (), ("nib", 5, None, 6), ("found", f"={shifted}")]
    changes = summary(fidelity.score(with_sheets(Stock=seed), with_sheets(Stock=candidate)))
    assert changes == ([] if intact else [("Stock > row 4 > B", "corrupted", "critical")])


def test_a_part_with_no_name_is_kept():
    data = io.BytesIO(STALL)
    with zipfile.ZipFile(data, "a") as archive:
        archive.writestr("nameless", "x")
    report = fidelity.score(STALL, data.getvalue().replace(b"nameless", b"\0ameless"))
    assert ([change.kind for change in report.changes], codes(report)) == (["added"], [])
