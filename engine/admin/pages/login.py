"""Logging in and out: by password, by the link that the engine prints, or by an invitation."""

import threading
import time
from collections import deque

from fastapi import APIRouter, Response

from engine.admin import language
from engine.admin.access import Anyone, Viewer, Visit
from engine.admin.accounts import SHORTEST_PASSWORD
from engine.admin.errors import Forbidden, TooOften
from engine.admin.rendering import language_of, link, page, redirect
from engine.base.errors import BadInput
from engine.store.users import User

router = APIRouter()
_USED = "This link has been used or has expired. Ask an admin for a new one."
_YEAR = 365 * 86_400


class Throttle:
    """Slows down the guessing of passwords. It counts by address, so that a stranger locks nobody else out."""

    TRIES, SECONDS = 10, 600

    def __init__(self) -> None:
        self._tries: deque[tuple[float, str]] = deque()
        self._lock = threading.Lock()

    def attempt(self, address: str) -> tuple[float, str]:
        """Counts as a failure until it is forgiven."""
        with self._lock:
            while self._tries and self._tries[0][0] < time.monotonic() - self.SECONDS:
                self._tries.popleft()
            if sum(earlier == address for _, earlier in self._tries) >= self.TRIES:
                raise TooOften("There were too many wrong passwords. Try again in ten minutes.")
            self._tries.append((time.monotonic(), address))
            return self._tries[-1]

    def forgive(self, attempt: tuple[float, str]) -> None:
        with self._lock:
            self._tries.remove(attempt)


def checked(visit: Visit, name: str, password: str) -> User | None:
    throttle: Throttle = visit.request.app.state.throttle
    attempt = throttle.attempt(visit.request.client.host if visit.request.client else "")
    user = visit.accounts.by_password(name, password)
    if user:
        throttle.forgive(attempt)
    return user


@router.get("/login")
def login_form(visit: Anyone, next: str = "/") -> Response:
    return page(visit, "login.html", next=next, name="")


@router.post("/login")
def login(visit: Anyone) -> Response:
    name, after, _ = visit.form.get("name", ""), visit.form.get("next", "/"), language_of(visit)
    if user := checked(visit, name, visit.form.get("password", "")):
        return visit.log_in(user, redirect(visit, after))
    wrong = ("bad", _("The name or the password is wrong."))
    return page(visit, "login.html", 401, [wrong], next=after, name=name, here=link("/login", next=after))


@router.get("/login/{secret}")
def by_link(visit: Anyone, secret: str) -> Response:
    accounts = visit.accounts
    with visit.ctx.store.transaction():
        user = accounts.holder(secret, "link")
        if user:
            accounts.end(secret)
    if user:
        return visit.log_in(user, redirect(visit, "/"))
    if accounts.holder(visit.session, "session"):
        return redirect(visit, "/")
    raise Forbidden(_USED)


@router.api_route("/invitation/{secret}", methods=["GET", "POST"])
def invitation(visit: Anyone, secret: str) -> Response:
    """Opening it uses nothing up, since chat programs open every link that is sent through them."""
    user, notices = visit.accounts.holder(secret, "invitation"), []
    if user is None:
        raise Forbidden(_USED)
    if visit.request.method == "POST":
        try:
            visit.accounts.set_password(user, visit.form.get("password", ""))
            return visit.log_in(user, redirect(visit, "/"))
        except BadInput as error:
            notices.append(("bad", language_of(visit).message(str(error))))
    return page(visit, "invitation.html", 400 if notices else 200, notices, name=user.name, shortest=SHORTEST_PASSWORD)


@router.post("/logout")
def logout(visit: Viewer) -> Response:
    visit.accounts.end(visit.session)
    visit.accounts.users.end_passes(visit.user.name, "preview")
    response = redirect(visit, "/login")
    response.delete_cookie(visit.cookie)
    return response


@router.get("/language/{code}")
def choose_language(visit: Anyone, code: str, next: str = "/") -> Response:
    response = redirect(visit, next)
    if code in language.LANGUAGES:
        response.set_cookie(language.COOKIE, code, _YEAR)
    return response
