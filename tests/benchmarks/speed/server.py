"""Serves real pages, each made unique, and a model that answers after half a second. Prints its port."""

import asyncio
import json
import re
import socket
import sys
import time
from pathlib import Path

from aiohttp import web

from tests.benchmarks.speed.workload import ANSWER_SECONDS, QUESTIONS

CANONICAL = re.compile(rb"<link\b[^<>]*\bcanonical\b[^<>]*>", re.IGNORECASE)
"""Each copy names its own address. With the original's, the engine would merge them and ask only once."""


def application(folder):
    utf8 = [
        (path.read_bytes(), "text/html; charset=utf-8") for path in sorted((folder / "fields/pages").rglob("*.htm*"))
    ]
    declared = [(path.read_bytes(), "text/html") for path in sorted((folder / "pages/pages").rglob("*.htm*"))]
    pages = [(CANONICAL.split(page), kind) for pair in zip(declared, utf8, strict=True) for page, kind in pair]
    counts, asked_at = {"pages": 0, "calls": 0}, []

    async def page(request):
        number = int(request.match_info["number"])
        pieces, kind = pages[number % len(pages)]
        content = f'<link rel="canonical" href="{request.url}">'.encode().join(pieces)
        counts["pages"] += 1
        before, end, after = content.rpartition(b"</body>") if b"</body>" in content else (content, b"", b"")
        return web.Response(
            body=b"%s<p>Catalogue number %d</p>%s%s" % (before, number, end, after), headers={"Content-Type": kind}
        )

    async def model(request):
        """It quotes four lines from the second half of the text, so that the evidence has to be searched for."""
        asked_at.append(time.time())
        answer_at = asyncio.get_running_loop().time() + ANSWER_SECONDS
        question = (await request.json())["messages"][-1]["content"]
        text, tokens = question.partition("</page>")[0], len(question) // 4
        lines = [line for line in text[len(text) // 2 :].split("\n")[1:] if len(line) > 12 and "](" not in line] or [
            text[-40:]
        ]
        quotes = {name: lines[index * len(lines) // 4].split()[:12] for index, name in enumerate(QUESTIONS)}
        reply = {name: {"quote": " ".join(words), "value": " ".join(words[:5])} for name, words in quotes.items()}
        message = {"role": "assistant", "content": json.dumps(reply)}
        usage = {"prompt_tokens": tokens, "completion_tokens": 90, "total_tokens": tokens + 90}
        choices = [{"index": 0, "finish_reason": "stop", "message": message}]
        counts["calls"] += 1
        await asyncio.sleep(answer_at - asyncio.get_running_loop().time())
        return web.json_response(
            {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": choices, "usage": usage}
        )

    async def take_counts(request):
        taken = counts | {"first": min(asked_at), "last": max(asked_at) + ANSWER_SECONDS}
        asked_at.clear()
        counts.update(pages=0, calls=0)
        return web.json_response(taken)

    app = web.Application(client_max_size=2**24)
    app.add_routes(
        [web.get("/page/{number}", page), web.post("/v1/chat/completions", model), web.get("/counts", take_counts)]
    )
    return app


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0), backlog=512)
    app = application(Path(sys.argv[1]))
    print(listener.getsockname()[1], flush=True)
    web.run_app(app, sock=listener, print=None, access_log=None)
