"""Tells which published profiles have changed, without reading them."""

from typing import NamedTuple

from engine.base.files import digest
from engine.core.context import Context
from engine.mapping.merging.combination import shows
from engine.mapping.merging.groups import Merges


class ProfileStamp(NamedTuple):
    number: int
    """It is unique in the workspace, and other profiles do not change it."""
    stamp: str
    """It changes whenever the profile's items do. The playbook and the entity lists are not covered."""


def item_stamps(ctx: Context, pipeline_name: str) -> dict[str, ProfileStamp]:
    """Return the stamp of each live item by its id, before any are merged."""
    # After a restore a revision's number can recur with other data, so its time counts too.
    sql = """SELECT id, seq, json_array(key, live_revision, source_digest, revisions.created_at,
                                        json_extract(state, '$.page_check.confirmed_at', '$.learning.wrong_fields',
                                                     '$.learning.wrong_in_revision'))
             FROM items LEFT JOIN revisions ON item_id = id AND number = live_revision
             WHERE playbook = ? AND pipeline = ? AND live_revision IS NOT NULL ORDER BY seq"""
    rows = ctx.store.db.execute(sql, [ctx.playbook.name, pipeline_name])
    return {id: ProfileStamp(number, stamp) for id, number, stamp in rows}


def profile_stamps(ctx: Context, pipeline_name: str) -> dict[str, ProfileStamp]:
    """Return the stamps by id, in the order of `published.profiles`. Some of these items may give no profile."""
    live, merges = item_stamps(ctx, pipeline_name), Merges(ctx.store.db)
    found = dict(live)
    for item_id, group in merges.groups(ctx.playbook.name, pipeline_name).items():
        shown = [one for one in group.ids if one in live and shows(group, one, live)]
        if item_id in shown[:1]:
            stamp = digest([group.ids, merges.keys_of(group), shown, [*map(live.get, group.ids)]])
            found[item_id] = live[item_id]._replace(stamp=stamp)
        else:
            found.pop(item_id, None)
    return found
