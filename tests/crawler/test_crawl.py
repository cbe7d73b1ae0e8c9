import gzip
import itertools
import threading
import time

import psutil

from engine.store.pages import Pages
from tests.crawler.samples import links, pdf
from tests.support.workspace import eventually


def test_a_page_becomes_markdown_and_its_html_is_kept(crawl, ws, web):
    web.pages["/p"] = html = "<title>KI-Labor</title><h1>KI-Labor</h1><p>Leitung: <b>Dr. Ada Muster</b></p>"
    page = crawl("/p")
    assert ws.statuses() == ["crawled"]
    assert page["text"] == "# KI-Labor\n\nLeitung: Dr. Ada Muster"
    (part,) = page["parts"]
    assert (part["url"], part["title"], part["start"], part["end"]) == (f"{web.url}/p", "KI-Labor", 0, 35)
    with ws.open() as ctx:
        assert Pages(ctx.store.db).html(part["html"]) == html


def test_links_resolve_against_the_address_after_redirects_and_against_base(crawl, web):
    web.pages |= {"/go/7": web.redirect("/lab/ki/"), "/lab/ki/": links("team"), "/lab/ki/team": "<p>Ada"}
    web.pages |= {"/a/b": '<base href="/">' + links("kontakt"), "/kontakt": "<p>Raum 7"}
    page = crawl("/go/7", "/a/b", subpages=1)
    assert [part["url"] for part in page["parts"]] == [f"{web.url}/lab/ki/", f"{web.url}/lab/ki/team"]
    assert "Raum 7" in crawl.items()[1].data["page"]["text"]


def test_a_url_is_fetched_as_written(crawl, web):
    web.pages |= {"/projekt/": "<p>Da", "/f%C3%B6rderung?b=2&a=x%2Fy": "<p>Auch da"}
    crawl("/projekt/", "/förderung?b=2&a=x%2Fy#oben")
    assert sorted(web.paths()) == sorted(web.pages)


def test_only_the_most_promising_subpages_are_requested(crawl, web, other_web):
    news = [f"/news/{number}" for number in range(30)]
    web.pages |= {path: f"<p>Text von {path}" for path in (*news, "/p/ziele", "/team")}
    web.pages["/p/"] = links(other_web.url.replace("127.0.0.1", "localhost"), "/", "/impressum", "a.jpg", *news)
    web.pages["/p/"] += links("/team", "ziele")
    page = crawl("/p/", subpages=2, http={"per_host": 50})
    assert web.paths() == ["/p/", "/p/ziele", "/team"]
    assert not other_web.requests
    assert [page["text"][part["start"] : part["end"]] for part in page["parts"][1:]] == [
        "Text von /p/ziele",
        "Text von /team",
    ]


def test_prefer_puts_a_subpage_first(crawl, web):
    web.pages |= {"/p": links("/p/team", "/impressum"), "/impressum": "<p>Träger"}
    assert "Träger" in crawl("/p", subpages=1, prefer=["Impressum"])["text"]


def test_one_body_under_several_urls_reaches_the_model_once(crawl, web):
    web.pages |= dict.fromkeys(("/p", "/p/index.html", "/p/start"), "<p>Einmalig" + links("/p/index.html", "/p/start"))
    page = crawl("/p", subpages=3)
    assert page["text"].count("Einmalig") == len(page["parts"]) == 1


def test_subpages_lose_the_shared_frame_and_no_fact(crawl, web):
    def framed(content):
        return f"<header><p>{'Universität Musterstadt. ' * 5}</header>{content}<footer>{'Am Markt 1. ' * 9}</footer>"

    web.pages["/p"] = framed("<h2>Leitung</h2><p>Ada Muster</p>" + links("/p/team"))
    web.pages["/p/team"] = framed("<h2>Presse</h2><p>Ada Muster</p>")
    page = crawl("/p", subpages=1)
    assert page["text"].count("Am Markt") == 9
    assert page["text"][page["parts"][1]["start"] :] == "## Presse\n\nAda Muster"


def test_a_dead_or_forbidden_subpage_gives_way_to_the_next(crawl, ws, web):
    web.pages["/robots.txt"] = "User-agent: *\nDisallow: /p/intern"
    web.pages |= {"/p": links("/p/intern", "/p/weg", "/p/b.pdf"), "/p/b.pdf": pdf("Förderung: 500 Euro")}
    page = crawl("/p", subpages=1)
    assert web.paths() == ["/p", "/p/weg", "/p/b.pdf"]
    assert page["text"].endswith("Förderung: 500 Euro")
    assert page["parts"][1]["html"] is None
    assert len(next(event for event in ws.events() if event["event"] == "crawled")["left_out"]) == 2


def test_ignore_leaves_parts_out(crawl, web):
    web.pages["/p"] = "<p>Fakt<div class=news>Heute</div>"
    assert crawl("/p", ignore=[".news"])["text"] == "Fakt"


