"""Odd records and files on their way to a post."""

import os

import pytest

from tests.support.shop import BY_RULE, automatic, picture, shop

NOTES = ('generate: {template: "{{ source.title }}: {{ source.text }}"}', "check", BY_RULE, "publish")


def notes(ws, **texts):
    for path in ws.root.glob("notes/*"):
        path.unlink()
    for name, text in texts.items():
        ws.write(f"notes/{name}.md", text)
    return shop(ws, source="{folder: notes}", steps=NOTES)


@pytest.mark.parametrize("odd", [r'"\ud800": 1', r'"more": {"\ud800": ["\udc00"]}'])
def test_half_a_character_in_a_name_stops_nothing(ws, odd):
    shop(ws, steps=automatic()).write("books.json", f'[{{"id": 1, "title": "Faust", {odd}}}]')
    assert (ws.run(), ws.published()) == (0, ["Neu im Laden: Faust"])


def test_a_file_name_in_an_old_encoding_fails_alone(ws):
    notes(ws, a="Lesung").write(os.fsdecode(b"notes/gr\xfc\xdfe.md"), "Hallo")
    assert (ws.run(), ws.published()) == (1, ["a: Lesung"])
    assert "Rename it" in str(ws.status()["notices"])


def test_a_note_that_is_marked_as_a_draft_in_any_way_stays_back(ws):
    marks = ["draft: yes", 'draft: "true"', "Draft: ja", "published: false", "draft: no", "published: 2027-05-11"]
    notes(ws, **{f"n{n}": f"---\n{mark}\n---\nText {n}" for n, mark in enumerate(marks)}).run()
    assert ws.published() == ["n4: Text 4", "n5: Text 5"]


def test_renumbered_notes_are_not_posted_again(ws):
    notes(ws, n1="Mai", n2="Juni").run()
    notes(ws, n1="April", n2="Mai", n3="Juni").run()
    notes(ws, n1="Mai", n2="Juni").run()
    notes(ws, n1="Mai, berichtigt", n2="Juni").run()
    assert ws.published() == ["n1: Mai", "n2: Juni", "n1: April"]


def test_another_list_in_the_playbook_may_use_the_same_ids(ws):
    shop(ws, steps=automatic(), source="{records: [{id: 1, title: Advent}]}").run()
    ws.change("  books:", "  advent:")
    ws.run()
    assert len(ws.items()) == 1
    ws.change("  advent:", "  easter:")
    ws.change("Advent", "Ostern")
    ws.run()
    assert ws.published() == ["Neu im Laden: Advent", "Neu im Laden: Ostern"]


def test_a_list_in_the_playbook_keeps_its_key_when_it_gains_ids(ws):
    shop(ws, steps=automatic(), source='{records: [{url: "https://shop.example/1", title: Faust}]}').run()
    ws.change("title: Faust", "id: 1, title: Faust I")
    ws.run()
    assert ws.statuses() == ["published"]


@pytest.mark.parametrize(
    "offer", ["Lass mich wissen, wenn du Änderungen möchtest!", "Sag Bescheid, wenn es kürzer soll."]
)
def test_a_closing_offer_of_the_model_does_not_go_out(ws, llm, offer):
    llm.reply = f"Faust ist wieder lieferbar.\n\n{offer}"
    ws.write("prompts/intro_v1.txt", "Stelle {{ source.title }} vor.")
    steps = ("generate: {prompt: intro_v1}", "check", BY_RULE, "publish")
    shop(ws, top=f'model: {{name: small, base_url: "{llm.url}"}}', steps=steps).run()
    assert ws.statuses() == ["quality_failed"]


def test_a_heading_may_have_a_no_break_space(ws):
    notes(ws, a="#\u00a0Lesung\n\nIm Mai").run()
    assert ws.published() == ["Lesung: Im Mai"]


@pytest.mark.parametrize("answer", ["Ein Cover, gratis", "Gerne! Hier ist dein Text: Ein Cover"])
def test_the_alt_text_is_checked_too(ws, llm, answer):
    llm.reply = answer
    ws.write("cover.png", picture())
    ws.write("prompts/alt_v1.txt", "Beschreibe {{ source.title }}.")
    steps = (
        "ask: {prompt: alt_v1, name: caption}",
        'generate: {template: Neu im Laden, image: cover.png, alt: "{{ caption }}"}',
        *("check: {forbidden: [gratis]}", BY_RULE, "publish"),
    )
    shop(ws, top=f'model: {{name: small, base_url: "{llm.url}"}}', steps=steps).run()
    assert ws.statuses() == ["quality_failed"]
