"""CSV and TSV."""

import csv
import io
import random
import subprocess
import sys

import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

LOANS = """\
loan,tool,taken,days,deposit
007,hedge trimmer,2025-04-01,2,4.5
012,tile cutter,2025-04-02,7,1200
031,"ladder, long",2025-04-13,1,20.25
044,jigsaw,2025-05-04,3,-8
058,wheelbarrow,2025-05-25,14,1.125
"""
ROWS = list(csv.reader(io.StringIO(LOANS)))


def written(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def column(*cells, separator=","):
    rows = [[f"item {chr(97 + n)}", cell] for n, cell in enumerate(cells)]
    return written([["name", "value"], *rows], delimiter=separator)


def changes(seed, candidate):
    return summary(fidelity.score(seed, candidate, "csv"))


def test_a_changed_number_is_named_by_row_and_column():
    change = only_change(LOANS, edited(LOANS, "1200", "1201"), "csv")
    assert (change.path, change.kind, change.severity) == ("row 3 > deposit", "corrupted", "critical")
    assert (change.before, change.after, change.seed.line) == ("1200", "1201", 3)


def test_a_changed_word_is_major():
    assert changes(LOANS, edited(LOANS, "jigsaw", "hacksaw")) == [("row 5 > tool", "corrupted", "major")]


def test_cells_are_those_that_the_csv_module_reads():
    rng = random.Random(4)
    pieces = ["a", "b c", '"', ",", ";", "\n", "é", "x"]
    rows = [["one", "two", "three"]]
    rows += [["w" + "".join(rng.choices(pieces, k=rng.randrange(4))) for _ in range(3)] for _ in range(200)]
    for separator in ",;\t|":
        text = written(rows, delimiter=separator)
        document = fidelity.parse(text, "csv")
        expected = [
            [" ".join(cell.split()) for cell in row] for row in csv.reader(io.StringIO(text), delimiter=separator)
        ]
        assert [[cell.shown for cell in row.children] for row in nodes(document, "row")] == expected
        assert codes(document) == []


@pytest.mark.parametrize(
    "candidate",
    [
        written(ROWS, quoting=csv.QUOTE_ALL),
        written(ROWS, delimiter="\t"),
        written(ROWS, delimiter="|"),
        written(ROWS, delimiter=";"),
        written(ROWS, delimiter=";").replace(".", ","),
        "sep=;\n" + written(ROWS, delimiter=";"),
        written(["", *row, ""] for row in ROWS),
        LOANS.replace("\n", "\n\n,,,,\n"),
        edited(LOANS, ',"ladder, long",', ', "ladder, long" , '),
        LOANS.encode("utf-16"),
    ],
)
def test_ways_of_saving_are_the_same(candidate):
    assert_intact(LOANS, candidate, "csv")


@pytest.mark.parametrize("suffix", ["tsv", "xlsx"])
def test_twins(suffix):
    assert_intact(FIXTURES / "spreadsheet/orchard.csv", FIXTURES / f"spreadsheet/orchard.{suffix}")


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("1200", "1,200.00", "1,200.01"),
        ("1200", "1.2e3", "1.2e4"),
        ("1234567.5", "1.234.567,5", "1.234.567"),
        ("1234567.5", "1\u00a0234\u00a0567,5", "1 234 5675"),
        ("1234567", "12,34,567", "1,2,34567"),
        ("-12.5", "(12.50)", "12.5"),
        ("-12.5", "−12.5", "--12.5"),
        ("0.15", "15%", "15"),
        ("$1,200.00", "$1200", "€1200"),
        ("$5", "5 $", "5"),
        ("7", "7.0", "007"),
        ("+4420794600", "+4420794600 ", "4420794600"),
        ("1234567890123456789", "1234567890123456789.0", "1234567890123456800"),
        ("true", "TRUE", "1"),
        ("2024-03-25", "25/03/2024", "26/03/2024"),
        ("2024-03-25", "3/25/24", "3/25/34"),
        ("2024-04-03", "03.04.2024", "04.03.2024"),
        ("2024-04-03", "April 3, 2024", "3 Aug 2024"),
        ("2024-04-03", "2024/4/3 00:00", "2024/4/3 00:01"),
        ("2024-04-03T14:05:00", "3-Apr-2024 2:05 PM", "3-Apr-2024 2:05 AM"),
        ("2024-04-03T23:00:00Z", "2024-04-04 04:30:00+05:30", "2024-04-03T23:00:00"),
        ("1.2.10", "1.2.10 ", "2010-02-01"),
    ],
)
def test_spellings(seed, same, other):
    assert_intact(column(seed), column(same), "csv")
    change = only_change(column(seed), column(other), "csv")
    assert (change.path, change.kind, change.severity) == ("row 2 > value", "corrupted", "critical")


