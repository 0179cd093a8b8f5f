"""`fidelity batch`."""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from typing import NamedTuple

import pytest

import fidelity
from fidelity.cli import main

linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs pipes with names, and signals")


def pair(number, **more):
    """Of four equal lines, `number % 4` are lost."""
    lines = [f"{word} {number}\n\n" for word in ("alpha", "bravo", "delta", "hotel")]
    return {"domain": "text", "seed": "".join(lines), "candidate": "".join(lines[number % 4 :]), **more}


def scores(count):
    return pytest.approx([1 - number % 4 / 4 for number in range(count)])


class Files:
    def __init__(self, folder):
        self.pairs, self.log = folder / "pairs.jsonl", folder / "results.jsonl"
        self.words = ["batch", str(self.pairs), "-o", str(self.log), "--workers", "2"]

    def write(self, rows, **how):
        self.pairs.write_text("\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows), **how)

    def run(self, *flags):
        return main([*self.words, *flags])

    def rows(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def outcomes(self):
        return [row.get("error_code", row.get("score")) for row in self.rows()]


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


def wait_until(holds):
    end = time.monotonic() + 120
    while not (value := holds()):
        assert time.monotonic() < end
        time.sleep(0.01)
    return value


def test_a_row_repeats_what_does_not_clash(files, capsys):
    files.write(
        [pair(1, id="a", model="m", score=7, cost=float("nan")), "", pair(0, candidate=None, score=7, model="m")]
    )
    assert files.run("--changes") == 1
    scored, failed = files.rows()
    assert scored.items() >= {"id": "a", "model": "m", "cost": None, "score": 0.75, "line": 1}.items()
    assert [change["before"] for change in scored["changes"]] == ["alpha 1"]
    assert set(failed) == {"log_version", "id", "model", "domain", "error", "error_code", "line", "digest"}
    assert (failed["id"], failed["line"]) == (1, 3)
    printed = capsys.readouterr()
    assert "1 scored, 1 failed" in printed.out
    assert "2 of 2 pairs, 1 failed" in printed.err


def test_bad_lines_leave_their_neighbours_alone(files):
    nested = '{"seed": "a", "candidate": "a", "x": ' + "[" * 600 + "]" * 600 + "}"
    bad = ["{oops", "[1]", "[" * 9999, nested, {"id": 1}, pair(0, domain="no"), pair(0, domain=[1]), pair(0, seed="")]
    files.write([row for each in bad for row in (each, pair(0))])
    assert files.run("-q") == 1
    assert files.outcomes()[::2] == ["bad-json"] * 4 + ["bad-pair", "bad-domain", "bad-domain", "bad-seed"]
    assert files.outcomes()[1::2] == [1] * 8


def test_a_path_in_place_of_a_text_is_pointed_out(files, capsys):
    files.write([pair(0, seed="seeds/a.txt"), pair(0, candidate="outputs/a.txt")])
    assert files.run("-q") == 1
    assert files.outcomes() == ["bad-seed", 0]
    printed = capsys.readouterr()
    assert "give it as `seed_path`" in printed.out
    assert "give it as `candidate_path`" in printed.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_pairs_as_windows_saves_them(files, encoding):
    files.write(map(pair, range(3)), encoding=encoding, newline="\r\n")
    assert files.run() == 0
    files.write(map(pair, range(4)))
    assert files.run() == 0
    assert files.outcomes() == scores(4)


def test_flags_set_the_options_and_the_domain_of_rows_without_one(files):
    sides = {"seed": '{"a": 1}', "candidate": {"a.json": '{"a": 1.01}'}}
    files.write([sides, sides | {"domain": "text"}])
    assert files.run("-d", "json", "--tolerance", "0.1") == 0
    assert [(row["domain"], row["intact"]) for row in files.rows()] == [("json", True), ("text", False)]


def test_paths_start_from_the_pairs_file(files, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    for name in ("a.txt", "here/b.txt"):
        (tmp_path / name).write_text("words")
    files.write([{"seed_path": "a.txt", "candidate_path": name} for name in ("a.txt", "b.txt", "c.txt")])
    assert files.run() == 1
    assert files.outcomes() == [1, "unreadable-file", "unreadable-file"]
    assert ["working directory" in row.get("error", "") for row in files.rows()] == [False, True, False]
    files.log.unlink()
    files.write([{"seed_path": str(tmp_path / "a.txt"), "candidate_path": name} for name in ("c.txt", "b.txt")])
    files.run()
    assert files.outcomes() == ["unreadable-file", 1]


def test_a_log_that_is_cut_anywhere_resumes_to_the_same_bytes(files):
    files.write([pair(0, id="twin"), pair(1, id="twin"), "oops", pair(2), pair(2), pair(3, id=None)])
    files.run()
    whole = files.log.read_bytes()
    first_end = whole.index(b"\n")
    for length in (0, 5, first_end, first_end + 1, len(whole), *random.Random(1).sample(range(len(whole)), 3)):
        files.log.write_bytes(whole[:length])
        assert files.run() == 1
        assert files.log.read_bytes() == whole


def test_rows_that_were_deleted_or_moved_come_back(files, capsys):
    files.write([pair(0), pair(0), pair(0), "oops", pair(1), pair(2)])
    files.run()
    whole = files.log.read_bytes()
    lines = whole.splitlines(keepends=True)
    for places in ((0, 2), (1, 2, 4, 5), (5, 4, 3, 2, 1, 0), (4, 0, 3)):
        files.log.write_bytes(b"".join(lines[place] for place in places))
        assert files.run() == 1
        assert files.log.read_bytes() == whole
        assert f"5 scored, 1 failed ({len(places)} from an earlier run)" in capsys.readouterr().out
    files.log.write_bytes(whole + lines[1])
    assert files.run() == 2
    assert "two rows for line 2" in capsys.readouterr().err


def test_a_log_as_other_programs_leave_it(files):
    files.write(map(pair, range(3)))
    files.run()
    first, second, _ = files.log.read_text().splitlines()
    tabled = json.dumps(json.loads(first) | {"error": None}, sort_keys=True)
    for text in (f"\ufeff{first}", f"{first}\r{second}\r{second[:50]}", f"{first}\n" + "\0" * 99, tabled):
        files.log.write_bytes(text.encode())
        assert files.run() == 0
        assert files.log.read_bytes().startswith(text[:200].encode())
        assert [json.loads(line)["score"] for line in files.log.read_bytes().splitlines()] == scores(3)
    files.log.write_bytes(wide := f"\ufeff{first}\n".encode("utf-16-be"))
    assert files.run() == 2
    assert files.log.read_bytes() == wide


def test_a_forgotten_domain_can_be_given_later(files):
    files.write([{"seed": "a", "candidate": "a"}])
    assert files.run() == 1
    assert files.run("-d", "text") == 0


@linux
def test_a_full_disk_leaves_whole_rows(files):
    files.write(pair(number, note="x" * 5000) for number in range(20))
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000))"
    script = f"import fidelity.cli; {limit}; raise SystemExit(fidelity.cli.main())"
    done = subprocess.run([sys.executable, "-B", "-c", script, *files.words], capture_output=True, text=True)
    assert done.returncode == 2
    assert f"cannot write the log {files.log}" in done.stderr
    assert len(files.rows()) < 20
    assert files.run() == 0
    assert files.outcomes() == scores(20)


@linux
def test_the_log_is_not_where_the_summary_is_printed(files, capfd):
    files.write([pair(0)])
    assert files.run("-o", "/dev/stdout") == 2
    assert "a file of their own" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("numbers", "flags", "said"),
    [
        ((0, 2), (), "other pairs"),
        ((0, 2), ("--retry-failed",), "other pairs"),
        ((0,), (), "more rows"),
        ((0, 1), ("--tolerance", "1"), "other options"),
        ((0, 1), ("-d", "json"), "other options"),
        ((0, 1), ("--changes",), "other options"),
    ],
)
def test_the_log_of_another_batch_is_left_alone(files, capsys, numbers, flags, said):
    files.write(map(pair, (0, 1)))
    files.run()
    before = files.log.read_bytes()
    files.write(map(pair, numbers))
    assert files.run(*flags) == 2
    assert said in capsys.readouterr().err
    assert files.log.read_bytes() == before


