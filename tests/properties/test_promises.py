"""Seeded searches for a way around the first three promises. Set ENGINE_TEST_EXAMPLES for a longer search."""

import os
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import HealthCheck, event, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from engine.base.errors import Faults
from engine.review.folders import FOLDERS
from tests.support.fixtures.hook import Hook
from tests.support.shop import GENERATE, books, shop
from tests.support.workspace import Workspace

EXAMPLES = int(os.environ.get("ENGINE_TEST_EXAMPLES", 20))
SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))

WORDS = {
    "clean": GENERATE,
    "dirty": 'generate: {template: "{{ source.title }} gratis"}',
    "check": "check: {forbidden: [gratis]}",
    "ask": "approve:",
    "schedule": "schedule:",
    "filter": 'filter: "source.id > 0"',
    "publish": "publish:",
}
WHEN = st.sampled_from([None] * 6 + ["source.id == 1", "source.id == 2"])
STEP = st.tuples(st.sampled_from(sorted(WORDS)), WHEN)


@st.composite
def step_lists(draw):
    """A sound list, with steps added, dropped, swapped and put under conditions."""
    steps = [(word, draw(WHEN)) for word in (draw(st.sampled_from(["clean", "dirty"])), "check", "ask", "publish")]
    for _ in range(draw(st.integers(0, 3))):
        change = draw(st.sampled_from(["add", "add", "drop", "move"]))
        step = draw(STEP) if change == "add" else steps.pop(draw(st.integers(0, len(steps) - 1)))
        if change != "drop":
            steps.insert(draw(st.integers(0, len(steps))), step)
    return [
        f"{WORDS[word]}\n        id: s{n}" + (f"\n        when: {when}" if when else "")
        for n, (word, when) in enumerate(steps)
    ]


@settings(SEEDED, max_examples=EXAMPLES * 10)
@given(st.lists(step_lists(), min_size=1, max_size=2))
def test_no_playbook_that_loads_sends_a_text_unchecked_or_unapproved(versions):
    """The second version, if any, takes over the first one's items wherever they stand."""
    with tempfile.TemporaryDirectory() as folder:
        ws, approved = Workspace(Path(folder)), set()
        for steps in versions:
            for _ in range(2):
                try:
                    shop(ws, 2, steps=steps).run()
                except Faults:
                    event("refused")
                    break
                assert set(ws.published()) <= approved
                assert not [text for text in ws.published() if "gratis" in text]
                for path in ws.files("pending") + ws.files("attention"):
                    approved.add(path.read_text().split("\n---\n", 1)[1].strip())
                    ws.move(path, "approved")
        event(f"{len(ws.published())} published")


class Desk(RuleBasedStateMachine):
    """A person who moves, edits, copies and restores files at random, while the playbook and the source change."""

    def __init__(self):
        super().__init__()
        self.hook = Hook().__enter__()
        self.ws = Workspace(Path(tempfile.mkdtemp()))
        self.ws.set_time("2027-05-10T08:00")
        self.shape = {"limit": 9, "mode": "live"}
        self.price, self.edits, self.edit_count = 1, set(), 0
        self.offered, self.backups, self.resends = set(), [], Counter()
        self.write_playbook()
        self.run()

    def teardown(self):
        self.hook.__exit__()
        shutil.rmtree(self.ws.root)

    def write_playbook(self, approve="approve"):
        steps = ('generate: {template: "{{ source.title }} für {{ source.price }}"}', "check", approve, "publish")
        top = "retry: {max_platform_failures_per_day: 99}"
        shop(self.ws, 2, platform=self.hook.platform, top=top, steps=steps, price=self.price, **self.shape)

    def pick(self, number):
        files = sorted(self.ws.queue.glob("*/*.md"))
        return files[number % len(files)] if files else None

    def forget(self, path):
        """What a person deletes or overwrites before the engine has seen it is not the engine's loss."""
        if path.exists():
            self.edits -= set(re.findall(r"edit\d+\.", path.read_text()))

    @rule(
        number=st.integers(0, 5),
        folder=st.sampled_from([*FOLDERS, "approved", "approved"]),
        copy=st.sampled_from([False] * 4 + [True]),
    )
    def move(self, number, folder, copy):
        if (path := self.pick(number)) and path.parent.name != folder:
            self.forget(self.ws.queue / folder / path.name)
            (shutil.copy if copy else shutil.move)(path, self.ws.queue / folder / path.name)

    @rule(number=st.integers(0, 5), broken=st.sampled_from([False, False, True]))
    def edit(self, number, broken):
        if path := self.pick(number):
            self.edit_count += 1
            self.edits.add(f"edit{self.edit_count}.")
            text = path.read_text().rstrip() + f" edit{self.edit_count}."
            path.write_text(text.replace("alt:", "alt: [", 1) if broken else text)

    @rule(number=st.integers(0, 5))
    def say_not_sent(self, number):
        if (path := self.pick(number)) and "not_sent: false" in path.read_text():
            self.resends[path.stem] += 1
            self.ws.change("not_sent: false", "not_sent: true", path)

    @rule(number=st.integers(0, 5))
    def delete(self, number):
        if path := self.pick(number):
            self.forget(path)
            path.unlink()

    @rule(number=st.integers(0, 99), folder=st.sampled_from(FOLDERS))
    def restore(self, number, folder):
        name, text = self.backups[number % len(self.backups)]
        for path in self.ws.queue.glob(f"*/{name}"):
            self.forget(path)
            path.unlink()
        (self.ws.queue / folder / name).write_text(text)

    @rule(limit=st.sampled_from([0, 9]), mode=st.sampled_from(["live", "live", "dry_run"]), renamed=st.booleans())
    def change_playbook(self, limit, mode, renamed):
        self.shape = {"limit": limit, "mode": mode}
        self.write_playbook("approve:\n        id: other" if renamed else "approve")

    @rule()
    def change_price(self):
        self.price += 1
        books(self.ws, 2, price=self.price)

    @rule(status=st.sampled_from([200, 502]))
    def run(self, status=200):
        self.hook.status = status
        self.backups += [(path.name, path.read_text()) for path in sorted(self.ws.queue.glob("*/*.md"))]
        self.offered |= {
            (path.stem, path.read_text().split("\n---\n", 1)[1].strip()) for path in self.ws.files("approved")
        }
        self.ws.pass_time(minutes=1)
        self.ws.run()
        self.backups += [(path.name, path.read_text()) for path in sorted(self.ws.queue.glob("*/*.md"))]

    @rule(status=st.sampled_from([200, 502]))
    def approve_and_run(self, status):
        for path in self.ws.files("pending") + self.ws.files("attention"):
            self.forget(self.ws.queue / "approved" / path.name)
            self.ws.move(path, "approved")
        self.run(status)

    @invariant()
    def only_what_lay_in_approved_goes_out_and_only_once(self):
        assert {(post["id"], post["text"]) for post in self.hook.posts} <= self.offered
        for item_id, count in Counter(post["id"] for post in self.hook.posts).items():
            assert count <= 1 + self.resends[item_id]

    @invariant()
    def no_edit_is_lost(self):
        if self.edits:
            kept = "".join(path.read_text() for path in self.ws.queue.glob("*/*"))
            kept += "".join(str(self.ws.item(id=item["id"])["revisions"]) for item in self.ws.items())
            assert not {edit for edit in self.edits if edit not in kept}


TestDesk = Desk.TestCase
TestDesk.settings = settings(SEEDED, max_examples=EXAMPLES, stateful_step_count=30)
