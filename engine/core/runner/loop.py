"""The engine's loop: it sleeps until a file changes, a time comes or an item rests, and then starts what is due."""

import asyncio
import logging
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from engine.base.errors import BadInput
from engine.base.files import display_path
from engine.core import notices
from engine.core.context import Context
from engine.core.flow import FileImporter
from engine.core.item import NEEDS_ATTENTION
from engine.core.messages import Message, join_messages
from engine.core.registration import refuse_namesake, register_playbook
from engine.core.runner.dispatcher import Dispatcher
from engine.core.runner.driver import Driver
from engine.core.runner.intake import Intake
from engine.core.runner.jobs import Jobs
from engine.core.runner.notifier import Notifier
from engine.core.runner.output_builder import OutputBuilder
from engine.core.runner.reloader import Reloader
from engine.core.runner.startup import catch_up
from engine.core.runner.watcher import QUIET_SECONDS, Watcher
from engine.core.session import sole_engine
from engine.kinds import Item
from engine.kinds.outcomes import RETRY
from engine.playbook.compiled import Playbook, Stage
from engine.review.queue import Queue
from engine.services import workers
from engine.store.database import StoreError
from engine.store.search_index import SearchIndex

log = logging.getLogger(__name__)
_POLL_SECONDS = 0.5
_BATCH_SECONDS = 0.1
_LOG_SECONDS = 0.4
_RESCAN_SECONDS = 15


@dataclass
class Result:
    """What went wrong in a run, for its exit status."""

    failed: set[str] = field(default_factory=set)
    bad_records: bool = False
    bad_input: bool = False

    @property
    def exit_status(self) -> int:
        return 2 if self.bad_input else int(bool(self.failed) or self.bad_records)


