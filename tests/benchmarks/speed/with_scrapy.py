"""Scrapy, markdownify and the openai SDK."""

import asyncio
import json

import openai
import scrapy
from markdownify import markdownify
from scrapy.crawler import CrawlerProcess

from tests.benchmarks.speed.workload import AT_A_TIME, base_url, messages, urls


class Pages(scrapy.Spider):
    name = "pages"
    start_urls = urls()
    client = openai.AsyncOpenAI(base_url=f"{base_url()}/v1", api_key="none")
    asking = asyncio.Semaphore(AT_A_TIME)

    async def parse(self, response):
        markdown = markdownify(response.text)
        async with self.asking:
            reply = await self.client.chat.completions.create(model="m", messages=messages(markdown))
        yield json.loads(reply.choices[0].message.content)


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": AT_A_TIME,
        "CONCURRENT_REQUESTS_PER_DOMAIN": AT_A_TIME,
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "WARNING",
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Pages)
process.start()
