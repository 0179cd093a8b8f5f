"""Patches of several files, in a mapping and on the disk, and `fidelity apply`."""

import io
import os
import sys
from collections import OrderedDict
from types import MappingProxyType

import pytest

from fidelity import PatchError, SourceError, apply_patch
from fidelity.cli import main

FILES = {"a.txt": "one\n", "my notes.md": "two\n", "src/b.py": "one\n"}
CHANGE = "<<<<<<< SEARCH\none\n=======\n1\n>>>>>>> REPLACE\n"
ADD = "<<<<<<< SEARCH\n=======\nnew\n>>>>>>> REPLACE\n"


def envelope(body):
    return f"*** Begin Patch\n*** Update File: a.txt\n-one\n+1\n{body}*** End Patch\n"


def held(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(text)
    return tmp_path / "in"


@pytest.mark.parametrize(
    ("patch", "changes"),
    [
        (envelope("*** Add File: x/y/z\n+z\n"), {"a.txt": "1\n", "x/y/z": "z\n"}),
        (envelope("*** Delete File: src/b.py\n"), {"a.txt": "1\n", "src/b.py": None}),
        (envelope("*** Update File: a.txt\n*** Move to: c\n-1\n+2\n"), {"a.txt": None, "c": "2\n"}),
        (envelope("*** Delete File: a.txt\n*** Add File: a.txt/b\n+b\n"), {"a.txt": None, "a.txt/b": "b\n"}),
        (f"a.txt\n```\n{CHANGE}```\n\nAnd then:\n```\n{ADD}```\n", {"a.txt": "1\nnew\n"}),
        (f"a.txt\n{CHANGE}\n**`src/b.py`**\n\n```python\n{CHANGE}```", {"a.txt": "1\n", "src/b.py": "1\n"}),
        (f"a.txt\n{CHANGE}Now the same in `src/b.py`:\n{CHANGE}", {"a.txt": "1\n", "src/b.py": "1\n"}),
        (f"src/b.py\nChange this:\n```\n{CHANGE}```", {"src/b.py": "1\n"}),
        *(
            (f"a.txt\n{CHANGE}{caption}\n{CHANGE}", {"a.txt": "1\n", "src/b.py": "1\n"})
            for caption in (
                "<path>src/b.py</path>\n<diff>",
                '<edit path="src/b.py">',
                "// src/b.py",
                "## src/b.py\nA\nB\nC",
            )
        ),
        (f"```python:src/b.py\n{CHANGE}```", {"src/b.py": "1\n"}),
        (f"my notes.md\n{ADD}Makefile\n{ADD}", {"my notes.md": "two\nnew\n", "Makefile": "new\n"}),
        ([{"path": "./a.txt", "old_str": "n"}, {"path": "a.txt", "old_str": "oe"}], {"a.txt": "\n"}),
        ("--- a.txt.orig\n+++ a.txt\n@@\n-one\n+1\n", {"a.txt": "1\n"}),
        ("--- a/a.txt\n+++ b/c.txt\n@@\n-one\n+1\n", {"a.txt": None, "c.txt": "1\n"}),
        (
            "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n-one\n+1\n--- a/src/b.py\n+++ /dev/null\n@@\n-one\n",
            {"a.txt": "1\n", "src/b.py": None},
        ),
    ],
)
def test_a_mapping_and_a_folder_are_patched_alike(folder, patch, changes):
    expected = {name: text for name, text in (FILES | changes).items() if text is not None}
    given = dict(FILES)
    assert apply_patch(given, patch) == expected
    assert given == FILES
    assert apply_patch(folder, patch) is folder
    assert held(folder) == expected


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        (envelope("*** Update File: src/b.py\n-none\n"), r"Hunk 2 \(src/b.py\) has no match"),
        (envelope("*** Add File: src/b.py\n+x\n"), "already exists"),
        (envelope("*** Add File: src\n+x\n"), "already exists"),
        (envelope("*** Add File: a.txt/x\n+x\n"), "is a file"),
        (envelope("*** Add File: x/y\n+x\n*** Add File: x\n+x\n"), "is a file"),
        (envelope("*** Update File: src/b.py\n*** Move to: a.txt\n"), "already exists"),
        (envelope("*** Update File: src/b.py\n"), "holds no edit"),
        (envelope("*** Delete File: gone\n"), "no file"),
        (envelope("*** Delete File: src\n"), "no file"),
        ("```\n--- a.txt\n+++ a.txt\n@@\n-one\n```\nIn src/b.py:\n```\n@@\n-one\n```\n", 'meant for "src/b.py"'),
        ("diff --git a/a.txt b/a.txt\ndeleted file mode 100644\n", "Give all its lines"),
        (CHANGE, "does not name its file"),
        (f"a.txt\n{CHANGE}src/c.py\n{CHANGE}", "no file"),
        (f"a.txt\n{CHANGE}Now make `c.txt`:\n{ADD}", "path alone"),
        ("--- a/a.txt\n+++ /dev/null\n@@\n-one\n+1\n", "does not remove"),
        ("--- a.txt\n+++ src/b.py\n@@\n-one\n+1\n", "names both"),
        ("--- a.txt\n+++ a.txt\n@@ -1 +1 @@\n-one\n+1\nOnly in new: c.txt\n", "does not hold"),
        ("diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+a.txt\n", "link"),
        ("diff --git a/a.txt b/a.txt\nindex 1..2 100644\nBinary files a/a.txt and b/a.txt differ\n", "binary"),
    ],
)
def test_a_refusal_changes_no_file(folder, patch, words):
    for document in (FILES, folder):
        with pytest.raises(PatchError, match=words):
            apply_patch(document, patch)
    assert held(folder) == FILES


