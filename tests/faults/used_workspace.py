"""Writes releases/used/<version>.zip: a workspace in which people have worked, through commands, files and the admin.

    python -m tests.faults.used_workspace

Run it once for each release, and never change an earlier one's file. Besides the workspace, the archive holds a backup
of it in backup/, and in recorded.json the users' credentials and what the release's commands and API answered.
"""

import json
import os
import re
import shlex
import shutil
import socket
import tempfile
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

from click.testing import CliRunner

from engine.base.clock import Clock
from engine.cli import main as engine
from tests.faults.release import RELEASES, write_archive
from tests.interactions.helpers import WORTHWHILE
from tests.interactions.servers import BlueskyStandIn
from tests.support.fixtures.admin import Admin, hidden
from tests.support.fixtures.browser import ARGUMENTS
from tests.support.fixtures.hook import Hook
from tests.support.fixtures.mapping import ENTITIES, PAGE, Campus
from tests.support.fixtures.model import ModelServer
from tests.support.fixtures.web import Response, Web
from tests.support.shop import picture
from tests.support.workspace import Workspace, eventually

ARCHIVES = RELEASES / "used"
MADE_AT = "2027-03-01T08:00"
PASSWORD = "ein langes Passwort"
# A record's key says what people did with its items. The moves and edits of an `unread_` one came after the last run.
BOOKS = {
    "sent": "Faust",
    "unclear": "Woyzeck",
    "pending": "Effi Briest",
    "edited": "Die Judenbuche",
    "rejected": "Immensee",
    "scheduled": "Undine",
    "approved": "Der zerbrochne Krug",
    "unread_approval": "Kleider machen Leute",
    "unread_edit": "Michael Kohlhaas",
    "unread_rejection": "Der Schimmelreiter",
    "unread_withdrawal": "Aus dem Leben eines Taugenichts",
}
PROFILES = (
    *("automatic", "pending", "confirmed", "corrected", "alias", "added", "unlinked", "refreshed"),
    *("unread_approval", "unread_edit", "unread_withdrawal"),
)
INSTITUTIONS = {"alias": "Hochschule Seefeld", "added": "Akademie Seefeld", "unlinked": "Hochschule für Kunst Seefeld"}
PLAYBOOK = """\
mode: live
language: de
timezone: UTC
model: {name: stub, base_url: "http://127.0.0.1:1001/v1"}
http: {allow_private: true, delay: 0}
limits: {max_posts_per_day: 30}
entities: {university: {file: universities.jsonl}}
platforms:
  outbox: {adapter: folder}
  wall: {adapter: folder}
  hook: {adapter: webhook, url: "http://127.0.0.1:1003/in"}
  sky: {adapter: bluesky, account: shop.test, url: "http://127.0.0.1:1004"}
  board: {adapter: board, url: "http://localhost:1002"}
pipelines:
  books:
    source: {file: books.csv, key: id}
    platforms: [outbox, hook]
    backlog: 50
    steps: [{generate: {prompt: post_v1, image: cover.png, alt: Umschlag}}, check, approve, publish]
  reprise:
    source: {file: books.csv, key: id, where: "source.id == 'sent'"}
    platforms: [outbox, hook]
    steps: [{generate: {template: "Noch einmal empfohlen, weil es so schön war"}}, check, approve, publish]
  events:
    source: {records: [{id: sent, text: Lesung am Freitag}, {id: approved, text: Wir suchen eine Aushilfe}]}
    platforms: [sky, board]
    steps: [{generate: {template: "{{ source.text }}"}}, check, approve, publish]
  holiday:
    source: {records: [{id: paused}]}
    platforms: [outbox]
    steps:
      - generate: {template: Wir sind aus den Ferien zurück}
      - check
      - approve
      - schedule: {at: ["09:00"], pause: [{from: 2027-03-01, to: 2027-03-03}]}
      - publish
  notices:
    source: {records: [{id: halted}]}
    platforms: [wall]
    steps: [{generate: {template: Heute Inventur}}, check, approve, publish]
  quotes:
    source: {file: quotes.json, key: id}
    platforms: [outbox]
    every: 1d
    take: 1
    steps: &automatic
      - generate: {template: "{{ source.title }}"}
      - check
      - approve: {rules: [{then: approve}]}
      - publish
  blog:
    source: {feed: "http://127.0.0.1:1002/feed"}
    platforms: [outbox]
    steps: *automatic
  notes:
    source: {folder: notes}
    platforms: [outbox]
    steps: *automatic
  tips:
    source: {inbox: true}
    platforms: [outbox]
    steps: *automatic
  talk:
    source: {file: questions.json, key: id}
    platforms: [hook]
    steps: [analyze, suggest, check, approve, comment]
  projects:
    source: {file: projects.json, key: id}
    steps:
      - crawl: {refresh: 30d}
      - extract:
          fields:
            title: {select: h1}
            leader: {ask: "Wer leitet es?", required: true}
            institution: {ask: "Welche Hochschule?", entity: university}
            summary: {ask: Beschreibe es., verbatim: false, translate: true}
      - validate
      - normalize
      - translate: {to: [en]}
      - render
      - approve: {rules: [{when: "source.id == 'automatic'", then: approve}]}
outputs:
  - site: {from: [projects], to: storage/site, languages: [de, en]}
"""
RECIPE = """\
image: none
me: {css: nav b}
sign_in: {goto: /board, see: {css: nav b}}
post:
  prepare:
    - goto: /board
    - type: {into: {name: Beitrag}, text: "{{ text }}"}
  commit: {click: {role: button, name: Senden}}
  confirm: {see: {url: /posted}}
"""
QUESTIONS = {
    "sent": "Gibt es Faust als Hörbuch?",
    "approved": "Habt ihr samstags geöffnet?",
    "overruled": "Schöner Laden!",
}


