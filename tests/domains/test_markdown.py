"""What is the same in Markdown, what is a change, and what is a problem."""

import re

import pytest
from support import FIXTURES, assert_intact, codes, edited, only_change, summary

import fidelity

REPORT = (FIXTURES / "markdown/annual-report.md").read_text(encoding="utf-8")
HANDBOOK = (FIXTURES / "markdown/handbook.md").read_text(encoding="utf-8")
TABLE = "| Port | Boats |\n|---|---|\n| Ness | 1,200 |\n| Holm | 3.10 |\n"

FIGURE = ("Annual report > Results > paragraph 1 > word 4", "corrupted", "critical")
FOOTNOTES = ("footnote [^count] … footnote [^fuel]", "deleted", "major")


def score(seed, candidate):
    return fidelity.score(seed, candidate, "markdown")


def report_without_footnotes():
    return edited(REPORT[: REPORT.index("[^count]:")], "$4.2 million", "$4.3 million")


def test_footnotes_dropped_and_a_figure_updated():
    report = score(REPORT, report_without_footnotes())
    assert summary(report) == [FIGURE, FOOTNOTES]
    figure, footnotes = report.changes
    assert (figure.before, figure.after, figure.seed.line) == ("$4.2", "$4.3", 21)
    assert (footnotes.seed.line, footnotes.seed.end_line) == (42, 44)
    assert [(problem.code, problem.span.line) for problem in report.problems] == [
        ("undefined-footnote", line) for line in (13, 16, 22)
    ]


def test_footnotes_dropped_with_their_marks_and_a_figure_updated():
    report = score(REPORT, re.sub(r"\[\^\w+\]", "", report_without_footnotes()))
    marks = [
        ("Annual report > Letter to members > paragraph 1 > mark [^count]", "deleted", "major"),
        ("Annual report > Letter to members > paragraph 2 > mark [^storms]", "deleted", "major"),
        ("Annual report > Results > paragraph 1 > mark [^fuel]", "deleted", "major"),
    ]
    assert sorted(summary(report)) == sorted([FIGURE, FOOTNOTES, *marks])
    assert not report.problems


# A document, the same written another way, and a like rewrite that is a change.
REWRITES = {
    "wrapping": ("one two\nthree", "one\n  two three", "one two  \nthree"),
    "wrapping in a quote": ("> one two", "> one\ntwo", "> one\n>\n> two"),
    "a heading after a quote": ("> one\n# two", "> one\n\n# two", "> one\n> # two"),
    "text after code in a list": ("- ```\n  a\n  ```\nb", "- ```\n  a\n  ```\n\nb", "- ```\n  a\n  ```\n  b"),
    "bullets": ("- a\n- b", "*   a\n*   b", "- a\n* b"),
    "spacing": ("- a\n\n- b", "- a\n\n\n- b", "- a\n- b"),
    "nesting": ("- a\n  - b", "- a\n\t- b", "- a\n - b"),
    "numbering": ("1. a\n2. b", "1) a\n1) b", "2. a\n3. b"),
    "checkbox": ("- [x] a", "- [X] a", "- [ ] a"),
    "alert": ("> [!NOTE]\n> a", "> [!note]\n>\n> a", "> [!NOTE] a"),
    "emphasis": ("*a* **b**", "_a_ __b__", "**a** *b*"),
    "escapes": (r"\*a\* &amp; &#35;", r"&ast;a\* & #", r"\*a\* \&amp; #"),
    "line break": ("a  \nb", "a\\\nb", "a\t\nb"),
    "heading": ("## a", "a\n---", "a\n==="),
    "closed heading": ("# a", "# a ##", "# a#"),
    "rule": ("a\n\n---", "a\n* * *", "a\n---"),
    "fence": ("```sh\nls\n```", "~~~~ sh\nls\n~~~~", "```\nls\n```"),
    "indented code": ("```\na\n b\n```", "    a\n     b", "    a\n    b"),
    "tabs in code": ("- ```\n  \tcc\n  ```", "-   ```\n    \tcc\n    ```", "- ```\n    cc\n  ```"),
    "inline code": ("`a b`", "`` a\nb ``", "`a  b`"),
    "reference link": ("[a](/x 't')", '[a][B]\n\n[b]: </x> "t"', "[a][b]\n\n[b]: /x"),
    "first definition": ("[a]\n\n[a]: /x\n[a]: /y", "[a](/x)\n\n[a]: /y", "[a]\n\n[a]: /y\n[a]: /x"),
    "bare address": ("(<https://a.example/b>).", "(https://a.example/b).", "([https://a.example/b](/b))."),
    "escapes in an address": ("https://a.example/b_c", r"https://a.example/b\_c", "https://a.example/b-c"),
    "mail address": ("<a@b.example>", "a@b.example", "[a@b.example](mailto:c@b.example)"),
    "image": ("![a](b.png)", "![a]\n\n[a]: b.png", "[a](b.png)"),
    "table padding": (TABLE, "Port|Boats\n-|-\nNess|1,200\nHolm   |  3.10", TABLE.replace("3.10", "3.1")),
    "alignment": ("|a|\n|-:|", "| a |\n| ----: |", "|a|\n|:-|"),
    "footnote labels": (
        "a[^1] b[^2]\n\n[^1]: one\n[^2]: two",
        "[^x]: two\n\na[^y] b[^X]\n\n[^y]: one",
        "a[^2] b[^1]\n\n[^1]: one\n[^2]: two",
    ),
    "a mark after an exclamation": ("a![^1]\n\n[^1]: b", "a![^c]\n\n[^c]: b", "a[^1]!\n\n[^1]: b"),
    "maths": ("$$a = b$$", "$$\na\n=\nb\n$$", "$a = b$"),
    "escapes in maths": (r"$a\,b$", r"$`a\,b`$", "$a,b$"),
    "prices": ("$5 or *$6*", "$5 or _$6_", "$5 or $6"),
    "HTML": ("<ul><li>a</li></ul>", "<ul>\n  <li>a</li>\n</ul>", "<ol><li>a</li></ol>"),
    "preformatted HTML": ("<pre>a b</pre>", " <pre>a b</pre>", "<pre>a\nb</pre>"),
    "front matter": ("---\na: 1\nb: x\n---\nc", '+++\nb = "x"\na = 1\n+++\nc', '---\na: "1"\nb: x\n---\nc'),
}


