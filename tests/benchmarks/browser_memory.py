"""Memory of the engine and its browser after 20 and after 200 posts in one run, on the LinkedIn replica.

python -m tests.benchmarks.browser_memory [POSTS]
"""

import json
import shlex
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.fixtures.browser import ARGUMENTS
from tests.support.fixtures.replicas import furnish, take_as_rehearsed
from tests.support.replicas.server import Replica
from tests.support.workspace import Workspace, eventually


def measure(engine):
    """Memory in MB by program, CPU seconds, and the browser's process id.

    Mapped files are left out: their share would depend on what else runs on the machine.
    """
    size, cpu, browsers = Counter(), 0, set()
    for process in (engine, *engine.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            size[process.name()] += round((memory.rss - memory.shared) / 1e6)
            cpu += sum(process.cpu_times()[:4])
            if process.ppid() != engine.pid and process.parent().ppid() == engine.pid:  # The child of the driver.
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
        marks = (20, posts)
        server.faults["/api/post"] = ["hang" if number in marks else None for number in range(1, posts + 1)]
        started = time.monotonic()
        with ws.running("run", "--once", env={"ENGINE_CHROMIUM_ARGS": shlex.join(ARGUMENTS)}) as process:
            for mark in marks:
                eventually(lambda mark=mark: len(server.posts) >= mark, 3600)
                time.sleep(2)
                figures.append(measure(psutil.Process(process.pid)))
                size, cpu, _ = figures[-1]
                print(f"{mark} posts: {size.total()} MB {dict(size)}", flush=True)
                print(f"  {cpu:.0f} s CPU, {time.monotonic() - started:.0f} s", flush=True)
                server.release.set()
                server.release.clear()
            process.wait(300)
        assert ws.statuses() == ["published"] * posts == ["published"] * len(server.posts)
    server.close()
    (early, _, first), (late, _, last) = figures
    early, late = early.total(), late.total()
    print(f"growth: {late / early - 1:+.1%} (at most 20%); browsers used: {len(first | last)}")
    return late > 1.2 * early or len(first | last) != 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 200))
