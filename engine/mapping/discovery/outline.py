"""Reads what discovery needs of a page: its heading, its own text without teasers, and each link in its context."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from engine.base.files import digest
from engine.mapping.discovery import addresses
from engine.mapping.discovery.vocabulary import NEXT_PAGE, PAGE_NUMBER, READ_MORE, plain
from engine.services.crawler import clutter, visible
from engine.services.crawler.addresses import is_web_url, resolve_url
from engine.services.crawler.links import HEADER_OR_FOOTER, base_of, menu_entries, words
from engine.services.crawler.page import Page

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_TITLES = "h2, h3, h4, h5, [class*=title i], [class*=titel i], strong, b, td"
_BREADCRUMBS = (
    "*:is([class*=breadcrumb i], [id*=breadcrumb i], [aria-label*=breadcrumb i], [class*=rootline i], "
    "[class*=brotkr i], [class*=crumbs i]):not(body, html, :has(h1))"
)
_PAGER = "*:is([class*=pagin i], [class*=pager i], [class*=browse i], [aria-label*=pagin i]) a"
_ASIDE = "*:is(aside, [role=complementary], [class*=related i], .sidebar, #sidebar):not(:has(h1))"
_ARTICLE_TYPE = re.compile(r'"@type"\s*:\s*"(NewsArticle|BlogPosting|PressRelease)"')
_MAX_CARD, _MAX_LABEL, _MAX_TEXT, _MAX_LINKS = 700, 200, 20_000, 5000


@dataclass(frozen=True)
class OutlineLink:
    url: str
    label: str
    """The link's text, or the title of its teaser if the link only says "more"."""
    slot: str = ""
    """The elements around it. The entries of one list have the same."""
    section: str = ""
    """The heading above it, or in a menu the entry above it."""
    in_menu: bool = False
    in_aside: bool = False
    in_prose: bool = False
    turns_page: bool = False
    """It looks like a link to another page of the same list."""
    nofollow: bool = False


@dataclass(frozen=True)
class Outline:
    url: str
    heading: str
    lines: Sequence[str]
    """The page's own text, without heading, menus and teasers of other pages."""
    links: Sequence[OutlineLink] = ()
    breadcrumbs: Sequence[str] = ()
    """The sections above the page, the outermost first."""
    canonical: str = ""
    translations: Sequence[str] = ()
    language: str = ""
    is_marked_as_news: bool = False
    is_document: bool = False

    @property
    def fingerprint(self) -> str:
        return digest([self.heading, self.lines])[:16]


def outline_of(page: Page, html: str | None, label: str = "", site_name: str = "") -> Outline:
    """`label` is the text of the link that led here, and `site_name` the start page's heading."""
    url = addresses.without_session(page.url)
    if html is None:
        lines = [line.strip("# ") for line in page.text[:_MAX_TEXT].split("\n") if line.strip()]
        return Outline(url, (page.title or "".join(lines[:1]))[:_MAX_LABEL], lines, is_document=True)
    tree = visible.parse(html)
    base, root = base_of(tree, page.url), tree.css_first("html")
    canonical = _targets(tree, "link[rel=canonical i]", base)
    translations = _targets(tree, "link[rel=alternate i][hreflang]", base)
    following = [OutlineLink(one, "", turns_page=True) for one in _targets(tree, "link[rel=next i]", base)]
    is_news = any(_ARTICLE_TYPE.search(node.text()) for node in tree.css("script[type*='ld+json']"))
    may_follow = not tree.css_first("meta[name=robots i][content*=nofollow i]")
    clutter.drop_non_content(tree, clutter.banners(tree))
    visible.space_blocks(tree)
    body = _Body(tree, base, page, label, site_name)
    links = [
        *following,
        *islice(body.links(), _MAX_LINKS),
        *(OutlineLink(frame, body.heading) for frame in page.signs.frames),
    ]
    links += [OutlineLink(one.url, "") for one in page.links] if tree.css_first("frameset") else []
    site = addresses.Site(url)
    tokens = addresses.session_tokens([link.url for link in links if link.url in site])
    links = [replace(link, url=addresses.without_session(link.url, tokens)) for link in links]
    breadcrumbs = body.breadcrumbs()
    return Outline(
        url=addresses.without_session(url, tokens),
        heading=body.heading,
        lines=body.own_lines(),
        links=links if may_follow else (),
        breadcrumbs=breadcrumbs,
        canonical="".join(canonical[:1]),
        translations=translations,
        language=((root and root.attributes.get("lang")) or "")[:2].lower(),
        is_marked_as_news=is_news,
    )


