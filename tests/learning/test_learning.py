"""`extract: {learn: true}` on a catalogue: what it saves, and that it notices when it is wrong."""

import json
import random
from functools import partial

import pytest

from tests.support.catalogue import FIELDS, labelled, mixed_up, redesigned, unlabelled


def extractors(item):
    return {name: field["extractor"] for name, field in item["fields"].items()}


def correct(catalogue, number, old, new):
    """Reopen a profile, replace a value in its file, and approve it."""
    ws = catalogue.ws
    ws.move(catalogue.file(number, "done"), "pending")
    ws.run()
    path = catalogue.file(number, "pending")
    ws.change(old, new, path)
    ws.move(path, "approved")


def located(catalogue, name):
    return [number for number, item in catalogue.items().items() if item["fields"][name]["extractor"] == "locator"]


def test_most_pages_need_no_model_and_every_value_has_its_quote(catalogue):
    catalogue.add(40)
    calls = catalogue.run()
    assert len(calls) <= 10
    assert catalogue.published() == {one["number"]: {name: one[name] for name in FIELDS} for one in catalogue.books}
    number = located(catalogue, "author")[0]
    item, book = catalogue.items()[number], catalogue.books[number]
    assert extractors(item) == dict.fromkeys(FIELDS, "locator")
    assert item["fields"]["author"]["quote"] == f"Autor: {book['author']}"
    assert item["fields"]["author"]["url"] == item["source_url"]
    assert extractors(catalogue.items()[calls[0][1]]) == dict.fromkeys(FIELDS, "model")


def test_locators_survive_a_restart_and_a_renamed_pipeline(catalogue):
    catalogue.add(12)
    catalogue.run()
    catalogue.ws.change("  books:", "  titles:")
    catalogue.add(2)
    assert catalogue.run() == []
    assert len(catalogue.published()) == 14


def test_the_last_values_are_audited_when_a_day_has_passed(catalogue):
    catalogue.add(18)
    catalogue.run()
    catalogue.ws.pass_time(days=2)
    catalogue.run()
    catalogue.add(2)
    assert catalogue.run() == []
    catalogue.ws.pass_time(days=2)
    assert catalogue.run() == [("extract", 19, *FIELDS)]
    assert catalogue.run() == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (labelled, partial(labelled, swapped=True)),
        (labelled, redesigned),
        (unlabelled, partial(unlabelled, swapped=True)),
        (labelled, mixed_up),
    ],
    ids=["labelled rows swap", "redesign", "unlabelled rows swap", "values swap under their labels"],
)
def test_no_wrong_value_stays_published_when_the_site_changes(catalogue, before, after):
    catalogue.add(22, before)
    catalogue.run()
    catalogue.add(12, after)
    catalogue.run()
    assert catalogue.wrong() == []
    assert len(catalogue.published()) + len(catalogue.ws.files("pending")) >= 34
    assert all(len(values) == len(FIELDS) for number, values in catalogue.published().items() if number < 22)


def test_a_redesign_at_a_refresh_changes_no_value(catalogue):
    catalogue.add(25)
    catalogue.run()
    before = catalogue.published()
    catalogue.web.pages |= {f"/b/{one['number']}": redesigned(one) for one in catalogue.books}
    catalogue.ws.pass_time(days=31)
    assert len(catalogue.run()) <= 14
    assert catalogue.published() == before
    assert catalogue.ws.files("pending") == []


def test_a_mismatch_is_a_doubt_that_shows_both_values(catalogue):
    catalogue.add(10)
    catalogue.run()
    catalogue.answer = lambda name, one, prompt: one["translator" if name == "author" else name]
    catalogue.add(6)
    catalogue.run()
    doubts = [doubt for item in catalogue.items().values() for doubt in item["doubts"]]
    assert {doubt["reason_code"] for doubt in doubts} == {"learning.disputed"}
    assert doubts[0]["suggestion"] != doubts[0]["value"]


def test_a_slip_that_the_model_takes_back_costs_one_request(catalogue):
    catalogue.add(10)
    catalogue.run()
    catalogue.answer = lambda name, one, prompt: one[
        "translator" if name == "author" and "Look again" not in prompt and len(catalogue.calls) == 1 else name
    ]
    catalogue.add(25)
    calls = catalogue.run()
    assert [call[2:] for call in calls].count(("author",)) == 1
    assert len(calls) <= 5
    assert catalogue.wrong() == []
    assert len(catalogue.published()) == 35


def test_a_model_that_errs_in_a_tenth_of_its_answers_is_outdone(catalogue):
    def answer(name, one, prompt):
        other = {"author": "translator", "translator": "author"}.get(name)
        if random.Random(f"{name}{one['number']}").random() >= 0.1:
            return one[name]
        return one[other] if other else (None, None)

    catalogue.answer = answer
    catalogue.add(60)
    catalogue.run()
    own = [
        (one, name)
        for one in catalogue.books
        for name in ("author", "translator")
        if answer(name, one, "") != one[name]
    ]
    assert len(catalogue.wrong()) < len(own)


