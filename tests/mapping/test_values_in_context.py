"""Each case is a page, with the value and the quote that a model gives for a field."""

import asyncio
import json

import pytest

from engine.core.messages import code_of
from engine.mapping.answers import check_answer
from engine.mapping.evidence import Evidence
from engine.mapping.extractors.base import FieldRequest
from engine.mapping.fields import Field
from engine.mapping.value_checks import units
from engine.mapping.value_checks.context import check_in_context
from engine.services.crawler.markdown import from_html
from engine.services.crawler.subpages import joined_pages
from engine.store.pages import Pages
from tests.support.workspace import Workspace


def whole_page(page):
    return page if "<h1" in page else f"<h1>Lernkompass</h1><p>{page}</p>"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """A function that checks an answer against a page. It returns the value and the code of its first doubt."""
    ws = Workspace(tmp_path_factory.mktemp("values"))
    ws.playbook("pipelines: {pages: {source: {records: [{id: 1}]}, steps: [approve]}}")

    def read(page, value, quote=None, name="answer", ask="Was steht da?", **options):
        url, field = "https://talheim.example/p", Field(ask=ask, **options)
        crawled = joined_pages([from_html(whole_page(page), url).as_page(url, Pages(ctx.store.db))])
        evidence = Evidence(crawled, "de")
        found = check_answer({"value": value, "quote": quote or value}, field, evidence)
        requests = [FieldRequest(name, field, ask, {})]
        found = asyncio.run(check_in_context({name: found}, requests, crawled, evidence, ctx))[name]
        of_unit = field.unit and units.doubt(found.value, evidence.lines_around(found.quote), field)
        return found.value, code_of(found.problem or of_unit or next(iter(found.context_doubts), None))

    with ws.open() as ctx:
        yield read


def run(campus, page, value, quote=None, **options):
    campus.web.pages["/p"], campus.answers["answer"] = whole_page(page), (value, quote or value)
    campus.playbook(f"answer: {json.dumps({'ask': 'Was steht da?', **options})}").run()


def evidence_for(page, value, quote=None, type="text"):
    answer = {"value": value, "quote": quote or page}
    return check_answer(answer, Field(ask="?", type=type), Evidence({"text": page}, "de"))


@pytest.mark.parametrize(
    ("page", "value", "type"),
    [
        ("Kernladung in Zinn-Isotopen", "Zinn-Isotope", "text"),
        ("mit neuronalen Netzen", "neuronale Netze", "text"),
        ("mit Moorsensoren", "Moorsensor", "text"),
        ("Methoden des maschinellen Lernens", "Maschinelles Lernen", "text"),
        ("in Künstlicher Intelligenz", "Künstliche Intelligenz", "text"),
        ("zu großen Sprachmodellen und LLMs", ["große Sprachmodelle", "LLM"], "list"),
        ("Ada Musters Team", "Ada Muster", "text"),
        ("Alt, Ada, Prof. Dr.", "Prof. Dr. Ada Alt", "text"),
        ("Leitung: Alt, Prof. Dr. Ada", "Prof. Dr. Ada Alt", "text"),
        ("Alt, Ada (Dr.); Neu, Ben", ["Dr. Ada Alt", "Ben Neu"], "list"),
        ("Ada Alt", "Alt, Ada", "text"),
        ("Silva, Maria da", "Maria da Silva", "text"),
        ("Prof. Dr. rer. nat. Ada Alt", "Prof. Dr. Ada Alt", "text"),
        ("Ada Alt und Ben Neu", "Ada Alt, Ben Neu", "text"),
        ("Ada Alt (Leitung), Tel. 123\n\nDr. Ben Neu", "Ada Alt, Dr. Ben Neu", "text"),
        ("Talheim und Seefeld", "Talheim, Seefeld", "text"),
        ("Laufzeit 2023–26", "2026", "date"),
        ("Laufzeit 2023-26.", 2026, "integer"),
        ("Wintersemester 1999/00", "2000", "date"),
        ("a grant of $2-3m", 3000000, "integer"),
    ],
)
def test_another_form_of_the_value_is_evidence(page, value, type):
    found = evidence_for(page, value, type=type)
    assert (found.value, found.problem) == (value, None)