class Runner:
    def __init__(self, ctx: Context, *, once: bool = False) -> None:
        self.queue = Queue(ctx, "unfinished_files" if once else "approvals")
        self._once, self._stopping = once, False
        self._failed = self.queue.blocked
        self._reloader = Reloader(ctx.playbook)
        driver = Driver(self.queue, self._on_step_passed, once=once, is_in_runner=True)
        self._dispatcher = Dispatcher(self.queue, driver, self._on_item_done)
        self._intakes: dict[str, Intake] = {}
        self._importers: dict[str, FileImporter] = {}
        self._waiting_for_feeder = {
            name for name, one in ctx.playbook.pipelines.items() if once and one.source.feeder()
        }
        self._jobs = Jobs(self._on_job_ended)
        self._local_reading = asyncio.Lock()
        self._builder = OutputBuilder(once=once)
        self._notifier = Notifier()
        self._woken = asyncio.Event()
        self._batch_timer: asyncio.TimerHandle | None = None
        self._watcher: Watcher | None = None
        self._error: BaseException | None = None
        self._next_at: datetime | None = None
        self._logged_at, self._is_log_behind = 0.0, False
        self._outside_changes, self._rescanned = -1, time.monotonic()

    @property
    def ctx(self) -> Context:
        return self.queue.ctx

    def wake(self) -> None:
        self._woken.set()

    def look_at_sources(self) -> None:
        """Check the sources after a change that no watched file shows, such as a new record in an inbox."""
        for intake in self._intakes.values():
            intake.look()
        self.wake()

    def read_again(self, pipeline: str) -> None:
        """Have a pipeline's source read again, after a person has added, corrected or removed a URL."""
        if intake := self._intakes.get(pipeline):
            intake.read_again()

    def stop(self) -> None:
        """End the run, after the posts that are in flight."""
        self._stopping = True
        self.wake()

    async def run(self) -> Result:
        # A command that carries a decision through, or `status`, holds the lock for a moment.
        with sole_engine(self.ctx.playbook, patience=1):
            refuse_namesake(self.ctx)
            self._watcher = None if self._once else Watcher(self.wake)
            try:
                await self._loop()
            finally:
                await asyncio.gather(self._dispatcher.close(), self._jobs.close())
                with suppress(StoreError, OSError):  # The next start writes what is missing.
                    self.queue.write_done_files()
                if self._watcher:
                    self._watcher.close()
                await self._notifier.close(self.ctx)
                await self.ctx.services.aclose()
        intakes = self._intakes.values()
        bad_input = self._once and (self._builder.failed or any(intake.unreadable for intake in intakes))
        bad_files = any(importer.has_problems for importer in self._importers.values())
        return Result(self._failed, bad_files or any(intake.bad_records for intake in intakes), bad_input)

    async def _loop(self) -> None:
        while not self._stopping:
            try:
                if not self._intakes and "pause" not in self._jobs:
                    notices.clear_notices(self.ctx)
                    self._load(self.ctx.playbook)
                if self._start_due_work() and self._once and not self._start_fed_pipelines():
                    return
            except (StoreError, OSError) as error:
                message = Message(
                    "core.storage_unwritable",
                    "{path} cannot be written: {error}. Free some space, or check its rights.",
                    path=display_path(self.ctx.storage),
                    error=str(error),
                )
                if self._once:
                    raise BadInput(message) from None
                log.error(message)
                # What is in memory may be ahead of the database now, such as a record that counts as taken.
                self._intakes, self._builder = {}, OutputBuilder(once=self._once)
                self._jobs.start("pause", asyncio.sleep(_RESCAN_SECONDS))
            await self._sleep()

    def _start_fed_pipelines(self) -> bool:
        """Let the pipelines begin whose feeders have done their work. Returns False if there are none."""
        ready = {
            name
            for name in self._waiting_for_feeder
            if self.ctx.playbook.pipelines[name].source.feeder() not in self._waiting_for_feeder
        }
        self._waiting_for_feeder -= ready
        for name in ready:
            self._intakes[name].look()
            self.wake()
        return bool(ready)

    def _load(self, playbook: Playbook) -> None:
        """Start on a playbook, or swap in a new one. Pipelines that did not change keep their readings."""
        ctx = self.queue.ctx = replace(self.ctx, playbook=playbook)
        ctx.run.latest_playbook = playbook
        self.queue.create_folders()
        self._watch()
        catch_up(self.queue)
        register_playbook(ctx)
        workers.configure(ctx, self.wake)
        for name in self._importers:
            self._jobs.cancel(f"import/{name}")
        flows = dict.fromkeys(pipeline.flow for pipeline in playbook.pipelines.values())
        self._importers = {flow.name: importer for flow in flows if (importer := flow.file_importer(ctx))}
        before, self._intakes = self._intakes, {}
        for name, pipeline in playbook.pipelines.items():
            inside, intake = replace(ctx, pipeline_name=name), before.get(name)
            if intake and intake.ctx.pipeline.digest == pipeline.digest:
                intake.ctx = inside
            else:
                self._jobs.cancel(f"read/{name}")
                intake = Intake(inside, self.queue, once=self._once)
            self._intakes[name] = intake

    def _start_due_work(self) -> bool:
        """Start what is due. Returns True when nothing is left to do for now."""
        if "pause" in self._jobs:
            self._error = self._next_at = None
            return False
        if error := self._error:
            self._error = None
            raise error
        self.ctx.store.db.transactions.commit_shared()  # A scan or a reload can take long.
        self.queue.write_done_files()
        self._check_files()
        self.queue.sync_quiet_files()
        self._start_imports()
        ctx, takes_more = self.ctx, False
        now, times = ctx.now(), [self._builder.next_time(ctx)]
        for name, intake in self._intakes.items():
            if name in self._waiting_for_feeder:
                continue
            due_at = None if f"read/{name}" in self._jobs else intake.due_at()
            if due_at and due_at <= ctx.now():
                self._jobs.start(f"read/{name}", self._read(intake))
            # While its source is being read a pipeline starts nothing, since the reading may void an approval.
            if f"read/{name}" not in self._jobs:
                takes_more |= intake.fill()
                self._dispatcher.start_due(ctx.playbook.pipelines[name])
                times += [due_at, ctx.store.items.next_due(ctx.playbook.name, name, now)]
        senders = (name for name, pipeline in ctx.playbook.pipelines.items() if pipeline.outward)
        self._dispatcher.expect_drafts(any(f"read/{name}" in self._jobs for name in senders))
        times += self._start_background_work()
        self._next_at = min((moment for moment in times if moment and moment > now), default=None)
        if takes_more:
            self.wake()
        if "outputs" not in self._jobs and self._builder.is_due(ctx, busy=self._busy):
            self._jobs.start("outputs", self._builder.build(ctx))
        self._update_log_and_index()
        self._notifier.look(ctx, busy=self._busy)
        started = self._intakes.keys() - self._waiting_for_feeder
        expects_more = self.queue.changing or ctx.store.items.retries_pending(ctx.playbook.name, RETRY, started)
        return not self._busy and not expects_more

    def _update_log_and_index(self) -> None:
        """Bring the log file and the search index up to date. While item follows item, that waits for a batch."""
        self._is_log_behind = bool(self._dispatcher.tasks) and time.monotonic() - self._logged_at < _LOG_SECONDS
        if not self._is_log_behind:
            self.ctx.store.events.export()
            SearchIndex(self.ctx.store.db).catch_up()
            self._logged_at = time.monotonic()

    def _start_background_work(self) -> list[datetime]:
        """Start the flows' own work once no item is busy. Returns when it is due."""
        ctx, times = self.ctx, []
        if self._dispatcher.tasks or any(f"read/{name}" in self._jobs for name in self._intakes):
            return []
        for flow in {pipeline.flow for pipeline in ctx.playbook.pipelines.values()}:
            if f"flow/{flow.name}" not in self._jobs and (due_at := flow.background_work_at(ctx)):
                times.append(due_at)
                if due_at <= ctx.now():
                    self._jobs.start(f"flow/{flow.name}", flow.do_background_work(ctx))
                    self.wake()  # The items that it wakes should not wait for its end.
        return times

    def _start_imports(self) -> None:
        for name, importer in self._importers.items():
            has_given_up = self._once and importer.is_waiting
            if f"import/{name}" not in self._jobs and not has_given_up and importer.is_due(self.ctx):
                self._jobs.start(f"import/{name}", importer.run(self.ctx))

    async def _read(self, intake: Intake) -> None:
        """Read a source. Local ones are read one after the other, so that ids follow the playbook's order."""
        async with self._local_reading if intake.is_local else nullcontext():
            await intake.read()

    @property
    def _busy(self) -> bool:
        return bool(self._dispatcher.tasks or self._jobs or self._woken.is_set())

    def _check_files(self) -> None:
        """Import what changed on disk. Network folders send no events, so there is a regular rescan too."""
        if not self._watcher:
            return
        paths, root = self._watcher.quiet_paths(), self.queue.folders.root
        in_queue = [path for path in paths if path.is_relative_to(root)]
        rescan = self._rescan_is_due() and not self._watcher.pending
        if in_queue:
            self.queue.sync_paths(in_queue)
        if rescan or any(root in (path, path.parent) for path in in_queue):
            self.queue.scan()
            self._rescanned = time.monotonic()
        if rescan or len(in_queue) < len(paths):
            self._reload()

    def _rescan_is_due(self) -> bool:
        return time.monotonic() - self._rescanned > _RESCAN_SECONDS

    def _reload(self) -> None:
        if playbook := self._reloader.changed():
            self._load(playbook)
            self.ctx.store.events.add("playbook_reloaded", playbook=playbook.name)
            log.info(Message("core.reloaded", "Reloaded {path}.", path=display_path(playbook.path)))
        fault = self._reloader.fault
        keeps_running = Message("core.last_good_playbook", "The last good playbook keeps running.")
        notices.set_notice(self.ctx, "playbook", fault and join_messages([fault, keeps_running], "\n"))
        self._watch()
        for intake in self._intakes.values():
            intake.look()

    def _watch(self) -> None:
        if self._watcher:
            self._watcher.watch(self._reloader.folders() | {self.queue.folders.root: True})

    async def _sleep(self) -> None:
        """Sleep until there is work. It checks the wall clock often, so that it catches up after a suspend."""
        await asyncio.sleep(0)
        while not self._woken.is_set():
            files_are_changing = self._watcher is not None and self._watcher.pending
            pause = QUIET_SECONDS / 2 if files_are_changing else _POLL_SECONDS
            if self._next_at:
                pause = min(pause, max(0.02, (self._next_at - self.ctx.now()).total_seconds()))
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._woken.wait()
            before, self._outside_changes = self._outside_changes, self.ctx.store.db.outside_changes()
            timed = self._next_at is not None and self._next_at <= self.ctx.now()
            if (
                files_are_changing
                or timed
                or self._is_log_behind
                or self.queue.changing.due()
                or before != self._outside_changes
                or self._rescan_is_due()
            ):
                break
        self._woken.clear()

    def _on_job_ended(self, error: BaseException | None) -> None:
        self._error = self._error or error
        self.wake()

    def _on_step_passed(self, item: Item, stage: Stage) -> None:
        if stage.kind.gate and (intake := self._intakes.get(item.pipeline)):
            intake.streak.record_pass()

    def _on_item_done(self, item: Item | None, error: BaseException | None) -> None:
        self._error = self._error or error
        # While items rest in quick succession, one turn of the loop serves them all.
        if not self._dispatcher.tasks:
            self.wake()
        elif not self._batch_timer or self._batch_timer.when() <= asyncio.get_running_loop().time():
            self._batch_timer = asyncio.get_running_loop().call_later(_BATCH_SECONDS, self.wake)
        if item and item.status in NEEDS_ATTENTION:
            self._failed.add(item.id)
            if intake := self._intakes.get(item.pipeline):
                intake.streak.record_failure(item)
