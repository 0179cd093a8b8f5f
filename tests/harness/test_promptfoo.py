"""The promptfoo assertion, alone and in promptfoo."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from docs.pages import files_shown

import fidelity
from fidelity.integrations.promptfoo import get_assert

MENU = "item,price\ntea,3\ncake,4\n"
DEARER = MENU.replace("4", "5")


def graded(output, variables=None, ending=None, **config):
    variables = {"seed": MENU, "domain": "spreadsheet"} if variables is None else variables
    context = {"vars": variables, "config": config or None, "providerResponse": {"finishReason": ending}}
    return json.loads(json.dumps(get_assert(output, context)))


def test_a_reply_with_the_same_content_passes():
    reply = 'Sure! Here it is:\n\n```csv\nitem,price\n"tea",3\ncake,4\n```'
    assert (graded(reply)["pass"], graded(reply)["score"]) == (True, 1)
    assert not graded(reply, reply=False)["pass"]


def test_damage_fails_though_its_score_is_above_zero():
    result, report = graded(DEARER), fidelity.score(MENU, DEARER, "spreadsheet")
    assert (result["pass"], result["score"]) == (False, report.score)
    assert result["namedScores"]["corruption"] == report.corruption > 0
    assert "price" in result["reason"] and report.signature in result["reason"]


def test_a_fault_of_the_reply_fails_and_is_told():
    result = graded(f"```csv\n{MENU}")
    assert not result["pass"] and "line 1 of the reply" in result["reason"]


def test_the_providers_reason_for_stopping_counts():
    anything = [{"path": "*"}]
    assert graded(MENU[:17], ending="stop", allow=anything)["pass"]
    result = graded(MENU[:17], ending="length", allow=anything)
    assert (result["pass"], result["score"]) == (False, 0) and "cut off" in result["reason"]
    with pytest.raises(fidelity.HarnessError, match="withheld"):
        graded("Content filtered by provider", ending="content_filter")


@pytest.mark.parametrize("output", ["", None, "I'm sorry, I can't help with that.", "\x00\ud83d", [], 7])
def test_garbage_is_zero(output):
    result = graded(output)
    assert (result["pass"], result["score"]) == (False, 0)
    result["reason"].encode()


def test_a_policy_gives_one_or_zero():
    results = [
        graded(output, expect=[{"before": 4, "after": 5}]) for output in (DEARER, MENU, DEARER.replace("3", "9"))
    ]
    assert [(each["pass"], each["score"]) for each in results] == [(True, 1), (False, 0), (False, 0)]
    assert graded(DEARER, options={"tolerance": 1})["pass"]
    assert 0 < graded(DEARER, options={"tolerance": 0.5})["score"] < 1


def test_either_side_may_be_parsed_json():
    data = {"note": "… rest unchanged", "on": True, "none": None}
    assert graded(data, {"seed": json.dumps(data)}, domain="json")["pass"]
    assert graded(json.dumps(data), {"seed": data}, domain="json")["pass"]
    assert not graded(data | {"on": False}, {"seed": data}, domain="json")["pass"]


@pytest.mark.parametrize("number", ["9007199254740992", "-12345678901234567891", "3.14159265358979323846"])
def test_a_number_that_parsing_rounds_is_only_compared_as_text(number, tmp_path):
    seed = f'{{"n": {number}}}'
    (path := tmp_path / "seed.json").write_text(seed, "utf-8")
    assert graded(seed, {"seed": seed}, domain="json")["pass"]
    for variables in ({"seed": seed}, {"seed_path": str(path)}):
        with pytest.raises(fidelity.SourceError, match="parsed the output"):
            graded({"n": float(number)}, variables, domain="json")


def test_other_numbers_outlive_parsing():
    seed = '{"whole": 1.0, "price": 0.10, "large": 6.02E23, "id": 9007199254740991}'
    parsed = {"whole": 1, "price": 0.1, "large": 6.02e23, "id": 2**53 - 1}
    assert graded(parsed, {"seed": seed}, domain="json")["pass"]
    assert graded('{"a.b": "c"}', {"seed": {"a.b": "c"}}, domain="json")["pass"]


def test_each_way_to_give_the_seed(tmp_path):
    path = tmp_path / "menu.csv"
    path.write_text(MENU, "utf-16")
    other = {"seed": DEARER, "document": MENU, "domain": "spreadsheet"}
    for config in ({"seed": MENU}, {"seed_var": "document"}, {"seed_path": str(path)}, {"files": {"m.csv": MENU}}):
        assert graded(MENU, other, **config)["pass"], config
    assert graded(MENU, other | {"seed_path": str(path)})["pass"]
    assert graded(MENU, {"files": {"m.csv": MENU}})["pass"]


@pytest.mark.parametrize(
    ("variables", "config", "cause"),
    [
        (None, {"expects": []}, "did you mean expect"),
        (None, {"domain": "spredsheet"}, "spreadsheet"),
        (None, {"reply": "no"}, "true or false"),
        (None, {"seed": MENU, "seed_var": "seed"}, "both"),
        (None, {"seed_var": "document"}, "no such variable"),
        (None, {"seed_path": ""}, "seed_path"),
        (None, {"seed_path": "no/such.csv"}, "no such file"),
        (None, {"files": {"m.csv": "file://m.csv"}}, "did not load"),
        (None, {"seed": ""}, "empty"),
        ({"seed": 42}, {"domain": "text"}, "must be a document"),
        ({"document": MENU}, {}, "no seed.*seed_var"),
        ({"seed": {"m.csv": MENU}}, {}, "as `files`"),
        ({"seed": {"id": 2**53}}, {"domain": "json"}, "parsed seed"),
        ({"seed_path": MENU}, {}, "without file://"),
    ],
)
def test_a_bad_seed_or_setting_raises(variables, config, cause):
    with pytest.raises(fidelity.FidelityError, match=cause):
        graded(MENU, variables, **config)


# Even with its telemetry off, promptfoo reports that it is off.
OFFLINE = """
globalThis.fetch = async () => new Response("{}");
require("net").Socket.prototype.connect = () => { throw new Error("offline"); };
"""


@pytest.mark.skipif(not shutil.which("promptfoo"), reason="promptfoo is not on PATH")
def test_the_documented_configuration_in_promptfoo(tmp_path):
    for name, text in files_shown("docs/promptfoo.md").items():
        (tmp_path / name).write_text(text, "utf-8")
    (tmp_path / "offline.cjs").write_text(OFFLINE, "utf-8")
    settings = {f"PROMPTFOO_DISABLE_{name}": "1" for name in ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")}
    settings |= {"PROMPTFOO_CONFIG_DIR": str(tmp_path / "own"), "PROMPTFOO_PYTHON": sys.executable}
    settings |= {"NODE_OPTIONS": "--require ./offline.cjs"}
    command = [shutil.which("promptfoo"), "eval", "--output", "out.json"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | settings, capture_output=True, timeout=300)
    assert done.returncode == 100, done.stdout + done.stderr
    rows = json.loads((tmp_path / "out.json").read_text("utf-8"))["results"]["results"]
    results = [(row["success"], row["score"]) for row in sorted(rows, key=lambda row: row["testIdx"])]
    assert results == [(True, 1), (False, fidelity.score(MENU, DEARER, "spreadsheet").score), (True, 1)]
