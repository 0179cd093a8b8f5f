"""SRT, and WebVTT as https://www.w3.org/TR/webvtt1/ defines it."""

from datetime import timedelta

import pytest
import srt
import webvtt
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity
from fidelity.detection import likely_domains

SRT, VTT, REHEARSAL = (
    (FIXTURES / "subtitles" / name).read_text(encoding="utf-8")
    for name in ("saltpans.srt", "saltpans.vtt", "rehearsal.vtt")
)


def rewritten(edit):
    """The SRT fixture as the srt library writes it, with its cues edited and numbered anew."""
    cues = list(srt.parse(SRT))
    edit(cues)
    return srt.compose(cues)


def merge(cues):
    second = cues.pop(4)
    cues[3].end = second.end
    cues[3].content += "\n" + second.content


def test_merged_cues_keep_their_words():
    report = fidelity.score(SRT, rewritten(merge))
    assert sorted(summary(report)) == [
        ("cue 4 > end", "deleted", "critical"),
        ("cue 5 > break", "deleted", "minor"),
        ("cue 5 > start", "deleted", "critical"),
    ]
    assert (report.addition, report.corruption, codes(report)) == (0, 0, [])
    assert sum(change.weight for change in report.changes) == 2.25


def test_a_split_cue_keeps_its_words():
    report = fidelity.score(rewritten(merge), SRT)
    assert sorted((change.kind, change.after) for change in report.changes) == [
        ("added", "00:00:10,750"),
        ("added", "00:00:10,750"),
        ("added", "¶"),
    ]
    assert report.retention == 1


def test_a_word_lost_in_a_merge_is_found():
    report = fidelity.score(SRT, edited(rewritten(merge), "the crystals", "crystals"))
    assert ("cue 5 > word 2", "deleted", "critical") in summary(report)


@pytest.mark.parametrize("number", [1, 5, 6, 9])
def test_a_dropped_cue_with_the_rest_renumbered_is_one_deletion(number):
    report = fidelity.score(SRT, rewritten(lambda cues: cues.pop(number - 1)))
    assert (summary(report), codes(report)) == ([(f"cue {number}", "deleted", "critical")], [])


def test_a_shift_of_all_later_times_is_one_run():
    def shift(cues):
        for cue in cues[2:]:
            cue.start += timedelta(milliseconds=1400)
            cue.end += timedelta(milliseconds=1400)

    change = only_change(SRT, rewritten(shift))
    assert (change.path, change.kind, change.severity) == ("cue 3 > start … cue 9 > end", "corrupted", "critical")


def test_one_format_for_the_other():
    assert_intact(SRT, VTT)
    assert fidelity.score(SRT, VTT).not_compared == ("font", "override", "settings")
    assert only_change(SRT, edited(VTT, "01:02.040", "01:02.400")).path == "cue 7 > start"


def test_srt_cannot_hold_a_voice_or_a_note():
    seed = "WEBVTT\n\nNOTE check this\n\nintro\n00:01.000 --> 00:02.000 line:0\n<v Ana>Hello there.\n"
    report = fidelity.score(seed, "1\n00:00:01,000 --> 00:00:02,000\nHello there.\n")
    assert summary(report) == [("note", "deleted", "minor"), ("cue 1 > voice", "deleted", "major")]


@pytest.mark.parametrize(
    ("seed", "old", "same", "other"),
    [
        (SRT, "00:00:01,200 --> ", "0:00:01.200  -->  ", "00:00:01,020 --> "),
        (SRT, "little\nafter", "little after", "littleafter"),
        (SRT, "salt</i>\n<i>in", "salt in", "salt</i>\nin <i>"),
        (SRT, "<b>12 kilos</b>", "<B>12 kilos</B>", "<b>12</b> kilos"),
        (SRT, '"#ffcc00"', "#FFCC00", '"#ffcc01"'),
        (SRT, "Yes.</font>\n\n", "Yes.</font>\n", "Yes.</font>\nNo.\n\n"),
        (VTT, "00:01.200", "00:00:01.200", "01:00:01.200"),
        (VTT, "&amp;", "&#38;", "&amp;amp;"),
        (REHEARSAL, "region:stage align:left", "align:left  region:stage", "region:stage align:right"),
        (REHEARSAL, "please.", "please.</v>", "</v>please."),
        (REHEARSAL, "&nbsp;", "\u00a0", " "),
    ],
    ids=lambda value: value[:12],
)
def test_spellings(seed, old, same, other):
    assert_intact(seed, edited(seed, old, same), "subtitles")
    assert fidelity.score(seed, edited(seed, old, other)).changes


def test_cues_may_count_from_any_number():
    cues = list(srt.parse(SRT))
    assert_intact(SRT, srt.compose(cues, start_index=101))
    assert_intact(SRT, srt.compose(cues, start_index=0))
    first, *blocks = VTT.split("\n\n")
    assert_intact(VTT, "\n\n".join([first, *(f"{number}\n{block}" for number, block in enumerate(blocks, 1))]))


