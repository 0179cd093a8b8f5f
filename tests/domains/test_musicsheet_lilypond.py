"""LilyPond, against itself and against the other formats."""

import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

FOLDER = FIXTURES / "musicsheet"
LANTERN = (FOLDER / "lantern.ly").read_text("utf-8")
MILLRACE = (FOLDER / "millrace.ly").read_text("utf-8")


def ly(text):
    return {"trial.ly": text}


def values(text, kind):
    return " ".join(node.meaning for node in nodes(fidelity.parse(ly(text)), kind))


@pytest.mark.parametrize("text", [LANTERN, MILLRACE, "\\relative c' { c d e }"])
def test_content_alone_shows_the_format(text):
    document = fidelity.parse(text)
    assert (document.domain, list(document.formats.values()), codes(document)) == ("musicsheet", ["lilypond"], [])


@pytest.mark.parametrize(
    "text",
    [
        "{ c'4 d' e' f' }",
        "% A scale\nmelody = { c'4 d' e' f' }\n{ \\melody }",
        "\\language \"english\"\n{ cs'4 d' e' }",
        "{\n  \\time 3/4\n  c'4 d' e'\n}",
        "<< { c'4 d' e' } >>",
    ],
)
def test_bare_music_is_lilypond_once_the_domain_is_named(text):
    report = fidelity.score(text, text.replace("e'", "g'"), domain="musicsheet")
    assert (report.unparsed, [change.severity for change in report.changes]) == (0, ["critical"])


def test_the_notes_are_those_that_music21_finds_in_the_twin():
    from music21 import converter

    twin = converter.parse(FOLDER / "lantern.musicxml", forceSource=True)
    sounding = [note for part in twin.parts for note in part.recurse().notes if "Harmony" not in note.classes]
    expected = [pitch.nameWithOctave for note in sounding for pitch in note.pitches]
    assert values(LANTERN, "pitch").replace(" rest", "").split() == expected


@pytest.mark.parametrize(
    ("text", "pitches"),
    [
        (r"\relative c' { c f c g c fis c ges }", "C4 F4 C4 G3 C4 F#4 C4 Gb3"),
        (r"\relative { g'' c, r d }", "G5 C5 rest D5"),
        (r"\relative c' { <c e g'> d q }", "C4 E4 G5 D4 C4 E4 G5"),
        (r"\relative c' { \repeat unfold 2 { c f b } c }", "C4 F4 B4 C4 F4 B4 C5"),
        (r"\relative c' { c \relative c''' { c } d }", "C4 C6 D4"),
        (r"\relative c' { c d='' e }", "C4 D5 E5"),
        (r"\fixed c'' { c b, g' }", "C5 B4 G6"),
        (r"\transpose c es { c' fis' b' }", "Eb4 A4 D5"),
        (r'\language "deutsch" { h b as eses }', "B3 Bb3 Ab3 Ebb3"),
        (r'\include "italiano.ly" { dod sib sol }', "C#3 Bb3 G3"),
        (r"{ c4 8 d\rest }", "C3 C3 rest"),
    ],
)
def test_pitches(text, pitches):
    assert values(text, "pitch") == pitches


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        (r"\relative c' { c4 d g, }", "{ c'4 d' g }", "{ c'4 d' g' }"),
        (r"\lyrics { la4 lo8 }", r'\new Lyrics \lyricmode { "la"4 lo8 }', r"\lyrics { la8 lo4 }"),
        ('{ c^"arco" }', "{ c^arco }", "{ c^pizz }"),
        ("{ c8 d e4 f }", "{ c8 d8 e4 f4 }", "{ c8 d e f }"),
        ("{ cis bes }", r'\language "english" { cs b-flat }', r'\language "english" { cs b }'),
        (r"a = { c d } { \a \a }", "{ c d c d }", "{ c d }"),
        (r"tune = { c d } { \tune }", r"air = { c d } { \air }", r"air = { c d } { \tune }"),
        (r"{ \repeat unfold 2 { c d } }", "{ c d c d }", r"{ \repeat volta 2 { c d } }"),
        (r"{ \times 2/3 { c d e } }", r"{ \tuplet 3/2 { c d e } }", r"{ \tuplet 2/3 { c d e } }"),
        (r"{ \time 3/4 R2.*2 }", r"{ \time 3/4 R2. | R2. | }", r"{ \time 3/4 R2.*3 }"),
        (r"{ c-. d^\fermata }", r"{ c\staccato d\fermata }", r"{ c d-.\fermata }"),
        (r"{ \partial 4 c d1 }", r"{ \partial 8*2 c d1 }", r"{ \partial 2 c d1 }"),
        (r"{ << { e2 f } \\ { c2 d } >> }", r"{ << { e2 f } \new Voice { c d } >> }", "{ << { e2 f } { c2 d } >> }"),
        (r"<< { c1 d } { s1 s\p } >>", r"<< { c1 d } { s2*2 s1\p } >>", r"<< { c1 d } { s1\p s } >>"),
        (r"<< { c1 d } \\ { s1 e } >>", r"{ c1 << d \\ e >> }", r"<< { c1 d } \\ { e1 s } >>"),
        (r"\transpose c d { \key c \major e }", r"{ \key d \major fis }", r"{ \key c \major fis }"),
        (r"{ c } \paper { indent = 1 }", "{c}\\paper{\nindent=1\n}", r"{ c } \paper { indent = 2 }"),
        (
            r"{ c( d) e~ e f } \addlyrics { a b c }",
            r'{ c( d) e~ e f } \addlyrics { "a" b c }',
            r"{ c( d) e~ e f } \addlyrics { a b _ c }",
        ),
    ],
)
def test_same_and_not(seed, same, other):
    assert_intact(ly(seed), ly(same))
    assert not fidelity.score(ly(seed), ly(other)).intact


