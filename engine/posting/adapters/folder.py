from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from engine.base import yamltext
from engine.base.files import display_path, write_atomically
from engine.core.context import Context
from engine.core.messages import Message
from engine.kinds import Adapter, Declined, Draft, OutgoingMessage, Receipt, Rules, SendError
from engine.posting.adapters.file_errors import write_failure
from engine.posting.capabilities import EVERYTHING

_RULES = replace(EVERYTHING, edit=True, delete=True)


@dataclass
class _FileDraft(Draft):
    path: Path
    message: OutgoingMessage

    async def commit(self) -> Receipt:
        message, card = self.message, self.message.card
        names = [self._file_name(one.path, "" if n == 1 else f"-{n}") for n, one in enumerate(message.media, 1)]
        copies = {name: one.path for name, one in zip(names, message.media, strict=True)}
        picture = self._file_name(card.image, "-card") if card and card.image else None
        if card and card.image and picture:
            copies[picture] = card.image
        image = next((name for name, path in copies.items() if path == message.image), None)
        optional = {"url": message.url, "image": image, "alt": message.alt, "target": message.target}
        optional |= {"warning": message.warning}
        front_matter: dict[str, object] = {"id": message.item_id, "action": message.action}
        front_matter |= {name: value for name, value in optional.items() if value}
        if names and names != [image]:
            front_matter["media"] = [
                {"file": name, "alt": one.alt} for name, one in zip(names, message.media, strict=True)
            ]
        if card:
            front_matter["card"] = {"title": card.title, "description": card.description, "image": picture}
        if message.parts > 1:
            front_matter |= {"part": message.part, "parts": message.parts, "first_comment": message.is_first_comment}
        try:
            for name, source in copies.items():
                write_atomically(self.path.with_name(name), source.read_bytes())
            write_atomically(self.path, f"---\n{yamltext.dump(front_matter)}---\n{message.text}\n")
        except OSError as error:
            raise SendError(write_failure(self.path, error)) from None
        return _receipt(self.path)

    def _file_name(self, source: Path, addition: str) -> str:
        return f"{self.path.stem}{addition}{source.suffix}"


def _receipt(path: Path) -> Receipt:
    return Receipt(path.as_uri(), remote_id=path.name)


class Folder(Adapter):
    """Writes each post to storage/published/<platform>/<id>.md, with its media beside it. It needs no account.

    The later parts of a thread are <id>.2.md, <id>.3.md and so on.
    """

    kind = "folder"
    example = "outbox: {adapter: folder}"
    is_local = True

    def actions(self) -> Collection[str]:
        return ("post", "reply", "comment", "like")

    def known_rules(self, action: str) -> Rules:
        return _RULES

    def identity(self) -> str:
        return f"folder:{self.name}"

    @asynccontextmanager
    async def open(self, message: OutgoingMessage, ctx: Context) -> AsyncIterator[Draft]:
        path = self._path(message, ctx)
        try:
            if not path.parent.is_dir():
                path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            failure = Message(
                "adapter.folder.not_created",
                "{folder} cannot be made: {reason}.",
                folder=display_path(path.parent),
                reason=error.strerror,
            )
            raise SendError(failure) from None
        yield _FileDraft(path, message)

    async def settle(self, message: OutgoingMessage, token: Any, ctx: Context) -> Receipt | None:
        path = self._path(message, ctx)
        return _receipt(path) if path.is_file() else None

    async def edit(self, live: Receipt, message: OutgoingMessage, ctx: Context) -> None:
        path = self._live_path(live, ctx)
        if not path.is_file():
            raise Declined(Message("live.file_gone", "{path} is gone.", path=display_path(path)), cause="target_gone")
        await _FileDraft(path, message).commit()

    async def delete(self, live: Receipt, ctx: Context) -> None:
        path = self._live_path(live, ctx)
        media = (*path.parent.glob(f"{path.stem}.*"), *path.parent.glob(f"{path.stem}-*"))
        try:
            for file in (*(one for one in media if one.suffix != ".md"), path):
                file.unlink(missing_ok=True)
        except OSError as error:
            raise SendError(write_failure(path, error)) from None

    def _live_path(self, live: Receipt, ctx: Context) -> Path:
        """Only the end of the address counts, since the workspace may have been moved, or the platform renamed."""
        *_, platform, name = unquote(live.url or "").split("/")
        return ctx.storage / "published" / platform / name

    def _path(self, message: OutgoingMessage, ctx: Context) -> Path:
        name = message.item_id if message.part == 1 else f"{message.item_id}.{message.part}"
        return ctx.storage.joinpath(f"published/{self.name}/{name}.md")
