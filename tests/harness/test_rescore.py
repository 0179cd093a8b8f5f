"""`fidelity rescore`."""

import base64
import json

import pytest
from harness.delegate52_samples import DAMAGED, SEED, dataset_row, fenced, write_dataset, write_folder

import fidelity
from fidelity.cli import main
from fidelity.integrations.delegate52.replies import files_in_reply

WHOLE, PARTS = fenced("stock.csv", SEED), fenced("a.part", SEED)


def step(number, reply, run="a", **more):
    return {
        "sample_id": "stock1",
        "sample_type": "spreadsheet",
        "model_name": "m",
        "rid_chain": [f"{run}{each}" for each in range(number)],
        "state_chain": (["parts", "basic_state"] * number)[:number],
        "round_trip_direction": "forward" if number % 2 else "backward",
        "distractor_included": True,
        "raw_llm_response": reply,
    } | more


@pytest.fixture
def rescore(tmp_path, monkeypatch, capsys):
    """Runs the command on log.jsonl, with any rows given as its content. Gives the status, the rows and the text."""
    monkeypatch.chdir(tmp_path)
    write_dataset(tmp_path / "data.jsonl", dataset_row())

    def run(*rows, logs=("log.jsonl",), flags=(), output="out.jsonl"):
        if rows:
            write_dataset(tmp_path / "log.jsonl", *rows)
        status = main(["rescore", *logs, "--dataset", "data.jsonl", "-o", output, "-q", "--workers", "1", *flags])
        lines = (tmp_path / output).read_text().splitlines() if status < 2 else []
        return status, sorted(map(json.loads, lines), key=lambda row: row["id"]), "".join(capsys.readouterr())

    return run


def test_interleaved_runs_are_told_apart(rescore):
    more = {"evaluation": {"score": 0.5}, "llm_latency": 1.5, "prompt_tokens": 7}
    status, rows, text = rescore(
        step(1, PARTS),
        step(1, "No.", "b", evaluation={"error": "context_mismatch"}),
        step(2, "No.", "b"),
        step(2, fenced("stock.csv", DAMAGED), **more),
        step(3, PARTS),
        step(4, WHOLE, evaluation={"score": float("nan")}),
    )
    assert (status, [row["id"] for row in rows]) == (
        0,
        [f"stock1:m:{end}" for end in ("a0/1", "a0/2", "a0/3", "a0/4", "b0/1", "b0/2")],
    )
    assert text.startswith("2 scored, 1 context-mismatch and 0 wildcard-mismatch counted as 0, 0 failed, 3 forward; 6")
    report = fidelity.score({"stock.csv": SEED}, {"stock.csv": DAMAGED})
    assert [row.get("score") for row in rows] == [None, report.score, None, 1.0, None, 0.0]
    expected = {"original_score": 0.5, "distractors": True, "seconds": 1.5, "usage": {"prompt_tokens": 7}, "step": 2}
    expected |= {"signature": report.signature, "deletion": report.deletion, "task": "parts", "strategy": "rewrite"}
    assert expected.items() <= rows[1].items()
    assert [row["flags"] for row in rows[3:]] == [[], ["missing-files"], ["context-mismatch"]]
    assert not {"signature", "deletion", "error"} & rows[5].keys()


def test_distractors_and_files_of_other_kinds_are_left_out(rescore):
    others = fenced("old.csv", "id,item\n9,rope\n") + fenced("bash", "cat *.part\n") + PARTS
    _, rows, _ = rescore(step(2, others + WHOLE), step(4, fenced("stock.csv", "") + others))
    assert [(row["score"], row["extra_files"]) for row in rows] == [(each, ["a.part", "bash"]) for each in (1, 0)]


def test_an_extra_file_of_the_seeds_kind_costs_and_never_earns(rescore):
    copy = fenced("left.CSV", SEED)
    _, rows, _ = rescore(step(2, WHOLE + copy), step(4, fenced("stock.csv", "") + copy), step(6, WHOLE))
    doubled = fidelity.score({"stock.csv": SEED}, {"stock.csv": SEED, "left.CSV": SEED}, "spreadsheet").score
    assert [(row["score"], row["intact"]) for row in rows] == [(doubled, False), (0, False), (1, True)]


def test_a_distractor_with_a_seeds_name_is_no_fault_of_the_model(rescore, tmp_path):
    row = dataset_row()
    row["files"]["distractor_context/stock.csv"] = DAMAGED
    write_dataset(tmp_path / "data.jsonl", row)
    _, rows, _ = rescore(step(2, fenced("stock.csv", DAMAGED)), step(2, WHOLE, "b", distractor_included=False))
    assert [(row.get("error_code"), row.get("score")) for row in rows] == [("bad-sample", None), (None, 1)]


