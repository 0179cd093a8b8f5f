"""A rule that is written from the request passes the right edit, and no damage beside it or within it."""

import io

import docx
import openpyxl
import pytest
from support import edited

import fidelity


def passes(name, seed, candidate, rule):
    return fidelity.check({name: seed}, {name: candidate}, expect=[rule]).passed


def change(before, after):
    return {"before": before, "after": after}


def added(after):
    return {"kind": "added", "after": after}


RENT = "2024-03-02 Rent\n  Rent  $5\n  Bank\n"
TABLE = "| Item | Cost |\n|---|---|\n| Rent | 5 |\n"
CASES = [
    # The file, the seed, the right edit, its rule, and then a damage to the right edit.
    ("a.md", "Ask Bob, and Ann.", "Ask Bob, or Ann.", change("and", "or"), (", or", ",or")),
    ("a.md", "It was $4.2 million in all.", "It was $4.5 million in all.", {"after": 4.5}, (" million", "")),
    ("a.md", "It was 4.2 million in all.", "It was 4.5 million in all.", {"after": 4.5}, (" million", "")),
    ("a.md", "It was 4.2 million in all.", "It was 4.5 million in all.", {"before": 4.2}, ("4.5", "under 4.5")),
    ("a.md", "The firm’s view.", "The bank’s view.", change("firm's", "bank's"), ("’", "'")),
    ("a.md", "売上は５００円。", "売上は ６００ 円。", change(500, 600), ("円", "元")),
    ("a.md", "```\nx = 1200\n```\n", "```\nx = 1350\n```\n", change(1200, 1350), ("1350", "1,350")),
    ("a.md", "```\nmake all now\n```\n", "```\nmake test now\n```\n", change("all", "test"), ("test", " test")),
    ("a.md", "# Old\n\nText.\n", "# New\n\nText.\n", change("Old", "New"), ("#", "##")),
    ("a.md", "Text.\n", "Text.\n\n# Notes\n", added("Notes"), ("Notes\n", "Notes\n\nMore.\n")),
    ("a.md", "- one\n", "- one\n- two\n", added("two"), ("two", "[two](b.md)")),
    ("a.md", "One.\n", "One.\n\nSee this.\n", added("See this."), ("this", "[this](b.md)")),
    ("a.md", "One.\n", "One.\n\nSee this.\n", added("See this."), ("this.", "this.![](b.png)")),
    ("a.md", "One.\n", "One.\n\nSee this.\n", added("See this."), ("this.", "this.<!-- not -->")),
    ("a.md", "One.\n", "One.\n\nSee ~~this~~.\n", added("See ~~this~~."), ("See", "~~See~~")),
    ("a.md", TABLE, TABLE + "| Gas | 6 |\n", added("Gas | 6"), ("6", "7")),
    ("a.tex", "It was 5\\% here.", "It was 6\\% here.", change("5%", "6%"), ("\\%", "")),
    ("a.py", "x = 30\n", "x = 6_0\n", change(30, 60), ("6_0", "60.0")),
    ("a.py", "x = 30\n", "x = 60\n", change(30, 60), ("60", "60j")),
    ("a.py", "x = 30\n", "x = 0.5\n", change(30, 0.5), ("0.5", "0.5j")),
    ("a.py", "x = f(1)\ny = f(1)\n", "x = f(2)\ny = f(1)\n", change("x = f(1)", "x = f(2)"), ("(1)", "(2)")),
    ("a.py", "x = 1\n", "x = 1\ny='a b'\n", added("y = 'a b'"), ("a b", "a  b")),
    ("a.py", "x = 1\n", "x = 1\nif a:\n  b()\n  c()\n", added("if a:\n\tb()\n\tc()"), ("  c", "c")),
    ("a.py", "x\n", "x\nif a:\n if b:\n  c()\n d()\n", added("if a:\n if b:\n  c()\n d()"), (" d", "  d")),
    ("a.yaml", "a: 1\nb: 1\n", "a: 3\nb: 1\n", change("a: 1", "a: 3"), ("3\nb: 1", "1\nb: 3")),
    ("a.yaml", "a: web\nb: web\n", "a: api\nb: web\n", change("a: web", "a: api"), ("api\nb: web", "web\nb: api")),
    ("a.yaml", "a: 'web' # so it is\n", "a: 'api' # so it is\n", change("a: 'web'", "a: 'api'"), ("api", "api ")),
    ("a.yaml", "a: ls\n", "a: rm -r /tmp\n", change("ls", "rm -r /tmp"), ("/", "/ ")),
    ("a.yaml", "a: ls\n", "a: rm -r /tmp\n", {"after": "rm -r /tmp"}, ("/", "/ ")),
    ("a.yaml", "a: the latest\n", "a: '1.10'\n", {"after": "1.10"}, ("1.10", "1.1")),
    ("a.yaml", "a: 1\n", "a: 1\nb: 4\n", added(4), ("4", '"4"')),
    ("a.yaml", "a: 1\n", "a: 1\nb: 4\n", added("b: 4"), ("b", "c")),
    ("a.csv", "k,v\nAnn,5\nBob,5\n", "k,v\nAnn,6\nBob,5\n", change("Ann,5", "Ann,6"), ("6\nBob,5", "5\nBob,6")),
    ("a.json", '{"a": 1, "b": 1}', '{"a": 2, "b": 1}', change('"a": 1', '"a": 2'), ('2, "b": 1', '1, "b": 2')),
    ("a.json", '{"a": "x", "b": "x"}', '{"a": "y", "b": "x"}', change('"a": "x"', '"a": "y"'), ('"x"', '"y"')),
    ("a.json", '["old pool"]', '["new pool"]', change("old", "new"), ("new", "new\\n")),
    ("a.json", '{"old": [1, 2]}', '{"new": [1, 2]}', change("old", "new"), ("new", "new ")),
    ("a.json", '{"id": "1000"}', '{"id": "2000"}', change("1000", "2000"), ("2000", "2,000")),
    (
        "a.ledger",
        RENT,
        RENT + "\n2024-03-05 Tea\n Tea   $4.00\n Bank\n",
        added("2024-03-05 Tea\n  Tea  $4\n  Bank"),
        ("$4", "€4"),
    ),
]