@pytest.mark.parametrize(
    "name",
    [
        *("../x", "src/../../x", "{outside}/x", "C:/x", "c:x", "..\\x", "x\0y/z", "x/" + "y" * 300),
        *(".git/config", "src/.GIT/x", ".git./x", "git~1/x", ".fidelity/x", "link/x", "src/link.txt"),
    ],
)
def test_no_path_leads_out(folder, name):
    outside = folder.parent
    (outside / "kept").write_text("one\n")
    (folder / "link").symlink_to(outside / "empty")
    (outside / "empty").mkdir()
    (folder / "src/link.txt").symlink_to(outside / "kept")
    (folder / "x").mkdir()
    before = held(outside)
    name = name.format(outside=outside)
    for patch in (
        envelope(f"*** Add File: {name}\n+x\n"),
        envelope(f"*** Update File: src/b.py\n*** Move to: {name}\n"),
        f"--- /dev/null\n+++ b/{name}\n@@\n+x\n",
        f"a.txt\n{CHANGE}{name}\n{ADD}",
        {"path": name, "old_str": "one"},
    ):
        with pytest.raises(PatchError):
            apply_patch(folder, patch)
    assert held(outside) == before


@pytest.mark.parametrize("kind", [dict, OrderedDict, MappingProxyType])
def test_a_mapping_keeps_its_type_and_that_of_its_values(kind):
    patched = apply_patch(kind({"a.txt": b"one\n"}), envelope("*** Add File: b\n+é\n"))
    assert type(patched) is kind
    assert dict(patched) == {"a.txt": b"1\n", "b": "é\n".encode()}


def test_a_file_keeps_its_mode_and_a_link_to_it_stays_a_link(folder):
    (folder / "a.txt").chmod(0o750)
    (folder / "link").symlink_to("a.txt")
    apply_patch(folder / "link", CHANGE)
    assert (folder / "link").is_symlink()
    assert (folder / "a.txt").read_text() == "1\n"
    assert (folder / "a.txt").stat().st_mode & 0o777 == 0o750


def test_a_new_file_has_the_usual_mode(folder):
    apply_patch(folder, f"c.txt\n{ADD}")
    assert (folder / "c.txt").stat().st_mode == (folder / "a.txt").stat().st_mode


def test_a_file_takes_no_patch_for_another(folder):
    with pytest.raises(PatchError, match=r'but the file is "a\.txt"'):
        apply_patch(folder / "a.txt", f"src/b.py\n{CHANGE}")
    with pytest.raises(SourceError, match="no such file"):
        apply_patch(folder / "gone", CHANGE)
    assert held(folder) == FILES


def test_a_failing_write_changes_no_file(folder, monkeypatch):
    writes = []

    def fsync(descriptor):
        writes.append(descriptor)
        if len(writes) == 2:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        apply_patch(folder, envelope("*** Add File: c\n+x\n"))
    assert held(folder) == FILES


def test_the_command(folder, capsys, monkeypatch):
    patch = folder.parent / "patch"
    patch.write_text(envelope("*** Add File: c\n+é\n*** Delete File: src/b.py\n"), "utf-16")
    assert main(["apply", str(folder), str(patch)]) == 0
    assert capsys.readouterr().out == "changed a.txt\ncreated c\ndeleted src/b.py\n"
    assert (folder / "c").read_bytes() == "é\n".encode()

    assert main(["apply", str(folder), str(patch)]) == 1
    assert "Hunk 1 (a.txt) has no match. The nearest lines are:\n     1 | 1\n" in capsys.readouterr().out

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"old_str": "1", "new_str": "2"}')))
    assert main(["apply", str(folder / "a.txt"), "-"]) == 0
    assert (folder / "a.txt").read_text() == "2\n"

    for arguments in ([folder / "gone", patch], [folder, folder / "gone"], ["-", patch]):
        assert main(["apply", *map(str, arguments)]) == 2
