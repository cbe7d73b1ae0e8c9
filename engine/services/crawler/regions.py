"""Tells in which region of a page a text stands: the main content, or a menu, teaser, byline, header or footer.

A text belongs to the main content unless the page's structure or wording shows otherwise. A sidebar with facts or
contacts is main content too. Only the elements around a text are examined, which is much faster than sorting them all.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from engine.services.crawler.visible import BLOCK_TAGS, block_of
from engine.text.phrase import Phrase


class Region(Enum):
    MAIN = auto()
    WEBMASTER = auto()
    """The line that says who looks after the page."""
    BYLINE = auto()
    """The line that says who wrote the page or took a picture, or when the page was published or changed."""
    TEASER = auto()
    MENU = auto()
    FOOTER = auto()
    HEADER = auto()


class Place(NamedTuple):
    """One occurrence of a text."""

    region: Region
    line: str
    """The text of the block in which it stands."""


_BLOCK_TAGS = BLOCK_TAGS | {"option"}
_UNSEEN_TAGS = frozenset(("script", "style", "template", "textarea"))
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTENT = "main, [role=main], h1"
_SOFT_HYPHEN, _SOFT_HYPHEN_ENTITY = "\u00ad".encode(), re.compile(rb"&(?:shy|#173);")
_MAX_LINE, _MAX_BYLINE, _MAX_AUTHOR_BOX, _MAX_HEADING, _MAX_SIBLINGS = 300, 140, 700, 80, 30


def _named(words: str) -> re.Pattern[str]:
    """Return a pattern for the classes and ids that have one of these words. "has-footer" names no footer."""
    return re.compile(rf"(?<![a-z])(?<!has-)(?<!with-)(?<!no-)(?:{words})(?![a-z])")


_MENU_NAME = _named(r"(?:main|sub|top|meta|side|foot|head)?(?:nav|navi|navigation|navbar|menue?)")
_BREADCRUMB_NAME = re.compile(r"breadcrumb|rootline|brotkr")
_FOOTER_NAME = re.compile(
    r"(?<!\S)(?:(?:site|page|main|global|l|c)[-_]?)?(?:footer|contentinfo|fuss(?:zeile)?\b|colophon)"
)
_HEADER_NAME = re.compile(r"(?<!\S)(?:(?:site|global)[-_]?)?(?:header|masthead|kopf(?:zeile)?)(?!\S)")
_SIDEBAR_NAME = _named(r"sidebar|aside|marginal\w*|seitenleiste|widget")
_BYLINE_NAME = _named(
    r"by-?line|dateline|authors?|autor(?:in|en)?|(?:entry|post|article|news)[-_]*(?:meta|info|date|author)"
    r"|posted(?:-on|-by)?|pubdate|date(?:published|modified)|last[-_]?(?:modified|updated?|changed?)|(?:photo)?credits?"
)
_KEYWORDS_NAME = _named(r"tags?|keywords?|schlagw\w+|category|categories|cat-links")
_TEASER_NAME = re.compile(r"teaser")
_RELATED_NAME = _named(
    r"related\w*|recommend\w+|similar\w*|(?:cross|up)-?sell\w*|more-(?:news|posts|articles|projects|stories)"
    r"|(?:latest|recent|popular|other|weitere|next|prev|previous)[-_]?(?:news|posts?|articles?|entries|proje[ck]t\w*)"
)
_FACTS = re.compile(
    r"kontakt|contact|ansprech|person|people|team|member|mitglied|mitarbeit|staff|leitung|partner|beteiligt|förder"
    r"|foerder|fund(?:ing|er|ed)|sponsor|steckbrief|fakten|facts|eckdaten|projektdaten|blick|glance|details|download"
    r"|laufzeit|ergebnis|results|infos?\b|informationen|infobox",
    re.IGNORECASE,
)
_NAMING_ATTRIBUTES = frozenset(("id", "class", "role", "rel", "itemprop"))
_TELLING_NAMES = (
    *(_MENU_NAME, _BREADCRUMB_NAME, _FOOTER_NAME, _HEADER_NAME, _SIDEBAR_NAME),
    *(_BYLINE_NAME, _KEYWORDS_NAME, _TEASER_NAME, _RELATED_NAME, _FACTS),
)
_OTHER_PAGES = re.compile(
    r"(?:(?:weitere|andere|ähnliche|verwandte|passende|neueste|beliebte\w*|mehr|more|other|related|similar|recent"
    r"|latest|popular|recommended|featured) (?:\w+ )?\w*(?:projekte|vorhaben|artikel|beiträge|meldungen|nachrichten"
    r"|mitteilungen|angebote|dienste|veranstaltungen|produkte|bücher|stellen|news|projects|articles|posts|stories"
    r"|services|events|products|books|jobs|items)\b"
    r"|.*\b(?:könnten? .*(?:interessieren|gefallen)|auch interessant|(?:might|may) also|also (?:bought|viewed|like))"
    r"|(?:lesen sie auch|mehr zum thema|siehe auch|meistgelesen|see also|read (?:also|next)|most read|related)\W*$)",
    re.IGNORECASE,
)
_NEWS = re.compile(r"aktuell|news|neuigkeiten|meldungen|nachrichten|veranstaltungen|events", re.IGNORECASE)
_READ_ON = re.compile(
    r"\W*(?:weiterlesen|(?:mehr|more)(?= ?\W*$)|mehr (?:lesen|erfahren)|zum (?:artikel|projekt|beitrag)|read more)\b",
    re.I,
)
_ACADEMIC_TITLE = re.compile(r"\b(?:Prof|Dr)\.")

_WEB_ROLE = (
    r"web-?(?:master(?:in)?|redaktion|redakteur(?:in)?|team|admin\w*|design)|web (?:editor|team|master)"
    r"|(?:online|internet|seiten)-?(?:redaktion|verantwortlich\w*|betreuung)"
)
_BEFORE_WEBMASTER = re.compile(
    rf"(?:\b(?:{_WEB_ROLE}|(?:inhaltlich|redaktionell)e? verantwort\w+|(?<!\w )redaktion|v\. ?i\. ?s\. ?d\. ?p\.?"
    r"|(?:verantwortlich|zuständig|fragen|feedback|hinweise|kontakt|ansprechp\w+) (?:für|zu[mr]?) "
    r"(?:die(?:se[nr]?)? |de[nr] )?"
    r"(?:inhalte? (?:d\w+ )?)?(?:(?:web|internet)?seite|website|inhalte?)(?: an)?"
    r"|für (?:den inhalt )?d\w+ (?:web|internet)?seite (?:ist )?(?:verantwortlich|zuständig)"
    r"|seite (?:\w+ )?(?:betreut|gepflegt) von"
    r"|(?:responsible for|questions about) (?:the content of )?th(?:is|e) (?:page|(?:web)?site|content)"
    r"|(?:page|site) (?:editor|owner|maintained by))\b)"
    # Only a name and its contact details can stand between the role and the text.
    r"(?:\.?\s*[:(][^:|·;]{0,60}(?:\b(?:e-?mail|tel(?:efon)?\.?|phone):[^:|·;]{0,40}){0,2}|\W*)$",
    re.IGNORECASE,
)
_AFTER_WEBMASTER = re.compile(rf"\s*[,(–-]\s*(?:{_WEB_ROLE})\b(?!:)", re.IGNORECASE)
_WEBMASTER_ADDRESS = re.compile(r"(?:web-?(?:master|redaktion|team|admin)|(?:online|internet)-?redaktion)\b\S*@", re.I)
_BEFORE_BYLINE = re.compile(
    r"(?:^|[|·•(]\s*)(?:(?:text|autor(?:in|en)?|verfasser(?:in)?|author|fotos?|bild(?:quelle|nachweis)?|photo):"
    r"|(?:verfasst|geschrieben|gepostet|ein (?:beitrag|artikel)) (?:von|am)\b|(?:veröffentlicht|erstellt) (?:am|von)\b"
    r"|(?:written|posted) (?:by|on)\b|published on\b|(?:zuletzt|letzte|last) (?:geändert|aktualisiert|bearbeitet"
    r"|änderung|aktualisierung|updated?|modified|changed))(?: am| on| von| by)?:?(?:[^:|·•]|(?<=\d):){0,50}$",
    re.IGNORECASE,
)
_SIGNED = re.compile(
    r"(?:[^|·]{0,25}[|·,] ?)?(?:[Vv]on|[Bb]y) (?:[A-ZÄÖÜ][\w.'’-]+ ){1,4}[A-ZÄÖÜ][\w'’-]+"
    r"(?:[ ,|·•–-]+(?:[A-ZÄÖÜ\d][\w.:/-]*|und|and|am|on|um|at))*"
)
"""A whole line such as "Von Ada Muster, 3. Mai 2027"."""
_COPYRIGHT = re.compile(r"(?:©|\(c\)|copyright) ?(?:©|\d{4})", re.IGNORECASE)


class PageLayout:
    """The HTML of one page, in which texts can be looked up."""

    def __init__(self, html: str | bytes) -> None:
        """Bytes are UTF-8, which is also what the parser works on."""
        html = html.encode(errors="ignore") if isinstance(html, str) else html
        if _SOFT_HYPHEN[-1] in html:  # One byte is found much faster than two.
            html = html.replace(_SOFT_HYPHEN, b"")
        self.tree = LexborHTMLParser(_SOFT_HYPHEN_ENTITY.sub(b"", html))
        self._found: dict[str, list[LexborNode]] = {}

    def places(self, phrase: Phrase) -> Iterator[Place]:
        seen = set[int]()
        for node in self._elements_with(phrase.key):
            block = block_of(node, _BLOCK_TAGS)
            if not phrase.may_be_in(block.text()):
                continue
            own = _text(node, " ")
            if block.mem_id != node.mem_id and (span := next(phrase.spans(own), None)):
                line = _text(block, " ")
                offset = max(line.find(own), 0)
                yield Place(self._region(node, block, line, (offset + span[0], offset + span[1])), line)
            elif block.mem_id not in seen:
                seen.add(block.mem_id)
                line = own if block.mem_id == node.mem_id else _text(block, " ")
                yield from (Place(self._region(node, block, line, span), line) for span in phrase.spans(line))

    def links_to(self, address: str) -> Iterator[Place]:
        """Yield the place of each link whose target contains the address."""
        for node in self.tree.css("a[href]"):
            if address.lower() in (node.attributes["href"] or "").lower():
                block = block_of(node, _BLOCK_TAGS)
                line, label = _text(block, " "), _text(node, " ")
                start = max(line.find(label), 0)
                is_webmaster = _WEBMASTER_ADDRESS.match(address) or re.fullmatch(_WEB_ROLE, label, re.IGNORECASE)
                region = self._region(node, block, line, (start, start + len(label)))
                yield Place(Region.WEBMASTER if is_webmaster else region, line)

    def has_element(self, text: str) -> bool:
        """Return True if an element, or a line in one, has just this text."""
        return any(
            _text(child).strip(" :,;|").casefold() == text.casefold()
            for node in self._elements_with(Phrase(text).key)
            for child in node.iter(include_text=True)
            if child.is_text_node
        )

    def is_teaser(self, node: LexborNode) -> bool:
        """Return True if an element lies in a box that is about another page, or is the heading of such a box."""
        ancestors = list(_with_ancestors(node))
        if node.tag in _HEADINGS[1:] and _OTHER_PAGES.match(_text(node)[:_MAX_HEADING]):
            return True
        return all(one.tag != "h1" for one in ancestors) and self._is_teaser(ancestors, [*map(_names, ancestors)])

    def is_in_footer(self, node: LexborNode) -> bool:
        ancestors = list(_with_ancestors(node))
        return self._region_by_structure(ancestors, [*map(_names, ancestors)]) is Region.FOOTER

    def _elements_with(self, word: str) -> list[LexborNode]:
        if word not in self._found:
            selector = f':not(script):lexbor-contains("{word}" i)'  # Scripts are long, and so are not even searched.
            nodes = self.tree.body.css(selector) if word and self.tree.body else []
            self._found[word] = [node for node in nodes if node.tag not in _UNSEEN_TAGS]
        return self._found[word]

    def _region(self, node: LexborNode, block: LexborNode, line: str, span: tuple[int, int]) -> Region:
        if block.tag == "h1":
            return Region.MAIN
        by_wording = _region_by_wording(block, line, *span)
        if by_wording in (Region.WEBMASTER, Region.BYLINE, Region.TEASER):
            return by_wording
        ancestors = list(_with_ancestors(node))
        names = [_names(one) for one in ancestors]
        by_structure = self._region_by_structure(ancestors, names)
        if by_structure is Region.MAIN and self._is_teaser(ancestors, names):
            return Region.TEASER
        return by_wording if by_structure is Region.MAIN else by_structure

    def _region_by_structure(self, ancestors: list[LexborNode], names: list[str]) -> Region:
        tags = [node.tag for node in ancestors]
        for index, (node, name) in enumerate(zip(ancestors, names, strict=True)):
            if not name and node.tag not in ("nav", "header", "footer"):
                continue
            # An article or a quotation can have a header and a footer of its own.
            is_outside = not {"main", "article", "blockquote", "figure"}.intersection(tags[index:])
            if _BREADCRUMB_NAME.search(name):
                return Region.HEADER
            if index < 3 and _KEYWORDS_NAME.search(name) and not is_outside and node.tag != "article":
                return Region.MAIN
            if (node.tag == "nav" or _MENU_NAME.search(name)) and "a" in tags[: index + 1] and _is_menu(node):
                is_breadcrumb = any(map(_BREADCRUMB_NAME.search, names[index:]))
                return Region.HEADER if is_breadcrumb else Region.MENU
            if _BYLINE_NAME.search(name) and len(_text(node)) < _MAX_AUTHOR_BOX and self.is_beside_content(node):
                return Region.BYLINE
            is_footer = node.tag == "footer" or _FOOTER_NAME.search(name)
            if is_footer and is_outside and self.is_beside_content(node):
                return Region.FOOTER
            is_header = node.tag == "header" or _HEADER_NAME.search(name)
            if is_header and is_outside and node.css_first("nav, a") and self.is_beside_content(node):
                return Region.HEADER
        return Region.MAIN

    def _is_teaser(self, ancestors: list[LexborNode], names: list[str]) -> bool:
        """Return True if the innermost of these elements lies in a box that is about another page."""
        in_sidebar = any(
            (node.tag == "aside" or (name and _SIDEBAR_NAME.search(name))) and self.is_beside_content(node)
            for node, name in zip(ancestors, names, strict=True)
        )
        headings = [(heading, _text(heading)[:_MAX_HEADING]) for heading in _headings_above(ancestors, names)]
        if any(_OTHER_PAGES.match(text) or (in_sidebar and _NEWS.match(text)) for _, text in headings):
            return True
        if any(
            len(text.split()) <= 3 and _FACTS.search(text) and not one.css_first("a[href]") for one, text in headings
        ):
            return False
        for node, name in zip(ancestors, names, strict=True):
            if not name and node.tag not in ("article", "aside"):
                continue
            if _FACTS.search(name) and not node.css_first(_CONTENT):
                return False
            is_card = node.tag in ("article", "aside") or _TEASER_NAME.search(name)
            is_related = _RELATED_NAME.search(name)
            if not (is_card or is_related) or not self.is_beside_content(node):
                continue
            if is_related or _announces_a_page(node, name, in_sidebar=in_sidebar):
                return True
        return False

    def is_beside_content(self, node: LexborNode) -> bool:
        """Return False for a wrapper around the content, which can have any name."""
        if node.css_first(_CONTENT) or node.attributes.get("role") == "main":
            return False
        return self._marks_its_content or 2 * len(_text(node)) < self._length

    @cached_property
    def _marks_its_content(self) -> bool:
        return self.tree.css_first("main, [role=main], h1:not(header *, :has(a))") is not None

    @cached_property
    def _length(self) -> int:
        code = sum(len(_text(node)) for node in self.tree.css("body :is(script, style)"))
        return len(_text(self.tree.body)) - code if self.tree.body else 0


def _text(node: LexborNode, separator: str = "") -> str:
    return " ".join(node.text(separator=separator).split()).replace(" :", ":").replace(" ,", ",")


def _with_ancestors(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None and node.tag not in ("body", "html"):
        yield node
        node = node.parent


def _names(node: LexborNode) -> str:
    """Return an element's classes, id and roles, or nothing if none of them says anything about a region."""
    if not (attributes := node.attributes):
        return ""
    return _if_telling(" ".join([attributes[key] or "" for key in attributes if key in _NAMING_ATTRIBUTES]))


