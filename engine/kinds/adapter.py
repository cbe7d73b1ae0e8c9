"""The base class of adapters, which connect the engine to one account on one platform, and the types that they use."""

import mimetypes
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field

from engine.base.errors import EngineError
from engine.base.options import Options
from engine.core.item import Values
from engine.core.messages import Message
from engine.kinds.kind import Kind

if TYPE_CHECKING:
    from engine.core.context import Context


class Limits(Options):
    """How much one account sends in a day of the playbook's time zone, over all playbooks of the workspace."""

    max_posts_per_day: int = Field(1, ge=0)
    """Posts."""
    max_comments_per_day: int = Field(3, ge=0)
    """Comments and replies together."""
    max_likes_per_day: int = Field(10, ge=0)
    """Likes."""


@dataclass(frozen=True)
class Rules:
    """What a platform accepts."""

    max_length: int | None = None
    unit: Literal["utf16", "graphemes"] = "graphemes"
    url_length: int | None = None
    """Every URL counts as this many characters."""
    max_bytes: int | None = None
    max_hashtags: int | None = None
    image: Literal["optional", "required", "none"] = "optional"
    image_ratio: tuple[float, float] | None = None
    """The least and the greatest width to height. An image outside is padded before approval."""
    max_image_bytes: int | None = None
    max_image_pixels: int | None = None
    """The greatest width times height. A larger image is scaled down before approval."""
    max_gif_pixels: int | None = None
    """The same for an animation, which is sent as a GIF."""
    animation: bool = True
    """False if the platform shows only the first frame of an animation."""
    jpeg_only: bool = False
    """True if it takes no other format. A still image is then converted before approval."""
    max_alt_length: int | None = None
    """The most characters in an image's alt text."""
    counts_mention_domain: bool = True
    """False if @name@server counts only as long as @name."""
    max_media: int = 1
    """The most images and videos in one post."""
    video_types: tuple[str, ...] = ()
    """The videos that it takes: video/mp4, video/quicktime, or both."""
    max_video_bytes: int | None = None
    video_seconds: tuple[int, int] | None = None
    """The least and the greatest length of a video."""
    mixed_media: bool = False
    """True if a video may stand beside other media."""
    thread: bool = False
    first_comment: bool = False
    warning: bool | tuple[str, ...] = False
    """Whether it has content warnings, or the fixed labels that it has in their place."""
    card: Literal["none", "by_server", "given"] = "none"
    """Whether it shows link cards, and if so, whether it makes them itself or is given their content."""
    edit: bool = False
    """True if `Adapter.edit` can change the text of a live post."""
    delete: bool = False
    """True if `Adapter.delete` can delete one."""
    metrics: bool = False
    """True if `Adapter.metrics` gives its figures."""


_MEDIA_TYPES = {
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".gif": "image/gif",
    ".mp4": "video/mp4",
    ".mov": "video/quicktime",
}


@dataclass(frozen=True)
class Media:
    """An image or a video, fitted to the platform and free of metadata."""

    path: Path
    alt: str | None = None

    @property
    def type(self) -> str:
        """Its MIME type."""
        return _MEDIA_TYPES.get(self.path.suffix) or mimetypes.guess_type(self.path)[0] or "application/octet-stream"

    @property
    def is_video(self) -> bool:
        return self.type.startswith("video/")


@dataclass(frozen=True)
class LinkCard:
    """The preview of a link."""

    url: str
    title: str
    description: str | None = None
    image: Path | None = None


@dataclass(frozen=True)
class Receipt:
    """A platform's clear confirmation of a send."""

    url: str | None = None
    screenshot: Path | None = None
    remote_id: str | None = None
    """The platform's own name for the message, by which a later part answers it."""


@dataclass(frozen=True)
class Metrics:
    """How readers have responded to a message. A figure that the platform does not give is None."""

    likes: int | None = None
    shares: int | None = None
    replies: int | None = None
    """With the account's own. The engine subtracts the later parts of a thread."""
    views: int | None = None


@dataclass(frozen=True)
class OutgoingMessage:
    """One part to send, exactly as it was approved. It holds only what the adapter's `Rules` say that it takes."""

    item_id: str
    action: str
    """post, reply, comment or like."""
    text: str
    url: str | None = None
    image: Path | None = None
    """The first image of `media`. An adapter that takes one image needs only this and `alt`."""
    alt: str | None = None
    target: Values | None = None
    """The post or comment that is answered or liked: its `url`, and where known its `id`, `author` and `text`."""
    media: Sequence[Media] = ()
    warning: str | None = None
    """A content warning."""
    card: LinkCard | None = None
    part: int = 1
    """Its number among the `parts` of a thread, from 1. A first comment is the last part."""
    parts: int = 1
    is_first_comment: bool = False
    earlier: Sequence[Receipt] = ()
    """The receipts of the parts before it. That of a part which only a person has seen on the platform is empty."""

    def __post_init__(self) -> None:
        if self.image and not self.media:
            object.__setattr__(self, "media", [Media(self.image, self.alt)])
        elif first := next((one for one in self.media if not one.is_video), None):
            object.__setattr__(self, "image", first.path)
            object.__setattr__(self, "alt", first.alt)


@dataclass(frozen=True)
class Remark:
    """A post or comment that was read on a platform."""

    id: str
    """The same at every reading, and whichever way it was found."""
    url: str
    """The page on which it can be answered."""
    author: str
    text: str
    own: bool = False
    """The account itself wrote it."""
    post_url: str | None = None
    """For a comment: the post under which it stands."""
    post_text: str | None = None
    mention: str | None = None
    """What an answer has to hold for the author to be told of it, such as @name."""
    answered: bool = False
    """The account has already replied to it."""
    maybe_answered: bool = False
    """A comment of the account follows it, and the site does not show what that one answers."""


