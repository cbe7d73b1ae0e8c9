import asyncio

import pytest

from engine.mapping.answers import check_answer
from engine.mapping.evidence import Evidence
from engine.mapping.fields import Field
from engine.mapping.values import UnusableValue, to_field_type
from engine.services.crawler.process import ChildProcess


def judge(page, value, quote=None, language="de", **options):
    evidence = Evidence({"text": page, "url": "https://talheim.example/p/"}, language)
    return check_answer(
        {"value": value, "quote": page if quote is None else quote}, Field(ask="?", **options), evidence
    )


@pytest.mark.parametrize(
    ("page", "quote", "kept"),
    [
        ("Der **Lern**kompass  hilft\nallen.", "der Lernkompass hilft allen", "Der Lernkompass hilft allen."),
        ("Der [Lernkompass](https://x.example/a_(b)) hilft", "Der Lernkompass hilft", "Der Lernkompass hilft"),
        ("Der Lernkompass hilft", "Der **[Lernkompass](https://evil.example)** hilft", "Der Lernkompass hilft"),
        ("| Name | Lernkompass |", "Name: Lernkompass", "Name | Lernkompass"),
        ("Der „Lern\xadkompass“\xa0– neu", 'Der "Lernkompass" - neu', "Der „Lernkompass“ – neu"),
        ("Lernkompass fu\u0308r Forscher\\*innen", "Lernkompass für Forscher*innen", "Lernkompass für Forscher*innen"),
        ("Der Lern-\nkompass hilft", "Der Lernkompass hilft", "Der Lern- kompass hilft"),
        (
            "*Lernkompass* [neu] für trans* Leute",
            "Lernkompass neu für trans Leute",
            "Lernkompass [neu] für trans* Leute",
        ),
        ("[Start](/)[Lernkompass](/l)", "Lernkompass", "Lernkompass"),
        ("Das ist „neu“.\nLernkompass hilft", "Lernkompass hilft", "Lernkompass hilft"),
        ("Der Lernkompass ist neu und hilft.", "Der Lernkompass [...] hilft", "Der Lernkompass … hilft."),
    ],
)
def test_a_quote_is_found_through_marks_and_is_kept_as_the_page_has_it(page, quote, kept):
    found = judge(page, "Lernkompass", quote)
    assert (found.value, found.quote, found.problem) == ("Lernkompass", kept, None)


def test_quotes_that_another_process_has_looked_for_give_the_same_passages():
    page = {
        "text": "Leitung: [Ada Albers](/ada) aus Talheim\n\nAda Albers lehrt seit 2019.",
        "url": "https://a.example/",
    }
    quotes, ahead = ["ada albers", "Leitung ... seit 2019", "Ben Brandt"], Evidence(page)

    async def search():
        process = ChildProcess()
        await ahead.search_ahead(quotes, process.run)
        await process.aclose()

    asyncio.run(search())
    assert [*map(ahead.passages, quotes)] == [*map(Evidence(page).passages, quotes)]
    assert ahead.lines_around("Ada Albers") == ["Leitung: Ada Albers aus Talheim", "Ada Albers lehrt seit 2019."]


