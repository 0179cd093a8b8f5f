"""OpenType feature files, as Adobe's specification defines them and fontTools compiles them."""

import io
import re
from contextlib import nullcontext

import pytest
from fontTools.feaLib.builder import addOpenTypeFeaturesFromString
from fontTools.feaLib.error import FeatureLibError
from fontTools.feaLib.parser import Parser
from fontTools.ttLib import TTFont
from support import FIXTURES, assert_intact, codes, edited, only_change, summary

import fidelity
from fidelity.detection import likely_domains

LATIN = (FIXTURES / "fonteng" / "latin.fea").read_text(encoding="utf-8")
MARKS = (FIXTURES / "fonteng" / "marks.fea").read_text(encoding="utf-8")


def compiled(text):
    font = TTFont()
    font.setGlyphOrder([".notdef", *"abcdef"])
    addOpenTypeFeaturesFromString(font, text)
    return [font[tag].compile(font) for tag in ("GSUB", "GPOS", "GDEF", "name") if tag in font]


@pytest.mark.parametrize(
    ("tag", "first", "second", "is_same"),
    [
        ("test", "sub [a b] c' by d;", "substitute[ a\n b ]c ' by \\d ;", True),
        ("test", "sub a b by c;", "substitute \\a\n b  by \\c;", True),
        ("test", "sub a b by c;", "sub a\\b by\\c;", True),
        ("kern", "pos a b -5;", "pos\\a b -5;", True),
        ("test", "sub a b' by d;", "sub a' b by d;", False),
        ("test", "sub a by b;", "sub a from [b];", False),
        ("test", "rsub a' b by c;", "reversesub a' b by c;", True),
        ("test", "sub [a-c] by d;", "sub [a - c] by d;", True),
        ("test", "sub [a b] by [c d];", "sub [b a] by [c d];", False),
        ("test", "sub a by b; sub c by d;", "sub c by d; sub a by b;", True),
        ("test", "sub a b by e; sub a b c by f;", "sub a b c by f; sub a b by e;", True),
        ("test", "sub a' b by c; sub a' by d;", "sub a' by d; sub a' b by c;", False),
        ("aalt", "sub a by b; sub a by c;", "sub a by c; sub a by b;", False),
        ("kern", "enum pos [a b] c -5;", "enumerate position [a b] c -5;", True),
        ("kern", "enum pos [a b] c -5;", "pos [a b] c -5;", False),
        ("kern", "pos a b -5;", "pos [a] b -5;", False),
        ("kern", "pos a b -5;", "pos a b <0 0 -5 0>;", True),
        ("vkrn", "pos a b -5;", "pos a b <0 0 -5 0>;", False),
        ("vkrn", "pos a b -5;", "pos a b <0 0 0 -5>;", True),
        ("test", "lookupflag 9; sub a by b;", "lookupflag IgnoreMarks RightToLeft; sub a by b;", True),
        ("test", "lookupflag 4; sub a by b;", "lookupflag IgnoreMarks; sub a by b;", False),
        ("test", "sub a by b; script latn; language TRK;", "sub a by b; script latn; language TRK include_dflt;", True),
        (
            "test",
            "sub a by b; script DFLT; language TRK;",
            "sub a by b; script DFLT; language TRK exclude_dflt;",
            False,
        ),
        ("size", "parameters 10.0 0;", "parameters 100 0 0 0;", True),
        ("size", "parameters 10.0 0;", "parameters 10 0;", False),
    ],
)
def test_statements_are_the_same_where_they_compile_alike(tag, first, second, is_same):
    first, second = (f"feature {tag} {{ {each} }} {tag};" for each in (first, second))
    assert (compiled(first) == compiled(second)) == is_same
    if is_same:
        assert_intact(first, second, "fea")
    else:
        assert {change.severity for change in fidelity.score(first, second, "fea").changes} == {"critical"}


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ('table name { nameid 9 "é"; } name;', r'table name { nameid 9 3 1 0x409 "\00E9"; } name;', True),
        ('table name { nameid 9 "a"; } name;', 'table name { nameid 9 3 1 0x407 "a"; } name;', False),
        ('table name { nameid 9 "a # b"; } name;', 'table name { nameid 9 "a #  b"; } name;', False),
        ("table hhea { Ascender 8; LineGap 0; } hhea;", "table hhea { LineGap 0; Ascender 8; } hhea;", True),
        ("table hhea { LineGap 8; LineGap 0; } hhea;", "table hhea { LineGap 0; LineGap 8; } hhea;", False),
        ("table head { FontRevision 1.10; } head;", "table head { FontRevision 1.100; } head;", True),
        ("table head { FontRevision 1.10; } head;", "table head { FontRevision 1.01; } head;", False),
        ("@A = [a]; @B = [b];", "@B = [b]; @A = [a];", True),
        ("@A = [a]; @A = [b];", "@A = [b]; @A = [a];", False),
        ("@A = [a]; include(b.fea);", "include(b.fea); @A = [a];", False),
        (r"@A = [\sub];", "@A = [sub];", False),
        ("table hhea { Ascender 8; } hhea;", "table hhea { Ascender 010; } hhea;", False),
        ("table hhea { Ascender 8; } hhea;", r"table hhea { \Ascender 8; } hhea;", False),
        ("table OS/2 { Vendor ABCD; } OS/2;", "table OS/2 { Vendor ABCE; } OS/2;", False),
        ("include(b.fea)", "include (b.fea);", True),
        (r"@A = [\12];", "@A = [cid12];", False),
        (r"lookup A { sub a by NULL; } A;", r"lookup A { sub a by \NULL; } A;", False),
        ("anon DATA {\n a # {\n} DATA;", "anonymous DATA {\n a # {\n} DATA;", True),
        ("anon DATA {\n a # {\n} DATA;", "anon DATA {\n a  # {\n} DATA;", False),
        ("#ifdef A\n@A = [a];\n#endif", "#ifdef A\n#endif\n@A = [a];", False),
        ("@A = [a\n#ifdef B\nb\n#endif\n];", "@A = [a\n  #ifdef B\n  b\n  #endif\n];", True),
    ],
)
def test_spellings_of_definitions_and_tables(first, second, is_same):
    if is_same:
        assert_intact(first, second, "fea")
    else:
        assert fidelity.score(first, second, "fea").changes


