from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from engine.base.cells import column_name
from engine.base.files import digest
from engine.context import Context
from engine.kinds import Record, Source
from engine.playbook.scope import Scope


class Records(Source):
    """Records that are written in the playbook itself."""

    kind = "records"
    example = "source: {records: [{id: 1, quote: Es irrt der Mensch}]}"

    records: list[dict[str, Any]]
    """The records."""
    key: str = "id"
    """The column that tells the records apart."""
    _folder: Path | None = None

    def load(self, scope: Scope) -> None:
        self._folder = scope.playbook.parent

    async def read(self, ctx: Context) -> Sequence[Record]:
        rows = [{column_name(name): value for name, value in row.items()} for row in self.records]
        return [Record(str(row[self.key]), row) for row in rows]

    def identity(self) -> str:
        return f"records:{','.join(sorted(self.columns() or ()))}"

    def stamp(self, ctx: Context) -> str:
        return digest(self.records)

    def columns(self) -> Collection[str] | None:
        return {column_name(name) for row in self.records for name in row} or None

    def base(self) -> Path | None:
        return self._folder
