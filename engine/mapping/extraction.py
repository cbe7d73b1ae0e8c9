"""Brings an item's extracted values up to date, wave by wave. Only fields whose inputs have changed are read again."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from engine.base.files import digest
from engine.core.item import Values
from engine.core.messages import Message, join_messages
from engine.kinds import Item, ItemError, Stale
from engine.mapping.asking import Asker
from engine.mapping.crawled_page import CrawledPage, page_of
from engine.mapping.evidence import says
from engine.mapping.explanation import Severity, severity
from engine.mapping.extractors.base import Extractor, FieldRequest, Found, run_chain
from engine.mapping.extractors.jsonld import JsonLdExtractor
from engine.mapping.extractors.local import ParsedPage
from engine.mapping.extractors.model import ModelExtractor
from engine.mapping.extractors.pattern import PatternExtractor
from engine.mapping.extractors.select import SelectExtractor
from engine.mapping.field_state import EXTRACTED, ExtractedValue, FieldState, FieldValue, Sentence
from engine.mapping.fields import Field, fields_of, waves
from engine.mapping.resolved_field import READ_IT, READ_THE_SCAN, REASONS_TO_READ, resolve_fields
from engine.mapping.scans import Scans
from engine.mapping.value_checks import units
from engine.mapping.value_checks.rules import FieldRule

if TYPE_CHECKING:
    from engine.mapping.page_comparison import Difference
    from engine.mapping.refresh import Refresh


class _Gap(str):
    """Stands for a missing value in a question. It is false, as the missing value is, but visible when printed."""

    def __bool__(self) -> bool:
        return False


_GAP = _Gap("\ue000")


@dataclass(frozen=True, kw_only=True)
class _Task(FieldRequest):
    """A request for a field, with what is needed to tell whether its stored value is still current."""

    previous: FieldState | None
    basis: str
    """With `given`, the digests that `ExtractedValue` describes."""
    has_gap: bool
    """The question mentions a field that has no value, so it cannot be asked."""


class Extraction:
    def __init__(self, item: Item, asker: Asker, fields: Mapping[str, Field], *, together: bool, learn: bool) -> None:
        self._learn = learn
        self._item, self._asker, self._fields, self._ctx = item, asker, fields, asker.ctx
        self._page = page = page_of(item.data)
        self._model = ModelExtractor(page, asker, together=together)
        self._extracted, self._scans = EXTRACTED.read(item.data), Scans(page)
        parts = page["parts"] if page else []
        self._text_digest = _text_digest(page)
        self._html_digest = digest([[part["url"], part["html"]] for part in parts])
        self._refresh: Refresh | None = None

    @property
    def own_content(self) -> "Difference | None":
        """After `run`, the published and the present page without their boxes, if they were compared."""
        return self._refresh.pages.own if self._refresh and self._refresh.pages else None

    def stale(self) -> Stale:
        """Return what `run` would read. A field that needs a stale one counts too, though it may not change."""
        names, requests = list[str](), 0
        for wave in waves(self._fields):
            tasks = [task for task in self._tasks(wave) if self._is_stale(task) or set(task.known) & set(names)]
            names += [task.name for task in tasks]
            requests += self._model.count_calls([task for task in tasks if not task.has_gap])
        return Stale(names, requests)

    async def run(
        self, rules: Sequence[FieldRule], names: Collection[str], live: Values
    ) -> tuple[dict[str, ExtractedValue], list[str]]:
        """Return the values of all the pipeline's fields, and the names of those that were read just now.

        `names` are all that a rule can mention, including those of the fields that are switched off. `live` is the data
        of the published profile, if there is one.
        """
        if not self._page:
            raise ItemError(
                Message("mapping.no_page", "There is no page to read, since the step that crawls it was skipped.")
            )
        chain, read = self._chain(self._page), list[str]()
        for wave in waves(self._fields):
            tasks = [task for task in self._tasks(wave) if self._is_stale(task)]
            if tasks and live:
                from engine.mapping.refresh import Refresh  # Only a published profile needs its many patterns.

                self._refresh = self._refresh or await Refresh.of(live, self._page, self._ctx)
                self._keep_approved(tasks, self._refresh)
                tasks = [task for task in self._tasks(wave) if self._is_stale(task)]
            results = await run_chain(chain, [task for task in tasks if not task.has_gap])
            self._extracted |= {task.name: self._to_store(task, results.get(task.name, Found())) for task in tasks}
            if refresh := self._refresh:
                self._extracted |= {
                    task.name: refresh.with_doubts(task.name, self._extracted[task.name], task.previous)
                    for task in tasks
                }
            self._extracted |= {name: self._with_options(self._extracted[name], self._fields[name]) for name in wave}
            read += [task.name for task in tasks]
        self._apply_rules([rule for rule in rules if rule.field in self._fields], names)
        return {name: self._extracted[name] for name in fields_of(self._ctx) if name in self._extracted}, read

    def _keep_approved(self, tasks: Sequence[_Task], refresh: "Refresh") -> None:
        """Base the answers that still hold on the new page. That needs the page to be all that has changed for them."""
        old_page = _text_digest(refresh.old_page)
        for task in tasks:
            stored = self._extracted.get(task.name)
            is_current = stored and task.field.ask and stored.basis == self._basis(task.field, old_page)
            if stored and is_current and (kept := refresh.kept(task.name, stored, task.known)):
                self._extracted[task.name] = replace(kept, basis=task.basis)

    def _basis(self, field: Field, page_digest: str) -> str:
        return digest([page_digest, field.reading_options, field.ask and self._asker.identity])[:12]

    def _with_options(self, extracted: ExtractedValue, field: Field) -> ExtractedValue:
        """Return the value with the doubt and the needs that follow from the field's present options."""
        doubt = None
        if extracted.value is None and field.required:
            doubt = Message("mapping.required_missing", "It is required, and the page does not give it.")
        elif extracted.value is not None and field.unit:
            doubt = units.doubt(extracted.value, self._model.evidence.lines_around(extracted.quote or ""), field)
        if extracted.value is not None and extracted.scanned and not field.trust_scans:
            doubt = doubt or READ_THE_SCAN
        if extracted.value is not None and field.composed and not field.trust:
            doubt = doubt or READ_IT
        return replace(extracted, doubt=doubt, needs=field.needed or None)

    def _apply_rules(self, rules: Sequence[FieldRule], names: Collection[str]) -> None:
        resolved = resolve_fields(self._item.data, self._extracted) if rules else {}
        for rule in rules:
            if violation := rule.violation(resolved, names, self._ctx):
                extracted = self._extracted[rule.field_to_doubt(resolved, self._fields)]
                earlier = None if extracted.doubt in REASONS_TO_READ else extracted.doubt
                extracted.doubt = join_messages([earlier, violation])

    def _chain(self, page: CrawledPage) -> list[Extractor]:
        """Return the extractors in the order in which they are tried. The model costs most, so it comes last."""
        parsed = ParsedPage(page, self._ctx.store)
        asking: Extractor = self._model
        if self._learn:
            from engine.mapping.extractors.learnt import LearntExtractor

            asking = LearntExtractor(self._item, page, self._fields, self._model, self._asker)
        return [SelectExtractor(parsed), JsonLdExtractor(parsed), PatternExtractor(parsed), asking]

    def _tasks(self, wave: Sequence[str]) -> list[_Task]:
        resolved, tasks = resolve_fields(self._item.data, self._extracted), []
        for name in wave:
            field, previous = self._fields[name], resolved[name].state if name in resolved else None
            known = {need: resolved[need].value if need in resolved else None for need in field.needed}
            question = self._fill_in(field.ask, known) if field.ask else ""
            page = self._html_digest if field.select or field.jsonld else self._text_digest
            task = _Task(
                name,
                field,
                " ".join((question or "").split()),
                known,
                previous.extracted.failed if previous else 0,
                previous=previous,
                basis=self._basis(field, page),
                has_gap=question is None,
            )
            tasks.append(task)
        return tasks

    def _fill_in(self, question: str, known: Mapping[str, FieldValue]) -> str | None:
        """Return the rendered question, or None if it would have a gap. A fallback, as with `or`, leaves none."""
        if "{" not in question:
            return question
        if None not in known.values():
            return self._ctx.render(question, fields=known)
        try:
            text = self._ctx.render(question, fields=known)
        except ItemError:
            return None
        try:
            marked = self._ctx.render(question, fields={name: _GAP if v is None else v for name, v in known.items()})
        except ItemError:
            return text
        # A filter such as `upper` prints a missing value as the word None.
        with_gaps = "(?i:none)?".join(map(re.escape, marked.split(_GAP)))
        return None if _GAP in marked and re.fullmatch(with_gaps, text) else text

    def _is_stale(self, task: _Task) -> bool:
        if task.previous is None:
            return True
        old, is_confirmed = task.previous.extracted, task.previous.is_confirmed
        if old.basis != task.basis or (old.unasked and not task.has_gap):
            return True
        if (old.given, old.question) != (task.given, task.question):
            # Only a field that it needs has changed, and an answer that is always a doubt replaces no approved one.
            stays = task.field.composed and not task.field.trust and is_confirmed
            return not stays or self._names_a_replaced_value(task, old)
        return old.failed > 0 and not is_confirmed

    def _names_a_replaced_value(self, task: _Task, old: ExtractedValue) -> bool:
        """Return True if the field's text holds a value that a person has replaced in a field that it needs."""
        extracted = {need: self._extracted[need].value for need in task.known if need in self._extracted}
        return any(
            says(str(old.value or ""), value) and not says(str(task.known[need] or ""), value)
            for need, value in extracted.items()
            if isinstance(value, str)
        )

    def _to_store(self, task: _Task, found: Found) -> ExtractedValue:
        return ExtractedValue(
            type=task.field.type,
            edition=self._edition(task, found),
            basis=task.basis,
            given=task.given,
            question=task.question,
            value=found.value,
            quote=found.quote,
            url=found.url,
            suggestion=found.suggestion,
            problem=found.problem,
            failed=task.failures + 1 if found.failed else 0,
            unasked=task.has_gap,
            sentences=found.sentences,
            context_doubts=list(found.context_doubts) or None,
            extractor=found.extractor,
            located=found.located,
            scanned=self._scans.gave(found),
        )

    def _edition(self, task: _Task, found: Found) -> str:
        """Return the old edition if a person's approval still covers the result, and otherwise a new one."""
        if previous := task.previous:
            # With the same page and options, another answer comes from a person's correction of a field that it needs.
            follows_correction = previous.extracted.basis == task.basis and previous.extracted.given != task.given
            is_covered = follows_correction and not self._needs_review(task, previous, found)
            if is_covered or _means_the_same(previous, found, task.field):
                return previous.extracted.edition
        return digest([found.value, found.suggestion, bool(found.problem), *_contradictions(found.sentences)])[:12]

    def _needs_review(self, task: _Task, previous: FieldState, found: Found) -> bool:
        """Return True if an answer that follows from the correction of another field has to be seen by a person."""
        old = previous.extracted
        if previous.correction:
            return False
        if task.field.composed and not task.field.trust:
            return old.unasked or self._names_a_replaced_value(task, old)
        if old.value is None or found.is_sure:
            return False
        # The old value answered another question, such as that for the address of another person.
        return not task.field.composed or self._names_a_replaced_value(task, old)


def _text_digest(page: CrawledPage | None) -> str:
    return digest([page["text"], [part["url"] for part in page["parts"]]] if page else [None, []])


def _means_the_same(previous: FieldState, found: Found, field: Field) -> bool:
    """Return True if the new answer means the same as the reviewed one, so that no new review is needed."""
    old = previous.extracted
    if found.value is not None or old.value is not None:
        if old.sentences and not {*_contradictions(found.sentences)} <= {*_contradictions(old.sentences)}:
            return False  # The person overruled another doubt than this one.
        return (old.value, bool(old.problem)) == (found.value, bool(found.problem))
    if previous.correction:
        return old.type == field.type
    if previous.is_confirmed and previous.confirmed and previous.confirmed.value is not None:
        return False  # The approved value survived an empty answer, but its evidence is from an older page.
    return not found.problem or (bool(old.problem) and old.suggestion == found.suggestion)


def _contradictions(sentences: Sequence[Sentence]) -> list[str]:
    return [str(one.reason) for one in sentences if one.doubt and severity(one.doubt) is Severity.CONTRADICTED]
