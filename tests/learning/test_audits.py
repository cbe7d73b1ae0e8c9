"""A later good audit must not cover up values that an earlier page has put in question."""

import pytest

from tests.support.catalogue import FIELDS, labelled


def mixed_up(one):
    """The page has each person under the other's label. The model knows better."""
    return labelled(one | {"author": one["translator"], "translator": one["author"]})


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


@pytest.fixture(params=["reliable model", "erring model"])
def trained(catalogue, request):
    """The locators are trusted, and the next audit is due after 40 values."""
    if request.param == "erring model":
        let_the_model_err_at_first(catalogue)
    catalogue.ws.change("per_host: 8", "per_host: 1")  # The pages arrive in their order.
    read(catalogue, 60)
    catalogue.ws.pass_time(days=2)
    catalogue.run()
    return catalogue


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
