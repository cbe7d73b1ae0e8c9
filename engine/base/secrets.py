"""Reads values from the environment, and keeps secrets out of everything that is shown or stored."""

import os
import re
from collections.abc import Mapping
from urllib.parse import quote

from engine.core.messages import Message, as_message, map_text

_REFERENCE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_SENSITIVE = re.compile("KEY|TOKEN|SECRET|PASS", re.IGNORECASE)
_SENSITIVE_PARAMETER = re.compile(r"[?&][\w-]*(?:key|token|secret|pass|auth|sig)[\w-]*=([^&#\s]*)", re.IGNORECASE)
_LOGIN = re.compile(
    r"""://(?:
        [^\s/?\#:,;|"<>()\[]*:                     # A user, and a password in which
        (?:[^\s/?\#"<>]*|(?![\d$])[^\s@"<>]{1,64})  # / ? # may be unescaped, unless that could be a port.
        | [\w%~+=-]+                                # Or a token by itself.
    )@""",
    re.VERBOSE,
)
SERVICE_URL = re.compile(r"\b(?!(?:https?|webcals?|rediss?|unix|file|at)://)[a-z0-9]+://", re.IGNORECASE)
"""The start of a URL such as Apprise takes, in which any part may be a password."""
_WHOLE_SERVICE_URL = re.compile(rf"""({SERVICE_URL.pattern})(.*?)(?=["']\s*(?:[,\]}}#]|$)|$)""", re.I | re.M)
_PROXY_LOGIN = re.compile(r"""(\bproxy["']?\s*:\s*["']?+(?:\w+://)?+)([^\s"']+)(?=@)""")
_known: dict[str, str] = {}
_url_tokens: dict[str, str] = {}
_tokens_by_origin: dict[str, dict[str, str]] = {}
"""For each server, the tokens that the playbook sends to it, by the `${VAR}` that stands for them."""


def remember(value: str, label: str) -> None:
    """Have `redact` show `label` in place of `value` from now on."""
    for spelling in (value, quote(value, safe="")):
        _known[spelling] = label


def from_environment(name: str) -> str | None:
    """Read a variable, and have it redacted. Short values such as `live` would garble messages, and are no secret."""
    value = os.environ.get(name) or None
    if value and len(value) >= (4 if _SENSITIVE.search(name) else 8):
        remember(value, f"${{{name}}}")
        if _SENSITIVE.search(name) and len(value) >= 8:
            _remember_url_token(value, name)
    return value


def expand(text: str) -> str:
    """Fill in ${VAR} and ${VAR:-default}. Raises KeyError with the name of a variable that is needed and not set."""

    def value(reference: re.Match[str]) -> str:
        found = from_environment(reference[1]) or reference[2]
        if found is None:
            raise KeyError(reference[1])
        if found != reference[2]:
            for token in _tokens_in_url(reference[1], found, before=text[: reference.start()]):
                _remember_url_token(token, reference[1])
        return found

    expanded = _REFERENCE.sub(value, text)
    for token, label in _url_tokens.items():
        if token in expanded and (origin := _origin(expanded)):
            _tokens_by_origin.setdefault(origin, {})[label] = token
    return expanded


def _tokens_in_url(name: str, value: str, before: str) -> list[str]:
    """Return the secrets in a variable's value, judged by its place in a URL. `before` is the text in front of it."""
    if "://" in value:
        return [token for token in _SENSITIVE_PARAMETER.findall(value) if len(token) >= 8]
    url = re.search(r"(?:://|\})[^\s/?]*[/?]\S*$", before)
    if not url:
        return []
    if _SENSITIVE.search(name) or any(not token for token in _SENSITIVE_PARAMETER.findall(url[0])[-1:]):
        return [value] if len(value) >= 4 else []
    # Plain words in a path name a section of the site, and links have to keep them.
    is_section = "?" not in url[0] and re.fullmatch(r"[a-z/_.-]+", value)
    return [value] if len(value) >= 8 and not is_section else []


def _remember_url_token(token: str, name: str) -> None:
    remember(token, f"${{{name}}}")
    _url_tokens.update(dict.fromkeys((token, quote(token, safe="")), f"${{{name}}}"))


def url_tokens() -> Mapping[str, str]:
    """Return the values that must not stay in a record's URL, each with the `${VAR}` that stands for it."""
    return _url_tokens


def without_url_tokens(text: str) -> str:
    """Return the text with each known URL token replaced by its `${VAR}`."""
    for token in sorted(_url_tokens, key=len, reverse=True):
        if token in text:
            # A short token can be part of an unrelated word or number by chance.
            pattern = re.escape(token) if len(token) >= 8 else rf"(?<![^\W_]){re.escape(token)}(?![^\W_])"
            text = re.sub(pattern, _url_tokens[token], text)
    return text


def with_url_tokens(url: str) -> str:
    """Put the tokens back into a URL, such as a link on a list page, if the playbook sends them to that server."""
    for label, token in _tokens_by_origin.get(_origin(url), {}).items():
        url = url.replace(label, token)
    return url


def _origin(url: str) -> str:
    found = re.match(r"https?://[^/?#]+", without_login(url.strip()).lower())
    return found[0] if found else ""


def without_login(text: str) -> str:
    """Remove `user:password@` from every URL in the text."""
    return _LOGIN.sub("://", text) if "@" in text else text


def mask_service_urls(text: str) -> str:
    """Return a playbook's text with stars for all but the scheme of each Apprise URL. Positions stay the same.

    A URL may hold spaces, so one that is not in quotes is masked up to the end of its line. The login of
    `http.proxy` is masked too, since it can be written without a scheme.
    """
    text = _PROXY_LOGIN.sub(lambda login: login[1] + "*" * len(login[2]), text)
    return _WHOLE_SERVICE_URL.sub(lambda url: url[1] + "*" * len(url[2]), text)


def may_hold_secret(json: str) -> bool:
    """Return False if `redact` would leave every text of this JSON document as it is."""
    return "@" in json or (bool(_known) and ("\\" in json or any(value in json for value in _known)))


def redact(text: str) -> str:
    """Return the text without logins in URLs, and with each value from the environment replaced by its `${VAR}`."""
    for value in sorted(_known, key=len, reverse=True):
        text = text.replace(value, _known[value])
    return without_login(text)


def redact_message(text: str) -> Message:
    """Like `redact`, but a message keeps its code, and its parameters are redacted too."""
    return as_message(map_text(text, redact))


def without_credentials(text: str) -> str:
    """Like `redact`, for a text whose meaning matters: a shop's name or address from the environment stays."""
    for value in sorted(_known, key=len, reverse=True):
        if (_SENSITIVE.search(_known[value]) or value in _url_tokens) and len(value) >= 8:
            text = text.replace(value, _known[value])
    return without_login(text)
