"""Collects a page's links, and leaves in the text only what they add to it."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from engine.services.crawler.addresses import (
    is_web_url,
    path_of,
    resolve_url,
    shown_url,
    site_of,
    url_key,
    without_tracking,
)
from engine.services.crawler.page import Link

_MENU = "nav, [role]:is([role=navigation], [role=menu], [role=menubar])"
_NAMED_MENU = ", ".join(f"[{name}]:is([{name}*=nav i], [{name}*=menu i])" for name in ("id", "class"))
_MENU_NAME = re.compile(r"(\b|_|main|sub|top|meta|side|foot|head)(nav|navi|navigation|navbar|menue?)(\b|_|\d)", re.I)
HEADER_OR_FOOTER = "*:is(header, footer, [role=banner], [role=contentinfo], #header, #footer):not(main *, article *)"
_BREADCRUMBS = (
    "*:is([class*=breadcrumb i], [id*=breadcrumb i], [aria-label*=breadcrumb i], [class*=rootline i]) a, "
    "a[aria-current], li:is(.active, .current) > a"
)
_SKIP_LINK = re.compile(
    r"(skip|jump|back|go) to\b|(\w+ )?(zu[mr] (seitenanfang|\w*inhalt|\w*navigation)|nach oben)", re.I
)
_IMAGES = (".jpg", ".jpeg", ".png", ".gif", ".webp")
_PROSE = "a:is(p *, dd *, main *, article *, [role=main] *)"
_MIN_MENU = 4
_MAX_LABEL = 60
_MAX_TARGET = 200


def words(node: LexborNode) -> str:
    """Return an element's text on one line."""
    return unicodedata.normalize("NFC", " ".join(node.text().replace("\u00ad", "").split()))


def base_of(tree: LexborHTMLParser, url: str) -> str:
    base = tree.css_first("base[href]")
    return (base and resolve_url(url, base.attributes["href"] or "")) or url


class _Target(NamedTuple):
    url: str
    """The link's absolute URL, or "" unless it leads to a page."""
    site: str
    is_showable: bool
    """It is a web address of moderate length, and no image."""
    is_document: bool


def rewrite(tree: LexborHTMLParser, url: str, base: str) -> list[Link]:
    """Drop the entries of the site's menus, and the targets that no reader would ask for. Returns every link."""
    menus, place, prose = menu_entries(tree), _ids(tree, _BREADCRUMBS), _ids(tree, _PROSE)
    around = menus | place | _ids(tree, f"{HEADER_OR_FOOTER} a")
    droppable, in_own_prose = menus - place, prose - around
    site, root, found = site_of(url), resolve_url(base, "/") or base, dict[Link, None]()
    for node in tree.css("a"):
        attributes, label, mem_id = node.attributes, words(node), node.mem_id
        href = (attributes.get("href") or "").strip()
        # Links that start at the root repeat on every page of a site, and so are resolved only once.
        if href.startswith(("/", "http://", "https://")):
            target = _target(root, href)
        elif href.lower().startswith(("mailto:", "tel:")):
            _show_address(node, href, label)
            continue
        else:
            target = _target(base, href)
        link = Link(target.url, label[:200], mem_id not in around)
        is_own, is_new = not target.url or target.site == site, link not in found
        found[link] = None
        in_menu = mem_id in droppable and is_own and not _is_informative(node, link)
        is_wanted = not is_own or (label and (mem_id in in_own_prose or target.is_document))
        if in_menu or (href[:1] == "#" and _SKIP_LINK.match(label)):
            node.remove(recursive=False)
        elif is_new and is_wanted and target.is_showable and not _leads_back(target.url, url, is_own):
            fragment = href[href.index("#") :] if "#" in href else ""
            _set_target(node, attributes, shown_url(target.url) + fragment, label)
        else:
            _unlink(node)
    frames = [Link(_target(base, node.attributes["src"] or "").url, "", True) for node in tree.css("frame[src]")]
    return [link for link in (*found, *frames) if link.url]


