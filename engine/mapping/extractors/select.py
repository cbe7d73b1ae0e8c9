"""Reads a field by its CSS selector."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from engine.mapping.crawled_page import PagePart
from engine.mapping.extractors.local import LocalExtractor
from engine.mapping.fields import Field
from engine.services.crawler.css import with_stars

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_HIDDEN = "[hidden], [style*='display:none' i], [style*='display: none' i]"


class SelectExtractor(LocalExtractor):
    name = "select"

    def handles(self, field: Field) -> bool:
        return bool(field.select)

    def candidates(self, field: Field, part: PagePart) -> Iterator[tuple[str, str]]:
        if not field.select or not (document := self._page.document(part)):
            return
        nodes = document.tree.css(with_stars(field.select))
        if len(nodes) > 1 and field.type != "list":  # What is visible comes before what is in a closed panel.
            hidden = {node.mem_id for node in document.tree.css(f"{_HIDDEN}, *:is({_HIDDEN}) *")}
            nodes.sort(key=lambda node: node.mem_id in hidden)
        for node in nodes:
            text = _text_of(node, field, document.tree, part["url"])
            yield text, text


def _text_of(node: "LexborNode", field: Field, tree: "LexborHTMLParser", url: str) -> str:
    attribute, link = field.attr, node.attributes.get("href") or ""
    if not attribute and link and (field.type == "url" or (field.type == "email" and link.startswith("mailto:"))):
        attribute = "href"
    if not attribute:
        return node.attributes.get("content") or "" if node.tag == "meta" else node.text()
    text = (node.attributes.get(attribute) or "").strip()
    if text.lower().startswith("mailto:"):
        return text[len("mailto:") :].partition("?")[0]
    if text and attribute in ("href", "src"):
        base = tree.css_first("base[href]")
        with suppress(ValueError):
            return urljoin(urljoin(url, base.attributes["href"] if base else ""), text).replace(" ", "%20")
    return text
