"""`engine serve --url` behind nginx with HTTPS, configured by the file that the docs offer."""

import re
import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
import pytest

from tests.support.fixtures.admin import hidden
from tests.support.fixtures.snac import TOOLS
from tests.support.ports import reserved_port
from tests.support.shop import picture, shop
from tests.support.workspace import eventually

SHIPPED = Path(__file__).parents[2] / "docs" / "deploy" / "nginx.conf"
PASSWORD = "ein langes Passwort"


@contextmanager
def nginx(folder, port, engine_port):
    folder.mkdir()
    certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=127.0.0.1"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run(["openssl", *certificate.split(), *files.split()], cwd=folder, check=True, capture_output=True)
    server = SHIPPED.read_text().replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8000", f":{engine_port}")
    server = server.replace("/etc/ssl/admin.example.org", str(folder))
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    settings = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {temporary}\n"
    (folder / "nginx.conf").write_text(f"{settings}{server}}}")
    process = subprocess.Popen([TOOLS / "nginx/usr/sbin/nginx", "-p", folder, "-c", folder / "nginx.conf"])
    try:
        eventually(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
        yield ssl.create_default_context(cafile=folder / "fullchain.pem")
    finally:
        process.terminate()
        process.wait()


@pytest.fixture
def connect(ws):
    """Gives a function that makes a client, which reaches nginx from the given loopback address."""
    port, engine_port = reserved_port(), reserved_port()
    url = f"https://127.0.0.1:{port}"
    with ExitStack() as stack:
        trust = stack.enter_context(nginx(ws.root / "nginx", port, engine_port))
        stack.enter_context(shop(ws).running("serve", "--port", engine_port, "--url", url))

        def client(address="127.0.0.1"):
            transport = httpx2.HTTPTransport(verify=trust, local_address=address)
            return stack.enter_context(httpx2.Client(base_url=url, transport=transport, trust_env=False, timeout=60))

        eventually(lambda: ws.files("pending") and client().get("/health").status_code == 200)
        yield client


def printed_link(ws):
    return re.search(r"\S+/login/\S+", ws.output())[0]


def test_links_cookie_and_forms_work_over_https(ws, connect):
    owner = connect()
    assert printed_link(ws).startswith(str(owner.base_url))
    cookie = owner.get(printed_link(ws)).headers["set-cookie"]
    assert "; Secure" in cookie
    assert "; HttpOnly" in cookie

    form = hidden(owner.get("/users").text) | {"action": "add", "name": "mira", "role": "editor"}
    invited = owner.post("/users", data=form, follow_redirects=True)
    assert f'class="secret">{owner.base_url.join("/invitation/")}' in invited.text
    assert owner.get("/review/", follow_redirects=True).url == owner.base_url.join("/review")

    path = f"/items/{ws.item()['id']}"
    owner.post(path, data=hidden(owner.get(path).text) | {"action": "approve"})
    assert eventually(ws.published) == ["Neu im Laden: Faust"]
    assert connect().get("/metrics").status_code == 401


def test_wrong_passwords_count_for_the_address_that_nginx_saw(ws, connect):
    owner, office, home = connect(), connect("127.0.0.2"), connect("127.0.0.3")
    owner.get(printed_link(ws))
    owner.post("/account/password", data=hidden(owner.get("/account").text) | {"password": PASSWORD})
    for _ in range(10):
        assert office.post("/login", data={"name": "owner", "password": "vertippt"}).status_code == 401
    right = {"name": "owner", "password": PASSWORD}
    assert office.post("/login", data=right).status_code == 429
    assert office.post("/login", data=right, headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 429
    assert home.post("/login", data=right).status_code == 303


def test_a_large_photo_gets_through_but_no_other_large_request(ws, connect):
    owner, files = connect(), {"add": ("laden.png", picture() + bytes(5_000_000))}
    owner.get(printed_link(ws))
    form = hidden(owner.get("/write").text) | {"value:text": "Unser Laden", "to:outbox": "on"}
    assert owner.post("/write", data=form, files=files).headers["location"].startswith("/items/")
    assert owner.post("/review", data=form, files=files).status_code == 413
