import asyncio
import threading

import pytest

from engine.base.errors import Unavailable
from engine.services.model.breaker import breaker_state
from engine.services.model.question import Question
from tests.support.fixtures.model import Raw, completion, error
from tests.support.ports import reserved_port
from tests.support.workspace import eventually


def paused(ws):
    with ws.open() as ctx:
        return breaker_state(ctx.store, ws.name)


def finished(ws):
    return len(ws.items(step=None))


@pytest.mark.parametrize(
    ("reply", "cure"),
    [
        (error(401), "api_key_env"),
        (error(429, "You exceeded your current quota", "insufficient_quota"), "Add credit"),
        (error(404, "The model `small` does not exist", "model_not_found"), "There is no model 'small'"),
        (error(400, "Unsupported parameter: 'max_tokens'"), "does not take one of its settings"),
        (error(429, headers={"Retry-After": "3600"}), "asks for fewer requests"),
        (error(503), "does not answer"),
        (Raw(200, "<html>Bitte anmelden</html>"), "no chat completion"),
        (Raw(200, {"choices": []}), "no chat completion"),
        (Raw(200, {"error": {"code": 502, "message": "upstream"}}), "HTTP 502: upstream"),
        (Raw(200, "{", {"Content-Length": 99, "Connection": "close"}), "does not answer"),
        (Raw(200, "plain", {"Content-Encoding": "gzip"}), "does not answer"),
        (Raw(307, "", {"Location": "/elsewhere"}), "base_url"),
    ],
)
def test_trouble_pauses_all_items_with_one_message_and_the_next_start_goes_on(asking, ws, llm, caplog, reply, cure):
    llm.reply = reply
    asking("max_attempts: 1", books=40).run()
    (reason,) = {item["reason"] for item in ws.items()}
    assert cure in reason
    assert set(ws.statuses()) == {"new"}
    assert len(llm.requests) <= 6
    assert caplog.messages.count(reason) == 1
    assert [(pause["state"], pause["message"]) for pause in paused(ws)] == [("open", reason)]
    llm.reply = "Um alles."
    assert ws.run() == 0
    assert (finished(ws), paused(ws)) == (40, [])


def test_a_server_that_is_down(asking, ws):
    asking("max_attempts: 1", url=f"http://127.0.0.1:{reserved_port()}/v1").run()
    assert "does not answer (no connection" in ws.item()["reason"]


def test_the_timeout_ends_a_request_that_hangs(asking, ws, llm):
    release = threading.Event()
    llm.reply = lambda request: release.wait(60) and "Zu spät."
    asking("max_attempts: 1, timeout: 200ms").run()
    release.set()
    assert "no answer within 0.2s" in ws.item()["reason"]


def test_a_blip_is_tried_again_no_sooner_than_the_endpoint_asks(asking, ws, llm):
    llm.replies(error(429, headers={"Retry-After": "1.2"}), "Um alles.")
    assert asking().run() == 0
    assert finished(ws) == 1
    assert llm.times[1] - llm.times[0] >= 1.2


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (error(400, "This model's maximum context length is 8 tokens; max_tokens"), "too long for the model"),
        (error(400, "Bad character"), "rejected this request (HTTP 400: Bad character)"),
        (completion(None, refusal="Nein."), "declined to answer: Nein."),
        (completion(None), "it is empty"),
        (completion("<think>Hm, also"), "it is empty"),
        (completion("Es geht um", "length"), "Raise `max_tokens`"),
    ],
)
def test_a_fault_of_one_request_fails_that_item_alone(asking, ws, llm, reply, reason):
    llm.reply = lambda request: reply if "Buch 1" in str(request) else "Um alles."
    assert asking(books=3).run() == 1
    assert reason in ws.item(status="failed")["reason"]
    assert (finished(ws), len(llm.requests)) == (2, 3)


def ask(ctx, text="?", model=None):
    return ctx.ask(Question([{"role": "user", "content": text}]), model)


def test_after_the_pause_one_question_tries_for_all(asking, ws, llm):
    async def story(ctx):
        for _ in range(3):
            with pytest.raises(Unavailable):
                await ask(ctx)
        assert len(llm.requests) == 1
        for reply, requests in ((error(500), 2), ("Da.", 7)):
            llm.reply, ws.clock.moment = reply, ws.clock.moment + ctx.playbook.settings.model.breaker.pause
            assert breaker_state(ctx.store, ws.name)[0]["state"] == "half_open"
            await asyncio.gather(*(ask(ctx) for _ in range(5)), return_exceptions=True)
            assert len(llm.requests) == requests
        assert breaker_state(ctx.store, ws.name) == []
        await ctx.services.aclose()

    ws.set_time("2027-01-04T09:00")
    llm.reply = error(500)
    with asking("max_attempts: 1, breaker: {failures: 1}").open() as ctx:
        asyncio.run(story(ctx))


def test_a_running_engine_goes_on_when_the_name_is_mended(asking, ws, llm):
    llm.reply = lambda request: "Um alles." if request["model"] == "right" else error(404)
    with asking("breaker: {pause: 1d}", books=3).running():
        eventually(lambda: "There is no model 'small'" in ws.output())
        ws.change("name: small", "name: right")
        eventually(lambda: finished(ws) == 3)
    assert paused(ws) == []


def test_a_call_that_fails_after_the_name_was_mended_is_made_again(asking, ws, llm):
    def reply(request):
        if request["model"] == "right":
            return "Um alles."
        ws.change("name: small", "name: right")
        eventually(lambda: "Reloaded" in ws.output())
        return error(404)

    llm.reply = reply
    with asking("breaker: {pause: 1d}", books=1).running():
        eventually(lambda: finished(ws) == 1)
    assert [request["model"] for request in llm.requests] == ["small", "right"]


def test_a_question_that_always_breaks_the_server_fails_in_the_end(asking, ws, llm):
    async def story(ctx):
        outcomes = []
        for _ in range(3):
            outcomes += await asyncio.gather(ask(ctx, "Gift"), return_exceptions=True)
            await ask(ctx)
        outcomes += await asyncio.gather(ask(ctx, "Gift"), return_exceptions=True)
        await ctx.services.aclose()
        return [type(outcome).__name__ for outcome in outcomes]

    llm.reply = lambda request: error(500) if "Gift" in str(request) else "Da."
    with asking("max_attempts: 1").open() as ctx:
        assert asyncio.run(story(ctx)) == ["Unavailable"] * 3 + ["ItemError"]
