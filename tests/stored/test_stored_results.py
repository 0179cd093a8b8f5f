"""Reports, verdicts, histories and summaries of version 1 still open, and today's output has all their members."""

import json
import pickle
from importlib.resources import files

import pytest
from jsonschema import validate
from referencing import Registry, Resource
from stored.samples import EDITED, SEED, VERSION_1, print_results

import fidelity

VERSION_KEYS = {"report": "schema_version", "verdict": "verdict_version", "history": "history_version"}


def stored(name):
    return json.loads((VERSION_1 / f"{name}.json").read_bytes())


def leaves(data, path=()):
    if not isinstance(data, dict | list):
        return {path: data}
    items = data.items() if isinstance(data, dict) else enumerate(data)
    return {place: leaf for key, value in items for place, leaf in leaves(value, (*path, key)).items()}


def members(data):
    """Each member with its JSON type, whichever item of a list has it."""
    return {
        (".".join(key for key in path if isinstance(key, str)), float if type(leaf) is int else type(leaf))
        for path, leaf in leaves(data).items()
        if leaf is not None
    }


def assert_holds(result, data):
    """The feedback is worded anew."""
    kept = {path: leaf for path, leaf in leaves(data).items() if path != ("feedback",)}
    assert kept.items() <= leaves(result.to_dict()).items()


@pytest.mark.parametrize("name", VERSION_KEYS)
def test_json_opens_whole(name):
    result = fidelity.from_dict(stored(name))
    assert type(result).__name__.lower() == name
    assert_holds(result, stored(name))


def test_a_verdict_that_was_opened_is_the_one_that_was_written():
    verdict = fidelity.check(SEED, f"```config.json\n{EDITED['config.json']}", reply=True, expect=[{"after": 9}])
    assert {each.kind for each in verdict.violations} == {"reply", "missing", "change", "problem"}
    assert fidelity.from_dict(json.loads(json.dumps(verdict.to_dict()))) == verdict


@pytest.mark.parametrize(("name", "words"), [("verdict", "Failed"), ("history", "History of note.txt")])
def test_what_was_opened_has_a_page(name, words):
    assert f"<title>{words}" in fidelity.to_html(fidelity.from_dict(stored(name)))


@pytest.mark.parametrize(("name", "key"), VERSION_KEYS.items())
def test_a_later_version_is_refused_and_a_later_member_is_not(name, key):
    assert fidelity.from_dict(stored(name) | {"later": 1}) == fidelity.from_dict(stored(name))
    with pytest.raises(fidelity.StoreError, match=f"{key} 99.*upgrade fidelity"):
        fidelity.from_dict(stored(name) | {key: 99})


@pytest.mark.parametrize("data", [None, "report.json", {}, {"schema_version": 1}, stored("verdict") | {"report": []}])
def test_other_data_is_refused(data):
    with pytest.raises(fidelity.StoreError, match="to_dict"):
        fidelity.from_dict(data)


@pytest.mark.parametrize(
    ("name", "schema"),
    [
        ("report", "report.schema.json"),
        ("verdict", "verdict.schema.json"),
        ("results", "verdict.schema.json#/$defs/results"),
    ],
)
def test_json_is_valid_under_todays_schema(name, schema):
    registry = Registry().with_resources(
        (each, Resource.from_contents(json.loads((files("fidelity") / each).read_bytes())))
        for each in ("report.schema.json", "verdict.schema.json")
    )
    validate(stored(name), {"$ref": schema}, registry=registry)


def test_todays_results_have_every_member(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    print_results()
    assert stored("results")["results_version"] == 1
    assert members(stored("results")) <= members(json.loads(capsys.readouterr().out))


def test_todays_summary_has_every_member():
    summary = fidelity.summarize([VERSION_1 / "logs" / f"{name}.jsonl" for name in ("batch", "relay", "rescore")])
    assert stored("summary")["summary_version"] == 1
    assert members(stored("summary")) <= members(summary)


def test_pickles_open_whole():
    results = pickle.loads((VERSION_1 / "results.pickle").read_bytes())
    for name in VERSION_KEYS:
        assert_holds(results[name], stored(name))
    assert results["pair"].to_dict()["score"] == stored("report")["score"]
    assert results["options"] == fidelity.Options(tolerance=0.1)
    assert fidelity.score(results["document"], SEED).intact