@lru_cache(maxsize=4096)
def _if_telling(names: str) -> str:
    names = names.lower()
    return names if any(pattern.search(names) for pattern in _TELLING_NAMES) else ""


def _earlier_siblings(node: LexborNode) -> Iterator[LexborNode]:
    sibling = node.prev
    while sibling is not None:
        if sibling.is_element_node:
            yield sibling
        sibling = sibling.prev


def _region_by_wording(block: LexborNode, line: str, start: int, end: int) -> Region:
    if _WEBMASTER_ADDRESS.match(line, start):
        return Region.WEBMASTER
    if len(line) > _MAX_LINE:
        return Region.MAIN
    before = line[:start]
    if block.tag in ("dd", "td") and (label := next(_earlier_siblings(block), None)):
        before = f"{_text(label)[-_MAX_HEADING:].rstrip(':')}: {before}"
    if (before and _BEFORE_WEBMASTER.search(before)) or _AFTER_WEBMASTER.match(line, end):
        return Region.WEBMASTER
    if len(line) <= _MAX_BYLINE and (_BEFORE_BYLINE.search(before) or _SIGNED.fullmatch(line)):
        return Region.BYLINE
    if ":" in before and _OTHER_PAGES.match(before.partition(":")[0][:_MAX_HEADING]):
        return Region.TEASER
    return Region.FOOTER if _COPYRIGHT.match(line) else Region.MAIN


