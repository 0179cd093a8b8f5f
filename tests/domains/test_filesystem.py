"""Listings of files, in the layouts that tree 2.1, GNU find, GNU ls and git print."""

import pytest
from support import FIXTURES, assert_intact, codes, edited, only_change, summary

import fidelity

ORCHARD = (FIXTURES / "filesystem/orchard.txt").read_text()
README = (FIXTURES / "filesystem/readme.txt").read_text()
STATION = (FIXTURES / "filesystem/station.txt").read_text()

TREE = """\
.
├── empty
├── my docs
│   └── café.md
├── run.sh
└── src
    ├── main.py
    └── util
        ├── a.py
        └── b.py

5 directories, 5 files
"""
FIND = ".\n./src\n./src/util\n./src/util/b.py\n./src/util/a.py\n./src/main.py\n./run.sh\n./empty\n./my docs\n"
FIND += "./my docs/café.md\n"
NAMES = {
    "tree": TREE,
    "ascii": TREE.replace("├──", "|--").replace("└──", "`--").replace("│", "|").replace("é", "\\303\\251"),
    "tree -F": TREE.replace("src", "src/").replace("empty", "empty/").replace(".sh", ".sh*"),
    "tree -f": ".\n├── ./empty\n├── ./my docs\n│   └── ./my docs/café.md\n├── ./run.sh\n└── ./src\n"
    "    ├── ./src/main.py\n    └── ./src/util\n        ├── ./src/util/a.py\n        └── ./src/util/b.py\n",
    "windows": ".\n|   run.sh\n|\n+---empty\n+---my docs\n|       café.md\n|\n\\---src\n    |   main.py\n    |\n"
    "    \\---util\n            a.py\n            b.py\n",
    "indented": "empty\nmy docs/\n  café.md\nrun.sh\nsrc/\n  main.py\n  util/\n    a.py\n    b.py\n",
    "find": FIND,
    "no directories": "empty\nmy docs/café.md\nrun.sh\nsrc/main.py\nsrc/util/a.py\nsrc/util/b.py\n",
    "ls -R": ".:\nempty\nmy docs\nrun.sh\nsrc\n\n./empty:\n\n./my docs:\ncafé.md\n\n./src:\nmain.py\nutil\n\n"
    "./src/util:\na.py\nb.py\n",
    "ls -RC": ".:\n empty  'my docs'   run.sh   src\n\n./empty:\n\n'./my docs':\ncafé.md\n\n./src:\nmain.py  util\n\n"
    "./src/util:\na.py  b.py\n",
}
MANIFEST = "040000 - bin\n100755 5000 bin/run\n100644 12 bin/a b\n"
SIZED = {
    "tree": ".\n└── [drwxr-xr-x        4096]  bin\n    ├── [-rw-r--r--          12]  a b\n"
    "    └── [-rwxr-xr-x        5000]  run\n",
    "git": '040000 tree 5d1f0c2       -\tbin\n100644 blob 77aa01e      12\t"bin/a b"\n'
    "100755 blob 0be4f19    5000\tbin/run\n",
    "ls -lR": ".:\ntotal 4\ndrwxr-xr-x 2 ann ann 4096 May  1 10:00 bin\n\n./bin:\ntotal 12\n"
    "-rw-r--r-- 1 ann ann   12 May  1 10:00 a b\n-rwxr-xr-x 1 ann ann 5000 May  1 10:00 run\n",
    "find -ls": "  70  4 drwxr-xr-x 3 ann ann 4096 May  1 10:00 .\n"
    "  71  4 drwxr-xr-x 2 ann ann 4096 May  1 10:00 ./bin\n"
    "  72  4 -rw-r--r-- 1 ann ann 12 May  1 10:00 ./bin/a\\ b\n"
    "  73  8 -rwxr-xr-x 1 ann ann 5000 May  1 10:00 ./bin/run\n",
}


def score(seed, candidate):
    return fidelity.score(seed, candidate, "filesystem")


