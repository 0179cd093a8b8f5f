"""What the strategies share, and the two that make one request."""

import random

import pytest
from harness.strategizing import MENU, NOTES, TASK, call, calling, edited, wording

import fidelity
from fidelity import Response

STRATEGIES = ["rewrite", "patch", "tools"]
SORTED = "item,price\nsoup,6\ncake,4\ntea,3\nbread,2\n"
TABS = MENU.replace(",", "\t")
IMAGE = b"\x89PNG\r\n\x1a\n" + bytes(40)


def envelope(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


DEARER = envelope("*** Update File: menu.csv", "@@", "-cake,4", "+cake,5")


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_prompt_has_the_task_and_the_required_names(tmp_path, strategy):
    step = edited(tmp_path, "", strategy=strategy, required=["index.txt", "dish-*.csv"])
    prompt = wording(step.requests[0])
    assert all(part in prompt for part in (TASK, "index.txt", "dish-*.csv", "pattern", "menu.csv", "notes.md"))
    assert (MENU in prompt) == (NOTES in prompt) == (strategy != "tools")
    assert bool(step.requests[0].tools) == (strategy == "tools")


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_gates_feedback_is_in_the_next_prompt(tmp_path, strategy):
    step = edited(tmp_path, {}, {"new.csv": MENU}, strategy=strategy, required=["new.csv"], gate=True)
    first, second = step.requests
    assert "new.csv" in second.feedback
    assert second.feedback in wording(second)
    assert "rejected" not in wording(first)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(("reason", "flags"), [("stop", []), ("length", ["cut-off"]), ("content_filter", ["refusal"])])
def test_files_end_the_edit(tmp_path, strategy, reason, flags):
    answer = Response(text=DEARER, files={"menu.csv": SORTED}, tool_calls=[call("list_files")], finish_reason=reason)
    step = edited(tmp_path, answer, strategy=strategy)
    assert (step.files, step.flags, len(step.requests)) == ({"menu.csv": SORTED}, flags, 1)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("answer", ["I'm sorry, but I can't help with that.", Response(finish_reason="content_filter")])
def test_a_refusal_is_flagged(tmp_path, strategy, answer):
    step = edited(tmp_path, answer, strategy=strategy)
    assert "refusal" in step.flags
    assert step.files == ({} if strategy == "rewrite" else {"menu.csv": MENU})


LAZY = "item,price\ntea,3\n[remaining rows unchanged]\n"


@pytest.mark.parametrize(
    ("strategy", "answer"),
    [
        ("rewrite", f"```menu.csv\n{LAZY}```"),
        (
            "patch",
            envelope("*** Delete File: menu.csv", "*** Add File: menu.csv", *map("+{}".format, LAZY.splitlines())),
        ),
        ("tools", calling(call("write_file", path="menu.csv", content=LAZY), call("finish"))),
    ],
)
def test_an_elision_is_kept_and_flagged(tmp_path, strategy, answer):
    step = edited(tmp_path, answer, strategy=strategy)
    assert (step.files, step.flags) == ({"menu.csv": LAZY}, ["elision"])


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_file_that_is_no_text_is_named_and_carried_over(tmp_path, strategy):
    step = edited(tmp_path, DEARER, strategy=strategy, files={"menu.csv": MENU, "logo.png": IMAGE})
    assert "logo.png" in wording(step.requests[0])
    assert "\x00" not in wording(step.requests[0])
    assert step.files["logo.png"] == IMAGE


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_no_reply_raises(tmp_path, strategy):
    pieces = ["```", "````", "menu.csv", "../x.csv", "notes.md", "\n", "\n", "\r", "\0", "\ud800", "<think>", MENU, "{"]
    pieces += [*DEARER.splitlines(keepends=True), "<<<<<<< SEARCH\n", "=======\n", ">>>>>>> REPLACE\n", '"old_str":']
    chance = random.Random(1)
    for _ in range(12):
        step = edited(tmp_path, "".join(chance.choices(pieces, k=25)), strategy=strategy, required=["*.csv"])
        assert not any(".." in name.split("/") for name in step.files)


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"strategy": "patch"}, "patch"),
        ({"strategy": "tools", "max_turns": 25}, "tools"),
        ({"strategy": "tools", "pin_objective": True, "summarize_after": 6}, "tools+pin+summarize=6"),
        ({"strategy": "tools", "run_code": True, "max_turns": 40, "gate": True}, "tools+code+turns=40+gate"),
    ],
)
def test_the_name_shows_the_settings(tmp_path, settings, name):
    assert edited(tmp_path, {"menu.csv": SORTED}, **settings).row["strategy"] == name


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"strategy": "diff"}, "rewrite, patch, tools"),
        ({"run_code": True}, "run_code"),
        ({"pin_objective": True, "strategy": "patch"}, "pin_objective"),
        ({"summarize_after": 3}, "summarize_after"),
        ({"max_turns": 3}, "max_turns"),
        ({"strategy": "tools", "max_turns": 0}, "max_turns"),
        ({"strategy": "tools", "summarize_after": 0}, "summarize_after"),
        ({"strategy": "tools", "summarize_after": True}, "summarize_after"),
        ({"strategy": "tools", "summarize_after": 24}, "nothing is summarized"),
        ({"strategy": "tools", "run_code": "no"}, "run_code"),
    ],
)
def test_settings_that_make_no_sense_are_refused(tmp_path, settings, cause):
    with pytest.raises(fidelity.HarnessError, match=cause):
        edited(tmp_path, "", **settings)


