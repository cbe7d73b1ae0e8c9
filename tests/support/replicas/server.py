"""The server behind each replica: what it has stored, and the ways in which it can misbehave."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.fixtures.snac import TOOLS

HERE = Path(__file__).parent
COOKIE = "c00kie-of-the-replica-0123456789"
SCRIPTS = {"/editors.js": TOOLS / "editors/bundle.js", "/common.js": HERE / "common.js"}
STYLE = """
body {font: 15px sans-serif; margin: 0 auto; max-width: 640px} article, [role=article], li {margin: 8px; padding: 8px;
border: 1px solid #ccc} [role=dialog], dialog, [role=alertdialog] {position: fixed; top: 60px; left: 25%; width: 50%;
margin: 0; padding: 16px; background: white; border: 2px solid; z-index: 2} img {width: 48px; height: 48px}
[role=button] {display: inline-block; padding: 4px; border: 1px solid #888} .written {white-space: pre-wrap}
[contenteditable=true] {min-height: 40px; border: 1px solid #88f} [role=alert] {background: #fdd; padding: 8px}
"""


class Replica:
    """`options` go to the page: language, composer, and `sign`, which is shown at the stage `sign_at`.

    `faults` maps a path to the answers that it gives next: a status, `redirect:URL`, `hang` or `drop`. A write is
    stored all the same, unless its answer is `lose`.
    """

    def __init__(self, site, **options):
        self.site, self.options = site, {"language": "en", "me": "Buchladen", **options}
        self.posts, self.writes, self.requests, self.faults = [], [], [], {}
        self.draft, self.cookie, self.renewed = None, COOKIE, None
        self.release = threading.Event()
        self._count = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"replica": self}))
        self._server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.release.set()
        self._server.shutdown()
        self._server.server_close()

    def session(self):
        cookie = {"name": "session", "value": self.cookie, "domain": "127.0.0.1", "path": "/", "expires": -1}
        return json.dumps({"cookies": [cookie], "origins": []})

    def _entry(self, text, author, **more):
        self._count += 1
        return {
            "id": str(7000 + self._count),
            "text": text,
            "author": author or self.options["me"],
            "liked": False,
        } | more

    def add_post(self, text, author=None, **more):
        post = self._entry(text, author, comments=[], **more)
        path = {"linkedin": "/feed/update/urn:li:activity:{}", "instagram": "/p/{}/", "facebook": "/shop/posts/{}"}
        post["url"] = self.url + path[self.site].format(post["id"])
        self.posts.insert(0, post)
        return post

    def add_comment(self, post, text, author=None, parent=None):
        post["comments"].append(self._entry(text, author, parent=parent))
        return post["comments"][-1]

    def store(self, action, sent):
        entries = {entry["id"]: entry for post in self.posts for entry in (post, *post["comments"])}
        if action == "draft":
            self.draft = sent or None
            return {}
        if action == "upload":
            return {}
        self.writes.append(action)
        if action == "post":
            self.draft = None
            return self.add_post(**sent)
        if action == "comment":
            return self.add_comment(entries[sent.pop("post")], **sent)
        entries[sent["id"]]["liked"] ^= True
        return {}

    def images(self, post):
        return [(base64.b64decode(image["data"].partition(",")[2]), image["alt"]) for image in post["images"]]

    def page(self, path, logged_in):
        state = self.options | {"posts": self.posts[:20], "draft": self.draft, "loggedIn": logged_in}
        data = json.dumps(state).replace("<", "\\u003c")
        needed = ["/common.js"] if path.startswith(("/in/", "/me", "/login")) else SCRIPTS
        scripts = "".join(f'<script src="{script}"></script>' for script in (*needed, "/site.js"))
        return (
            f"<!doctype html><meta charset=utf-8><style>{STYLE}</style><body><script>state = {data}</script>{scripts}"
        )


class _Handler(BaseHTTPRequestHandler):
    replica: Replica
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def answer(self, status, body="", kind="text/html", **headers):
        content = body if isinstance(body, bytes) else body.encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": f"{kind}; charset=utf-8",
            "Content-Length": len(content),
            **headers,
        }.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(content)

    def next_fault(self, path):
        self.replica.requests.append(f"{self.command} {path}")
        return (self.replica.faults.get(path) or [None]).pop(0)

    def misbehaves(self, fault):
        if fault == "hang":
            self.replica.release.wait(300)
            return False
        if fault == "drop":
            self.close_connection = True
        elif str(fault).startswith("redirect:"):
            self.answer(302, Location=fault.removeprefix("redirect:"))
        elif fault:
            self.answer(500 if fault == "lose" else fault, "Something went wrong")
        return bool(fault)

    def do_GET(self):
        replica, path = self.replica, urlsplit(self.path).path
        scripts = SCRIPTS | {"/site.js": HERE / f"{replica.site}.js"}
        if path in scripts:
            return self.answer(200, scripts[path].read_bytes(), "text/javascript", Cache_Control="max-age=600")
        if path == "/favicon.ico":
            return self.answer(204)
        if self.misbehaves(self.next_fault(path)):
            return None
        logged_in = f"session={replica.cookie}" in self.headers.get("Cookie", "")
        if path == "/enter":
            return self.answer(302, Location="/", Set_Cookie=f"session={replica.cookie}; Path=/; HttpOnly")
        if not logged_in and "login" not in path:
            return self.answer(302, Location="/accounts/login/" if replica.site == "instagram" else "/login")
        renewal = {}
        if logged_in and replica.renewed:
            replica.cookie, replica.renewed = replica.renewed, None
            renewal = {"Set_Cookie": f"session={replica.cookie}; Path=/"}
        return self.answer(200, replica.page(path, logged_in), **renewal)

    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        fault = self.next_fault(self.path)
        stored = {} if fault in ("lose", 429) else self.replica.store(self.path.removeprefix("/api/"), sent)
        if not self.misbehaves(fault):
            self.answer(200, json.dumps(stored), "application/json")