@pytest.mark.parametrize("layout", NAMES)
def test_one_layout_is_as_good_as_another(layout):
    for seed in (TREE, FIND):
        assert_intact(seed, NAMES[layout], "filesystem")
        report = score(seed, edited(NAMES[layout], "café" if layout != "ascii" else "caf\\303\\251", "tea"))
        assert summary(report) == [("my docs > café.md > name", "corrupted", "critical")]


@pytest.mark.parametrize("layout", SIZED)
def test_modes_and_sizes_are_compared_between_layouts(layout):
    assert score(MANIFEST, SIZED[layout]).intact
    assert summary(score(edited(MANIFEST, "5000", "5001"), SIZED[layout])) == [
        ("bin > run > size", "corrupted", "critical")
    ]
    assert only_change(edited(MANIFEST, "100755", "104755"), SIZED[layout], "filesystem").path == "bin > run > mode"


def test_bookkeeping_counts_only_within_a_layout():
    assert_intact(SIZED["ls -lR"], SIZED["find -ls"], "filesystem")
    assert {"inode", "blocks"} <= set(score(SIZED["ls -lR"], SIZED["find -ls"]).not_compared)
    assert only_change(STATION, edited(STATION, "total 28", "total 32"), "filesystem").severity == "minor"


@pytest.mark.parametrize(
    ("seed", "candidate", "lost"),
    [
        (MANIFEST, "040000 bin\n100755 bin/run\n100644 bin/a b\n", ["size"]),
        (MANIFEST, "bin\nbin/run\nbin/a b\n", ["mode", "size"]),
        (SIZED["tree"], ".\n└── bin\n    ├── a b\n    └── run\n", ["mode", "size"]),
        (SIZED["ls -lR"], MANIFEST, ["owner", "group", "modified"]),
        (SIZED["tree"], SIZED["tree"].replace("5000", "4.9K"), ["exact sizes"]),
    ],
)
def test_a_lost_column_is_one_deletion_in_any_layout(seed, candidate, lost):
    assert [(change.path, change.kind) for change in score(seed, candidate).changes] == [(c, "deleted") for c in lost]


def test_a_gained_column_is_an_addition_unless_the_layout_is_another():
    plain = ".\n└── bin\n    ├── a b\n    └── run\n"
    assert {change.kind for change in score(plain, SIZED["tree"]).changes} == {"added"}
    report = score(plain, MANIFEST)
    assert (report.intact, report.not_compared) == (True, ("mode", "size", "type"))


def test_a_rounded_size_holds_the_exact_ones_near_it():
    rounded = SIZED["tree"].replace("5000", "4.9K")
    assert score(rounded, MANIFEST).intact
    assert only_change(rounded, edited(MANIFEST, "5000", "5300"), "filesystem").path == "bin > run > size"
    assert only_change(rounded, edited(rounded, "4.9K", "4.8K"), "filesystem").path == "bin > run > size"


@pytest.mark.parametrize(
    ("seed", "old", "new", "expected"),
    [
        (README, "api/\n", "service/\n", ("ferry > api > name", "corrupted", "critical")),
        (README, "-> deploy/live", "-> deploy/test", ("ferry > config > target", "corrupted", "critical")),
        (README, "twice a year", "once a year", ("ferry > api > openapi.yaml > comment", "corrupted", "minor")),
        (README, "drafts/ ", "drafts  ", ("ferry > docs > drafts > type", "corrupted", "critical")),
        (README, "│   └── style.css", "├── style.css", ("ferry > web > style.css", "moved", "critical")),
        (README, "├── web/\n│   ├── [route].tsx\n│   └── style.css\n", "", ("ferry > web", "deleted", "critical")),
        (ORCHARD, "bin/prune.sh", "tests/prune.sh", ("bin > prune.sh", "moved", "critical")),
        (ORCHARD, "100600", "100644", ("orchard > station.key > mode", "corrupted", "critical")),
        (ORCHARD, "88213", "88231", ("assets > apple varieties.png > size", "corrupted", "critical")),
        (ORCHARD, "040000        - bin\n", "", ("bin > mode", "deleted", "critical")),
        (FIND, "./src/util\n", "", ("src > util > own line", "deleted", "minor")),
        (FIND, "./my docs/café.md\n", "", ("my docs > café.md", "deleted", "critical")),
        (NAMES["ls -R"], "./empty:\n\n", "", ("empty > type", "corrupted", "critical")),
        (STATION, "-rwsr-xr-x", "-rwxr-xr-x", ("/ > srv > station > bin > calibrate > mode", "corrupted", "critical")),
    ],
)
def test_one_edit_is_one_change(seed, old, new, expected):
    assert summary(score(seed, edited(seed, old, new))) == [expected]


