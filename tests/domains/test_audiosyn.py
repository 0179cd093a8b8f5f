"""Csound, as https://csound.com/docs/manual/index.html defines it. What a score carries is as `scsort` has it."""

import pytest
from support import FIXTURES, assert_intact, codes, edited, only_change, summary

import fidelity
from fidelity.detection import likely_domains

BELLS, PULSE, RHYTHM = (
    (FIXTURES / "audiosyn" / name).read_text(encoding="utf-8") for name in ("bells.csd", "pulse.orc", "rhythm.sco")
)
ONE = "; the first\ninstr 1\nout oscil(p4, 440)\nendin\n"
TWO = "; the second\ninstr 2\nout rand(p4)\nendin\n"
SEND = 'instr Send\nchnmix oscil(1, 440), "bus"\nendin\n'
HALL = 'instr Hall\nout chnget:a("bus")\nendin\n'


def piece(orchestra=ONE + TWO, score=""):
    return (
        f"<CsoundSynthesizer>\n<CsInstruments>\n{orchestra}\n</CsInstruments>\n"
        f"<CsScore>\n{score}\n</CsScore>\n</CsoundSynthesizer>\n"
    )


def assert_same_and_critical(seed, same, other):
    assert_intact(seed, same)
    assert "critical" in {change.severity for change in fidelity.score(seed, other).changes}


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("a1 oscil .5, 2*p4", "a1\toscil  0.50 ,\\\n 2.0 * p4", "a1 oscili .5, 2*p4"),
        ("outs a1, a2", "outs a1,\n  a2", "outs a2, a1"),
        ("k1 = (p4+1)*2", "k1=( p4 + 1 ) * 2", "k1 = p4+1*2"),
        ("k1 += 1", "k1+=1", "k1 = 1"),
        ("k1 = kAmp", "k1 = kAmp /**/", "k1 = kamp"),
        ('prints "a; b"', 'prints   "a; b"', 'prints "a;  b"'),
        ("S1 = {{a\n; b}}", "S1={{a\n; b}}", "S1 = {{a\n;b}}"),
        ("k1 = 1\nk2 = k1", "k1 = 1\n\nk2 = k1", "k2 = k1\nk1 = 1"),
        ("out a$N", "out  a$N", "out a $N"),
        ("$VOICE(1)", " $VOICE(1)", "$VOICE(1.0)"),
        ("k1 = $HALF(1)", "k1=$HALF(1)", "k1 = $HALF (1)"),
        ("A4 = 1\nprint A4", "A4=1\nprint A4", "print A4\nA4 = 1"),
        ("#define N #1#\nout a$N", "#define  N  #1#\nout a$N", "#define N # 1#\nout a$N"),
        ("#define N #1#\nout $N", "#define N # 1 #\nout $N", "#define N #2#\nout $N"),
        ("top: k1 = 1", "top:\nk1 = 1", "k1 = 1\ntop:"),
    ],
)
def test_statements(seed, same, other):
    assert_same_and_critical(*(piece(f"instr 1\n{body}\nendin") for body in (seed, same, other)))


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("i1 0 1 5/i1 1 . .", "i 1 0 1.0 5/i1 1 1 5", "i1 0 1 5/i1 1 1 6"),
        ("i1 0 1 5/i1 1", "i1 0 1 5/i. 1 1 5", "i1 0 1 5/i1 1 1 !"),
        ("i1 0 1 5/i2 0 2 7/i1 1 . .", "i1 0 1 5/i2 0 2 7/i1 1 1 5", "i1 0 1 5/i2 0 2 7/i1 1 2 7"),
        ("i1 0 1 5/i1.1 1", "i1 0 1 5/i1.1 1 1 5", "i1 0 1 5/i1 1 1 5"),
        ("i1 0.1 0.2/i1 +/i1 .", "i1 0.1 0.2/i1 0.3/i1 0.5", "i1 0.1 0.2/i1 0.3/i1 ."),
        ("i1 1 -2/i1 + 1", "i1 1 -2/i1 3 1", "i1 1 -2/i1 -1 1"),
        ("i1 1 1/i2 4 1/i1 ^+1", "i1 1 1/i2 4 1/i1 5", "i1 1 1/i2 4 1/i1 2"),
        ("i1 0 1 5/s/i1 0 1", "i1 0 1 5/s/i1 0 1 !", "i1 0 1 5/s/i1 0 1 5"),
        ("C 0/i1 0 1 5/i1 1 1", "C 0/i1 0 1 5/i1 1 .", "C 0/i1 0 1 5/i1 1 1 5"),
        ("i1 2 1/b 8/i1 . 1", "i1 2 1/b 8.0/i1 . 1", "i1 2 1/b 8/i1 2 1"),
        ("i1 0 1 [~]/i1 1 1 .", "i1 0 1 [ ~ ]/i1 1 1", "i1 0 1 [~]/i1 1 1 [~]"),
        ("i1 0 1 $PAIR/i1 1 1 .", "i1 0 1 $PAIR/i1  1 1 .", "i1 0 1 $PAIR/i1 1 1 $PAIR"),
        ("i1 0 1 [$A.1]", "i1 0 1 [ $A.1 ]", "i1 0 1 [$A. 1]"),
        ("e", " e", ""),
        ("f1 0 8 10 1 2", "f 1 0 8 10/  1 2", "f1 0 8 10 2 1"),
        ("i1 0 1/s/i2 0 1", "i1 0 1/s/i2 0 1/e", "i1 0 1/i2 0 1/s"),
        ("i1 0 1/i2 0 1/e", "i1 0 1/i2 0 1", "i1 0 1/e/i2 0 1"),
    ],
)
def test_scores(seed, same, other):
    assert_same_and_critical(*(piece(score=score.replace("/", "\n")) for score in (seed, same, other)))


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        (ONE, TWO, True),
        ("sr = 48000\n", "ksmps = 8\n", True),
        ("instr A\nout rand(1)\nendin\n", "instr B\nout rand(2)\nendin\n", True),
        (SEND, HALL, False),
        ("instr A\nout rand(1)\nendin\n", "instr B\nschedule 1, 0, 1\nendin\n", False),
        ("instr 2, 3\nendin\n", TWO, False),
        ("sr = 48000\n", "sr = 8000\n", False),
        ("#define RATE #8000#\n", "sr = $RATE\n", False),
        ("instr 1\n#define A #1#\nendin\n", "instr 2\nprint $A\nendin\n", False),
        ("instr 1\n#ifdef LOUD\nout rand(1)\n#endif\nendin\n", TWO, True),
        ("$VOICE(1)\n", ONE, False),
        (ONE, ONE.replace("440", "220"), False),
        ("gi1 = 1\n", "gi2 = gi1\n", False),
        ("gi1 = 1\n", "instr 1\nprint gi1\nendin\n", False),
        ("instr 1\nga1 = 0\nendin\n", "instr 2\nout ga1\nendin\n", False),
        ("opcode Hum, 0, 0\nout rand(1)\nendop\n", "instr 1\nHum\nendin\n", False),
        ('#include "tables.inc"\n', ONE, False),
    ],
)
def test_order_in_the_orchestra(first, second, is_same):
    assert fidelity.score(piece(first + second), piece(second + first)).intact is is_same


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("expseg", "linseg", ("instr 1 > kfade expseg > opcode", "corrupted", "critical")),
        ("1.41", "1.14", ("instr 1 > abell foscili > argument 4", "corrupted", "critical")),
        ("44100", "22050", ("sr > argument", "corrupted", "critical")),
        ("8.04", "8.05", ("score > i1 at 1.5 > p5", "corrupted", "critical")),
        ("4096", "4069", ("score > f1 > size", "corrupted", "critical")),
        ('i "Hall" 0 12\n', "", ('score > i"Hall" at 0', "deleted", "critical")),
        ("-n -d", "-n", ("options > -d", "deleted", "major")),
        # The notes below take these over, and are not reported again.
        ("1.5 0.3 8.00", "1.5 0.4 8.00", ("score > i1 at 0 > p4", "corrupted", "critical")),
        ("0 1.5 0.3", "0 2 0.3", ("score > i1 at 0 > duration", "corrupted", "critical")),
    ],
)
def test_a_change_is_reported_in_place(old, new, expected):
    assert summary(fidelity.score(BELLS, edited(BELLS, old, new))) == [expected]


