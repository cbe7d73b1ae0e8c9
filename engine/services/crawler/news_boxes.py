"""Takes teasers, news boxes and counters out of a page, so that two versions of its own content can be compared."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from engine.services.crawler.addresses import resolve_url, url_key, without_tracking
from engine.services.crawler.links import base_of
from engine.services.crawler.markdown import from_html
from engine.services.crawler.regions import PageLayout
from engine.services.crawler.visible import block_of
from engine.text.dates import find_dates

_NEWS = r"news|aktuelles|neuigkeiten|meldungen|nachrichten"
_NEWS_NAME = re.compile(
    rf"(?<![a-z])(?<!has-)(?<!with-)(?<!no-)(?:{_NEWS}|ticker)"
    r"(?:box|block|list|liste|ticker|feed|items?|teaser|slider|widget)?(?![a-z])"
)
_ONE_ARTICLE = re.compile(r"news[-_]*(?:single|detail|text|content|body)|(?<![a-z])(?:intro|lead)(?![a-z])")
"""Names of the parts of a page that is itself a piece of news."""
_NEWS_HEADING = re.compile(
    rf"(?:(?:(?:aktuelle|neueste|letzte|latest|recent|campus|uni)[ -]?)?(?:{_NEWS}|aktuell|pressemitteilungen)|neues"
    r"|(?:aktuelle|nächste|kommende|upcoming) (?:veranstaltungen|termine|events))"
    r"(?: (?:und|and|&) \w+| (?:aus|von|vom|der|from) [\w .-]{1,40})?:?",
    re.IGNORECASE,
)
_NEWS_PATH = re.compile(rf"(?<![^/])(?:{_NEWS}|presse\w*)(?:/|\.\w+$|$)", re.IGNORECASE)
_HEADINGS = "h2, h3, h4, h5, h6"
_BOXES = "div, section, aside, ul, ol, dl, table, article"
_STAMP_WORDS = re.compile(
    r"änder|aktualisier|bearbeitet|stand\b|update|modified|changed|aufrufe|zugriffe|besucher|views|visitor", re.I
)
_STAMP = re.compile(
    r"(?:(?:diese |this )?(?:seite|page) (?:wurde |was )?)?(?:(?:zuletzt|letzte|last) )?"
    r"(?:geändert|aktualisiert|bearbeitet|änderung|aktualisierung|stand|updated?|modified|changed)(?: am| on| vom)?:? ?"
    r"(?:\w+, )?<date>(?:[ ,]+(?:um |at )?[\d:.]+(?: uhr)?)?(?:,? (?:von|by) [\w .-]{1,40})?\.?"
    r"|[\d.,]+ (?:(?:seiten)?aufrufe|zugriffe|(?:page )?views)"
    r"|(?:(?:seiten)?aufrufe|zugriffe|besucher(?:zähler)?(?: heute| gesamt| online)?|(?:page )?views|visitors)"
    r": ?[\d.,]+|(?:sie sind (?:der )?besucher|you are visitor) (?:nr\.|nummer|no\.|number)? ?[\d.,]+",
    re.IGNORECASE,
)
"""When the page was last changed, or how often it was visited."""
_MAX_STAMP = 140
_MAX_SECTION = 3000
"""A longer section with no element of its own is a chapter of the page, even under a heading such as "Aktuelles"."""


class OwnContent(NamedTuple):
    text: str
    box_links: set[str]
    """The keys of the addresses to which only boxes link."""


def own_content(html: str, url: str, ignore: Sequence[str]) -> OwnContent:
    """`ignore` has the selectors that the crawl step leaves out."""
    shorter, addresses = without_boxes(html, url)
    document = from_html(shorter, url, ignore)
    return OwnContent(document.text, {*map(url_key, addresses)} - {url_key(link.url) for link in document.links})


def is_news_address(url: str) -> bool:
    return bool(_NEWS_PATH.search(urlsplit(url).path))


def without_boxes(html: str, url: str) -> tuple[str, set[str]]:
    """Return the page without the boxes that tell of other pages or of the site's news, and where those link to."""
    layout = PageLayout(html)
    if layout.tree.body is None:
        return html, set()
    # Nothing is removed until all are found, because a box is recognised by what stands around it.
    body = layout.tree.body
    texts = [node for node in body.traverse(include_text=True) if node.is_text_node and _words(node)]
    found = *_news_boxes(layout, texts), *_teasers(layout, body), *_stamps(layout, texts)
    nodes = {node.mem_id: node for node in found}.values()
    base, links = base_of(layout.tree, url), (one for node in nodes if node.is_element_node for one in node.css("a"))
    targets = {resolve_url(base, link.attributes.get("href") or "") for link in links}
    for node in nodes:
        node.remove(recursive=False)
    return layout.tree.html or "", {without_tracking(target) for target in targets if target}


