import json

import pytest

PLAYBOOK = """
mode: live
limits: {{max_posts_per_day: 100}}
model: {{name: small, base_url: "{url}"}}
platforms:
  outbox: {{adapter: {adapter}}}
pipelines:
  books:
    source: {{records: {records}}}
    platforms: [outbox]
    steps:
      - generate: {generate}
      - check: {checks}
      - approve
      - publish
"""


@pytest.fixture
def gate(ws, llm):
    """Takes one draft for each text through `check`, and gives each one's findings as (check, passage)."""

    def run(checks, *texts, record=None, by_model=False, adapter="folder", prompt="", **generate):
        records = [{"id": f"b{index}", "title": "Faust", **(record or {})} for index in range(len(texts))]
        if by_model:
            ws.write("prompts/draft_v1.txt", "{{ source.id }} " + prompt)
            llm.reply = lambda request: texts[int(request["messages"][0]["content"].split()[0][1:])]
            generate["prompt"] = "draft_v1"
        else:
            records = [record | {"words": text} for record, text in zip(records, texts, strict=True)]
            generate["template"] = "{{ source.words }}"
        written = {"records": json.dumps(records, ensure_ascii=False), "generate": json.dumps(generate)}
        playbook = PLAYBOOK.format(url=llm.url, adapter=adapter, checks=checks, **written)
        ws.playbook(playbook.replace("    steps:", "    backlog: 100\n    steps:")).run()
        items = sorted(ws.items(), key=lambda item: int(item["source_id"][1:]))
        assert [item["reason"] for item in items if item["checks"] is None] == []
        return [[(one["check"], one["passage"]) for one in item["checks"] if not one["passed"]] for item in items]

    return run
