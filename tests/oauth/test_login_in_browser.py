"""`engine login` and the admin's Connect, in Chromium and against each platform's stand-in."""

import html
import re
from contextlib import contextmanager
from subprocess import PIPE, STDOUT, Popen

from playwright.sync_api import expect

from tests.interactions.helpers import stored
from tests.oauth.helpers import issued_tokens, login_file, one_post
from tests.support.ports import reserved_port
from tests.support.shop import shop
from tests.support.workspace import Workspace


@contextmanager
def logging_in(ws):
    """Yield the running command, and the link that it has printed."""
    with Popen(ws.command("login", "social"), stdin=PIPE, stdout=PIPE, stderr=STDOUT, text=True) as process:
        try:
            yield process, next(line.strip() for line in process.stdout if line.startswith("http"))
        finally:
            process.kill()


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).click()


def test_the_command_takes_the_redirect_and_asks_for_the_account(ws, server, editor_browser):
    redirect_uri = f"http://127.0.0.1:{reserved_port()}/callback"
    one_post(ws, server, options={"redirect_uri": redirect_uri})
    with logging_in(ws) as (process, link), editor_browser.new_page() as page:
        assert page.goto(f"{redirect_uri}?code=of-another-login&state=other").status == 400
        page.goto(link)
        press(page, "Allow")
        expect(page.get_by_text("go on in the terminal")).to_be_visible()
        output = process.communicate("7\n2\n", timeout=120)[0]
    assert process.returncode == 0, output
    assert re.search(rf"social is connected to .* \({server.other_account_id}\)", output)
    assert "engine rehearse" in output
    assert not any(token in output + stored(ws) for token in issued_tokens(server))


def test_the_command_takes_a_pasted_address_only_with_its_own_state(ws, one_server):
    one_post(ws, one_server, options={"redirect_uri": "https://shop.example/"})
    with logging_in(ws) as (process, link):
        address = one_server.allow(link)
        output = process.communicate(f"{address.replace('state=', 'state=x')}\n{address}#_=_\n1\n", timeout=120)[0]
    assert output.count("does not belong to the login") == 1
    assert "social is connected to Buchladen am Markt" in output


def test_the_command_takes_a_pasted_token(ws, one_server):
    token = one_server.issue_token()
    result = one_post(ws, one_server).cli("login", "social", "--token", input=f" {token} \n1\n")
    assert "social is connected to Buchladen am Markt" in result.stdout
    assert token in login_file(ws).read_text()
    assert token not in result.stdout + result.stderr


def test_the_command_names_the_variables_of_a_missing_app(ws, one_server):
    result = one_post(ws, one_server).cli("login", "social", env={"LINKEDIN_CLIENT_SECRET": ""})
    assert (result.returncode, "its secret into LINKEDIN_CLIENT_SECRET" in result.stderr) == (2, True)


def test_an_admin_connects_an_account_makes_the_dry_run_and_the_post_goes_out(ws, server, admin, editor_browser):
    one_post(ws, server)
    page, shown = admin.start().page(editor_browser, "admin"), []
    expect(page.get_by_text("social is not connected").first).to_be_visible()
    press(page, "Connect: social")
    press(page, "Continue to")
    press(page, "Cancel")
    expect(page.get_by_role("alert")).to_contain_text("has not granted access")
    press(page, "Continue to")
    press(page, "Allow")
    page.get_by_label(server.other_account_id).check()
    shown.append(page.content())
    press(page, "Use this account")
    expect(page.get_by_text("has to pass a dry run")).to_be_visible()
    assert server.posts == []
    press(page, "Make a dry run")
    expect(page.get_by_text("This account has passed a dry run.")).to_be_visible()
    admin.wait_for("published")
    assert [post.account for post in server.posts] == [server.other_account_id]
    everything = "".join([*shown, page.content(), stored(ws)])
    assert not any(secret in everything for secret in (*issued_tokens(server), server.client_secret))


def link_in(response):
    return html.unescape(re.search(r'href="(http[^"]*state=[^"]*)"', response.text)[1])


def test_a_redirect_counts_once_and_only_in_the_session_that_began_it(ws, one_server, admin):
    one_post(ws, one_server)
    first, second = admin.start().session("admin"), admin.session("admin", "mira")
    address = one_server.allow(link_in(first.get("/platforms/social/connect")))
    assert "does not belong to the login" in second.get(address).text
    assert "does not belong to the login" in first.get(address.replace("state=", "state=x")).text
    assert one_server.tokens == {}
    assert "Antiquariat am Dom" in first.get(address).text
    assert "does not belong to the login" in first.get(address).text
    assert "took too long" in second.submit("/platforms/social/connect/account", account=one_server.account_id).text


def test_an_admin_pastes_an_address_or_a_token_and_an_editor_may_not(ws, one_server, admin):
    one_post(ws, one_server, options={"redirect_uri": "https://shop.example/"})
    owner, editor, path = admin.start().session("admin"), admin.session("editor"), "/platforms/social/connect"
    assert (editor.get(path).status_code, path in editor.get("/").text) == (403, False)
    assert editor.submit(f"{path}/token", token=one_server.issue_token()).status_code == 403
    address = one_server.allow(link_in(owner.get(path)))
    assert "Antiquariat am Dom" in owner.submit(f"{path}/address", address=address).text
    owner.submit(f"{path}/account", cancel="1")
    assert "not an access token" in owner.submit(f"{path}/token", token="zwei Wörter").text
    refused = owner.submit(f"{path}/token", token="a-token-that-is-void").text
    assert ("was revoked" in refused, "a-token-that-is-void" in refused) == (True, False)
    owner.submit(f"{path}/token", token=one_server.issue_token())
    assert "connected to Buchladen am Markt" in owner.submit(f"{path}/account", account=one_server.account_id).text


def test_the_one_redirect_address_leads_back_to_the_right_playbook(ws, one_server, admin):
    other = one_post(Workspace(ws.root, "other"), one_server)
    shop(ws)
    owner = admin.start(other).session("admin")
    address = one_server.allow(link_in(owner.get("/p/other/platforms/social/connect")))
    assert address.startswith(f"{admin.url}/connect/callback?")
    arrived = owner.get(address)
    assert (arrived.url.path, "Antiquariat am Dom" in arrived.text) == ("/p/other/platforms/social/connect", True)
