PLAYBOOK = """
mode: live
platforms:
  outbox: {adapter: folder}
pipelines:
  books:
    source: {records: [{id: 1, title: Faust}, {id: 2, title: Woyzeck}]}
    platforms: [outbox]
    steps:
      - generate: {template: "Neu im Laden: {{ source.title }}"}
      - check
      - approve
      - publish
"""


def test_a_record_becomes_a_draft_and_goes_out_as_edited(ws):
    assert ws.playbook(PLAYBOOK).run() == 0
    assert ws.statuses() == ["checked", "checked"]
    draft = ws.files("pending")[0]
    ws.change("Neu im Laden", "Wieder da", draft)
    ws.move(draft, "approved")
    assert ws.run() == 0
    assert ws.published() == ["Wieder da: Faust"]
    assert ws.statuses() == ["published", "checked"]
    assert ws.file("done").name == draft.name
