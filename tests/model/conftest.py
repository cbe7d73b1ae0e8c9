import json

import pytest

PLAYBOOK = """
model: {{name: small, base_url: "{url}", {settings}}}
pipelines:
  books:
    source: {{records: {records}}}
    steps:
      - ask: {{name: summary, question: "Worum geht es in {{{{ source.title }}}}?", {ask}}}
"""


@pytest.fixture
def asking(ws, llm):
    """Writes a playbook that asks one question about each of some books."""

    def write(settings="", books=1, ask="", url=None):
        records = json.dumps([{"id": number, "title": f"Buch {number}"} for number in range(books)])
        return ws.playbook(PLAYBOOK.format(url=url or llm.url, settings=settings, records=records, ask=ask))

    return write
