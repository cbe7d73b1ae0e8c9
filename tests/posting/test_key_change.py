from tests.support.shop import automatic, books, shop
from tests.support.workspace import Workspace


def test_items_follow_their_records_to_another_key(ws):
    shop(ws, 2, stock=3).run()
    ws.move(ws.files("pending")[0], "approved")
    ws.run()
    books(ws, 3, stock=2)
    ws.change("key: id", "key: [id, title]")
    ws.change("Neu im", "Wieder im")
    ws.run()
    assert [(item["source_id"], item["status"]) for item in ws.items()] == [
        ("1 | Faust", "published"),
        ("2 | Woyzeck", "checked"),
        ("3 | Effi Briest", "checked"),
    ]
    assert "record: 2 | Woyzeck" in ws.files("pending")[0].read_text()


def test_another_playbook_with_another_key_does_not_post_the_record_again(ws):
    shop(ws, steps=automatic()).run()
    text = ws.path.read_text().replace("key: id", "key: title").replace("Neu im", "Wieder im")
    other = Workspace(ws.root, "other").playbook(text)
    other.run()
    assert (other.statuses(), ws.published()) == (["blocked"], ["Neu im Laden: Faust"])
