"""The record of every request to a model, which is also the store of its answers."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from engine.base.clock import stamp
from engine.base.secrets import redact
from engine.store.caller import Caller
from engine.store.database import Database, to_json


@dataclass(frozen=True)
class Call:
    question: str
    """A fingerprint of what was asked, of which model. It is the same for every attempt."""
    endpoint: str
    """A fingerprint of the address, which may hold a secret."""
    model: str
    prompt_name: str | None
    prompt_version: str | None
    prompt_hash: str | None
    request: Mapping[str, Any]
    reply: str | None
    error: str | None
    input_tokens: int
    output_tokens: int
    cost: float | None
    seconds: float


class Calls:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, caller: Caller, call: Call) -> None:
        cleaned = {"request": redact(to_json(call.request)), "error": call.error and redact(call.error)}
        self._db.insert("calls", {"at": stamp(self._db.clock.now())} | vars(caller) | vars(call) | cleaned)

    def reply(self, caller: Caller, question: str) -> str | None:
        """The usable reply that this item got to this question, in this generation."""
        sql = """SELECT reply FROM calls WHERE item_id = ? AND question = ? AND generation = ? AND error IS NULL
                 ORDER BY id DESC LIMIT 1"""
        found: str | None = self._db.value(sql, [caller.item_id, question, caller.generation])
        return found

    def of(self, item_id: str) -> list[dict[str, Any]]:
        """An item's calls as plain data, oldest first: `at`, `step`, `generation`, and what a Call has."""
        sql = """SELECT at, playbook, item_id, step, generation, model, prompt_name, prompt_version, prompt_hash,
                 request, reply, error, input_tokens, output_tokens, cost, seconds
                 FROM calls WHERE item_id = ? ORDER BY id"""
        return [row | {"request": json.loads(row["request"])} for row in self._db.rows(sql, [item_id])]

    def usage(self, playbook: str, since: datetime | None = None) -> list[dict[str, Any]]:
        """Totals for each model and prompt. `cost` is None where no call had prices."""
        sql = """SELECT model, prompt_name, prompt_version, prompt_hash, count(*) AS calls, count(error) AS errors,
                 sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens, sum(cost) AS cost,
                 total(seconds) AS seconds
                 FROM calls WHERE playbook = ? AND at >= ? GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, min(id)"""
        return list(self._db.rows(sql, [playbook, stamp(since) if since else ""]))

    def tokens(self, endpoint: str, since: datetime) -> int:
        """What all playbooks have used at an endpoint."""
        sql = "SELECT total(input_tokens + output_tokens) FROM calls WHERE endpoint = ? AND at >= ?"
        return int(self._db.value(sql, [endpoint, stamp(since)]))

    def latest(self, endpoint: str) -> datetime | None:
        found = self._db.value("SELECT max(at) FROM calls WHERE endpoint = ?", [endpoint])
        return datetime.fromisoformat(found) if found else None
