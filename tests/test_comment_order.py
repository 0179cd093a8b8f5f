"""The lines of one comment keep their order, even among records that need not."""

import pytest
from support import assert_intact, only_change

RECORDS = {
    "infra": ("#", "a = 1\n", "b = 2\n"),
    "dns": (";", "a.example. 60 IN A 192.0.2.1\n", "b.example. 60 IN A 192.0.2.2\n"),
    "dbschema": ("--", "CREATE TABLE a (x int);\n", "CREATE TABLE b (y int);\n"),
    "json": ("#", "a: 1\n", "b: 2\n"),
}


def written(domain, *parts):
    """Lines of comment, with a number for each record."""
    marker, *records = RECORDS[domain]
    text = "".join(records[part] if isinstance(part, int) else f"{marker} {part}\n" for part in parts)
    return {"data.yaml": text} if domain == "json" else text


@pytest.mark.parametrize("domain", RECORDS)
def test_lines_that_changed_places(domain):
    seed = written(domain, 0, "stop the server", "copy the disk", "start it again", 1)
    change = only_change(seed, written(domain, 0, "copy the disk", "start it again", "stop the server", 1), domain)
    assert (change.path, change.kind, change.severity) == ('comment "stop the server"', "moved", "minor")
    assert (change.seed.line, change.candidate.line) == (2, 4)


@pytest.mark.parametrize("domain", RECORDS)
def test_comments_that_changed_places_with_their_records(domain):
    assert_intact(written(domain, "one", "two", 0, "three", 1), written(domain, "three", 1, "one", "two", 0), domain)


@pytest.mark.parametrize("layout", ["# {}\n#\n# {}\na = 1", "/* {}\n\n{} */\na = 1"])
def test_paragraphs_that_changed_places(layout):
    seed, candidate = layout.format("one", "two"), layout.format("two", "one")
    assert only_change(seed, candidate, "infra").kind == "moved"


def test_one_of_two_like_comments():
    seed = written("infra", "one", "two", 0, "one", "two", 1)
    assert only_change(seed, written("infra", "one", "two", 0, "two", "one", 1), "infra").seed.line in (4, 5)
