"""ABC and MusicXML, each against itself and against the other."""

import io
import re
import zipfile
from fractions import Fraction

import pytest
from lxml import etree
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

FOLDER = FIXTURES / "musicsheet"
ABC = (FOLDER / "lantern.abc").read_text("utf-8")
XML = (FOLDER / "lantern.musicxml").read_text("utf-8")
BOOK = (FOLDER / "tunebook.abc").read_text("utf-8")


def tune(music, key="C", header="M:4/4\nL:1/4"):
    return f"X:1\nT:Trial\n{header}\nK:{key}\n{music}\n"


def score(*measures):
    opening = "<attributes><divisions>1</divisions><time><beats>4</beats><beat-type>4</beat-type></time></attributes>"
    bars = "".join(f"<measure>{'' if n else opening}{content}</measure>" for n, content in enumerate(measures))
    return (
        "<score-partwise><movement-title>Trial</movement-title><part-list><score-part id='a'/></part-list>"
        f"<part id='a'>{bars}</part></score-partwise>"
    )


def note(step, duration=1, more=""):
    return f"<note><pitch><step>{step}</step><octave>4</octave></pitch><duration>{duration}</duration>{more}</note>"


def first_edited(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


def values(text, kind):
    return [node.meaning for node in nodes(fidelity.parse(text, "music"), kind)]


@pytest.mark.parametrize("name", ["lantern.abc", "lantern.musicxml", "lantern.mxl", "tunebook.abc"])
def test_content_alone_shows_the_format(name):
    document = fidelity.parse((FOLDER / name).read_bytes())
    assert (document.domain, codes(document)) == ("musicsheet", [])
    assert list(document.formats.values()) == [name.partition(".")[2]]


def test_one_tune_in_three_formats_is_intact():
    assert_intact(ABC, XML)
    assert_intact(FOLDER / "lantern.mxl", ABC)


def test_an_accidental_is_one_change_named_by_part_bar_and_beat():
    report = fidelity.score(XML, edited(ABC, "f3 e", "=f3 e"))
    assert summary(report) == [("Flute > bar 2 > beat 1 > pitch", "corrupted", "critical")]
    assert (report.changes[0].before, report.changes[0].after) == ("F#5", "F5")
    assert report.changes[0].candidate.line == 12


@pytest.mark.parametrize(
    ("seed", "same", "different"),
    [
        (tune("C D2 E|"), tune("C2 D4 E2|", header="M:4/4\nL:1/8"), tune("C2 D2 E|")),
        (tune("F G|", "G"), tune("^F G|", "G"), tune("=F G|", "G")),
        (tune("^F F|F"), tune("^F ^F|=F"), tune("^F F|^F")),
        (tune("^F4-|F"), tune("^F4-|^F"), tune("^F4-|=F")),
        (tune("C>D"), tune("C3/2D/"), tune("C<D")),
        (tune("(3CDE"), tune("(3:2:3CDE"), tune("CDE")),
        (tune("[CEG]2"), tune("[G2E2C2]"), tune("[CEA]2")),
        (tune("[C-E]C"), tune("[EC-]C"), tune("[CE-]C")),
        (tune("[!1!C!3!E]"), tune("[!3!E!1!C]"), tune("[!3!C!1!E]")),
        (tune("c C"), tune("C' c,"), tune("c' C")),
        (tune("C4|D4|"), tune("C4 |\\\nD4"), tune("C4||D4|")),
        (tune("C4::D4:|"), tune("C4:|\n|:D4:|"), tune("C4:|D4:|")),
        (tune("C4|1 D4:|2 E4|]"), tune("C4|[1 D4:| [2 E4|]"), tune("C4|2 D4:|1 E4|]")),
        (tune("Z2|C4"), tune("z4|z4|C4"), tune("Z3|C4")),
        (tune('"Am"TC'), tune('!trill!"Amin"C'), tune('"A"TC')),
        (tune("C", "Am"), tune("C", "A aeolian"), tune("C", "Ador")),
        (tune("C\nw:caf\\'e"), tune("C\nw:café"), tune("C\nw:cafe")),
        (tune("C D\nw:a b"), tune("C\nw:a\nD\nw:b"), tune("C D\nw:a-b")),
        (tune("V:1\nC4|D4\nV:2\nE4|F4"), tune("[V:1]C4|\n[V:2]E4|\n[V:1]D4\n[V:2]F4"), tune("V:1\nE4|F4\nV:2\nC4|D4")),
        (tune("C"), "%%scale 0.8\n" + tune("C").replace("X:1", "X:7"), "%%text Softly\n" + tune("C")),
    ],
)
def test_abc_rewrites(seed, same, different):
    assert_intact(seed, same, "music")
    assert not fidelity.score(seed, different, "music").intact


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("K:G", "K:F", ("Flute > bar 1 > key", "corrupted", "critical")),
        ("M:3/4", "M:6/8", ("Flute > bar 1 > metre", "corrupted", "critical")),
        ("D,4 F,2", "D,4 F,", ("Cello > bar 2 > beat 3 > duration", "corrupted", "critical")),
        ("^c2", "=c2", ("Flute > bar 3 > beat 2 > pitch", "corrupted", "critical")),
        ("d2-|", "d2|", ("Flute > bar 2 > beat 3 > tie", "deleted", "major")),
        ("glow", "gleam", ("Flute > bar 2 > beat 3 > lyric", "corrupted", "major")),
        ("!p!", "!ff!", ("Flute > bar 1 > beat 1 > dynamic", "corrupted", "major")),
        ('"D7"', '"D"', ("Flute > bar 2 > beat 1 > chord symbol", "corrupted", "major")),
        ("=96", "=69", ("Flute > bar 1 > beat 1 > tempo", "corrupted", "major")),
        ("{a}", "", ("Flute > bar 4 > beat 1 > grace note", "deleted", "critical")),
        ("G,,6:|2", "G,,6|2", ("Cello > bar 4 > bar line", "corrupted", "major")),
        ("Paper", "Glass", ("title", "corrupted", "major")),
    ],
)
def test_one_edit_is_one_change(old, new, expected):
    assert summary(fidelity.score(ABC, edited(ABC, old, new))) == [expected]


