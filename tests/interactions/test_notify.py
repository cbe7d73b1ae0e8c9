import json

import pytest

from engine.platforms import guard
from tests.interactions.helpers import BY_RULE, playbook, stored
from tests.interactions.servers import DROP, HANG, Server
from tests.support.workspace import eventually


@pytest.fixture
def hook():
    with Server() as server:
        yield server


def drafting(ws, hook, texts, approve="approve"):
    records = [{"id": number, "text": text} for number, text in enumerate(texts)]
    steps = f"{{generate: {{template: '{{{{ source.text }}}}'}}}}, check, {approve}, publish"
    return playbook(ws, {"adapter": "folder"}, {"records": records}, steps, notify={"url": f"{hook.url}/s3cr3t"})


def told(hook):
    return [json.loads(body) for body in hook.bodies]


def halt(ws):
    with ws.open() as ctx:
        guard.halt(ctx.store, "social", "captcha_detected", "A CAPTCHA appeared.")


def test_drafts_are_told_together_and_once(ws, hook):
    drafting(ws, hook, ["Eins", "Zwei", "Drei", ""])
    ws.run(), ws.run()
    (message,) = told(hook)
    assert message["text"] == "shop: 3 new in pending/ and 1 new in attention/."
    assert message["pending"] == [path.stem for path in ws.files("pending")]


def test_what_rules_approve_is_not_told(ws, hook):
    assert (drafting(ws, hook, ["Eins"], BY_RULE).run(), told(hook)) == (0, [])


@pytest.mark.parametrize("reply", [(500, {}), (307, {}), DROP])
def test_a_broken_webhook_fails_nothing_and_is_told_later(ws, hook, reply):
    hook.instead["s3cr3t"] = reply
    assert (drafting(ws, hook, ["Eins"]).run(), len(told(hook))) == (0, 1)
    assert "The `notify` webhook" in str(ws.status())
    assert "s3cr3t" not in stored(ws)
    hook.instead.clear()
    ws.run(), ws.run()
    assert [message["event"] for message in told(hook)] == ["items_waiting"] * 2


def test_a_running_engine_tells_a_halt_at_once_and_keeps_further_drafts_for_the_next_batch(ws, hook):
    with drafting(ws, hook, ["Eins"]).running():
        eventually(lambda: told(hook))
        drafting(ws, hook, ["Eins", "Zwei"])
        eventually(lambda: len(ws.files("pending")) == 2)
        halt(ws)
        eventually(lambda: len(told(hook)) == 2)
    assert [message["event"] for message in told(hook)] == ["items_waiting", "platform_halted", "items_waiting"]
    assert told(hook)[1]["cause"] == "captcha_detected"


def test_a_hanging_webhook_holds_up_no_post(ws, hook):
    hook.instead["s3cr3t"] = HANG
    with drafting(ws, hook, ["Eins"]).running():
        eventually(lambda: told(hook))
        ws.approve_all()
        assert eventually(lambda: ws.published("social")) == ["Eins"]
        hook.closed.set()