def _is_menu(node: LexborNode) -> bool:
    if node.css_first("main, article, h1:not(:has(a))"):
        return False
    if node.tag == "nav":
        return True
    links = node.css("a")
    return len(links) > 2 and sum(len(_text(link)) for link in links) >= 0.8 * len(_text(node))


def _as_heading(node: LexborNode) -> LexborNode | None:
    """Return the element if it is a heading, or the heading that it merely wraps."""
    if node.tag == "header":
        return node.css_first("h1, h2, h3, h4")
    if node.tag == "div" and len(children := list(islice(node.iter(), 2))) == 1:
        node = children[0]
    return node if node.tag in _HEADINGS else None


def _headings_above(ancestors: list[LexborNode], names: list[str]) -> Iterator[LexborNode]:
    """Yield the headings of the sections in which the innermost element lies, from the nearest outwards."""
    level = "h7"
    for node, name in zip(ancestors, names, strict=True):
        if node.tag in ("main", "aside") or _RELATED_NAME.search(name):
            return
        level = min(level, node.tag or "") if node.tag in _HEADINGS else level
        for sibling in islice(_earlier_siblings(node), _MAX_SIBLINGS):
            heading = _as_heading(sibling)
            if heading and heading.tag and heading.tag < level:
                if (level := heading.tag) == "h1":
                    return
                yield heading


def _announces_a_page(card: LexborNode, name: str, *, in_sidebar: bool) -> bool:
    """Return False for a page's own lead and for a person's card, which sites call teasers too."""
    heading, links = card.css_first("h2, h3, h4, h5, h6"), card.css("a[href]")
    targets = [link.attributes["href"] or "" for link in links]
    if heading and _ACADEMIC_TITLE.search(_text(heading)):
        return False
    reads_on = any(_READ_ON.match(_text(link)) for link in links)
    if not _TEASER_NAME.search(name):
        is_linked = heading is not None and heading.css_first("a[href]") is not None
        siblings = card.parent.iter() if card.parent else ()
        is_listed = sum(sibling.tag == "article" for sibling in siblings) > 1
        return (is_linked and (in_sidebar or is_listed)) or (
            reads_on and heading is not None and len(_text(card)) < _MAX_AUTHOR_BOX
        )
    if not heading and any(target.startswith(("mailto:", "tel:")) for target in targets):
        return False
    return bool(heading or reads_on or in_sidebar or card.tag in ("a", "aside") or (links and card.tag != "p"))
