"""What the page says, read with an HTML parser. Its behaviour is in test_html_browser.py."""

import io
import json
import random
import zipfile

import html5lib
import openpyxl
import pytest
from support import FIXTURES, ROOT, edited

import fidelity
from fidelity.cli import main

SEED, EDITED = ROOT / "docs/example/seed.ledger", ROOT / "docs/example/edited.ledger"


class Page:
    """It must be valid HTML, in which each id is used once and each link leads to one."""

    def __init__(self, result):
        self.html = result if isinstance(result, str) else fidelity.to_html(result)
        self.root = html5lib.HTMLParser(strict=True, namespaceHTMLElements=False).parse(self.html)
        self.parents = {child: parent for parent in self.root.iter() for child in parent}
        named = [each for each in self.root.iter() if each.get("id")]
        self.by_id = {each.get("id"): each for each in named}
        assert len(self.by_id) == len(named)
        assert {link.get("href") for link in self.root.iter("a")} <= {f"#{name}" for name in self.by_id}
        self.text = text_of(self.root.find(".//main"))

    def all(self, style, within=None):
        return [each for each in (self.root if within is None else within).iter() if style in classes(each)]

    def marked(self, number, side):
        (pane,) = self.all(side)
        marks = self.all("mark", pane)
        return [text_of(mark) for mark in marks if f"change-{number}" in mark.get("data-of").split()]

    def around(self, number, side, tag):
        element = self.by_id[f"change-{number}-{side}"]
        while element.tag != tag:
            element = self.parents[element]
        return element

    def lines(self, side):
        (pane,) = self.all(side)
        return {
            number: text_of(line)
            for block in self.all("lines", pane)
            for number, line in enumerate(block, int(block.get("start")))
        }


def classes(element):
    return element.get("class", "").split()


def text_of(element):
    return "".join(element.itertext())


