"""Memory of the engine and its browser after 20 and after 200 posts in one run, on the LinkedIn replica.

python -m tests.benchmarks.browser_memory [POSTS]
"""

import json
import shlex
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.fixtures.browser import ARGUMENTS
from tests.support.fixtures.replicas import furnish, take_as_rehearsed
from tests.support.replicas.server import Replica
from tests.support.workspace import Workspace, eventually


def measure(engine):
    """Proportional set size in MB, so that shared pages count once; CPU seconds; the browser's process ids."""
    size, cpu, browsers = 0, 0, set()
    for process in (engine, *engine.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            size += process.memory_full_info().pss / 1e6
            cpu += sum(process.cpu_times()[:4])
            if "--remote-debugging-pipe" in (line := " ".join(process.cmdline())) and "--type=" not in line:
                browsers.add(process.pid)
    return size, cpu, browsers


def main(posts):
    server, figures = Replica("linkedin"), []
    with tempfile.TemporaryDirectory() as folder:
        ws = Workspace(Path(folder))
        furnish(ws, server)
        ws.change(", image: cover.png, alt: Der Umschlag", "")
        ws.write("books.json", json.dumps([{"id": n, "text": f"Wieder da: Band {n}"} for n in range(posts)]))
        take_as_rehearsed(ws, "linkedin")
        # The platform holds its answer to these posts back, so that both figures are taken at the same point of a send.
        marks = (posts // 10, posts)
        server.faults["/api/post"] = ["hang" if number in marks else None for number in range(1, posts + 1)]
        started = time.monotonic()
        with ws.running("run", "--once", env={"ENGINE_CHROMIUM_ARGS": shlex.join(ARGUMENTS)}) as process:
            for mark in marks:
                eventually(lambda mark=mark: len(server.posts) >= mark, 3600)
                time.sleep(2)
                figures.append(measure(psutil.Process(process.pid)))
                size, cpu, _ = figures[-1]
                print(f"{mark} posts: {size:.0f} MB, {cpu:.0f} s CPU, {time.monotonic() - started:.0f} s", flush=True)
                server.release.set()
                server.release.clear()
            process.wait(300)
        assert ws.statuses() == ["published"] * posts == ["published"] * len(server.posts)
    server.close()
    (early, _, first), (late, _, last) = figures
    print(f"growth: {late / early - 1:+.1%} (at most 20%); browsers used: {len(first | last)}")
    return late > 1.2 * early or len(first | last) != 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 200))
