"""A loop of native tool calls, which may pin its objective and summarize its older turns."""

from __future__ import annotations

from dataclasses import dataclass, replace

from fidelity.harness.delegates import Ask, Files, Request, Response
from fidelity.harness.required import missing_from
from fidelity.harness.strategies.conversations import Conversation
from fidelity.harness.strategies.edits import Edit, elision_in, faults_of_ending, refusal_in
from fidelity.harness.strategies.prompts import LEFTOVERS, objective
from fidelity.harness.strategies.toolbox import CallError, Toolbox

_SYSTEM = (
    "You work in a folder of files, through the tools. Only a tool call changes a file; the text of a message does"
    " not. You have {} turns, and may make several calls in each. When the task is done, call finish."
)
_USE_TOOLS = "The text of a message changes no file. Make the edit by calling the tools, then call finish."
_TOO_LONG = "Your reply was cut off at the length limit, so it did nothing. Do the work in smaller calls."
_CUT_OFF = "Your reply was cut off at the length limit, so this call was not run. Do the work in smaller calls."
_OUT_OF_TURNS = "The task was not finished within {} turns. Make several calls in a turn, and end with finish."


@dataclass(frozen=True, slots=True)
class Loop:
    pin_objective: bool
    summarize_after: int | None
    run_code: bool
    max_turns: int

    def edit(self, request: Request, ask: Ask) -> Edit:
        toolbox = Toolbox(request.files, run_code=self.run_code)
        conversation = self._opened(request)
        was_reminded = False
        for _ in range(self.max_turns):
            turn = replace(request, files=dict(toolbox.files))
            if self.summarize_after and len(conversation.turns) > self.summarize_after:
                summary = _summarize(conversation, max(self.summarize_after // 2, 1), turn, ask)
                if summary.files is not None:
                    return Edit(dict(summary.files), faults_of_ending(summary))
            response = ask(replace(turn, messages=conversation.messages(), tools=toolbox.schemas))
            # An earlier turn's fault is none of the result: the model was told, and went on.
            faults = faults_of_ending(response)
            if response.files is not None:
                return Edit(dict(response.files), faults)
            if response.finish_reason == "content_filter":
                break
            if response.tool_calls:
                if _answer_calls(response, conversation, toolbox):
                    break
            elif _is_closing_word(response, toolbox.files, request):
                break
            elif (refusal := refusal_in(response.text, request.files)) or was_reminded:
                faults |= refusal or {"no-document": _USE_TOOLS}
                break
            else:
                # To read pasted files would be to measure `rewrite` under this strategy's name.
                conversation.add_talk(response.text, _TOO_LONG if response.finish_reason == "length" else _USE_TOOLS)
                was_reminded = True
        else:
            faults["out-of-turns"] = _OUT_OF_TURNS.format(self.max_turns)
        return Edit(toolbox.files, faults | elision_in(toolbox.files, request.files))

    def _opened(self, request: Request) -> Conversation:
        names = "".join(f"\n- {name}{' (not text)' * isinstance(each, bytes)}" for name, each in request.files.items())
        listing = f"Here are the files in the folder. Some may have nothing to do with the task.{names}"
        task = f"{objective(request)}\n\n{LEFTOVERS}"
        return Conversation(
            _SYSTEM.format(self.max_turns),
            f"{listing if names else 'The folder is empty.'}\n\n{task}",
            f"A reminder of what you are working on.\n\n{task}" if self.pin_objective else "",
        )


def _summarize(conversation: Conversation, kept: int, request: Request, ask: Ask) -> Response:
    response = ask(replace(request, messages=conversation.summary_request(kept), tools=()))
    # Without a summary the turns stay, and the next turn asks again.
    if response.text.strip() and response.finish_reason != "content_filter":
        conversation.replace_with_summary(response.text, kept)
    return response


def _answer_calls(response: Response, conversation: Conversation, toolbox: Toolbox) -> bool:
    """Whether the model has finished. It has not if there is an error that it is yet to see."""
    calls = [conversation.read_call(each) for each in response.tool_calls]
    results, has_failed = [], False
    for call in calls:
        try:
            # Some servers close the JSON of a call that was cut off, so that half a file looks whole.
            if response.finish_reason == "length" and call is calls[-1]:
                raise CallError(_CUT_OFF)
            results.append(toolbox.call(call.name, call.arguments))
        except CallError as error:
            results.append(f"Error: {error}")
            has_failed = True
    conversation.add_calls(response.text, calls, results)
    return not has_failed and any(call.name == "finish" for call in calls)


def _is_closing_word(response: Response, files: Files, request: Request) -> bool:
    """Whether a message with no call follows the work, rather than being a plan, a paste, or a call gone wrong."""
    is_whole = response.finish_reason != "length" and "<tool_call>" not in response.text
    return is_whole and files != request.files and not missing_from(files, request.required)