def test_scores_of_files_that_have_changed_are_not_passed_off_as_current(files, tmp_path, capsys):
    files.write([{"seed": "a", "candidate_path": "a.txt", "domain": "text"}])
    for text, status in (("a", 0), ("a", 0), ("b", 2)):
        (tmp_path / "a.txt").write_text(text)
        assert files.run() == status
    assert "not those that were scored" in capsys.readouterr().err
    (tmp_path / "a.txt").unlink()
    assert files.run() == 0


def test_no_other_file_is_written_to(files, tmp_path):
    assert files.run() == 2
    files.write([pair(0)])
    for flags in (["--workers", "0"], ["--timeout", "-1"], ["-d", "no"], ["-o", str(files.pairs)], ["-o", "."]):
        assert files.run(*flags) == 2
    assert os.listdir(tmp_path) == ["pairs.jsonl"]
    assert json.loads(files.pairs.read_text()) == pair(0)
    for text in ("my notes\n", '{"log_version": 1, "id": "run/1"}\n'):
        files.log.write_text(text)
        assert files.run() == 2
        assert files.log.read_text() == text


def test_failed_rows_are_done_again_in_their_place(files, tmp_path):
    late = pair(1, candidate=None, candidate_path="late.txt")
    files.write([pair(0), late, "oops", pair(3)])
    assert files.run() == 1
    (tmp_path / "late.txt").write_text(pair(1)["candidate"])
    assert files.run() == 1
    files.write([pair(0), late, pair(2), pair(3), pair(4)])
    assert files.run() == 1
    assert files.outcomes() == [1, "unreadable-file", 0.5, 0.25, 1]
    # As a run that was killed leaves it.
    (tmp_path / "results.jsonl.retrying").write_bytes(files.log.read_bytes()[:-9])
    assert files.run("--retry-failed") == 0
    assert files.outcomes() == scores(5)
    assert sorted(os.listdir(tmp_path)) == ["late.txt", "pairs.jsonl", "results.jsonl"]