def test_each_bad_page_fails_alone_with_its_reason(crawl, ws, web):
    bad = {
        "/dead": (web.Response(status=410), "does not exist (410)"),
        "/closed": (web.Response(status=403), "is closed to the engine (403)"),
        "/error": (web.Response(status=500), "answers with an error (500)"),
        "/huge": ("x" * 200_000, "larger than the limit of 0.1 MB"),
        "/endless": (web.Response(itertools.repeat(b"x" * 9999)), "larger than the limit"),
        "/packed": (web.Response(gzip.compress(b"x" * 10**6), headers={"Content-Encoding": "gzip"}), "larger than"),
        "/cut": (web.Response([b"<p>Halb"], headers={"Content-Length": 99}), "incomplete answer"),
        "/loop": (web.redirect("/loop"), "redirects without end"),
        "/file": (web.redirect(ws.path.as_uri()), "is not a web address"),
        "/odd": (web.redirect("http://[x"), "is not a web address"),
        "/binary": (web.Response(bytes(range(256)), headers={"Content-Type": "text/html"}), "binary data"),
        "/image": (web.Response(b"GIF89a", headers={"Content-Type": "image/gif"}), "image/gif"),
        "/scan": (pdf(""), "PDF without text"),
        "/damaged": (pdf("Text")[:70], "PDF that cannot be read"),
        "/deep": ("<div>" * 2000 + "Text", "too deeply"),
        "/app": ("<title>App</title><body><noscript>Enable JavaScript</noscript><div id=app></div>", "browser: true"),
    }
    web.pages |= {path: page for path, (page, _) in bad.items()} | {"/good": "<p>Gut"}
    assert crawl.playbook("/good", *bad, "http://", "ftp://x", "", max_mb=0.1).run() == 1
    good, *others = ws.items()
    assert good["status"] == "crawled"
    reasons = [reason for _, reason in bad.values()] + ["not a web address", "not a web address", "names no page"]
    for item, reason in zip(others, reasons, strict=True):
        assert item["status"] == "failed"
        assert reason in item["reason"]


def test_a_page_that_trickles_runs_out_of_time(crawl, ws, web):
    web.pages["/slow"] = web.Response(time.sleep(0.05) or b"x" for _ in itertools.count())
    crawl("/slow", http={"timeout": "1s"})
    assert "did not arrive within 1s" in ws.item()["reason"]


def test_a_stub_page_forwards_and_a_cookie_is_returned_on_the_way(crawl, web):
    def guarded(request):
        welcome = web.Response(status=302, headers={"Location": "/neu", "Set-Cookie": "seen=1"})
        return "<p>Angekommen" if request.headers["Cookie"] == "seen=1" else welcome

    web.pages |= {"/alt": '<meta http-equiv="Refresh" content="0; URL=\'/neu\'"><p>Umgezogen', "/neu": guarded}
    assert crawl("/alt")["text"] == "Angekommen"


def test_saved_pages_are_read_from_the_sources_folder_only(crawl, ws):
    ws.write("seiten/Förder plan.html", ("<p>Universität" + links("team.htm", "../../aussen.html")).encode("cp1252"))
    ws.write("seiten/team.htm", "<p>Ada")
    ws.write("seiten/b.pdf", pdf("Bericht"))
    page = crawl("seiten\\Förder plan.html", "seiten/b.pdf", "../aussen.html", "fehlt.html", subpages=2)
    assert [part["url"] for part in page["parts"]] == ["seiten/Förder plan.html", "seiten/team.htm"]
    assert page["text"].startswith("Universität")
    _, report, outside, missing = crawl.items()
    assert report.data["page"]["text"] == "Bericht"
    assert "outside the source's folder" in outside.reason
    assert "There is no file fehlt.html" in missing.reason


def test_a_secret_in_a_url_is_sent_and_not_stored(crawl, ws, web, monkeypatch):
    monkeypatch.setenv("PAGE_TOKEN", "geheim-4711")
    web.pages["/p?key=geheim-4711"] = '<p>Text <a href="#oben">hier</a> <a href="/q">dort</a>'
    assert crawl("/p", url="{{ source.url }}?key=${PAGE_TOKEN}")["url"] == f"{web.url}/p?key=${{PAGE_TOKEN}}"
    assert not [path for path in ws.storage.rglob("*.*") if b"geheim-4711" in path.read_bytes()]


def test_check_names_a_missing_url_column_and_a_bad_selector(ws):
    ws.playbook("pipelines: {p: {source: {records: [{id: 1}]}, steps: [{crawl: {ignore: ['a[']}}]}}")
    assert ["no column 'url'" in fault or "not a CSS selector" in fault for fault in ws.faults()] == [True, True]


def test_after_a_kill_no_stored_fetch_is_repeated(crawl, ws, web):
    release = threading.Event()
    web.pages |= {"/p": links("/p/a", "/p/b"), "/p/a": "<p>A", "/p/b": lambda _: release.wait(60) and "<p>B"}
    with crawl.playbook("/p", subpages=2).running() as process:
        eventually(lambda: "/p/b" in web.paths())
        process.kill()
    release.set()
    assert ws.run() == 0
    assert web.paths() == ["/p", "/p/a", "/p/b", "/p/b"]
    assert crawl.items()[0].data["page"]["text"].endswith("A\n\nB")


def test_a_large_crawl_converts_in_a_process_that_ends_with_a_killed_engine(crawl, ws, web):
    web.pages |= {f"/{n}": f"<p>Seite {n}</p>{'<p><a href=/x>Füllung</a></p>' * 300}" for n in range(30)}
    web.pages["/bild"] = b"\0\1\2" * 100
    with crawl.playbook(*web.pages, http={"per_host": 32}).running() as process:
        eventually(lambda: len(ws.files("done")) == 30 and ws.files("attention"))
        children = psutil.Process(process.pid).children()
        process.kill()
        eventually(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
    assert children
    assert [item.data["page"]["text"].split("\n")[0] for item in crawl.items()[:30]] == [
        f"Seite {n}" for n in range(30)
    ]
    assert "neither a web page nor a PDF" in crawl.items()[30].reason
