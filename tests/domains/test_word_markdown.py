"""Word documents against their Markdown conversions."""

import pytest
import word_documents as w
from support import FIXTURES, assert_intact, edited, only_change, summary
from word_documents import cell, docx, field, item, p, row, run, table

import fidelity
from fidelity.detection import likely_domains

MINUTES = FIXTURES / "word/minutes.docx"
TEXT = (FIXTURES / "word/minutes.md").read_text("utf-8")


def test_the_docx_decides_the_domain():
    report = fidelity.score(MINUTES, MINUTES.with_suffix(".md"))
    assert (report.domain, report.intact, report.not_compared) == ("word", True, ("alignment", "picture"))


@pytest.mark.parametrize("name", ["a.md", None])
def test_markdown_alone_keeps_its_domain(name):
    assert likely_domains(name, TEXT) == ["markdown"]


@pytest.mark.parametrize(
    ("old", "path", "severity"),
    [
        ("| Long strip  |  125 | 24.25 |\n", "Plots > table > Long strip", "critical"),
        ("   - new hinges\n", "Decisions > paragraph 2", "major"),
        ("![Map of the plots](plots.png)\n", "Decisions > image", "major"),
    ],
)
def test_a_loss_is_found_either_way_round(old, path, severity):
    shorter, path = edited(TEXT, old, ""), f"Allotment society > {path}"
    assert summary(fidelity.score(MINUTES, shorter)) == [(path, "deleted", severity)]
    assert summary(fidelity.score(shorter, MINUTES, "word")) == [(path, "added", severity)]


def test_a_lost_footnote():
    change = only_change(MINUTES, edited(edited(TEXT, "[^late]: Two came late.", ""), "[^late]", ""))
    assert (change.path, change.before) == ("Allotment society > paragraph 1 > footnote 1", "Two came late.")


@pytest.mark.parametrize(
    ("old", "new", "line"), [("48.50", "45.80", 9), ("23", "32", 3), ("org/rules", "org/rule", 21)]
)
def test_a_wrong_value_is_critical_and_has_its_line(old, new, line):
    change = only_change(MINUTES, edited(TEXT, old, new))
    assert (change.severity, change.candidate.line) == ("critical", line)


def test_what_pandoc_loses():
    report = fidelity.score(FIXTURES / "word/harbour.docx", FIXTURES / "word/resaved/pandoc.md")
    assert {change.kind for change in report.changes} == {"deleted"}
    assert sorted(change.before for change in report.changes) == sorted(
        [
            "Harbour report",
            *("1", "1.1", "2", "3"),
            *("by Editor", "Editor, three"),
            *("Treasurer, Check against the budget.", "Clerk, Two are missing., resolved"),
            "2 columns wide",
            "pie, Calls, Spring, Summer, 820, 1530",
            r"REF _Ref100 \h",
            "hidden",
            "Closed on 1 May",
            *("list, Draft, Final", "checkbox, checked"),
            *("Harbour board, for members only", "Page 1, PAGE"),
        ]
    )


WIDE, TALL = '<w:gridSpan w:val="2"/>', '<w:vMerge w:val="restart"/>'
MERGED = table(row(cell("a", WIDE)), row(cell("b", TALL), "1"), row(cell("", "<w:vMerge/>"), "2"))
MERGED_HTML = (
    '<table><tr><th colspan="2">a</th></tr>\n\n<tr><td rowspan="2">b</td><td>1</td></tr><tr><td>2</td></tr></table>'
)
NOTE_HTML = """<table><tr><td>a<a href="#fn1" role="doc-noteref"><sup>1</sup></a></td></tr></table>
<section><hr /><ol><li id="fn1" role="doc-endnote">
<p>Net.<a href="#fnref1" role="doc-backlink">↩</a></p></li></ol></section>"""
TITLED = p("Dues", style="Title") + p("Quay", style="H1") + p("North", style="H2")
NESTED = item("one") + item("deep", level=1) + item("two")
BULLETS = table(row("h"), row(item("a", 2) + item("b", 2)))
CREDITS = p("Dues", style="Title") + p("Clerk") + p("Chair") + p("All ", run("paid", "<w:i/>"))


def formula(text):
    return p(f"<m:oMath><m:r><m:t>{text}</m:t></m:r></m:oMath>")