def test_a_seed_that_the_harness_misreads_is_named(rescore, tmp_path):
    row = dataset_row()
    row["files"] |= {"basic_state/a.md": "```sh\nls\n```", "basic_state/b.md": "```\nmain.py\n```\n"}
    write_dataset(tmp_path / "data.jsonl", row)
    text = rescore(step(1, PARTS), step(3, PARTS))[2]
    assert (text.count("misreads"), "misreads b.md of stock1" in text) == (1, True)


def test_a_wildcard_admits_no_other_file(rescore, tmp_path):
    row = dataset_row()
    row["states"][0]["context"] = ["*.csv"]
    write_dataset(tmp_path / "data.jsonl", row)
    distractor = fenced("old.csv", SEED)
    replies = [fenced("new.csv", SEED) + distractor, distractor, WHOLE + PARTS, fenced("stock.CSV", SEED)]
    unseen = step(2, distractor, "b", distractor_included=False)
    _, rows, _ = rescore(*(step(2 * number, reply) for number, reply in enumerate(replies, 1)), unseen)
    found = [(row["score"], *row["flags"]) for row in rows]
    assert found == [(1,), (0,), (0, "wildcard-mismatch"), (0, "context-mismatch"), (1,)]


def test_a_binary_file_comes_back_as_base64(rescore, tmp_path):
    row, packed = dataset_row(), base64.b64encode(bytes(range(256))).decode()
    row["files"]["basic_state/logo.png"] = f"base64:{packed}"
    write_dataset(tmp_path / "data.jsonl", row)
    _, rows, _ = rescore(step(2, WHOLE + fenced("logo.png", packed)), step(4, WHOLE + fenced("logo.png", "é")))
    assert [row["intact"] for row in rows] == [True, False]


@pytest.mark.parametrize(
    ("encoding", "mark", "intact"), [("cp1252", "base64:", 1), ("utf-16", "", 1), ("utf-8", "", 0)]
)
def test_a_text_comes_back_as_base64_only_if_it_was_shown_so(rescore, tmp_path, encoding, mark, intact):
    packed = mark + base64.b64encode(SEED.encode(encoding)).decode()
    folder = write_folder(tmp_path, dataset_row("stock2"))
    (folder / "basic_state" / "stock.csv").write_bytes(packed.encode() if mark else SEED.encode(encoding))
    steps = [
        step(number, reply, sample_id="stock2") for number, reply in [(2, fenced("stock.csv", packed)), (4, WHOLE)]
    ]
    _, rows, _ = rescore(*steps, flags=["--dataset", "stock2"])
    assert [row["intact"] for row in rows] == [intact, True]


def test_single_round_trips_are_paired_and_their_summaries_left_out(rescore):
    def single(name, direction, index, reply=None):
        states = ["basic_state", "parts"][:: -1 if direction == "backward" else 1]
        row = {"sample_id": "stock1", "model_name": "agentic-m", "response_id": name, "direction": direction}
        return row | {
            "run_idx": index,
            "source_state_id": states[0],
            "target_state_id": states[1],
            "raw_llm_response": reply,
        }

    status, rows, _ = rescore(
        single("a", "forward", 0, PARTS),
        single("b", "forward", 1, PARTS),
        single("c", "backward", 0, WHOLE),
        single("d", "backward", 1, ""),
        single("e", "round_trip", 0),
    )
    assert [(row["id"][-3:], row.get("score")) for row in rows] == [
        ("a/1", None),
        ("a/2", 1),
        ("b/1", None),
        ("b/2", 0),
    ]
    assert (status, {(row["task"], row["strategy"], row["steps"]) for row in rows}) == (0, {("parts", "agentic", 2)})


def test_what_cannot_be_scored_is_an_error_and_never_a_zero(rescore, tmp_path):
    empty = dataset_row("empty1") | {"files": {"basic_state/stock.csv": ""}}
    write_dataset(tmp_path / "data.jsonl", dataset_row(), dataset_row("image1", "image"), empty)
    samples = [step(2, "No.", sample_id=name) for name in ("empty1", "image1", "other1")]
    _, rows, text = rescore(*samples, step(2, None), step(4, WHOLE), step(6, WHOLE, rid_chain=7), [])
    codes = ["bad-row", "bad-row", "bad-sample", "bad-domain", "unknown-sample", "no-response", None]
    assert [row.get("error_code") for row in rows] == codes
    assert ["score" in row for row in rows] == [False] * 6 + [True]
    assert "6 failed" in text
    assert rescore()[:2] == (1, rows)


