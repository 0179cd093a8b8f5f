"""`score_many`."""

import ctypes
import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest

import fidelity
from fidelity import score_many
from fidelity.harness.batches import executors, seeds

forks = pytest.mark.skipif(sys.platform != "linux", reason="only a forked worker knows a domain that a test registers")
WORD = fidelity.Kind("word")
GOOD = ("a b", "a b")
parsed = []
released = threading.Event()


def read_orders(source):
    """Words, unless the text is an order to misbehave."""
    parsed.append(source.text.strip())
    match source.text.split():
        case ["die"]:
            os.kill(os.getpid(), signal.SIGKILL)
        case ["spin"]:
            while True:
                pass
        case ["freeze"]:
            ctypes.PyDLL(None).sleep(600)
        case ["block"]:
            released.wait(600)
        case ["starve"]:
            raise MemoryError
        case ["meet", folder]:
            Path(folder, str(os.getpid())).touch()
            while len(os.listdir(folder)) < 2:
                time.sleep(0.01)
    return fidelity.Group(WORD, [fidelity.Value(WORD, word) for word in source.text.split()])


@pytest.fixture(autouse=True)
def orders(monkeypatch):
    for table in ("_infos", "_loaders"):
        monkeypatch.setattr(fidelity.registry, table, dict(getattr(fidelity.registry, table)))
    fidelity.register(fidelity.Domain("orders", [fidelity.Format("orders", read_orders)]))
    parsed.clear()


def outcomes(*arguments, **keywords):
    return [each.error_code or each.report.score for each in score_many(*arguments, **keywords)]


def new_children(before):
    return set(multiprocessing.active_children()) - before


@pytest.mark.parametrize("make", [None, ThreadPoolExecutor, ProcessPoolExecutor])
def test_each_kind_of_side_gets_the_report_that_score_gives(make, tmp_path):
    seed, candidate = '{"a": 1, "b": [2, 3]}', '{"a": 1.05, "b": [2]}'
    (tmp_path / "a.json").write_text(seed)
    loose = fidelity.parse(seed, "json", options={"tolerance": 0.1})
    pairs = [
        (seed, candidate, "json"),
        (seed, candidate, "text"),
        (memoryview(seed.encode()), b"\xff\0", "json"),
        (tmp_path / "a.json", candidate),
        (tmp_path, {"a.json": candidate}),
        ({"a.json": seed, "b.md": "# Hi"}, {}),
        (loose, candidate),
        (seed, fidelity.parse(candidate, "json"), "json"),
        (seed, "[" * 5000, "json"),
    ] * 3
    executor = make and make(2)
    results = list(score_many(pairs, executor=executor))
    assert results == [fidelity.PairResult(id=index, report=fidelity.score(*pair)) for index, pair in enumerate(pairs)]
    if executor:
        with executor:
            assert executor.submit(abs, -1).result() == 1


def test_a_bad_pair_is_an_error_and_has_no_score(tmp_path):
    cases = [
        ("ab", "bad-pair"),
        (("a",), "bad-pair"),
        (("a", None), "bad-pair"),
        (("a", {"a.txt": 1}), "bad-pair"),
        (("a", lambda: 0), "bad-pair"),
        ({"seed": "a"}, "bad-pair"),
        ({"seed": "a", "seed_path": "a", "candidate": "a"}, "bad-pair"),
        ({"seed": "a", "candidate_path": ""}, "bad-pair"),
        (("a", tmp_path / "absent"), "unreadable-file"),
        (("a", "a", "nonesuch"), "bad-domain"),
        ((" ", "a"), "bad-seed"),
        (("a" * 99, "a"), "limit"),
        (("a", "a" * 99), 0),
        (("a", ""), 0),
        ({"seed": "a", "seed_path": None, "candidate": "a", "domain": None}, 1),
    ]
    assert outcomes([pair for pair, _ in cases], "text", options={"max_bytes": 50}) == [code for _, code in cases]
    (failed,) = score_many([{"id": "x", "seed": "a", "candidate": None}])
    assert failed.to_dict() == {"log_version": 1, "id": "x", "error": failed.error, "error_code": "bad-pair"}


@pytest.mark.parametrize(
    "wrong",
    [
        {"pairs": "pairs.jsonl"},
        {"pairs": {"seed": "a", "candidate": "a"}},
        {"pairs": 3},
        {"domain": "nonesuch"},
        {"options": {"tolerence": 1}},
        {"workers": 0},
        {"workers": 1.5},
        {"timeout": 0},
        {"timeout": float("nan")},
        {"executor": ThreadPoolExecutor},
    ],
)
def test_a_bad_argument_raises_at_the_call(wrong):
    with pytest.raises(fidelity.FidelityError):
        score_many(**{"pairs": [], **wrong})


@forks
def test_a_pair_that_hangs_or_kills_costs_no_neighbour_its_score():
    """By then the chunks are long, so each has neighbours in its own."""
    faults = {40: ("die", "worker-died"), 41: ("die", "worker-died"), 70: ("freeze", "timeout")}
    faults |= {90: ("spin", "timeout"), 95: ("starve", "out-of-memory")}
    cases = [faults.get(index, ("a b", 1)) for index in range(120)]
    pairs = [("a b", candidate) for candidate, _ in cases]
    assert outcomes(pairs, "orders", workers=2, timeout=1) == [outcome for _, outcome in cases]


@forks
def test_two_slow_pairs_go_to_two_workers(tmp_path):
    pair = (f"meet {tmp_path}",) * 2
    assert outcomes([pair, pair], "orders", workers=2, timeout=60) == [1, 1]


