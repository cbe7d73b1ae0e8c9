"""Doubts about a crawled page as a whole. No rule approves an item while one of them is open."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from engine.core.messages import Message, translate
from engine.mapping.crawled_page import CrawledPage, page_of
from engine.mapping.evidence import unmarked
from engine.mapping.field_state import EXTRACTED
from engine.services.crawler.page import PageDoubt, page_doubts

if TYPE_CHECKING:
    from engine.core.item import Values

WHOLE_PAGE = "(page)"
"""Stands for the field's name in the list of doubts. No field can have this name."""
_APPROVED = "approved_page_doubts"
"""The key of the approved doubts in an item's data. They are matched by their English text, which must not change."""
_MAX_NOTICE_LENGTH = 200
_MIN_FIELDS = 3


def open_doubts(data: Values) -> list[PageDoubt]:
    """Return the doubts that no person has approved yet."""
    approved = data.get(_APPROVED) or ()
    return [doubt for doubt in _all_doubts(data) if doubt.reason not in approved]


def reasons(data: Values) -> list[Message]:
    return list(dict.fromkeys(doubt.reason for doubt in open_doubts(data)))


def confirm(data: Values) -> Values:
    """Return the data that records a person's approval of the page as it is."""
    return {_APPROVED: [translate(doubt.reason, "en") for doubt in _all_doubts(data)] or None}


def heading_of(page: CrawledPage) -> str:
    found = re.search(r"(?m)^#{1,6} +(.+)", page["text"])
    return unmarked(found[1]) if found else ""


def _all_doubts(data: Values) -> list[PageDoubt]:
    page = page_of(data)
    doubts = page_doubts(page)
    if page and all(doubt.kind != "not_the_page" for doubt in doubts) and _gives_only_its_heading(page, data):
        reason = Message(
            "mapping.only_a_heading",
            "The page has little text and gives nothing but a heading. Check that it is the right page.",
        )
        doubts.append(PageDoubt("not_the_page", page["url"], reason))
    return doubts


def _gives_only_its_heading(page: CrawledPage, data: Values) -> bool:
    """Return True for what looks like a notice, even in a language whose phrases the crawler does not know."""
    # A notice explains itself. A heading alone is a page that has no details yet.
    if len(page["text"]) > _MAX_NOTICE_LENGTH or "\n" not in page["text"].strip():
        return False
    extracted = EXTRACTED.read(data)
    values = [entry.value for entry in extracted.values() if entry.value is not None]
    return len(extracted) >= _MIN_FIELDS and values in ([heading_of(page)], [page["title"]])
