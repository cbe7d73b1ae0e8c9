from tests.support.fixtures.admin import hidden
from tests.support.shop import shop
from tests.support.workspace import eventually


def test_a_pipelines_redo_marks_what_its_preview_showed_once_and_spares_what_people_did(ws, admin):
    shop(ws, 4).run()
    sent, edited, _, _ = ws.files("pending")
    ws.move(sent, "approved")
    edited.write_text(edited.read_text() + "Lesenswert.")
    ws.run()
    ws.change("Neu im Laden", "Wieder da")
    owner = admin.start().session("admin")
    shown = owner.get("/redo?pipeline=books&what=stale").text
    assert "Redo (2)" in shown
    assert "a person edited its text" in shown
    assert not [one for one in ws.items() if "Wieder da" in one["text"]]

    late = f"/items/{ws.item(source_id='4')['id']}"
    owner.post(late, data=hidden(owner.get(late).text) | {"action": "reject"})
    answer = owner.post("/redo", data=hidden(shown)).text
    assert "Being redone: 1." in answer
    assert "left alone: 1." in answer
    eventually(lambda: ws.item(source_id="3")["text"] == "Wieder da: Effi Briest")
    assert "out of date" in owner.post("/redo", data=hidden(shown)).text
    assert [event["by"] for event in ws.item(source_id="3")["history"] if "redo" in event["event"]] == ["web:admin"]
    assert ws.item(source_id="2")["text"].endswith("Lesenswert.")
    assert ws.published() == ["Neu im Laden: Faust"]


def test_the_api_previews_and_redoes_one_field_without_a_fetch(ws, admin, campus):
    campus.answers = {"leader": ("Ada Muster", "Leitung: Ada Muster")}
    campus.playbook('title: {select: h1}\nleader: {ask: "Wer?"}')
    api, path = admin.start().api("admin"), "/api/pipelines/projects/redo"
    campus.answers, fetched = {"leader": ("Ben Probe", "Vertretung: Ben Probe")}, len(campus.web.requests)
    found = api.post(path, json={"fields": ["leader"], "preview": True}).json()
    assert (found["items"], found["marked"], found["effort"]["least_calls"]) == (1, 0, 1)
    assert api.post(path, json={"fields": ["leader"]}).json()["marked"] == 1
    eventually(lambda: campus.public()["leader"] == "Ben Probe")
    assert (len(campus.calls), len(campus.web.requests)) == (2, fetched)
    assert "Did you mean 'crawl'?" in api.post(path, json={"step": "crwal"}).json()["detail"]
    assert api.post(path, json={"step": "crawl", "fields": ["leader"]}).status_code == 400
    assert api.post("/api/pipelines/nope/redo", json={}).status_code == 404
