"""Collects a page's links, and leaves in the text only what they add to it."""

import re
import unicodedata
from functools import lru_cache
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
_HEADERS_AND_FOOTERS = ", ".join(
    f"{one}:not(main *, article *)"
    for one in ("header", "footer", "[role]:is([role=banner], [role=contentinfo])", "[id]:is(#header, #footer)")
)
"""The same as a list, which is matched faster but cannot be a part of a longer selector."""
_BREADCRUMBS = "[class]:is([class*=breadcrumb i], [class*=rootline i]), [id*=breadcrumb i], [aria-label*=breadcrumb i]"
_CURRENT_ENTRY = "a[aria-current], li:is(.active, .current) > a"
_SKIP_LINK = re.compile(
    r"(skip|jump|back|go) to\b|(\w+ )?(zu[mr] (seitenanfang|\w*inhalt|\w*navigation)|nach oben)", re.I
)
_IMAGES = (".jpg", ".jpeg", ".png", ".gif", ".webp")
_PROSE = "a:is(p *, dd *, main *, article *, [role=main] *)"
_PLAIN_LINK = re.compile(
    r"(?P<origin>https?://(?:www\.)?(?P<site>[a-z0-9.-]+)(?::[0-9]+)?)?"
    r"(?P<path>/(?!/)[!-\"$-:<->@-~]*)(?P<query>\?[!-\"$-~]+)?"
)
"""The form of most links: printable ASCII, with a path that starts at the root, and no fragment or semicolon."""
_MIN_MENU = 4
_MAX_LABEL = 60
_MAX_TARGET = 200


def words(node: LexborNode) -> str:
    """Return an element's text on one line."""
    if (text := node.text()).isascii():
        return " ".join(text.split())
    return unicodedata.normalize("NFC", " ".join(text.replace("\u00ad", "").split()))


def base_of(tree: LexborHTMLParser, url: str) -> str:
    base = tree.css_first("base[href]")
    return (base and resolve_url(url, base.attributes["href"] or "")) or url


def rewrite(tree: LexborHTMLParser, url: str, base: str) -> list[Link]:
    """Drop the entries of the site's menus, and the targets that no reader would ask for. Returns every link."""
    headers = tree.css(_HEADERS_AND_FOOTERS)
    menus, prose = _menu_entries(tree, headers), _ids(tree, _PROSE)
    place = _links_in(tree.css(_BREADCRUMBS)) | _ids(tree, _CURRENT_ENTRY)
    around = menus | place | _links_in(headers)
    droppable, in_own_prose = menus - place, prose - around
    targets, found = _Targets(url, base), dict[tuple[str, str, bool], None]()
    for node in tree.css("a"):
        attributes, label, mem_id = node.attributes, words(node), node.mem_id
        href = (attributes.get("href") or "").strip()
        if href[:7].lower().startswith(("mailto:", "tel:")):
            _show_address(node, href, label)
            continue
        target, is_own = targets.resolve(href)
        link = target, label[:200], mem_id not in around
        is_new, found[link] = link not in found, None
        in_menu = mem_id in droppable and is_own and not _is_informative(node, target, label)
        if in_menu or (href[:1] == "#" and _SKIP_LINK.match(label)):
            node.remove(recursive=False)
            continue
        is_wanted = not is_own or (label and (mem_id in in_own_prose or _has_suffix(target, ".pdf")))
        if is_new and is_wanted and _is_showable(target) and not targets.leads_back(target, is_own):
            fragment = href[href.index("#") :] if "#" in href else ""
            _set_target(node, attributes, shown_url(target) + fragment, label)
        else:
            _unlink(node)
    frames = [
        (_target(base, node.attributes["src"] or ""), "", True)
        for node in tree.tags("frame")
        if "src" in node.attributes
    ]
    return [Link._make(link) for link in (*found, *frames) if link[0]]


class _Targets:
    """Works out where the links of one page lead."""

    def __init__(self, url: str, base: str) -> None:
        self._base, self._site, self._key = base, site_of(url), url_key(url)
        self._bare_address = f"{self._site}{path_of(url)}"
        self._path_in_key = self._key.removeprefix(self._site).partition("?")[0]
        root = _PLAIN_LINK.fullmatch(resolve_url(base, "/") or "")
        self._origin: str | None = root and root["origin"]
        self._is_own_origin = site_of(base) == self._site

    def resolve(self, href: str) -> tuple[str, bool]:
        """Return a link's absolute URL, or "" unless it leads to a page, and whether it stays on the page's site."""
        if plain := _PLAIN_LINK.fullmatch(href):
            origin, site, path, query = plain.groups()
            address = without_tracking(href) if query else href
            if origin:
                return address, site == self._site
            if self._origin and "/." not in path:
                return self._origin + address, self._is_own_origin
        target = _target(self._base, href)
        return target, not target or site_of(target) == self._site

    def leads_back(self, target: str, is_own: bool) -> bool:
        """Return True for a link to the page itself, and for a button that shares it, which carries its address."""
        if is_own and self._path_in_key in target and url_key(target) == self._key:
            return True
        query = target.partition("?")[2]
        return bool(query) and self._bare_address in unquote(query)


def _target(base: str, href: str) -> str:
    url = resolve_url(base, href) if href and href[0] != "#" else None
    is_page = url and (is_web_url(url) or (url.startswith("file:") and base.startswith("file:")))
    return without_tracking(url) if url and is_page else ""


def _has_suffix(url: str, suffixes: str | tuple[str, ...]) -> bool:
    return url.partition("?")[0].lower().endswith(suffixes)


def _is_showable(url: str) -> bool:
    """Return True for a web address of moderate length that is no image."""
    return len(url) <= _MAX_TARGET and is_web_url(url) and not _has_suffix(url, _IMAGES)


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


def _inside(containers: list[LexborNode], tag: str) -> dict[int, LexborNode]:
    """Return the elements of a tag inside these, by `mem_id`. A selector would test all ancestors of each instead."""
    return {node.mem_id: node for one in containers for node in one.css(tag) if node.mem_id != one.mem_id}


def _links_in(containers: list[LexborNode]) -> set[int]:
    return set(_inside(containers, "a"))


def menu_entries(tree: LexborHTMLParser) -> set[int]:
    """Return the `mem_id` of each link that stands in a menu."""
    return _menu_entries(tree, tree.css(_HEADERS_AND_FOOTERS))


def _menu_entries(tree: LexborHTMLParser, headers: list[LexborNode]) -> set[int]:
    named = [node for node in tree.css(_NAMED_MENU) if _names_a_menu(f"{node.id} {node.attrs.get('class')}")]
    entries, settled = set[int](), set[int]()  # An element is settled once all its links are among the entries.
    for node in (*tree.css(_MENU), *named, *_inside(headers, "ul").values()):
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


def _is_informative(node: LexborNode, target: str, label: str) -> bool:
    """Return True if a menu entry should stay. The logo or home link is often all that names the institution."""
    is_home = bool(target) and len(path_of(target).strip("/")) <= len("de")
    is_document = target.lower().endswith(".pdf")
    return is_home or is_document or len(label) > _MAX_LABEL or _has_described_image(node)


def _has_described_image(node: LexborNode) -> bool:
    child = node.first_child
    is_only_text = child is None or (child.is_text_node and child.next is None)  # This spares most links the search.
    return not is_only_text and node.css_first("img[alt]") is not None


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
