"""Holds back the work on replies that arrive in quick succession, and then lets it all go on together.

The slots of those replies are filled again without delay, and code costs less when it runs many times in a row.
"""

import asyncio

_QUIET_SECONDS = 0.025
_LONGEST_SECONDS = 0.25


class Burst:
    def __init__(self) -> None:
        self._ended = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self._deadline = 0.0

    async def wait_for_end(self) -> None:
        """Count a reply, and wait until no further one has come for a moment. A steady stream is cut into bursts."""
        loop = asyncio.get_running_loop()
        if self._timer:
            self._timer.cancel()
        else:
            self._deadline = loop.time() + _LONGEST_SECONDS
        self._timer = loop.call_at(min(loop.time() + _QUIET_SECONDS, self._deadline), self._end)
        await self._ended.wait()

    def _end(self) -> None:
        self._ended.set()
        self._ended, self._timer = asyncio.Event(), None