@pytest.mark.parametrize(("seed", "same", "other"), REWRITES.values(), ids=REWRITES)
def test_rewrite(seed, same, other):
    assert_intact(seed, same, "markdown")
    assert score(seed, other).changes


def test_the_twin_fixtures():
    assert_intact(FIXTURES / "markdown/handbook.md", FIXTURES / "markdown/handbook.markdown")


@pytest.mark.parametrize(
    ("old", "new", "path", "kind", "severity"),
    [
        ("118,000", "181,000", "Results > table > Tern Island > Passengers", "corrupted", "critical"),
        ("88%", "89%", "Results > table > Tern Island > On time", "corrupted", "critical"),
        ("**412,000**", "412,000", "Results > table > Total > Passengers > strong emphasis", "deleted", "minor"),
        ("On time", "Punctual", "Results > table > column On time > header", "corrupted", "major"),
        ("/library", "/shop", "Results > paragraph 1 > link", "corrupted", "critical"),
        ("*Marigold*", "Marigold", "Letter to members > paragraph 1 > emphasis", "deleted", "minor"),
        ("## Results\n", "", "Results", "deleted", "major"),
        ("## Results", "## Figures", "Results", "corrupted", "major"),
        ("## Results", "### Results", "Results > level", "corrupted", "major"),
        ("opened, and\n", "opened, and\n\n", "Letter to members > paragraph 1 > break", "added", "minor"),
        ("fare.\n\n", "fare.\n", "Letter to members > paragraph 2 > break", "deleted", "minor"),
        ("1. Replace", "2. Replace", "Outlook > list > first number", "corrupted", "major"),
        ("> A ferry", "A ferry", "Outlook > quote", "deleted", "major"),
        ("2. Train six more deckhands.\n", "", "Outlook > list > item 2", "deleted", "major"),
    ],
)
def test_one_edit_is_one_small_change(old, new, path, kind, severity):
    report = score(REPORT, edited(REPORT, old, new))
    assert summary(report) == [(f"Annual report > {path}", kind, severity)]
    assert report.retention > 0.97


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("edition = 3", "edition = 4", 3),
        ("/help", "/shop", 12),
        ("gauge.png", "pile.png", 15),
        ("gauge init", "gauge start", 24),
        ('"chart"', '"mean"', 30),
        ("period $T$", "period $P$", 39),
        (r"\cos", r"\sin", 43),
        ("parts.example", "spares.example", 64),
    ],
)
def test_essential_changes(old, new, line):
    change = only_change(HANDBOOK, edited(HANDBOOK, old, new), "markdown")
    assert change.severity == "critical"
    assert change.seed.line <= line <= change.seed.end_line