def _targets(tree: LexborHTMLParser, selector: str, base: str) -> list[str]:
    found = (resolve_url(base, node.attributes.get("href") or "") for node in tree.css(selector))
    return [url for url in found if url and is_web_url(url)]


class _Body:
    def __init__(self, tree: LexborHTMLParser, base: str, page: Page, label: str, site_name: str) -> None:
        self._tree, self._base, self._url = tree, base, page.url
        self._menus = menu_entries(tree) | self._ids(f"{HEADER_OR_FOOTER} a, {_BREADCRUMBS} a")
        self._asides, self._pagers = self._ids(f"{_ASIDE} a"), self._ids(_PAGER)
        self._heading = self._main_heading(label, site_name)
        title = next((part for part in re.split(r" [|–—·-]+ |: ", page.title) if part != site_name), page.title)
        self.heading = (words(self._heading) if self._heading else title)[:_MAX_LABEL]
        self._above_heading = {node.mem_id for node in _ancestors(self._heading)}
        self._labels = Counter(_label(node) for node in tree.css("a"))
        self._teasers: list[LexborNode] = []

    def _ids(self, selector: str) -> set[int]:
        return {node.mem_id for node in self._tree.css(selector)}

    def _main_heading(self, label: str, site_name: str) -> LexborNode | None:
        """Return the page's own heading. On some sites the h1 is that of the whole site, or of the list above."""
        around = self._ids(f"*:is({HEADER_OR_FOOTER}, nav, {_ASIDE}) :is(h1, h2, h3)")
        repeats_label = [node for node in self._tree.css(":is(h1, h2, h3):not(:has(a))") if words(node) == label]
        others = (node for one in ("*:is(main, article) h1", "h1", "h2:not(:has(a))") for node in self._tree.css(one))
        own = (node for node in (*repeats_label, *others) if node.mem_id not in around)
        return next((node for node in own if words(node) not in ("", site_name)), None)

    def links(self) -> Iterator[OutlineLink]:
        nodes = self._tree.css("a[href], area[href], h1, h2, h3, h4, h5, h6, summary, caption, hr")
        rules = [number for number, node in enumerate(nodes) if node.tag == "hr"]
        # One or two rules set parts of the page apart. More stand between the entries of a list.
        last_rule = rules[-1] if 0 < len(rules) <= 2 else len(nodes)
        links = ((number, node) for number, node in enumerate(nodes) if "href" in node.attributes)
        slots = {node.mem_id: _slot(node) + " hr" * (number > last_rule) for number, node in links}
        sizes = Counter(slots.values())
        sections: list[LexborNode] = []
        for node in nodes:
            if node.mem_id not in slots:
                sections += [] if node.tag == "hr" or node.css_first("a") else [node]
                continue
            href = (node.attributes["href"] or "").strip()
            url = resolve_url(self._base, href) if href and not href.startswith("#") else None
            if url and is_web_url(url):
                yield self._link(node, url, slots[node.mem_id], sizes, sections)

    def _link(
        self, node: LexborNode, url: str, slot: str, sizes: Counter[str], sections: list[LexborNode]
    ) -> OutlineLink:
        label, relation = _label(node), (node.attributes.get("rel") or "").lower().split()
        turns_page = "next" in relation or self._turns_page(node, url, label)
        in_menu, card = node.mem_id in self._menus, None
        if in_menu:
            section = _menu_parent(node)
        else:
            card = None if turns_page else self._card(node, label)
            if card and (title := card.css_first(_TITLES)) and (title.tag in _HEADINGS or _says_nothing(label)):
                label = words(title) or label
            if card and (sizes[slot] > 1 or card.css_first("h2, h3, h4") or node.mem_id in self._asides):
                self._teasers.append(card)
            section = _section(node, card, sections)
        return OutlineLink(
            url=url,
            label=label[:_MAX_LABEL],
            slot=slot,
            section=section[:_MAX_LABEL],
            in_menu=in_menu,
            in_aside=node.mem_id in self._asides,
            in_prose=not card and not in_menu and sizes[slot] < 3,
            turns_page=turns_page,
            nofollow="nofollow" in relation,
        )

    def _turns_page(self, node: LexborNode, url: str, label: str) -> bool:
        name = plain(label)
        is_same_list = addresses.list_key(url) == addresses.list_key(self._url)
        if PAGE_NUMBER.fullmatch(name):
            return True
        if NEXT_PAGE.fullmatch(name) or label in ("»", "›", ">", ">>", "→"):
            # Each teaser of a list can say "weiter" too.
            return is_same_list or node.mem_id in self._pagers or self._labels[label] <= 2
        # On some sites, ?page=7 is the address of any page. The link then has that page's title.
        return is_same_list and (node.mem_id in self._pagers or _says_nothing(label)) and self._labels[label] <= 2

    def _card(self, node: LexborNode, label: str) -> LexborNode | None:
        """Return the element that presents the linked page, such as a list item, a row or a teaser."""
        card, slot, target = None, _slot(node), node.attributes["href"]
        # "Leitung: <a>Ada Muster</a>" is a fact of this page, and no teaser of another.
        must_lead = not _says_nothing(label) and not (node.parent and node.parent.tag in _HEADINGS)
        for outer in (node, *islice(_ancestors(node), 4)):
            if outer.mem_id in self._above_heading or outer.tag in ("body", "main", "ul", "ol", "table", "tbody"):
                break
            text = words(outer)
            if len(text) > _MAX_CARD:
                break
            if any(one.attributes.get("href") != target and _slot(one) == slot for one in outer.css("a")):
                break
            if must_lead and not _from_first_letter(text).startswith(_from_first_letter(label)[:20]):
                return card if card is not node else None
            card = outer
            if outer.tag in ("li", "tr", "article"):
                break
        return card

    def breadcrumbs(self) -> list[str]:
        trail = self._tree.css_first(_BREADCRUMBS)
        parts = re.split(r"[\n>›»|]| / ", trail.text(separator="\n")) if trail else []
        names = [" ".join(part.split()).strip("/ ") for part in parts]
        above = (name for name in names if name and not self.heading.startswith(name.rstrip(".… ")))
        return [name for name in above if not (self.heading and name.endswith(self.heading))]

    def own_lines(self) -> list[str]:
        """Return the text, block by block. This takes the tree apart, and so has to come last."""
        menus = [node for node in self._tree.css("a") if node.mem_id in self._menus]
        around = self._tree.css(f"{HEADER_OR_FOOTER}, nav, {_BREADCRUMBS}")
        for node in (*around, *menus, *self._teasers, *filter(None, [self._heading])):
            if node.mem_id not in self._above_heading:
                node.remove(recursive=False)
        root = self._tree.css_first("main, [role=main]") or self._tree.body
        if root is None:
            return []
        for block in self._tree.css(f"{visible.BLOCKS}, br"):
            block.insert_before("\u2029")
            block.insert_after("\u2029")
        # A box with the page's facts often stands beside the main element.
        inside = {node.mem_id for node in root.css("aside")}
        parts = [root, *(node for node in self._tree.css("aside") if node.mem_id not in inside)]
        text = "\u2029".join(part.text() for part in parts)
        lines = (" ".join(line.split()) for line in text.split("\u2029"))
        return "\n".join(filter(None, lines))[:_MAX_TEXT].splitlines()


