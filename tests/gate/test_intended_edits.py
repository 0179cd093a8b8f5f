"""One figure is to change, in a report, a ledger and a workbook. Only that edit passes."""

import io

import openpyxl
import pytest
from openpyxl.comments import Comment
from support import ROOT, edited

import fidelity

REPORT = (ROOT / "docs/example/annual-report.md").read_text("utf-8")
LEDGER = (ROOT / "docs/example/seed.ledger").read_text("utf-8")
RENT = {"kind": "corrupted", "before": "1200", "after": "1350"}


def workbook(rent=1200, food=310.5, note="Agreed in the lease", total="=SUM(B2:B3)"):
    book = openpyxl.Workbook()
    for row in (["Item", "Amount"], ["Rent", rent], ["Food", food], ["Total", total]):
        book.active.append(row)
    book.active["B2"].number_format = "$#,##0.00"
    if note:
        book.active["A2"].comment = Comment(note, "Accounts")
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def without_footnotes(text):
    return text[: text.index("[^1]:")].replace("[^1]", "").replace("[^2]", "")


NEW_REPORT = edited(REPORT, "$4.2", "$4.5")
NEW_LEDGER = edited(LEDGER, "1,200.00", "1,350.00")
SEEDS = {
    "markdown": (REPORT, {"kind": "corrupted", "before": "4.2", "after": "4.5"}),
    "accounting": (LEDGER, RENT),
    "spreadsheet": (workbook(), RENT),
}


def check(domain, candidate):
    seed, rule = SEEDS[domain]
    return fidelity.check(seed, candidate, domain=domain, expect=[rule])


@pytest.mark.parametrize(
    ("domain", "candidate"),
    [
        ("markdown", NEW_REPORT),
        ("markdown", NEW_REPORT.replace("shops, and", "shops,\nand").replace("[^1]", "[^revenue]")),
        ("accounting", NEW_LEDGER),
        ("accounting", edited(LEDGER, "$1,200.00", "$ 1350").replace("/", "-")),
        ("spreadsheet", workbook(1350)),
    ],
    ids=["report", "report respelt", "ledger", "ledger respelt", "workbook"],
)
def test_the_right_edit_passes(domain, candidate):
    verdict = check(domain, candidate)
    assert (verdict.passed, bool(verdict), verdict.violations, verdict.feedback()) == (True, True, (), "")
    assert len(verdict.report.changes) == 1


@pytest.mark.parametrize(
    ("domain", "candidate", "told"),
    [
        ("markdown", without_footnotes(NEW_REPORT), "With depreciation of the ovens.” was deleted. Restore it."),
        ("markdown", edited(NEW_REPORT, "million[^1]", "million"), "“[^1]” was deleted. Restore it."),
        ("markdown", edited(NEW_REPORT, "$3.1", "$3.4"), "(line 5): “$3.1” was changed to “$3.4” after “"),
        ("markdown", edited(NEW_REPORT, "4.5 million", "4.5 billion"), "“million” was changed to “billion”"),
        ("markdown", edited(NEW_REPORT, "1,190", "1,910"), "Cakes > 2024 (line 12): “1,190” was changed to “1,910”"),
        ("accounting", edited(NEW_LEDGER, "blue ", ""), "was changed to “the receipt is in the folder”"),
        ("accounting", edited(NEW_LEDGER, "48.10", "84.10"), "Utilities > amount (line 11): “$48.10” was changed"),
        ("accounting", edited(NEW_LEDGER, "$1,350", "€1,350"), "“$” was changed to “€”"),
        ("spreadsheet", workbook(1350, note=None), "Agreed in the lease"),
        ("spreadsheet", workbook(1350, food=301.5), "row 3 > B (Amount): “310.5” was changed to “301.5”"),
        ("spreadsheet", workbook(1350, total=1660.5), "=SUM(B2:B3)"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 80 else "",
)
def test_the_right_edit_with_other_damage_fails(domain, candidate, told):
    verdict = check(domain, candidate)
    assert not verdict.passed and not verdict
    assert {violation.kind for violation in verdict.violations} == {"change"}
    assert told in verdict.feedback()
    assert "not made" not in verdict.feedback()


@pytest.mark.parametrize("domain", SEEDS)
def test_an_edit_that_was_not_made_fails(domain):
    seed, rule = SEEDS[domain]
    verdict = check(domain, seed)
    assert verdict.report.intact
    assert [(violation.kind, violation.rule) for violation in verdict.violations] == [("missing", rule)]
    assert f"The requested edit was not made: change “{rule['before']}” to “{rule['after']}”." in verdict.feedback()


@pytest.mark.parametrize(
    ("domain", "candidate"),
    [
        ("markdown", edited(REPORT, "$4.2", "$5.4")),
        ("markdown", edited(REPORT, "$4.2", "-$4.5")),
        ("accounting", edited(LEDGER, "1,200.00", "1,530.00")),
        ("accounting", edited(LEDGER, "$1,200.00", "$-1,350.00")),
        ("spreadsheet", workbook(13500)),
        ("spreadsheet", workbook("1350")),
    ],
    ids=["report", "report sign", "ledger", "ledger sign", "workbook", "workbook text"],
)
def test_a_wrong_figure_fails(domain, candidate):
    assert [violation.kind for violation in check(domain, candidate).violations[:2]] == ["missing", "change"]


def test_feedback_stays_short():
    seed = "".join(f"{number},{number * 7}\n" for number in range(1, 2001))
    candidate = "".join(f"{number},{number * 7 + number % 2}\n" for number in range(1, 2001))
    verdict = fidelity.check("id,amount\n" + seed, "id,amount\n" + candidate, "csv")
    assert len(verdict.violations) == 1000
    assert len(verdict.feedback()) < 2000
    assert "988 more" in verdict.feedback()


def test_feedback_is_printable():
    feedback = fidelity.check({"a\n.json": '["x"]'}, {"a\n.json": '["\x1b[2J ad\u200dmin \u202e"]'}).feedback()
    assert "\\x1b[2J" in feedback
    assert all(line.isprintable() and line[0] in "T-" for line in feedback.split("\n"))
