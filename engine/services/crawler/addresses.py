"""Decides which addresses the crawler may connect to, and compares and shows URLs."""

import ipaddress
import re
import socket
from functools import lru_cache
from typing import Any
from urllib.parse import urljoin, urlsplit

from engine.base.secrets import redact

AGENT = "PlaybookEngine"
"""The name by which robots.txt and a page's tags address this crawler."""
PRIVATE = "a private or local address"
_CARRIES_IPV4 = [ipaddress.ip_network(prefix) for prefix in ("::ffff:0:0/96", "64:ff9b::/96")]
_TRACKING_PARAMETER = re.compile(
    r"&(?:utm_\w+|[mp]t?[mk]_(?:campaign|kwd|source|medium)|fbclid|gclid|phpsessid|j?sessionid)=[^&]*", re.I
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/?]*", re.I)
_INDEX = re.compile(r"/(index\.(html?|php))?$")
_PASSWORD = re.compile(r"(?<=://)[^/?#]*@")
# Most links have these plain forms, and parsing them all with urllib would slow a crawl down.
_PLAIN_ORIGIN = re.compile(r"https?://(?P<host>[a-z0-9.-]+)(?::\d+)?(?=[/?#]|\Z)", re.ASCII)
_BLANK = r"\x00-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
"""Control characters and white space. A set that lists them is matched faster than one that names their class."""
_PLAIN_REST = rf"(?P<path>/[^{_BLANK}#;?]*)?(?:\?[^{_BLANK}#]+)?"
_PLAIN_LINK = re.compile(rf"(?P<url>(?P<origin>{_PLAIN_ORIGIN.pattern})?{_PLAIN_REST})(?:#.*)?")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if any(ip in network for network in _CARRIES_IPV4):
            ip = ipaddress.IPv4Address(ip.packed[-4:])
        elif ip.is_site_local or ip.is_reserved:
            return False
        else:
            ip = ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast


def public_socket(address_info: Any) -> socket.socket:
    """Return a socket, unless the address is private. It runs just before connecting, which defeats DNS rebinding."""
    family, kind, protocol, _, address = address_info
    if not is_public(address[0]):
        raise OSError(PRIVATE)
    return socket.socket(family, kind, protocol)


def is_web_url(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def host_of(url: str) -> str:
    """Return the URL's host, or "" if it names none or is malformed."""
    if plain := _PLAIN_ORIGIN.match(url):
        return plain["host"]
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def path_of(url: str) -> str:
    plain = _PLAIN_LINK.fullmatch(url)
    return plain["path"] or "" if plain and plain["origin"] else urlsplit(url).path


def origin_of(url: str) -> str:
    if plain := _PLAIN_ORIGIN.match(url):
        return plain[0]
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


@lru_cache(maxsize=4096)
def site_of(url: str) -> str:
    return host_of(url).removeprefix("www.")


def resolve_url(base: str, href: str) -> str | None:
    """Return a link's absolute URL without its fragment, or None if it is malformed."""
    if plain := _PLAIN_LINK.fullmatch(href):
        if plain["origin"]:
            return plain["url"]
        path = plain["path"]
        if path and "/." not in path and not path.startswith("//") and (origin := _PLAIN_ORIGIN.match(base)):
            return origin[0] + plain["url"]
    try:
        return urljoin(base, href.strip()).partition("#")[0]
    except ValueError:
        return None


def without_tracking(url: str) -> str:
    """Return the URL without campaign and session parameters, which differ from visit to visit."""
    if "?" not in url and ";" not in url:
        return url
    address, hash_sign, fragment = url.partition("#")
    path, _, query = address.partition("?")
    query = _TRACKING_PARAMETER.sub("", f"&{query}")[1:]
    if ";" in path:
        path = _SESSION_IN_PATH.sub("", path)
    return f"{path}{'?' if query else ''}{query}{hash_sign}{fragment}"


@lru_cache(maxsize=4096)
def url_key(url: str) -> str:
    """Return a key that is equal for URLs which most likely name the same page. It cannot be fetched."""
    if "?" not in url and ";" not in url:
        return f"{site_of(url)}{_INDEX.sub('', path_of(url))}?"
    parts = urlsplit(without_tracking(url))
    return f"{site_of(url)}{_INDEX.sub('', parts.path)}?{parts.query}"


def without_password(url: str) -> str:
    return _PASSWORD.sub("", url, count=1)


def site_only(url: str) -> str:
    """Return how to show a URL whose path is a secret."""
    return f"{origin_of(without_password(url))}/..." if is_web_url(url) and host_of(url) else "..."


def shown_url(url: str) -> str:
    """Return the URL without secrets, for storing and showing. The host stays even if it came from a variable."""
    if "@" not in url and redact(url) == url:
        return url
    start, rest = re.match(r"(\w+://[^/?#]*)?(.*)", without_password(url), re.S).groups("")  # type: ignore[union-attr]
    return start + redact(rest)
