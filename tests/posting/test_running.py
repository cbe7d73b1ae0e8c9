"""An engine that keeps running, as a process of its own."""

import json

from tests.support.shop import GENERATE, books, shop
from tests.support.workspace import eventually


def test_it_follows_moves_sources_and_the_playbook(ws):
    with shop(ws).running() as engine:
        draft = eventually(lambda: ws.files("pending"))[0]
        ws.move(draft, "approved")
        eventually(lambda: ws.published() == ["Neu im Laden: Faust"])

        second = ws.cli("run", "--once")
        assert (second.returncode, "Another engine is already running" in second.stderr) == (2, True)

        good = ws.path.read_text()
        ws.change("- approve", "- aprove")
        eventually(lambda: "Unknown step 'aprove'" in ws.output())
        books(ws, 2)
        eventually(lambda: ws.files("pending"))

        # As an editor saves: a new file, renamed over the old one.
        ws.write("shop.new", good.replace("Neu im Laden", "Frisch")).replace(ws.path)
        eventually(lambda: "Reloaded" in ws.output())
        books(ws, 3)
        eventually(lambda: len(ws.files("pending")) == 2)
        assert [item["text"] for item in ws.items(status="checked")] == ["Neu im Laden: Woyzeck", "Frisch: Effi Briest"]

        approved = ws.cli("approve", ws.files("pending")[1].stem)
        assert approved.returncode == 0
        eventually(lambda: len(ws.published()) == 2)
        assert json.loads(ws.cli("status", "--json").stdout)["running"] is True
    assert engine.returncode == 0
    assert "1 item waits for you in storage/queue/shop/pending/" in ws.output()
    assert "Traceback" not in ws.output()


def test_the_kill_switch_works_while_the_playbook_is_broken(ws):
    with shop(ws).running():
        draft = eventually(lambda: ws.files("pending"))[0]
        ws.change("- approve", "- aprove")
        assert ws.cli("stop", "outbox").returncode == 0
        ws.move(draft, "approved")
        eventually(lambda: "outbox is halted" in (ws.queue / "approved" / draft.name).read_text())
    assert ws.published() == []


def test_a_source_that_loses_a_used_column_changes_nothing(ws):
    with shop(ws).running():
        before = eventually(lambda: ws.files("pending"))[0].read_text()
        ws.change('"title"', '"titel"', ws.root / "books.json")
        eventually(lambda: "'source' has no 'title'" in ws.output())
        assert ws.file("pending").read_text() == before
        books(ws, 2)
        eventually(lambda: len(ws.files("pending")) == 2)


def test_items_keep_their_place_and_one_whose_step_is_gone_is_parked(ws):
    shop(ws, 2).run()
    shop(ws, 2, steps=(GENERATE, "check", "approve:\n        id: second_look", "publish")).run()
    assert ["its step 'approve' is gone" in item["reason"] for item in ws.items()] == [True, True]
    assert ws.status()["waiting"][0]["waits_for"] == "playbook"
    ws.move(ws.files("attention")[0], "approved")
    ws.run()
    assert ws.published() == ["Neu im Laden: Faust"]
    shop(ws, 2).run()
    assert (ws.items()[1]["reason"], len(ws.files("pending"))) == ("It waits for a person's review.", 1)


def test_a_file_that_cannot_be_written_gives_a_message_and_loses_no_decision(ws):
    shop(ws).run()
    log = ws.storage / "logs" / "events.jsonl"
    log.unlink()
    log.mkdir()
    assert ws.cli("reject", ws.item()["id"]).returncode == 0
    stopped = ws.cli("stop", "outbox")
    assert ("events.jsonl" in stopped.stderr, "Traceback" in stopped.stderr) == (True, False)
    log.rmdir()
    ws.run()
    assert {"rejected", "platform_halted"} <= {event["event"] for event in ws.events()}


def test_a_waiting_item_is_logged_once_although_a_reload_wakes_it(ws):
    with shop(ws).running():
        eventually(lambda: ws.files("pending"))
        ws.change("- approve", "- approve: {rules: [{when: 'source.id == 99', then: reject}]}")
        eventually(lambda: "Reloaded" in ws.output())
        books(ws, 2)
        eventually(lambda: "pending/: Woyzeck" in ws.output())
    assert ws.output().count("pending/: Faust") == 1
