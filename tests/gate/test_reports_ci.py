"""JUnit XML as `junitparser` reads it, and annotations as GitHub's runner does."""

import html
import json
import os
import re
from argparse import ArgumentParser
from collections import Counter
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pytest
from junitparser import Error, JUnitXml
from junitparser import Failure as JUnitFailure

import fidelity
from fidelity.cli import main
from fidelity.cli.output import add_output_flags, report_many
from fidelity.render.results import Failure, Result

SEED = "The fee is $40 a year.\n\nIt is due in May.\n"
EDITED = "The fee is $45 a year.\n\nIt is due in June.\n"
MIB = 1 << 20


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def run(capsys):
    def command(name, format_name, *flags, seed=SEED, candidate=EDITED, files=("seed.txt", "candidate.txt")):
        for file, text in zip(files, (seed, candidate), strict=True):
            Path(file).write_text(text, "utf-8")
        assert main([name, *files, "--format", format_name, *flags]) in (0, 1)
        return capsys.readouterr().out

    return command


def printed(results, format_name):
    parser = ArgumentParser()
    add_output_flags(parser)
    return "\n".join(report_many(results, parser.parse_args(["--format", format_name])))


def cases(output):
    xml = JUnitXml.fromstring(output.encode())
    stated = [(each.tests, each.failures, each.errors, each.skipped) for each in (xml, *xml)]
    xml.update_statistics()
    assert stated == [(each.tests, each.failures, each.errors, each.skipped) for each in (xml, *xml)]
    return [case for suite in xml for case in suite]


def annotations(output):
    """Each as its level, its properties and its message."""
    found = []
    for line in output.splitlines():
        if line.lstrip().startswith("::"):
            head, message = line.lstrip()[2:].split("::", 1)
            level, _, listed = head.partition(" ")
            properties = dict(each.split("=", 1) for each in listed.split(","))
            found.append((level, {name: unquote(value) for name, value in properties.items()}, unquote(message)))
    return found


def prices(count, more=0, word="costs"):
    return "".join(f"Item {n} of the list {word} exactly {n + 100 + more} euros today.\n\n" for n in range(count))


def test_each_violation_is_a_failing_case(run):
    found = cases(run("check", "junit"))
    assert [[type(each) for each in case.result] for case in found] == [[JUnitFailure]] * 2
    assert {case.classname for case in found} == {"candidate.txt"}
    assert all(case.result[0].message for case in found)
    assert "{+June+}" in "".join(case.result[0].text for case in found)


def test_all_is_well_in_one_passing_case(run):
    for output in (run("score", "junit", candidate=SEED), run("check", "junit", "--allow", '{"path": "*"}')):
        assert [case.is_passed for case in cases(output)] == [True]
    assert [case.is_passed for case in cases(printed([], "junit"))] == [True]


def test_what_could_not_be_compared_is_an_error():
    (case,) = cases(printed([Failure("a.txt", "past the limit")], "junit"))
    assert [(type(each), each.message, each.text) for each in case.result] == [(Error, *["past the limit"] * 2)]


def test_no_two_cases_share_a_name():
    twice = (fidelity.Violation(kind="threshold", message="Too low."),) * 2
    verdict = replace(fidelity.check(SEED, SEED, "text"), violations=twice)
    names = ("a", "a (2)", "a", "\x1b", "\\x1b")
    found = cases(printed([Result(name, verdict) for name in names], "junit"))
    assert len({(case.classname, case.name) for case in found}) == len(found) == 10


def test_characters_that_xml_forbids_are_spelled_out():
    odd = '\x00\x1b\x0b\ufffe\udce9]]><&"'
    verdict = fidelity.check('{"a": "b"}', json.dumps({"a": odd, odd: 1}), "json")
    found = cases(printed([Result(odd, verdict), Failure("b", odd)], "junit"))
    assert found[0].classname == found[-1].result[0].text == '\\x00\\x1b\\x0b\\ufffe\\udce9]]><&"'


def test_an_annotation_is_escaped_and_named_from_the_top_of_the_repository(run, monkeypatch):
    Path("books").mkdir()
    monkeypatch.chdir("books")
    name = "50%0A, a:b\n\xa0.txt"
    output = run(
        "check", "github", seed="One\n\nA rise of 5%0A.", candidate="One\n\nA rise of 6%0A.", files=("s.txt", name)
    )
    assert output.startswith(
        "::error file=books/50%250A%2C a%3Ab%0A\xa0.txt,line=3,endLine=3,title=critical corrupted%3A "
    )
    ((_, properties, message),) = annotations(output)
    assert properties["file"] == f"books/{name}"
    assert "\n  + A rise of {+6+}%0A." in message


def test_an_absolute_path_is_named_from_the_workspace(run, monkeypatch, tmp_path):
    Path(".git").rmdir()
    Path("sub").mkdir()
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    monkeypatch.chdir("sub")
    found = annotations(run("check", "github", files=("s.txt", os.path.abspath("c.txt"))))
    assert {properties["file"] for _, properties, _ in found} == {"sub/c.txt"}


