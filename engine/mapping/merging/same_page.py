"""Finds the item that already reads the page to which another item's address leads.

That item is the primary, and the other becomes its alias: it is still refreshed, but skips every step after the crawl.
"""

import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from datetime import datetime

from engine.base.errors import BadInput, ItemError, Unavailable
from engine.base.files import digest
from engine.core.context import Context
from engine.core.item import Review, title_of
from engine.core.messages import Message
from engine.core.state import adapter_for
from engine.kinds import Item
from engine.mapping.field_state import CORRECTED_VALUES, EXTRACTED, TITLE_FIELDS
from engine.mapping.fields import fields_of
from engine.mapping.merging.agreement import is_same_name, word_set
from engine.mapping.merging.groups import Merges, Separations
from engine.mapping.merging.page_identity import (
    PageIdentity,
    address_key,
    drops_query,
    is_route,
    main_heading,
    names_an_entry,
)
from engine.mapping.state import Visits
from engine.services.crawler.addresses import host_of, is_web_url, resolve_url, shown_url
from engine.services.crawler.page import Page
from engine.services.crawler.subpages import is_home
from engine.store.pages import Pages

NO_SUCH_PAGE = "playbook-engine-no-such-page"
Open = Callable[[str, datetime | None], Awaitable[Page]]
_COLUMN = re.compile(r"""\bsource(?:\.(\w+)|\[["']([^"']+)["']\])""")
_ADDRESS_COLUMNS = ("url", "link", "list_url")
_MOST_CANDIDATES = 5


class PageIdentities:
    """The page that each item of the context's pipeline last read."""

    def __init__(self, ctx: Context) -> None:
        self._db, self._place = ctx.store.db, [ctx.playbook.name, ctx.pipeline.name]

    def get(self, item_id: str) -> PageIdentity | None:
        stored = self._db.value("SELECT identity FROM page_identities WHERE item_id = ?", [item_id])
        return adapter_for(PageIdentity).validate_json(stored) if stored else None

    def set(self, item_id: str, page: PageIdentity | None) -> None:
        row: dict[str, str | None] = {"item_id": item_id}
        if page:
            row |= {"address": page.address, "canonical": page.canonical_address, "heading": page.heading_key}
            row["identity"] = adapter_for(PageIdentity).dump_json(page, exclude_defaults=True).decode()
        self._db.insert("page_identities", row, replace=True)

    def unknown_ids(self) -> list[str]:
        """Return the items that were crawled before their pages were recorded here."""
        sql = """SELECT id FROM items WHERE playbook = ? AND pipeline = ? AND revision > 0
                 AND id NOT IN (SELECT item_id FROM page_identities) ORDER BY seq"""
        return [item_id for (item_id,) in self._db.execute(sql, self._place)]

    def linked_to(self, item_id: str, page: PageIdentity) -> dict[str, PageIdentity]:
        """Return the other items whose addresses lead to the page. Of a whole site that does, only a few are read."""
        found, heading = dict[str, PageIdentity](), page.heading_key
        for address in filter(None, dict.fromkeys([page.address, page.canonical_address])):
            sql = "SELECT 1 FROM page_identities WHERE (address = ?1 OR canonical = ?1) AND item_id != ?2 LIMIT 1"
            if not self._db.value(sql, [address, item_id]):
                continue  # This is the usual case, and far quicker to find out.
            for column in ("address", "canonical"):
                found |= self._select(item_id, f"{column} = ? AND heading = ?", address, heading)
                found |= self._select(item_id, f"{column} = ?", address)
        return {other_id: other for other_id, other in found.items() if page.is_linked_to(other)}

    def with_same_heading(self, item_id: str, page: PageIdentity) -> dict[str, PageIdentity]:
        return dict(self._select(item_id, "heading = ?", page.heading_key))

    def _select(self, item_id: str, condition: str, *values: str) -> Iterator[tuple[str, PageIdentity]]:
        sql = f"""SELECT item_id, identity FROM page_identities CROSS JOIN items ON items.id = item_id
                  WHERE {condition} AND item_id != ? AND playbook = ? AND pipeline = ? LIMIT {_MOST_CANDIDATES}"""
        for other_id, stored in self._db.execute(sql, [*values, item_id, *self._place]).fetchall():
            yield other_id, adapter_for(PageIdentity).validate_json(stored)


