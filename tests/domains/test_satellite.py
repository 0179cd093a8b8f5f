"""Two-line element sets, as https://celestrak.org/NORAD/documentation/tle-fmt.php defines them."""

import math

import pytest
from sgp4.api import Satrec
from sgp4.exporter import export_tle
from sgp4.io import fix_checksum
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity
from fidelity.detection import likely_domains

FLEET = (FIXTURES / "satellite" / "fleet.tle").read_text(encoding="utf-8")
CASES = (FIXTURES / "satellite" / "cases.tle").read_text(encoding="utf-8")
LINES = FLEET.splitlines()
SETS = ["\n".join(LINES[index : index + 3]) + "\n" for index in range(0, len(LINES), 3)]
HERON = SETS[0]


def resummed(text):
    return "".join((fix_checksum(line) if line[:2] in ("1 ", "2 ") else line) + "\n" for line in text.splitlines())


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("70412U", "70412C", "classification"),
        ("31017A", "31017B", "international designator"),
        ("31088.52341207", "32088.52341207", "epoch"),
        ("31088.52341207", "31088.52341208", "epoch"),
        (" .00004312", "-.00004312", "first derivative of mean motion"),
        ("00000+0", "10000-9", "second derivative of mean motion"),
        ("21874-3", "21874+3", "B* drag term"),
        (" 21874-3", "-21874-3", "B* drag term"),
        ("-3 0 ", "-3 4 ", "ephemeris type"),
        ("  999", "  998", "element set number"),
        ("97.4417", "97.4471", "inclination"),
        ("163.0921", "136.0921", "right ascension of the ascending node"),
        ("0011873", "0118730", "eccentricity"),
        ("84.2216", "84.2217", "argument of perigee"),
        ("276.0372", "276.0373", "mean anomaly"),
        ("15.18342207", "15.18342208", "mean motion"),
        (" 1184", "11184", "revolution number"),
    ],
)
def test_every_element_is_critical(old, new, field):
    report = fidelity.score(HERON, resummed(edited(HERON, old, new)))
    assert summary(report) == [(f"70412 HERON 2 > {field}", "corrupted", "critical")]
    assert codes(report) == []


def test_a_new_catalogue_number_is_one_change():
    change = only_change(FLEET, resummed(FLEET.replace("T4417", "U4417")))
    assert (change.path, change.severity) == ("T4417 PLOVER DEB [PANEL] > catalogue number", "critical")


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("HERON 2", "0 HERON 2", True),
        ("HERON 2", "0HERON 2", False),
        ("HERON 2", "Heron 2", False),
        ("HERON 2", "", False),
        (" 97.4417", "097.4417", True),
        (" .00004312", "+.00004312", True),
        ("00000+0", "00000-0", True),
        ("21874-3", "21874-4", False),
        ("00000+0", "0 000+0", False),
    ],
)
def test_spellings(old, new, is_same):
    assert fidelity.score(HERON, resummed(edited(HERON, old, new))).intact == is_same


def test_sets_may_be_reordered_spaced_and_split():
    assert_intact(FLEET, "\n".join(reversed(SETS)))
    assert_intact(FLEET, FLEET.replace("\n", "\n\n"))
    assert_intact({"all.tle": FLEET}, {"low.tle": "".join(SETS[::2]), "high.tle": "".join(SETS[1::2])})


def test_names_belong_to_their_sets():
    swapped = FLEET.replace("HERON 2", "@").replace("OBJECT X", "HERON 2").replace("@", "OBJECT X")
    assert {change.path for change in fidelity.score(FLEET, swapped).changes} == {
        "70412 HERON 2 > name",
        "81207 OBJECT X > name",
    }


@pytest.mark.parametrize(
    ("candidate", "code"),
    [
        (edited(HERON, " 9994", " 9995"), "wrong-checksum"),
        (edited(HERON, " 9994", " 999"), "wrong-checksum"),
        (edited(HERON, "  97.4417", " 97.4417"), "bad-columns"),
        (fix_checksum("3" + LINES[2][1:]).join(HERON.split(LINES[2])), "syntax"),
    ],
)
def test_derived_values_are_checked_and_not_compared(candidate, code):
    report = fidelity.score(HERON, candidate)
    assert (summary(report), codes(report), report.intact) == ([], [code], False)


def test_lines_of_two_objects():
    assert codes(fidelity.score(HERON, resummed(edited(HERON, "2 70412", "2 70413")))) == ["number-mismatch"]


def test_a_lost_or_broken_line_costs_its_set_alone():
    for line in ("", LINES[2][:30] + "\n"):
        report = fidelity.score(FLEET, edited(FLEET, LINES[2] + "\n", line))
        assert codes(report) == ["syntax"]
        assert {change.path.partition(" > ")[0] for change in report.changes} == {"70412 HERON 2"}


def test_the_times_of_a_verification_file():
    assert_intact(CASES, edited(CASES, "1440.0 ", "1440 "), "tle")
    change = only_change(CASES, edited(CASES, "1440.0 ", "1400.0 "))
    assert (change.path, change.severity) == ("70412 > stop time", "critical")


def test_a_set_stays_under_its_heading():
    seed = f"Active\n\n{SETS[0]}{SETS[1]}\nRetired\n\n{SETS[2]}"
    assert_intact(seed, f"Active\n\n{SETS[1]}{SETS[0]}\nRetired\n\n{SETS[2]}")
    moved = f"Active\n\n{SETS[1]}\nRetired\n\n{SETS[0]}{SETS[2]}"
    assert summary(fidelity.score(seed, moved)) == [("70412 HERON 2 > heading", "corrupted", "major")]


def test_a_code_fence_is_no_name():
    seed = "\n".join(LINES[1:3])
    assert [change.path for change in fidelity.score(seed, f"```\n{seed}\n```").changes] == [
        "paragraph 1",
        "paragraph 2",
    ]


def test_comments_and_other_text_are_compared():
    assert only_change(CASES, edited(CASES, "some drag", "no drag")).severity == "minor"
    assert only_change(CASES, edited(CASES, "minutes", "hours")).severity == "major"


@pytest.mark.parametrize("text", SETS)
def test_agrees_with_sgp4(text):
    name, first, second = text.splitlines()
    theirs = Satrec.twoline2rv(first, second)
    ours = {node.name: node.meaning for node in nodes(fidelity.parse(text), "element")}
    expected = {
        "catalogue number": theirs.satnum,
        "B* drag term": theirs.bstar,
        "inclination": math.degrees(theirs.inclo),
        "eccentricity": theirs.ecco,
        "mean motion": theirs.no_kozai * 1440 / math.tau,
        "revolution number": theirs.revnum,
    }
    assert {field: float(ours[field]) for field in expected} == pytest.approx(expected)
    assert_intact(text, "\n".join([name, *export_tle(theirs)]))


def test_detection():
    assert likely_domains("active.txt", FLEET) == likely_domains(None, CASES) == ["satellite"]
    assert "satellite" not in likely_domains(None, f'import sgp4\n\nSETS = """\n{FLEET}"""\n')
