"""What the model is asked about a field, and what of its answer counts."""

from dataclasses import dataclass
from typing import Any

from engine.mapping import evidence
from engine.mapping.asking import record
from engine.mapping.evidence import Evidence, Passage
from engine.mapping.fields import Field
from engine.mapping.values import Unusable, tidy, typed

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
_COMPOSED = {"text": "text in your own words", "list": "a list of texts in your own words"}
_JSON_TYPES = {"integer": "integer", "number": "number", "boolean": "boolean", "list": "array"}
_LONGEST_CLAIM = 1000


@dataclass(frozen=True)
class Found:
    """A field's result. With nothing in it, it says that the page does not give the value."""

    value: Any = None
    """Only with evidence."""
    quote: str | None = None
    url: str | None = None
    suggestion: Any = None
    problem: str | None = None
    failed: bool = False
    """The reply was unusable, so the field is asked again when the step next runs."""

    @property
    def rank(self) -> tuple[bool, ...]:
        """Of the results from the pieces of one page, the highest counts."""
        return self.value is not None, self.value is not None and not self.problem, bool(self.problem), not self.failed


def described(field: Field) -> str:
    """The kind of value in words, since not every server shows the schema to the model."""
    if field.choices:
        return f"{'a list of any' if field.type == 'list' else 'exactly one'} of: {' | '.join(field.choices)}"
    return _COMPOSED[field.type] if not field.verbatim and field.type in _COMPOSED else _DESCRIPTIONS[field.type]


def schema(field: Field) -> dict[str, Any]:
    value: dict[str, Any] = {"type": [_JSON_TYPES.get(field.type, "string"), "null"]}
    if field.type == "list":
        value["items"] = {"type": "string"} | ({"enum": field.choices} if field.choices else {})
    elif field.choices:
        value["enum"] = [*field.choices, None]
    # The quote comes first, so that the model looks before it answers.
    return record({"quote": {"type": ["string", "null"]}, "value": value})


def unusable(why: str) -> Found:
    return Found(problem=f"The model's reply is unusable: {why}.", failed=True)


def judged(answer: Any, field: Field, page: Evidence) -> Found:
    """Check one field's part of a reply against the page."""
    if answer is None:
        return Found()
    if not isinstance(answer, dict) or "value" not in answer:
        return unusable("it needs a value and a quote")
    try:
        value = typed(_unmarked(answer["value"], field), field)
    except Unusable as error:
        return unusable(str(error))
    if value is None:
        return Found()
    quotes = answer.get("quote") if isinstance(answer.get("quote"), list) else [answer.get("quote")]
    quote = "\n".join(str(one) for one in quotes or () if one is not None)
    if not quote.strip():
        return Found(suggestion=value, problem="The model gave no quote for its suggestion.")
    if field.type in ("url", "email") and (passage := page.address(value, quote)):
        return Found(value, passage.text, passage.url)
    if passages := page.passages(quote):
        return _in_passages(value, field, passages, page)
    claim = tidy(quote)[:_LONGEST_CLAIM]
    return Found(suggestion=value, problem=f'The model quotes "{claim}", which is not on the page.')


def _unmarked(value: Any, field: Field) -> Any:
    if isinstance(value, list):
        return [_unmarked(entry, field) for entry in value]
    return evidence.unmarked(value) if isinstance(value, str) and field.type != "url" and not field.choices else value


def _in_passages(value: Any, field: Field, passages: list[Passage], page: Evidence) -> Found:
    quote, url = " … ".join(passage.text for passage in passages), passages[0].url
    entries = value if isinstance(value, list) else [value]
    if field.composed and field.type not in ("url", "email"):
        texts = entries if field.type in _COMPOSED and not field.choices else []
        lacking = ", ".join(one for text in texts for one in page.lacks(text))
        return Found(value, quote, url, problem=f"The page does not say: {lacking}." if lacking else None)
    homes = {entry: next((one for one in passages if _stands_in(entry, field, one)), None) for entry in entries}
    missing = [entry for entry, home in homes.items() if not home]
    if not missing:
        home = next(filter(None, homes.values()))
        return Found(value, quote, home.url, problem=_ambiguity(value, field, home, page.language))
    rest = [entry for entry in entries if entry not in missing] or None
    what = "The suggestion does" if rest is None else f"Of the suggestion, {', '.join(missing)} does"
    return Found(rest, quote, url, value, f"{what} not stand in the quote.")


def _stands_in(entry: Any, field: Field, passage: Passage) -> bool:
    return field.type not in ("url", "email") and evidence.holds(passage, entry, field.type)


def _ambiguity(value: Any, field: Field, passage: Passage, language: str) -> str | None:
    """For the likes of 1.234 and 05/11/2027, unless the model reads them as the playbook's language does."""
    if field.type not in ("integer", "number", "date"):
        return None
    width = len(value) if field.type == "date" else None
    found = evidence.readings(passage.text, value, field.type, language)
    if any(len({str(meaning)[:width] for meaning in one.meanings}) == 1 for one in found):
        return None
    return f"The quote's {'date' if width else 'number'} can be read in two ways. Check that this is the right one."


def merged(first: Found | None, second: Found) -> Found:
    """The results from two pieces of one page, as one."""
    if first is None:
        return second
    if isinstance(first.value, list) and isinstance(second.value, list):
        if set(second.value) <= set(first.value):
            return first
        value, problem = list(dict.fromkeys(first.value + second.value)), first.problem or second.problem
        return Found(
            value, f"{first.quote} … {second.quote}", first.url, first.suggestion or second.suggestion, problem
        )
    best, other = sorted([first, second], key=lambda found: found.rank, reverse=True)
    if isinstance(best.value, list) and other.problem:
        return Found(best.value, best.quote, best.url, other.suggestion, other.problem, other.failed)
    return best