def identify(ctx: Context, item: Item, asked: str, page: Page, *, has_scripts: bool) -> PageIdentity | None:
    """Return the identity of the page that an item has read, or None if it was sent to some site's home page."""
    before, fields = PageIdentities(ctx).get(item.id), fields_of(ctx, item.pipeline)
    url, asked, title = page.url.partition("#")[0], shown_url(asked), title_of(item.source)
    fragment, heading = asked.partition("#")[2], main_heading(page.text) or page.title
    canonical = page.signs.canonical
    html = Pages(ctx.store.db).html(page.html) if page.html and (fragment or canonical is None) else ""
    if html and canonical is None:
        from engine.services.crawler.canonical import canonical_of

        canonical = canonical_of(html, url)
    is_section = not has_scripts if is_route(fragment) else bool(fragment) and names_an_entry(html, fragment, title)
    used = {dotted or indexed for field in fields.values() for dotted, indexed in _COLUMN.findall(field.ask or "")}
    identity = PageIdentity(
        asked,
        url,
        page.title,
        heading,
        digest(page.text),
        page.html,
        ctx.now(),
        canonical=canonical or None,
        section=fragment if is_section else "",
        view=fragment if has_scripts else "",
        columns=digest({name: item.source.get(name) for name in used - {*_ADDRESS_COLUMNS}}) if used else "",
        name="" if fields.keys() & TITLE_FIELDS else title,
    )
    if address_key(asked) == identity.address:
        return identity
    is_as_before = before is not None and (before.asked, before.address) == (asked, identity.address)
    known_as = before.heading if before else title
    is_expected = any(is_same_name(known_as, name) for name in (heading, page.title))
    if is_home(url) and not is_home(asked) and not (is_expected or _is_named_in(asked, f"{host_of(url)} {heading}")):
        return None
    is_surprise = before.may_be_detour if before and is_as_before else bool(known_as) and not is_expected
    return replace(
        identity,
        is_named=ctx.store.items.has_key(item.playbook, item.pipeline, url, item.platform),
        may_be_detour=is_surprise or (not is_expected and (page.signs.is_bare or drops_query(asked, url))),
    )


def _is_named_in(address: str, text: str) -> bool:
    """Return True if the text has the last part of the address, as when a project has moved to a domain of its own."""
    name = word_set(re.sub(r"\.\w+$", "", address.partition("#")[0].rstrip("/").rpartition("/")[2]))
    return bool(name) and name <= word_set(text)


async def record_page(ctx: Context, item: Item, asked: str, page: Page, open: Open, *, has_scripts: bool) -> None:
    """Record which page an item has read, and make it an alias if another item reads that page, or end that."""
    identities, merges = PageIdentities(ctx), Merges(ctx.store.db)
    identity = identify(ctx, item, asked, page, has_scripts=has_scripts)
    if identity:
        identity = await _checked_for_detour(ctx, item, identity, open)
        await _follow_moved_primary(ctx, item, identity, open, has_scripts=has_scripts)
    # Nothing is awaited inside, so that of two items which arrive together, the second finds the first.
    async with ctx.store.shared_transaction():
        before, primary_id = identities.get(item.id), merges.primary_of(item.id)
        identities.set(item.id, identity)
        if primary_id != item.id:
            if not identity or _is_still_alias(ctx, item, identity, primary_id):
                return
            release(ctx, item.id)
        has_moved = identity and before and not (before.address == identity.address and identity.is_linked_to(before))
        if identity and (primary := find_primary(ctx, item, identity, has_moved=bool(has_moved))):
            add_alias(ctx, item, primary)


async def _checked_for_detour(ctx: Context, item: Item, identity: PageIdentity, open: Open) -> PageIdentity:
    """Before two redirects are joined, see whether the site sends an address that does not exist the same way."""
    is_alias = Merges(ctx.store.db).primary_of(item.id) != item.id
    if identity.is_named or identity.may_be_detour or is_alias or not is_web_url(identity.asked):
        return identity
    others = PageIdentities(ctx).linked_to(item.id, identity).values()
    if not others or any(other.is_named for other in others):
        return identity
    unknown = await _open_quietly(open, resolve_url(identity.asked.rstrip("/"), NO_SUCH_PAGE) or "", None)
    return replace(identity, may_be_detour=unknown is not None and address_key(unknown.url) == identity.address)


async def _follow_moved_primary(
    ctx: Context, item: Item, identity: PageIdentity, open: Open, *, has_scripts: bool
) -> None:
    """Fetch the address of an item that may have come to lead to this page since its last refresh."""
    identities, primary_id = PageIdentities(ctx), Merges(ctx.store.db).primary_of(item.id)
    if primary_id != item.id:
        other_id = None if _is_still_alias(ctx, item, identity, primary_id) else primary_id
    elif identities.get(item.id) or identities.linked_to(item.id, identity):
        return
    else:
        earlier = identities.with_same_heading(item.id, identity).items()
        namesakes = (one for one, page in earlier if page.title == identity.title and page.read_at < item.created_at)
        other_id = next(namesakes, None)
    other, known = ctx.store.items.get(other_id or ""), identities.get(other_id or "")
    page = await _open_quietly(open, known.asked, ctx.now()) if other and known else None
    if other and known and page and not page.signs.notice:
        now = identify(ctx, other, known.asked, page, has_scripts=has_scripts)
        if now and now.is_linked_to(identity):
            identities.set(other.id, now)


