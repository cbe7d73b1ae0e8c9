"""What the forms do with unusual input, and where they lead afterwards."""

import html
import re

from tests.support.fixtures.admin import hidden
from tests.support.shop import shop


def send(client, path, action, **more):
    return client.post(path, data=hidden(client.get(path).text) | {"action": action, **more})


def other_language(page):
    return html.unescape(re.search(r'href="(/language/[^"]*)"', page.text)[1])


def test_an_emptied_text_fails_its_checks(ws, admin):
    generate = 'generate: {template: Neu, url: "https://shop.example/1"}'
    shop(ws, steps=(generate, "check", "approve", "publish"))
    editor, path = admin.start().session(), f"/items/{admin.ids()[0]}"
    assert send(editor, path, "approve", **{"value:text": ""}).status_code == 200
    admin.wait_for("quality_failed")
    assert "5 characters" in editor.submit(f"{path}/preview", **{"value:text": "Faust"}).text


def test_what_was_typed_stays_on_screen_whatever_refuses_it(ws, admin):
    shop(ws)
    editor, path = admin.start().session(), f"/items/{admin.ids()[0]}"
    stale = send(editor, path, "reject", seen="old", reason="Vergriffen")
    assert stale.status_code == 409 and 'value="Vergriffen"' in stale.text
    assert editor.get(other_language(stale)).url.path == path
    form = hidden(stale.text) | {"action": "approve", "value:text": "Meine <b>Fassung"}
    for client, status in ((admin.client(), 401), (admin.session("viewer"), 403), (admin.session(), 403)):
        refused = client.post(path, data=form)
        assert refused.status_code == status and "Meine &lt;b&gt;Fassung" in refused.text
    assert "Fassung" not in editor.post(path, data=form, headers={"Sec-Fetch-Site": "cross-site"}).text
    assert editor.get(other_language(editor.submit("/account/tokens"))).url.path == "/account"
    assert editor.get("/logout").url.path == "/"


def test_deciding_the_last_page_leads_to_those_that_still_wait(ws, admin):
    shop(ws, 2)
    editor, api = admin.start().session(), admin.api()
    last, after = api.get(f"/api/items/{admin.ids()[1]}").json(), api.get("/api/items?limit=1").json()["next"] - 1
    form = {"action": "reject", "back": f"/review?after={after}", f"seen:{last['id']}": last["seen"]}
    page = editor.submit("/review", **form).text
    assert "Rejected: 1" in page and "Neu im Laden: Faust" in page


def test_a_number_with_three_decimals_is_taken_as_it_is_shown(ws, campus, admin):
    campus.answers = {"share": (1.125, "nicht auf der Seite")}
    campus.playbook('share: {ask: "Wie viel?", type: number}')
    editor, api, path = admin.start().session(), admin.api(), f"/items/{admin.ids()[0]}"
    suggested = re.search(r'data-fill="fields.share" value="(.*?)"', editor.get(f"/language/de?next={path}").text)[1]
    assert suggested == "1,1250"
    send(editor, path, "save", **{"value:fields.share": suggested})
    assert ws.item()["fields"]["share"]["value"] == 1.125
    assert "· Share<" in send(editor, path, "save", seen="old", **{"value:fields.share": "2"}).text
    for number in (-12.375, 0.125, 0.00001, 1234.567):
        decision = {"action": "save", "seen": api.get(f"/api{path}").json()["seen"]}
        saved = api.post(f"/api{path}/decision", json=decision | {"changes": {"fields.share": number}})
        assert saved.json()["editable"]["fields.share"] == number
