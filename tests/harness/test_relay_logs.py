"""Resuming, failed requests, and keys."""

import json
import os
import subprocess
import sys
import threading
from functools import partial

import pytest
from harness.relaying import SEED, damaging, faithful, fenced, logged, scores, write_environment
from support import ROOT

import fidelity
from fidelity import HarnessError, Response, relay

KEY = "k3y-0f-the-t3st-0nly"
LOSSY = damaging(lambda entries, request: entries[request.step % 3 == 0 and request.attempt == 1 :])


def many(tmp_path, count):
    return [write_environment(tmp_path, f"tiny{number}") for number in range(count)]


def timeless(rows):
    """What two relays of one delegate have in common."""
    return [{name: row[name] for name in row.keys() - {"id", "run", "seconds", "steps", "transcript"}} for row in rows]


def never(request):
    pytest.fail(f"step {request.step} was asked again")


def test_a_killed_relay_repeats_no_finished_request(tmp_path, log):
    """It dies in the second attempt at step 3, in a process with other hashes."""
    tiny = write_environment(tmp_path, policy={})
    script = f"""
import os, fidelity
from harness.relaying import damaging
def damage(entries, request):
    if (request.step, request.attempt) == (3, 2):
        os.kill(os.getpid(), 9)
    return entries[request.step == 3:]
fidelity.relay(damaging(damage), {str(log)!r}, {str(tiny)!r}, model="m", gate=True)
"""
    variables = os.environ | {"PYTHONPATH": str(ROOT / "tests"), "PYTHONHASHSEED": "1"}
    assert subprocess.run([sys.executable, "-c", script], env=variables).returncode in (9, -9)
    asked = []

    def delegate(request):
        asked.append((request.step, request.attempt))
        return LOSSY(request)

    relay(delegate, log, tiny, model="m", gate=True, round_trips=2)
    assert asked == [(3, 2), (4, 1)]
    relay(LOSSY, tmp_path / "unbroken.jsonl", tiny, model="m", gate=True, round_trips=2)
    assert timeless(logged(log)) == timeless(logged(tmp_path / "unbroken.jsonl"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log.jsonl", "tiny", "unbroken.jsonl"]


@pytest.mark.parametrize("gate", [False, True])
def test_a_log_cut_anywhere_resumes_to_the_same_rows(gate, tmp_path, log):
    tiny = write_environment(tmp_path, policy={})

    def delegate(request):
        return LOSSY(request) | ({"odd.bin": b"\0\xff", "\udc80.txt": "\ud83d" + "\ude00"} if request.step == 3 else {})

    relay(delegate, log, tiny, round_trips=3, gate=gate)
    whole, data = timeless(logged(log)), log.read_bytes()
    for end in [at + more for at, byte in enumerate(data[:-1]) if byte == 10 for more in (0, 40)]:
        log.write_bytes(data[:end])
        relay(delegate, log, tiny, round_trips=3, gate=gate)
        assert timeless(logged(log)) == whole
        assert len({row["run"] for row in logged(log)}) == 1


def test_a_relay_is_extended_and_shares_its_log(tiny, tmp_path, log):
    short = relay(LOSSY, log, tiny, model="a", round_trips=2)
    relay(faithful, log, tiny, model="b", round_trips=2)
    long = relay(LOSSY, log, tiny, model="a", round_trips=4)
    assert timeless(long) == timeless(relay(LOSSY, tmp_path / "other.jsonl", tiny, model="a", round_trips=4))
    assert relay(never, log, tiny, model="a", round_trips=2) == short
    assert len({row["id"] for row in logged(log)}) == len(logged(log)) == 12


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda call, folder: call.update(attempts=5), "attempts was 3 and is 5"),
        (lambda call, folder: call.update(options={"tolerance": 1}), "signature was"),
        (lambda call, folder: write_environment(folder, seed=SEED + "; new\n"), "environment was"),
        (lambda call, folder: write_environment(folder, policy={}), "environment was"),
        (lambda call, folder: setattr(call["delegate"], "settings", {"temperature": 1}), "temperature"),
        (lambda call, folder: (folder / "log.jsonl").write_bytes((folder / "log.jsonl").read_bytes() * 2), "repeats"),
    ],
)
def test_a_run_never_goes_on_under_other_terms(change, named, tiny, tmp_path, log):
    call = {"delegate": damaging(lambda entries, request: entries), "log": log, "environments": tiny, "gate": True}
    relay(**call, round_trips=1)
    change(call, tmp_path)
    before = log.read_bytes()
    with pytest.raises(HarnessError, match=named):
        relay(**call, round_trips=2)
    assert log.read_bytes() == before


def test_two_logs_of_one_call_are_two_samples_and_a_copy_is_none(tiny, tmp_path, log):
    other, copy = tmp_path / "other.jsonl", tmp_path / "copy.jsonl"
    relay(faithful, log, tiny, model="m", round_trips=1)
    relay(lambda request: "", other, tiny, model="m", round_trips=1)
    copy.write_bytes(log.read_bytes())
    longer = relay(faithful, log, tiny, model="m", round_trips=2)
    assert fidelity.summarize([log, other, copy])["groups"][0]["overall"]["curve"][0]["rs"] == 50
    copy.write_bytes(log.read_bytes() + other.read_bytes())
    assert relay(never, copy, tiny, model="m", round_trips=2) == longer


