"""What tells one page from another, and when two addresses lead to the same page."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from engine.base.files import digest
from engine.core.state import Moment
from engine.mapping.merging.agreement import is_same_name, word_set
from engine.services.crawler.addresses import is_web_url, url_key, without_tracking
from engine.services.crawler.subpages import is_ancestor, is_home
from engine.store.pages import Pages

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_ROUTE = re.compile(r"(?!:~:)(!|.*[/=])")
_LABEL = re.compile(r"([^\W\d_]+):")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_SHARED_WORDS_OF_COPIES = 0.9
_SHARED_WORDS_UNDER_ONE_TITLE, _SHARED_WORDS_UNDER_TWO_TITLES = 0.3, 0.6
_SHARED_WORDS_OF_ENTRIES = 0.4


@dataclass(frozen=True)
class PageIdentity:
    asked: str
    """The address that the record names."""
    url: str
    """The address after redirects, without its fragment."""
    title: str
    heading: str
    text: str
    """A digest of the page's text."""
    html: str | None
    read_at: Moment
    canonical: str | None = None
    section: str = ""
    """The fragment, if it names a part of the page that is an entry of its own."""
    view: str = ""
    """The fragment, if scripts have run that may have chosen the content by it."""
    is_named: bool = True
    """A record names this very page, and not only an address that redirects to it."""
    may_be_detour: bool = False
    """The redirect may have led to a page that the site shows for anything that it no longer has."""
    columns: str = ""
    """A digest of the record's columns that the questions use. Records that ask different things are not the same."""
    name: str = ""
    """The record's title, where the profile takes its title from the record."""

    @cached_property
    def address(self) -> str:
        return address_key(self.url)

    @cached_property
    def canonical_address(self) -> str | None:
        return address_key(self.canonical) if self.canonical else None

    @cached_property
    def heading_key(self) -> str:
        """The value by which the pages with the same heading are looked up."""
        return digest([sorted(word_set(self.heading)), self.section, self.columns, self.view and self.text])[:16]

    def is_linked_to(self, other: "PageIdentity") -> bool:
        """Return True if the addresses say that the two are one page, and the records mean the same part of it."""
        if (self.section, self.columns) != (other.section, other.columns):
            return False
        if self.name and other.name and not is_same_name(self.name, other.name):
            return False
        return bool({self.address, self.canonical_address} & {other.address, other.canonical_address} - {None})

    def is_same_page(self, other: "PageIdentity", pages: Pages) -> bool:
        """Return True if the addresses say that the two are one page, and what was read there bears that out."""
        if not self.is_linked_to(other) or (self.view != other.view and self.text != other.text):
            return False
        if not (self.is_named or other.is_named) and (self.may_be_detour or other.may_be_detour):
            return False
        if self.url == other.url or self.text == other.text:
            return True
        if not is_same_name(self.heading, other.heading):
            return False
        return self.address == other.address or self._is_copy_of(other, pages)

    def _is_copy_of(self, other: "PageIdentity", pages: Pages) -> bool:
        """Many sites give all their pages one canonical address, or all the entries of a list that of the list."""
        has_same_title = is_same_name(self.title, other.title)
        pointing = [one for one in (self, other) if one.canonical and one.canonical_address != one.address]
        leads_up = any(_leads_up(one.url, str(one.canonical), is_shared=len(pointing) > 1) for one in pointing)
        if leads_up and not (has_same_title and word_set(self.heading) == word_set(other.heading)):
            return False
        needed = _SHARED_WORDS_UNDER_ONE_TITLE if has_same_title else _SHARED_WORDS_UNDER_TWO_TITLES
        shorter, longer = sorted((self._words(pages), other._words(pages)), key=len)
        return bool(shorter) and len(shorter & longer) / len(shorter) >= (
            _SHARED_WORDS_OF_COPIES if leads_up else needed
        )

    def _words(self, pages: Pages) -> frozenset[str]:
        from engine.services.crawler.markdown import from_html

        with suppress(KeyError):  # The HTML of an alias is pruned once it has been fetched again.
            return word_set(from_html(pages.html(self.html or ""), self.url).text)
        return frozenset()


