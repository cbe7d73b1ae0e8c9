import asyncio
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from typing import cast

from pydantic import Field

from engine.base.errors import BadInput, Unavailable
from engine.base.files import digest
from engine.base.url_secrets import hide
from engine.core.context import Context
from engine.core.item import Review, Values
from engine.core.messages import Message, join_messages, map_text
from engine.kinds import Done, Item, ItemError, Outcome, Reviewable
from engine.kinds.outcomes import Merged
from engine.mapping.crawled_page import CrawledPage, page_of
from engine.mapping.extractors.local import ParsedPage
from engine.mapping.extractors.select import SelectExtractor
from engine.mapping.field_state import EXTRACTED
from engine.mapping.fields import fields_of
from engine.mapping.flow import makes_profiles
from engine.mapping.merging import same_page
from engine.mapping.merging.groups import Merges
from engine.mapping.missing_pages import MissingPages
from engine.mapping.steps.extract import Extract
from engine.mapping.steps.visiting import Visiting, check_selector, leads_elsewhere, shown_page, shows_notice
from engine.playbook.compiled import Stage
from engine.playbook.scope import Scope
from engine.services.crawler import doubts
from engine.services.crawler.addresses import is_web_url, resolve_url, site_of, url_key
from engine.services.crawler.page import (
    Fetch,
    Forbidden,
    Gone,
    Page,
    PageDoubt,
    TemporaryFailure,
    Unreadable,
    page_doubts,
)
from engine.services.crawler.subpages import is_ancestor, is_home, joined_pages, ranked_subpages, unreadable_documents
from engine.store.pages import Pages

ENTRY = "entry_html"
"""The column in which `split` names an entry's stored HTML."""


