"""The page that the crawl step stores in an item's data, joined with its frames and subpages."""

from typing import TYPE_CHECKING, NotRequired, TypedDict

from engine.services.crawler.page import StoredDoubt

if TYPE_CHECKING:
    from engine.core.item import Values


class PagePart(TypedDict):
    url: str
    title: str
    start: int
    end: int
    """With `start`, the place of this part in the joined text."""
    html: str | None
    """The digest under which its HTML is stored."""
    scanned: NotRequired[list[list[int]]]
    """The start and end, in the joined text, of each passage that was read by text recognition."""


class CrawledPage(TypedDict):
    url: str
    title: str
    text: str
    parts: list[PagePart]
    """The main page comes first."""
    doubts: NotRequired[list[StoredDoubt]]


def page_of(data: "Values") -> CrawledPage | None:
    """Return the item's page, or None if it has not been crawled."""
    page = data.get("page") or None
    if page is None or page.get("parts"):
        return page
    # A plug-in's step may provide a page that has only a text.
    url, title, text = page.get("url"), page.get("title") or "", page["text"]
    part = PagePart(url=url, title=title, start=0, end=len(text), html=None)
    return CrawledPage(url=url, title=title, text=text, parts=[part])