@pytest.mark.parametrize(
    "files",
    [
        {"menu.csv": MENU.rstrip("\n")},
        {"menu.csv": f"\n {MENU}\n\n", "empty.txt": ""},
        {"guide.md": "# Use\n\n```sh\nmake\n```\n\nOr:\n\n````md\n```\nx\n```\n````"},
        {"guide.md": "```menu.csv\ntea,3\n```\n", "my menu.csv": MENU, "Makefile": "all:\n\t@echo ```\n"},
        {"letter.txt": "I'm sorry, but I can't help with that.\n...\n~~~\n</think>\n"},
    ],
)
def test_an_echo_of_the_prompt_comes_back_byte_for_byte(tmp_path, files):
    def echo(request):
        prompt = wording(request)
        return prompt[prompt.index("```") : prompt.index("The task:")]

    step = edited(tmp_path, echo, files=files, required=list(files))
    assert (step.files, step.flags) == (files, ["unchanged"])


@pytest.mark.parametrize(
    "reply",
    [
        f"```menu.tsv\n{TABS}```",
        f"```\n{TABS}```",
        TABS,
        f"I converted menu.csv as you asked:\n\n```tsv\n{TABS}```\n\nThe rest is unchanged.",
        f"```notes.md\n{NOTES}```\n\n```\n{TABS}```",
        f"```\n{NOTES}```\n\n```\n{TABS}```",
        f"```\n# menu.tsv\n{TABS}```",
        f"```menu.tsv\n{TABS}```\n\nFor example, this line now has a tab:\n\n```\ntea,3\n```",
    ],
)
def test_the_result_gets_the_required_name(tmp_path, reply):
    step = edited(tmp_path, reply, required=["menu.tsv"])
    assert (step.files, step.flags) == ({"menu.tsv": TABS}, [])


@pytest.mark.parametrize(
    ("reply", "required", "files"),
    [
        (f"```menu.csv\n{TABS}```", ["menu.tsv"], {"menu.csv": TABS}),
        (f"**other.tsv**\n```\n{TABS}```", ["menu.tsv"], {"other.tsv": TABS}),
        (f"```notes.md\n{TABS}```", ["menu.tsv"], {}),
        (f"```\n{TABS}```", ["a.tsv", "b.tsv"], {"unnamed-1.tsv": TABS}),
        (f"```\n{TABS}```", ["dish-*.tsv"], {"unnamed-1.tsv": TABS}),
    ],
)
def test_a_wrong_name_is_not_put_right(tmp_path, reply, required, files):
    step = edited(tmp_path, reply, required=required)
    assert (step.files, step.flags) == (files, ["missing-files"])


@pytest.mark.parametrize(
    "layout",
    ["Here is the complete `{}`:\n```csv\n{}```", "1. **{}** (as you asked)\n```\n{}```", "```\n{}\n{}```"],
)
@pytest.mark.parametrize("required", [["part-*.csv"], ["part-1.csv", "part-2.csv"]])
def test_the_parts_of_a_split_are_no_rival_versions_of_the_input(tmp_path, layout, required):
    parts = {"part-1.csv": "item,price\ntea,3\ncake,4\n", "part-2.csv": "item,price\nsoup,6\nbread,2\n"}
    reply = "\n\n".join(layout.format(*part) for part in parts.items())
    step = edited(tmp_path, f"{reply}\n\nAll other content is unchanged.", required=required)
    assert (step.files, step.flags) == (parts, [])
    step = edited(tmp_path, reply.replace("bread,2", "[remaining rows unchanged]"), required=required)
    assert step.flags == ["elision"]


