"""How long `engine plan` takes on many items, and whether the calls of the run lie in the range that it gave.

Usage: python -m tests.benchmarks.plan [ITEMS]. The model is a scripted endpoint, and the pages are saved files.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from tests.benchmarks.measure import cost_of
from tests.support.fixtures.model import ModelServer
from tests.support.workspace import Workspace

PLAYBOOK = """
language: de
model: {{name: scripted, base_url: "{url}", concurrency: 16}}
pipelines:
  projects:
    source: {{file: pages/list.csv, key: url}}
    steps:
      - crawl
      - extract:
          fields:
            title: {{select: h1}}
            lead: {{ask: "Wer leitet {{{{ fields.title }}}}?"}}
            funding: {{ask: "Wie hoch ist die Förderung?", type: integer}}
      - approve: {{rules: [{{when: not doubts, then: approve}}]}}
"""
ANSWERS = {
    "lead": {"value": "Ada Muster", "quote": "Leitung: Ada Muster"},
    "funding": {"value": 9000, "quote": "Gefördert mit 9.000 Euro"},
}


def timed(ws, *arguments):
    with TemporaryFile("w+") as output:
        print(f"  engine {' '.join(arguments)}: {cost_of(*ws.command(*arguments), stdout=output)}", flush=True)
        output.seek(0)
        return output.read()


def compare(ws, llm, planned):
    llm.requests.clear()
    timed(ws, "run", "--once")
    tokens = sum(map(len, llm.prompts)) // 4
    print(f"  planned {planned['least_calls']:,} to {planned['most_calls']:,} calls; made {len(llm.requests):,}")
    print(f"  planned {planned['least_tokens']:,} to {planned['most_tokens']:,} tokens; sent about {tokens:,}")


def main(count):
    with TemporaryDirectory() as folder, ModelServer(ANSWERS) as llm:
        ws = Workspace(Path(folder)).playbook(PLAYBOOK.format(url=llm.url))
        for number in range(count):
            filler = "".join(f"<p>Absatz {line} über das Vorhaben {number} und seine Ziele.</p>" for line in range(80))
            facts = "<p>Leitung: Ada Muster. Gefördert mit 9.000 Euro.</p>"
            ws.write(f"pages/{number}.html", f"<h1>Projekt {number}</h1>{facts}{filler}")
        ws.write("pages/list.csv", "url\n" + "".join(f"{number}.html\n" for number in range(count)))
        print(f"{count:,} new records")
        compare(ws, llm, json.loads(timed(ws, "plan", "--json"))["run"])
        print(f"Nothing to do; the database has {(ws.storage / 'engine.db').stat().st_size / 1e6:.0f} MB")
        timed(ws, "plan")
        print("One question edited")
        ws.change("Wie hoch ist die Förderung?", "Wie viele Euro bekommt es?")
        planned = json.loads(timed(ws, "plan", "--json"))["redo"]
        timed(ws, "redo", "--yes")
        compare(ws, llm, planned)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