@forks
@pytest.mark.parametrize(("text", "most"), [("a b", 2 * 1024), ("a" * 1_000_000, 6)], ids=["count", "bytes"])
def test_endless_pairs_are_read_only_so_far_past_a_slow_one(text, most):
    read, before = itertools.count(), set(multiprocessing.active_children())
    pairs = ((text, text) if index else ("a", "freeze") for index in read)
    results = score_many(pairs, "orders", workers=2, timeout=1)
    assert next(results).error_code == "timeout"
    assert next(read) <= most
    assert new_children(before)
    del results
    assert not new_children(before)


def test_the_pairs_before_a_failure_of_the_input_are_given():
    results = score_many((("a", "a" * (1 // number + 1)) for number in (5, 4, 0)), "text")
    assert [next(results).id, next(results).id] == [0, 1]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_seeds_that_interleave_are_parsed_once_in_each_batch(monkeypatch):
    pairs = [(f"seed {index % 3}", "candidate") for index in range(12)]
    with ThreadPoolExecutor(1) as executor:
        for batches in (1, 2):
            outcomes(pairs, "orders", executor=executor)
            assert parsed.count("seed 0") == batches
        monkeypatch.setattr(seeds, "_MOST_SEEDS", 2)
        outcomes(pairs, "orders", executor=executor)
        assert parsed.count("seed 0") == 2 + 4


def times_parsed(text):
    return parsed.count(text)


@forks
def test_another_process_keeps_a_seed_from_chunk_to_chunk(monkeypatch):
    monkeypatch.setattr(seeds, "_IDLE_SECONDS", 600)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as executor:
        outcomes([(fidelity.parse("seed", "orders"), "candidate")] * 20, executor=executor)
        assert executor.submit(times_parsed, "seed").result() == 1 + parsed.count("seed")


def test_a_file_that_changes_is_not_taken_from_the_cache(tmp_path):
    def pairs():
        for text in ("a", "b"):
            (tmp_path / "seed").write_text(text)
            yield tmp_path / "seed", text

    assert outcomes(pairs(), "orders", executor=Inline()) == [1, 1]


def test_a_doubtful_seed_warns_once():
    pairs = [(f"Dear Ann,\nthanks for {count} things.", "") for count in range(30)]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", fidelity.FidelityWarning)
        assert outcomes(pairs, "accounting") == [0] * 30
    assert ["could not be read as accounting" in str(each.message) for each in caught] == [True]


class Inline(Executor):
    def submit(self, function, *arguments):
        future = Future()
        self.settle(future, function, arguments)
        return future

    def settle(self, future, function, arguments):
        future.set_result(function(*arguments))


class Fragile(Inline):
    """Loses every chunk that holds a certain pair, as Dask does when a task has killed several workers."""

    def settle(self, future, function, arguments):
        if "poison" in repr(arguments):
            future.set_exception(RuntimeError("killed"))
        else:
            super().settle(future, function, arguments)


class Silent(Inline):
    def settle(self, future, function, arguments):
        pass


def test_the_cause_of_a_lost_chunk_is_found():
    pairs = [GOOD] * 50 + [("a", "poison")] + [GOOD] * 50
    assert outcomes(pairs, "orders", executor=Fragile()) == [1] * 50 + ["worker-died"] + [1] * 50


def test_threads_have_a_time_out_too(monkeypatch):
    monkeypatch.setattr(executors, "_GRACE_SECONDS", 0.5)
    released.clear()
    with ThreadPoolExecutor(2) as executor:
        try:
            found = outcomes([("a", "spin"), GOOD, ("a", "block")], "orders", executor=executor, timeout=0.5)
        finally:
            released.set()
    assert found == ["timeout", 1, "timeout"]


@forks
def test_a_broken_pool_gives_errors():
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as executor:
        assert outcomes([("a", "die")] + [GOOD] * 9, "orders", executor=executor) == ["worker-died"] * 10
        endless = score_many(itertools.repeat(GOOD), "orders", executor=executor)
        assert next(endless).error_code == "worker-died"
        with pytest.raises(fidelity.HarnessError, match="is broken"):
            next(endless)


def test_an_executor_that_does_nothing_raises(monkeypatch):
    monkeypatch.setattr(executors, "_SILENT_SECONDS", 0.1)
    with pytest.raises(fidelity.HarnessError, match="has not answered"):
        outcomes([GOOD], "text", executor=Silent(), timeout=0.1)
    executor = ThreadPoolExecutor(1)
    executor.shutdown()
    with pytest.raises(fidelity.HarnessError, match="takes no work"):
        outcomes([GOOD], "text", executor=executor)


SCORING = "print(*(each.report.score for each in fidelity.score_many([('a', 'a'), ('a', '')], 'text', workers=1)))"
SPAWNING = "multiprocessing.set_start_method('spawn', force=True)"
IMPATIENT = "from fidelity.harness.batches import pool; pool._MOST_FALSE_STARTS = 1"


@pytest.mark.parametrize(
    ("script", "said"),
    [
        pytest.param(SCORING, "1.0 0.0\n", marks=forks),
        (f"{SPAWNING}\nif __name__ == '__main__': {SCORING}", "1.0 0.0\n"),
        (f"{SPAWNING}\n{IMPATIENT}\n{SCORING}", "a script must start its work under"),
    ],
    ids=["unguarded", "spawned", "spawned and unguarded"],
)
def test_scripts(script, said, tmp_path):
    (tmp_path / "script.py").write_text(f"import fidelity, multiprocessing\n{script}")
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert said in done.stdout + done.stderr
