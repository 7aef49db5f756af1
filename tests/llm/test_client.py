"""The model client, through the real SDK, against a loopback server."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from insight import InsightError
from insight.llm import _limits
from insight.llm._errors import EndpointError, NoReplyError, OverBudgetError, TooLargeError
from insight.llm._model import MAX_UNUSABLE_IN_A_ROW, Model
from insight.llm._parsing import parse_reply
from insight.llm._prompt import Prompt, quote, user_message
from support.model_server import Failure, Reply
from support.repos import write

KEY = "sk-ant-" + "A1b2" * 8


class Word(BaseModel):
    word: str


@pytest.fixture(autouse=True)
def _say_yes(server):
    server.respond = lambda request: {"word": "yes"}


def prompt(text="Say a word.", **more):
    return Prompt("Be brief.", [user_message([text])], max_tokens=100, **more)


def ask(model=None, text="Say a word."):
    return (model or Model(consent=True)).ask(prompt(text), Word).word


def ask_together(model, count, text="Say a word."):
    with ThreadPoolExecutor(count) as pool:
        return [pool.submit(ask, model, text) for _ in range(count)]


def test_a_request_has_the_schema_and_a_cached_system_prompt(server):
    model = Model(consent=True, name="some-model")
    assert ask(model) == "yes"
    [request] = server.requests
    assert request.body["model"] == "some-model"
    assert request.body["output_config"]["format"]["schema"]["required"] == ["word"]
    assert request.body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert model.budget.usage.tokens == request.tokens


def test_a_key_is_not_consent(server):
    with pytest.raises(InsightError, match="--llm"):
        Model(consent=False)


def test_only_a_server_of_ones_own_needs_no_key(server, monkeypatch):
    monkeypatch.setattr("insight.llm._endpoint.HOSTED_URL", server.url)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert ask() == "yes"
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    with pytest.raises(EndpointError, match="no API key"):
        ask()
    assert len(server.requests) == 1


def test_text_is_streamed_and_tools_go_round_without_secrets(server):
    server.script(Reply("Looking.", tools=[("search", {"text": "login"})]), "Found it.")
    tools = [{"name": "search", "input_schema": {"type": "object"}}]
    model, pieces = Model(consent=True), []
    first = prompt(tools=tools)
    answer = model.send(first, pieces.append)
    call = answer.content[1]
    assert (pieces, answer.stop_reason) == (["Look", "ing."], "tool_use")
    assert call["input"] == {"text": "login"}
    result = {"type": "tool_result", "tool_use_id": call["id"], "content": f"found {KEY}"}
    turns = [
        {"role": "assistant", "content": answer.content},
        {"role": "user", "content": [result]},
    ]
    assert model.send(Prompt("", [*first.messages, *turns], 100, tools=tools)).text == "Found it."
    assert "found [REDACTED]" in server.requests[1].text


@pytest.mark.parametrize(
    "fault",
    [
        Failure(429),
        Failure(504, "The upstream took too long"),
        Failure(529),
        *(Reply('{"word": "no"}', broken=how) for how in ("reset", "early", "overloaded")),
    ],
    ids=str,
)
def test_a_passing_fault_is_retried_by_one_layer(server, fault):
    server.script(fault, fault)
    model = Model(consent=True)
    assert ask(model) == "yes"
    assert len(server.requests) == model.budget.usage.requests == 3
    assert model.failure is None


def test_a_timeout_is_retried(server, monkeypatch):
    monkeypatch.setenv("INSIGHT_TIMEOUT_SECONDS", "0.5")
    over = threading.Event()
    server.script(lambda request: over.wait(30) and "late")
    assert ask() == "yes"
    over.set()
    assert len(server.requests) >= 2


def test_a_429_pauses_every_run_and_slows_them_down(server, monkeypatch):
    monkeypatch.setenv("INSIGHT_REQUESTS_PER_MINUTE", "600")
    monkeypatch.setenv("INSIGHT_ATTEMPTS", "1")
    server.script(Failure(429, retry_after=0.5))
    with pytest.raises(EndpointError):
        ask()
    ask_together(Model(consent=True), 4)
    refused, *later = server.requests
    assert later[0].started - refused.ended >= 0.5
    assert later[-1].started - refused.ended >= 0.5 + 3 * 0.19


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (Failure(401, "bad key dummy"), "refused.*Check ANTHROPIC_API_KEY"),
        (Failure(402), "credit"),
        (Failure(403), "lacks a permission"),
        (Failure(400, "Your credit balance is too low"), "Add credit"),
        (Failure(400, "You have reached your specified workspace API usage limits"), "Raise it"),
        (Failure(429, error_code="enforced_spend_limit_reached"), "limit of its tier"),
        (Failure(429, error_code="contract_spend_limit_reached"), "limit of its contract"),
        (Failure(400, error_code="organization_on_hold"), "on hold"),
        (Failure(400, "anthropic-workspace-id is required"), "ANTHROPIC_WORKSPACE_ID"),
        (Failure(404, "Workspace `wrkspc_1` not found"), "ANTHROPIC_WORKSPACE_ID"),
        (Failure(400, "This model does not support the effort parameter"), "effort setting"),
        (Failure(429, retry_after=4000), "4000 s"),
        (Failure(404), "--model"),
    ],
    ids=str,
)
def test_a_hopeless_fault_stops_everything_at_once(server, fault, advice):
    server.script(fault)
    model = Model(consent=True)
    for _ in range(2):
        with pytest.raises(EndpointError, match=advice) as raised:
            ask(model)
        assert raised.value.retryable == bool(fault.retry_after)
    assert len(server.requests) == 1
    assert "dummy" not in str(model.failure)


@pytest.mark.parametrize(
    ("status", "advice"), [(429, "requests_per_minute"), (500, "later"), (529, "overloaded")]
)
def test_a_fault_that_may_pass_says_so_when_the_attempts_run_out(server, status, advice):
    server.respond = lambda request: Failure(status)
    with pytest.raises(EndpointError, match=advice) as raised:
        ask()
    assert raised.value.retryable


def test_an_unattended_run_waits_out_minutes_of_overload_but_not_for_ever(server, monkeypatch):
    monkeypatch.delenv("INSIGHT_RETRY_SECONDS")
    waits = []
    monkeypatch.setattr(Model, "sleep", lambda _, seconds: waits.append(seconds))
    server.respond = lambda request: Failure(529) if sum(waits) < 300 else {"word": "yes"}
    assert ask(Model(consent=True, unattended=True)) == "yes"
    server.respond = lambda request: Failure(529)
    with pytest.raises(EndpointError, match="failed 18 times"):
        ask(Model(consent=True, unattended=True))


def test_the_workspace_and_the_effort_are_sent_only_if_set(server, monkeypatch):
    ask()
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    monkeypatch.setenv("INSIGHT_EFFORT", "low")
    ask()
    assert [
        (each.headers.get("anthropic-workspace-id"), each.body["output_config"].get("effort"))
        for each in server.requests
    ] == [(None, None), ("wrkspc_1", "low")]


def test_an_endpoint_that_stays_down_is_given_up(server):
    server.respond = lambda request: Failure(529)
    model = Model(consent=True)
    for _ in range(2):
        with pytest.raises(EndpointError, match="failed 6 times"):
            ask(model)
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (Failure(400, "prompt is too long: 9 tokens > 8 maximum"), TooLargeError),
        (Failure(413), TooLargeError),
        (Reply('{"word": "y', stop_reason="max_tokens"), TooLargeError),
        (Reply('{"word": "no"}', stop_reason="refusal"), NoReplyError),
        (Reply('{"word": "no"}', stop_reason="schema_enforcement_failed"), NoReplyError),
        ("Lorem ipsum {", NoReplyError),
        ("", NoReplyError),
    ],
    ids=str,
)
def test_an_unusable_reply_is_not_retried_and_spoils_no_other(server, answer, error):
    server.script(answer)
    model = Model(consent=True)
    with pytest.raises(error):
        ask(model)
    assert (ask(model), model.failure, len(server.requests)) == ("yes", None, 2)


def test_a_model_that_only_writes_garbage_is_not_paid_for_ever(server):
    server.respond = lambda request: "garbage"
    model = Model(consent=True)
    for _ in range(MAX_UNUSABLE_IN_A_ROW + 5):
        with pytest.raises(NoReplyError):
            ask(model)
    assert len(server.requests) == MAX_UNUSABLE_IN_A_ROW
    assert "unusable replies" in str(model.failure)


def test_the_defaults_let_five_start_together_and_no_more(server, monkeypatch):
    monkeypatch.delenv("INSIGHT_REQUESTS_PER_MINUTE")
    five = threading.Barrier(5, timeout=30)
    server.script(*[lambda request: (five.wait(), Reply('{"word": "yes"}', delay=0.6))[1]] * 5)
    assert [each.result() for each in ask_together(Model(consent=True), 8)] == ["yes"] * 8
    assert server.peak == 5


def test_requests_are_paced_after_the_burst(server, monkeypatch):
    ask()
    monkeypatch.setenv("INSIGHT_REQUESTS_PER_MINUTE", "600")
    ask_together(Model(consent=True), 15)
    first, *rest = (request.ended for request in server.requests)
    assert all(time - first >= (at - 5) * 0.1 for at, time in enumerate(sorted(rest)))


def test_tokens_are_limited_in_every_window(server, monkeypatch):
    ask()
    monkeypatch.setattr(_limits, "MINUTE", 0.5)
    monkeypatch.setenv("INSIGHT_TOKENS_PER_MINUTE", "2500")
    ask_together(Model(consent=True), 6, "word " * 700)
    first, *rest = (request.ended for request in server.requests)
    assert all(time - first >= at // 2 * 0.5 for at, time in enumerate(sorted(rest)))


def test_the_budget_is_never_passed_by_requests_in_flight(server):
    model = Model(consent=True, max_tokens=3000)
    errors = [each.exception() for each in ask_together(model, 12, "word " * 300)]
    assert {type(error) for error in errors} == {type(None), OverBudgetError}
    assert 1500 < sum(request.tokens for request in server.requests) <= 3000


def test_settings_come_from_a_flag_then_the_environment_then_the_file(
    server, tmp_path, monkeypatch
):
    text = 'model = "filed"\r\nattempts = 2\r\n[prices.filed]\r\ninput = 1e6\r\noutput = 2e6\r\n'
    write(tmp_path, {"insight-home/settings.toml": text.encode("utf-8-sig")})
    model = Model(consent=True)
    ask(model)
    usage = model.budget.usage
    assert (model.name, usage.cost) == ("filed", usage.input_tokens + 2 * usage.output_tokens)
    monkeypatch.setenv("INSIGHT_MODEL", "exported")
    assert Model(consent=True).name == "exported"
    assert Model(consent=True, name="flagged").budget.usage.cost is None


@pytest.mark.parametrize("text", ["model = ", "modle = 'x'", "attempts = 0"])
def test_a_bad_settings_file_is_named(server, tmp_path, text):
    write(tmp_path, {"insight-home/settings.toml": text})
    with pytest.raises(InsightError, match=r"settings\.toml"):
        Model(consent=True)


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"word": "yes"}\n```',
        'Like {"word": "a"}? Here it is: {"word": "yes"}. Done {"',
        '{"result": {"word": "yes"}}',
    ],
)
def test_json_is_found_in_fences_prose_and_wrappers(text):
    assert parse_reply(text, Word).word == "yes"


@given(st.text())
def test_quoted_text_cannot_close_its_quotation(text):
    closing = quote(text).split("\n")[-2]
    outer = quote(text + closing)
    assert outer.count(outer.split("\n")[-2]) == 1
