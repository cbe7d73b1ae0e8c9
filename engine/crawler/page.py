"""What a step asks the crawler for, and what it gets back."""

from dataclasses import dataclass
from typing import Literal

from engine.base.files import MB


@dataclass(frozen=True)
class Fetch:
    url: str
    want: Literal["page", "bytes"] = "page"
    max_bytes: int = 10 * MB


@dataclass(frozen=True)
class Page:
    url: str
    """After redirects."""
    content: bytes = b""
    """The body, if bytes were wanted."""
