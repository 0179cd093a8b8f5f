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
        ({"book.md": ONE + TWO}, {"book.md": ONE, "more.md": TWO}),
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
        ({"a.json": PORT, "b.json": PORT}, {"c.json": PORT}),
        ({"a.json": PORT, "b.json": '{"port": 80, "y": 2}'}, {"c.json": PORT, "d.json": '{"y": 2}'}),
        ({"a.json": PORT}, {"a.json": "", "backup.json": PORT}),
        ({"a.json": PORT, ".env.example": "K=1"}, {"a.json": PORT, ".env.production": "K=1"}),
        ({"a.json": PORT, "v1.0/LICENSE": "Free"}, {"a.json": PORT, "v1.2/NOTICE": "Free"}),
        ({"a.md": ONE, "b.md": TWO}, {"a.md": ONE + "# Two\n", "b.md": TWO.removeprefix("# Two\n")}),
    ],
)
def test_content_in_the_wrong_file(seed, candidate):
    assert not fidelity.score(seed, candidate).intact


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