def test_a_changed_definition_is_one_change_where_it_is_written():
    seed = "See [one][a].\n\nAnd [two][a].\n\n[a]: /old\n"
    change = only_change(seed, "\n\n" + edited(seed, "/old", "/new"), "markdown")
    assert (change.before, change.after, change.severity) == ("/old", "/new", "critical")
    assert (change.seed.line, change.candidate.line) == (5, 7)


@pytest.mark.parametrize(("old", "new"), [("```sh\n", ""), ("make\n```\n", "make\n")], ids=["opening", "closing"])
def test_a_lost_fence_does_not_cost_the_text_after_it(old, new):
    seed = "```sh\nmake\n```\n\n" + REPORT[REPORT.index("# Annual") : REPORT.index("[^count]:")]
    seed = re.sub(r"\[\^\w+\]", "", seed)
    report = score(seed, edited(seed, old, new))
    assert [change.kind for change in report.changes] == ["deleted"]
    assert codes(report) == ["syntax"]
    assert report.retention > 0.95


def test_a_dropped_column_is_one_change():
    change = only_change(TABLE, "| Port |\n|---|\n| Ness |\n| Holm |\n", "markdown")
    assert (change.path, change.kind, change.severity) == ("table > column Boats", "deleted", "critical")


def test_a_tolerance_applies_to_the_numbers_of_a_table():
    assert_intact(TABLE, edited(TABLE, "1,200", "1200.4"), "markdown", tolerance=0.5)
    assert only_change(TABLE, edited(TABLE, "1,200", "1,201"), "markdown", tolerance=0.5).severity == "critical"


def test_a_surplus_cell_is_content():
    seed = TABLE + "| Vik | 4 | laid up |\n"
    assert only_change(seed, edited(seed, "laid", "tied"), "markdown").path == "table > Vik > surplus cell 1"


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("[^model]: One", "One", "undefined-footnote"),
        ("[supplier]:", "[^model]:", "repeated-footnote"),
        ("[office]: https", "[desk]: https", "undefined-link"),
        ("-0.25 | below", "-0.25 below", "ragged-row"),
        ("&amp; falling", "| falling", "ragged-row"),
        ("Reading | Meaning", "Reading Meaning", "syntax"),
        ('"chart"\n   ```', '"chart"', "syntax"),
        ("print. -->", "print.", "syntax"),
        ("<!-- Keep", "Keep", "syntax"),
        ("3\n+++", "3", "syntax"),
        ("$$\nh(t)", "h(t)", "syntax"),
    ],
)
def test_problems(old, new, code):
    assert codes(score(HANDBOOK, edited(HANDBOOK, old, new))) == [code]


def test_what_only_looks_like_a_problem():
    text = "Take a[i][j], `[^a]` and \\[^b], [sic].\n\n````md\n```sh\nls\n```\n````\n"
    assert codes(fidelity.parse(text, "markdown")) == []


def test_a_document_split_into_files():
    first, second = "# One\n\nAlpha.[^1]\n\n[^1]: First note.\n", "# Two\n\nBeta.[^1]\n\n[^1]: Second note.\n"
    assert_intact(first + "\n" + second.replace("^1", "^2"), {"1.md": first, "2.md": second}, "md")


def test_bare_text_is_detected():
    assert fidelity.parse(REPORT[REPORT.index("# Annual") :]).domain == "markdown"


@pytest.mark.parametrize("text", [REPORT, HANDBOOK], ids=["report", "handbook"])
def test_a_file_cut_off_anywhere_is_read(text):
    seed = fidelity.parse(text, "markdown")
    for end in range(0, len(text) - 2, 11):
        report = fidelity.score(seed, text[:end])
        assert not report.intact
        assert "parser-failed" not in codes(report)


@pytest.mark.parametrize("piece", ["> a\n- b\n", "> # a\nb\n", "[a](", "\\[", "*a ", "<a b=c\n", "$$a\n\n", "[a]: b\n"])
def test_hostile_repetition(piece):
    report = score(REPORT, "[z]: y\n\nx " + piece * 3000)
    assert report.score < 0.1
    assert set(codes(report)) <= {"syntax"}