def _news_boxes(layout: PageLayout, texts: Sequence[LexborNode]) -> Iterator[LexborNode]:
    yield from filter(layout.is_beside_content, layout.tree.css("marquee"))
    for node in layout.tree.css(_BOXES):
        names = f"{node.attributes.get('id') or ''} {node.attributes.get('class') or ''}".lower()
        is_named = _NEWS_NAME.search(names) and not _ONE_ARTICLE.search(names)
        is_news = is_named or ("teaser" in names and _links_only_to_news(node))
        if is_news and layout.is_beside_content(node) and not node.css_first("[itemprop=articleBody]"):
            yield node
    for heading in layout.tree.css(_HEADINGS):
        if _NEWS_HEADING.fullmatch(_line(heading)):
            if box := _box_of(heading, heading.tag or "", layout):
                yield box
            elif sum(map(len, map(_line, section := _section_of(heading, layout)))) <= _MAX_SECTION:
                yield from section
    for text in texts:  # Many boxes have a line in bold or a <div> for a heading.
        is_caption = _NEWS_HEADING.fullmatch(_line(text)) and _words(block_of(text)) == _words(text)
        if is_caption and not _link_around(text) and block_of(text).tag not in (*_HEADINGS.split(", "), "h1", "li"):
            yield from filter(None, [_box_of(text, "h2", layout)])


def _links_only_to_news(card: LexborNode) -> bool:
    """Return True for a teaser that tells of news. Under a heading such as "Partner", any other may hold a fact."""
    targets = [link.attributes.get("href") or "" for link in card.css("a[href]")]
    return bool(targets) and all(map(_NEWS_PATH.search, targets))


def _box_of(heading: LexborNode, rank: str, layout: PageLayout) -> LexborNode | None:
    """Return the element that a heading opens, unless it has other sections of this rank too."""
    box = _with_wrappers(heading).parent
    if not box or box.tag in ("body", "html") or not layout.is_beside_content(box):
        return None
    rivals = [one for one in _section_headings(box, rank) if one.mem_id != heading.mem_id]
    # If the next heading follows at once, it is that of the first piece of news.
    opening = _words(heading) + (_words(rivals[0]) if rivals else "")
    return box if _words(box).startswith(opening) and not (rivals and heading.is_text_node) else None


def _section_of(heading: LexborNode, layout: PageLayout) -> list[LexborNode]:
    """Return a heading with its section. If no heading ends that, it reaches as far as its blocks look like news."""
    start, blocks = _with_wrappers(heading), list[LexborNode]()
    node = start.next
    while node and node.tag not in ("footer", "aside", "address"):
        if node.is_element_node and not layout.is_beside_content(node):
            break
        if node.is_element_node and _section_headings(node, heading.tag or ""):
            return [start, *blocks]
        if _words(node) and node.tag not in ("script", "style", "-comment"):
            blocks.append(node)
        node = node.next
    for count, block in enumerate(blocks[1:], 1):
        is_titled = any(one.is_element_node and one.css_first(_HEADINGS) for one in (block, blocks[count - 1]))
        if not is_titled and not any(day.start < 5 for day in find_dates(_line(block))):
            return [start, *blocks[:count]]
    return [start, *blocks]


def _section_headings(node: LexborNode, rank: str) -> list[LexborNode]:
    return [one for one in node.css(_HEADINGS) if (one.tag or "") <= rank and not _is_linked(one)]


def _with_wrappers(node: LexborNode) -> LexborNode:
    while node.parent and node.parent.tag != "body" and _words(node.parent) == _words(node):
        node = node.parent
    return node


def _stamps(layout: PageLayout, texts: Sequence[LexborNode]) -> Iterator[LexborNode]:
    """Yield the lines that only date the page or count its visitors, and the texts with figures in the footer."""
    for text in texts:
        if re.search(r"\d", text.text()) and text.parent and layout.is_in_footer(text.parent):
            yield text
        elif _STAMP_WORDS.search(text.text()) and _is_stamp(block := block_of(text)):
            yield block


def _is_stamp(block: LexborNode) -> bool:
    line = " ".join(block.text(separator=" ").split())
    if len(line) > _MAX_STAMP or block.tag in ("body", "main"):
        return False
    for day in reversed(list(find_dates(line))):
        line = f"{line[: day.start]}<date>{line[day.end :]}"
    return all(_STAMP.fullmatch(piece.strip()) for piece in re.split(r"[|·•]", line))


def _teasers(layout: PageLayout, body: LexborNode) -> Iterator[LexborNode]:
    """Yield the texts and images of teasers, or the links that hold them."""
    known: dict[int, bool] = {}
    for node in body.traverse(include_text=True):
        if not (node.tag == "img" or (node.is_text_node and _words(node))) or not (element := node.parent):
            continue
        if element.mem_id not in known:
            known[element.mem_id] = element.tag not in ("script", "style") and layout.is_teaser(element)
        if known[element.mem_id]:
            yield _link_around(node) or node


def _link_around(node: LexborNode | None) -> LexborNode | None:
    while node and node.tag != "a":
        node = node.parent
    return node


def _is_linked(heading: LexborNode) -> bool:
    return bool(heading.css_first("a[href]") or _link_around(heading))


def _words(node: LexborNode) -> str:
    return "".join(node.text().split())


def _line(node: LexborNode) -> str:
    return " ".join(node.text().split())
