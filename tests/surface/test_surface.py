"""All that is public stands in listing.txt, and all that stands there is still public.

`pytest --update` adds lines, and never takes one away. To give a function a new keyword, edit its line by hand.
"""

from pathlib import Path

import pytest
from surface import commands, names, words

LISTING = Path(__file__).with_name("listing.txt")


@pytest.fixture
def sections(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    statuses = commands.exit_statuses()
    capsys.readouterr()
    return {
        "Python": list(names.python_names()),
        "Commands and flags": list(commands.flags()),
        "Exit statuses": statuses,
        "Environment variables": words.variables(),
        "Codes of problems": words.problem_codes(),
        "Codes of replies' problems, and error codes and flags in logs": words.log_codes(),
        "Domains and their formats": list(words.domains()),
        "Packaging": list(words.packaging()),
    }


def test_the_public_surface_is_as_listed(sections, golden):
    text = "\n".join("\n".join([f"# {title}", *lines, ""]) for title, lines in sections.items())
    present = set(text.splitlines())
    gone = [line for line in LISTING.read_text("utf-8").splitlines() if line not in present]
    assert not gone, "these were promised, and are removed or changed:\n" + "\n".join(gone)
    golden(LISTING, text)
