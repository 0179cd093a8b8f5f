"""The messages of a tool loop, kept such that a strict API accepts them."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from itertools import chain, count
from typing import Any, NamedTuple

from fidelity.harness.delegates import Message

_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_SUMMARIZE = """\
Above is the earlier part of your work in a folder of files. It will now be removed from your context, and only \
your summary of it will remain. Write that summary, with all that you need to carry on: what was asked, what you \
found, what you have done, and what is left. You can read the files again. Reply with the summary alone."""


class Call(NamedTuple):
    name: str
    #: None unless they are a JSON object.
    arguments: dict[str, Any] | None
    #: As it stands in the history.
    entry: dict[str, Any]


class Conversation:
    def __init__(self, system: str, opening: str, pinned: str) -> None:
        """With a `pinned` text, that ends every request, and the opening is never summarized."""
        self._system = system
        self._pinned = pinned
        #: What comes before the turns: for good, and until the next summary.
        self._lasting, self._passing = (opening, "") if pinned else ("", opening)
        self._ids: set[str] = set()
        self._spare_ids = (f"call{number:05}" for number in count(1))
        #: Each is a message of the model's with all that answers it.
        self.turns: list[list[Message]] = []

    def messages(self) -> list[Message]:
        messages = [{"role": "system", "content": self._system}, _user(self._lasting, self._passing)]
        messages += chain.from_iterable(self.turns)
        if self._pinned and self.turns:
            # Some chat templates refuse two user messages in a row.
            last = messages.pop()["content"] if messages[-1]["role"] == "user" else ""
            messages.append(_user(last, self._pinned))
        return messages

    def read_call(self, given: object) -> Call:
        """Servers refuse a history with a repeated id, a strange name or broken JSON, though their model wrote it."""
        call = given if isinstance(given, Mapping) else {}
        function = call["function"] if isinstance(call.get("function"), Mapping) else {}
        identity, name = call.get("id"), function.get("name")
        while not identity or not isinstance(identity, str) or identity in self._ids:
            identity = next(self._spare_ids)
        self._ids.add(identity)
        if not isinstance(name, str) or not _TOOL_NAME.fullmatch(name):
            name = "unknown"
        arguments, text = _read_arguments(function.get("arguments"))
        entry = {**call, "id": identity, "type": "function", "function": {"name": name, "arguments": text}}
        return Call(name, arguments, entry)

    def add_calls(self, text: str, calls: list[Call], results: list[str]) -> None:
        said: Message = {"role": "assistant", "content": text or None, "tool_calls": [call.entry for call in calls]}
        answers = [
            {"role": "tool", "tool_call_id": call.entry["id"], "content": result}
            for call, result in zip(calls, results, strict=True)
        ]
        self.turns.append([said, *answers])

    def add_talk(self, text: str, answer: str) -> None:
        # Some servers refuse an empty message.
        self.turns.append([{"role": "assistant", "content": text.strip() or "..."}, _user(answer)])

    def summary_request(self, kept: int) -> list[Message]:
        """As plain text, since a history with calls in it needs tools on offer, and the model would call them."""
        older = chain([_user(self._passing)], *self.turns[:-kept])
        return [_user(*map(_transcribed, older), _SUMMARIZE)]

    def replace_with_summary(self, summary: str, kept: int) -> None:
        self._passing = f"Your summary of the work so far:\n{summary}"
        del self.turns[:-kept]


def _user(*paragraphs: str) -> Message:
    return {"role": "user", "content": "\n\n".join(filter(None, paragraphs))}


def _read_arguments(given: object) -> tuple[dict[str, Any] | None, str]:
    try:
        text = json.dumps(given or {}) if not isinstance(given, str) else given.strip() or "{}"
        # Models often leave the line ends within a string unescaped.
        arguments = json.loads(text, strict=False)
        if isinstance(arguments, dict):
            return arguments, json.dumps(arguments, ensure_ascii=False, allow_nan=False)
    except (ValueError, TypeError, RecursionError):
        pass
    return None, "{}"


def _transcribed(message: Message) -> str:
    calls = ("{name} {arguments}".format_map(call["function"]) for call in message.get("tool_calls", ()))
    said = "\n".join(filter(None, [message["content"], *calls]))
    return said and f"[{message['role']}]\n{said}"
