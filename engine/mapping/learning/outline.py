"""Reduces a page's HTML to its visible texts and the elements around them, in a form that is quick to search."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from isal import isal_zlib

from engine.mapping.json_ld import paths_in, read_json_ld, texts_at

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_NOT_TEXT = frozenset(("script", "style", "template", "noscript", "svg", "select", "textarea"))
_SEPARATORS = " :|,;·•»›"
_DASHES = re.compile(r"^[–—-] | [–—-]$")
_MAX_LABEL_LENGTH = 40
_MAX_PATH_LENGTH = 300
NO_PARENT = -1


@dataclass
class Outline:
    """Texts and elements are numbered in the page's order. Parallel lists pass quickly between processes."""

    texts: list[str] = field(default_factory=list)
    """Each text node that is not blank, with a space in front if one separates it from the text before."""
    line_of: list[int] = field(default_factory=list)
    """For each text, the line on which a browser shows it."""
    element_of: list[int] = field(default_factory=list)

    steps: list[str] = field(default_factory=list)
    """For each element, its tag with its id and classes, as in `li.price`."""
    parents: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    """For each element, how many elements its parent has before it."""
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    """With `starts`, the numbers of each element's texts."""
    near_paths: list[str] = field(default_factory=list)
    """For each element, the steps down to it from the nearest element that has a class or an id."""
    far_paths: list[str] = field(default_factory=list)
    """The same from the second nearest."""
    links: dict[int, str] = field(default_factory=dict)
    """The target of each element that is a link or lies in one."""

    label_keys: list[str | None] = field(default_factory=list)
    """For each text, its `label_key`."""
    json_ld: dict[str, list[str]] = field(default_factory=dict)
    """The values at each path, as the option `jsonld` writes it."""
    meta: dict[str, list[str]] = field(default_factory=dict)
    """The page's title and its meta tags, by name."""
    features: set[str] = field(default_factory=set)
    """The steps that occur, each with its parent's tag. Pages of one layout share most of them."""
    _at_path: dict[str, list[int]] = field(default_factory=dict)

    def tag(self, element: int) -> str:
        return _tag_of(self.steps[element])

    def at_path(self, path: str) -> list[int]:
        """Return the elements that have text, and whose near or far path this is."""
        if path not in self._at_path:
            elements = sorted({*_indexes(self.near_paths, path), *_indexes(self.far_paths, path)})
            self._at_path[path] = [element for element in elements if self.starts[element] < self.ends[element]]
        return self._at_path[path]

    def labels(self, key: str) -> list[int]:
        """Return the texts that are this label, or that start with it."""
        return _indexes(self.label_keys, key)

    def line(self, text: int) -> range:
        """Return the numbers of the texts that share a line with this one."""
        start, end, line = text, text + 1, self.line_of[text]
        while start and self.line_of[start - 1] == line:
            start -= 1
        while end < len(self.texts) and self.line_of[end] == line:
            end += 1
        return range(start, end)

    def lines(self, texts: range) -> list[range]:
        found, at = [], texts.start
        while at < texts.stop:
            found.append(range(at, at := min(self.line(at).stop, texts.stop)))
        return found

    def inside(self, element: int) -> range:
        return range(self.starts[element], self.ends[element])

    def joined(self, texts: range) -> str:
        return "".join(self.texts[texts.start : texts.stop]).strip()

    def ancestors(self, element: int) -> list[int]:
        """Return the element and those around it, from the inside out."""
        found = []
        while element != NO_PARENT:
            found.append(element)
            element = self.parents[element]
        return found


def _indexes(entries: Sequence[str | None], wanted: str) -> list[int]:
    """A page is asked for a few paths and labels, so searching for those costs less than an index of them all."""
    found, at = [], -1
    with suppress(ValueError):
        while True:
            found.append(at := entries.index(wanted, at + 1))
    return found


def trimmed(text: str) -> str:
    """Return a text without the punctuation that separates it from its neighbours."""
    text = text.strip(_SEPARATORS)
    return _DASHES.sub("", text) if text[:1] in "–—-" or text[-1] in "–—-" else text


def label_key(text: str) -> str | None:
    """Return the form in which labels are compared, or None if the text is none. It ends at the first colon."""
    return _label_key(text[: 2 * _MAX_LABEL_LENGTH])


@lru_cache(maxsize=4096)
def _label_key(start: str) -> str | None:
    """The pages of a site repeat their menus and labels."""
    label = trimmed(trimmed(start).partition(": ")[0])
    return label.casefold() if len(label) <= _MAX_LABEL_LENGTH and label[:1].isalpha() else None


def outline_of(html: str) -> Outline:
    from engine.services.crawler import visible

    return outline_of_tree(visible.parse(html))


