"""The tool loop."""

import json
import tempfile

import pytest
from harness.strategizing import MENU, NOTES, TASK, call, calling, edited, results, wording

from fidelity import Response
from fidelity.harness.strategies import scripts

FINISH = calling(call("finish"))
DEARER = call("edit_file", path="menu.csv", old_str="cake,4", new_str="cake,5")
AFTER = {"menu.csv": MENU.replace("4", "5")}
IMAGE = b"\x89PNG\r\n\x1a\n" + bytes(40)


def looped(folder, *answers, **settings):
    """Each request is held to what the chat completions API, and the chat templates behind it, demand."""
    step = edited(folder, *answers, strategy="tools", **settings)
    for request in step.requests:
        seen, due, role = set(), [], None
        for message in request.messages:
            if message["role"] == "tool":
                assert message["tool_call_id"] == due.pop(0)
                assert message["content"]
            else:
                assert not due
                assert message["role"] != role
                assert message["content"] or message["tool_calls"]
            role = message["role"]
            for each in message.get("tool_calls", ()):
                assert request.tools
                assert each["id"] not in seen
                assert each["type"] == "function"
                assert each["function"]["name"].isidentifier()
                assert isinstance(json.loads(each["function"]["arguments"]), dict)
                seen.add(each["id"])
                due.append(each["id"])
        assert not due
        assert role in ("user", "tool")
    return step


def raw(name, arguments):
    return {"id": "c", "function": {"name": name, "arguments": arguments}}


def test_each_tool_does_its_work(tmp_path):
    reading = calling(
        call("list_files"),
        call("read_file", path="./menu.csv", start_line=None),
        call("read_file", path="menu.csv", start_line=2, end_line=3),
        call("read_file", path="menu.csv", start_line=5, end_line=99),
    )
    writing = calling(
        DEARER, call("write_file", path="new/hours.txt", content="9 to 5"), call("delete_file", path="old.txt")
    )
    step = looped(tmp_path, reading, writing, FINISH, files={"menu.csv": MENU, "old.txt": "x\n"})
    listing, *texts = results(step.requests[1])
    assert sorted(listing.splitlines()) == ["menu.csv (5 lines)", "notes.md (2 lines)", "old.txt (1 line)"]
    assert texts == [MENU, "tea,3\ncake,4\n", "bread,2\n"]
    assert (step.files, step.flags) == (AFTER | {"new/hours.txt": "9 to 5"}, [])
    assert step.requests[2].files == step.files | {"notes.md": NOTES}
    offered = [tool["function"]["name"] for tool in step.requests[0].tools]
    assert offered == ["list_files", "read_file", "write_file", "edit_file", "delete_file", "finish"]


BAD_CALLS = [
    (call("move_file"), "no such tool"),
    (call("_text", path="menu.csv"), "no such tool"),
    (call("run_python", code="print(1)"), "no such tool"),
    (call("read file!"), "no such tool"),
    ({}, "no such tool"),
    ("finish", "no such tool"),
    (raw("write_file", '{"path": "menu.csv", "content": "ite'), "JSON"),
    (raw("delete_file", '["menu.csv"]'), "JSON"),
    (raw("delete_file", "[" * 100_000), "JSON"),
    (call("write_file", path="menu.csv"), "content"),
    (call("write_file", path="menu.csv", content=["tea"]), "string"),
    (call("read_file", path="menu.csv", start_line="2"), "integer"),
    (call("read_file", path="menu.csv", start_line=0), "1 to 5"),
    (call("read_file", path="menu.csv", start_line=3, end_line=-1), "1 to 5"),
    (call("read_file", path="logo.png"), "not text"),
    (call("delete_file", path="absent.csv"), "no file"),
    (call("write_file", path="../x", content=""), ".."),
    (call("write_file", path="/x", content=""), "absolute"),
    (call("write_file", path="a\nb", content=""), "control"),
    (call("write_file", path="menu.csv/x", content=""), "folder"),
    (call("edit_file", path="menu.csv", old_str="pie", new_str=""), "no match"),
    (call("edit_file", path="menu.csv", old_str="ea", new_str=""), "2"),
    (call("edit_file", path="menu.csv", old_str="", new_str="x"), "empty"),
    (call("edit_file", path="menu.csv", old_str="tea", new_str="", replace_all=True), "replace_all"),
]


