"""Thresholds, validators, policy files, and `fidelity check`."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import fidelity
from fidelity.cli import main

ANY = [{"path": "*"}]
TEN = json.dumps(dict.fromkeys("abcdefghij", 1))
NINE = json.dumps(dict.fromkeys("abcdefghi", 1))


def messages(*pair, **settings):
    return [violation.message for violation in fidelity.check(*pair, **settings).violations]


def python(code, *words):
    return [sys.executable, "-Sc", code, *words]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"alow": []}, "unknown key 'alow' in the keywords; did you mean allow?"),
        ({"allow": [{"befor": "1"}]}, "unknown key 'befor' in allow rule 1; did you mean before?"),
        ({"allow": {"kind": "added"}}, "allow must be a list"),
        ({"allow": [{}]}, "allow rule 1 must be a mapping with some of"),
        ({"expect": ["added"]}, "expect rule 1 must be a mapping"),
        ({"allow": [{"kind": "changed"}]}, "one or a list of deleted, corrupted, added, moved"),
        ({"allow": [{"severity": []}]}, "severity in allow rule 1"),
        ({"allow": [{"path": None}]}, "path in allow rule 1 must be text"),
        ({"allow": [{"count": True}]}, "whole number"),
        ({"expect": [{"kind": "added", "count": None}]}, "whole number"),
        ({"allow": [{"before": [1]}]}, "must be text, a number or a date"),
        ({"allow": [{"code": "syntax", "kind": "added"}]}, "is for a problem, which has no kind"),
        ({"min_score": 98}, "min_score must be a share, from 0 to 1"),
        ({"min_score": "0.9"}, "not the text '0.9'"),
        ({"max_deletion": float("nan")}, "max_deletion must be a share"),
        ({"validators": [5]}, "validator 1 must be a function, or a command"),
        ({"validators": [{"command": "true", "time": 1}]}, "did you mean timeout?"),
        ({"validators": [{"command": "true", "timeout": 0}]}, "more than 0"),
        ({"validators": ["no-such-program"]}, "cannot start the validator no-such-program"),
        ({"validators": ["true && false"]}, "validator 1 has '&', and runs with no shell"),
        ({"validators": ["cat '{path}'|false"]}, "has '|'"),
        ({"validators": ["true\nfalse"]}, "has '\\n'"),
        ({"validators": [["true", "\0"]]}, "cannot start the validator"),
        ({"policy": {"version": "1"}}, "must be a whole number"),
        ({"policy": {"files": [{"pattern": "*.{csv,json}"}]}}, "give a list of patterns"),
        ({"policy": {"files": [{"pattern": ["*", "!a.json"]}]}}, "no negation"),
        ({"policy": {"files": [{"pattern": "books\\*.json"}]}}, "part folders with /"),
        ({"policy": {"files": [{"pattern": "../books"}]}}, "cannot hold .."),
        ({"policy": "no/such.toml"}, "cannot read the policy"),
        ({"policy": {"version": 2}}, "has version 2, and this release reads 1"),
        ({"policy": {"min-score": 1}}, "did you mean min_score?"),
        ({"policy": {"files": [{"allow": []}]}}, "section 1 of the policy needs a pattern"),
        ({"policy": {"files": [{"pattern": "*.x", "allow": [{"knd": 1}]}]}}, "allow rule 1 of section 1"),
        ({"policy": {"files": [{"pattern": "*.x", "domain": "nonesuch"}]}}, "in section 1 of the policy"),
        ({"policy": {"options": {"tolerence": 1}}}, "unknown option 'tolerence'"),
    ],
)
def test_a_fault_in_a_policy_is_an_error(settings, told):
    with pytest.raises(fidelity.PolicyError) as error:
        fidelity.check(TEN, TEN, "json", **settings)
    assert told in str(error.value)


def test_a_bad_seed_raises_and_a_bad_candidate_fails():
    for seed in ("", {"a.json": " "}, "books.ledger"):
        with pytest.raises(fidelity.SourceError):
            fidelity.check(seed, TEN)
    for candidate in ("", {}, b"\0\1\2" * 99, "x" * 999):
        assert not fidelity.check(TEN, candidate, "json", options={"max_bytes": 500}, validators=[lambda path: None])


@pytest.mark.parametrize(
    ("seed", "candidate", "key", "met", "missed"),
    [
        (TEN, NINE, "min_score", 0.9, 0.901),
        (TEN, NINE, "min_retention", 0.9, 1),
        (TEN, NINE, "max_deletion", 0.1, 0),
        (TEN, TEN.replace("1", "2", 3), "max_corruption", 0.3, 0.29),
        (NINE, TEN, "max_addition", 5, 0.1),
    ],
)
def test_thresholds(seed, candidate, key, met, missed):
    assert messages(seed, candidate, "json", allow=ANY, **{key: met}) == []
    (message,) = messages(seed, candidate, "json", allow=ANY, **{key: missed})
    assert message.startswith(f"The {key[4:]} is ")


def test_a_threshold_permits_nothing():
    with pytest.warns(fidelity.FidelityWarning, match="permits nothing by itself"):
        assert not fidelity.check(TEN, NINE, "json", min_score=0.5)


@pytest.mark.parametrize(
    ("function", "told"),
    [
        (lambda path: None, None),
        (lambda path: json.loads(path.read_text())["j"] == 1 and path.name == "document.json", None),
        (lambda path: False, "The check <lambda> failed."),
        (lambda path: "no total", "The check <lambda> failed: no total"),
        (lambda path: ["no total"], "it returned ['no total'], and only None or True passes"),
        (lambda path: json.loads(path.read_text())["k"], "KeyError: 'k'"),
        (lambda path: sys.exit(0), "SystemExit: 0"),
    ],
)
def test_a_function_as_validator(function, told):
    found = messages(TEN, TEN, "json", validators=[function])
    assert [told in message for message in found] == ([True] if told else [])


def test_a_command_sees_a_copy_and_its_output_is_told(tmp_path):
    candidate = write(tmp_path, {"a b.json": TEN}) / "a b.json"
    code = "import sys; open(sys.argv[1], 'w'); print('\\x1b[31m', sys.argv[1]); print('too long'); sys.exit(3)"
    (message,) = messages(TEN, candidate, "json", validators=[python(code, "{path}")])
    assert message.endswith("failed with status 3:\n\\x1b[31m a b.json\ntoo long")
    assert candidate.read_text() == TEN


def test_a_test_suite_runs_in_the_candidate():
    seed = {"sums.py": "def total():\n    return 2\n", "test.py": "import sums\nassert sums.total() == 2\n"}
    settings = {"allow": ANY, "validators": [shlex.join([sys.executable, "-S", "test.py"])]}
    assert messages(seed, seed | {"sums.py": "def total():\n    return 1 + 1\n"}, **settings) == []
    assert "AssertionError" in messages(seed, seed | {"sums.py": "def total():\n    return 3\n"}, **settings)[0]


def test_quoted_operators_are_arguments():
    assert messages(TEN, TEN, "json", validators=["""test 'a|b' != "c \\" && d" -a \\; = ';'\n"""]) == []


