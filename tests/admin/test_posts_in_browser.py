from playwright.sync_api import expect

from tests.support.shop import GENERATE, picture, shop
from tests.support.workspace import eventually

STRICT = (GENERATE, "check: {forbidden: [gratis]}", "approve", "publish")


def test_an_editor_edits_approves_and_rejects_by_keyboard(ws, admin, editor_browser):
    shop(ws, 3)
    page = admin.start().page(editor_browser, name="mira")
    page.get_by_role("link", name="3 To review", exact=True).click()
    page.get_by_role("link", name="one by one").click()
    page.wait_for_load_state()
    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("Wieder da:\nFaust 👩‍👩‍👧")
    expect(page.locator("#preview .length")).to_have_text("18 characters")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Woyzeck")
    page.wait_for_load_state()
    page.keyboard.press("r")
    page.keyboard.type("Vergriffen")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Effi Briest")
    page.wait_for_load_state()
    page.keyboard.press("a")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    admin.wait_for("published", "rejected", "published")
    first, second, _ = ws.items()
    assert ws.published() == ["Wieder da:\nFaust 👩‍👩‍👧", "Neu im Laden: Effi Briest"]
    assert (first["approved_by"], second["reason"]) == ("web:mira", "Vergriffen")
    assert ws.file("rejected").stem == second["id"]


def test_a_failing_edit_is_marked_in_the_text_and_goes_nowhere(ws, admin, editor_browser):
    shop(ws, steps=STRICT)
    page = admin.start().page(editor_browser)
    page.goto(f"/items/{admin.ids()[0]}")
    page.get_by_label("Text").fill("Faust, heute gratis")
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("#preview mark")).to_have_text("gratis")
    assert (ws.statuses(), ws.published()) == (["quality_failed"], [])
    page.get_by_label("Text").fill("Faust, heute günstig")
    expect(page.locator("#preview mark")).to_have_count(0)
    page.get_by_label("Time").press("Enter")
    expect(page.get_by_text("Saved: Faust")).to_be_visible()
    eventually(lambda: ws.files("pending"))
    assert ws.file("pending").read_text().endswith("Faust, heute günstig\n")
    assert ws.published() == []


def test_a_stale_page_is_refused_and_keeps_the_edit(ws, admin, editor_browser):
    shop(ws)
    page = admin.start().page(editor_browser)
    page.goto(f"/items/{admin.ids()[0]}")
    page.get_by_label("Text").fill("Meine Fassung")
    ws.change("Neu im Laden", "Aus dem Ordner", ws.file("pending"))
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("alert")).to_contain_text("has changed since you opened it")
    expect(page.get_by_label("Text")).to_have_value("Meine Fassung")
    expect(page.locator(".kept")).to_contain_text("Aus dem Ordner: Faust")
    assert ws.published() == []

    ws.move(ws.file("pending"), "approved")
    admin.wait_for("published")
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_label("Text")).to_have_count(0)
    expect(page.locator(".kept")).to_contain_text("Meine Fassung")
    assert ws.published() == ["Aus dem Ordner: Faust"]


def test_several_are_approved_at_once_but_not_one_that_changed(ws, admin, editor_browser):
    shop(ws, 4)
    page = admin.start().page(editor_browser)
    page.goto("/review")
    for key in "jxjxjjx":
        page.keyboard.press(key)
    page.get_by_label("Select: Faust").press("Enter")
    ws.change("Neu", "Nie gesehen", ws.files("pending")[1])
    page.keyboard.press("a")
    expect(page.get_by_text("Approved: 2")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("has changed")
    admin.wait_for("published", "checked", "checked", "published")
    page.get_by_label("All on this page").check()
    page.get_by_role("button", name="Reject …").click()
    page.get_by_role("button", name="Reject selected").click()
    admin.wait_for("published", "rejected", "rejected", "published")


def test_on_a_phone_in_german_a_hint_reaches_the_model(ws, admin, llm, editor_browser):
    llm.replies("Ein langer Text über Faust.", "Kurz: Faust.")
    ws.write("prompts/intro_v1.txt", "Stelle {{ source.title }} vor.")
    ws.write("cover.png", picture())
    steps = ("generate: {prompt: intro_v1, image: cover.png, alt: Rot}", "check", "approve", "publish")
    shop(ws, top=f'model: {{name: stub, base_url: "{llm.url}"}}', steps=steps)
    page = admin.start().page(editor_browser, locale="de-DE", viewport={"width": 360, "height": 700})
    for path in ("/", "/review", "/items", "/calendar", "/playbook", "/account", f"/items/{admin.ids()[0]}"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
    assert page.get_by_alt_text("Rot").evaluate("image => image.naturalWidth") == 60
    page.get_by_role("button", name="Neu entwerfen").click()
    page.get_by_label("Was soll anders werden?").fill("Bitte kürzer")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Text", exact=False).first).to_have_value("Kurz: Faust.")
    assert "Bitte kürzer" in llm.prompts[-1]
    page.locator("summary", has_text="generate").first.click()
    expect(page.get_by_text("Stelle Faust vor.").first).to_be_visible()
    page.get_by_role("button", name="Menü").click()
    page.get_by_role("link", name="English").click()
    expect(page.get_by_role("button", name="Approve")).to_be_visible()


def test_the_overview_is_live_and_the_list_searches_as_one_types(ws, admin, editor_browser):
    shop(ws, 3)
    page = admin.start().page(editor_browser)
    ws.move(ws.files("pending")[0], "approved")
    ws.change("steps:", "stepz:")
    expect(page.get_by_role("link", name="2 To review", exact=True)).to_be_visible()
    expect(page.locator(".notice.bad")).to_contain_text("Did you mean 'steps'?")
    expect(page.locator("#offline")).to_be_hidden()
    page.goto("/items")
    page.keyboard.press("/")
    page.keyboard.type("woyz")
    expect(page.locator(".list .title")).to_have_text(["Woyzeck"])
    assert "q=woyz" in page.url


def test_what_is_typed_while_the_page_still_loads_is_searched_for(ws, admin, editor_browser):
    shop(ws, 3)
    page, held = admin.start().page(editor_browser), []
    page.route("**/htmx-*.js", lambda route: held.append(route))
    page.goto("/items", wait_until="commit")
    page.get_by_role("searchbox").fill("woyz")
    eventually(lambda: page.wait_for_timeout(10) or held)[0].continue_()
    expect(page.locator(".list .title")).to_have_text(["Woyzeck"])


def test_markup_in_a_record_stays_text(ws, admin, editor_browser):
    # A source turns well-known HTML tags into plain text, so this has a tag that reaches the pages.
    markup = '</textarea><my-tag id=bold>"fett"</my-tag> {{ 7 * 7 }} {count}'
    shop(ws, title=markup, url="javascript:void(0)")
    page = admin.start().page(editor_browser)
    for path in ("/review", "/items", f"/items/{admin.ids()[0]}"):
        page.goto(path)
        expect(page.get_by_text(markup).first).to_be_visible()
        expect(page.locator("#bold, a[href^=javascript]")).to_have_count(0)
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("status")).to_have_text(f"Approved: {markup}")
    admin.wait_for("published")
    assert (ws.published(), ws.item()["revision"]) == ([f"Neu im Laden: {markup}"], 1)
