"""GEDCOM: people and families go by their names, whatever their labels and their order."""

import random
import re

import pytest
from ged4py.parser import GedcomReader
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity

PATH = FIXTURES / "genealogy" / "thornwick.ged"
TREE = PATH.read_text(encoding="utf-8")
VERSION_7 = (FIXTURES / "genealogy" / "vasko.ged").read_text(encoding="utf-8")
FIRST_FAMILY = "family of Aldous Thornwick and Maud Ellery"
SECOND_FAMILY = "family of Aldous Thornwick and Zoë Marchbank"
LABEL = re.compile(r"@(?!VOID)\w+@")


def records(text):
    return re.split(r"(?m)^(?=0 )", text)[1:]


def scrambled(text, seed=0):
    """The same labels dealt out anew, and the records shuffled."""
    rng = random.Random(seed)
    labels = sorted(set(LABEL.findall(text)))
    dealt = dict(zip(labels, rng.sample(labels, len(labels)), strict=True))
    header, *rest, trailer = records(LABEL.sub(lambda label: dealt[label[0]], text))
    return "".join([header, *rng.sample(rest, len(rest)), trailer])


def person(lines, version="5.5.1"):
    return f"0 HEAD\n1 GEDC\n2 VERS {version}\n0 @I1@ INDI\n{lines}\n0 TRLR\n"


def clan(families):
    """A tree from each family's father and children. A name ends before its `#`, so that people can be alike."""
    people, lines = {}, []
    for number, (father, children) in enumerate(families.items()):
        people.setdefault(father, []).append(f"1 FAMS @F{number}@")
        for child in children.split():
            people.setdefault(child, []).append(f"1 FAMC @F{number}@")
        lines += [f"0 @F{number}@ FAM", f"1 HUSB @{father}@", *(f"1 CHIL @{child}@" for child in children.split())]
    for name, links in people.items():
        lines += [f"0 @{name}@ INDI", f"1 NAME {name.partition('#')[0]}", *links]
    return "\n".join(["0 HEAD", *lines, "0 TRLR\n"]).replace("#", "_")


as_it_is_or_scrambled = pytest.mark.parametrize(
    "rewrite", [str, *(lambda text, seed=seed: scrambled(text, seed) for seed in range(4))]
)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("text", [TREE, VERSION_7, clan({"Abe": "X#1 X#2 X#3", "Bob": "X#4 X#5", "X#2": "X#6"})])
def test_renumbered_and_shuffled_is_intact(text, seed):
    assert_intact(text, scrambled(text, seed))


@as_it_is_or_scrambled
def test_a_child_moved_to_another_family_is_reported_by_name(rewrite):
    moved = edited(edited(TREE, "1 CHIL @I5@\n", ""), "1 CHIL @I6@\n", "1 CHIL @I6@\n1 CHIL @I5@\n")
    report = fidelity.score(TREE, rewrite(edited(moved, "1 FAMC @F1@\n1 _MILT", "1 FAMC @F2@\n1 _MILT")))
    assert summary(report) == [
        ("Edith Thornwick > child in", "corrupted", "critical"),
        (f"{FIRST_FAMILY} > child Edith Thornwick", "moved", "critical"),
    ]
    link, child = report.changes
    assert (link.before, link.after) == (FIRST_FAMILY, SECOND_FAMILY)
    assert (child.before, child.after, child.note) == ("Edith Thornwick", "Edith Thornwick", f"now in {SECOND_FAMILY}")
    assert not report.problems


@as_it_is_or_scrambled
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"Abe": "Cy Di", "Bob": "Ed"}, {"Abe": "Cy", "Bob": "Ed Di"}),
        ({"Abe": "Di", "Bob": ""}, {"Abe": "", "Bob": "Di"}),
    ],
)
def test_families_that_take_each_others_shape_are_known_by_their_spouses(before, after, rewrite):
    report = fidelity.score(clan(before), rewrite(clan(after)))
    assert [change.path for change in report.changes] == ["family of Abe > child Di", "Di > child in"]


