"""The work on replies that arrive together is held back, and never for good."""

import asyncio

from engine.services.model.burst import Burst


def test_replies_that_arrive_together_go_on_in_their_order():
    async def run():
        burst, order = Burst(), []

        async def reply(number):
            order.append(f"arrived {number}")
            await burst.wait_for_end()
            order.append(f"used {number}")

        await asyncio.gather(reply(1), reply(2))
        await reply(3)
        return order

    assert asyncio.run(run()) == ["arrived 1", "arrived 2", "used 1", "used 2", "arrived 3", "used 3"]


def test_a_steady_stream_does_not_hold_the_first_reply_for_ever():
    async def run():
        burst = Burst()
        replies = [asyncio.create_task(burst.wait_for_end())]
        while not replies[0].done():
            await asyncio.sleep(0.001)
            replies.append(asyncio.create_task(burst.wait_for_end()))
        await asyncio.gather(*replies)

    asyncio.run(asyncio.wait_for(run(), 30))


def test_a_cancelled_item_does_not_keep_the_others_waiting():
    async def run():
        burst = Burst()
        first, last = (asyncio.create_task(burst.wait_for_end()) for _ in range(2))
        await asyncio.sleep(0)
        last.cancel()
        await first

    asyncio.run(asyncio.wait_for(run(), 30))
