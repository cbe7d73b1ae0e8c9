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
      - ask: {name: genre, question: "Genre von {{ source.title }}?", choices: [Roman, Drama]}
      - ask: {name: summary, question: "Worum geht es in dem {{ genre }}?"}
        id: summary
      - generate: {template: "{{ source.title }}, {{ genre }}: {{ summary }}"}
      - check: {facts: true}
      - approve: {rules: [{when: template, then: approve}]}
      - publish
"""


def test_answers_reach_later_templates_as_text_and_a_person_sees_them(ws, llm):
    llm.replies({"answer": "Drama"}, "Um eine Wette {% raw %}.")
    assert ws.playbook(PLAYBOOK % llm.url).run() == 0
    assert llm.prompts[1] == "Worum geht es in dem Drama?"
    assert ws.item(status="checked")["text"] == "Faust, Drama: Um eine Wette {% raw %}."


def test_a_choice_leaves_the_text_a_template(ws, llm):
    llm.reply = {"answer": "Drama"}
    ws.playbook((PLAYBOOK % llm.url).replace(": {{ summary }}", "")).run()
    assert ws.statuses() == ["approved"]


@pytest.mark.parametrize("answer", ["Hier ist eine Zusammenfassung:  \nEine Wette.", "Eine Wette von 1790."])
def test_the_gate_treats_an_answer_as_a_models_text(ws, llm, answer):
    llm.replies({"answer": "Drama"}, answer)
    ws.playbook(PLAYBOOK % llm.url).run()
    assert ws.statuses() == ["quality_failed"]


@pytest.mark.parametrize("name", ["genre", "text", "source", "fields", "range", "None", "my summary"])
def test_a_name_that_is_taken_or_unusable_is_refused(ws, name):
    ws.playbook(
        (PLAYBOOK % "http://localhost/v1").replace("name: summary", f"name: {name}").replace("{{ summary }}", "")
    )
    (fault,) = ws.faults()
    assert fault.startswith("10:21: ")
    assert f"'{name}'" in fault
