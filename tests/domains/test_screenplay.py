"""Screenplays in Fountain and indented text, and stage plays."""

import io
import re

import pytest
from screenplain import types
from screenplain.parsers import fountain
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

FOLDER = FIXTURES / "screenplay"
FOUNTAIN, TWIN, INDENTED, PLAY = "lighthouse.fountain", "bakery.fountain", "bakery.txt", "ferry.txt"
LAMP_ROOM = "Act one > INT. LAMP ROOM - CONTINUOUS"
BAKERY = "INT. BAKERY - BEFORE DAWN"


def text(name):
    return (FOLDER / name).read_text("utf-8")


def pair(name, old, new):
    return {name: text(name)}, {name: edited(text(name), old, new)}


@pytest.mark.parametrize(
    ("name", "old", "same", "other"),
    [
        (FOUNTAIN, "That is *one*", "That\nis *one*", "That\n\nis *one*"),
        (FOUNTAIN, "ODILE\n(to herself)\nFour", "\t\tODILE\n\t(to herself)\n\tFour", "ODILE\nto herself\nFour"),
        (FOUNTAIN, "EXT. OPEN SEA", "ext. open sea", "INT. OPEN SEA"),
        (FOUNTAIN, "EXT. OPEN SEA", ".EXT. OPEN SEA", "!EXT. OPEN SEA"),
        (FOUNTAIN, "SKIPPER", "@SKIPPER", "Skipper"),
        (FOUNTAIN, "SMASH CUT TO:", "> SMASH CUT TO:", "!SMASH CUT TO:"),
        (FOUNTAIN, "McBride climbs", "!McBride climbs", "= McBride climbs"),
        (FOUNTAIN, "Credit: Second", "credit:\n\tSecond", "Source: Second"),
        (FOUNTAIN, "Then hit it.\n", "Then hit\n  \nit.\n", "Then hit\n\nit.\n"),
        (FOUNTAIN, "> THE END <", ">THE END<", "> THE END"),
        (FOUNTAIN, "@McBRIDE ^", "@McBRIDE^", "@McBRIDE"),
        (FOUNTAIN, "~Haul away for", "~ Haul away for", "Haul away for"),
        (TWIN, "half-risen", "half-\nrisen", "half\nrisen"),
        (INDENTED, "It was\n               right", "It\n               was right", "It was\n     right"),
        (
            INDENTED,
            "\n\n                           TOMAS\n               So",
            "\n" + " " * 27 + "TOMAS\n" + " " * 15 + "So",
            "",
        ),
        (INDENTED, "INES\n", "INES\n\n", "\n"),
        (PLAY, "it has no\nplans. (he knocks", "it has no plans. (he\nknocks", "it has no plans. he (knocks"),
        (PLAY, "it.\n\nFERRYMAN: Then", "it.\nFERRYMAN: Then", "it. FERRYMAN: Then"),
        (PLAY, "# SCENE:", "# SCENE: ", "SCENE:"),
    ],
)
def test_a_rewrite_is_intact_and_its_neighbour_is_not(name, old, same, other):
    assert_intact(*pair(name, old, same))
    assert not fidelity.score(*pair(name, old, other)).intact


