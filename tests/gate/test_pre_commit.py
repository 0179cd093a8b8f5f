"""The published hook, run by the real pre-commit."""

import json
import re

import pytest
import yaml
from gate.test_git_setup import BOOKS, DAMAGED, REFORMATTED, WATER, Repository
from support import ROOT

from fidelity.cli import main

(HOOK,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
AMOUNT = "2024-03-02 Rent > Expenses:Rent > amount"
APPEND_ONLY = ["--allow", "kind=added"]


@pytest.fixture
def repo(tmp_path, monkeypatch):
    repository = Repository(tmp_path, monkeypatch)
    repository.commit({"books.ledger": BOOKS, "notes.md": "Pay the rent.\n", "drafts/plan.ledger": WATER})
    return repository


def configure(repo, *uses, **top):
    """As `language: system`, the hook installs nothing."""
    hooks = [HOOK | {"language": "system"} | use for use in uses]
    repo.commit({".pre-commit-config.yaml": yaml.safe_dump(top | {"repos": [{"repo": "local", "hooks": hooks}]})})


def install(repo, *uses, **top):
    configure(repo, *uses, **top)
    assert repo.run("pre-commit", "install")[0] == 0


def commit(repo, *flags):
    return repo.run("git", "commit", "--message=Step", *flags)


def test_with_no_rules_only_the_form_may_change(repo):
    install(repo, {})
    repo.stage({"books.ledger": DAMAGED})
    repo.write({"books.ledger": BOOKS})
    status, output = commit(repo)
    assert status == 1 and AMOUNT in output and "args: [--allow" in output
    repo.stage({"books.ledger": REFORMATTED, "new.md": "New."})
    repo.write({"books.ledger": DAMAGED})
    assert commit(repo)[0] == 0
    # This has an index of its own.
    status, output = commit(repo, "books.ledger")
    assert status == 1 and AMOUNT in output


def test_files_and_exclude_hold_for_edits_and_deletions(repo):
    install(repo, {"files": r"\.ledger$", "args": APPEND_ONLY}, exclude="^drafts/")
    repo.stage({"books.ledger": BOOKS + WATER, "notes.md": "Other words.", "drafts/plan.ledger": None})
    assert commit(repo)[0] == 0
    repo.stage({"books.ledger": None, "notes.md": None})
    status, output = commit(repo)
    assert status == 1 and "books.ledger (deleted)" in output and "notes.md" not in output


def test_a_range_is_judged_and_all_files_says_that_nothing_was(repo):
    configure(repo, {})
    repo.commit({"books.ledger": None, "2024.ledger": DAMAGED})
    status, output = repo.run("pre-commit", "run", "--from-ref", "HEAD~", "--to-ref", "HEAD")
    assert status == 1 and AMOUNT in output
    status, output = repo.run("pre-commit", "run", "--all-files")
    assert status == 0 and "4 files not judged" in output


def failed(capsys, *words):
    """The files that fail when the hook is called as pre-commit would."""
    main(["pre-commit", *words])
    return [each["name"] for each in json.loads(capsys.readouterr().out)["results"] if not each["verdict"]["passed"]]


def test_a_document_cannot_leave_by_a_rename_or_a_link(repo, capsys):
    configure(repo, {"files": r"\.ledger$"})
    repo.write({"drafts/plan.ledger": None})
    (repo.top / "drafts/plan.ledger").symlink_to("../notes.md")
    repo.stage({"books.ledger": None, "books.txt": DAMAGED})
    assert failed(capsys, "--format=json") == ["books.txt", "drafts/plan.ledger"]


def test_each_use_of_the_hook_judges_its_own_deletions(repo, capsys):
    ledgers, notes = ["--format=json", *APPEND_ONLY], ["--format=json"]
    configure(repo, {"files": "^books", "args": ledgers}, {"files": "^notes", "args": notes})
    repo.stage({"books.ledger": None, "notes.md": None, "drafts/plan.ledger": None})
    assert (failed(capsys, *ledgers), failed(capsys, *notes)) == (["books.ledger"], ["notes.md"])
    repo.write({".pre-commit-config.yaml": None})
    assert failed(capsys, *notes) == ["books.ledger", "drafts/plan.ledger", "notes.md"]


def test_a_file_never_acts_as_a_flag(repo, capsys):
    files = {"--allow=kind=corrupted": "", "-h": "", "books.ledger": DAMAGED}
    repo.stage(files)
    assert failed(capsys, "--format=json", *files) == ["books.ledger"]


def test_a_stray_word_in_the_args_is_an_error(repo, capsys):
    assert main(["pre-commit", "kind=added"]) == 2
    assert "check the hook's args" in capsys.readouterr().err


def test_the_policies_in_the_docs(repo, capsys):
    table = re.findall(r"(?m)^\| (\w+ \w+).* \| `(\[.*\])` \|$", (ROOT / "docs/git.md").read_text("utf-8"))
    edits = {
        "reformatted": REFORMATTED,
        "appended": BOOKS + WATER,
        "reworded": BOOKS.replace("Corner", "Village"),
        "repriced": DAMAGED,
        "unbalanced": BOOKS.replace("Checking", "Checking  $-1.00"),
    }
    passed = {policy: [] for policy, _ in table}
    for edit, text in edits.items():
        repo.stage({"books.ledger": text})
        for policy, args in table:
            passed[policy] += [] if failed(capsys, "--format=json", *yaml.safe_load(args), "books.ledger") else [edit]
    assert passed == {
        "Append only": ["reformatted", "appended"],
        "No critical": ["reformatted", "reworded"],
        "Formatting only": ["reformatted"],
        "Any change": ["reformatted", "appended", "reworded", "repriced"],
    }
