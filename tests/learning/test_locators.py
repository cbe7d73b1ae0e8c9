"""Which values locators can be learnt for, and where they must give none."""

import json

import pytest

from engine.mapping.fields import Field
from engine.mapping.learning.locator_set import LocatorSet
from engine.mapping.learning.locators import FieldReader
from engine.mapping.learning.outline import outline_of, outline_of_tree
from engine.services.crawler.markdown import from_html

NAMES = ["Ada Albers", "Ben Brandt", "Clara Conrad", "David Dietz", "Elif Engel", "Felix Falk"]


def reader(html, type):
    return FieldReader(outline_of(html), "https://uni.example/p/1", Field(ask="?", type=type), "de")


def learnt(page, value, type="text"):
    """Return a function that reads a page with what five pages have taught."""
    locators = LocatorSet()
    for number in range(5):
        locators.observe(value(number), reader(page(number), type))

    def read(html):
        reading = locators.locate(reader(html, type)).reading
        return reading and reading.value

    return read


def test_an_outline_made_during_the_conversion_is_that_of_the_stored_page_and_leaves_the_text_as_it_is():
    html = """<title>Projekt</title><nav><a href=/a>A</a><a href=/b>B</a></nav><script>let a</script>
              <p><b>Leitung:</b> Ada Albers <span hidden>alt</span><noscript>Ben Brandt</noscript></p>"""
    document = from_html(html, "https://uni.example/p/1", tree_reader=outline_of_tree)
    assert document.by_product == outline_of(html)
    assert document.by_product.texts == [" A", "B", " Leitung:", " Ada Albers"]
    assert document.text == from_html(html, "https://uni.example/p/1").text


@pytest.mark.parametrize(
    "template",
    [
        "<table><tr><th>Leitung</th><td>{}</td></tr><tr><th>Ort</th><td>Talheim</td></tr></table>",
        "<table><tr><td>Leitung</td><td><a href=x>{}</a></td></tr></table>",
        "<table><tr><th>Ort</th><th>Leitung</th></tr><tr><td>Talheim</td><td>{}</td></tr></table>",
        "<p>Ort: Talheim<br>Leitung: {}<br>Raum: A 1</p>",
        "<p><b>Ort:</b> Talheim | <b>Leitung:</b> {} | <b>Raum:</b> A 1</p>",
        "<h3>Leitung</h3><p>{}</p><h3>Ort</h3><p>Talheim</p>",
        '<div class="field-17"><div class="field__label">Leitung</div><div class="field__item">{}</div></div>',
        '<p class="byline">von {} (Talheim)</p>',
    ],
)
def test_a_name_is_learnt_in_the_usual_markups(template):
    read = learnt(lambda number: template.format(NAMES[number]), NAMES.__getitem__)
    assert read(template.format("Greta Graf")) == "Greta Graf"


@pytest.mark.parametrize(
    "later",
    [
        "<dl><dt>Leitung</dt><dd></dd><dt>Ort</dt><dd>Talheim</dd></dl>",
        "<dl><dt>Ort</dt><dd>Talheim</dd></dl>",
        "<dl><dt>Ort</dt><dd>Talheim</dd><dt>Leitung</dt><dd>Greta Graf</dd></dl>",
        "<dl><dt>Leitung</dt><dd>k. A.</dd><dt>Ort</dt><dd>Talheim</dd></dl>",
        "<dl><dt>Leitung</dt><dd>Greta Graf (bis 2024)</dd><dt>Ort</dt><dd>Talheim</dd></dl>",
        "<dl><dt>Leitung</dt><dd>Greta Graf<br>Hanna Haas</dd><dt>Ort</dt><dd>Talheim</dd></dl>",
    ],
    ids=["empty", "missing", "moved", "placeholder", "with a remark", "two names"],
)
def test_an_unusual_page_gives_no_value(later):
    template = "<dl><dt>Leitung</dt><dd>{}</dd><dt>Ort</dt><dd>Talheim</dd></dl>"
    assert learnt(lambda number: template.format(NAMES[number]), NAMES.__getitem__)(later) is None


def test_a_text_of_the_template_is_not_learnt():
    page = "<p>{} forscht an der Universität Talheim {}.</p><footer>Universität Talheim</footer>"
    read = learnt(lambda number: page.format(NAMES[number].split()[0], NAMES[number]), lambda _: "Universität Talheim")
    assert read("<p>Ein Projekt der Hochschule Seefeld.</p><footer>Universität Talheim</footer>") is None


def test_the_end_of_a_period_is_told_from_its_start():
    page = "<p>Laufzeit: 1.3.202{0} bis 28.2.203{0}</p>".format
    read = learnt(page, lambda number: f"203{number}-02-28", "date")
    assert read("<p>Laufzeit: 1. Mai 2027 bis 30. April 2029</p>") == "2029-04-30"
    assert read("<p>Laufzeit: seit 1. Mai 2027</p>") is None


