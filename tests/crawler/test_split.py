from tests.crawler.samples import links


def card(name):
    return f'<div class=card><a href="/tag/x">Tag</a><h3><a href="/p/{name}?utm_source=liste">{name}</a></h3></div>'


def test_each_link_of_a_paged_list_becomes_an_item_and_a_refresh_finds_new_ones(crawl, ws, web):
    web.pages |= {f"/p/{name}": f"<p>Projekt {name}" for name in "abc"}
    web.pages |= {"/liste": card("a") + "<a rel=next href=?s=2>weiter</a>", "/liste?s=2": card("a") + card("b")}
    crawl("/liste", steps=[{"split": {"links": ".card", "next": "a[rel=next]", "refresh": "7d"}}, "crawl"])
    assert [(item.key, item.source["title"], item.data["page"]["text"]) for item in crawl.items()[1:]] == [
        (f"{web.url}/p/{name}", name, f"Projekt {name}") for name in "ab"
    ]
    web.pages["/liste?s=2"] += card("c")
    web.requests.clear()
    ws.pass_time(days=8)
    ws.run()
    assert web.paths() == ["/liste", "/liste?s=2", "/p/c"]


def test_a_pattern_picks_links(crawl, web):
    web.pages["/p/"] = links("/p/", "1", "1/", "2#oben", "/kontakt", "mailto:a@p/1")
    crawl("/p/", steps=[{"split": {"pattern": r"/p/\d"}}, "approve"])
    assert [item.key for item in crawl.items()[1:]] == [f"{web.url}/p/1", f"{web.url}/p/2"]


def test_an_entry_is_its_own_page_and_only_a_changed_one_is_redone(crawl, ws, web):
    web.pages["/liste"] = "<table><tr><th>Dienst<th>Preis<tr><td>Chat<td>frei<tr><td>Bild<td>5 €</table>"
    crawl("/liste", steps=[{"split": {"entries": "tr", "refresh": "1d"}}, "crawl"])
    _, chat, _ = crawl.items()
    assert chat.data["page"]["text"] == "| Dienst | Preis |\n| --- | --- |\n| Chat | frei |"
    assert (chat.data["page"]["title"], chat.data["page"]["url"]) == ("Chat", f"{web.url}/liste")
    web.pages["/liste"] = web.pages["/liste"].replace("5 €", "6 €")
    ws.pass_time(days=2)
    ws.run()
    assert [item.revision for item in crawl.items()[1:]] == [1, 2]
    assert web.paths() == ["/liste", "/liste"]


def test_a_list_that_fails_or_matches_nothing_withdraws_nothing(crawl, ws, web):
    web.pages |= {"/liste": card("a"), "/p/a": "<p>A"}
    crawl("/liste", steps=[{"split": {"links": ".card", "refresh": "1d"}}, "crawl"])
    for page, status in [(web.Response(status=500), "new"), ("<p>Neues Design", "failed")]:
        web.pages["/liste"] = page
        ws.pass_time(days=2)
        ws.run()
        assert ws.statuses() == [status, "crawled"]
    assert "matches '.card'" in ws.items()[0]["reason"]
    assert crawl.items()[1].missing_since is None


def test_a_saved_list_leads_to_saved_pages(crawl, ws):
    ws.write("seiten/liste.html", links("a.html"))
    ws.write("seiten/a.html", "<p>A")
    crawl("seiten/liste.html", steps=[{"split": "li"}, "crawl"])
    assert crawl.items()[1].data["page"]["url"] == "seiten/a.html"


def test_check_reports_faulty_options(crawl):
    faults = crawl.playbook("/l", steps=[{"split": {"entries": "tr >", "pattern": "("}}, "crawl"]).faults()
    assert [fault.split(": ")[1][:22] for fault in faults] == [
        "'split' needs either `",
        "'tr >' is not a CSS se",
        "This is not a regular ",
    ]