@pytest.mark.parametrize("indent", [lambda n: " " * (2 * n), lambda n: " " * (n // 2), lambda n: "\t" * (n // 5)])
def test_the_width_of_indents_means_nothing(indent):
    unnumbered = re.sub(r"(?m)^\d(.*?) +\d$", r" \1", text(INDENTED))
    resized = re.sub(r"(?m)^ +", lambda found: indent(len(found[0])), unnumbered)
    assert_intact({"a.txt": unnumbered}, {"a.txt": resized})


@pytest.mark.parametrize(
    ("name", "old", "new", "path", "kind", "severity"),
    [
        (FOUNTAIN, "@McBRIDE (O.S.)", "SKIPPER (O.S.)", f"{LAMP_ROOM} > McBRIDE > character", "corrupted", "critical"),
        (FOUNTAIN, "is dead", "is fine", f"{LAMP_ROOM} > McBRIDE > dialogue", "corrupted", "critical"),
        (FOUNTAIN, "CONTINUOUS", "LATER", LAMP_ROOM, "corrupted", "critical"),
        (FOUNTAIN, "#2#", "#7#", f"{LAMP_ROOM} > scene number", "corrupted", "critical"),
        (FOUNTAIN, " (O.S.)", "", f"{LAMP_ROOM} > McBRIDE > extension", "deleted", "major"),
        (FOUNTAIN, "(to herself)\n", "", f"{LAMP_ROOM} > ODILE > parenthetical", "deleted", "major"),
        (FOUNTAIN, "taps", "kicks", f"{LAMP_ROOM} > action 1", "corrupted", "major"),
        (FOUNTAIN, "last rung", "top rung", f"{LAMP_ROOM} > boneyard", "corrupted", "minor"),
        (FOUNTAIN, "Second draft", "Third draft", "title page > credit", "corrupted", "major"),
        (INDENTED, "INES (O.S.)", "PILAR (O.S.)", f"{BAKERY} > INES > character", "corrupted", "critical"),
        (PLAY, "MRS OKAFOR: Is", "FERRYMAN: Is", "DIALOGUE > MRS OKAFOR > character", "corrupted", "critical"),
        (PLAY, "- MRS OKAFOR: a surveyor, in a hurry\n", "", "CHARACTERS > MRS OKAFOR", "deleted", "critical"),
        (PLAY, "unrolls", "folds", "DIALOGUE > direction", "corrupted", "major"),
    ],
)
def test_a_change_is_named_and_rated(name, old, new, path, kind, severity):
    change = only_change(*pair(name, old, new))
    assert (re.sub(r" > word \d+$", "", change.path), change.kind, change.severity) == (path, kind, severity)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"ODILE(\nHold the door!\n\n)@McBRIDE", r"@McBRIDE\1ODILE"),
        (r"Hold the door!(\n\n.*\n)Hold the lamp!", r"Hold the lamp!\1Hold the door!"),
        (r"(@McBRIDE \(O.S.\)\n.*)", r"/*\1*/"),
        (r"@McBRIDE \(O.S.\)\n", ""),
    ],
)
def test_a_line_that_loses_its_speaker_is_critical(old, new):
    report = fidelity.score(FOLDER / FOUNTAIN, re.sub(old, new, text(FOUNTAIN)))
    assert "critical" in {change.severity for change in report.changes}


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("ADA: Go.\n\n(She sits.)\n\nBEN: No.", "ADA: Go.\n(She sits.)\nBEN: No.", "ADA: Go. (She sits.)\n\nBEN: No."),
        ("ADA: Go. (She sits.)", "ADA: Go.\n(She sits.)", "ADA: Go.\n\n(She sits.)"),
        ("(A bell.)\n\n(A knock.)", "(A bell.)\n[A knock.]", "(A bell. A knock.)"),
        ("ADA (aside): Go.", "ADA: (aside) Go.", "ADA: Go. (aside)"),
        ("McCOY: Go.", "McCOY:Go.", "McCOY Go."),
        ("ADA: Wait,—no—'tis", "ADA: Wait,\n—no—\n'tis", "ADA: Wait, no—'tis"),
        ("ADA: pre- and post-war", "ADA: pre-\nand post-\nwar", "ADA: pre-and post-war"),
        ("ADA: It is ~5 miles", "ADA: It is\n~5 miles", "ADA: It is 5 miles"),
        ("# SCENE:\n\nA shop.", "# SCENE: A shop.", "A shop."),
    ],
)
def test_a_play_is_written_in_many_ways(seed, same, other):
    seed, same, other = (f"# DIALOGUE:\n\nBEN: Well?\n\n{each}\n" for each in (seed, same, other))
    assert_intact(seed, same)
    assert not fidelity.score(seed, other).intact


def test_a_play_may_be_indented():
    assert_intact(FOLDER / PLAY, {PLAY: re.sub(r"(?m)^(?=.)", "    ", text(PLAY))})


