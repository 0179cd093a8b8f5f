"""Decks in Markdown."""

import re

import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

FOLDER = FIXTURES / "slides"
MARP, SLIDEV, REVEAL, PANDOC, OUTLINE = "orchard.md", "tides.md", "bees.md", "kiln.md", "library.md"
USERS = "slide 2: Who would use it"


def text(name):
    return (FOLDER / name).read_text("utf-8")


def pair(name, old, new):
    return {name: text(name)}, {name: edited(text(name), old, new)}


def titles(deck):
    return [slide.key for slide in nodes(fidelity.parse(deck, "slides"), "slide")]


@pytest.mark.parametrize(
    ("deck", "expected"),
    [
        (text(MARP), ["The orchard year", "Harvest", "Costs"]),
        (text(SLIDEV), ["Reading the tides", "The rule of twelfths", None]),
        (text(REVEAL), ["Keeping bees", "The colony", "In winter"]),
        (text(PANDOC), ["Preparing", "Loading", "Heating", None]),
        (text(OUTLINE), ["A library on wheels", "Who would use it", "Timetable"]),
        ("---\nmarp: true\n---\nOne\n---\n- a\n---\n# Two\n<!--\n\n---\n-->\n", ["One", "Two"]),
        ("---\nmarp: true\nheadingDivider: 2\n---\n<!-- _class: a -->\n# A\n## B\n### b\n\n---\n\n## C\n", list("ABC")),
        ("---\nslide-level: 1\n---\n\n# A\n\n## a\n\nWords.\n\n# B\n", list("AB")),
        (
            "---\nseparator: <!--s-->\nverticalSeparator: <!--v-->\n---\n# A\n<!--s-->\n# B\n<!--v-->\n# C\n",
            list("ABC"),
        ),
        ("# A\n\n## a\n\n---\n\n# B\n", list("AB")),
        ("## A\n\nWords.\n\n### a\n\n## B\n\nWords.\n", list("AB")),
        ("---\nmdc: true\n---\n\n# A\n<style>\n\n---\n\n# B\n<style></style>\n", list("AB")),
        ("", []),
    ],
)
def test_slides_are_parted_as_their_program_parts_them(deck, expected):
    assert titles({"deck.md": deck}) == expected


@pytest.mark.parametrize(
    ("name", "old", "same", "other"),
    [
        (MARP, "***\n", "---\n", "\n"),
        (MARP, "first. -->\n\n---", "first. -->\n---", "first. -->\n\nSo\n---"),
        (MARP, "## Harvest", "Harvest\n-------", "### Harvest"),
        (MARP, "A report to the", "A report\nto the", "A report  \nto the"),
        (MARP, "**90**", "__90__", "90"),
        (MARP, "Thank the pickers", "Thank\nthe pickers", "Thank pickers"),
        (MARP, '"#fed"\nfooter: Accounts', "'#fed'\n-->\n<!-- footer: Accounts", '"#fed"\n_footer: Accounts'),
        (MARP, "(https://example.org/growers)", "[us]\n\n[us]: https://example.org/growers", "[us][]"),
        (SLIDEV, "layout: two-cols\nclicks: 2", "clicks: 2\nlayout: 'two-cols'", "layout: two-cols"),
        (SLIDEV, "2. The third", "1. The third", "- The third"),
        (SLIDEV, "```\n\n---\n\n<div", "```\n---\n\n<div", "```\n\n<div"),
        (REVEAL, "Note: Pass", "Notes:\nPass", "Pass"),
        (REVEAL, "Notes:\nThey", "note: They", "Notes:\nNotes:\nThey"),
        (REVEAL, "\n----\n", "\n--\n", "\n---\n"),
        (PANDOC, "::: notes", ":::: {.notes} ::::", "::: aside"),
        (PANDOC, "\n## Heating", "\n---\n\n## Heating", "\n### Heating"),
        (OUTLINE, "- The school at", "* The school\n  at", "  - The school at"),
        (OUTLINE, "[@(1,2) | 24pt]", "[@(1, 2)|24pt]", "[@(1,2)]"),
        (OUTLINE, "@(6,2)", "@(6.0,2)", "@(6.5,2)"),
        (OUTLINE, "[@(2,4)]\n[IMAGE", "[@(2,4)]\n\n[IMAGE", "[@(2,4)]\n[CHART"),
    ],
)
def test_a_rewrite_is_intact_and_its_neighbour_is_not(name, old, same, other):
    assert_intact(*pair(name, old, same))
    assert not fidelity.score(*pair(name, old, other)).intact