def test_a_block_is_not_taken_for_a_distractor_that_is_mentioned_above_it(tmp_path):
    step = edited(tmp_path, f"As notes.md is unrelated, I left it out.\n\n```\n{TABS}```", required=["menu.tsv"])
    assert step.files == {"menu.tsv": TABS}


def test_a_long_block_that_is_left_out_is_flagged(tmp_path):
    rows = "".join(f"dish{number},{number}\n" for number in range(30))
    reply = f"```new.csv\nitem,price\n```\n\n```\n{rows}```"
    step = edited(tmp_path, reply, files={"menu.csv": "item,price\n" + rows}, required=["new.csv"])
    assert (step.files, step.flags) == ({"new.csv": "item,price\n"}, ["ambiguous-reply"])


def test_lines_that_stand_outside_their_block_are_flagged(tmp_path):
    assert edited(tmp_path, "```menu.csv\nitem,price\nsoup,6\ncake,4\n```\ntea,3\n").flags == ["ambiguous-reply"]


def test_an_echo_whose_fences_are_glued_to_the_last_lines_is_no_change(tmp_path):
    step = edited(tmp_path, f"```notes.md\n{NOTES.rstrip()}```\n\n```menu.csv\n{MENU.rstrip()}```")
    assert (step.files, step.flags) == ({"menu.csv": MENU}, ["unchanged"])


def test_a_rewrite_deletes_what_it_leaves_out(tmp_path):
    step = edited(tmp_path, f"```menu.csv\n{SORTED}```", files={"menu.csv": MENU, "hours.txt": "9 to 5\n"})
    assert step.files == {"menu.csv": SORTED}


def test_a_rewrite_that_is_cut_off_keeps_what_came(tmp_path):
    step = edited(tmp_path, Response(text="```menu.csv\nitem,price\nsoup,6\nca", finish_reason="length"))
    assert (step.files, step.flags) == ({"menu.csv": "item,price\nsoup,6\nca"}, ["cut-off", "unclosed-fence"])


def test_the_patch_in_the_prompt_does_what_it_says(tmp_path):
    def example(request):
        prompt = wording(request)
        return prompt[prompt.index("*** Begin Patch") : prompt.index("*** End Patch")] + "*** End Patch"

    files = {"changed.txt": "a line that stays\na line that goes\n", "old-name.txt": "kept\n", "removed.txt": "gone\n"}
    step = edited(tmp_path, example, strategy="patch", files=files, required=["*.txt"])
    assert step.files == {
        "changed.txt": "a line that stays\na line that comes\n",
        "new-name.txt": "kept\n",
        "created.txt": "every line of the new file\n",
    }


BLOCK = "menu.csv\n<<<<<<< SEARCH\ncake,4\n=======\ncake,5\n>>>>>>> REPLACE\n"


@pytest.mark.parametrize("reply", [DEARER, BLOCK, "--- a/menu.csv\n+++ b/menu.csv\n@@ ... @@\n-cake,4\n+cake,5\n"])
def test_a_patch_may_have_any_notation(tmp_path, reply):
    step = edited(tmp_path, reply, strategy="patch")
    assert (step.files, step.flags) == ({"menu.csv": MENU.replace("4", "5")}, [])


def test_a_refused_patch_changes_nothing_and_the_gate_passes_on_why(tmp_path):
    reply = BLOCK + BLOCK.replace("cake,4", "pie,9")
    step = edited(tmp_path, reply, strategy="patch")
    assert (step.files, step.flags) == ({"menu.csv": MENU}, ["bad-patch", "unchanged"])
    assert "Hunk 2" in edited(tmp_path, reply, DEARER, strategy="patch", gate=True).requests[1].feedback


def test_a_patch_that_is_cut_off_between_hunks_changes_nothing(tmp_path):
    step = edited(tmp_path, Response(text=BLOCK, finish_reason="length"), strategy="patch")
    assert (step.files, step.flags) == ({"menu.csv": MENU}, ["cut-off", "unchanged"])