@pytest.mark.parametrize(
    ("sound", "refused"),
    [
        ("pos a <0 8 0 0>;", "pos a <0 010 0 0>;"),
        ("pos a <0 16 0 0>;", "pos a <0 0x10 0 0>;"),
        ("lookupflag RightToLeft MarkAttachmentType [a];", "lookupflag MarkAttachmentType RightToLeft [a];"),
        ("language TRK include_dflt;", "language include_dflt TRK;"),
        ("language TRK exclude_dflt;", "language TRK exclude_dflt include_dflt;"),
        ("script latn;", r"script \latn;"),
        ("script latn;", r"\script latn;"),
        ("lookup L { sub a by b; } L; sub a' lookup L;", r"lookup L { sub a by b; } L; sub a' lookup \L;"),
        ("sub [a] b-c by d;", "sub [a] b - c by d;"),
        ("sub a by b; sub c by d;", "sub a by b;\N{NO-BREAK SPACE}sub c by d;"),
        ("parameters 100 30 80 120;", "parameters 100 3.0 80 120;"),
    ],
)
def test_a_spelling_that_fonttools_refuses_is_a_change(sound, refused):
    sound, refused = (f"feature size {{ {each} }} size;" for each in (sound, refused))
    Parser(io.StringIO(sound)).parse()
    with pytest.raises(FeatureLibError):
        Parser(io.StringIO(refused)).parse()
    assert fidelity.score(sound, refused, "fea").changes


@pytest.mark.parametrize(
    ("rule", "is_valid"),
    [
        ("sub [a b] by [c d]", True),
        ("sub [a b] by [c]", True),
        ("sub [a - c] by [d e f]", True),
        ("sub [a b] by [c d e]", False),
        ("sub [a b c] d' by [e f]", False),
        ("sub a b' c by d e", True),
        ("sub a b by c d", False),
        ("sub a by b sub c by d", False),
        ("sub a' lookup L b' c", True),
        ("sub a' lookup L b' c by d", False),
        ("pos a' lookup L b' 5", False),
        ("rsub a b' c' by d", False),
        ("rsub a b' by NULL", False),
    ],
)
def test_a_rule_that_no_lookup_can_hold_is_a_problem(rule, is_valid):
    text = f"lookup L {{ sub a by b; }} L; feature test {{ {rule}; }} test;"
    with nullcontext() if is_valid else pytest.raises(FeatureLibError):
        compiled(text)
    assert codes(fidelity.parse(text, "fea")) == ([] if is_valid else ["bad-rule"])


@pytest.mark.parametrize("space", ["  ", "\n", "\t"])
@pytest.mark.parametrize("text", [LATIN, MARKS], ids=["latin", "marks"])
def test_any_wrapping_of_a_whole_file_is_intact(text, space):
    text = re.sub(r'(?m)#.*|^.*".*', "", text)
    assert_intact(text, space.join(text.split()), "fea")


