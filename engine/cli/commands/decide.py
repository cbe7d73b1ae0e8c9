from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.base.errors import BadInput
from engine.cli.console import person, playbook_argument, say, workspace_of

if TYPE_CHECKING:
    from engine.kinds import Item
    from engine.review.queue import Queue

ids_argument = click.argument("ids", metavar="ID...", nargs=-1, required=True)


def _decide(playbook: Path, ids: tuple[str, ...], decision: Callable[["Queue", "Item"], "Item"]) -> None:
    import asyncio
    from functools import partial

    from engine.review.queue import Queue
    from engine.runtime.carry import carry_through
    from engine.store.item import NEEDS_ATTENTION

    with workspace_of(playbook) as ctx:
        queue, failed = Queue(ctx), False
        queue.scan()
        for item_id in ids:
            item = asyncio.run(carry_through(queue, queue.decide(item_id, partial(decision, queue))))
            ahead = "The running engine, or the next run, takes it from here." if item.in_work else ""
            say(f"{item.id} is {item.status}. {item.reason or ahead}".strip())
            failed |= item.status in NEEDS_ATTENTION
    raise SystemExit(int(failed))


@click.command()
@playbook_argument
@ids_argument
@click.option("--not-sent", is_flag=True, help="For a failed_manual_check: you looked, and it did not go out.")
@click.option("--sent", is_flag=True, help="For a failed_manual_check: you looked, and it did go out.")
def approve(playbook: Path, ids: tuple[str, ...], not_sent: bool, sent: bool) -> None:
    """Approve items as their files stand, like a move to approved/."""
    from engine.review import decisions

    def decision(queue: "Queue", item: "Item") -> "Item":
        if sent:
            return decisions.went_out(queue.ctx, item, person())
        if problems := queue.problems(item):
            raise BadInput(" ".join(problems))
        return decisions.approve(queue.ctx, item, person(), not_sent=not_sent)

    if sent and not_sent:
        raise click.UsageError("Give --sent or --not-sent, not both.")
    _decide(playbook, ids, decision)


@click.command()
@playbook_argument
@ids_argument
@click.option("--reason", help="Why; it is kept with the item.")
def reject(playbook: Path, ids: tuple[str, ...], reason: str | None) -> None:
    """Reject items, like a move to rejected/."""
    from engine.review import decisions

    _decide(playbook, ids, lambda queue, item: decisions.reject(queue.ctx, item, person(), reason))