@dataclass
class _Reading:
    """What one visit has gathered so far."""

    pages: list[Page] = field(default_factory=list)
    doubts: list[PageDoubt] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Why subpages were not taken."""


class Crawl(Visiting, Reviewable):
    """Reads a page, PDF or Word file, and linked pages of the same site, as Markdown.

    Later steps see `page.url`, `page.title` and `page.text`. Sidebars, footers and tables are kept; menus, cookie
    banners and scripts are not. A page that has not changed at a `refresh` costs no model call, and neither
    does one that another record of the pipeline already leads to.
    """

    kind = "crawl"
    example = 'crawl: {url: "{{ source.url }}", subpages: 4, refresh: 30d}'
    statuses = ("crawled",)
    shorthand = "url"

    subpages: int = Field(0, ge=0, le=100)
    """Also read up to this many linked pages and documents of the same site, the most promising first."""
    prefer: list[str] = []
    """Subpages come first whose link text or path holds one of these words."""
    ignore: list[str] = []
    """CSS selectors of parts to leave out, such as a news box that changes every day."""

    def load(self, scope: Scope) -> None:
        super().load(scope)
        for number, selector in enumerate(self.ignore):
            check_selector(selector, scope.at("ignore", number))

    def request(self, url: str, ctx: Context, since: datetime | None) -> Fetch:
        request = super().request(url, ctx, since)
        # Only the main page has a layout, and most pages are not read again after a refresh.
        if since or not ctx.item or not _learns(ctx) or url != self.address(ctx.item, ctx):
            return request
        from engine.mapping.learning.outline import outline_of_tree

        return replace(request, tree_reader=outline_of_tree)

    async def open(self, url: str, ctx: Context, since: datetime | None) -> Page:
        page = await super().open(url, ctx, since)
        if page.by_product:
            from engine.mapping.learning import fresh_outlines

            fresh_outlines.keep(page, ctx)
        if not self.ignore or not page.html:
            return page
        from engine.services.crawler.markdown import from_html

        # The stored HTML is converted again, so that a changed `ignore` needs no fetch.
        document = await asyncio.to_thread(from_html, Pages(ctx.store.db).html(page.html), page.url, self.ignore)
        signs = page.signs._replace(frames=document.signs.frames)
        return replace(page, text=document.text, links=document.links, markup=document.markup, signs=signs)

    def provides(self) -> Mapping[str, Collection[str] | None]:
        return {"page": ("url", "title", "text", "parts")}

    async def run(self, item: Item, ctx: Context) -> Outcome:
        assert ctx.stage
        outcome = await super().run(item, ctx)
        primary_id, review = Merges(ctx.store.db).primary_of(item.id), item.state.with_parts(outcome.state).get(Review)
        if primary_id != item.id:  # This holds even if its address has failed, since the primary has the page.
            state = [*outcome.state, same_page.alias_review(review, ctx.stage.id)]
            return Merged(same_page.alias_reason(primary_id), state=state, details={"into": primary_id})
        if review.resume_at == ctx.stage.id:
            return replace(outcome, state=[*outcome.state, replace(review, resume_at=None)])
        return outcome

    async def visit(self, item: Item, ctx: Context, since: datetime | None) -> tuple[Outcome, str]:
        entry = self._entry(item, ctx)
        asked, main = (self.address(item, ctx), entry) if entry else await self._main_page(item, ctx, since)
        reading = _Reading()
        await self._add(main, reading, ctx, since)
        notice = None if entry else await self._notice(main, asked, ctx, since)
        is_empty = not any(one.text for one in reading.pages)
        if is_empty and item.live_revision is not None and EXTRACTED.read(item.data):
            # The extract step holds a published profile, which tells a person and ends when the page is back.
            notice = notice or Message("mapping.notice_empty_page", "an empty page")
        elif is_empty:
            raise ItemError(self._no_text(main, reading, notice))
        if joining_crawl(ctx) and await self._is_alias(item, ctx, asked, None if entry or notice else main):
            return Done(), ""
        if notice:
            reading.doubts.insert(0, doubts.not_the_page(shown_page(main.url), notice))
        elif self.subpages:
            await self._add_subpages(main, reading, ctx, since)
        pages, left_out = reading.pages, reading.left_out[:10]
        shown = [replace(one, url=shown_page(one.url), text=hide(one.text)) for one in pages]
        page, old_page = cast(CrawledPage, joined_pages(shown)), page_of(item.data)
        if reading.doubts:
            page["doubts"] = [doubt.to_json() for doubt in dict.fromkeys(reading.doubts)]
            if old_page and old_page["text"] == page["text"]:
                page["doubts"] = doubts.with_known_wording(page["doubts"], old_page.get("doubts", ()))
            if old_page and _comparable(old_page).get("doubts") == _comparable(page)["doubts"]:
                page["doubts"] = old_page["doubts"]  # Doubts that were stored without codes cause no new revision.
        # Tokens, timestamps and menus make the HTML differ at each visit. That alone is no change.
        content = digest([_comparable(page), [one.markup for one in pages]])
        last = self.last_visit(item, ctx)
        unchanged = (
            last is not None
            and content == last.content
            and old_page is not None
            and _comparable(old_page) == _comparable(page)
            and _selects_the_same(old_page, page, ctx)
        )
        details = {"pages": [part["url"] for part in page["parts"]], "characters": len(page["text"])}
        return Done(
            data={} if unchanged else {"page": page},
            details=details | {"changed": not unchanged} | ({"left_out": left_out} if left_out else {}),
        ), content

    def unchanged_outcome(self, until: datetime | None, reason: str) -> Outcome:
        return Done(details={"refresh_failed": reason})

    def review_reason(self, item: Item, ctx: Context) -> str | None:
        # Where fields are extracted, the page's doubts are shown and approved together with theirs.
        if EXTRACTED.is_in(item.data) or not (page := page_of(item.data)):
            return None
        scans = [doubts.recognized(part["url"]) for part in page["parts"] if part.get("scanned")]
        return join_messages([*(doubt.reason for doubt in page_doubts(page)), *scans]) or None

    def _no_text(self, main: Page, reading: _Reading, notice: str | None) -> Message:
        if reading.doubts:
            hint = reading.doubts[0].reason
        elif notice:
            hint = Message("mapping.it_shows_notice", "It shows {notice}.", notice=notice)
        elif self.browser:
            hint = Message("mapping.check_url", "Check the URL.")
        else:
            hint = Message("mapping.try_browser", "If scripts fill it, add `browser: true` to the crawl step.")
        return Message("mapping.no_text", "{url} has no text. {hint}", url=shown_page(main.url), hint=hint)

    async def _main_page(self, item: Item, ctx: Context, since: datetime | None) -> tuple[str, Page]:
        """Return an address and its page. If the item's own address is gone, that of one of its aliases may serve."""
        asked = self.address(item, ctx)
        try:
            main = await self.open(asked, ctx, since)
            self._refuse_redirect_to_parent(item, asked, main)
        except Gone:
            for other in same_page.alias_addresses(ctx, item.id):
                with suppress(Gone):
                    main = await self.open(other, ctx, since)
                    self._refuse_redirect_to_parent(item, other, main)
                    return other, main
            raise
        return asked, main

    async def _is_alias(self, item: Item, ctx: Context, asked: str, page: Page | None) -> bool:
        """Record the page that the item has read, if it is one, and return True if another item stands for it."""
        if page:
            await same_page.record_page(
                ctx, item, asked, page, lambda url, since: self.open(url, ctx, since), has_scripts=self.browser
            )
        return Merges(ctx.store.db).primary_of(item.id) != item.id

    def _refuse_redirect_to_parent(self, item: Item, asked: str, main: Page) -> None:
        """Raise Gone if the page now leads to one above it, as many sites do with the visitors of a deleted page."""
        before = page_of(item.data)
        if not before or before["url"] == shown_page(main.url) or before["title"] == main.title:
            return
        if is_ancestor(main.url, asked):
            raise Gone(
                Message(
                    "mapping.redirected_up",
                    "{url} now leads to {target}, so it seems to be gone.",
                    url=before["url"],
                    target=main.url,
                )
            )

    def reads_an_entry(self, item: Item) -> bool:
        return bool(not self.url and item.parent and item.source.get(ENTRY))

    def _entry(self, item: Item, ctx: Context) -> Page | None:
        """Return the list entry that `split` stored for this item, if it stands for the page."""
        if not self.reads_an_entry(item):
            return None
        from engine.services.crawler.markdown import from_html

        ctx.used.add("text")
        pages, url = Pages(ctx.store.db), self.address(item, ctx)
        entry = from_html(pages.html(item.source[ENTRY]), url, self.ignore).as_page(url, pages)
        return replace(entry, title=item.source["title"])

    async def _notice(self, main: Page, asked: str, ctx: Context, since: datetime | None) -> str | None:
        """Return what the site seems to have sent in place of the page, or None if it is the page."""
        if notice := main.signs.notice or _redirect_notice(asked, main.url):
            return notice
        if not main.signs.is_bare or not is_web_url(main.url) or is_home(main.url):
            return None
        # In any language, a maintenance or error page is also what the site sends for an address that does not exist.
        unknown = resolve_url(main.url.rstrip("/"), same_page.NO_SUCH_PAGE) or ""
        missing = ctx.services.shared(MissingPages, lambda: MissingPages(ctx.store.clock))
        stored = Pages(ctx.store.db).find_fetch(ctx.caller, self.request(asked, ctx, since).key)
        try:
            other = await missing.open(unknown, lambda: self.open(unknown, ctx, since), stored.at if stored else None)
        except (ItemError, Unavailable):
            return None
        if other is None or other.url == main.url or not doubts.is_alike(main, other):
            return None
        return Message("mapping.notice_unknown_address", "its answer to any unknown address")

    async def _add(self, page: Page, reading: _Reading, ctx: Context, since: datetime | None) -> None:
        """Add a page and its frames to the reading, with their doubts."""
        frames, unread = await self.read_frames(page, ctx, since)
        for one in (page, *frames):
            if one is page or (one.text and all(one.text != other.text for other in reading.pages)):
                reading.pages.append(one)
                reading.doubts += doubts.of_document(replace(one, url=shown_page(one.url)))
        reading.doubts += [doubts.unread(shown_page(url), why) for url, why in unread.items()]

    async def _add_subpages(self, main: Page, reading: _Reading, ctx: Context, since: datetime | None) -> None:
        """Add subpages to the reading one after the other, so that none is fetched in vain."""

        @cache
        def box_links() -> set[str]:
            from engine.services.crawler.news_boxes import own_content

            html = Pages(ctx.store.db).html(main.html) if main.html else ""
            return own_content(html, main.url, self.ignore).box_links if html else set()

        def is_own(url: str) -> bool:
            """Return False for what only a teaser or news box links to. The profile lacks nothing without it."""
            return url_key(url) not in box_links()

        unreadable = [*filter(is_own, unreadable_documents(main))]
        reading.doubts += [doubts.unread_format(shown_page(url)) for url in unreadable[:10]]
        in_content = {link.url for link in main.links if link.in_content}
        old_page = page_of(ctx.item.data) if ctx.item else None
        read_before = {part["url"] for part in old_page["parts"]} if old_page else set()
        quoted = {value.url for value in EXTRACTED.read(ctx.item.data).values()} if ctx.item else set()
        room, tries = self.subpages, 2 * self.subpages + 2
        for url in ranked_subpages(main, self.prefer):
            if not room or not tries:
                break
            try:
                page = await self.open_or_stored(url, ctx, since)
            except (ItemError, BadInput) as error:
                reading.left_out.append(str(error))
                tries -= not isinstance(error, Forbidden)
                is_lost = shown_page(url) in read_before and not isinstance(error, Gone)
                is_unread = url in in_content and isinstance(error, Unreadable | TemporaryFailure | BadInput)
                if (is_lost or is_unread) and (shown_page(url) in quoted or is_own(url)):
                    reading.doubts.append(doubts.unread(shown_page(url), str(error)))
                continue
            tries -= 1
            if site_of(page.url) != site_of(main.url):
                reading.left_out.append(leads_elsewhere(url))
            elif notice := page.signs.notice or _redirect_notice(url, page.url):
                reading.left_out.append(shows_notice(url, notice))
                if shown_page(url) in read_before and (shown_page(url) in quoted or is_own(url)):
                    reading.doubts.append(doubts.not_the_page(shown_page(url), notice))
            elif (found := list(doubts.of_document(page))) and shown_page(url) not in quoted and not is_own(url):
                reading.left_out.append(map_text(found[0].reason, hide))
            elif page.text and all(page.text != other.text for other in reading.pages):
                await self._add(page, reading, ctx, since)
                room -= 1