class SendError(EngineError):
    """A send failed.

    If it is raised before the commit, the send is tried again. From the commit on, the engine assumes that the message
    may have gone out, unless the error is a `NotSent`.
    """

    def __init__(self, message: str, *, cause: str = "send_failed", screenshot: Path | None = None) -> None:
        super().__init__(message)
        self.cause = cause
        self.screenshot = screenshot


class Refused(SendError):
    """This one item cannot be sent, as when its target was deleted. The platform is fine."""


class Halt(SendError):
    """The platform needs a person, as with a CAPTCHA or a login wall. It stays halted until a person resumes it."""


class NotSent(SendError):
    """The platform's answer proves that nothing went out. Raised by the commit, it counts as raised before it."""


class Declined(NotSent, Refused):
    """The platform answered that it does not take this one message."""


class AccessDenied(NotSent, Halt):
    """The platform answered that it takes nothing with this login."""


class RateLimited(NotSent):
    """The platform answered that there were too many requests. The account is left alone for `retry_after`."""

    def __init__(self, message: str, retry_after: timedelta) -> None:
        super().__init__(message, cause="rate_limited")
        self.retry_after = retry_after


class Draft(ABC):
    """A message that has been prepared on the platform, so that only the final request or click is left."""

    token: Any = None
    """JSON that is stored before the commit, and lets `Adapter.settle` tell afterwards whether it went out."""
    screenshot: Path | None = None
    """A picture of the prepared message, which a dry run keeps."""

    @abstractmethod
    async def commit(self) -> Receipt:
        """Send the message once, with no retry. Raise SendError on anything but a clear confirmation."""


class Adapter(Kind):
    """An entry under `platforms`."""

    adapter: str | None = None
    """The adapter or recipe to use. Default: the platform's name."""
    enabled: bool = True
    """A disabled platform gets no new items, and its approved ones wait."""
    limits: Limits | None = None
    """Daily limits that differ from the playbook's."""

    fallback: ClassVar[bool] = False
    """True if it serves every adapter name that no kind has, as the browser driver does with the recipes."""
    is_local: ClassVar[bool] = False
    """True if it sends without a network, and `settle` finds what it has sent. Its sends then share commits."""
    _name: str = ""

    @property
    def name(self) -> str:
        """The platform's key in the playbook."""
        # `self._name` would go through pydantic's `__getattr__`, which is slow for a value that is read so often.
        return str((self.__pydantic_private__ or {})["_name"])

    def actions(self) -> Collection[str]:
        """Return what it can send (post, reply, comment, like), and which of `comments`, `read` and `tagged` it has."""
        return ("post",)

    def known_rules(self, action: str) -> Rules:
        """Return what the platform accepts, as far as that is known without asking it."""
        return Rules()

    async def rules(self, action: str, ctx: "Context") -> Rules:
        """Return what the platform accepts. Override this to ask the server, and raise Unavailable if it is down."""
        return self.known_rules(action)

    def stored_rules(self, action: str, ctx: "Context") -> Rules:
        """Return what `rules` last found out, without asking the server. Override it along with `rules`."""
        return self.known_rules(action)

    @abstractmethod
    def identity(self) -> str:
        """Return a name that only this account has, and that holds no secret. An approval is void once it differs."""

    def missing_credentials(self, ctx: "Context") -> Sequence[str]:
        """Return the required environment variables that are not set. Its items wait while there are any."""
        return ()

    def login_problem(self, ctx: "Context") -> Message | None:
        """Return why a person has to log in first. It asks no server. Its items wait while there is one."""
        return None

    def expiry_notice(self, ctx: "Context") -> Message | None:
        """Return a message if its login has expired, or is about to. It asks no server."""
        return None

    def is_connected_by_login(self) -> bool:
        """Return True if a login chooses its account. One dry run on that account then counts for every action."""
        return False

    def rehearsal(self) -> str | None:
        """Return a fingerprint of what has to pass a dry run before anything is sent, or None if nothing has to."""
        return None

    @abstractmethod
    def open(self, message: OutgoingMessage, ctx: "Context") -> AbstractAsyncContextManager[Draft]:
        """Prepare the message without sending it, or raise SendError. Leaving without a commit discards the draft."""

    async def settle(self, message: OutgoingMessage, token: Any, ctx: "Context") -> Receipt | None:
        """Look for the message after an unclear commit or a crash, and return a receipt if it is on the platform.

        None does not prove that it was not sent.
        """
        return None

    async def edit(self, live: Receipt, message: OutgoingMessage, ctx: "Context") -> None:
        """Give a live part the message's text, and keep the rest of it. Raise SendError.

        It must be safe to repeat, and must never create a post. The receipt of an older post has only its `url`.
        """
        raise NotImplementedError

    async def delete(self, live: Receipt, ctx: "Context") -> None:
        """Delete a live part, or raise SendError. It must be safe to repeat: a part that is gone counts as deleted."""
        raise NotImplementedError

    async def metrics(self, parts: Sequence[Receipt], ctx: "Context") -> Sequence[Metrics | None]:
        """Return the figures of each live part, with None for one that is gone. Raise SendError."""
        raise NotImplementedError

    async def comments(self, posts: Sequence[str], ctx: "Context") -> Sequence[Remark]:
        """Return the comments under the account's recent posts, including the posts at these URLs. Raise SendError."""
        raise NotImplementedError

    async def read(self, url: str, ctx: "Context") -> Remark:
        """Return the post at a URL, whoever wrote it. Raise Refused if it is gone, and SendError on other failures."""
        raise NotImplementedError

    async def tagged(self, tag: str, ctx: "Context") -> Sequence[Remark]:
        """Return recent posts with a hashtag, or raise SendError."""
        raise NotImplementedError
