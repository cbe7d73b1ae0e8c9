"""`engine login`, `rehearse`, `stop` and `resume`."""

import json
import os
import subprocess

import pytest

from engine.base.workspace import BUNDLED
from tests.support.fixtures.replicas import take_as_rehearsed
from tests.support.replicas.server import COOKIE

OUTBOX = """
mode: live
platforms: {outbox: {adapter: folder}}
pipelines:
  books:
    source: {records: [{id: 1}]}
    platforms: [outbox]
    steps: [{generate: {template: Faust}}, check, approve, publish]
"""


def test_login_saves_the_session_for_its_owner_alone(ws, replica, screen):
    replica("linkedin", person_logs_in=True)
    path = ws.storage / "sessions/linkedin.json"
    path.write_text("stale")
    done = ws.cli("login", "linkedin", env={"DISPLAY": screen}, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    assert [cookie["value"] for cookie in json.loads(path.read_text())["cookies"]] == [COOKIE]
    assert path.stat().st_mode & 0o777 == 0o600
    assert COOKIE not in done.stdout + done.stderr + json.dumps(ws.events())


def test_enter_before_any_login_keeps_the_old_session(ws, replica, screen):
    server = replica("linkedin")
    done = ws.cli("login", "linkedin", env={"DISPLAY": screen}, input="\n")
    assert (done.returncode, "no login to save" in done.stderr) == (2, True)
    assert (ws.storage / "sessions/linkedin.json").read_text() == server.session()


def test_login_without_a_desktop_says_so(ws, replica, monkeypatch):
    replica("linkedin")
    for name in {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        monkeypatch.delenv(name)
    done = ws.cli("login", "linkedin", stdin=subprocess.DEVNULL)
    assert (done.returncode, "needs a desktop" in done.stderr) == (2, True)


def test_rehearse_tries_every_action_sends_nothing_and_frees_what_waited(ws, replica):
    server = replica("linkedin")
    post = server.add_post("Lesung am Freitag")
    server.add_comment(post, "Wann?", "anna")
    ws.run()
    assert "engine rehearse" in ws.item(status="approved")["reason"]
    done = ws.cli("rehearse", "linkedin", "--on", post["url"])
    assert done.returncode == 0, done.stdout + done.stderr
    passed = [line.partition(":")[0] for line in done.stdout.splitlines() if ": passed." in line]
    assert passed == ["post", "read", "comments", "comment", "reply", "like"]
    assert (server.writes, server.draft) == ([], None)
    assert ws.run() == 0
    assert ws.statuses() == ["published"]


def test_rehearse_shows_how_to_mend_a_changed_site(ws, replica):
    replica("linkedin", {"timeout": "5s"}, send_label="Publish post")
    recipe = ws.write("adapters/linkedin.yaml", (BUNDLED / "adapters/linkedin.yaml").read_bytes())
    line = next(n for n, text in enumerate(recipe.read_text().split("\n"), 1) if "name: [Post, Posten]" in text)
    done = ws.cli("rehearse", "linkedin")
    assert done.returncode == 1
    assert f'post: failed. adapters/linkedin.yaml:{line}: button "Post" / "Posten" is not on' in done.stdout
    assert 'The nearest on the page:\n    {role: button, name: "Publish post"}' in done.stdout
    assert "halted" not in done.stdout
    assert (ws.storage / "screenshots/linkedin/rehearsal_post_blocked.png").is_file()
    ws.change("name: [Post, Posten]", "name: Publish post", recipe)
    assert "post: passed." in ws.cli("rehearse", "linkedin").stdout


def test_a_changed_recipe_has_to_be_rehearsed_again_but_not_for_a_comment(ws, replica):
    server = replica("linkedin")
    take_as_rehearsed(ws, "linkedin")
    shipped = (BUNDLED / "adapters/linkedin.yaml").read_text()
    ws.write("adapters/linkedin.yaml", shipped.replace("max: 3000", "max: 2000"))
    ws.run()
    assert server.requests == []
    ws.write("adapters/linkedin.yaml", f"# Ours\n{shipped}")
    ws.run()
    assert ws.statuses() == ["published"]


def test_stop_holds_every_send_until_resume(ws):
    ws.playbook(OUTBOX).run()
    ws.approve_all()
    ws.change("mode: live", "mode: ${NOT_IN_THIS_SHELL}")
    assert ws.cli("stop", "outbox", "--reason", "Inventur").returncode == 0
    ws.playbook(OUTBOX)
    ws.run()
    assert ("Inventur" in ws.item()["reason"], ws.published()) == (True, [])
    assert "outbox goes on" in ws.cli("resume", "outbox").stdout
    ws.run()
    assert ws.published() == ["Faust"]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["stop", "outbx"], 2, "Did you mean 'outbox'?"),
        (["login", "outbox"], 2, "has no browser login"),
        (["rehearse", "outbox"], 0, "post: passed."),
    ],
)
def test_commands_on_a_platform_without_a_browser(ws, arguments, status, said):
    done = ws.playbook(OUTBOX).cli(*arguments)
    assert (done.returncode, said in done.stdout + done.stderr, ws.published()) == (status, True, [])
