"""Weaving drafts in WIF 1.1."""

import configparser
import io
import re

import pytest
from support import FIXTURES, assert_intact, codes, edited, only_change, summary

import fidelity
from fidelity.detection import likely_domains

TOWEL, DOBBY = ((FIXTURES / "weaving" / name).read_text(encoding="utf-8") for name in ("towel.wif", "dobby.wif"))
THREADING = [1, 2, 3, 4, 1, 4, 3, 2, 1, 2, 3, 4]


def listing(values):
    return "".join(f"{number}={value}\n" for number, value in enumerate(values, 1))


def test_order_and_case_of_sections_and_keys():
    sections = [block.split("\n") for block in TOWEL.strip().split("\n\n")]
    reordered = "\n".join(line for header, *lines in reversed(sections) for line in (header, *reversed(lines)))
    assert_intact(TOWEL, re.sub(r"(?m)^[^=;\n]+", lambda key: key[0].swapcase(), reordered), "wif")
    assert not fidelity.score(TOWEL, edited(TOWEL, "Rosepath", "ROSEPATH")).intact


def test_written_back_by_configparser():
    plain = re.sub(r"(?m)^;.*\n", "", TOWEL)
    parser, written = configparser.ConfigParser(), io.StringIO()
    parser.read_string(plain)
    parser.write(written)
    assert_intact(plain, written.getvalue())


@pytest.mark.parametrize(
    ("seed", "old", "same", "other"),
    [
        (TOWEL, "Shed=true", "Shed = ON", "Shed=off"),
        (TOWEL, "Shed=true", "Shed=1", "Shed=0"),
        (TOWEL, "0.125", ".1250", "0.152"),
        (TOWEL, "Centimeters", "centimeters", "Inches"),
        (TOWEL, "4=1,4", "04=4, 1, 0", "4=4"),
        (TOWEL, "168,44,36", "168, 044, 36", "44,168,36"),
        (TOWEL, "6=2\n12=3", "6=2\n7=\n12=3", "6=2\n7=3\n12=3"),
        (DOBBY, "5 = 2\n6 = 4", "4 = 0\n5 = 2\n6 = 4", "4 = 2\n5 = 4"),
        (DOBBY, "1 = 2\n2 = 2\n3 = 1\n4 = 2\n5 = 2", "3 = 1", "4 = 1"),
    ],
    ids=lambda value: value[:12],
)
def test_spellings(seed, old, same, other):
    assert_intact(seed, edited(seed, old, same))
    assert fidelity.score(seed, edited(seed, old, other)).changes


def test_a_section_of_defaults_may_be_left_out():
    plain = edited(DOBBY, "3 = 1\n4 = 2", "3 = 2\n4 = 2")
    without = re.sub(r"weft colors = yes\n|\[weft colors\][^[]*", "", plain)
    assert_intact(plain, without)
    assert summary(fidelity.score(DOBBY, without)) == [("WEFT COLORS", "deleted", "critical")]
    assert fidelity.score(plain, edited(without, "color = 2", "color = 1")).deletion > 0


@pytest.mark.parametrize(
    ("seed", "old", "new", "path", "kind", "severity"),
    [
        (TOWEL, "7=3\n8=2\n9=1\n10=2", "7=2\n8=2\n9=1\n10=2", "THREADING > end 7", "corrupted", "critical"),
        (TOWEL, "5=1,3", "5=1,3,4", "TIEUP > treadle 5", "corrupted", "critical"),
        (TOWEL, "10=5", "10=6", "TREADLING > pick 10", "corrupted", "critical"),
        (TOWEL, "11=3\n", "", "THREADING > end 11", "deleted", "critical"),
        (TOWEL, "6=2\n12", "6=3\n12", "WARP COLORS > end 6", "corrupted", "critical"),
        (TOWEL, "168,44", "186,44", "COLOR TABLE > color 3", "corrupted", "critical"),
        (TOWEL, "Color=1", "Color=2", "WARP > Color", "corrupted", "critical"),
        (TOWEL, "12=0.08\n", "", "WARP SPACING > end 12", "deleted", "major"),
        (TOWEL, "second warp", "third warp", "TEXT > Title", "corrupted", "major"),
        (TOWEL, "60 degrees", "40 degrees", "NOTES > line 2", "corrupted", "critical"),
        (TOWEL, " ; indigo", "", "COLOR TABLE > comment on 2", "deleted", "minor"),
        (TOWEL, "Loom Notebook", "Drafter", "WIF > Source Program", "corrupted", "minor"),
        (TOWEL, "[WARP COLORS]", "[WARP COLOURS]", "WARP COLORS", "corrupted", "major"),
        (DOBBY, "3,4,7", "3,4,6", "LIFTPLAN > pick 3", "corrupted", "critical"),
        (DOBBY, "wool", "silk", "PRIVATE PEGS YARNS > moss", "corrupted", "major"),
    ],
    ids=lambda value: value[:12],
)
def test_changes(seed, old, new, path, kind, severity):
    assert summary(fidelity.score(seed, edited(seed, old, new))) == [(path, kind, severity)]