@pytest.mark.parametrize(
    ("page", "value", "type"),
    [
        ("Ada Muster, Ben Probe", "Ben Muster", "text"),
        ("Alt, Ada, Prof. Dr. Ben Neu", "Prof. Dr. Ada Alt", "text"),
        ("Alt, Ada", "Prof. Dr. Ada Alt", "text"),
        ("Alt, Ada; Neu, Ben", "Alt, Ben", "text"),
        ("Ada Alt und Ben Neu", "Ada Alt, Cem Neu", "text"),
        ("Dr. Jan Bauern", "Jan Bauer", "text"),
        ("Talheim oder Seefeld", "Talheim, Seefeld", "text"),
        ("im Monat 2010-12", "2012", "date"),
        ("Tel. 06151 2023-26-17", "2026", "date"),
        ("Ein Projekt", 1, "integer"),
        ("a grant of $2-3m", 2, "integer"),
        ("a grant of $2-3m", 3, "integer"),
    ],
)
def test_a_form_that_says_something_else_is_not(page, value, type):
    assert evidence_for(page, value, type=type).value is None


@pytest.mark.parametrize("inserted", ["\n\nAnzeige\n\n", " ADVERTISEMENT ", "[3] ", "² ", " (ada@talheim.example) "])
def test_a_quote_may_skip_what_interrupts_a_sentence(inserted):
    found = evidence_for(f"Der Bund fördert{inserted}es mit 900 Euro.", 900, "Der Bund fördert es mit 900", "integer")
    assert (found.value, found.problem) == (900, None)


def test_the_label_of_a_link_is_a_quote_for_its_address_and_for_no_other(read):
    page = '<a href="mailto:ada@talheim.example">Schreiben Sie uns</a> oder der Poststelle (post@talheim.example).'
    assert read(page, "ada@talheim.example", "Schreiben Sie uns", type="email") == ("ada@talheim.example", None)
    assert read(page, "post@talheim.example", "Schreiben Sie uns", type="email")[0] is None


def test_a_quote_may_not_skip_a_negation():
    assert evidence_for("Es kostet (nicht) 900 Euro.", 900, "Es kostet 900 Euro", "integer").value is None


@pytest.mark.parametrize(
    ("page", "value"),
    [
        ("Es leitet Thomas Arkenau.", "Thomas"),
        ("Es leitet Thomas Arkenau.", "Arkenau"),
        ("Es leitet <span>Thomas</span> <span>Koch</span>.", "Thomas"),
        ("Es leitet Prof. Dr. Xiaoming Wang.", "Prof. Dr. Xiaoming"),
        ("Es leitet Ada Muster-Schmidt.", "Ada Muster"),
        ("Es leitet Hans-Peter Probe.", "Peter Probe"),
        ("Es leitet Maria García López.", "Maria García"),
        ("Es leitet Thomas du Maurier.", "Thomas"),
        ("Das Bundesamt für Sicherheit in der Informationstechnik zahlt.", "Bundesamt für Sicherheit"),
        ("Vom Bundesministerium für Bildung und Forschung gefördert.", "Bundesministerium für Bildung"),
        ("Die Hochschule für Technik, Wirtschaft und Kultur zahlt.", "Hochschule für Technik"),
        ("Das Fraunhofer-Institut für Solare Energiesysteme zahlt.", "Fraunhofer-Institut"),
        ("Die Technische Universität Darmstadt zahlt.", "Technische Universität"),
        ("An der Technischen Universität Darmstadt.", "Technische Universität"),
        ("Die Technische Universität Darmstadt zahlt.", "Universität Darmstadt"),
        ("Die Universität Duisburg-Essen zahlt.", "Universität Duisburg"),
        ("Die Hochschule für Musik Dresden zahlt.", "Hochschule für Musik"),
        ("Das Institut für Medizinische Psychologie zahlt.", "Institut für Medizinische"),
        ("Die Bayerische Akademie der Wissenschaften zahlt.", "Bayerische Akademie"),
        ("Led by the University of Talheim.", "University"),
        ("Es nutzt GPT-4.", "GPT"),
        ("Es nutzt GPT-4o.", "GPT-4"),
        ("Das Zentrum für Luft- und Raumfahrt zahlt.", "Zentrum für Luft"),
        ("Telefon (0325) 674-2000", "674-2000"),
    ],
)
def test_a_part_of_a_name_is_a_doubt(read, page, value):
    assert read(page, value, page.replace("<span>", "").replace("</span>", ""), ask="Wer ist es?") == (
        value,
        "value.part_of_name",
    )


