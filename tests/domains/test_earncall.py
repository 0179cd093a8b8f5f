import textwrap

import pytest

import fidelity
from tests.support import FIXTURES, assert_intact, edited, nodes, only_change, summary

TURNS = (FIXTURES / "earncall/turns.txt").read_text(encoding="utf-8")
SECTIONS = (FIXTURES / "earncall/sections.txt").read_text(encoding="utf-8")


def changes(seed, candidate):
    return summary(fidelity.score(seed, candidate, "earncall"))


def speakers(text):
    return [node.shown for node in nodes(fidelity.parse(text, "earncall"), "speaker") if not node.children]


@pytest.mark.parametrize(
    "label",
    [
        "Ann Roe: ",
        "Ann Roe:\n",
        "**Ann Roe:** ",
        "**Ann Roe**: ",
        "**Ann Roe**\n\n",
        "Ann Roe\n\n",
        "### Ann Roe\n",
        "Ann Roe -- Chief Executive Officer\n\n",
        "Ann Roe--Example Bank -- Analyst\n",
        "**Ann Roe** -- *Head of Investor Relations*\n\n",
        "Ann Roe\nChief Financial Officer\n",
        "Ann Roe, CEO: ",
        "Ann Roe, chief executive: ",
        "Ann Roe (CEO): ",
        "[00:01:30] Ann Roe: ",
        "Q - Ann Roe\n",
        "Ann Roe,  Example Bank - MD   [7]\n-----\n",
    ],
)
def test_a_label_opens_a_turn(label):
    seed = f"Operator: Welcome.\n\n{label}Sales were good.\n"
    assert speakers(seed) == ["Operator", "Ann Roe"]
    assert changes(seed, edited(seed, "Roe", "Poe")) == [("Ann Roe > speaker", "corrupted", "critical")]
    assert changes(seed, edited(seed, "good", "poor")) == [("Ann Roe > paragraph 1 > word 3", "corrupted", "major")]


@pytest.mark.parametrize(
    "line", ["Note: it rose.", "Second question: why?", "Thanks, Ann: it rose.", "Thanks, Ann.", "Yes -- I see", "Good"]
)
def test_other_lines_continue_a_turn(line):
    assert speakers(f"Operator: Welcome.\n{line}\n") == ["Operator"]


def test_a_name_need_not_be_capitalised_throughout():
    assert speakers("Conference operator: Welcome.\nAnn deRoe: Thanks.\n") == ["Conference operator", "Ann deRoe"]


def test_participants_and_sections():
    seed = SECTIONS
    assert changes(seed, edited(seed, "de Lara - CFO", "de Lara - COO")) == [
        ("Company Participants > Óscar de Lara > title", "corrupted", "major")
    ]
    assert only_change(seed, edited(seed, "Okafor Jr. - ", "Okafur Jr. - ")).severity == "critical"
    assert only_change(seed, edited(seed, "Company Participants\n", "")).kind == "deleted"
    assert only_change(seed, edited(seed, "full output", "half output")).path.startswith("Questions & Answers > Tom")


def test_a_participant_may_follow_the_title():
    assert speakers("Call participants\n\nChief Financial Officer — Ann Roe\n") == ["Ann Roe"]


@pytest.mark.parametrize("seed", [TURNS, SECTIONS], ids=["turns", "sections"])
@pytest.mark.parametrize("width", [12, 23, 37, 50, 72, 10_000])
def test_wrapping_is_intact(seed, width):
    candidate = "\n".join(textwrap.fill(line, width, break_long_words=False) for line in seed.split("\n"))
    assert changes(seed, candidate) == []
    candidate = edited(candidate, "questions" if seed is SECTIONS else "disconnect", "zebras")
    change = only_change(seed, candidate, "earncall")
    assert "zebras" in candidate.split("\n")[change.candidate.line - 1][change.candidate.column - 1 :][:6]


@pytest.mark.parametrize(
    ("seed", "old", "new"),
    [
        (TURNS, "\nAnn Roe: Prices", " Ann Roe: Prices"),
        (TURNS, "\nUnidentified", " Unidentified"),
        (SECTIONS, "them.\n\nOperator", "them. Operator"),
        (SECTIONS, "Operator\n\nThere", "Operator There"),
        (SECTIONS, "Officer\nÓscar", "Officer Óscar"),
        ("Ann Roe: Hello\nBob Poe: Well, I\nAnn Roe: Sorry\n", "I\nAnn", "I Ann"),
        ("Bob Poe: Hello.\nAnn Roe: The note said this. Bob Poe: we are bust.\n", ". Bob", ".\nBob"),
    ],
    ids=lambda value: value[:16],
)
def test_a_line_break_at_a_label_is_more_than_wrapping(seed, old, new):
    assert "critical" in {severity for *_, severity in changes(seed, edited(seed, old, new))}


def test_a_name_in_the_middle_of_a_sentence_opens_no_turn():
    assert speakers("Operator: The next is from\nAnn Roe\nwith Example Bank.\n") == ["Operator"]


def test_wrapping_may_make_a_line_look_like_a_label():
    seed = "Ann Roe: We sell two things in our Nordic Region: pumps and valves.\nBob Poe: Thanks.\n"
    wrapped = edited(seed, " Nordic", "\nNordic")
    assert_intact(seed, wrapped, "earncall")
    assert only_change(seed, edited(wrapped, "our", "the"), "earncall").severity == "major"
    assert only_change(seed, edited(wrapped, "valves", "pipes"), "earncall").candidate.line == 2


