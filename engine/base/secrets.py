"""Values from the environment, and keeping them out of everything that is shown or stored."""

import os
import re
from urllib.parse import quote

_REFERENCE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_SENSITIVE = re.compile("KEY|TOKEN|SECRET|PASS", re.IGNORECASE)
_known: dict[str, str] = {}


def remember(value: str, label: str) -> None:
    """From now on `redact` shows `label` in place of `value`."""
    for spelling in (value, quote(value, safe="")):
        _known[spelling] = label


def from_environment(name: str) -> str | None:
    """Read a variable, and have it redacted. Short values such as `live` would garble messages, and are no secret."""
    value = os.environ.get(name) or None
    if value and len(value) >= (4 if _SENSITIVE.search(name) else 8):
        remember(value, f"${{{name}}}")
    return value


def expand(text: str) -> str:
    """Fill in ${VAR} and ${VAR:-default}. Raises KeyError with the name of a variable that is needed and not set."""

    def value(reference: re.Match[str]) -> str:
        found = from_environment(reference[1]) or reference[2]
        if found is None:
            raise KeyError(reference[1])
        return found

    return _REFERENCE.sub(value, text)


def redact(text: str) -> str:
    for value in sorted(_known, key=len, reverse=True):
        text = text.replace(value, _known[value])
    return text


def without_credentials(text: str) -> str:
    """Like `redact`, for a text whose meaning matters: a shop's name or address from the environment stays."""
    for value in sorted(_known, key=len, reverse=True):
        if _SENSITIVE.search(_known[value]) and len(value) >= 8:
            text = text.replace(value, _known[value])
    return text
