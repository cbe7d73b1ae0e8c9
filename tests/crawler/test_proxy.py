"""`http.proxy`, with a real tinyproxy on loopback.

The names under .example exist only for the proxy, which hands their requests to the test's web server.
"""

import os
import re
import socket
import ssl
import subprocess
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

from engine.services.crawler.settings import HttpSettings
from tests.support.ports import reserved_port
from tests.support.workspace import eventually

PASSWORD = "Geheim-4711"
SITE, INTRANET = "http://uni.example:8080", "http://intern.example:8080"


@dataclass
class Proxy:
    port: int
    log: Path

    def url(self, password=PASSWORD):
        return f"http://ada:{password}@127.0.0.1:{self.port}"

    def requests(self):
        return re.findall(r"Request \(.*\): (\w+ \S+)", self.log.read_text())


@pytest.fixture
def proxy(tmp_path_factory, web):
    folder, port = tmp_path_factory.mktemp("proxy"), reserved_port()
    (folder / "conf").write_text(
        f"Port {port}\nListen 127.0.0.1\nLogLevel Connect\nBasicAuth ada {PASSWORD}\nConnectPort {web.port}\n"
        f'Upstream http 127.0.0.1:{web.port} ".example"\nLogFile "{folder}/log"\n'
    )

    def is_listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(["tinyproxy", "-d", "-c", folder / "conf"]) as process:
        eventually(is_listening)
        yield Proxy(port, folder / "log")
        process.kill()


