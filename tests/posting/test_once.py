"""Nothing goes out twice: through crashes, errors, signals, renames and restored files."""

import shutil
import signal
import subprocess
import threading

import pytest

from engine.base.errors import BadInput
from engine.posting import platform_guard
from tests.support.shop import automatic, books, shop
from tests.support.workspace import Workspace, eventually


@pytest.fixture
def unclear(ws, hook):
    """The platform stores the post, and then answers with an error."""
    hook.status = 502
    assert shop(ws, platform=hook.platform, steps=automatic()).run() == 1
    hook.status = 200
    assert ws.statuses() == ["failed_manual_check"]
    return ws.file("attention")


def test_an_engine_killed_after_the_platform_accepted_does_not_send_again(ws, hook):
    shop(ws, platform=hook.platform, steps=automatic())
    engine = subprocess.Popen(ws.command("run"))
    hook.on_post = lambda post: (engine.kill(), engine.wait())
    assert engine.wait(60) == -signal.SIGKILL
    assert [ws.run() for _ in range(3)] == [1, 0, 0]
    assert (len(hook.posts), ws.statuses()) == (1, ["failed_manual_check"])


@pytest.mark.parametrize(
    ("records", "posts"),
    [
        ('[{"id": 1, "title": "Faust I"}]', ["Neu im Laden: Faust I"]),
        ('[{"id": 2, "title": "Woyzeck"}]', ["Neu im Laden: Woyzeck"]),
    ],
    ids=["corrected", "deleted"],
)
def test_a_record_that_changed_after_a_crash_counts_when_its_post_turns_out_unsent(ws, hook, records, posts):
    shop(ws, platform=hook.platform, steps=automatic())
    engine = subprocess.Popen(ws.command("run"))
    hook.on_post = lambda post: (engine.kill(), engine.wait())
    assert engine.wait(60) == -signal.SIGKILL
    hook.on_post = lambda post: None
    hook.posts.clear()

    ws.write("books.json", records)
    ws.run()
    ws.change("not_sent: false", "not_sent: true", ws.file("attention"))
    ws.move(ws.file("attention"), "approved")
    ws.run()
    ws.approve_all()
    ws.run()

    assert hook.texts == posts


def test_a_record_that_is_corrected_while_its_post_is_being_refused_counts_for_the_next_attempt(ws, hook):
    def correct_and_refuse(post):
        if len(hook.posts) == 1:
            ws.write("books.json", '[{"id": 1, "title": "Faust I"}, {"id": 2, "title": "Woyzeck"}]')
            eventually(lambda: len(ws.items()) == 2)
        hook.status = 400 if len(hook.posts) == 1 else 200

    hook.on_post = correct_and_refuse
    with shop(ws, platform=hook.platform, steps=automatic()).running():
        eventually(lambda: ws.items()[0]["text"] == "Neu im Laden: Faust I" if hook.posts else None)

    assert hook.texts.count("Neu im Laden: Faust") == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_lets_the_post_in_flight_finish_and_starts_no_other(ws, hook, number):
    release = threading.Event()
    hook.on_post = lambda post: release.wait(60)
    with shop(ws, 3, platform=hook.platform, steps=automatic()).running() as engine:
        eventually(lambda: hook.posts)
        engine.send_signal(number)
        eventually(lambda: "Finishing" in ws.output())
        release.set()
        assert engine.wait(60) == 0
    assert (len(hook.posts), sorted(ws.statuses())) == (1, ["approved", "approved", "published"])


def test_an_unclear_send_is_not_repeated_by_a_plain_move(ws, hook, unclear):
    for folder in ("approved", "pending"):
        ws.move(unclear, folder)
        ws.run()
        assert (len(hook.posts), ws.file("attention")) == (1, unclear)


def test_a_move_to_done_records_that_it_went_out(ws, hook, unclear):
    ws.move(unclear, "done")
    ws.run()
    assert (len(hook.posts), ws.statuses()) == (1, ["published"])
    assert ws.item()["published_at"]


def test_not_sent_sends_it_again_and_gives_its_share_of_the_limit_back(ws, hook, unclear):
    ws.change("max_posts_per_day: 100", "max_posts_per_day: 1")
    ws.change("not_sent: false", "not_sent: true", unclear)
    hook.status = 502
    restorable = unclear.read_bytes()
    ws.move(unclear, "approved")
    ws.run()
    assert (len(hook.posts), "not_sent: false" in ws.file("attention").read_text()) == (2, True)
    # The word was about the first send. A restored copy of that file says nothing about the second.
    unclear.write_bytes(restorable)
    ws.move(unclear, "approved")
    ws.run()
    assert len(hook.posts) == 2


def test_an_unclear_send_can_be_rejected_only_once_it_is_settled(ws, hook, unclear):
    ws.move(unclear, "rejected")
    ws.run()
    assert ws.statuses() == ["failed_manual_check"]
    assert "may have gone out" in ws.cli("reject", unclear.stem).stderr
    assert ws.cli("reject", unclear.stem, "--not-sent").returncode == 0
    assert ws.statuses() == ["rejected"]
    assert len(hook.posts) == 1


def test_an_unclear_send_counts_against_the_limit(ws, hook, unclear):
    shop(ws, 2, platform=hook.platform, steps=automatic(), limit=1).run()
    assert len(hook.posts) == 1


