import re
from datetime import UTC
from pathlib import Path

import pytest

import engine.admin
from engine.admin.language import Language, catalogue, chosen
from engine.playbook.machine import STATUSES

ADMIN = Path(engine.admin.__file__).parent


def slots(text):
    return set(re.findall(r"\{\w+\}", text))


def test_every_text_has_its_german_with_the_same_slots():
    sources = "".join(path.read_text() for ending in ("html", "py") for path in ADMIN.rglob(f"*.{ending}"))
    used = {text for _, text in re.findall(r"""(?:\b_|language_of\(visit\))\(\s*(["'])(.+?)\1""", sources)}
    german = catalogue("de")
    assert used == set(german["texts"])
    assert set(STATUSES) <= set(german["words"]) == set(catalogue("en")["words"])
    assert not [
        english for english, own in (german["texts"] | german["messages"]).items() if slots(english) != slots(own)
    ]


@pytest.mark.parametrize(
    ("english", "german"),
    [
        ('"z. B." is forbidden. Leave it out.', "„z. B.“ ist verboten. Lassen Sie das weg."),
        ("Der Titel fehlt. The text is empty.", "Der Titel fehlt. Der Text ist leer."),
        ("Unknown. a.b is halted: Stopped by web:a.b.", "Unknown. a.b ist angehalten: Angehalten von web:a.b."),
        ("funding: '\\1' is no number.", "funding: „\\1“ ist keine Zahl."),
    ],
)
def test_the_engines_sentences_are_translated_one_by_one(english, german):
    assert Language("de", UTC).message(english) == german


def test_the_language_is_the_persons_then_the_browsers_then_the_playbooks():
    assert chosen({"engine_language": "en"}, "de-DE,de", "de") == "en"
    assert chosen({"engine_language": "../x"}, "fr-FR, de;q=0.8, en;q=0.5", "en") == "de"
    assert (chosen({}, "fr", "de-AT"), chosen({}, "", "fr")) == ("de", "en")
