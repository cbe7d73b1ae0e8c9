"""What a person may change about an item, as flat names: `text`, `fields.title`, `translations.en.summary`.

The values and what they mean are those of the queue file, which nests them.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

from engine.base.errors import BadInput, suggest
from engine.context import Context
from engine.kinds import Item
from engine.review import decisions

Place = tuple[str, ...]


def editable(ctx: Context, item: Item) -> dict[str, Any]:
    """Each name with its present value."""
    return {name: value for name, _, value in _slots(decisions.editable(ctx, item))}


def nested(ctx: Context, item: Item, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The changes as `decisions.edit` takes them."""
    before = decisions.editable(ctx, item)
    after, places = deepcopy(before), {name: place for name, place, _ in _slots(before)}
    for name, value in changes.items():
        if name not in places:
            raise BadInput(f"'{name}' cannot be changed. {suggest(name, places)}")
        if name == "image" and value and value != before["image"]:
            # A path would let someone with no access to the machine post any picture of the workspace.
            raise BadInput("From here an image can only be taken out. Name another one in the record or queue file.")
        section = after
        for key in places[name][:-1]:
            section = section[key]
        section[places[name][-1]] = None if value == "" else value
    return {name: value for name, value in after.items() if value != before[name]}


def _slots(values: Mapping[str, Any]) -> Iterator[tuple[str, Place, Any]]:
    for name, value in values.items():
        if name == "doubts":
            yield from ((f"fields.{key}", (name, key, "value"), entry["value"]) for key, entry in value.items())
        elif name != "text" or "fields" not in values:  # A profile's text follows its fields.
            yield from _leaves((name,), value)


def _leaves(place: Place, value: Any) -> Iterator[tuple[str, Place, Any]]:
    if not isinstance(value, dict):
        yield ".".join(place), place, value
    elif place[0] == "entities" and len(place) == 3:
        yield ".".join(place), (*place, "id"), value["id"]
    else:
        for key, entry in value.items():
            yield from _leaves((*place, key), entry)
