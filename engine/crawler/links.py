"""Collects a page's links, and leaves in the text only what they add to it."""

import re
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from engine.crawler.addresses import is_web, joined, likeness, site_of, without_tracking
from engine.crawler.page import Link

_NAMED_MENU = ", ".join(f"[{name}*={word} i]" for name in ("id", "class") for word in ("nav", "menu"))
_MENU_NAME = re.compile(r"(\b|_|main|sub|top|meta|side|foot|head)(nav|navi|navigation|navbar|menue?)(\b|_|\d)", re.I)
_FRAME = ":is(header, footer, [role=banner], [role=contentinfo], #header, #footer):not(main *, article *) a"
_PLACE = "[class*=breadcrumb i] a, [id*=breadcrumb i] a, [aria-label*=breadcrumb i] a, [class*=rootline i] a"
_PROSE = "p a, dd a, main a, article a, [role=main] a"
_MIN_MENU = 4
_MAX_LABEL = 60
_MAX_TARGET = 200


def words(node: LexborNode) -> str:
    return " ".join(node.text().replace("\u00ad", "").split())


def base_of(tree: LexborHTMLParser, url: str) -> str:
    base = tree.css_first("base[href]")
    return (base and joined(url, base.attributes["href"] or "")) or url


def rewrite(tree: LexborHTMLParser, url: str, base: str) -> list[Link]:
    """Drop the entries of the site's menus, and the targets that no reader would ask for. Returns every link."""
    menus, frame = _menu_entries(tree), _ids(tree, _FRAME)
    place, prose = _ids(tree, _PLACE), _ids(tree, _PROSE)
    site, found = site_of(url), dict[Link, None]()
    for node in tree.css("a"):
        href, label, node_id = (node.attributes.get("href") or "").strip(), words(node), node.mem_id
        if href.lower().startswith(("mailto:", "tel:")):
            _spell_out(node, href, label)
            continue
        target = "" if href.startswith("#") or not href else without_tracking(joined(base, href) or "")
        is_page = is_web(target) or target.startswith("file:")
        is_own = not is_page or site_of(target) == site
        in_content = node_id not in menus and node_id not in frame and node_id not in place
        if is_page:
            found[Link(target, label[:200], in_content)] = None
        if node_id in menus and node_id not in place and is_own and not _names_something(node, target, label):
            node.remove(recursive=False)
        elif is_web(target) and _worth_its_target(target, url, label, is_own, in_content and node_id in prose):
            node.attrs["href"] = target + "".join(href.partition("#")[1:])
            if "title" in node.attributes:
                del node.attrs["title"]
        else:
            _unlink(node)
    frames = [joined(base, node.attributes["src"] or "") for node in tree.css("frame[src]")]
    return [*found, *(Link(target, "", True) for target in frames if target)]


def _ids(tree: LexborHTMLParser, selector: str) -> set[int]:
    return {node.mem_id for node in tree.css(selector)}


def _menu_entries(tree: LexborHTMLParser) -> set[int]:
    named = [node for node in tree.css(_NAMED_MENU) if _MENU_NAME.search(f"{node.id} {node.attributes.get('class')}")]
    entries = set()
    for node in (*tree.css("nav, [role=navigation], [role=menu], [role=menubar]"), *named):
        if node.tag in ("html", "body") or node.css_first("main, article, h1:not(:has(a))"):
            continue
        inside = node.css("a")
        linked = sum(len(words(link)) for link in inside)
        # A wrapper around the content can have such a name too, but a menu is links and little else.
        if node.tag == "nav" or (len(inside) >= _MIN_MENU and linked >= 0.8 * len(words(node))):
            entries |= {link.mem_id for link in inside}
    return entries - _ids(tree, "article a")


def _names_something(node: LexborNode, target: str, label: str) -> bool:
    """The link to the home page often is the only place that names the institution."""
    is_home = bool(target) and urlsplit(target).path.count("/") <= 2 and len(urlsplit(target).path.strip("/")) <= 2
    return is_home or len(label) > _MAX_LABEL or node.css_first("img[alt]") is not None


def _worth_its_target(target: str, url: str, label: str, is_own: bool, in_prose: bool) -> bool:
    if len(target) > _MAX_TARGET or likeness(target) == likeness(url):
        return False
    if not is_own:
        # A button that shares the page carries the page's own address.
        return not site_of(url) or site_of(url) not in unquote(urlsplit(target).query)
    return bool(label) and (in_prose or urlsplit(target).path.lower().endswith(".pdf"))


def _spell_out(node: LexborNode, href: str, label: str) -> None:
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