@pytest.mark.parametrize(
    ("seed", "old", "new"), [(ABC, "L:1/8", "L:1/16"), (XML, "<divisions>6", "<divisions>12"), (ABC, "K:G", "K:Eb")]
)
def test_a_setting_is_reported_once_where_it_is_written(seed, old, new):
    change = only_change(seed, first_edited(seed, old, new))
    assert change.severity == "critical"
    assert change.seed.line == seed[: seed.index(old)].count("\n") + 1


def test_a_lost_bar_line_is_a_local_change():
    seed = tune("CDEF|GABc|cBAG|FEDC|]")
    report = fidelity.score(seed, edited(seed, "F|G", "FG"))
    assert summary(report) == [("bar 1 > bar line", "deleted", "major")]
    assert codes(report) == ["overfull-bar"]


def test_an_upbeat_is_bar_0_and_no_problem():
    seed = tune("G|CDEF|G3|]")
    assert codes(fidelity.parse(seed)) == []
    assert only_change(seed, edited(seed, "G|C", "A|C")).path == "bar 0 > beat 4 > pitch"


def test_the_default_unit_follows_the_metre():
    assert values(tune("C", header="M:2/4"), "duration") == ["16th"]
    assert values(tune("C", header="M:3/4"), "duration") == ["eighth"]


def test_how_far_an_accidental_reaches():
    assert values(tune("^C c C"), "pitch") == ["C#4", "C#5", "C#4"]
    assert values(tune("^C c C", header="%%propagate-accidentals octave"), "pitch") == ["C#4", "C5", "C#4"]
    assert values(tune("FCG", "Dmix=f^g"), "pitch") == ["F4", "C4", "G#4"]


