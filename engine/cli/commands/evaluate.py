import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from engine.base.secrets import redact
from engine.cli.console import json_option, playbook_argument, print_json, print_table, say

if TYPE_CHECKING:
    from engine.authoring.evaluation import Evaluation
    from engine.authoring.scoring import Score

_SHOWN = 10


@click.command("eval")
@playbook_argument
@click.argument("gold", required=False, type=click.Path(path_type=Path))
@click.option("--pipeline", metavar="NAME", help="Only this pipeline.")
@click.option("--where", metavar="CONDITION", help="Only the rows that meet it, such as \"source.site == 'a'\".")
@click.option("--limit", metavar="N", type=click.IntRange(min=1), help="At most this many pages, spread evenly.")
@json_option
def evaluate(playbook: Path, gold: Path | None, as_json: bool, **options: Any) -> None:
    """Score the extraction against a gold file, or without one against what reviewers corrected and confirmed.

    It asks the playbook's model about every page, and changes no item. Exit status 1 if a page could not be done.
    """
    import asyncio

    from engine.authoring import evaluation
    from engine.playbook.compiler import compile_playbook

    def starting(count: int) -> None:
        click.echo(f"Pages to extract: {count:,} ...", err=True)

    result = asyncio.run(evaluation.evaluate(compile_playbook(playbook), gold, starting=starting, **options))
    if as_json:
        scores = {name: {key: _figures(one) for key, one in own.items()} for name, own in result.scores.items()}
        print_json(asdict(result) | {"scores": scores, "total": _figures(result.total)})
    else:
        rows = [(name, key, one) for name, own in result.scores.items() for key, one in own.items()]
        header = ("pipeline", "field", "precision", "recall", "F1", "right", "wrong", "missed", "wrong, no doubt")
        if rows:
            print_table(header, [(name, key, *_cells(one)) for name, key, one in (*rows, ("all", "", result.total))])
        for line in _remarks(result):
            say(redact(line))
    raise SystemExit(int(bool(result.failures or result.unscored)))


def _figures(score: "Score") -> dict[str, Any]:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1} | asdict(score)


def _cells(score: "Score") -> list[str]:
    figures = _figures(score).values()
    return ["-" if one is None else f"{one:.2f}" if isinstance(one, float) else str(one) for one in figures]


def _remarks(result: "Evaluation") -> Iterator[str]:
    cost = "" if result.cost is None else f", at a cost of {result.cost:.4f}"
    tokens = f"{result.input_tokens:,} tokens in, {result.output_tokens:,} out{cost}"
    yield f"\nPages: {result.pages:,}. Model calls: {result.calls:,}, with {tokens}."
    if result.other_rows:
        yield f"Rows that are for no pipeline here, and were left out: {result.other_rows:,}."
    yield f"Wrong values that would have been published without a doubt: {result.total.silent:,}."
    for one in sorted(result.mistakes, key=lambda one: not one.silent)[:_SHOWN]:
        value, labels = (json.dumps(part, ensure_ascii=False)[:100] for part in (one.value, one.labels))
        yield f"  {one.page}  {one.field}: {value}, labelled {labels}{' (no doubt)' if one.silent else ''}"
    if len(result.mistakes) > _SHOWN:
        yield f"  ... and {len(result.mistakes) - _SHOWN:,} more mistakes; --json lists them all."
    for what, pages in (("failed, and count as missed", result.failures), ("could not be tried", result.unscored)):
        if pages:
            name, reason = next(iter(pages.items()))
            yield f"Pages that {what}: {len(pages):,}, such as {name}. {reason}"
