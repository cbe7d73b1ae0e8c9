"""Which records are taken, and what happens when they change or vanish."""

import json

import pytest

from tests.support.shop import BY_RULE, GENERATE, automatic, books, shop

PRICED = ('generate: {template: "{{ source.title }} für {{ source.price }} €"}', "check", "approve", "publish")


def test_the_backlog_is_twenty_and_refills(ws):
    shop(ws, 25).run()
    assert len(ws.files("pending")) == 20
    ws.move(ws.files("pending")[0], "rejected")
    ws.run()
    assert (len(ws.files("pending")), len(ws.items())) == (20, 21)


def test_every_and_take_pace_the_readings_and_missed_ones_happen_once(ws):
    counts = []
    shop(ws, 20, keys='every: "0 7 * * *"\ntake: 2')
    for moment in ("05-10T12:00", "05-11T06:59", "05-11T07:00", "05-11T07:01", "05-20T12:00", "05-20T12:01"):
        ws.set_time(f"2027-{moment}+02:00")
        ws.run()
        counts.append(len(ws.items()))
    assert counts == [2, 2, 4, 4, 6, 6]


def test_where_counts_cells_as_numbers_and_a_bad_one_fails_alone(ws):
    shop(ws, source='{file: stock.csv, key: id, where: "source.bestand_stueck > 0"}')
    ws.write("stock.csv", "id;Title;Bestand (Stück)\n007;Faust;10\n2;Lenz;0\n3;Undine;viele\n4;Immensee;1,5\n")
    assert ws.run() == 1
    assert [item["source_id"] for item in ws.items()] == ["007", "4"]
    assert "'viele' is used as a number" in ws.status()["notices"][0]


def test_random_order_takes_each_record_once(ws):
    shop(ws, 40, keys="order: random", steps=automatic()).run()
    keys = [int(item["source_id"]) for item in ws.items()]
    assert keys != sorted(keys) == list(range(1, 41))


def test_a_record_returns_only_after_again(ws):
    ws.set_time("2027-01-01T10:00")
    shop(ws, keys="again: 30d", steps=automatic())
    counts = []
    for days in (0, 29, 1, 1, 29):
        ws.pass_time(days=days)
        assert ws.run() == 0
        counts.append(len(ws.published()))
    assert counts == [1, 1, 2, 2, 3]


def test_one_item_for_each_enabled_platform_with_its_own_options(ws):
    top = "  second: {adapter: folder}\n  off: {adapter: folder, enabled: false}"
    shop(
        ws,
        steps=(f"{GENERATE}\n        for: {{second: {{template: 'Kurz: {{{{ source.title }}}}'}}}}", *automatic()[1:]),
    )
    ws.change("outbox: {adapter: folder}", f"outbox: {{adapter: folder}}\n{top}")
    ws.change("[outbox]", "[outbox, second, off]")
    ws.run()
    assert (ws.published(), ws.published("second"), len(ws.items())) == (["Neu im Laden: Faust"], ["Kurz: Faust"], 2)


def test_an_approved_item_says_that_its_platform_is_disabled(ws):
    shop(ws).run()
    ws.approve_all()
    ws.change("adapter: folder", "adapter: folder, enabled: false")
    ws.run()
    assert ws.published() == []
    assert "outbox is disabled" in ws.status()["waiting"][0]["reason"]


def test_filter_rejects_with_a_reason_until_its_column_changes(ws):
    step = 'filter: {require: "source.price < 20", reason: "{{ source.price }} is too much"}'
    step += '\n        when: "source.id == 1"'
    shop(ws, 2, steps=(step, *automatic()), price="25,00").run()
    assert [(item["status"], item["reason"]) for item in ws.items()] == [
        ("rejected", "25,00 is too much"),
        ("published", None),
    ]
    books(ws, 2, price="19,99")
    ws.run()
    assert ws.statuses() == ["published", "published"]


def test_a_used_column_that_changes_voids_the_approval(ws):
    shop(ws, steps=PRICED, price="9,00", stock=3).run()
    ws.approve_all()
    books(ws, price="12,00", stock=3)
    ws.run()
    assert ws.published() == []
    assert ws.file("pending").read_text().endswith("Faust für 12,00 €\n")


def test_an_unused_column_changes_nothing(ws):
    shop(ws, steps=PRICED, price="9,00", stock=3).run()
    before = ws.file("pending").read_text()
    books(ws, price="9,00", stock=2)
    ws.run()
    assert ws.file("pending").read_text() == before


