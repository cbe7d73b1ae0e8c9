"""Hands the outline that was made during a page's conversion from the crawl step to the extract step."""

from functools import partial

from engine.core.context import Context
from engine.mapping.learning.outline import Outline, outline_of_packed
from engine.services.crawler.page import Page
from engine.store.pages import Pages

_MAX_WAITING = 128
"""An item that stops between the two steps never takes its outline."""


def keep(page: Page, ctx: Context) -> None:
    if page.html and isinstance(page.by_product, Outline):
        waiting = _waiting(ctx)
        waiting[page.html] = page.by_product
        if len(waiting) > _MAX_WAITING:
            del waiting[next(iter(waiting))]


async def take(html_digest: str, ctx: Context) -> Outline:
    """Return the outline of a stored page. If none was kept, it is made from the stored HTML."""
    kept = _waiting(ctx).pop(html_digest, None)
    return kept or await ctx.analyse(partial(outline_of_packed, Pages(ctx.store.db).packed_body(html_digest)))


def _waiting(ctx: Context) -> dict[str, Outline]:
    return ctx.services.shared(_waiting, dict[str, Outline])
