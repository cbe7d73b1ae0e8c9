"""Removes from a page what only costs tokens. Each rule looks at this page alone, and in doubt keeps the text."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_NON_CONTENT = "script, style, template, svg, canvas, iframe, object > param, datalist, input, textarea, link, meta"
_CONSENT = ", ".join(f"[{name}]:is([{name}*=cookie i], [{name}*=consent i])" for name in ("id", "class"))
_BANNER = re.compile(r"banner|bar|notice|hinweis|popup|modal|dialog|overlay|consent|law|box", re.I)
_LONG_CHOICE = 12
_FILE_NAME = re.compile(r"\S+\.(jpe?g|png|gif|svg|webp)", re.I)


def banners(tree: LexborHTMLParser) -> list[LexborNode]:
    """Return the page's cookie banners."""
    return [node for node in tree.css(_CONSENT) if _is_banner(node)]


def drop_non_content(tree: LexborHTMLParser, cookie_banners: list[LexborNode]) -> None:
    """Remove code, form controls and cookie banners."""
    choices = [node for node in tree.css("select") if len(node.css("option")) > _LONG_CHOICE]
    unchosen = [option for node in choices for option in node.css("option:not([selected])")]
    script_warnings = [
        node for node in tree.css("noscript") if "javascript" in node.text().lower() and len(node.text()) < 300
    ]
    for node in (*tree.css(_NON_CONTENT), *cookie_banners, *unchosen, *script_warnings):
        node.remove(recursive=False)


def drop_decoration(tree: LexborHTMLParser) -> None:
    """Replace images by their alt text, and remove emphasis, which would split names and numbers."""
    seen = set()
    for image in tree.css("img"):
        alt = " ".join((image.attributes.get("alt") or "").split())
        is_caption = image.parent and image.parent.tag in ("a", "figure") and alt in image.parent.text()
        if alt and alt not in seen and not is_caption and not _FILE_NAME.fullmatch(alt):
            image.insert_before(f" {alt} ")
        seen.add(alt)
        image.remove(recursive=False)
    for node in tree.css(
        "b, strong, i, em, u, mark, ins, sup, sub, slot, font, noscript, form, button, label, video, audio"
    ):
        if node.tag in ("button", "label", "form", "noscript"):
            node.insert_before(" ")
            node.insert_after(" ")
        node.unwrap(delete_empty=True)


def move_abbreviations(tree: LexborHTMLParser) -> None:
    """Spell out each abbreviation once at the end of the page, so that the sentences stay as a reader sees them."""
    meanings: dict[str, None] = {}
    for node in tree.css("abbr, acronym"):
        short, meaning = node.text().strip(), (node.attributes.get("title") or "").strip()
        if meaning and sum(map(str.isupper, short)) > 1:
            meanings[f"{short}: {meaning}"] = None
        node.unwrap(delete_empty=True)
    if meanings and tree.body:
        paragraph = tree.create_node("p")
        paragraph.insert_child("; ".join(meanings))
        tree.body.insert_child(paragraph)


def _is_banner(node: LexborNode) -> bool:
    names = f"{node.attributes.get('id')} {node.attributes.get('class')}"
    if node.tag in ("html", "body", "main", "article") or not _BANNER.search(names):
        return False
    # Sites also put such a class on a wrapper around everything, and a study can be about consent.
    if node.css_first("main, article, h1, [role=main]") or not node.css_first("button, a, input"):
        return False
    text = node.text().lower()
    return "cookie" in text[:600]
