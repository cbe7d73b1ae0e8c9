"""Every fetch of a step or source passes through here. A stored result is used if possible, and else the web."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from engine.base.files import digest
from engine.base.frozen import fast_replace
from engine.core.messages import Message, from_json, to_json
from engine.services.crawler import ocr, reservations
from engine.services.crawler.addresses import shown_url, site_only
from engine.services.crawler.converter import Converter
from engine.services.crawler.noise import differs_only_in_noise
from engine.services.crawler.outages import Outages
from engine.services.crawler.page import Document, Fetch, Gone, Link, Page, Signs
from engine.services.crawler.protocol import Request, Response
from engine.services.crawler.settings import HttpSettings
from engine.store import Store
from engine.store.caller import Caller
from engine.store.pages import Pages, StoredFetch, StoredPage

if TYPE_CHECKING:
    from engine.services.crawler.fetcher import Fetcher

T = TypeVar("T")
_COME_BACK_LATER = Message("crawler.notice.retry_after", "a request to come back later")


class FetchGateway:
    def __init__(self, store: Store, remote: Callable[[Request], Awaitable[Response | None]] | None = None) -> None:
        self.remote = remote
        """Makes a request on a worker, or returns None if this process has to make it."""
        self._store, self._pages = store, Pages(store.db)
        self._converter = Converter()
        self._first_pages = 0

    @cached_property
    def _fetcher(self) -> "Fetcher":
        """It is made for the first download, because its HTTP library takes long to import."""
        from engine.services.crawler.fetcher import Fetcher

        fetcher = Fetcher(self._converter)
        fetcher.client.perform = self._perform
        return fetcher

    @cached_property
    def _outages(self) -> Outages:
        return Outages(self._store, self._fetcher.client)

    async def fetch(self, request: Fetch, settings: HttpSettings, caller: Caller) -> Page:
        """Return the page. Raise Unavailable or an ItemError, such as Gone or Forbidden. Failures are not stored."""
        if request.is_subscription:
            response = await self._download(request, settings, None)
            return Page(response.url, response.content)
        key = request.key
        stored = self._pages.find_fetch(caller, key)
        if stored and _signs(stored.page).lacks_tesseract and ocr.is_installed():
            stored = None
        if stored and caller.item_id and (request.since is None or stored.at >= request.since):
            return self._restored(stored)
        # A rendered page can change while its HTML stays the same.
        known = Response(url=stored.page["url"], headers=stored.validators) if stored and not request.browser else None
        try:
            response = await self._download(request, settings, known)
        except Gone:
            self._pages.delete_fetch(caller, key)
            raise
        now = self._store.clock.now()
        if stored and response.status == 304:
            page = _with_headers(self._restored(stored), response)
            if caller.item_id:
                self._pages.save_fetch(
                    caller, key, replace(stored, at=now, page=_stored_page(page, stored.page["content"]))
                )
            return page
        validators = {name: value for name, value in response.headers.items() if name in ("etag", "last-modified")}
        document = self._with_known_html(response.document or Document(), stored)
        async with self._store.shared_transaction():
            page = _with_headers(document.as_page(shown_url(response.url), self._pages), response)
            page = fast_replace(page, content=response.content, content_type=response.headers.get("content-type", ""))
            if caller.item_id:
                content = self._pages.save_body(page.content) if page.content else None
                self._pages.save_fetch(caller, key, StoredFetch(now, _stored_page(page, content), validators))
            elif request.want == "bytes" and validators:
                # A feed or sitemap is kept only to answer a 304, so each version takes the place of the last.
                content = self._pages.replace_body(digest([caller.playbook, key]), page.content)
                self._pages.save_fetch(caller, key, StoredFetch(now, _stored_page(page, content), validators))
            elif stored:
                self._pages.delete_fetch(caller, key)
        return page

    async def analyse(self, function: Callable[[], T]) -> T:
        """Return the result of work on fetched pages. It runs off the event loop, and has to be picklable."""
        return await self._converter.run(function)

    async def aclose(self) -> None:
        if "_fetcher" in vars(self):
            await self._fetcher.aclose()
        await self._converter.aclose()

    async def _perform(self, request: Request) -> Response:
        response = await self.remote(request) if self.remote else None
        return response or await self._fetcher.perform(request)

    async def _download(self, fetch: Fetch, settings: HttpSettings, known: Response | None) -> Response:
        request = Request.from_settings(
            settings,
            url=fetch.url.partition("#")[0],
            want=fetch.want,
            max_bytes=fetch.max_bytes,
            language=fetch.language,
            tree_reader=None if fetch.browser else fetch.tree_reader,
        )
        if "_fetcher" not in vars(self) and fetch.want == "page" and not request.delay and not self.remote:
            await self._prepare_for_pages()
        self._outages.check(request.url)
        response = await self._fetcher.client.get(request, known, check_robots=not fetch.is_subscription)
        if fetch.is_subscription:
            request = request.copy_with(url=site_only(request.url))
            response = response.model_copy(update={"url": site_only(response.url)})
        if (
            fetch.browser
            and response.document
            and response.document.html is not None
            and not response.document.is_converted
        ):
            # An application may choose its view by the fragment.
            url = response.url + "".join(fetch.url.partition("#")[1:])
            rendering = request.copy_with(url=url, want="rendered", body=response.document.html.encode())
            response = (await self._fetcher.client.perform(rendering)).model_copy(update={"headers": response.headers})
        if not response.ok and not (known and response.status == 304):
            raise await self._outages.error(request, response)
        self._outages.record_answer(response.url)
        return response

    async def _prepare_for_pages(self) -> None:
        """If many pages will arrive at once, have the converter's process start while the HTTP library is imported."""
        self._first_pages += 1
        self._converter.expect(self._first_pages)
        for _ in range(2):  # In the first pause the other items get here, and in the second the process is launched.
            await asyncio.sleep(0)

    def _with_known_html(self, document: Document, stored: StoredFetch | None) -> Document:
        """Return the document with the HTML that is already stored, if only tokens and scripts have changed."""
        if not stored or not stored.page["html"] or document.html is None:
            return document
        if (stored.page["text"], stored.page["markup"]) != (document.text, document.markup):
            return document
        known = self._pages.html(stored.page["html"])
        is_same = differs_only_in_noise(known, document.html)
        return replace(document, html=known, by_product=None) if is_same else document

    def _restored(self, stored: StoredFetch) -> Page:
        page = stored.page
        return Page(
            url=page["url"],
            content=self._pages.body(page["content"]) if page["content"] else b"",
            content_type=page["content_type"],
            title=page["title"],
            text=page["text"],
            html=page["html"],
            links=[Link(*link) for link in page["links"]],
            markup=page["markup"],
            signs=_signs(page),
        )


def _signs(page: StoredPage) -> Signs:
    notice, *other_signs = page.get("signs") or [None]
    return Signs(from_json(notice) if notice else None, *other_signs)


def _stored_page(page: Page, content_digest: str | None) -> StoredPage:
    notice, *other_signs = page.signs
    return StoredPage(
        url=page.url,
        content=content_digest,
        content_type=page.content_type,
        title=page.title,
        text=page.text,
        html=page.html,
        links=[link[:] for link in page.links],  # Plain tuples are encoded three times as fast as named ones.
        markup=page.markup,
        signs=[to_json(notice) if notice else None, *other_signs],
    )


def _with_headers(page: Page, response: Response) -> Page:
    """Return the page with what the response's headers say about the page as a whole."""
    reservation = page.signs.reservation or reservations.in_headers(response.headers)
    notice = page.signs.notice or (_COME_BACK_LATER if "retry-after" in response.headers else None)
    canonical = page.signs.canonical
    if not canonical and "link" in response.headers:
        from engine.services.crawler.canonical import canonical_in_header

        canonical = canonical_in_header(response.headers["link"], page.url) or canonical
    return fast_replace(page, signs=page.signs._replace(reservation=reservation, notice=notice, canonical=canonical))
