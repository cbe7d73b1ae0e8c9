"""Converts HTML to the Markdown that a model reads."""

import re
import unicodedata
from collections.abc import Sequence

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from selectolax.lexbor import LexborHTMLParser

from engine.base.files import digest
from engine.core.messages import as_message
from engine.services.crawler import clutter, frames, links, notices, reservations, tables, visible
from engine.services.crawler.addresses import is_web_url, resolve_url, shown_url
from engine.services.crawler.canonical import canonical_of
from engine.services.crawler.css import with_stars
from engine.services.crawler.page import Document, Signs, TreeReader
from engine.services.crawler.problems import Problem, ProblemError

_OPTIONS = ConversionOptions(
    preprocessing=PreprocessingOptions(enabled=False),
    extract_metadata=False,
    compact_tables=True,
    # Closed tabs and accordions hold facts. "all" is slower, and adds only elements that are removed before.
    hidden_content="reachable",
    bullets="-",
    highlight_style="none",
    include_blockquote_citations=False,
)
_INVISIBLE = re.compile("[\u00ad\u200b\ufeff\x00-\x08]")
# A pattern that starts with a line break is searched for much faster than one that starts with ^.
_EMPTY_LINE = re.compile(r"\n[ \t>*#|-]+$(?<!--- \|)", re.M)
_LEADING_ESCAPE = re.compile(r"(\n[ >-]*+\d*+)\\(?=[.)*+#>-])")
_REFRESH = re.compile(r"\s*[0-5](?:\.\d*)?\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", re.I)
_DESCRIBING = (
    "meta[property^='og:'], "
    "meta:is([name=description i], [name=author i], [name=keywords i], [name^='dc.' i], [name^=citation_]), "
    "[itemprop][content], time[datetime], main img, article img"
)
_STUB_LENGTH = 500


def from_html(html: str, url: str, ignore: Sequence[str] = (), tree_reader: TreeReader | None = None) -> Document:
    """Convert a page, leaving out what the CSS selectors in `ignore` match. Raises ProblemError."""
    tree = visible.parse(html)
    by_product = tree_reader(tree) if tree_reader else None
    for node in [node for selector in ignore for node in tree.css(with_stars(selector)) if node.tag != "html"]:
        node.remove(recursive=False)
    base = links.base_of(tree, url)
    heading = tree.css_first("head > title") or tree.css_first("h1")
    title = links.words(heading) if heading else ""
    markup, forward = _markup_digest(tree), _refresh_target(tree, base)
    banners = clutter.banners(tree)
    verdict, reservation = notices.classify(tree, banners), reservations.in_html(tree)
    framed = frames.embedded(tree, base)
    clutter.drop_non_content(tree, banners)
    found = links.rewrite(tree, url, base)
    clutter.drop_decoration(tree)
    clutter.move_abbreviations(tree)
    tables.flatten(tree)
    text = _markdown(tree.body.html or "" if tree.body else "")
    forwards = forward and forward != url and is_web_url(url) and len(text) < _STUB_LENGTH
    if title and text and title not in text:
        text = f"{title}\n\n{text}"
    canonical = canonical_of(html, shown_url(url).partition("#")[0]) or ""
    signs = Signs(verdict.notice, verdict.is_bare, reservation, framed, canonical=canonical)
    forward = forward if forwards else None
    return Document(
        title=title,
        text=text,
        html=html,
        links=found,
        markup=markup,
        signs=signs,
        forward=forward,
        by_product=by_product,
    )


def _markdown(html: str) -> str:
    try:
        result = convert(html, _OPTIONS)
    except Exception as error:  # The converter's errors share no base class.
        raise ProblemError(Problem("unconvertible", as_message(str(error)))) from None
    if any("depth" in warning.message.lower() for warning in result.warnings):
        raise ProblemError(Problem("too_deep"))
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", result.content or "")).replace("\u00a0", " ")
    text = _LEADING_ESCAPE.sub(r"\1", _EMPTY_LINE.sub("\n", f"\n{text}"))
    text = "\n".join(map(str.rstrip, text.split("\n")))
    return re.sub(r"\n\n\n+", "\n\n", text).strip()


def _markup_digest(tree: LexborHTMLParser) -> str:
    """Return a digest of the facts that only the HTML holds, such as JSON-LD and meta tags."""
    data = [node.text().split() for node in tree.css("script[type*='ld+json']")]
    described = [node.attributes for node in tree.css(_DESCRIBING)]
    values = [one.get("content") or one.get("datetime") or (one.get("src") or "").split("?")[0] for one in described]
    return digest([data, values])


def _refresh_target(tree: LexborHTMLParser, base: str) -> str | None:
    meta = tree.css_first("meta[http-equiv=refresh i]:not(noscript *)")
    found = meta and _REFRESH.match(meta.attributes.get("content") or "")
    return resolve_url(base, found[1]) if found else None
