"""Put one step's requests to the delegate, and keep a record of them."""

from __future__ import annotations

import math
import posixpath
import threading
import time
import traceback
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace

from fidelity.errors import FidelityError
from fidelity.harness.delegates import Delegate, Message, Request, Response
from fidelity.harness.digests import digest
from fidelity.harness.folders import with_text_decoded
from fidelity.harness.jsonl import Row
from fidelity.harness.logs import failure
from fidelity.harness.relays.records import Pending, as_logged, packed, unpacked
from fidelity.harness.relays.scrubbing import Scrubber

_POLL_SECONDS = 0.1


class RequestError(FidelityError):
    """A request got no answer, which says nothing of what the delegate does to documents."""

    def __init__(self, code: str, message: str, trace: str = "") -> None:
        super().__init__(message)
        self.row = failure(code, message) | ({"traceback": trace} if trace else {})

    @classmethod
    def of(cls, error: BaseException, code: str) -> RequestError:
        if isinstance(error, RequestError):
            return error
        if isinstance(error, FidelityError):
            return cls(code, str(error))
        return cls(code, described(error), "".join(traceback.format_exception(error)))


def described(error: BaseException) -> str:
    """On one line, with the place where it was raised."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    place = "" if last.filename.startswith("<frozen") else f" (at {last.filename}:{last.lineno}, in {last.name})"
    return f"{type(error).__name__}: {error}{place}"


def abandonable(delegate: Delegate, seconds: float | None, stop: threading.Event) -> Delegate:
    """A function cannot be killed, so it runs in a thread for which nothing has to wait."""

    def ask(request: Request) -> Response | str | Mapping[str, str | bytes]:
        answer: Future[Response | str | Mapping[str, str | bytes]] = Future()

        def work() -> None:
            try:
                answer.set_result(delegate(request))
            except BaseException as error:
                answer.set_exception(error)

        started = time.monotonic()
        threading.Thread(target=work, daemon=True).start()
        while not wait([answer], min(seconds or _POLL_SECONDS, _POLL_SECONDS)).done:
            if stop.is_set():
                raise KeyboardInterrupt
            if seconds is not None and time.monotonic() - started >= seconds:
                raise RequestError("timeout", f"the delegate took more than {seconds:g} s")
        return answer.result()

    return ask


class Exchange:
    """The `Ask` of one step: its requests, and their answers."""

    def __init__(self, delegate: Delegate, step: str, pending: Pending, scrub: Scrubber, settings: Row) -> None:
        self._delegate, self._step, self._pending, self._scrub = delegate, step, pending, scrub
        self._settings = settings
        self._messages: Sequence[Message] = ()
        self.turns: list[Row] = []

    def __call__(self, request: Request) -> Response:
        key = digest(self._settings, len(self.turns), packed(request.files), request.feedback, request.messages)
        if (answer := self._pending.answer(self._step, key)) is None:
            answer = self._ask(request)
            self._pending.keep(self._step, key, answer)
        known = len(self._messages) if list(request.messages[: len(self._messages)]) == self._messages else 0
        self._messages = list(request.messages)
        said = {name: value for name, value in answer.items() if name != "files"}
        self.turns.append({"attempt": request.attempt, "messages": self._messages[known:], **said})
        fields = {name: answer[name] for name in ("text", "tool_calls", "finish_reason", "usage")}
        return Response(files=None if answer["files"] is None else unpacked(answer["files"]), **fields)

    def _ask(self, request: Request) -> Row:
        started = time.monotonic()
        try:
            # With copies, a delegate may change what it is given.
            given = self._delegate(replace(request, files=dict(request.files), messages=list(request.messages)))
        except (Exception, SystemExit) as error:
            raise RequestError.of(error, "request-failed") from None
        try:
            seconds = round(time.monotonic() - started, 3)
            return as_logged(_recorded(given, request, self._scrub) | {"seconds": seconds})
        except (TypeError, ValueError, AttributeError) as error:
            raise RequestError("bad-response", f"the delegate's answer cannot be used: {error}") from None

    def record(self) -> Row:
        """What the step's row says of it."""
        usage: Counter[str] = Counter()
        for turn in self.turns:
            usage.update(turn["usage"])
        row: Row = {"requests": len(self.turns), "seconds": round(sum(turn["seconds"] for turn in self.turns), 3)}
        if usage:
            row["usage"] = dict(usage)
        if self.turns:
            row["reply"] = self.turns[-1]["text"]
        if len(self.turns) > 1 or any(turn["tool_calls"] for turn in self.turns):
            row["transcript"] = self._scrub(self.turns)
        return row


def _recorded(given: object, request: Request, scrub: Scrubber) -> Row:
    if isinstance(given, str | Mapping):
        given = Response(text=given) if isinstance(given, str) else Response(files=given)
    if not isinstance(given, Response):
        raise TypeError(f"it is {type(given).__name__}; return text, a mapping of files, or a fidelity.Response")
    if not isinstance(given.text or "", str):
        raise TypeError(f"its text is {type(given.text).__name__}, not str")
    for name, content in (given.files or {}).items():
        if not (isinstance(name, str) and isinstance(content, str | bytes)):
            raise TypeError(f"files map str to str or bytes, not {type(name).__name__} to {type(content).__name__}")
    # `./notes.md` is the distractor `notes.md`, and no addition to the document.
    files = {posixpath.normpath(name): content for name, content in (given.files or {}).items()}
    usage = {name: count for name, count in (given.usage or {}).items() if type(count) in (int, float)}
    return {
        "text": scrub(given.text or ""),
        "files": None if given.files is None else packed(scrub(with_text_decoded(files, request.files))),
        "tool_calls": scrub(list(given.tool_calls or ())),
        "finish_reason": scrub(given.finish_reason),
        "usage": {scrub(name): count for name, count in usage.items() if math.isfinite(count)},
    }
