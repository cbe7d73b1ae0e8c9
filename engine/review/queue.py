"""Keeps the queue folders and the database in step: it imports moves and edits, and writes the items' files."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal

from engine.base.errors import BadInput
from engine.base.files import digest, display_path
from engine.core.context import Context
from engine.core.item import SENDING
from engine.core.messages import Message
from engine.kinds import Item
from engine.review import queue_file
from engine.review.debounce import Debouncer
from engine.review.file_actions import FileActions, note_for_kept_file
from engine.review.folders import ARCHIVES, FOLDERS, File, Folders, is_queue_file
from engine.review.queue_file import folder_for

Patience = Literal["none", "unfinished_files", "approvals"]
"""Which changes a queue reads only once they have been quiet: none, files that lack their last line break, or those
and also every change in approved/ and every missing file."""
_FILES_AT_ONCE = 25


def has_unread_change(ctx: Context, item: Item) -> bool:
    """Return True if the item's file is not as the engine last wrote or read it."""
    seen = ctx.store.queue_files.get(item.id)
    try:
        files = _folders_of(ctx).files_of(item.id)
    except PermissionError:
        return True
    if not files:
        return seen is not None and seen.folder == "approved" and not _folders_of(ctx).missing()
    return not seen or [(file.folder, file.digest) for file in files] != [(seen.folder, seen.digest)]


def _folders_of(ctx: Context) -> Folders:
    """A run shares one instance, which remembers the files that a person has renamed."""
    storage, name = ctx.storage, ctx.playbook.name
    return ctx.services.shared((Folders, storage, name), lambda: Folders(storage / "queue" / name))


