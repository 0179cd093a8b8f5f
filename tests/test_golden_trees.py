"""Each fixture's tree, as `fidelity parse` shows it. These guard against drift, and prove nothing else."""

import pytest
from support import FIXTURES

from fidelity.cli import main

DOCUMENTS = sorted(path for path in FIXTURES.glob("*/*") if path.is_file() and path.suffix != ".tree")


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_tree(path, golden, capsys):
    assert main(["parse", str(path), "--domain", path.parent.name]) == 0
    golden(path.with_name(f"{path.name}.tree"), capsys.readouterr().out)
