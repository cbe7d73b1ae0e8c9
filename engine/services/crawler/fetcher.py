"""Makes one HTTP request and converts the page. It follows no redirects, and runs in the engine or on a worker."""

import errno
import os
import socket
from importlib.metadata import version
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

import aiohttp
from yarl import URL

from engine.base.files import MB
from engine.core.messages import as_message
from engine.services.crawler.addresses import AGENT, PRIVATE, public_socket, without_password
from engine.services.crawler.client import CrawlClient
from engine.services.crawler.converter import Converter
from engine.services.crawler.problems import Problem, ProblemError
from engine.services.crawler.protocol import Request, Response
from engine.services.crawler.proxy import HostGuard, Proxy, asks_for_login

if TYPE_CHECKING:
    from engine.services.crawler.renderer import Renderer

_VERSION = version("playbook-engine")
_ACCEPT_PAGE = "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.5"
_KEPT_HEADERS = ("content-type", "location", "etag", "last-modified", "retry-after", "tdm-reservation")
_SAFE_IN_URL = "%/?:@!$&'()*+,;=[]|"
_NO_ROUTE_ERRORS = (socket.EAI_AGAIN, errno.ENETUNREACH, errno.ENETDOWN, errno.EHOSTUNREACH)


def user_agent(contact: str | None) -> str:
    return f"{AGENT}/{_VERSION}" + (f" (+{quote(contact, safe='@:/?=&+%')})" if contact else "")


class Fetcher:
    """Holds the connections and the browser. It needs no database and no files."""

    def __init__(self, converter: Converter | None = None) -> None:
        self.client = CrawlClient(self.perform)
        """The client that sends its requests through this fetcher. A rendered page loads its scripts with it."""
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        self._renderer: Renderer | None = None
        self._host_guard = HostGuard()
        self._converter = converter or Converter()

    async def perform(self, request: Request) -> Response:
        """Make the request. Whatever goes wrong is returned as the response's `problem`."""
        try:
            if request.want == "rendered":
                return await self._render(request)
            response = await self._download(request)
            if request.want != "page" or not response.ok:
                return response
            content_type, url = response.headers.get("content-type", ""), without_password(request.url)
            document = await self._converter.convert(
                response.content, content_type, url, request.language, request.tree_reader
            )
            return response.model_copy(update={"content": b"", "document": document})
        except (ProblemError, aiohttp.ClientError, OSError, ValueError) as error:
            return Response(url=request.url, problem=_classify(error, request))

    async def aclose(self) -> None:
        if self._renderer:
            await self._renderer.aclose()
        await self.client.aclose()
        for session in self._sessions.values():
            await session.close()
        await self._converter.aclose()

    async def _download(self, request: Request) -> Response:
        accept = {"accept": _ACCEPT_PAGE} if request.want == "page" else {}
        url, proxy = _as_written(request.url), Proxy.of(request)
        if proxy and not request.allow_private:
            await self._host_guard.check(url.raw_host or "", proxy, proxy_dns=request.proxy_dns)
        # With HTTPS the request's own headers go through a tunnel to the site, which must not see the proxy's login.
        login, has_tunnel = proxy.headers if proxy else {}, url.scheme == "https"
        own = {"user-agent": user_agent(request.contact)} | ({} if has_tunnel else login)
        # The proxy itself may have a private address.
        async with self._session(request.allow_private or proxy is not None).request(
            request.method,
            url,
            headers=accept | request.headers | own,
            proxy=proxy.url if proxy else None,
            proxy_headers=own | login if proxy and has_tunnel else None,
            data=request.body or None,
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(total=request.timeout, connect=request.timeout / 2),
        ) as reply:
            if proxy and not has_tunnel and asks_for_login(reply.status, reply.headers):
                raise ProblemError(proxy.refusal(reply.status))
            headers = {name: _header_text(reply.headers[name]) for name in _KEPT_HEADERS if name in reply.headers}
            if "x-robots-tag" in reply.headers:  # It may come once for each crawler.
                headers["x-robots-tag"] = _header_text("\n".join(reply.headers.getall("x-robots-tag")))
            if links := [one for one in reply.headers.getall("link", ()) if "canonical" in one.lower()]:
                headers["link"] = _header_text(", ".join(links))
            return Response(
                url=request.url,
                status=reply.status,
                headers=headers,
                cookies={name: _header_text(cookie.coded_value) for name, cookie in reply.cookies.items()},
                content=await _read_body(reply, request) if 200 <= reply.status < 300 else b"",
            )

    async def _render(self, request: Request) -> Response:
        from engine.services.crawler.renderer import Renderer

        self._renderer = self._renderer or Renderer(self.client)
        url, html = await self._renderer.render(request, user_agent(request.contact))
        if len(html) > request.max_bytes:
            raise _too_large(request)
        document = await self._converter.convert(
            html.encode(errors="replace"), "text/html; charset=utf-8", without_password(url)
        )
        return Response(url=url, status=200, document=document)

    def _session(self, allow_private: bool) -> aiohttp.ClientSession:
        # A connection that was opened under allow_private must not serve a request without it.
        if allow_private not in self._sessions:
            self._sessions[allow_private] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, socket_factory=None if allow_private else public_socket),
                cookie_jar=aiohttp.DummyCookieJar(),
                max_field_size=65_536,  # Content-Security-Policy headers outgrow the default.
            )
        return self._sessions[allow_private]


