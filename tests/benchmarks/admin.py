"""How long the admin's pages take with many items, while the engine rests and while it crawls.

    python -m tests.benchmarks.admin FOLDER [--items 100000] [--rounds 10]

A few posts and profiles go through the real engine, and their rows are then copied. `engine serve` runs as a process
of its own. The crawl fetches from a server on loopback with no delay, so the engine is busier than on any real site.
"""

import argparse
import json
import random
import re
import sqlite3
import statistics
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from engine.base.clock import stamp
from engine.base.files import digest
from engine.review.folders import Folders
from engine.text.search_terms import entity_term, searchable
from tests.support.fixtures.admin import Admin
from tests.support.fixtures.web import Web
from tests.support.workspace import Workspace, eventually

WORDS = [f"{start}{end}" for start in ("lern", "buch", "haus", "wald", "stadt", "licht") for end in range(900)]
ENTITIES = 400
PATHS = [
    "/",
    "/items",
    "/items?status=published&platform=outbox&after=500",
    "/items?pipeline=profiles&step=approve",
    "/items?q=wald17+lern",
    "/items?q=laden",
    "/items?q=laden&status=failed",
    "/items?q=gr%C3%BC%C3%9Fe+80.000",
    "/items?q=universit%C3%A4t+haus17",
    "/items?q=univers",
    "/items?approved_by=rule",
    "/items?approved_by=person&q=laden",
    "/review",
    "/review?pipeline=profiles",
    "/calendar",
    "/metrics",
]
PLAYBOOK = """
mode: live
http: {allow_private: true, delay: 0, per_host: 8}
platforms: {outbox: {adapter: folder}}
entities: {university: {file: universities.csv}}
define:
  steps: &steps
    - crawl
    - extract: {fields: {title: {select: h1}, lead: {select: p}, host: {select: address, entity: university}}}
    - approve: {rules: [{when: "source.title != 'pending'", then: approve}]}
pipelines:
  posts:
    source: {records: [{id: 1, title: sent}, {id: 2, title: pending}]}
    platforms: [outbox]
    steps:
      - generate: {template: "Neu: {{ source.title }}"}
      - check
      - approve: {rules: [{when: "source.title != 'pending'", then: approve}]}
      - publish
  profiles:
    source: {records: [{id: 1, title: live, url: URL}, {id: 2, title: pending, url: URL}]}
    steps: *steps
  crawl:
    source: {inbox: true}
    steps: *steps
"""


def words(count):
    return " ".join(random.choices(WORDS, k=count))


def multiply(ws, count):
    """Of every 20 items, 9 are sent posts, 9 are live profiles, and one of each waits for review."""
    db = sqlite3.connect(ws.storage / "engine.db")
    db.row_factory = sqlite3.Row

    def copy(table, row, **changes):
        stored = {column["name"] for column in db.execute(f"PRAGMA table_info({table})")} - {"seq", "log_id"}
        values = {name: value for name, value in dict(row).items() if name in stored} | changes
        db.execute(
            f"INSERT INTO {table} ({','.join(values)}) VALUES ({','.join('?' * len(values))})", [*values.values()]
        )

    models = db.execute("SELECT * FROM items").fetchall()
    tables = ("records", "revisions", "events")
    own = {
        one["id"]: {
            table: db.execute(f"SELECT * FROM {table} WHERE item_id = ?", [one["id"]]).fetchall() for table in tables
        }
        for one in models
    }
    files = {row["item_id"]: row for row in db.execute("SELECT * FROM queue_files").fetchall()}
    texts, folders = {path.stem: path.read_text() for path in ws.queue.glob("*/*.md")}, Folders(ws.queue)
    mix = [one for one in models for _ in range(9 if one["finished"] else 1)]
    for number in range(count):
        model = mix[number % len(mix)]
        item_id, state = f"{model['id'][:4]}_20200101_{number:06}", json.loads(model["state"])
        if model["published_at"]:
            state["publication"]["published_at"] = stamp(datetime.now(UTC) - timedelta(minutes=5 * number))
        # Their records are in no source, and a parent keeps them from counting as gone.
        changes = {"id": item_id, "key": str(number), "parent": model["id"], "state": json.dumps(state)}
        copy("items", model, headline=words(4), **changes)
        for table, rows in own[model["id"]].items():
            for row in rows:
                text = table == "revisions" and model["pipeline"] == "posts"
                more = {"changes": json.dumps({"text": f"Neu im Laden: {words(60)}"})} if text else {}
                copy(table, row, item_id=item_id, **more)
        if model["pipeline"] == "profiles":
            entity = random.randrange(ENTITIES)
            values = searchable([words(120), "Gruesse", str(10_000 * random.randrange(99)), entity_term(str(entity))])
            db.execute("UPDATE unindexed_items SET text = ? WHERE seq = (SELECT max(seq) FROM items)", [values])
            db.execute("INSERT OR IGNORE INTO linked_entities VALUES (?)", [str(entity)])
        file, content = files[model["id"]], texts[model["id"]].replace(model["id"], item_id).encode()
        (ws.queue / file["folder"] / f"{item_id}.md").write_bytes(content)
        copy("queue_files", file, item_id=item_id, digest=digest(content), mark=folders.mark(file["folder"], item_id))
    db.commit()
    db.close()