def test_a_bad_call_is_answered_and_changes_nothing(tmp_path):
    files = {"menu.csv": MENU, "logo.png": IMAGE}
    step = looped(tmp_path, calling(*(each for each, _ in BAD_CALLS)), FINISH, files=files)
    for result, (_, cause) in zip(results(step.requests[1]), BAD_CALLS, strict=True):
        assert result.startswith("Error: ")
        assert cause in result
    assert step.files == files


@pytest.mark.parametrize("arguments", [{"path": "menu.csv", "content": "a\nb"}, '{"path":"menu.csv","content":"a\nb"}'])
def test_arguments_that_are_clear_are_taken(tmp_path, arguments):
    answers = calling(raw("write_file", arguments), raw("list_files", "null")), calling(call("finish", note="Done."))
    step = looped(tmp_path, *answers)
    assert (step.files, step.flags) == ({"menu.csv": "a\nb"}, [])
    assert "menu.csv (2 lines)" in results(step.requests[1])[1]


def test_calls_after_finish_are_run(tmp_path):
    step = looped(tmp_path, calling(call("finish"), DEARER))
    assert (step.files, len(step.requests)) == (AFTER, 1)


def test_finish_waits_until_the_model_has_seen_an_error(tmp_path):
    step = looped(tmp_path, calling(call("delete_file", path="x"), call("finish")), calling(DEARER, call("finish")))
    assert results(step.requests[1])[1].startswith("Not finished")
    assert (step.files, step.flags) == (AFTER, [])


def test_the_last_call_of_a_reply_that_is_cut_off_is_not_run(tmp_path):
    half = call("write_file", path="menu.csv", content="item,pr")
    step = looped(tmp_path, calling(DEARER, half, finish_reason="length"), FINISH)
    assert "cut off" in results(step.requests[1])[1]
    assert (step.files, step.flags) == (AFTER, ["cut-off"])


@pytest.mark.parametrize("text", ["", "Done.", "The line is now:\n```\ncake,5\n```"])
def test_a_turn_with_no_call_ends_the_edit(tmp_path, text):
    step = looped(tmp_path, calling(DEARER), text)
    assert (step.files, step.flags, len(step.requests)) == (AFTER, [], 2)


@pytest.mark.parametrize("pin", [False, True])
def test_a_model_that_pastes_is_told_once(tmp_path, pin):
    pasted = f"```menu.csv\n{AFTER['menu.csv']}```"
    step = looped(tmp_path, pasted, calling(DEARER), FINISH, pin_objective=pin)
    assert "calling the tools" in step.requests[1].messages[-1]["content"]
    assert (step.files, step.flags) == (AFTER, [])
    step = looped(tmp_path, pasted, pin_objective=pin)
    assert (step.files, step.flags, len(step.requests)) == ({"menu.csv": MENU}, ["no-document", "unchanged"], 2)


@pytest.mark.parametrize(
    "slip",
    [
        "Now I will delete menu.csv.",
        "",
        '{"name": "delete_file", "parameters": {"path": "menu.csv"}}',
        Response(text="Let me think", finish_reason="length"),
    ],
)
def test_a_turn_with_no_call_does_not_end_work_that_is_half_done(tmp_path, slip):
    first, second = (calling(call("write_file", path=name, content=MENU)) for name in ("a.csv", "b.csv"))
    step = looped(tmp_path, first, slip, second, FINISH, required=["a.csv", "b.csv"])
    assert "b.csv" in step.files


def test_a_call_that_the_server_left_as_text_is_no_closing_word(tmp_path):
    assert len(looped(tmp_path, calling(DEARER), '<tool_call>{"name": "delete_file"', FINISH).requests) == 3


def test_the_gate_passes_an_edit_that_got_over_being_cut_off(tmp_path):
    step = looped(tmp_path, calling(DEARER, finish_reason="length"), calling(DEARER), FINISH, gate=True)
    assert (step.files, step.flags, len(step.requests)) == (AFTER, ["cut-off"], 3)


def test_turns_run_out_and_the_work_is_kept(tmp_path):
    step = looped(tmp_path, calling(DEARER), calling(call("list_files")), max_turns=3)
    assert (step.files, step.flags, len(step.requests)) == (AFTER, ["out-of-turns"], 3)
    assert looped(tmp_path, calling(DEARER), FINISH, max_turns=2).flags == []


