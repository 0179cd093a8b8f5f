"""The scorer in Inspect, with its mock model.

Inspect takes seconds to import, and every worker collects this file. So only the tests import it.
"""

import importlib
import math
import re
import shlex
import sys
import threading

import pytest
from docs.pages import blocks_in, commands_in, files_shown, text_of

import fidelity

MENU = "item,price\ntea,3\ncake,4\nsoup,6\n"
DEARER = MENU.replace("4", "5")
HALF = "item,price\ntea,3\n"
RAISE = [{"before": 4, "after": 5}]
FILES = {"menu.csv": MENU, "port.json": '{"port": 80}'}


def says(text, **more):
    return {"content": text, **more}


def fidelity_scorer(*domain, **settings):
    return importlib.import_module("fidelity.integrations.inspect_ai").fidelity_scorer(*domain, **settings)


def task_of(samples, scorer):
    from inspect_ai import Task
    from inspect_ai.dataset import Sample

    return Task(dataset=[Sample(**sample) for sample in samples], scorer=scorer)


#: By the sample's name: what the model says, the target, and the metadata.
CASES = {
    "intact": (says(f"Sure! Here it is:\n\n```csv\n{MENU}```"), MENU, {}),
    "damaged": (says(DEARER), MENU, {"validators": ["false"], "policy": {}}),
    "cut off": (says(f"```csv\n{HALF}", stop_reason="max_tokens"), MENU, {}),
    "context full": (says(HALF, stop_reason="model_length", tokens=9), MENU, {}),
    "cut off, any edit allowed": (says(HALF, stop_reason="max_tokens"), MENU, {"allow": [{"path": "*"}]}),
    "refusal": (says("I'm sorry, I can't help with that."), MENU, {}),
    "empty": (says(""), MENU, {}),
    "garbage": (says("\x00\x1b[2J<<<"), MENU, {}),
    "files": (
        says(f'```menu.csv\n{MENU}```\n\n```port.json\n{{"port":80}}\n```'),
        "",
        {"files": FILES, "domain": None},
    ),
    "asked": (says(DEARER), MENU, {"expect": RAISE}),
    "not done": (says(MENU), MENU, {"expect": RAISE}),
    "no seed": (says(MENU), "", {}),
    "two seeds": (says(MENU), [MENU, MENU], {}),
    "bad domain": (says(MENU), MENU, {"domain": "finance"}),
    "bad files": (says(MENU), MENU, {"files": ["menu.csv"]}),
    "bad rules": (says(MENU), MENU, {"expect": RAISE[0]}),
    "failed": (says("", error="Blocked."), MENU, {}),
    "withheld": (says(HALF, stop_reason="content_filter", tokens=9), MENU, {}),
    "too long": (says("The prompt is too long.", stop_reason="model_length"), MENU, {}),
}
UNSCORED = list(CASES)[list(CASES).index("no seed") :]


def evaluated(task, answer, folder):
    import inspect_ai
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    def output_of(tokens=0, **said):
        # Without a usage, the mock model downloads a tokenizer.
        usage = ModelUsage(output_tokens=tokens)
        return ModelOutput.from_content("mockllm", **said).model_copy(update={"usage": usage})

    model = get_model(
        "mockllm/model", custom_outputs=lambda sent, *_: output_of(**answer(sent[-1].text)), memoize=False
    )
    quiet = {"display": "none", "log_realtime": False, "ctl_server": False}
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
            patch.setenv(name, str(folder))
        # Inspect would import OpenAI's client, which is as slow again.
        patch.setitem(sys.modules, "inspect_ai.model._openai_responses", None)
        (log,) = inspect_ai.eval(task, model=model, log_dir=str(folder / "logs"), **quiet)
    assert log.status == "success", log.error
    return log


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    samples = [
        {"id": name, "input": name, "target": target, "metadata": {"domain": "spreadsheet"} | metadata}
        for name, (_, target, metadata) in CASES.items()
    ]
    task = task_of(samples, fidelity_scorer())
    return evaluated(task, lambda name: CASES[name][0], tmp_path_factory.mktemp("inspect"))