def outline_of_tree(tree: "LexborHTMLParser") -> Outline:
    """Take the tree that `visible.parse` gives, and leave it as it is."""
    from engine.services.crawler import visible

    documents = read_json_ld(tree)
    outline = Outline(json_ld={path: texts_at(documents, path) for path in paths_in(documents)}, meta=_meta(tree))
    if tree.body:
        _walk(tree.body, outline, visible.BLOCK_TAGS | {"br", "hr", "button"})
    outline.label_keys = list(map(label_key, outline.texts))
    return outline


def outline_of_packed(html: bytes) -> Outline:
    """Take the HTML as it is stored, which costs less to hand to another process."""
    return outline_of(isal_zlib.decompress(html).decode())


def _meta(tree: "LexborHTMLParser") -> dict[str, list[str]]:
    found = defaultdict(list)
    for node in tree.css("head > title, meta[content]"):
        attributes = node.attributes
        name = attributes.get("property") or attributes.get("itemprop") or attributes.get("name")
        if node.tag == "title":
            found["<title>"].append(" ".join(node.text().split()))
        elif name:
            found[name].append(" ".join((attributes["content"] or "").split()))
    return dict(found)


class _Paths(NamedTuple):
    """What an element's own names and those of its ancestors say about it."""

    step: str
    near: str
    far: str
    feature: str


_BODY = _Paths("body", "body", "body", "")


def _walk(body: "LexborNode", outline: Outline, breaks: frozenset[str]) -> None:
    """Fill in the texts and elements.

    It keeps its own stack, since pages are nested more deeply than Python allows. The loop runs for every node of
    every page, so it works on local names and follows the nodes' pointers, which is faster than their iterators.
    """
    texts, line_of, element_of, links = outline.texts, outline.line_of, outline.element_of, outline.links
    paths, parents, positions, starts, ends = [_BODY], [NO_PARENT], [0], [0], [0]
    stack: list[tuple[LexborNode | None, int, bool]] = []
    node, element, position, line, has_gap = body.first_child, 0, 0, 0, False
    while True:
        if node is None:
            ends[element] = len(texts)
            if not stack:
                break
            node, position, is_block = stack.pop()
            element = parents[element]
            if is_block:
                line, has_gap = line + 1, True
        elif (raw := node.text_content) is not None:
            if raw.isspace():
                has_gap = True
            elif raw:
                text = " ".join(raw.split())
                texts.append(f" {text}" if has_gap or raw[0].isspace() else text)
                line_of.append(line)
                element_of.append(element)
                has_gap = raw[-1].isspace()
            node = node.next
        elif (tag := node.tag) and tag[0] != "-" and tag not in _NOT_TEXT:
            child, get = len(paths), node.attributes.get
            paths.append(_paths_of(paths[element], tag, get("id"), get("class"), get("itemprop")))
            parents.append(element)
            positions.append(position)
            starts.append(len(texts))
            ends.append(0)
            if link := (tag == "a" and get("href")) or links.get(element):
                links[child] = link
            if is_block := tag in breaks:
                line, has_gap = line + 1, True
            stack.append((node.next, position + 1, is_block))
            node, element, position = node.first_child, child, 0
        else:
            node = node.next
    outline.parents, outline.positions, outline.starts, outline.ends = parents, positions, starts, ends
    outline.steps, outline.near_paths, outline.far_paths, features = map(list, zip(*paths, strict=True))
    outline.features = set(features[1:])


@lru_cache(maxsize=8192)
def _paths_of(parent: _Paths, tag: str, id: str | None, classes: str | None, itemprop: str | None) -> _Paths:
    """The pages of a layout repeat their paths. Elements that share the strings also make a smaller pickle."""
    step = _step(tag, id, classes, itemprop)
    near, far = f"{parent.near} > {step}", f"{parent.far} > {step}"
    if step != _tag_of(step):
        near, far = step, near
    return _Paths(step, near[-_MAX_PATH_LENGTH:], far[-_MAX_PATH_LENGTH:], f"{_tag_of(parent.step)} > {step}")


@lru_cache(maxsize=8192)
def _step(tag: str, id: str | None, classes: str | None, itemprop: str | None) -> str:
    """Return an element's step. Numbers are left out of its names, since `post-123` differs on each page."""
    names = [f"#{id}" if id else "", *(f".{name}" for name in sorted((classes or "").split()))]
    return tag + re.sub(r"\d+", "*", "".join(names)) + (f"[itemprop={itemprop}]" if itemprop else "")


@lru_cache(maxsize=8192)
def _tag_of(step: str) -> str:
    return re.split(r"[#.\[]", step, maxsplit=1)[0]
