"""The text, Markdown and JSON of a verdict, and the files that `--report` writes."""

import html
import io
import json
import os
import sys
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from markdown_it import MarkdownIt
from referencing import Registry, Resource
from support import ROOT

import fidelity
from fidelity.cli import main
from fidelity.cli.flags import UsageError
from fidelity.cli.output import add_output_flags, report_many, report_one
from fidelity.render.results import Failure, Result

SEED = "The fee is $40 a year.\n\nIt is due in May.\n"
EDITED = "The fee is $45 a year.\n\nIt is due in June.\n"
FEE = {"before": "$40", "after": "$45"}
CHECK = ("check", "seed.txt", "candidate.txt")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)

    def command(*arguments, seed=SEED, candidate=EDITED):
        Path("seed.txt").write_text(seed, "utf-8")
        Path("candidate.txt").write_text(candidate, "utf-8")
        return main(arguments), *capsys.readouterr()

    return command


def printed(results, *flags):
    parser = ArgumentParser()
    add_output_flags(parser)
    report = report_many if isinstance(results, list) else report_one
    return "\n".join(report(results, parser.parse_args(flags)))


def several():
    return [
        Result("same.txt", fidelity.check(SEED, SEED, "text")),
        Result("fine.txt", fidelity.check(SEED, EDITED, "text", allow=[{"path": "*"}]), note="renamed from f.txt"),
        Result("bad.txt", fidelity.check(SEED, EDITED, "text", allow=[FEE])),
        Failure("huge.txt", "past the limit"),
    ]


def validator(pointer=""):
    schemas = {path.name: json.loads(path.read_text("utf-8")) for path in (ROOT / "fidelity").glob("*.schema.json")}
    Draft202012Validator.check_schema(schemas["verdict.schema.json"])
    registry = Registry().with_resources((name, Resource.from_contents(each)) for name, each in schemas.items())
    return Draft202012Validator({"$ref": f"verdict.schema.json{pointer}"}, registry=registry)


def test_violations_come_before_what_was_permitted(run):
    status, output, _ = run(*CHECK, "--allow", json.dumps(FEE))
    head, violation, permitted, signature = output.split("\n\n")
    assert status == 1
    assert head.startswith("Failed: 1 violation, 1 permitted change\nscore 81.82%, retention 81.82%")
    assert violation.splitlines()[1:] == ["  - It is due in [-May-].", "  + It is due in {+June+}."]
    assert permitted == 'Permitted:\n  corrupted  candidate.txt:1  paragraph 1 > word 4  "$40" → "$45"'
    assert signature == "fidelity:1|domain:text\n"


@pytest.mark.parametrize(
    ("candidate", "headline"), [(SEED, "Passed: no changes"), (EDITED, "Passed: 2 permitted changes")]
)
def test_a_pass(run, candidate, headline):
    status, output, _ = run(*CHECK, "--allow", '{"path": "*"}', candidate=candidate)
    assert (status, output.splitlines()[0]) == (0, headline)
    assert run(*CHECK, "--allow", '{"path": "*"}', "--format", "feedback", candidate=candidate) == (0, "", "")


@pytest.mark.parametrize("format_name", ["text", "markdown", "junit", "github"])
def test_the_part_of_a_change_that_was_not_permitted_is_named(run, format_name):
    pair = {"seed": "We sold 40 50 in all.\n", "candidate": "We sold 45 55 in all.\n"}
    output = run(*CHECK, "--allow", '{"before": "40", "after": "45"}', "--format", format_name, **pair)[1]
    assert "“50” was changed to “55”" in output.partition("at fault: ")[2]


def test_an_edit_that_was_not_made_fails_an_intact_document():
    verdict = fidelity.check(SEED, SEED, "text", expect=[FEE])
    output = printed([Result("a.txt", verdict)])
    assert output.startswith("== a.txt ==\nFailed: 1 violation\n")
    assert f"\nmissing  {verdict.violations[0].message}\n" in output


def test_a_permitted_problem_is_told():
    seed = "2024-01-01 Tea\n  Food  $1\n  Cash  $-1\n"
    verdict = fidelity.check(
        seed, seed.replace("$1", "$2"), "ledger", allow=[{"path": "*"}, {"code": "unbalanced-transaction"}]
    )
    for format_name in ("text", "markdown"):
        output = printed(Result("a.ledger", verdict), "--format", format_name)
        assert "Passed: 1 permitted change, 1 permitted problem" in output
        assert "unbalanced" in output.partition("Permitted")[2]


def test_feedback_is_the_verdicts(run):
    output = run(*CHECK, "--format", "feedback")[1]
    assert output == fidelity.check(Path("seed.txt"), Path("candidate.txt")).feedback() + "\n"


@pytest.mark.parametrize("format_name", ["text", "markdown"])
def test_a_long_list_is_summed_up(run, format_name):
    seed, candidate = ("".join(f"Item {n} costs {n + more} euros.\n\n" for n in range(25)) for more in (100, 500))
    short, whole = (
        run(*CHECK, "--format", format_name, *flags, seed=seed, candidate=candidate)[1] for flags in ([], ["--all"])
    )
    assert "… and 5 more violations (5 critical corrupted)." in short
    assert (short.count("candidate.txt:"), whole.count("candidate.txt:")) == (20, 25)