def test_a_file_that_a_crash_left_in_approved_is_no_new_approval(ws, hook, monkeypatch):
    shop(ws, platform='{adapter: webhook, url: "http://127.0.0.1:1/"}', top="retry: {retry_delay_seconds: 0}").run()
    ws.approve_all()
    with monkeypatch.context() as crash:
        crash.setattr("engine.review.queue.Queue.write", lambda *arguments: None)
        ws.run()
    assert (ws.statuses(), len(ws.files("approved"))) == (["failed"], 1)
    assert sum(event.get("cause") == "network" for event in ws.events()) == 2
    assert ws.run() == 0
    assert (ws.statuses(), len(ws.files("attention"))) == (["failed"], 1)


def test_a_restored_queue_folder_sends_nothing(ws):
    shop(ws, 2).run()
    ws.approve_all()
    shutil.copytree(ws.queue, ws.root / "backup")
    ws.run()
    shutil.rmtree(ws.queue)
    shutil.copytree(ws.root / "backup", ws.queue)
    ws.run()
    assert (len(ws.published()), len(ws.files("done")), ws.files("approved")) == (2, 2, [])


@pytest.mark.parametrize("renamed", ["pipeline", "playbook", "platform", "playbook and source"])
def test_a_rename_posts_nothing_again(ws, hook, renamed):
    shop(ws, platform=hook.platform, steps=automatic()).run()
    ws.change("Neu im Laden", "Ganz anders")
    if renamed == "pipeline":
        ws.change("  books:", "  classics:")
    elif renamed == "platform":
        ws.change("outbox", "channel")
    else:
        ws = Workspace(ws.path.rename(ws.root / "laden.yaml").parent, "laden")
    if "source" in renamed:
        (ws.root / "books.json").rename(ws.root / "katalog.json")
        ws.change("books.json", "katalog.json")
    ws.run()
    assert hook.texts == ["Neu im Laden: Faust"]


def test_a_second_post_for_a_record_needs_a_person(ws):
    shop(ws, steps=automatic()).run()
    other = Workspace(ws.root, "other").playbook(ws.path.read_text().replace("Neu im Laden", "Tipp"))
    assert other.run() == 1
    assert "Approve it only if you want a second" in other.item(status="blocked")["reason"]
    other.move(other.file("attention"), "approved")
    other.run()
    assert ws.published() == ["Neu im Laden: Faust", "Tipp: Faust"]


def test_two_playbooks_cannot_share_a_name(ws):
    shop(ws).run()
    with pytest.raises(BadInput, match="is named 'shop' too"):
        Workspace(ws.root, "copy").playbook("name: shop\n" + ws.path.read_text()).run()


def test_two_engines_share_one_limit_and_one_account(ws, hook):
    inside, overlaps = threading.Lock(), []
    hook.on_post = lambda post: (
        (threading.Event().wait(0.05), inside.release()) if inside.acquire(False) else overlaps.append(post)
    )
    shop(ws, 8, platform=hook.platform, steps=automatic(), limit=9)
    other = Workspace(ws.root, "other").playbook(ws.path.read_text().replace("books.json", "more.json"))
    ws.write("more.json", (ws.root / "books.json").read_text().replace('"title": "', '"title": "Mehr '))
    engines = [subprocess.Popen(workspace.command("run", "--once")) for workspace in (ws, other)]
    assert [engine.wait(120) for engine in engines] == [0, 0]
    assert (len(hook.posts), overlaps) == (9, [])


def test_a_move_while_the_post_is_prepared_stops_it(ws, monkeypatch):
    from engine.posting.adapters.folder import Folder

    shop(ws).run()
    ws.approve_all()
    path_of = Folder._path

    def second_thoughts(*arguments):
        ws.move(ws.file("approved"), "pending")
        return path_of(*arguments)

    monkeypatch.setattr(Folder, "_path", second_thoughts)
    ws.run()
    assert (ws.published(), len(ws.files("pending"))) == ([], 1)


def test_three_failures_halt_the_platform_until_it_is_resumed(ws, hook):
    hook.status = 500
    shop(ws, 5, platform=hook.platform, steps=automatic()).run()
    hook.status = 200
    books(ws, 6)
    ws.run()
    assert (len(hook.posts), ws.status()["platforms"]["outbox"]["halted"]["cause"]) == (3, "too_many_failures")
    with ws.open() as ctx:
        platform_guard.resume(ctx.store, "outbox", "test")
    ws.run()
    assert ws.statuses() == ["failed_manual_check"] * 3 + ["published"] * 3


def test_a_key_that_a_spreadsheet_strips_of_its_zeros_is_not_posted_again(ws):
    shop(ws, source="{file: books.csv}", steps=automatic())
    for row in ("007,Faust", "7,Faust I"):
        ws.write("books.csv", f"id,title\n{row}\n")
        ws.run()
    assert ws.statuses() == ["published"]
    assert ws.item()["source_id"] == "7"


def test_two_platforms_at_one_receiver_are_two_accounts(ws, hook):
    shop(ws, platform=hook.platform, top=f"  second: {hook.platform}", steps=automatic(), limit=1)
    ws.change("\nsecond:", "\n  second:")
    ws.change("[outbox]", "[outbox, second]")
    ws.run()
    assert sorted(post["platform"] for post in hook.posts) == ["outbox", "second"]


def test_a_record_that_changes_during_the_doubt_is_drafted_again_before_a_second_try(ws, hook, unclear):
    books(ws, title="Faust II")
    ws.run()
    assert (ws.statuses(), len(hook.posts)) == (["failed_manual_check"], 1)
    ws.change("not_sent: false", "not_sent: true", unclear)
    ws.move(unclear, "approved")
    ws.run()
    assert (len(hook.posts), ws.file("pending").read_text().endswith("Faust II\n")) == (1, True)