def test_an_ambiguous_date_is_not_guessed():
    change = only_change(column("2024-04-03"), column("03/04/2024"), "csv")
    assert "ambiguous" in change.note
    assert "2024-04-03 or 2024-03-04" in change.note


def test_an_ambiguous_date_may_lose_its_zeros():
    assert_intact(column("03/04/2024"), column("3/4/2024"), "csv")
    assert only_change(column("03/04/2024"), column("4/3/2024"), "csv").severity == "critical"


def test_the_column_settles_the_order_of_dates():
    seed = column("2024-04-03", "2024-04-25")
    assert_intact(seed, column("03/04/2024", "25/04/2024"), "csv")
    assert_intact(seed, column("4/3/2024", "4/25/2024"), "csv")
    assert only_change(seed, column("03/04/2024", "04/25/2024"), "csv").path == "row 2 > value"


@pytest.mark.parametrize("damaged", ["04/25/2024", "05/04/2024", "soon"])
def test_damage_to_the_date_that_settled_the_column_is_one_change(damaged):
    doubtful = [f"0{day}/10/2024" for day in range(1, 10)]
    assert only_change(column(*doubtful, "25/03/2024"), column(*doubtful, damaged), "csv").after == damaged


def test_dates_left_behind_by_a_change_of_order_are_changes():
    seed, candidate = column("03/04/2024", "25/04/2024"), column("03/04/2024", "04/25/2024")
    assert only_change(seed, candidate, "csv").path == "row 2 > value"


def test_one_damaged_number_does_not_turn_the_decimal_mark():
    cells = [f"{n},500" for n in range(1, 10)]
    assert only_change(column(*cells, "7,250"), column(*cells, "7,25"), "csv").after == "7,25"


def test_the_file_settles_the_decimal_mark():
    seed = column("1234", "0.5")
    assert_intact(seed, column("1.234", "0,5", separator=";"), "csv")
    assert only_change(seed, column("1,234", "0,5", separator=";"), "csv").before == "1234"
    assert "ambiguous" in only_change(column("1234"), column("1.234", separator=";"), "csv").note


def test_one_column_of_decimal_commas():
    assert_intact("price\n1.5\n2.25\n3\n", "price\n1,5\n2,25\n3\n", "csv")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([row[:1] + row[2:] for row in ROWS], ("column tool", "deleted")),
        ([[row[4], *row[:4]] for row in ROWS], ("column deposit", "moved")),
        ([["loan", "item", *ROWS[0][2:]], *ROWS[1:]], ("header > tool", "corrupted")),
        ([[f"n{n}", *row] for n, row in enumerate(ROWS)], ("column n0", "added")),
        (ROWS[1:], ("header", "deleted")),
        ([["Tool library"], [], *ROWS], ("row 1", "added")),
        ([["Tool library"], ["Spring"], *ROWS], ("row 1 … row 2", "added")),
        ([ROWS[0], *ROWS[2:], ROWS[1]], ("row 2", "moved")),
    ],
)
def test_a_change_of_shape_is_one_change(rows, expected):
    report = fidelity.score(LOANS, written(rows), "csv")
    assert [change[:2] for change in summary(report)] == [expected]
    assert codes(report) == []


def test_a_file_with_no_header():
    seed = written(ROWS[1:])
    assert changes(seed, edited(seed, "4.5", "five")) == [("row 1 > column E", "corrupted", "critical")]


def test_a_title_on_both_sides_leaves_the_header_in_paths():
    seed = "Tool library\n\n" + LOANS
    assert only_change(seed, edited(seed, "1200", "12"), "csv").path == "row 5 > deposit"


def test_a_title_does_not_go_with_the_first_column():
    seed, candidate = written([["Tool library"], *ROWS]), written([["Tool library"], *(row[1:] for row in ROWS)])
    assert changes(seed, candidate) == [("column loan", "deleted", "critical")]
    assert len(changes(seed, edited(candidate, "Tool", "Toy"))) == 2


def test_the_commas_of_a_title_are_its_own():
    title = "Tool library, spring\n"
    assert_intact(title + LOANS, title + written(ROWS, delimiter=";").replace(".", ","), "csv")
    assert only_change("a,b\nx,1.5\ny,2.5\n", title + "a;b\nx;1,5\ny;2,5\n", "csv").kind == "added"
    report = fidelity.score("a,b\nx,1.5\ny,2.5\n", "Loans, March, 2024\na,b\nx,1.5\ny,2.5\n", "csv")
    assert ([change.kind for change in report.changes], report.problems) == (["added"], ())


