"""The shipped WordPress recipe on real WordPress: a saved session, its expiry, and the block editor."""

import asyncio
import html
import json

import pytest
from PIL import Image

from engine.kinds import Halt, Refused
from engine.posting.adapters.browser_driver import login
from tests.real.wordpress import PASSWORD, USER, serving
from tests.support.fixtures.snac import fetch

TITLE, BODY = "Wieder da: „Faust“", "1. Faust (Teil I) a_b #Buch\n\n- Größe & Maß 📚"
MARKUP = " <b>neu</b>"  # The template adds it, since a source's cell would lose its tags.
PLAYBOOK = """
mode: live
platforms:
  wordpress: {url: "%s", timeout: 90s}
pipelines:
  books:
    source: {file: books.json, key: id}
    platforms: [wordpress]
    steps:
      - generate: {template: "{{ source.text }}%s", image: cover.png, alt: "Umschlag: „Faust“"}
      - check
      - approve
      - publish
"""


@pytest.fixture(scope="module")
def wordpress(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("wp")) as site:
        yield site


@pytest.fixture
def blog(ws, wordpress, screen, monkeypatch):
    """A workspace whose session was saved by logging in at WordPress's own form, in a visible browser."""
    ws.playbook(PLAYBOOK % (wordpress.url, MARKUP)).write(
        "books.json", json.dumps([{"id": 1, "text": f"{TITLE}\n\n{BODY}"}])
    )
    Image.new("RGB", (600, 900), "navy").save(ws.root / "cover.png")
    monkeypatch.setenv("DISPLAY", screen)
    browsers, launch = [], login.launch

    async def watched(*arguments, **options):
        browsers.append(await launch(*arguments, **options))
        return browsers[0]

    async def person():
        while not (browsers and browsers[0].contexts and browsers[0].contexts[0].pages):
            await asyncio.sleep(0.1)
        page = browsers[0].contexts[0].pages[0]
        await page.locator("#user_login:focus").fill(USER, timeout=120_000)
        await page.fill("#user_pass", PASSWORD)
        await page.click("#wp-submit", no_wait_after=True)

    async def both(site):
        await asyncio.gather(login.log_in(site, asyncio.Event()), person())

    monkeypatch.setattr(login, "launch", watched)
    with ws.open() as ctx:
        asyncio.run(both(ctx.playbook.platforms["wordpress"].site))
    return wordpress


def listed(blog, kind):
    return json.loads(fetch(f"{blog.url}/?rest_route=/wp/v2/{kind}"))


def test_a_post_with_its_image_reads_back_and_a_dry_run_leaves_nothing(ws, blog):
    before = listed(blog, "posts")
    ws.run()
    ws.approve_all()
    assert ws.run(dry_run=True) == 0, ws.item()["reason"]
    assert (listed(blog, "posts"), listed(blog, "media")) == (before, [])

    assert ws.run() == 0, ws.item()["reason"]
    post, *older = listed(blog, "posts")
    assert (older, post["link"]) == (before, ws.item(status="published")["platform_url"])
    title, content = json.loads(
        blog.php(f"$p = get_post({post['id']}); echo json_encode([$p->post_title, $p->post_content]);")
    )
    assert title == TITLE
    assert (
        html.unescape(content.replace("<br>", "\n"))
        == f"<!-- wp:paragraph -->\n<p>{BODY}{MARKUP}</p>\n<!-- /wp:paragraph -->"
    )
    (image,) = listed(blog, "media")
    assert (image["id"], image["alt_text"]) == (post["featured_media"], "Umschlag: „Faust“")
    assert fetch(image["source_url"]) == (ws.root / "cover.png").read_bytes()


def test_finding_comments_replies_and_an_expired_session(ws, blog, drive):
    site, url = drive(ws, "wordpress"), f"{blog.url}/?p=1"
    token = site.rehearse("post", "Lesung\n\nAm Freitag").token
    assert site.settle("post", "Lesung\n\nAm Freitag", token) is None
    new = blog.php(
        "echo wp_insert_post(['post_title' => 'Lesung', 'post_content' => 'Am Freitag', 'post_status' => 'publish']);"
    )
    assert site.settle("post", "Lesung\n\nAm Freitag", token).url == f"{blog.url}/?p={new}"

    (remark,) = site.comments(url)
    site.send("reply", "Danke schön!", remark)
    site.send("comment", "Ein Nachtrag.", site.read(url))
    assert sorted((one["id"], one["parent"]) for one in listed(blog, "comments")) == [(1, 0), (2, 1), (3, 0)]
    assert [one.text for one in site.comments(url) if one.own] == ["Danke schön!", "Ein Nachtrag."]

    blog.php("wp_update_post(['ID' => 1, 'comment_status' => 'closed']);")
    with pytest.raises(Refused, match="closed"):
        site.send("reply", "Zu spät", remark)
    with pytest.raises(Refused, match="gone"):
        site.read(f"{blog.url}/?p=999")

    published = listed(blog, "posts")
    preferences = "['core/edit-post' => ['isPublishSidebarEnabled' => false], '_modified' => '2100-01-01T00:00:00Z']"
    blog.php(f"update_user_meta(1, 'wp_persisted_preferences', {preferences});")
    ws.change("timeout: 90s", "timeout: 30s")
    with pytest.raises(Halt, match="pre-publish checklist"):
        drive(ws, "wordpress").rehearse("post", "Nur zur Probe")
    assert listed(blog, "posts") == published

    blog.php("WP_Session_Tokens::destroy_all_for_all_users();")
    with pytest.raises(Halt, match="engine login PLAYBOOK wordpress"):
        site.send("post", "Nach Ablauf")