def test_a_directory_renamed_in_every_path_is_one_change():
    assert only_change(ORCHARD, ORCHARD.replace(" assets", " media"), "filesystem").path == "assets > name"


def test_paths_above_the_root_are_compared_between_layouts():
    assert only_change("../a/b\n", "../a\n└── c\n", "filesystem").path == ".. > a > b > name"


def test_a_file_is_no_empty_directory():
    change = only_change(".\n├── a\n└── logs/\n", "100644 1 a\n100644 0 logs\n", "filesystem")
    assert (change.path, change.before, change.after) == ("logs > type", "directory", "file")


def test_order_is_free_and_a_repeat_is_an_addition():
    lines = [line for line in ORCHARD.splitlines(keepends=True) if line[0].isdigit()]
    assert_intact("".join(lines), "".join(reversed(lines)), "filesystem")
    assert summary(score("".join(lines), "".join([*lines, lines[-2]]))) == [
        ("tests > test_grafting.py #2", "added", "critical")
    ]


def test_a_listing_may_be_split_inside_a_directory():
    lines = [line for line in ORCHARD.splitlines(keepends=True) if line[0].isdigit()]
    whole, parts = {"all.txt": "".join(lines)}, {"1.txt": "".join(lines[::2]), "2.txt": "".join(lines[1::2])}
    assert_intact(whole, parts, "filesystem")
    parts["2.txt"] = edited(parts["2.txt"], "318007", "318008")
    change = only_change(whole, parts, "filesystem")
    assert (change.path, change.candidate.file, change.candidate.line) == ("assets > maps > v3.json > size", "2.txt", 7)


@pytest.mark.parametrize(
    ("summary_line", "found"),
    [
        ("", []),
        ("4 directories, 5 files", []),
        ("5 directories, 7 files", ["wrong-count"]),
        ("2 directories, 7 files", ["wrong-count"]),
    ],
)
def test_the_summary_is_checked_and_not_compared(summary_line, found):
    report = score(TREE, edited(TREE, "5 directories, 5 files", summary_line))
    assert (summary(report), codes(report)) == ([], found)


def test_a_broken_line_costs_only_itself():
    report = score(ORCHARD, edited(ORCHARD, "100644     7730", "1o0644     7730"))
    assert codes(report) == ["syntax"]
    assert {(change.seed or change.candidate).line for change in report.changes} == {25}


def test_a_path_past_the_depth_limit_is_refused():
    assert codes(score(FIND, "a/" * 5000)) == ["limit"]


@pytest.mark.parametrize(
    "text", [ORCHARD, README, STATION, TREE, FIND, NAMES["ls -R"], SIZED["git"], SIZED["find -ls"]]
)
def test_detection(text):
    assert fidelity.parse({"files.txt": text}).domain == fidelity.parse(text).domain == "filesystem"


@pytest.mark.parametrize(
    "text",
    [
        "Dear all,\nthe tree is:\n" + TREE,
        "# Layout\n\n```\n" + TREE + "```\n",
        "Shopping:\nmilk\neggs\n\nChores:\nsweep\n",
        "01/02/2024\n01/03/2024\n01/04/2024\n01/05/2024\n",
        "┌───┬───┐\n│ a │ b │\n├───┼───┤\n",
    ],
)
def test_other_text_is_not_claimed(text):
    assert fidelity.parse({"notes.txt": text}).domain == "text"


@pytest.mark.parametrize("layout", ["tree", "find", "no directories", "ls -R"])
@pytest.mark.parametrize(
    "reply",
    ["Here is the listing:\n\n{}\nLet me know if it helps.\n", "Sure, here it is:\n```\n{}```\nI kept src/a.\n"],
)
def test_prose_round_a_listing_is_no_entry(layout, reply):
    report = score(NAMES[layout], reply.format(NAMES[layout]))
    assert {(change.path[:8], change.kind, change.severity) for change in report.changes} == {
        ("unparsed", "added", "major")
    }
    assert set(codes(report)) == {"syntax"}