@lru_cache(maxsize=4096)
def _target(base: str, href: str) -> _Target:
    url = resolve_url(base, href) if href and href[0] != "#" else None
    if not url or not ((is_web := is_web_url(url)) or (url.startswith("file:") and base.startswith("file:"))):
        return _Target("", "", False, False)
    url = without_tracking(url)
    path = url.partition("?")[0].lower()
    is_showable = is_web and len(url) <= _MAX_TARGET and not path.endswith(_IMAGES)
    return _Target(url, site_of(url), is_showable, path.endswith(".pdf"))


def _set_target(node: LexborNode, attributes: dict[str, str | None], target: str, label: str) -> None:
    if not label and not node.css_first("img[alt]:not([alt=''])"):
        node.insert_before(f" {target} ")
        _unlink(node)
        return
    if attributes["href"] != target:
        node.attrs["href"] = target
    if "title" in attributes:
        del node.attrs["title"]


def _ids(tree: LexborHTMLParser, selector: str) -> set[int]:
    return {node.mem_id for node in tree.css(selector)}


def menu_entries(tree: LexborHTMLParser) -> set[int]:
    """Return the `mem_id` of each link that stands in a menu."""
    named = [node for node in tree.css(_NAMED_MENU) if _names_a_menu(f"{node.id} {node.attrs.get('class')}")]
    entries, settled = set[int](), set[int]()  # An element is settled once all its links are among the entries.
    for node in (*tree.css(_MENU), *named, *tree.css(f"{HEADER_OR_FOOTER} ul")):
        if node.tag in ("html", "body"):
            continue
        # Most of these elements are the items of a menu that is already known, and need no search of their own.
        if (parent := node.parent) is not None and parent.mem_id in settled:
            settled.add(node.mem_id)
            continue
        inside = node.css("a")
        if len(inside) < _MIN_MENU and node.tag != "nav":
            continue
        ids = {link.mem_id for link in inside}
        if ids <= entries:
            settled.add(node.mem_id)
            continue
        if node.css_first("main, article, h1:not(:has(a))"):
            continue
        # A wrapper around the content can have such a name too, but a menu is links and little else.
        if node.tag == "nav" or _is_mostly_links(node, inside):
            entries |= ids
            settled.add(node.mem_id)
    return entries and entries - _ids(tree, "article a")


@lru_cache(maxsize=1024)
def _names_a_menu(names: str) -> bool:
    return _MENU_NAME.search(names) is not None


def _is_mostly_links(node: LexborNode, links: list[LexborNode]) -> bool:
    return sum(len(words(link)) for link in links) >= 0.8 * len(words(node))


def _is_informative(node: LexborNode, link: Link) -> bool:
    """Return True if a menu entry should stay. The logo or home link is often all that names the institution."""
    is_home = bool(link.url) and len(path_of(link.url).strip("/")) <= len("de")
    is_document = link.url.lower().endswith(".pdf")
    return is_home or is_document or len(link.text) > _MAX_LABEL or node.css_first("img[alt]") is not None


def _leads_back(target: str, url: str, is_own: bool) -> bool:
    """Return True for a link to the page itself, and for a button that shares it, which carries its address."""
    if is_own and url_key(target) == url_key(url):
        return True
    query = target.partition("?")[2]
    return bool(query) and _bare_address(url) in unquote(query)


@lru_cache(maxsize=1)
def _bare_address(url: str) -> str:
    """Return a page's site and path. Each of its links asks for them."""
    return f"{site_of(url)}{path_of(url)}"


def _show_address(node: LexborNode, href: str, label: str) -> None:
    address = unquote(href.partition(":")[2].partition("?")[0]).strip()
    shows_number = href.lower().startswith("tel:") and sum(map(str.isdigit, label)) > 4
    if address and address not in label and not shows_number:
        node.insert_after(f" ({address})")
    _unlink(node)


def _unlink(node: LexborNode) -> None:
    # Neighbouring links are set apart by their style alone.
    following = node.next
    if following is not None and following.tag == "a":
        node.insert_after(" ")
    node.unwrap(delete_empty=True)
