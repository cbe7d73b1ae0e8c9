from tests.support.shop import automatic, shop


def test_a_record_under_another_key_is_not_posted_again(ws):
    shop(ws, steps=automatic()).run()
    ws.change("key: id", "key: [id, title]")
    ws.change("Neu im", "Wieder im")
    ws.run()
    assert (ws.statuses(), ws.published()) == (["published", "blocked"], ["Neu im Laden: Faust"])
