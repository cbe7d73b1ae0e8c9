"""Runs the checks on the values that a model has copied from a page. They run once, when a field is read."""

from collections.abc import Mapping, Sequence
from functools import partial

from engine.base.frozen import fast_replace
from engine.core.context import Context
from engine.core.messages import Message
from engine.mapping.crawled_page import CrawledPage
from engine.mapping.evidence import Evidence
from engine.mapping.extractors.base import FieldRequest, Found
from engine.mapping.field_state import FieldValue
from engine.mapping.value_checks import labels, shapes
from engine.mapping.value_checks.on_page import Answer, doubts_on_page
from engine.mapping.value_checks.structure import PageStructure
from engine.mapping.value_checks.subject import FieldTraits, Subject
from engine.store.pages import Pages

_MAX_DOUBTS = 5


async def check_in_context(
    results: Mapping[str, Found], requests: Sequence[FieldRequest], page: CrawledPage, evidence: Evidence, ctx: Context
) -> dict[str, Found]:
    """Return the results without labels in their values, and with the doubts that their context raises."""
    answers, checked = list[Answer](), dict(results)
    for request in requests:
        if not (found := results.get(request.name)) or found.value is None:
            continue
        traits = FieldTraits(request.field.type, request.field.label, request.field.entity)
        subject, quote = Subject(request.name, traits, request.question), found.quote or ""
        if found.sentences:
            answers.append(Answer(subject, found.value, quote, (), found.sentences))
        elif not request.field.composed:
            value = _without_labels(found.value, subject, page["text"])
            answers.append(Answer(subject, value, quote, evidence.lines_around(quote)))
    if not answers:
        return checked
    pages = Pages(ctx.store.db)
    html = {digest: pages.packed_body(digest) for part in page["parts"] if (digest := part["html"])}
    of_page = await ctx.analyse(partial(doubts_on_page, answers, PageStructure(page, html), evidence.language))
    for answer, doubts in zip(answers, of_page, strict=True):
        name, doubts = answer.subject.name, [*doubts, *filter(None, [_doubt_of_shape(answer, ctx)])]
        checked[name] = fast_replace(results[name], value=answer.value, context_doubts=doubts[:_MAX_DOUBTS])
    return checked


def _without_labels(value: FieldValue, subject: Subject, page_text: str) -> FieldValue:
    if subject.field.type == "list":
        return list(dict.fromkeys(labels.without_label(entry, subject, page_text) for entry in value))
    return labels.without_label(value, subject, page_text) if subject.field.type == "text" else value


def _doubt_of_shape(answer: Answer, ctx: Context) -> Message | None:
    if answer.subject.field.type != "text" or answer.sentences:
        return None
    others = shapes.OtherPages.of(ctx).exchange(answer.subject.question, ctx.item.id, answer.value) if ctx.item else []
    return shapes.doubt(answer.value, answer.subject, others)