class Queue:
    """Any process may use it: the database's write lock keeps two from working on one file."""

    def __init__(self, ctx: Context, patience: Patience = "none") -> None:
        self.ctx = ctx
        """The runner replaces it when the playbook is reloaded."""
        self.folders = _folders_of(ctx)
        self.blocked: set[str] = set()
        """The items that were stopped outside a step, because of their files or records."""
        self.changing = Debouncer()
        """The items whose files are left unread until they have stopped changing."""
        self._patience = patience
        self._locked: set[str] = set()
        """The items whose file could not be read or written, because another program has it open."""
        self._done: list[Item] = []
        """The finished items whose first file is still to be written."""
        self._scanned_at: tuple[int, int] | None = None
        self._actions = FileActions(self.folders, self.blocked)

    def create_folders(self) -> None:
        """A folder that has vanished as a whole is no decision about its files: it is rebuilt as it was."""
        for folder in self.folders.missing():
            self.ctx.store.queue_files.forget_folder(self.ctx.playbook.name, folder)
            self.folders.create(folder)

    def sync_quiet_files(self) -> None:
        """Look again at the items whose files may have stopped changing by now."""
        for item_id in self.changing.due():
            self.sync(item_id)

    async def import_when_quiet(self, item_id: str) -> Item | None:
        """Like `import_file_changes`, but wait until the item's files have stopped changing."""
        item = self._without_file(item_id) or self.import_file_changes(item_id)
        while item_id in self.changing:
            await asyncio.sleep(self.changing.remaining(item_id))
            item = self.import_file_changes(item_id)
        return item

    def _without_file(self, item_id: str) -> Item | None:
        """Return the item if it has never had a file, as a new one has not. There is then nothing to import."""
        item = self.ctx.store.items.get(item_id) if self._has_had_no_file(item_id) else None
        return item if item and item.playbook == self.ctx.playbook.name and not item.review.held else None

    def _has_had_no_file(self, item_id: str) -> bool:
        is_known = item_id in self.changing or self.ctx.store.queue_files.get(item_id)
        return not is_known and not self.folders.paths_of(item_id)

    def write_after_steps(self, item: Item) -> Item | None:
        """Like `sync`, but quicker for an item's first file. That of a finished item is left to `write_done_files`."""
        folder = None if self.ctx.store.queue_files.get(item.id) else folder_for(item)
        if folder == "done":
            self._done.append(item)
            return item
        if folder and not item.in_work:
            with self.ctx.store.transaction():
                self.create_folders()
                if self._write_first_file(item, folder):
                    return item
        return self.sync(item.id)

    def write_done_files(self) -> None:
        """Write the files that were left for later, with one transaction for many. After a crash, `scan` does so."""
        others = []
        while self._done:
            batch, self._done = self._done[:_FILES_AT_ONCE], self._done[_FILES_AT_ONCE:]
            with self.ctx.store.transaction():
                self.create_folders()
                others += [item.id for item in batch if not self._write_first_file(item, "done")]
        for item_id in others:
            self.sync(item_id)

    def _write_first_file(self, item: Item, folder: str) -> bool:
        """Return False if anything has happened to the item or its files meanwhile, which `sync` has to look into."""
        store = self.ctx.store
        is_unchanged = item.pipeline in self.ctx.playbook.pipelines and store.items.version(item.id) == item.version
        if not is_unchanged or item.review.held or not self._has_had_no_file(item.id):
            return False
        try:
            self._put(item, None, folder)
        except (FileNotFoundError, PermissionError):
            return False
        return True

    def scan(self) -> None:
        """Look at every file that may have changed, and write those that are missing or out of date."""
        self.create_folders()
        files, playbook = self.ctx.store.queue_files, self.ctx.playbook
        before, self._scanned_at = self._scanned_at, self.ctx.store.db.changes()
        to_sync = {*files.held(playbook.name), *self._locked}
        if before != self._scanned_at:  # This reads every item, which an idle engine has no need to.
            to_sync.update(files.outdated(playbook.name, playbook.pipelines))
        for folder in FOLDERS:
            if listing := self.folders.listing(folder):
                ids, others = listing
                to_sync |= ids ^ files.ids_in(playbook.name, folder) | self._owners(folder, others)
                to_sync |= self._maybe_edited(folder, ids, first=before is None)
        for item_id in sorted(to_sync):
            self.sync(item_id)

    def sync_paths(self, paths: Iterable[Path]) -> None:
        """Look at the items whose files these are."""
        self.create_folders()
        named = [path for path in paths if path.parent.name in FOLDERS and is_queue_file(path.name)]
        for item_id in sorted({owner for path in named for owner in self._owners(path.parent.name, [path.name])}):
            self.sync(item_id)

    def sync(self, item_id: str) -> Item | None:
        """Import what a person did to the item's file, and then bring the file up to date."""
        item = self.import_file_changes(item_id)
        if item and item.pipeline in self.ctx.playbook.pipelines:
            self.write(item)
        return item

    def decide(self, item_id: str, decision: Callable[[Item], Item]) -> Item:
        """Take a decision from the command line or the admin, on the item as its file now has it. Raises BadInput."""
        item = self.import_file_changes(item_id, at_once=True)
        if item is None:
            raise BadInput(
                Message("queue.unknown_item", "The playbook has no item {id}. `engine list` shows the ids.", id=item_id)
            )
        if item.pipeline not in self.ctx.playbook.pipelines:
            raise BadInput(
                Message(
                    "queue.pipeline_gone",
                    "{id} belongs to the pipeline '{pipeline}', which the playbook no longer has.",
                    id=item_id,
                    pipeline=item.pipeline,
                )
            )
        if item.review.held:
            raise BadInput(item.review.held)
        with self.ctx.store.transaction():
            item = decision(self.ctx.store.items.get(item_id) or item)
        return self.sync(item_id) or item

    def take_over_files(self, item: Item) -> None:
        """Move an item's files here from the queue of the playbook that it has belonged to."""
        self.create_folders()
        Folders(self.folders.root.with_name(item.playbook)).hand_over(item.id, self.folders)
        self.ctx.store.queue_files.hand_over(item.id, self.ctx.playbook.name)

    def problems(self, item: Item) -> list[str]:
        """Return what is wrong with the edits in the item's file that could not be taken."""
        seen = self.ctx.store.queue_files.get(item.id)
        return [seen.problem] if seen and seen.problem else []

    def import_file_changes(self, item_id: str, *, at_once: bool = False) -> Item | None:
        """Store a changed file as a revision, and act on a moved one. Returns None for an unknown item."""
        ctx = self.ctx
        with ctx.store.transaction():
            item = ctx.store.items.get(item_id)
            try:
                files = self.folders.files_of(item_id)
                for file in files:
                    if file.folder == "done" and not (item and item.went_out):
                        ctx.store.recovery.notice_sent_file(item_id, file.path)
                if item is None or item.playbook != ctx.playbook.name:
                    for file in files:
                        self._actions.log_once(
                            Message(
                                "queue.foreign_file",
                                "{path} belongs to no item of this playbook. Delete it if you do not need it.",
                                path=display_path(file.path),
                            )
                        )
                    return None
                if not item.went_out and ctx.store.recovery.awaits_settling(item):
                    return item  # Its file knows more than the database, and stays in done/.
                if item.pipeline in ctx.playbook.pipelines and item.status not in SENDING:
                    if not files and item.is_approved:
                        self.create_folders()
                    if not at_once and self._may_still_change(item, files):
                        return item
                    item = self._actions.apply(ctx, item, files)
            except PermissionError as error:
                self._locked.add(item_id)
                if item and item.playbook == ctx.playbook.name and item.pipeline in ctx.playbook.pipelines:
                    item = self._actions.hold_for_locked_file(ctx, item, Path(error.filename or item_id).name)
            self.changing.forget(item_id)
            return item

    def _may_still_change(self, item: Item, files: Sequence[File]) -> bool:
        seen = self.ctx.store.queue_files.get(item.id)
        unread = [file for file in files if not seen or (seen.folder, seen.digest) != (file.folder, file.digest)]
        is_unfinished = any(not file.content.rstrip(b"\0").endswith(b"\n") for file in unread)
        is_missing = not files and seen is not None and seen.folder is not None
        # A file that was only moved is whole, and unlike a post, a profile can be taken back if an edit follows.
        harmless = seen.digest if seen and not self.ctx.playbook.pipelines[item.pipeline].outward else None
        concerns_approval = is_missing or any(file.folder == "approved" and file.digest != harmless for file in unread)
        waits = {"none": False, "unfinished_files": is_unfinished, "approvals": is_unfinished or concerns_approval}
        state = tuple((file.name, file.digest) for file in files)
        return waits[self._patience] and not self.changing.is_quiet(item.id, state)

    def write(self, item: Item, *, even_in_work: bool = False) -> None:
        """Have the item's file show it, in the right folder. A file with unread changes is left alone."""
        if (item.in_work and not even_in_work) or item.review.held or item.id in self.changing:
            return
        try:
            with self.ctx.store.transaction():
                self._write(item)
            self._locked.discard(item.id)
        except FileNotFoundError:
            pass  # It was moved this very moment, and the next look finds it.
        except PermissionError as error:
            # On Windows a file cannot be renamed or replaced while a program has it open.
            self._locked.add(item.id)
            self._actions.log_once(
                Message(
                    "queue.file_open",
                    "The file of {id} cannot be updated until it is closed: {error}.",
                    id=item.id,
                    error=error.strerror,
                )
            )

    def _write(self, item: Item) -> None:
        store, folder = self.ctx.store, folder_for(item)
        if folder:
            self.create_folders()
        files, seen = self.folders.files_of(item.id), store.queue_files.get(item.id)
        file = files[0] if files else None
        unread = file and not (seen and (seen.folder, seen.digest) == (file.folder, file.digest))
        removed = not file and seen and seen.folder == folder == "approved"
        if unread or removed or len(files) > 1 or store.items.version(item.id) != item.version:
            return
        if seen and seen.version == item.version and (file.folder if file else None) == folder:
            return
        if file and seen and seen.problem and item.id not in self._locked:
            self.folders.set_aside(item.id, file.content, note_for_kept_file(self.ctx, seen.problem))
        self._put(item, file, folder)

    def _put(self, item: Item, file: File | None, folder: str | None) -> None:
        content = queue_file.render(self.ctx, item).encode() if folder else b""
        mark = self.folders.put(item.id, file, folder, content)
        self.ctx.store.queue_files.set(item, folder, digest(content), mark, item.version)

    def _maybe_edited(self, folder: str, ids: set[str], *, first: bool) -> set[str]:
        """Return the ids of files that may have been edited in place. Of the archives, only unsent items are looked at,
        and only at the start.
        """
        if folder in ARCHIVES:
            unsent = [pipeline for pipeline in self.ctx.playbook.pipelines.values() if not pipeline.outward]
            prefixes = tuple(pipeline.flow.id_prefix for pipeline in unsent if first)
            ids = {item_id for item_id in ids if item_id.startswith(prefixes)} if prefixes else set()
        marks = self.ctx.store.queue_files.marks_in(self.ctx.playbook.name, folder) if ids else {}
        return {item_id for item_id in ids if self.folders.mark(folder, item_id) != marks.get(item_id)}

    def _owners(self, folder: str, names: Iterable[str]) -> set[str]:
        owners = {name: self.folders.owner(folder, name) for name in names}
        for path in (self.folders.root / folder / name for name, owner in owners.items() if not owner):
            if path.exists():
                self._actions.log_once(
                    Message(
                        "queue.stray_file",
                        "{path} names no item, and is left alone. A new post goes into new/.",
                        path=display_path(path),
                    )
                )
        return set(filter(None, owners.values()))