def test_a_document_with_no_file_is_annotated_nowhere():
    found = annotations(printed([Result("-", fidelity.check(SEED, EDITED, "text"))], "github"))
    assert [list(properties) for _, properties, _ in found] == [["title"]] * 2


@pytest.mark.parametrize("gone", [0, 5, 9])
def test_a_deletion_is_annotated_where_it_is_missing(run, gone):
    entries = [f"2024-01-{n + 1:02} Shop {n}\n  Food  ${n + 1}\n  Cash\n" for n in range(10)]
    seed = "".join(entries).replace("\n2024", "\n" * 8 + "2024")
    candidate = "".join(entries[:gone] + entries[gone + 1 :])
    output = run("check", "github", seed=seed, candidate=candidate, files=("s.ledger", "c.ledger"))
    ((_, properties, _),) = annotations(output)
    assert properties["file"] == "c.ledger"
    assert abs(int(properties["line"]) - min(3 * gone + 1, 27)) <= 1


def test_a_deleted_file_has_no_line():
    seed = {"a.txt": SEED, "b.txt": "Something else altogether.\n"}
    ((_, properties, _),) = annotations(printed([Result(".", fidelity.check(seed, {"a.txt": SEED}))], "github"))
    assert (properties["file"], "line" in properties) == ("b.txt", False)


def test_the_worst_ten_are_annotated_and_the_rest_counted(run):
    candidate = prices(12, word="is") + prices(24, 500).removeprefix(prices(12, 500))
    *errors, rest = annotations(run("check", "github", seed=prices(24), candidate=candidate))
    assert [(level, properties["title"].split()[0]) for level, properties, _ in errors] == [("error", "critical")] * 10
    assert rest[0] == "notice"
    assert rest[2].startswith("14 more findings")
    levels = Counter(level for level, _, _ in annotations(run("score", "github", seed=prices(24), candidate=candidate)))
    assert levels == {"error": 10, "warning": 10, "notice": 1}


def test_one_document_does_not_crowd_out_another():
    big, small = (
        fidelity.check({name: prices(n)}, {name: prices(n, 500)}) for name, n in (("a.txt", 15), ("b.txt", 1))
    )
    found = annotations(printed([Result("a.txt", big), Result("b.txt", small), Failure("c.txt", "no")], "github"))
    assert [properties["file"] for _, properties, _ in found[:3]] == ["c.txt", "a.txt", "b.txt"]


@pytest.mark.parametrize("taken", [10, MIB - 400, MIB - 5])
def test_the_summary_is_appended_within_its_limit(run, monkeypatch, taken):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    Path("summary.md").write_bytes(b"x" * taken)
    run("check", "github")
    whole = Path("summary.md").read_bytes()
    assert whole.startswith(b"x" * taken)
    assert len(whole) <= MIB
    added = whole[taken:].decode()
    assert added.startswith("\n## `candidate.txt` — Failed: 2 violations") == (taken < MIB - 5)
    assert ("The rest is left out" in added) == (taken == MIB - 400)


def test_a_summary_that_cannot_be_written_is_only_a_warning(run, monkeypatch, capsys):
    run("check", "text")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "missing/summary.md")
    assert main(["check", "seed.txt", "seed.txt", "--format", "github"]) == 0
    assert "warning: cannot append to the job summary" in capsys.readouterr().err


COMMANDS = "one\n::stop-commands::x\n \t::warning::y\nsee ##[warning]z\r::warning::w\n"


def obeyed(output):
    lines = (line.lstrip() for line in output.splitlines())
    return [line for line in lines if "##[" in line or re.match("::(warning|stop-commands)::", line)]


@pytest.mark.parametrize("format_name", ["text", "json", "markdown", "html", "junit", "github", "feedback"])
def test_no_text_becomes_a_workflow_command(run, monkeypatch, format_name):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    said = fidelity.Violation(kind="validator", message=COMMANDS.replace("\r", "\n"))
    verdict = replace(fidelity.check(SEED, COMMANDS, "text"), violations=(said,))
    outputs = [run(command, format_name, seed="one\n", candidate=COMMANDS) for command in ("score", "check")]
    outputs.append(printed([Result(COMMANDS, verdict), Failure("::warning::v", COMMANDS)], format_name))
    assert "stop-commands" in outputs[-1]
    assert [obeyed(output) for output in outputs] == [[], [], []]


def test_data_loses_nothing_by_that(run, monkeypatch):
    pair = {"seed": "one\n", "candidate": COMMANDS}
    assert "##[warning]" in run("score", "text", **pair)
    plain = run("score", "json", **pair)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert json.loads(run("score", "json", **pair)) == json.loads(plain)
    assert "##[warning]" in html.unescape(run("score", "html", **pair))
    assert "##[warning]" in "".join(case.result[0].text for case in cases(run("score", "junit", **pair)))
