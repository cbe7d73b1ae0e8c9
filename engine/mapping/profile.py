"""A profile as the public sees it. The site, the API, exports and `source: {pipeline: ...}` all read these classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import computed_field

from engine.core.item import Values
from engine.mapping.field_state import FieldValue


@dataclass(frozen=True)
class Entity:
    type: str
    """Its key under `entities:`."""
    id: str
    name: str
    aliases: Sequence[str] = ()
    details: Values = field(default_factory=dict)
    """The other columns of its file. A ROR dump gives `city`, `state`, `country` and `website`."""
    latitude: float | None = None
    longitude: float | None = None
    """In degrees. An entity has both coordinates or neither."""
    former_ids: Sequence[str] = ()
    """The ids that now lead to this entity, since their own entities were merged into it or replaced by it."""


@dataclass(frozen=True)
class Value:
    """A field that has a value beyond doubt."""

    name: str
    type: str
    """text, integer, number, date, boolean, url, email, choice or list."""
    labels: Mapping[str, str]
    """By language. The playbook's own is always there."""
    value: FieldValue
    """A date is ISO text, as exact as the page gives it: 2027-05-11, 2027-05 or 2027."""
    translations: Mapping[str, FieldValue] = field(default_factory=dict)
    quote: str | None = None
    url: str | None = None
    """The page on which the quote stands."""
    entities: Sequence[Entity] = ()
    corrected: bool = False
    """A person gave this value."""
    linked: Sequence[str] = ()
    """The entries of a list for which `entities` stand."""
    composed: bool = False
    """The model wrote this text in its own words, and no person has rewritten it."""
    machine_translated: Sequence[str] = ()
    """The languages of those `translations` that the model made."""
    scanned: bool = False
    """Its quote was read from a scanned page by text recognition, and no person has replaced the value."""


@dataclass(frozen=True)
class ProfilePage:
    """A page that a profile was made from."""

    url: str
    title: str | None
    item_id: str
    """The item that read the page."""


@dataclass(frozen=True)
class FormerId:
    """A profile that was merged into another one. Its addresses now lead there."""

    id: str
    key: str
    category: str


@dataclass(frozen=True)
class Profile:
    """What is published about one thing, such as a project. It is made from the pages of one or more items."""

    id: str
    """Its public id. It is taken from the item that first made the profile, and does not depend on its pages."""
    key: str
    category: str
    """The pipeline's name."""
    titles: Mapping[str, str]
    """By language. The playbook's own is always there."""
    pages: Sequence[ProfilePage]
    """The main page, and then its frames and subpages. There are none only if the record names no page."""
    values: Sequence[Value]
    """In the playbook's order."""
    texts: Mapping[str, str]
    """Markdown by language, from the category's template, with every value escaped. Empty without a template."""
    checked_at: datetime
    """When these values were made, or last found on the page at a refresh."""
    former_ids: Sequence[FormerId] = ()
    """The profiles that were merged into this one."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def url(self) -> str | None:
        """The address of the main page."""
        return self.pages[0].url if self.pages else None