class World:
    """The servers that the playbook names, and the workspace's commands on the workspace's clock.

    An approval covers the account's address, so the addresses have to be the same in every run. The playbook has fixed
    ports, and connections to them are led to the ports that the system has assigned.
    """

    def __init__(self, ws, stack):
        self.ws, self.web, self.board_posts = ws, Web(), []
        stack.callback(self.web.stop)
        self.llm, self.hook, self.sky = map(stack.enter_context, (ModelServer(), Hook(), BlueskyStandIn()))
        servers = {1001: self.llm, 1002: self.web, 1003: self.hook, 1004: self.sky}
        ports, connect = {port: urlsplit(server.url).port for port, server in servers.items()}, socket.socket.connect

        def redirected(sock, address):
            return connect(sock, ("127.0.0.1", ports[address[1]]) if address[1] in ports else address)

        rules = f"MAP localhost:1002 127.0.0.1:{self.web.port}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        arguments = [*ARGUMENTS[:-1], f"--host-resolver-rules={rules}"]
        variables = {"ENGINE_CHROMIUM_ARGS": shlex.join(arguments), "LOGNAME": "shop"}
        stack.enter_context(patch.dict(os.environ, variables))
        stack.enter_context(patch.object(socket.socket, "connect", redirected))
        stack.enter_context(patch.object(Clock, "now", lambda clock: ws.clock.now()))
        stack.enter_context(chdir(ws.root))
        self._campus = Campus(ws, self.web, self.llm)
        self._campus.answers = {
            "leader": lambda prompt: ("Cem Neu",) * 2 if "Cem Neu" in prompt else ("Ada Muster",) * 2,
            "institution": lambda prompt: (
                (next((name for name in INSTITUTIONS.values() if name in prompt), "Universität Talheim"),) * 2
            ),
            "summary": ("Eine Hilfe zum Planen.", "hilft beim Planen des Studiums"),
        }
        self._campus.translations = {"summary": "An aid to planning."}
        self.llm.reply = self._reply
        self.sky.lifetime = 100 * 365 * 86_400
        self.web.pages = {f"/{key}": profile_page(key) for key in PROFILES}
        self.web.pages["/refreshed"] = profile_page("refreshed").replace("Ada Muster", "Cem Neu")
        self.web.pages |= {"/board": self._board, "/posted": self._board}
        self.set_feed("Unser Jahresrückblick", "Der Frühling im Schaufenster")

    def set_feed(self, *titles):
        entries = "".join(
            f"<item><title>{title}</title><link>https://blog.example/{n}</link></item>"
            for n, title in enumerate(titles)
        )
        feed = f'<rss version="2.0"><channel><title>Blog</title>{entries}</channel></rss>'
        self.web.pages["/feed"] = Response(feed.encode(), headers={"Content-Type": "application/rss+xml"})

    def command(self, name, *arguments):
        result = CliRunner().invoke(engine, [name, self.ws.path.name, *arguments], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def json(self, *arguments):
        return self.parse(self.command(*arguments, "--json"))

    def parse(self, answer):
        """Read JSON, with paths that do not depend on the workspace's place."""
        return json.loads(answer.replace(str(self.ws.root), "."))

    def ids(self, pipeline, key):
        return [item["id"] for item in self.ws.items(pipeline=pipeline, source_id=key)]

    @contextmanager
    def admin(self):
        admin = Admin(self.ws)
        try:
            yield admin.start()
        finally:
            admin.close()

    def _reply(self, request):
        prompt = request["messages"][-1]["content"]
        if "response_format" not in request:
            question = next((key for key, text in QUESTIONS.items() if text in prompt), None)
            answers = {"sent": "Ja, als Hörbuch auch.", "approved": "Samstags gern.", "overruled": "Vielen Dank."}
            return answers.get(question, prompt)
        asked = request["response_format"]["json_schema"]["schema"]["properties"]
        if candidate := re.search(r'"id": "([\w-]+)"', prompt):
            self._campus.picks = dict.fromkeys(asked, (candidate[1], 0.7))  # Too unsure to link without a person.
        if "objection" in asked:
            return WORTHWHILE | ({"objection": "generic"} if QUESTIONS["overruled"] in prompt else {})
        return self._campus.reply(request)

    def _board(self, request):
        if "user=shop" not in request.headers.get("Cookie", ""):
            return Response("Bitte anmelden", 401)
        if request.method == "POST":
            self.board_posts += parse_qs(request.body.decode())["text"]
        field = "<label>Beitrag <textarea name=text></textarea></label>"
        return f"<nav><b>shop</b></nav><form method=post action=/posted>{field}<button>Senden</button></form>"


def profile_page(key):
    page = PAGE.replace("<h1>Lernkompass", f"<h1>Lernkompass {key.replace('_', ' ')}")
    return page.replace("Universität Talheim", INSTITUTIONS.get(key, "Universität Talheim"))


def _write_files(ws):
    ws.playbook(PLAYBOOK)
    ws.write("adapters/board.yaml", RECIPE)
    ws.write("prompts/post_v1.txt", "Neu im Laden: {{ source.title }}")
    ws.write("cover.png", picture())
    ws.write("universities.jsonl", ENTITIES)
    ws.write("books.csv", "id,title\n" + "".join(f"{key},{title}\n" for key, title in BOOKS.items()))
    quotes = ["Es irrt der Mensch", "Ein weites Feld", "Friede den Hütten", "Der Rest ist Schweigen"]
    ws.write("quotes.json", json.dumps([{"id": n, "title": title} for n, title in enumerate(quotes, 1)]))
    ws.write("notes/garten.md", "# Bücher für den Garten\n\nWas jetzt zu säen ist, steht in diesen Büchern.\n")
    questions = [{"id": key, "url": f"https://social.example/{key}", "text": text} for key, text in QUESTIONS.items()]
    ws.write("questions.json", json.dumps(questions))
    ws.write("projects.json", json.dumps([{"id": key, "url": f"http://127.0.0.1:1002/{key}"} for key in PROFILES]))
    cookie = {"name": "user", "value": "shop", "domain": "localhost", "path": "/", "expires": -1}
    ws.write("storage/sessions/board.json", json.dumps({"cookies": [cookie], "origins": []}))


def _sign_up(world, admin):
    """Add an admin who chooses a password and stays logged in, and an editor who has yet to accept the invitation."""
    invitations = {
        name: urlsplit(world.command("user", name, "--role", role).split()[-1]).path
        for name, role in {"chefin": "admin", "aushilfe": "editor"}.items()
    }
    client = admin.client(follow_redirects=True)
    form = hidden(client.get(invitations["chefin"]).text) | {"password": PASSWORD}
    client.post(invitations["chefin"], data=form).raise_for_status()
    token = world.command("token", "chefin", "--label", "importer").strip()
    (session,) = client.cookies.values()
    return {"token": token, "session": session, "invitation": invitations["aushilfe"]}


def _decide(world, api, pipeline, key, action="approve", changes=None):
    for item_id in world.ids(pipeline, key):
        decision = {"action": action, "seen": api.get(f"/api/items/{item_id}").json()["seen"], "changes": changes or {}}
        answer = api.post(f"/api/items/{item_id}/decision", json=decision)
        assert answer.status_code == 200, answer.text


def _move(world, pipeline, key, folder, *edit):
    for item_id in world.ids(pipeline, key):
        (path,) = world.ws.queue.glob(f"*/{item_id}.md")
        if edit:
            world.ws.change(*edit, path)
        world.ws.move(path, folder)


def _api_answers(world, api):
    routes = ["status", "items?limit=500", "playbook", "outputs", "users", "entities/university"]
    routes += [f"items/{item['id']}" for item in world.json("list")]
    routes += ["public/categories", "public/categories/projects/profiles", "public/search-index"]
    routes += ["public/search?q=corrected", f"public/profiles/{world.ids('projects', 'corrected')[0]}"]
    paths = ["/health", *(f"/api/{route}" for route in routes)]
    return {path: world.parse(api.get(path).raise_for_status().text) for path in paths}


def _review_profiles(world):
    """A month earlier. Only the profiles are in the playbook as yet."""
    ws, changed_page = world.ws, world.web.pages["/refreshed"]
    ws.playbook(PLAYBOOK[: PLAYBOOK.index("  books:")] + PLAYBOOK[PLAYBOOK.index("  projects:") :])
    ws.set_time("2027-01-29T08:00")
    world.web.pages["/refreshed"] = profile_page("refreshed")
    with world.admin() as admin:
        api = admin.api()
        for key in ("confirmed", "refreshed", "unread_withdrawal"):
            _decide(world, api, "projects", key)
        corrections = {"fields.leader": "Dr. Ada Muster", "translations.en.summary": "A study planner."}
        _decide(world, api, "projects", "corrected", changes=corrections)
        for key, entity in {"alias": "th-seefeld", "added": "new", "unlinked": None}.items():
            _decide(world, api, "projects", key, changes={f"entities.institution.{INSTITUTIONS[key]}": entity})
    ws.run()
    world.web.pages["/refreshed"] = changed_page
    ws.playbook(PLAYBOOK).set_time(MADE_AT)


def _send_first_posts(world):
    ws, feed = world.ws, world.web.pages["/feed"]
    world.set_feed("Unser Jahresrückblick")
    ws.run()
    world.web.pages["/feed"] = feed
    world.command("rehearse", "board")
    world.command("stop", "wall")
    for pipeline, key in ("books", "sent"), ("events", "sent"), ("talk", "sent"), ("notices", "halted"):
        world.command("approve", *world.ids(pipeline, key))
    # A screenshot would be recorded with its full path. With a file in its folder's place, none is saved.
    shutil.rmtree(ws.storage / "screenshots")
    obstacle = ws.write("storage/screenshots", "")
    with patch.dict(os.environ, BLUESKY_APP_PASSWORD=world.sky.PASSWORD):
        ws.run()
    obstacle.unlink()
    _move(world, "books", "unclear", "approved")
    world.hook.status = 500
    ws.run()
    world.hook.status = 200
    _move(world, "holiday", "paused", "approved")
    _move(world, "talk", "overruled", "approved")


def build(world):
    ws = world.ws
    _write_files(ws)
    _review_profiles(world)
    _send_first_posts(world)
    with world.admin() as admin:
        recorded = _sign_up(world, admin)
        api = admin.client(headers={"Authorization": f"Bearer {recorded['token']}"})
        api.post("/api/pipelines/tips/records", json={"title": "Geschenktipp der Woche", "text": "Ein Atlas."})
        _decide(world, api, "books", "edited", "save", {"text": "Von Hand geändert: Die Judenbuche"})
        _decide(world, api, "books", "rejected", "reject")
        for key in ("scheduled", "unread_withdrawal"):
            _decide(world, api, "books", key, changes={"scheduled_at": "2027-03-02 07:00"})
        eventually(lambda: ws.items(pipeline="tips", status="published"))
    with world.admin() as admin:
        api = admin.client(headers={"Authorization": f"Bearer {recorded['token']}"})
        recorded["api"] = _api_answers(world, api)
        recorded["routes"] = {path: list(methods) for path, methods in api.get("/openapi.json").json()["paths"].items()}

    for pipeline in ("books", "events", "talk"):
        world.command("approve", *world.ids(pipeline, "approved"))
    world.command("approve", world.ids("reprise", "sent")[0])  # It is a second post. The other goes on waiting.
    _move(world, "books", "unread_approval", "approved", "---\nNeu im Laden", "---\nWieder da")
    _move(world, "books", "unread_edit", "pending", "---\nNeu im Laden", "---\nBald da")
    _move(world, "books", "unread_rejection", "rejected")
    _move(world, "books", "unread_withdrawal", "pending")
    _move(world, "projects", "unread_approval", "approved", "leader: Ada Muster", "leader: Ben Probe")
    _move(world, "projects", "unread_edit", "pending", "leader: Ada Muster", "leader: Ben Probe")
    _move(world, "projects", "unread_withdrawal", "rejected")
    world.command("backup", "backup")
    commands = ["status", "list", *(f"show {item['id']}" for item in world.json("list"))]
    recorded["commands"] = {command: world.json(*command.split()) for command in commands}
    recorded["bluesky_tokens"] = sorted(world.sky.valid)
    ws.write("recorded.json", json.dumps(recorded, ensure_ascii=False))


def write_release(world_type, build, folder):
    """Build a workspace in a new world of this type, and write its archive into the folder."""
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        world = world_type(Workspace(root), stack)
        # The folder adapter reports each post's address, which would name the temporary folder.
        with patch.object(Path, "as_uri", lambda path: f"file:///shop/{path.relative_to(root)}"):
            build(world)
        write_archive(root, folder)


if __name__ == "__main__":
    write_release(World, build, ARCHIVES)
