"""The samples of the stored formats, and the work of which the written ones are the output.

A sample is never rewritten. A new version of a format gets a new folder.
"""

import subprocess
from pathlib import Path

from fidelity.cli import main

VERSION_1 = Path(__file__).with_name("version_1")

SEED = {"config.json": '{"host": "north", "port": 80, "load": 1.5}\n', "notes.md": "The fee is due in *May*.\n"}
EDITED = {"config.json": '{"port": 81, "load": 1.5, "load": 1.5}\n', "notes.md": "The fee is due in *June*.\n"}


def write(files, folder="."):
    Path(folder).mkdir(exist_ok=True)
    for name, text in files.items():
        Path(folder, name).write_text(text)


def print_results():
    """Of a repository in the working directory, in which one file is too large to compare."""
    write(SEED)
    git = ["git", "-c", "user.name=Ann", "-c", "user.email=ann@example.org", "-c", "commit.gpgsign=false"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Seed"]):
        subprocess.run([*git, *words], check=True)
    write(EDITED | {"large.txt": "word " * 100, "new.txt": "New.\n"})
    main(["git", "--format", "json", "--no-policy", "--max-bytes", "200"])
