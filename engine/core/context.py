"""What a kind is handed when it runs: the playbook, the clock, templates, the model, the web, and stored facts."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from zoneinfo import ZoneInfo

from engine.base.errors import ItemError
from engine.base.files import digest
from engine.base.frozen import fast_replace
from engine.core.item import Occasion, Values
from engine.core.messages import Message
from engine.core.record_urls import RecordUrls
from engine.kinds import Adapter, Item, Reviewable, Step
from engine.playbook.compiled import Pipeline, Playbook, Stage
from engine.playbook.series import template_variables
from engine.services.model.question import Answer, Question
from engine.services.model.settings import ModelSettings
from engine.services.verifier.settings import ModelLocation
from engine.store import Store
from engine.store.caller import Caller
from engine.text import templating
from engine.text.cells import Cell, Columns, MissingValue
from engine.text.date_format import LOCALE, DateLocale
from engine.text.tables.row import is_url

if TYPE_CHECKING:
    from engine.core.source_reader import SourceReader
    from engine.services.crawler.gateway import FetchGateway
    from engine.services.crawler.page import Fetch, Page

T = TypeVar("T")


class Services:
    """What belongs to the process and outlasts every reload: the store, the model client, the browser."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._shared: dict[Hashable, Any] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._shared

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        """Return the one object under this key, such as a browser. Its `aclose`, if any, is awaited at the end."""
        if key not in self._shared:
            self._shared[key] = make()
        found: T = self._shared[key]
        return found

    async def aclose(self) -> None:
        while self._shared:
            if close := getattr(self._shared.popitem()[1], "aclose", None):
                await close()


@dataclass
class Run:
    """What belongs to the running of one playbook, through all its reloads."""

    forces_dry_run: bool = False
    latest_playbook: Playbook | None = None
    """The version that the engine has loaded last. A step that began under an earlier one must not send."""
    sending: set[str] = field(default_factory=set)
    """The items that hold an account, or are storing their send. An engine that is told to stop lets them finish."""
    begun: dict[str, Item] = field(default_factory=dict)
    """By id, the items as their outward step has stored them. This spares the runner reading them back."""
    readers: dict[str, "SourceReader"] = field(default_factory=dict)
    """By pipeline. Each knows whether its source has changed since it was read."""


