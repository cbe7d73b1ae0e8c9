import asyncio
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, Literal
from urllib.parse import urlsplit

from engine.base.files import digest
from engine.context import Context
from engine.crawler.addresses import host_of, likeness, without_tracking
from engine.kinds import Record
from engine.sources.located import Located

_COLUMNS = ("id", "title", "url", "link", "summary", "content", "published", "author", "image", "tags", "feed")
_REMEMBERED = 2000


class Feed(Located):
    """The entries of an RSS or Atom feed, as plain text.

    The columns are `title`, `url` (also `link`), `summary`, `content`, `published`, `author`, `image`, `tags`, `id`,
    and `feed` for the feed's own title. An entry is taken once, even if its id or its link changes later.
    """

    kind = "feed"
    example = "source: {feed: https://example.org/blog/feed.xml}"
    complete = False

    feed: str
    """The feed's URL, or a file."""
    existing: Literal["skip", "take"] = "skip"
    """What happens to the entries that are there at the very first reading."""

    @property
    def location(self) -> str:
        return self.feed.strip()

    async def read(self, ctx: Context) -> Sequence[Record]:
        from engine.crawler.feeds import entries_of

        home, entries = await asyncio.to_thread(entries_of, await self.document(ctx), ctx.zone)
        ids, links = _telling(entries, home)
        keys: dict[str, str] = dict(ctx.store.memos.get("feeds", self.identity()) or ())
        records: dict[str, Record] = {}
        for entry in entries:
            own_id, link = entry["id"] if entry["id"] in ids else "", _link(entry)
            made_up = digest([link, entry["title"] or entry["summary"]])
            names = [digest(name) for name in (own_id, link if link in links else "") if name] or [made_up]
            fresh = without_tracking(entry["url"]) if link in links else own_id or made_up
            key = next((keys[name] for name in names if name in keys), fresh)
            keys |= dict.fromkeys(names, key)
            records.setdefault(key, Record(key, entry))
        ctx.store.memos.set("feeds", self.identity(), [*map(list, keys.items())][-_REMEMBERED - 2 * len(entries) :])
        return list(records.values())

    def columns(self) -> Collection[str]:
        return _COLUMNS

    def skips_existing(self) -> bool:
        return self.existing == "skip"


def _link(entry: dict[str, Any]) -> str:
    url = entry["url"]
    return f"{likeness(url)}#{urlsplit(url).fragment}" if host_of(url) else str(url)


def _telling(entries: Sequence[dict[str, Any]], home: str) -> tuple[set[str], set[str]]:
    """The ids and links that tell an entry from the others. Some feeds give all of them the same."""
    links_of, titles_of = defaultdict(set), defaultdict(set)
    for entry in entries:
        links_of[entry["id"]].add(_link(entry))
        titles_of[_link(entry)].add(entry["title"])
    ids = {name for name, links in links_of.items() if name and len(links) == 1}
    # Two titles for one link are a correction.
    links = {link for link, titles in titles_of.items() if link and len(titles) <= 2}
    return ids, links - {_link({"url": home})}
