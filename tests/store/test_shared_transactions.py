"""Tasks share commits. None may go on before its own writes are stored, or lose them through another's fault."""

import asyncio
import resource
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from engine.base.clock import Clock
from engine.core.runner.loop import Runner
from engine.store import Store
from tests.support.shop import TITLES, automatic, shop


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path, Clock())) as opened:
        yield opened


@pytest.fixture
def stored(store, tmp_path):
    """Returns the names that another process would find."""
    with closing(sqlite3.connect(tmp_path / "engine.db")) as other:
        yield lambda: [name for (name,) in other.execute("SELECT event FROM events ORDER BY log_id")]


def statements_of(store):
    statements = []
    store.db.connection.set_trace_callback(statements.append)
    return statements


def together(*tasks):
    async def run():
        return await asyncio.gather(*tasks, return_exceptions=True)

    return asyncio.run(run())


async def write(store, name, *, then=None):
    async with store.shared_transaction():
        store.events.add(name)
        if then:
            then()


async def call(function):
    return function()


def test_tasks_go_on_once_their_common_commit_is_done(store, stored, monkeypatch):
    monkeypatch.setattr("engine.store.transactions._LONGEST_SHARED_SECONDS", 60)
    statements = statements_of(store)

    async def write_and_look(name):
        await write(store, name)
        return stored()

    assert together(*map(write_and_look, "abc")) == [["a", "b", "c"]] * 3
    assert statements.count("COMMIT") == 1


@pytest.mark.parametrize("faulty", "abc")
def test_a_block_that_raises_is_rolled_back_alone(store, stored, faulty):
    results = together(*(write(store, name, then=(lambda: 1 / 0) if name == faulty else None) for name in "abc"))

    assert [isinstance(result, ZeroDivisionError) for result in results] == [name == faulty for name in "abc"]
    assert stored() == [name for name in "abc" if name != faulty]
    assert store.db.transactions.lost_groups == 0


def test_an_ordinary_transaction_is_stored_when_its_block_ends(store, stored):
    def write_at_once():
        with store.transaction():
            store.events.add("b")
        return stored()

    assert together(write(store, "a"), call(write_at_once)) == [None, ["a", "b"]]


def test_a_durable_transaction_does_not_join_one_that_is_not(store):
    def level():
        with store.transaction(durable=True):
            return store.db.value("PRAGMA synchronous")

    full = 2
    assert together(write(store, "a"), call(level))[1] == full


def test_a_commit_that_fails_is_an_error_for_every_task(store, stored, monkeypatch):
    monkeypatch.setattr("engine.store.transactions._LONGEST_SHARED_SECONDS", 60)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))

    try:
        results = together(write(store, "a"), write(store, "b", then=fill_the_disk))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    assert [type(result) for result in results] == [sqlite3.OperationalError] * 2
    assert store.db.transactions.lost_groups == 1
    assert together(write(store, "c")) == [None] and stored() == ["c"]


def test_a_cancelled_task_keeps_what_it_wrote(store, stored):
    async def cancel_while_it_waits():
        task = asyncio.create_task(write(store, "a"))
        await asyncio.sleep(0)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)

    asyncio.run(cancel_while_it_waits())
    assert stored() == ["a"]


def test_the_log_file_never_gets_ahead_of_the_database(store, stored):
    def export():
        store.events.export()
        return [event["event"] for event in store.events.logged()], stored()

    assert together(write(store, "a"), call(export))[1] == (["a"], ["a"])


def test_each_post_is_in_the_ledger_durably_before_it_goes_out_and_no_later_one_is(ws):
    shop(ws, len(TITLES), steps=automatic())
    commits, level, has_delivery = [], "NORMAL", False

    def follow(statement):
        nonlocal level, has_delivery
        if statement.startswith("PRAGMA synchronous"):
            level = statement.split()[-1]
        elif statement.startswith("INSERT INTO deliveries"):
            has_delivery = True
        elif statement == "COMMIT" and has_delivery:
            commits.append((level, len(list(ws.storage.glob("published/*/*.md")))))
            has_delivery = False

    with ws.open() as ctx:
        ctx.store.db.connection.set_trace_callback(follow)
        asyncio.run(Runner(ctx, once=True).run())

    assert commits == [("FULL", posts_out) for posts_out in range(len(TITLES))]
    assert ws.published() == [f"Neu im Laden: {title}" for title in TITLES]


def test_two_connections_of_one_thread_do_not_wait_for_each_other(store, stored, tmp_path):
    async def open_another_and_write():
        with closing(Store(tmp_path, Clock())) as other:
            other.events.add("b")
            await asyncio.gather(write(store, "c"), write(other, "d"), call(lambda: other.events.add("e")))

    assert together(write(store, "a"), open_another_and_write()) == [None, None]
    assert stored() == ["a", "b", "c", "d", "e"]


def test_a_profile_that_is_stopped_while_it_waits_for_its_commit_has_its_next_refresh(campus):
    ws = campus.playbook("title: {select: h1}")

    with ws.open() as ctx:
        runner = Runner(ctx, once=True)

        def stop_at_approval(statement):
            if statement.startswith("INSERT INTO events") and "'approved'" in statement:
                runner.stop()
                asyncio.current_task().cancel()

        ctx.store.db.connection.set_trace_callback(stop_at_approval)
        asyncio.run(runner.run())
        (item,) = ctx.store.items.find(ws.name)

    assert (item.status, item.due_at) == ("approved", ws.clock.now() + timedelta(days=30))