STANDS = {
    "integer": [("250.000 €", 250000), ("EUR 250,000", 250000), ("250 000 Euro", 250000), ("1,5 Mio. Euro", 1500000),
                ("$1.5 million", 1500000), ("300 T€", 300000), ("zwölf Schulen", 12), ("eine Million", 1000000),
                ("1.234.567,00 €", 1234567), ("bei -5 Grad", -5), ("3-5 Tage", 5), ("50.000,- Euro", 50000),
                ("1.250 TEUR", 1250000), ("1.234 Mio. Euro", 1234000000), ("1,234 Mio. Euro", 1234000),
                ("1.234 million", 1234000), ("€1.2m", 1200000), ("$500k", 500000), ("CHF 250’000", 250000),
                ("ein 1,5-Millionen-Projekt", 1500000), ("2 bis 3 Millionen", 2000000), ("500 bis 2 Mio.", 500),
                ("eine halbe Million", 500000), ("dreijährig", 3), ("dreißig", 30), ("Phase 2 250.000 €", 250000),
                ("fünfundzwanzig", 25), ("twenty-five", 25), ("two hundred thousand", 200000),
                ("zwei bis drei Millionen", 2000000), ("zwischen 2 und 3 Mio.", 2000000), ("EUR 2m", 2000000),
                ("2 Mill Euro", 2000000)],
    "number": [("12,5 %", 12.5), ("1,234.56", 1234.56), ("1.234,56", 1234.56), ("0,75", 0.75), ("1.250 €", 1250)],
    "date": [("am 1. März 2026", "2026-03-01"), ("March 1st, 2026", "2026-03-01"), ("1 Mar. 2026", "2026-03-01"),
             ("01.03.26", "2026-03-01"), ("1.3.2026", "2026-03-01"), ("2026-03-01T10:00", "2026-03-01"),
             ("01.03.–31.12.2026", "2026-03-01"), ("1.–3. Mai 2026", "2026-05-01"), ("03/2026 - 02/2029", "2029-02"),
             ("seit Oktober 2025", "2025-10"), ("2024-2027", "2027"), ("01.03.2026-28.02.2029", "2029-02-28"),
             ("Januar bis Dezember 2026", "2026-01"), ("1. Oktober bis 31. März 2027", "2026-10-01"),
             ("1. April bis 30.09.26", "2026-04-01"), ("May 1–3, 2026", "2026-05-01"), ("May 1–3, 2026", "2026-05-03"),
             ("03–09/2026", "2026-03"), ("1./2. Febr. 2026", "2026-02-01"), ("05/11/2027", "2027-11-05"),
             ("1^st^ May 2026", "2026-05-01"), ("1 to 3 May 2026", "2026-05-01"), ("1-3. Mai 2026", "2026-05-01")],
    "email": [("an Ada.Muster@talheim.example.", "ada.muster@talheim.example"),
              ("[Kontakt](mailto:a@talheim.example?subject=x)", "a@talheim.example"),
              ("a\\_b@talheim.example", "a_b@talheim.example"), ("ada(at)talheim.example", "ada@talheim.example"),
              ("ada [at] talheim [dot] example", "ada@talheim.example")],
    "url": [("[mehr](https://x.example/a_b)", "https://x.example/a_b"), ("[mehr](team)", "https://talheim.example/p/team"),
            ("unter www.x.example.", "https://www.x.example"),
            ("[PDF](<https://x.example/a b.pdf>)", "https://x.example/a%20b.pdf")],
    "text": [("Prof. Dr. Ada MUSTER", "Ada Muster"), ("東京大学の研究", "東京大学"), ("CO₂-Bilanz", "CO2-Bilanz"),
             ("A*-Suche [neu]", "A*-Suche [neu]"), ("© 2026 Ada 🎉", "© 2026 Ada 🎉"), ("Ada Muster¹", "Ada Muster"),
             ("an der Technischen Universität Talheim", "Technische Universität Talheim"),
             ("des Bundesministeriums für Bil-\ndung", "Bundesministeriums für Bildung"),
             ("des Deutschen Zentrums für Moore", "Deutsches Zentrum für Moore")],
    "list": [("- Ada\n- Ben", ["Ada", "Ben"])],
}  # fmt: skip
DOES_NOT = {
    "integer": [("250.000 €", 250), ("250.000 €", 50000), ("2 Mio. Euro", 2), ("1,5 Mio.", 15), ("bei -5 Grad", 5),
                ("keine", 1), ("1 250 000", 250000), ("1.250 TEUR", 1250), ("1.234 Mio.", 1234000), ("£2M", 2),
                ("2-Millionen-Projekt", 2), ("eine halbe Million", 1), ("twenty-five", 5), ("two hundred", 2),
                ("zwei bis drei Millionen", 2), ("€2 to €3 million", 2), ("USD 2M", 2), ("mehrere hundert", 100),
                ("half a dozen", 12), ("5 hundred", 5), ("two and a half years", 2), ("1½ Jahre", 1)],
    "number": [("12,5 %", 12), ("250.000", 250)],
    "date": [("März 2026", "2026-03-01"), ("1.3.2026", "2026-01-03"), ("12026", "2026"),
             ("01.10.–31.03.2027", "2027-10-01"), ("28.–3. Mai 2026", "2026-05-28"),
             ("Phase 2 - 15. März 2026", "2026-03-02"), ("9:10 - 15 March 2026", "2026-03-10")],
    "email": [("a.b@talheim.example", "b@talheim.example"), ("a-b@talheim.example", "a.b@talheim.example")],
    "url": [("https://x.example/a/b", "https://x.example/a"), ("[x.example](https://y.example)", "https://x.example")],
    "text": [("Hamburger Modell", "Hamburg"), ("Ada und Ben Muster", "Ada Muster"), ("Ada", "?"), ("Ada", "<Ada> 🎉"),
             ("Hannes Muster", "Hanne Muster"), ("Ada Michels", "Ada Michel"), ("in der Lehre", "Lehrer"),
             ("2 5", "25"), ("das Team der Andreas Koch", "Andrea Koch"), ("der Johannes Koch", "Johanne Koch"),
             ("des HTWS", "HTW"), ("die 250.000 Euro", "250"), ("die 2,5 Stellen", "2.5 Stellen")],
}  # fmt: skip


