"""Describes the answer that the model is to give for a field, and checks an answer against the page."""

from dataclasses import replace

from engine.core.item import Values
from engine.core.messages import Message
from engine.mapping import composed, evidence, rewording
from engine.mapping.asking import object_schema
from engine.mapping.evidence import Evidence, Passage
from engine.mapping.explanation import Severity, severity
from engine.mapping.extractors.base import Found
from engine.mapping.field_state import FieldValue
from engine.mapping.fields import Field
from engine.mapping.values import UnusableValue, to_field_type

_DESCRIPTIONS = {
    "text": "text, copied word for word from the quote",
    "integer": "a whole number, written out in digits",
    "number": "a number, written out in digits",
    "date": "a date as YYYY-MM-DD; YYYY-MM or YYYY if the page is no more exact",
    "boolean": "true or false",
    "url": "a URL, exactly as on the page",
    "email": "an e-mail address, exactly as on the page",
    "list": "a list of texts, each copied word for word from the quote",
}
_JSON_TYPES = {"integer": "integer", "number": "number", "boolean": "boolean", "list": "array"}


def describe_type(field: Field) -> str:
    """Return the kind of value in words, since not every server shows the schema to the model."""
    if composed.has_sentences(field):
        return composed.describe(field)
    return f"exactly one of: {' | '.join(field.choices)}" if field.choices else _DESCRIPTIONS[field.type]


def schema(field: Field) -> Values:
    if composed.has_sentences(field):
        return composed.schema(field)
    value: dict[str, object] = {"type": [_JSON_TYPES.get(field.type, "string"), "null"]}
    if field.type == "list":
        value["items"] = {"type": "string"}
    elif field.choices:
        value["enum"] = [*field.choices, None]
    # The quote comes first, so that the model looks before it answers.
    return object_schema({"quote": {"type": ["string", "null"]}, "value": value})


def unusable(why: str) -> Found:
    problem = Message("mapping.unusable_reply", "The model's reply is unusable: {problem}.", problem=why)
    return Found(problem=problem, failed=True)


def check_answer(answer: object, field: Field, page: Evidence, subject: str = "") -> Found:
    """Check one field's part of a reply against the page.

    `subject` starts with the question, and goes on with the page's title and the values that the model was told.
    """
    if answer is None:
        return Found()
    if composed.has_sentences(field):
        try:
            return composed.check_answer(answer, field, page, subject)
        except UnusableValue as error:
            return unusable(str(error))
    if not isinstance(answer, dict) or "value" not in answer:
        return unusable(Message("mapping.reply_lacks_value", "it needs a value and a quote"))
    try:
        value = to_field_type(_without_markdown(answer["value"], field), field)
    except UnusableValue as error:
        return unusable(str(error))
    if value is None:
        return Found()
    quotes = answer.get("quote") if isinstance(answer.get("quote"), list) else [answer.get("quote")]
    quote = "\n".join(str(part) for part in quotes or () if part is not None)
    if not quote.strip():
        return Found(suggestion=value, problem=composed.no_quote())
    if field.type in ("url", "email") and (passage := page.address(value, quote)):
        return Found(value, passage.text, passage.url)
    if passages := page.passages(quote):
        if field.composed and field.type not in ("url", "email"):
            from engine.mapping import support  # Its many patterns take long to compile.

            problem = support.judgement_doubt(value, field, passages, subject, page.language)
            return Found(value, " … ".join(passage.text for passage in passages), passages[0].url, problem=problem)
        return _check_against_passages(value, field, passages, page)
    return Found(suggestion=value, problem=composed.quote_not_on_page(quote))


def _without_markdown(value: object, field: Field) -> object:
    if isinstance(value, list):
        return [_without_markdown(entry, field) for entry in value]
    return evidence.unmarked(value) if isinstance(value, str) and field.type != "url" and not field.choices else value


def _check_against_passages(value: FieldValue, field: Field, passages: list[Passage], page: Evidence) -> Found:
    """Check that the quoted passages hold the value."""
    quote, url = " … ".join(passage.text for passage in passages), passages[0].url
    entries = value if isinstance(value, list) else [value]
    sources = {entry: _source(entry, field, passages, page.language) for entry in entries}
    missing = [entry for entry, source in sources.items() if not source]
    if not missing:
        source = next(filter(None, sources.values()))
        return Found(value, quote, source.url, problem=_ambiguity(value, field, source, page.language))
    if rest := [entry for entry in entries if entry not in missing]:
        problem = Message(
            "mapping.entries_not_in_quote", "Of the suggestion, {entries} does not stand in the quote.", entries=missing
        )
    else:
        problem = Message("mapping.value_not_in_quote", "The suggestion does not stand in the quote.")
    return Found(rest or None, quote, url, value, problem)


def _source(entry: FieldValue, field: Field, passages: list[Passage], language: str) -> Passage | None:
    """Return the passage that holds a value. The names of "Ada Alt, Ben Neu" may each stand in another one."""
    if field.type in ("url", "email"):
        return None
    if source := next((one for one in passages if evidence.holds(one, entry, field.type, language)), None):
        return source
    names = rewording.row_of_names(entry) if field.type == "text" else ()
    sources = [_source(name, field, passages, language) for name in names]
    return sources[0] if sources and all(sources) else None


def _ambiguity(value: FieldValue, field: Field, passage: Passage, language: str) -> Message | None:
    """Return a doubt for a spelling such as 1.234 or 05/11/2027, unless the playbook's language decides it."""
    if field.type not in ("integer", "number", "date"):
        return None
    width = len(value) if field.type == "date" else None
    readings = evidence.readings(passage.text, value, field.type, language)
    if any(len({str(meaning)[:width] for meaning in reading.meanings}) == 1 for reading in readings):
        return None
    if field.type == "date":
        return Message(
            "mapping.ambiguous_date", "The quote's date can be read in two ways. Check that this is the right one."
        )
    return Message(
        "mapping.ambiguous_number", "The quote's number can be read in two ways. Check that this is the right one."
    )


def merge(first: Found | None, second: Found) -> Found:
    """Combine the results from two pieces of one page. Lists are joined, and otherwise the better result counts."""
    if first is None:
        return second
    if isinstance(first.value, list) and isinstance(second.value, list):
        return _joined_sentences(first, second) if first.sentences else _joined_entries(first, second)
    best, other = sorted([first, second], key=lambda found: found.rank, reverse=True)
    if isinstance(best.value, list) and other.problem:
        return replace(best, suggestion=other.suggestion, problem=other.problem, failed=other.failed)
    return best


def _joined_entries(first: Found, second: Found) -> Found:
    is_repeated = set(second.value) <= set(first.value)
    return replace(
        first,
        value=list(dict.fromkeys(first.value + second.value)),
        quote=first.quote if is_repeated else f"{first.quote} … {second.quote}",
        suggestion=first.suggestion or second.suggestion,
        problem=first.problem or second.problem,
    )


def _joined_sentences(first: Found, second: Found) -> Found:
    """An entry that both pieces give keeps its first quotes, unless the second ones contradict it."""
    sentences = {sentence.text: sentence for sentence in first.sentences}
    for sentence in second.sentences:
        if sentence.text not in sentences or (sentence.doubt and severity(sentence.doubt) is Severity.CONTRADICTED):
            sentences[sentence.text] = sentence
    joined = composed.with_sentences(replace(first, value=[*sentences]), [*sentences.values()])
    # The problem of the first may be that of an earlier piece, whose reply was unusable or had no evidence.
    return replace(joined, problem=first.problem or joined.problem)
