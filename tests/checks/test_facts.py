import pytest

from engine.checks.claims import unknown_addresses, unknown_numbers


@pytest.mark.parametrize(
    ("text", "known", "unknown"),
    [
        ("1808 erschienen, 1832 beendet.", "1808.0", ["1832"]),
        ("18 Seiten", "1808", ["18"]),
        ("12,50 € oder 12 €", "12.5", ["12"]),
        ("1.234 Seiten, 10 000 Verse", "1234\n10000", []),
        ("am 11.05.2027, dem 11. Mai, am 11.5. um 19.30 Uhr", "2027-05-11 19:30", []),
        ("am 12.05.2027", "2027-05-11", ["12.05.2027"]),
        ("um 19:00 Uhr", "19 Uhr", []),
        ("ISBN 978-3-15-000001-4", "9783150000014", []),
        ("ISBN 9783150000015", "978-3-15-000001-4", ["9783150000015"]),
        ("1749–1832", "1749\n1832", []),
        ("im 19. Jahrhundert, nicht im 20. Jahrhundert", "1808", ["20"]),
        ("1. Faust\n2. Woyzeck\n@leser42 3️⃣", "", []),
        ("1) Faust (Teil I)", "", []),
        ("3. Auflage", "", ["3"]),
        ("Band 7", "https://shop.example/7", ["7"]),
    ],
)
def test_numbers(text, known, unknown):
    assert list(unknown_numbers(text, known)) == unknown


@pytest.mark.parametrize(
    ("text", "unknown"),
    [
        ("(https://shop.example/faust). Bei www.Shop.example oder shop.example/faust/", []),
        ("https://shop.example/fau", ["https://shop.example/fau"]),
        (
            "Auf goethe.de, www.goethe.museum oder an info@shop.example.",
            ["goethe.de", "www.goethe.museum", "info@shop.example"],
        ),
        ("z.B. E.T.A. Hoffmann u.a.", []),
    ],
)
def test_addresses(text, unknown):
    assert list(unknown_addresses(text, "https://shop.example/faust")) == unknown


def test_record_link_prompt_and_options_vouch(gate):
    texts = ["Faust, 1808. Seit 1987 in Haus 5.", "Faust, 1809, Band 3: https://goethe.example"]
    found = gate(
        "{facts: [Haus 5]}",
        *texts,
        record={"year": 1808, "book_id": 3},
        by_model=True,
        prompt="Uns gibt es seit 1987.",
        url="https://shop.example/9",
    )
    assert found == [[], [("facts", "https://goethe.example"), ("facts", "1809"), ("facts", "3")]]


def test_a_slip_in_an_edit_is_caught(gate, ws):
    assert gate("{facts: true}", "Faust, 1808") == [[]]
    ws.change("\nFaust, 1808", "\nFaust, 1880", ws.file("pending"))
    ws.approve_all()
    ws.run()
    assert ws.published() == []
    assert '"1880" is not in the record' in ws.item()["reason"]
