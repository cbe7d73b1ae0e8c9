import gc
from collections.abc import Iterable
from pathlib import Path

from engine.base.errors import Fault
from engine.base.secrets import redact_message
from engine.cli.console import (
    mute_notices,
    open_workspace,
    say,
)
from engine.cli.decorators import (
    command,
    dry_run_option,
    option,
    playbook_argument,
)
from engine.core.messages import Message

_START_SECONDS = 3


@command(Message("cli.help.run", "Run a playbook: watch its files and keep its schedules."))
@playbook_argument
@option("--once", is_flag=True, help=Message("cli.help.run_once", "Do all that is due, and exit."))
@dry_run_option
def run(playbook: Path, once: bool, dry_run: bool) -> None:
    usual_threshold = gc.get_threshold()
    gc.set_threshold(1_000_000)  # What a start allocates stays alive, and searching it for garbage takes 0.15 s.

    import asyncio

    from engine.base.files import display_path
    from engine.cli.summary import summary
    from engine.core.runner.loop import Result, Runner
    from engine.core.runner.signals import until_stopped

    def collect_garbage_again() -> None:
        gc.freeze()
        gc.set_threshold(*usual_threshold)

    async def run_to_end(runner: Runner) -> Result:
        asyncio.get_running_loop().call_later(_START_SECONDS, collect_garbage_again)
        return await until_stopped(runner)

    with open_workspace(playbook, dry_run=dry_run) as ctx:
        print_warnings(ctx.playbook.warnings)
        runner = Runner(ctx, once=once)
        if once:
            mute_notices()
        else:
            name, queue = ctx.playbook.name, display_path(runner.queue.folders.root)
            if not ctx.playbook.platforms:  # The mode is about sending. Sites and exports are written in either.
                say(
                    Message(
                        "cli.run.running",
                        "Running {name}, with its queue in {queue}/. Ctrl-C stops.",
                        name=name,
                        queue=queue,
                    )
                )
            elif ctx.dry_run:
                say(
                    Message(
                        "cli.run.dry",
                        "Running {name} as a dry run, with its queue in {queue}/. Ctrl-C stops.",
                        name=name,
                        queue=queue,
                    )
                )
            else:
                say(
                    Message(
                        "cli.run.live",
                        "Running {name} live, with its queue in {queue}/. Ctrl-C stops.",
                        name=name,
                        queue=queue,
                    )
                )
        result = asyncio.run(run_to_end(runner))
        for line in summary(runner.ctx):
            say(line)
    raise SystemExit(result.exit_status)


@command(Message("cli.help.check", "Report every fault of a playbook, with its place."))
@playbook_argument
def check(playbook: Path) -> None:
    gc.set_threshold(1_000_000)  # The command ends before its garbage could matter.

    from engine.base.files import display_path
    from engine.playbook.compiler import compile_playbook

    compiled = compile_playbook(playbook)
    print_warnings(compiled.warnings)
    if compiled.settings.notify:
        from engine.core.runner.notify_apprise import apprise_targets

        for problem in filter(None, (target.problem() for target in apprise_targets(compiled.settings.notify.to))):
            position = display_path(compiled.path)
            say(Message("cli.warning", "{position}: Warning: {text}", position=position, text=problem))
    say(
        Message(
            "cli.check.fine",
            "{path} is fine (mode: {mode}).",
            path=display_path(compiled.path),
            mode=compiled.settings.mode,
        )
    )
    for pipeline in compiled.declared_pipelines.values():
        say(f"{pipeline.name}: {' > '.join(stage.id for stage in pipeline.stages)}")


def print_warnings(warnings: Iterable[Fault]) -> None:
    """Print warnings without their source line, which may hold a password. A run's output often goes to a log."""
    for warning in sorted(set(warnings)):
        position = f"{warning.file}:{warning.line}:{warning.column}"
        say(
            redact_message(
                Message("cli.warning", "{position}: Warning: {text}", position=position, text=warning.message)
            )
        )
