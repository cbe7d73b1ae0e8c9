import os


def test_a_rendered_page_gets_its_data_and_reaches_nothing_forbidden(
    crawl, ws, web, other_web, only_first_is_public, monkeypatch
):
    # Newer versions of Chromium have a guard of their own, which would hide a gap in the engine's.
    unguarded = "--disable-features=LocalNetworkAccessChecks,LocalNetworkAccessChecksWebSockets"
    monkeypatch.setenv("ENGINE_CHROMIUM_ARGS", f"{os.environ['ENGINE_CHROMIUM_ARGS']} {unguarded}")
    private, script = other_web.url, {"Content-Type": "text/javascript"}
    web.pages["/robots.txt"] = "User-agent: *\nDisallow: /intern"
    web.pages["/app"] = f"""<div id=app></div><script src=/app.js></script><script src={private}/a.js></script>
        <img src={private}/a.png><iframe src={private}/frame></iframe><link rel=prefetch href={private}/next>"""
    web.pages["/app.js"] = web.Response(
        f"""
        for (const url of ["{private}/data", "/away", "/intern"]) fetch(url);
        new WebSocket("{private.replace("http", "ws")}/socket");
        navigator.sendBeacon("{private}/beacon");
        const inside = 'fetch("{private}/worker"); new WebSocket("{private.replace("http", "ws")}/inner")';
        new Worker(URL.createObjectURL(new Blob([inside])));
        new SharedWorker(URL.createObjectURL(new Blob([inside])));
        fetch("/api", {{method: "POST", body: location.hash}}).then(r => r.text()).then(text => app.innerText = text);
        """,
        headers=script,
    )
    web.pages["/away"] = web.redirect(f"{private}/data")
    web.pages["/api"] = lambda request: f"Förderung für {request.body.decode()}"
    web.pages |= {"/old": "<script>location = '/new'</script>", "/new": "<script>document.write('Neu')</script>"}
    page = crawl("/app#/labor", "/old", browser=True, http={"allow_private": False})
    assert (page["text"], page["url"]) == ("Förderung für #/labor", f"{web.url}/app#/labor")
    moved = crawl.items()[1].data["page"]
    assert (moved["text"], moved["url"]) == ("Neu", f"{web.url}/new")
    assert not other_web.paths()
    assert sorted(web.paths()) == ["/api", "/app", "/app.js", "/away", "/new", "/old"]


def test_without_a_browser_the_reason_says_how_to_get_one(crawl, ws, web, monkeypatch):
    monkeypatch.setenv("ENGINE_CHROMIUM", "no-such-browser")
    web.pages["/app"] = "<div id=app></div>"
    crawl("/app", browser=True)
    assert "ENGINE_CHROMIUM" in ws.item()["reason"]


def test_a_page_whose_data_fails_is_not_taken_half_done(crawl, ws, web):
    web.pages["/app"] = "<p>Lädt<script>setInterval(() => fetch('/api'), 20)</script>"
    web.pages["/api"] = web.Response(status=503)
    crawl("/app", browser=True)
    assert "incomplete" in ws.item()["reason"]
    assert web.paths() == ["/app", "/api", "/api"]