def test_a_book_may_be_split_and_sorted():
    first, second = tune("CDEF|"), tune("GABc|").replace("Trial", "Other")
    assert_intact(f"{first}\n{second}", {"a.abc": second, "b.abc": first})
    change = only_change({"a.abc": second, "b.abc": first}, f"{first}\n{edited(second, 'Bc', 'Bd')}")
    assert change.path == "Other > bar 1 > beat 4 > pitch"


def test_a_lost_tune_is_one_deletion():
    assert summary(fidelity.score(BOOK, BOOK[: BOOK.index("X:3")])) == [("Two Kettles", "deleted", "critical")]


def test_a_tune_that_lost_its_number_line_is_a_problem():
    first, second = tune("CDEF|"), tune("GABc|").replace("Trial", "Other")
    report = fidelity.score(f"{first}\n{second}", f"{first}\n{second[4:]}")
    assert [(problem.code, problem.span.line) for problem in report.problems] == [("syntax", 8)]
    assert not report.intact
    assert_intact(first[4:], first[4:].replace("CD", "C D"), "music")


def test_an_empty_line_of_words_counts_between_stanzas():
    seed = tune("CDEF|\nW:The tide is out\nW:\nW:The tide is in")
    assert only_change(seed, edited(seed, "W:\n", "")).kind == "deleted"
    assert_intact(seed, edited(seed, "|\n", "|\nW:\n") + "W:\n")


def test_half_a_tie_is_a_problem_where_the_rest_have_both_halves():
    ends = (f"<tie type='{end}'/><notations><tied type='{end}'/></notations>" for end in ("start", "stop"))
    seed = score("".join(note("C", 2, end) for end in ends))
    for half in ("<tie type='start'/>", "<tied type='stop'/>"):
        assert codes(fidelity.score(seed, edited(seed, half, ""))) == ["tie-mismatch"]
    assert_intact(seed, re.sub("<tie [^>]*>", "", seed))


def test_divisions_and_layout_are_no_change():
    doubled = re.sub(r"(?<=<divisions>)\d+|(?<=<duration>)\d+", lambda match: str(2 * int(match[0])), XML)
    assert_intact(XML, doubled.replace("<note>", '<note default-x="9">').replace("</type>", "</type><stem>up</stem>"))
    assert not fidelity.score(XML, first_edited(doubled, "<duration>12", "<duration>6")).intact


def test_timewise_is_partwise():
    root = etree.fromstring(XML.encode())
    root.tag = "score-timewise"
    measures = {}
    for part in root.findall("part"):
        root.remove(part)
        for measure in part:
            number = measure.get("number")
            if number not in measures:
                measures[number] = etree.SubElement(root, "measure", number=number)
            etree.SubElement(measures[number], "part", id=part.get("id")).extend(measure)
    assert_intact(XML, etree.tostring(root))


def test_voices_are_known_by_their_notes():
    def two_voices(upper, lower):
        backup = "<backup><duration>4</duration></backup>"
        return score(note("E", 4, f"<voice>{upper}</voice>") + backup + note("C", 4, f"<voice>{lower}</voice>"))

    assert_intact(two_voices(1, 2), two_voices(1, 5))
    assert_intact(two_voices(1, 2), tune("E4 & C4|"))
    assert {change.severity for change in fidelity.score(two_voices(1, 2), two_voices(2, 1)).changes} == {"critical"}


def test_an_unknown_element_is_kept():
    seed = score(note("C", 4, "<whisper level='3'>hush</whisper>"))
    assert only_change(seed, edited(seed, "'3'", "'4'")).path == "bar 1 > beat 1 > whisper > level"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (score(note("C", 5)), "overfull-bar"),
        (score(note("H")), "bad-value"),
        (score(note("C", "1e999999999")), "bad-value"),
        (score(note("C", 1, "<type>half</type>")), "wrong-note-type"),
        (score(note("C", 1, "<accidental>sharp</accidental>")), "wrong-accidental"),
        (score(note("C", 1, "<tie type='start'/>")), "unclosed-tie"),
        (tune("CD[EF|"), "syntax"),
        (tune('CD"Am E|'), "syntax"),
        ("X:1\nT:Trial\n", "syntax"),
    ],
)
def test_problems(text, code):
    assert codes(fidelity.parse(text, "music")) == [code]