@pytest.mark.parametrize(
    ("text", "abc"),
    [
        (r"{ \partial 4 g4 c'1 }", "G,|C4|"),
        (r"{ c'1 << { e'2 f' } \\ { c'1 } >> }", "C4|E2 F2 & C4|"),
        (r"<< \chords { r2 g } { a'2 g' } >>", '"N.C."A2 "G"G2|'),
        (r"{ c'1 \repeat volta 2 { d'2 } e'2 }", "C4|:D2:|E2|"),
        (r"<< \chords { a2:m7 g:7/b } { a'2 g' } >>", '"Am7"A2 "G7/B"G2|'),
        (r"{ c'2( d') e'1 } \addlyrics { far __ off }", "(C2 D2)|E4|\nw:far_ off"),
    ],
)
def test_against_abc(text, abc):
    assert_intact(ly(text), {"trial.abc": f"X:1\nM:4/4\nL:1/4\nK:C\n{abc}\n"})


def test_a_wrong_note_in_a_variable_used_twice_is_one_change_at_its_line():
    seed = edited(MILLRACE, "\\transpose g f { \\motif }", "\\motif")
    change = only_change(seed, edited(seed, "fs8( g a4)", "fs8( gs a4)"))
    assert (change.path, change.kind, change.severity) == (
        "Clarinet > bar 1 > beat 1.5 > pitch",
        "corrupted",
        "critical",
    )
    assert (change.before, change.after, change.seed.line) == ("G5", "G#5", 13)


def test_a_lost_octave_mark_is_one_run_of_the_notes_that_it_shifts():
    seed = "\\relative c' {\nc4 d\ne' f\ng a }"
    change = only_change(ly(seed), ly(edited(seed, "e'", "e")))
    assert (change.before, change.after, change.weight) == ("E5 F5 G5 A5", "E4 F4 G4 A4", 4)
    assert (change.seed.line, change.seed.end_line) == (3, 4)


def test_rests_do_not_end_the_run():
    seed = "\\relative c' { c4 e' f r r r r r g a }"
    change = only_change(ly(seed), ly(edited(seed, "e'", "e")))
    assert (change.before, change.after) == ("E5 F5 G5 A5", "E4 F4 G4 A4")


def test_a_wrong_duration_moves_no_bar_line():
    report = fidelity.score(LANTERN, edited(LANTERN, "fis4. e8", "fis2 e8"))
    assert summary(report) == [("Flute > bar 2 > beat 1 > duration", "corrupted", "critical")]
    assert codes(report) == ["overfull-bar"]


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [
        ("12\\mm", "14\\mm", "minor"),
        ("#red", "#blue", "minor"),
        ('"harp"', '"lute"', "minor"),
        ("A study", "A piece", "minor"),
        ("Mill Race", "Mill Pond", "major"),
        ("runs", "falls", "major"),
        ("s2\\f", "s2\\ff", "major"),
        ("\\transposition bf", "\\transposition a", "critical"),
        ("\\transpose g f", "\\transpose g e", "critical"),
    ],
)
def test_one_edit_is_one_change(old, new, severity):
    assert only_change(MILLRACE, edited(MILLRACE, old, new)).severity == severity


@pytest.mark.parametrize(
    ("old", "new"),
    [("d cis", "d cjs"), ("a,8 r4 | }", "a,8 r4 | @ }"), ("<g, d>2.", "<g, d 2."), ('  \\bar "|."\n}', '  \\bar "|."')],
)
def test_a_syntax_error_costs_little(old, new):
    report = fidelity.score(LANTERN, edited(LANTERN, old, new))
    assert "syntax" in codes(report)
    assert report.score > 0.93


@pytest.mark.parametrize(("old", "new"), [("\\lyricmode", "\\lyrikmode"), ("\\layout", "\\layaut")])
def test_a_misspelt_command_does_not_turn_its_braces_into_notes(old, new):
    assert 0.93 < fidelity.score(LANTERN, edited(LANTERN, old, new)).score < 1


def test_a_file_cut_before_its_score_keeps_its_notes():
    report = fidelity.score(LANTERN, LANTERN[: LANTERN.index("d2 fis4")])
    assert "syntax" in codes(report)
    assert report.retention > 0.5
    assert report.deletion > 3 * report.corruption


def test_problems():
    assert codes(fidelity.parse(ly("{ c2 d4 | e1 | f1 | }"))) == ["failed-bar-check"]
    assert codes(fidelity.parse(ly("{ do4 re8 mi8 fa2 sol1 }"))) == ["missing-language"]
    assert codes(fidelity.parse(ly(r"{ c2 d1 e2 | \cadenzaOn c4 \cadenzaOff | d1 | }"))) == []


@pytest.mark.parametrize(
    "text", [r"\repeat unfold 999999999 { c }", "{ R1*999999 }", "a = c\n" + "a = { \\a \\a }\n" * 60]
)
def test_expansion_is_bounded(text):
    with pytest.raises(fidelity.LimitError):
        fidelity.parse(ly(text), options={"max_bytes": 100_000})


def test_an_endless_number_is_one_problem():
    assert codes(fidelity.score({"a.ly": "{ c4 d }"}, {"a.ly": f"{{ c4 d{'9' * 5000} }}"})) == ["syntax"]
