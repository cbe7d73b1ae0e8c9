"""A script on the engine's own libraries, with no checks and no record."""

import asyncio
import json

import aiohttp
import openai
from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from w3lib.encoding import html_to_unicode

from tests.benchmarks.speed.workload import AT_A_TIME, base_url, messages, urls

OPTIONS = ConversionOptions(preprocessing=PreprocessingOptions(enabled=False), extract_metadata=False)


async def main():
    in_work, asking = asyncio.Semaphore(2 * AT_A_TIME), asyncio.Semaphore(AT_A_TIME)
    client = openai.AsyncOpenAI(base_url=f"{base_url()}/v1", api_key="none", http_client=openai.DefaultAioHttpClient())

    async def one(url):
        async with in_work:
            async with session.get(url) as response:
                _, html = html_to_unicode(response.headers["Content-Type"], await response.read())
            markdown = (await asyncio.to_thread(convert, html, OPTIONS)).content
            async with asking:
                reply = await client.chat.completions.create(model="m", messages=messages(markdown))
            print(json.loads(reply.choices[0].message.content))

    async with aiohttp.ClientSession() as session, client:
        await asyncio.gather(*map(one, urls()))


asyncio.run(main())
