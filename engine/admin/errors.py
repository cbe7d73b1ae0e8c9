"""The refusals that have an HTTP status of their own. Any other BadInput is a 400."""

from engine.base.errors import BadInput, Conflict, EngineError


class NotLoggedIn(BadInput):
    """No session or token, or one that has ended."""


class Forbidden(BadInput):
    """The role does not allow it, or the form came from elsewhere."""


class NotFound(BadInput):
    """There is nothing at this address."""


class TooOften(BadInput):
    """Too many wrong passwords."""


def status_of(error: EngineError) -> int:
    statuses = {NotLoggedIn: 401, Forbidden: 403, NotFound: 404, Conflict: 409, TooOften: 429}
    return next((status for kind, status in statuses.items() if isinstance(error, kind)), 400)