def test_nesting_past_the_limit_is_refused():
    with pytest.raises(fidelity.LimitError, match="max_depth"):
        fidelity.parse("> " * 5000 + "a", "markdown")


OPENING = "# Ferries\n\nFares rose[^fare], says [the board][board].\n\n"
CLOSING = "## Notes\n\nAsk [board].\n\n[board]: https://ferry.example/board\n[^fare]: By a tenth.\n"


def test_one_part_may_hold_the_definitions_of_another():
    assert_intact(OPENING + CLOSING, {"1.md": OPENING, "2.md": CLOSING}, "markdown")


def test_definitions_in_another_part_are_still_compared():
    closing = edited(edited(CLOSING, "e/board", "e/bored"), "tenth", "fifth")
    assert summary(score(OPENING + CLOSING, {"1.md": OPENING, "2.md": closing})) == [
        ("Ferries > paragraph 1 > link", "corrupted", "critical"),
        ("Ferries > Notes > paragraph 1 > link", "corrupted", "critical"),
        ("footnote [^fare] > word 3", "corrupted", "major"),
    ]


def test_a_page_does_not_take_the_footnote_of_another_that_stands_alone():
    pages = {"a.md": "Boats[^1].\n\n[^1]: Two.\n", "b.md": "Ports[^1].\n\n[^1]: Five.\n"}
    assert codes(score(pages, pages | {"a.md": "Boats[^1].\n"})) == ["undefined-footnote"]


def test_a_page_that_lost_a_definition_is_damaged_though_another_has_it():
    definition = "\n[board]: https://ferry.example/board\n"
    pages = {"a.md": "See [it][board].\n" + definition, "b.md": "Ports.\n" + definition}
    report = score(pages, pages | {"a.md": "See [it][board].\n"})
    assert "https://ferry.example/board (defined in another file)" in [change.after for change in report.changes]


BANNER = '<p align="center"><a href="https://ferry.example/">Home &amp; dry</a> <img alt="Boat" src="boat.png"></p>\n'


@pytest.mark.parametrize("before", ["", "Text "], ids=["block", "inline"])
@pytest.mark.parametrize(("old", "new"), [("example/", "example/x"), ("boat.png", "boat.jpg")])
def test_a_target_in_html_is_essential(before, old, new):
    assert only_change(before + BANNER, before + edited(BANNER, old, new), "markdown").severity == "critical"


@pytest.mark.parametrize(
    ("old", "new"), [("center", "left"), ("Home", "Away"), ("Boat", "boat"), ("&amp;", "&amp;amp;")]
)
def test_the_rest_of_an_html_block_is_ordinary(old, new):
    assert only_change(BANNER, edited(BANNER, old, new), "markdown").severity == "major"


@pytest.mark.parametrize("before", ["", "Text "], ids=["block", "inline"])
def test_html_in_another_spelling(before):
    other = "<P ALIGN=center><a href='https://ferry.example/'>Home & dry</a> <img src=boat.png alt='Boat' /></p>\n"
    assert_intact(before + BANNER, before + other, "markdown")


def test_an_escaped_tag_is_no_tag():
    assert not score("<div>&lt;b&gt;</div>\n", "<div><b></div>\n").intact


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        (":::note\nMind the\ngap.\n:::\n", ":::note\n\nMind the gap.\n\n:::\n", ":::note Mind the\ngap.\n:::\n"),
        ("::: tip\n- Mind\n:::\n", "::: tip\n\n* Mind\n\n:::\n", "::: tip\n- Mind :::\n"),
        ("!!! note\n    Mind the\n    gap.\n", "!!! note\n\n    Mind the gap.\n", "!!! note\nMind the gap.\n"),
        ("$$\na % first\n+ b\n$$\n", "$$ a  % first\n  +\nb $$\n", "$$\na % first + b\n$$\n"),
        ("$$\n5\\%\n+ b\n$$\n", "$$\n5\\% + b\n$$\n", "$$\n5% + b\n$$\n"),
    ],
)
def test_a_line_end_counts_after_a_fence_or_a_comment(seed, same, other):
    assert_intact(seed, same, "markdown")
    assert {change.severity for change in score(seed, other).changes} - {"minor"}
