"""A later good audit must not cover up values that an earlier page has put in question."""

import re
import threading

import pytest

from tests.support.catalogue import FIELDS, labelled, mixed_up


def renamed(one):
    """The layout is still recognised, but no locator for a person finds anything."""
    page = labelled(one).replace("Autor:", "Von:").replace("Übersetzung:", "Deutsch von:")
    return page.replace('class="facts"', 'class="data"')


def add(catalogue, count, layout=labelled):
    """Titles are made distinct. A page waits while another with its title is compared, which would change the order."""

    def page(one):
        one["title"] += f", Band {one['number']}"
        return layout(one)

    catalogue.add(count, page)


def read(catalogue, count, layout=labelled):
    add(catalogue, count, layout)
    return catalogue.run()


def let_the_model_err_at_first(catalogue):
    """Have it give a date without evidence on three pages, so that no single mismatch is a proof."""
    catalogue.answer = lambda name, one, prompt: (
        ("1999-01-01", "1. Januar 1999") if name == "published" and one["number"] in (0, 1, 2) else one[name]
    )


def train(catalogue, *, errs):
    """Afterwards the locators are trusted, and the next audit falls on page 100."""
    if errs:
        let_the_model_err_at_first(catalogue)
    catalogue.ws.change("per_host: 8", "per_host: 1")  # The pages arrive in their order.
    read(catalogue, 60)
    catalogue.ws.pass_time(days=2)
    catalogue.run()
    return catalogue


@pytest.fixture(params=["reliable model", "erring model"])
def trained(catalogue, request):
    return train(catalogue, errs=request.param == "erring model")


@pytest.fixture
def erring(catalogue):
    return train(catalogue, errs=True)


def answer_late(catalogue, number, *, after):
    """Hold back the answer about one page until the model has been asked about a page from `after` on."""
    is_overtaken = threading.Event()

    def answer(name, one, prompt):
        if one["number"] >= after:
            is_overtaken.set()
        elif one["number"] == number:
            assert is_overtaken.wait(30)
        return one[name]

    catalogue.answer = answer


def disputed(catalogue):
    items = catalogue.items().items()
    return {
        number for number, item in items if any(one["reason_code"] == "learning.disputed" for one in item["doubts"])
    }


def test_a_locator_that_finds_nothing_any_more_does_not_vouch_for_those_that_went_wrong(catalogue):
    def with_tags(one):
        tags = "".join(f'<meta name="{name}" content="{one[name]}">' for name in ("author", "translator"))
        return labelled(one).replace("</head>", f"{tags}</head>")

    let_the_model_err_at_first(catalogue)
    read(catalogue, 22, with_tags)
    read(catalogue, 70, mixed_up)
    assert catalogue.wrong() == []


def test_a_faulty_section_that_ends_soon_after_an_audit_is_asked_again(trained):
    add(trained, 10)
    add(trained, 32, mixed_up)
    read(trained, 60)
    assert trained.wrong() == []


def test_wrong_values_are_found_although_the_site_changes_again_before_their_audit(trained):
    add(trained, 20, mixed_up)
    read(trained, 40, renamed)
    assert trained.wrong() == []


def test_a_redesign_does_not_have_all_the_right_values_before_it_asked_again(trained):
    add(trained, 20)
    calls = read(trained, 40, renamed)
    assert len({number for _, number, *_ in calls if number < 80}) <= 2
    assert trained.published()[70] == {name: trained.books[70][name] for name in FIELDS}


def test_values_that_were_given_while_an_audit_waited_for_its_answer_are_asked_again(trained):
    add(trained, 40)
    add(trained, 12, mixed_up)
    answer_late(trained, 100, after=130)
    read(trained, 60)
    assert 100 in disputed(trained)
    assert trained.wrong() == []


def test_a_probe_is_chosen_beside_its_cause_however_late_that_is_answered(trained):
    add(trained, 20, mixed_up)
    add(trained, 1, renamed)
    answer_late(trained, 80, after=100)
    read(trained, 60)
    assert trained.wrong() == []


def test_values_that_have_moved_to_no_fixed_place_are_asked_again(erring):
    def in_running_text(one):
        page, word = labelled(one | {"author": one["translator"]}), "x" * (one["number"] % 30 + 1)
        return page.replace("</dl>", f"</dl><p>{word} nennt {word} {one['author']} {word}.</p>")

    read(erring, 90, in_running_text)
    assert erring.wrong() == []


def test_an_answer_without_evidence_does_not_end_the_probes(erring):
    add(erring, 10)
    add(erring, 31, mixed_up)
    erring.answer = lambda name, one, prompt: ("Niemand", "steht nicht da") if one["number"] == 99 else one[name]
    read(erring, 60)
    assert erring.wrong() == []


def test_one_probe_that_differs_gets_a_doubt_and_recalls_nothing(trained):
    add(trained, 10)
    trained.answer = lambda name, one, prompt: one["translator" if (name, one["number"]) == ("author", 69) else name]
    assert len(read(trained, 1, renamed)) <= 6
    assert disputed(trained) == {69}
    assert trained.wrong() == []


def test_five_probes_that_differ_retire_the_locators(erring):
    add(erring, 20, mixed_up)
    read(erring, 1, renamed)
    read(erring, 4, mixed_up)
    assert erring.wrong() == []


def test_a_person_who_takes_the_models_side_has_the_values_around_it_asked_again(erring):
    add(erring, 10)
    add(erring, 28, mixed_up)
    add(erring, 1)  # The probes end here.
    add(erring, 2, mixed_up)
    read(erring, 60)
    assert disputed(erring) == {99, 100}
    erring.ws.move(erring.file(99, "pending"), "approved")
    erring.run()
    assert [name for _, name, _ in erring.wrong() if name == "author"] == []


def test_pages_that_have_the_value_elsewhere_cause_few_probes(trained):
    def irregular(one):
        row, sentence = (
            r"<dt>Autor:</dt><dd>(.*?)</dd>(.*</dl>)",
            rf"\2<p>Im {one['number']}. Anlauf schrieb \1 es.</p>",
        )
        return re.sub(row, sentence, labelled(one)) if one["number"] % 10 == 5 else labelled(one)

    calls = read(trained, 40, irregular)
    assert len([number for _, number, *_ in calls if number % 10 != 5]) <= 3


@pytest.mark.parametrize("last_draft", ["is edited", "waits for its turn"])
def test_no_post_goes_out_with_a_value_whose_probe_cannot_be_asked(catalogue, last_draft):
    ws = catalogue.ws
    catalogue.posting_playbook(by_person=True, posts_per_day=500 if last_draft == "is edited" else 1)
    ws.change("    steps:", "    backlog: 500\n    steps:")
    train(catalogue, errs=True)
    for path in ws.files("pending")[1:]:
        ws.move(path, "rejected")
    ws.approve_all()
    read(catalogue, 4, mixed_up)
    if last_draft == "is edited":
        ws.change("Band 63 von", "Band 63, neu von", catalogue.file(63, "pending"))
    else:
        ws.approve_all()
    catalogue.run()
    read(catalogue, 1, renamed)
    read(catalogue, 60)
    for _ in range(3):
        ws.approve_all()
        catalogue.run()
        ws.pass_time(days=1)
    assert len(ws.published()) > 1
    assert {f"{one['title']} von {one['translator']}" for one in catalogue.books}.isdisjoint(ws.published())
