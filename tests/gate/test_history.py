"""The scores of each checkpoint, and the command that shows them."""

import dataclasses
import json
import pickle
import shutil
import tracemalloc
from datetime import UTC, datetime

import pytest
from gate.history_scripts import guarded_steps

import fidelity
from fidelity.cli import main
from fidelity.reading import documents


def numbers(count):
    return json.dumps(list(range(101, 101 + count)))


def run(capsys, *words):
    status = main(["history", *map(str, words)])
    return status, *capsys.readouterr()


def test_each_step_is_scored_against_the_one_before_and_the_seed(tmp_path):
    start, states = datetime.now(UTC).replace(microsecond=0), [numbers(count) for count in (20, 19, 10, 15)]
    history = fidelity.history(guarded_steps(tmp_path / "a.json", *states))
    assert [(step.number, step.kind, step.label) for step in history.checkpoints] == [
        (0, "seed", ""),
        (1, "step", "edit 1"),
        (2, "step", "edit 2"),
        (3, "step", "edit 3"),
    ]
    assert all(start <= step.time <= datetime.now(UTC) for step in history.checkpoints)
    assert [step.drop for step in history.checkpoints] == [0, 5, 45, -25]
    assert [step.flagged for step in history.checkpoints] == [False, False, True, False]
    for step, before, after in zip(history.checkpoints, [states[0], *states], states, strict=False):
        assert step.against_previous == fidelity.score({"a.json": before}, {"a.json": after})
        assert step.against_seed == fidelity.score({"a.json": states[0]}, {"a.json": after})
    assert history.report is history.checkpoints[-1].against_seed
    assert pickle.loads(pickle.dumps(history)) == history
    with pytest.raises(dataclasses.FrozenInstanceError):
        history.modified = True


def test_a_drop_of_exactly_ten_points_is_flagged(tmp_path):
    assert 100 * (1 - 0.9) < 10
    history = fidelity.history(guarded_steps(tmp_path / "a.json", *map(numbers, range(10, 0, -1))))
    assert [(step.drop, step.flagged) for step in history.checkpoints[1:]] == [(10, True)] * 9


def test_a_drop_just_short_of_ten_points_is_neither_flagged_nor_shown_as_ten(tmp_path, capsys):
    path = guarded_steps(tmp_path / "a.json", numbers(5001), numbers(4501))
    assert not fidelity.history(path).checkpoints[1].flagged
    assert " 9.99 " in run(capsys, path)[1]


def test_what_is_on_disk_is_held_against_the_last_checkpoint(tmp_path, capsys):
    path = guarded_steps(tmp_path / "a.json", "[1]", "[2]")
    assert not fidelity.history(path).modified
    assert "on disk" not in run(capsys, path)[1]
    path.write_text("[2] ")
    assert fidelity.history(path).modified
    assert "What is on disk differs from the last checkpoint" in run(capsys, path)[1]
    path.unlink()
    assert fidelity.history(path).modified
    assert fidelity.history(path).origins == ((1,),)


def test_from_an_empty_seed_a_drop_is_what_a_step_lost_of_the_one_before(tmp_path, capsys):
    path = guarded_steps(tmp_path / "a.json", "", numbers(10), numbers(20), numbers(5))
    history = fidelity.history(path)
    assert [(step.drop, step.flagged) for step in history.checkpoints[1:]] == [(0, False), (0, False), (75, True)]
    for format_ in ("text", "markdown"):
        printed = run(capsys, path, "--format", format_)[1]
        assert "The seed is empty" in printed
        assert printed.count("%") == 2, "only steps 2 and 3 have a score, against the step before"
    page = fidelity.to_html(history)
    assert '<dl class="shares">' not in page
    assert "Flagged</span> 75.00" in page