def test_a_number_is_taken_only_among_the_same_words():
    read = learnt(
        lambda number: f"<p>Förderung: {number + 1}0.000 Euro</p>", lambda number: (number + 1) * 10_000, "integer"
    )
    assert read("<p>Förderung: 1.250.000 Euro</p>") == 1_250_000
    assert read("<p>Förderung: 80.000 Euro pro Jahr</p>") is None
    assert read("<p>Förderung: bis zu 80.000 Euro</p>") is None


def test_a_list_takes_every_entry():
    def page(names):
        return "<h3>Team</h3><ul class=team>" + "".join(f"<li>{name}</li>" for name in names) + "</ul>"

    read = learnt(lambda number: page(NAMES[number : number + 2]), lambda number: NAMES[number : number + 2], "list")
    assert read(page(NAMES)) == NAMES


def test_an_address_is_taken_from_its_link():
    page = '<p>Kontakt: <a href="mailto:{}?subject=Frage">Schreiben Sie uns</a></p>'.format
    read = learnt(lambda number: page(f"p{number}@uni.example"), lambda number: f"p{number}@uni.example", "email")
    assert read(page("neu@uni.example")) == "neu@uni.example"


def test_json_ld_that_disagrees_with_the_page_has_the_model_asked():
    def page(shown, described):
        data = json.dumps({"@type": "Book", "author": {"@type": "Person", "name": described}})
        return f'<script type="application/ld+json">{data}</script><p class="by">{shown}</p>'

    read = learnt(lambda number: page(NAMES[number], NAMES[number]), NAMES.__getitem__)
    assert read(page("Greta Graf", "Greta Graf")) == "Greta Graf"
    assert read(page("Greta Graf", "Hanna Haas")) is None


@pytest.mark.parametrize(
    ("frame", "entry"),
    [
        ("<dl><dt>Partner</dt>{}<dt>Ort</dt><dd>Talheim</dd></dl>", "<dd>{}</dd>"),
        ('<div><div class="label">Partner</div>{}</div>', '<div class="item"><a href=x>{}</a></div>'),
    ],
)
def test_a_list_that_was_learnt_from_single_entries_is_not_cut_short(frame, entry):
    def page(names):
        return frame.format("".join(map(entry.format, names)))

    read = learnt(lambda number: page([NAMES[number]]), lambda number: [NAMES[number]], "list")
    assert read(page(NAMES[5:])) == NAMES[5:]
    assert read(page(NAMES[:3])) in (None, NAMES[:3])


def test_a_figure_with_a_remark_in_another_element_has_the_model_asked():
    page = "<dl><dt>Ende</dt><dd><time>28.2.203{}</time>{}</dd></dl>".format
    read = learnt(lambda number: page(number, ""), lambda number: f"203{number}-02-28", "date")
    assert read(page(7, "")) == "2037-02-28"
    assert read(page(7, " <em>verlängert bis 31.12.2038</em>")) is None


def test_one_longer_list_settles_which_locators_take_every_entry():
    def page(names):
        return reader("<p class=by>von " + ", ".join(f"<a href=x>{name}</a>" for name in names) + "</p>", "list")

    locators = LocatorSet()
    for names in [*([name] for name in NAMES[:4]), NAMES[:2]]:
        locators.observe(names, page(names))
    assert locators.locate(page(NAMES[2:])).reading.value == NAMES[2:]


def test_a_link_that_some_pages_lack_beside_the_value_is_no_reason_to_ask():
    page = "<p><b>Leitung:</b> {} <a href=x>Profil</a></p>".format
    read = learnt(lambda number: page(NAMES[number]), NAMES.__getitem__)
    assert read("<p><b>Leitung:</b> Greta Graf</p>") == "Greta Graf"


def staff(number, tag=False):
    names = [NAMES[(number + shift) % len(NAMES)] for shift in range(len(NAMES))]
    rows = zip(("Leitung", "Technik", "Presse", "Archiv", "Kasse", "Lektorat"), names, strict=True)
    head = f'<meta name="author" content="{names[0]}">' if tag else ""
    return names, reader(head + "".join(f"<p class={label}><b>{label}:</b> {name}</p>" for label, name in rows), "text")


@pytest.mark.parametrize(("rows", "is_retired"), [([1, 1, 1], True), ([1, 2, 3, 4, 5], False)])
def test_an_erring_model_retires_a_locator_only_if_its_answers_stand_in_one_place(rows, is_retired):
    locators = LocatorSet()
    for number, row in enumerate([0] * 5 + rows):
        names, page = staff(number)
        needs_recall = locators.observe(names[row], page, may_err=True)
    assert needs_recall is is_retired
    assert bool(locators.in_use) is not is_retired


def test_a_locator_that_was_silent_on_a_mismatch_does_not_go_on_giving_the_disputed_values():
    locators = LocatorSet()
    for number in range(5):
        names, page = staff(number, tag=True)
        locators.observe(names[0], page)
    names, page = staff(5)
    locators.observe(names[1], page, may_err=True)
    assert locators.locate(staff(6, tag=True)[1]).reading is None
