"""Converts pages to text off the event loop: on a thread, or in a separate process once they start to queue.

Much of the work holds the interpreter's lock, so in a large crawl a thread would share the engine's core.
Very large HTML and Word files go to a second process, which ends itself at a time limit, since a parser cannot be
interrupted. Scans go to a third, so that no page waits for them.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar, cast

from engine.base.files import MB
from engine.services.crawler import child, ocr
from engine.services.crawler.formats import is_pdf, is_zip
from engine.services.crawler.page import Document, TreeReader
from engine.services.crawler.problems import NeedsRecognition, Problem, ProblemError, as_unreadable
from engine.services.crawler.process import ChildProcess, ProcessEnded

T = TypeVar("T")
_DOCUMENTS = "engine.services.crawler.documents"
_QUEUE_FOR_PROCESS = 8
_LARGE_BYTES, _LARGE_TAGS, _LARGE_ATTRIBUTES = 600_000, 6_000, 15_000
_SECONDS, _SECONDS_PER_MB = 8, 4
_WORD_SECONDS = 90
_SCAN_SECONDS = ocr.MAX_SECONDS + 60


class Converter:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "convert")
        self._process: ChildProcess | None = None
        self._waiting = 0
        self._large, self._scans = _LimitedProcess(), _LimitedProcess()

    def expect(self, pages: int) -> None:
        """Start the process if this many pages at once call for it."""
        if pages > _QUEUE_FOR_PROCESS and not self._process:
            self._process = ChildProcess(_DOCUMENTS)

    async def read(self, content: bytes, content_type: str, url: str, language: str = "en") -> Document:
        """Return the document in a saved file. Raise Unreadable if it cannot be read."""
        with as_unreadable(url):
            return await self.convert(content, content_type, url, language)

    async def convert(
        self, content: bytes, content_type: str, url: str, language: str = "en", tree_reader: TreeReader | None = None
    ) -> Document:
        """Return the document, or raise ProblemError. Scanned pages are read in `language`."""
        conversion = _conversion(content, content_type, url, None)
        if is_zip(content):
            return await self._large.run(conversion, _WORD_SECONDS, Problem("word_too_large"))
        if not is_pdf(content) and _is_large(content):
            seconds = _SECONDS + _SECONDS_PER_MB * len(content) / MB
            return await self._large.run(conversion, seconds, Problem("slow_html"))
        self._waiting += 1
        try:
            self.expect(self._waiting)
            with suppress(NeedsRecognition):
                return await self.run(partial(conversion, tree_reader))
        finally:
            self._waiting -= 1
        recognition = _conversion(content, content_type, url, language)
        return await self._scans.run(recognition, _SCAN_SECONDS, Problem("pdf_slow"))

    async def run(self, function: Callable[[], T]) -> T:
        """Return the result of work on pages. It has to be picklable, since it may go to the process."""
        if process := self._process:
            with suppress(ProcessEnded):
                return await process.run(function)
            self._process = None if self._process is process else self._process
            await process.aclose()
        return await asyncio.get_running_loop().run_in_executor(self._thread, function)

    async def aclose(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        if self._process:
            await self._process.aclose()
        await self._large.aclose()
        await self._scans.aclose()


class _LimitedProcess:
    """A process that makes one conversion at a time, and is replaced when it has ended itself at a time limit."""

    def __init__(self) -> None:
        self._process: ChildProcess | None = None
        self._lock = asyncio.Lock()

    async def run(self, conversion: Callable[[], Document], seconds: float, too_slow: Problem) -> Document:
        async with self._lock:
            self._process = self._process or ChildProcess(_DOCUMENTS)
            try:
                return await self._process.run(partial(child.with_time_limit, conversion, seconds))
            except ProcessEnded:
                await self.aclose()
                raise ProblemError(too_slow) from None

    async def aclose(self) -> None:
        process, self._process = self._process, None
        if process:
            await process.aclose()


def _conversion(content: bytes, content_type: str, url: str, language: str | None) -> Callable[..., Document]:
    function = partial(child.call, _DOCUMENTS, "convert", content, content_type, url, language)
    return cast(Callable[..., Document], function)


def _is_large(html: bytes) -> bool:
    if len(html) > _LARGE_BYTES:
        return True
    return len(html) > _LARGE_TAGS and (html.count(b"<") > _LARGE_TAGS or html.count(b"=") > _LARGE_ATTRIBUTES)
