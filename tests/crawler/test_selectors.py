"""Lexbor misses nested elements after a bare `:is(...)`. Selectors have to match as they do in a browser."""

import pytest

from engine.services.crawler.css import with_stars
from engine.services.crawler.lists import ListPage
from engine.services.crawler.markdown import from_html
from tests.crawler.samples import links

URL = "https://uni.example/labor/"
PAGE = """<footer><div><p><a href=/x>x</a></p></div><a href=/y>y</a><i></i><b>s</b><b title=" :is(b)">t</b></footer>
          <main><div><a href=/z>z</a></div></main>"""


@pytest.mark.parametrize(
    ("selector", "texts"),
    [
        (":is(footer, header) a", "xy"),
        (":where(footer) a", "xy"),
        ("body > :IS(footer) a", "xy"),
        (":not(main, body, html, div, p) a", "xy"),
        (":has(> i) a", "xy"),
        ("a:is(:is(footer) *)", "xy"),
        ("h1, :is(a) ~ b", "st"),
        ("footer:is(footer) > a:not(.other)", "y"),
        ("b[title=' :is(b)']", "t"),
    ],
)
def test_a_list_has_the_entries_that_a_browser_finds(selector, texts):
    assert "".join(entry.title for entry in ListPage(PAGE, URL).entries(selector)) == texts


def test_an_escaped_sign_stays_a_part_of_its_name():
    assert with_stars(r".a\,:not(b) c") == r".a\,:not(b) c"


def test_ignore_reaches_nested_elements():
    assert from_html(PAGE, URL, [":is(footer) :is(a, b)"]).text == "[z](https://uni.example/z)"


def test_select_reaches_nested_elements_and_prefers_those_that_are_shown(campus):
    campus.web.pages["/p"] += """<section hidden><div><p class=room>Altbau</div></section>
        <section><div><p class=room>Neubau</div></section>"""
    campus.playbook('room: {select: ":is(section, aside) .room"}', approve=None).run()
    assert campus.public() == {"room": "Neubau"}


def test_a_menu_and_links_deep_in_a_footer_are_no_content():
    menu = links("/studium", "/forschung", "/campus", "/transfer")
    footer = f"<footer><div><ul>{menu}</ul><p><a href=/presse>Presse</a></div></footer>"
    document = from_html(f"<p>Das <a href=team>Team</a> misst.</p>{footer}", URL)

    assert "studium" not in document.text
    assert [link.text for link in document.links if link.in_content] == ["Team"]
