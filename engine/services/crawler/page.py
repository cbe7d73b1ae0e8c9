"""What a step asks the crawler for, and what it gets back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, NotRequired, TypedDict

from engine.base.errors import ItemError
from engine.base.files import MB, digest
from engine.base.url_secrets import hide
from engine.core.messages import Message, StoredMessage, from_json, map_text, to_json, translate

if TYPE_CHECKING:
    from engine.core.item import Values
    from engine.store.pages import Pages

TreeReader = Callable[[Any], object]
"""A picklable function that is given a page's tree as `visible.parse` makes it. It must not change the tree."""


@dataclass(frozen=True)
class Fetch:
    url: str
    want: Literal["page", "bytes"] = "page"
    max_bytes: int = 10 * MB
    browser: bool = False
    """Whether the page's scripts run before it is read."""
    since: datetime | None = None
    """A stored result from before this moment is checked with the server."""
    is_subscription: bool = False
    """The URL is the user's own and a secret, as a calendar's is. It is neither stored nor shown, and as nothing is
    crawled, robots.txt does not apply."""
    language: str = "en"
    """The language in which scanned pages are read."""
    tree_reader: TreeReader | None = None
    """It makes the page's `by_product` during the conversion, which spares a later step parsing the HTML again."""

    @property
    def key(self) -> str:
        """The name under which the result is stored. It is a digest, since a URL can hold a secret."""
        return digest([self.url, self.want, self.browser])


class Link(NamedTuple):
    url: str
    text: str
    in_content: bool
    """It stands in the page's own part, and not in a menu, header or footer."""


class Signs(NamedTuple):
    """What a document shows about itself as a whole. The crawl step turns this into doubts."""

    notice: Message | None = None
    """What it seems to be in place of the real page, such as "a login form"."""
    is_bare: bool = False
    """It is a heading and a sentence or two with no facts, as a notice in an unknown language would be."""
    reservation: str | None = None
    """The mark with which its owner objects to its use, such as "noindex"."""
    frames: Sequence[str] = ()
    """The URLs of the pages and documents that it shows inside itself."""
    scanned_pages: Sequence[int] = ()
    """The numbers of a PDF's pages that have no text to read."""
    recognized_blocks: Sequence[int] = ()
    """Which paragraphs of the text were read from a scan, counted from 0. An empty line separates paragraphs."""
    lacks_tesseract: bool = False
    """The scanned pages were not read because Tesseract is not installed."""
    canonical: str | None = None
    """The address that it names as its own, or "". It is None where nobody has looked, as in an old stored fetch."""


DoubtKind = Literal["not_the_page", "unread", "reserved"]


class StoredDoubt(TypedDict):
    """A doubt as it is stored under `doubts` in an item's `page`."""

    kind: DoubtKind
    url: str
    reason: str
    """The English text. Approvals and digests refer to it."""
    message: NotRequired[StoredMessage]
    """The same with its code, for translation. Leave it out of digests and comparisons."""


class PageDoubt(NamedTuple):
    """Something about a page as a whole that a person has to look at before its facts are used."""

    kind: DoubtKind
    """A notice stands in the page's place, a part was not read, or the owner objects to its use."""
    url: str
    reason: Message

    def to_json(self) -> StoredDoubt:
        """Return the stored form, without the secrets that a URL may hold."""
        reason = map_text(self.reason, hide)
        return {"kind": self.kind, "url": hide(self.url), "reason": translate(reason, "en"), "message": to_json(reason)}


def page_doubts(page: "Values | None") -> list[PageDoubt]:
    """Return the doubts that the crawl step stored in an item's `page`."""
    stored: Sequence[StoredDoubt] = (page or {}).get("doubts", ())
    return [PageDoubt(one["kind"], one["url"], from_json(one.get("message", one["reason"]))) for one in stored]


@dataclass(frozen=True)
class Page:
    url: str
    """The URL after redirects, without secrets."""
    content: bytes = b""
    """The body, if bytes were wanted."""
    content_type: str = ""
    title: str = ""
    text: str = ""
    """The page's text as Markdown."""
    html: str | None = None
    """The digest under which `Pages.html` finds the HTML. It is None for a PDF or plain text."""
    links: Sequence[Link] = ()
    markup: str = ""
    """A fingerprint of the facts that only the HTML holds, such as JSON-LD."""
    signs: Signs = field(default_factory=Signs)
    by_product: object = None
    """The result of the fetch's `tree_reader`. It is not stored, and a rendered or very large page has none."""


@dataclass(frozen=True)
class Document:
    """What was read from a page, a PDF, a Word file or a text file. `Page` describes the fields."""

    title: str = ""
    text: str = ""
    html: str | None = None
    links: list[Link] = field(default_factory=list)
    markup: str = ""
    signs: Signs = field(default_factory=Signs)
    forward: str | None = None
    """Where the page sends its reader at once, by a `<meta>` refresh."""
    is_converted: bool = False
    """The HTML was made from another format, so it has no scripts to run."""
    by_product: object = None

    def __getstate__(self) -> dict[str, object]:
        """Pickle the links as plain tuples. Named ones would take longer than all the rest."""
        return vars(self) | {"links": list(map(tuple, self.links))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, links=list(map(partial(tuple.__new__, Link), state["links"])))

    def as_page(self, url: str, pages: "Pages") -> Page:
        """Store the HTML, and return the page that refers to it."""
        html = None if self.html is None else pages.save_body(self.html.encode())
        return Page(
            url,
            title=self.title,
            text=self.text,
            html=html,
            links=self.links,
            markup=self.markup,
            signs=self.signs,
            by_product=self.by_product,
        )


class Gone(ItemError):
    """The server says that there is no such page."""


class Forbidden(ItemError):
    """robots.txt rules the page out, so it was not requested."""


class Unreadable(ItemError):
    """The server sent something, but it cannot be turned into text, as with an illegible scan or a spreadsheet."""


class TemporaryFailure(ItemError):
    """The fetch failed in a way that may be over soon."""
