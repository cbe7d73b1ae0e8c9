"""The shipped playbook's whole day, in Chromium on a real snac server."""

import shutil

from engine.base.workspace import BUNDLED
from tests.interactions.helpers import answer_with
from tests.support.workspace import eventually

POST = (
    "Heute empfehlen wir Faust. Der Tragödie erster Teil: ein Gelehrter, eine Wette und die Frage, was ein Leben trägt."
)
ANSWER = "Fragen Sie gern im Laden nach dem Hörbuch."


def test_post_comment_suggestion_moved_file_and_one_reply_in_the_right_place(ws, snac, llm, monkeypatch):
    shutil.copytree(BUNDLED / "playbooks/data", ws.root / "data")
    ws.playbook((BUNDLED / "playbooks/community.yaml").read_text())
    ws.change("linkedin: {enabled: true}", f"linkedin: {{adapter: snac, url: '{snac.shop.url}'}}")
    ws.change("mode: dry_run", "mode: live")
    for name, value in (
        ("LLM_URL", llm.url),
        ("LINKEDIN_USER", snac.shop.name),
        ("LINKEDIN_PASSWORD", snac.shop.password),
    ):
        monkeypatch.setenv(name, value)
    answer_with(llm, POST, ANSWER)

    ws.set_time("2027-05-03T07:00+02:00")
    assert ws.run() == 0
    ws.approve_all()
    assert (ws.run(dry_run=True), ws.run(), snac.shop.texts()) == (0, 0, [])

    ws.pass_time(hours=5)
    assert (ws.run(), snac.shop.texts()) == (0, [POST])
    (post,) = snac.shop.api(f"accounts/{snac.shop.api('accounts/verify_credentials')['id']}/statuses")
    comments = [
        account.api("statuses", {"status": f"@{snac.shop.name} {text}", "in_reply_to_id": post["id"]})
        for account, text in ((snac.reader, "Schön!"), (snac.reader, "Auch als Hörbuch?"), (snac.shop, "Nachtrag"))
    ]
    eventually(lambda: len(snac.shop.api(f"statuses/{post['id']}/context")["descendants"]) == 3)

    ws.pass_time(hours=6)
    assert (ws.run(), len(ws.files("pending"))) == (0, 2)
    (question,) = [path for path in ws.files("pending") if "Auch als Hörbuch?" in path.read_text()]
    ws.move(question, "approved")
    assert (ws.run(dry_run=True), ws.run()) == (0, 0)

    ws.change('every: "0 18 * * *"', "every: 1h")
    ws.pass_time(hours=2)
    assert ws.run() == 0
    replies = [note["inReplyTo"] for note in snac.shop.outbox() if ANSWER in note["sourceContent"]]
    assert replies == [comments[1]["url"]]
    assert sorted(item["status"] for item in ws.items(pipeline="replies")) == ["checked", "executed"]
    assert (ws.storage / ws.item(status="executed")["screenshot_path"]).is_file()
