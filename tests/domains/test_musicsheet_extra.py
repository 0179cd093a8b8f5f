"""Humdrum, MEI and MIDI, through music21."""

import sys

import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity
from fidelity.errors import MissingExtraError

pytest.importorskip("music21")

FOLDER = FIXTURES / "musicsheet"
KERN = (FOLDER / "ferry.krn").read_text("utf-8")
MEI = (FOLDER / "stairs.mei").read_text("utf-8")
MIDI = (FOLDER / "steps.mid").read_bytes()


def test_humdrum_names_a_change_by_part_bar_and_beat():
    report = fidelity.score(KERN, edited(KERN, "4f#", "4f"))
    assert summary(report) == [("part 1 > bar 2 > beat 1 > pitch", "corrupted", "critical")]
    assert report.changes[0].seed.line == 12


def test_humdrum_equals_the_same_music_in_abc():
    kern = "**kern\n*clefG2\n*k[f#]\n*M2/4\n=1\n4g\n8f#\n8e\n=2\n2d\n*-\n"
    abc = "X:1\nM:2/4\nL:1/8\nK:G\nG2 FE|D4|\n"
    assert_intact(kern, abc)
    assert fidelity.score(kern, abc).not_compared == ("what music21 does not read of humdrum",)
    assert only_change(kern, edited(abc, "D4", "E4")).path == "bar 2 > beat 1 > pitch"


def test_beams_and_ids_are_no_change():
    assert_intact(KERN, KERN.replace("8aL", "8a").replace("8bJ", "8b"))
    assert_intact(MEI, MEI.replace("<beam>", "").replace("</beam>", "").replace('id="c"', 'id="z"').replace("#c", "#z"))


@pytest.mark.parametrize(
    ("seed", "candidate"),
    [
        (KERN.replace("*M2/4\t", "*>A\t*>A\n*M2/4\t"), KERN.replace("*M2/4\t", "*>B\t*>B\n*M2/4\t")),
        (MEI, edited(MEI, 'form="cres"', 'form="dim"')),
        (MEI, edited(MEI, 'endid="#c"', 'endid="#d"')),
        (MIDI, edited(MIDI, b"\x90\x3e\x50", b"\x90\x3e\x20")),
    ],
    ids=["section", "hairpin", "link", "velocity"],
)
def test_what_music21_passes_over_is_still_a_change(seed, candidate):
    assert only_change(seed, candidate).kind == "corrupted"


def test_midi_cannot_tell_a_sharp_from_a_flat():
    assert [node.meaning for node in nodes(fidelity.parse(MIDI), "pitch")] == ["C4", "D4", "E4", "F#4", "G4"]
    abc = "X:1\nM:2/4\nL:1/8\nQ:1/4=120\nK:C\nCD E2|_G2 =G2|\n"
    assert_intact(abc, MIDI)
    assert only_change(edited(abc, "_G2", "F2"), MIDI).path == "bar 2 > beat 1 > pitch"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ferry.krn", "I cannot do that."),
        ("ferry.krn", KERN.replace("M2/4", "M99999999/4")),
        ("stairs.mei", MEI[:600]),
        ("steps.mid", MIDI[:10]),
        ("steps.mid", MIDI.replace(b"\x60\x80\x43", b"\xff\xff\xff\x7f\x80\x43")),
    ],
    ids=["prose", "metre", "cut mei", "cut midi", "endless midi"],
)
def test_an_unreadable_candidate_scores_low_with_a_problem(name, content):
    report = fidelity.score(FOLDER / name, {name: content})
    assert report.score < 0.1
    assert set(codes(report)) == {"syntax"}


@pytest.mark.filterwarnings("error")
def test_nothing_is_printed(capfd):
    fidelity.score(KERN, edited(KERN, "4r", "4???"))
    fidelity.score(MEI, edited(MEI, ' startid="#a" endid="#b"', ""))
    assert capfd.readouterr() == ("", "")


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "music21", None)
    with pytest.raises(MissingExtraError, match=r"\[music\]"):
        fidelity.parse(KERN)


def test_an_endless_humdrum_token_is_refused():
    seed = {"a.krn": "**kern\n4c\n*-\n"}
    (problem,) = fidelity.score(seed, {"a.krn": f"**kern\n{'9' * 200_000}c\n*-\n"}).problems
    assert "more than 1000 characters" in problem.message