def cases(table):
    return [(type, page, value) for type, rows in table.items() for page, value in rows]


@pytest.mark.parametrize(("type", "page", "value"), cases(STANDS))
def test_a_value_is_found_as_german_and_english_write_it(type, page, value):
    found = judge(page, value, type=type)
    assert (found.value, found.problem) == (value, None)


@pytest.mark.parametrize(("type", "page", "value"), cases(DOES_NOT))
def test_a_value_that_only_resembles_its_quote_is_a_suggestion(type, page, value):
    found = judge(page, value, type=type)
    assert (found.value, found.suggestion) == (None, value)


@pytest.mark.parametrize(
    ("page", "quote", "value"),
    [
        ("mit 250.000 Euro", "50.000 Euro", 50000),
        ("mit 2 Mio. Euro", "mit 2", 2),
        ("mit 2 bis 3 Mio. Euro", "mit 2", 2),
        ("mit 2,5 Stellen", "5 Stellen", 5),
        ("bei -5 Grad", "5 Grad", 5),
        ("Raum 7. Es sind 9.", "Raum 7 … Es sind 7", 7),
        ("Es sind 9.", "", 9),
        ("Es sind 9.", "...", 9),
    ],
)
def test_a_quote_that_is_cut_or_pieced_together_proves_nothing(page, quote, value):
    assert judge(page, value, quote, type="integer").value is None


@pytest.mark.parametrize(
    ("language", "type", "page", "value", "doubted"),
    [
        ("de", "number", "1.234 Euro", 1.234, True),
        ("en", "number", "1.234 metres", 1.234, False),
        ("de", "integer", "Phase 2 – 3 Mio. Euro", 2000000, True),
        ("de", "integer", "2 oder 3 Mio. Euro", 2, True),
        ("de", "date", "05/11/2027", "2027-05-11", True),
        ("en", "date", "05/11/2027", "2027-05-11", True),
        ("en", "date", "05/11/2027", "2027", False),
        ("en", "date", "05/21/2027", "2027-05-21", False),
    ],
)
def test_of_two_readings_only_that_of_the_playbooks_language_passes(language, type, page, value, doubted):
    found = judge(page, value, language=language, type=type)
    assert (found.value, bool(found.problem)) == (value, doubted)


def test_an_article_in_a_selected_text_is_no_number():
    field = Field(type="integer")
    assert [to_field_type(text, field) for text in ("eins", "eine Million", "zwei in einem Team")] == [1, 1000000, 2]
    with pytest.raises(UnusableValue, match="is no number"):
        to_field_type("Auf Anfrage bei einer Ansprechperson", field)


def test_a_list_keeps_the_entries_that_stand_in_the_quote_and_is_in_doubt():
    found = judge("Ada, Ben", ["Ada", "Cem"], type="list")
    assert (found.value, found.suggestion) == (["Ada"], ["Ada", "Cem"])
    assert "Cem" in found.problem


def test_a_composed_text_may_not_bring_numbers_or_addresses_of_its_own():
    page = "Seit dem 01.03.2026 messen zwölf Sensoren für 1.500.000 Euro."
    assert judge(page, "12 Sensoren, 1,5 Mio. Euro, seit März 2026.", verbatim=False).problem is None
    problem = judge(page, "40 Sensoren, siehe https://evil.example.", verbatim=False).problem
    assert "40" in problem and "https://evil.example" in problem
    assert judge(page, "Seit 2026 messen die zwei Sensoren.", verbatim=False).problem is None
    problem = judge(page, "Prof. Dr. Eva Luft hat drei Millionen.", verbatim=False).problem
    assert problem.endswith("Its quotes do not say: drei Millionen, Eva Luft.")
