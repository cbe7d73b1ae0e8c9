from engine.store.pages import Pages


def test_a_page_becomes_markdown_and_its_html_is_kept(crawl, ws, web):
    web.pages["/p"] = html = "<title>KI-Labor</title><h1>KI-Labor</h1><p>Leitung: <b>Dr. Ada Muster</b></p>"
    page = crawl("/p")
    assert ws.statuses() == ["crawled"]
    assert page["text"] == "# KI-Labor\n\nLeitung: Dr. Ada Muster"
    (part,) = page["parts"]
    assert (part["url"], part["title"], part["start"], part["end"]) == (f"{web.url}/p", "KI-Labor", 0, 35)
    with ws.open() as ctx:
        assert Pages(ctx.store.db).html(part["html"]) == html