@as_it_is_or_scrambled
@pytest.mark.parametrize(
    ("edits", "path"),
    [
        ({"1 CHIL @X_2@\n": "", "1 CHIL @Z@\n": "1 CHIL @Z@\n1 CHIL @X_2@\n"}, "family of Abe > child X #2"),
        ({"@X_2@ INDI\n1 NAME X\n1 FAMC @F0@": "@X_2@ INDI\n1 NAME X\n1 FAMC @F1@"}, "X #2 > child in"),
    ],
)
def test_one_side_of_a_namesakes_link_is_one_change(edits, path, rewrite):
    seed = candidate = clan({"Abe": "X#1 X#2 Y", "Bob": "X#3 Z"})
    for old, new in edits.items():
        candidate = edited(candidate, old, new)
    change = only_change(seed, rewrite(candidate))
    assert (change.path, change.severity) == (path, "critical")


def test_a_child_that_passes_between_namesakes_is_the_one_reported():
    report = fidelity.score(clan({"Abe#1": "Cy Di", "Abe#2": "Ed"}), clan({"Abe#1": "Cy", "Abe#2": "Ed Di"}))
    assert [change.path for change in report.changes] == ["family of Abe > child Di", "Di > child in"]


@pytest.mark.parametrize("level", "027")
def test_a_wrong_level_does_not_rearrange_its_record(level):
    report = fidelity.score(TREE, edited(TREE, "1 BIRT\n2 DATE 4", f"{level} BIRT\n2 DATE 4"))
    assert (summary(report), codes(report)) == (
        [("Aldous Thornwick > birth > level", "added", "critical")],
        ["wrong-level"],
    )


@as_it_is_or_scrambled
def test_a_lost_person_is_one_deletion_and_one_problem(rewrite):
    report = fidelity.score(TREE, rewrite("".join(each for each in records(TREE) if "Silas" not in each)))
    assert summary(report) == [("Silas Thornwick", "deleted", "critical")]
    assert "@" not in report.changes[0].before
    assert codes(report) == ["undefined-label"]


def test_links_that_are_swapped_are_changes():
    swapped = TREE.replace("WIFE @I2@", "WIFE @X@").replace("WIFE @I3@", "WIFE @I2@").replace("@X@", "@I3@")
    assert [(change.path, change.after) for change in fidelity.score(TREE, swapped).changes] == [
        (f"{FIRST_FAMILY} > wife", "Zoë Marchbank"),
        (f"{SECOND_FAMILY} > wife", "Maud Ellery"),
    ]


@pytest.mark.parametrize("link", ["1 SUBM @U1@", "1 FAMC @F2@"])
def test_a_link_that_led_nowhere_may_be_renumbered_with_the_rest(link):
    seed = edited(TREE, link, link[:7] + "@GONE@")
    assert_intact(seed, scrambled(seed))
    assert not fidelity.score(seed, edited(seed, "@GONE@", "@LOST@")).intact


