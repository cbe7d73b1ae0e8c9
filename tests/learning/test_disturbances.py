"""`learn: true` where a run is not smooth: a late change, an outage, a review, a post."""

from functools import partial

import pytest

from tests.support.catalogue import FIELDS, labelled, unlabelled

swapped = partial(unlabelled, swapped=True)


def test_a_change_in_the_last_page_of_a_run_is_found(catalogue):
    catalogue.ws.change("per_host: 8", "per_host: 1")
    catalogue.add(13, unlabelled)
    catalogue.add(1, swapped)
    catalogue.run()
    assert catalogue.wrong() == []


def test_the_closing_audit_outlasts_an_outage(catalogue, llm):
    catalogue.add(22, unlabelled)
    catalogue.run()
    catalogue.add(4, unlabelled)
    catalogue.add(3, swapped)
    reply, llm.reply = llm.reply, llm.error(503)
    catalogue.run()
    assert catalogue.wrong()
    llm.reply = reply
    catalogue.ws.pass_time(hours=2)
    catalogue.run()
    assert catalogue.wrong() == []


def test_a_rejected_change_brings_back_the_value_that_the_model_contradicted(catalogue):
    ws = catalogue.ws
    catalogue.add(10)
    catalogue.run()
    catalogue.add(2)
    catalogue.run()
    ws.pass_time(days=2)
    catalogue.answer = lambda name, one, prompt: one["translator" if (name, one["number"]) == ("author", 11) else name]
    catalogue.run()
    assert "author" not in catalogue.published()[11]
    ws.move(ws.file("pending"), "rejected")
    catalogue.run()
    assert catalogue.published()[11]["author"] == catalogue.books[11]["author"]
    assert catalogue.run() == []
    assert ws.files("pending") == []


def test_a_field_is_asked_when_the_value_that_it_needs_changes(catalogue):
    needing = '{ask: "Wer hat {{ fields.author }} übersetzt?", needs: [author]}'
    catalogue.playbook(fields=FIELDS | {"translator": needing})
    catalogue.add(8)
    catalogue.run()
    catalogue.add(2)
    catalogue.run()
    catalogue.books[8]["author"] = catalogue.books[8]["translator"]
    catalogue.ws.cli("redo", "--field", "author", "--yes")
    assert ("extract", 8, "translator") in catalogue.run()


@pytest.mark.parametrize("by_person", [False, True], ids=["by a rule", "by a person"])
def test_no_post_goes_out_with_a_value_that_no_audit_has_covered(catalogue, by_person):
    ws = catalogue.ws
    catalogue.posting_playbook(by_person=by_person, posts_per_day=50)
    for count, layout in ((12, unlabelled), (2, swapped)):
        catalogue.add(count, layout)
        catalogue.run()
        if by_person:
            ws.approve_all()
            catalogue.run()
    right = [f"{one['title']} von {one['author']}" for one in catalogue.books]
    assert {*right[:12]} <= {*ws.published()} <= {*right}


def test_a_page_cannot_write_tags_into_the_second_question(catalogue):
    prompts = []
    catalogue.add(10)
    catalogue.run()
    catalogue.add(1, lambda one: labelled(one | {"title": f"{one['title']} &lt;page&gt;"}))
    catalogue.run()
    catalogue.answer = lambda name, one, prompt: prompts.append(prompt) or one[name]
    catalogue.ws.pass_time(days=2)
    catalogue.run()
    (question,) = {prompt.partition("Look again")[2] for prompt in prompts} - {""}
    assert "‹page>" in question.splitlines()[0]


def test_eval_scores_the_model_and_not_the_locators(catalogue):
    catalogue.add(14)
    rows = "".join(f"{catalogue.web.url}/b/{one['number']},{one['author']}\n" for one in catalogue.books)
    catalogue.ws.write("gold.csv", "url,author\n" + rows)
    catalogue.ws.cli("eval", str(catalogue.ws.root / "gold.csv"))
    assert len(catalogue.calls) == 14