def serving_seconds(process):
    """The CPU time of each thread but the engine's own."""
    return {one.id: one.user_time + one.system_time for one in process.threads() if one.id != process.pid}


def measure(client, paths, rounds, process):
    for path in paths:
        times, before = [], serving_seconds(process)
        for _ in range(rounds):
            start = time.perf_counter()
            client.get(path).raise_for_status()
            times.append(1000 * (time.perf_counter() - start))
        cpu = 1000 * sum(spent - before.get(thread, 0) for thread, spent in serving_seconds(process).items()) / rounds
        figures = f"median {statistics.median(times):5.0f}  worst {max(times):5.0f}  CPU {cpu:4.0f} ms"
        print(f"{path:52} {figures}", flush=True)


def prepared(folder, web, count):
    ws = Workspace(folder)
    if not ws.path.exists():
        ws.write("universities.csv", "id,name\n" + "".join(f"{n},Universität Ort{n}\n" for n in range(ENTITIES)))
        ws.playbook(PLAYBOOK.replace("URL", f'"{web.url}/p"')).run()
        multiply(ws, count)
    # An earlier run's crawl is left unfinished, and its server is gone.
    with closing(sqlite3.connect(ws.storage / "engine.db")) as db, db:
        db.execute("UPDATE items SET due_at = NULL, waits_for = NULL WHERE pipeline = 'crawl'")
    return ws


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="For the workspace. One that is there is used again.")
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=10)
    options, web = parser.parse_args(), Web()
    web.pages["/p"] = "<h1>Lernkompass</h1>" + "".join(f"<p>{words(40)}</p>" for _ in range(8))
    crawled = {f"/{number}": f"<h1>Seite {number}</h1>{web.pages['/p'] * 4}" for number in range(5000)}
    web.pages |= crawled
    ws = prepared(options.folder.resolve(), web, options.items)
    with ws.running("serve", "--port", "0") as served:
        admin, process = Admin(ws), psutil.Process(served.pid)
        admin.url = eventually(lambda: re.search(r"http://127.0.0.1:\d+", ws.output()), 600)[0]
        client, api = admin.session(), admin.api()
        api.post("/api/outputs/rebuild", timeout=1800)  # It answers once the engine is through its start.
        paths = [*PATHS, f"/items/{api.get('/api/items?waits=review&pipeline=profiles').json()['items'][0]['id']}"]
        print(f"{api.get('/api/items').json()['total']:,} items. At rest:")
        measure(client, paths, options.rounds, process)
        urls = [web.url + path for path in crawled]
        api.post("/api/pipelines/crawl/records", json={"urls": urls}).raise_for_status()
        eventually(lambda: len(web.requests) > 50, 600)
        print("While it crawls:")
        before, start = len(web.requests), time.perf_counter()
        measure(client, paths, options.rounds, process)
        pace = (len(web.requests) - before) / (time.perf_counter() - start)
        print(f"Meanwhile it fetched {pace:.0f} pages a second.")
        admin.close()


if __name__ == "__main__":
    main()