@pytest.mark.parametrize(
    ("seed", "old", "new", "path", "kind", "severity", "line"),
    [
        (SRT, "06,400", "06,500", "cue 2 > end", "corrupted", "critical", 7),
        (SRT, "gate", "door", "cue 3 > word 4", "corrupted", "critical", 13),
        (SRT, "<b>12 kilos</b>", "12 kilos", "cue 7 > bold", "deleted", "minor", 30),
        (SRT, "an8", "an2", "cue 4 > override", "corrupted", "minor", 18),
        (REHEARSAL, "Odile", "Bram", "cue 1 > voice", "corrupted", "major", 17),
        (REHEARSAL, "opening", "start", "cue 1 > identifier", "corrupted", "minor", 15),
        (REHEARSAL, "04.250", "04.350", "cue 2 > time", "corrupted", "critical", 20),
        (REHEARSAL, "NOTE second take\n\n", "", "note 2", "deleted", "minor", 22),
        (REHEARSAL, "gold", "red", "style", "corrupted", "minor", 10),
    ],
    ids=lambda value: str(value)[:12],
)
def test_changes(seed, old, new, path, kind, severity, line):
    change = only_change(seed, edited(seed, old, new))
    assert (change.path, change.kind, change.severity, change.seed.line) == (path, kind, severity, line)


@pytest.mark.parametrize(
    ("seed", "old", "new", "code", "line"),
    [
        (SRT, "00:00:06,400", "00:00:03,400", "ends-before-start", 7),
        (SRT, "\n5\n", "\n50\n", "wrong-number", 20),
        (SRT, "\n5\n", "\n", "wrong-number", 20),
        (SRT, "1\n00:00:01", "7\n00:00:01", "wrong-number", 1),
        (SRT, "00:00:01,200", "00:01,200", "bad-time", 2),
        (SRT, "00:00:01,200", "00:00:01,2", "bad-time", 2),
        (SRT, "little\n", "little\n\n", "misplaced-blank-line", 2),
        (SRT, "03,850", "03,850 (fixed)", "syntax", 2),
        (VTT, "00:01.200", "00:01,200", "bad-time", 3),
        (VTT, "WEBVTT\n\n", "", "missing-header", 1),
        (REHEARSAL, "&lt;", "<", "bad-tag", 24),
        (REHEARSAL, "the top, ", "the top,\n\n", "syntax", 19),
    ],
    ids=lambda value: str(value)[:12],
)
def test_problems(seed, old, new, code, line):
    report = fidelity.score(seed, edited(seed, old, new))
    assert [(problem.code, problem.span.line) for problem in report.problems] == [(code, line)]


def test_a_dropped_cue_that_leaves_a_gap_in_the_numbers():
    blocks = SRT.split("\n\n")
    report = fidelity.score(SRT, "\n\n".join(blocks[:2] + blocks[3:]))
    assert (summary(report), codes(report)) == ([("cue 3", "deleted", "critical")], ["wrong-number"])


def test_a_broken_arrow_costs_one_cue():
    report = fidelity.score(SRT, edited(SRT, "08,300 -->", "08,300 ->"))
    assert "syntax" in codes(report)
    assert {change.path[:5] for change in report.changes} == {"cue 4"}


def test_a_line_of_blanks_does_not_end_a_webvtt_cue():
    assert_intact(REHEARSAL, edited(REHEARSAL, "position:30%\n", "position:30%\n \n"))


def test_a_class_that_is_parted_from_its_tag_is_lost():
    seed = "WEBVTT\n\n00:01.000 --> 00:02.000\n<c.loud>Stop</c>\n"
    assert only_change(seed, edited(seed, "c.loud", "c .loud")).path == "cue 1 > class"


def test_a_mistyped_number_is_no_part_of_the_cue_above():
    report = fidelity.score(SRT, edited(SRT, "\n5\n", "\n5.\n"))
    assert [(change.path, change.kind) for change in report.changes] == [("unparsed text", "added")]


def test_a_track_split_over_files():
    blocks = SRT.split("\n\n")
    assert_intact(SRT, {"part1.srt": "\n\n".join(blocks[:4]), "part2.srt": "\n\n".join(blocks[4:])})


def test_times_are_those_that_the_libraries_read():
    def times(text):
        return [int(node.meaning) for node in nodes(fidelity.parse(text), "time")]

    expected = [time // timedelta(milliseconds=1) for cue in srt.parse(SRT) for time in (cue.start, cue.end)]
    assert times(SRT) == expected
    stamps = [time for cue in webvtt.from_string(VTT) for time in (cue.start_time, cue.end_time)]
    assert times(VTT) == [1000 * time.in_seconds() + time.milliseconds for time in stamps]


@pytest.mark.parametrize("text", [SRT, VTT], ids=["srt", "webvtt"])
def test_detected_by_content(text):
    assert likely_domains(None, text) == ["subtitles"]


def test_a_font_may_lose_both_of_its_quotes_but_not_one():
    cue = "1\n00:00:01,000 --> 00:00:02,000\n<font color={}>Yes.</font>\n".format
    assert_intact(cue('"#ffff00"'), cue("#ffff00"), "subtitles")
    assert not fidelity.score(cue('"#ffff00"'), cue('#ffff00"'), "subtitles").intact
