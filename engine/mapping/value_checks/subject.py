"""What a field asks for, as far as its name, its labels and its question show."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from engine.mapping.field_state import TITLE_FIELDS
from engine.text.words import content_words, fold, words_of

if TYPE_CHECKING:
    from engine.mapping.fields import Field

_FIRST_QUESTION = re.compile(r".*?(?:\?|$)", re.DOTALL)
_QUOTATION = re.compile(r'„[^“”"]*[“”"]|"[^"]*"')
_PREFIXES = re.compile(r"^ge(?=\w{5})")
_STEM_LENGTH = 5


class FieldTraits(NamedTuple):
    """The options of a field that the checks look at. To unpickle a `Field`, a process would import the whole core."""

    type: str
    label: str | dict[str, str] | None
    entity: str | None


@dataclass(frozen=True)
class Subject:
    name: str
    field: "Field | FieldTraits"
    question: str

    @property
    def is_title(self) -> bool:
        return self.name in TITLE_FIELDS and self.field.type == "text"

    @cached_property
    def names(self) -> list[str]:
        """The field's name and labels, in lower case."""
        label = self.field.label or {}
        labels = [label] if isinstance(label, str) else label.values()
        return [name.lower() for name in (self.name.replace("_", " "), *labels)]

    @cached_property
    def _wording(self) -> str:
        return "\n".join([_first_question(self.question), *self.names])

    def asks_for(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self._wording))

    def is_echoed_by(self, text: str) -> bool:
        """Return True if a text repeats a word of the field's, as "Gefördert von" does for "Wer fördert es?"."""
        own = {stem(word) for language in ("de", "en") for word in content_words(self._wording, language)}
        common = set(content_words(text, "de")) & set(content_words(text, "en"))
        return any(stem(word) in own for word in common)

    def is_named(self, label: str) -> bool:
        """Return True if a label on the page is the field's name or one of its labels."""
        return any([*map(fold, words_of(name))] == [*map(fold, words_of(label))] for name in self.names)


def stem(word: str) -> str:
    """Return a rough key for the forms of a word. It needs no dictionary."""
    return _PREFIXES.sub("", fold(word))[:_STEM_LENGTH]


@lru_cache(maxsize=1024)
def _first_question(ask: str) -> str:
    """Return the question without what follows it, which often says what is not wanted: "Nicht die Webredaktion"."""
    question: str = _FIRST_QUESTION.findall(_QUOTATION.sub("", ask))[0]
    return re.split(r"(?i)[,(;.] ?(?:aber |but )?(?:nicht|not|ohne|keine?)\b", question)[0].lower()
