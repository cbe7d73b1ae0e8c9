import pytest

from engine.authoring.redo import redo
from engine.base.errors import BadInput
from engine.review.queue import Queue
from tests.support.shop import GENERATE, automatic, shop


def test_an_edited_question_redoes_its_field_and_dependants_and_fetches_nothing(mapped, author):
    mapped.ws.change("Wie hoch ist die Förderung?", "Wie viele Euro?")
    mapped.answers["funding"] = (2026, "am 1. März 2026")
    assert mapped.ws.run() == 0
    assert mapped.calls == []
    said = author("redo", "--yes")
    assert "why: extract: fields.funding.ask changed" in said
    assert "fields of extract: funding, funder" in said
    assert "no fetch" in said
    assert mapped.calls == []
    assert mapped.public()["funding"] == 250000
    mapped.ws.run()
    assert mapped.calls == [("extract", "funding"), ("extract", "funder"), ("validate", "funding", "funder")]
    assert mapped.web.requests == []
    assert mapped.public()["funding"] == 2026
    assert "nothing to redo" in author("redo")


def test_one_field_is_asked_again_though_nothing_changed(mapped, author):
    author("redo", "--field", "title", "--yes")
    mapped.ws.run()
    assert mapped.calls == [("extract", "title")]
    assert mapped.web.requests == []


@pytest.mark.parametrize(
    ("step", "purposes", "fetched"),
    [("validate", ["validate"], []), ("extract", ["extract"] * 2, []), ("crawl", [], ["/p"])],
)
def test_one_step_is_done_anew_and_later_ones_only_for_what_changes(mapped, author, step, purposes, fetched):
    author("redo", "--step", step, "--yes")
    mapped.ws.run()
    assert [call[0] for call in mapped.calls] == purposes
    assert mapped.web.paths() == fetched
    assert mapped.ws.statuses() == ["approved"]


def test_a_whole_item_is_redone_and_keeps_a_persons_correction(mapped, author):
    ws = mapped.ws
    ws.move(ws.file("done"), "pending")
    ws.run()
    mapped.review(("BMXY", "Bund"))
    author("redo", "--item", ws.item()["id"], "--yes")
    ws.run()
    assert [call[0] for call in mapped.calls] == ["extract", "extract", "validate"]
    assert mapped.web.paths() == ["/p"]
    assert (ws.statuses(), mapped.public()["funder"]) == (["approved"], "Bund")


def test_sent_edited_and_approved_posts_are_left_alone(ws, writing, llm, author):
    writing(4, limit=1).run()
    sent, approved, edited, _ = ws.files("pending")
    ws.move(sent, "approved")
    ws.run()
    # The engine has seen neither of these.
    ws.move(approved, "approved")
    ws.change("Lest", "Von Hand:", edited)
    before = [item["text"] for item in ws.items()]
    ws.write("prompts/post_v1.txt", "Kauft {{ source.title }}!")
    said = author("redo", "--yes")
    assert "generate: prompts/post_v1.txt changed" in said
    assert "since a person edited its text" in said
    assert "since a person approved it" in said
    ws.run()
    texts = [item["text"] for item in ws.items()]
    assert texts[:3] == [*before[:2], before[2].replace("Lest", "Von Hand:")]
    assert texts[3].startswith("Kauft")
    assert (len(llm.requests), len(ws.published())) == (5, 1)
    for item, why in ((ws.items()[0], "it went out"), (ws.items()[2], "edited its text")):
        assert why in author("redo", "--item", item["id"], "--step", "generate", "--yes", status=2)


def test_an_approved_post_that_is_named_needs_a_new_approval(ws, writing, author):
    writing(limit=0).run()
    ws.approve_all()
    ws.run()
    author("redo", "--item", ws.item()["id"], "--yes")
    ws.change("max_posts_per_day: 0", "max_posts_per_day: 1")
    ws.run()
    assert "Fassung II." in ws.file("pending").read_text()
    assert ws.published() == []


def test_an_edit_made_while_the_question_stands_is_kept(ws, writing):
    writing().run()
    ws.change("Lest", "Von Hand:", ws.file("pending"))
    with ws.open() as ctx, pytest.raises(BadInput, match="a person edited its text"):
        redo(Queue(ctx), ws.file("pending").stem, "generate", "web")
    assert ws.item()["text"].startswith("Von Hand:")


def test_failed_items_go_on_from_where_they_failed(ws, author):
    shop(ws, 2, steps=(GENERATE, "check: {forbidden: [Faust]}", "approve", "publish")).run()
    ws.change("[Faust]", "[gratis]")
    assert "1 item to redo from 'check'" in author("redo", "--failed", "--yes")
    ws.run()
    assert ws.statuses() == ["checked", "checked"]


def test_a_dead_link_is_tried_again_with_the_failed_items(campus, author):
    page = campus.web.pages.pop("/p")
    ws = campus.playbook("title: {select: h1}")
    assert ws.run() == 1
    campus.web.pages["/p"] = page
    assert "1 item to redo from 'crawl'" in author("redo", "--failed", "--yes")
    assert ws.run() == 0
    assert ws.statuses() == ["approved"]


def test_a_failed_send_is_not_tried_again(ws, author):
    shop(ws, steps=automatic(), top="retry: {max_attempts_per_post: 1}")
    ws.write("storage/published", "a file where the folder should be")
    assert ws.run() == 1
    assert "left alone, since 'publish' is an outward step" in author("redo", "--failed", "--yes")
    (ws.storage / "published").unlink()
    author("redo", "--item", ws.item()["id"], "--step", "check", "--yes")
    ws.run()
    assert ws.files("pending")
    assert ws.published() == []


def test_an_edited_filter_looks_again_at_what_it_rejected_but_not_at_what_a_person_did(ws, author):
    shop(ws, 2, steps=("filter: source.id > 1", GENERATE, "check", "approve", "publish")).run()
    ws.move(ws.file("pending"), "rejected")
    ws.change("id > 1", "id > 0")
    author("redo", "--step", "filter", "--yes")
    ws.run()
    assert ws.statuses() == ["checked", "rejected"]


def test_it_asks_first(ws, author):
    shop(ws).run()
    ws.change("Neu im Laden", "Frisch")
    assert "Nothing was marked" in author("redo", answer="n\n")
    assert "--yes" in author("redo", status=2)
    ws.run()
    assert ws.item()["text"] == "Neu im Laden: Faust"
    assert "Marked 1 item" in author("redo", answer="y\n")
    ws.run()
    assert ws.item()["text"] == "Frisch: Faust"


def test_run_mentions_stale_work_in_one_line(ws, author):
    shop(ws, 2)
    assert "redo" not in author("run", "--once").replace(str(ws.root), "")
    ws.change("Neu im Laden", "Frisch")
    assert author("run", "--once").count("2 items were made before your last edits") == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--step", "generat"), "Did you mean 'generate'?"),
        (("--step", "publish"), "never redone"),
        (("--field", "title"), "Unknown field"),
        (("--item", "post_1"), "no item post_1"),
        (("--pipeline", "book"), "Did you mean 'books'?"),
    ],
)
def test_a_wrong_name_is_refused(ws, author, options, message):
    shop(ws)
    assert message in author("redo", *options, status=2)