async def _open_quietly(open: Open, url: str, since: datetime | None) -> Page | None:
    try:
        return await open(url, since)
    except (ItemError, BadInput, Unavailable):
        return None


def _is_still_alias(ctx: Context, item: Item, identity: PageIdentity, primary_id: str) -> bool:
    """The two are refreshed at different times, so their texts are not compared again."""
    primary = PageIdentities(ctx).get(primary_id)
    if item.missing_since or not primary:
        return True
    return identity.is_linked_to(primary) and (
        is_same_name(identity.heading, primary.heading)
        or identity.address == primary.address
        or not is_home(identity.canonical or primary.canonical or "")
    )


def find_primary(ctx: Context, item: Item, identity: PageIdentity, *, has_moved: bool) -> Item | None:
    """Return the item that should stand for this one. An item that has values yields only if it has moved there, or
    if the other has the better claim.
    """
    merges, pages, is_new = Merges(ctx.store.db), Pages(ctx.store.db), not EXTRACTED.is_in(item.data)
    linked = PageIdentities(ctx).linked_to(item.id, identity)
    ids = {merges.primary_of(other_id) for other_id, other in linked.items() if identity.is_same_page(other, pages)}
    for other in sorted(filter(None, map(ctx.store.items.get, ids - {item.id})), key=rank):
        if Separations(ctx.store.db).are_different(merges.group_of(item.id).ids, merges.group_of(other.id).ids):
            continue
        if other.status == "rejected":
            if is_new and rejection_covers(other, item) and not (other.missing_since or has_lost_its_page(other)):
                return other
        elif is_new or has_moved or rank(other) < rank(item):
            return other
    return None


def rank(item: Item) -> tuple[bool, bool, bool, bool, datetime, int, str]:
    """Return a key by which the item with the best claim to a page comes first."""
    is_corrected = bool(item.data.get(CORRECTED_VALUES.key))
    is_rejected, is_live = item.status == "rejected", item.live_revision is not None
    return is_rejected, not is_live, not is_corrected, not item.touched, item.created_at, len(item.id), item.id


def rejection_covers(rejected: Item, other: Item) -> bool:
    """Return False if a rule rejected the item by a column in which the other item's record differs."""
    used = set(rejected.provenance.columns.get(rejected.step or "", ()))
    return rejected.touched or all(rejected.source.get(name) == other.source.get(name) for name in used)


def has_lost_its_page(item: Item) -> bool:
    return any(visit.gone for visit in item.state.get(Visits).by_step.values())


def add_alias(ctx: Context, item: Item, primary: Item) -> None:
    stands_in = item.live_revision is not None and primary.live_revision is None
    Merges(ctx.store.db).add_alias(item.id, primary.id, stands_in=stands_in)


def release(ctx: Context, item_id: str) -> None:
    """End an alias. It is remembered, so that the profile which the item now makes causes no second post."""
    merges = Merges(ctx.store.db)
    others = [other for other in merges.group_of(item_id).ids if other != item_id]
    merges.remove(item_id)
    Separations(ctx.store.db).add([item_id], others, were_merged=True, by_person=False)


def alias_reason(primary_id: str) -> Message:
    return Message("merge.same_page", "It leads to the same page as {id}, which stands for both.", id=primary_id)


def alias_review(review: Review, crawl_step: str) -> Review:
    """Return the review state of an alias. Whatever a person decides, it has to go through the crawl again."""
    return replace(review, resume_at=crawl_step, required_because=None)


def present_aliases(ctx: Context, item_id: str) -> list[Item]:
    """Return the item's aliases whose records are still in the source, or within their grace period."""
    merges = (merge for merge in Merges(ctx.store.db).into(item_id) if merge.is_alias)
    aliases = filter(None, (ctx.store.items.get(merge.item_id) for merge in merges))
    overdue = ctx.now() - ctx.pipeline.settings.grace
    return [
        one for one in aliases if one.status != "rejected" and not (one.missing_since and one.missing_since <= overdue)
    ]


def alias_addresses(ctx: Context, item_id: str) -> list[str]:
    known = (PageIdentities(ctx).get(alias.id) for alias in present_aliases(ctx, item_id))
    return [identity.asked for identity in known if identity]
