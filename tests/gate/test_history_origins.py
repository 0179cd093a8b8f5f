"""Which step made each change that survives."""

import json

import pytest
from gate.history_scripts import WRITERS, found_and_true, guarded_steps

import fidelity

PARAGRAPHS = {
    "a": "Revenue rose to 1200 in the north, and costs fell to 300.",
    "b": "The board met twice during a stormy winter.",
    "c": "Our warehouse moved beside the harbour.",
    "d": "Nobody expects dividends before next spring.",
    "e": "Auditors found nothing worth a remark.",
    "f": "Thanks go out from all of us.",
    "x": "Penguins have lately invaded accounting.",
    "y": "See below.",
}


def prose(letters):
    return "\n\n".join(PARAGRAPHS[letter] for letter in letters) + "\n"


def origins_in(path):
    history = fidelity.history(path)
    return [(change.kind, steps) for change, steps in zip(history.report.changes, history.origins, strict=True)]


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        pytest.param("abcdef acdef acdefx adefx", [("deleted", (1, 3)), ("added", (2,))], id="a run grows"),
        pytest.param("abcdef acdef adef acdef", [("deleted", (1,))], id="and shrinks again"),
        pytest.param("abcdef acdef acef aef acef", [("deleted", (1,)), ("deleted", (2,))], id="runs join and part"),
        pytest.param("abc ac abc ac", [("deleted", (3,))], id="damaged, mended, damaged"),
        pytest.param("abcd abcxd bcxd", [("deleted", (2,)), ("added", (1,))], id="an addition shifts"),
        pytest.param("abc abyc aybyc", [("added", (2,)), ("added", (1,))], id="a twin takes its label"),
        pytest.param("abc abyc aybyc aybc", [("added", (2,))], id="the first twin goes"),
        pytest.param("abc abxc abxyc abyc", [("added", (2,))], id="half of an addition goes"),
        pytest.param("abcde bcade bcadex", [("moved", (1,)), ("added", (2,))], id="a move"),
        pytest.param("abcde bcade bcdea", [("moved", (1, 2))], id="a second move"),
        pytest.param("abcde bcde bcdea", [("moved", (2,))], id="put back elsewhere"),
    ],
)
def test_paragraphs(tmp_path, states, expected):
    assert sorted(origins_in(guarded_steps(tmp_path / "a.md", *map(prose, states.split())))) == sorted(expected)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        pytest.param(["1350", "1400"], (1, 2), id="changed twice"),
        pytest.param(["1350", "1400", "1500"], (1, 3), id="nothing is left of the second"),
        pytest.param(["1350", "1200", "1350"], (3,), id="mended in between"),
        pytest.param(["1350", "1350.0"], (1,), id="respelt"),
        pytest.param(["1350", "1400", "1.4e3"], (1, 2), id="changed twice and respelt"),
    ],
)
def test_a_value(tmp_path, values, expected):
    states = (f'{{"net": {value}, "tax": 7}}' for value in ["1200", *values])
    assert origins_in(guarded_steps(tmp_path / "a.json", *states)) == [("corrupted", expected)]


@pytest.mark.parametrize(
    ("additions", "expected"),
    [
        pytest.param([{"k": 1}, {"k": 2}], [(1, 2)], id="a lone value is edited"),
        pytest.param([{"k": {"x": 1, "y": 2}}, {"k": {"x": 1, "y": 3}}], [(1, 2)], id="a record is edited"),
        pytest.param([{"k": {"x": 1, "y": 2}}, {"m": {"x": 1, "y": 2}}], [(1, 2)], id="it is renamed"),
        pytest.param([{"k": True}, {"m": True, "k": True}], [(2,), (1,)], id="equal values"),
        pytest.param([{"k": True}, {}, {"k": True}], [(3,)], id="withdrawn in between"),
    ],
)
def test_an_addition(tmp_path, additions, expected):
    states = (json.dumps({"net": 1200} | added) for added in [{}, *additions])
    assert origins_in(guarded_steps(tmp_path / "a.json", *states)) == [("added", steps) for steps in expected]


def test_words_of_one_field_are_followed_apart(tmp_path):
    titles = ["red oak table", "blue oak table", "blue oak chair", "red oak chair"]
    states = (json.dumps({"title": title}) for title in titles)
    assert origins_in(guarded_steps(tmp_path / "a.json", *states)) == [("corrupted", (2,))]


def test_a_step_that_empties_the_file_answers_for_it_and_a_restore_for_nothing(tmp_path):
    seed = prose("abc")
    path = guarded_steps(tmp_path / "a.md", seed, seed.replace("1200", "1350"), "")
    assert origins_in(path) == [("deleted", (2,))]
    assert fidelity.history(path).checkpoints[2].flagged
    fidelity.restore(path, 1)
    assert origins_in(path) == [("corrupted", (1,))]
    fidelity.restore(path, 0)
    assert origins_in(path) == []


def test_an_outside_edit_is_a_step_of_its_own(tmp_path):
    path = guarded_steps(tmp_path / "a.json", "[1, 2, 3]", "[7, 2, 3]")
    path.write_text("[7, 8, 3]")
    guarded_steps(path, None, "[7, 8, 9]")
    assert [step.kind for step in fidelity.history(path).checkpoints] == ["seed", "step", "outside", "step"]
    assert fidelity.history(path).origins == ((1,), (2,), (3,))


def test_a_folder_of_several_domains(tmp_path):
    states = [{"a.json": '{"n": 1}', "b.json": '{"n": 1}', "c.md": prose("ab"), "d.md": prose("cd")}]
    for edit in ({"b.json": '{"n": 2}'}, {"e.py": "x = 1\n"}, {"a.json": '{"n": 2}'}, {"d.md": None}):
        states.append({name: text for name, text in (states[-1] | edit).items() if text})
    history = fidelity.history(guarded_steps(tmp_path / "doc", *states))
    files = [(change.seed or change.candidate).file for change in history.report.changes]
    assert dict(zip(files, history.origins, strict=True)) == {
        "b.json": (1,),
        "e.py": (2,),
        "a.json": (3,),
        "d.md": (4,),
    }


@pytest.mark.parametrize("name", WRITERS)
def test_random_edits_whose_steps_are_known(tmp_path, name):
    for seed in range(2, 3 if name.endswith("xlsx") else 5):
        found, true = found_and_true(tmp_path, name, seed)
        assert found
        assert found == true