@pytest.mark.parametrize(
    ("name", "old", "new", "path", "kind", "severity"),
    [
        (MARP, "## Harvest", "## Picking", "slide 2: Harvest > title", "corrupted", "critical"),
        (MARP, "420", "240", "slide 2: Harvest > list > item 1", "corrupted", "critical"),
        (MARP, "310", "130", "slide 3: Costs > table > Ladders > Spent", "corrupted", "critical"),
        (MARP, "<!-- Thank the pickers first. -->", "", "slide 1: The orchard year > notes", "deleted", "major"),
        (MARP, "lead", "invert", "slide 1: The orchard year > _class", "corrupted", "major"),
        (SLIDEV, "estuary", "lake", "slide 1: Reading the tides > notes > paragraph", "corrupted", "major"),
        (
            SLIDEV,
            "clicks: 2",
            "clicks: 3",
            "slide 2: The rule of twelfths > settings > clicks",
            "corrupted",
            "critical",
        ),
        (REVEAL, "Notes:\nThey shiver to do it.\n", "", "slide 3: In winter > notes", "deleted", "major"),
        (PANDOC, "must not", "must", "slide 2: Loading > notes > paragraph", "deleted", "major"),
        (OUTLINE, "@(6,2)", "@(2,6)", f"{USERS} > chart Loans by village > position", "corrupted", "major"),
        (OUTLINE, "  - Most", "- Most", f"{USERS} > bullet 2 > level", "corrupted", "major"),
        (OUTLINE, "van_side", "van_top", "slide 1: A library on wheels > image van_side.png", "corrupted", "critical"),
    ],
)
def test_a_change_is_named_and_rated(name, old, new, path, kind, severity):
    change = only_change(*pair(name, old, new))
    assert (re.sub(r" > word \d+$", "", change.path), change.kind, change.severity) == (path, kind, severity)


def test_a_slide_out_of_order_is_one_critical_change():
    head, second, third = re.split(r"\n(?:---|\*\*\*)\n(?=\n(?:!|<!--\n))", text(MARP))
    change = only_change(FOLDER / MARP, {MARP: "\n---\n".join([head, third, second])})
    assert (change.kind, change.severity) == ("moved", "critical")


def test_a_lost_slide_is_one_change():
    lost = {PANDOC: edited(text(PANDOC), "## Heating\n\nClimb by 100 degrees an hour.\n\n", "")}
    assert summary(fidelity.score(FOLDER / PANDOC, lost)) == [("slide 3: Heating", "deleted", "critical")]


@pytest.mark.parametrize(
    ("name", "old", "new", "path"),
    [
        (MARP, "***\n", "", "slide 2: Harvest > break before slide 3: Costs"),
        (PANDOC, "## Heating", "### Heating", "slide 2: Loading > break before slide 3: Heating"),
    ],
)
def test_slides_run_together_lose_their_break(name, old, new, path):
    seed, candidate = pair(name, old, new)
    for sides, kind in (((seed, candidate), "deleted"), ((candidate, seed), "added")):
        changes = [change for change in summary(fidelity.score(*sides)) if not change[0].endswith("> level")]
        assert changes == [(path, kind, "critical")]


def test_a_broken_division_leaves_the_later_slides():
    assert titles({PANDOC: edited(text(PANDOC), "::: notes", "::: notes\n::: aside")}) == titles({PANDOC: text(PANDOC)})


def outline(body):
    return f"---\ntotal_slides: 1\n---\n\n## Fares\n\n{body}\n"


def test_an_outline_needs_no_dashes_in_a_table():
    seed = outline("[TABLE]\n| Stop | Fare |\n| Mill | 2 |")
    assert codes(fidelity.parse(seed)) == []
    assert_intact(seed, seed.replace("Fare |\n", "Fare |\n|---|---|\n"))
    assert not fidelity.score(seed, seed.replace("Fare |\n", "Fare | ")).intact
    assert only_change(seed, seed.replace("| 2", "| 3")).path.endswith("> Mill > Fare")