def test_a_name_may_read_like_a_sentence():
    seed = "Copy of my files:\nWhat is this?\nold\n\nCopy of my files/old:\nx\n"
    assert_intact(seed, "Copy of my files/What is this?\nCopy of my files/old/x\n", "filesystem")


@pytest.mark.parametrize(
    ("seed", "candidate", "path"),
    [
        (MANIFEST, edited(MANIFEST, "run", "run/"), "bin > run > type"),
        (SIZED["ls -lR"], edited(SIZED["ls -lR"], " run", " run/"), "bin > run > type"),
        (".\n├── logs/\n└── src\n    └── a\n", ".\n├── logs\n└── src/\n    └── a\n", "logs > type"),
        (".\n├── a\n└── b\n", ".\n├── a\n├── .\n└── b\n", "."),
    ],
)
def test_a_slash_or_a_dot_can_be_damage(seed, candidate, path):
    assert only_change(seed, candidate, "filesystem").path == path


def test_a_manifest_may_have_tabs():
    assert_intact(MANIFEST, "040000\t-\tbin\n100755\t5000\tbin/run\n100644\t12\tbin/a b\n", "filesystem")


def test_both_ways_of_reading_a_manifest_give_one_tree():
    (plain,), (tabbed,) = (
        fidelity.parse(text, "filesystem").roots.values() for text in (MANIFEST, MANIFEST.replace(" b", "\tb", 3))
    )
    assert (plain.digest, plain.weight) == (tabbed.digest, tabbed.weight)


@pytest.mark.parametrize(
    ("more", "path", "line"),
    [
        ("100644 12 bin/a b\n", "bin > a b #2", 5),
        ("# late\n100644 1 bin/c\n", "bin > c", 6),
        ("040000 - bin\n", "bin #2", 5),
    ],
)
def test_a_directory_taken_from_the_seed_can_still_grow(more, path, line):
    report = score("100644 1 a\n" + MANIFEST, "100644    1 a\n" + MANIFEST + more)
    assert [(c.path, c.candidate.line) for c in report.changes if c.severity == "critical"] == [(path, line)]


@pytest.mark.parametrize(
    "text",
    [
        "./libs/core\n./libs/web\nflask==3.0\nrequests\n",
        "N/A,3,a.b\nN/A,5,c.d\nyes,7,e\nno,8,f\n",
        "N/A\nN/A\nyes\nno\n",
        "Europe/Paris\nEurope/Rome\nAsia/Tokyo\nUTC\n",
        "text/html\ntext/plain\nimage/png\nimage/gif\n",
        "100231 12 Smith\n100232 40 Jones\n",
        "| a | b |\n|-- |-- |\n| 1 | 2 |\n",
    ],
)
def test_lists_and_tables_are_not_claimed(text):
    assert fidelity.parse({"notes.txt": text}).domain == "text"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("./a\n./b/x\n./c/y\n./c/d/z\n", ".:\na  b  c\n\n./b:\nx\n\n./c:\nd  y\n\n./c/d:\nz\n"),
        ("./README\n./run.sh\n./src/x\n", ".:\nREADME\trun.sh\tsrc\n\n./src:\nx\n"),
        (".:\na\ns\n\n./s:\nx\n", ".:\n.\n..\na\ns\n\n./s:\n.\n..\nx\n"),
        (".\n├── a\n└── s\n    └── x\n", ".\n./a\n./s\n./s/x\n\n2 directories, 2 files\n"),
    ],
    ids=["ls -RC", "ls -RC with tabs", "ls -Ra", "tree -fi"],
)
def test_small_listings_with_other_flags(first, second):
    assert_intact(first, second, "filesystem")


def test_entries_may_be_sorted_under_their_heading():
    assert_intact("a/x.py\n# Guides\nb/y.md\nb/z.md\n", "a/x.py\n# Guides\nb/z.md\nb/y.md\n", "filesystem")
