from datetime import timedelta

import pytest

from tests.crawler.samples import links

APPROVED = [{"crawl": {"refresh": "30d", "subpages": 1}}, {"approve": {"rules": [{"then": "approve"}]}}]


@pytest.fixture
def live(crawl, ws, web):
    """A finished profile, and a function that lets time pass and returns it."""
    ws.set_time("2027-01-01")
    web.pages |= {"/p": "<p>Alt" + links("/p/team"), "/p/team": "<p>Ada"}
    crawl("/p", steps=APPROVED)
    web.requests.clear()

    def later(**duration):
        ws.pass_time(**duration)
        ws.run()
        return crawl.items()[0]

    return later


@pytest.mark.parametrize(("given", "asked"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")])
def test_a_refresh_asks_whether_the_page_changed(live, web, given, asked):
    fresh = web.Response("<p>Neu", headers={given: "v2"})
    web.pages["/p"] = lambda request: web.Response(status=304) if request.headers[asked] == "v2" else fresh
    assert (live(days=29).revision, web.requests) == (1, [])
    assert live(days=2).data["page"]["text"] == "Neu"
    item = live(days=31)
    assert (item.status, item.revision, web.requests[-1].headers[asked]) == ("approved", 2, "v2")


def test_a_single_run_that_outlasts_the_refresh_looks_once(live, ws, web):
    def slow(request):
        ws.clock.moment += timedelta(days=40 if len(web.requests) < 5 else 0)
        return "<p>Neu"

    web.pages["/p/team"] = slow
    assert (live(days=31).status, web.paths().count("/p")) == ("approved", 1)


def test_noise_in_the_html_is_no_change_and_structured_data_is(live, web):
    web.pages["/p"] += "<script>nonce=7</script><meta name=csrf content=8><nav><a href=/neu>Neues</a></nav>"
    assert live(days=31).revision == 1
    assert web.paths() == ["/p", "/p/team"]
    web.pages["/p"] += '<script type="application/ld+json">{"name": "Labor"}</script>'
    assert live(days=31).revision == 2


@pytest.mark.parametrize("path", ["/p", "/p/team"])
def test_a_passing_failure_changes_nothing(live, web, path):
    web.pages[path] = web.Response(status=500)
    item = live(days=31)
    assert path in web.paths()
    assert (item.status, item.revision, item.live_revision) == ("approved", 1, 1)


def test_a_failed_refresh_is_tried_again_soon_and_in_the_end_reported(live, web):
    web.pages["/p"] = web.Response(status=500)
    live(days=31)
    web.pages["/p"] = "<p>Neu"
    assert live(hours=2).data["page"]["text"] == "Neu"
    web.pages["/p"] = web.Response(status=500)
    items = [live(days=31) for _ in range(7)]
    assert [item.status for item in items] == ["approved"] * 6 + ["failed"]
    assert items[-1].live_revision == 2


def test_a_page_that_is_gone_sends_its_profile_to_review_once(live, ws, web):
    del web.pages["/p"]
    item = live(days=31)
    assert (item.live_revision, "404" in item.reason) == (1, True)
    ws.move(ws.file("pending"), "approved")
    assert live(hours=1).status == "approved"
    assert live(days=31).status == "approved"
    assert web.paths() == ["/p", "/p"]


def test_a_failure_is_not_stored(crawl, ws, web):
    crawl("/p")
    web.pages["/p"] = "<p>Jetzt"
    ws.move(ws.file("attention"), "approved")
    ws.run()
    assert ws.statuses() == ["crawled"]


def test_a_page_that_returns_is_followed_again(live, ws, web):
    page = web.pages.pop("/p")
    live(days=31)
    ws.move(ws.file("pending"), "approved")
    live(hours=1)
    web.pages["/p"] = page
    assert live(days=31).status == "approved"
    del web.pages["/p"]
    assert "404" in live(days=31).reason


def test_a_persons_approval_outlasts_a_refresh_that_is_added_later(crawl, ws, web):
    web.pages["/p"] = "<p>Text"
    crawl("/p", steps=["crawl", "approve"])
    ws.approve_all()
    ws.run()
    ws.pass_time(days=2)
    crawl("/p", steps=[{"crawl": {"refresh": "1d"}}, "approve"])
    assert (ws.statuses(), web.paths()) == (["approved"], ["/p", "/p"])


def test_a_saved_page_is_read_again_when_it_changes(crawl, ws):
    ws.playbook("pipelines: {p: {source: {folder: seiten}, steps: [crawl]}}")
    for text in ("Alt", "Ganz neu"):
        ws.write("seiten/labor.html", f"<p>{text}")
        ws.run()
        assert [item.data["page"]["text"] for item in crawl.items()] == [text]


@pytest.mark.parametrize(("target", "gone"), [("/", True), ("/de/", True), ("/lab/", True), ("/lab/neu", False)])
def test_a_page_that_now_leads_to_the_home_page_or_its_section_is_gone(crawl, ws, web, target, gone):
    ws.set_time("2027-01-01")
    web.pages |= {"/lab/moor": "<title>Moor</title><p>Alt", target: "<title>Uni</title><p>Anderes"}
    crawl("/lab/moor", steps=APPROVED)
    web.pages["/lab/moor"] = web.redirect(target, 301)
    ws.pass_time(days=31)
    ws.run()
    (item,) = crawl.items()
    assert ("Anderes" in item.data["page"]["text"], len(ws.files("pending"))) == (not gone, gone)