def recoloured(text, table, numbers):
    """With another colour table, and each use of the colours 1, 2 and 3 given the number in `numbers`."""
    one, two, three = numbers
    text = edited(text, "1=240,234,214\n2=28,62,110 ; indigo\n3=168,44,36", table)
    text = edited(edited(text, "12\nColor=1", f"12\nColor={one}"), "10\nColor=2", f"10\nColor={two}")
    return edited(text, "1=3\n6=2\n12=3", f"1={three}\n6={two}\n12={three}")


ROTATED = "2=240,234,214\n3=28,62,110 ; indigo\n1=168,44,36"


@pytest.mark.parametrize(
    ("table", "numbers", "paths"),
    [
        (ROTATED, (2, 3, 1), []),
        ("7=240,234,214\n8=28,62,110 ; indigo\n9=168,44,36", (7, 8, 9), []),
        (ROTATED.replace("168", "186"), (2, 3, 1), ["COLOR TABLE > color 3"]),
        (ROTATED, (1, 3, 1), ["WARP > Color"]),
        ("3=240,234,214\n2=28,62,110 ; indigo\n1=168,44,36", (1, 2, 3), [f"COLOR TABLE > color {n}" for n in (1, 3)]),
        ("7=240,234,214\n2=28,62,110 ; indigo\n3=168,44,36", (1, 2, 3), ["COLOR TABLE > color 1"]),
    ],
)
def test_colours_may_be_renumbered_along_with_their_uses(table, numbers, paths):
    report = fidelity.score(TOWEL, recoloured(TOWEL, table, numbers))
    assert [change.path for change in report.changes] == paths
    assert report.intact == (not paths)


@pytest.mark.parametrize(
    ("template", "first", "second"),
    [
        (DOBBY + "\n{}\n{}\n", "first warp", "then weave"),
        ("{}\n{}\n", "[THREADING]\n1=1", "[THREADING]\n1=2"),
    ],
    ids=["free lines", "repeated sections"],
)
def test_order_counts_where_no_key_gives_it(template, first, second):
    assert fidelity.score(template.format(first, second), template.format(second, first), "wif").changes


def test_an_unused_colour_that_alone_has_another_number_is_a_change():
    seed = edited(edited(TOWEL, "44,36", "44,36\n4=0,0,0"), "Entries=3", "Entries=4")
    assert only_change(seed, edited(seed, "4=0,0,0", "5=0,0,0")).path == "COLOR TABLE > color 4"


def test_a_lost_private_section_is_one_deletion():
    report = fidelity.score(DOBBY, DOBBY[: DOBBY.index("[private")])
    assert (summary(report), codes(report)) == ([("PRIVATE PEGS YARNS", "deleted", "critical")], ["wrong-contents"])


def test_a_section_that_is_switched_on_is_a_change():
    assert only_change(edited(TOWEL, "TIEUP=true", "TIEUP=false"), TOWEL).path == "CONTENTS"


def test_a_dropped_end_with_the_rest_renumbered_is_one_deletion():
    change = only_change(TOWEL, edited(TOWEL, listing(THREADING), listing(THREADING[:4] + THREADING[5:])))
    assert (change.path, change.kind, change.before) == ("THREADING > end 5", "deleted", "1")


