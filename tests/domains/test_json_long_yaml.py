"""A long YAML document is read in runs of entries. That must not show in any result."""

import json

import pytest
import yaml

import fidelity

ENTRIES = "".join(f"  host{number}:\n    port: {8000 + number}\n    role: worker\n" for number in range(120))
LONG = f"title: Hosts\nhosts:\n{ENTRIES}owner: nobody\n"
LINES = "".join(f"line{number}: of one value,\n" for number in range(120))


def score(seed, candidate, name="a.yaml"):
    return fidelity.score({"a.yaml": seed}, {name: candidate}, "json")


@pytest.mark.parametrize(
    "text",
    [
        LONG,
        f"# Hosts\n---\n{LONG}",
        f'first: 1\nquoted: "\n{LINES}"\nlast: 2\n',
        f"first: 1\nflow: {{\n{LINES}}}\nlast: 2\n",
        f"base: &base\n  port: 1\n{LONG}other:\n  <<: *base\n",
        f"kept: |+\n  text\n\n\nhosts:\n{ENTRIES}",
        f"'200':\n{ENTRIES}",
        "hosts:\n" + "- name: a\n  port: 1\n" * 150 + "last: 2\n",
    ],
    ids=["plain", "marker", "quoted", "flow", "merge", "kept", "quoted key", "items"],
)
def test_a_long_document_reads_as_pyyaml_reads_it(text):
    report = score(text, json.dumps(yaml.safe_load(text)), "a.json")
    assert not report.problems
    assert [change.before for change in report.changes if change.severity != "minor"] == []


def test_a_change_is_located_after_the_text_has_shifted():
    candidate = "\n\n" + LONG.replace("port: 8100", "port: 9")
    (change,) = score(LONG, candidate).changes
    assert (change.path, change.seed.line, change.candidate.line) == ("hosts > host100 > port", 304, 306)


def test_a_comment_among_unchanged_entries_is_located_in_each_document():
    seed = LONG.replace("  host60:", "  # The spare.\n  host60:")
    assert score(seed, seed.replace("title: Hosts", "\n\ntitle:   Hosts")).intact
    (change,) = score(seed, LONG).changes
    assert (change.kind, change.seed.line) == ("deleted", 183)


def test_a_key_repeated_far_from_the_first_is_a_problem():
    report = score(LONG, LONG.replace("host119:", "host0:"))
    assert [problem.code for problem in report.problems] == ["repeated-key"]


def test_a_stray_indentation_is_a_problem():
    report = score(LONG, LONG.replace("  host60:", " host60:"))
    assert "syntax" in [problem.code for problem in report.problems]
