"""The five queue folders on disk, and which of their files belong to which item."""

import os
import re
from collections.abc import Collection
from itertools import count
from pathlib import Path

from engine.base.files import is_clutter, write_atomically

FOLDERS = ("pending", "approved", "rejected", "attention", "done")
ARCHIVES = ("rejected", "done")
_ID = re.compile(r"[a-z]+_\d{8}_\d{3,}")


def is_queue_file(name: str) -> bool:
    return name.lower().endswith((".md", ".md.txt")) and not is_clutter(name)


class Folders:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._paths = {folder: str(root / folder) for folder in FOLDERS}
        self._renamed: dict[str, set[Path]] = {}
        self._marks: dict[str, tuple[int, int, int]] = {}
        self._listed_at: dict[str, int] = {}

    def create(self) -> None:
        for folder in FOLDERS:
            (self.root / folder).mkdir(parents=True, exist_ok=True)

    def files_of(self, item_id: str) -> list[Path]:
        own = [f"{folder}/{item_id}.md" for folder in self._paths.values()]
        return [Path(path) for path in (*own, *self._renamed.get(item_id, ())) if os.path.isfile(path)]  # noqa: PTH113

    def owner(self, folder: str, name: str) -> str | None:
        """The id in a file's name, as in a copy's, or else in its front matter."""
        found = _ID.search(name)
        if found and name == f"{found[0]}.md":
            return found[0]
        path = self.root / folder / name
        if not found and path.is_file():
            with path.open("rb") as file:
                start = file.read(400).replace(b"\0", b"").decode("latin-1")
            found = re.search(rf"(?<=id: ){_ID.pattern}", start)
        if found:
            self._renamed.setdefault(found[0], set()).add(path)
        return found[0] if found else None

    def listing(self, folder: str) -> tuple[Collection[str], list[str]] | None:
        """The ids in a folder, and the names that have none or are copies. None for an archive that is unchanged."""
        changed_at = (self.root / folder).stat().st_mtime_ns
        if folder in ARCHIVES and self._listed_at.get(folder) == changed_at:
            return None
        self._listed_at[folder] = changed_at
        ids, others = set(), []
        for name in os.listdir(self._paths[folder]):  # noqa: PTH208 (Path objects cost a second for 100,000 files)
            if name.endswith(".md") and _ID.fullmatch(name, 0, len(name) - 3):
                ids.add(name[:-3])
            elif is_queue_file(name):
                others.append(name)
        return ids, others

    def was_touched(self, folder: str, item_id: str) -> bool:
        """Whether a file may have changed since this was last asked."""
        path = f"{self._paths[folder]}/{item_id}.md"
        try:
            status = os.stat(path)  # noqa: PTH116
        except FileNotFoundError:
            return True
        mark = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        before, self._marks[path] = self._marks.get(path), mark
        return before != mark

    def put(self, item_id: str, old: Path | None, folder: str | None, content: bytes | None) -> None:
        """Move an item's file to `folder`, or with None remove it, and give it new content if there is any."""
        path = self.root / folder / f"{item_id}.md" if folder else None
        # Renaming first means that a crash never leaves one id in two folders.
        if old and path and old != path:
            path.parent.mkdir(parents=True, exist_ok=True)
            old.rename(path)
        elif old and not path:
            old.unlink()
        if path and content:
            write_atomically(path, content)

    def set_aside(self, item_id: str, content: bytes, why: str) -> Path:
        """Keep what a person wrote but the engine cannot take, under a name that is no queue file's."""
        names = (self.root / "attention" / f"{item_id}.kept{f'-{n}' if n > 1 else ''}.txt" for n in count(1))
        path = next(name for name in names if not name.exists())
        encoding = "utf-16-le" if content.startswith(b"\xff\xfe") else "utf-8"
        write_atomically(
            path, content + f"\n\n=====\n{why}\nThis copy is for you; delete it when you like.\n".encode(encoding)
        )
        return path