def _as_written(url: str) -> URL:
    """Return the URL with its escapes intact. aiohttp would turn %2F into a slash, which names another page."""
    parts = urlsplit(url)
    rest = parts.path + (f"?{parts.query}" if parts.query else "")
    return URL(str(URL(f"{parts.scheme}://{parts.netloc}")) + quote(rest, safe=_SAFE_IN_URL), encoded=True)


async def _read_body(reply: aiohttp.ClientResponse, request: Request) -> bytes:
    """Read the body up to the request's limit, which counts decompressed bytes."""
    if request.want != "start" and (reply.content_length or 0) > request.max_bytes:
        raise _too_large(request)
    body = bytearray()
    async for chunk in reply.content.iter_any():
        body += chunk
        if len(body) > request.max_bytes:
            if request.want == "start":
                return bytes(body[: request.max_bytes])
            raise _too_large(request)
    return bytes(body)


def _header_text(header: str) -> str:
    """Percent-encode the bytes that are not UTF-8, as a browser does in a Location header."""
    return "".join(f"%{ord(letter) - 0xDC00:02X}" if "\udc80" <= letter <= "\udcff" else letter for letter in header)


def _too_large(request: Request) -> ProblemError:
    return ProblemError(Problem("too_large", limit=request.max_bytes / MB))


def _classify(error: Exception, request: Request) -> Problem:
    proxy = Proxy.of(request)
    match error:
        case ProblemError():
            return error.problem
        case aiohttp.ClientHttpProxyError() if proxy:
            return proxy.refusal(error.status)
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientConnectorDNSError() if proxy:
            return proxy.problem("proxy_unreachable")
        case aiohttp.ClientSSLError():
            cause = getattr(error.__cause__, "verify_message", None)
            return Problem("untrusted_certificate", as_message(cause)) if cause else Problem("tls_handshake")
        case aiohttp.ClientConnectorError():
            return _classify_connection_error(error)
        case aiohttp.ConnectionTimeoutError():
            return Problem("connect_timeout")
        case TimeoutError():
            return Problem("timeout", limit=request.timeout)
        case ValueError():
            return Problem("invalid_url")
    return Problem("incomplete")


def _classify_connection_error(error: aiohttp.ClientConnectorError) -> Problem:
    cause = error.os_error
    if PRIVATE in str(cause):
        return Problem("private_address")
    if cause.errno in _NO_ROUTE_ERRORS:
        return Problem("no_route")
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return Problem("unknown_host")
    if cause.errno == errno.ECONNREFUSED:
        return Problem("connection_refused")
    return Problem("connection_failed", as_message(os.strerror(cause.errno).lower()) if cause.errno else None)
