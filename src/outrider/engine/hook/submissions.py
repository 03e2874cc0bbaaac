"""Which commands of a shell line would submit something to GitHub: a pull request, an issue or a comment."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from outrider.engine.governor.submission import Submission
from outrider.engine.hook.api import find_in_curl
from outrider.engine.hook.gh import find_in_gh, find_in_hub
from outrider.engine.hook.git_steps import GitSteps
from outrider.engine.hook.invocation import FileReader, Invocation
from outrider.engine.toolchain.shell import Command, parse_shell, program_name, shell_operands

__all__ = ["find_in_line"]

_CLIENTS: dict[str, Callable[[Invocation], Iterator[Submission]]] = {
    "gh": find_in_gh,
    "hub": find_in_hub,
    "curl": find_in_curl,
}
# The arguments of these are only text or names. Any other program may be one that runs its arguments.
_RUN_NOTHING = """: [ [[ ag alias apropos apt apt-get awk brew cat cd command complete cp declare diff echo egrep export
    fgrep git grep head help history info jq local logger ls man mkdir mv outrider printf rg rm say sed tail tee test
    tldr touch type wc whatis whereis which"""
_RUN_STRINGS = "cmd flock nix-shell parallel powershell pwsh script ssh su tmux trap watch wsl"
_MAX_DEPTH = 4


def find_in_line(
    line: str, environment: Mapping[str, str], read: FileReader, depth: int = _MAX_DEPTH
) -> Iterator[Submission]:
    """Yield the submissions of a Bash line, following at most `depth` programs that run other programs."""
    git = GitSteps()
    for command in parse_shell(line, environment=environment, read=read):
        call = Invocation(command, command.argv[1:], {**environment, **command.variables}, read)
        if command.program == "git":
            git.follow(call)
        for found in _in_command(call, depth):
            yield _in_context(found, command, git)


def _in_context(found: Submission, command: Command, git: GitSteps) -> Submission:
    """Add to a submission what the rest of its line does."""
    doubts = list(found.doubts)
    if found.action == "open_pr":
        doubts += git.doubts
    if command.repeats:
        doubts.append("It is in a loop, so the number of submissions is unknown.")
    folder = command.locate(found.folder)
    if not command.knows(folder):
        folder = "."
        doubts.append("The folder that it runs in is unknown.")
    commits = (*git.commits, *found.commits)
    return found._replace(head=found.head or git.branch, folder=folder, doubts=tuple(doubts), commits=commits)


def _in_command(call: Invocation, depth: int) -> Iterator[Submission]:
    command = call.command
    is_computed = "$" in command.program or command.argv[0].endswith((")", "`"))  # As in `$(which gh) pr create`.
    if client := _CLIENTS.get("gh" if is_computed else command.program):
        yield from client(call)
    elif command.program not in _RUN_NOTHING.split() and depth:
        doubt = f"It runs through {command.program}, so where and how often is unknown."
        for found in _in_arguments(call, depth - 1):
            yield found._replace(doubts=(*found.doubts, doubt))


def _in_arguments(call: Invocation, depth: int) -> Iterator[Submission]:
    """Yield the submissions behind a program such as `op run --`, `find -exec` or `ssh`."""
    starts = (index for index, word in enumerate(call.arguments) if _starts_command(word))
    for index in islice(starts, _MAX_DEPTH):
        argv = call.arguments[index:]
        client = _CLIENTS.get(program_name(argv[0]))
        if client and (found := list(client(call._replace(arguments=argv[1:])))):
            yield from found
            return
        if (shell := shell_operands(argv)) and "c" in shell[0]:
            yield from find_in_line("".join(shell[1][:1]), call.environment, call.read_file, depth)
            return
    for script in _scripts_of(call.command):
        yield from find_in_line(script, call.environment, call.read_file, depth)


def _starts_command(word: str) -> bool:
    return program_name(word) in _CLIENTS or bool(shell_operands([word]))


def _scripts_of(command: Command) -> list[str]:
    if command.program not in _RUN_STRINGS.split():
        return []
    return [text for text in (*command.argv[1:], command.stdin or "") if " " in text]
