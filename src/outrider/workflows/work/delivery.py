"""What happens to a patch that has passed: its branch, the governor's verdict, and the operator's command."""

import shlex
import tempfile
from pathlib import Path

import msgspec

from outrider.engine.governor.submission import Submission
from outrider.engine.issues import Issue, Listing
from outrider.engine.references import open_pulls_closing
from outrider.engine.work.records import PullRequestText, SendingVerdict, WorkItem
from outrider.errors import SourceError
from outrider.harness.agents import output_tail
from outrider.harness.shell import Shell
from outrider.sources.git import Git
from outrider.sources.github.targets import Remote, parse_remote, remote_of
from outrider.workflows.governor.ask import govern
from outrider.workflows.work.context import RunContext

__all__ = ["ask_to_send", "run_submit_command", "sending_commands"]

_SUBMIT_SECONDS = 600


def ask_to_send(context: RunContext, issue: Issue, branch: str, words: PullRequestText) -> SendingVerdict:
    """Ask the governor, which looks on GitHub for a rival once more. A rival in a refreshed export counts too."""
    name = context.remote.name if context.remote else None
    rivals = open_pulls_closing([issue.number], context.read_exports(), name)
    submission = Submission(
        "open_pr",
        title=words.title,
        description=None if words.is_facts_only else words.body,
        base=context.run.base,
        head=branch,
        folder=context.run.repo,
    )
    listing = Listing((issue,) if issue.number else (), rivals)
    decision = govern(submission, context.now, tolerated=SourceError, listing=listing)
    return msgspec.convert(msgspec.to_builtins(decision), SendingVerdict)


def sending_commands(git: Git, run_id: str, item: WorkItem) -> tuple[str, ...]:
    """Return the shell lines that would push an item's branch and open its pull request."""
    assert item.branch and item.pull_request
    target = remote_of(git)
    remote = _push_remote(git)
    if remote is None:
        return ()
    push = shlex.join(["git", "-C", str(git.root), "push", "--set-upstream", remote, item.branch])
    if target is None:
        return (push,)
    create = ["gh", "pr", "create", "--repo", str(target), "--head", _head(git, remote, target, item.branch)]
    if item.pull_request.is_facts_only:
        return push, shlex.join([*create, "--web"])
    show = ["outrider", "work", "show", run_id, "--body"]
    if item.issue_number:
        show += ["--issue", str(item.issue_number)]
    create += ["--title", item.pull_request.title, "--body-file", "-"]
    return push, f"{shlex.join(show)} | {shlex.join(create)}"


def run_submit_command(shell: Shell, context: RunContext, item: WorkItem) -> str | None:
    """Run the operator's own command, unconfined, in the checkout. Return why it failed, or None."""
    assert item.branch and item.pull_request and context.run.settings.submit
    with tempfile.TemporaryDirectory(prefix="outrider-") as scratch:
        body_file = Path(scratch) / "body.md"
        body_file.write_text(item.pull_request.body, encoding="utf-8")
        variables = {
            "OUTRIDER_BRANCH": item.branch,
            "OUTRIDER_TITLE": item.pull_request.title,
            "OUTRIDER_BODY_FILE": str(body_file),
            "OUTRIDER_ISSUE": str(item.issue_number or ""),
        }
        command = context.run.settings.submit
        result = shell.run(command, context.git.root, timeout=_SUBMIT_SECONDS, confinement=None, variables=variables)
    if result.exit_code == 0:
        return None
    ending = "timed out" if result.exit_code is None else f"exited with {result.exit_code}"
    return f"the --submit command {ending}: {output_tail(result.output).strip()[-300:]}"


def _push_remote(git: Git) -> str | None:
    remotes = git.text("remote").split()
    for name in (_setting(git, "remote.pushDefault"), "origin", *remotes):
        if name in remotes:
            return name
    return None


def _head(git: Git, remote: str, target: Remote, branch: str) -> str:
    """gh names a fork's branch as OWNER:BRANCH."""
    pushed_to = parse_remote(_setting(git, f"remote.{remote}.url"))
    if pushed_to is None or pushed_to.name.lower() == target.name.lower():
        return branch
    return f"{pushed_to.name.partition('/')[0]}:{branch}"


def _setting(git: Git, key: str) -> str:
    return git.attempt("config", "--get", key).stdout.decode(errors="replace").strip()
