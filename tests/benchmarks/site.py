"""How long a site takes to build, and how much memory: python -m tests.benchmarks.site [PROFILES] [FOLDER]

Invented pages of 20 fields go through the mapping flow first, which is not measured. A FOLDER keeps that work.
"""

import json
import random
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.measure import ENGINE, cost_of

PARAGRAPHS = ["summary", "goals", "methods", "results"]
SHORT = [f"fact_{number}" for number in range(11)]
PLAYBOOK = """\
language: de
entities: {university: {file: universities.jsonl}}
pipelines:
  projects:
    source: {folder: pages}
    steps:
      - crawl
      - extract:
          fields:
            title: {select: h1}
            institution: {select: .institution, entity: university}
            start: {select: .start, type: date}
            funding: {select: .funding, type: integer}
            topics: {select: li, type: list}
%s
      - normalize
      - render: {template: profile.md, languages: [en]}
""".replace("%s", "\n".join(f"            {name}: {{select: .{name}}}" for name in PARAGRAPHS + SHORT))
SITE = "outputs: [site: {from: [projects], to: storage/site, languages: [de, en], title: Lauf %d}]\n"


def prepare(folder, count):
    chance = random.Random(1)
    syllables = ["for", "schung", "lehr", "netz", "werk", "bil", "dung", "prü", "fung", "stadt", "kli", "ma", "ber"]
    vocabulary = ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(20_000)]
    universities = [f"Universität {word.title()}" for word in list(dict.fromkeys(vocabulary))[:300]]

    def text(words):
        return " ".join(chance.choices(vocabulary, k=words)).capitalize()

    (folder / "pages").mkdir(parents=True)
    entities = (json.dumps({"id": f"u{number}", "name": name}) for number, name in enumerate(universities))
    (folder / "universities.jsonl").write_text("\n".join(entities))
    # The texts differ by language, as translated ones do. Equal ones would be turned into HTML only once.
    sections = (f"## {name} {{{{ language }}}}\n\n{{{{ fields.{name} }}}}" for name in PARAGRAPHS)
    (folder / "profile.md").write_text("\n\n".join(sections))
    for number in range(count):
        values = {name: text(30) for name in PARAGRAPHS} | {name: text(3) for name in SHORT}
        values |= {"institution": chance.choice(universities), "start": "1. März 2026", "funding": 10_000 + number}
        body = "".join(f'<p class="{name}">{value}</p>' for name, value in values.items())
        topics = "".join(f"<li>{topic}</li>" for topic in chance.sample(vocabulary[:200], 4))
        page = f'<meta charset="utf-8"><h1>{text(4)}</h1>{body}<ul>{topics}</ul>'
        (folder / "pages" / f"{number}.html").write_text(page, "utf-8")
    run(folder, PLAYBOOK)


def run(folder, playbook):
    (folder / "bench.yaml").write_text(playbook)
    return cost_of(ENGINE, "run", "bench.yaml", "--once", cwd=folder)


def main(count, folder):
    if not (folder / "storage").exists():
        prepare(folder, count)
    cost = run(folder, PLAYBOOK + SITE % time.time())
    sizes = [path.stat().st_size for path in (folder / "storage/site").rglob("*") if path.is_file()]
    index = (folder / "storage/site/de/search.json").stat().st_size
    print(f"The whole command: {cost}")
    print(f"{len(sizes):,} files, {sum(sizes) / 1e6:.0f} MB; a language's search index has {index / 1e6:.1f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 5000, Path(sys.argv[2] if sys.argv[2:] else scratch))