def test_a_second_run_adds_only_what_is_missing(rescore, tmp_path):
    log = write_dataset(tmp_path / "log.jsonl", step(2, WHOLE), step(2, WHOLE, sample_id="stock2"), step(4, WHOLE))
    whole = log.read_bytes()
    log.write_bytes(whole[:-20])
    status, rows, text = rescore()
    assert (status, len(rows), "unfinished last line" in text) == (1, 2, True)
    log.write_bytes(whole)
    with (tmp_path / "out.jsonl").open("a") as output:
        output.write('{"log_version": 1, "id": "sto')
    folder = write_folder(tmp_path, dataset_row("stock2"))
    status, rows, text = rescore(flags=["--dataset", str(folder)])
    assert (status, [row.get("score") for row in rows]) == (0, [1, 1, None, 1])
    assert text.startswith("3 scored")
    assert "2 added" in text


def test_a_step_that_is_in_two_logs_gets_one_row(rescore, tmp_path):
    (tmp_path / "copies").mkdir()
    (tmp_path / "copies" / "log.jsonl").write_text(json.dumps(step(2, WHOLE)), "utf-16")
    for _ in range(2):
        status, rows, text = rescore(step(2, WHOLE), logs=[".", "log.jsonl"])
        assert (status, len(rows), text.count("left out")) == (0, 1, 1)
        assert "left out data.jsonl" in text


def test_options_apply_and_are_not_mixed(rescore):
    _, (row,), _ = rescore(step(2, fenced("stock.csv", SEED.replace("17", "17.2"))), flags=["--tolerance", "0.5"])
    assert row["score"] == 1
    status, _, text = rescore()
    assert (status, "other options" in text) == (2, True)


def test_a_changed_seed_is_refused_and_another_layout_is_not(rescore, tmp_path):
    rescore(step(2, WHOLE))
    write_dataset(tmp_path / "data.jsonl", dataset_row("other1"))
    folder = write_folder(tmp_path, dataset_row())
    assert rescore(flags=["--dataset", "stock1"])[0] == 0
    (folder / "basic_state" / "stock.csv").write_text(DAMAGED, "utf-8")
    status, _, text = rescore(flags=["--dataset", "stock1"])
    assert (status, "stock1 has changed" in text) == (2, True)


def test_a_step_past_a_limit_is_scored_once_that_is_raised(rescore):
    status, (row,), _ = rescore(step(2, WHOLE), flags=["--max-bytes", "10"])
    assert (status, "score" in row) == (1, False)
    assert rescore()[1][-1]["score"] == 1


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"logs": ["data.jsonl"]}, "not a log of DELEGATE-52"),
        ({"logs": ["gone.jsonl"]}, "cannot read gone.jsonl"),
        ({"output": "log.jsonl"}, "not a result log"),
        ({"output": "data.jsonl"}, "not a result log"),
        ({"flags": ["-d", "json"]}, "unrecognized arguments: -d"),
        ({"flags": ["--workers", "-1"]}, "workers"),
    ],
)
def test_a_mistake_changes_no_file(rescore, tmp_path, given, words):
    write_dataset(tmp_path / "log.jsonl", step(2, WHOLE))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, text = rescore(**given)
    assert (status, words in text) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("reply", "files"),
    [
        ("Here: ```a.txt \nx``` and ```b\ny\n```", {"a.txt": "x", "b": "y\n"}),
        ("```a\n1```\n```a\n2```\n```b\nnever closed", {"a": "1"}),
        ("```a.md\nx\n```sh\nls\n```\n", {"a.md": "x\n"}),
        ("````a.md\n```sh\nls\n```\n````", {"a.md": "```sh\nls\n```\n"}),
        ("````a\nx```", {"`a": "x"}),
        ("```a\nx``````b\ny```", {"a": "x", "b": "y"}),
        ("```\nno name\n```", {}),
        ("```\na.txt\nx\n```", {"a.txt": "x\n"}),
        ("```\na.txt\n```\nx\n```", {"a.txt": "x\n"}),
        ("```csv\n1.5,2\n3,4\n```", {"1.5,2": "3,4\n"}),
        ("```CSV\na.csv\n```", {"CSV": "a.csv\n"}),
        ("```<a.txt>\nx```\n```<b/c>\ny```", {"a.txt": "x", "<b/c>": "y"}),
        ("<file_name> a.txt</file_name>\nx\n```", {"a.txt": "x\n"}),
        ("```<file_name>\na.txt```\nx\n```", {"a.txt": "x\n"}),
    ],
)
def test_a_reply_is_read_as_the_harness_reads_it(reply, files):
    assert files_in_reply(reply) == files
