"""Start-up, reaction, idle load and throughput of the posting flow.

python -m tests.benchmarks.posting FOLDER [--large]

FOLDER holds goodbooks-10k.csv (zygmuntz/goodbooks-10k). --large measures a workspace of 100,000 items instead.
"""

import argparse
import csv
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from engine.base.workspace import BUNDLED
from tests.benchmarks.measure import ENGINE, cost_of, machine, median_cost, seconds_until
from tests.support.workspace import Workspace

PLAYBOOK = """
mode: live
limits: {max_posts_per_day: 1000000}
platforms:
  outbox: {adapter: folder}
pipelines:
  books:
    source: {file: books.csv, key: book_id}
    platforms: [outbox]
    steps:
      - generate:
          template: "Book tip: {{ source.title }} by {{ source.authors }}, rated {{ source.average_rating }}."
      - check: {length: {max: 1300}, forbidden: [gratis], duplicate: {similarity: 0.85}}
      - approve:
          rules: [{when: "source.book_id > %d", then: approve}]
      - publish
"""
TRIES = 7


def catalogue(folder, rows, count, *, pending=0):
    """A workspace with `count` books, of which the first `pending` wait for a person."""
    ws = Workspace(Path(tempfile.mkdtemp(dir=folder))).playbook(PLAYBOOK % pending)
    with (ws.root / "books.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        for number in range(count):
            row, lap = rows[number % len(rows)], number // len(rows)
            writer.writerow(row | {"book_id": number + 1, "title": row["title"] + (f", part {lap}" if lap else "")})
    return ws


def reactions(ws):
    with ws.running() as engine:
        seconds_until(lambda: len(ws.files("pending")) == TRIES)
        time.sleep(3)
        moves, saves = [], []
        for number, draft in enumerate(ws.files("pending")):
            ws.move(draft, "approved")
            moves.append(seconds_until((ws.storage / "published" / "outbox" / draft.name).exists))
            ws.path.write_text(f"{ws.path.read_text()}# {number}\n")
            saves.append(seconds_until(lambda number=number: ws.output().count("Reloaded") > number))
        for name, times in (("a moved file is published", moves), ("a saved playbook is in force", saves)):
            print(f"{name} after {statistics.median(times):.2f} s (median of {TRIES}; at most {max(times):.2f} s)")
        time.sleep(2)
        print(f"idle for 30 s: {psutil.Process(engine.pid).cpu_percent(30):.1f}% of one core")


def usual(scratch, rows):
    print(f"engine --help: {median_cost(ENGINE, '--help')}")
    for name in ("quickstart", "books", "campus"):
        print(f"engine check {name}.yaml: {median_cost(ENGINE, 'check', BUNDLED / 'playbooks' / f'{name}.yaml')}")
    reactions(catalogue(scratch, rows, TRIES, pending=TRIES))
    costs = {}
    for count in (1000, 10_000):
        ws = catalogue(scratch, rows, count)
        costs[count] = cost_of(ENGINE, "run", ws.path, "--once", allow=(0, 1))
        print(f"{count:,} records: {costs[count]}; {ws.status()['counts']}")
    print(f"10,000 take {costs[10_000].seconds / costs[1000].seconds:.1f} times as long as 1,000")


def large(scratch, rows):
    ws = catalogue(scratch, rows, 100_000, pending=TRIES)
    ws.change(", duplicate: {similarity: 0.85}", "")
    print(f"100,000 records: {cost_of(ENGINE, 'run', ws.path, '--once', allow=(0, 1))}; {ws.status()['counts']}")
    print(f"start-up, as run --once with nothing to do: {median_cost(ENGINE, 'run', ws.path, '--once', runs=3)}")
    print(f"engine status: {median_cost(ENGINE, 'status', ws.path, runs=3)}")
    reactions(ws)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--large", action="store_true")
    arguments = parser.parse_args()
    with (arguments.folder / "goodbooks-10k.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        (large if arguments.large else usual)(scratch, rows)


if __name__ == "__main__":
    main()
