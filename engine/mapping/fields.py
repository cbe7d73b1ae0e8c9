"""The options of a field in a playbook, and the order in which fields can be extracted."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Annotated, Any, Literal

import pydantic
from pydantic.json_schema import SkipJsonSchema

from engine.core.context import Context
from engine.core.messages import Message
from engine.kinds import Options, Step
from engine.mapping.entities import EntityList
from engine.playbook.scope import Scope
from engine.text.language import base_language

FieldType = Literal["text", "integer", "number", "date", "boolean", "url", "email", "choice", "list"]
METHODS = ("ask", "select", "jsonld", "pattern")
"""The options that say how a field is extracted."""
_LABELS = {
    "type": "object",
    "propertyNames": {"pattern": "^[a-z]{2,3}(-[A-Za-z]{2,4})?$"},
    "additionalProperties": {"type": "string", "minLength": 1},
}
_CHOICES = {
    "anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "object", "additionalProperties": _LABELS}]
}
_MENTION = re.compile(r"""\bfields(?:\.(\w+)|\[["'](\w+)["']\])(?![\w(])""")


class Field(Options):
    """One value of a profile. It takes exactly one of ask, select, jsonld and pattern."""

    ask: str | None = pydantic.Field(None, min_length=1)
    """The question for the model. A template, which can use other fields."""
    select: str | None = pydantic.Field(None, min_length=1)
    """A CSS selector. The value is the element's text."""
    attr: str | None = None
    """With `select`: take this attribute, such as href."""
    jsonld: str | None = pydantic.Field(None, min_length=1)
    """A path in the page's JSON-LD, which may start with a type: `name`, or `Event.location.name`."""
    pattern: str | None = pydantic.Field(None, min_length=1)
    """A regular expression on the page's Markdown. The value is its first group, or else the whole match."""
    type: FieldType = "text"
    """What the value must be. A date is ISO text, as exact as the page gives it: 2027-05-11, 2027-05 or 2027."""
    choices: Annotated[list[str], pydantic.WithJsonSchema(_CHOICES)] = []
    """What a choice can be, or the entries of a list. A mapping gives each its labels: `{Lehre: {en: Teaching}}`."""
    choice_labels: SkipJsonSchema[dict[str, dict[str, str]]] = {}  # A playbook writes them under `choices`.
    unit: str | None = pydantic.Field(None, min_length=1)
    """For a number: its currency or unit, such as EUR. A quote that gives another one is a doubt."""
    label: str | dict[str, str] | None = None
    """Its name for readers, or one for each language."""
    needs: list[str] = []
    """Fields that are asked first, and whose values the model is told. Those that `ask` uses count by themselves."""
    required: bool = False
    """It is a doubt if the page does not give it."""
    verbatim: bool = True
    """The value must stand in its quote. False lets the model compose a text."""
    trust: Literal["model"] | None = None
    """Publish a composed text, a yes or no, or a choice without a person. It still needs a quote from the page."""
    trust_scans: bool = False
    """Publish a value from a scanned page without a person, although a letter or digit may have been misread."""
    min_score: float | None = pydantic.Field(None, ge=0, le=1)
    """Its own threshold in `validate`."""
    entity: str | None = None
    """The list under `entities:` to which `normalize` links it."""
    translate: bool = False
    """Whether `translate` translates it."""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _separate_labels(cls, written: Any) -> Any:
        """Keep `choices` a list, so that adding labels changes no question and no fingerprint."""
        choices = written.get("choices") if isinstance(written, dict) else None
        return {**written, "choices": [*choices], "choice_labels": choices} if isinstance(choices, dict) else written

    @cached_property
    def reading_options(self) -> Mapping[str, object]:
        """The options that decide what is read from the page. A change to any other costs no request."""
        return self.model_dump(include={"ask", "select", "attr", "jsonld", "pattern", "type", "choices", "verbatim"})

    @cached_property
    def needed(self) -> list[str]:
        mentioned = (dotted or indexed for dotted, indexed in _MENTION.findall(self.ask or ""))
        return list(dict.fromkeys([*self.needs, *mentioned]))

    @property
    def composed(self) -> bool:
        """Whether the value is the model's own judgement, which code cannot find in a quote."""
        return bool(self.ask and (not self.verbatim or self.type == "boolean" or self.choices))

    @property
    def is_copied(self) -> bool:
        """Whether the model copies the value from the page, so that its place there can be learnt."""
        return bool(self.ask) and not self.composed

    def labels(self, name: str, language: str) -> dict[str, str]:
        plain = self.label if isinstance(self.label, str) else name.replace("_", " ").capitalize()
        return {language: plain, **(self.label if isinstance(self.label, dict) else {})}

    def choice_label(self, choice: str, language: str) -> str | None:
        """Return the playbook's label for a choice. One for `en` also holds for `en-GB`."""
        labels = self.choice_labels.get(choice, {})
        return labels.get(language) or labels.get(base_language(language))


class Group(Options):
    """Fields that are switched on and off together."""

    enabled: bool = True
    """False leaves its fields out of every request and profile."""
    fields: dict[str, Field]
    """The fields, by name."""


class DeclaresFields(Step):
    """A step from whose options the other steps and the outputs learn a pipeline's fields."""

    @property
    @abstractmethod
    def declared(self) -> Mapping[str, Field]:
        """The fields that are switched on, in the playbook's order."""

    @property
    @abstractmethod
    def lists(self) -> Mapping[str, EntityList]:
        """The entity lists that those fields name, by type."""


class Translates(Step):
    """A step from whose options others learn into which languages a pipeline's fields are translated."""

    @property
    @abstractmethod
    def targets(self) -> list[str]:
        """The languages."""


def targets_of(steps: Iterable[Step]) -> list[str]:
    return [language for step in steps if isinstance(step, Translates) for language in step.targets]


def declared_by(steps: Iterable[Step]) -> dict[str, Field]:
    return {name: field for step in steps if isinstance(step, DeclaresFields) for name, field in step.declared.items()}


def refuse_after_text(step: Step, scope: Scope) -> None:
    """Refuse a step that judges or changes values after the text is written, since the text would keep them."""
    if writer := next((earlier.kind for earlier in scope.earlier if earlier.changes_text), None):
        scope.fault(
            Message(
                "mapping.step_after_text",
                "'{step}' comes too late, since '{writer}' has written the text. Move it before '{writer}'.",
                step=step.kind,
                writer=writer,
            )
        )


def fields_of(ctx: Context, pipeline_name: str | None = None) -> dict[str, Field]:
    """Return the fields of the named pipeline, or else of the context's own."""
    if pipeline_name is None:
        return declared_by(step for _, step in ctx.steps())
    return declared_by(stage.step(None) for stage in ctx.playbook.pipelines[pipeline_name].stages)


def lists_of(ctx: Context, pipeline_name: str) -> dict[str, EntityList]:
    """Return the lists to which a pipeline's fields are linked, by type."""
    steps = (stage.step(None) for stage in ctx.playbook.pipelines[pipeline_name].stages)
    return {type: found for step in steps if isinstance(step, DeclaresFields) for type, found in step.lists.items()}


def waves(fields: Mapping[str, Field]) -> list[list[str]]:
    """Group the names into waves, each of which needs only earlier ones. Raise graphlib.CycleError for a cycle.

    Fields that need no model get a wave of their own, so that a question that needs them costs no further request.
    """
    order = TopologicalSorter({name: [n for n in field.needed if n in fields] for name, field in fields.items()})
    order.prepare()
    result, ready = [], set[str]()
    while order.is_active():
        ready |= set(order.get_ready())
        now = {name for name in ready if not fields[name].ask} or ready
        result.append([name for name in fields if name in now])
        order.done(*now)
        ready = ready - now
    return result
