"""`fidelity git-diff`, as the real git calls it."""

import re

import pytest
from gate.test_git_setup import BOOKS, DAMAGED, WATER, Repository
from support import ROOT

from fidelity.cli import main

AMOUNT = "2024-03-02 Rent > Expenses:Rent > amount"


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """Set up by the commands in the docs."""
    repository = Repository(tmp_path, monkeypatch)
    for command in re.findall(r"(?m)^git config .*", (ROOT / "docs/git.md").read_text("utf-8")):
        assert repository.run("sh", "-c", command) == (0, "")
    repository.commit({"books.ledger": BOOKS})
    return repository


def use_driver(repo):
    repo.write({".git/info/attributes": "* diff=fidelity\n"})


def sections(output):
    """By its heading, what was printed for each file."""
    _, *parts = re.split(r"(?m)^== (.*) ==\n", output)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def test_every_sort_of_change_in_one_diff(repo):
    use_driver(repo)
    (repo.top / "link.json").symlink_to("here")
    repo.git("clone", ".", "part")
    old = {"--all.ledger": BOOKS + WATER * 9, "broken.xlsx": b"PK\3\4\0", "data.bin": b"\0\1", "run.py": "x = 1\n"}
    repo.commit(old | {"gone.md": "The fee is $40.\n"})
    repo.git("-C", "part", "commit", "--allow-empty", "--message=On")
    repo.write({"link.json": None, "books.ledger": None, "gone.md": None, "2024.ledger": DAMAGED})
    (repo.top / "link.json").symlink_to("there")
    (repo.top / "run.py").chmod(0o755)
    new = {"--all.ledger": DAMAGED + WATER * 9, "broken.xlsx": b"PK\3\4\1\0", "data.bin": b"\0\2", "empty.csv": ""}
    repo.stage(new | {"new.json": '{"port": 80}'})
    expected = {
        "--all.ledger": AMOUNT,
        "2024.ledger (renamed from books.ledger)": AMOUNT,
        "broken.xlsx": "Could not be compared",
        "data.bin": "corrupted",
        "empty.csv (new)": "Intact",
        "gone.md (deleted)": "The fee is $40.",
        "link.json": "{+there+}",
        "new.json (new)": "port",
        "part": "Subproject commit",
        "run.py (mode 644 to 755)": "Intact",
    }
    found = sections(repo.git("diff", "HEAD"))
    assert list(found) == list(expected)
    for heading, words in expected.items():
        assert words in found[heading]


def test_the_format_comes_from_the_real_name(repo, capsys):
    repo.write({"old.csv": '{"a": 1, "b": 2}', "new.csv": '{"b": 2,\n"a": 1}'})
    assert main(["git-diff", "--tolerance", "1", "real.json", "old.csv", "0", "100644", "new.csv", "0", "100644"]) == 0
    output = capsys.readouterr().out
    assert "Intact" in output and "domain:json|tolerance:1" in output


def test_every_change_is_listed(repo, capsys):
    repo.write({name: str({str(key): name for key in range(30)}) for name in ("old", "new")})
    assert main(["git-diff", "real.yaml", "old", "0", "100644", "new", "0", "100644"]) == 0
    assert capsys.readouterr().out.count("corrupted ") == 30


def test_an_unmerged_path(repo):
    repo.conflict()
    use_driver(repo)
    assert "unmerged" in sections(repo.git("diff", "--cached"))["books.ledger"]


def test_as_a_difftool(repo):
    repo.stage({"books.ledger": DAMAGED, "new.md": "Paid."})
    found = sections(repo.git("difftool", "--tool=fidelity", "--no-prompt", "--trust-exit-code", "HEAD"))
    assert AMOUNT in found["books.ledger"] and "Paid." in found["new.md (new)"]


@pytest.mark.parametrize("words", [[], ["seed.md", "candidate.md"], ["--colour", "a.md"]])
def test_a_call_that_is_not_from_git_is_refused(words, capsys):
    assert main(["git-diff", *words]) == 2
    assert "1, 7 or 9 arguments" in capsys.readouterr().err
