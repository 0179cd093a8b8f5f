"""Each page's blocks run from top to bottom, in a new folder with a copy of `docs/example`.

- A `python` block prints what its comments at the start of a line say.
- The commands of an `sh` block succeed, and those of a `console` block print what it shows.
- A block that shows a file is saved. A later block must name it or its folder, unless its program finds it by itself.

Any other block fails its page, but for those in `exceptions.py`.
"""

import io
import os
import re
import shutil
import sys
import sysconfig
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

import pytest
from docs.configurations import READERS
from docs.exceptions import FILES_RUN_BY, NOT_RUN, is_diagram
from docs.pages import PAGES, blocks_in, commands_in, text_of
from docs.terminal import Terminal
from gate.test_git_setup import BOOKS, Repository
from harness.chat_server import chat_server
from support import ROOT

ENDPOINT = "http://127.0.0.1:8000/v1"
#: These pages speak of the reader's own repository.
IN_A_REPOSITORY = ("docs/git.md", "docs/reports.md")


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Does what a page's text says, as its reader would."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setattr(sys, "path", [*sys.path])
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)

    def follow_page(text, page=None):
        if page in IN_A_REPOSITORY:
            enter_repository(tmp_path, monkeypatch)
        else:
            monkeypatch.chdir(tmp_path)
        copy_shipped_files(text)
        with ExitStack() as stack:
            if ENDPOINT in text:
                server = stack.enter_context(chat_server("I cannot help with that."))
                monkeypatch.setenv("OPENAI_BASE_URL", server.url)
                monkeypatch.setenv("no_proxy", "127.0.0.1")
                text = text.replace(ENDPOINT, server.url)
            run_blocks(blocks_in(text), page)

    return follow_page


def enter_repository(tmp_path, monkeypatch):
    repository = Repository(tmp_path, monkeypatch)
    repository.commit({"books.ledger": BOOKS, "books/2023.ledger": BOOKS, "prices.csv": "item,price\ntea,3\n"})
    for name in ("refs/tags/v1.2", "refs/remotes/origin/main"):
        repository.git("update-ref", name, "HEAD")
    repository.commit({"prices.csv": "item,price\ntea,4\n"})
    Path(".git/hooks").mkdir()
    repository.write({"books.ledger": BOOKS.replace("1,200", "1,350")})


def copy_shipped_files(text):
    shutil.copytree(ROOT / "docs/example", "docs/example")
    for name in re.findall(r"\bfixtures/[\w./-]+", text):
        if (ROOT / name).is_file():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, name)


def run_blocks(blocks, page):
    terminal, namespace = Terminal(), {"__name__": "example"}
    for index, block in enumerate(blocks):
        if (page, block.file) in FILES_RUN_BY:
            continue
        if block.file:
            path = save(block)
            if block.file in READERS:
                READERS[block.file](path, terminal)
            else:
                assert any(names(later, path) for later in blocks[index + 1 :]), f"nothing reads {block.file}"
        elif block.language == "python":
            run_python(block, page, namespace)
        elif block.language in ("sh", "console"):
            for command, shown in commands_in(block):
                terminal.run(command, shown)
        else:
            assert is_diagram(block), f"nothing runs the block at line {block.line}"


def names(block, path):
    """Whether the file, or a folder that holds it, is one of the block's words."""
    words = re.findall(r"[\w./-]*\w", block.text.replace("file://", ""))
    return any(Path(word) in (path, *path.parents) for word in words)


def save(block):
    path = Path(block.file)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(block.text, "utf-8")
    return path


def run_python(block, page, namespace):
    # The blank lines give a traceback the page's own line numbers.
    code = compile("\n" * block.line + block.text, str(ROOT / str(page)), "exec")
    with redirect_stdout(io.StringIO()) as output:
        exec(code, namespace)
    assert output.getvalue().splitlines() == re.findall(r"(?m)^# (.*)", block.text), f"the block at line {block.line}"


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, follow):
    follow(text_of(page), page)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```yaml\na: 1\n```", "nothing runs"),
        ("- In a list:\n\n  ~~~py\n  print()\n  ~~~", "nothing runs"),
        ("Indented:\n\n    fidelity domains", "nothing runs"),
        ("As `a.json`:\n\n```json\n{}\n```", "nothing reads a.json"),
        ("```python\nprint(1)\n# 2\n```", "the block at line 1"),
        ("```sh\nmake docs\n```", "nothing runs make"),
        ("```sh\nfidelity domains --sorted\n```", "--sorted"),
        ("```sh\nfidelity score a.json b.json\n```", "a.json"),
        ("```sh\npip install '.[no_such_extra]'\n```", "no_such_extra"),
        ("```console\n$ fidelity parse docs/example/seed.ledger\nOther words\n...\n```", "seed.ledger"),
    ],
)
def test_a_block_that_is_wrong_or_unread_fails_its_page(text, complaint, follow):
    with pytest.raises(AssertionError, match=complaint):
        follow(text)


def test_each_exception_is_needed_and_covered():
    commands = [command for page in PAGES for block in blocks_in(text_of(page)) for command, _ in commands_in(block)]
    assert [pattern for pattern, _, _ in NOT_RUN if not any(re.match(pattern, each) for each in commands)] == []
    for cover in [cover for _, _, cover in NOT_RUN] + list(FILES_RUN_BY.values()):
        path, _, test = cover.partition("::")
        assert (ROOT / path).is_file() and (not test or f"def {test}(" in text_of(path)), cover
