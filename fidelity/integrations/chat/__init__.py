"""A model behind an OpenAI-compatible chat completions endpoint, as a delegate."""

from __future__ import annotations

import json
import math
import os
import queue
import random
import re
import threading
import time
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from fidelity.errors import HarnessError, MissingExtraError
from fidelity.harness.checks import require_count
from fidelity.harness.delegates import Request, Response
from fidelity.harness.relays.scrubbing import without_keys
from fidelity.integrations.chat.completions import response_of
from fidelity.integrations.chat.credentials import checked_key, checked_url, login_of, secrets_of
from fidelity.integrations.chat.failures import NoAnswerError, refused
from fidelity.render.wording import counted, printable
from fidelity.syntax.stretches import clipped

__all__ = ["Endpoint"]

_LONGEST_WAIT = 600
_LARGEST_ANSWER = 1 << 28
_UNKNOWN_PARAMETER = re.compile(
    "max_completion_tokens|unsupported|unknown|unrecogni|unexpected|not (supported|permitted|allowed)", re.IGNORECASE
)


class Endpoint:
    """Sends a request's messages and tools to `model`. Threads may share one.

    What is no answer of the model raises `HarnessError`, once the retries are used up.
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        timeout: float = 600,
        retries: int = 5,
        max_tokens: int | None = None,
        temperature: float | None = None,
    ) -> None:
        _check_settings(model, timeout, retries, max_tokens, temperature)
        key = checked_key(os.environ.get("OPENAI_API_KEY", "") if api_key is None else api_key)
        if base_url is None:
            base_url = os.environ.get("OPENAI_BASE_URL") or None
        if base_url is None and not key:
            raise HarnessError("there is no key; set OPENAI_API_KEY, or give the base URL of a server that needs none")
        url = checked_url("https://api.openai.com/v1" if base_url is None else base_url)
        try:
            import openai
        except ImportError as error:
            raise MissingExtraError("a chat endpoint", "openai") from error

        self.model = model
        #: What bears on the model's answers, for the log.
        self.settings: dict[str, Any] = {"max_tokens": max_tokens, "temperature": temperature}
        #: What must stay out of a log, the longest first.
        self.secrets = secrets_of(key, url)
        self._timeout, self._retries = timeout, retries
        self._host = url.netloc.rpartition("@")[2]
        # A server that lacks the newer name ignores it in silence, while one that lacks this one says so.
        self._limit_name = "max_tokens"
        self._client = openai.OpenAI(
            api_key=key or "none",
            base_url=f"{url.scheme}://{self._host}{url.path.rstrip('/').removesuffix('/chat/completions')}",
            default_query=dict(parse_qsl(url.query)),
            default_headers={"Authorization": f"Basic {login_of(url)}"} if login_of(url) else None,
            timeout=timeout,
            max_retries=0,
        )
        self._create = self._client.chat.completions.with_streaming_response.create

    def __repr__(self) -> str:
        return f"<fidelity Endpoint {self.model}>"

    def __call__(self, request: Request) -> Response:
        body = self._body(request)
        attempts = 0
        while not isinstance(outcome := self._attempt(body), Response):
            attempts += 1
            if outcome.is_final or attempts > self._retries:
                raise self._error(outcome, f" ({counted(attempts, 'attempt')})" if attempts > 1 else "")
            if outcome.wait > _LONGEST_WAIT:
                raise self._error(outcome, f" (it asks to wait {outcome.wait:,.0f} s)")
            time.sleep(outcome.wait or 2.0 ** min(attempts - 2, 3) * random.uniform(0.75, 1))
        return outcome

    def _body(self, request: Request) -> dict[str, Any]:
        if not request.messages:
            raise HarnessError("the request has no messages to send")
        body = {"model": self.model, "messages": list(request.messages), "tools": list(request.tools) or None}
        body = {name: value for name, value in (body | self.settings).items() if value is not None}
        # Half a surrogate pair, which a model may have written a step before, cannot be sent.
        return dict(json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(body, ensure_ascii=False, default=dict))))

    def _attempt(self, body: dict[str, Any]) -> Response | NoAnswerError:
        name = self._limit_name
        outcome = self._in_time({name if key == "max_tokens" else key: value for key, value in body.items()})
        if name in body and isinstance(outcome, NoAnswerError) and outcome.is_final:
            cause = str(outcome)
            if name in cause and _UNKNOWN_PARAMETER.search(cause):
                self._limit_name = "max_completion_tokens"
                return self._attempt(body)
        return outcome

    def _in_time(self, body: dict[str, Any]) -> Response | NoAnswerError:
        """The client's time-out starts afresh with each byte, so a thread asks while this one keeps the time."""
        outcomes: queue.SimpleQueue[Response | NoAnswerError] = queue.SimpleQueue()
        deadline = time.monotonic() + self._timeout
        threading.Thread(target=lambda: outcomes.put(self._ask(body, deadline)), daemon=True).start()
        while (left := deadline - time.monotonic()) > 0:
            # On Windows, Ctrl-C does not end a wait.
            with suppress(queue.Empty):
                return outcomes.get(timeout=min(left, 1))
        return self._too_slow()

    def _ask(self, body: dict[str, Any], deadline: float) -> Response | NoAnswerError:
        import openai

        try:
            data = bytearray()
            with self._create(**body) as answer:
                for chunk in answer.iter_bytes():
                    data += chunk
                    if time.monotonic() > deadline:
                        return self._too_slow()
                    if len(data) > _LARGEST_ANSWER:
                        return NoAnswerError("sent more than 256 MiB", is_final=True)
            return response_of(data.decode("utf-8-sig", "replace"), self.settings["max_tokens"])
        except NoAnswerError as error:
            return error
        except openai.APIStatusError as error:
            return refused(error.status_code, error.body, error.response.headers)
        except openai.APITimeoutError:
            return self._too_slow()
        # While the body is read, the client passes on whatever its transport raises.
        except Exception as error:
            cause = error.__cause__ or error
            return NoAnswerError(f"could not be reached, or broke off: {str(cause) or type(cause).__name__}")

    def _too_slow(self) -> NoAnswerError:
        return NoAnswerError(f"gave no answer within the timeout of {self._timeout:g} s")

    def _error(self, outcome: NoAnswerError, remark: str) -> HarnessError:
        cause = without_keys(str(outcome), self.secrets)
        return HarnessError(f"the endpoint at {self._host} {printable(clipped(cause, 400))}{remark}")


def _check_settings(model: object, timeout: Any, retries: Any, max_tokens: Any, temperature: Any) -> None:
    if not isinstance(model, str) or not model.strip():
        raise HarnessError("model must be the name by which the server knows the model")
    if type(timeout) not in (int, float) or not 0 < timeout <= 1e6:
        raise HarnessError(f"timeout must be above 0 and at most a million seconds, not {timeout!r}")
    require_count("retries", retries, least=0)
    if max_tokens is not None:
        require_count("max_tokens", max_tokens)
    if temperature is not None and not (isinstance(temperature, int | float) and 0 <= temperature < math.inf):
        raise HarnessError(f"temperature must be a number, 0 or more, not {temperature!r}")