@pytest.fixture
def names(monkeypatch):
    """What this machine's name server knows. No connection is made to these addresses."""
    known, look_up = {"uni.example": "127.0.0.2", "intern.example": "127.0.0.1"}, socket.getaddrinfo

    def getaddrinfo(host, *arguments, **options):
        if host not in known and host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_AGAIN, "No name server answers")
        return look_up(known.get(host, host), *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr("engine.services.crawler.proxy.is_public", lambda address: address == "127.0.0.2")
    return known


def guarded(proxy, **more):
    return {"proxy": proxy.url(), "allow_private": False} | more


def test_a_rendered_page_and_robots_txt_go_through_a_private_proxy(crawl, web, proxy, names):
    script = f"fetch('{INTRANET}/data'); fetch('/data').then(r => r.text()).then(text => app.innerText = text)"
    web.pages |= {f"{SITE}/p": f"<p id=app></p><script>{script}</script>", f"{SITE}/data": "Labor"}
    assert crawl(f"{SITE}/p", browser=True, http=guarded(proxy))["text"] == "Labor"
    assert web.paths() == [f"{SITE}/robots.txt", f"{SITE}/p", f"{SITE}/data"]


def test_a_feed_and_its_image_go_through_the_proxy(ws, web, proxy, names):
    Image.new("RGB", (400, 400)).save(image := BytesIO(), "PNG")
    web.pages[f"{SITE}/cover.png"] = image.getvalue()
    web.pages[f"{SITE}/feed"] = (
        "<rss version='2.0'><channel><item><guid>1</guid><title>Faust</title></item></channel></rss>"
    )
    ws.playbook(f"""
        http: {{proxy: "{proxy.url()}", delay: 0}}
        pipelines:
          news:
            source: {{feed: "{SITE}/feed", existing: take}}
            steps: [{{generate: {{template: Neu, image: "{SITE}/cover.png", alt: Cover}}}}, approve]
    """).run()
    assert ws.statuses() == ["draft"]
    assert f"GET {SITE}/cover.png" in proxy.requests()


@pytest.mark.parametrize("host", ["intern.example", "127.0.0.1", "127.1", "2130706433", "0x7f.1", "localhost.", "wiki"])
@pytest.mark.parametrize("proxy_dns", [False, True])
def test_neither_a_url_nor_a_redirect_reaches_a_private_address(crawl, web, other_web, proxy, names, host, proxy_dns):
    private = f"http://{host}:{other_web.port}/p"
    web.pages[f"{SITE}/away"] = web.redirect(private)
    crawl(private, f"{SITE}/away", http=guarded(proxy, proxy_dns=proxy_dns))
    assert ["a private or local address" in item.reason for item in crawl.items()] == [True, True]
    assert proxy.requests() == [f"GET {SITE}/robots.txt", f"GET {SITE}/away"]


def test_a_name_that_only_the_proxy_knows_needs_a_setting(crawl, web, proxy, names):
    names.clear()
    web.pages[f"{SITE}/p"] = "<p>Labor"
    crawl(f"{SITE}/p", http=guarded(proxy))
    assert "set `http: {proxy_dns: true}`" in crawl.items()[0].reason
    assert proxy.requests() == []
    crawl(f"{SITE}/p", f"{SITE}/p#2", http=guarded(proxy, proxy_dns=True))
    assert crawl.items()[1].data["page"]["text"] == "Labor"


def test_https_goes_through_a_tunnel_and_the_password_is_shown_nowhere(crawl, ws, web, other_web, proxy, certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    web._server.socket = context.wrap_socket(web._server.socket, server_side=True)
    web.pages["/p"] = "<p>Labor"
    urls = (f"https://127.0.0.1:{port}/p" for port in (web.port, other_web.port))
    crawl.playbook(*urls, http={"proxy": "${HTTPS_PROXY}"})
    command = ws.command("run", "--once")
    environment = os.environ | {"HTTPS_PROXY": proxy.url(), "SSL_CERT_FILE": str(certificate)}
    done = subprocess.run([*command[:3], "-v", *command[3:]], env=environment, capture_output=True, cwd=ws.root)
    ws.change("${HTTPS_PROXY}", "")
    read, refused = crawl.items()
    assert read.data["page"]["text"] == "Labor"
    assert "The proxy does not allow" in refused.reason
    assert f"CONNECT 127.0.0.1:{web.port}" in proxy.requests()
    assert not any("proxy-authorization" in request.headers for request in web.requests)
    written = [done.stdout, done.stderr, *(path.read_bytes() for path in ws.storage.rglob("*") if path.is_file())]
    assert not any(PASSWORD.encode() in content for content in written)


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize(("is_up", "told"), [(True, "asks for a valid login"), (False, "cannot be reached")])
def test_items_wait_while_the_proxy_lets_nothing_through(crawl, ws, web, proxy, scheme, is_up, told):
    ws.set_time("2027-03-01T09:00")
    address = f"127.0.0.1:{proxy.port if is_up else reserved_port()}"
    crawl(f"{scheme}://127.0.0.1:{web.port}/p", http={"proxy": address if is_up else f"ada:{PASSWORD}@{address}"})
    assert f"The proxy http://{address} {told}" in crawl.items()[0].reason
    assert ws.statuses() != ["failed"]
    assert web.requests == []


def test_a_wrong_password_loses_no_item(crawl, ws, web, proxy):
    ws.set_time("2027-03-01T09:00")
    web.pages["/p"] = "<p>Labor"
    crawl("/p", http={"proxy": proxy.url("falsch")})
    assert "asks for a valid login" in crawl.items()[0].reason
    ws.pass_time(minutes=6)
    assert crawl("/p", http={"proxy": proxy.url()})["text"] == "Labor"


def test_the_hosts_of_no_proxy_are_fetched_directly(crawl, web, proxy):
    web.pages["/p"] = "<p>Labor"
    assert crawl("/p", http={"proxy": proxy.url(), "no_proxy": ".intern.example, 127.0.0.1"})["text"] == "Labor"
    assert proxy.requests() == []


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("proxy.example:3128", "http://proxy.example:3128"),
        ("HTTP://UNI\\ada:p@ss/w#rt@proxy.example:80/", "http://UNI%5Cada:p%40ss%2Fw%23rt@proxy.example:80"),
        ("https://ada:p%40ss@[::1]", "https://ada:p%40ss@[::1]"),
        ("", None),
    ],
)
def test_the_proxy_may_be_written_as_people_do(written, url):
    assert HttpSettings(proxy=written).proxy == url


@pytest.mark.parametrize("written", [f"socks5://ada:{PASSWORD}@proxy:1080", f"ada:{PASSWORD}@proxy:port", "${PROXY}"])
def test_a_faulty_proxy_is_reported_without_its_password(crawl, ws, written):
    done = crawl.playbook("/p", http={"proxy": written}).cli("check", env={"PROXY": f"http://a:{PASSWORD}@b c"})
    assert "not the address of an HTTP proxy" in done.stdout + done.stderr
    assert PASSWORD not in done.stdout + done.stderr
