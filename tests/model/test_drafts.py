import pytest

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


@pytest.mark.parametrize("prompt", ["linkedin_post_v1", "instagram_post_v1"])
def test_the_shipped_prompts_use_the_record_and_need_only_a_title(ws, llm, prompt):
    book = "{id: 2, title: Woyzeck, author: Büchner, year: 1879, category: Drama, description: Ein Soldat.}"
    llm.replies("Ein Buch.", "Noch ein Buch.")
    ws.playbook((PLAYBOOK % llm.url).replace("intro_v1", prompt).replace("Faust}", f"Faust}}, {book}")).run()
    bare, full = sorted(llm.prompts, key=len)
    assert all(value in full for value in ("Woyzeck", "Büchner", "1879", "Drama", "Ein Soldat.", "Erfinde nichts"))
    # The `facts` check would take a digit in the instructions for a known number.
    assert not any(character.isdigit() for character in bare)


def test_a_refusal_fails_the_gate(ws, llm):
    ws.write("prompts/intro_v1.txt", "Stelle {{ source.title }} vor.")
    llm.reply = llm.completion(None, refusal="I can't.")
    ws.playbook(PLAYBOOK % llm.url).run()
    assert ws.statuses() == ["quality_failed"]
