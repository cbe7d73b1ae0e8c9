"""An item's main page with its layout, and what has been learnt there about each of a step's fields."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from engine.base.files import digest
from engine.core.context import Context
from engine.mapping.asking import Asker
from engine.mapping.crawled_page import CrawledPage
from engine.mapping.fields import Field
from engine.mapping.learning import fresh_outlines
from engine.mapping.learning.locator_set import Location, LocatorSet, model_errs
from engine.mapping.learning.locators import FieldReader
from engine.mapping.learning.outline import Outline
from engine.mapping.learning.tables import Layouts, LocatorSets


def questions_of(fields: Mapping[str, Field], asker: Asker) -> dict[str, str]:
    """Return for each learnable field the digest under which its locators are kept. A changed question has another."""
    return {
        name: digest([name, field.reading_options, asker.identity])[:16]
        for name, field in fields.items()
        if field.is_copied
    }


def host_of(url: str | None) -> str:
    """Return the site that a page belongs to. All saved pages count as one site, whose name is empty."""
    return urlsplit(url).netloc.lower() if url and url.startswith(("http://", "https://")) else ""


class PageInLayout:
    def __init__(self, outline: Outline, url: str, layout: int, questions: Mapping[str, str], ctx: Context) -> None:
        self._outline, self._url, self.layout, self._questions = outline, url, layout, questions
        self._language, self._sets = ctx.playbook.settings.language, LocatorSets(ctx.store.db)
        self._readers: dict[str, FieldReader] = {}
        self._locations: dict[str, tuple[LocatorSet, Location]] = {}

    @classmethod
    async def of(cls, page: CrawledPage, questions: Mapping[str, str], ctx: Context) -> "PageInLayout | None":
        """Return None for a page without HTML, and for one that may not be the page at all."""
        main = page["parts"][0]
        if not main["html"] or page.get("doubts"):
            return None
        url = main["url"] or ""
        outline = await fresh_outlines.take(main["html"], ctx)
        layout = Layouts(ctx.store.db).of_page(host_of(url), url, outline.features)
        return None if layout is None else cls(outline, url, layout, questions, ctx)

    def locator_set(self, name: str) -> LocatorSet:
        """Return the field's set as it is now. Other pages change it whenever this one waits."""
        return self._sets.of(self.layout, self._questions[name])

    def model_errs(self) -> bool:
        return model_errs([*map(self.locator_set, self._questions)])

    def locate(self, name: str, field: Field, locator_set: LocatorSet | None = None) -> Location:
        """Return what the field's locators make of the page. A caller that has just read their set can pass it."""
        locator_set, known = locator_set or self.locator_set(name), self._locations.get(name)
        if not known or known[0] is not locator_set:
            known = self._locations[name] = locator_set, locator_set.locate(self.reader(name, field))
        return known[1]

    def reader(self, name: str, field: Field) -> FieldReader:
        if name not in self._readers:
            self._readers[name] = FieldReader(self._outline, self._url, field, self._language)
        return self._readers[name]