def test_a_candidate_with_no_files_is_not_valid():
    (message,) = messages({"a.json": TEN, "b.json": NINE}, {}, allow=ANY, validators=["true"])
    assert "no file to validate" in message


def test_a_command_has_a_time_limit():
    slow = {"command": python("import time; time.sleep(600)"), "timeout": 0.2}
    assert "did not end within 0.2 s" in messages(TEN, TEN, "json", validators=[slow])[0]


def test_a_name_cannot_lead_a_copy_out_of_its_folder(tmp_path):
    outside = tmp_path / "a.json"
    assert "leads out" in messages({"a.json": TEN}, {str(outside): TEN}, validators=[lambda path: None])[0]
    assert not outside.exists()


POLICY = """
allow = [{severity = "minor"}]

[[files]]
pattern = "books/*.json"
allow = [{kind = "added"}]
max_addition = 0.2

[[files]]
pattern = ["readings", "*.measured"]
domain = "json"
options = {tolerance = 0.5}
"""


@pytest.mark.parametrize(
    ("name", "candidate", "passes"),
    [
        ("books/a.json", TEN, True),
        ("books/a.json", TEN.replace("{", '{"y": 1, "z": 1, '), False),
        ("books/old/a.json", TEN, False),
        ("other/books/a.json", TEN, False),
        ("readings/deep/a.txt", NINE.replace("1", "1.2"), True),
        ("other/a.measured", NINE.replace("1", "1.2"), True),
        ("other/a.json", NINE.replace("1", "1.2"), False),
    ],
)
@pytest.mark.parametrize("whole_folder", [False, True])
def test_sections_hold_for_their_files(tmp_path, name, candidate, passes, whole_folder):
    others = {"notes.md": "Some words.", "books/b.json": '{"k": 2}'}
    seed = write(tmp_path / "seed", {name: NINE, "fidelity.toml": POLICY, **others})
    copy = write(tmp_path / "copy", {name: candidate, "fidelity.toml": POLICY, **others})
    pair = (seed, copy) if whole_folder else (seed / name, candidate)
    assert fidelity.check(*pair, policy=seed / "fidelity.toml").passed is passes


