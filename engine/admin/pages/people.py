"""One's own password and tokens, and for an admin the other users."""

from collections.abc import Iterable

from fastapi import APIRouter, Response

from engine.admin.access import Admin, Member, Viewer
from engine.admin.accounts import ROLES, SHORTEST_PASSWORD, Role
from engine.admin.pages.login import checked
from engine.admin.rendering import Notice, language_of, page, redirect
from engine.base.errors import BadInput

router = APIRouter()


@router.get("/account")
def account(visit: Viewer) -> Response:
    return _account(visit)


@router.post("/account/password")
def set_password(visit: Viewer) -> Response:
    _ = language_of(visit)
    try:
        if visit.user.password and not checked(visit, visit.user.name, visit.form.get("old", "")):
            raise BadInput("The present password is wrong.")
        visit.accounts.set_password(visit.user, visit.form.get("password", ""))
    except BadInput as error:
        return _account(visit, 400, [("bad", _.message(str(error)))])
    return visit.log_in(visit.user, redirect(visit, "/account?changed=1"))


@router.post("/account/tokens")
def add_token(visit: Viewer) -> Response:
    return _account(visit, secret=visit.accounts.issue(visit.user, "token", visit.form.get("label", "").strip()[:80]))


@router.post("/account/tokens/{token_id}")
def revoke_token(visit: Viewer, token_id: int) -> Response:
    visit.accounts.revoke(visit.user, token_id)
    return redirect(visit, "/account", ("good", language_of(visit)("The token is revoked.")))


@router.get("/users")
def users(visit: Admin) -> Response:
    return _users(visit)


@router.post("/users")
def change_user(visit: Admin) -> Response:
    accounts, name, action, _ = visit.accounts, visit.form.get("name", ""), visit.form.get("action"), language_of(visit)
    role: Role = next((role for role in ROLES if role == visit.form.get("role")), "viewer")
    try:
        user = accounts.add(name, role, visit.by) if action == "add" else accounts.user(name)
        if action in ("add", "invite"):
            return _users(visit, invited=(user.name, accounts.invitation(user, visit.address)))
        if action == "remove":
            accounts.remove(user, visit.by)
        else:
            accounts.set_role(user, role, visit.by)
    except BadInput as error:
        return _users(visit, 400, [("bad", _.message(str(error)))])
    return redirect(visit, "/" if user.name == visit.user.name else "/users", ("good", _("Saved.")))


def _account(visit: Member, status: int = 200, notices: Iterable[Notice] = (), secret: str | None = None) -> Response:
    if "changed" in visit.request.query_params:
        notices = [("good", language_of(visit)("The password is set, and your other sessions have ended."))]
    tokens = visit.accounts.users.tokens(visit.user.name)
    return page(
        visit,
        "account.html",
        status,
        notices,
        tokens=tokens,
        secret=secret,
        shortest=SHORTEST_PASSWORD,
        here="/account",
    )


def _users(
    visit: Member, status: int = 200, notices: Iterable[Notice] = (), invited: tuple[str, str] | None = None
) -> Response:
    return page(visit, "users.html", status, notices, users=visit.accounts.users.all(), roles=ROLES, invited=invited)