def joining_crawl(ctx: Context) -> tuple[Stage, Crawl] | None:
    """Return the step whose page tells one profile from another. With several, a page may belong to many profiles."""
    crawls = ctx.steps_of(Crawl)
    return crawls[0] if len(crawls) == 1 and makes_profiles(ctx) and fields_of(ctx) else None


def _learns(ctx: Context) -> bool:
    return any(step.learn for _, step in ctx.steps_of(Extract))


def _redirect_notice(asked: str, reached: str) -> Message | None:
    """Return what a redirect seems to have led to. Without one, the HTML parser need not be imported."""
    if asked == reached:
        return None
    from engine.services.crawler.notices import redirect_notice

    return redirect_notice(asked, reached)


def _selects_the_same(old: CrawledPage, new: CrawledPage, ctx: Context) -> bool:
    """Return False if a `select` gives another value, as it can when only an attribute in the HTML has changed."""
    if old["parts"] == new["parts"]:
        return True
    before, after = SelectExtractor(ParsedPage(old, ctx.store)), SelectExtractor(ParsedPage(new, ctx.store))
    return all(before.read(one) == after.read(one) for one in fields_of(ctx).values() if one.select)


def _comparable(page: CrawledPage) -> Values:
    """Return the page without what may differ although it says the same: its HTML, and the codes of its doubts."""
    comparable: dict[str, object] = {**page, "parts": [{**part, "html": None} for part in page["parts"]]}
    if "doubts" in page:
        comparable["doubts"] = [
            {key: value for key, value in doubt.items() if key != "message"} for doubt in page["doubts"]
        ]
    return comparable