def test_a_quote_that_stops_short_of_the_name_does_not_hide_it(campus):
    run(campus, "Es leitet Thomas Arkenau.", "Thomas", "Es leitet Thomas")
    assert campus.doubts() == {"answer": '"Thomas" is only a part of "Thomas Arkenau".'}


@pytest.mark.parametrize(
    ("page", "value"),
    [
        ("Seit Mai leitet Prof. Dr. Ada Muster Projekte zum Lernen.", "Ada Muster"),
        ("Projektleiterin Ada Muster Telefon: 123", "Ada Muster"),
        ("<b>Ada Muster</b> Talheim", "Ada Muster"),
        ("Dazu sagt Ada Muster von Siemens nichts.", "Ada Muster"),
        ("Ein DFG-Projekt.", "DFG"),
        ("Ein Horizon Europe-Projekt.", "Horizon Europe"),
        ("Mit der Siemens AG.", "Siemens"),
        ("Das Institut für Physik der Universität Talheim.", "Institut für Physik"),
        ("Das Institut für Physik in Talheim.", "Institut für Physik"),
        ("Das Institut für Physik und Universität Talheim.", "Institut für Physik"),
        ("Das Ministerium für Bildung im Rahmen der Strategie.", "Ministerium für Bildung"),
        ("Das Ministerium für Bildung in der Förderlinie Lehre.", "Ministerium für Bildung"),
        ("Die Universität Talheim für Studierende.", "Universität Talheim"),
        ("Wie die Universität Talheim Studierende berät.", "Universität Talheim"),
        ("Gefördert von der Deutschen Forschungsgemeinschaft für Projekte.", "Deutsche Forschungsgemeinschaft"),
        ("An der TU Darmstadt.", "Darmstadt"),
    ],
)
def test_a_whole_name_is_no_doubt(read, page, value):
    assert read(page, value, page.replace("<b>", "").replace("</b>", ""), ask="Wer ist es?") == (value, None)


def test_a_field_may_ask_for_a_part_of_a_name(read):
    assert read("Es leitet Thomas Arkenau.", "Thomas", ask="Wie ist der Vorname?") == ("Thomas", None)


@pytest.mark.parametrize(
    ("page", "value", "code"),
    [
        ("Folgen von COVID-19", 19, "value.part_of_number"),
        ("Am 12. März 2026", 12, "value.part_of_number"),
        ("Um 12:30 Uhr", 30, "value.part_of_number"),
        ("Laufzeit 2023–26", 26, "value.part_of_number"),
        ("19 Schulen und COVID-19", 19, None),
        ("Am 12. März 2026", 2026, None),
        ("EUR500 im Monat", 500, None),
    ],
)
def test_a_part_of_a_name_or_date_is_no_number(read, page, value, code):
    assert read(page, value, page, type="integer") == (value, code)


