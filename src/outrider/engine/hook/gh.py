"""The command lines of GitHub's own clients, gh and hub."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from outrider.engine.governor.submission import Action, Submission
from outrider.engine.hook.api import find_in_gh_api
from outrider.engine.hook.delegation import names_copilot
from outrider.engine.hook.invocation import Invocation, ParsedOptions

__all__ = ["find_in_gh", "find_in_hub"]

# The options that take a value, each as `short/long` or `long`.
_TEXT = "R/repo b/body F/body-file t/title attach"
_CREATE = f"{_TEXT} a/assignee B/base H/head l/label m/milestone p/project r/reviewer T/template recover type parent"
_CLOSE = "R/repo c/comment r/reason duplicate-of"
_EDIT = f"{_TEXT} m/milestone add-assignee remove-assignee add-label remove-label add-project remove-project"
_AGENT_TASK = "R/repo b/base F/from-file a/custom-agent"
_HUB = "m/message F/file b/base h/head r/reviewer a/assign M/milestone l/labels i/issue"


class _Subcommand(NamedTuple):
    action: Action | None
    """None if it submits only by assigning an issue to Copilot."""
    valued: str
    text_option: str = "body"
    file_option: str = "body-file"
    needs_text: bool = False
    """Without its text, it submits nothing."""
    is_delegated: bool = False


_CLOSING = _Subcommand("comment", _CLOSE, text_option="comment", needs_text=True)
_SUBCOMMANDS = {
    "pr create": _Subcommand("open_pr", _CREATE),
    "pr revert": _Subcommand("open_pr", _TEXT, is_delegated=True),
    "pr comment": _Subcommand("comment", _TEXT),
    "pr review": _Subcommand("comment", _TEXT),
    "pr close": _CLOSING,
    "pr reopen": _CLOSING,
    "issue create": _Subcommand("open_issue", _CREATE),
    "issue comment": _Subcommand("comment", _TEXT),
    "issue close": _CLOSING,
    "issue reopen": _CLOSING,
    "issue edit": _Subcommand(None, _EDIT),
    "discussion create": _Subcommand("open_issue", f"{_TEXT} c/category l/label"),
    "discussion comment": _Subcommand("comment", _TEXT),
    "agent-task create": _Subcommand("open_pr", _AGENT_TASK, file_option="from-file", is_delegated=True),
    "stack submit": _Subcommand("open_pr", "remote"),
}
_ALIASES = {"new": "create", "agent": "agent-task", "agents": "agent-task", "agent-tasks": "agent-task"}
_STACK_DOUBT = "It opens a pull request for each branch of the stack, and only this one was checked."


def find_in_gh(call: Invocation) -> Iterator[Submission]:
    words = _subcommand_words(call.arguments)
    if words[:1] == ["api"]:
        yield from find_in_gh_api(call)
        return
    name = " ".join(_ALIASES.get(word, word) for word in words[:2])
    subcommand = _SUBCOMMANDS.get(name)
    if subcommand is None:
        return
    options = call.options(subcommand.valued)
    if options.has("help", "h", "dry-run", "delete-last", "delete"):
        return
    if subcommand.action and (options.last(subcommand.text_option) or not subcommand.needs_text):
        yield _submission(call, name, subcommand.action, options)
    if name.startswith("issue") and names_copilot(options.all("assignee") + options.all("add-assignee")):
        yield call.keep_known(Submission("open_pr", _target(options), is_delegated=True), has_text=False)


def find_in_hub(call: Invocation) -> Iterator[Submission]:
    options = call.options(_HUB)
    doubts = ("The options of hub are not read; use gh.",)
    if options.has("help"):
        return
    match options.operands:
        case ["api", *_]:
            yield from find_in_gh_api(call)
        case ["pull-request", *_]:
            yield Submission("open_pr", doubts=doubts)
        case ["issue", "create", *_]:
            yield Submission("open_issue", doubts=doubts)


def _subcommand_words(arguments: Sequence[str]) -> list[str]:
    """Find the words as gh's parser, cobra, does: an option among them is taken to have a value."""
    words = []
    remaining = iter(arguments)
    for word in remaining:
        if not word.startswith("-"):
            words.append(word)
        elif "=" not in word and word != "--" and (word.startswith("--") or len(word) == 2):
            next(remaining, None)
    return words


def _submission(call: Invocation, name: str, action: Action, options: ParsedOptions) -> Submission:
    subcommand = _SUBCOMMANDS[name]
    file = options.last(subcommand.file_option)
    text = call.read_file(file) if file else options.last(subcommand.text_option)
    target = _target(options)
    if name == "agent-task create":  # Its operand is the task, even if that is an address.
        text, target = text or " ".join(options.operands[2:]) or None, options.last("repo")
    found = Submission(
        action,
        target,
        title=options.last("title"),
        description=text,
        base=options.last("base"),
        head=options.last("head"),
        labels=options.split("label"),
        doubts=(_STACK_DOUBT,) if name == "stack submit" else (),
        is_delegated=subcommand.is_delegated,
    )
    return call.keep_known(found, has_text=bool(file))


def _target(options: ParsedOptions) -> str | None:
    """The address of an issue or a pull request comes before `--repo`."""
    subject = "".join(options.operands[2:3])
    if "://" in subject:
        return "/".join(subject.split("/")[:5])
    return options.last("repo")
