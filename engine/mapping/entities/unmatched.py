"""Collects the names in profiles that link to no entity, so that a person can decide each name once."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from engine.core.context import Context
from engine.core.flow import MERGED
from engine.mapping.entities.current_links import current_id, current_lists
from engine.mapping.entities.current_list import CurrentList
from engine.mapping.entities.shortlist import MAX_CANDIDATES
from engine.mapping.entities.words import name_key
from engine.mapping.field_state import TITLE_FIELDS, FieldState
from engine.mapping.flow import makes_profiles
from engine.mapping.profile import Entity
from engine.mapping.resolved_field import resolve_fields

_REVISIONS = "SELECT id, key, revision FROM items WHERE playbook = ? AND pipeline = ? AND status NOT IN ('rejected', ?)"


@dataclass(frozen=True)
class _Mention:
    item_id: str
    title: str
    field: str
    text: str
    state: FieldState


@dataclass(frozen=True)
class UnmatchedName:
    name: str
    """Its most frequent spelling."""
    profiles: Mapping[str, str]
    """The title of each profile that has it, by the item's id."""
    is_ignored: bool
    """A person has decided that it needs no entity."""
    seen_candidates: Sequence[str]
    """The ids of the candidates that its profiles' reviews list."""

    def candidates(self, entities: CurrentList) -> list[Entity]:
        """Return the entities that the name might mean. This searches the list, so call it only for what is shown."""
        ids = [*(one.id for one in entities.match(self.name).shortlist), *self.seen_candidates]
        return [*{one.id: one for one in map(entities.get, ids) if one}.values()][:MAX_CANDIDATES]


class UnmatchedNames:
    """Finds the names of one playbook. An instance that is kept reads only the profiles that have changed."""

    def __init__(self) -> None:
        self._read: dict[str, tuple[int, list[_Mention]]] = {}
        """By an item's id, a revision and the names in it."""

    def of(self, ctx: Context, type: str) -> list[UnmatchedName]:
        """Return the names in waiting and finished profiles that link to nothing in a list, the most frequent first."""
        groups: dict[str, list[_Mention]] = {}
        ignored = set[str]()
        for pipeline in ctx.playbook.pipelines:
            lists = {name: one for name, one in current_lists(ctx, pipeline).items() if one.type == type}
            for mention in self._mentions(ctx, pipeline) if lists and makes_profiles(ctx, pipeline) else ():
                entities, text = lists.get(mention.field), mention.text
                # A known name has no link only where a person has made an exception.
                if entities and not current_id(text, mention.state, entities) and not entities.known(text):
                    groups.setdefault(name_key(text), []).append(mention)
                    ignored.update([name_key(text)] if entities.is_unlinked(text) else [])
        names = [_summary(mentions, is_ignored=key in ignored) for key, mentions in groups.items()]
        return sorted(names, key=lambda one: (-len(one.profiles), name_key(one.name)))

    def _mentions(self, ctx: Context, pipeline: str) -> Iterator[_Mention]:
        rows = ctx.store.db.execute(f"{_REVISIONS} ORDER BY seq", [ctx.playbook.name, pipeline, MERGED]).fetchall()
        for id, key, revision in rows:
            if id not in self._read or self._read[id][0] != revision:
                fields = resolve_fields(ctx.store.items.data_at(id, revision))
                title = next(
                    (str(fields[name].value) for name in TITLE_FIELDS if name in fields and fields[name].value), key
                )
                mentions = [
                    _Mention(id, title, name, text, resolved.state)
                    for name, resolved in fields.items()
                    for text in resolved.names
                    if text in resolved.state.links
                ]
                self._read[id] = revision, mentions
            yield from self._read[id][1]


def _summary(mentions: Sequence[_Mention], *, is_ignored: bool) -> UnmatchedName:
    ((name, _),) = Counter(one.text for one in mentions).most_common(1)
    candidates = Counter(id for one in mentions for id in one.state.links[one.text].candidates or ())
    profiles = {one.item_id: one.title for one in mentions}
    return UnmatchedName(name, profiles, is_ignored, [id for id, _ in candidates.most_common()])
