"""Makes one request to a model. It needs no database, so a worker can do it as well as the engine.

This is the only module that imports openai. It does so on first use, because the import is slow.
"""

import asyncio
import os
import ssl
import time
from dataclasses import replace
from typing import TYPE_CHECKING

import pydantic_core

from engine.base import secrets
from engine.base.files import MB
from engine.core.messages import Message, as_message, map_text
from engine.services.model.protocol import Request, Response
from engine.services.model.responses import read_response
from engine.services.model.sdk import defer_typed_models
from engine.services.model.settings import OPENAI, split_api_version

if TYPE_CHECKING:
    import httpx2
    from openai import AsyncOpenAI, Omit

MAX_REPLY_BYTES = 16 * MB
_MIN_KEY_LENGTH = 8
"""A shorter key is a placeholder for a local server, such as `none`. That word must not be cut out of every text."""
_MAX_DETAIL_LENGTH = 300


class _OversizedError(Exception):
    """The reply has more than MAX_REPLY_BYTES."""


async def _read_within_limit(reply: "httpx2.Response") -> None:
    """Read a reply's body before the SDK does, which has no limit. A compressed body counts as it is unpacked."""
    import httpx2

    length = reply.headers.get("content-length", "")
    is_plain = "content-encoding" not in reply.headers and "transfer-encoding" not in reply.headers
    if is_plain and length.isdecimal() and int(length) <= MAX_REPLY_BYTES:
        return  # No more than that is read.
    content = bytearray()
    async for chunk in httpx2.Response(200, headers=reply.headers, stream=reply.stream).aiter_bytes():
        content += chunk
        if len(content) > MAX_REPLY_BYTES:
            raise _OversizedError
    reply.headers.pop("content-encoding", None)
    reply.stream = httpx2.ByteStream(bytes(content))


class Connections:
    """Keeps one SDK client for each endpoint. All of them belong to one event loop."""

    def __init__(self) -> None:
        self._clients: dict[str, AsyncOpenAI] = {}

    def client(self, base_url: str) -> "AsyncOpenAI":
        if base_url not in self._clients:
            defer_typed_models()
            import openai

            address, version = split_api_version(base_url)
            # The SDK insists on a key, and would take OPENAI_API_KEY. Each request sets its own header.
            self._clients[base_url] = openai.AsyncOpenAI(
                base_url=address,
                default_query={"api-version": version} if version else None,
                api_key="unused",
                max_retries=0,
                timeout=None,
                http_client=openai.DefaultAioHttpClient(
                    verify=ssl.create_default_context(),
                    follow_redirects=False,
                    event_hooks={"response": [_read_within_limit]},
                ),
            )
            # Otherwise each of the first requests waits for a thread that finds out the system's name for a header.
            self._clients[base_url]._platform = "Unknown"
        return self._clients[base_url]

    async def aclose(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].close()


def read_key(variable: str | None) -> str:
    """Return the key, or "" if there is none. From now on it is redacted wherever it appears."""
    key = os.environ.get(variable or "", "").strip()
    if len(key) >= _MIN_KEY_LENGTH:
        secrets.remember(key, f"${{{variable}}}")
    return key


async def call(request: Request, connections: Connections) -> Response:
    """Ask once, without retrying. Whatever goes wrong is returned as the response's `failure`."""
    variable = request.key_variable
    key = read_key(variable)
    if variable and not key:
        return Response("no_key", Message("model.detail.no_key", "{variable} is not set", variable=variable))
    if not key.isascii() or not key.isprintable():
        return Response("key", Message("model.detail.malformed_key", "it holds a character that no key has"))
    client, started = connections.client(request.base_url), time.monotonic()
    response = await _post(client, request, key)
    return replace(
        response,
        text=response.text.replace(key, f"${{{variable}}}") if len(key) >= _MIN_KEY_LENGTH else response.text,
        detail=as_message(map_text(response.detail, _one_line)) if response.detail else response.detail,
        seconds=round(time.monotonic() - started, 3),
    )


def _one_line(detail: str) -> str:
    """Return an endpoint's error without secrets, and short enough to stand inside a message."""
    return " ".join(secrets.redact(detail).split())[:_MAX_DETAIL_LENGTH].rstrip(".")


async def _post(client: "AsyncOpenAI", request: Request, key: str) -> Response:
    import httpx2
    import openai

    try:
        # The SDK's own timeout applies to each read, so it never ends an answer that trickles in.
        async with asyncio.timeout(request.timeout):
            # `post` skips the SDK's typed models, which cost more CPU than all the rest of a call.
            reply = await client.post(
                "/chat/completions",
                content=pydantic_core.to_json(request.body),
                cast_to=httpx2.Response,
                options={"headers": _headers(request.base_url, key)},
            )
    except openai.APIStatusError as refused:
        reply = refused.response
    except _OversizedError:
        return Response("oversized", as_message(f"{MAX_REPLY_BYTES // MB} MB"))
    except TimeoutError:
        return Response(
            "outage", Message("model.detail.timeout", "no answer within {seconds:g}s", seconds=request.timeout)
        )
    except openai.APIConnectionError as error:
        cause = str(error.__cause__ or error)
        return Response("outage", Message("model.detail.no_connection", "no connection: {cause}", cause=cause))
    return read_response(reply.status_code, reply.headers, reply.content)


def _headers(base_url: str, key: str) -> "dict[str, str | Omit]":
    from openai import Omit

    # The SDK takes these from the environment, where they are meant for OpenAI alone.
    custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")]
    private = () if base_url == OPENAI else ("OpenAI-Organization", "OpenAI-Project", *filter(None, custom))
    # Azure's versioned addresses take the key in a header of their own.
    azure = {"api-key": key} if key and split_api_version(base_url)[1] else {}
    return {**dict.fromkeys(private, Omit()), **azure, "Authorization": f"Bearer {key}" if key else Omit()}