def test_namesakes_go_by_their_year_of_birth():
    seed = edited(TREE, "Silas /", "Edith /")
    assert (
        only_change(seed, edited(seed, "adopted", "foster")).path == "Edith Thornwick (b. 1856) > child in > pedigree"
    )


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("1 NOTE made churns", "1 NOTE made ch\n2 CONC urns", True),
        ("1 NOTE made churns", "1 NOTE made \n2 CONC churns", True),
        ("1 NOTE made churns", "1 NOTE made\n2 CONC  churns", True),
        ("1 NOTE made churns", "1 NOTE made\n2 CONC churns", False),
        ("1 NOTE made churns", "1 NOTE made\n2 CONT churns", False),
        ("1 NOTE a\n2 CONT b\n2 LANG en", "1 NOTE a\n2 LANG en\n2 CONT b", True),
        ("1 BIRT\n2 PLAC Saltby", "1 BIRT\n2 PLAC Salt\n3 CONC by", True),
        ("1 NAME Ada /Roe/\n1 SEX F", "1 SEX F\n\n  1 NAME  Ada/Roe/ ", True),
        ("1 NAME Ada /Roe/", "1 NAME Ada Roe", False),
        ("1 NAME Ada /Roe/", "1 NAME Ada /ROE/", False),
        ("1 NAME Ada /Roe/\n1 NAME Ada /Poe/", "1 NAME Ada /Poe/\n1 NAME Ada /Roe/", False),
        ("1 BIRT\n2 DATE 4 FEB 1821", "1 BIRT\n2 DATE 04 Feb 1821", True),
        ("1 BIRT\n2 DATE 4 FEB 1821", "1 BIRT\n2 DATE @#DGREGORIAN@ 4 FEB 1821", True),
        ("1 BIRT\n2 DATE 4 FEB 1821", "1 BIRT\n2 DATE @#DJULIAN@ 4 FEB 1821", False),
        ("1 BIRT\n2 DATE JULIAN 44 BCE", "1 BIRT\n2 DATE @#DJULIAN@ 44 B.C.", True),
        ("1 BIRT\n2 DATE ABT 1821", "1 BIRT\n2 DATE 1821", False),
        ("1 BIRT\n2 DATE (in May)", "1 BIRT\n2 DATE (in may)", False),
        ("1 BIRT\n2 DATE 1821\n1 DEAT", "1 BIRT\n1 DEAT\n2 DATE 1821", False),
        ("1 BIRT\n2 PLAC Saltby, Fenshire", "1 BIRT\n2 PLAC Saltby,Fenshire", True),
        ("1 BIRT\n2 PLAC Saltby, , Fenshire", "1 BIRT\n2 PLAC Saltby, Fenshire", False),
        ("1 DEAT Y", "1 DEAT", False),
        ("1 EMAIL ada@@example.org", "1 EMAIL ada@example.org", True),
    ],
)
def test_rewrites(first, second, is_same):
    assert_same_or_changed(person(first), person(second), is_same)


def test_version_7_doubles_only_a_leading_at_sign():
    assert_intact(person("1 NOTE @@ada", "7.0"), person("1 NOTE @ada", "7.0"))
    assert not fidelity.score(person("1 NOTE a@@b", "7.0"), person("1 NOTE a@b", "7.0")).intact


@pytest.mark.parametrize(
    ("name", "letter"), [("ANSI", b"\xeb"), ("ANSEL", b"\xe8e"), ("IBMPC", b"\x89"), ("MACINTOSH", b"\x91")]
)
def test_another_character_set_is_no_change(name, letter):
    declared = edited(TREE, "UTF-8", name).encode()
    assert_intact(TREE, edited(declared, "ë".encode(), letter))
    assert not fidelity.score(TREE, edited(declared, "ë".encode(), b"\xe2e")).intact


def test_an_unknown_character_set_is_a_change():
    assert only_change(TREE, edited(TREE, "UTF-8", "UTF-9")).path == "header > character set"