def workbook(rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return {"stock.xlsx": saved.getvalue()}


def repacked(path, old, new):
    saved = io.BytesIO()
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(saved, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, archive.read(name).replace(old, new))
    return {path.name: saved.getvalue()}


def test_the_page_gives_the_verdict_and_tells_permitted_changes_from_violations():
    verdict = fidelity.check(SEED, EDITED, allow=[{"kind": "deleted"}])
    page = Page(verdict)
    assert page.root.findtext(".//title") == "Failed: seed.ledger"
    assert verdict.report.signature in page.text
    assert [violation.message in page.text for violation in verdict.violations] == [True, True]
    statuses = [text_of(page.all("status", page.by_id[f"change-{number}"])[0]) for number in (1, 2, 3)]
    assert statuses == ["✕ Violation", "✕ Violation", "✓ Permitted"]
    assert (page.marked(1, "seed"), page.marked(1, "candidate")) == (["$1,200.00"], ["$1020.00"])
    for side, path in (("seed", SEED), ("candidate", EDITED)):
        assert page.lines(side) == dict(enumerate(path.read_text().splitlines(), 1))


def test_a_missing_edit_fails_a_page_that_has_no_change():
    verdict = fidelity.check(SEED, SEED, expect=[{"after": "1350"}])
    page = Page(verdict)
    assert "Failed" in page.text and "No changes" in page.text and verdict.violations[0].message in page.text
    assert "Passed" in Page(fidelity.check(SEED, SEED)).text


def test_a_new_problem_is_linked_to_its_line_and_says_if_it_is_permitted():
    seed = "2024-03-02 Rent\n    Expenses:Rent  $5\n    Assets:Bank  $-5\n"
    page = Page(
        fidelity.check(seed, edited(seed, "-5", "-6"), "accounting", allow=[{"code": "unbalanced-transaction"}])
    )
    problem = page.by_id["problem-1"]
    assert "Permitted" in text_of(problem) and "unbalanced" in text_of(problem)
    assert problem.find("a").get("href") == "#problem-1-candidate"


def test_with_no_policy_the_page_speaks_of_none(capsys):
    assert main(["score", str(SEED), str(EDITED), "--format", "html"]) == 1
    text = Page(capsys.readouterr().out).text.lower()
    assert "not intact" in text
    assert [word for word in ("violation", "permitted", "failed", "policy") if word in text] == []


def test_a_report_is_refused_with_the_remedy():
    with pytest.raises(fidelity.OptionError, match=r"pass fidelity\.check"):
        fidelity.to_html(fidelity.score(SEED, EDITED))


@pytest.mark.parametrize("name", ["markdown/annual-report.md", "accounting/books.ledger", "text/story.txt"])
@pytest.mark.parametrize("trial", range(4))
def test_marks_cover_their_spans_and_leave_the_text_as_it_is(name, trial):
    chance = random.Random(trial)
    seed = (FIXTURES / name).read_text("utf-8").splitlines()
    candidate = list(seed)
    for _ in range(6):
        line = candidate.pop(chance.randrange(len(candidate)))
        candidate.insert(chance.randrange(len(candidate)), chance.choice([line, line.replace("e", "<", 1), "a & b"]))
    verdict = fidelity.check({name: "\n".join(seed)}, {name: "\n".join(candidate)})
    page = Page(verdict)
    assert verdict.report.changes
    for side, lines in (("seed", seed), ("candidate", candidate)):
        assert "\n".join(page.lines(side).values()).rstrip() == "\n".join(lines).rstrip()
        for number, change in enumerate(verdict.report.changes, 1):
            assert f"change-{number}-{side}" in page.by_id
            if span := getattr(change, side):
                covered = lines[span.line - 1 : span.end_line]
                covered[-1] = covered[-1][: span.end_column]
                covered[0] = covered[0][span.column - 1 :]
                assert "".join(page.marked(number, side)) == "".join(covered)


def test_a_change_within_a_move_is_marked_as_both():
    steps = [f"Step {word} takes {count} minutes at the {word} bench." for count, word in enumerate("abcdef", 11)]
    verdict = fidelity.check(
        "\n\n".join(steps), "\n\n".join([*steps[1:], edited(steps[0], "11", "99")]), domain="markdown"
    )
    numbers = {change.kind: number for number, change in enumerate(verdict.report.changes, 1)}
    page = Page(verdict)
    assert page.marked(numbers["moved"], "candidate") == ["Step a takes ", "99", " minutes at the a bench."]
    assert page.marked(numbers["corrupted"], "candidate") == ["99"]


def test_a_deletion_has_its_place_on_the_other_side():
    lines = [f"entry {number}" for number in range(200)]
    candidate = ["first", "second", *lines[:120], *lines[123:]]
    verdict = fidelity.check({"a.log": "\n".join(lines)}, {"a.log": "\n".join(candidate)}, "text")
    numbers = {change.kind: number for number, change in enumerate(verdict.report.changes, 1)}
    page = Page(verdict)
    assert text_of(page.around(numbers["deleted"], "candidate", "li")) == "entry 123"
    assert text_of(page.around(numbers["added"], "seed", "li")) == "entry 0"


def test_a_folder_shows_each_file_and_one_that_is_gone():
    seed = {"a.json": '{"port": 80}', "b.py": "x = 1\n", "c.md": "# Same\n", "d.png": b"\x89PNG\0\1"}
    page = Page(fidelity.check(seed, {"a.json": '{"port": 81}', "c.md": "# Same\n", "d.png": b"\x89PNG\0\2"}))
    for side in ("seed", "candidate"):
        files = {text_of(file.find("summary/bdi")): file for file in page.all("file", page.all(side)[0])}
        assert {name: "open" in file.attrib for name, file in files.items()} == {name: name != "c.md" for name in seed}
    assert "Not in the candidate" in text_of(files["b.py"]) and "# Same" in text_of(files["c.md"])


@pytest.mark.parametrize("candidate", ["", {}, b"\0\1\2", "I cannot help with that."])
@pytest.mark.parametrize("seed", [SEED, FIXTURES / "spreadsheet/stall.xlsx"])
def test_a_ruined_candidate_has_a_page(seed, candidate):
    page = Page(fidelity.check(seed, candidate))
    assert "Failed" in page.text and page.all("mark", page.all("seed")[0])


def test_a_cell_is_marked_in_the_row_where_each_side_has_it():
    rows = [["Item", "Crates", "Spare"], *([f"lot {number}", 7, 7] for number in range(2, 200))]
    changed = [rows[0], *rows[4:149], ["lot 150", 7, 8], *rows[150:]]
    verdict = fidelity.check(workbook(rows), workbook(changed))
    assert [change.kind for change in verdict.report.changes][-1] == "corrupted"
    page, number = Page(verdict), len(verdict.report.changes)
    for side, cells in (("seed", ["150", "lot 150", "7", "7"]), ("candidate", ["147", "lot 150", "7", "8"])):
        row = page.around(number, side, "tr")
        assert [text_of(cell).strip() for cell in row] == cells
        assert page.around(number, side, "td") is row[3]
        assert [text_of(cell) for cell in page.parents[row][0]] == ["", "A (Item)", "B (Crates)", "C (Spare)"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("word/harbour.docx", "Yachts", "Boats"),
        ("word/harbour.docx", "412", "413"),
        ("slides/baths.pptx", "mended", "x"),
    ],
)
def test_a_word_is_marked_in_a_file_that_has_no_lines(name, old, new):
    page = Page(fidelity.check(FIXTURES / name, repacked(FIXTURES / name, old.encode(), new.encode())))
    assert (page.marked(1, "seed"), page.marked(1, "candidate")) == ([old], [new])