SITE = """<title>Lernkompass | Portal</title>
<header><a href="/"><img alt="Logo"></a> Institut für Didaktik
  <nav><a href="https://a.example">Mensaplan</a> <a href="https://b.example">Hochschulsport</a></nav></header>
<div class="page has-footer"><main><h1>Lernkompass</h1>
  <p class="byline">Karl Kurz, 3. Mai 2026</p>
  <p>Von Lena Lang | 4. Mai 2026</p>
  <p class="teaser">Der Lernkompass hilft Erstsemestern, sagt Ada Muster.</p>
  <p>Von März 2024 bis Mai 2027</p>
  <h2>Partner</h2><div class="teaser"><h3><a href="/stadt">Stadtwerke Talheim</a></h3></div>
  <h2>Hintergrund</h2><p>Es begann klein.</p>
  <div class="news-teaser"><h3><a href="/moor">MoorSensor</a></h3><p>Gefördert mit 1,2 Mio. Euro.</p></div>
  <h2>Weitere Projekte</h2><ul><li>Klangatlas von Dr. Ina Ton</li></ul>
</main>
<aside><h2>Kontakt</h2><p>Ben Probe, ben@talheim.example</p></aside>
<aside><h2>Aktuelles</h2><p>Sommerfest am 1. Juli 2026</p></aside>
<aside><h3>Lesespur</h3><p>Mit Eva Luft. <a href="/lesespur">mehr</a></p></aside>
<p>Für den Inhalt dieser Seite verantwortlich: Olaf Stein</p>
<p>Lesen Sie auch: <a href="/nord">Nordlicht</a></p>
<p>Verantwortlich für diese Seite: Max Netz, <a href="mailto:netz@talheim.example">E-Mail</a></p></div>
<footer><p>Universität Talheim, Präsident: Otto Ober, poststelle@talheim.example</p><p>Ada Muster</p>
  <p>Gefördert vom BMXY</p><p>lernkompass@talheim.example</p><p>webmaster@talheim.example</p></footer>"""


@pytest.mark.parametrize(
    ("value", "options", "code"),
    [
        ("Mensaplan", {}, "value.from_menu"),
        ("Karl Kurz", {}, "value.from_byline"),
        ("Lena Lang", {}, "value.from_byline"),
        ("2026-05-03", {"type": "date", "quote": "3. Mai 2026"}, "value.from_byline"),
        (1200000, {"type": "integer", "quote": "mit 1,2 Mio. Euro"}, "value.from_teaser"),
        (["Ada Muster", "Dr. Ina Ton"], {"type": "list"}, "value.from_teaser"),
        ("2026-07-01", {"type": "date", "quote": "1. Juli 2026"}, "value.from_teaser"),
        ("Max Netz", {"ask": "Wer ist Ansprechperson? Nicht die Webredaktion."}, "value.from_webmaster"),
        ("Olaf Stein", {}, "value.from_webmaster"),
        ("netz@talheim.example", {"type": "email"}, "value.from_webmaster"),
        ("webmaster@talheim.example", {"type": "email"}, "value.from_webmaster"),
        ("poststelle@talheim.example", {"type": "email"}, "value.from_footer"),
        ("Otto Ober", {"entity": "person"}, "value.from_footer"),
        ("Eva Luft", {}, "value.from_teaser"),
        ("Nordlicht", {}, "value.from_teaser"),
        ("Ada Muster", {}, None),
        ("Ben Probe", {}, None),
        ("ben@talheim.example", {"type": "email"}, None),
        ("lernkompass@talheim.example", {"type": "email"}, None),
        ("Stadtwerke Talheim", {}, None),
        ("2024-03", {"type": "date", "quote": "Von März 2024"}, None),
        ("Universität Talheim", {"entity": "university"}, None),
        ("Institut für Didaktik", {}, None),
        ("BMXY", {"ask": "Wer fördert das Projekt?"}, None),
        ("Karl Kurz", {"ask": "Wer hat den Text geschrieben?"}, None),
    ],
)
def test_a_value_from_beside_the_main_content_is_a_doubt_unless_it_belongs_there(read, value, options, code):
    assert read(SITE, value, **options) == (value, code)


