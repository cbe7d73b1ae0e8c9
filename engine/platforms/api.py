"""What the adapters for Mastodon and Bluesky share."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from engine.base import secrets
from engine.kinds import Draft, Halt, Receipt, Refused, SendError
from engine.playbook.scope import Scope

ACTIONS = ("post", "reply", "comment", "like", "comments", "read", "tagged")
RECENT = timedelta(days=30)
"""Comments are looked for under the account's posts of this age, whoever sent them."""


@dataclass
class Call(Draft):
    """A request that is ready to be sent."""

    send: Callable[[], Awaitable[Receipt]]
    token: Any = None

    async def commit(self) -> Receipt:
        return await self.send()


def require_extra(module: str, extra: str, scope: Scope) -> None:
    if find_spec(module) is None:
        scope.fault(f"This platform needs an extra. Install it: pip install 'playbook-engine[{extra}]'", at_key=True)


def check_server(url: str, scope: Scope) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if not parts.hostname or parts.scheme not in ("http", "https") or parts.path.strip("/") or parts.username:
        scope.fault("Give the server's address alone, as in https://social.example.")
    elif parts.scheme == "http" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        scope.fault("Over http:// anyone on the way could read the credentials. Use https://.")


def check_variable(name: str, scope: Scope) -> None:
    """The fault does not repeat the value, which may be the secret itself."""
    if not (name.isidentifier() and name.isupper()):
        scope.fault("Give the name of an environment variable in capitals, without ${}, and keep the secret in that.")


def secret(variable: str) -> str | None:
    """Without the line break that a pasted token often brings."""
    value = (secrets.from_environment(variable) or "").strip()
    if len(value) >= 4:
        secrets.remember(value, f"${{{variable}}}")
    return value or None


def unchanged(target: Mapping[str, Any], text: str) -> None:
    """Refuse to act on words that nobody has seen. Only a target with an id was read from the platform."""
    if "id" in target and target.get("text", "") != text:
        raise Refused(f"{target['url']} was edited after it was read. Review it again after the next reading.")


def no_answer(server: str, *, timed_out: bool) -> SendError:
    if timed_out:
        return SendError(f"{server} did not answer in time.", cause="timeout")
    return SendError(f"The connection to {server} failed.", cause="network")


def redirected(server: str) -> Halt:
    return Halt(f"{server} redirects the request elsewhere. Check the platform's `url`.", cause="unusual_redirect")


def rate_limited(server: str) -> Halt:
    return Halt(f"{server} says that there were too many requests. Wait an hour or more.", cause="rate_limited")


def answered(server: str, status: object, said: object) -> str:
    detail = f": {secrets.redact(' '.join(str(said).split()))[:200].rstrip('.')}" if said else ""
    return f"{server} answered {status}{detail}."
