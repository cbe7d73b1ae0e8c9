"""The `http:` block of a playbook."""

from datetime import timedelta

from pydantic import Field

from engine.base.options import Duration, Options


class HttpSettings(Options):
    """How pages, feeds and images are fetched."""

    delay: Duration = timedelta(seconds=1)
    """The least time between two requests to one host."""
    per_host: int = Field(2, ge=1)
    """Requests at a time to one host."""
    allow_private: bool = False
    """Allow loopback and private addresses, as for an intranet."""
