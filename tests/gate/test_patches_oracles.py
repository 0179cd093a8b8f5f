"""Patches that `git`, `diff`, `difflib` and `str.replace` make of random edits."""

import difflib
import os
import random
import re
import shutil
import subprocess

import pytest
from support import FIXTURES

from fidelity import PatchError, apply_patch

NUMBERS = re.compile(rb"(?m)^@@ -[\d,]+ \+[\d,]+ @@")
SUFFIXES = {".csv", ".json", ".ledger", ".md", ".py", ".srt", ".xml", ".yaml"}
AWKWARD = [b"-- ", b"++ ", b"```", b"=======", b"@@ ", b"\\ ", b" "]
needs_programs = pytest.mark.skipif(not (shutil.which("git") and shutil.which("diff")), reason="needs git and diff")


def run(folder, *command):
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def git(folder, *arguments):
    return run(folder, "git", "-c", "user.name=A", "-c", "user.email=a@example.org", *arguments)


def edited(data, chance):
    lines = data.splitlines(keepends=True)
    for _ in range(chance.randint(1, 4)):
        at = chance.choice([0, len(lines) - 1, *chance.choices(range(len(lines)), k=4)])
        changed = chance.choice(AWKWARD) + lines[at]
        lines[at : at + 1] = chance.choice([[], [changed], [changed, lines[at]]])
    return b"".join(lines).removesuffix(chance.choice([b"", b"", b"\n"]) * (b"\r" not in data))


def by_difflib(old, new):
    lines = difflib.diff_bytes(difflib.unified_diff, old.splitlines(True), new.splitlines(True))
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


@needs_programs
@pytest.mark.parametrize("program", ["git diff --no-index", "diff -u", "diff -U0", "difflib"])
def test_a_diff_gives_the_edited_bytes_or_without_numbers_is_ambiguous(program, tmp_path):
    chance = random.Random(program)
    files = [path.read_bytes() for path in sorted(FIXTURES.glob("*/*")) if path.suffix in SUFFIXES and path.is_file()]
    files = [data for data in files if data.count(b"\n") > 8 and not data.startswith(b"\xef\xbb\xbf")]

    def scrambled(_):
        return b"@@ -%d,%d +%d,%d @@" % tuple(chance.randint(1, 99) for _ in range(4))

    exact = 0
    for old in chance.choices(files, k=40):
        old = old.replace(b"\r\n", b"\n").replace(b"\n", chance.choice([b"\n", b"\r\n"]))
        if (new := edited(old, chance)) == old:
            continue
        (tmp_path / "old").write_bytes(old)
        (tmp_path / "new").write_bytes(new)
        patch = by_difflib(old, new) if program == "difflib" else run(tmp_path, *program.split(), "old", "new")
        assert apply_patch(old, patch) == new
        for header in (b"@@ ... @@", scrambled):
            try:
                assert apply_patch(old, b"```diff\n" + NUMBERS.sub(header, patch) + b"```\n") == new
                exact += 1
            except PatchError as refusal:
                assert " places" in str(refusal)
    assert exact > (10 if program == "diff -U0" else 60)


def test_replacements_agree_with_str_replace():
    chance = random.Random(0)
    applied = 0
    for _ in range(1500):
        document = expected = "".join(chance.choices("abcé \n\n", k=chance.randint(1, 30)))
        patch = []
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(expected) + 1)
            old, new = expected[start : start + chance.randint(1, 8)], "".join(chance.choices("xa\n", k=start % 4))
            if old and expected.find(old) == expected.rfind(old):
                patch.append({"old_str": old, "new_str": new})
                expected = expected.replace(old, new)
        if expected != document:
            assert apply_patch(document, patch) == expected, (document, patch)
            applied += 1
    assert applied > 1000


def state(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): (path.read_bytes(), path.stat().st_mode) for path in files}


@pytest.fixture
def commit(tmp_path):
    """A folder, and a repository whose last commit changes it in every way."""
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    names = ["a b.txt", 'q"é\t\n.txt', "-dash", os.fsdecode(b"\xff"), "gone", "moved", "both", "run", "source"]
    for index, name in enumerate(names):
        (old / name).write_text("".join(f"file {index}, line {number}\n" for number in range(20)))
    (old / "was empty").touch()
    shutil.copytree(old, new)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Old"]):
        git(new, *arguments)
    shutil.copy(new / "source", new / "the copy")
    for name in [*names[:4], "both", "source"]:
        (new / name).write_text((new / name).read_text().replace("line 2\n", "two\n").replace("line 19", "last"))
    (new / "b").mkdir()
    (new / "moved").rename(new / "b/é moved")
    (new / "both").rename(new / "b/both")
    (new / "b/new").write_text("new\nfile")
    (new / "gone").unlink()
    (new / "was empty").unlink()
    (new / "run").chmod(0o755)
    git(new, "add", ".")
    git(new, "commit", "-m", "New\n\n- with a list")
    return old, new


@needs_programs
@pytest.mark.parametrize(
    "command",
    ["diff HEAD~", "diff HEAD~ -C", "diff HEAD~ --no-renames", "diff HEAD~ --no-prefix", "format-patch -1 --stdout"],
)
def test_a_commit_is_reproduced(commit, command):
    old, new = commit
    apply_patch(old, git(new, *command.split()))
    assert state(old) == state(new)


@needs_programs
def test_a_diff_of_two_folders_is_reproduced(commit):
    old, new = commit
    (old / "was empty").unlink()
    (old / "run").chmod(0o755)
    apply_patch(old, run(old.parent, "diff", "-ruN", "-x", ".git", "old", "new"))
    assert state(old) == state(new)


@needs_programs
def test_a_diff_that_is_cut_within_a_hunk_is_refused(commit):
    old, new = commit
    patch = git(new, "diff", "HEAD~", "--", "a b.txt", "source")
    files = {name: data for name, (data, _) in state(old).items()}
    # What is left of a diff that is cut between two hunks is a whole diff.
    whole = {found.start() for found in re.finditer(rb"(?m)^(?:@@ -17|diff )", patch)}
    for length in range(len(patch)):
        if not whole & {length, length + 1}:
            with pytest.raises(PatchError):
                apply_patch(files, patch[:length])