def test_a_setting_stays_in_its_branch():
    assert not fidelity.score(piece("#ifdef FINE\nksmps = 1\n#endif"), piece("#ifdef FINE\n#endif\nksmps = 1")).intact


@pytest.mark.parametrize(("score", "is_same"), [('i "A" 0 1', True), ("i1 0 1", False)])
def test_named_instruments_keep_their_order_if_the_score_calls_them_by_number(score, is_same):
    first, second = "instr A\nout rand(1)\nendin\n", "instr B\nout rand(2)\nendin\n"
    assert fidelity.score(piece(first + second, score), piece(second + first, score)).intact is is_same


def test_a_comment_is_content():
    assert only_change(BELLS, edited(BELLS, "struck", "cracked")).severity == "minor"


def test_an_orchestra_and_a_score_are_the_piece():
    assert_intact({"a.csd": piece(PULSE, RHYTHM)}, {"a.orc": PULSE, "a.sco": RHYTHM})


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (piece(score="i3 0 1\ni3 1 1"), ["undefined-instrument"]),
        (piece(score='i "Hall" 0 1'), ["undefined-instrument"]),
        (piece(score="i1.5 0 -1\ni-1.5 2 0"), []),
        (piece(ONE + HALL, 'i "Hall" 0 1\ni2 0 1'), []),
        (piece('#include "band.orc"', "i3 0 1"), []),
        ({"a.orc": ONE, "a.sco": "i2 0 1"}, ["undefined-instrument"]),
        ({"a.sco": "i2 0 1"}, []),
        (piece(score="i1 0 1 ."), ["nothing-to-carry"]),
        (piece("instr 1\nprint gi1\nendin\ngi1 = 1"), ["used-before-defined"]),
        (piece(ONE.replace("endin", "") + TWO), ["syntax"]),
        (piece(ONE + "endin"), ["syntax"]),
        (piece(ONE.replace("440)", "440")), ["syntax"]),
        (piece(score="Play loudly"), ["syntax"]),
        (piece().replace("</CsInstruments>", ""), ["syntax"]),
        (piece(score="i1 0 1").replace("<CsScore>\n", "<CsScore>"), ["syntax"]),
        (piece().replace("</CsoundSynthesizer>", ""), ["syntax"]),
        (piece().replace("</CsInstruments>\n", "</CsInstruments> "), ["syntax"]),
        (piece().replace("\n<CsInstruments>", " <CsInstruments>"), ["syntax"]),
        (piece().replace("<CsScore>\n\n", "<CsScore>"), ["syntax"]),
        (piece().replace("<CsScore>\n\n</CsScore>", "") + "<CsScore>\ni1 0 1\n</CsScore>", ["syntax"]),
    ],
)
def test_problems(document, expected):
    assert codes(fidelity.parse(document, "csound")) == expected


def test_a_long_note_cannot_be_carried_past_the_limit():
    score = "i1" + " 1" * 200 + "\ni1" * 200
    report = fidelity.score(piece(), piece(score=score), options={"max_bytes": 10_000})
    assert report.score == 0
    assert "max_bytes" in report.problems[0].message


@pytest.mark.parametrize(
    "text",
    [BELLS, PULSE, "opcode Half, k, k\nxout xin() / 2\nendop\n", 'f1 0 0 1 "a.wav"\n i1 0 1 5\n; again\n i1 + . 6\n'],
    ids=["csd", "orc", "udo", "sco"],
)
def test_detection(text):
    assert likely_domains(None, text) == ["audiosyn"]
    assert "audiosyn" not in likely_domains(None, f"Try:\n```\n{text}```\n")
