"""Keeps the list of likely duplicates that wait for a person's decision."""

import asyncio
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from engine.base.files import digest
from engine.core.context import Context
from engine.core.messages import Message, plural_message
from engine.core.state import adapter_for
from engine.kinds import Item
from engine.mapping.crawled_page import page_of
from engine.mapping.entities import CurrentList
from engine.mapping.entities.current_links import current_lists, update_links
from engine.mapping.field_state import TITLE_FIELDS
from engine.mapping.fields import Field, fields_of
from engine.mapping.flow import makes_profiles
from engine.mapping.merging.agreement import is_comparable, plain_entries
from engine.mapping.merging.groups import Merges, Separations
from engine.mapping.merging.likeness import Features, Likeness, likely_pairs
from engine.mapping.merging.page_identity import address_key
from engine.mapping.published import titles_of
from engine.mapping.resolved_field import resolve_fields
from engine.store.database import to_json
from engine.store.memos import Topic

_ITEMS_PER_TURN = 25
_WORDS_OF_A_FACT = 8


@dataclass(frozen=True)
class _Stored:
    merges: str | None = None
    """The stamp of the merges with which the pairs were found, or None if all have to be found again."""
    pairs: Sequence[Likeness] = ()


_SUGGESTIONS = Topic("duplicate_suggestions", _Stored)


def merging_pipelines(ctx: Context) -> list[str]:
    """Return the pipelines whose profiles can be merged."""
    return [name for name in ctx.playbook.pipelines if makes_profiles(ctx, name) and fields_of(ctx, name)]


def waiting(ctx: Context) -> list[Likeness]:
    """Return the suggestions as of the last `update`."""
    return [pair for name in merging_pipelines(ctx) for pair in _stored(ctx, name).pairs]


def notice(ctx: Context) -> Message | None:
    if not (count := len(waiting(ctx))):
        return None
    return plural_message(
        "merge.suggestions_wait",
        "{count:,} likely duplicate waits for your decision. `engine duplicates PLAYBOOK` shows it.",
        "{count:,} likely duplicates wait for your decision. `engine duplicates PLAYBOOK` shows them.",
        count=count,
    )


def drop(ctx: Context, pipeline: str, ids: Collection[str]) -> None:
    """Remove the suggestions among items about which a person has just decided, and have the others found again."""
    left = [pair for pair in _stored(ctx, pipeline).pairs if not all(item_id in ids for item_id in pair.ids)]
    _store(ctx, pipeline, _Stored(pairs=left))


async def update(ctx: Context, pipeline: str) -> None:
    """Bring the suggestions up to date. Only the profiles that have changed are read, and compared with the others."""
    db, place, stored = ctx.store.db, [ctx.playbook.name, pipeline], _stored(ctx, pipeline)
    sql = """SELECT id FROM items LEFT JOIN profile_features ON item_id = id
             WHERE playbook = ? AND pipeline = ? AND live_revision IS NOT profile_features.revision"""
    changed, merges = {item_id for (item_id,) in db.execute(sql, place)}, Merges(db).stamp(*place) or ""
    if not changed and stored.merges == merges:
        return
    _store(ctx, pipeline, _Stored(pairs=stored.pairs))  # If the engine stops now, the next one compares them all.
    await _update_features(ctx, pipeline, sorted(changed))
    sql = """SELECT id, features FROM items JOIN profile_features ON item_id = id WHERE playbook = ? AND pipeline = ?
             AND id NOT IN (SELECT item_id FROM merges WHERE is_alias) ORDER BY seq"""
    among = changed if stored.merges == merges else None
    pairs = await asyncio.to_thread(_pairs_among, db.execute(sql, place).fetchall(), among)
    pairs += [pair for pair in stored.pairs if among and among.isdisjoint(pair.ids)]
    with ctx.store.transaction():
        likeliest_first = sorted(pairs, key=lambda pair: (-pair.score, pair.ids))
        _store(ctx, pipeline, _Stored(merges, list(_undecided(ctx, pipeline, likeliest_first))))


async def _update_features(ctx: Context, pipeline: str, ids: Sequence[str]) -> None:
    db, fields, lists = ctx.store.db, fields_of(ctx, pipeline), current_lists(ctx, pipeline)
    for start in range(0, len(ids), _ITEMS_PER_TURN):
        batch = ids[start : start + _ITEMS_PER_TURN]
        with ctx.store.transaction():
            db.execute(
                "DELETE FROM profile_features WHERE item_id IN (SELECT value FROM json_each(?))", [to_json(batch)]
            )
            for item in ctx.store.items.live(ctx.playbook.name, pipeline, batch):
                features = to_json(vars(_features(item, fields, lists, ctx.playbook.settings.language)))
                db.insert(
                    "profile_features", {"item_id": item.id, "revision": item.live_revision, "features": features}
                )
        await asyncio.sleep(0)


def _pairs_among(rows: Sequence[tuple[str, str]], changed: Collection[str] | None) -> list[Likeness]:
    return likely_pairs({item_id: adapter_for(Features).validate_json(stored) for item_id, stored in rows}, changed)


def _undecided(ctx: Context, pipeline: str, pairs: Sequence[Likeness]) -> Iterator[Likeness]:
    """Yield one pair for two profiles, however many of their pages are alike."""
    groups, separations = Merges(ctx.store.db).groups(ctx.playbook.name, pipeline), Separations(ctx.store.db)
    seen = set[frozenset[str]]()
    for pair in pairs:
        one, other = (groups[item_id].ids if item_id in groups else (item_id,) for item_id in pair.ids)
        profiles = frozenset([one[0], other[0]])
        if one != other and profiles not in seen and not separations.are_different(one, other):
            seen.add(profiles)
            yield pair


def _stored(ctx: Context, pipeline: str) -> _Stored:
    return ctx.store.memos.get(_SUGGESTIONS.of(ctx.playbook.name), pipeline) or _Stored()


def _store(ctx: Context, pipeline: str, stored: _Stored) -> None:
    ctx.store.memos.set(_SUGGESTIONS.of(ctx.playbook.name), pipeline, stored)


def _features(item: Item, fields: Mapping[str, Field], lists: Mapping[str, CurrentList], language: str) -> Features:
    sure = {name: one for name, one in resolve_fields(item.data).items() if name in fields and one.sure is not None}
    update_links(sure, lists)
    facts, hints = dict[str, str](), dict[str, str]()
    for name, one in sure.items():
        if name not in TITLE_FIELDS and is_comparable(fields[name]):
            entries = zip(one.names, plain_entries(one), strict=True)
            plain = "; ".join(sorted(one.linked.get(entry, plain) for entry, plain in entries))
            if one.type == "list" or fields[name].composed or len(plain.split()) > _WORDS_OF_A_FACT:
                hints[name] = digest(plain)[:12]
            else:
                facts[name] = plain
    page = page_of(item.data)
    address = address_key((page and page["url"]) or item.key)
    # Each saved page may come from another site.
    site = address.partition("?")[0].partition("/")[0] if ":" in address else address
    titles = list(dict.fromkeys(titles_of(item, sure, language).values())) if sure else []
    return Features(titles, site, address, facts, hints)
