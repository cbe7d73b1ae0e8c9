"""Items that came to an end without a send, and whose records change afterwards."""

from tests.support.shop import BY_RULE, GENERATE, automatic, books, shop

IN_STOCK = (GENERATE, "check", BY_RULE, '{publish: , when: "source.stock > 0"}')
PRICED = ('generate: {template: "Nur {{ source.price }} Euro"}', "check", "approve", "publish")


def test_a_skipped_post_goes_out_once_its_condition_holds(ws):
    shop(ws, steps=IN_STOCK, stock=0).run()
    books(ws, stock=1)
    assert (ws.run(), ws.published()) == (0, ["Neu im Laden: Faust"])


def test_a_record_may_change_after_publish_was_added(ws):
    shop(ws, steps=automatic()[:-1]).run()
    shop(ws, steps=automatic(), title="Faust I").run()
    assert ws.published() == ["Neu im Laden: Faust I"]


def rejected_at_old_price(ws):
    shop(ws, steps=PRICED, price=1).run()
    ws.move(ws.file("pending"), "rejected")
    ws.run()
    books(ws, price=9)
    ws.run()
    return ws.file("rejected")


def test_taking_a_rejection_back_sends_no_old_values(ws):
    ws.move(rejected_at_old_price(ws), "approved")
    ws.run()
    assert (ws.published(), ws.item(status="checked")["text"]) == ([], "Nur 9 Euro")


def test_taking_a_rejection_back_keeps_an_edit_and_says_that_the_record_changed(ws):
    file = rejected_at_old_price(ws)
    ws.change("Nur", "Bloß", file)
    ws.move(file, "approved")
    ws.run()
    assert "record changed" in ws.item(status="blocked", text="Bloß 1 Euro")["reason"]
    ws.move(ws.file("attention"), "approved")
    ws.run()
    assert ws.published() == ["Bloß 1 Euro"]


def test_a_parked_post_is_drafted_again_when_its_record_changes(ws):
    shop(ws, steps=(*PRICED[:-1], "{publish: , id: old}"), price=1, limit=0).run()
    ws.approve_all()
    ws.run()
    shop(ws, steps=PRICED, price=9).run()
    assert (ws.published(), ws.item(status="checked")["text"]) == ([], "Nur 9 Euro")