FROZEN = """
import ctypes, sys, fidelity.cli
def freeze(source):
    print("frozen", flush=True)
    ctypes.PyDLL(None).sleep(600)
fidelity.register(fidelity.Domain("frozen", [fidelity.Format("frozen", freeze)]))
sys.exit(fidelity.cli.main())
"""


@linux
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_killed_run_leaves_no_worker_and_resumes(files, name):
    files.write([*map(pair, range(100)), pair(0, domain="frozen"), *map(pair, range(100))])
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler){FROZEN}"
    with subprocess.Popen([sys.executable, "-c", script, *files.words, "-q"], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"frozen\n"
            wait_until(files.log.read_bytes)
            assert files.run() == 2
        finally:
            process.send_signal(getattr(signal, name))
        # The pipe ends only when the workers have ended too.
        process.communicate(timeout=60)
    assert files.run() == 1
    assert [row["id"] for row in files.rows()] == list(range(201))
    assert files.outcomes()[:100] == files.outcomes()[101:] == scores(100)


class Cluster(NamedTuple):
    address: str
    workers: list


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """No nanny restarts a worker, and the scheduler gives up on the tasks of one that dies."""
    distributed = pytest.importorskip("distributed")
    import dask

    scratch, anywhere = str(tmp_path_factory.mktemp("dask")), "127.0.0.1:0"
    settings = {"allowed-failures": 0, "http.routes": []}
    with (
        dask.config.set({f"distributed.scheduler.{key}": value for key, value in settings.items()}),
        distributed.LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs={"dashboard_address": anywhere}
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        words = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address, "--host=127.0.0.1"]
        words += ["--no-nanny", "--nthreads=1", "--no-dashboard", f"--dashboard-address={anywhere}"]
        workers = [subprocess.Popen([*words, f"--local-directory={scratch}"], stderr=subprocess.DEVNULL) for _ in "ab"]
        try:
            client.wait_for_workers(2, timeout=120)
            yield Cluster(local.scheduler_address, workers)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@linux
def test_a_cluster_writes_the_same_log_without_the_files(files, cluster, tmp_path):
    (tmp_path / "a.txt").write_text("words")
    (tmp_path / "large.txt").write_text("words " * 50)
    # No other process finds the folder by this name.
    folder = os.open(tmp_path, os.O_RDONLY)
    paths = [f"/proc/self/fd/{folder}/{name}" for name in ("a.txt", "large.txt", "absent.txt")]
    files.write([*map(pair, range(40)), *({"seed_path": paths[0], "candidate_path": path} for path in paths)])
    try:
        assert files.run("--max-bytes", "99", "--scheduler", cluster.address) == 1
        assert files.outcomes()[40:] == [1, 0, "unreadable-file"]
        there = files.log.read_bytes()
        files.log.unlink()
        files.run("--max-bytes", "99")
    finally:
        os.close(folder)
    assert there == files.log.read_bytes()


@linux
def test_a_killed_dask_worker_loses_no_pair(cluster):
    def pairs():
        for number in range(120):
            if number == 60:
                cluster.workers[0].kill()
            yield pair(number)

    with pytest.importorskip("distributed").Client(cluster.address, set_as_default=False) as client:
        results = fidelity.score_many(pairs(), executor=client.get_executor())
        assert [each.report.score for each in results] == scores(120)


def test_a_scheduler_that_is_not_there(files, capsys, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("fidelity.harness.batches.cluster._CONNECTING_SECONDS", 0.2)
    files.write([pair(0)])
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        flags = "--scheduler", f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert files.run(*flags) == 2
        assert "cannot reach a Dask scheduler" in capsys.readouterr().err
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert files.run(*flags) == 2
    assert 'needs the "dask" extra' in capsys.readouterr().err
    assert not files.log.exists()