@pytest.mark.parametrize("name", ["a.dat", "folder"])
def test_a_section_that_holds_for_all_the_files_is_used(tmp_path, name):
    policy = {"files": [{"pattern": "*.dat", "domain": "json", "options": {"tolerance": 0.1}}]}
    states = [text if name == "a.dat" else {"a.dat": text} for text in ("[1, 5]", "[1.01, 5]", "[1.01, 6]")]
    history = fidelity.history(guarded_steps(tmp_path / name, *states, policy=policy))
    assert ([change.after for change in history.report.changes], history.origins) == (["6"], ((2,),))


@pytest.mark.filterwarnings("ignore:100% of the seed")
def test_a_folder_whose_files_only_sections_could_read_has_a_history(tmp_path):
    policy = {"files": [{"pattern": "a.bin", "domain": "mixed"}]}
    states = [{"a.bin": "\0\1"}, {"a.bin": "\0\1", "b.json": "[5]"}, {"a.bin": "\0\2", "b.json": "[5]"}]
    with pytest.raises(fidelity.DomainError):
        fidelity.parse({"a.bin": b"\0\1"})
    history = fidelity.history(guarded_steps(tmp_path / "folder", *states, policy=policy))
    files = [change.candidate.file for change in history.report.changes]
    assert dict(zip(files, history.origins, strict=True)) == {"a.bin": (2,), "b.json": (1,)}


def test_the_domain_and_options_of_the_steps_are_used(tmp_path):
    path = guarded_steps(tmp_path / "data", "[1, 5]", "[1.01, 6]", domain="json", options={"tolerance": 0.1})
    report = fidelity.history(path).report
    assert (report.domain, [change.after for change in report.changes]) == ("json", ["6"])


def test_a_store_elsewhere_and_a_folder_that_moved(tmp_path, capsys):
    (tmp_path / "old").mkdir()
    guarded_steps(tmp_path / "old/a.json", "[1]", "[2]", store=tmp_path / "old/steps")
    home = shutil.move(tmp_path / "old", tmp_path / "new")
    assert run(capsys, home / "a.json", "--store", home / "steps")[0] == 0
    status, printed, error = run(capsys, home / "a.json")
    assert (status, printed) == (2, "")
    assert "there are no checkpoints" in error
    assert "name it here too" in error
    assert not (home / ".fidelity").exists()


def test_each_checkpoint_is_parsed_once(tmp_path, monkeypatch):
    states = [{"a.json": f"[{number}]", "b.md": f"# Notes\n\nThere are {number} of them.\n"} for number in range(5)]
    path, parse, parsed = guarded_steps(tmp_path / "doc", *states), documents.parse_file, []
    monkeypatch.setattr(documents, "parse_file", lambda *args, **more: parsed.append(args[2]) or parse(*args, **more))
    fidelity.history(path)
    assert parsed == ["a.json", "b.md"] * 5


def test_a_large_loss_is_not_held_once_for_every_later_step(tmp_path):
    lost = [f"{index} {'x' * 2000}" for index in range(50)]
    states = [json.dumps({"n": 0, "lost": lost}), *(json.dumps({"n": number}) for number in range(20))]
    path = guarded_steps(tmp_path / "a.json", *states)
    fidelity.history(path)
    tracemalloc.start()
    try:
        history = fidelity.history(path)
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert len(history.checkpoints) == 21
    assert held < 6 * len(states[0])


