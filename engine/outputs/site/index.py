"""The JSON on which a language's pages search and filter."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from engine.mapping.profile import Profile, Value
from engine.outputs.site.views import Card, Views


def filter_names(profiles: Sequence[Profile], written_out: Sequence[str] | None) -> list[str]:
    """The fields that the playbook names, or else those by which a visitor can narrow a list down."""
    if written_out is not None:
        return list(written_out)
    useful, entries = dict[str, bool](), Counter[tuple[str, str]]()
    for value in (value for profile in profiles for value in profile.values):
        useful[value.name] = useful.get(value.name) or bool(value.entities) or value.type in ("choice", "boolean")
        if isinstance(value.value, list):
            entries.update({(value.name, str(entry)) for entry in value.value})
    recurring = {name for (name, _), count in entries.items() if count > 1}
    return [name for name in useful if useful[name] or name in recurring]


def search_index(
    profiles: Sequence[Profile],
    cards: Mapping[str, Card],
    words: Mapping[str, str],
    filters: Sequence[str],
    views: Views,
) -> dict[str, Any]:
    """An option has the same key in every language, so that a filter outlasts the language switch."""
    facets: dict[str, dict[str, Any]] = {name: {"name": name, "label": None, "options": {}} for name in filters}
    entries = []
    for profile in profiles:
        card, chosen = cards[profile.id], {}
        for value in (value for value in profile.values if value.name in facets):
            options, facet = dict(_options(value, views)), facets[value.name]
            facet["label"] = facet["label"] or views.pick(value.labels)
            facet["options"].update(options)
            chosen[value.name] = list(options)
        shown = {name: getattr(card, name) for name in ("page", "title", "names", "summary", "language")}
        entries.append(shown | {"category": profile.category, "filters": chosen, "words": words[profile.id]})
    return {
        "categories": {name: views.category(name) for name in views.plan.categories},
        "filters": [facet for facet in facets.values() if facet["options"]],
        "profiles": entries,
    }


def _options(value: Value, views: Views) -> Iterator[tuple[str, str]]:
    if value.entities:
        return ((entity.id, views.entity_name(entity)) for entity in value.entities)
    if value.type == "date":
        return iter([(value.value[:4], value.value[:4])])
    keys = [str(entry) for entry in (value.value if isinstance(value.value, list) else [value.value])]
    labels = [part.text for part in views.parts(value)]
    return zip(keys, labels if len(labels) == len(keys) else keys, strict=True)