def test_another_member_of_a_zip_file_is_content():
    packed = io.BytesIO((FOLDER / "lantern.mxl").read_bytes())
    with zipfile.ZipFile(packed, "a") as archive:
        archive.writestr("cover.png", b"picture")
    assert summary(fidelity.score({"a.mxl": packed.getvalue()}, FOLDER / "lantern.mxl")) == [
        ("cover.png", "deleted", "major")
    ]


@pytest.mark.parametrize("text", [BOOK, XML], ids=["abc", "musicxml"])
def test_a_file_cut_anywhere_is_read_as_far_as_it_goes(text):
    seed = fidelity.parse(text)
    for end in range(len(text) // 3, len(text) - 30, len(text) // 60):
        report = fidelity.score(seed, text[:end])
        assert not report.intact
        assert "parser-failed" not in codes(report)
        assert report.deletion >= report.corruption or report.score > 0.9


def test_endless_rests_are_past_a_limit():
    assert codes(fidelity.score(tune("C"), tune("Z999999"))) == ["limit"]


PLAIN_REEL = "%abc-2.1\n" + tune("B,|E>F ^GG (3ABc =f2|G2 [DFA]2 _B/c/d e'2|]", "Edor", "M:4/4\nL:1/8")


@pytest.mark.parametrize(("text", "format_"), [(PLAIN_REEL, "abc"), (XML, "musicxml")], ids=["abc", "musicxml"])
def test_pitches_and_durations_are_those_that_music21_reads(text, format_):
    music21 = pytest.importorskip("music21")
    names = {"16th": "1/4", "triplet eighth": "1/3", "eighth": "1/2", "dotted eighth": "3/4", "quarter": "1"}
    names |= {"dotted quarter": "3/2", "half": "2", "dotted half": "3", "": "0"}
    ours = []
    for each in nodes(fidelity.parse(text), "note"):
        length = next((child.meaning for child in each.children if child.kind.name == "duration"), "")
        pitches = [child.meaning for child in each.children if child.kind.name == "pitch" and child.meaning != "rest"]
        ours += [(pitch, Fraction(names[length])) for pitch in pitches]
    stream = music21.converter.parseData(text, format=format_)
    assert ours == [
        (pitch.nameWithOctave.replace("-", "b"), Fraction(each.quarterLength))
        for each in stream.recurse().notes.getElementsNotOfClass("Harmony")
        for pitch in each.pitches
    ]


def test_the_order_of_two_chord_symbols_counts():
    assert not fidelity.score(tune('"G""Em"B4|'), tune('"Em""G"B4|'), "music").intact


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<words>poco</words><words>rit.</words>", "<words>rit.</words><words>poco</words>"),
        ("<words>rit.</words>", "<words print-object='no'>rit.</words>"),
        ("<wedge type='diminuendo'/>", "<wedge type='diminuendo' niente='yes'/>"),
    ],
)
def test_a_changed_direction_is_noticed(old, new):
    seed, candidate = (
        score(f"<direction><direction-type>{each}</direction-type></direction>{note('C')}") for each in (old, new)
    )
    assert not fidelity.score(seed, candidate, "music").intact


def test_the_dividers_of_musicxml_are_not_compared_with_another_format():
    abc, xml = ((FIXTURES / f"musicsheet/lantern.{suffix}").read_text("utf-8") for suffix in ("abc", "musicxml"))
    divided = xml.replace("</measure>", "</measure><!--===== Measure 2 =====--><!--=====-->", 1)
    assert_intact(abc, divided, "music")
    assert not fidelity.score(abc, edited(divided, "Measure 2", "Ask the choir"), "music").intact