def test_controls_are_spelled_out_and_other_scripts_are_not():
    seed = "שלום עולם\n\nPay 100 to Anna.\n"
    page = Page(fidelity.check({"a\u202e\udcff\n.md": seed}, {"a.md": edited(seed, "100", "\u202e100\x1b")}))
    assert page.html.isascii()
    assert list(page.lines("candidate").values()) == ["שלום עולם", "", "Pay \\u202e100\\x1b to Anna."]
    assert "a\\u202e\\udcff\\n.md" in page.text and "\u202e" not in page.text


def test_a_long_file_is_folded_and_the_limit_is_stated():
    seed = "".join(f"entry {number}\n" for number in range(1, 100_001))
    page = Page(fidelity.check({"a.log": seed}, {"a.log": edited(seed, "entry 50000\n", "entry 5\n")}, "text"))
    lines = page.lines("seed")
    assert {1, 49_999, 50_000, 100_000} <= lines.keys() and len(lines) < 1_000
    assert all(line == f"entry {number}" for number, line in lines.items())
    assert "at most 20,000 lines" in page.text
    assert [text_of(share) for share in page.all("share")] == ["99.99%", "99.99%", "0.00%", "<0.01%", "0.00%"]


def test_a_line_of_five_megabytes_is_shown_around_its_changes():
    data = {f"key {number}": "v" * 1_000 for number in range(5_000)} | {"a": 1, "port": 1, "z": 1}
    page = Page(fidelity.check(json.dumps(data), json.dumps(data | {"key 2500": "short", "port": 2}), "json"))
    assert len(page.html) < 100_000 and "over 10,000 characters" in page.text
    assert page.marked(1, "candidate") == ["short"]
    assert (page.marked(2, "seed"), page.marked(2, "candidate")) == (["1"], ["2"])


def test_past_the_limit_of_changes_a_violation_is_still_listed():
    seed = {f"k{number}": 1 for number in range(5_001)}
    candidate = dict.fromkeys(seed, 2) | {"k5000": 3}
    verdict = fidelity.check(
        json.dumps(seed, indent=0), json.dumps(candidate, indent=0), "json", allow=[{"after": "2"}]
    )
    html = fidelity.to_html(verdict)
    assert "5,000 gravest of 5,001 changes" in html
    assert html.count("<li id=") == 5_000 and '<li id="change-5001" data-status="violation"' in html


def test_a_file_that_was_empty_has_no_shares(tmp_path):
    (path := tmp_path / "a.json").touch()
    with fidelity.guard(path, allow=[{"kind": "added"}]) as step:
        step.path.write_text("[1, 2]")
    for result in (step.verdict, fidelity.history(path)):
        assert "%" not in Page(result).text


def test_a_line_break_in_a_violation_is_told_from_a_backslash():
    (lines,) = Page(fidelity.check("a: 1\nb:\n  c: 2\n  d: 3\n", "a: 1\n", "json")).all("faults")
    assert "c: 2 ↵ " in text_of(lines)
    (backslash,) = Page(fidelity.check("Open C:\\new now.", "Open now.", "text")).all("faults")
    assert "C:\\new" in text_of(backslash)


def test_a_joiner_shows_unless_a_script_needs_it():
    page = Page(fidelity.check('["admin", "x"]', '["ad\u200dmin", "می\u200cروم"]', "json"))
    assert page.lines("candidate") == {1: '["ad\\u200dmin", "می\u200cروم"]'}