@pytest.mark.parametrize(
    ("seed", "old", "new", "expected"),
    [
        (LATIN, "by f_l;", "by f_i;", ("feature liga > lookup STANDARD > sub f l > by", "corrupted", "critical")),
        (LATIN, "    sub j by dotlessj;\n", "", ("lookup DOTLESS > sub j", "deleted", "critical")),
        (LATIN, "[zero one two]", "[zero one]", ("@figures > glyphs", "corrupted", "critical")),
        (
            LATIN,
            "ignore sub f",
            "ignore sub t",
            ("feature calt > sub f [i j]' acutecomb > glyphs", "corrupted", "critical"),
        ),
        (LATIN, "languagesystem latn TRK;\n", "", ("languagesystem latn TRK", "deleted", "critical")),
        (LATIN, "Round e", "Flat e", ("feature ss01 > featureNames > name 1", "corrupted", "major")),
        (MARKS, "-80", "80", ("feature kern > pos A V > value", "corrupted", "critical")),
        (MARKS, "<anchor ABOVE>", "<anchor 0 9>", ("feature mark > pos [a o] > anchors", "corrupted", "critical")),
        (MARKS, "760", "670", ("table OS/2 > TypoAscender", "corrupted", "critical")),
    ],
    ids=lambda value: "" if value in (LATIN, MARKS) else None,
)
def test_a_change_has_its_path_and_severity(seed, old, new, expected):
    assert summary(fidelity.score(seed, edited(seed, old, new), "fea")) == [expected]


@pytest.mark.parametrize(
    "template", ["lookup {0} {{ sub {1} by c; }} {0};\n", "feature {0} {{ sub {1} by c; }} {0};\n"]
)
def test_the_order_of_lookups_is_essential(template):
    first, second = template.format("ss01", "a"), template.format("ss02", "b")
    change = only_change(first + second, second + first, "fea")
    assert (change.kind, change.severity) == ("moved", "critical")


@pytest.mark.parametrize(
    ("seed", "old", "new", "code"),
    [
        (LATIN, "@figures = [zero one two];", "", "undefined-class"),
        (LATIN, "lookup DOTLESS acutecomb", "lookup OTHER acutecomb", "undefined-lookup"),
        (MARKS, "500> @TOP", "500> @UP", "undefined-class"),
        (LATIN, "by f_f_i;", "by f_f_i", "syntax"),
        (LATIN, "sub f l by f_l;", "sub f l;", "syntax"),
        (LATIN, "} liga;", "} dlig;", "syntax"),
        (LATIN, "} liga;", "", "syntax"),
        (LATIN, "} STANDARD;", "", "syntax"),
    ],
    ids=lambda value: "" if value in (LATIN, MARKS) else None,
)
def test_a_fault_is_one_problem_and_costs_little(seed, old, new, code):
    report = fidelity.score(seed, edited(seed, old, new), "fea")
    assert codes(report) == [code]
    assert report.score > 0.9


def test_a_block_that_has_moved_is_located_where_it_now_stands():
    first, second = (f"lookup {name} {{\n  sub {name} by c;\n}} {name};\n" for name in "ab")
    change = only_change(first + second, "\n\n" + first + second + first, "fea")
    assert (change.kind, change.candidate.line, change.candidate.end_line) == ("added", 9, 11)


def test_a_class_must_come_before_its_use():
    definition, use = "@A = [a];\n", "lookup L { sub @A by b; } L;\n"
    assert codes(fidelity.score(definition + use, use + definition, "fea")) == ["undefined-class"]


def test_another_file_may_hold_the_definitions():
    part = "lookup L {\nsub @A by b;\nsub @A c by d;\n} L;\n"
    assert codes(fidelity.parse("include(classes.fea);\n" + part, "fea")) == []
    assert codes(fidelity.parse({"classes.fea": "@A = [a];", "part.fea": part})) == []
    assert codes(fidelity.parse({"classes.fea": "@B = [a];", "part.fea": part})) == ["undefined-class"]
    assert codes(fidelity.score(part, edited(part, "sub @A by b;\n", ""), "fea")) == []


@pytest.mark.parametrize("text", [edited(LATIN, " # in the order of @small", ""), MARKS], ids=["latin", "marks"])
def test_what_fonttools_writes_back_is_intact(text):
    # fontTools writes the numbers of a named value record in its place.
    text = text.replace("<TIGHT>", "<-10 0 -20 0>")
    assert_intact(text, Parser(io.StringIO(text), followIncludes=False).parse().asFea(), "fea")


def test_it_is_detected_by_content():
    for text in (LATIN, MARKS, "@A = [a b];", "feature liga {\n  sub f i by f_i;\n} liga;"):
        assert likely_domains(None, text) == ["fonteng"]
