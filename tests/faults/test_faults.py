"""Seeded trouble for both flows. ENGINE_TEST_KILLS=1000 gives the long run, and ENGINE_TEST_SEED another.

The seed fixes the choices. Where a timer then finds an engine depends on the machine too.
"""

import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

from tests.faults.world import PLAYBOOKS, START, Platform, World
from tests.parts.helpers import TEXTS, THREAD, posting
from tests.support.fixtures.model import ModelServer
from tests.support.fixtures.web import Web
from tests.support.shop import automatic, shop
from tests.support.workspace import Workspace, eventually

KILLS = int(os.environ.get("ENGINE_TEST_KILLS", 30))
SEED = os.environ.get("ENGINE_TEST_SEED", "1")
STORIES = max(1, KILLS // 100)


class Stage:
    """The servers and the process that forks engines, and what an undisturbed run gives and costs."""

    def __init__(self, folder, *parts):
        self.folder, self.parts = folder, parts
        self._world("warm-up").run(lambda name: {"warm_up": True})
        calm = self._world("calm")
        self.statements = dict(zip(PLAYBOOKS, (end["statements"] for end in calm.run()), strict=True))
        self.site = calm.finish()
        assert b"Kompass 1 (neu)" in self.site["storage/projects.csv"]

    def _world(self, name):
        return World(self.folder / name, *self.parts, random.Random(f"{SEED}/{name}"))

    def moment(self, chance, name, **order):
        """Mostly early, since a run that goes on from another's work is short."""
        statement = int(self.statements[name] * chance.random() ** 2)
        return order | {"statement": statement, "delay": chance.uniform(1e-6, chance.choice([0.0005, 0.003, 0.03]))}

    def stories(self, name, more=None, seen=lambda site: site):
        """Fresh worlds. Each is brought to its end after the trouble, and compared with the undisturbed one."""
        for number in itertools.takewhile(more or (lambda number: number < STORIES), itertools.count()):
            world = self._world(f"{name}-{number}")
            yield world
            site, calm = seen(world.finish()), seen(self.site)
            assert not [file for file in {*site, *calm} if site.get(file) != calm.get(file)], world.root
            shutil.rmtree(world.root)


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    command, top = [sys.executable, "-m", "tests.faults.victim"], Path(__file__).parents[2]
    web, pipes = Web(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with ModelServer() as llm, Platform() as hook, subprocess.Popen(command, cwd=top, text=True, **pipes) as victim:
        yield Stage(tmp_path_factory.mktemp("faults"), victim, llm, web, hook)
    web.stop()


def rounds(world, most):
    """Between two, a person does some of their work, and a day passes if the limit is used up."""
    for _ in itertools.takewhile(lambda _: not world.is_done(), range(most)):
        yield
        world.person(0.6)
        world.next_day_if_used_up()


def test_kills(stage):
    kills = []
    for world in stage.stories("kills", lambda number: len(kills) < KILLS):
        world.platform_trouble = world.model_trouble = lambda: time.sleep(0.02)
        for _ in rounds(world, min(30, (KILLS - len(kills)) // 2 + 1)):
            ends = world.run(partial(stage.moment, world.chance, fate="kill"))
            kills.extend(end["killed"] for end in ends if "killed" in end)
    places = Counter(kill["where"] for kill in kills).most_common()
    sending, writing = (sum(kill[fact] for kill in kills) for fact in ("sending", "writing"))
    print(f"\n{len(kills)} kills: {sending} while an account was held, {writing} in a transaction; {places}")


def test_kills_among_posts_to_a_folder(stage):
    """Their results share commits. No post may be written twice, and a kill may leave at most one to a person."""
    victim, chance, clock = stage.parts[0], random.Random(SEED), stage.folder / "folder.clock"
    clock.write_text(str(START))
    never_halt = "retry: {max_platform_failures_per_day: 46}"  # Three unclear sends would keep the other posts back.
    kills = 0
    while kills < KILLS:
        ws = shop(Workspace(stage.folder / f"folder-{kills}"), 45, top=never_halt, steps=automatic())
        inodes, end, kills_before = {}, {"killed": True}, kills
        while "killed" in end:
            fate = {"fate": "kill", "statement": chance.randrange(1, 1200), "delay": chance.uniform(1e-6, 0.01)}
            order = {"playbook": str(ws.path), "clock": str(clock), "env": {}, **fate}
            print(json.dumps([order]), file=victim.stdin, flush=True)
            end = json.loads(victim.stdout.readline())[0]
            assert "traceback" not in end, end["traceback"]
            kills += "killed" in end
            for path in ws.storage.glob("published/outbox/*.md"):
                assert inodes.setdefault(path, path.stat().st_ino) == path.stat().st_ino
        statuses = Counter(ws.statuses())
        assert statuses["published"] == len(set(ws.published())) == 45 - statuses["failed_manual_check"]
        assert statuses["failed_manual_check"] <= kills - kills_before
        shutil.rmtree(ws.root)


def test_kills_all_along_one_thread(stage):
    """Random kills seldom land between two parts, so these go through the send of a thread from end to start."""
    victim, _, _, hook = stage.parts
    hook.on_post, clock = lambda post: None, stage.folder / "thread.clock"
    clock.write_text(str(START))

    def run(ws, **fate):
        print(json.dumps([{"playbook": str(ws.path), "clock": str(clock), "env": {}, **fate}]), file=victim.stdin)
        victim.stdin.flush()
        end = json.loads(victim.stdout.readline())[0]
        assert "traceback" not in end, end["traceback"]
        hook.drain()
        return end

    def thread(name):
        hook.posts.clear()
        return posting(Workspace(stage.folder / name), THREAD, platform=hook.platform)

    sent_at_kill = set()
    for statement in range(run(thread("thread"))["statements"], 0, -3):
        ws = thread(f"thread-{statement}")
        run(ws, fate="kill", statement=statement, delay=1e-6)
        sent_at_kill.add(len(hook.posts))
        run(ws)
        for path in ws.files("attention"):
            is_there = int(re.search(r"next: .*?part (\d)", path.read_text())[1]) <= len(hook.posts)
            ws.change("not_sent: false", f"not_sent: {str(not is_there).lower()}", path)
            ws.move(path, "done" if is_there else "approved")
            run(ws)
        assert hook.texts == TEXTS, statement
        assert len(ws.files("done")) == 1, statement
        if 0 in sent_at_kill:
            break
    assert sent_at_kill == {0, 1, 2, 3}


@pytest.mark.parametrize("fate", ["cap", "no_new_files"])
def test_a_full_disk(stage, fate):
    messages = []
    for world in stage.stories(fate):
        for _ in rounds(world, 5):
            size = world.chance.choice([0, world.chance.randrange(600), world.chance.randrange(600_000)])
            ends = world.run(partial(stage.moment, world.chance, fate=fate, bytes=size))
            messages += [end["message"] for end in ends if "message" in end]
            assert not world.rows("SELECT reason FROM items WHERE status IN ('failed', 'quality_failed', 'blocked')")
    assert messages and all("cannot be written" in message for message in messages), messages


def test_a_model_in_trouble(stage):
    for world in stage.stories("model"):
        llm = world.llm
        troubles = [
            lambda llm=llm: llm.error(429, "Slow down."),
            lambda llm=llm: llm.error(500),
            lambda llm=llm: llm.Raw(200, "<html>Bitte anmelden</html>"),
            lambda llm=llm: llm.Raw(200, {"choices": []}),
            lambda llm=llm: llm.completion(""),
            lambda llm=llm: llm.completion('{"title": {"val', "length"),
            lambda: time.sleep(0.2),
            lambda llm=llm, world=world: world.round_over.wait(60) and llm.error(500),
        ]
        turns = itertools.cycle(world.chance.sample([*troubles, *[lambda: None] * 8], 16))
        world.model_trouble = lambda turns=turns: next(turns)()
        for _ in rounds(world, 4):
            world.run(patience="0.5s")
        assert len(world.rows("SELECT DISTINCT error FROM calls")) > 3


def test_a_platform_that_hangs_after_accepting(stage):
    for world in stage.stories("platform"):
        turns = itertools.cycle(world.chance.sample([60, 0, 0], 3))
        world.platform_trouble = lambda world=world, turns=turns: world.round_over.wait(next(turns))
        for _ in rounds(world, 4):
            world.run(patience="0.5s")
        assert world.rows("SELECT 1 FROM events WHERE event = 'failed_manual_check'")


def test_a_clock_that_jumps(stage):
    def timeless(site):
        """Without the times of day, and the home pages' lists of what is newest."""
        files = [file for file in site if file not in ("storage/site/de/index.html", "storage/site/en/index.html")]
        return {file: re.sub(rb"[T ]\d\d:\d\d(:\d\d)?", b"", site[file]) for file in files}

    for world in stage.stories("clock", seen=timeless):
        # By hours within a run, and by days, forwards and back, between two.
        world.platform_trouble = world.model_trouble = lambda w=world: w.set_clock(w.chance.uniform(-11, 11))
        for _ in rounds(world, 6):
            world.day = world.chance.choice([-400, -1, 0, 0, 1, 400])
            world.set_clock()
            world.run()
        world.day = 2
        world.set_clock()


def test_saves_in_mid_run(stage):
    for world in stage.stories("saves"):
        chance, stop = world.chance, world.root / "stop"

        def saves(world=world, chance=chance, stop=stop):
            try:
                eventually(lambda: all((ws.queue / "done").exists() for ws in world.spaces.values()))
                for _ in range(12):
                    world.books = min(8, world.books + (chance.random() < 0.3))
                    files = {f"{name}.yaml": text for name, text in PLAYBOOKS.items()}
                    name, text = chance.choice([*files.items(), ("books.json", world.book_list())])
                    # An editor's half-written file, and then the whole one.
                    world.ws.write(name, chance.choice([text[:40], "", f"{text}\n: ["]))
                    time.sleep(chance.uniform(0, 0.4))
                    comment = f"# {chance.random()}\n" if name in files else ""
                    world.ws.write(name, text + comment)
                    world.person(0.4)
            finally:
                world.ws.write("books.json", world.book_list())
                stop.touch()

        world.run(lambda name, stop=stop: {"until": str(stop)}, meanwhile=saves)
        assert world.rows("SELECT 1 FROM events WHERE event IN ('playbook_reloaded', 'notice')")