@pytest.mark.parametrize(
    ("body", "same", "other"),
    [
        (
            CREDITS,
            "---\nabstract: All *paid*\nauthor:\n- Clerk\n- Chair\nlang: en\ntitle: Dues\n---\n",
            "---\nabstract: All *paid*\nauthor:\n- Clerk\n- Chair\n- Cook\ntitle: Dues\n---\n",
        ),
        (NESTED, "1. one\n   a) deep\n2. two", "1. one\n   b) deep\n2. two"),
        (NESTED, "1.  one\n\n    i.  deep\n\n2.  two", "1.  one\n\na. deep\n\n2.  two"),
        (p("• one") + p("• two"), "- one\n- two", "1. one\n2. two"),
        (BULLETS, "|h|\n|-|\n|- a<br>- b|", "|h|\n|-|\n|a b|"),
        (BULLETS, "|h|\n|-|\n|<ul><li>a</li><li>b</li></ul>|", "|h|\n|-|\n|<ol><li>a</li><li>b</li></ol>|"),
        (p("Dear all"), "Dear <span>all</span>", "Dear <name> all"),
        (p("Dear ", run("all", "<w:vanish/>")), "Dear <span hidden>all</span>", "Dear all"),
        (p("It’s “net” 1–2…"), 'It\'s "net" 1--2...', "It's net 1--2..."),
        (p("1–2 --all"), "1–2 --all", "1–2 –all"),
        (p("CO", run("2", '<w:vertAlign w:val="subscript"/>')), "CO~2~", "CO^2^"),
        (p("a~b~ [c]{.d}"), "`a~b~` \\[c\\]{.d}", "a~b~ [c]{.d}"),
        (p("Dues", style="H1") + p("net"), "# Dues {#x .y}\n\n[]{#z .anchor}[net]{.underline}", "# Dues {x}\nnet"),
        (p(w.picture("Plan Quays")), '![Quays](a.png "Plan"){width="1in"\nheight="2in"}', "![Quays](a.png)"),
        (p("a") + p("b"), "a\n\n```{=html}\n<!-- -->\n```\n:   b", "a\n\n```html\n<!-- -->\n```\nb"),
        (p("Quay 3"), "[Quay [3](#quay)](#quay)", "[Quay [4](#quay)](#quay)"),
        (formula("(a+b)c"), r"$$\left(a+b\right)c$$", "$$a+bc$$"),
        (formula("a∈1.5"), r"$$a \in 1.5$$", r"$$a \in 15$$"),
        (formula("a∈B"), r"$$a \in B$$", r"$$a \notin B$$"),
        (TITLED, "# Dues\n## Quay\n### North", "# Dues\n## Quay\n## North"),
        (TITLED, "---\ntitle: Dues\n---\n# Quay\n## North", "# Quay\n## North"),
        (item("Quay", 3, style="H1"), "# 1 Quay", "# 2 Quay"),
        (NESTED, "1. one\n   1. deep\n1. two", "1. one\n1. deep\n1. two"),
        (NESTED, "1. one\n   - a) deep\n2. two", "1. one\n   - b) deep\n2. two"),
        (item("one") + p("so") + item("two"), "1. one\n\nso\n\n2. two", "1. one\n\nso\n\n1. two"),
        (item("☒ paid", 2), "- [x] paid", "- [ ] paid"),
        (p("CO", run("2", '<w:vertAlign w:val="subscript"/>')), "CO<sub>2</sub>", "CO2"),
        (p("CO", run("2", '<w:vertAlign w:val="subscript"/>')), "CO₂", "CO²"),
        (p(run("net", '<w:u w:val="single"/>'), " x = 1"), "> <u>net</u> `x = 1`", "net `x = 2`"),
        (p("See https://example.org"), "See <https://example.org>", "See [https://example.org](https://example.com)"),
        (p(field('HYPERLINK \\l "_top"', "Top")), "[Top](#dues)", "[Top](https://example.org)"),
        (
            p(f"<m:oMath><m:r><m:t>π≤</m:t></m:r>{w.FRACTION}</m:oMath>"),
            r"$$\pi \le \frac{V}{A}$$",
            r"$$\pi \le \frac{A}{V}$$",
        ),
        (p("Plan ", w.picture("Quays")), 'Plan <img src="a.png" alt="Quays">', "Plan ![](a.png)"),
        (
            p(field("HYPERLINK http://a.example", w.picture("Quays"))),
            "[![Quays](a.png)](http://a.example)",
            "![Quays](a.png)",
        ),
        (p("a", w.text_box(p("Closed in May"))), "a\n\n> Closed in May", "a"),
        (table(row("a", "1"), row("b", "2")), "| | |\n|-|-|\n|a|1|\n|b|2|", "|a|2|\n|-|-|\n|b|1|"),
        (table(row(p(run("a", "<w:b/>"))), row(p("b") + p("c"))), "|a|\n|-|\n|b<br>c|", "|a|\n|-|\n|b|"),
        (MERGED, MERGED_HTML, "|a||\n|-|-|\n|b|1|\n||2|"),
        (table(row(p("a", w.mark(2)))), NOTE_HTML, "|a|\n|-|"),
    ],
    ids=lambda _: "",
)
def test_same_and_a_counterexample(body, same, other):
    document = docx(body, image=w.png(1), footnotes=w.note(2, "Net.") if w.mark(2) in body else "")
    assert_intact(document, same, "word")
    assert fidelity.score(document, other).changes
    assert fidelity.score(other, document, "word").changes


DUES = docx(p("Dues by berth") + table(row("Berth", "Dues"), row("北 North quay", "412"), row("Fish dock", "")))
PANDOC_TABLES = {
    "simple": """
  Berth           Dues
  --------------- ------
  北 North quay   412
  Fish dock
""",
    "headless": """
  --------------- ------
  Berth           Dues
  北 North quay   412
  Fish dock
  --------------- ------
""",
    "multiline": """
  -----------------
  Berth      Dues
  ---------- ------
  北 North   412
  quay

  Fish dock
  -----------------
""",
    "grid": """
+----------+------+
| Berth    | Dues |
+==========+======+
| 北 North | 412  |
|          |      |
| quay     |      |
+----------+------+
| Fish\\    |      |
| dock     |      |
+----------+------+
""",
}


@pytest.mark.parametrize("form", PANDOC_TABLES)
def test_the_tables_of_pandoc(form):
    text = f"{PANDOC_TABLES[form]}\n  : Dues by\n  berth\n"
    assert_intact(DUES, text, "word")
    change = only_change(DUES, edited(text, "412", "421"))
    assert (change.path, change.severity) == ("table > 北 North quay > Dues", "critical")
    assert change.candidate.line == text[: text.index("412")].count("\n") + 1


def test_a_table_that_is_all_header():
    assert_intact(docx(table(row("a", "b"))), "  -------\n  a   b\n  --- ---\n\n  -------\n", "word")
