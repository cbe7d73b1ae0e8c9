"""The process in which pages are converted and checked."""

import asyncio
import os
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from engine.services.crawler.converter import Converter
from engine.services.crawler.process import ChildProcess, ProcessEnded
from tests.support.workspace import eventually


def python(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.strip()


def test_each_job_gets_its_own_result_or_error_whatever_happens_to_the_others():
    async def run():
        process = ChildProcess()
        given_up = asyncio.create_task(process.run(partial(time.sleep, 0.2)))
        await process.run(os.getpid)
        jobs = [partial(bytes, 3_000_000), partial(print, "noise"), partial(int, "x"), partial(os._exit, 1), os.getpid]
        given_up.cancel()
        results = await asyncio.gather(*map(process.run, jobs), return_exceptions=True)
        await process.aclose()
        return results

    large, printed, *errors = asyncio.run(run())
    assert (len(large), printed) == (3_000_000, None)
    assert list(map(type, errors)) == [ValueError, ProcessEnded, ProcessEnded]


def test_a_page_is_converted_although_the_process_was_killed():
    async def run():
        converter = Converter()
        converter.expect(100)
        psutil.Process(await converter.run(os.getpid)).kill()
        document = await converter.convert(b"<p>Labor", "text/html", "https://uni.example/")
        await converter.aclose()
        return document

    assert asyncio.run(run()).text == "Labor"


@pytest.mark.parametrize("ending", ["os._exit(0)", "await process.aclose()"])
def test_it_ends_with_the_engine_in_the_middle_of_a_job(ending):
    program = f"""
import asyncio, functools, os, time
from engine.services.crawler.process import ChildProcess
async def run():
    process = ChildProcess()
    print(await process.run(os.getpid), flush=True)
    job = asyncio.create_task(process.run(functools.partial(time.sleep, 600)))
    await asyncio.sleep(0.1)
    {ending}
asyncio.run(run())
"""
    pid = int(python(program))

    def has_ended():
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert eventually(has_ended)


def test_it_does_not_import_the_core():
    program = """
import sys, engine.services.crawler.documents, engine.mapping.value_checks.on_page, engine.mapping.learning.outline
print(sorted({"engine.core.context", "engine.store", "jinja2", "pydantic", "pypdf", "mammoth"} & sys.modules.keys()))
"""
    assert python(program) == "[]"


def test_the_typed_models_of_openai_are_loaded_only_when_one_is_used():
    program = """
import ssl, sys
from engine.services.model.sdk import defer_typed_models
defer_typed_models()
import openai
openai.DefaultAioHttpClient(verify=ssl.create_default_context())
print("openai.types.responses.response" in sys.modules or "h11" in sys.modules)
from openai.types import Model
from openai.types.responses import Response
print(Model.__name__, Response.__name__, openai.OpenAI(api_key="none").responses.create.__name__)
"""
    assert python(program).split() == ["False", "Model", "Response", "create"]
