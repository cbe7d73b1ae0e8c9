"""The search index takes changes in batches. A search must find them all the same, and must not wait for a writer."""

import sqlite3
from contextlib import closing

from engine.core.lifecycle import update
from engine.store.listing import Filter, Listing
from tests.support.shop import shop


def found(ctx, words):
    return [row.headline for row in Listing(ctx.store.db, ctx.playbook.name).rows(Filter(words=words), 10)]


def first_item(ctx):
    return next(ctx.store.items.find(ctx.playbook.name))


def test_a_change_that_no_runner_has_indexed_is_found(ws):
    shop(ws, 2).run()
    with ws.open() as ctx:
        update(ctx, first_item(ctx), data={"text": "Ein Teufelspakt"})
        assert (found(ctx, "teufelspakt"), found(ctx, "Laden")) == (["Faust"], ["Woyzeck"])

        update(ctx, first_item(ctx), source={"title": "Urfaust"})
        assert found(ctx, "teufelspakt") == found(ctx, "urfaust") == ["Urfaust"]

        update(ctx, first_item(ctx), data={"text": None})
        assert found(ctx, "teufelspakt") == []


def test_while_another_process_writes_a_search_finds_what_is_indexed(ws):
    shop(ws).run()
    with ws.open() as ctx, closing(sqlite3.connect(ws.storage / "engine.db", isolation_level=None)) as other:
        update(ctx, first_item(ctx), data={"text": "Ein Teufelspakt"})
        other.execute("BEGIN IMMEDIATE")
        assert (found(ctx, "Laden"), found(ctx, "teufelspakt")) == (["Faust"], [])
        other.rollback()
        assert found(ctx, "teufelspakt") == ["Faust"]
