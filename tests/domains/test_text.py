import difflib
import random
import textwrap

import pytest
from support import FIXTURES, assert_intact, edited, nodes, only_change, summary

import fidelity

STORY = (FIXTURES / "text" / "story.txt").read_text("utf-8")
SETTINGS = (FIXTURES / "text" / "service.conf").read_text("utf-8")


def settings(text):
    return {"service.conf": text}


@pytest.mark.parametrize("width", [20, 50, 500])
def test_prose_may_be_wrapped_anew(width):
    paragraphs = (textwrap.fill(" ".join(each.split()), width, break_on_hyphens=False) for each in STORY.split("\n\n"))
    assert_intact(STORY, "\n\n\n".join(paragraphs), "text")


@pytest.mark.parametrize("width", [8, 12, 17, 25])
def test_a_line_may_end_at_a_hyphen_or_a_dash(width):
    seed = "A well-known, up-to-date plan--so they say--for pre- and post-war years."
    assert_intact(seed, textwrap.fill(seed, width, break_long_words=False), "text")
    assert_intact("It rained—again.", "It rained—\n  again.", "text")


def test_a_space_after_a_hyphen_is_a_change_within_a_line():
    change = only_change("An up-to-date and well-known plan.", "An up-to-\ndate and well- known plan.", "text")
    assert (change.before, change.after, change.candidate.line) == ("well-known", "well- known", 2)


@pytest.mark.parametrize("name", ["requirements.txt", "requirements/dev.txt", "src/CMakeLists.txt", "robots.txt"])
def test_a_txt_file_that_a_program_reads_keeps_its_lines(name):
    seed = {name: "# pinned\nlark==1\n"}
    assert not fidelity.score(seed, {name: "# pinned lark==1\n"}).intact
    assert fidelity.score(seed, {"reply.txt": seed[name]}).intact


def test_a_script_without_spaces_may_be_wrapped_anywhere():
    assert_intact(STORY, edited(STORY, "音が", "音\nが"), "text")


def test_a_number_in_prose_is_critical_and_located():
    change = only_change(STORY, edited(STORY, "1,240.50", "1,420.50"), "text")
    assert (change.path, change.kind, change.severity) == ("paragraph 3 > word 9", "corrupted", "critical")
    assert (change.before, change.after) == ("£1,240.50,", "£1,420.50,")
    assert change.seed == fidelity.Span("<seed>", 8, 8, 47, 56)
    assert change.context[0].endswith("Repairs cost ")


def test_other_files_keep_their_lines_and_spaces():
    change = only_change(settings(SETTINGS), settings(edited(SETTINGS, "\tretry", "    retry")))
    assert (change.path, change.kind, change.severity) == ("line 6", "corrupted", "major")
    assert not fidelity.score(settings(SETTINGS), settings(edited(SETTINGS, "8125\n", "8125 "))).intact


def test_bare_text_is_read_as_its_seed_was():
    assert fidelity.score(settings(SETTINGS), SETTINGS).intact
    assert summary(fidelity.score(settings(SETTINGS), edited(SETTINGS, "8125", "8126"))) == [
        ("line 3", "corrupted", "critical")
    ]


def test_a_lost_tail_is_one_run():
    lines = [f"entry {number}" for number in range(1, 1001)]
    change = only_change({"a.log": "\n".join(lines)}, {"a.log": "\n".join(lines[:600])})
    assert (change.path, change.kind, change.seed.line, change.seed.end_line) == (
        "line 601 … line 1000",
        "deleted",
        601,
        1000,
    )


def test_a_file_that_is_not_text_is_compared_by_its_digest():
    with pytest.warns(fidelity.FidelityWarning):
        reports = [
            fidelity.score({"a.bin": b"\0\1\2\0\xff"}, {"a.bin": each}, "text")
            for each in (b"\0\1\2\0\xff", b"\0\1\2\0\xfe")
        ]
    assert [report.score for report in reports] == [1, 0]


def test_lines_and_lost_lines_agree_with_difflib():
    lines = [f"key{number} = {number * 7}" for number in range(200)]
    rng = random.Random(0)
    kept = [line for line in lines if rng.random() > 0.1]
    seed = fidelity.parse(settings("\n".join(lines)))
    assert [node.meaning for node in nodes(seed, "line")] == lines
    lost = [
        (start + 1, end)
        for tag, start, end, *_ in difflib.SequenceMatcher(None, lines, kept).get_opcodes()
        if tag == "delete"
    ]
    assert [
        (change.seed.line, change.seed.end_line) for change in fidelity.score(seed, "\n".join(kept)).changes
    ] == lost


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [
        ("up 8 percent", "up 8", "critical"),
        ("up 8 %", "up 8 points", "critical"),
        ("minus 5%", "5%", "critical"),
        ("50 basis points", "50 basis", "critical"),
        ("1.2 bn", "1.2 mn", "critical"),
        ("2 million dollars", "2 million euros", "critical"),
        ("$ 5", "€ 5", "critical"),
        ("five per cent", "six per cent", "critical"),
        ("twenty-two million", "thirty-two million", "critical"),
        ("one of us", "some of us", "major"),
        ("up 8 percent", "over 8 percent", "major"),
        ("a negative outlook", "a poor outlook", "major"),
    ],
)
def test_a_sign_or_a_unit_is_part_of_its_number(old, new, severity):
    sentence = "The report for the year says {} in the north."
    assert only_change(sentence.format(old), sentence.format(new), "text").severity == severity
