"""`outrider learn` and its subcommands."""

import gc
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from outrider.cli.common import json_option, now_option, parse_time_option, print_json, warn
from outrider.cli.subcommands import CommandWithSubcommands

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from outrider.engine.learn.reviews import GroupView

_Function = Callable[..., None]
_PATH = click.Path(allow_dash=True, readable=False)


def _options(*options: Callable[[_Function], _Function]) -> Callable[[_Function], _Function]:
    def add(function: _Function) -> _Function:
        for option in reversed(options):
            function = option(function)
        return function

    return add


def _complete(context: click.Context, parameter: click.Parameter, start: str) -> list["CompletionItem"]:
    """Shells cannot mix words and files, so files are offered once no subcommand fits."""
    from click.shell_completion import CompletionItem

    is_first = context.command is command and not context.params.get("paths")
    names = [name for name in command.subcommands if is_first and name.startswith(start)]
    items = [CompletionItem(name, help=command.subcommands[name].get_short_help_str(80)) for name in names]
    return items or _PATH.shell_complete(context, parameter, start)


def _parse_rules(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    rules = {}
    for value in values:
        key, equals, text = value.partition("=")
        if not equals:
            raise click.BadParameter("write the id, an equals sign and the rule, as in '3fa9c1=Use pnpm.'")
        rules[key.strip()] = text
    return rules


_logs = _options(
    click.argument("paths", nargs=-1, metavar="[PATH]...", type=_PATH, shell_complete=_complete),
    click.option(
        "--repo",
        metavar="FOLDER",
        default=".",
        type=_PATH,
        help="The project whose logs and instruction files are read.",
    ),
    click.option("--until", metavar="TIME", callback=parse_time_option, help="Ignore events after this time."),
    json_option,
)
_review_files = _options(
    click.option(
        "--packet", metavar="FILE", type=_PATH, help="The packet file. By default it is in outrider's data folder."
    ),
    click.option(
        "--decisions",
        metavar="FILE",
        type=_PATH,
        help="The decisions file. By default it is in outrider's data folder.",
    ),
)
_keeping = _options(
    click.option("--write", metavar="FILE", type=_PATH, help="Add the rules to this file, and show the diff."),
    now_option,
)


@click.command("learn", cls=CommandWithSubcommands)
@_logs
@click.option(
    "--limit",
    metavar="N",
    default=10,
    show_default=True,
    type=click.IntRange(0),
    help="How many findings to print; 0 prints all, as --json does.",
)
@click.option("--html", metavar="FILE", type=_PATH, help="Also write all findings as a self-contained HTML page.")
@click.option(
    "--instructions", metavar="FILE", type=_PATH, multiple=True, help="Read this instruction file too. Repeatable."
)
@_keeping
@click.option("--only", metavar="ID", multiple=True, help="With --write: keep just this finding. Repeatable.")
@click.option(
    "--rule",
    "rules",
    metavar="ID=TEXT",
    multiple=True,
    callback=_parse_rules,
    help="With --write: keep a finding or a correction in your own words. Repeatable.",
)
@click.option(
    "--corrections", is_flag=True, help="List your corrections of the agent that gave no rule, instead of the findings."
)
def command(
    paths: tuple[str, ...], as_json: bool, limit: int, html: str | None, corrections: bool, **options: Any
) -> None:
    """Find what your coding agent keeps getting wrong.

    It reads the logs of Claude Code, Codex CLI, Gemini CLI, Copilot CLI, OpenCode, Cursor and aider, and the copies
    that Entire and SpecStory keep. Without a PATH it finds those of the current repository and its worktrees. Each
    finding comes with its evidence and a rule to paste.

    \b
    Example:
      outrider learn
      outrider learn --write AGENTS.md

    \b
    Subcommands, to review groups of similar failures before you keep rules:
      review  Review each group yourself, in the terminal.
      packet  Export the groups without private text, for another reviewer.
      apply   Apply that reviewer's decisions.
    """
    gc.disable()  # Logs make millions of objects, and none of them is in a cycle.
    from outrider.report.progress import progress_bar
    from outrider.sources.outputs import check_page_target
    from outrider.workflows.learn.findings import learn

    if (options["only"] or options["rules"]) and not options["write"]:
        raise click.UsageError("--only and --rule choose what to write; add --write FILE")
    if html:
        check_page_target(html)
    with progress_bar() as progress:
        learned = learn(*paths, **options, progress=progress)
    if html:
        from outrider.report.learn import write_learned_page

        write_learned_page(html, learned)
    if as_json:
        print_json(learned)
    else:
        from outrider.report.learn import show_corrections, show_learned

        (show_corrections if corrections else show_learned)(learned, limit)
    for warning in learned.warnings:
        warn(warning)


@click.command("packet")
@_logs
@_review_files
def _packet(paths: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Export groups of similar failures for another reviewer.

    It writes a packet, and a file for the reviewer's decisions. The packet holds no prompt, command, output, path or
    session id, so anyone may see it.

    \b
    Example:
      outrider learn packet --packet packet.json --decisions decisions.json
    """
    from outrider.report.learn import show_packet_files
    from outrider.report.progress import progress_bar
    from outrider.workflows.learn.review import learn_packet

    with progress_bar() as progress:
        files = learn_packet(*paths, **options, progress=progress)
    print_json(files) if as_json else show_packet_files(files, paths, options["repo"])


@click.command("apply")
@_logs
@_review_files
@_keeping
def _apply(paths: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Apply a reviewer's decisions, and rank the groups that they matched.

    Give the same logs as to `learn packet`. A stale packet or an invalid decision is an error, and changes nothing.

    \b
    Example:
      outrider learn apply --packet packet.json --decisions decisions.json --write AGENTS.md
    """
    from outrider.report.learn import show_reviewed
    from outrider.report.progress import progress_bar
    from outrider.workflows.learn.review import learn_apply

    with progress_bar() as progress:
        reviewed = learn_apply(*paths, **options, progress=progress)
    print_json(reviewed) if as_json else show_reviewed(reviewed)


@click.command("review")
@_logs
@_review_files
@_keeping
def _review(paths: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Review each group of similar failures, with its evidence.

    Answer "match" if a group shows one mistake, and "abstain" if not. Quitting abstains on the remaining groups.

    \b
    Example:
      outrider learn review --write AGENTS.md
    """
    from outrider.report.learn import show_group, show_reviewed
    from outrider.report.progress import progress_bar
    from outrider.workflows.learn.review import learn_review

    def judge(groups: Sequence["GroupView"]) -> list[str]:
        bar.close()
        matched = []
        for number, group in enumerate(groups, 1):
            with redirect_stdout(sys.stderr):
                show_group(group, f"Group {number} of {len(groups)}")
                answer = _ask()
            if answer == "q":
                break
            matched += [group.group_ref] if answer == "m" else []
        return matched

    with ExitStack() as bar:
        reviewed = learn_review(*paths, **options, judge=judge, progress=bar.enter_context(progress_bar()))
    print_json(reviewed) if as_json else show_reviewed(reviewed)


def _ask() -> str:
    while True:
        try:
            answer = input("The same mistake? [m]atch, [A]bstain, [q]uit: ").strip().lower() or "a"
        except EOFError:
            return "q"
        if answer in ("m", "match", "a", "abstain", "q", "quit"):
            return answer[0]


command.subcommands = {"packet": _packet, "apply": _apply, "review": _review}
