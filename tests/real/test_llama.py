"""The mapping flow against a real llama-server.

Its model is far too weak to be right. This shows that the protocol works, and that what the model invents stays out.
"""

import json
import os
import subprocess
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from engine.mapping.published import profiles
from tests.support.ports import reserved_port
from tests.support.workspace import eventually

HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "playbook-engine-tests" / "llama"
PLAYBOOK = """
language: en
model:
  name: smol
  base_url: %s/v1
  concurrency: 1
  timeout: 10m
  temperature: 0
  max_tokens: 400
  # Left alone, this model finds nothing at all. Without these tokens it has to make something up.
  extra: {logit_bias: [["null", false], [" null", false], [' ""', false], [' "",', false], ['""', false]]}
entities: {university: {file: universities.jsonl}}
pipelines:
  projects:
    source: {records: [{url: page.html}], key: url}
    steps:
      - crawl
      - extract:
          fields:
%s
      - approve: {rules: [{then: approve}]}
"""
FLOW = """\
            title: {select: h1, translate: true}
            institution: {select: .host, entity: university}
            leader: {ask: "Who leads the project?"}
            funding: {ask: "How much is the grant?", type: integer}
            kind: {ask: "What is it about?", type: choice, choices: [music, medicine], trust: model}
            email: {ask: "What is the e-mail address?", type: email}
            staff: {ask: "How many people work for {{ fields.title }}?", type: integer}
      - validate: {min_score: 0}
      - normalize
      - translate: [de]
      - render"""
PAGE = """<h1>Sound atlas</h1><p class=host>Moorfeld College</p>
<p>The project is led by Ada Muster.</p><p>The grant is 95,000 euros.</p>"""
ENTITIES = '{"id": "a", "name": "Moorfeld College of Music"}\n{"id": "b", "name": "Moorfeld College of Art"}\n'


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    port = reserved_port()
    options = f"--host 127.0.0.1 --port {port} -c 1024 -t 1 -np 1 -fa off -ctk f32 -ctv f32".split()
    url, log = f"http://127.0.0.1:{port}", tmp_path_factory.mktemp("llama") / "server.log"

    def is_up():
        assert server.poll() is None, log.read_text()
        with suppress(OSError):
            return urllib.request.urlopen(f"{url}/health", timeout=5).status == 200

    with log.open("w") as output:
        command = [HOME / "env/bin/llama-server", "-m", HOME / "model.gguf", *options]
        server = subprocess.Popen(command, stdout=output, stderr=output)
        try:
            eventually(is_up, timeout=180)
            yield url
        finally:
            server.kill()
            server.wait()


def run(ws, url, steps, page):
    """Returns the requests that were made."""
    ws.write("page.html", page)
    ws.write("universities.jsonl", ENTITIES)
    ws.playbook(PLAYBOOK % (url, steps)).run()
    with ws.open() as ctx:
        return list(ctx.store.db.rows("SELECT step, error, reply, request FROM calls ORDER BY id"))


def test_each_step_gets_a_reply_in_its_schema_and_nothing_invented_is_published(ws, llama):
    calls = run(ws, llama, FLOW, PAGE)
    assert ws.statuses() == ["approved"], ws.item()["reason"]
    assert [call["error"] for call in calls] == [None] * len(calls)
    replies = {call["step"]: json.loads(call["reply"]) for call in calls}
    assert list(replies["extract"]) == ["leader", "funding", "kind", "email", "staff"]
    assert replies["extract"]["staff"]["value"] is not None
    assert all(list(verdict) == ["reason", "quality", "score"] for verdict in replies.get("validate", {}).values())
    assert replies["normalize"]["institution"]["id"] in ("a", "b", None)
    assert list(replies["translate"]["de"]) == ["title"]
    with ws.open() as ctx:
        values = {value.name: value for profile in profiles(ctx, "projects") for value in profile.values}
    assert "email" not in values and "staff" not in values
    assert values["title"].value == "Sound atlas"
    assert all(piece in PAGE for value in values.values() for piece in value.quote.split(" … "))
    assert run(ws, llama, FLOW, PAGE) == calls


def test_a_page_beyond_the_servers_context_is_split_and_read_to_its_end(ws, llama):
    filler = "".join(f"<p>Organ number {number} stands in a small village church.</p>" for number in range(80))
    calls = run(ws, llama, '            email: {ask: "What is the e-mail address?", type: email}', filler + PAGE)
    assert calls[0]["error"] and ws.statuses() == ["approved"], ws.item()["reason"]
    read = "".join(call["request"] for call in calls if not call["error"])
    assert all(f"number {number} stands" in read for number in range(80)) and "95,000 euros" in read
    assert ws.item()["fields"]["email"]["value"] is None
