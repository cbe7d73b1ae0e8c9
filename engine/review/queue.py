"""Keeps the queue folders and the database in step: a person's moves and edits in, the items' states out."""

import logging
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from engine.base.errors import BadInput
from engine.base.files import MB, digest, shown
from engine.context import Context
from engine.kinds import Item
from engine.review import decisions, queuefile
from engine.review.folders import ARCHIVES, FOLDERS, Folders, is_queue_file
from engine.review.moves import move
from engine.review.queuefile import BY_FILE, Reading, folder_for
from engine.store.item import AT_ONCE, SENDING, WAYS_OUT

log = logging.getLogger(__name__)
MAX_FILE_BYTES = 5 * MB


class _File(NamedTuple):
    path: Path
    folder: str
    content: bytes

    @classmethod
    def at(cls, path: Path) -> "_File":
        with path.open("rb") as file:
            return cls(path, path.parent.name, file.read(MAX_FILE_BYTES))


class Queue:
    """Any process may use it: the database's write lock keeps two from working on one file."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        """Replaced on a reload."""
        self.folders = Folders(ctx.storage / "queue" / ctx.playbook.name)
        self.blocked: set[str] = set()
        """The items that were stopped here because of their files."""
        self._said: set[str] = set()

    def scan(self) -> None:
        """Look at every file that may have changed, and write those that are missing or out of date."""
        self.folders.create()
        files, playbook = self.ctx.store.queue_files, self.ctx.playbook
        suspects = set(files.outdated(playbook.name, playbook.pipelines))
        for folder in FOLDERS:
            if listing := self.folders.listing(folder):
                ids, others = listing
                recorded = files.ids_in(playbook.name, folder)
                suspects |= set(ids).symmetric_difference(recorded) | self._owners(folder, others)
                if folder not in ARCHIVES:
                    suspects |= {item_id for item_id in ids if self.folders.was_touched(folder, item_id)}
        for item_id in sorted(suspects | set(files.held(playbook.name))):
            self.sync(item_id)

    def notice(self, paths: Iterable[Path]) -> None:
        """Look at the items whose files these are."""
        self.folders.create()
        named = [path for path in paths if path.parent.name in FOLDERS and is_queue_file(path.name)]
        for item_id in sorted({owner for path in named for owner in self._owners(path.parent.name, [path.name])}):
            self.sync(item_id)

    def sync(self, item_id: str) -> Item | None:
        """Take in what a person did to the item's file, then have the file show the item."""
        try:
            item = self.absorb(item_id)
            if item and item.pipeline in self.ctx.playbook.pipelines:
                self.write(item)
        except FileNotFoundError:
            return self.ctx.store.items.get(item_id)  # Moved this very moment; the next look finds it.
        return item

    def decide(self, item_id: str, decision: Callable[[Item], Item]) -> Item:
        """Take a decision that came through another door, on the item as its file now has it. Raises BadInput."""
        self.scan()
        item = self.sync(item_id)
        if item is None:
            raise BadInput(f"The playbook has no item {item_id}. `engine list` shows the ids.")
        if item.pipeline not in self.ctx.playbook.pipelines:
            raise BadInput(f"{item_id} belongs to the pipeline '{item.pipeline}', which the playbook no longer has.")
        if "held" in item.notes:
            raise BadInput(item.notes["held"])
        with self.ctx.store.transaction():
            item = decision(self.ctx.store.items.get(item_id) or item)
        return self.sync(item_id) or item

    def problems(self, item: Item) -> list[str]:
        """What stands in the item's file and could not be taken."""
        return [
            problem for path in self.folders.files_of(item.id) for problem in self._read(item, _File.at(path)).problems
        ]

    def absorb(self, item_id: str) -> Item | None:
        """Store a changed file as a revision, and act on a moved one. None if the playbook has no such item."""
        with self.ctx.store.transaction():
            item = self.ctx.store.items.get(item_id)
            paths = self.folders.files_of(item_id)
            if item is None or item.playbook != self.ctx.playbook.name:
                for path in paths:
                    self._say(f"{shown(path)} belongs to no item of this playbook, and is left alone.")
                return None
            if item.pipeline not in self.ctx.playbook.pipelines or item.status in SENDING:
                return item
            if item.went_out and item.finished:
                return self._refuse_copies(item, paths)
            item = self._hold(item, paths)
            return self._take(item, _File.at(paths[0])) if len(paths) == 1 else item

    def write(self, item: Item, *, even_in_work: bool = False) -> None:
        """Have the item's file show it, in the right folder. A file with unread changes is never overwritten."""
        if (item.in_work and not even_in_work) or "held" in item.notes:
            return
        store, folder = self.ctx.store, folder_for(item)
        with store.transaction():
            paths, seen = self.folders.files_of(item.id), store.queue_files.get(item.id)
            if len(paths) > 1 or store.items.version(item.id) != item.version:
                return
            file = _File.at(paths[0]) if paths else None
            if seen and seen.version == item.version and (file.folder if file else None) == folder:
                return
            reading = self._read(item, file) if file else Reading()
            if file and (reading.changes or reading.problems):
                self.folders.set_aside(item.id, file.content, " ".join(reading.problems) or "This edit came too late.")
            content = queuefile.render(self.ctx, item).encode() if folder else None
            self.folders.put(
                item.id, file.path if file else None, folder, None if file and content == file.content else content
            )
            store.queue_files.set(item, folder, digest(content) if content else None, item.version)

    def _read(self, item: Item, file: _File) -> Reading:
        seen = self.ctx.store.queue_files.get(item.id)
        if seen and seen.digest == digest(file.content) and seen.folder == file.folder:
            return Reading()
        return queuefile.read(self.ctx, item, file.content, f"{file.folder}/{file.path.name}")

    def _take(self, item: Item, file: _File) -> Item:
        seen = self.ctx.store.queue_files.get(item.id)
        unchanged = bool(seen and seen.digest == digest(file.content))
        # A file that lies where the engine left it, or was about to put it before a crash, is no decision.
        moved = file.folder not in (seen and seen.folder, folder_for(item))
        if unchanged and not moved:
            return item
        reading = self._read(item, file)
        before, up_to_date = item, bool(seen and seen.version == item.version)
        problems = reading.problems
        if problems and not item.touched:
            item = move(self.ctx, item, None, None, touched=True)
        if reading.changes and not unchanged:
            item, refused = decisions.edit(self.ctx, item, reading.changes, BY_FILE)
            problems = [*problems, *refused]
        edited = item.revision != before.revision
        try:
            item = self._decide(item, file, reading, problems, moved=moved, edited=edited, since=seen and seen.at)
        except BadInput as refusal:
            self._warn(item, "refused", str(refusal))
        # A file that is being edited is left as the person has it, and one with problems counts as unread.
        left_alone = up_to_date and not moved and folder_for(item) == file.folder and item.status == before.status
        fingerprint = None if problems else digest(file.content)
        self.ctx.store.queue_files.set(
            item, file.folder, fingerprint, item.version if left_alone and not reading.outdated else -1
        )
        return item

    def _decide(
        self,
        item: Item,
        file: _File,
        reading: Reading,
        problems: list[str],
        *,
        moved: bool,
        edited: bool,
        since: datetime | None,
    ) -> Item:
        ctx, approved = self.ctx, folder_for(item) == "approved"
        if moved and file.folder == "rejected" and not reading.outdated:
            return decisions.reject(ctx, item, BY_FILE, not_sent=reading.not_sent)
        if moved and file.folder == "done" and item.status == decisions.UNCLEAR:
            return decisions.went_out(ctx, item, BY_FILE)
        if problems and (moved or approved) and not item.went_out:
            return self._block(item, f"{' '.join(problems)} Your file is kept beside this one.")
        if problems:
            self._say(f"{item.id}: {' '.join(problems)}")
            return item
        pipeline = ctx.playbook.pipelines[item.pipeline]
        rewriting = pipeline.writer and pipeline.position(item.step) <= pipeline.position(pipeline.writer.id)
        if edited and not item.went_out and (reading.outdated or (rewriting and item.status not in WAYS_OUT)):
            return self._block(
                item, "The item changed while you edited it. Your edit is kept: check that it still holds."
            )
        if moved and reading.outdated and not approved:
            raise BadInput(
                f"{item.id} has changed since that file was written, so the move does not count. Read it again."
            )
        if moved and file.folder == "approved":
            return decisions.approve(ctx, item, BY_FILE, at=self._moved_at(file, since), not_sent=reading.not_sent)
        if (moved and file.folder == "pending") or (approved and (moved or edited)):
            return decisions.reopen(ctx, item, BY_FILE, not_sent=reading.not_sent)
        if moved:
            raise BadInput(f"Moving {item.id} to {file.folder}/ decides nothing. Move it to approved/ or rejected/.")
        return item

    def _moved_at(self, file: _File, since: datetime | None) -> datetime | None:
        """A move made while the engine was off still has the slots that came after it."""
        changed = datetime.fromtimestamp(file.path.stat().st_ctime, UTC)
        return changed if since and since <= changed <= self.ctx.now() else None

    def _block(self, item: Item, reason: str) -> Item:
        log.warning("%s is blocked: %s", item.id, reason)
        self.blocked.add(item.id)
        return move(
            self.ctx, item, "stop:blocked", "blocked", reason=reason, notes={"approvals": None}, approved_revision=None
        )

    def _hold(self, item: Item, paths: list[Path]) -> Item:
        names = " and ".join(f"{path.parent.name}/{path.name}" for path in paths)
        held = f"It has more than one file: {names}. Delete all but one." if len(paths) > 1 else None
        if held == item.notes.get("held"):
            return item
        if held:
            log.warning("%s is held. %s", item.id, held)
        due_at = None if held or item.status in WAYS_OUT else AT_ONCE
        return move(
            self.ctx,
            item,
            None,
            "held" if held else "released",
            notes={"held": held},
            details={"files": names},
            due_at=due_at,
        )

    def _refuse_copies(self, item: Item, paths: list[Path]) -> Item:
        seen = self.ctx.store.queue_files.get(item.id)
        for file in map(_File.at, paths):
            at_home = file.folder in (folder_for(item), seen and seen.folder) and file.path.stem == item.id
            if not at_home or (len(paths) > 1 and file.folder != folder_for(item)):
                why = f"{file.folder}/{file.path.name} is refused: it is {item.status}, and nothing goes out twice."
                self.folders.set_aside(item.id, file.content, why)
                file.path.unlink()
                self._warn(item, "refused", why)
        return item

    def _owners(self, folder: str, names: Iterable[str]) -> set[str]:
        owners = {name: self.folders.owner(folder, name) for name in names}
        for path in (self.folders.root / folder / name for name, owner in owners.items() if not owner):
            if path.exists():
                self._say(f"{shown(path)} names no item, and is left alone. New posts come from a playbook's source.")
        return set(filter(None, owners.values()))

    def _warn(self, item: Item, event: str, message: str) -> None:
        log.warning("%s", message)
        self.ctx.store.events.add(event, item, level="warning", status_before=item.status, reason=message)

    def _say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            log.warning("%s", message)