def address_key(url: str) -> str:
    """Return a key that ignores the scheme, www, a trailing slash, the fragment and tracking parameters."""
    if not is_web_url(url):
        return url.partition("#")[0]
    port = urlsplit(url).netloc.rpartition("]")[2].rpartition("@")[2].partition(":")[2]
    return f"{'' if port in ('80', '443') else port}:{unquote(url_key(url))}"


def drops_query(url: str, target: str) -> bool:
    """Return True if the target is the same script without its parameters, which is often its list of all entries."""
    before, after = urlsplit(without_tracking(url)), urlsplit(target)
    is_same_path = before.path.rstrip("/") == after.path.rstrip("/")
    return is_same_path and bool({*before.query.split("&")} - {*after.query.split("&"), ""})


def _leads_up(url: str, canonical: str, *, is_shared: bool) -> bool:
    return is_home(canonical) or is_ancestor(canonical, url) or (is_shared and drops_query(url, canonical))


def main_heading(text: str) -> str:
    lines = f"\n{text}"  # A pattern that starts with a line break is found far sooner than one that starts with ^.
    found = re.search(r"\n# +(.+)", lines) or re.search(r"\n#{2,6} +(.+)", lines)
    return re.sub(r"\]\([^)]*\)", "", found[1]) if found else ""


def is_route(fragment: str) -> bool:
    """Return True for a fragment such as #/projects/7 or #page=3, which asks for content and names no place."""
    return bool(_ROUTE.match(fragment))


def names_an_entry(html: str, fragment: str, record_title: str) -> bool:
    """Return True if the fragment names one of several entries of the page, and not an aspect such as its team."""
    from selectolax.lexbor import LexborHTMLParser

    tree, name = LexborHTMLParser(html), unquote(fragment)
    anchors = (node for node in tree.css("[id], a[name]") if name in (node.id, node.attributes.get("name")))
    node = next(anchors, None)
    while node and node.tag == "a" and not (node.parent and node.parent.tag not in _HEADINGS and node.text().strip()):
        node = node.parent if node.parent and node.parent.tag in _HEADINGS else _next_element(node)
    if not node or not node.parent:
        return False
    if node.tag in _HEADINGS and len(_peers(node)) == 0 and node.parent.tag not in ("body", "main"):
        node = node.parent
    if not (peers := _peers(node)):
        return False
    heading, first = node.css_first(", ".join(_HEADINGS)), tree.css_first("h1")
    if record_title and heading and is_same_name(record_title, heading.text()):
        is_page_title = first and first.mem_id != heading.mem_id and is_same_name(record_title, first.text())
        return not is_page_title
    own = _section_text(node)
    return node.tag == "article" or any(_are_entries(own, _section_text(peer)) for peer in peers[:10])


def _next_element(node: "LexborNode") -> "LexborNode | None":
    following = node.next
    while following and not following.is_element_node:
        following = following.next
    return following


def _peers(node: "LexborNode") -> list["LexborNode"]:
    siblings = node.parent.iter() if node.parent else ()
    return [other for other in siblings if other.tag == node.tag and other.mem_id != node.mem_id]


def _section_text(node: "LexborNode") -> str:
    texts, following = [node.text(separator=" ")], _next_element(node) if node.tag in _HEADINGS else None
    while following and following.tag != node.tag:
        texts.append(following.text(separator=" "))
        following = _next_element(following)
    return " ".join(texts)


def _are_entries(one: str, other: str) -> bool:
    """The entries of a list repeat their labels or much of their wording. The parts of one description do not."""
    labels, words, other_words = {*_LABEL.findall(one)}, word_set(one), word_set(other)
    if labels and labels == {*_LABEL.findall(other)}:
        return True
    return bool(words) and len(words & other_words) >= _SHARED_WORDS_OF_ENTRIES * len(words | other_words)
