"""Logs of version 1, as the release that began it wrote them, are still read and resumed. Never rewrite them."""

import json
import shutil

import pytest
from stored.samples import VERSION_1

import fidelity
from fidelity.cli import main


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(VERSION_1 / "logs", tmp_path / "logs"))
    return tmp_path / "logs"


def rows_of(path):
    return [json.loads(line) for line in path.read_text("ascii").splitlines()]


def test_they_are_summarized(stored):
    """Of a seed's four keys, the stored candidates keep all, three, or none."""
    summary = fidelity.summarize(["batch.jsonl", "relay.jsonl", "rescore.jsonl"])
    (batch,) = (each["overall"] for each in summary["batches"])
    assert (batch["scored"], batch["errors"], batch["score"]) == (2, 1, 0.875)
    curves = {group["model"]: [point["rs"] for point in group["overall"]["curve"]] for group in summary["groups"]}
    assert curves == {"scripted": [100, 75], "theirs": [75, 0]}


def test_a_batch_goes_on(stored):
    before = rows_of(stored / "batch.jsonl")
    with (stored / "pairs.jsonl").open("a") as pairs:
        pairs.write('{"id": "new", "domain": "json", "seed": "[1]", "candidate": "[1]"}\n')
    assert main(["batch", "pairs.jsonl", "-o", "batch.jsonl", "-q", "--workers", "1"]) == 1
    *kept, added = rows_of(stored / "batch.jsonl")
    assert (kept, added["id"], added["score"]) == (before, "new", 1)


def test_a_relay_goes_on_with_the_rest_of_its_pass(stored):
    asked = []

    def delegate(request):
        asked.append(request.step)
        (text,) = (text for name, text in request.files.items() if name.endswith(".json"))
        return {request.required[0]: text}

    rows = fidelity.relay(delegate, "relay.jsonl", "dataset.jsonl", model="scripted", round_trips=3)
    assert asked == [5, 6]
    assert sorted(row["task"] for row in rows[::2]) == ["a", "b", "c"]
    assert rows[-1]["score"] == 0.75


def test_rescoring_adds_nothing(stored):
    before = rows_of(stored / "rescore.jsonl")
    assert main(["rescore", "delegate52.jsonl", "--dataset", "dataset.jsonl", "-o", "rescore.jsonl", "-q"]) == 0
    assert rows_of(stored / "rescore.jsonl") == before


def test_a_later_log_is_neither_read_nor_added_to(stored, capsys):
    later = (stored / "batch.jsonl").read_text().replace('"log_version": 1', '"log_version": 99')
    (stored / "batch.jsonl").write_text(later)
    for words in (["summarize", "batch.jsonl"], ["batch", "pairs.jsonl", "-o", "batch.jsonl"]):
        assert main(words) == 2
        assert "log_version 99; upgrade fidelity" in capsys.readouterr().err
    assert (stored / "batch.jsonl").read_text() == later
