"""Counts over all items of a playbook, for `status`."""

from typing import Any

from engine.store.database import Database


def counts(db: Database, playbook: str) -> dict[str, dict[str, int]]:
    """How many items each pipeline has in each status."""
    sql = "SELECT pipeline, status, count(*) FROM items WHERE playbook = ? GROUP BY pipeline, finished, status"
    found: dict[str, dict[str, int]] = {}
    for pipeline, status, count in db.execute(sql, [playbook]):
        statuses = found.setdefault(pipeline, {})
        statuses[status] = statuses.get(status, 0) + count
    return found


def waiting(db: Database, playbook: str) -> list[dict[str, Any]]:
    """The unfinished and the held items, in groups that wait for the same thing, each with one item's id and reason."""
    sql = """SELECT pipeline, platform, status, waits_for, json_extract(notes, '$.held') IS NOT NULL AS held,
                    count(*) AS count, min(id) AS example, coalesce(json_extract(notes, '$.held'), reason) AS reason
             FROM items WHERE seq IN (
                 SELECT seq FROM items WHERE playbook = ?1 AND finished = 0
                 UNION SELECT seq FROM items INDEXED BY items_held
                 WHERE playbook = ?1 AND json_extract(notes, '$.held') IS NOT NULL)
             GROUP BY pipeline, platform, status, waits_for, held"""
    return list(db.rows(sql, [playbook]))