@pytest.mark.parametrize("name", ["", "a.json"], ids=["folders", "files"])
def test_sections_also_go_by_the_candidates_place(tmp_path, name):
    books = '[[files]]\npattern = "books"\nallow = [{path = "*"}]\nvalidators = ["false"]\n'
    write(tmp_path, {"backup/a.json": TEN, "books/a.json": NINE})

    def kinds(policy):
        write(tmp_path, {"fidelity.toml": policy})
        pair = (tmp_path / folder / name for folder in ("backup", "books"))
        return [each.kind for each in fidelity.check(*pair, policy=tmp_path / "fidelity.toml").violations]

    assert kinds(books) == ["validator"]
    # A seed with a section of its own gains no permission from there.
    assert kinds(books + '[[files]]\npattern = "backup"\n') == ["validator", "change"]


@pytest.mark.parametrize("pattern", ["books/*.json", "2024/*.json", "[^b].json"])
def test_a_file_in_a_linked_folder_has_both_paths(tmp_path, pattern):
    write(tmp_path, {"2024/a.json": TEN, "fidelity.toml": f'[[files]]\npattern = "{pattern}"\nvalidators = ["false"]'})
    (tmp_path / "books").symlink_to("2024")
    assert len(messages(tmp_path / "books/a.json", TEN, policy=tmp_path / "fidelity.toml")) == 1


@pytest.mark.parametrize("pattern", ["*/", "*/**", "a*/"])
def test_a_pattern_for_folders_fits_no_file(pattern):
    policy = {"files": [{"pattern": pattern, "allow": ANY}]}
    for name, passes in (("a.json", False), ("a/b.json", True)):
        assert fidelity.check({name: TEN}, {name: NINE}, policy=policy).passed is passes


def test_files_that_are_compared_apart_make_one_report():
    seed, candidate = {"a.json": TEN, "b.json": TEN}, {"a.json": NINE, "b.json": TEN.replace("1", "3", 1)}
    policy = {"files": [{"pattern": "b.json", "options": {"tolerance": 1}, "expect": [{"path": "a"}]}]}
    verdict = fidelity.check(seed, candidate, policy=policy)
    assert [change.path for change in verdict.report.changes] == ["a.json > j", "b.json > a"]
    assert (verdict.report.weight, verdict.report.score) == (20, pytest.approx(0.9))
    assert [violation.change for violation in verdict.violations] == [verdict.report.changes[0]]


@pytest.mark.parametrize("gone", ["a.json", "b.json", "c.md"])
def test_a_section_permits_the_loss_of_its_own_files_only(gone):
    seed = {"a.json": TEN, "b.json": '{"k": 2}', "c.md": "Words.", "d.json": '{"l": 3}'}
    candidate = {name: text for name, text in seed.items() if name != gone}
    for pattern in seed:
        policy = {"files": [{"pattern": pattern, "allow": [{"kind": "deleted"}]}]}
        assert fidelity.check(seed, candidate, policy=policy).passed is (pattern == gone)


def test_a_sections_validator_sees_each_file_that_changed():
    seen = []
    policy = {"allow": ANY, "files": [{"pattern": "*.json", "validators": [lambda path: seen.append(path.name)]}]}
    seed = {"a.json": TEN, "b.json": TEN, "c.md": "Words."}
    assert fidelity.check(seed, seed | {"b.json": NINE, "c.md": "Word.", "d.json": "[]"}, policy=policy)
    assert seen == ["b.json", "d.json"]


