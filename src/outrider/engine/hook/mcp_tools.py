"""The tools of GitHub's MCP servers that submit something."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from outrider.engine.governor.submission import Action, Submission, from_fields
from outrider.engine.hook.delegation import delegated_pull, names_copilot

__all__ = ["find_in_mcp_call"]


class _McpTool(NamedTuple):
    action: Action
    name: str
    """A regular expression."""
    methods: tuple[str, ...] = ("create",)
    """The values of its `method` argument, if it has one, with which it submits."""


_TOOLS = (
    _McpTool("open_pr", r"create_?(?:a_)?pull_?request|create_pr"),
    _McpTool("open_issue", r"create_?(?:an_)?issue|create_discussion|(?:issue|discussion)_write"),
    _McpTool("comment", r"(?:add|create|post|submit|reply)_\w*(?:comment|review|reply)\w*|update_\w*comment"),
    _McpTool("comment", r"\w+_review_write", ("create", "submit_pending")),
    _McpTool("comment", r"\w*comment_write", ("create", "add", "reply", "update")),
)
_DELEGATING_TOOLS = r"assign_copilot_to_issue\w*|create_pull_request_with_copilot"
_ASSIGNING_TOOLS = r"issue_write|(?:create|update|add)_issue(?:_assignees)?"
_OTHER_FORGES = "gitlab|gitea|gitee|forgejo|bitbucket"


def find_in_mcp_call(tool: str, arguments: Mapping[str, object]) -> Iterator[Submission]:
    """Yield the submissions of a call to a server's tool, however the client joins their names."""
    full_name = tool.lower().replace("-", "_")
    name = _own_name(full_name)
    if not _is_github(full_name, arguments) or _is_reaction(full_name.rpartition("__")[2], arguments):
        return
    target = _target(arguments)
    for known in _TOOLS:
        if re.fullmatch(known.name, name) and arguments.get("method") in (None, *known.methods):
            yield from_fields(known.action, arguments, target)
    assigns_copilot = re.fullmatch(_ASSIGNING_TOOLS, name) and names_copilot(arguments.get("assignees"))
    if assigns_copilot or re.fullmatch(_DELEGATING_TOOLS, name):
        yield delegated_pull(arguments, target)


def _own_name(full_name: str) -> str:
    """Return a tool's name without its server's.

    `mcp__SERVER__TOOL` shows where it starts. `SERVER-TOOL`, `SERVER_TOOL` and `mcp_SERVER_TOOL` do not, so there it is
    the longest ending that is a known tool.
    """
    if "__" in full_name:
        return full_name.rpartition("__")[2].removeprefix("github_")
    known = "|".join([*(tool.name for tool in _TOOLS), _DELEGATING_TOOLS, _ASSIGNING_TOOLS])
    ending = re.search(rf"(?:^|_)({known})$", full_name)
    return ending[1] if ending else full_name


def _is_github(full_name: str, arguments: Mapping[str, object]) -> bool:
    """Users name their servers as they like, so GitHub's way of naming a repository counts too."""
    if re.search(r"github|(?:^|_)gh_", full_name):
        return True
    return bool(arguments.get("owner") and arguments.get("repo")) and not re.search(_OTHER_FORGES, full_name)


def _is_reaction(name: str, arguments: Mapping[str, object]) -> bool:
    """The tools for comments also take a `reaction`, beside a body or in place of one."""
    return "reaction" in name or (bool(arguments.get("reaction")) and not arguments.get("body"))


def _target(arguments: Mapping[str, object]) -> str | None:
    if arguments.get("owner") and arguments.get("repo"):
        return f"{arguments['owner']}/{arguments['repo']}"
    for key in ("repo_full_name", "repository_full_name", "repository", "repo"):
        if arguments.get(key):
            return str(arguments[key])
    return None
