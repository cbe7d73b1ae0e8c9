PLAYBOOK = """
model: {name: small, base_url: "%s"}
platforms:
  outbox: {adapter: folder}
pipelines:
  books:
    source: {records: [{id: 1, title: Faust}]}
    platforms: [outbox]
    steps:
      - generate: {prompt: intro_v1}
      - check
      - approve
      - publish
"""


def test_a_draft_with_chat_around_it_is_rewritten_once(ws, llm):
    ws.write("prompts/intro_v1.txt", "Stelle {{ source.title }} vor.")
    llm.replies("Gerne! Hier ist dein Beitrag:\n\nFaust ist da.", "<think>Kürzer.</think>\nFaust ist da.")
    assert ws.playbook(PLAYBOOK % llm.url).run() == 0
    assert ws.item()["text"] == "Faust ist da."
    assert llm.requests[0] == {"model": "small", "messages": [{"role": "user", "content": "Stelle Faust vor."}]}
    assert '"Gerne! Hier ist dein Beitrag:" speaks to whoever asked' in llm.prompts[1]
