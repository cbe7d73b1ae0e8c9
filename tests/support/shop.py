"""A small bookshop playbook that tests vary."""

import io
import json
import textwrap

from PIL import Image

TITLES = ["Faust", "Woyzeck", "Effi Briest", "Der Schimmelreiter", "Die Judenbuche", "Lenz", "Immensee", "Undine"]
GENERATE = 'generate: {template: "Neu im Laden: {{ source.title }}"}'
BY_RULE = "approve: {rules: [{then: approve}]}"


def books(ws, count=1, **columns):
    records = [
        {"id": n, "title": TITLES[n - 1] if n <= len(TITLES) else f"Band {n}", **columns} for n in range(1, count + 1)
    ]
    ws.write("books.json", json.dumps(records, ensure_ascii=False))
    return records


def shop(
    ws,
    count=1,
    *,
    top="",
    keys="",
    steps=(GENERATE, "check", "approve", "publish"),
    mode="live",
    limit=100,
    platform="{adapter: folder}",
    source="{file: books.json, key: id}",
    **columns,
):
    books(ws, count, **columns)
    return ws.playbook(
        f"mode: {mode}\ntimezone: Europe/Berlin\nlimits: {{max_posts_per_day: {limit}}}\n"
        f"platforms:\n  outbox: {platform}\n{textwrap.dedent(top)}\n"
        f"pipelines:\n  books:\n    source: {source}\n    platforms: [outbox]\n"
        f"{textwrap.indent(textwrap.dedent(keys), '    ')}\n    steps:\n"
        + "".join(f"      - {step}\n" for step in steps)
    )


def automatic(*before_publish):
    return (GENERATE, "check", BY_RULE, *before_publish, "publish")


def picture(colour="red", size=(60, 90), kind="PNG", **options):
    saved = io.BytesIO()
    Image.new("RGB", size, colour).save(saved, kind, **options)
    return saved.getvalue()
