"""Documents of several files: which are matched by name, and which are pooled."""

import pytest
from support import summary

import fidelity

ONE, TWO = "# One\n\nThe first chapter is short.\n\n", "# Two\n\nThe second one is no longer.\n"
README = {"README.md": "Read these in order.\n"}


@pytest.mark.parametrize(
    ("seed", "candidate"),
    [
        ({"book.md": ONE + TWO}, {"a.md": ONE, "b.md": TWO}),
        ({"book.md": ONE + TWO}, {"start.md": ONE, "end.md": TWO}),
        ({"book.md": ONE + TWO}, {"book.md": ONE, "book-appendix.md": TWO}),
        ({"book.md": ONE + TWO}, {"book.md": ONE, "part2.md": TWO}),
        ({**README, "book.md": ONE + TWO}, {**README, "a.md": ONE, "b.md": TWO}),
        ({"a.md": ONE, "b.md": TWO}, {"part1.md": ONE, "part2.md": TWO}),
        ({"a.json": '{"x": 1}', "b.json": '{"x": 2}'}, {"a.yaml": "x: 1", "b.toml": "x = 2"}),
        ({"a.json": '{"x": 1}', "b.json": '{"x": 2}'}, {"out/a.json": '{"x": 1}', "out/b.json": '{"x": 2}'}),
        ({"a.json": '{"v": 1, "x": [1, 2]}'}, {"1.json": '{"v": 1, "x": [1]}', "2.json": '{"v": 1, "x": [2]}'}),
    ],
)
def test_the_same_content_in_other_files(seed, candidate):
    assert fidelity.score(seed, candidate).intact
    assert fidelity.score(candidate, seed).intact


PORT = '{"port": 80, "x": 1}'


@pytest.mark.parametrize(
    ("seed", "candidate"),
    [
        ({"a.json": '{"p": 1}', "b.json": '{"p": 2}'}, {"out/a.json": '{"p": 2}', "out/b.json": '{"p": 1}'}),
        ({"a.json": '{"p": 1}', "b.json": '{"p": 2}'}, {"c.json": '{"p": 2}', "d.json": '{"p": 1}'}),
        ({"book.md": ONE + TWO}, {"part1.md": TWO, "part2.md": ONE}),
        ({"a.json": PORT, "b.json": PORT}, {"c.json": PORT}),
        ({"a.json": PORT, "b.json": '{"port": 80, "y": 2}'}, {"c.json": PORT, "d.json": '{"y": 2}'}),
        ({"base.json": PORT, "live.json": '{"port": 80}'}, {"all.json": PORT}),
        ({"allow.json": '["ann", "bo"]', "deny.json": '["eve"]'}, {"allow.json": '["ann", "bo", "eve"]'}),
        ({"a.xml": '<r unit="kg"><a/><b/></r>'}, {"1.xml": '<r unit="kg"><a/></r>', "2.xml": "<r><b/></r>"}),
        ({"a.json": PORT}, {"a.json": "", "backup.json": PORT}),
        ({"a.json": PORT, ".env.example": "K=1"}, {"a.json": PORT, ".env.production": "K=1"}),
        ({"a.json": PORT, "v1.0/LICENSE": "Free"}, {"a.json": PORT, "v1.2/NOTICE": "Free"}),
        ({"a.md": ONE, "b.md": TWO}, {"a.md": ONE + "# Two\n", "b.md": TWO.removeprefix("# Two\n")}),
    ],
)
def test_content_in_the_wrong_file(seed, candidate):
    assert not fidelity.score(seed, candidate).intact


def test_the_rest_of_a_file_may_go_to_a_new_one_of_any_name():
    assert fidelity.score({"book.md": ONE + TWO}, {"book.md": ONE, "more.md": TWO}).intact


def test_a_copy_of_a_file_is_an_addition():
    report = fidelity.score({"a.json": PORT}, {"a.json": PORT, "b.json": PORT})
    assert (summary(report), report.score) == ([("b.json", "added", "critical")], 0.5)


def test_a_lost_file_is_one_deletion():
    assert summary(fidelity.score({"a.md": ONE, "b.md": TWO}, {"a.md": ONE})) == [("b.md", "deleted", "major")]


def test_files_that_keep_their_names_are_not_pooled():
    seed = {"test.json": '{"port": 1}', "live.json": '{"port": 2}'}
    report = fidelity.score(seed, {"test.json": '{"port": 2}', "live.json": '{"port": 1}'})
    assert [change.path for change in report.changes] == ["live.json > port", "test.json > port"]


def test_ordered_files_are_pooled_in_natural_order():
    paragraphs = [f"This is paragraph number {number}." for number in range(1, 13)]
    parts = {f"part{number}.txt": text for number, text in reversed(list(enumerate(paragraphs, 1)))}
    assert fidelity.score("\n\n".join(paragraphs), parts, "text").intact


@pytest.mark.parametrize("data", [b"%PDF\xe2\xe3\r\x89\x01\r\n\xff", b"\x01\0\r\0\x05\0\x07\0"])
def test_line_ends_count_in_a_binary_file(data):
    assert not fidelity.score({"a.json": PORT, "b": data}, {"a.json": PORT, "b": data.replace(b"\r", b"\n")}).intact


@pytest.mark.parametrize("names", [("a.txt.bak", "a.txt"), ("a.conf", "a.txt"), ("a.txt", "a.conf")])
def test_one_file_pairs_whatever_its_name(names):
    seed, candidate = ({name: "One two\nthree.\n"} for name in names)
    assert fidelity.score(seed, candidate).intact
    assert fidelity.score(seed, fidelity.parse(candidate)).intact


def test_a_backup_is_in_the_format_of_its_original():
    assert fidelity.parse({"a.yaml.orig": "a: 1"}).formats == {"a.yaml.orig": "yaml"}


@pytest.mark.parametrize("seed", [{"a.json": PORT, "b.json": PORT, "c.sh": "x"}, {"a.py": "x = 1", "__init__.py": ""}])
def test_an_empty_candidate_deletes_every_file(seed):
    assert fidelity.score(seed, "").deletion == fidelity.score(seed, dict.fromkeys(seed, "")).deletion == 1


def test_bare_text_stands_for_one_module_of_a_package():
    report = fidelity.score("x = 1\n", {"a.py": "x = 1\n", "b.py": "y = f(2)\n"}, "python")
    assert summary(report) == [("b.py", "added", "critical")]


def test_a_name_may_be_decomposed():
    assert fidelity.score({"caf\u00e9.py": "x = 1", "b.py": "y"}, {"cafe\u0301.py": "x = 1", "b.py": "y"}).intact
