import asyncio
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic import Field

from engine.base.errors import BadInput
from engine.base.files import digest
from engine.context import Context
from engine.crawler.addresses import site_of
from engine.crawler.page import Forbidden, Gone, Page, Passing
from engine.crawler.subpages import is_above, joined_pages, promising
from engine.kinds import Done, Item, ItemError, Outcome
from engine.playbook.scope import Scope
from engine.steps.visiting import Visiting, check_selector, shown_page
from engine.store.pages import Pages

ENTRY = "entry_html"
"""The column in which `split` names an entry's stored HTML."""


class Crawl(Visiting):
    """Reads a page or PDF, and linked pages of the same site, as Markdown.

    Later steps see `page.url`, `page.title` and `page.text`. Sidebars, footers and tables are kept; menus, cookie
    banners and scripts are not. A page that has not changed at a `refresh` costs no model call.
    """

    kind = "crawl"
    example = 'crawl: {url: "{{ source.url }}", subpages: 4, refresh: 30d}'
    statuses = ("crawled",)
    shorthand = "url"

    subpages: int = Field(0, ge=0, le=100)
    """Also read up to this many linked pages and PDFs of the same site, the most promising first."""
    prefer: list[str] = []
    """Subpages come first whose link text or path holds one of these words."""
    ignore: list[str] = []
    """CSS selectors of parts to leave out, such as a news box that changes every day."""

    def load(self, scope: Scope) -> None:
        super().load(scope)
        for number, selector in enumerate(self.ignore):
            check_selector(selector, scope.at("ignore", number))

    async def open(self, url: str, ctx: Context, since: datetime | None) -> Page:
        page = await super().open(url, ctx, since)
        if not self.ignore or not page.html:
            return page
        from engine.crawler.markdown import from_html

        # From the stored HTML, so that a changed `ignore` needs no fetch.
        document = await asyncio.to_thread(from_html, Pages(ctx.store.db).html(page.html), page.url, self.ignore)
        return replace(page, text=document.text, links=document.links, markup=document.markup)

    def provides(self) -> Mapping[str, Collection[str] | None]:
        return {"page": ("url", "title", "text", "parts")}

    async def visit(self, item: Item, ctx: Context, since: datetime | None) -> Outcome:
        main = self._entry(item, ctx) or await self.open(self.address(item, ctx), ctx, since)
        self._refuse_if_sent_up(item, ctx, main)
        if not main.text:
            cure = "Check the URL." if self.browser else "If scripts fill it, add `browser: true` to the crawl step."
            raise ItemError(f"{shown_page(main.url)} has no text. {cure}")
        pages, left_out = await self._with_subpages(main, ctx, since)
        page = joined_pages([replace(one, url=shown_page(one.url)) for one in pages])
        # Tokens, timestamps and menus make the HTML differ at each visit. That alone is no change.
        content = digest([_without_html(page), [one.markup for one in pages]])
        unchanged = content == self.last_visit(item, ctx).get("content") and "page" in item.data
        unchanged = unchanged and _without_html(item.data["page"]) == _without_html(page)
        details = {"pages": [part["url"] for part in page["parts"]], "characters": len(page["text"])}
        return Done(
            data={} if unchanged else {"page": page},
            notes={"content": content},
            details=details | {"changed": not unchanged} | ({"left_out": left_out} if left_out else {}),
        )

    def as_before(self, until: datetime | None, reason: str) -> Outcome:
        return Done(details={"refresh_failed": reason})

    def _refuse_if_sent_up(self, item: Item, ctx: Context, main: Page) -> None:
        """Many sites send the visitors of a deleted page to their home page, whose facts are not the profile's."""
        before = item.data.get("page")
        if not before or before["url"] == shown_page(main.url) or before["title"] == main.title:
            return
        if is_above(main.url, self.address(item, ctx)):
            raise Gone(f"{before['url']} now leads to {main.url}, so it seems to be gone.")

    def _entry(self, item: Item, ctx: Context) -> Page | None:
        if self.url or not item.parent or not item.source.get(ENTRY):
            return None
        from engine.crawler.markdown import from_html

        ctx.used.add("text")
        pages, url = Pages(ctx.store.db), self.address(item, ctx)
        entry = from_html(pages.html(item.source[ENTRY]), url, self.ignore).as_page(url, pages)
        return replace(entry, title=item.source["title"])

    async def _with_subpages(self, main: Page, ctx: Context, since: datetime | None) -> tuple[list[Page], list[str]]:
        """One after the other, so that none is fetched in vain. Also returns why others were left out."""
        pages, left_out = [main], list[str]()
        tries = 2 * self.subpages + 2
        for url in promising(main, self.prefer) if self.subpages else ():
            if len(pages) > self.subpages or not tries:
                break
            try:
                page = await self._subpage(url, ctx, since)
            except (ItemError, BadInput) as error:
                left_out.append(str(error))
                tries -= not isinstance(error, Forbidden)
                continue
            tries -= 1
            if site_of(page.url) != site_of(main.url):
                left_out.append(f"{url} leads to another site.")
            elif page.text and all(page.text != other.text for other in pages):
                pages.append(page)
        return pages, left_out[:10]

    async def _subpage(self, url: str, ctx: Context, since: datetime | None) -> Page:
        try:
            return await self.open(url, ctx, since)
        except Passing:
            if since is None:
                raise
            # Its stored text serves, or the profile would lose facts for the sake of one bad minute.
            return await self.open(url, ctx, None)


def _without_html(page: Mapping[str, Any]) -> dict[str, Any]:
    return {**page, "parts": [{**part, "html": None} for part in page["parts"]]}
