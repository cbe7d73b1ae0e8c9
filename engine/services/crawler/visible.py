"""Parses HTML into the text that a visitor sees. The model's Markdown, `select` and `split` all start from this.

Each selector of a list is tried on every element. For speed, those that have something in common are therefore grouped
behind one test that few elements pass, as in `[role]:is([role=menu], [role=menubar])`, here and in the other modules.
A group that stands before a space needs a star, as `css.py` explains.
"""

import re
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from engine.services.crawler.problems import Problem, ProblemError
from engine.services.crawler.styles import Style, Styles

BLOCKS = (
    "p, div, ul, ol, li, dl, dt, dd, table, caption, tr, td, th, h1, h2, h3, h4, h5, h6, section, article, aside, "
    "header, footer, main, nav, address, blockquote, pre, figure, figcaption, details, summary, fieldset, legend"
)
BLOCK_TAGS = frozenset(BLOCKS.split(", "))
_INLINE_TAGS = frozenset(("span", "a", "b", "strong", "i", "em", "small", "font", "time", "label", "sup", "code", "u"))
_CONTAINERS = re.compile(r"<(/?)(?:div|ul|ol|dl|table|section|article|blockquote|nav)\b", re.I)
_MAX_UNCLOSED = 5_000
_MAX_EMBEDDING_DEPTH = 20

_STRUCK = Style(
    re.compile("line-through"),
    re.compile(r"text-decoration(-line)?\s*:\s*(none|underline)"),
    "s, del, strike, .durchgestrichen, [class*=strike i]:is(.strike, .strikethrough, .strike-through), "
    "[class*=line-through i]:is(.line-through, .text-decoration-line-through)",
)
_HIDDEN = Style(
    re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|font-size\s*:\s*0[a-z]*\s*(?:[;!]|$)"),
    re.compile(r"display\s*:\s*(?:inline|block|flex|grid)|visibility\s*:\s*visible"),
    "[hidden], .hidden:not([class*=':']), .d-none:not([class*=-inline], [class*=-block], [class*=-flex])",
)
_OWN_LINE = Style(
    re.compile(r"display\s*:\s*(?:block|flex|grid|list-item|table)"),
    re.compile(r"display\s*:\s*inline"),
    ".d-block, .block",
)
_FOR_SCREEN_READERS = "span:is(.sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text)"
_SIDE_BY_SIDE = ":is([style*=flex i], [style*=grid i], .flex, .d-flex) > :is(span, b, strong, time)"
_RAISED = "sup, span[style*=super i]"
_MIN_READ_MORE = 60