def test_spacing_takes_the_tolerance_and_shafts_do_not():
    assert_intact(TOWEL, edited(TOWEL, "0.125", "0.13"), tolerance=1)
    assert only_change(TOWEL, edited(TOWEL, "10=5", "10=6"), tolerance=1).after == "6"


@pytest.mark.parametrize(
    ("seed", "old", "new", "code", "at"),
    [
        (TOWEL, "11=3", "11=5", "shaft-out-of-range", "11=5"),
        (TOWEL, "4=1,4", "4=9,1", "shaft-out-of-range", "4=9,1"),
        (DOBBY, "4,5,8", "4,5,9", "shaft-out-of-range", "4 = 4,5,9"),
        (TOWEL, "10=5", "10=7", "treadle-out-of-range", "10=7"),
        (TOWEL, "Color=2", "Color=4", "color-out-of-range", "Color=4"),
        (TOWEL, "12=3", "12=4", "color-out-of-range", "12=4"),
        (TOWEL, "10=5", "10=5\n10=4", "repeated-key", "10=4"),
        (TOWEL, "2=2,3", "5=2,3", "repeated-key", "5=2,3"),
        (TOWEL, "degrees.", "degrees.\n[notes]\n3=Press.", "repeated-section", "[notes]"),
        (TOWEL, "Entries=3", "Entries=4", "wrong-count", "Entries=4"),
        (TOWEL, "TIEUP=true", "TIEUP=false", "wrong-contents", "TIEUP=false"),
        (TOWEL, "TIEUP=true", "TIEUP=true\nLIFTPLAN=true", "wrong-contents", "LIFTPLAN=true"),
        (TOWEL, "4=1,4", "4=1,,4", "bad-value", "4=1,,4"),
        (TOWEL, "10=5", "10=five", "bad-value", "10=five"),
        (TOWEL, "10=5", "10=5\nand so on", "syntax", "and so on"),
        (DOBBY, "3 = 1\n4 = 2\n", "3 = 1\n", "missing-thread", "3 = 1"),
    ],
    ids=lambda value: value[:12],
)
def test_problems(seed, old, new, code, at):
    candidate = edited(seed, old, new)
    (problem,) = fidelity.score(seed, candidate).problems
    assert (problem.code, candidate.split("\n")[problem.span.line - 1]) == (code, at)


def test_too_few_shafts_are_one_problem_for_each_section():
    assert codes(fidelity.score(TOWEL, edited(TOWEL, "Shafts=4", "Shafts=2"))) == ["shaft-out-of-range"] * 2


def test_large_numbers_expand_to_nothing():
    candidate = edited(edited(TOWEL, "Threads=12", "Threads=999999999999"), "10=5", "10=5\n999999999999=1")
    assert len(fidelity.score(TOWEL, candidate).changes) == 2


@pytest.mark.parametrize("text", [TOWEL, DOBBY], ids=["towel", "dobby"])
def test_detected_by_content(text):
    assert likely_domains(None, text) == ["weaving"]


def test_lost_lines_are_deletion_and_a_gap_that_moves_is_noticed():
    def draft(numbers, shafts):
        lines = "".join(f"{number}={shaft}\n" for number, shaft in zip(numbers, shafts, strict=False))
        return {"a.wif": f"[WIF]\nVersion=1.1\n[CONTENTS]\nTHREADING=true\n[THREADING]\n{lines}"}

    whole = draft(range(1, 13), "123412341234")
    report = fidelity.score(whole, draft([1, 2, 4, 5, 6, 8, 9, 11, 12], "124124134"))
    assert summary(report) == [(f"THREADING > end {number}", "deleted", "critical") for number in (3, 7, 10)]
    assert (report.deletion, report.corruption) == (pytest.approx(3 / 12, abs=0.01), 0)
    assert not fidelity.score(draft([1, 2, 4], "123"), draft([1, 3, 4], "123")).intact
    assert not fidelity.score(draft([1, 2, 3], "123"), draft([1, 2, 4], "123")).intact
