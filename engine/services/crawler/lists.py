"""Finds the links or entries of a list page."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from selectolax.lexbor import LexborNode

from engine.services.crawler import visible
from engine.services.crawler.addresses import is_web_url, resolve_url, without_tracking
from engine.services.crawler.css import with_stars
from engine.services.crawler.links import base_of, words
from engine.services.crawler.markdown import from_html
from engine.services.crawler.reservations import as_meta_tag

_HEADING = "h1, h2, h3, h4, h5, h6, summary, dt, [class*=title i], [class*=titel i]"


@dataclass(frozen=True)
class ListEntry:
    title: str
    text: str
    link: str
    html: str


class ListPage:
    def __init__(self, html: str, url: str, reservation: str | None = None) -> None:
        """The entries of a list whose owner objects to its use inherit that `reservation`."""
        self._mark = as_meta_tag(reservation) if reservation else ""
        self._tree, self._url = visible.parse(html), url
        self._base = base_of(self._tree, url)

    def links(self, selector: str) -> Iterator[tuple[str, str]]:
        """Yield each match's URL and title. For a match that is not a link, its heading's or first link counts."""
        for node in self._tree.css(with_stars(selector)):
            if found := self._link(node):
                yield found

    def entries(self, selector: str) -> Iterator[ListEntry]:
        for node in self._tree.css(with_stars(selector)):
            html = f'{self._mark}<base href="{escape(self._base)}">{_standalone_html(node)}'
            heading = node.css_first(_HEADING) or node.css_first("td, a")
            if text := from_html(html, self._url).text:
                title = (heading and words(heading)) or words(node)[:80]
                yield ListEntry(title, text, (self._link(node) or [""])[0], html)

    def _link(self, node: LexborNode) -> tuple[str, str] | None:
        heading = node.css_first(_HEADING)
        for link in [node] if "href" in node.attributes else [*(heading.css("a") if heading else ()), *node.css("a")]:
            href = (link.attributes.get("href") or "").strip()
            url = resolve_url(self._base, href) if href and not href.startswith("#") else None
            if url and (is_web_url(url) or (url.startswith("file:") and not is_web_url(self._url))):
                return without_tracking(url), words(heading or link)
        return None


def _standalone_html(node: LexborNode) -> str:
    """Return an entry's HTML. A table row comes with the table's header, without which it means little."""
    table = node.parent.parent if node.tag == "tr" and node.parent else None
    if table is None:
        return node.html or ""
    head = table.css_first("tr:has(th):not(:has(td))")
    return "" if head and head.mem_id == node.mem_id else f"<table>{head.html if head else ''}{node.html}</table>"
