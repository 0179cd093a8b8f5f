"""The examples in the docs run, and print what they say."""

import re
import shlex

import pytest
from support import ROOT

from fidelity.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def pages_with(text):
    pages = [page for page in PAGES if text in page.read_text("utf-8")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pages_with("```python")
def test_python_examples(page, capsys, monkeypatch):
    """What a block prints stands in it, as the comments that start a line."""
    monkeypatch.chdir(ROOT)
    namespace = {"__name__": "example"}
    printed, expected = [], []
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), namespace)
        printed += capsys.readouterr().out.splitlines()
        expected += re.findall(r"^# (.*)", block, re.MULTILINE)
    assert printed == expected


@pages_with("```console")
def test_console_examples(page, capsys, monkeypatch):
    """A line that is only `...` stands for any lines."""
    monkeypatch.chdir(ROOT)
    for block in blocks(page, "console"):
        command, _, output = block.partition("\n")
        assert main(shlex.split(command.removeprefix("$ fidelity "))) in (0, 1)
        pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", output)))
        printed = capsys.readouterr().out
        assert re.fullmatch(pattern, printed), printed


@pages_with("](")
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```$|`[^`\n]*`", "", page.read_text("utf-8"))
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / target).exists(), target