def test_a_model_that_words_values_differently_is_still_learnt_from(catalogue):
    def answer(name, one, prompt):
        if name in ("author", "translator"):
            return ", ".join(reversed(one[name].split())), one[name]
        return (one[name].upper(), one[name]) if name == "title" else one[name]

    catalogue.answer = answer
    catalogue.add(30)
    assert len(catalogue.run()) <= 10
    number = located(catalogue, "author")[0]
    assert catalogue.published()[number]["author"] == catalogue.books[number]["author"]


def test_a_missing_row_has_the_model_asked_and_takes_nothing_from_the_next(catalogue):
    def layout(one):
        if one["number"] >= 10 and one["number"] % 2:
            row, one["author"] = f"<dt>Autor:</dt><dd>{one['author']}</dd>", None
            return labelled(one).replace(
                "<dt>Autor:</dt><dd>None</dd>", "" if one["number"] % 4 == 1 else row[:19] + "</dd>"
            )
        return labelled(one)

    catalogue.add(10, layout)
    catalogue.run()
    catalogue.add(16, layout)
    catalogue.run()
    assert catalogue.wrong() == []
    assert sum("author" in values for values in catalogue.published().values()) == 18


def test_a_correction_retires_the_locator_and_has_its_latest_values_asked_again(catalogue):
    catalogue.add(14)
    catalogue.run()
    number = located(catalogue, "author")[-1]
    book = catalogue.books[number]
    correct(catalogue, number, f"author: {book['author']}", "author: Ida Jung")
    calls = catalogue.run()
    assert calls
    assert {call[2:] for call in calls} == {("author",)}
    assert catalogue.items()[number]["fields"]["author"]["extractor"] == "person"
    assert catalogue.ws.files("pending") == []
    catalogue.add(1)
    assert catalogue.run()[0][1:3] == (14, "author")


def test_corrections_teach_a_place_that_the_model_keeps_missing(catalogue):
    catalogue.answer = lambda name, one, prompt: one["translator" if name == "author" else name]
    catalogue.add(6)
    catalogue.run()
    for book in catalogue.books[:2]:
        correct(catalogue, book["number"], f"author: {book['translator']}", f"author: {book['author']}")
        catalogue.run()
    catalogue.add(20)
    catalogue.run()
    assert [wrong for wrong in catalogue.wrong() if wrong[0] >= 6] == []
    assert len(catalogue.published()) == 26


def test_a_changed_question_forgets_only_its_own_locators(catalogue):
    catalogue.add(10)
    catalogue.run()
    catalogue.ws.change("Wer hat es geschrieben?", "Von wem ist es?")
    catalogue.add(1)
    assert catalogue.run() == [("extract", 10, "author")]


def test_composed_fields_are_always_asked(catalogue):
    catalogue.playbook(fields=FIELDS | {"summary": '{ask: "Worum geht es?", verbatim: false, trust: model}'})
    catalogue.add(16)
    calls = catalogue.run()
    assert {call[1] for call in calls if "summary" in call} == set(range(16))
    assert sum(call[2:] == ("summary",) for call in calls) >= 8


def test_validate_stops_asking_about_a_confirmed_locator_but_not_about_a_doubted_one(catalogue):
    catalogue.playbook("validate")
    catalogue.score = lambda name, one: 0.2 if name == "translator" else 0.95
    catalogue.add(20)
    asked = [call[2:] for call in catalogue.run() if call[0] == "validate"]
    assert sum("translator" in names for names in asked) >= 20
    assert sum("author" in names for names in asked) <= 10


def test_the_command_shows_the_locators_and_forgets_them(catalogue):
    ws = catalogue.ws
    catalogue.add(12)
    catalogue.run()
    assert 'beside the label "autor"' in ws.cli("layouts").stdout
    assert "Did you mean" in ws.cli("layouts", "--forget", "--field", "autor").stderr
    (layout,) = json.loads(ws.cli("layouts", "--forget", "--field", "author", "--json").stdout or "[]") or [None]
    assert layout is None
    catalogue.run()
    catalogue.add(1)
    assert ("extract", 12, "author") in catalogue.run()


def test_plan_suggests_learning_and_counts_what_it_saves(catalogue):
    ws = catalogue.ws
    catalogue.playbook(learn="false")
    catalogue.add(10)
    catalogue.run()
    assert "learn" not in ws.cli("plan").stdout
    catalogue.add(200)
    assert "With `learn: true`, 'extract' would save about 184 model calls" in ws.cli("plan").stdout
    catalogue.playbook(learn="true")
    plan = json.loads(ws.cli("plan", "--json").stdout)
    assert plan["pipelines"][0]["savings"] == [
        {"step": "extract", "calls": 175, "is_enabled": True, "option": "learn: true"}
    ]
    assert plan["pipelines"][0]["stale"] == []


def test_plan_suggests_nothing_for_values_in_running_text(catalogue):
    def prose(one):
        words = random.Random(one["number"]).sample(["gestern", "neulich", "dann", "wohl", "gern", "kaum", "auch"], 4)
        text = (
            f"Es hat {words[0]} {one['author']} {words[1]} geschrieben, {words[2]} mit {one['translator']} {words[3]}."
        )
        return labelled(one | {"author": "-", "translator": "-"}).replace("</dl>", f"</dl><p>{text}</p>")

    catalogue.playbook(learn="false")
    catalogue.add(10, prose)
    catalogue.run()
    catalogue.add(200, prose)
    assert "learn" not in catalogue.ws.cli("plan").stdout