def test_a_validators_output_stays_text():
    said = "The validator failed:\n```\n# heading\n\n<script>alert(1)</script> @someone\n::error::x"
    verdict = fidelity.check(SEED, SEED, "text")
    result = Result("a.txt", replace(verdict, violations=(fidelity.Violation(kind="validator", message=said),)))
    assert "validator  The validator failed:\n  | ```\n  | # heading\n  |\n" in printed(result)
    tokens = MarkdownIt().parse(printed(result, "--format", "markdown"))
    (block,) = (token.content for token in tokens if token.type == "code_block")
    assert block.startswith("```\n# heading\n\n<script>alert(1)</script> @someone\n")
    assert not [token for token in tokens if token.type in ("html_block", "fence")]


@pytest.mark.parametrize("format_name", ["text", "markdown"])
def test_many_have_a_section_for_each_that_is_not_intact(format_name):
    output = printed(several(), "--format", format_name)
    assert output.count("4 documents: 1 failed, 1 could not be compared, 2 passed") == 1
    assert "same.txt" not in output
    for part in ("fine.txt (renamed from f.txt)", "bad.txt", "Failed: 1 violation", "huge.txt", "past the limit"):
        assert part in output


def test_many_may_be_none():
    assert printed([]) == "No documents to compare"
    assert json.loads(printed([], "--format", "json")) == {"results_version": 1, "passed": True, "results": []}


def test_the_feedback_of_many_names_each_that_failed():
    results = several()
    expected = f"In bad.txt:\n{results[2].verdict.feedback()}\n\nhuge.txt could not be compared: past the limit"
    assert printed(results, "--format", "feedback") == expected


def test_json_keeps_its_schema(run):
    data = json.loads(run(*CHECK, "--format", "json", "--allow", json.dumps(FEE))[1])
    assert data == fidelity.check(Path("seed.txt"), Path("candidate.txt"), allow=[FEE]).to_dict()
    validator().validate(data)
    for wrong in ({"passed": True}, {"verdict_version": 2}, {"report": {**data["report"], "score": 2}}):
        assert not validator().is_valid({**data, **wrong})


def test_the_json_of_many_keeps_its_schema():
    data = json.loads(printed(several(), "--format", "json"))
    validator("#/$defs/results").validate(data)
    assert [each["verdict"] and each["verdict"]["passed"] for each in data["results"]] == [True, True, False, None]
    data["results"][0]["verdict"]["report"] = {}
    assert not validator("#/$defs/results").is_valid(data)


def test_a_document_that_could_not_be_compared_is_no_pass():
    same, *_, huge = several()
    assert json.loads(printed([same, huge], "--format", "json"))["passed"] is False


def test_each_file_holds_what_its_format_prints(run):
    formats = ("text", "json", "markdown", "html", "junit", "github", "feedback")
    candidate = EDITED.replace("June", "六月")
    status, output, _ = run(*CHECK, *(f"--report={name}=a=b.{name}" for name in formats), candidate=candidate)
    assert (status, output) == run(*CHECK, candidate=candidate)[:2]
    for name in formats:
        assert Path(f"a=b.{name}").read_bytes().decode() == run(*CHECK, "--format", name, candidate=candidate)[1]


@pytest.mark.parametrize("format_name", ["html", "junit", "github"])
def test_markup_is_utf_8_in_any_locale(run, monkeypatch, format_name):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr(sys, "stdout", stream)
    run(*CHECK, "--format", format_name, candidate=SEED.replace("May", "été"))
    assert "été" in html.unescape(stream.buffer.getvalue().decode("utf-8"))


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        ("xml=a.xml", "FORMAT of text, json"),
        ("junit", "FORMAT=FILE"),
        ("junit=", "FORMAT=FILE"),
        ("junit=-", "--format junit"),
        ("junit=.", "is a folder"),
        ("junit=out/a.xml", "there is no folder out"),
    ],
)
def test_a_bad_report_is_refused_before_the_documents_are_read(run, report, cause):
    status, output, errors = run("score", "missing.txt", "candidate.txt", "--report", report)
    assert (status, output) == (2, "")
    assert cause in errors


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
@pytest.mark.parametrize("document", ["seed.txt", "candidate.txt"])
def test_a_report_never_overwrites_a_document(run, document, link):
    run(*CHECK)
    if link:
        link(document, "alias")
    status, _, errors = run(*CHECK, "--report=json=first.json", f"--report=json=./{'alias' if link else document}")
    assert (status, "would overwrite" in errors) == (2, True)
    assert [Path(name).read_text("utf-8") for name in CHECK[1:]] == [SEED, EDITED]
    assert not Path("first.json").exists()


def test_nor_a_file_in_a_folder_under_comparison(run):
    for folder in ("old", "new"):
        Path(folder, "part").mkdir(parents=True)
        Path(folder, "part", "a.txt").write_text(SEED, "utf-8")
    assert run("score", "old", "new", "--report", "html=new/part/a.txt")[0] == 2
    assert Path("new/part/a.txt").read_text("utf-8") == SEED


def test_nor_one_of_many(run):
    Path("bad.txt").write_text(EDITED, "utf-8")
    with pytest.raises(UsageError, match="would overwrite"):
        printed(several(), "--report", "text=bad.txt")


def test_an_old_report_is_replaced_but_two_do_not_share_a_file(run):
    Path("out").write_text("stale " * 9999, "utf-8")
    run(*CHECK, "--report", "json=out")
    assert json.loads(Path("out").read_text("utf-8"))["passed"] is False
    assert "two reports" in run(*CHECK, "--report", "json=new", "--report", "junit=./new")[2]
