"""One HTTP request and its response. Both convert to JSON, so that a worker can make the request."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from engine.base.files import MB
from engine.services.crawler.page import Document, TreeReader
from engine.services.crawler.problems import TEMPORARY, Problem, ProblemKind, is_temporary_status
from engine.services.crawler.settings import HttpSettings


class _JsonModel(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")


class Request(_JsonModel):
    url: str
    want: Literal["page", "bytes", "start", "rendered"] = "bytes"
    """`start` is the first `max_bytes` of the body. `rendered` runs the scripts of the HTML in `body`."""
    max_bytes: int = 10 * MB
    method: str = "GET"
    headers: dict[str, str] = {}
    body: bytes = b""
    delay: float = 1
    per_host: int = 2
    allow_private: bool = False
    timeout: float = 30
    max_attempts: int = 3
    contact: str | None = None
    proxy: str | None = Field(None, repr=False)
    no_proxy: str = ""
    proxy_dns: bool = False
    language: str = "en"
    """The language in which scanned pages are read."""
    tree_reader: TreeReader | None = Field(None, exclude=True)
    """It is not sent to a worker."""

    @classmethod
    def from_settings(cls, settings: HttpSettings, **fields: object) -> "Request":
        seconds = {"delay": settings.delay.total_seconds(), "timeout": settings.timeout.total_seconds()}
        return cls.model_validate(dict(settings) | seconds | fields)

    def copy_with(self, **fields: object) -> "Request":
        return self.model_copy(update=fields)


class Response(_JsonModel):
    url: str
    status: int = 0
    """It is 0 if no complete response arrived."""
    headers: dict[str, str] = {}
    """The names are in lower case."""
    cookies: dict[str, str] = {}
    content: bytes = b""
    document: Document | None = None
    is_robots_failure: bool = False
    """The page was not requested. This is the failed response for its site's robots.txt."""
    problem: Problem | None = None
    """What went wrong, unless the status says it."""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300 and not self.problem

    @property
    def is_retryable(self) -> bool:
        return self.has_problem(*TEMPORARY) if self.problem else is_temporary_status(self.status)

    def has_problem(self, *kinds: ProblemKind) -> bool:
        return self.problem is not None and self.problem.kind in kinds
