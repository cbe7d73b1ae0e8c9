"""crawl4ai without a browser, with its own extraction by a model, one call a page."""

import asyncio

from crawl4ai import AsyncWebCrawler, CacheMode, CrawlerRunConfig, LLMConfig, LLMExtractionStrategy
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy

from tests.benchmarks.speed.workload import AT_A_TIME, QUESTIONS, base_url, urls


async def main():
    extraction = LLMExtractionStrategy(
        llm_config=LLMConfig(provider="openai/m", api_token="none", base_url=f"{base_url()}/v1"),
        schema={"type": "object", "properties": {name: {"description": ask} for name, ask in QUESTIONS.items()}},
        extraction_type="schema",
        apply_chunking=False,
        force_json_response=True,
        verbose=False,
    )
    config = CrawlerRunConfig(extraction_strategy=extraction, cache_mode=CacheMode.BYPASS, verbose=False)
    in_work = asyncio.Semaphore(AT_A_TIME)

    async def one(url):
        async with in_work:
            print((await crawler.arun(url, config)).extracted_content)

    async with AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy(max_connections=AT_A_TIME)) as crawler:
        await asyncio.gather(*map(one, urls()))


asyncio.run(main())
