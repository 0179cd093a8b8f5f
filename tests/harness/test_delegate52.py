"""The harness with our scorer: a stand-in, and the checkout that DELEGATE52_CHECKOUT names."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from docs.pages import files_shown
from harness.delegate52_samples import DAMAGED, SEED, dataset_row, fenced, write_dataset, write_folder

import fidelity
from fidelity.cli import main

DOMAINS = """
class Base:
    def __init__(self):
        with open("prompts/edit.txt") as stream:
            self.prompt = stream.read()

    def evaluate_context(self, sample_id, generated_context, target_state):
        return {"score": "theirs"}
"""
REGISTRY = """
from .base import Base
_DOMAIN_REGISTRY = {name: type(name, (Base,), {}) for name in ("spreadsheet", "python", "image", "fiction")}
"""
RUNNER = """
import json, multiprocessing, sys
from domains import _DOMAIN_REGISTRY

def evaluate(job):
    domain = _DOMAIN_REGISTRY[job[0]]()
    domain.samples_folder = "samples/"
    return domain.evaluate_context(job[1], job[2], {"state_id": job[3]})

def main(method="fork", jobs="jobs.json"):
    with multiprocessing.get_context(method).Pool(1) as pool:
        print(json.dumps(pool.map(evaluate, json.load(open(jobs)))))

if __name__ == "__main__":
    main(*sys.argv[2:]) if sys.argv[1] == "--go" else sys.exit(7)
"""
REPLY = {"stock.csv": DAMAGED, "old.csv": SEED, "bash": "ls\n", "more.csv": "id,item\n7,vase\n"}
JOBS = [
    ("spreadsheet", "stock1", REPLY, "basic_state"),
    ("spreadsheet", "stock1", REPLY, "parts"),
    ("spreadsheet", "gone1", REPLY, "basic_state"),
    ("python", "stock1", REPLY, "basic_state"),
    ("image", "stock1", REPLY, "basic_state"),
]
WRAPPER = ("-m", "fidelity", "delegate52")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.delenv("PYTHONPYCACHEPREFIX", raising=False)
    files = {
        "domains/base.py": DOMAINS,
        "domains/__init__.py": REGISTRY,
        "run_relay.py": RUNNER,
        "prompts/edit.txt": "",
    }
    for name, text in files.items():
        (tmp_path / "d52" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "d52" / name).write_text(text)
    write_folder(tmp_path / "samples", dataset_row())
    (tmp_path / "jobs.json").write_text(json.dumps(JOBS))
    return tmp_path / "d52"


def python(*arguments, **keywords):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False, **keywords)


def assert_evaluated_by_us(done):
    assert done.returncode == 0, done.stderr
    scored, forward, failed, kept, lacking = json.loads(done.stdout)
    report = fidelity.score({"stock.csv": SEED}, {name: REPLY[name] for name in ("stock.csv", "more.csv")})
    expected = {name: getattr(report, name) for name in ("score", "deletion", "corruption", "signature")}
    assert (expected | {"extra_files": ["bash", "more.csv"]}).items() <= scored.items()
    assert (forward, kept, lacking) == ({}, {"score": "theirs"}, {"score": "theirs"})
    assert (failed["error"], "gone1" in failed["detailed_error"], "score" in failed) == ("fidelity_error", True, False)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_the_wrapper_reaches_the_workers_and_leaves_the_checkout_alone(checkout, method):
    before = set(checkout.parent.rglob("*"))
    assert_evaluated_by_us(python(*WRAPPER, "d52", "--keep", "python", "--", "--go", method, "jobs.json"))
    assert set(checkout.parent.rglob("*")) == before


def test_the_documented_program(checkout):
    program = files_shown("docs/delegate52.md")["measure.py"]
    assert_evaluated_by_us(python("-c", program.replace("path/to/delegate52", "d52")))


def test_the_last_call_holds_even_where_workers_do_not_make_it(checkout):
    code = """
import sys
sys.path.insert(0, "d52")
import run_relay
from fidelity.integrations.delegate52 import use_fidelity
use_fidelity()
use_fidelity(keep=["python"])
run_relay.main("forkserver", "jobs.json")
run_relay.main("fork", "jobs.json")
"""
    done = python("-c", code)
    done.stdout, forked = done.stdout.splitlines()
    assert_evaluated_by_us(done)
    assert forked == done.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--", "--stop"], 7, ""),
        (["--keep", "pyton"], 2, "cannot keep pyton: the harness's domains are fiction, image, python, spreadsheet"),
        ([], 2, "run_relay.py stopped with IndexError"),
    ],
)
def test_how_the_wrapper_ends(checkout, arguments, status, words):
    done = python(*WRAPPER, "d52", *arguments)
    assert (done.returncode, words in done.stderr) == (status, True)


def test_a_missing_requirement_is_named(checkout):
    (checkout / "domains" / "base.py").write_text("import not_installed")
    assert "'not_installed'; install its requirements.txt" in python(*WRAPPER, "d52").stderr


@pytest.mark.parametrize(("arguments", "words"), [(["samples"], "no domains/"), (["d52", "--script", "x"], "has no x")])
def test_a_wrong_path_is_named(checkout, capsys, arguments, words):
    assert main(["delegate52", *arguments]) == 2
    assert words in capsys.readouterr().err


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        is_forward = b"Split it." in self.rfile.read(int(self.headers["Content-Length"]))
        reply = fenced("a.part" if is_forward else "stock.csv", DAMAGED)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())


@pytest.mark.skipif("DELEGATE52_CHECKOUT" not in os.environ, reason="needs a checkout, and its requirements installed")
def test_a_real_checkout_logs_the_scores_that_rescoring_gives(tmp_path):
    data = write_dataset(tmp_path / "data.jsonl", dataset_row())
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        variables = {name: value for name, value in os.environ.items() if "OPENAI" not in name}
        variables |= {"OPENAI_API_KEY": "none", "OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1"}
        checkout = os.path.abspath(os.environ["DELEGATE52_CHECKOUT"])
        flags = ["--input_path", data.name, "--num_round_trips", "2", "--num_workers", "1"]
        done = python(*WRAPPER, checkout, "--", *flags, cwd=tmp_path, env=variables)
        server.shutdown()
    assert done.returncode == 0, done.stderr
    assert main(["rescore", str(tmp_path / "logs"), "--dataset", str(data), "-o", str(tmp_path / "out.jsonl")]) == 0
    rows = [row for row in map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()) if "score" in row]
    expected = fidelity.score({"stock.csv": SEED}, {"stock.csv": DAMAGED}).score
    assert [(row["score"], row["original_score"]) for row in rows] == [(expected, expected)] * 2