def test_answers_to_a_first_step_outlive_an_interrupt(tiny, log):
    def interrupted(request):
        if request.attempt == 2:
            raise KeyboardInterrupt
        return ""

    with pytest.raises(KeyboardInterrupt):
        relay(interrupted, log, tiny, model="m", gate=True)
    assert relay(faithful, log, tiny, model="m", gate=True, round_trips=1)[0]["flags"] == ["retried"]


def saying(text, request):
    return text


@pytest.mark.parametrize(
    ("one", "other"),
    [(lambda request: faithful(request), lambda request: ""), (partial(saying, "yes"), partial(saying, "no"))],
)
def test_a_function_without_a_name_is_not_handed_the_rows_of_another(one, other, tiny, log):
    assert relay(one, log, tiny, round_trips=1) == relay(one, log, tiny, round_trips=1)
    with pytest.raises(HarnessError, match="another model"):
        relay(other, log, tiny, round_trips=1)


@pytest.mark.parametrize("name", ["log.jsonl", "log.jsonl.pending"])
@pytest.mark.parametrize("text", ["my notes", '{"id": 1}\n'])
def test_a_file_that_is_no_log_is_left_alone(name, text, tiny, tmp_path, log):
    (tmp_path / name).write_text(text)
    with pytest.raises(HarnessError):
        relay(never, log, tiny)
    assert (tmp_path / name).read_text() == text


@pytest.mark.parametrize("workers", [1, 2])
def test_a_failed_request_stops_its_run_alone_and_is_tried_again(workers, tmp_path, log):
    def flaky(request):
        return {}["oops"] if (request.environment, request.step) == ("tiny0", 2) else faithful(request)

    call = {"log": log, "environments": many(tmp_path, 2), "model": "m", "round_trips": 2, "workers": workers}
    with pytest.warns(fidelity.FidelityWarning, match=r'(?s)in flaky.*\{\}\["oops"\]'):
        rows = relay(flaky, **call)
    assert [row["step"] for row in rows] == [1, 2, 1, 2, 3, 4]
    assert (rows[1]["error_code"], "score" in rows[1]) == ("request-failed", False)
    assert rows[1]["error"].startswith(f"KeyError: 'oops' (at {__file__}:")
    assert scores(relay(faithful, **call)) == [1] * 4
    assert (len(logged(log)), fidelity.summarize(log)["groups"][0]["overall"]["errors"]) == (9, 0)


@pytest.mark.parametrize("answer", [None, 3, {"a": None}, Response(text=b"a"), Response(tool_calls=[{"id": {1}}])])
def test_an_answer_of_another_type_is_an_error_and_no_damage(answer, tiny, log):
    (row,) = relay(lambda request: answer, log, tiny)
    assert (row["error_code"], "score" in row) == ("bad-response", False)


def test_a_function_that_takes_too_long_is_left_behind(tiny, log):
    release = threading.Event()
    (row,) = relay(lambda request: release.wait(), log, tiny, timeout=0.01)
    release.set()
    assert row["error_code"] == "timeout"


def test_runs_that_fail_alike_stop_the_relay_but_never_starve_the_others(tmp_path, log):
    environments = many(tmp_path, 5)

    def delegate(request):
        if request.environment < "tiny3":
            raise HarnessError(f"wrong key (request {request.environment})")
        return faithful(request)

    with pytest.raises(HarnessError, match=r"2 of 5 runs to go.*wrong key"):
        relay(delegate, log, environments, round_trips=1)
    assert len(logged(log)) == 3
    assert scores(relay(delegate, log, environments, round_trips=1)) == [1, 1]


@pytest.mark.parametrize(
    ("source", "value"),
    [("secrets", KEY), ("MY_API_KEY", KEY + "\n"), ("HF_TOKEN", KEY), ("MY_PROXY_URL", f"http://me:{KEY}@127.0.0.1")],
)
def test_a_key_reaches_no_file_row_or_warning(source, value, tiny, tmp_path, log, monkeypatch):
    call = {"id": "1", "function": {"name": "write_file", "arguments": json.dumps({"path": "k.txt", "content": KEY})}}
    answers = [
        Response(tool_calls=[call], usage={KEY: 1, "cost": float("nan")}),
        Response(text=KEY, files={KEY: KEY, "k.bin": b"\0\0\0" + KEY.encode()}),
        Response(text=KEY, tool_calls=[call]),
    ]

    def delegate(request):
        if not answers:
            raise ValueError(f"bad key {KEY}")
        return answers.pop(0)

    if source == "secrets":
        delegate.secrets = [KEY]
    else:
        monkeypatch.setenv(source, value)
    delegate.settings = {"url": f"?key={KEY}"}
    with pytest.warns(fidelity.FidelityWarning, match=r"bad key \[secret\]") as caught:
        rows = relay(delegate, log, tiny, strategy="tools")
    assert logged(log)[0]["files"] == {"[secret]": "[secret]", "k.bin": {"base64": "AAAAW3NlY3JldF0="}}
    written = [path.read_text() for path in (log, tmp_path / "log.jsonl.pending")]
    assert KEY not in "".join([*written, str(rows), str(caught[0].message)])


@pytest.mark.parametrize("key", ["", "x", "EMPTY", "Expenses", "Assets:Bank", "archive.ledger"])
def test_a_dummy_key_damages_no_document(key, tiny, log, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    monkeypatch.setenv("MAX_TOKENS", "10000000")

    def delegate(request):
        return "EMPTY x 10000000\n\n" + fenced(faithful(request))

    delegate.secrets = (key,)
    rows = relay(delegate, log, tiny, round_trips=3)
    assert (scores(rows), [row for row in rows if row["flags"]]) == ([1, 1, 1], [])
    assert "[secret]" not in log.read_text()
