import gzip

import pytest

PLAYBOOK = """
timezone: Europe/Berlin
http: {allow_private: true, delay: 0, max_attempts: 1}
pipelines:
  news: {source: %s, steps: [approve]}
"""
ATOM = """<?xml version="1.0" encoding="iso-8859-1"?><feed xmlns="http://www.w3.org/2005/Atom"><title>Blog</title>
<entry><id>urn:1</id><title>Größer: a &lt;b&gt; c</title><link href="/a"/><updated>2027-05-11T07:30:00Z</updated>
<author><name>Ada</name></author><category term="Lyrik"/>
<summary type="html">&lt;p>Eins &amp;amp; &lt;b>zwei&lt;/b>&lt;/p>&lt;p>Drei&lt;script>x&lt;/script>
&lt;img src="p.gif" width="1">&lt;img src="bild.jpg">&lt;/p></summary></entry></feed>"""


def rss(*entries):
    """Each entry is title, link and guid, of which the last two may be empty."""
    tags = ("title", "link", "guid")
    items = ["".join(f"<{tag}>{text}</{tag}>" for tag, text in zip(tags, one, strict=True) if text) for one in entries]
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0"><channel><title>Blog</title><link>https://blog.example/</link>{body}</channel></rss>'


def sitemap(root, *urls):
    tag = "url" if root == "urlset" else "sitemap"
    body = "".join(f"<{tag}><loc> {url} </loc><lastmod>2027-01-01</lastmod></{tag}>" for url in urls)
    return f'\n<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{body}</{root}>'


def column(crawl, name):
    return [item.source[name] for item in crawl.items()]


def test_an_entry_is_plain_text(crawl, ws, web):
    web.pages["/feed"] = ATOM.encode("latin-1")
    ws.playbook(PLAYBOOK % f"{{feed: '{web.url}/feed', existing: take}}").run()
    assert crawl.items()[0].source == {
        "id": "urn:1",
        "title": "Größer: a <b> c",
        "url": f"{web.url}/a",
        "link": f"{web.url}/a",
        "summary": "Eins & zwei\n\nDrei",
        "content": "Eins & zwei\n\nDrei",
        "published": "2027-05-11 09:30",
        "author": "Ada",
        "image": f"{web.url}/bild.jpg",
        "tags": ["Lyrik"],
        "feed": "Blog",
    }


def test_what_exists_at_the_first_reading_is_skipped(crawl, ws, web):
    old, new = ("Alt", "https://blog.example/1", ""), ("Neu", "https://blog.example/2", "")
    ws.playbook(PLAYBOOK % f"{{feed: '{web.url}/feed'}}")
    for page in (web.Response(status=500), rss(old)[:-30], rss(old), rss(new, old), rss()):
        web.pages["/feed"] = page
        ws.run()
    assert column(crawl, "title") == ["Neu"]
    assert crawl.items()[0].missing_since is None


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("A", "https://blog.example/a", ""), ("A, verbessert", "https://blog.example/a", "")),
        (("A", "https://blog.example/a", "1"), ("A", "http://www.blog.example/a/?utm_source=rss", "2")),
        (("A", "https://blog.example/a", "1"), ("B", "https://blog.example/b", "1")),
        (("A", "", ""), ("A", "", "")),
    ],
)
def test_an_entry_is_taken_once(ws, first, second):
    ws.playbook(PLAYBOOK % "{feed: feed.xml, existing: take}")
    for entry in (first, second):
        ws.write("feed.xml", rss(entry))
        ws.run()
    assert len(ws.items()) == 1


@pytest.mark.parametrize(
    "entries",
    [
        [(title, "https://blog.example/", title) for title in "AB"],
        [(title, "https://blog.example/termine", "") for title in "ABC"],
        [(title, f"https://blog.example/log#{title}", "same") for title in "AB"],
        [(title, "", str(number)) for number, title in enumerate("AB")],
    ],
)
def test_entries_that_share_a_link_or_an_id_stay_apart(ws, entries):
    ws.write("feed.xml", rss(*entries))
    ws.playbook(PLAYBOOK % "{feed: feed.xml, existing: take}").run()
    assert len(ws.items()) == len(entries)


def test_a_page_in_place_of_a_feed_names_the_feed(ws, web):
    web.pages["/"] = '<html><link rel="alternate" type="application/rss+xml" href="/rss"><p>Blog'
    ws.playbook(PLAYBOOK % f"{{feed: '{web.url}/'}}").run()
    assert f"The page names this one: {web.url}/rss" in str(ws.status())


def test_a_sitemap_index_is_followed_and_a_broken_part_withdraws_nothing(crawl, ws, web):
    web.pages["/map"] = sitemap("sitemapindex", *(f"{web.url}/{name}" for name in ("map", "a.xml.gz", "b.txt")))
    web.pages["/a.xml.gz"] = gzip.compress(sitemap("urlset", f"{web.url}/p/1?a=1&amp;b=2", f"{web.url}/x").encode())
    web.pages["/b.txt"] = f"{web.url}/p/2\r\n"
    ws.playbook(PLAYBOOK % f"{{sitemap: '{web.url}/map', pattern: /p/}}").run()
    assert column(crawl, "url") == [f"{web.url}/p/1?a=1&b=2", f"{web.url}/p/2"]
    assert column(crawl, "lastmod") == ["2027-01-01", ""]
    web.pages["/b.txt"] = "<html>Wartung</html>"
    ws.run()
    assert "is not a sitemap" in str(ws.status())
    assert [item.missing_since for item in crawl.items()] == [None, None]


def test_check_names_a_missing_file(ws):
    assert "A URL has to start with https://" in ws.playbook(PLAYBOOK % "{feed: blog.example/feed}").faults()[0]