def _ancestors(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None and (node := node.parent) is not None and node.tag != "html":
        yield node


def _slot(node: LexborNode) -> str:
    outer = list(islice(_ancestors(node), 3))
    names = (f"{one.tag}.{''.join((one.attributes.get('class') or '').split()[:1])}" for one in outer)
    return re.sub(r"\d+|odd|even|first|last|active", "", " ".join(names))


def _label(node: LexborNode) -> str:
    image = node.css_first("img[alt]")
    described = node.attributes.get("aria-label") or node.attributes.get("title") or node.attributes.get("alt")
    return words(node) or described or (image and image.attributes["alt"]) or ""


def _from_first_letter(text: str) -> str:
    return re.sub(r"^[\W\d]+", "", text)


def _says_nothing(label: str) -> bool:
    return bool(READ_MORE.fullmatch(plain(label)))


def _menu_parent(node: LexborNode) -> str:
    entries = [outer for outer in islice(_ancestors(node), 6) if outer.tag == "li"]
    above = entries[1].css_first("a, span, button") if len(entries) > 1 else None
    return words(above) if above else ""


def _section(node: LexborNode, card: LexborNode | None, sections: list[LexborNode]) -> str:
    """Return the last heading whose part of the page holds the link. A teaser's own title does not count."""
    outer = {one.mem_id for one in _ancestors(card or node)}
    for heading in reversed(sections[-200:]):
        parent = heading.parent
        if parent is not None and parent.tag == "header":
            parent = parent.parent
        if parent is not None and parent.mem_id in outer:
            return words(heading)
    return ""
