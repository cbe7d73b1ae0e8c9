"""Which earlier texts a draft has to differ from."""

from datetime import datetime

from engine.checks.passages import action
from engine.context import Context


def may_repeat(ctx: Context) -> bool:
    """Two readers can both be told "Danke!"."""
    return action(ctx) == "reply"


def counts_since(ctx: Context) -> datetime | None:
    again = ctx.pipeline.settings.again
    return None if again is None else ctx.now() - again