COLUMNS = """\
INT. WELL - DAY

          ADA                    BEN
     Hold the rope          (straining)
     tight.                 Let go of
                            it now.
"""


def test_dual_dialogue_is_read_down_its_columns():
    assert_intact("INT. WELL - DAY\n\nADA\nHold the rope tight.\n\nBEN ^\n(straining)\nLet go of it now.\n", COLUMNS)
    stolen = edited(COLUMNS, "tight.                 Let go", "tight. Let             go")
    assert {change.path.split(" > ")[1] for change in fidelity.score(COLUMNS, stolen).changes} >= {"ADA"}


def test_one_layout_for_the_other():
    assert_intact(FOLDER / TWIN, FOLDER / INDENTED)
    damaged = {INDENTED: edited(text(INDENTED), "hunger", "thirst")}
    assert only_change(FOLDER / TWIN, damaged).severity == "critical"


PAGED = """\
                 THE WELL

                 Third draft

\fINT. WELL - DAY

                    ADA
          It is very deep, and
                    (MORE)

                                                  2.

                    {} (CONT'D)
          I have no rope.

THE BUCKET
"""
UNPAGED = """\
Credit: Third draft
Title: The Well

INT. WELL - DAY

ADA
It is *very* deep, and I have no rope.

.THE BUCKET
"""


def test_what_a_page_adds_or_cannot_show_is_left_out_between_layouts():
    report = fidelity.score(UNPAGED, PAGED.format("ADA"), "screenplay")
    assert report.intact
    assert {"emphasis", "page mark"} <= set(report.not_compared)
    assert_intact(UNPAGED, PAGED.format("ADA"), "screenplay")


@pytest.mark.parametrize(
    "candidate", [PAGED.format("BEN"), PAGED.format("ADA").replace("Third", "Fourth"), PAGED.format("ADA")[27:]]
)
def test_damage_shows_between_layouts(candidate):
    assert not fidelity.score(UNPAGED, candidate, "screenplay").intact


def test_a_note_lost_in_printing_is_a_loss():
    noted = {TWIN: edited(text(TWIN), "the sacks.", "the sacks. [[Snoring?]]")}
    report = fidelity.score(noted, FOLDER / INDENTED)
    assert summary(report) == [("EXT. YARD - CONTINUOUS > note", "deleted", "minor")]


@pytest.mark.parametrize(("old", "new"), [("away. */", "away."), ("lamp?]]", "lamp?"), ("#2#\n\n", "#2#\n")])
def test_broken_markup_is_a_problem(old, new):
    assert codes(fidelity.score(*pair(FOUNTAIN, old, new))) == ["syntax"]


@pytest.mark.parametrize("name", [FOUNTAIN, TWIN, INDENTED, PLAY])
def test_it_is_detected_with_or_without_a_name(name):
    assert fidelity.parse(FOLDER / name).domain == fidelity.parse(text(name)).domain == "screenplay"


def test_prose_about_a_script_is_not_one():
    assert fidelity.parse({"a.txt": "It opens with\nINT. KITCHEN - DAY and little else.\n"}).domain == "text"


@pytest.mark.parametrize("name", [FOUNTAIN, TWIN])
def test_scenes_and_speeches_are_those_that_screenplain_reads(name):
    def letters(parts):
        return re.findall(r"\w+", " ".join(map(str, parts)))

    expected = []
    for block in fountain.parse(io.StringIO(text(name))):
        for each in (block.left, block.right) if isinstance(block, types.DualDialog) else (block,):
            if isinstance(each, types.Dialog):
                expected.append(letters([each.character, *(line for _, line in each.blocks)]))
            elif isinstance(each, types.Slug):
                expected.append(letters([each.line, each.scene_number or ""]))
    found = [node for node in nodes(fidelity.parse(FOLDER / name)) if node.kind.name in ("scene", "speech")]
    assert [letters(child.shown for child in node.children) for node in found] == expected