@pytest.mark.parametrize("old", ["hedge", "tile", "jigsaw"])
def test_a_stray_quote_costs_one_row(old):
    report = fidelity.score(LOANS, edited(LOANS, old, f'"{old}'), "csv")
    assert (len(report.changes), codes(report)) == (1, ["syntax"])
    assert report.retention > 0.8


def test_two_stray_quotes_do_not_swallow_the_rows_between():
    seed = 'name,size\nbolt,3\nnut,4\nwasher,5\npipe,6"\nrod,7\n'
    report = fidelity.score(seed, edited(seed, "bolt,3", 'bolt,"3'), "csv")
    assert (len(report.changes), codes(report)) == (1, ["syntax"])


def test_quotes_are_text_in_a_tsv_that_knows_no_quoting():
    document = fidelity.parse('title\tyear\n"Heroes" again\t1977\n', "tsv")
    assert codes(document) == []
    assert '"Heroes" again' in [cell.shown for cell in nodes(document, "text")]


def test_problems():
    assert codes(fidelity.score(LOANS, edited(LOANS, ",3,-8", ",3"), "csv")) == ["ragged-row"]
    assert codes(fidelity.score(LOANS, edited(LOANS, ",3,-8", ",3,-8,9"), "csv")) == ["ragged-row"]
    assert codes(fidelity.score(LOANS, edited(LOANS, "days,", "days"), "csv")) == ["ragged-row"]
    assert codes(fidelity.score(LOANS, edited(LOANS, "-8", "#REF!"), "csv")) == ["undefined-reference"]


def test_a_table_split_over_files():
    seed = {"loans.csv": LOANS}
    parts = {"april.csv": written(ROWS[:4]), "may.csv": written(ROWS[:1] + ROWS[4:])}
    assert_intact(seed, parts, "csv")
    parts["may.csv"] = edited(parts["may.csv"], "-8", "8")
    assert str(only_change(seed, parts, "csv").candidate) == "may.csv:2"


def test_bare_text_is_detected_and_prose_is_not():
    assert fidelity.parse(LOANS).formats == {"<text>": "csv"}
    assert fidelity.parse(written(ROWS, delimiter="\t")).formats == {"<text>": "tsv"}
    with pytest.raises(fidelity.FidelityError):
        fidelity.parse("Well, it rained.\nThen, it stopped.\n")


def test_a_file_cut_anywhere_is_read():
    text = (FIXTURES / "spreadsheet/orchard.csv").read_text("utf-8")
    seed = fidelity.parse(text, "csv")
    for end in range(len(text) - 2):
        report = fidelity.score(seed, text[:end])
        assert not report.intact
        assert "parser-failed" not in codes(report)


def test_a_csv_loads_no_xml_library():
    script = "import sys, fidelity; fidelity.score('a,b\\n1,2', 'a,b\\n1,3', 'csv'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "fidelity.syntax.delimited" in loaded
    assert not {"lxml", "openpyxl"} & set(loaded)


def test_a_date_may_have_its_day_of_the_week():
    assert_intact(LOANS, edited(LOANS, "2025-04-13", '"Sunday, April 13, 2025"'), "csv")
    assert only_change(LOANS, edited(LOANS, "2025-04-13", "Mon 13 Apr 2025"), "csv").severity == "critical"


def test_the_parts_of_a_table_may_have_any_names():
    assert_intact(LOANS, {"spring.csv": written(ROWS[:4]), "may.csv": written(ROWS[:1] + ROWS[4:])}, "csv")
    mixed = {"odd.csv": written(ROWS[:1] + ROWS[1::2]), "even.csv": written(ROWS[::2])}
    assert {change.kind for change in fidelity.score(LOANS, mixed, "csv").changes} == {"moved"}


def test_a_line_break_lost_from_a_cell_is_minor():
    report = fidelity.score(edited(LOANS, "ladder, long", "ladder,\nlong"), LOANS, "csv")
    assert summary(report) == [("row 4 > tool > line break", "deleted", "minor")]


def test_a_file_cut_in_pieces_has_its_header_in_the_first():
    assert_intact(LOANS, {"part1.csv": written(ROWS[:4]), "part2.csv": written(ROWS[4:])}, "csv")


def test_another_separator_without_its_decimal_mark():
    change = only_change("item;kg\nflour;1,250\n", 'item,kg\nflour,"1,250"\n', "csv")
    assert change.severity == "critical"
    assert "1.25 before and as 1250 now" in change.note