def test_an_edited_draft_whose_column_changes_goes_to_attention(ws):
    shop(ws, steps=PRICED, price="9,00").run()
    ws.change("Faust für", "Nur", ws.file("pending"))
    books(ws, price="12,00")
    assert ws.run() == 1
    assert "price was '9,00' and is '12,00'" in ws.item()["reason"]
    ws.change("Nur 9,00", "Nur 12,00", ws.file("attention"))
    ws.move(ws.file("attention"), "approved")
    ws.run()
    assert ws.published() == ["Nur 12,00 €"]


def test_a_sent_post_is_not_redone_when_its_record_changes(ws):
    shop(ws, steps=automatic()).run()
    books(ws, title="Faust. Eine Tragödie")
    ws.run()
    assert (ws.published(), len(ws.items())) == (["Neu im Laden: Faust"], 1)


def test_a_vanished_record_holds_its_post_after_the_grace_period(ws):
    ws.set_time("2027-05-10T08:00")
    records = books(shop(ws, 2), 2)
    ws.run()
    ws.approve_all()
    ws.write("books.json", json.dumps(records[1:]))
    ws.run()
    assert ws.statuses() == ["approved", "published"]
    ws.pass_time(minutes=15)
    assert ws.run() == 1
    assert "no longer in the source" in ws.item(status="blocked")["reason"]
    books(ws, 2)
    ws.run()
    assert (ws.statuses(), len(ws.files("pending"))) == (["checked", "published"], 1)


def test_a_record_that_is_back_in_time_keeps_its_approval(ws):
    shop(ws).run()
    ws.approve_all()
    ws.write("books.json", "[]")
    ws.run()
    books(ws)
    ws.run()
    assert ws.statuses() == ["published"]


def test_a_bad_record_fails_alone_and_is_redone_once_mended(ws):
    records = books(shop(ws, steps=PRICED), 2, price=5)
    del records[0]["price"]
    ws.write("books.json", json.dumps(records))
    assert ws.run() == 1
    assert ws.statuses() == ["failed", "checked"]
    assert "The record has no 'price'" in ws.items()[0]["reason"]
    books(ws, 2, price=5)
    assert ws.run() == 0
    assert len(ws.files("pending")) == 2


def test_a_gate_that_fails_everything_stops_the_intake_until_the_playbook_changes(ws):
    shop(ws, 60, keys="backlog: 3", steps=(GENERATE, "check: {forbidden: [Laden]}", BY_RULE, "publish")).run()
    assert 5 <= len(ws.items()) <= 8
    assert "takes no more records" in ws.status()["notices"][0]
    taken = len(ws.items())
    ws.run()
    assert (len(ws.items()), len(ws.status()["notices"])) == (taken, 1)
    ws.change("Neu im Laden", "Neu")
    ws.run()
    assert (len(ws.items()), ws.status()["notices"]) == (60, [])


@pytest.mark.parametrize(
    "title", ["{{ 7 * 7 }} {% raw %}", "1) Faust (Teil I) [neu] a_b @home #Buch", "${HOME}", "a: b\n---\nc"]
)
def test_a_record_stays_text(ws, title):
    shop(ws, title=title).run()
    assert ws.item()["text"] == f"Neu im Laden: {title}"
    ws.change("status: ", "status:  ", next(ws.queue.glob("*/*.md")))
    ws.run()
    assert ws.item()["revision"] == 1


@pytest.mark.parametrize("cover", ["../secret.png", "/etc/hostname", "link.png"])
def test_a_path_from_a_record_stays_inside_its_folder(ws, cover):
    shop(ws, source="{file: data/books.json}", steps=('generate: {template: x, image: "{{ source.cover }}"}', "check"))
    ws.write("data/books.json", json.dumps([{"id": 1, "cover": cover}]))
    (ws.root / "data" / "link.png").symlink_to(ws.write("secret.png", b"x"))
    ws.run()
    assert "outside the source's folder" in ws.item(status="failed")["reason"]


def test_a_person_overrules_only_the_filter_whose_reason_they_saw(ws):
    filters = [f'filter: {{reject: "true", reason: {word}}}\n        id: {word}' for word in ("dear", "sold")]
    shop(ws, steps=(*filters, *automatic())).run()
    ws.move(ws.file("rejected"), "approved")
    ws.run()
    assert ws.item(status="rejected")["reason"] == "sold"
