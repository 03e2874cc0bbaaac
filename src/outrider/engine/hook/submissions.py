"""Which of an agent's tool calls would submit something to GitHub: a pull request, an issue or a comment."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from outrider.engine.governor.submission import Action, Submission, from_fields
from outrider.engine.hook.github_commands import CLIENTS, Call
from outrider.engine.toolchain.shell import Command, parse_shell, program_name, shell_operands

__all__ = ["Action", "Submission", "find_in_line", "find_in_mcp_call"]

_MCP_TOOLS: dict[Action, str] = {
    "open_pr": r"create_?(?:a_)?pull_?request(?:_with_copilot)?|create_pr",
    "open_issue": r"create_?(?:an_)?issue|issue_write|create_discussion",
    "comment": r"(?:add|create|post|submit|reply)_\w*(?:comment|review|reply)\w*|update_\w*comment|\w+_review_write",
}
_OTHER_FORGES = "gitlab|gitea|gitee|forgejo|bitbucket"
# Their arguments are only text or names. Any other program may be one that runs its arguments.
_RUN_NOTHING = """: [ [[ ag alias apropos apt apt-get awk brew cat cd command complete cp declare diff echo egrep export
    fgrep git grep head help history info jq local logger ls man mkdir mv outrider printf rg rm say sed tail tee test
    tldr touch type wc whatis whereis which"""
_RUN_STRINGS = "cmd flock nix-shell parallel powershell pwsh script ssh su tmux trap watch wsl"
_MAY_CHANGE_THE_PATCH = "am apply cherry-pick checkout merge pull rebase reset restore revert stash switch"
_MAX_RUNNERS = 4

Reader = Callable[[str], str | None]


def find_in_line(line: str, environment: Mapping[str, str], read: Reader) -> list[Submission]:
    """The submissions of a Bash line. `read` gives the text of a file by its path from the starting folder."""
    return list(_search(line, environment, read, _MAX_RUNNERS))


def find_in_mcp_call(tool: str, arguments: Mapping[str, object]) -> list[Submission]:
    """The submission, if any, of a call to `mcp__SERVER__TOOL`. Users name their servers as they like."""
    name = tool.lower().replace("-", "_")
    owner, repo = arguments.get("owner"), arguments.get("repo")
    is_github = re.search(r"github|_gh_", name) or (owner and repo and not re.search(_OTHER_FORGES, name))
    if not is_github or arguments.get("method") not in (None, "create", "submit_pending"):
        return []
    named = (arguments.get(key) for key in ("repo_full_name", "repository_full_name", "repository", "repo"))
    target = f"{owner}/{repo}" if owner and repo else next(filter(None, named), None)
    return [
        from_fields(action, arguments, str(target) if target else None)
        for action, pattern in _MCP_TOOLS.items()
        if re.fullmatch(f"(?:github_)?(?:{pattern})", name.rpartition("__")[2])
    ]


def _search(line: str, environment: Mapping[str, str], read: Reader, runners: int) -> Iterator[Submission]:
    branch = "HEAD"  # GitHub gets what is committed, not the work tree
    messages: list[str] = []
    patch_doubts: tuple[str, ...] = ()
    for command in parse_shell(line, environment=environment, read=read):
        call = Call(command, command.argv[1:], {**environment, **command.variables}, read)
        if command.program == "git":
            verb, options = call.git_verb()
            options = [option for option in options if option not in ("-q", "--quiet")]
            if verb == "commit":
                messages.append(call.commit_message())
            elif verb in ("checkout", "switch") and len(options) == 2 and options[0] in ("-b", "-c"):
                branch = options[1]
            elif verb in _MAY_CHANGE_THE_PATCH.split():
                patch_doubts = (f"`git {verb}` runs first, so the patch may differ from the one that was checked.",)
        for found in _in_command(call, runners):
            doubts = found.doubts + (patch_doubts if found.action == "open_pr" else ())
            doubts += ("It is in a loop, so the number of submissions is unknown.",) * command.repeats
            folder = command.locate(found.folder)
            if not command.knows(folder):
                folder, doubts = ".", (*doubts, "The folder that it runs in is unknown.")
            yield found._replace(
                head=found.head or branch, folder=folder, doubts=doubts, commit_messages=tuple(messages)
            )


def _in_command(call: Call, runners: int) -> Iterator[Submission]:
    command = call.command
    is_computed = "$" in command.program or command.argv[0].endswith((")", "`"))  # as in `$(which gh) pr create`
    if client := CLIENTS.get("gh" if is_computed else command.program):
        yield from client(call)
    elif command.program not in _RUN_NOTHING.split() and runners:
        doubt = f"It runs through {command.program}, so where and how often is unknown."
        yield from (found._replace(doubts=(*found.doubts, doubt)) for found in _in_arguments(call, runners - 1))


def _in_arguments(call: Call, runners: int) -> Iterator[Submission]:
    """Behind a program such as `op run --`, `find -exec` or `ssh`."""
    starts = (
        index for index, word in enumerate(call.arguments) if program_name(word) in CLIENTS or shell_operands([word])
    )
    for index in islice(starts, _MAX_RUNNERS):
        argv = call.arguments[index:]
        client = CLIENTS.get(program_name(argv[0]))
        if client and (found := list(client(call._replace(arguments=argv[1:])))):
            yield from found
            return
        if (shell := shell_operands(argv)) and "c" in shell[0]:
            yield from _search("".join(shell[1][:1]), call.environment, call.read_file, runners)
            return
    for script in _scripts_of(call.command):
        yield from _search(script, call.environment, call.read_file, runners)


def _scripts_of(command: Command) -> list[str]:
    texts = [*command.argv[1:], command.stdin or ""] if command.program in _RUN_STRINGS.split() else []
    return [text for text in texts if " " in text]