@pytest.mark.parametrize(("name", "seed", "right", "rule", "damage"), CASES)
def test_only_the_right_edit_passes(name, seed, right, rule, damage):
    damaged = edited(right, *damage)
    assert not fidelity.score({name: right}, {name: damaged}).intact
    assert passes(name, seed, right, rule)
    assert not passes(name, seed, damaged, rule)


def saved(document):
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("formula", "is_right"),
    [
        ('=IF(A1 > 0, A1 * 0.25, "no tax")', True),
        ('=if(a1>0,a1*0.25,"no tax")', True),
        ('=IF(A1 > 0, A2 * 0.25, "no tax")', False),
        ('=IF(A1 > 0, $A$1 * 0.25, "no tax")', False),
        ('=IF(A1 > 0, A1 * 0.25, "no  tax")', False),
    ],
)
def test_a_formula_may_be_respelt(formula, is_right):
    def workbook(formula):
        book = openpyxl.Workbook()
        book.active.append([5, formula])
        book.active.append([6])
        return saved(book)

    assert passes("a.xlsx", workbook('=IF(A1>0,A1*0.2,"no tax")'), workbook(formula), change(0.2, 0.25)) is is_right


def test_an_added_clause_may_not_be_hidden():
    document = docx.Document()
    document.add_paragraph("Pay in a week.")
    seed = saved(document)
    run = document.add_paragraph(style="List Bullet").add_run("No refunds.")
    assert passes("a.docx", seed, saved(document), added("No refunds."))
    run.font.hidden = True
    verdict = fidelity.check({"a.docx": seed}, {"a.docx": saved(document)}, expect=[added("No refunds.")])
    assert "“No refunds.” was added with hidden" in verdict.feedback()
    assert passes("a.docx", seed, saved(document), added("No refunds.") | {"path": verdict.report.changes[0].path})


def test_feedback_shows_where_long_values_differ():
    seed = f'["{"a" * 500}-cat-{"z" * 500}"]'
    feedback = fidelity.check(seed, edited(seed, "cat", "dog"), "json").feedback()
    assert "a-cat-z" in feedback and "a-dog-z" in feedback