_PLAIN_SIGNS = "0123456789+-()"
_SUPERSCRIPT = str.maketrans(_PLAIN_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾")
_SUBSCRIPT = str.maketrans(_PLAIN_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₍₎")
_NUMBERS = re.compile(r"[\d\s,.+()\[\]*-]*")
_ORDINAL = re.compile(r"st|nd|rd|th|e|er|re|ère|ème")

_PROTECTED_LINK = "/cdn-cgi/l/email-protection"
_PLACEHOLDER = re.compile(r"\[(?i:email(?:\s|&#160;|&#xa0;|&nbsp;)protected)\]")


def parse(html: str) -> LexborHTMLParser:
    """Return the page's tree, changed so that its text is what a visitor sees. Raises ProblemError."""
    _check_nesting(html)
    tree = LexborHTMLParser(_PLACEHOLDER.sub("", html))
    _inline_embedded(tree)
    _restore_addresses(tree)
    styles = Styles(tree)
    hidden, own_line = styles.elements(_HIDDEN, _INLINE_TAGS | {"div", "p"}), styles.elements(_OWN_LINE, _INLINE_TAGS)
    for node in styles.elements(_STRUCK):
        node.remove(recursive=False)
    for node in hidden:
        _hide(node)
    for node in tree.css(_FOR_SCREEN_READERS):
        # Such a text stays where it replaces an icon, as a label or as the only text of a link.
        if _stands_in_text(node) and not node.text().rstrip().endswith(":"):
            _empty(node)
    _mark_raised(tree)
    for node in tree.css(_SIDE_BY_SIDE):
        node.insert_after(" ")
    for node in own_line:
        _break_lines(node, tree)
    return tree


def space_blocks(tree: LexborHTMLParser) -> None:
    """Prepare a tree for `node.text()`, which would include code and join the last word of a block to the next."""
    tree.strip_tags(["script", "style", "template"])
    for block in tree.css(f"{BLOCKS}, br, hr, option, button"):
        block.insert_before(" ")
        block.insert_after(" ")


def block_of(node: LexborNode, tags: frozenset[str] = BLOCK_TAGS) -> LexborNode:
    """Return the paragraph, cell or other block in which a node stands, or else the body."""
    while node.tag not in tags and node.tag != "body" and node.parent is not None:
        node = node.parent
    return node


def _check_nesting(html: str) -> None:
    """Raise ProblemError for extreme nesting. Parsing takes time quadratic in the depth, and cannot be interrupted."""
    if html.count("<") > _MAX_UNCLOSED:
        depth = 0
        for closing in _CONTAINERS.findall(html):
            depth = max(depth - 1, 0) if closing else depth + 1
            if depth > _MAX_UNCLOSED:
                raise ProblemError(Problem("too_deep"))


def _inline_embedded(tree: LexborHTMLParser, depth: int = 0) -> None:
    """Put the content of declarative shadow roots and of `srcdoc` frames where a browser shows it."""
    # Inner hosts come first, since filling a slot copies them.
    for node in reversed(tree.css("template:is([shadowrootmode], [shadowroot]), iframe[srcdoc]")):
        if depth > _MAX_EMBEDDING_DEPTH:
            raise ProblemError(Problem("too_deep"))
        if node.tag == "iframe":
            content = node.attributes["srcdoc"] or ""
        else:
            content = (node.html or "").partition(">")[2].removesuffix("</template>")
        _check_nesting(content)
        inner = LexborHTMLParser(f"<body>{content}")
        if node.tag == "template" and node.parent:
            _fill_slots(inner, node.parent, node)
        _inline_embedded(inner, depth + 1)
        wrapper = tree.create_node("div" if node.tag == "iframe" else "span")
        wrapper.inner_html = inner.body.inner_html or "" if inner.body else ""
        node.replace_with(wrapper)


def _fill_slots(shadow: LexborHTMLParser, host: LexborNode, template: LexborNode) -> None:
    """Move the host's children into their slots. A child without a slot is not shown."""
    contents: dict[str, str] = {}
    for child in list(host.iter(include_text=True)):
        if child.mem_id != template.mem_id:
            name = child.attributes.get("slot") or "" if child.is_element_node else ""
            written = escape(child.text()) if child.is_text_node else child.html or ""
            contents[name] = contents.get(name, "") + written
            child.remove(recursive=False)
    for slot in reversed(shadow.css("slot")):
        if (content := contents.pop(slot.attributes.get("name") or "", "")).strip():
            slot.inner_html = content


def _restore_addresses(tree: LexborHTMLParser) -> None:
    """Restore the e-mail addresses that Cloudflare replaces with placeholders, as its script does in a browser."""
    for node in tree.css(f"[data-cfemail], a[href*='{_PROTECTED_LINK}']:not([data-cfemail])"):
        if "data-cfemail" in node.attributes:
            node.insert_child(_decoded(node.attributes["data-cfemail"] or ""))
        if _PROTECTED_LINK in (href := node.attributes.get("href") or ""):
            address = _decoded(href.partition("#")[2] or node.attributes.get("data-cfemail") or "")
            node.attrs["href"] = f"mailto:{address}" if address else ""


def _decoded(code: str) -> str:
    """Return the address, or "" if the code holds none. The first byte is the key with which the rest was XORed."""
    try:
        key, *rest = bytes.fromhex(code)
        address = bytes(byte ^ key for byte in rest).decode()
    except ValueError:
        return ""
    return address if "@" in address and address.isprintable() else ""


def _hide(node: LexborNode) -> None:
    """Empty a hidden element, unless it looks like something that a click opens: a tab, a panel or "read more"."""
    is_block = node.tag in BLOCK_TAGS or any(child.tag in BLOCK_TAGS for child in node.iter())
    if is_block and not _stands_in_text(node):
        return
    can_be_opened = node.id or node.attributes.get("class")
    if can_be_opened and len(node.text().strip()) >= _MIN_READ_MORE:
        node.insert_before(" ")
        node.insert_after(" ")
    elif is_block:
        node.remove(recursive=False)
    else:
        _empty(node)


def _empty(node: LexborNode) -> None:
    """Remove an element's content. The element stays, so that `select` can still read its attributes."""
    for child in list(node.iter(include_text=True)):
        child.remove(recursive=False)


def _stands_in_text(node: LexborNode) -> bool:
    return any(one is not None and one.is_text_node and one.text().strip() for one in (node.prev, node.next))


def _mark_raised(tree: LexborHTMLParser) -> None:
    """Mark superscripts and subscripts, so that a footnote's number does not become a digit of an amount."""
    for node in tree.css(f"{_RAISED}, sub"):
        text = node.text()
        if not text.strip() or (node.tag == "span" and "vertical-align" not in (node.attrs["style"] or "").lower()):
            continue
        follows_digit = node.prev is not None and (node.prev.text() or "")[-1:].isdigit()
        if node.tag == "sub":
            text = text.translate(_SUBSCRIPT) if follows_digit else text
        elif _NUMBERS.fullmatch(text):
            text = text.translate(_SUPERSCRIPT)
        elif any(map(str.isalnum, text)) and not (follows_digit and _ORDINAL.fullmatch(text)):
            text = f" ({text.strip()})"
        _empty(node)
        node.insert_child(text)


def _break_lines(node: LexborNode, tree: LexborHTMLParser) -> None:
    if not node.text().strip():
        node.insert_after(" ")
        return
    if _continues_line(node, "prev"):
        node.insert_before(tree.create_node("br"))
    if _continues_line(node, "next"):
        node.insert_after(tree.create_node("br"))


def _continues_line(node: LexborNode, side: str) -> bool:
    """Return True if text stands on that side of the element with no line break in between."""
    while node.tag not in BLOCK_TAGS and node.parent is not None:
        neighbour = getattr(node, side)
        while neighbour is not None:
            if neighbour.tag == "br" or neighbour.tag in BLOCK_TAGS:
                return False
            if (neighbour.text() or "").strip():
                return True
            neighbour = getattr(neighbour, side)
        node = node.parent
    return False