def test_a_pinned_objective_ends_every_turn_and_does_not_pile_up(tmp_path):
    answers = [calling(call("list_files"))] * 3 + [FINISH]
    pinned, plain = (looped(tmp_path, *answers, pin_objective=pin).requests for pin in (True, False))
    assert [TASK in each.messages[-1]["content"] for each in pinned] == [True] * 4
    assert [wording(each).count(TASK) for each in pinned] == [1, 2, 2, 2]
    assert [wording(each).count(TASK) for each in plain] == [1] * 4


def diarist(summary):
    """Writes a file in each of nine turns, and then finishes."""

    def model(request):
        if not request.tools:
            return summary(request)
        number = len(request.files) - 1
        return calling(call("write_file", path=f"day{number}.txt", content="x") if number < 10 else call("finish"))

    return model


@pytest.mark.parametrize("pin", [False, True])
def test_older_turns_are_summarized_by_the_model(tmp_path, pin):
    model = diarist(lambda request: f"GIST{len(request.files) - 2}")
    step = looped(tmp_path, model, summarize_after=4, pin_objective=pin, max_turns=10)
    assert step.flags == []
    assert [len(results(each)) if each.tools else "summary" for each in step.requests] == [
        *(0, 1, 2, 3, 4, "summary"),
        *(2, 3, 4, "summary"),
        *(2, 3),
    ]
    first, after, second, last = (wording(step.requests[at]) for at in (5, 6, 9, 11))
    assert [f"day{number}" in first for number in range(1, 6)] == [True, True, True, False, False]
    assert [f"day{number}" in after for number in range(1, 6)] == [False, False, False, True, True]
    assert ("GIST5" in after, "GIST5" in second, "GIST5" in last, "GIST8" in last) == (True, True, False, True)
    assert (TASK in first, TASK in second) == (not pin, False)
    assert (TASK in after, TASK in last) == (pin, pin)


def test_an_empty_summary_costs_no_turn_of_the_history(tmp_path):
    step = looped(tmp_path, diarist(lambda request: Response(finish_reason="length")), summarize_after=7)
    assert len(results(step.requests[-1])) == 9
    assert TASK in wording(step.requests[-1])
    assert step.flags == ["cut-off"]


def ran(folder, code, **settings):
    step = looped(folder, calling(call("run_python", code=code)), FINISH, run_code=True, **settings)
    return step.files, results(step.requests[1])[0]


def test_a_script_works_on_the_files_and_leaves_no_folder(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setenv("CAFE_PASSPHRASE", "open sesame")
    kept = {"logo.png": IMAGE, "name.txt": "café", "prices.py": "CAKE = 5\n"}
    code = (
        "import os, pathlib, prices\n"
        "text = pathlib.Path('menu.csv').read_text()\n"
        "pathlib.Path('new.csv').write_bytes(text.replace('4', str(prices.CAKE)).encode())\n"
        "os.remove('menu.csv')\n"
        "print('é', __name__, 'open sesame' in os.environ.values(), end='')\n"
    )
    files, result = ran(tmp_path, code, files={"menu.csv": MENU} | kept)
    assert files == {"new.csv": AFTER["menu.csv"]} | kept
    assert result == "é __main__ False"
    assert not list(temporary.iterdir())


def test_a_long_output_keeps_its_start_and_its_traceback(tmp_path):
    _, result = ran(tmp_path, "print('start', 'x' * 1_000_000)\n1 / 0")
    assert len(result) < 21_000
    assert all(part in result for part in ("status 1", "start", "left out", "line 2", "ZeroDivisionError"))


def test_a_script_is_stopped_in_time(tmp_path, monkeypatch):
    monkeypatch.setattr(scripts, "SECONDS", 0.2)
    files, result = ran(tmp_path, "import time\ntime.sleep(600)")
    assert files == {"menu.csv": MENU}
    assert "stopped after 0.2 seconds" in result


def test_files_that_cannot_be_read_back_stay_as_they_were(tmp_path):
    files, result = ran(tmp_path, "import os\nos.chdir('..')\nos.rename('files', 'moved')")
    assert files == {"menu.csv": MENU}
    assert "none has changed" in result
