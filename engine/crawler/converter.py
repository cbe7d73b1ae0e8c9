"""Where pages are turned into text: on a thread while they come singly, and in a process of its own once they queue.

Much of the work holds the interpreter's lock, so in a large crawl a thread would share the engine's core.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress

from engine.crawler.wire import Document

_QUEUE_FOR_PROCESS = 8


class Converter:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "convert")
        self._process: ProcessPoolExecutor | None = None
        self._waiting = 0

    async def read(self, content: bytes, content_type: str, url: str) -> Document:
        """Raises Unusable."""
        self._waiting += 1
        try:
            if self._waiting > _QUEUE_FOR_PROCESS and not self._process:
                self._process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)
            if process := self._process:
                with suppress(BrokenExecutor):
                    return await _run(process, content, content_type, url)
                self._process = None if self._process is process else self._process
            return await _run(self._thread, content, content_type, url)
        finally:
            self._waiting -= 1

    def close(self) -> None:
        for executor in filter(None, (self._thread, self._process)):
            executor.shutdown(wait=False, cancel_futures=True)


async def _run(executor: Executor, content: bytes, content_type: str, url: str) -> Document:
    return await asyncio.get_running_loop().run_in_executor(executor, _read, content, content_type, url)


def _read(content: bytes, content_type: str, url: str) -> Document:
    from engine.crawler.documents import read

    return read(content, content_type, url)


def _follow_parent() -> None:
    """Ctrl-C is the engine's to handle, and a killed engine must leave no process behind."""

    def end_with_it() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_it, daemon=True).start()
