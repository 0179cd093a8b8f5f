"""The endpoint against a scripted server."""

import json
import sys
import time
import traceback
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from harness.chat_server import Answer, chat_server, completion, failure

import fidelity
from fidelity.cli import main
from fidelity.integrations import chat
from fidelity.integrations.chat import Endpoint

KEY = "sk-test-4f9c2b7e1d8a6053"
UNUSED = "http://127.0.0.1:9/v1"


def request(text="Edit this.", **more):
    names = dict.fromkeys(("instruction", "environment", "domain", "task"), "")
    more.setdefault("messages", [{"role": "user", "content": text}])
    return fidelity.Request(**names, files={}, required=(), direction="forward", step=1, **more)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between attempts, which are noted and not made."""
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    noted = []
    monkeypatch.setattr(chat, "time", SimpleNamespace(sleep=noted.append, monotonic=time.monotonic))
    return noted


@pytest.fixture(scope="module")
def shared():
    with chat_server("") as server:
        yield server, Endpoint("m", base_url=server.url, api_key=KEY, retries=2)


@pytest.fixture
def served(shared):
    """One client for many tests, since each is slow to make."""
    server, endpoint = shared

    def serve(*script):
        server.script = script
        server.bodies.clear()
        return server, endpoint

    return serve


def test_it_sends_the_messages_tools_and_settings():
    tools = [{"type": "function", "function": {"name": "read", "parameters": {"type": "object"}}}]
    with chat_server(" Done.\r\n") as server:
        endpoint = Endpoint("m", base_url=server.url, api_key=f"{KEY}\n", max_tokens=9, temperature=0)
        response = endpoint(request("Café", tools=tools))
    assert response == fidelity.Response(text=" Done.\r\n", usage={"prompt_tokens": 3, "completion_tokens": 2})
    messages = [{"role": "user", "content": "Café"}]
    assert server.bodies == [{"model": "m", "messages": messages, "tools": tools, "max_tokens": 9, "temperature": 0}]
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert (endpoint.model, endpoint.secrets) == ("m", (KEY,))
    assert endpoint.settings == {"max_tokens": 9, "temperature": 0}


def test_a_local_server_needs_no_key_and_gets_nothing_unasked():
    with chat_server("Done.") as server:
        endpoint = Endpoint("m", base_url=f"{server.url}/chat/completions/")
        assert endpoint(request("half \ud83d")).text == "Done."
    assert server.bodies == [{"model": "m", "messages": [{"role": "user", "content": "half \ufffd"}]}]
    assert (server.paths, endpoint.secrets) == (["/v1/chat/completions"], ())


def test_the_environment_gives_the_key_and_the_url(monkeypatch):
    with chat_server("Done.") as server:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert Endpoint("m").secrets == (KEY,)
        Endpoint("m", base_url=server.url)(request())
        Endpoint("m", base_url=server.url, api_key="")(request())
    assert [KEY in each["Authorization"] for each in server.headers] == [True, False]


PARTS = [{"type": "thinking", "text": "Hm."}, {"type": "text", "text": "a,"}, {"type": "text", "text": "b"}]
RAW = b'\xef\xbb\xbf{"error": null, "choices": [{"message": {"content": "a\xe2\x82"}}]}'


@pytest.mark.parametrize(
    ("answer", "text", "reason"),
    [
        (completion("a,", "length"), "a,", "length"),
        (completion("a,", "MAX_TOKENS"), "a,", "length"),
        (completion(None, "length", reasoning_content="Hm."), "", "length"),
        (completion(None), "", "stop"),
        (completion("a", None), "a", "stop"),
        (completion(None, refusal="No."), "No.", "content_filter"),
        (completion([{"type": "refusal", "refusal": "No."}]), "No.", "content_filter"),
        (completion(PARTS), "a,b", "stop"),
        (Answer(RAW, headers={"Content-Type": "text/plain"}), "a\ufffd", "stop"),
    ],
)
def test_an_answer_of_the_model_is_taken_as_it_is(served, answer, text, reason):
    server, endpoint = served(answer)
    response = endpoint(request())
    assert (response.text, response.finish_reason, len(server.bodies)) == (text, reason, 1)


def test_an_answer_that_just_fills_the_limit_is_cut_off_whatever_the_server_says():
    with chat_server(*(completion("a", usage={"completion_tokens": count}) for count in (8, 9, 10))) as server:
        endpoint = Endpoint("m", base_url=server.url, max_tokens=9)
        assert [endpoint(request()).finish_reason for _ in range(3)] == ["stop", "length", "stop"]


def test_usage_keeps_only_counts(served):
    usage = {"prompt_tokens": 7, "total_tokens": None, "prompt_tokens_details": {"cached_tokens": 1}, "cost": 2}
    _, endpoint = served(completion("a", usage=usage), completion("a", usage="none"))
    assert [endpoint(request()).usage for _ in range(2)] == [{"prompt_tokens": 7}, {}]


def test_tool_calls_are_passed_on_as_they_came(served):
    calls = [
        {"id": "one", "function": {"name": "read", "arguments": '{"broken'}, "signature": "kept"},
        {"id": "one", "function": {"name": "read", "arguments": {"path": "a"}}},
        {"function": {"name": "list"}},
    ]
    _, endpoint = served(completion(None, "tool_calls", tool_calls=calls), completion("", function_call={"name": "f"}))
    assert list(endpoint(request()).tool_calls) == calls
    assert endpoint(request()).tool_calls[0]["function"]["name"] == "f"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        *((failure(status), f"answered {status}: Trouble") for status in (408, 409, 429, 500, 503)),
        (Answer(b"<h1>Bad\n\x1b[2Jgateway</h1>" * 999, 502), "answered 502: <h1>Bad"),
        (Answer(), "broke off"),
        (Answer(b'{"choices": [', headers={"Content-Length": 99}), "broke off"),
        (Answer(b"<html>Log in</html>"), "no JSON"),
        (Answer(b""), "no JSON"),
        (Answer(b"[" * 100_000), "no JSON"),
        (Answer([]), "no choices"),
        (Answer({"choices": []}), "no choices"),
        (Answer({"choices": [{"message": None}]}), "no choices"),
        (Answer({"error": "Overloaded"}), "Overloaded"),
        (Answer({"choices": [{"message": {"content": "a"}, "error": {"message": "Lost", "code": 502}}]}), "Lost"),
        (completion("half", "error"), "gave up"),
        (completion("half", "abort"), "gave up"),
        *(
            (completion("half", each), "withheld")
            for each in ("content_filter", "content_filter: RECITATION", "SAFETY")
        ),
        (Answer({"choices": [{"finish_reason": "content_filter"}]}), "withheld"),
        (completion(None, None), "empty message"),
        (completion(None, "tool_calls"), "empty message"),
        (completion(7), "no text"),
        (completion(None, tool_calls=["read"]), "no function"),
    ],
)
def test_a_passing_failure_is_tried_again_and_then_raises(served, answer, cause):
    server, endpoint = served(answer, answer, answer, answer, "Done.")
    with pytest.raises(fidelity.HarnessError, match=rf"{cause}.*\(3 attempts\)$") as caught:
        endpoint(request())
    assert len(server.bodies) == 3
    assert str(caught.value).isprintable() and len(str(caught.value)) < 500
    assert endpoint(request()).text == "Done."


@pytest.mark.parametrize(
    "answer",
    [
        *map(failure, (400, 401, 403, 404, 422)),
        failure(429, type="insufficient_quota"),
        failure(429, code="insufficient_quota"),
        failure(429, headers={"Retry-After": "86400"}),
        failure(200, code=401),
        failure(200, type="invalid_request_error"),
    ],
)
def test_a_lasting_failure_raises_at_once(served, answer):
    server, endpoint = served(answer, "Done.")
    with pytest.raises(fidelity.HarnessError):
        endpoint(request())
    assert len(server.bodies) == 1


def test_it_waits_as_long_as_the_server_asks(served, waits):
    date = formatdate(time.time() + 500, usegmt=True)
    for headers in ({"retry-after-ms": "250", "Retry-After": "9"}, {"Retry-After": "90"}, {"Retry-After": date}):
        served(failure(429, headers=headers), "Done.")[1](request())
    assert waits == [0.25, 90, pytest.approx(450, abs=50)]


def test_else_it_backs_off_from_half_a_second_to_eight(waits):
    script = [failure(503, headers={"Retry-After": each}) for each in ("soon", "-1", "nan", "inf", "", "0")]
    with chat_server(*script, "Done.") as server:
        Endpoint("m", base_url=server.url, retries=6)(request())
    assert all(0.75 * most <= wait <= most for wait, most in zip(waits, (0.5, 1, 2, 4, 8, 8), strict=True))


@pytest.mark.parametrize("stall", ["silent", "headers", "body"])
def test_the_timeout_holds_for_the_whole_answer(stall):
    with chat_server(Answer(stall=stall)) as server, pytest.raises(fidelity.HarnessError, match=r"timeout.*2 attempts"):
        Endpoint("m", base_url=server.url, timeout=0.2, retries=1)(request())


def test_a_server_that_knows_only_the_newer_limit_is_told_that_from_then_on():
    def answer(body):
        return failure(400, "Unsupported parameter: 'max_tokens'.") if "max_tokens" in body else "Done."

    with chat_server(answer) as server:
        endpoint = Endpoint("m", base_url=server.url, max_tokens=9, retries=0)
        assert [endpoint(request()).text for _ in range(2)] == ["Done."] * 2
    assert [body.get("max_completion_tokens") for body in server.bodies] == [None, 9, 9]


def test_a_limit_that_is_too_large_is_not_slipped_past_under_the_other_name():
    with (
        chat_server(failure(400, "max_tokens is too large"), "Done.") as server,
        pytest.raises(fidelity.HarnessError, match="too large"),
    ):
        Endpoint("m", base_url=server.url, max_tokens=9)(request())


def test_threads_each_get_their_own_answer(served):
    _, endpoint = served(lambda body: body["messages"][0]["content"])
    texts = list(map(str, range(24)))
    with ThreadPoolExecutor(8) as pool:
        assert [each.text for each in pool.map(endpoint, map(request, texts))] == texts


@pytest.mark.parametrize(
    "answer",
    [
        failure(401, f"Incorrect API key provided: {KEY}."),
        failure(401, f"Bad key {KEY[:-3]}***"),
        failure(500, "x" * 375 + f" {KEY}"),
        Answer(f"<pre>Authorization: Bearer {KEY}</pre>".encode()),
        Answer({"echo": {"authorization": KEY}}),
    ],
)
def test_an_error_holds_no_key(served, answer):
    _, endpoint = served(answer)
    with pytest.raises(fidelity.HarnessError) as caught:
        endpoint(request())
    assert caught.value.__context__ is caught.value.__cause__ is None
    assert KEY[:9] not in "".join(traceback.format_exception(caught.value)) + repr(caught.value) + repr(endpoint)


def test_credentials_in_the_url_are_sent_and_kept_secret():
    with chat_server(failure(401, "no entry for open/sesame or q-5ecret")) as server:
        url = server.url.replace("//", "//ann:open%2Fsesame@") + "?api-version=2024&api-key=q-5ecret"
        endpoint = Endpoint("m", base_url=url)
        with pytest.raises(fidelity.HarnessError, match=r"at 127\S+ answered 401.*for \[secret\] or \[secret\]$"):
            endpoint(request())
    login = server.headers[0]["Authorization"].removeprefix("Basic ")
    assert b64decode(login) == b"ann:open/sesame"
    assert server.paths == ["/v1/chat/completions?api-version=2024&api-key=q-5ecret"]
    assert set(endpoint.secrets) == {login, "open%2Fsesame", "open/sesame", "q-5ecret"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"base_url": None}, "OPENAI_API_KEY"),
        *(({"base_url": url}, "base URL") for url in ("", "127.0.0.1:9", "http://127.0.0.1:x", "http://[")),
        ({"base_url": "http://ann:12/sesame@127.0.0.1:9"}, "base URL"),
        ({"api_key": "open\nsesame"}, "one line"),
        *(({"timeout": value}, "timeout") for value in (0, float("nan"), float("inf"), "5")),
        ({"retries": -1}, "retries"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"temperature": float("nan")}, "temperature"),
        ({"model": " "}, "model"),
    ],
)
def test_a_bad_setting_is_refused_before_any_request(settings, cause):
    with pytest.raises(fidelity.HarnessError, match=cause) as caught:
        Endpoint(**{"model": "m", "base_url": UNUSED} | settings)
    assert "sesame" not in str(caught.value)


def test_without_the_client_it_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(fidelity.MissingExtraError, match=r"\[openai\]"):
        Endpoint("m", base_url=UNUSED)


def test_a_relay_scores_answers_and_not_failures_and_resumes_on_another_port(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    log = tmp_path / "relay.jsonl"

    def relay(*script):
        with chat_server(*script) as server:
            words = ["relay", "accounting", "--model", "m", "--base-url", server.url, "--round-trips", "1"]
            return main([*words, "-o", str(log)]), len(server.bodies)

    assert relay(completion(f"Your key is {KEY}", "length"), failure(401, f"Bad key {KEY}")) == (1, 2)
    assert relay(failure(503), completion(None, refusal="Nein.")) == (0, 2)
    cut, failed, refused = map(json.loads, log.read_text().splitlines())
    assert "cut-off" in cut["flags"] and "refusal" in refused["flags"]
    assert "401" in failed["error"] and "score" not in failed
    assert (refused["id"], refused["model"], refused["score"]) == (failed["id"], "m", 0)
    assert KEY[:9] not in log.read_text() + "".join(capsys.readouterr())