@pytest.fixture
def ledger(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return guarded_steps(
        tmp_path / "a.json", numbers(20), numbers(19), numbers(19).replace("101", "7"), "[7, 102]"
    ).name


def test_the_text_is_a_table_and_then_the_changes(ledger, capsys):
    status, printed, _ = run(capsys, ledger)
    lines = printed.splitlines()
    assert (status, lines[0]) == (0, "a.json: the seed and 3 steps")
    rows = [[word for word in line.split() if word.count(":") != 2 and word.count("-") < 2] for line in lines[3:7]]
    assert [" ".join(row) for row in rows] == [
        "0 seed 100.00%",
        "1 step 95.00% 5.00 95.00% 1 change edit 1",
        "2 step 90.00% 5.00 94.74% 1 change edit 2",
        "! 3 step 5.00% 85.00 10.53% 1 change edit 3",
    ]
    assert "! A drop of 10 points or more, in step 3." in lines
    assert "step 2: critical corrupted  a.json:1  item 1" in lines
    assert "steps 1 and 3: critical deleted  a.json:1  item 3 … item 20" in lines


def test_json_is_the_history_with_its_version(ledger, capsys):
    data = json.loads(run(capsys, ledger, "--format", "json")[1])
    assert data == fidelity.history(ledger).to_dict()
    assert (data["history_version"], data["name"], data["origins"]) == (1, "a.json", [[2], [1, 3]])
    assert [step["flagged"] for step in data["checkpoints"]] == [False, False, False, True]
    assert datetime.fromisoformat(data["checkpoints"][0]["time"]).tzinfo == UTC


def test_html_is_one_page(ledger, capsys):
    page = fidelity.to_html(fidelity.history(ledger))
    assert run(capsys, ledger, "--format", "html")[1].strip() == page.strip()
    assert page.count("<bdi>a.json:1</bdi>") == 2


def test_a_label_stays_text(tmp_path, capsys):
    import mistune

    path = guarded_steps(tmp_path / "a.json", "[1]", "[2]", label="a | <b>\n\x1b[31m`")
    assert "a | <b>\\n\\x1b[31m`" in run(capsys, path)[1]
    page = mistune.create_markdown(escape=False, plugins=["table"])(run(capsys, path, "--format", "markdown")[1])
    assert page.partition("</table>")[0].count("<td") == 2 * 8
    assert "<b>" not in page
    assert "<li>step 1: <strong>critical corrupted</strong>" in page


@pytest.mark.parametrize("format_", ["text", "markdown"])
def test_many_changes_are_summed_up_unless_all_are_asked_for(tmp_path, capsys, format_):
    path = guarded_steps(tmp_path / "a.json", *(json.dumps({f"k{key}": each for key in range(30)}) for each in (1, 2)))
    short, whole = (run(capsys, path, "--format", format_, *flag)[1] for flag in ([], ["--all"]))
    assert (short.count("step 1: "), whole.count("step 1: ")) == (20, 30)
    assert "10 more changes" in short


@pytest.mark.parametrize("format_", ["text", "markdown"])
def test_a_problem_that_an_outside_edit_brought_is_shown(tmp_path, capsys, format_):
    path = guarded_steps(tmp_path / "a.json", "[1, 2]", "[1, 3]")
    path.write_text("[1, 3")
    guarded_steps(path, None, "[1, 4")
    printed = run(capsys, path, "--format", format_)[1]
    assert "outside" in printed
    assert "syntax" in printed


def test_files_are_read_as_the_sections_of_the_policy_had_them(tmp_path):
    readings, notes = tmp_path / "readings.dat", tmp_path / "notes.md"
    readings.write_text("site,level\nweir,1.50\nlock,2.25\n")
    notes.write_text("Read at noon.\n")
    section = {"pattern": "*.dat", "domain": "spreadsheet", "options": {"tolerance": 0.1}}
    policy = {"allow": [{"path": "*"}], "files": [section]}
    verdicts = []
    for old, new in (("1.50", "1.55"), ("2.25", "9")):
        with fidelity.guard(tmp_path, policy=policy) as step:
            (step.path / readings.name).write_text(readings.read_text().replace(old, new))
        verdicts.append(step.verdict)
    fidelity.restore(tmp_path, 1)
    _, within_tolerance, beyond, restored = fidelity.history(tmp_path).checkpoints
    assert (within_tolerance.drop, restored.against_seed.intact) == (0, True)
    assert [change.path for change in beyond.against_seed.changes] == ["readings.dat > row 3 > level"]
    assert [within_tolerance.against_previous, beyond.against_previous] == [verdict.report for verdict in verdicts]