@dataclass(frozen=True)
class Context:
    playbook: Playbook
    services: Services
    run: Run = field(default_factory=Run)
    pipeline_name: str | None = None
    item: Item | None = None
    stage: Stage | None = None
    used: set[str] = field(default_factory=set)
    """The columns of the record that templates have read."""
    store: Store = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "store", self.services.store)

    def about(self, item: Item, stage: Stage | None = None) -> "Context":
        return fast_replace(self, pipeline_name=item.pipeline, item=item, stage=stage, used=set())

    @property
    def storage(self) -> Path:
        return self.playbook.workspace.storage

    @property
    def pipeline(self) -> Pipeline:
        return self.playbook.pipelines[str(self.pipeline_name)]

    @property
    def adapter(self) -> Adapter | None:
        """The adapter of the item's platform."""
        return self.playbook.platforms.get(self.item.platform or "") if self.item else None

    @property
    def zone(self) -> ZoneInfo:
        return self.playbook.settings.zone

    @property
    def dry_run(self) -> bool:
        return self.run.forces_dry_run or self.playbook.settings.mode == "dry_run"

    def now(self) -> datetime:
        return self.store.clock.now()

    def local_time(self, moment: datetime | str | None) -> str | None:
        """Return a time as JSON output gives it: in the playbook's zone, to the second."""
        moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        return moment.astimezone(self.zone).isoformat(timespec="seconds") if moment else None

    def steps(self) -> Sequence[tuple[Stage, Step]]:
        """Return the pipeline's steps, with their options on the item's platform."""
        return self.steps_of(Step)

    def steps_of(self, role: type[T]) -> Sequence[tuple[Stage, T]]:
        """Return the steps that have an optional role, such as `Reviewable`."""
        return self.pipeline.steps(self.item.platform if self.item else None, role)

    def fingerprint(self, item: Item) -> str:
        """Return a digest of everything that an approval of the item vouches for."""
        about = self.about(item)
        payloads = (step.approval_payload(item, about) for _, step in about.steps_of(Reviewable))
        return digest([payload for payload in payloads if payload])

    def variables(self, extra: Values) -> Values:
        playbook, item, zone = self.playbook, self.item, self.zone
        locale = DateLocale(playbook.settings.language, zone)
        values: dict[str, object] = {"now": self.now().astimezone(zone), LOCALE: locale, "shop": playbook.shop}
        if item:
            if (occasion := item.state.get(Occasion)).offset:
                values |= template_variables(item.occasion, occasion.as_corrected, zone)
            # What a skipped step would have made is empty, and not unknown.
            values |= dict.fromkeys(self.pipeline.provided(item.platform))
            values |= {**item.data, "source": self._columns(item), "platform": item.platform}
            if item.text:
                values["text"] = Cell(self._text(item))
            for _, step in self.steps():
                values |= step.template_variables(item)
        values.update(extra)
        return values

    def _text(self, item: Item) -> str:
        """A step that judges a draft has to see all its parts. One that writes or sends it works part by part."""
        is_judged = self.stage is not None and not (self.stage.kind.changes_text or self.stage.kind.outward)
        return self.pipeline.flow.whole_text(item) if is_judged else item.text

    def _columns(self, item: Item, *, as_links: bool = False) -> Columns:
        return Columns(item.source, self.used, self.pipeline.source.headings(), as_links=as_links)

    def render(self, template: str, /, **extra: Any) -> str:
        return templating.render(template, self.variables(extra))

    def render_optional(self, template: str | None, /, **extra: Any) -> str | None:
        """Render a setting such as a link. Returns None if it is unset or empty, or needs a missing column."""
        try:
            return (self.render(template, **extra).strip() or None) if template else None
        except MissingValue:
            return None

    def render_url(self, template: str | None, /, **extra: Any) -> str | None:
        """Render a link. If the cells' texts give no web address, the targets of their hyperlinks are used."""
        written = self.render_optional(template, **extra)
        if not template or not self.item or is_url(written or ""):
            return written
        linked = self.render_optional(template, **extra, source=self._columns(self.item, as_links=True))
        return linked if is_url(linked or "") else written

    def holds(self, condition: str, /, **extra: Any) -> bool:
        return templating.holds(condition, self.variables(extra))

    def record_path(self, written: str) -> Path:
        """Resolve a path that a record names. It has to stay inside its source's folder."""
        base = self.pipeline.source.base()
        path = base and (base / written.replace("\\", "/")).resolve()
        if not base or not path or not path.is_relative_to(base):
            raise ItemError(
                Message(
                    "core.path_outside_source",
                    "'{path}' lies outside the source's folder. Put the file there, or give a URL.",
                    path=written,
                )
            )
        return path

    @property
    def caller(self) -> Caller:
        step = self.stage.id if self.stage else None
        return (
            Caller(self.playbook.name, self.item.id, step, self.item.generation)
            if self.item
            else Caller(self.playbook.name)
        )

    async def ask(self, question: Question, model: ModelSettings | str | None = None) -> Answer:
        """Return the model's answer, or the stored one if this item asked before. Raises ItemError or Unavailable."""
        from engine.services.model.gateway import ModelGateway

        gateway = self.services.shared(ModelGateway, lambda: ModelGateway(self.store))
        return await gateway.ask(question, self.playbook.settings.model.overridden(model), self.caller, self.zone)

    async def entailment(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Return the verifier's probability that each premise entails its hypothesis. The playbook must have one.

        Results are stored. Raises Unavailable if the model cannot be loaded, and ItemError if it fails on a text.
        """
        from engine.services.verifier.gateway import VerifierGateway

        settings = self.playbook.settings.verifier
        assert settings
        gateway = self.services.shared(VerifierGateway, lambda: VerifierGateway(self.store))
        return await gateway.entailment(pairs, ModelLocation.of(settings.model, self.playbook.path))

    async def fetch(self, request: "Fetch") -> "Page":
        """Return a page, feed or image, or the stored one if this item fetched it before. Raises ItemError."""
        gateway = self._fetch_gateway()
        if self.item:
            request = replace(request, url=await RecordUrls.of(self).with_secrets(self, request.url))
        return await gateway.fetch(request, self.playbook.settings.http, self.caller)

    async def analyse(self, function: Callable[[], T]) -> T:
        """Return the result of work on fetched pages. It runs off the event loop, and has to be picklable."""
        return await self._fetch_gateway().analyse(function)

    def _fetch_gateway(self) -> "FetchGateway":
        from engine.services.crawler.gateway import FetchGateway

        return self.services.shared(FetchGateway, lambda: FetchGateway(self.store))