def test_any_line_of_an_outline_has_its_position():
    seed = outline("*Ann | ann@example.org* [@(1,2)]")
    assert only_change(seed, seed.replace("(1,2)", "(1,3)")).path == "slide 1: Fares > text > position"


def test_what_stands_before_the_first_title_of_an_outline_is_no_slide():
    report = fidelity.score(outline("- Two"), outline("- Two").replace("## ", "Here it is.\n\n## "))
    assert (summary(report), codes(report)) == ([("paragraph", "added", "major")], [])


def test_a_comment_that_is_no_yaml_is_a_note_to_marp():
    deck = "---\nmarp: true\n---\n\n<!-- _class: lead\nSay this first -->\n<!--\nstyle: |\n  h1 {}\n-->\n"
    document = fidelity.parse(deck)
    assert [[each.shown for each in notes.children] for notes in nodes(document, "notes")] == [
        ["_class: lead Say this first"]
    ]


@pytest.mark.parametrize("other", ['<toc maxDepth="1" />', '<Toc maxdepth="1" />'])
def test_case_counts_in_a_component(other):
    deck = "---\nmdc: true\n---\n\n<div>{}</div>\n"
    seed = deck.format('<Toc maxDepth="1" />')
    assert_intact(seed, seed.replace("div", "DIV"))
    assert not fidelity.score(seed, deck.format(other)).intact


def test_a_candidate_that_lost_its_rules_is_not_parted_by_its_headings():
    seed = "# A\n\nOne.\n\n---\n\n# B\n\nTwo.\n"
    assert not fidelity.score(seed, seed.replace("---\n", ""), "slides").intact


def test_each_slide_has_its_own_footnotes_where_each_is_a_page():
    deck = "---\nmdc: true\n---\n\nA[^1]\n\n[^1]: First.\n\n---\n\nB[^1]\n\n[^1]: Second.\n"
    assert codes(fidelity.parse(deck)) == []
    assert codes(fidelity.parse(deck.replace("mdc", "marp"))) == ["repeated-footnote"]


@pytest.mark.parametrize(
    ("name", "old", "new", "code"),
    [
        (OUTLINE, "total_slides: 3", "total_slides: 4", "wrong-count"),
        (OUTLINE, "## Timetable\n", "", "wrong-count"),
        (OUTLINE, "survey.\n:::", "survey.", "syntax"),
        (OUTLINE, "@(7,3)]", "@(7,3)", "syntax"),
        (MARP, "| Ladders | 310 |", "| Ladders |", "ragged-row"),
        (MARP, "[^frost]: A", "A", "undefined-footnote"),
        (SLIDEV, "/ 12\n```", "/ 12", "syntax"),
    ],
)
def test_a_problem_is_found(name, old, new, code):
    report = fidelity.score(*pair(name, old, new))
    assert codes(report) == [code]
    assert not report.intact


@pytest.mark.parametrize("name", [MARP, SLIDEV, REVEAL, PANDOC, OUTLINE])
def test_a_deck_is_detected_with_or_without_a_name(name):
    assert fidelity.parse(FOLDER / name).domain == fidelity.parse(text(name)).domain == "slides"


@pytest.mark.parametrize(
    "page",
    [
        "---\ntitle: A post\nlayout: post\ntheme: dark\n---\n\n# One\n\n---\n\n# Two\n\nNote: a remark.\n",
        "# Writing decks\n\n```md\n---\nmarp: true\n---\n<!-- _class: lead -->\n::: notes\n```\n",
        "---\nmarp: false\n---\n\n# Classes\n\nWrite `<!-- .slide: -->` for that.\n",
        "---\ntitle: Layouts\n---\n\n```md\n# One\n\n---\nlayout: center\n---\n```\n",
    ],
)
def test_other_markdown_stays_markdown(page):
    assert fidelity.parse({"page.md": page}).domain == "markdown"


@pytest.mark.parametrize("setting", ["marp: true", "mdc: true", "revealOptions: {}", "slide-level: 1"])
@pytest.mark.parametrize("fence", ["::: column", "::right::"])
def test_a_line_joined_to_a_fence_is_a_change(setting, fence):
    seed = f"---\n{setting}\n---\n\n# Pots\n\n{fence}\nLeave a gap.\n:::\n"
    assert not fidelity.score(seed, edited(seed, "\nLeave", " Leave"), "slides").intact