def test_an_approved_value_stays_approved_although_its_place_is_still_doubtful(campus):
    run(campus, SITE, "Otto Ober")
    campus.review()
    campus.refresh("Es begann klein.", "Es begann sehr klein.")
    assert (campus.ws.statuses(), campus.public()) == (["approved"], {"answer": "Otto Ober"})


@pytest.mark.parametrize(
    ("page", "name", "given", "value"),
    [
        ("Location: San Francisco", "location", "Location: San Francisco", "San Francisco"),
        ("<b>Ort:</b> Talheim", "location", "Ort: Talheim", "Talheim"),
        ("Stufe: A<br>Küche: Indisch<br>Lage: B", "food", "Küche: Indisch", "Indisch"),
        ("<dl><dt>Verlag</dt><dd>Orbit</dd></dl>", "verlag", "Verlag Orbit", "Orbit"),
        ("Verlag Kiepenheuer druckt es.", "verlag", "Verlag Kiepenheuer", "Verlag Kiepenheuer"),
        ("Buch: Dune: Messiah", "book", "Dune: Messiah", "Dune: Messiah"),
        ("<h1>Tatort: Talheim</h1><p>Ein Krimi.</p>", "title", "Tatort: Talheim", "Tatort: Talheim"),
    ],
)
def test_a_label_is_removed_from_a_value(read, page, name, given, value):
    assert read(page, given, name=name) == (value, None)


PARAGRAPH = "Das Vorhaben hilft allen beim Planen des Studiums und auch danach. " * 2 + "Es wird vom Bund bezahlt."
BOOK = f"""<title>Der Sturm | Buchladen</title><div>Buchladen</div><h1>Der Sturm</h1><p>Ein Roman vom Meer</p>
<p>In Stock.</p><p>Versand gratis</p>
<h2>Auf einen Blick</h2><p>{PARAGRAPH}</p><p>Bekannt wurde es als „Windstärke zwölf“.</p>
<p><a href="/l.pdf">Leitfaden für Lesekreise</a></p>"""


@pytest.mark.parametrize(
    ("value", "code"),
    [
        ("In Stock.", "value.title_differs"),
        ("Versand gratis", "value.title_differs"),
        (PARAGRAPH, "value.title_is_paragraph"),
        ("Buchladen", "value.title_is_site"),
        ("Der Sturm | Buchladen", "value.title_has_site"),
        ("Leitfaden für Lesekreise", None),
        ("Auf einen Blick", "value.title_is_stock_heading"),
        ("Der Sturm", None),
        ("Der Sturm: Ein Roman vom Meer", None),
        ("Ein Roman vom Meer", None),
        ("Windstärke zwölf", None),
    ],
)
def test_a_title_is_compared_with_the_heading(read, value, code):
    assert read(BOOK, value, name="title") == (value, code)


@pytest.mark.parametrize(
    ("type", "value", "code"),
    [("Event", "2026-04-01", "value.json_ld_differs"), ("Event", "2026-05", None), ("WebPage", "2026-04-01", None)],
)
def test_a_value_is_compared_with_json_ld(read, type, value, code):
    data = json.dumps({"@type": type, "startDate": "2026-05-11T19:00"})
    text = "Anmeldung ab 1. April 2026, Beginn im Mai 2026"
    page = f'<script type="application/ld+json">{data}</script><h1>Lesung</h1><p>{text}</p>'
    assert read(page, value, text, name="start", type="date") == (value, code)


@pytest.mark.parametrize(
    ("name", "value", "code"),
    [
        ("date_posted", "Monster Home", "value.not_what_is_asked"),
        ("date_posted", "gestern", None),
        ("isbn_13", "3-16-148410-X", "value.other_isbn"),
        ("isbn_13", "978-3-16-148410-0", None),
        ("isbn", "3-16-148410-X", None),
    ],
)
def test_a_text_has_to_be_what_its_field_is_named_after(read, name, value, code):
    assert read(value, value, name=name) == (value, code)