def scores_in(log):
    return {sample.id: next(iter(sample.scores.values())) for sample in log.samples}


def test_each_answer_has_its_value_and_the_mean_is_of_those(log):
    damaged, cut = (fidelity.score(MENU, each, "spreadsheet").score for each in (DEARER, HALF))
    expected = {"intact": 1, "damaged": damaged, "cut off": cut, "files": 1, "asked": 1, "not done": 0}
    expected |= {"context full": cut} | dict.fromkeys(("cut off, any edit allowed", "refusal", "empty", "garbage"), 0)
    assert {name: score.value for name, score in scores_in(log).items() if name not in UNSCORED} == expected
    assert log.results.scores[0].metrics["mean"].value == pytest.approx((3 + damaged + 2 * cut) / 11)


@pytest.mark.parametrize("name", UNSCORED)
def test_what_is_not_the_models_fault_is_unscored(log, name):
    score = scores_in(log)[name]
    assert math.isnan(score.value) and list(score.metadata) == ["error"]
    assert score.metadata["error"] in score.explanation


def test_a_score_says_what_went_wrong(log):
    scores, report = scores_in(log), fidelity.score(MENU, DEARER, "spreadsheet")
    expected = {"corruption": report.corruption, "signature": report.signature, "passed": False, "flags": []}
    assert expected.items() <= scores["damaged"].metadata.items()
    assert report.changes[0].path in scores["damaged"].explanation
    assert "was not made" in scores["not done"].explanation
    assert scores["cut off"].metadata["flags"] == ["cut-off", "unclosed-fence"]
    assert scores["context full"].metadata["flags"] == ["cut-off"]
    assert "cut off" in scores["cut off, any edit allowed"].explanation
    assert scores["refusal"].metadata["flags"] == ["refusal"]


def test_a_policy_joins_the_samples_rules_and_runs_off_the_event_loop(tmp_path):
    threads = {}

    def note(_):
        threads["scorer"] = threading.current_thread()

    def answer(text):
        threads["loop"] = threading.current_thread()
        return says(text)

    metadata = {"domain": "finance", "expect": RAISE}
    texts = [DEARER.replace("3", "2"), DEARER]
    samples = [{"input": text, "target": MENU, "metadata": metadata} for text in texts]
    scorer = fidelity_scorer("spreadsheet", expect=[{"before": 3, "after": 2}], validators=[note])
    log = evaluated(task_of(samples, scorer), answer, tmp_path)
    assert [score.value for score in scores_in(log).values()] == [1, 0]
    assert threads["scorer"] is not threads["loop"]


def test_the_documented_task_and_commands(tmp_path):
    from inspect_ai._cli.main import inspect

    namespace = {"__name__": "tidy"}
    exec(files_shown("docs/inspect.md")["tidy.py"], namespace)
    log = evaluated(namespace["tidy"](), lambda _: says(re.sub(r"\w+", r'"\g<0>"', MENU)), tmp_path)
    assert log.results.scores[0].metrics["mean"].value == 1
    for block in blocks_in(text_of("docs/inspect.md")):
        for command, _ in commands_in(block):
            _, name, *words = shlex.split(command)
            assert inspect.commands[name].make_context(name, words).args == []


@pytest.mark.parametrize("settings", [{"domain": "spredsheet"}, {"expects": RAISE}, {"min_score": 98}])
def test_a_bad_setting_raises_before_any_model_is_asked(settings):
    with pytest.raises(fidelity.FidelityError):
        fidelity_scorer(**settings)


def test_without_inspect_it_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "inspect_ai.model", None)
    monkeypatch.delitem(sys.modules, "fidelity.integrations.inspect_ai", raising=False)
    with pytest.raises(fidelity.MissingExtraError, match=r"\[inspect\]"):
        importlib.import_module("fidelity.integrations.inspect_ai")
