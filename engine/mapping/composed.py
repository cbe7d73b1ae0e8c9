"""Asks for a composed text sentence by sentence, each with its own quotes, and reads such an answer.

The entries of a list in the model's own words, or of a list of choices, are treated like sentences.
"""

from dataclasses import replace

from engine.base.lists import entries_of
from engine.core.item import Values
from engine.core.messages import Message
from engine.mapping.asking import object_schema
from engine.mapping.evidence import Evidence, unmarked
from engine.mapping.extractors.base import Found
from engine.mapping.field_state import Sentence
from engine.mapping.fields import Field
from engine.mapping.values import UnusableValue, tidy, to_field_type
from engine.text.sentences import split_sentences

MAX_QUOTE_LENGTH = 1000
_MALFORMED = Message("sentence.reply_malformed", "it needs sentences, each with a text and quotes")
_Written = tuple[str, list[str]]
"""A sentence and its quotes, as the model wrote them."""


def has_sentences(field: Field) -> bool:
    return field.composed and field.type in ("text", "list")


def describe(field: Field) -> str:
    """Return the form of the answer in words, since not every server shows the schema to the model."""
    if field.type == "text":
        kind, part = "text in your own words", "sentence"
    elif field.choices:
        kind, part = f"a list of any of: {' | '.join(field.choices)}", "entry"
    else:
        kind, part = "a list of texts in your own words", "entry"
    return (
        f'{kind}. Instead of quote and value, give {{"{_key(field)}": [{{"quotes": ["..."], "text": "one {part}"}}]}}, '
        f"with an empty list if the page has no answer. A {part}'s quotes are whole sentences of the page, copied "
        "word for word, and show every name, number and claim in it"
    )


def schema(field: Field) -> Values:
    text = {"type": "string"} | ({"enum": field.choices} if field.choices else {})
    # The quotes come first, so that the model looks before it writes.
    part = object_schema({"quotes": {"type": "array", "items": {"type": "string"}}, "text": text})
    return object_schema({_key(field): {"type": "array", "items": part}})


def check_answer(answer: object, field: Field, page: Evidence, subject: str) -> Found:
    """Check each sentence against its own quotes. Raise UnusableValue if the answer has the wrong form.

    `subject` holds the words that need no quote, because the question or the page's title has them.
    """
    from engine.mapping import support  # Its many patterns take long to compile.

    written = _read(answer, field)
    texts = [text for text, _ in written]
    value = to_field_type(texts if field.type == "list" else " ".join(texts), field)
    if value is None:
        return Found()
    sentences, urls = list[Sentence](), list[str | None]()
    for text, quotes in written:
        found = {quote: page.passages(quote) for quote in quotes}
        passages = [passage for of_quote in found.values() for passage in of_quote]
        if not quotes:
            doubt: Message | None = no_quote()
        elif missing := [quote for quote, of_quote in found.items() if not of_quote]:
            doubt = quote_not_on_page(missing[0])
        elif field.choices:
            doubt = support.choice_doubt(text, field.choices, passages, page.language)
        else:
            doubt = support.sentence_doubt(text, passages, subject, page)
        sentences.append(Sentence(text, list(dict.fromkeys(passage.text for passage in passages)), doubt))
        urls += [passage.url for passage in passages]
    if not urls:
        return Found(suggestion=value, problem=sentences[0].doubt)
    return with_sentences(Found(value, url=urls[0]), sentences)


def with_sentences(found: Found, sentences: list[Sentence]) -> Found:
    """Return the result with these sentences, all their quotes, and the first of their doubts as its problem."""
    quote = " … ".join(dict.fromkeys(quote for sentence in sentences for quote in sentence.quotes))
    problem = next((sentence.reason for sentence in sentences if sentence.doubt), None)
    return replace(found, quote=quote, problem=problem, sentences=sentences)


def no_quote() -> Message:
    return Message("mapping.no_quote", "The model gave no quote for its suggestion.")


def quote_not_on_page(quote: str) -> Message:
    return Message(
        "mapping.quote_not_on_page",
        'The model quotes "{quote}", which is not on the page.',
        quote=tidy(quote)[:MAX_QUOTE_LENGTH],
    )


def _key(field: Field) -> str:
    return "sentences" if field.type == "text" else "entries"


def _read(answer: object, field: Field) -> list[_Written]:
    """Return the sentences of an answer.

    A server that does not enforce the schema may return a quote and a value, as for any other field. Then, as when a
    model puts several sentences into one entry, each sentence has all the quotes.
    """
    if isinstance(answer, dict) and "value" in answer:
        value = to_field_type(answer["value"], field)
        parts: list[object] = [{"text": text, "quotes": answer.get("quote")} for text in entries_of(value)]
    elif isinstance(answer, dict) and _key(field) in answer:
        parts = entries_of(answer[_key(field)])
    else:
        raise UnusableValue(_MALFORMED)
    written: dict[str, list[str]] = {}
    for part in parts:
        if not isinstance(part, dict) or not isinstance(part.get("text"), str):
            raise UnusableValue(_MALFORMED)
        quotes = [str(quote) for quote in entries_of(part.get("quotes", part.get("quote"))) if str(quote or "").strip()]
        value = to_field_type(part["text"] if field.choices else unmarked(part["text"]), field)
        for text in split_sentences(value) if isinstance(value, str) else value or ():
            written.setdefault(text, []).extend(quotes)
    return list(written.items())