@pytest.mark.parametrize(
    ("usual", "odd", "code"),
    [
        ("1{}. Mai 2026", "Zur Übersicht", "value.unlike_other_pages"),
        ("Raum {}", "11. Mai 2026", "value.unlike_the_words_of_other_pages"),
        ("Raum {}", PARAGRAPH, "value.longer_than_other_pages"),
        ("1{}. Mai 2026", "Herbst 2026", None),
    ],
)
def test_a_text_is_compared_with_the_values_of_published_profiles(campus, usual, odd, code):
    def run(values):
        for number, value in enumerate(values):
            campus.web.pages[f"/{number}"] = f"<h1>Seite</h1><p>[{value}]</p>"
        ws.write("pages.csv", "url\n" + "".join(f"{campus.web.url}/{number}\n" for number in range(len(values))))
        ws.run()

    ws, values = campus.playbook("answer: {ask: Was steht da}"), [usual.format(number) for number in range(4)]
    ws.change(f'records: [{{id: 1, url: "{campus.web.url}/p"}}]', "file: pages.csv, key: url")
    campus.answers["answer"] = lambda prompt: (next(one for one in [*values, odd] if one.strip() in prompt),) * 2
    run(values)
    run([*values, odd])
    assert [doubt["reason_code"] for item in ws.items() for doubt in item["doubts"]] == ([code] if code else [])


@pytest.mark.parametrize(
    ("page", "value", "unit", "code"),
    [
        ("$4 billion", 4e9, "EUR", "value.other_unit"),
        ("4 Mio. US-Dollar", 4e6, "EUR", "value.other_unit"),
        ("CHF 250’000", 250000, "EUR", "value.other_unit"),
        ("2 bis 3 Mio. Pfund", 2e6, "€", "value.other_unit"),
        ("Förderung (in USD): 4000", 4000, "EUR", "value.other_unit"),
        ("zu 80 %", 80, "EUR", "value.other_unit"),
        ("300 TEUR", 300000, "USD", "value.other_unit"),
        ("nach 3 Jahren", 3, "Monate", "value.other_unit"),
        ("ein dreijähriges Projekt", 3, "months", "value.other_unit"),
        ("30 Stunden", 30, "ECTS", "value.other_unit"),
        ("12 Meilen", 12, "km", "value.other_unit"),
        ("Förderung: -5 Euro", -5, "EUR", "value.negative_amount"),
        ("$4 billion (3,7 Mrd. Euro)", 3.7e9, "EUR", None),
        ("50.000,- €", 50000, "eur", None),
        ("300 T€", 300000, "Euro", None),
        ("$4 billion", 4e9, "USD", None),
        ("Förderung: 4000 in drei Raten", 4000, "EUR", None),
        ("36 Monate für 500 Euro", 36, "months", None),
        ("30 ECTS", 30, "ECTS", None),
        ("bei -5 °C", -5, "°C", None),
    ],
)
def test_a_number_in_another_unit_is_a_doubt(read, page, value, unit, code):
    assert read(page, value, page, type="integer", unit=unit) == (value, code)


def test_a_new_unit_costs_no_request_and_sees_past_the_end_of_the_quote(campus):
    run(campus, "Es gibt 4 Mio. Dollar.", 4000000, "gibt 4 Mio.", type="integer")
    assert campus.doubts() == {}
    campus.ws.change('"type": "integer"', '"type": "integer", "unit": "EUR"')
    assert campus.ws.cli("redo", "--yes").returncode == 0
    campus.calls.clear()
    campus.ws.run()
    assert campus.doubts() == {"answer": 'The page gives this number in "Dollar", and the field is in EUR.'}
    assert campus.calls == []


def test_a_crawl_that_converts_in_another_process_gets_the_same_doubts(campus, monkeypatch):
    monkeypatch.setattr("engine.services.crawler.converter._QUEUE_FOR_PROCESS", 0)
    run(campus, SITE, "Otto Ober")
    assert campus.doubts() == {"answer": '"Otto Ober" stands only in the site\'s footer.'}