def test_a_longer_name_is_not_taken_for_a_joined_line():
    assert changes(TURNS, edited(TURNS, "Ann Roe: Prices", "Mary Ann Roe: Prices"))[0][1:] == ("corrupted", "critical")


def test_a_paragraph_break_is_more_than_wrapping():
    assert only_change(TURNS, edited(TURNS, "\nOrders", "\n\nOrders")).severity == "minor"


def passed_on(words, before):
    return edited(edited(TURNS, words, ""), before, f"{words.strip()} {before}")


@pytest.mark.parametrize(
    "candidate",
    [
        passed_on(" And is the backlog still growing?", "Prices rose"),
        passed_on(" Thank you.", "Could you say"),
        passed_on(", which we had expected", "and bought back"),
        edited(TURNS, "\nAnn Roe: Prices", " Prices\nAnn Roe:"),
        edited(TURNS, "Mina van der Poe: ", ""),
        edited(TURNS, " And is the", "\nBob Poe: And is the"),
        edited(
            edited(TURNS, "Unidentified analyst: What", "Jean-Luc O'Hare: What"),
            "Jean-Luc O'Hare: Ab",
            "Unidentified analyst: Ab",
        ),
    ],
    ids=["to the next turn", "a short sentence", "a phrase", "a word", "a lost label", "a new label", "swapped labels"],
)
def test_words_given_to_another_speaker_are_critical(candidate):
    found = {severity for *_, severity in changes(TURNS, candidate)}
    assert found - {"minor"} == {"critical"}


def test_a_paragraph_given_to_another_speaker_is_critical():
    paragraph = "Demand from potteries stayed firm, while schools ordered less than a year ago.\n\n"
    candidate = edited(edited(SECTIONS, paragraph, ""), "Sales were", paragraph + "Sales were")
    assert only_change(SECTIONS, candidate).severity == "critical"


def test_rewording_in_two_turns_is_not_critical():
    candidate = edited(edited(TURNS, "more about", "less about"), "early", "late")
    assert [severity for *_, severity in changes(TURNS, candidate)] == ["major", "major"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("$1.48", "$1.84"),
        ("billion", "million"),
        ("-3.5%", "3.5%"),
        ("8%", "8"),
        ("$212", "212"),
        ("4 percent", "4"),
        ("50 basis points", "50 percent"),
    ],
)
def test_figures_are_critical(old, new):
    assert only_change(TURNS, edited(TURNS, old, new)).severity == "critical"


def test_a_wrong_or_lost_name_weighs_as_much_as_its_turn():
    seed = "".join(f"{name}: {' '.join(f'{name[0]}{n}' for n in range(40))}.\n" for name in ("Ann Roe", "Bob Poe"))
    one = fidelity.score(seed, edited(seed, "Bob Poe", "Cy Doe"), "earncall")
    assert 0.25 <= one.corruption < 0.4
    both = fidelity.score(seed, edited(edited(seed, "Bob Poe", "Cy Doe"), "Ann Roe", "Di Moe"), "earncall")
    assert both.corruption == 0.5
    assert fidelity.score(seed, edited(seed, "Bob Poe", "Bob Po"), "earncall").corruption < 0.02
    lost = fidelity.score(seed, edited(seed, "Bob Poe: ", ""), "earncall")
    assert 0.25 <= lost.deletion < 0.4
    assert fidelity.score(seed, seed[: seed.index("Bob")], "earncall").deletion == 0.5


def test_a_figure_in_words_is_critical():
    assert only_change("Ann Roe: Up five per cent.\n", "Ann Roe: Up six per cent.\n", "earncall").severity == "critical"


def test_the_style_of_emphasis_is_free():
    seed = "Ann Roe: It is *not* a **big loss**.\n"
    assert_intact(seed, "Ann Roe: It is _not_ a __big loss__.\n", "earncall")
    assert changes(seed, edited(seed, "*not*", "not"))


def test_a_split_over_files_is_intact():
    cut = TURNS.index("Operator: Our first")
    assert_intact(TURNS, {"part1.txt": TURNS[:cut], "part2.txt": TURNS[cut:]}, "earncall")


@pytest.mark.parametrize("text", [TURNS, SECTIONS])
def test_detection(text):
    assert fidelity.parse({"call.txt": text}).domain == "earncall"


@pytest.mark.parametrize(
    "text",
    [
        "Operator: Number, please.\nAnn Roe: Get me the station.\n",
        "INT. OFFICE - DAY\n\nOPERATOR\nWelcome to the earnings call.\n",
        "The earnings call ran late.\n\nNote: nobody asked about pumps.\n",
        "# Parse an earnings call\n\n```\nOperator: Welcome.\n```\n",
    ],
)
def test_other_text_is_not_claimed(text):
    assert fidelity.parse({"notes.txt": text}).domain != "earncall"


def test_an_edit_within_one_line_moves_no_line_break():
    candidate = edited(TURNS, "Ann Roe: Prices", "Roe: Prices")
    assert changes(TURNS, candidate) == [("Ann Roe #2 > speaker", "corrupted", "critical")]
