"""How many items a second one engine carries with workers, and how soon a killed worker's jobs are done.

python -m tests.benchmarks.workers [ITEMS]
"""

import json
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from tests.benchmarks.measure import ENGINE, cost_of, machine, seconds_until
from tests.support.fixtures.mapping import PAGE, Campus
from tests.support.fixtures.model import ModelServer
from tests.support.fixtures.redis import RedisServer
from tests.support.fixtures.web import Web
from tests.support.workspace import Workspace

PLAYBOOK = """\
model: {{name: stub, base_url: "{llm}", concurrency: 64}}
http: {{allow_private: true, delay: 0, per_host: 64}}
pipelines:
  projects:
    source: {{file: pages.json, key: url}}
    steps:
      - crawl
      - extract: {{fields: {{title: {{ask: Titel}}, institution: {{ask: Hochschule}}, leader: {{ask: Leitung}}}}}}
      - approve: {{rules: [{{when: not doubts, then: approve}}]}}
"""
ANSWERS = {
    "title": ("Lernkompass", "Der Lernkompass der Universität Talheim"),
    "institution": ("Universität Talheim", "der Universität Talheim hilft"),
    "leader": ("Ada Muster", "Leitung: Ada Muster."),
}


def workspace(root, count, llm, web, redis):
    """Each item is one small page and one model call."""
    ws = Workspace(root)
    Campus(ws, web, llm).answers = ANSWERS
    web.pages |= {f"/{n}": f"{PAGE}<p>Seite {n}</p>" for n in range(count)}
    ws.write("pages.json", json.dumps([{"url": f"{web.url}/{n}"} for n in range(count)]))
    return ws.playbook(redis.setting + PLAYBOOK.format(llm=llm.url))


def cpu_of(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def ceiling(root, count, llm, web, redis):
    worker, costs = redis.worker("--concurrency", 64), []
    for size in (10, count + 10):
        ws, before = workspace(root / f"{size}", size, llm, web, redis), cpu_of(worker)
        costs.append(cost_of(ENGINE, "run", ws.path, "--once"))
        assert len(ws.files("done")) == size
    seconds, cpu = costs[1].seconds - costs[0].seconds, costs[1].cpu_seconds - costs[0].cpu_seconds
    print(f"{count} items, start-up aside: {count / seconds:.0f} a second, with everything on this machine.")
    print(
        f"The engine: {1000 * cpu / count:.1f} ms of CPU an item, so {count / cpu:.0f} a second on a core of its own."
    )
    print(f"The engine's peak: {costs[1].megabytes:.0f} MB.")
    print(f"The worker: {1000 * (cpu_of(worker) - before) / count:.1f} ms an item.")
    time.sleep(32)  # Until it has slowed its polling.
    before = cpu_of(worker)
    time.sleep(5)
    print(f"An idle worker: {20 * (cpu_of(worker) - before):.0f}% of a core.")
    return worker


def takeover(root, doomed, llm, web, redis):
    ws, go_on = workspace(root, 20, llm, web, redis), threading.Event()
    reply, llm.requests = llm.reply, []
    llm.reply = lambda request: go_on.wait() and reply(request)
    with ThreadPoolExecutor() as threads:
        threads.submit(ws.run)
        seconds_until(lambda: len(llm.requests) == 20)
        heir = redis.worker("--concurrency", 64)
        doomed.kill()
        go_on.set()
        print(f"A killed worker's 20 jobs: done after {seconds_until(lambda: len(ws.files('done')) == 20):.1f} s.")
    return heir


def main(count=3000):
    print(machine())
    web = Web()
    with tempfile.TemporaryDirectory() as folder, ModelServer() as llm, RedisServer(Path(folder) / "redis") as redis:
        worker = ceiling(Path(folder), int(count), llm, web, redis)
        for turn in range(3):
            worker = takeover(Path(folder) / f"kill-{turn}", worker, llm, web, redis)
    web.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
