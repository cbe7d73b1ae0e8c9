"""Finds the elements to which a page gives a style, as far as the page itself shows it.

Three sources count: `style` attributes, plain rules in `<style>` elements, and the class names that CSS frameworks
share. Linked style sheets are not loaded.
"""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.S)
_BRACE = re.compile(r"([{}])")
_UNCONDITIONAL_BLOCK = re.compile(r"@(layer|supports)\b|@media\s+(only\s+)?(screen|all)\s*(,[^()]*)?$", re.I)
_PLAIN_SELECTOR = re.compile(r"""[\w\s.#>+~*\[\]="'-]+(:(first|last)-(child|of-type))?""")
_MAX_SELECTORS = 300


class Style(NamedTuple):
    declaration: re.Pattern[str]
    """Matches the CSS that sets the style."""
    opposite: re.Pattern[str]
    """Matches CSS that takes it back."""
    usual: str
    """A selector of the elements that have it by their tag, attribute or class name."""


class _Sheet:
    def __init__(self, css: str) -> None:
        self._rules = _rules(css)
        self._selectors: dict[str, list[str]] = {}

    def selectors(self, declaration: re.Pattern[str]) -> list[str]:
        """Return the plain selectors of the rules that have such a declaration."""
        if declaration.pattern not in self._selectors:
            self._selectors[declaration.pattern] = [
                selector.strip()
                for written, declarations in self._rules
                if declaration.search(declarations)
                for selector in written.split(",")
                if _PLAIN_SELECTOR.fullmatch(selector.strip())
            ]
        return self._selectors[declaration.pattern]


_sheet = lru_cache(maxsize=32)(_Sheet)
"""The pages of a site repeat their style sheets."""


class Styles:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self._inline = [(node, (node.attrs["style"] or "").lower()) for node in tree.css("body [style]")]
        sheets = tree.css("style:not([media*=print i], [media*='('], noscript *)")
        self._sheets = [_sheet(sheet.text()) for sheet in sheets]

    def elements(self, style: Style, tags: frozenset[str] | None = None) -> list[LexborNode]:
        """Return the elements that have the style. With `tags`, only those of these names are returned."""
        found = {node.mem_id: node for node in self._tree.css(style.usual)}
        if by_rule := [node for node in self._matched_by_rules(style.declaration, tags) if node.mem_id not in found]:
            # Which of two rules wins is not worked out. An element for which both exist counts as unstyled.
            excepted = {node.mem_id for node in self._matched_by_rules(style.opposite, tags)}
            found |= {node.mem_id: node for node in by_rule if node.mem_id not in excepted}
        for node, declarations in self._inline:
            if style.declaration.search(declarations):
                found[node.mem_id] = node
            elif node.mem_id in found and style.opposite.search(declarations):
                del found[node.mem_id]
        return [node for node in found.values() if tags is None or node.tag in tags]

    def _matched_by_rules(self, declaration: re.Pattern[str], tags: frozenset[str] | None) -> list[LexborNode]:
        selectors = [selector for sheet in self._sheets for selector in sheet.selectors(declaration)]
        if selectors:
            with suppress(SelectolaxError):
                nodes = self._tree.css(f":is({', '.join(selectors[-_MAX_SELECTORS:])})")
                return [node for node in nodes if tags is None or node.tag in tags]
        return []


def _rules(css: str) -> list[tuple[str, str]]:
    """Return each rule's selectors and declarations, without the rules that hold only for print or some screens."""
    pieces = _BRACE.split(_COMMENT.sub("", css))
    rules, open_blocks = [], list[str]()
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            open_blocks.append(text.rpartition(";")[2].replace("<!--", "").strip())
        elif open_blocks:
            selectors = open_blocks.pop()
            if not open_blocks or (len(open_blocks) < 4 and all(map(_UNCONDITIONAL_BLOCK.match, open_blocks))):
                rules.append((selectors, text.lower()))
    return rules