def test_keywords_add_to_a_policy_file_and_override_it(tmp_path):
    text = '[tool.fidelity]\r\nallow = [{path = "j"}]\r\nmin_score = 0.95\r\n'
    (policy := tmp_path / "pyproject.toml").write_text(text, "utf-16")
    candidate = NINE.replace("1", "2", 1)
    assert len(messages(TEN, candidate, "json", policy=policy)) == 2
    assert messages(TEN, candidate, "json", policy=str(policy), allow=[{"path": "a"}], min_score=0.8) == []


def test_a_reply_is_checked_for_its_own_faults_too():
    reply = f"Here you are:\n\n```json\n{NINE}\n```\n\nI removed the last key."
    assert fidelity.check(TEN, reply, "json", expect=[{"path": "j"}], reply=True)
    assert not fidelity.check(TEN, reply, "json", expect=[{"path": "j"}])
    verdict = fidelity.check(TEN, f"```json\n{TEN}\n", "json", reply=True)
    assert [(each.kind, each.problem.code) for each in verdict.violations] == [("reply", "unclosed-fence")]


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("", 1),
        ("--expect kind=corrupted,before=1,200.00,after=1350", 0),
        ("--allow kind=added,corrupted", 0),
        ("""--expect '{"before": 1200.0, "after": 1350}'""", 0),
        ("--expect path=rent,count=2", 1),
        ("--allow path=* --min-score 0.9", 1),
        ("--allow path=* --validator false", 1),
        ("--allow path=* --validator 'grep -q 1350 {path}' --validator-timeout 30", 0),
        ("--policy open.toml", 0),
        ("--policy broken.toml", 2),
        ("--policy broken.toml --policy open.toml", 2),
        ("--allow pth=*", 2),
        ("--allow added", 2),
        ("--allow path=a,path=*", 2),
        ("--allow {", 2),
    ],
)
def test_the_command(tmp_path, monkeypatch, capsys, flags, status):
    files = {"a.json": '{"rent": 1200}', "b.json": '{"rent": 1350}', ".git/HEAD": ""}
    monkeypatch.chdir(write(tmp_path, files | {"open.toml": 'allow = [{path = "*"}]', "broken.toml": "allow = ["}))
    assert main(["check", "a.json", "b.json", *shlex.split(flags)]) == status
    out, error = capsys.readouterr()
    assert (out or error).startswith(["Passed", "Failed", "fidelity: error:"][status])


def test_only_the_command_looks_for_a_policy(tmp_path, monkeypatch):
    policy = '[[tool.fidelity.files]]\npattern = "docs/a.json"\nallow = [{kind = "deleted"}]\n'
    write(tmp_path, {"pyproject.toml": policy, "docs/pyproject.toml": "[project]", "docs/a.json": NINE, "old": TEN})
    monkeypatch.chdir(tmp_path / "docs")
    assert main(["check", "../old", "a.json", "-d", "json"]) == 0
    assert main(["check", "../old", "a.json", "-d", "json", "--no-policy"]) == 1
    assert not fidelity.check(Path("../old"), Path("a.json"), "json")


def test_a_plain_score_does_not_load_the_gate(tmp_path):
    write(tmp_path, {"a.json": TEN, "b.json": NINE})
    code = "import sys, fidelity.cli as c; print(c.main(sys.argv[1:]), 'fidelity.gate' in sys.modules)"
    command = [sys.executable, "-c", code, "score", tmp_path / "a.json", tmp_path / "b.json"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.endswith("1 False\n")


def test_a_section_names_the_domain_of_several_files():
    seed = {"a.dat": "k,v\nx,1\n", "b.dat": "k,v\ny,2\n", "c.md": "Words."}
    candidate = seed | {"a.dat": '"k","v"\n"x",1\n', "b.dat": "k,v\ny,3\n"}
    report = fidelity.check(seed, candidate, policy={"files": [{"pattern": "*.dat", "domain": "csv"}]}).report
    assert [(change.path, change.before) for change in report.changes] == [("b.dat > row 2 > v", "2")]
