"""Environments, from datasets, folders and the package."""

import base64
import json
import shutil

import pytest
from harness.delegate52_samples import SEED, dataset_row, write_dataset, write_folder

from fidelity import FidelityWarning
from fidelity.errors import HarnessError
from fidelity.harness.datasets import SHIPPED
from fidelity.harness.environments import Environment, Instruction, Task, read_environments


def test_a_row_and_a_folder_are_the_same_environment(tmp_path):
    row = dataset_row()
    row["states"][0]["prompts"][0]["policy"] = {}
    row["files"] |= {"basic_state/deeper/x.txt": "no seed", "basic_state/.DS_Store": "litter"}
    task = Task(
        name="parts",
        forward=Instruction(text="Split it.", required=("*.part",), policy={}),
        backward=Instruction(text="Join them.", required=("stock.csv",)),
    )
    files = {"seed": {"stock.csv": SEED}, "distractors": {"old.csv": "id,item\n9,rope\n"}}
    expected = Environment(name="stock1", domain="spreadsheet", tasks=(task,), **files)
    folder = write_folder(tmp_path / "all", row)
    for source in (write_dataset(tmp_path / "rows.jsonl", row), folder, folder / "sample.json", folder.parent):
        assert read_environments([source]) == [expected]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_alike_however_it_was_saved(tmp_path, encoding):
    folder = write_folder(tmp_path, dataset_row())
    for path in (folder / "sample.json", folder / "basic_state" / "stock.csv"):
        path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert read_environments([folder])[0].seed == {"stock.csv": SEED}


def test_files_are_sorted_and_binaries_are_bytes(tmp_path):
    row, data = dataset_row(), bytes(range(256))
    row["files"] |= {"basic_state/b.bin": "base64:" + base64.b64encode(data).decode(), "basic_state/a": "base64: what?"}
    for source in (write_dataset(tmp_path / "rows.jsonl", row), write_folder(tmp_path, row)):
        seed = read_environments([source])[0].seed
        assert list(seed.items()) == [("a", "base64: what?"), ("b.bin", data), ("stock.csv", SEED)]


def test_a_path_wins_over_a_shipped_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [each.name for each in read_environments()] == sorted(path.parent.name for path in SHIPPED.glob("*/*.json"))
    assert read_environments(["accounting"])[0].domain == "accounting"
    shutil.move(write_folder(tmp_path, dataset_row()), "accounting")
    assert read_environments(["accounting"])[0].domain == "spreadsheet"
    with pytest.raises(HarnessError, match=r"acounting is no file or folder.*accounting"):
        read_environments(["acounting"])


def test_an_unknown_domain_does_not_stop_the_others(tmp_path):
    image = {"sample_id": "image1", "sample_type": "image", "states": []}
    with pytest.warns(FidelityWarning, match=r"image1 \(image\)"):
        (found,) = read_environments([write_dataset(tmp_path / "both.jsonl", image, dataset_row())])
    assert found.name == "stock1"
    with pytest.raises(HarnessError, match="image1"):
        read_environments([write_dataset(tmp_path / "one.jsonl", image)])


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        (("states", 1, "prompts"), [], "state parts has no inverse prompt"),
        (("states", 0, "prompts"), None, '"prompts" of state basic_state'),
        (("states", 0, "prompts", 0, "target_state"), "gone", '"state_id" gone'),
        (("states", 1, "prompts", 0, "prompt"), " ", '"prompt" of the prompt from parts'),
        (("states", 1, "state_id"), "basic_state", "and has 2"),
        (("states", 1, "context"), ["../x"], '"context" of state parts'),
        (("states", 0, "solution_folder"), "../stock2", "leads out"),
        (("states", 0, "solution_folder"), "/stock2", "leads out"),
        (("states", 0, "prompts", 0, "policy"), {"alow": []}, '"policy".*alow'),
        (("states", 0, "prompts", 0, "policy"), "fidelity.toml", '"policy".*must be an object'),
        (("states", 0, "prompts", 0, "policy"), {"validators": ["true"]}, "may not run commands"),
        (("files", "basic_state/stock.csv"), "\n", "the seed is empty"),
        (("files", "basic_state/..\\..\\x"), "x", "leads out"),
        (("files", "distractor_context/stock.csv"), "x", "rename the distractor"),
        (("metadata",), None, '"start_state"'),
    ],
)
def test_a_fault_names_the_sample_and_the_key(tmp_path, path, value, words):
    holder = row = dataset_row()
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    with pytest.raises(HarnessError, match=f"sample stock1 .*{words}"):
        read_environments([write_dataset(tmp_path / "rows.jsonl", row)])


@pytest.mark.parametrize(
    ("text", "words"),
    [("", "holds no sample"), ('{"a": 1}', 'no "states"'), ('{"sample_id": "st', "not valid JSON")],
)
def test_a_file_that_is_no_dataset(tmp_path, text, words):
    (tmp_path / "rows.jsonl").write_text(text)
    with pytest.raises(HarnessError, match=words):
        read_environments([tmp_path / "rows.jsonl"])


def test_an_id_may_not_come_twice(tmp_path):
    (tmp_path / "rows.jsonl").write_text(json.dumps(dataset_row()))
    with pytest.raises(HarnessError, match=r'rows.jsonl:1 has the same "sample_id"'):
        read_environments([tmp_path / "rows.jsonl", write_folder(tmp_path, dataset_row())])


def test_a_link_out_of_the_sample_is_not_followed(tmp_path):
    folder = write_folder(tmp_path, dataset_row())
    (tmp_path / "private.txt").write_text("mine")
    (folder / "distractor_context" / "note.txt").symlink_to(tmp_path / "private.txt")
    with pytest.raises(HarnessError, match=r"note\.txt is a link that leads out"):
        read_environments([folder])