@pytest.mark.parametrize(
    ("old", "new", "path", "kind", "severity"),
    [
        ("Maud /Ellery/", "Maud /Ellory/", "Maud Ellery > name", "corrupted", "critical"),
        ("4 FEB 1821", "4 FEB 1812", "Aldous Thornwick > birth > date", "corrupted", "critical"),
        ("Saltby", "Selby", f"{SECOND_FAMILY} > marriage > place", "corrupted", "critical"),
        ("N52.41", "S52.41", "Aldous Thornwick > birth > place > map > latitude", "corrupted", "critical"),
        ("1 CHR", "1 BURI", "Tobias Thornwick > christening", "corrupted", "critical"),
        ("1 CHIL @I4@\n", "", f"{FIRST_FAMILY} > child Tobias Thornwick", "deleted", "critical"),
        ("1 WIFE @I3@", "1 WIFE @I5@", f"{SECOND_FAMILY} > wife", "corrupted", "critical"),
        ("1 DEAT Y\n", "", "Maud Ellery > death", "deleted", "critical"),
        ("2 DATE 4", "1 DATE 4", "Aldous Thornwick > birth > date > level", "added", "critical"),
        ("2 PLAC Saltby", "3 PLAC Saltby", f"{SECOND_FAMILY} > marriage > place > level", "added", "critical"),
        ("1 GEDC", "2 GEDC", "header > GEDCOM > level", "added", "critical"),
        ("0 @I2@", "1 @I2@", "Maud Ellery > level", "added", "critical"),
        ("Cooper", "Hooper", "Aldous Thornwick > occupation", "corrupted", "major"),
        ("garrison", "harbour", "Edith Thornwick > _MILT", "corrupted", "major"),
        ("2 MAR 2031", "9 MAR 2031", "Aldous Thornwick > changed > date", "corrupted", "minor"),
        ("2 PLAC Saltby", "2 PLAC Saltby\n3 NOTE inn", f"{SECOND_FAMILY} > marriage > place > note", "added", "major"),
    ],
)
def test_changes(old, new, path, kind, severity):
    assert summary(fidelity.score(TREE, edited(TREE, old, new))) == [(path, kind, severity)]


def test_children_have_an_order():
    assert only_change(TREE, edited(TREE, "@I4@\n1 CHIL @I5@", "@I5@\n1 CHIL @I4@")).kind == "moved"


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("1 CHIL @I6@", "1 CHIL @I60@", "undefined-label"),
        ("0 TRLR", "0 @I6@ INDI\n0 TRLR", "repeated-label"),
        ("2 PEDI", "3 PEDI", "wrong-level"),
        ("1 DATE 3 MAR", "0 DATE 3 MAR", "wrong-level"),
        ("0 TRLR\n", "", "missing-trailer"),
        ("0 @I1@", "0 TRLR\n0 @I1@", "misplaced-trailer"),
        ("0 HEAD", "0 HEADER", "missing-header"),
        ("1 OCCU Cooper", "Cooper", "syntax"),
    ],
)
def test_problems(old, new, code):
    report = fidelity.score(TREE, edited(TREE, old, new))
    assert codes(report) == [code]
    assert report.retention > 0.9


def test_a_tree_split_over_files_is_intact():
    header, submitter, *rest, trailer = records(TREE)
    parts = {"people.ged": rest[:6], "families.ged": rest[6:]}
    assert_intact(TREE, {name: "".join([header, submitter, *part, trailer]) for name, part in parts.items()})


def test_two_files_may_use_the_same_labels():
    seed = {"a.ged": clan({"Abe": "Cy"}), "b.ged": clan({"Bob": "Di"})}
    assert_intact(seed, clan({"Abe": "Cy", "Bob": "Di"}))
    assert not fidelity.score(seed, clan({"Abe": "Di", "Bob": "Cy"})).intact


def test_detection():
    assert fidelity.parse(TREE).domain == fidelity.parse({"tree.ged": "0 HEAD"}).domain == "genealogy"
    assert fidelity.parse({"notes.txt": "0 HEAD of cattle were sold,\n1 was kept.\n"}).domain == "text"


def test_ged4py_reads_the_same_families_and_notes():
    document = fidelity.parse(PATH)
    with GedcomReader(str(PATH)) as reader:
        members = [
            [member.name.format() for member in family.sub_tags("HUSB", "WIFE", "CHIL")]
            for family in reader.records0("FAM")
        ]
        notes = [next(reader.records0("INDI")).sub_tag_value("NOTE"), next(reader.records0("NOTE")).value]
    links = [
        [line.children[0].shown for line in family.children if line.linked] for family in nodes(document, "family")
    ]
    assert links == members
    assert set(notes) <= {node.shown for node in nodes(document, "value")}
