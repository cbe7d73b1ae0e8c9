import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

PLAYBOOK = """
mode: live
platforms:
  hook: {adapter: webhook, url: "%s"%s}
pipelines:
  books:
    source: {records: [{id: 1, title: Die Günderode}]}
    platforms: [hook]
    steps:
      - generate: {template: "Neu im Laden: {{ source.title }}"}
      - check
      - approve: {rules: [{when: "true", then: approve}]}
      - publish
"""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, self.headers, json.loads(body)))
        if self.server.answer == "hang":
            self.rfile.read()
        elif self.server.answer != "hang up":
            self.send_response(self.server.answer)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    """Holds its port from the start, and refuses connections until `listen`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.requests, self.answer, self.listening = [], 204, False
        self.url = f"http://127.0.0.1:{self.server_port}/in/s3cr3t?k=ä"

    def listen(self):
        self.server_activate()
        self.listening = True
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server
        if server.listening:
            server.shutdown()


def assert_secret_kept(ws, caplog):
    assert "s3cr3t" not in caplog.text
    assert not [path for path in ws.storage.rglob("*") if path.is_file() and b"s3cr3t" in path.read_bytes()]


def test_a_post_arrives_once_as_json(ws, receiver, caplog):
    ws.playbook(PLAYBOOK % (receiver.listen().url, ", headers: {X-Token: abc}"))
    assert [ws.run(), ws.run()] == [0, 0]
    ((path, headers, body),) = receiver.requests
    item = ws.item(status="published")
    text = "Neu im Laden: Die Günderode"
    assert body == {"id": item["id"], "platform": "hook", "action": "post", "text": text, "url": None}
    assert (path, headers["X-Token"], headers["Content-Type"]) == ("/in/s3cr3t?k=%C3%A4", "abc", "application/json")
    assert_secret_kept(ws, caplog)


def test_the_approved_image_and_a_login_go_along(ws, receiver):
    Image.new("RGB", (400, 400), "teal").save(ws.root / "cover.png")
    ws.playbook(PLAYBOOK % (receiver.listen().url.replace("//", "//shop:p%40ss@"), ""))
    ws.change('}}"}', '}}", image: cover.png, alt: Umschlag}')
    assert ws.run() == 0
    ((_, headers, body),) = receiver.requests
    assert base64.b64decode(body["image"]) == (ws.storage / ws.item()["image_path"]).read_bytes()
    assert (body["image_type"], body["alt"]) == ("image/png", "Umschlag")
    assert base64.b64decode(headers["Authorization"].split()[1]) == b"shop:p@ss"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [(500, "answered 500"), (307, "a redirect"), ("hang up", "hung up"), ("hang", "did not answer within 1 s")],
)
def test_anything_but_a_confirmation_is_unclear_and_never_repeated(ws, receiver, caplog, answer, reason):
    receiver.listen().answer = answer
    assert ws.playbook(PLAYBOOK % (receiver.url, ", timeout: 1s" if answer == "hang" else "")).run() == 1
    ws.pass_time(days=2)
    ws.run()
    assert reason in ws.item(status="failed_manual_check")["reason"]
    assert len(receiver.requests) == 1
    assert_secret_kept(ws, caplog)


def test_a_receiver_that_is_down_is_tried_again(ws, receiver, caplog):
    assert ws.playbook("retry: {retry_delay_seconds: 0}" + PLAYBOOK % (receiver.url, "")).run() == 1
    assert "cannot be reached: Connection refused." in ws.item(status="failed")["reason"]
    assert any("It is tried again." in str(event) for event in ws.events())
    receiver.listen()
    ws.move(ws.file("attention"), "approved")
    assert ws.run() == 0
    assert (ws.statuses(), len(receiver.requests)) == (["published"], 1)
    assert_secret_kept(ws, caplog)


def test_a_failed_handshake_is_not_unclear(ws, receiver):
    ws.playbook(
        "retry: {max_attempts_per_post: 1}"
        + PLAYBOOK % (receiver.listen().url.replace("http", "https"), ", timeout: 1s")
    )
    assert ws.run() == 1
    assert "cannot be reached" in ws.item(status="failed")["reason"]


def test_a_dry_run_sends_nothing(ws, receiver):
    assert ws.playbook(PLAYBOOK % (receiver.listen().url, "")).run(dry_run=True) == 0
    assert "passed the dry run" in ws.item()["reason"]
    assert receiver.requests == []


def test_a_bad_address_or_header_is_refused_at_load(ws):
    faults = ws.playbook(PLAYBOOK % ("localhost/s3cr3t", ', headers: {X-A: "a\\nb"}')).faults()
    assert faults == [
        "3:33: This is no web address. Write it in full, from https:// on, without spaces.",
        "3:68: A header's value is one line of ASCII characters.",
    ]
